//! The server itself, which moves a request from `input` through `methods` and `call` to `output`.
//!
//! The steps of a request are marked `inline(never)`, so that each one's locals have left the
//! stack when the next begins.

mod between;
mod dispatch;
mod messages;
mod setup;
mod staging;

use core::fmt;

pub use messages::Fragment;
pub use staging::Staged;

use self::staging::Staging;
use super::call::Supplier;
use super::declare::{Event, Service};
use super::input::{Input, Trimmer, Usage};
use super::methods::{input_requests, subscriptions};
use super::output::{Array, Output};
use super::state::State;
use crate::error::{Error, error};
use crate::frame::{Flow, Pull};
use crate::session::Problem;

/// Serves a [`Service`] over one connection. `S` is your state, which every handler receives.
///
/// The server does no I/O. Give it received bytes with [`feed`](Self::feed), take the bytes to send
/// from [`pending`](Self::pending), and report how many were sent with [`sent`](Self::sent). All
/// three work with any amounts. Keep feeding it while the output is blocked, so that it can see a
/// cancellation.
pub struct Server<'a, S = ()> {
    input: Input<'a>,
    core: Core<'a, S>,
}

/// All of a server but its input, so that it can be changed while a line is borrowed.
struct Core<'a, S> {
    output: Output<'a>,
    state: State<'a>,
    app: Application<'a, S>,
    /// Optional features, which are linked only by the setters that fill these in.
    subscriptions: Option<&'static subscriptions::Hooks>,
    input_requests: Option<&'static input_requests::Hooks>,
}

/// The application's state, and the functions that get it.
struct Application<'a, S> {
    state: S,
    service: &'a Service<'a, S>,
    supplier: Supplier<S>,
    staging: Staging<'a, S>,
}

impl<S> Application<'_, S> {
    fn tell(&mut self, event: Event<'_>) {
        if let Some(listener) = self.service.listener {
            listener(&mut self.state, event);
        }
    }
}

impl<'a, S> Server<'a, S> {
    /// Makes a server whose handlers receive `state`.
    ///
    /// `line` must hold the longest request that you accept, as JSON. 1,024 bytes suit tools with
    /// short arguments. From a longer request the server drops the long values that it does not
    /// need, and if that is not enough, the client gets error -32600.
    ///
    /// `output` must hold all that one handler adds to its reply, as JSON, and 10 bytes more. For
    /// one [`text`](super::Call::text), that is 35 bytes plus the escaped text: 64 bytes hold a
    /// text of 29, and a text of 70,000 needs 70,035. If a reply does not fit, the client gets
    /// error -32603 with the size needed. Lists, and replies that
    /// [stream](super::Call::stream_text), pass through 64 bytes at any length.
    #[inline(always)]
    pub fn new(
        service: &'a Service<'a, S>,
        state: S,
        line: &'a mut [u8],
        output: &'a mut [u8],
    ) -> Self {
        let app = Application { state, service, supplier: Supplier::None, staging: Staging::new() };
        let (output, state) = (Output::new(output), State::new(service.offer()));
        let core = Core { output, state, app, subscriptions: None, input_requests: None };
        Self { input: Input::new(line), core }
    }

    /// The application's state.
    pub fn state(&mut self) -> &mut S {
        &mut self.core.app.state
    }

    /// Offers the server received bytes, and returns how many it took. It takes no more after a
    /// request until it can answer that request: send what is [`pending`](Self::pending), and then
    /// offer the rest again.
    pub fn feed(&mut self, input: &[u8]) -> usize {
        let mut rest = input;
        while self.input.usage == Usage::Receiving && self.read_line(Some(&mut rest)) {}
        input.len() - rest.len()
    }

    /// Tells the server that the input has closed. It still sends the replies that it owes, so go
    /// on sending until it [is idle](Self::is_idle).
    pub fn end_input(&mut self) {
        self.input.has_ended = true;
    }

    /// Returns the bytes to send next, or an empty slice if there are none for now. Handlers, and
    /// the readers of streamed replies, run inside this call.
    #[inline]
    pub fn pending(&mut self) -> &[u8] {
        while self.step() {}
        self.core.output.encoder.pending()
    }

    /// Reports that the first `count` of the [`pending`](Self::pending) bytes have been sent.
    pub fn sent(&mut self, count: usize) {
        self.core.output.encoder.sent(count);
    }

    /// Whether the server has nothing left to do: no bytes are pending, no reply is still
    /// streaming, and no call is deferred.
    pub fn is_idle(&mut self) -> bool {
        !self.is_sending() && self.core.state.session.in_flight() == 0
    }

    /// Prepares for a new connection. The handshake and every call in flight are forgotten, and
    /// their tickets become stale.
    pub fn reset(&mut self) {
        let Self { input, core } = self;
        core.abandon_stream();
        core.abort_staging();
        core.forget_client();
        core.state.session.reset();
        core.output.clear();
        input.decoder.end_input(None);
        (input.usage, input.has_ended, core.state.is_closing) = (Usage::Receiving, false, false);
    }

    /// Whether bytes are pending, or a reply waits for its reader.
    pub(crate) fn is_sending(&mut self) -> bool {
        !self.pending().is_empty() || self.core.output.message.is_active()
    }

    #[cfg(feature = "std")]
    pub(crate) fn service(&self) -> &'a Service<'a, S> {
        self.core.app.service
    }
}

impl<S> Server<'_, S> {
    /// Reads up to the end of a line or, with no chunk, ends the last. Says whether one has ended.
    fn read_line(&mut self, chunk: Option<&mut &[u8]>) -> bool {
        let has_line = match self.core.app.staging.hooks {
            Some(hooks) => (hooks.read)(&mut self.input, chunk, &mut self.core.app),
            None => self.input.read(chunk, &mut Trimmer),
        };
        if has_line {
            self.dispatch();
        }
        has_line
    }

    /// Does one piece of work, and says whether there may be more to do now.
    #[inline(always)]
    fn step(&mut self) -> bool {
        let Self { input, core } = self;
        if core.output.message.is_active() {
            return self.write();
        }
        // A handler gets the whole output buffer, so whether its reply fits never depends on the link.
        if core.output.encoder.has_pending() {
            return false;
        }
        match input.usage {
            Usage::Batch => self.dispatch(),
            _ if core.start_owed() => {}
            Usage::Waiting => self.dispatch(),
            _ if input.has_ended && !core.state.is_closing => {
                self.core.state.is_closing = !self.read_line(None);
            }
            _ => return false,
        }
        true
    }

    /// Writes what fits of the outbound message, and says whether more can be done now.
    #[inline(never)]
    fn write(&mut self) -> bool {
        let Core { output, state, app: Application { state: app, supplier, .. }, .. } =
            &mut self.core;
        let has_piece = match *supplier {
            Supplier::Pieces(write, take_piece) => take_piece(output, app, write),
            _ => Ok(true),
        };
        let flow = match has_piece {
            Ok(true) => {
                output.write(state, self.input.decoder.kept(), &mut |offset, buffer| match supplier
                {
                    Supplier::Reader(read) => read(app, offset, buffer),
                    _ => Ok(Pull::End),
                })
            }
            Ok(false) => Ok(Flow::More),
            Err(error) => Err(error),
        };
        if let Err(error) = &flow {
            self.fail_message(error);
        }
        if self.input.usage == Usage::Lent {
            self.release_line();
        }
        !matches!(flow, Ok(Flow::More | Flow::Waiting))
    }

    /// Ends a line that cannot be completed, and tells the client in a line of its own.
    #[inline(never)]
    fn fail_message(&mut self, error: &Error) {
        self.core.abandon(error);
        let output = &mut self.core.output;
        if self.input.usage == Usage::Batch {
            self.input.batch.start_again();
            output.array = Array::Unopened;
        } else if output.message.is_reply {
            output.message.refuse(&Problem::internal(*error));
        }
    }

    /// Frees the line buffer, unless the outbound message or a call that has all its input needs it.
    fn release_line(&mut self) {
        let Self { input, core } = self;
        input.usage = if core.output.message.needs_line() {
            Usage::Lent
        } else if core
            .input_requests
            .is_some_and(|it| (it.resume)(&mut core.state, &mut input.decoder))
        {
            Usage::Waiting
        } else {
            Usage::Receiving
        };
    }
}

impl<S> Core<'_, S> {
    /// Starts a message that the server owes of its own accord, and says whether there was one.
    fn start_owed(&mut self) -> bool {
        let Self { state, output: Output { message, .. }, .. } = self;
        self.subscriptions.is_some_and(|hooks| (hooks.start_owed)(state, message))
            || self.input_requests.is_some_and(|hooks| (hooks.start_owed)(state, message))
    }

    /// Stops a reply that is still streaming. Any other will soon end by itself.
    fn abandon_stream(&mut self) {
        if self.output.message.is_streaming() {
            self.abandon(const { &error!(Stale, "the client no longer wants the reply") });
        }
    }

    fn abandon(&mut self, cause: &Error) {
        self.output.abandon();
        self.app.tell(Event::Abandoned(*cause));
    }

    /// Discards a streamed argument that no handler has been given.
    fn abort_staging(&mut self) {
        if let Some(hooks) = self.app.staging.hooks {
            (hooks.abort)(&mut self.app.staging, &mut self.app.state);
        }
    }

    /// Forgets what belonged to the last client, beyond what its session held.
    fn forget_client(&mut self) {
        self.state.subscribers.forget_client();
        self.state.notes.forget_client();
    }
}

impl<S> fmt::Debug for Server<'_, S> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let session = &self.core.state.session;
        formatter.debug_struct("Server").field("session", session).finish_non_exhaustive()
    }
}
