//! What a client tells its application, as a plain struct.

use mcpline::json::Object;
use mcpline::rpc::Message;
use mcpline::session::{self, Change, ClientEvent, Sequel, Stray};

use crate::message::mcpline_message;
use crate::protocol::mcpline_revision;
use crate::server::*;
use crate::span::{mcpline_json, mcpline_str};
use crate::status::*;

/// Names one of the client's requests. It is never zero.
pub type mcpline_call_id = u64;

/// What has happened on a client's connection. Later versions may add kinds. Each call ends exactly
/// once, as a result, a page, a need for input, or a failure.
pub type mcpline_client_event_kind = u32;

/// `value` is the result of `initialize` or `server/discover`, with the server's name and
/// instructions. The last one before the connection is ready holds.
pub const MCPLINE_CLIENT_DESCRIBED: mcpline_client_event_kind = 1;
/// Requests can now be made, in `revision`.
pub const MCPLINE_CLIENT_READY: mcpline_client_event_kind = 2;
/// The server seems to have exited on the probe. Start it again, and reconnect.
pub const MCPLINE_CLIENT_RESTART: mcpline_client_event_kind = 3;
/// The connection has ended, or could not be opened, for `failure`.
pub const MCPLINE_CLIENT_CLOSED: mcpline_client_event_kind = 4;
/// The call `id` has the result `value`. A tool's own failure is a result with `isError`.
pub const MCPLINE_CLIENT_RESULT: mcpline_client_event_kind = 5;
/// The call `id` has a page of a list as its `value`. For the next, repeat it with `sequel`.
pub const MCPLINE_CLIENT_PAGE: mcpline_client_event_kind = 6;
/// The call `id` needs input: `value` maps keys to objects with a `method` and `params`. Repeat the
/// call with `sequel`, and with `responses` that map the same keys to the answers.
pub const MCPLINE_CLIENT_INPUT_REQUIRED: mcpline_client_event_kind = 7;
/// The call `id` has no result, for `failure`.
pub const MCPLINE_CLIENT_FAILED: mcpline_client_event_kind = 8;
/// `value` is the parameters of a progress report for the call `id`.
pub const MCPLINE_CLIENT_PROGRESS: mcpline_client_event_kind = 9;
/// The subscription `id` has begun, and `value` is the filter that the server agreed to.
pub const MCPLINE_CLIENT_LISTENING: mcpline_client_event_kind = 10;
/// The server announces `change`. If that is to one resource, `text` is its URI.
pub const MCPLINE_CLIENT_CHANGED: mcpline_client_event_kind = 11;
/// `value` is the parameters of a log message.
pub const MCPLINE_CLIENT_LOG: mcpline_client_event_kind = 12;
/// `message` is any other notification.
pub const MCPLINE_CLIENT_NOTIFICATION: mcpline_client_event_kind = 13;
/// The server waits for an answer to `id`, whose method is `text` and whose parameters are `value`.
pub const MCPLINE_CLIENT_ASKED: mcpline_client_event_kind = 14;
/// The server no longer wants the answer to `id`.
pub const MCPLINE_CLIENT_WITHDRAWN: mcpline_client_event_kind = 15;
/// `message` is a line that changed nothing, and that a log may want to mention; `text` says why.
pub const MCPLINE_CLIENT_STRAY: mcpline_client_event_kind = 16;

/// Why a call has no result, or a connection has ended. The event's `text` says it in words.
pub type mcpline_failure = u32;

/// The server answered with the error in `message`, and `text` is the server's own.
pub const MCPLINE_FAILURE_REJECTED: mcpline_failure = 1;
/// The response was a bad line, whose fault is in `message`.
pub const MCPLINE_FAILURE_FAULT: mcpline_failure = 2;
/// The result breaks the protocol, or goes past the cap on pages or rounds; see `status`.
pub const MCPLINE_FAILURE_INVALID: mcpline_failure = 3;
/// The client proposed `revision`, and the server speaks only `value`.
pub const MCPLINE_FAILURE_MISMATCH: mcpline_failure = 4;
/// The time ran out.
pub const MCPLINE_FAILURE_TIMED_OUT: mcpline_failure = 5;
/// The application cancelled it.
pub const MCPLINE_FAILURE_CANCELLED: mcpline_failure = 6;
/// The server's output ended, or the link was replaced.
pub const MCPLINE_FAILURE_CLOSED: mcpline_failure = 7;
/// The client could not send what it had to; see `status`.
pub const MCPLINE_FAILURE_LOCAL: mcpline_failure = 8;

/// What ties a request to the one before. All zeros is none.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct mcpline_sequel {
    /// The kind of the event that gave it.
    pub kind: mcpline_client_event_kind,
    /// The count that the caps on pages and rounds apply to.
    pub count: u32,
    /// The server's token, borrowed as the event is. To keep the sequel, point this at a copy.
    pub token: mcpline_json,
}

/// Something that has happened to a client. What does not apply to its kind is zero or empty.
#[repr(C)]
#[derive(Default)]
pub struct mcpline_client_event {
    /// What has happened, and so what the other members mean.
    pub kind: mcpline_client_event_kind,
    /// Why it failed.
    pub failure: mcpline_failure,
    /// The client's call, or the server's request.
    pub id: u64,
    /// The cause of a failure that the client itself found.
    pub status: mcpline_status,
    /// A revision.
    pub revision: mcpline_revision,
    /// What has changed.
    pub change: mcpline_change,
    /// A result, or parameters.
    pub value: mcpline_json,
    /// A method, a URI, or a cause in words.
    pub text: mcpline_str,
    /// For the request that follows.
    pub sequel: mcpline_sequel,
    /// What was received.
    pub message: mcpline_message,
    /// For later versions.
    pub reserved: [usize; 4],
}

impl mcpline_client_event {
    fn of(kind: mcpline_client_event_kind, id: u64, value: Object<'_>) -> Self {
        Self { kind, id, value: value.as_value().into(), ..Self::default() }
    }

    fn continued(mut self, sequel: Sequel<'_>) -> Self {
        let (kind, count, token) = (self.kind, sequel.count(), sequel.token().into());
        self.sequel = mcpline_sequel { kind, count, token };
        self
    }

    pub(super) fn fail_locally(&mut self, failure: mcpline_failure, cause: Failure) {
        (self.failure, self.status, self.text) = (failure, cause.status(), cause.reason().into());
    }

    fn failed(kind: mcpline_client_event_kind, id: u64, failure: session::Failure<'_>) -> Self {
        use session::Failure::*;
        let mut event = Self { kind, id, ..Self::default() };
        let mut say = |failure, text: &str| (event.failure, event.text) = (failure, text.into());
        match failure {
            Rejected(error) => {
                say(MCPLINE_FAILURE_REJECTED, "");
                event.text = error.message().unwrap_or_default().into();
                event.message = Message::Error(error).into();
            }
            Fault(fault) => {
                say(MCPLINE_FAILURE_FAULT, fault.kind().reason());
                event.message = fault.into();
            }
            Mismatch { ours, theirs, .. } => {
                say(MCPLINE_FAILURE_MISMATCH, "no common protocol revision");
                (event.revision, event.value) = (ours as u32, theirs.into());
            }
            TimedOut => say(MCPLINE_FAILURE_TIMED_OUT, "the request timed out"),
            Cancelled => say(MCPLINE_FAILURE_CANCELLED, "the request was cancelled"),
            Invalid(error) => event.fail_locally(MCPLINE_FAILURE_INVALID, error.into()),
            Local(error) => event.fail_locally(MCPLINE_FAILURE_LOCAL, error.into()),
            _ => say(MCPLINE_FAILURE_CLOSED, "the server closed the connection"),
        }
        event
    }

    fn ended(id: u64, outcome: session::Outcome<'_>) -> Self {
        use session::Outcome::*;
        match outcome {
            Complete(result) => Self::of(MCPLINE_CLIENT_RESULT, id, result),
            Page(result, sequel) => Self::of(MCPLINE_CLIENT_PAGE, id, result).continued(sequel),
            InputRequired(it) => {
                Self::of(MCPLINE_CLIENT_INPUT_REQUIRED, id, it.requests()).continued(it.sequel())
            }
            Failed(failure) => Self::failed(MCPLINE_CLIENT_FAILED, id, failure),
            _ => Self::failed(MCPLINE_CLIENT_FAILED, id, session::Failure::Closed),
        }
    }

    fn changed(change: Change<'_>) -> Self {
        let (change, text) = match change {
            Change::Tools => (MCPLINE_CHANGE_TOOLS, "".into()),
            Change::Prompts => (MCPLINE_CHANGE_PROMPTS, "".into()),
            Change::ResourceUpdated(uri) => (MCPLINE_CHANGE_RESOURCE_UPDATED, uri.into()),
            _ => (MCPLINE_CHANGE_RESOURCES, "".into()),
        };
        Self { kind: MCPLINE_CLIENT_CHANGED, change, text, ..Self::default() }
    }

    fn stray(stray: Stray<'_>) -> Self {
        let (message, text) = match stray {
            Stray::Fault(fault) => (fault.into(), fault.kind().reason()),
            Stray::Unmatched(message) => (message.into(), "it belongs to no request in flight"),
            Stray::Refused(message) => (message.into(), "it was refused"),
            Stray::Unanswered(message) => (message.into(), "it cannot be answered"),
            _ => Default::default(),
        };
        Self { kind: MCPLINE_CLIENT_STRAY, message, text: text.into(), ..Self::default() }
    }
}

impl From<ClientEvent<'_>> for mcpline_client_event {
    fn from(event: ClientEvent<'_>) -> Self {
        use ClientEvent::*;
        let bare = |kind| Self { kind, ..Self::default() };
        match event {
            Described(result) => Self::of(MCPLINE_CLIENT_DESCRIBED, 0, result),
            Ready(revision) => Self { revision: revision as u32, ..bare(MCPLINE_CLIENT_READY) },
            Restart => bare(MCPLINE_CLIENT_RESTART),
            Closed(failure) => Self::failed(MCPLINE_CLIENT_CLOSED, 0, failure),
            Ended(id, outcome) => Self::ended(id.get(), outcome),
            Progress(id, params) => Self::of(MCPLINE_CLIENT_PROGRESS, id.get(), params),
            Listening(id, filter) => Self::of(MCPLINE_CLIENT_LISTENING, id.get(), filter),
            Changed(change) => Self::changed(change),
            Log(params) => Self::of(MCPLINE_CLIENT_LOG, 0, params),
            Notification(it) => Self {
                message: Message::Notification(it).into(),
                ..bare(MCPLINE_CLIENT_NOTIFICATION)
            },
            Asked(id, ask) => Self {
                text: ask.method().into(),
                ..Self::of(MCPLINE_CLIENT_ASKED, id.get().into(), ask.params())
            },
            Withdrawn(id) => Self { id: id.get().into(), ..bare(MCPLINE_CLIENT_WITHDRAWN) },
            Stray(stray) => Self::stray(stray),
            _ => bare(MCPLINE_CLIENT_STRAY),
        }
    }
}
