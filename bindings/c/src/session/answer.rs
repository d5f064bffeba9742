//! What the program sends through a session: its answers, at once or later, and its own messages.

use core::ffi::c_char;

use mcpline::json::{Object, ToJson, from_fn};
use mcpline::mcp::Revision;
use mcpline::rpc::{Id, Outgoing};
use mcpline::session::Ticket;

use super::outbox::Outbox;
use super::{State, mcpline_session};
use crate::block::with;
use crate::outgoing::mcpline_outgoing;
use crate::pointer::{self, Out, extent};
use crate::server::mcpline_ticket;
use crate::span::mcpline_json;
use crate::status::*;

impl State {
    /// Ends the request in hand, or with a ticket a deferred one, with what `respond` writes.
    fn conclude(
        &mut self,
        ticket: mcpline_ticket,
        respond: impl FnOnce(&mut Outbox, Id<'_>, Revision) -> Outcome,
    ) -> Outcome {
        require(!self.outbox.has_pending(), MCPLINE_BUSY)?;
        let (id, revision) = if ticket == 0 {
            let admitted = self.request.take().ok_or(MCPLINE_MISUSE)?;
            (admitted.request().id(), admitted.revision())
        } else {
            require(self.batch.is_none(), MCPLINE_BUSY)?;
            self.session.finish(Ticket::from_bits(ticket))?
        };
        respond(&mut self.outbox, id, revision)
    }

    /// What is copied to the output must not lie there.
    fn check_source<T>(&self, data: *const T, size: usize) -> Outcome {
        Ok(pointer::separate(&[self.outbox.extent(), extent(data, size)])?)
    }
}

/// Answers the request that was just polled, or if `ticket` is not zero, a deferred one. `result`
/// is an object, and is copied. For 2026-07-28 it gets `"resultType":"complete"`, unless it has a
/// `resultType`.
///
/// While bytes are pending this is `MCPLINE_BUSY`, and changes nothing. So it is for a ticket until
/// a batch has been polled to its end. A call that was cancelled is `MCPLINE_STALE`. On
/// `MCPLINE_OVERFLOW` the request has ended, and the client gets an error.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_session_answer(
    session: *mut mcpline_session,
    ticket: mcpline_ticket,
    result: mcpline_json,
) -> mcpline_status {
    with(session, |state| {
        state.check_source(result.data, result.size)?;
        let result = result.read()?.read::<Object<'_>>()?;
        let typed = from_fn(|json| {
            json.begin_object().member("resultType", "complete");
            result.members().for_each(|(key, value)| _ = json.member(key, value));
            json.end();
        });
        state.conclude(ticket, |outbox, id, revision| {
            let lacks_type = revision.is_stateless() && result.get("resultType").is_none();
            let result: &dyn ToJson = if lacks_type { &typed } else { &result };
            outbox.respond(Some(id), &Outgoing::result(&id, result))
        })
    })
}

/// `mcpline_session_answer`, with a JSON-RPC error. `data` may be no value.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_session_refuse(
    session: *mut mcpline_session,
    ticket: mcpline_ticket,
    code: i64,
    message: *const c_char,
    data: mcpline_json,
) -> mcpline_status {
    with(session, |state| {
        let message = pointer::text(message)?;
        state.check_source(message.as_ptr(), message.len())?;
        state.check_source(data.data, data.size)?;
        let data = data.optional()?;
        state.conclude(ticket, |outbox, id, _| {
            let error = Outgoing::error(Some(&id), code, message);
            outbox.respond(Some(id), &data.as_ref().map_or(error, |data| error.with(data)))
        })
    })
}

/// Leaves the answer to the request that was just polled for later, and takes one of the session's
/// slots. Meanwhile other requests are served, its id cannot be used again, and the client may
/// cancel. It is `MCPLINE_FULL` if no slot is free, and `MCPLINE_UNSUPPORTED` within a batch; the
/// request must then be answered or refused.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_session_defer(
    session: *mut mcpline_session,
    ticket: *mut mcpline_ticket,
) -> mcpline_status {
    with(session, |state| {
        let (out, admitted) = (Out::new(ticket)?, state.request.ok_or(MCPLINE_MISUSE)?);
        // The core's words for this case name the setter of the whole server.
        require(state.has_slots, MCPLINE_FULL)?;
        let ticket = state.session.defer(&admitted)?;
        state.request = None;
        out.set(ticket.to_bits())
    })
}

/// Queues a copy of a message of the server's own, such as a report of progress, or changes
/// nothing. The response to a request comes as `MCPLINE_SESSION_UNANSWERED`. It is `MCPLINE_BUSY`
/// until there is room, and until a batch has been polled to its end.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_session_send(
    session: *mut mcpline_session,
    message: *const mcpline_outgoing,
) -> mcpline_status {
    with(session, |state| {
        let message = pointer::checked(message)?.read();
        state.check_source(message.id.data, message.id.size)?;
        state.check_source(message.text.data, message.text.size)?;
        state.check_source(message.payload.data, message.payload.size)?;
        require(state.batch.is_none(), MCPLINE_BUSY)?;
        message.with(|it| match state.outbox.write(it) {
            Err(error) if error.needed().is_some() && state.outbox.has_pending() => {
                Err(MCPLINE_BUSY.into())
            }
            written => Ok(written?),
        })
    })
}
