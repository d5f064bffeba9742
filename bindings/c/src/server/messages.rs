//! For links that frame messages themselves, and for serial lines that lose bytes or carry logs.

use core::ffi::c_void;

use mcpline::server::Server;

use super::app::{App, mcpline_server};
use crate::block::{act, get, with};
use crate::pointer::{self, Checked, Out, extent};
use crate::span::mcpline_json;
use crate::status::*;

/// The input at `bytes`, which must not lie in the server's own line buffer.
pub(super) unsafe fn input<'i>(
    server: &mut Server<'static, App>,
    bytes: *const c_void,
    size: usize,
) -> Checked<&'i [u8]> {
    server.state().has_started = true;
    // Firmware's memory is laid out by its linker.
    if !cfg!(feature = "small") {
        let [line, ..] = server.extents();
        pointer::separate(&[line, extent(bytes, size)])?;
    }
    pointer::slice(bytes.cast(), size)
}

/// In place of `mcpline_feed`, takes one whole message that was framed some other way, such as a
/// WebSocket or MQTT message or an HTTP body. It may be printed over several lines, and is copied.
/// While the request before it is still being dealt with, this is `MCPLINE_BUSY` and takes nothing:
/// send what is pending, and try again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_server_receive(
    server: *mut mcpline_server,
    message: mcpline_json,
) -> mcpline_status {
    with(server, |server| {
        let message = input(server, message.data.cast(), message.size)?;
        Ok(server.receive(message)?)
    })
}

/// Takes part of a message that is too long to hold at once. Give its last part, which may be
/// empty, to `mcpline_server_receive`. Only a first part can be `MCPLINE_BUSY`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_server_receive_part(
    server: *mut mcpline_server,
    bytes: *const c_void,
    size: usize,
) -> mcpline_status {
    with(server, |server| {
        let part = input(server, bytes, size)?;
        Ok(server.receive_part(part)?)
    })
}

/// The fragment starts its message.
pub const MCPLINE_FRAGMENT_FIRST: u32 = 1;
/// The fragment ends its message. Its last byte is a line feed, which JSON takes as white space.
pub const MCPLINE_FRAGMENT_LAST: u32 = 2;
/// The message is a response, or the array that answers a batch. Otherwise it is a notification, or
/// a request of the server's.
pub const MCPLINE_FRAGMENT_RESPONSE: u32 = 4;
/// The fragment ends a message that could not be completed, which is then not valid JSON. Discard
/// it if the link allows. Unless the request was cancelled, an error for it follows.
pub const MCPLINE_FRAGMENT_ABANDONED: u32 = 8;

/// Some of one outgoing message. What it points to is valid until the server's next call.
#[repr(C)]
pub struct mcpline_fragment {
    /// The bytes to send.
    pub bytes: *const u8,
    /// How many there are, which is never zero.
    pub size: usize,
    /// For a response, the id of the request that it answers. For another message, that of the
    /// request that caused it: the call whose progress it reports, say. It may be no value.
    pub id: mcpline_json,
    /// Any of `MCPLINE_FRAGMENT_FIRST`, `_LAST`, `_RESPONSE` and `_ABANDONED`.
    pub flags: u32,
    /// For later versions.
    pub reserved: usize,
}

/// In place of `mcpline_pending`, gives what to send next as far as it belongs to one message, and
/// what is known of that message. Handlers and readers run here. It is `MCPLINE_MISSING` if there
/// is nothing to send for now.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_pending_fragment(
    server: *mut mcpline_server,
    fragment: *mut mcpline_fragment,
) -> mcpline_status {
    with(server, |server| {
        let (out, it) = (Out::new(fragment)?, server.pending_fragment().ok_or(MCPLINE_MISSING)?);
        let flag = |is_set, flag| if is_set { flag } else { 0 };
        out.set(mcpline_fragment {
            bytes: it.bytes().as_ptr(),
            size: it.bytes().len(),
            id: it.id().map(|id| id.as_value()).into(),
            flags: flag(it.is_first(), MCPLINE_FRAGMENT_FIRST)
                | flag(it.is_last(), MCPLINE_FRAGMENT_LAST)
                | flag(it.is_response(), MCPLINE_FRAGMENT_RESPONSE)
                | flag(it.is_abandoned(), MCPLINE_FRAGMENT_ABANDONED),
            reserved: 0,
        })
    })
}

/// In place of `mcpline_sent`, says that the link took the first `count` bytes of the fragment.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_fragment_sent(
    server: *mut mcpline_server,
    count: usize,
) -> mcpline_status {
    act(server, |server| server.fragment_sent(count))
}

/// Says that input was lost after the bytes that `mcpline_feed` has taken, as when a UART has
/// overrun. The line that it falls in never runs, and is refused if its id is known.
///
/// The loss takes its turn as a byte would: while `mcpline_feed` would take nothing, this is
/// `MCPLINE_BUSY`. Try it again before giving any more input.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_server_input_lost(server: *mut mcpline_server) -> mcpline_status {
    with(server, |server| Ok(server.input_lost()?))
}

/// 1 if the link has had no part of a message without its end, so that a line of the program's own,
/// such as a log, can go out now. Otherwise, and on an error, 0. Ask after `mcpline_sent` and before
/// the next `mcpline_pending`, and send all of that line, with its line feed, before any more of the
/// server's bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_server_is_between_lines(server: *mut mcpline_server) -> u32 {
    get(server, |server| Ok(server.is_between_lines().into()))
}
