//! What the application sends between requests: progress, late replies, and its own messages.

use super::call::Brief;
use super::desk::Desk;
use super::{Call, Progress, Server, Ticket};
use crate::bytes::Clamped;
use crate::error::{Error, Result, error};
use crate::frame::Cursor;
use crate::json::{Str, ToJson, Writer};
use crate::mcp::{Method, Sender};
use crate::rpc::Outgoing;
use crate::session::Stage;

/// Each of these is [`Busy`](crate::ErrorKind::Busy), and changes nothing, while another line is
/// being sent. Try again once [`sent`](Server::sent) has taken the last pending byte: the server
/// starts nothing new until the next call of [`pending`](Server::pending).
impl<S> Server<'_, S> {
    /// Answers a [deferred](Call::defer) call. `reply` works as a handler does, and runs only if
    /// this returns `Ok`. A call that has been cancelled is [`Stale`](crate::ErrorKind::Stale).
    pub fn finish(
        &mut self,
        ticket: Ticket,
        reply: impl FnOnce(&mut S, &mut Call<'_, S>) -> Result,
    ) -> Result {
        let mut reply = Some(reply);
        self.finish_with(ticket, &mut |state, call| {
            reply.take().map_or(Ok(()), |reply| reply(state, call))
        })
    }

    /// Reports the progress of a deferred call, if its client asked for that.
    pub fn progress(&mut self, ticket: Ticket, progress: Progress<'_>) -> Result {
        let is_free = self.is_free();
        let slot = self.desk.session.calls.deferred(ticket)?;
        let rank = progress.rank_after(slot.progress)?;
        if let Some(token) = slot.progress_token.get() {
            is_free.then_some(()).ok_or(Error::busy())?;
            let spare = self.encoder.spare();
            let mut json =
                Writer::new(spare.head_mut(spare.len().saturating_sub(Cursor::MIN_ROOM)));
            progress.put_rest(&mut json, slot.terms.revision);
            let length = json.fitted()?;
            self.encoder.hold(length);
            self.desk.job.start_notice(Some(token), slot.terms.revision, |scene, json| {
                scene.id().inspect(|&token| Progress::put_head(json, token));
                json.put(scene.held);
            });
        }
        slot.progress = rank;
        Ok(())
    }

    /// Whether a deferred call still waits for its reply.
    pub fn is_waiting(&mut self, ticket: Ticket) -> bool {
        self.desk.session.calls.deferred(ticket).is_ok()
    }

    /// Sends a notification that has no method of its own here, to a client of the `initialize`
    /// era. It must fit in the output buffer.
    pub fn notify<'m>(&mut self, method: impl Into<Str<'m>>, params: &dyn ToJson) -> Result {
        let method = method.into();
        let revision = self.desk.session.revision().ok_or(no_handshake())?;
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

    /// Pings a client of the `initialize` era, and gives the id. The answer comes as an
    /// [`Event::Stray`](super::Event::Stray).
    pub fn ping(&mut self) -> Result<u32> {
        if !self.desk.session.is_ready() {
            return Err(no_handshake());
        }
        let id = self.desk.rounds.next_id();
        self.send_line(&|json| json.put_value(&Outgoing::request(&id, Method::Ping), 0))?;
        Ok(id)
    }

    pub(super) fn send_line(&mut self, render: &dyn Fn(&mut Writer<'_>)) -> Result {
        if self.is_occupied() { Err(Error::busy()) } else { self.encoder.write_line(render) }
    }

    /// A draft gets the whole output buffer, so whether it fits never depends on the link.
    #[inline(never)]
    fn is_free(&self) -> bool {
        !self.is_occupied() && self.encoder.is_empty()
    }

    fn finish_with(
        &mut self,
        ticket: Ticket,
        reply: &mut dyn FnMut(&mut S, &mut Call<'_, S>) -> Result,
    ) -> Result {
        let (is_free, note) = (self.is_free(), self.desk.note_range(ticket.slot()));
        let Desk { service, session, job, watchers, rounds, .. } = &mut self.desk;
        let slot = session.calls.deferred(ticket)?;
        is_free.then_some(()).ok_or(Error::busy())?;
        slot.stage = Stage::Free;
        job.address(slot.id.get(), slot.terms.revision);
        job.entry = slot.entry;
        let mut brief = Brief { purpose: slot.purpose, ..Brief::bare(false) };
        (brief.grant.terms, brief.grant.progress_token) = (slot.terms, slot.progress_token.get());
        if let Some(hooks) = service.resource_hooks(slot.purpose) {
            brief.subject = (hooks.recall_uri)(service, slot, rounds.notes.within(note));
        }
        let mut call = Call::new(job, watchers, service, &brief, &mut self.encoder);
        call.progress = slot.progress;
        let mut result = reply(&mut self.state, &mut call);
        call.conclude(&mut result).keep_in(&mut self.encoder);
        Ok(())
    }
}

const fn no_handshake() -> Error {
    error!(Unsupported, "this needs a client that has completed the handshake")
}
