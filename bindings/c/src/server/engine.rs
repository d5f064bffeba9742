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

/// Makes a server that offers nothing yet. `size` is `sizeof *server`.
///
/// `line` limits what it keeps of a request; long values that it has no use for do not count.
/// `output` must hold what one handler writes, and ten bytes more; a short text needs 64. Lists,
/// and replies that stream, pass through it at any length. Both buffers, `name` and `version` are
/// kept.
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

/// Takes input, and returns how many bytes it took. It stops after a request until that has been
/// dealt with: send what is pending, and then offer the rest again. On an error it takes none; see
/// `mcpline_server_status`.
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

/// Points `bytes` at what to send next, and returns how many there are. This is where handlers and
/// readers run. The bytes lie in the output buffer, and are valid until the server's next call.
/// Zero means that there is nothing to send for now, or an error; see `mcpline_server_status`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_pending(
    server: *mut mcpline_server,
    bytes: *mut *const u8,
) -> usize {
    get(server, |server| pointer::lend(server.pending(), bytes))
}

/// Says that the link took the first `count` of the pending bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_sent(server: *mut mcpline_server, count: usize) -> mcpline_status {
    act(server, |server| server.sent(count))
}

/// Says that no more input will come. The server still sends the replies that it owes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_server_end_input(server: *mut mcpline_server) -> mcpline_status {
    act(server, |server| server.end_input())
}

/// 1 if the server owes nothing: no bytes are pending, no reply waits for its reader, and no call
/// is deferred. Otherwise, and on an error, 0. Handlers may run, as in `mcpline_pending`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_server_is_idle(server: *mut mcpline_server) -> u32 {
    get(server, |server| Ok(server.is_idle().into()))
}

/// Starts afresh for a new connection. Everything in flight is dropped, and its tickets go stale.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_server_reset(server: *mut mcpline_server) -> mcpline_status {
    act(server, |server| server.reset())
}

/// Tells the time, in milliseconds from any start. Only requests for the client's input time out,
/// so a server that never asks needs no clock.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_server_tick(
    server: *mut mcpline_server,
    now_ms: u64,
) -> mcpline_status {
    act(server, |server| server.tick(now_ms))
}

/// Whether the block can be used now, for the functions that return a count in place of a status.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_server_status(server: *mut mcpline_server) -> mcpline_status {
    with(server, |_| Ok(()))
}

/// The cause of the server's last error in constant words, or none if its status says it all.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_server_reason(server: *mut mcpline_server) -> mcpline_str {
    block::reason(server)
}
