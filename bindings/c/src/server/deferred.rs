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

/// Lets the handler return without a reply, and sets `ticket` to the number with which
/// `mcpline_finish` answers later. Meanwhile other requests are served, and the client may cancel.
/// Copy what you need from `args` first.
///
/// The call takes one of the slots from `mcpline_server_slots`. This returns `MCPLINE_FULL` if none
/// is free, and `MCPLINE_UNSUPPORTED` inside a batch; return that from the handler, and the client
/// gets an error.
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

/// Answers a deferred call. It calls `reply` at once, with `args`, and that builds the reply as a
/// handler does. Do not call it from a handler.
///
/// While another message is being sent it returns `MCPLINE_BUSY`, and the call still waits: try
/// again after `mcpline_sent`. If the call has been cancelled or answered, it returns
/// `MCPLINE_STALE`. If `reply` fails, the client is told of a failure, and this returns `reply`'s
/// status.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_finish(
    server: *mut mcpline_server,
    ticket: mcpline_ticket,
    reply: mcpline_handler,
    args: *const c_void,
) -> mcpline_status {
    reply.map_or(MCPLINE_BAD_POINTER, |reply| finish(server, ticket, &|call| reply(call, args)))
}

/// Answers a deferred call with a copy of `text`. It returns what `mcpline_finish` does.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_finish_text(
    server: *mut mcpline_server,
    ticket: mcpline_ticket,
    text: *const c_char,
) -> mcpline_status {
    finish(server, ticket, &|call| mcpline_reply_text(call, text))
}

/// Answers a deferred call with an integer, as text. It returns what `mcpline_finish` does.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_finish_int(
    server: *mut mcpline_server,
    ticket: mcpline_ticket,
    number: i64,
) -> mcpline_status {
    finish(server, ticket, &|call| mcpline_reply_int(call, number))
}

/// Answers a deferred call with a failure, as `mcpline_fail` does. It returns what `mcpline_finish`
/// does.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_finish_failure(
    server: *mut mcpline_server,
    ticket: mcpline_ticket,
    message: *const c_char,
) -> mcpline_status {
    finish(server, ticket, &|call| mcpline_fail(call, message))
}

/// Returns 1 if a deferred call still waits for its reply. Returns 0 if it has ended, and on an
/// error.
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

/// Reports the progress of a deferred call, or does nothing if its client did not ask for progress.
/// `done` must be greater than in the last report. `total` is zero if it is unknown, and `message`
/// may be null. It returns `MCPLINE_BUSY` while another message is being sent, and `MCPLINE_STALE`
/// if the call has ended.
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

/// Reports progress as `mcpline_progress` does, in amounts that need not be whole. It adds float
/// code to your program.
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

/// Reports progress from inside a handler. The whole notification must fit in the output buffer
/// together with the reply, and is not sent until the handler returns. For slow work, use
/// `mcpline_defer` and `mcpline_progress`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_call_progress(
    call: *mut mcpline_call,
    done: u32,
    total: u32,
    message: *const c_char,
) -> mcpline_status {
    during(call, |call, _| Ok(call.progress(saying(steps(done, total), message)?)?))
}
