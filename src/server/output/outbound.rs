//! The one message that a server is sending.

use core::ops::Range;

use super::list::Page;
use super::pieces::Pieces;
use super::reply::Draft;
use crate::bytes::Clamped;
use crate::error::Error;
use crate::json::Writer;
use crate::mcp::Revision;
use crate::rpc::{Id, KeptId};
use crate::server::params::Flaw;
use crate::server::state::{Entry, State};
use crate::session::template::{Template, Values, template};
use crate::session::{ERROR, Problem, Target};

/// Writes the `<body>` of a template, the same on every call.
pub(in crate::server) type Render = fn(&RenderContext<'_, '_>, &mut Writer<'_>);

/// A stretch of a message that is written from one template.
pub(in crate::server) struct Part {
    pub(super) template: Template,
    pub(super) body: Render,
    /// Sets up the part that follows, if the message goes on.
    pub(super) next: Option<fn(&mut Outbound, &State<'_>)>,
}

impl Part {
    pub(in crate::server) const ERROR: &Self = &Self::fixed(ERROR);

    /// An `isError` result, which says its problem's cause or its `<body>`.
    pub(in crate::server) const TOOL_ERROR: Self = Self::fixed(template!(
        r#"<result>"content":[{"type":"text","text":"<cause><body>"}],"isError":true"#,
        "<result-type><meta>}}",
    ));

    /// A last part whose template has no `<body>`.
    pub(in crate::server) const fn fixed(template: Template) -> Self {
        Self::new(template, |_, _| {})
    }

    /// A last part.
    pub(in crate::server) const fn new(template: Template, body: Render) -> Self {
        Self { template, body, next: None }
    }

    /// A part that is all `<body>`.
    pub(in crate::server) const fn of_body(body: Render) -> Self {
        Self::new(template!("<body>"), body)
    }

    pub(in crate::server) const fn with_body(self, body: Render) -> Self {
        Self { body, ..self }
    }

    pub(in crate::server) const fn then(self, next: fn(&mut Outbound, &State<'_>)) -> Self {
        Self { next: Some(next), ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::server) enum Stage {
    /// There is no message.
    Idle,
    /// None of it is in the buffer.
    Ready,
    FirstPart,
    LaterPart,
}

/// What the parts of a message are written from.
pub(in crate::server) enum Content {
    None,
    Problem(Problem),
    /// What is wrong with the arguments for the message's target.
    Complaint(Flaw),
    /// What a handler has written.
    Reply(Draft),
    Page(Page),
    /// The progress of the call in a slot.
    Progress {
        slot: usize,
    },
    /// News for one subscription: of the URI at a place among its own, if of any.
    Subscription {
        index: usize,
        uri: usize,
    },
    /// A request for the client's input, which lies at an offset in a slot's notes.
    InputRequest {
        id: u32,
        slot: usize,
        offset: u32,
    },
    /// The id of such a request, whose answer is no longer wanted.
    Withdrawal(u32),
}

/// Where the rest of a reply's streamed string is.
pub(in crate::server) enum Source {
    None,
    /// With the handler's reader.
    Reader(Offset),
    /// In memory: in a constant if there is one, and else in the request's line.
    Memory(Option<&'static [u8]>, Range<usize>),
    /// With the handler's function that writes a structured result piece by piece.
    Pieces(Pieces),
}

/// How many bytes a reader has given. Aligned as a `u64`, it would put padding all through a server
/// on a 32-bit target.
#[derive(Clone, Copy)]
#[repr(Rust, packed(4))]
pub(in crate::server) struct Offset(pub(super) u64);

impl Source {
    pub(in crate::server) const READER: Self = Self::Reader(Offset(0));
}

/// The small fields come first, where a Cortex-M reaches them with shorter instructions.
#[repr(C)]
pub(in crate::server) struct Outbound {
    pub(in crate::server) stage: Stage,
    pub(in crate::server) revision: Revision,
    /// Whether it answers a request, so that a failure must be answered with an error.
    pub(in crate::server) is_reply: bool,
    pub(in crate::server) part: &'static Part,
    pub(in crate::server) target: Target,
    /// Places in the request's line: an id too long to copy, and text that the message repeats.
    long_id: Range<usize>,
    pub(in crate::server) quote: Range<usize>,
    pub(in crate::server) source: Source,
    pub(in crate::server) content: Content,
    /// A reply's id, or a notification's token or subscription.
    pub(in crate::server) id: KeptId,
}

impl Outbound {
    pub(super) fn new() -> Self {
        Self {
            stage: Stage::Idle,
            revision: Revision::NEWEST,
            is_reply: false,
            part: Part::ERROR,
            target: Target::NONE,
            long_id: 0..0,
            quote: 0..0,
            source: Source::None,
            content: Content::None,
            id: KeptId::none(),
        }
    }

    /// Says which request the next message answers. An id too long to copy must lie in `line`.
    pub(in crate::server) fn address(
        &mut self,
        id: Option<Id<'_>>,
        revision: Revision,
        line: &[u8],
    ) {
        self.long_id = if self.id.set(id) { 0..0 } else { line.place_of(Id::text_of(id)) };
        (self.revision, self.is_reply, self.content) = (revision, true, Content::None);
        self.forget_request();
    }

    /// Lets go of the request's text, and of any stream.
    pub(in crate::server) fn forget_request(&mut self) {
        (self.quote, self.source) = (0..0, Source::None);
    }

    pub(in crate::server) fn start(&mut self, part: &'static Part) {
        (self.stage, self.part) = (Stage::Ready, part);
    }

    /// Starts a message that answers no request. `id` is a token or a subscription's id.
    pub(in crate::server) fn start_notice(&mut self, id: Option<Id<'_>>, part: &'static Part) {
        self.address(id, Revision::NEWEST, &[]);
        self.is_reply = false;
        self.start(part);
    }

    /// Answers with a JSON-RPC error.
    #[inline(never)]
    pub(in crate::server) fn refuse(&mut self, problem: &Problem) {
        self.content = Content::Problem(*problem);
        self.forget_request();
        self.start(Part::ERROR);
    }

    /// [`refuse`](Self::refuse), with the code that the error's kind calls for.
    pub(in crate::server) fn refuse_for(&mut self, error: &Error) {
        self.refuse(&Problem::of_error(error));
    }

    /// Answers a tool call with an `isError` result.
    pub(in crate::server) fn fail_tool(&mut self, error: &Error) {
        self.refuse_for(error);
        self.part = &Part::TOOL_ERROR;
    }

    pub(in crate::server) fn is_active(&self) -> bool {
        self.stage != Stage::Idle
    }

    /// Whether the application is still to give some of it, which may take for ever.
    pub(in crate::server) fn is_streaming(&self) -> bool {
        self.is_active() && !matches!(self.source, Source::None)
    }

    /// Whether the request's line must stay in its buffer.
    pub(in crate::server) fn needs_line(&self) -> bool {
        let streams_line = matches!(self.source, Source::Memory(None, _));
        self.is_active() && (!self.long_id.is_empty() || !self.quote.is_empty() || streams_line)
    }

    pub(in crate::server) fn has_long_id(&self) -> bool {
        !self.long_id.is_empty()
    }

    /// The JSON text of the id, or nothing.
    pub(in crate::server) fn id<'i>(&'i self, line: &'i [u8]) -> &'i [u8] {
        if self.long_id.is_empty() { self.id.text() } else { line.within(self.long_id.clone()) }
    }
}

/// All that a `<body>` is written from.
pub(in crate::server) struct RenderContext<'r, 'a> {
    pub(in crate::server) message: &'r Outbound,
    pub(in crate::server) state: &'r State<'a>,
    pub(in crate::server) values: &'r Values<'r>,
    /// Bytes that were set aside at the back of the output buffer, such as what a handler wrote.
    pub(in crate::server) held: &'r [u8],
}

impl<'a> RenderContext<'_, 'a> {
    /// The tool, resource or prompt that the message is about.
    pub(in crate::server) fn entry(&self) -> Entry<'a> {
        self.state.offer.entry(self.message.target)
    }

    /// Writes what is wrong with the arguments, as the content of a string.
    pub(in crate::server) fn put_complaint(&self, json: &mut Writer<'_>) {
        if let Content::Complaint(flaw) = &self.message.content {
            flaw.put(json, &self.entry().params());
        }
    }
}
