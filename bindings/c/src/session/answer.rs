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

/// Answers a request with a copy of `result`, which is a JSON object. `ticket` is zero for the
/// request that was just polled, or names a deferred one. In 2026-07-28 the result gets
/// `"resultType":"complete"`, unless it has a `resultType`.
///
/// It returns `MCPLINE_BUSY`, and changes nothing, while bytes are pending, or for a deferred
/// request, while a batch is being polled. It returns `MCPLINE_STALE` if the request was cancelled.
/// On `MCPLINE_OVERFLOW` the reply did not fit in the output buffer, and the client gets an error.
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

/// Answers a request with a JSON-RPC error. `data` may be no value. `ticket` and the statuses are
/// as for `mcpline_session_answer`.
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

/// Puts the request that was just polled in a slot, and sets `ticket` to the number with which to
/// answer it later. Meanwhile other requests are served, and the client may cancel. It returns
/// `MCPLINE_FULL` if no slot is free, and `MCPLINE_UNSUPPORTED` inside a batch; then answer or
/// refuse the request at once.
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

/// Queues a copy of a message of your own, such as a progress report. If it is a request, the
/// response comes as `MCPLINE_SESSION_UNANSWERED`. It returns `MCPLINE_BUSY` while pending bytes
/// leave no room, or a batch is being polled. A failure changes nothing.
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
