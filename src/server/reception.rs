//! What a line means to a server, unless it is a request to be served.

use super::Event;
use super::desk::Desk;
use crate::rpc::{Fault, Id, Message};

/// What a decoder gives for a line.
pub(super) type Item<'l> = Result<Message<'l>, Fault<'l>>;

impl<S> Desk<'_, S> {
    /// Takes a cancellation, and says whether it is of the reply that is being written.
    #[inline(never)]
    pub(super) fn cancel(&mut self, state: &mut S, id: Id<'_>) -> bool {
        if let Some(hooks) = self.watchers.hooks {
            (hooks.cancel)(self.watchers.subscriptions, id);
        }
        if let Some(ticket) = self.session.calls.cancel(id)
            && !self.rounds.hooks.is_some_and(|hooks| (hooks.cancel)(self, ticket))
        {
            self.service.tell(state, Event::Cancelled(ticket));
        }
        self.job.is_reply && self.job.id.is(id)
    }

    /// Answers a bad line, or a batch that cannot be taken, and says whether it is owed an answer.
    #[inline(never)]
    pub(super) fn object_to(&mut self, item: &Item<'_>) -> bool {
        self.session.objection(item).map(|problem| self.job.refuse(problem)).is_some()
    }

    /// Takes a line that is neither served nor a cancellation. The application hears of it unless
    /// it was a message that has been dealt with.
    #[inline(never)]
    pub(super) fn pass_over(&mut self, state: &mut S, item: &Item<'_>) {
        let is_taken = self.object_to(item)
            || self.rounds.hooks.is_some_and(|hooks| (hooks.take_response)(self, item));
        let event = match *item {
            Ok(_) if is_taken => return,
            Ok(Message::Notification(notification)) => Event::Notification(notification),
            Ok(message) => Event::Stray(message),
            Err(fault) => Event::Fault(fault),
        };
        self.service.tell(state, event);
    }
}
