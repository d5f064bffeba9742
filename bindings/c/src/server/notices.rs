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

/// Something that has changed in a server.
pub type mcpline_change = u32;

/// The list of tools.
pub const MCPLINE_CHANGE_TOOLS: mcpline_change = 1;
/// The list of prompts.
pub const MCPLINE_CHANGE_PROMPTS: mcpline_change = 2;
/// The list of resources.
pub const MCPLINE_CHANGE_RESOURCES: mcpline_change = 3;
/// The contents of the resource whose URI is the subject.
pub const MCPLINE_CHANGE_RESOURCE_UPDATED: mcpline_change = 4;
/// Hides the tool that the subject names, so that it cannot be called. It needs switches.
pub const MCPLINE_CHANGE_DISABLE_TOOL: mcpline_change = 5;
/// Shows that tool again.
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

/// Announces a change to the clients that have subscribed. It is never busy: a change is a flag
/// until the wire is free. `subject` may be null where the change has none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_server_change(
    server: *mut mcpline_server,
    change: mcpline_change,
    subject: *const c_char,
) -> mcpline_status {
    with(server, |server| apply(&mut server.changes(), change, subject))
}

/// `mcpline_server_change`, from a handler. The notification follows the reply.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_call_change(
    call: *mut mcpline_call,
    change: mcpline_change,
    subject: *const c_char,
) -> mcpline_status {
    during(call, |call, _| apply(call.changes(), change, subject))
}

/// Ends every `subscriptions/listen` in good order, as before a shutdown.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_server_end_subscriptions(
    server: *mut mcpline_server,
) -> mcpline_status {
    act(server, |server| server.end_subscriptions())
}

/// Sends a log message, if the client wants its level. A stateless client hears only of its own
/// calls, so name the deferred call that it is `about`, or give zero. `logger` may be null.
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

/// Sends a log message ahead of the reply, beside which it must fit in the output buffer.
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

/// Sends a notification that has no function of its own, to a client of the `initialize` era.
/// `params` may be no value.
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

/// Pings a client of the `initialize` era. The answer, with this `id`, comes as a stray message.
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

/// Sets the listener, or with null, removes it.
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
