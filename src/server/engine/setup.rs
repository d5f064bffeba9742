//! The memory and the settings of a server's optional features.
//!
//! Each `with_` method has a hidden twin that works in place. The C library uses those, since
//! moving a whole server would take much of a small device's stack.

use super::Server;
use crate::bytes::Clamped;
use crate::mcp::Revision;
use crate::server::methods::{input_requests, subscriptions};
use crate::server::state::{Changes, Standing, Subscription};
use crate::session::{Calls, ServerSession, ServerSlot};

impl<'a, S> Server<'a, S> {
    /// Gives the server a slot for each call that may wait at the same time, up to 256. A call
    /// waits if its handler [defers](crate::server::Call::defer) it, or
    /// [asks](crate::server::Call::ask) a client that used `initialize`. With no free slot, the
    /// call fails with error -32603.
    #[must_use]
    pub fn with_slots(mut self, slots: &'a mut [ServerSlot]) -> Self {
        self.set_slots(slots);
        self
    }

    /// Gives the server memory in which to keep the text of calls that wait. `notes` is divided
    /// equally among the [slots](Self::with_slots), so give the number of slots times the size
    /// below.
    ///
    /// To [ask](crate::server::Call::ask) a client that used `initialize`, a slot needs room for
    /// the JSON of the call's request, plus 30 bytes. For each question of one round, add its
    /// params, the client's result, twice its key, and 55 bytes. If the handler
    /// [remembers](crate::server::Call::remember) a text, add that and 20 bytes.
    ///
    /// To defer the read of a resource template, a slot needs room for the URI. Nothing else uses
    /// the notes.
    #[must_use]
    pub fn with_notes(mut self, notes: &'a mut [u8]) -> Self {
        self.set_notes(notes);
        self
    }

    /// Sets how long a client that used `initialize` may take to answer a
    /// [question](crate::server::Call::ask). The default is ten minutes, by the times given to
    /// [`tick`](Self::tick).
    #[must_use]
    pub fn with_input_timeout_ms(mut self, milliseconds: u32) -> Self {
        self.set_input_timeout_ms(milliseconds);
        self
    }

    /// Lets clients subscribe to [changes](Self::changes), and declares the capabilities for that.
    ///
    /// Each of `subscriptions` holds one `resources/subscribe` or one `subscriptions/listen`.
    /// `uris` is divided equally among them. A subscription can watch up to 64 URIs, each of which
    /// takes its length plus 3 bytes.
    ///
    /// `listChanged` is declared for the lists that can change: those from a
    /// [`Catalog`](crate::server::Catalog), and tools that have [switches](Self::with_switches).
    #[must_use]
    pub fn with_subscriptions(
        mut self,
        subscriptions: &'a mut [Subscription],
        uris: &'a mut [u8],
    ) -> Self {
        self.set_subscriptions(subscriptions, uris);
        self
    }

    /// Lets tools be [hidden and shown](Changes::set_tool_enabled). Give one byte for every eight
    /// tools.
    #[must_use]
    pub fn with_switches(mut self, switches: &'a mut [u8]) -> Self {
        self.set_switches(switches);
        self
    }

    /// Speaks only the revisions from `oldest` to `newest`.
    #[must_use]
    pub fn with_revisions(mut self, oldest: Revision, newest: Revision) -> Self {
        self.session().set_revisions(oldest, newest);
        self
    }

    /// Makes the server answer every line that is not JSON with an error.
    /// [`ServerSession::set_answers_noise`] says why that is not the default.
    #[must_use]
    pub fn answering_noise(mut self) -> Self {
        self.session().set_answers_noise(true);
        self
    }

    /// Starts the output with a line feed, which ends whatever noise a device made while it
    /// booted. Only for a serial line: a pipe must not get one.
    #[must_use]
    pub fn on_serial_line(mut self) -> Self {
        self.start_serial_line();
        self
    }

    /// Returns the means to announce changes, and to hide and show tools.
    pub fn changes(&mut self) -> Changes<'_, S> {
        Changes::new(&self.core.state.offer, &mut self.core.state.subscribers)
    }

    /// Ends every `subscriptions/listen` in good order, as before a shutdown. The end of input
    /// does the same.
    pub fn end_subscriptions(&mut self) {
        for subscription in &mut *self.core.state.subscribers.subscriptions {
            if subscription.standing == Standing::Listening {
                subscription.standing = Standing::Ending;
            }
        }
    }

    /// Tells the server the time, in milliseconds from any fixed moment. It is used only to time
    /// out [questions to the client](crate::server::Call::ask), so a server that never asks needs
    /// no clock.
    pub fn tick(&mut self, now_ms: u64) {
        input_requests::tick(&mut self.core.state, now_ms);
    }
}

#[doc(hidden)]
impl<'a, S> Server<'a, S> {
    pub fn session(&mut self) -> &mut ServerSession<'a> {
        &mut self.core.state.session
    }

    pub fn set_slots(&mut self, slots: &'a mut [ServerSlot]) {
        self.session().calls = Calls::new(slots);
    }

    pub fn set_notes(&mut self, notes: &'a mut [u8]) {
        (self.core.state.notes.bytes, self.core.input_requests) =
            (notes, Some(input_requests::HOOKS));
    }

    pub fn set_input_timeout_ms(&mut self, milliseconds: u32) {
        self.core.state.notes.timeout_ms = milliseconds;
    }

    pub fn set_subscriptions(&mut self, subscriptions: &'a mut [Subscription], uris: &'a mut [u8]) {
        let subscribers = &mut self.core.state.subscribers;
        (subscribers.subscriptions, subscribers.uris) = (subscriptions, uris);
        (subscribers.is_enabled, self.core.subscriptions) = (true, Some(subscriptions::HOOKS));
        subscribers.forget_client();
    }

    pub fn set_switches(&mut self, switches: &'a mut [u8]) {
        switches.fill(0);
        self.core.state.subscribers.switches = switches;
    }

    pub fn start_serial_line(&mut self) {
        let encoder = &mut self.core.output.encoder;
        if encoder.is_idle() {
            let count = encoder.spare().fill_from(b"\n");
            encoder.queue(count);
        }
    }

    /// Takes up a service that has changed, unless a message is being written from it.
    #[cfg(feature = "foreign")]
    pub fn replace_service(
        &mut self,
        change: impl FnOnce() -> &'a crate::server::Service<'a, S>,
    ) -> crate::Result {
        if self.core.output.is_occupied() {
            return Err(crate::Error::busy());
        }
        self.core.app.service = change();
        self.core.state.offer = self.core.app.service.offer();
        Ok(())
    }

    /// The start and the size of each piece of memory that the server has been given.
    #[cfg(feature = "foreign")]
    pub fn extents(&self) -> [(usize, usize); 7] {
        use crate::foreign::extent;
        let (decoder, state) = (&self.input.decoder, &self.core.state);
        [
            (decoder.kept().as_ptr().addr(), decoder.limit()),
            extent(self.core.output.encoder.buffer()),
            extent(state.session.calls.slots().as_slice()),
            extent(state.subscribers.subscriptions),
            extent(state.subscribers.uris),
            extent(state.subscribers.switches),
            extent(state.notes.bytes),
        ]
    }
}
