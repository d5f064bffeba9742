//! The server's side of a connection: which messages may run, and on what terms.
//!
//! `judge` turns a line into a `Plan`, and `apply` makes the plan's changes to the session. Both
//! [`ServerSession::receive`] and the whole [`Server`](crate::server::Server) are built on the two.

mod calls;
mod info;
mod judge;
mod plan;
mod problem;
mod progress;
mod reply;
pub(crate) mod template;
mod terms;

pub(crate) use calls::{Calls, Note, Purpose, Stage, Target};
pub use calls::{ServerSlot, Ticket};
pub use info::ServerInfo;
pub(crate) use info::Shared;
pub(crate) use plan::{Action, Plan, Received};
pub(crate) use problem::{Detail, Problem, Wording, wording};
pub use progress::Progress;
pub(crate) use reply::{DISCOVER_RESULT, EMPTY_RESULT, ERROR, INITIALIZE_RESULT};
pub use reply::{Refusal, Reply};
pub use terms::Admitted;
pub(crate) use terms::{Admission, Terms};

use crate::error::Result;
use crate::json::Str;
use crate::mcp::{Revision, Revisions};
use crate::rpc::{Batch, Fault, FaultKind, Id, Message, Notification};

/// How far the `initialize` handshake has come. Stateless requests neither need nor change it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Phase {
    /// Only `ping` and `initialize` are served.
    New,
    /// Requests are served, but the server's own must wait.
    Initializing,
    Ready,
}

#[derive(Clone, Copy)]
enum Signal {
    Initialize,
    Initialized,
    Reconnect,
}

impl Phase {
    /// The lifecycle.
    const fn after(self, signal: Signal) -> Self {
        match (self, signal) {
            (_, Signal::Initialize) => Self::Initializing,
            (Self::Initializing, Signal::Initialized) => Self::Ready,
            (Self::New | Self::Ready, Signal::Initialized) => self,
            (_, Signal::Reconnect) => Self::New,
        }
    }
}

/// What a received line means to a [`ServerSession`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum ServerEvent<'m> {
    /// A handshake has begun, and whatever was in flight is dropped. Answer with
    /// [`reply`](ServerSession::reply), or in the request's [`revision`](Admitted::revision).
    Initialize(Admitted<'m>),
    /// A request to be answered, at once or after [`defer`](ServerSession::defer).
    Request(Admitted<'m>),
    /// The message is invalid, or is not allowed now. Do not act on it, and send this error.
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

/// The state machine for a server's side of one connection, in any revision.
///
/// It applies the lifecycle's rules to each message, and keeps track of deferred calls. Serving the
/// requests is left to you. [`Server`](crate::server::Server) builds on it, and is what most
/// programs want.
#[derive(Debug)]
pub struct ServerSession<'a> {
    phase: Phase,
    pub(crate) offered: Revisions,
    /// Set if noise is answered, for which its cause must be worked out. It is a pointer so that no
    /// other server links that.
    explain_noise: Option<fn(&Fault<'_>) -> FaultKind>,
    /// What the last `initialize` agreed on, and the level that `logging/setLevel` has set since.
    pub(crate) terms: Terms,
    pub(crate) calls: Calls<'a>,
}

impl<'a> ServerSession<'a> {
    /// A session that speaks every revision, and can have a call deferred in each of `slots`.
    pub fn new(slots: &'a mut [ServerSlot]) -> Self {
        Self {
            phase: Phase::New,
            offered: Revisions::ALL,
            explain_noise: None,
            terms: Terms::BARE,
            calls: Calls::new(slots),
        }
    }

    /// Speaks only the revisions from `oldest` to `newest`.
    pub fn set_revisions(&mut self, oldest: Revision, newest: Revision) {
        self.offered = Revisions::since(oldest.min(newest)).until(newest);
    }

    /// Sets whether a line that is not JSON, and shows no request id, is answered with an error
    /// that has no id, as JSON-RPC asks. It is off by default, because a peer that logs what it
    /// receives to its output would answer that error with more noise, for ever.
    pub fn set_answers_noise(&mut self, answers: bool) {
        self.explain_noise = answers.then_some(|fault| fault.kind());
    }

    /// The revision that `initialize` agreed on, if there has been one.
    pub fn revision(&self) -> Option<Revision> {
        self.legacy_terms().map(|terms| terms.revision)
    }

    /// Whether the handshake is complete, so that the server may send requests of its own.
    pub fn is_ready(&self) -> bool {
        self.phase == Phase::Ready
    }

    /// Forgets the handshake and every deferred call, for a new connection.
    pub fn reset(&mut self) {
        self.phase = self.phase.after(Signal::Reconnect);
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
        self.calls.defer(request.request.id(), &request.admission, Target::NONE)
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

    /// The response to a request that the caller does not handle itself: the result of
    /// `initialize`, `server/discover` or `ping`, and for any other method the error that says
    /// that it is not found.
    pub fn reply<'r>(&self, request: &'r Admitted<'r>, server: &'r ServerInfo<'r>) -> Reply<'r> {
        Reply { request, server, offered: self.offered }
    }

    /// The terms of requests that rely on the handshake, if there has been one.
    pub(crate) fn legacy_terms(&self) -> Option<Terms> {
        (self.phase != Phase::New).then_some(self.terms)
    }

    /// Makes the changes that a plan calls for. If it cancels a deferred call, gives its ticket.
    pub(crate) fn apply(&mut self, plan: &Plan<'_>) -> Option<Ticket> {
        match plan.action {
            Action::Initialize => {
                self.calls.clear();
                self.terms = plan.admission.terms;
                self.phase = self.phase.after(Signal::Initialize);
            }
            Action::Initialized => self.phase = self.phase.after(Signal::Initialized),
            Action::Cancel => return self.calls.cancel(plan.id?),
            _ => {}
        }
        None
    }

    fn receive_from<'m>(&mut self, received: Received<'m>, is_batched: bool) -> ServerEvent<'m> {
        let mut plan = Plan::new(is_batched);
        self.judge(&received, &mut plan);
        let ticket = self.apply(&plan);
        let Plan { action, id, admission, quote } = plan;
        match (action, received, id) {
            (Action::Refuse(problem), ..) => {
                let (quote, offered) = (Str::inside(quote), self.offered);
                ServerEvent::Refuse(Refusal { id, problem, quote, offered })
            }
            (Action::Initialize, Ok(Message::Request(request)), _) => {
                ServerEvent::Initialize(Admitted { request, admission })
            }
            (_, Ok(Message::Request(request)), _) => {
                ServerEvent::Request(Admitted { request, admission })
            }
            (Action::Cancel, _, Some(id)) => ServerEvent::Cancelled(id, ticket),
            (Action::Batch, Ok(Message::Batch(batch)), _) => ServerEvent::Batch(batch),
            (_, Ok(Message::Notification(it)), _) => ServerEvent::Notification(it),
            _ => ServerEvent::Unanswered(received),
        }
    }
}
