//! Replies that come after their handler has returned, and progress.

use core::ffi::{c_char, c_void};

use mcpline::server::{Progress, Ticket};

use super::app::mcpline_server;
use super::callbacks::mcpline_ticket;
use super::entries::{mcpline_call, mcpline_handler};
use super::handler::{during, lend};
use super::reply::{mcpline_fail, mcpline_reply_int, mcpline_reply_text};
use crate::block::{get, with};
use crate::pointer::{self, Checked, Out};
use crate::status::*;

/// Leaves the reply for later, and takes one of the server's slots. Meanwhile other requests are
/// served, and the client may cancel. Copy from `args` what the work needs.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_defer(
    call: *mut mcpline_call,
    ticket: *mut mcpline_ticket,
) -> mcpline_status {
    during(call, |call, _| Out::new(ticket)?.set(call.defer()?.to_bits()))
}

unsafe fn finish(
    server: *mut mcpline_server,
    ticket: mcpline_ticket,
    reply: &dyn Fn(*mut mcpline_call) -> mcpline_status,
) -> mcpline_status {
    with(server, |server| {
        let mut status = MCPLINE_OK;
        server.finish(Ticket::from_bits(ticket), |app, call| {
            lend(app, call, |call| {
                status = reply(call);
                status
            })
        })?;
        Ok(require(status == MCPLINE_OK, status)?)
    })
}

/// Answers a deferred call: `reply` runs at once as a handler does, with `args` as given.
///
/// While another line is being sent this is `MCPLINE_BUSY`, and the ticket stays good: try again
/// after `mcpline_sent`. A call that was cancelled is `MCPLINE_STALE`. If `reply` fails, the client
/// is told of a failure, and the status is `reply`'s.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_finish(
    server: *mut mcpline_server,
    ticket: mcpline_ticket,
    reply: mcpline_handler,
    args: *const c_void,
) -> mcpline_status {
    reply.map_or(MCPLINE_BAD_POINTER, |reply| finish(server, ticket, &|call| reply(call, args)))
}

/// `mcpline_finish`, with `mcpline_reply_text`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_finish_text(
    server: *mut mcpline_server,
    ticket: mcpline_ticket,
    text: *const c_char,
) -> mcpline_status {
    finish(server, ticket, &|call| mcpline_reply_text(call, text))
}

/// `mcpline_finish`, with `mcpline_reply_int`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_finish_int(
    server: *mut mcpline_server,
    ticket: mcpline_ticket,
    number: i64,
) -> mcpline_status {
    finish(server, ticket, &|call| mcpline_reply_int(call, number))
}

/// `mcpline_finish`, with `mcpline_fail`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_finish_failure(
    server: *mut mcpline_server,
    ticket: mcpline_ticket,
    message: *const c_char,
) -> mcpline_status {
    finish(server, ticket, &|call| mcpline_fail(call, message))
}

/// 1 if a deferred call still waits for its reply; otherwise, and on an error, 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_is_waiting(
    server: *mut mcpline_server,
    ticket: mcpline_ticket,
) -> u32 {
    get(server, |server| Ok(server.is_waiting(Ticket::from_bits(ticket)).into()))
}

#[inline(always)]
unsafe fn saying<'a>(progress: Progress<'a>, message: *const c_char) -> Checked<Progress<'a>> {
    Ok(if message.is_null() { progress } else { progress.message(pointer::text(message)?) })
}

#[inline(always)]
fn steps(done: u32, total: u32) -> Progress<'static> {
    Progress::steps(done, (total > 0).then_some(total))
}

/// Reports the progress of a deferred call, if its client asked for that. `done` must rise; a
/// `total` of zero is unknown; `message` may be null. Busy and stale as `mcpline_finish` is.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_progress(
    server: *mut mcpline_server,
    ticket: mcpline_ticket,
    done: u32,
    total: u32,
    message: *const c_char,
) -> mcpline_status {
    with(server, |server| {
        Ok(server.progress(Ticket::from_bits(ticket), saying(steps(done, total), message)?)?)
    })
}

/// `mcpline_progress`, in any amounts. It links float code.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_progress_amount(
    server: *mut mcpline_server,
    ticket: mcpline_ticket,
    done: f64,
    total: f64,
    message: *const c_char,
) -> mcpline_status {
    with(server, |server| {
        let progress = Progress::amount(done, (total != 0.0).then_some(total));
        Ok(server.progress(Ticket::from_bits(ticket), saying(progress, message)?)?)
    })
}

/// Reports progress from a handler. The report must fit in the output buffer beside the reply, and
/// is sent when the handler returns; slow work should defer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_call_progress(
    call: *mut mcpline_call,
    done: u32,
    total: u32,
    message: *const c_char,
) -> mcpline_status {
    during(call, |call, _| Ok(call.progress(saying(steps(done, total), message)?)?))
}
