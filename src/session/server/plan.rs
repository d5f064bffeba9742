//! What is to become of one line.

use super::problem::{Problem, Wording};
use super::terms::{Admission, Terms};
use crate::error::Error;
use crate::json::{Field, Value};
use crate::rpc::{Fault, Id, Message};

/// What a decoder gives for a line.
pub(crate) type Received<'m> = Result<Message<'m>, Fault<'m>>;

/// With a tag of its own, it is matched in less code.
#[derive(Clone, Copy, Debug)]
#[repr(usize)]
pub(crate) enum Action {
    /// Write nothing, and only tell the application.
    Report,
    /// Answer with an error.
    Refuse(Problem),
    /// Start a handshake, on the plan's terms.
    Initialize,
    /// Complete the handshake.
    Initialized,
    /// Drop the call that has the plan's id.
    Cancel,
    /// Judge each item, and answer with one array.
    Batch,
    /// Answer the request, on the plan's terms.
    Serve,
}

/// The verdict on one line. Making it changes nothing.
///
/// The first refusal stands, so the code that judges a request can read on after a mistake, and
/// need pass no error along.
pub(crate) struct Plan<'m> {
    pub(crate) action: Action,
    /// The id to answer, or the one to cancel.
    pub(crate) id: Option<Id<'m>>,
    pub(crate) admission: Admission<'m>,
    /// A string of the request's that a refusal repeats.
    pub(crate) quote: Value<'m>,
}

impl<'m> Plan<'m> {
    pub(crate) const fn new(is_batched: bool) -> Self {
        let admission = Admission { terms: Terms::BARE, progress_token: None, is_batched };
        Self { action: Action::Report, id: None, admission, quote: Value::ABSENT }
    }

    pub(crate) fn is_refused(&self) -> bool {
        matches!(self.action, Action::Refuse(_))
    }

    /// Refuses the request in these words, which may repeat `quote`.
    #[inline(never)]
    pub(crate) fn refuse(&mut self, wording: &'static Wording, quote: Value<'m>) {
        if !self.is_refused() {
            (self.action, self.quote) = (Action::Refuse(Problem::worded(wording)), quote);
        }
    }

    pub(crate) fn refuse_for(&mut self, error: &Error) {
        if !self.is_refused() {
            self.action = Action::Refuse(Problem::of_error(error));
        }
    }

    /// A member of `object`, or [`Value::ABSENT`] if it is left out or `null`. If it is wrong, the
    /// request is refused too.
    pub(crate) fn read(&mut self, object: Value<'m>, field: &Field) -> Value<'m> {
        let value = object.member(field.key);
        if (field.form.accepts)(value) {
            return value;
        }
        if let Some(error) = &field.objection(value) {
            self.refuse_for(error);
        }
        Value::ABSENT
    }
}
