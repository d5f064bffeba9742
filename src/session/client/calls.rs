//! The table of our requests in flight.
//!
//! Every call that has an id ends in exactly one [`ClientEvent::Ended`]. Its slot is free once
//! that event has been given and any cancellation has been written.

use super::outbox::Author;
use super::{ClientEvent, ClientRequest, ClientSession, Failure, Outcome, rules};
use crate::error::{Error, Result, error};
use crate::frame::{Encoder, Flow, Source};
use crate::json::{Object, from_fn};
use crate::mcp::{LogLevel, Method};
use crate::rpc::Outgoing;

/// Names a call. It is the request's id and progress token, and is never used again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CallId(pub(super) u64);

impl CallId {
    /// The id with this number. A session ignores one that it does not know.
    pub const fn new(number: u64) -> Self {
        Self(number)
    }

    /// The number on the wire.
    pub const fn get(self) -> u64 {
        self.0
    }
}

/// The memory for one of a client's calls in flight. Give an array of these to
/// [`ClientSession::new`].
#[derive(Clone, Copy, Debug)]
pub struct ClientSlot {
    id: CallId,
    deadline: u64,
    state: State,
    /// Why the server is to be told to stop, until it has been.
    cancellation: Option<Ending>,
    pub(super) method: Option<Method>,
    pub(super) awaits: Awaits,
    /// How many pages or rounds came before.
    pub(super) count: u32,
}

/// What the server is to send for a call, ahead of its response.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Awaits {
    Nothing,
    Progress,
    /// A subscription's acknowledgement. The deadline holds only until it comes.
    Acknowledgement,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum State {
    /// Its end has been reported, or it never began.
    Over,
    Unsent,
    Sent,
    /// It has ended, and `poll` is to say so.
    Ended(Ending),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Ending {
    TimedOut,
    Cancelled,
    Closed,
}

impl ClientSlot {
    /// An unused slot.
    pub const EMPTY: Self = Self {
        id: CallId(0),
        deadline: 0,
        state: State::Over,
        cancellation: None,
        method: None,
        awaits: Awaits::Nothing,
        count: 0,
    };

    fn is_free(&self) -> bool {
        self.state == State::Over && self.cancellation.is_none()
    }

    fn is_live(&self) -> bool {
        matches!(self.state, State::Unsent | State::Sent)
    }

    pub(super) fn deadline(&self) -> Option<u64> {
        (self.is_live() && self.deadline != u64::MAX).then_some(self.deadline)
    }

    fn end(&mut self, ending: Ending) {
        self.cancellation = (self.state == State::Sent).then_some(ending);
        self.state = State::Ended(ending);
    }
}

impl ClientSession<'_> {
    /// Queues a request whole, or changes nothing.
    ///
    /// Fails with [`Unsupported`] if the revision or the server's capabilities rule it out, with
    /// [`Full`] if no slot is free, and otherwise as [`Encoder::write`] does. For a request of any
    /// length, use [`start`](Self::start).
    ///
    /// [`Unsupported`]: crate::ErrorKind::Unsupported
    /// [`Full`]: crate::ErrorKind::Full
    pub fn request(
        &mut self,
        call: &ClientRequest<'_>,
        now: u64,
        encoder: &mut Encoder<'_>,
    ) -> Result<CallId> {
        self.ready_revision()?;
        // What is owed goes first. It may take an id, and free a slot.
        let flow = self.flush(encoder)?;
        let id = self.start(call, now)?;
        let written = match flow {
            Flow::Done => self
                .with_message(id, call, self.config.log_level, |_, message| encoder.write(message)),
            _ => Err(Error::busy()),
        };
        self.set_state(id, if written.is_ok() { State::Sent } else { State::Over });
        self.last_id -= u64::from(written.is_err());
        written.map(|()| id)
    }

    /// Starts a request of any length: takes a slot for it, and starts its timeout. Then write it
    /// with [`send`](Self::send).
    pub fn start(&mut self, call: &ClientRequest<'_>, now: u64) -> Result<CallId> {
        let revision = self.ready_revision()?;
        let method = Method::named(call.method).filter(|it| !it.is_extension_in(revision));
        rules::check_request(method, revision, self.server)?;
        let awaits = match call.timeout {
            None if method == Some(Method::Listen) => Awaits::Acknowledgement,
            _ if call.wants_progress => Awaits::Progress,
            _ => Awaits::Nothing,
        };
        let slot = self.calls.iter_mut().find(|slot| slot.is_free());
        let slot = slot.ok_or(error!(Full, "too many requests are in flight"))?;
        *slot = ClientSlot {
            id: CallId(self.last_id + 1),
            deadline: now.saturating_add(call.timeout.unwrap_or(self.config.timeout)),
            state: State::Unsent,
            cancellation: None,
            method,
            awaits,
            count: call.sequel.map_or(0, |sequel| sequel.count),
        };
        Ok(CallId(self.next_id()))
    }

    /// Writes as much of a started request as `encoder` has room for. Pass the same `call` until
    /// it is [`Flow::Done`]. One string of it may be [`Streamed`](crate::json::Streamed) from
    /// `source`.
    ///
    /// On an error the call is cancelled, and what was sent of it is ended as an invalid line.
    pub fn send(
        &mut self,
        id: CallId,
        call: &ClientRequest<'_>,
        source: Option<&mut dyn Source>,
        encoder: &mut Encoder<'_>,
    ) -> Result<Flow> {
        if !self.is_unsent(id) {
            return Err(error!(Stale, "the request has been sent, or has ended"));
        }
        let is_clear = self.flush(encoder)? == Flow::Done;
        let log_level = match self.outbox.author() {
            Some(Author::Call(writing, log_level)) if writing == id => log_level,
            _ if is_clear => self.config.log_level,
            _ => return Ok(Flow::More),
        };
        let flow = self.with_message(id, call, log_level, |session, message| {
            session.outbox.write(Author::Call(id, log_level), message, source, encoder)
        });
        match flow {
            Ok(Flow::Done) => self.set_state(id, State::Sent),
            Ok(_) => {}
            Err(_) => _ = self.cancel(id),
        }
        flow
    }

    /// Cancels a call or a subscription, and returns whether it was still in flight. If it was,
    /// [`poll`](Self::poll) writes the cancellation and reports the call's end, even if the
    /// server's answer arrives meanwhile.
    pub fn cancel(&mut self, id: CallId) -> bool {
        let slot = self.slot(id).filter(|slot| slot.is_live());
        slot.map(|slot| slot.end(Ending::Cancelled)).is_some()
    }

    /// Moves the time at which a call fails, for example because it reported progress.
    pub fn set_deadline(&mut self, id: CallId, deadline: u64) {
        if let Some(slot) = self.slot(id) {
            slot.deadline = deadline;
            if slot.awaits == Awaits::Acknowledgement {
                slot.awaits = Awaits::Nothing;
            }
        }
    }

    /// Lets a subscription that the server has acknowledged go on without a deadline, unless the
    /// application gave it one.
    pub(super) fn acknowledge(&mut self, id: CallId) {
        if self.live_call(id).is_some_and(|slot| slot.awaits == Awaits::Acknowledgement) {
            self.set_deadline(id, u64::MAX);
        }
    }

    /// How many call slots are in use.
    pub fn in_flight(&self) -> usize {
        self.calls.iter().filter(|slot| !slot.is_free()).count()
    }

    fn with_message<T>(
        &mut self,
        id: CallId,
        call: &ClientRequest<'_>,
        log_level: Option<LogLevel>,
        write: impl FnOnce(&mut Self, &Outgoing<'_>) -> T,
    ) -> T {
        let stateless = self.revision.is_stateless().then_some(self.config);
        let params = from_fn(|json| call.write(json, id.0, stateless.as_ref(), log_level));
        write(self, &Outgoing::request(&id.0, call.method).with(&params))
    }

    fn slot(&mut self, id: CallId) -> Option<&mut ClientSlot> {
        self.calls.iter_mut().find(|slot| slot.id == id && !slot.is_free())
    }

    fn set_state(&mut self, id: CallId, state: State) {
        if let Some(slot) = self.slot(id) {
            slot.state = state;
        }
    }

    pub(super) fn is_unsent(&self, id: CallId) -> bool {
        self.calls.iter().any(|slot| slot.id == id && slot.state == State::Unsent)
    }

    /// The call with this id, if the server may still speak of it.
    pub(super) fn live_call(&self, id: CallId) -> Option<&ClientSlot> {
        self.calls.iter().find(|slot| slot.id == id && slot.is_live())
    }

    /// Frees the slot of a call that the server has answered. Gives it unless it had ended.
    pub(super) fn take_call(&mut self, id: CallId) -> Option<ClientSlot> {
        let is_being_cancelled = self.outbox.author() == Some(Author::Cancellation(id));
        let slot = self.slot(id)?;
        slot.cancellation = slot.cancellation.filter(|_| is_being_cancelled);
        slot.is_live().then(|| core::mem::replace(slot, ClientSlot::EMPTY))
    }

    pub(super) fn expire_calls(&mut self, now: u64) {
        for slot in &mut *self.calls {
            if slot.deadline().is_some_and(|deadline| deadline <= now) {
                slot.end(Ending::TimedOut);
            }
        }
    }

    pub(super) fn close_calls(&mut self) {
        for slot in &mut *self.calls {
            if slot.is_live() {
                slot.end(Ending::Closed);
            }
            slot.cancellation = None;
        }
    }

    pub(super) fn next_ended_call(&mut self) -> Option<ClientEvent<'static>> {
        self.calls.iter_mut().find_map(|slot| {
            let State::Ended(ending) = slot.state else { return None };
            slot.state = State::Over;
            let failure = match ending {
                Ending::TimedOut => Failure::TimedOut,
                Ending::Cancelled => Failure::Cancelled,
                Ending::Closed => Failure::Closed,
            };
            Some(ClientEvent::Ended(slot.id, Outcome::Failed(failure)))
        })
    }

    pub(super) fn next_cancellation(&self) -> Option<Author> {
        let slot = self.calls.iter().find(|slot| slot.cancellation.is_some())?;
        Some(Author::Cancellation(slot.id))
    }

    pub(super) fn write_cancellation(
        &mut self,
        id: CallId,
        encoder: &mut Encoder<'_>,
    ) -> Result<Flow> {
        let timed_out = self.slot(id).is_some_and(|it| it.cancellation == Some(Ending::TimedOut));
        let params = from_fn(|json| {
            json.begin_object().member("requestId", id.0);
            json.optional("reason", timed_out.then_some("timed out")).end();
        });
        let message = Outgoing::notification(Method::Cancelled).with(&params);
        let flow = self.outbox.write(Author::Cancellation(id), &message, None, encoder)?;
        if let Some(slot) = self.slot(id).filter(|_| flow == Flow::Done) {
            slot.cancellation = None;
        }
        Ok(flow)
    }

    /// Takes the server's cancellation of a subscription, which is as good as its final result.
    pub(super) fn end_subscription(&mut self, id: CallId) -> Option<ClientEvent<'static>> {
        self.is_subscription(id).then(|| self.take_call(id))??;
        Some(ClientEvent::Ended(id, Outcome::Complete(Object::EMPTY)))
    }

    pub(super) fn is_subscription(&self, id: CallId) -> bool {
        self.live_call(id).is_some_and(|slot| slot.method == Some(Method::Listen))
    }
}
