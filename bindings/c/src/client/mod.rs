//! A client: its state machine, with a decoder and an encoder, in one block.
//!
//! Events are polled and not called back, so C can answer one with any of the client's functions.

mod config;

mod event;

mod request;

use core::ffi::c_void;

use mcpline::foreign;
use mcpline::frame::{Decoder, Encoder};
use mcpline::session::{ClientSession, ClientSpill, Inbox};

pub use self::{config::*, event::*, request::*};
use crate::block::{self, Handle, MCPLINE_WORD, act, get, with};
use crate::pointer::{self, Extent, Out, extent};
use crate::protocol::{log_level, mcpline_capabilities, mcpline_log_level, mcpline_revision};
use crate::span::{mcpline_json, mcpline_str};
use crate::spill::{Spilling, mcpline_spill};
use crate::status::*;

/// The size of a `mcpline_client`, in units of eight bytes.
pub const MCPLINE_CLIENT_UNITS: usize = 56 + 22 * MCPLINE_WORD;

/// The state block of a client of one server, in any revision. Start with `mcpline_client_init`.
#[repr(C)]
pub struct mcpline_client {
    /// Private.
    pub opaque: [u64; MCPLINE_CLIENT_UNITS],
}

pub(crate) struct Client {
    session: ClientSession<'static>,
    encoder: Encoder<'static>,
    decoder: Decoder<'static>,
    line: Extent,
    spill: Spilling,
    /// A line whose events have not all been polled. It borrows the decoder's buffer.
    inbox: Option<Inbox<'static>>,
    is_ending: bool,
    sending: Option<Sending>,
    /// A call that was cancelled because it could not be sent, and why.
    unsent: Option<(mcpline_call_id, Failure)>,
}

impl Handle for mcpline_client {
    type State = Client;
    const KIND: u8 = 8;
}

impl Client {
    /// Reads up to the end of a line or, with no chunk, ends the last; unless one is still held.
    fn read_line(&mut self, chunk: Option<&mut &[u8]>) {
        if self.inbox.is_none() {
            let mut spill = self.spill.get().map(ClientSpill::new);
            let item =
                foreign::decode_kept(&mut self.decoder, chunk, spill.as_mut().map(|it| it as _));
            // SAFETY: the item borrows C's buffer, which the decoder leaves alone until it is next
            // called; and that is only here, once the inbox has gone.
            self.inbox = unsafe {
                core::mem::transmute::<Option<Inbox<'_>>, Option<Inbox<'static>>>(
                    item.map(Inbox::new),
                )
            };
        }
    }

    unsafe fn input<'a>(&self, bytes: *const u8, size: usize) -> pointer::Checked<&'a [u8]> {
        pointer::separate(&[extent(bytes, size), self.line])?;
        pointer::slice(bytes, size)
    }

    fn poll(&mut self, now: u64) -> Option<mcpline_client_event> {
        loop {
            if let Some(event) = self.inbox.as_mut().and_then(|inbox| self.session.receive(inbox)) {
                return Some(event.into());
            }
            self.inbox = None;
            if !self.is_ending {
                break;
            }
            self.read_line(None);
            if self.inbox.is_none() {
                self.is_ending = false;
                self.session.end_input();
            }
        }
        self.send_more();
        let mut event = mcpline_client_event::from(self.session.poll(now, &mut self.encoder)?);
        let is_failure = event.kind == MCPLINE_CLIENT_FAILED;
        if let Some((_, failure)) = self.unsent.take_if(|(id, _)| is_failure && *id == event.id) {
            event.fail_locally(MCPLINE_FAILURE_LOCAL, failure);
        }
        Some(event)
    }
}

/// Gives the client bytes from the server, and returns how many it took, or zero on an error. It
/// stops after each line: call `mcpline_client_poll` until that returns `MCPLINE_MISSING`, and
/// offer the rest again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_client_feed(
    client: *mut mcpline_client,
    bytes: *const c_void,
    size: usize,
) -> usize {
    get(client, |client| {
        let mut rest = client.input(bytes.cast(), size)?;
        client.read_line(Some(&mut rest));
        Ok(size - rest.len())
    })
}

/// Gives the client one whole message, such as an HTTP body, in place of `mcpline_client_feed`. The
/// message is copied. It returns `MCPLINE_BUSY` until you have polled all the events of the message
/// before.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_client_receive(
    client: *mut mcpline_client,
    message: mcpline_json,
) -> mcpline_status {
    with(client, |client| {
        require(client.inbox.is_none(), MCPLINE_BUSY)?;
        let mut lines =
            client.input(message.data.cast(), message.size)?.split(|&it| it == b'\n').peekable();
        while let Some(mut line) = lines.next() {
            client.read_line(Some(&mut line));
            // JSON treats a carriage return as it does a line feed, and the decoder does not.
            client.read_line(Some(
                &mut if lines.peek().is_some() { b"\r" } else { b"\n" }.as_slice(),
            ));
        }
        Ok(())
    })
}

/// Gets the next event, or returns `MCPLINE_MISSING` if there is none. It also queues the messages
/// that the client sends by itself, such as the handshake.
///
/// Call it until it returns `MCPLINE_MISSING`: at the start, after any other function on the
/// client, and at `mcpline_client_deadline`. `now_ms` is the time in milliseconds from any fixed
/// moment. `event` points into the line buffer, and is valid until the client next takes input.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_client_poll(
    client: *mut mcpline_client,
    now_ms: u64,
    event: *mut mcpline_client_event,
) -> mcpline_status {
    with(client, |client| {
        let (event, next) = (Out::new(event)?, client.poll(now_ms).ok_or(MCPLINE_MISSING)?);
        client.release(&next);
        event.set(next)
    })
}

/// Returns the time at which to poll again if nothing happens before, on the clock of `now_ms`. It
/// is `UINT64_MAX` if nothing can time out, and zero on an error.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_client_deadline(client: *mut mcpline_client) -> u64 {
    get(client, |client| Ok(client.session.deadline().unwrap_or(u64::MAX)))
}

/// Points `bytes` at the bytes that wait to be sent, and returns their count, or zero on an error.
/// They are valid until you next call a function on the client. Go on reading from the server while
/// you cannot write, or each side may wait for the other.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_client_pending(
    client: *mut mcpline_client,
    bytes: *mut *const u8,
) -> usize {
    get(client, |client| pointer::lend(client.encoder.pending(), bytes))
}

/// Tells the client that you have sent the first `count` of its pending bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_client_sent(
    client: *mut mcpline_client,
    count: usize,
) -> mcpline_status {
    act(client, |client| client.encoder.sent(count))
}

/// Tells the client that the server's output has ended. Polling then reports that the calls in
/// flight have failed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_client_end_input(client: *mut mcpline_client) -> mcpline_status {
    act(client, |client| client.is_ending = true)
}

/// Makes the client open a new connection, and drops the bytes that it held for the old one. Calls
/// still in flight fail, and you must subscribe to changes again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_client_reconnect(client: *mut mcpline_client) -> mcpline_status {
    act(client, |client| {
        client.inbox = None;
        client.read_line(None);
        (client.inbox, client.is_ending, client.sending) = (None, false, None);
        client.unsent = None;
        client.session.reconnect(&mut client.encoder);
    })
}

/// Lets the server's lines be longer than the line buffer: see `mcpline_spill`. The struct is
/// copied, and its `context` is kept.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_client_spill(
    client: *mut mcpline_client,
    spill: *const mcpline_spill,
) -> mcpline_status {
    with(client, |client| client.spill.set(spill))
}

/// Asks for log messages of `level` and above, from now on and after each reconnection.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_client_set_log_level(
    client: *mut mcpline_client,
    level: mcpline_log_level,
) -> mcpline_status {
    with(client, |client| Ok(log_level(level).map(|level| client.session.set_log_level(level))?))
}

/// Returns the revision in use, or zero if the connection is not ready.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_client_revision(client: *mut mcpline_client) -> mcpline_revision {
    get(client, |client| Ok(client.session.revision().map_or(0, |revision| revision as u32)))
}

/// Returns the capabilities that the server has declared.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_client_server_capabilities(
    client: *mut mcpline_client,
) -> mcpline_capabilities {
    get(client, |client| Ok(client.session.server_capabilities().to_bits()))
}

/// Returns `MCPLINE_OK` if the state block can be used now, and otherwise why not. Use it when a
/// function that returns a count has returned zero.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_client_status(client: *mut mcpline_client) -> mcpline_status {
    act(client, |_| {})
}

/// Returns the cause of the client's last error as a constant string. It is empty if there is no
/// more to say than the status.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_client_reason(client: *mut mcpline_client) -> mcpline_str {
    block::reason(client)
}
