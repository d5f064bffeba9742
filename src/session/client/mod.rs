//! The client's state machine.
//!
//! Receiving never writes. Whatever a message obliges the client to send is noted in the tables,
//! and written by [`ClientSession::poll`] when the encoder has room; so a client can always read,
//! and two peers with blocked output never wait for each other.

mod asks;
mod calls;
mod config;
mod event;
mod initialize;
mod lifecycle;
mod listen;
mod outbox;
mod receive;
mod request;
mod results;
mod rules;
mod spill;

pub use asks::{Ask, AskId, AskSlot};
pub use calls::{CallId, ClientSlot};
pub use config::ClientConfig;
pub use event::{ClientEvent, Failure, Stray};
pub use listen::{Change, Interest};
pub use receive::Inbox;
pub use request::ClientRequest;
pub use results::{InputRequired, Outcome, Sequel};
pub use spill::ClientSpill;

use self::initialize::Opening;
use self::lifecycle::{Phase, Signal};
use self::outbox::{Author, Outbox};
use super::Capabilities;
use crate::error::{Result, error};
use crate::frame::{Encoder, Flow};
use crate::json::{Str, ToJson};
use crate::mcp::{LogLevel, Revision};
use crate::rpc::Outgoing;

/// The state machine for a client's side of one connection, in any revision. It does no I/O and
/// owns no buffer, and can have many calls in flight.
///
/// Pass each received line to [`receive`](Self::receive). Call [`poll`](Self::poll), until it
/// returns `None`, at these times: at the start, after any other method, after some output has been
/// sent, and at the [`deadline`](Self::deadline). Times are milliseconds from any fixed moment.
///
/// ```
/// use mcpline::frame::Encoder;
/// use mcpline::json::Raw;
/// use mcpline::rpc::Message;
/// use mcpline::session::{AskSlot, ClientRequest, ClientSlot, ClientConfig, ClientEvent, ClientSession};
/// use mcpline::session::{Inbox, Outcome};
///
/// let (mut calls, mut asks) = ([ClientSlot::EMPTY; 4], [AskSlot::EMPTY; 2]);
/// let mut session = ClientSession::new(ClientConfig::new("probe", "1.0"), &mut calls, &mut asks);
/// let mut output = [0; 1024];
/// let mut encoder = Encoder::new(&mut output);
/// let line = |text: &'static str| Inbox::new(Message::parse(text));
///
/// assert!(session.poll(0, &mut encoder).is_none()); // writes `server/discover`
/// let mut inbox = line(r#"{"jsonrpc": "2.0", "id": 1, "result":
///     {"supportedVersions": ["2026-07-28"], "capabilities": {"tools": {}}}}"#);
/// while session.receive(&mut inbox).is_some() {}
/// assert!(matches!(session.poll(5, &mut encoder), Some(ClientEvent::Ready(_))));
///
/// let id = session.request(&ClientRequest::tool("add", &Raw(r#"{"a": 1}"#)), 5, &mut encoder)?;
/// let mut inbox = line(r#"{"jsonrpc": "2.0", "id": 2, "result": {"content": []}}"#);
/// let event = session.receive(&mut inbox);
/// assert!(matches!(event, Some(ClientEvent::Ended(call, Outcome::Complete(_))) if call == id));
/// # Ok::<(), mcpline::Error>(())
/// ```
#[derive(Debug)]
pub struct ClientSession<'a> {
    config: ClientConfig<'a>,
    calls: &'a mut [ClientSlot],
    asks: &'a mut [AskSlot],
    phase: Phase,
    opening: Opening,
    /// The revision being proposed or, once ready, spoken.
    revision: Revision,
    server: Capabilities,
    /// The news of the lifecycle that `poll` has yet to give.
    news: Option<Phase>,
    outbox: Outbox,
    /// The last request id used. It is never reset, so no old [`CallId`] names a new call.
    last_id: u64,
    /// Counts the server's requests and batches.
    last_serial: u32,
    /// The batch whose items are still being received.
    open_batch: Option<u32>,
}

impl<'a> ClientSession<'a> {
    /// A session that opens the connection when first polled.
    ///
    /// `calls` needs a slot for each request or subscription that may be in flight at once. `asks`
    /// needs one for each of the server's requests that may be unanswered at once, and one more,
    /// which is kept for pings and refusals.
    pub fn new(
        config: ClientConfig<'a>,
        calls: &'a mut [ClientSlot],
        asks: &'a mut [AskSlot],
    ) -> Self {
        calls.fill(ClientSlot::EMPTY);
        asks.fill(AskSlot::EMPTY);
        let mut session = Self {
            config,
            calls,
            asks,
            phase: Phase::Closed,
            opening: Opening::default(),
            revision: Revision::NEWEST,
            server: Capabilities::NONE,
            news: None,
            outbox: Outbox::default(),
            last_id: config.first_id.saturating_sub(1).into(),
            last_serial: 0,
            open_batch: None,
        };
        session.enter(Phase::first(config.revision));
        session
    }

    /// The revision in use, while the connection is ready.
    pub fn revision(&self) -> Option<Revision> {
        (self.phase == Phase::Ready).then_some(self.revision)
    }

    /// The capabilities that the server has declared.
    pub fn server_capabilities(&self) -> Capabilities {
        self.server
    }

    /// Writes the session's own messages, such as the handshake, cancellations and answers to
    /// pings, as far as `encoder` has room. Returns the next event that no received message caused:
    /// a change in the connection's state, or a call that timed out or was cancelled.
    pub fn poll(&mut self, now: u64, encoder: &mut Encoder<'_>) -> Option<ClientEvent<'static>> {
        if self.opening_has_expired(now) && self.signal(Signal::TimedOut) == Some(Phase::Closed) {
            return Some(ClientEvent::Closed(Failure::TimedOut));
        }
        // A fallback has just begun, perhaps, and its time runs from now.
        self.opening_has_expired(now);
        self.expire_calls(now);
        if let Err(error) = self.flush(encoder) {
            self.enter(Phase::Closed);
            return Some(ClientEvent::Closed(Failure::Local(error)));
        }
        self.next_ended_call().or_else(|| match self.news.take()? {
            Phase::Ready => Some(ClientEvent::Ready(self.revision)),
            Phase::Exited => Some(ClientEvent::Restart),
            _ => Some(ClientEvent::Closed(Failure::Closed)),
        })
    }

    /// When [`poll`](Self::poll) must next be called, if nothing happens before.
    pub fn deadline(&self) -> Option<u64> {
        self.calls.iter().filter_map(ClientSlot::deadline).chain(self.opening.deadline).min()
    }

    /// Reports that the server's output has ended. [`poll`](Self::poll) then fails the calls in
    /// flight.
    pub fn end_input(&mut self) {
        if let Some(phase) = self.signal(Signal::Ended) {
            self.news = Some(phase);
        }
    }

    /// Starts again on a new link, and drops what `encoder` held for the old one. Calls still in
    /// flight fail, and subscriptions must be made anew.
    pub fn reconnect(&mut self, encoder: &mut Encoder<'_>) {
        let has_exited = self.phase == Phase::Exited;
        self.enter(Phase::Closed);
        encoder.clear();
        (self.outbox, self.server) = (Outbox::default(), Capabilities::NONE);
        self.revision = Revision::NEWEST;
        self.enter(if has_exited {
            Phase::Initializing
        } else {
            Phase::first(self.config.revision)
        });
    }

    /// Asks for log messages of `level` and above, from the next request on and after each
    /// reconnection. A server that has not declared logging is not asked.
    pub fn set_log_level(&mut self, level: LogLevel) {
        self.config.log_level = Some(level);
        self.owe_log_level();
    }

    /// Queues a notification whole, or changes nothing; see [`Encoder::write`].
    pub fn notify<'m>(
        &mut self,
        method: impl Into<Str<'m>>,
        params: &dyn ToJson,
        encoder: &mut Encoder<'_>,
    ) -> Result {
        let method = method.into();
        rules::check_notification(method, self.ready_revision()?, self.config.capabilities)?;
        self.write_whole(&Outgoing::notification(method).with(params), encoder)
    }

    #[cfg(any(feature = "std", feature = "embedded-io", feature = "embedded-io-async"))]
    pub(crate) fn timeout_ms(&self) -> u64 {
        self.config.timeout
    }

    fn ready_revision(&self) -> Result<Revision> {
        self.revision().ok_or(match self.phase {
            Phase::Closed | Phase::Exited => error!(Stale, "the connection is closed"),
            _ => error!(Misuse, "the connection is not ready yet"),
        })
    }

    fn next_id(&mut self) -> u64 {
        self.last_id += 1;
        self.last_id
    }

    /// Writes a message of the application's, after everything that is owed.
    fn write_whole(&mut self, message: &dyn ToJson, encoder: &mut Encoder<'_>) -> Result {
        match self.flush(encoder)? {
            Flow::Done => encoder.write(message),
            _ => Err(crate::Error::busy()),
        }
    }

    /// Writes what is owed. It is [`Flow::Done`] when nothing is left.
    fn flush(&mut self, encoder: &mut Encoder<'_>) -> Result<Flow> {
        encoder.set_revision(self.revision);
        if self.phase.is_over() || self.outbox.author().is_some_and(|it| !self.still_wants(it)) {
            self.outbox.abandon(encoder);
        }
        loop {
            let author = match (self.outbox.author(), self.outbox.array()) {
                (Some(author), _) => Some(author),
                (None, Some(batch)) => self.next_in_array(batch),
                (None, None) => (self.opening.owed.map(Author::Opening))
                    .or_else(|| self.next_reply())
                    .or_else(|| self.next_cancellation()),
            };
            let flow = match author {
                None if self.outbox.array().is_none() => return Ok(Flow::Done),
                None | Some(Author::Call(..) | Author::Answer(_)) => Flow::More,
                Some(Author::Opening(owed)) => self.write_opening(owed, encoder)?,
                Some(Author::Reply(ask)) => self.write_reply(ask, encoder)?,
                Some(Author::Cancellation(call)) => self.write_cancellation(call, encoder)?,
                Some(Author::ArrayEnd) => self.outbox.end_array(encoder)?,
            };
            if flow != Flow::Done {
                return Ok(Flow::More);
            }
        }
    }

    /// Whether a message that is partly written should still be finished.
    fn still_wants(&self, author: Author) -> bool {
        match author {
            Author::Call(call, _) => self.is_unsent(call),
            Author::Answer(ask) => self.is_asked(ask),
            _ => true,
        }
    }
}
