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

/// Gives the server one whole message, in place of `mcpline_feed`, on a link that marks the ends of
/// messages itself, such as WebSocket, MQTT or HTTP. The message is copied, and may span several
/// lines. While an earlier request still waits for the output, it returns `MCPLINE_BUSY` and takes
/// nothing: send what is pending, and try again.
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

/// Gives the server part of a message that is too long for you to hold at once. Give the last part,
/// which may be empty, to `mcpline_server_receive`. Only the first part can return `MCPLINE_BUSY`.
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

/// In a fragment's `flags`: it starts its message.
pub const MCPLINE_FRAGMENT_FIRST: u32 = 1;
/// In a fragment's `flags`: it ends its message. Its last byte is a line feed, which JSON takes as
/// white space.
pub const MCPLINE_FRAGMENT_LAST: u32 = 2;
/// In a fragment's `flags`: its message is a response, or the array that answers a batch. Without
/// this flag it is a notification, or a request of the server's.
pub const MCPLINE_FRAGMENT_RESPONSE: u32 = 4;
/// In a fragment's `flags`: it ends a message that could not be completed, and so is not valid
/// JSON. Discard that message if your link allows. Unless the request was cancelled, an error
/// response follows.
pub const MCPLINE_FRAGMENT_ABANDONED: u32 = 8;

/// Some bytes of one outgoing message, from `mcpline_pending_fragment`. Its pointers are valid
/// until you next call a function on the server.
#[repr(C)]
pub struct mcpline_fragment {
    /// The bytes to send.
    pub bytes: *const u8,
    /// How many there are, which is never zero.
    pub size: usize,
    /// For a response, the id of the request that it answers. For another message, such as a
    /// progress report, the id of the request that caused it. It is no value if there is no such
    /// request.
    pub id: mcpline_json,
    /// Any of `MCPLINE_FRAGMENT_FIRST`, `_LAST`, `_RESPONSE` and `_ABANDONED`.
    pub flags: u32,
    /// For later versions.
    pub reserved: usize,
}

/// Gets the next bytes to send, in place of `mcpline_pending`, on a link that needs to know where
/// each message starts and ends. The bytes all belong to one message. It runs any handler or reader
/// that is due, and returns `MCPLINE_MISSING` if there is nothing to send for now.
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

/// Tells the server that you have sent the first `count` bytes of the fragment. Use it in place of
/// `mcpline_sent`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_fragment_sent(
    server: *mut mcpline_server,
    count: usize,
) -> mcpline_status {
    act(server, |server| server.fragment_sent(count))
}

/// Tells the server that bytes were lost after those that `mcpline_feed` has taken, as when a UART
/// has overrun. The damaged request never runs, and gets an error if its id is known.
///
/// It returns `MCPLINE_BUSY` whenever `mcpline_feed` would take nothing. Then send what is pending,
/// and call it again before you feed any more.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_server_input_lost(server: *mut mcpline_server) -> mcpline_status {
    with(server, |server| Ok(server.input_lost()?))
}

/// Returns 1 if no message has been partly sent, so that you can write a line of your own, such as
/// a log, to the same link. Returns 0 if not, and on an error. Call it after `mcpline_sent` and
/// before the next `mcpline_pending`. Send all of your line, with its line feed, before any more of
/// the server's bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_server_is_between_lines(server: *mut mcpline_server) -> u32 {
    get(server, |server| Ok(server.is_between_lines().into()))
}
