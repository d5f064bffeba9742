//! What a line means to a server, and all that follows from it short of serving a request.

use super::batch::Place;
use super::desk::Desk;
use super::{Event, opening};
use crate::error::Error;
use crate::frame::Decoder;
use crate::mcp::Revision;
use crate::rpc::{Envelope, Id, Message};
use crate::session::{Admitted, Problem, ServerEvent, Ticket};

/// What is left to do once a line, or an item of a batch, has been received.
pub(super) enum Sequel<'l> {
    Nothing,
    Serve(Admitted<'l>),
    /// The client has cancelled the request whose reply is being written.
    AbandonStream,
    OpenBatch,
    EndBatch,
}

impl<S> Desk<'_, S> {
    /// Receives the decoder's line or, if `is_batched`, the next item of its batch.
    #[inline(never)]
    pub(super) fn receive<'l>(
        &mut self,
        state: &mut S,
        decoder: &'l Decoder<'_>,
        batch: &mut Place,
        is_batched: bool,
    ) -> Sequel<'l> {
        let line = decoder.kept();
        let (item, is_lost) = match is_batched.then(|| batch.next(line)) {
            None => (decoder.item(), false),
            Some(Some((item, is_lost))) => (Envelope::of_item(item), is_lost),
            Some(None) => return Sequel::EndBatch,
        };
        let revision = self.session.revision().unwrap_or(Revision::NEWEST_LEGACY);
        match &item {
            Ok(Message::Request(request)) if is_lost => {
                const LOST: Problem<'_> = Problem::internal(Error::failed(
                    "a reply in the batch failed midway, and the whole array was lost",
                ));
                self.job.address(Some(request.id()), revision, line);
                self.job.refuse(LOST, line);
                return Sequel::Nothing;
            }
            Ok(_) if is_lost => return Sequel::Nothing,
            Err(fault) if !is_lost => self.service.tell(state, Event::Fault(*fault)),
            _ => {}
        }
        match &self.session.receive_from(&item, is_batched) {
            ServerEvent::Request(request) => return Sequel::Serve(*request),
            ServerEvent::Initialize(request) => {
                self.forget_client();
                self.service.tell(state, Event::Initialize(*request));
                self.job.address(Some(request.request.id()), request.revision(), line);
                self.job.start(opening::render);
            }
            ServerEvent::Refuse(refusal) => {
                self.job.address(refusal.id, revision, line);
                self.job.refuse(refusal.problem, line);
            }
            ServerEvent::Batch(items) => {
                *batch = Place::new(*items, line);
                return Sequel::OpenBatch;
            }
            &ServerEvent::Cancelled(id, ticket) => {
                self.cancel(state, id, ticket);
                if self.job.is_reply && self.job.id.get() == Some(id) {
                    return Sequel::AbandonStream;
                }
            }
            ServerEvent::Notification(it) => self.service.tell(state, Event::Notification(*it)),
            ServerEvent::Unanswered(_) => {
                let is_awaited =
                    self.rounds.hooks.is_some_and(|hooks| (hooks.take_response)(self, &item));
                if let (Ok(message), false) = (&item, is_awaited) {
                    self.service.tell(state, Event::Stray(*message));
                }
            }
        }
        Sequel::Nothing
    }

    fn cancel(&mut self, state: &mut S, id: Id<'_>, ticket: Option<Ticket>) {
        for subscription in self.watchers.subscriptions.iter_mut().filter(|it| it.answers_to(id)) {
            subscription.end();
        }
        match ticket.and_then(|ticket| Some((ticket, self.session.calls.slot(ticket.slot())?))) {
            Some((_, slot)) if slot.note.rounds > 0 => self.rounds.withdraw(&mut slot.note),
            Some((ticket, _)) => self.service.tell(state, Event::Cancelled(ticket)),
            None => {}
        }
    }
}
