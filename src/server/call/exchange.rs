//! A handler's use of the output buffer, and what becomes of its call when it returns.

use super::resource::ResourceHooks;
use crate::bytes::{Clamped, rotate_left};
use crate::error::{Cause, Error, ErrorKind, Result, cause};
use crate::frame::Cursor;
use crate::json::{Object, Str, Writer};
use crate::mcp::Revision;
use crate::rpc::Request;
use crate::server::output::{Body, Draft, Form, Outbound, Output, Stage, Subject};
use crate::server::state::{Offer, Property};
use crate::session::{self, Admission, Calls, Plan, Purpose, Target, Ticket};

/// What is known of a request. It is filled in on the way to the handler.
pub(in crate::server) struct RequestInfo<'r> {
    pub(in crate::server) plan: Plan<'r>,
    /// `None` while a deferred call is being finished.
    pub(in crate::server) request: Option<&'r Request<'r>>,
    pub(in crate::server) line: &'r [u8],
    pub(in crate::server) subject: Subject<'r>,
    pub(in crate::server) arguments: Object<'r>,
    /// The form with which the reply starts.
    pub(in crate::server) form: &'static Form,
    /// Set for the read of a resource.
    pub(in crate::server) resource: Option<&'static ResourceHooks>,
}

impl<'r> RequestInfo<'r> {
    #[inline(never)]
    pub(in crate::server) fn new(offer: &Offer<'r>, is_batched: bool) -> Self {
        Self {
            plan: Plan::new(is_batched),
            request: None,
            line: &[],
            subject: Subject { entry: offer.entry(Target::NONE), text: Str::new("") },
            arguments: Object::EMPTY,
            form: &Form::TOOL,
            resource: None,
        }
    }

    pub(in crate::server) fn admission(&self) -> &Admission<'r> {
        &self.plan.admission
    }

    pub(in crate::server) fn target(&self) -> Target {
        self.subject.entry.target
    }
}

/// All of a [`Call`](super::Call) that does not depend on the type of the application's state.
pub(in crate::server) struct Exchange<'c> {
    pub(super) info: &'c RequestInfo<'c>,
    pub(super) message: &'c mut Outbound,
    pub(super) draft: Draft,
    /// The output buffer. It holds whole lines that go before the reply, and then the draft.
    buffer: &'c mut [u8],
    lines_length: usize,
    pub(super) is_assistant: bool,
    /// How many times the handler has asked for input.
    pub(in crate::server) rounds: u8,
    /// Set once the call has been deferred.
    pub(super) ticket: Option<Ticket>,
    /// Work that a method has left until the handler returns.
    pub(super) on_return: Option<fn(&mut Exchange<'_>) -> Result>,
    pub(in crate::server) calls: Calls<'c>,
    pub(in crate::server) notes: &'c mut [u8],
    /// The rank of the last progress that was reported.
    pub(in crate::server) progress: u64,
}

/// What a call has left in the output buffer.
pub(in crate::server) struct Written {
    lines: usize,
    draft: usize,
}

impl Written {
    pub(in crate::server) fn keep_in(self, output: &mut Output<'_>) {
        output.encoder.queue(self.lines);
        output.encoder.hold(self.draft);
    }
}

impl<'c> Exchange<'c> {
    /// A call that has no slots to wait in. The output is free, and its message is addressed.
    #[inline(never)]
    pub(in crate::server) fn new(info: &'c RequestInfo<'c>, output: &'c mut Output<'_>) -> Self {
        output.message.target = info.target();
        Self {
            info,
            message: &mut output.message,
            draft: Draft::new(info.form),
            buffer: output.encoder.spare(),
            lines_length: 0,
            is_assistant: false,
            rounds: 0,
            ticket: None,
            on_return: None,
            calls: Calls::default(),
            notes: &mut [],
            progress: 0,
        }
    }

    pub(super) fn revision(&self) -> Revision {
        self.info.admission().terms.revision
    }

    pub(super) fn purpose(&self) -> Purpose {
        self.info.target().purpose
    }

    /// Discards the draft, or the refusal that has taken its place, and starts another.
    pub(super) fn restart(&mut self, form: &'static Form) {
        (self.draft, self.on_return) = (Draft::new(form), None);
        self.message.stage = Stage::Idle;
        self.message.forget_request();
    }

    /// The size of the output buffer.
    pub(super) fn capacity(&self) -> usize {
        self.buffer.len()
    }

    /// The draft, and the room after it.
    #[inline(always)]
    pub(super) fn draft_and_room(&mut self) -> (&mut [u8], &mut [u8]) {
        let limit = self.buffer.len().saturating_sub(Cursor::MIN_ROOM);
        self.buffer.head_mut(limit).after_mut(self.lines_length).halves_mut(self.draft.length)
    }

    /// How much of the output buffer is not room after the draft.
    pub(super) fn taken(&self) -> usize {
        self.lines_length + self.draft.length + Cursor::MIN_ROOM
    }

    /// Adds to the draft, or changes nothing.
    pub(super) fn append(&mut self, render: &dyn Fn(&mut Writer<'_>)) -> Result {
        let (taken, revision) = (self.taken(), self.revision());
        let mut json = Writer::new(self.draft_and_room().1);
        render(json.set_revision(revision));
        self.draft.length += json.fitted_beside(taken)?;
        Ok(())
    }

    /// Queues a whole line ahead of the reply.
    pub(super) fn send_ahead(&mut self, render: &dyn Fn(&mut Writer<'_>)) -> Result {
        let drafted = self.draft.length;
        self.append(&|json| {
            render(json);
            json.put_byte(b'\n');
        })?;
        rotate_left(self.draft_and_room().0, drafted);
        self.lines_length += core::mem::replace(&mut self.draft.length, drafted) - drafted;
        Ok(())
    }

    /// Turns what the handler did and returned into the outbound message, unless the call waits.
    pub(in crate::server) fn conclude(&mut self, outcome: &mut Result) -> Written {
        if let (Ok(()), Some(work)) = (&outcome, self.on_return.take()) {
            *outcome = work(self);
        }
        if let (Ok(()), Some(cause)) = (&outcome, self.misuse()) {
            *outcome = Err(Error::new(cause));
        }
        let mut written = Written { lines: self.lines_length, draft: 0 };
        let is_refused = self.draft.body == Body::Refused;
        if let Some(slot) = self.ticket.and_then(|ticket| self.calls.slot(ticket.slot())) {
            if outcome.is_ok() && !is_refused {
                slot.progress = self.progress;
                return written;
            }
            slot.stage = session::Stage::Free;
        }
        match outcome {
            _ if is_refused => {}
            Err(error) if self.is_for_the_model(error) => self.message.fail_tool(error),
            Err(error) => self.message.refuse_for(error),
            Ok(()) => {
                self.message.start_reply(&self.draft);
                written.draft = self.draft.length;
            }
        }
        written
    }

    /// What a handler that returned `Ok` has done that it must not.
    fn misuse(&self) -> Option<&'static Cause> {
        let Draft { body, length, items, is_error, is_structured, .. } = self.draft;
        if self.ticket.is_some() {
            return (length > 0 || items > 0 || is_structured)
                .then_some(cause!(Misuse, "a deferred call was also answered"));
        }
        let is_success = matches!(body, Body::Items | Body::ItemsAndMembers) && !is_error;
        (is_success && !is_structured && self.info.subject.entry.has(Property::OutputSchema))
            .then_some(cause!(Misuse, "a tool with an output schema must give a structured result"))
    }

    /// Whether a handler's error is one that the model should see, and might correct.
    fn is_for_the_model(&self, error: &Error) -> bool {
        use ErrorKind::{Failed, InvalidValue, Missing, WrongType};
        self.purpose() == Purpose::Tool
            && matches!(error.kind(), Failed | Missing | WrongType | InvalidValue)
            // A malformed answer is the client's mistake, and not the model's.
            && error.member() != Some(super::ask::ANSWERS)
    }
}
