//! The server's side of a connection: which messages may run, and on what terms.

mod calls;
mod progress;
mod refusal;
mod terms;

pub(crate) use calls::{Calls, Note, Purpose, Stage};
pub use calls::{ServerSlot, Ticket};
pub use progress::Progress;
pub use refusal::Refusal;
pub(crate) use refusal::{Problem, Wording, put_response_head};
pub use terms::Admitted;
pub(crate) use terms::{Grant, Terms};

use super::Capabilities;
use crate::error::Result;
use crate::json::{Object, Str};
use crate::mcp::{LogLevel, Method, Revision, Revisions};
use crate::rpc::{Batch, Fault, FaultKind, Id, Message, Notification, Request, Shape};

/// How far the `initialize` handshake has come. Stateless requests neither need nor change it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Phase {
    /// Only `ping` and `initialize` are served.
    New,
    /// Requests are served, but the server's own must wait.
    Initializing(Revision),
    Ready(Revision),
}

#[derive(Clone, Copy)]
enum Step {
    Initialize(Revision),
    Initialized,
    Reconnect,
}

impl Phase {
    /// The lifecycle.
    const fn after(self, step: Step) -> Self {
        match (self, step) {
            (_, Step::Initialize(revision)) => Self::Initializing(revision),
            (Self::Initializing(revision), Step::Initialized) => Self::Ready(revision),
            (Self::New | Self::Ready(_), Step::Initialized) => self,
            (_, Step::Reconnect) => Self::New,
        }
    }
}

/// What is to become of a request.
pub(crate) enum Verdict<'m> {
    Handshake,
    Serve,
    /// With a quote from the request.
    Refuse(&'static Wording, Str<'m>),
}

impl Verdict<'_> {
    const fn refuse(wording: &'static Wording) -> Self {
        Self::Refuse(wording, Str::new(""))
    }
}

/// What a received line means to a [`ServerSession`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum ServerEvent<'m> {
    /// A handshake has begun, and whatever was in flight is dropped. Answer with the request's
    /// [`revision`](Admitted::revision).
    Initialize(Admitted<'m>),
    /// A request to be answered, at once or after [`defer`](ServerSession::defer).
    Request(Admitted<'m>),
    /// Nothing may run: write this error.
    Refuse(Refusal<'m>),
    /// Pass each message to [`receive_batched`](ServerSession::receive_batched), and answer with
    /// one array.
    Batch(Batch<'m>),
    /// The client has withdrawn a request, and gets no reply to it. If it had been deferred, this
    /// was its ticket.
    Cancelled(Id<'m>, Option<Ticket>),
    /// Any other notification.
    Notification(Notification<'m>),
    /// A response, or a batch or a bad line that has no valid answer. Nothing is written.
    Unanswered(Result<Message<'m>, Fault<'m>>),
}

/// A server's state machine, for both eras at once.
///
/// It decides what may run and keeps track of deferred calls, and leaves the answers to its
/// caller. [`Server`](crate::server::Server) builds on it, and is what most programs want.
#[derive(Debug)]
pub struct ServerSession<'a> {
    phase: Phase,
    offered: Revisions,
    answers_noise: bool,
    /// What the last `initialize` declared, and what `logging/setLevel` has set since.
    client: Capabilities,
    log_level: LogLevel,
    pub(crate) calls: Calls<'a>,
    /// Whether the input has ended, and its last line has been dealt with.
    pub(crate) is_closing: bool,
}

impl<'a> ServerSession<'a> {
    /// A session that speaks every revision, and can have a call deferred in each of `slots`.
    pub fn new(slots: &'a mut [ServerSlot]) -> Self {
        Self {
            phase: Phase::New,
            offered: Revisions::ALL,
            answers_noise: false,
            client: Capabilities::NONE,
            log_level: LogLevel::Info,
            calls: Calls::new(slots),
            is_closing: false,
        }
    }

    /// Speaks only the revisions from `oldest` to `newest`.
    pub fn set_revisions(&mut self, oldest: Revision, newest: Revision) {
        self.offered = Revisions::since(oldest.min(newest)).until(newest);
    }

    /// Answers a line that is not JSON with an error that has no id, as JSON-RPC asks. It is off
    /// by default: a peer that logs what it receives would be answered for ever.
    pub fn set_answers_noise(&mut self, answers: bool) {
        self.answers_noise = answers;
    }

    /// The revision that `initialize` agreed on, if there has been one.
    pub fn revision(&self) -> Option<Revision> {
        match self.phase {
            Phase::New => None,
            Phase::Initializing(revision) | Phase::Ready(revision) => Some(revision),
        }
    }

    /// Whether the handshake is complete, so that the server may send requests of its own.
    pub fn is_ready(&self) -> bool {
        matches!(self.phase, Phase::Ready(_))
    }

    /// Forgets the handshake and every deferred call, for a new connection.
    pub fn reset(&mut self) {
        (self.phase, self.is_closing) = (self.phase.after(Step::Reconnect), false);
        self.calls.clear();
    }

    /// Takes an item from a [`Decoder`](crate::frame::Decoder).
    pub fn receive<'m>(&mut self, item: Result<Message<'m>, Fault<'m>>) -> ServerEvent<'m> {
        self.receive_from(item, false)
    }

    /// Takes an item of a [`Batch`](ServerEvent::Batch).
    pub fn receive_batched<'m>(&mut self, item: Result<Message<'m>, Fault<'m>>) -> ServerEvent<'m> {
        self.receive_from(item, true)
    }

    /// Keeps a request open for a later reply, so that it can be cancelled and its id is not used
    /// again meanwhile.
    pub fn defer(&mut self, request: &Admitted<'_>) -> Result<Ticket> {
        self.calls.defer(request.request.id(), &request.grant)
    }

    /// Ends a deferred call, and gives the id and the revision of the reply that it is owed.
    pub fn finish(&mut self, ticket: Ticket) -> Result<(Id<'_>, Revision)> {
        let slot = self.calls.deferred(ticket)?;
        slot.stage = Stage::Free;
        Ok((slot.id.get().ok_or(calls::stale())?, slot.terms.revision))
    }

    /// How many calls are deferred.
    pub fn in_flight(&self) -> usize {
        self.calls.slots().filter(|slot| slot.stage != Stage::Free).count()
    }

    pub(crate) fn offered(&self) -> Revisions {
        self.offered
    }

    pub(crate) fn set_log_level(&mut self, level: LogLevel) {
        self.log_level = level;
    }

    /// The terms of requests that rely on the handshake.
    pub(crate) fn legacy_terms(&self) -> Option<Terms> {
        self.revision().map(|revision| self.terms_at(revision))
    }

    fn terms_at(&self, revision: Revision) -> Terms {
        Terms { revision, client: self.client, log_level: Some(self.log_level) }
    }

    /// Whether [`receive`](Self::receive) may call for a reply to `item`.
    pub(crate) fn may_answer(&self, item: &Result<Message<'_>, Fault<'_>>) -> bool {
        match item {
            Ok(message) => matches!(message, Message::Request(_) | Message::Batch(_)),
            Err(fault) => self.answers(fault),
        }
    }

    fn receive_from<'m>(
        &mut self,
        item: Result<Message<'m>, Fault<'m>>,
        is_batched: bool,
    ) -> ServerEvent<'m> {
        let no_quote = Str::new("");
        let (id, problem, quote) = match item {
            Ok(Message::Request(request)) => {
                let (id, mut grant) = (Some(request.id()), Grant::bare(is_batched));
                let verdict = self.admit(&request, &mut grant);
                let admitted = Admitted { request, grant };
                match verdict {
                    Ok(Verdict::Handshake) => return ServerEvent::Initialize(admitted),
                    Ok(Verdict::Serve) => return ServerEvent::Request(admitted),
                    Ok(Verdict::Refuse(wording, quote)) => (id, Problem::Worded(wording), quote),
                    Err(error) => (id, Problem::Error(error), no_quote),
                }
            }
            Ok(Message::Notification(notification)) => {
                return match self.note(&notification) {
                    Some(id) => ServerEvent::Cancelled(id, self.calls.cancel(id)),
                    None => ServerEvent::Notification(notification),
                };
            }
            Ok(Message::Batch(batch)) if self.takes_batches() => return ServerEvent::Batch(batch),
            _ => match self.objection(&item) {
                Some((id, problem)) => (id, problem, no_quote),
                None => return ServerEvent::Unanswered(item),
            },
        };
        ServerEvent::Refuse(Refusal { id, problem, quote, offered: self.offered })
    }

    pub(crate) fn takes_batches(&self) -> bool {
        self.revision() == Some(Revision::V2025_03_26)
    }

    /// The error that a bad line, or a batch that cannot be taken, is owed.
    pub(crate) fn objection<'m>(
        &self,
        item: &Result<Message<'m>, Fault<'m>>,
    ) -> Option<(Option<Id<'m>>, Problem)> {
        const NO_BATCHES: &Wording = &Wording::invalid_request("only 2025-03-26 has batches");
        match item {
            Ok(Message::Batch(batch)) if self.can_omit_id() && batch.holds_request() => {
                Some((None, Problem::Worded(NO_BATCHES)))
            }
            Err(fault) if self.answers(fault) => {
                let id = fault.id().filter(|_| fault.shape() == Shape::Request);
                Some((id, Problem::of_fault(fault)))
            }
            _ => None,
        }
    }

    /// Before 2025-11-25, an error has no valid form without an id.
    fn can_omit_id(&self) -> bool {
        self.revision().is_none_or(|revision| revision >= Revision::V2025_11_25)
    }

    fn answers(&self, fault: &Fault<'_>) -> bool {
        let (has_id, is_json) = (fault.id().is_some(), !fault.kind().is_invalid_json());
        match fault.shape() {
            _ if fault.kind() == FaultKind::CutOff => false,
            Shape::Request if has_id => true,
            Shape::Request if is_json => self.can_omit_id(),
            Shape::Response => false,
            Shape::Request | Shape::Other => self.answers_noise && !is_json,
        }
    }

    /// Judges a request, and fills in what it is granted.
    pub(crate) fn admit<'m>(
        &mut self,
        request: &Request<'m>,
        grant: &mut Grant<'m>,
    ) -> Result<Verdict<'m>> {
        const IN_BATCH: &Wording =
            &Wording::invalid_request("initialize cannot be part of a batch");
        const TOO_EARLY: &Wording = &Wording::invalid_params(
            "initialize must come first, or _meta must give the protocol version",
        );
        let asked = grant.read_meta(request.params(), self.offered.contains(Revision::NEWEST))?;
        if !grant.terms.revision.is_stateless() {
            let agreed = self.revision();
            if let Some(asked) = asked
                && agreed.is_none_or(|agreed| asked != agreed.name())
            {
                return Ok(Verdict::Refuse(Wording::UNSUPPORTED_VERSION, asked));
            }
            match agreed {
                _ if request.method() == Method::Initialize => {
                    if grant.is_batched {
                        return Ok(Verdict::refuse(IN_BATCH));
                    }
                    return self.initialize(request.params(), grant);
                }
                Some(revision) => grant.terms = self.terms_at(revision),
                None if request.method() == Method::Ping => {}
                None => return Ok(Verdict::refuse(TOO_EARLY)),
            }
        }
        Ok(match self.calls.find(request.id()) {
            Some(_) => Verdict::refuse(Wording::ID_IN_FLIGHT),
            None => Verdict::Serve,
        })
    }

    fn initialize<'m>(&mut self, params: Object<'m>, grant: &mut Grant<'m>) -> Result<Verdict<'m>> {
        let asked: Str<'_> = params.required("protocolVersion")?;
        // The one asked for, or else the newest.
        let mut choice = None;
        for &revision in Revision::ALL {
            if self.offered.contains(revision) && !revision.is_stateless() {
                choice = Some(revision);
                if asked == revision.name() {
                    break;
                }
            }
        }
        let Some(revision) = choice else {
            return Ok(Verdict::Refuse(Wording::UNSUPPORTED_VERSION, asked));
        };
        let declared = params.optional("capabilities")?.unwrap_or(Object::EMPTY);

        self.calls.clear();
        self.phase = self.phase.after(Step::Initialize(revision));
        (self.client, self.log_level) = (Capabilities::read(declared, revision), LogLevel::Info);
        grant.terms = self.terms_at(revision);
        Ok(Verdict::Handshake)
    }

    /// Takes a notification. If it is a cancellation, gives the id of the request to cancel.
    pub(crate) fn note<'m>(&mut self, notification: &Notification<'m>) -> Option<Id<'m>> {
        if notification.method() == Method::Cancelled {
            return Id::of(notification.params().get("requestId")?);
        }
        if notification.method() == Method::Initialized {
            self.phase = self.phase.after(Step::Initialized);
        }
        None
    }
}
