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
use crate::json::{Fields, Form, Str, Value};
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
#[derive(Clone, Copy)]
pub(crate) enum Verdict {
    Handshake,
    Serve,
    Refuse(&'static Wording),
    /// Its parameters have given an error.
    Malformed,
}

/// A request that is being judged.
pub(crate) struct Hearing<'r, 'm> {
    pub(crate) request: &'r Request<'m>,
    pub(crate) params: Fields<'m>,
    /// A string that a refusal repeats.
    pub(crate) quote: Value<'m>,
}

impl<'r, 'm> Hearing<'r, 'm> {
    #[inline(always)]
    pub(crate) fn of(request: &'r Request<'m>) -> Self {
        Self { request, params: Fields::of(request.params().as_value()), quote: Value::ABSENT }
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

    /// Whether `request` is an `initialize` that will be accepted. It is tried on a copy.
    #[inline(never)]
    pub(crate) fn will_restart(&self, request: &Request<'_>) -> bool {
        let mut copy = ServerSession { calls: Calls::default(), ..*self };
        let verdict = copy.admit(&mut Hearing::of(request), &mut Grant::bare(false));
        matches!(verdict, Verdict::Handshake)
    }

    fn receive_from<'m>(
        &mut self,
        item: Result<Message<'m>, Fault<'m>>,
        is_batched: bool,
    ) -> ServerEvent<'m> {
        let mut quote = Value::ABSENT;
        let problem = match item {
            Ok(Message::Request(request)) => {
                let (mut hearing, mut grant) = (Hearing::of(&request), Grant::bare(is_batched));
                let verdict = self.admit(&mut hearing, &mut grant);
                quote = hearing.quote;
                match (verdict, hearing.params.outcome) {
                    (_, Err(error)) => Problem::Error(error),
                    (Verdict::Refuse(wording), _) => Problem::Worded(wording),
                    (Verdict::Handshake, _) => {
                        return ServerEvent::Initialize(Admitted { request, grant });
                    }
                    _ => return ServerEvent::Request(Admitted { request, grant }),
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
                Some(problem) => problem,
                None => return ServerEvent::Unanswered(item),
            },
        };
        let (id, quote) = (id_to_answer(&item), Str::inside(quote));
        ServerEvent::Refuse(Refusal { id, problem, quote, offered: self.offered })
    }

    pub(crate) fn takes_batches(&self) -> bool {
        self.revision() == Some(Revision::V2025_03_26)
    }

    /// The error that a bad line, or a batch that cannot be taken, is owed.
    pub(crate) fn objection(&self, item: &Result<Message<'_>, Fault<'_>>) -> Option<Problem> {
        const NO_BATCHES: &Wording = &Wording::invalid_request("only 2025-03-26 has batches");
        match item {
            Ok(Message::Batch(batch)) if self.can_omit_id() && batch.holds_request() => {
                Some(Problem::Worded(NO_BATCHES))
            }
            Err(fault) if self.answers(fault) => Some(Problem::of_fault(fault)),
            _ => None,
        }
    }

    /// Before 2025-11-25, an error has no valid form without an id.
    fn can_omit_id(&self) -> bool {
        self.revision().is_none_or(|revision| revision >= Revision::V2025_11_25)
    }

    fn answers(&self, fault: &Fault<'_>) -> bool {
        let (has_id, is_json) = (fault.id().is_some(), !fault.kind.is_invalid_json());
        match fault.shape() {
            _ if fault.kind == FaultKind::CutOff => false,
            Shape::Request if has_id => true,
            Shape::Request if is_json => self.can_omit_id(),
            Shape::Response => false,
            Shape::Request | Shape::Other => self.answers_noise && !is_json,
        }
    }

    /// Judges a request, and fills in what it is granted.
    #[inline(never)]
    pub(crate) fn admit<'m>(
        &mut self,
        hearing: &mut Hearing<'_, 'm>,
        grant: &mut Grant<'m>,
    ) -> Verdict {
        const IN_BATCH: &Wording =
            &Wording::invalid_request("initialize cannot be part of a batch");
        const TOO_EARLY: &Wording = &Wording::invalid_params(
            "initialize must come first, or _meta must give the protocol version",
        );
        let asked = grant.read_meta(&mut hearing.params, self.offered.contains(Revision::NEWEST));
        if hearing.params.outcome.is_err() {
            return Verdict::Malformed;
        }
        if !grant.terms.revision.is_stateless() {
            let agreed = self.revision();
            if asked.is_present() && agreed.is_none_or(|agreed| !agreed.is_spelt(asked)) {
                hearing.quote = asked;
                return Verdict::Refuse(Wording::UNSUPPORTED_VERSION);
            }
            let is_opening = hearing.request.calls(Method::Initialize.name());
            match agreed {
                _ if is_opening && grant.is_batched => return Verdict::Refuse(IN_BATCH),
                _ if is_opening => return self.initialize(hearing, grant),
                Some(revision) => grant.terms = self.terms_at(revision),
                None if hearing.request.calls(Method::Ping.name()) => {}
                None => return Verdict::Refuse(TOO_EARLY),
            }
        }
        match self.calls.find(hearing.request.id()) {
            Some(_) => Verdict::Refuse(Wording::ID_IN_FLIGHT),
            None => Verdict::Serve,
        }
    }

    #[inline(never)]
    fn initialize(&mut self, hearing: &mut Hearing<'_, '_>, grant: &mut Grant<'_>) -> Verdict {
        let asked = hearing.params.read("protocolVersion", &Form::REQUIRED_STRING);
        let declared = hearing.params.read("capabilities", &Form::OBJECT);
        if hearing.params.outcome.is_err() {
            return Verdict::Malformed;
        }
        let Some(revision) = self.offered.until(Revision::NEWEST_LEGACY).choose(asked) else {
            hearing.quote = asked;
            return Verdict::Refuse(Wording::UNSUPPORTED_VERSION);
        };
        self.calls.clear();
        self.phase = self.phase.after(Step::Initialize(revision));
        (self.client, self.log_level) =
            (Capabilities::of_client(declared, revision), LogLevel::Info);
        grant.terms = self.terms_at(revision);
        Verdict::Handshake
    }

    /// Takes a notification. If it is a cancellation, gives the id of the request to cancel.
    pub(crate) fn note<'m>(&mut self, notification: &Notification<'m>) -> Option<Id<'m>> {
        if notification.calls(Method::Cancelled.name()) {
            return Id::of(notification.params().as_value().member("requestId"));
        }
        if notification.calls(Method::Initialized.name()) {
            self.phase = self.phase.after(Step::Initialized);
        }
        None
    }
}

/// The id with which a line is answered, if it is answered at all.
#[inline(always)]
pub(crate) fn id_to_answer<'m>(item: &Result<Message<'m>, Fault<'m>>) -> Option<Id<'m>> {
    match item {
        Ok(message) => message.id(),
        Err(fault) => fault.id().filter(|_| fault.shape() == Shape::Request),
    }
}
