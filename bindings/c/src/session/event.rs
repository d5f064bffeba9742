//! Judging what has arrived, and telling the program of what is left for it.

use mcpline::foreign;
use mcpline::json::{Str, Value};
use mcpline::mcp::Method;
use mcpline::rpc::{Id, Message};
use mcpline::session::ServerEvent;

use super::{State, mcpline_session};
use crate::block::with;
use crate::message::mcpline_message;
use crate::pointer::Out;
use crate::protocol::{mcpline_capabilities, mcpline_log_level, mcpline_revision};
use crate::server::mcpline_ticket;
use crate::span::{mcpline_json, mcpline_str};
use crate::status::*;

/// The kind of a session's event, from `MCPLINE_SESSION_REQUEST` on. Later versions may add kinds.
pub type mcpline_session_event_kind = u32;

/// A request has come. Answer, refuse or defer it before you poll again, or the client is told that
/// the method is not found.
pub const MCPLINE_SESSION_REQUEST: mcpline_session_event_kind = 1;
/// An `initialize` request has come, which the session answers itself. Any deferred calls are gone.
pub const MCPLINE_SESSION_INITIALIZE: mcpline_session_event_kind = 2;
/// The client has cancelled the deferred call of `ticket`, which gets no reply. Its work can stop.
pub const MCPLINE_SESSION_CANCELLED: mcpline_session_event_kind = 3;
/// A notification other than a cancellation has come.
pub const MCPLINE_SESSION_NOTIFICATION: mcpline_session_event_kind = 4;
/// Something has come that gets no answer: a response, a batch that the revision does not allow, or
/// a line that is no message. `mcpline_session_message` says which.
pub const MCPLINE_SESSION_UNANSWERED: mcpline_session_event_kind = 5;

/// An event from `mcpline_session_poll`. Members that do not apply to its kind are zero or empty.
#[repr(C)]
pub struct mcpline_session_event {
    /// What has happened.
    pub kind: mcpline_session_event_kind,
    /// The call that was cancelled.
    pub ticket: mcpline_ticket,
    /// The method of a request or a notification.
    pub method: mcpline_str,
    /// Its `params`, which are `{}` if they were left out.
    pub params: mcpline_json,
    /// The revision in which to answer a request.
    pub revision: mcpline_revision,
    /// The client's capabilities that apply to this request.
    pub capabilities: mcpline_capabilities,
    /// For a stateless request, the least severe level of log message that it asks for, or zero for
    /// none. For a client that used `initialize` it is always `MCPLINE_LOG_INFO`, because the
    /// session leaves `logging/setLevel` to your program.
    pub log_level: mcpline_log_level,
    /// The token with which a request asks for progress, or no value.
    pub progress_token: mcpline_json,
    /// For later versions.
    pub reserved: [usize; 2],
}

/// Whether the session has the answer to a request itself.
fn is_lifecycle(method: Str<'_>) -> bool {
    const NAMES: &[&str] =
        &[Method::Initialize.name(), Method::Discover.name(), Method::Ping.name()];
    NAMES.iter().any(|name| method == *name)
}

impl State {
    /// Answers the request in hand, if there is one that the program has not.
    fn settle(&mut self) -> Outcome {
        let Some(admitted) = &self.request else { return Ok(()) };
        let reply = self.session.reply(admitted, &self.info);
        let outcome = self.outbox.respond(Some(admitted.request().id()), &reply);
        self.request = None;
        outcome
    }

    /// Moves on to the next item of a batch, or ends that batch.
    fn advance_batch(&mut self, item: Option<Value<'static>>) {
        self.received = item.map(foreign::batch_message);
        self.is_judged = item.is_none();
        if item.is_none() {
            self.batch = None;
            self.outbox.end_batch();
        }
    }

    /// Does what a message calls for. If any of that is the program's, `event` gets a kind.
    fn judge(&mut self, event: &mut mcpline_session_event) -> Outcome {
        self.is_judged = true;
        let Some(received) = self.received else { return Ok(()) };
        let verdict = match self.batch {
            Some(_) => self.session.receive_batched(received),
            None => self.session.receive(received),
        };
        let (method, params) = match &verdict {
            ServerEvent::Initialize(admitted) | ServerEvent::Request(admitted) => {
                self.request = Some(*admitted);
                let method = admitted.request().method();
                event.kind = match verdict {
                    ServerEvent::Initialize(_) => MCPLINE_SESSION_INITIALIZE,
                    _ if is_lifecycle(method) => return Ok(()),
                    _ => MCPLINE_SESSION_REQUEST,
                };
                event.revision = admitted.revision() as u32;
                event.capabilities = admitted.capabilities().to_bits();
                event.log_level = admitted.log_level().map_or(0, |level| level as u32 + 1);
                event.progress_token = admitted.progress_token().map(Id::as_value).into();
                (method, admitted.request().params())
            }
            ServerEvent::Refuse(refusal) => return self.outbox.respond(refusal.id(), refusal),
            ServerEvent::Batch(batch) => {
                self.batch = Some(foreign::batch_items(*batch));
                self.outbox.begin_batch();
                return Ok(());
            }
            _ => {
                event.kind = MCPLINE_SESSION_UNANSWERED;
                let Ok(Message::Notification(it)) = &received else { return Ok(()) };
                event.kind = MCPLINE_SESSION_NOTIFICATION;
                if let ServerEvent::Cancelled(_, Some(ticket)) = verdict {
                    (event.kind, event.ticket) = (MCPLINE_SESSION_CANCELLED, ticket.to_bits());
                }
                (it.method(), it.params())
            }
        };
        (event.method, event.params) = (method.into(), params.as_value().into());
        Ok(())
    }
}

/// Gets the next event, and queues the replies that the session makes itself. Call it after each
/// input until it returns `MCPLINE_MISSING`. `event` points into the line buffer, and is valid
/// until the session next takes input.
///
/// While bytes are pending it returns `MCPLINE_BUSY`: send them, and poll again. `MCPLINE_OVERFLOW`
/// means that one of the session's own replies did not fit in the output buffer. The client then
/// gets an error, if that fits, and you can go on polling.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_session_poll(
    session: *mut mcpline_session,
    event: *mut mcpline_session_event,
) -> mcpline_status {
    with(session, |state| {
        let (out, mut event) = (Out::new(event)?, core::mem::zeroed::<mcpline_session_event>());
        while event.kind == 0 {
            // This way each reply has the whole buffer.
            require(!state.outbox.has_pending(), MCPLINE_BUSY)?;
            if state.request.is_some() {
                state.settle()?;
            } else if !state.is_judged {
                state.judge(&mut event)?;
            } else {
                let item = state.batch.as_mut().ok_or(MCPLINE_MISSING)?.next();
                state.advance_batch(item);
            }
        }
        if event.kind == MCPLINE_SESSION_INITIALIZE {
            state.settle()?;
        }
        out.set(event)
    })
}

/// Gets the whole message that the last event was about, for a request's id, a response, or a bad
/// line's fault. It is valid for as long as the event. It returns `MCPLINE_MISSING` if there is
/// none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_session_message(
    session: *mut mcpline_session,
    message: *mut mcpline_message,
) -> mcpline_status {
    with(session, |state| {
        let received = state.received.filter(|_| state.is_judged).ok_or(MCPLINE_MISSING)?;
        Out::new(message)?.set(received.into())
    })
}
