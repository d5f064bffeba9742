//! What a handler is given, and what becomes of the call when the handler returns.

use super::changes::Watchers;
use super::content::Origin;
use super::draft::{Body, Draft};
use super::frame::Frame;
use super::job::{Job, Progression};
use super::{Changes, Service, resources, turn};
use crate::bytes::Clamped;
use crate::error::{Cause, Error, ErrorKind, Result, cause, error};
use crate::frame::{Cursor, Encoder};
use crate::json::{FromJson, Object, Str, ToJson, Writer};
use crate::mcp::Revision;
use crate::rpc::{Request, code};
use crate::session::{Calls, Capabilities, Grant, Progress, Purpose, Stage, Ticket, Wording};

/// Serves one call. When it returns `Ok`, what it added to the [`Call`] is the reply.
///
/// An error discards all that. From a tool, [`Error::failed`] or an error in reading a value
/// becomes an `isError` result, which the model sees; any other becomes a JSON-RPC error.
pub type Handler<S = ()> = fn(&mut S, &mut Call<'_, S>) -> Result;

/// One request to a tool, a resource, a prompt or a completion, and its reply in the making.
///
/// A handler adds content, or [`fail`](Self::fail)s, [`defer`](Self::defer)s or
/// [`ask`](Self::ask)s. What it writes must fit in the server's output buffer, less ten bytes;
/// a string that streams takes no room there.
pub struct Call<'c, S = ()> {
    pub(super) job: &'c mut Job<S>,
    changes: Changes<'c, S>,
    pub(super) brief: &'c Brief<'c>,
    pub(super) progress: u64,
    pub(super) rounds: u8,
    pub(super) calls: Calls<'c>,
    pub(super) notes: &'c mut [u8],
    /// Whole lines that go before the reply, and then the draft.
    buffer: &'c mut [u8],
    lines: usize,
    pub(super) is_assistant: bool,
    pub(super) ticket: Option<Ticket>,
    /// Whether the job is a refusal already.
    pub(super) is_refused: bool,
    /// Work that a method has left until the handler returns.
    pub(super) on_return: Option<fn(&mut Call<'_, S>) -> Result>,
}

/// What a call knows of its request.
pub(super) struct Brief<'c> {
    /// `None` while a deferred call is being finished.
    pub(super) request: Option<&'c Request<'c>>,
    pub(super) line: &'c [u8],
    pub(super) grant: Grant<'c>,
    pub(super) purpose: Purpose,
    pub(super) arguments: Object<'c>,
    pub(super) subject: Str<'c>,
}

impl Brief<'_> {
    pub(super) const fn bare(is_batched: bool) -> Self {
        Self {
            request: None,
            line: &[],
            grant: Grant::bare(is_batched),
            purpose: Purpose::Other,
            arguments: Object::EMPTY,
            subject: Str::new(""),
        }
    }
}

/// What a call has left in the spare part of the encoder.
pub(super) struct Written {
    lines: usize,
    draft: usize,
}

impl Written {
    pub(super) fn keep_in(self, encoder: &mut Encoder<'_>) {
        encoder.queue(self.lines);
        encoder.hold(self.draft);
    }
}

/// The request.
impl<'c, S> Call<'c, S> {
    /// The arguments of a tool or a prompt, checked already, or the parameters of a method that
    /// reached the fallback. Empty while a deferred call is being finished.
    pub fn arguments(&self) -> Object<'c> {
        self.brief.arguments
    }

    /// One argument, or its parameter's default.
    pub fn argument<T: FromJson<'c>>(&self, name: &'static str) -> Result<T> {
        let given = self.brief.arguments.get(name);
        let param = self
            .service()
            .signature(self.purpose(), self.job.entry)
            .iter()
            .find(|it| it.name == name);
        match param.map_or(given, |param| param.resolve(given)) {
            // Only a type that takes `null`, such as an `Option`, can stand for nothing.
            None => {
                crate::json::Value::constant("null").read().or(Object::read_required(None, name))
            }
            value => Object::read_required(value, name),
        }
    }

    /// The URI being read, or the prompt's name or the template being completed.
    pub fn subject(&self) -> Str<'c> {
        self.brief.subject
    }

    /// The place of the tool, resource or prompt in its table, for a handler that serves many.
    pub fn index(&self) -> usize {
        self.job.entry
    }

    /// The whole request, unless a deferred call is being finished.
    pub fn request(&self) -> Option<Request<'c>> {
        self.brief.request.copied()
    }

    /// The revision of the reply.
    pub fn revision(&self) -> Revision {
        self.brief.grant.terms.revision
    }

    /// What the client has declared.
    pub fn capabilities(&self) -> Capabilities {
        self.brief.grant.terms.client
    }

    /// Switches tools, and announces changes. Their notifications follow the reply.
    pub fn changes(&mut self) -> &mut Changes<'c, S> {
        &mut self.changes
    }
}

/// Replies other than content.
impl<'c, S> Call<'c, S> {
    /// Replaces the reply with a failure: an `isError` result from a tool, and otherwise an
    /// internal error.
    pub fn fail<'t>(&mut self, message: impl Into<Str<'t>>) -> Result {
        if self.purpose() != Purpose::Tool {
            return self.refuse(code::INTERNAL_ERROR, message, None);
        }
        self.restart();
        self.job.draft.is_error = true;
        self.text(message)
    }

    /// Replaces the reply with a JSON-RPC error.
    pub fn refuse<'t>(
        &mut self,
        code: i64,
        message: impl Into<Str<'t>>,
        data: Option<&dyn ToJson>,
    ) -> Result {
        let message = message.into();
        self.restart_as_error();
        self.append(&|json| {
            json.put(br#""code":"#);
            json.put_signed(code);
            json.put(br#","message":"#);
            json.put_value(&message, 2);
            if let Some(data) = data {
                json.put(br#","data":"#);
                json.put_value(data, 2);
            }
        })
    }

    /// Replaces the reply with the revision's error for a resource, or a method, that does not
    /// exist.
    pub fn not_found(&mut self) -> Result {
        let Brief { request, line, subject, .. } = *self.brief;
        let (wording, quote) = match (self.purpose(), request) {
            (Purpose::Resource, _) => {
                (resources::not_found(self.revision(), request.is_some()), subject)
            }
            (Purpose::Other, Some(request)) => (turn::UNKNOWN_METHOD, request.method()),
            _ => (const { &Wording::invalid_params("not found") }, Str::new("")),
        };
        self.discard().refuse_quoting(wording, quote, line);
        Ok(())
    }

    /// Leaves the reply for later: give the ticket to [`Server::finish`](super::Server::finish).
    /// Meanwhile other requests are served, and the client may cancel. Copy from the request what
    /// the work needs. Takes one of the server's [slots](super::Server::with_slots).
    pub fn defer(&mut self) -> Result<Ticket> {
        let request = self.brief.request.filter(|_| self.ticket.is_none());
        let id = request.ok_or(error!(Misuse, "the call is deferred already"))?.id();
        let ticket = self.calls.defer(id, &self.brief.grant)?;
        self.ticket = Some(ticket);
        if let Some(slot) = self.calls.slot(ticket.slot()) {
            (slot.purpose, slot.entry) = (self.brief.purpose, self.job.entry);
        }
        match self.service().resource_hooks(self.purpose()) {
            Some(hooks) => (hooks.keep_uri)(self, ticket),
            None => Ok(ticket),
        }
    }

    /// Reports progress ahead of the reply, if the client asked for that. The report must fit in
    /// the output buffer beside the reply, and is sent when the handler returns; slow work should
    /// [`defer`](Self::defer).
    pub fn progress(&mut self, progress: Progress<'_>) -> Result {
        let rank = progress.rank_after(self.progress)?;
        if let Some(token) = self.brief.grant.progress_token {
            let revision = self.revision();
            self.send_ahead(&|json| {
                Progress::put_head(json, token);
                progress.put_rest(json, revision);
            })?;
        }
        self.progress = rank;
        Ok(())
    }
}

impl<'c, S> Call<'c, S> {
    /// A call that cannot be deferred. The job is addressed already, and has the table's index.
    pub(super) fn new(
        job: &'c mut Job<S>,
        watchers: &'c mut Watchers<'_, S>,
        service: &'c Service<'c, S>,
        brief: &'c Brief<'c>,
        encoder: &'c mut Encoder<'_>,
    ) -> Self {
        job.draft = Draft::of(brief.purpose, (service.frame_of)(brief.purpose));
        Self {
            job,
            changes: watchers.changes(service),
            brief,
            progress: 0,
            rounds: 0,
            calls: Calls::default(),
            notes: &mut [],
            buffer: encoder.spare(),
            lines: 0,
            is_assistant: false,
            ticket: None,
            is_refused: false,
            on_return: None,
        }
    }

    pub(super) fn service(&self) -> &'c Service<'c, S> {
        self.changes.service
    }

    pub(super) fn purpose(&self) -> Purpose {
        self.brief.purpose
    }

    pub(super) fn first_draft(&self) -> Draft {
        Draft::of(self.purpose(), (self.service().frame_of)(self.purpose()))
    }

    /// Discards the draft, or the refusal that has taken its place.
    fn restart(&mut self) {
        if self.is_refused {
            self.job.progression = Progression::Idle;
        }
        self.job.draft = self.first_draft();
        (self.job.origin, self.job.quote) = (Origin::None, 0..0);
        (self.is_refused, self.on_return) = (false, None);
    }

    pub(super) fn restart_as(&mut self, body: Body, frame: &'static Frame) {
        self.restart();
        (self.job.draft.body, self.job.draft.frame) = (body, frame);
    }

    pub(super) fn restart_as_error(&mut self) {
        self.restart_as(Body::Error, &Frame::ERROR);
        // The handler may go on after its error, or its result, could not be written.
        self.on_return = Some(|call| match call.job.draft {
            Draft { body: Body::Error, length: 0, .. } if call.ticket.is_none() => {
                Err(error!(Misuse, "the handler's reply could not be written"))
            }
            _ => Ok(()),
        });
    }

    /// Discards the draft, and gives the job, which must then be made a refusal.
    pub(super) fn discard(&mut self) -> &mut Job<S> {
        self.restart_as(Body::Error, &Frame::ERROR);
        self.is_refused = true;
        self.job
    }

    pub(super) fn draft(&self) -> &[u8] {
        self.buffer.after(self.lines).head(self.job.draft.length)
    }

    /// The draft, and the room after it.
    #[inline(always)]
    pub(super) fn draft_and_room(&mut self) -> (&mut [u8], &mut [u8]) {
        let limit = self.buffer.len().saturating_sub(Cursor::MIN_ROOM);
        self.buffer.head_mut(limit).after_mut(self.lines).halves_mut(self.job.draft.length)
    }

    /// The size of the output buffer.
    pub(super) fn capacity(&self) -> usize {
        self.buffer.len()
    }

    /// How much of the output buffer is not room after the draft.
    #[inline(always)]
    pub(super) fn taken(&self) -> usize {
        self.lines + self.job.draft.length + Cursor::MIN_ROOM
    }

    /// Writes to the room after the draft, and says how much.
    #[inline(always)]
    pub(super) fn write_ahead(&mut self, render: impl FnOnce(&mut Writer<'_>)) -> Result<usize> {
        let (taken, revision) = (self.taken(), self.revision());
        let mut json = Writer::new(self.draft_and_room().1);
        render(json.set_revision(revision));
        json.fitted_beside(taken)
    }

    /// Adds to the draft, or changes nothing.
    pub(super) fn append(&mut self, render: &dyn Fn(&mut Writer<'_>)) -> Result {
        self.job.draft.length += self.write_ahead(render)?;
        Ok(())
    }

    /// Queues a whole line ahead of the reply.
    pub(super) fn send_ahead(&mut self, render: &dyn Fn(&mut Writer<'_>)) -> Result {
        let drafted = self.job.draft.length;
        let length = self.write_ahead(|json| {
            render(json);
            json.put_byte(b'\n');
        })?;
        rotate_left(self.buffer.after_mut(self.lines).head_mut(drafted + length), drafted);
        self.lines += length;
        Ok(())
    }

    /// Turns what the handler did and returned into a job.
    pub(super) fn conclude(&mut self, result: &mut Result) -> Written {
        if let (Ok(()), Some(work)) = (&result, self.on_return.take()) {
            *result = work(self);
        }
        if let (Ok(()), Some(cause)) = (&result, self.breach()) {
            *result = Err(Error::new(cause));
        }
        let mut written = Written { lines: self.lines, draft: 0 };
        if let Some(slot) = self.ticket.and_then(|ticket| self.calls.slot(ticket.slot())) {
            if result.is_ok() && !self.is_refused {
                slot.progress = self.progress;
                return written;
            }
            slot.stage = Stage::Free;
        }
        match result {
            _ if self.is_refused => {}
            Err(error) => self.answer_error(error),
            Ok(()) => {
                self.job.start_draft();
                written.draft = self.job.draft.length;
            }
        }
        written
    }

    /// What a handler that returned `Ok` has done that it must not.
    #[inline(never)]
    fn breach(&self) -> Option<&'static Cause> {
        let Draft { purpose, body, length, items, is_error, is_structured, .. } = self.job.draft;
        if self.ticket.is_some() {
            return (length > 0 || items > 0)
                .then_some(cause!(Misuse, "a deferred call was also answered"));
        }
        let is_unstructured = matches!(body, Body::Items | Body::ItemsAndMembers)
            && purpose == Purpose::Tool
            && !is_error
            && !is_structured;
        (is_unstructured && !self.service().tool(self.job.entry)?.output_schema.is_empty())
            .then_some(cause!(Misuse, "a tool with an output schema must give a structured result"))
    }

    fn answer_error(&mut self, error: &Error) {
        use ErrorKind::{Failed, InvalidValue, Missing, WrongType};
        if self.purpose() == Purpose::Tool
            && matches!(error.kind(), Failed | Missing | WrongType | InvalidValue)
            // A malformed answer is the client's mistake, which the model cannot correct.
            && error.member() != Some(super::ask::ANSWERS)
        {
            self.job.fail_tool(error);
        } else {
            self.job.refuse_for(error);
        }
    }
}

/// `rotate_left` by three reversals, which is a tenth of the standard one's code and cannot panic.
pub(super) fn rotate_left(bytes: &mut [u8], count: usize) {
    let (front, back) = bytes.halves_mut(count);
    if !front.is_empty() {
        reverse(front);
        reverse(back);
        reverse(bytes);
    }
}

/// The standard one keeps a bounds check in a build for size.
fn reverse(mut bytes: &mut [u8]) {
    while let [first, middle @ .., last] = bytes {
        core::mem::swap(first, last);
        bytes = middle;
    }
}

impl<S> core::fmt::Debug for Call<'_, S> {
    fn fmt(&self, formatter: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        formatter
            .debug_struct("Call")
            .field("arguments", &self.brief.arguments)
            .finish_non_exhaustive()
    }
}
