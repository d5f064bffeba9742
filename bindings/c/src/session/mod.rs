//! A server's handshake state machine, for programs that dispatch requests themselves.

mod answer;
mod event;
mod outbox;
mod setup;

pub use answer::*;
pub use event::*;
pub use setup::*;

use core::ffi::c_void;

use mcpline::foreign;
use mcpline::frame::Decoder;
use mcpline::json::{Items, Value};
use mcpline::mcp::Revision;
use mcpline::rpc::{Fault, Message};
use mcpline::session::{Admitted, ServerInfo, ServerSession};

use self::outbox::Outbox;
use crate::block::{self, Handle, MCPLINE_WORD, act, check, get};
use crate::pointer::{self, Checked, Extent, extent};
use crate::span::{mcpline_json, mcpline_str};
use crate::status::*;

/// The size of a `mcpline_session`, in units of eight bytes.
pub const MCPLINE_SESSION_UNITS: usize = 24 * MCPLINE_WORD;

/// The state block of a session: the server's side of MCP's lifecycle for one client, in any
/// revision. It answers `initialize`, `server/discover` and `ping`, refuses invalid requests, and
/// passes every other request to your program. Unlike a `mcpline_server`, it has no tables of
/// tools, makes no schemas, and cannot stream. Start with `mcpline_session_init`.
#[repr(C)]
pub struct mcpline_session {
    /// Private.
    pub opaque: [u64; MCPLINE_SESSION_UNITS],
}

pub(crate) struct State {
    session: ServerSession<'static>,
    info: ServerInfo<'static>,
    decoder: Decoder<'static>,
    line: Extent,
    outbox: Outbox,
    /// The oldest and the newest, if the program has chosen them.
    revisions: Option<(Revision, Revision)>,
    has_slots: bool,
    /// Whether any input has come, after which the settings are fixed.
    has_started: bool,
    /// False while `received` waits for its verdict.
    is_judged: bool,
    // The next three borrow from the line buffer, so all are `None` whenever the decoder runs.
    /// The last line that ended, or the current item of its batch.
    received: Option<Result<Message<'static>, Fault<'static>>>,
    /// The items of a batch that have not been judged.
    batch: Option<Items<'static>>,
    /// The request that the program has been given, until it is answered or deferred.
    request: Option<Admitted<'static>>,
}

impl Handle for mcpline_session {
    type State = State;
    const KIND: u8 = 9;
}

/// The contents of a session's block. The state refers to `extensions`, so that lies outside it.
#[repr(C)]
struct Layout {
    state: block::Block<State>,
    extensions: Value<'static>,
}

impl State {
    /// The input at `bytes`, if the line buffer is free to take it.
    unsafe fn input<'i>(&mut self, bytes: *const c_void, size: usize) -> Checked<&'i [u8]> {
        let is_free = self.is_judged && self.batch.is_none() && self.request.is_none();
        require(is_free, MCPLINE_BUSY)?;
        pointer::separate(&[self.line, extent(bytes, size)])?;
        self.has_started = true;
        pointer::slice(bytes.cast(), size)
    }

    /// Takes bytes up to the end of the first line that is not blank.
    unsafe fn take(&mut self, chunk: &mut &[u8]) {
        // The item may outlive this borrow: `input` keeps the decoder unused while the item is held.
        let decoder = &raw mut self.decoder;
        self.received = None;
        self.received = foreign::decode_kept(&mut *decoder, Some(chunk), None);
        self.is_judged = self.received.is_none();
    }
}

/// Gives the session received bytes, and returns how many it took, or zero on an error. It stops
/// after each line: call `mcpline_session_poll` until that returns `MCPLINE_MISSING`, and offer the
/// rest again. If a UART has lost bytes, feed a zero byte in their place, which makes the damaged
/// line invalid.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_session_feed(
    session: *mut mcpline_session,
    bytes: *const c_void,
    size: usize,
) -> usize {
    get(session, |state| {
        let mut chunk = state.input(bytes, size)?;
        state.take(&mut chunk);
        Ok(size - chunk.len())
    })
}

/// Gives the session one whole message, in place of `mcpline_session_feed`, on a link that marks
/// the ends of messages itself. The message is copied, and may span several lines. It returns
/// `MCPLINE_BUSY` until you have polled all the events of the message before.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_session_receive(
    session: *mut mcpline_session,
    message: mcpline_json,
) -> mcpline_status {
    check(session, |state| {
        for mut line in state.input(message.data.cast(), message.size)?.split(|&it| it == b'\n') {
            state.take(&mut line);
            // JSON treats a carriage return as it does a line feed, and the decoder does not.
            state.take(&mut b"\r".as_slice());
        }
        state.take(&mut b"\n".as_slice());
        Ok(())
    })
}

/// Points `bytes` at the bytes that wait to be sent, and returns their count, or zero on an error.
/// They are valid until you next call a function on the session.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_session_pending(
    session: *mut mcpline_session,
    bytes: *mut *const u8,
) -> usize {
    get(session, |state| pointer::lend(state.outbox.pending(), bytes))
}

/// Tells the session that you have sent the first `count` of its pending bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_session_sent(
    session: *mut mcpline_session,
    count: usize,
) -> mcpline_status {
    act(session, |state| state.outbox.sent(count))
}

/// Makes the session ready for a new client. The handshake, the input and the output are dropped,
/// and old tickets give `MCPLINE_STALE`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_session_reset(session: *mut mcpline_session) -> mcpline_status {
    act(session, |state| {
        (state.received, state.batch, state.request) = (None, None, None);
        state.is_judged = true;
        foreign::decode_kept(&mut state.decoder, None, None);
        state.outbox.clear();
        state.session.reset();
    })
}

/// Returns the revision that `initialize` agreed on, or zero if there has been none. A stateless
/// request has its own revision, which is in its event.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_session_revision(
    session: *mut mcpline_session,
) -> crate::protocol::mcpline_revision {
    get(session, |state| Ok(state.session.revision().map_or(0, |it| it as u32)))
}

/// Returns 1 if the client has sent `notifications/initialized`, so that the server may send
/// requests of its own. Returns 0 if not, and on an error.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_session_is_ready(session: *mut mcpline_session) -> u32 {
    get(session, |state| Ok(state.session.is_ready().into()))
}

/// Returns the cause of the session's last error as a constant string. It is empty if there is no
/// more to say than the status.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_session_reason(session: *mut mcpline_session) -> mcpline_str {
    block::reason(session)
}
