//! What the application sends between requests: progress, late replies, and its own messages.

use super::{Core, Server};
use crate::bytes::Clamped;
use crate::error::{Error, Result, error};
use crate::frame::Cursor;
use crate::json::{Str, ToJson, Writer};
use crate::mcp::{LogLevel, Method, Sender};
use crate::rpc::Outgoing;
use crate::server::call::{Call, Exchange, RequestInfo, put_log, wants_log};
use crate::server::output::{Content, Part};
use crate::server::state::{Changes, State};
use crate::session::{Progress, Stage, Ticket};

/// A report of progress, whose members are held in the output buffer.
const PROGRESS: &Part = &Part::new(Progress::NOTIFICATION, |context, json| json.put(context.held));

const NO_HANDSHAKE: Error =
    error!(Unsupported, "this needs a client that has completed the handshake");

/// Sending from outside a handler. The methods that send fail with
/// [`Busy`](crate::ErrorKind::Busy), and change nothing, while another message is being sent. Try
/// again after [`sent`](Server::sent) has taken the last pending byte: the server starts nothing
/// new until the next call of [`pending`](Server::pending).
impl<S> Server<'_, S> {
    /// Answers a [deferred](Call::defer) call. `reply` adds the content, as a handler does, and
    /// runs only if this returns `Ok`.
    ///
    /// Fails with [`Busy`](crate::ErrorKind::Busy) while another message is being sent, in which
    /// case try again later, and with [`Stale`](crate::ErrorKind::Stale) if the call has been
    /// cancelled or answered.
    pub fn finish(
        &mut self,
        ticket: Ticket,
        reply: impl FnOnce(&mut S, &mut Call<'_, S>) -> Result,
    ) -> Result {
        let Core { output, state, app, .. } = &mut self.core;
        let note = state.note_range(ticket.slot());
        let State { session, offer, subscribers, notes, .. } = state;
        let slot = session.calls.deferred(ticket)?;
        if !output.is_free() {
            return Err(Error::busy());
        }
        slot.stage = Stage::Free;
        output.message.address(slot.id.get(), slot.terms.revision, &[]);

        let mut info = RequestInfo::new(offer, false);
        let admission = &mut info.plan.admission;
        (admission.terms, admission.progress_token) = (slot.terms, slot.progress_token.get());
        info.subject.entry.target = slot.target();
        app.adopt_form(&mut info);
        if let Some(hooks) = info.resource {
            info.subject.text =
                (hooks.recall_uri)(&info.subject.entry, slot, notes.bytes.within(note));
        }
        let (exchange, changes) = (Exchange::new(&info, output), Changes::new(offer, subscribers));
        let mut call = Call { exchange, changes, supplier: &mut app.supplier };
        call.exchange.progress = slot.progress;
        let mut outcome = reply(&mut app.state, &mut call);
        call.exchange.conclude(&mut outcome).keep_in(output);
        Ok(())
    }

    /// Reports the progress of a deferred call, if its client asked for that.
    pub fn progress(&mut self, ticket: Ticket, progress: Progress<'_>) -> Result {
        let Core { output, state, .. } = &mut self.core;
        let slot = state.session.calls.deferred(ticket)?;
        let rank = progress.rank_after(slot.progress)?;
        if let Some(token) = slot.progress_token.get() {
            if !output.is_free() {
                return Err(Error::busy());
            }
            let spare = output.encoder.spare();
            let mut json =
                Writer::new(spare.head_mut(spare.len().saturating_sub(Cursor::MIN_ROOM)));
            progress.put_members(json.set_revision(slot.terms.revision));
            let length = json.fitted_beside(Cursor::MIN_ROOM)?;
            output.encoder.hold(length);
            output.message.start_notice(Some(token), PROGRESS);
            output.message.content = Content::Progress { slot: ticket.slot() };
        }
        slot.progress = rank;
        Ok(())
    }

    /// Whether a deferred call still waits for its reply.
    pub fn is_waiting(&mut self, ticket: Ticket) -> bool {
        self.core.state.session.calls.deferred(ticket).is_ok()
    }

    /// Sends a log message, if the client wants messages of that level. A client of 2026-07-28 gets
    /// only the messages that belong to its own calls, so pass as `about` the ticket of the
    /// deferred call that the message concerns, if there is one.
    pub fn log(
        &mut self,
        about: Option<Ticket>,
        level: LogLevel,
        logger: &str,
        data: &dyn ToJson,
    ) -> Result {
        let State { session, offer, .. } = &mut self.core.state;
        let own = about.map(|ticket| session.calls.deferred(ticket).map(|slot| slot.terms));
        let own = own.transpose()?.filter(|terms| terms.revision.is_stateless());
        if !wants_log(offer, own.or(session.legacy_terms()), level)? {
            return Ok(());
        }
        self.send_line(&|json| put_log(json, level, logger, data))
    }

    /// Sends any notification for which `Server` has no method, such as an extension's. It works
    /// only with a client that used `initialize`, and the whole line must fit in the output buffer.
    pub fn notify<'m>(&mut self, method: impl Into<Str<'m>>, params: &dyn ToJson) -> Result {
        let method = method.into();
        let revision = self.core.state.session.revision().ok_or(NO_HANDSHAKE)?;
        match Method::named(method) {
            None => {}
            Some(it @ (Method::ElicitationComplete | Method::TaskStatus)) if it.is_in(revision) => {
            }
            Some(it)
                if it.is_notification() && it.is_in(revision) && it.sender() != Sender::Client =>
            {
                return Err(error!(
                    Misuse,
                    "the server sends this notification by a method of its own"
                ));
            }
            Some(_) => {
                return Err(error!(
                    Unsupported,
                    "a server has no such notification in this revision"
                ));
            }
        }
        let message = Outgoing::notification(method).with(params);
        self.send_line(&|json| json.set_revision(revision).put_value(&message, 0))
    }

    /// Pings a client that used `initialize`, and gives the id. The answer comes as an
    /// [`Event::Stray`](crate::server::Event::Stray).
    pub fn ping(&mut self) -> Result<u32> {
        if !self.core.state.session.is_ready() {
            return Err(NO_HANDSHAKE);
        }
        let id = self.core.state.notes.next_id();
        self.send_line(&|json| json.put_value(&Outgoing::request(&id, Method::Ping), 0))?;
        Ok(id)
    }

    fn send_line(&mut self, render: &dyn Fn(&mut Writer<'_>)) -> Result {
        let output = &mut self.core.output;
        if !output.encoder.has_pending() {
            output.unprompted = 0;
        }
        if output.is_occupied() {
            return Err(Error::busy());
        }
        output.encoder.write_line(render)?;
        output.unprompted = output.unprompted.saturating_add(1);
        Ok(())
    }
}
