//! What a line means to a server, unless it is a request to be served.

use super::Event;
use super::desk::Desk;
use crate::error::Error;
use crate::mcp::Revision;
use crate::rpc::{Fault, Id, Message, Notification};
use crate::session::Problem;

/// What a decoder gives for a line.
pub(super) type Item<'l> = Result<Message<'l>, Fault<'l>>;

impl<S> Desk<'_, S> {
    /// Takes a notification, and says whether it cancels the reply that is being written.
    #[inline(never)]
    pub(super) fn hear(&mut self, state: &mut S, notification: &Notification<'_>) -> bool {
        let Some(id) = self.session.note(notification) else {
            self.service.tell(state, Event::Notification(*notification));
            return false;
        };
        if let Some(hooks) = self.watchers.hooks {
            (hooks.cancel)(self.watchers.subscriptions, id);
        }
        if let Some(ticket) = self.session.calls.cancel(id) {
            match self.session.calls.slot(ticket.slot()) {
                Some(slot) if slot.note.rounds > 0 => self.rounds.withdraw(&mut slot.note),
                _ => self.service.tell(state, Event::Cancelled(ticket)),
            }
        }
        self.job.is_reply && self.job.id.get() == Some(id)
    }

    /// Answers a bad line, or a batch that cannot be taken, and says whether it is owed an answer.
    #[inline(never)]
    pub(super) fn object_to(&mut self, item: &Item<'_>, line: &[u8]) -> bool {
        let Some((id, problem)) = self.session.objection(item) else { return false };
        self.refuse(id, problem, line);
        true
    }

    /// Answers a request of a batch that has run already.
    #[inline(never)]
    pub(super) fn report_loss(&mut self, id: Id<'_>, line: &[u8]) {
        const LOST: &str = "a reply in the batch failed midway, and the whole array was lost";
        self.refuse(Some(id), Problem::Internal(Error::failed(LOST)), line);
    }

    /// Takes a line that gets no answer.
    #[inline(never)]
    pub(super) fn pass_over(&mut self, state: &mut S, item: &Item<'_>) {
        let is_awaited = self.rounds.hooks.is_some_and(|hooks| (hooks.take_response)(self, item));
        if let (Ok(message), false) = (item, is_awaited) {
            self.service.tell(state, Event::Stray(*message));
        }
    }

    #[inline(never)]
    pub(super) fn report_fault(&self, state: &mut S, fault: &Fault<'_>) {
        self.service.tell(state, Event::Fault(*fault));
    }

    fn refuse(&mut self, id: Option<Id<'_>>, problem: Problem, line: &[u8]) {
        self.job.address(id, Revision::NEWEST_LEGACY, line);
        self.job.refuse(problem);
    }
}
