//! What passes between requests: changes, log messages, notifications and events.

use core::ffi::c_char;

use mcpline::json::Object;
use mcpline::rpc::Message;
use mcpline::server::{Changes, Event, Ticket};

use super::app::{App, mcpline_server};
use super::callbacks::*;
use super::entries::mcpline_call;
use super::handler::during;
use super::setup::offer;
use crate::block::{act, with};
use crate::pointer::{Out, text, text_or_empty};
use crate::protocol::{log_level, mcpline_log_level};
use crate::span::mcpline_json;
use crate::status::*;

/// Something that has changed in a server: one of `MCPLINE_CHANGE_*`.
pub type mcpline_change = u32;

/// The list of tools has changed.
pub const MCPLINE_CHANGE_TOOLS: mcpline_change = 1;
/// The list of prompts has changed.
pub const MCPLINE_CHANGE_PROMPTS: mcpline_change = 2;
/// The list of resources has changed.
pub const MCPLINE_CHANGE_RESOURCES: mcpline_change = 3;
/// The contents of one resource have changed. `subject` is its URI.
pub const MCPLINE_CHANGE_RESOURCE_UPDATED: mcpline_change = 4;
/// Hides the tool whose name is `subject`, so that it is not listed and cannot be called. The
/// server needs `mcpline_server_switches`.
pub const MCPLINE_CHANGE_DISABLE_TOOL: mcpline_change = 5;
/// Shows the tool whose name is `subject` again.
pub const MCPLINE_CHANGE_ENABLE_TOOL: mcpline_change = 6;

unsafe fn apply(
    changes: &mut Changes<'_, App>,
    change: mcpline_change,
    subject: *const c_char,
) -> Outcome {
    match change {
        MCPLINE_CHANGE_TOOLS => changes.tools(),
        MCPLINE_CHANGE_PROMPTS => changes.prompts(),
        MCPLINE_CHANGE_RESOURCES => changes.resources(),
        MCPLINE_CHANGE_RESOURCE_UPDATED => changes.resource_updated(text(subject)?),
        MCPLINE_CHANGE_DISABLE_TOOL => changes.set_tool_enabled(text(subject)?, false)?,
        MCPLINE_CHANGE_ENABLE_TOOL => changes.set_tool_enabled(text(subject)?, true)?,
        _ => return Err(MCPLINE_INVALID_VALUE.into()),
    }
    Ok(())
}

/// Announces a change to the clients that have subscribed, or hides or shows a tool. `subject` is
/// the resource's URI or the tool's name, and may be null for a change to a list. It never returns
/// `MCPLINE_BUSY`: the notification is sent when the output is free.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_server_change(
    server: *mut mcpline_server,
    change: mcpline_change,
    subject: *const c_char,
) -> mcpline_status {
    with(server, |server| apply(&mut server.changes(), change, subject))
}

/// Does what `mcpline_server_change` does, from inside a handler. The notification follows the
/// reply.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_call_change(
    call: *mut mcpline_call,
    change: mcpline_change,
    subject: *const c_char,
) -> mcpline_status {
    during(call, |call, _| apply(call.changes(), change, subject))
}

/// Ends every `subscriptions/listen`, and tells its client so. Call it before a shutdown.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_server_end_subscriptions(
    server: *mut mcpline_server,
) -> mcpline_status {
    act(server, |server| server.end_subscriptions())
}

/// Sends a log message whose `data` is any JSON, if the client wants that `level`. `logger` may be
/// null. `about` is the ticket of the deferred call that it concerns, or zero; a stateless client
/// gets only messages about its own calls. The whole notification must fit in the output buffer. It
/// returns `MCPLINE_BUSY` while another message is being sent.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_server_log(
    server: *mut mcpline_server,
    about: mcpline_ticket,
    level: mcpline_log_level,
    logger: *const c_char,
    data: mcpline_json,
) -> mcpline_status {
    with(server, |server| {
        let about = (about != 0).then(|| Ticket::from_bits(about));
        Ok(server.log(about, log_level(level)?, text_or_empty(logger)?, &data.read()?)?)
    })
}

/// Sends a log message from inside a handler, before the reply, if the client wants that `level`.
/// The whole notification must fit in the output buffer together with the reply.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_call_log(
    call: *mut mcpline_call,
    level: mcpline_log_level,
    logger: *const c_char,
    data: mcpline_json,
) -> mcpline_status {
    during(call, |call, _| {
        Ok(call.log(log_level(level)?, text_or_empty(logger)?, &data.read()?)?)
    })
}

/// Sends a notification for which the library has no function of its own. It must fit in the output
/// buffer, and `params` may be no value. It returns `MCPLINE_UNSUPPORTED` unless the client opened
/// with `initialize`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_server_notify(
    server: *mut mcpline_server,
    method: *const c_char,
    params: mcpline_json,
) -> mcpline_status {
    with(server, |server| {
        Ok(server.notify(text(method)?, &params.optional()?.unwrap_or(Object::EMPTY.as_value()))?)
    })
}

/// Pings a client that opened with `initialize`, and sets `id` to the request's id. The answer
/// reaches the listener as `MCPLINE_SERVER_STRAY`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_server_ping(
    server: *mut mcpline_server,
    id: *mut u32,
) -> mcpline_status {
    with(server, |server| Out::new(id)?.set(server.ping()?))
}

fn tell(app: &mut App, event: Event<'_>) {
    let mut told = mcpline_server_event::default();
    let (kind, item) = match event {
        Event::Initialize(it) => {
            (MCPLINE_SERVER_INITIALIZE, Some(Ok(Message::Request(it.request()))))
        }
        Event::Cancelled(ticket) => {
            told.ticket = ticket.to_bits();
            (MCPLINE_SERVER_CANCELLED, None)
        }
        Event::Abandoned(error) => {
            told.status = status_of(&error);
            (MCPLINE_SERVER_ABANDONED, None)
        }
        Event::Notification(it) => {
            (MCPLINE_SERVER_NOTIFICATION, Some(Ok(Message::Notification(it))))
        }
        Event::Stray(message) => (MCPLINE_SERVER_STRAY, Some(Ok(message))),
        Event::Fault(fault) => (MCPLINE_SERVER_FAULT, Some(Err(fault))),
        _ => return,
    };
    (told.kind, told.message) = (kind, item.map(Into::into).unwrap_or_default());
    if let Some(listener) = app.listener {
        // SAFETY: C gave this function with this context.
        unsafe { listener(app.context, &raw const told) };
    }
}

/// Sets the function that hears of handshakes, cancellations, notifications and bad lines. Null
/// removes it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_server_on_event(
    server: *mut mcpline_server,
    listener: mcpline_server_listener,
) -> mcpline_status {
    with(server, |server| {
        offer(server, |service, _| service.on_event(tell))?;
        server.state().listener = listener;
        Ok(())
    })
}
