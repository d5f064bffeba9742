//! Makes a server, and moves its bytes.

use core::ffi::{c_char, c_void};
use core::ptr::null_mut;

use mcpline::server::{Server, Service};

use super::app::{App, Layout, Rows, Supplier, mcpline_server};
use super::messages::input;
use crate::block::{self, Block, act, get, with};
use crate::pointer::{self, extent};
use crate::span::mcpline_str;
use crate::status::*;

/// Initialises a server, with no tools yet. `size` is `sizeof *server`. `name`, `version` and both
/// buffers are kept.
///
/// `line` holds one request: give it the JSON of your longest arguments, plus 512 bytes. A request
/// that does not fit, even after the server has dropped the long values that it does not need, gets
/// an error.
///
/// `output` holds what one handler adds to its reply, plus 10 bytes. A tool's text takes 25 bytes
/// more than its escaped length, so 64 bytes hold a text of 29. Lists and streamed replies of any
/// length pass through it. It needs at least 16 bytes; docs/c.md has the sizes of other replies.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_server_init(
    server: *mut mcpline_server,
    size: usize,
    name: *const c_char,
    version: *const c_char,
    line: *mut c_void,
    line_size: usize,
    output: *mut c_void,
    output_size: usize,
) -> mcpline_status {
    let init = || {
        block::vacancy::<_, Layout>(server, size)?;
        pointer::separate(&[
            extent(server, size),
            extent(line, line_size),
            extent(output, output_size),
        ])?;
        let line = pointer::buffer(line.cast(), line_size)?;
        let output = pointer::buffer(output.cast(), output_size)?;
        require(!line.is_empty() && output.len() >= 16, MCPLINE_OVERFLOW)?;
        let service = Service::new(pointer::text(name)?, pointer::text(version)?);

        let layout = block::locate(server)?.as_ptr().cast::<Layout>();
        // Most of a new server is zero, and the compiler leaves out those stores after this one.
        layout.write_bytes(0, 1);
        (&raw mut (*layout).service).write(service);
        (&raw mut (*layout).tools).write(Rows(&[]));
        (&raw mut (*layout).resources).write(Rows(&[]));
        (&raw mut (*layout).prompts).write(Rows(&[]));
        Block::vacate(&raw mut (*layout).call);
        let app = App {
            layout,
            context: null_mut(),
            has_fixed_lists: false,
            supplier: Supplier::None,
            listener: None,
            stager: None,
            completer: None,
            fallback: None,
            has_started: false,
        };
        block::occupy(server, Server::new(&(*layout).service, app, line, output))
    };
    init().err().unwrap_or(MCPLINE_OK)
}

/// Gives the server received bytes, in chunks of any size, and returns how many it took. It stops
/// after a request until that has been dealt with: call `mcpline_pending`, send what it gives, and
/// offer the rest again. On an error it returns zero; see `mcpline_server_status`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_feed(
    server: *mut mcpline_server,
    bytes: *const c_void,
    size: usize,
) -> usize {
    get(server, |server| {
        let input = input(server, bytes, size)?;
        Ok(server.feed(input))
    })
}

/// Runs any handler or reader that is due, points `bytes` at the next bytes to send, and returns
/// their count. They are valid until you next call a function on the server. Call it until it
/// returns zero, which means that there is nothing to send for now, or an error; see
/// `mcpline_server_status`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_pending(
    server: *mut mcpline_server,
    bytes: *mut *const u8,
) -> usize {
    get(server, |server| pointer::lend(server.pending(), bytes))
}

/// Tells the server that you have sent the first `count` of its pending bytes. `mcpline_pending`
/// gives the rest again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_sent(server: *mut mcpline_server, count: usize) -> mcpline_status {
    act(server, |server| server.sent(count))
}

/// Tells the server that no more input will come. It still sends its remaining replies, so go on
/// sending until `mcpline_server_is_idle`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_server_end_input(server: *mut mcpline_server) -> mcpline_status {
    act(server, |server| server.end_input())
}

/// Returns 1 if the server has nothing left to send: no bytes are pending, no streamed reply is
/// unfinished, and no call is deferred. Returns 0 if not, and on an error. It may run handlers, as
/// `mcpline_pending` does.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_server_is_idle(server: *mut mcpline_server) -> u32 {
    get(server, |server| Ok(server.is_idle().into()))
}

/// Makes the server ready for a new client, with the same tools and memory. Everything in flight is
/// dropped, and old tickets give `MCPLINE_STALE`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_server_reset(server: *mut mcpline_server) -> mcpline_status {
    act(server, |server| server.reset())
}

/// Tells the server the time, in milliseconds from any start. It is used only for the timeout of
/// `mcpline_ask`, so a server that never asks needs no clock.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_server_tick(
    server: *mut mcpline_server,
    now_ms: u64,
) -> mcpline_status {
    act(server, |server| server.tick(now_ms))
}

/// Returns `MCPLINE_OK` if the state block can be used now, and otherwise why not. Use it when a
/// function that returns a count has returned zero.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_server_status(server: *mut mcpline_server) -> mcpline_status {
    with(server, |_| Ok(()))
}

/// Returns the cause of the server's last error as a constant string. It is empty if there is no
/// more to say than the status.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_server_reason(server: *mut mcpline_server) -> mcpline_str {
    block::reason(server)
}
