//! What a client tells its application, as a plain struct.

use mcpline::json::Object;
use mcpline::rpc::Message;
use mcpline::session::{self, Change, ClientEvent, Sequel, Stray};

use crate::message::mcpline_message;
use crate::protocol::mcpline_revision;
use crate::server::*;
use crate::span::{mcpline_json, mcpline_str};
use crate::status::*;

/// The number that names one of the client's requests in its events. It is never zero.
pub type mcpline_call_id = u64;

/// The kind of a client's event, from `MCPLINE_CLIENT_DESCRIBED` on. Later versions may add kinds.
/// Each call ends in exactly one `MCPLINE_CLIENT_RESULT`, `_PAGE`, `_INPUT_REQUIRED` or `_FAILED`.
pub type mcpline_client_event_kind = u32;

/// `value` is the result of `initialize` or `server/discover`, with the server's name and
/// instructions. If this comes twice while the connection opens, use the later one.
pub const MCPLINE_CLIENT_DESCRIBED: mcpline_client_event_kind = 1;
/// The connection is open in `revision`, and you can make requests.
pub const MCPLINE_CLIENT_READY: mcpline_client_event_kind = 2;
/// The server seems to have exited on `server/discover`, as some older ones do. Start it again, and
/// call `mcpline_client_reconnect`; the client will then open with `initialize`.
pub const MCPLINE_CLIENT_RESTART: mcpline_client_event_kind = 3;
/// The connection has ended, or could not be opened. `failure` and `text` say why.
pub const MCPLINE_CLIENT_CLOSED: mcpline_client_event_kind = 4;
/// The call `id` has the result `value`. A tool's own failure is a result with `isError`.
pub const MCPLINE_CLIENT_RESULT: mcpline_client_event_kind = 5;
/// The call `id` has one page of a list as its `value`, and there are more. To get the next, repeat
/// the request with this event's `sequel`. The last page comes as `MCPLINE_CLIENT_RESULT`.
pub const MCPLINE_CLIENT_PAGE: mcpline_client_event_kind = 6;
/// The call `id` needs input from the client. `value` is an object of requests, each with a
/// `method` and `params`. Repeat the call with this event's `sequel`, and with `responses` that
/// have your answers under the same keys.
pub const MCPLINE_CLIENT_INPUT_REQUIRED: mcpline_client_event_kind = 7;
/// The call `id` has ended without a result. `failure` and `text` say why.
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
/// The server has sent the request `id`, whose method is `text` and whose parameters are `value`.
/// Call `mcpline_client_answer` or `mcpline_client_refuse`.
pub const MCPLINE_CLIENT_ASKED: mcpline_client_event_kind = 14;
/// The server no longer wants the answer to `id`.
pub const MCPLINE_CLIENT_WITHDRAWN: mcpline_client_event_kind = 15;
/// The client ignored the line in `message`, and `text` says why. You may want to log it.
pub const MCPLINE_CLIENT_STRAY: mcpline_client_event_kind = 16;

/// Why a call has no result, or a connection has ended: one of `MCPLINE_FAILURE_*`. The event's
/// `text` describes it.
pub type mcpline_failure = u32;

/// The server answered with an error. It is in `message`, and `text` is the error's message.
pub const MCPLINE_FAILURE_REJECTED: mcpline_failure = 1;
/// The response was not a valid message, or was too long. `message` has the fault.
pub const MCPLINE_FAILURE_FAULT: mcpline_failure = 2;
/// The result breaks the protocol, or goes past `max_pages` or `max_rounds`; see `status`.
pub const MCPLINE_FAILURE_INVALID: mcpline_failure = 3;
/// The client proposed `revision`, and the server speaks only `value`.
pub const MCPLINE_FAILURE_MISMATCH: mcpline_failure = 4;
/// The time ran out.
pub const MCPLINE_FAILURE_TIMED_OUT: mcpline_failure = 5;
/// You cancelled it with `mcpline_client_cancel`.
pub const MCPLINE_FAILURE_CANCELLED: mcpline_failure = 6;
/// The server's output ended, or you reconnected.
pub const MCPLINE_FAILURE_CLOSED: mcpline_failure = 7;
/// The client could not send a message; see `status`.
pub const MCPLINE_FAILURE_LOCAL: mcpline_failure = 8;

/// What a follow-up request must carry: the cursor for the next page of a list, or the
/// `requestState` for a retry with the client's input. Copy it from the event to the
/// `mcpline_request`. All zeros means that the request follows no other.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct mcpline_sequel {
    /// The kind of the event that gave it.
    pub kind: mcpline_client_event_kind,
    /// The pages or retries so far, which `max_pages` and `max_rounds` limit.
    pub count: u32,
    /// The cursor or the `requestState`. It is valid only as long as the event: to use the sequel
    /// later, point this at a copy.
    pub token: mcpline_json,
}

/// An event from `mcpline_client_poll`. The comment on each kind says which members it sets; the
/// others are zero or empty.
#[repr(C)]
#[derive(Default)]
pub struct mcpline_client_event {
    /// What has happened, and so what the other members mean.
    pub kind: mcpline_client_event_kind,
    /// Why a call failed, or the connection closed.
    pub failure: mcpline_failure,
    /// The `mcpline_call_id` of the client's call, or the number of the server's request.
    pub id: u64,
    /// The cause of a failure that the client itself found.
    pub status: mcpline_status,
    /// The revision that is in use, or that was proposed.
    pub revision: mcpline_revision,
    /// What has changed.
    pub change: mcpline_change,
    /// A result, or parameters.
    pub value: mcpline_json,
    /// A method, a URI, or a description of a failure.
    pub text: mcpline_str,
    /// For the request that gets the next page, or that retries with input.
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
