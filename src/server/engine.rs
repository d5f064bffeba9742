//! Moves a server's bytes: lines in through the decoder, one job at a time out through the encoder.

use core::fmt;

use super::batch::Place;
use super::content::Origin;
use super::desk::Desk;
use super::job::{Progression, Scene};
use super::staging::Planner;
use super::{Event, ServerSlot, Service};
use crate::bytes::Clamped;
use crate::error::{Error, ErrorKind, Result, error};
use crate::frame::{Author, Cursor, Decoder, Encoder, Flow, Pull, Source};
use crate::json::Writer;
use crate::mcp::{Method, Revision};
use crate::rpc::{Envelope, FaultKind, Message};
use crate::session::{Calls, Problem, id_to_answer};

/// What the decoder's buffer is being used for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Input {
    Receiving,
    /// It holds a line that needs the wire.
    Waiting,
    /// The job is being written from it.
    Lent,
    Batch,
}

/// What must be known of a line as soon as it has ended.
struct Arrival {
    needs_wire: bool,
    /// Whether it is an `initialize` that will be accepted.
    restarts: bool,
}

/// A [`Service`] running over one connection.
///
/// It takes bytes through [`feed`](Self::feed) and gives them through [`pending`](Self::pending)
/// and [`sent`](Self::sent), in any amounts. While its output is blocked it goes on reading, so
/// that it sees a cancellation, and stops at the next request.
#[repr(C)]
pub struct Server<'a, S = ()> {
    input: Input,
    has_input_ended: bool,
    pub(super) desk: Desk<'a, S>,
    batch: Place,
    cursor: Cursor,
    pub(super) encoder: Encoder<'a>,
    decoder: Decoder<'a>,
    pub(super) state: S,
}

impl<'a, S> Server<'a, S> {
    /// A server with `state` for its handlers.
    ///
    /// `line` limits what it keeps of a request; long values that it has no use for do not count.
    /// `output` limits only what a handler writes at once, and should have 64 bytes or more:
    /// lists and streams of any length pass through it.
    pub fn new(
        service: &'a Service<'a, S>,
        state: S,
        line: &'a mut [u8],
        output: &'a mut [u8],
    ) -> Self {
        Self {
            state,
            desk: Desk::new(service),
            encoder: Encoder::new(output),
            decoder: Decoder::new(line),
            cursor: Cursor::default(),
            input: Input::Receiving,
            batch: Place::default(),
            has_input_ended: false,
        }
    }

    /// Lets as many calls be [deferred](super::Call::defer), or wait for input, as there are slots.
    #[must_use]
    pub fn with_slots(mut self, slots: &'a mut [ServerSlot]) -> Self {
        self.set_slots(slots);
        self
    }

    /// [`with_slots`](Self::with_slots) in place, which keeps a server in C's memory off the stack.
    #[doc(hidden)]
    pub fn set_slots(&mut self, slots: &'a mut [ServerSlot]) {
        self.desk.session.calls = Calls::new(slots);
    }

    /// Speaks only the revisions from `oldest` to `newest`.
    #[must_use]
    pub fn with_revisions(mut self, oldest: Revision, newest: Revision) -> Self {
        self.desk.session.set_revisions(oldest, newest);
        self
    }

    /// See [`ServerSession::set_answers_noise`](crate::session::ServerSession::set_answers_noise).
    #[must_use]
    pub fn answering_noise(mut self) -> Self {
        self.desk.session.set_answers_noise(true);
        self
    }

    /// Starts the output with a line feed, which ends whatever noise a device made while it
    /// booted. Only for a serial line: a pipe must not get one.
    #[must_use]
    pub fn on_serial_line(mut self) -> Self {
        self.start_serial_line();
        self
    }

    /// [`on_serial_line`](Self::on_serial_line) in place.
    #[doc(hidden)]
    pub fn start_serial_line(&mut self) {
        if self.encoder.is_idle() {
            let count = self.encoder.spare().fill_from(b"\n");
            self.encoder.queue(count);
        }
    }

    /// The application's state.
    pub fn state(&mut self) -> &mut S {
        &mut self.state
    }

    /// Takes input, and says how much. It stops after a request until that has been dealt with:
    /// send what is [`pending`](Self::pending), and then offer the rest again.
    pub fn feed(&mut self, input: &[u8]) -> usize {
        let mut rest = input;
        while self.input == Input::Receiving && self.read_line(Some(&mut rest)) {}
        input.len() - rest.len()
    }

    /// Says that no more input will come. The server still sends the replies that it owes, until
    /// it [is idle](Self::is_idle).
    pub fn end_input(&mut self) {
        self.has_input_ended = true;
    }

    /// The bytes to send next. This is where handlers and readers run. Empty means that there is
    /// nothing to send for now.
    #[cfg_attr(feature = "small", inline(always))]
    pub fn pending(&mut self) -> &[u8] {
        while self.step() {}
        self.encoder.pending()
    }

    /// Says that the link took the first `count` of the pending bytes.
    pub fn sent(&mut self, count: usize) {
        self.encoder.sent(count);
    }

    /// Whether the server owes nothing: no bytes are pending, no reply waits for its reader, and
    /// no call is deferred.
    pub fn is_idle(&mut self) -> bool {
        self.pending().is_empty()
            && !self.desk.job.is_active()
            && self.desk.session.in_flight() == 0
    }

    /// Starts afresh for a new connection. Everything in flight is dropped, and its tickets go
    /// stale.
    pub fn reset(&mut self) {
        self.abandon_stream();
        self.decoder.end_input(None);
        self.encoder.clear();
        let desk = &mut self.desk;
        desk.staging.abort(&mut self.state);
        desk.session.reset();
        desk.forget_client();
        desk.job.progression = Progression::Idle;
        (self.input, self.has_input_ended) = (Input::Receiving, false);
    }

    /// Whether the wire is promised to a job or a batch.
    pub(super) fn is_occupied(&self) -> bool {
        self.desk.job.is_active() || self.input == Input::Batch
    }

    /// Takes up a service that has changed, unless a message is being written from it.
    #[cfg(feature = "foreign")]
    #[doc(hidden)]
    pub fn replace_service(&mut self, change: impl FnOnce() -> &'a Service<'a, S>) -> Result {
        if self.is_occupied() {
            return Err(Error::busy());
        }
        self.desk.service = change();
        Ok(())
    }

    /// The start and the size of each piece of memory that the server has been given.
    #[cfg(feature = "foreign")]
    #[doc(hidden)]
    pub fn extents(&self) -> [(usize, usize); 7] {
        use crate::foreign::extent;
        let Desk { session, watchers, rounds, .. } = &self.desk;
        [
            (self.decoder.kept().as_ptr().addr(), self.decoder.limit()),
            extent(self.encoder.buffer()),
            extent(session.calls.slots().as_slice()),
            extent(watchers.subscriptions),
            extent(watchers.uris),
            extent(watchers.switches),
            extent(rounds.notes),
        ]
    }

    #[cfg(feature = "std")]
    pub(crate) fn is_sending(&mut self) -> bool {
        !self.pending().is_empty() || self.desk.job.is_active()
    }

    #[cfg(feature = "std")]
    pub(crate) fn service(&self) -> &'a Service<'a, S> {
        self.desk.service
    }
}

/// Input.
impl<S> Server<'_, S> {
    /// Reads up to the end of a line or, with no input, ends the last. Says whether one ended.
    fn read_line(&mut self, input: Option<&mut &[u8]>) -> bool {
        let Some(Arrival { needs_wire, restarts }) = self.take_input(input) else { return false };
        if needs_wire {
            self.input = Input::Waiting;
        } else {
            self.dispatch();
        }
        // A stream may be endless, and its reader gone with the last client.
        if restarts {
            self.abandon_stream();
        }
        true
    }

    #[inline(never)]
    fn take_input(&mut self, input: Option<&mut &[u8]>) -> Option<Arrival> {
        let Self { state, desk, decoder, .. } = self;
        let limit = decoder.limit();
        let mut planner =
            Planner { state, service: desk.service, staging: &mut desk.staging, limit };
        let has_ended = match input {
            Some(input) => decoder.advance(input, Some(&mut planner)),
            None => decoder.end_input(Some(&mut planner)),
        };
        let item = has_ended.then(|| decoder.item())?;
        let restarts = matches!(&item, Ok(Message::Request(request))
            if request.calls(Method::Initialize.name()) && desk.session.will_restart(request));
        Some(Arrival { needs_wire: desk.session.may_answer(&item), restarts })
    }

    /// Deals with the decoder's line, or with the next item of its batch.
    fn dispatch(&mut self) {
        const LOST: Error =
            Error::failed("a reply in the batch failed midway, and the whole array was lost");
        let Self { state, desk, encoder, decoder, batch, .. } = self;
        let is_batched = self.input == Input::Batch;
        let line = decoder.kept();
        let is_lost = is_batched && batch.is_lost();
        let item = if is_batched {
            let Some(item) = batch.next(line) else { return self.end_batch() };
            Envelope::of_item(item)
        } else {
            decoder.item()
        };
        if self.input != Input::Receiving {
            desk.job.address_from(line, id_to_answer(&item));
        }
        let mut is_unwanted = false;
        match &item {
            Ok(Message::Request(_)) if is_lost => desk.job.refuse_for(&LOST),
            _ if is_lost => _ = desk.object_to(&item),
            Ok(Message::Request(request)) => desk.serve(state, request, is_batched, line, encoder),
            Ok(Message::Notification(it)) => match desk.session.note(it) {
                Some(id) => is_unwanted = desk.cancel(state, id),
                None => desk.pass_over(state, &item),
            },
            Ok(Message::Batch(items)) if desk.session.takes_batches() => {
                return (*batch, self.input) = (Place::new(*items, line), Input::Batch);
            }
            _ => desk.pass_over(state, &item),
        }
        desk.staging.abort(state);
        if self.input != Input::Receiving {
            self.explain_spill();
        }
        if is_unwanted {
            self.abandon_stream();
        }
        if !is_batched {
            self.release_line();
        }
    }

    /// A request that needed a value which was dropped is a request that is too long.
    fn explain_spill(&mut self) {
        let problem = &mut self.desk.job.problem;
        if matches!(problem, Problem::Error(error) if error.kind() == ErrorKind::Spilled) {
            let (offset, length) = (self.decoder.limit(), self.decoder.size());
            *problem = Problem::Fault { kind: FaultKind::TooLong, offset, length };
        }
    }

    /// Frees the decoder's buffer, unless the job or a call that has all its input needs it.
    fn release_line(&mut self) {
        let Self { desk, decoder, .. } = self;
        self.input = if desk.job.needs_line() {
            Input::Lent
        } else if desk.rounds.hooks.is_some_and(|hooks| (hooks.resume)(desk, decoder)) {
            Input::Waiting
        } else {
            Input::Receiving
        };
    }

    fn end_batch(&mut self) {
        if self.batch.has_replies {
            let job = &mut self.desk.job;
            job.start_notice(None, Revision::V2025_03_26, |_, json| json.put_byte(b']'));
            job.progression = Progression::LaterPart;
            self.cursor = Cursor::default();
        }
        self.release_line();
    }
}

/// Output.
impl<S> Server<'_, S> {
    /// Does one piece of work, and says whether there may be more to do now.
    #[inline(always)]
    fn step(&mut self) -> bool {
        if self.desk.job.is_active() {
            return self.write_job();
        }
        // A handler gets the whole output buffer, so whether its reply fits never depends on the link.
        if self.encoder.has_pending() {
            return false;
        }
        match self.input {
            Input::Batch => self.dispatch(),
            _ if self.desk.start_owed() => {}
            Input::Waiting => self.dispatch(),
            _ if self.has_input_ended && !self.desk.session.is_closing => {
                self.desk.session.is_closing = !self.read_line(None);
            }
            _ => return false,
        }
        true
    }

    #[inline(never)]
    fn write_job(&mut self) -> bool {
        if self.desk.job.progression == Progression::Ready && !self.begin_job() {
            return false;
        }
        let Self { state, desk, encoder, decoder, cursor, .. } = self;
        let batch = (self.input == Input::Batch).then_some(self.batch.has_replies);
        let flow = encoder.pump(cursor, &mut Part { state, desk, line: decoder.kept(), batch });
        self.follow_up(&flow);
        !matches!(flow, Ok(Flow::More | Flow::Waiting))
    }

    /// Gives the job a line, unless the last one is still being ended.
    #[inline(never)]
    fn begin_job(&mut self) -> bool {
        let continues_batch = self.input == Input::Batch && self.batch.has_replies;
        if !continues_batch && self.encoder.open_line().is_err() {
            return false;
        }
        (self.desk.job.progression, self.cursor) = (Progression::FirstPart, Cursor::default());
        true
    }

    /// Moves the job on by what the encoder has made of its part.
    #[inline(never)]
    fn follow_up(&mut self, flow: &Result<Flow>) {
        let Self { desk, encoder, cursor, .. } = self;
        let is_batched = self.input == Input::Batch;
        match (flow, desk.job.then) {
            (Ok(Flow::Done), Some(next_part)) => {
                (desk.job.progression, *cursor) = (Progression::LaterPart, Cursor::default());
                desk.job.origin = Origin::None;
                next_part(desk);
            }
            (Ok(Flow::Done), None) => {
                desk.job.progression = Progression::Idle;
                self.batch.has_replies = is_batched;
                if is_batched { encoder.hold(0) } else { encoder.close_line() }
            }
            (Ok(_), _) if cursor.has_reached_source() => desk.job.pass_head(),
            (Ok(_), _) => {}
            (Err(error), _) => self.fail_job(*error),
        }
        if self.input == Input::Lent {
            self.release_line();
        }
    }

    /// Ends a line that cannot be completed, and tells the client in a line of its own.
    fn fail_job(&mut self, error: Error) {
        self.stop_job(error);
        if self.input == Input::Batch {
            self.batch.start_again();
        } else if self.desk.job.is_reply {
            self.desk.job.refuse(Problem::Internal(error));
        }
    }

    /// Stops a reply whose string is still streaming. Any other will soon end by itself.
    fn abandon_stream(&mut self) {
        if self.desk.job.is_active() && !matches!(self.desk.job.origin, Origin::None) {
            self.stop_job(error!(Stale, "the client no longer wants the reply"));
        }
    }

    fn stop_job(&mut self, error: Error) {
        self.encoder.abandon();
        self.desk.job.progression = Progression::Idle;
        self.desk.service.tell(&mut self.state, Event::Abandoned(error));
    }
}

/// The part of the job that is being written.
struct Part<'p, 'a, S> {
    state: &'p mut S,
    desk: &'p mut Desk<'a, S>,
    line: &'p [u8],
    /// In a batch, whether an earlier reply has opened the array.
    batch: Option<bool>,
}

impl<S> Source for Part<'_, '_, S> {
    fn pull(&mut self, buffer: &mut [u8]) -> Result<Pull> {
        self.desk.job.origin.pull(self.state, self.line, buffer)
    }
}

impl<S> Author for Part<'_, '_, S> {
    fn render(&self, json: &mut Writer<'_>, held: &[u8]) {
        let (desk, job) = (&*self.desk, &self.desk.job);
        if let (Some(is_open), Progression::FirstPart) = (self.batch, job.progression) {
            json.put(if is_open { b"," } else { b"[" });
        }
        (job.render)(&Scene { desk, line: self.line, held }, json.set_revision(job.revision));
        if self.batch.is_none() && job.then.is_none() {
            json.put_byte(b'\n');
        }
    }
}

impl<S> fmt::Debug for Server<'_, S> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Server")
            .field("session", &self.desk.session)
            .finish_non_exhaustive()
    }
}
