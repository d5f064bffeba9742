//! The one message that a server is writing.
//!
//! A job borrows nothing. It holds a function that writes its current part, and the few numbers
//! that the function needs; the function runs again for each window of the output buffer.

use core::ops::Range;

use super::content::Origin;
use super::desk::Desk;
use super::draft::Draft;
use super::frame::Frame;
use super::item::TEXT_OPENING;
use super::list::Listing;
use crate::bytes::Clamped;
use crate::error::Error;
use crate::json::{Str, Writer};
use crate::mcp::Revision;
use crate::rpc::{Id, OwnedId};
use crate::session::{Problem, Purpose, Refusal, Wording, put_response_head};

/// A member of a result, up to the server's description of itself.
pub(super) const SERVER_INFO_OPENING: &[u8] = br#""_meta":{"io.modelcontextprotocol/serverInfo":"#;

/// Writes one part of a message, the same on every call.
pub(super) type Render<S> = fn(&Scene<'_, '_, S>, &mut Writer<'_>);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Progression {
    /// There is no job.
    Idle,
    /// None of it is in the encoder.
    Ready,
    FirstPart,
    LaterPart,
}

#[repr(C)]
pub(super) struct Job<S> {
    pub(super) progression: Progression,
    pub(super) revision: Revision,
    /// Whether a failure must be answered with an error.
    pub(super) is_reply: bool,
    pub(super) render: Render<S>,
    pub(super) draft: Draft,
    /// Sets up the next part, if there is one.
    pub(super) then: Option<fn(&mut Desk<'_, S>)>,
    /// A place in a table, and a number whose meaning is the renderer's.
    pub(super) entry: usize,
    pub(super) count: usize,
    pub(super) listing: Option<fn() -> Listing<S>>,
    /// Places in the request's line: an id too long to copy, and other text that is repeated.
    pub(super) long_id: Range<usize>,
    pub(super) quote: Range<usize>,
    pub(super) origin: Origin<S>,
    pub(super) problem: Problem,
    /// A reply's id, or a notification's token or subscription.
    pub(super) id: OwnedId,
}

impl<S> Job<S> {
    pub(super) fn new() -> Self {
        Self {
            progression: Progression::Idle,
            render: |_, _| {},
            then: None,
            revision: Revision::NEWEST,
            is_reply: false,
            id: OwnedId::none(),
            long_id: 0..0,
            quote: 0..0,
            problem: Problem::Worded(Wording::ID_IN_FLIGHT),
            entry: 0,
            count: 0,
            listing: None,
            draft: Draft::of(Purpose::Tool, &Frame::TOOL),
            origin: Origin::None,
        }
    }

    /// Says whom the next job is for, and whether the id was short enough to copy.
    #[inline(never)]
    pub(super) fn address(&mut self, id: Option<Id<'_>>, revision: Revision) -> bool {
        (self.long_id, self.quote) = (0..0, 0..0);
        (self.revision, self.is_reply, self.origin) = (revision, true, Origin::None);
        self.id.set(id)
    }

    /// [`address`](Self::address), for an id of any length that lies in `line`.
    pub(super) fn address_from(&mut self, line: &[u8], id: Option<Id<'_>>) {
        if !self.address(id, Revision::NEWEST_LEGACY) {
            self.long_id = line.place_of(id.map_or(&[], |id| id.as_value().bytes()));
        }
    }

    pub(super) fn start(&mut self, render: Render<S>) {
        (self.progression, self.render, self.then) = (Progression::Ready, render, None);
    }

    pub(super) fn start_notice(
        &mut self,
        id: Option<Id<'_>>,
        revision: Revision,
        render: Render<S>,
    ) {
        self.address(id, revision);
        self.is_reply = false;
        self.start(render);
    }

    pub(super) fn answer_empty(&mut self) {
        self.start(|scene, json| {
            scene.put_result_head(json);
            json.put_opening(b"");
            scene.put_result_tail(json, Extras::ALWAYS);
        });
    }

    /// Answers with a JSON-RPC error.
    #[inline(always)]
    pub(super) fn refuse(&mut self, problem: Problem) {
        self.problem = problem;
        self.start_refusal();
    }

    /// [`refuse`](Self::refuse), for the commonest kind of problem.
    #[inline(never)]
    pub(super) fn refuse_for(&mut self, error: &Error) {
        self.refuse(Problem::Error(*error));
    }

    #[inline(never)]
    fn start_refusal(&mut self) {
        (self.quote, self.origin) = (0..0, Origin::None);
        self.start(|scene, json| {
            let (id, problem, offered) =
                (scene.id(), scene.job().problem, scene.desk.session.offered());
            Refusal { id, problem, quote: scene.quote(), offered }.put(json);
        });
    }

    /// Answers with a JSON-RPC error that repeats `quote`, which lies in `line`.
    #[inline(always)]
    pub(super) fn refuse_quoting(
        &mut self,
        wording: &'static Wording,
        quote: Str<'_>,
        line: &[u8],
    ) {
        self.refuse(Problem::Worded(wording));
        self.quote = line.place_of(quote.source().0);
    }

    /// Answers a tool call with an `isError` result.
    pub(super) fn fail_tool(&mut self, error: &Error) {
        self.refuse_for(error);
        self.render = |scene, json| {
            scene.put_tool_error(json, |scene, json| scene.job().problem.put_message(json));
        };
    }

    pub(super) fn is_active(&self) -> bool {
        self.progression != Progression::Idle
    }

    /// Whether the request's line must stay in the decoder's buffer.
    pub(super) fn needs_line(&self) -> bool {
        let streams_line = matches!(self.origin, Origin::Memory(None, _));
        self.is_active() && (!self.long_id.is_empty() || !self.quote.is_empty() || streams_line)
    }
}

/// The members that the stateless revision adds to a result, as bits.
pub(super) struct Extras;

impl Extras {
    pub(super) const RESULT_TYPE: u8 = 1;
    pub(super) const META: u8 = 2;
    pub(super) const TTL: u8 = 4;
    pub(super) const SCOPE: u8 = 8;
    /// Takes the last two from the service, and not the cautious defaults.
    const FROM_SERVICE: u8 = 16;

    pub(super) const ALWAYS: u8 = Self::RESULT_TYPE | Self::META;
    pub(super) const UNCACHED: u8 = Self::ALWAYS | Self::TTL | Self::SCOPE;
    pub(super) const CACHED: u8 = Self::UNCACHED | Self::FROM_SERVICE;
}

/// All that a job is written from.
pub(super) struct Scene<'s, 'a, S> {
    pub(super) desk: &'s Desk<'a, S>,
    pub(super) line: &'s [u8],
    /// What a handler wrote.
    pub(super) held: &'s [u8],
}

impl<'s, S> Scene<'s, '_, S> {
    pub(super) fn job(&self) -> &'s Job<S> {
        &self.desk.job
    }

    pub(super) fn id(&self) -> Option<Id<'s>> {
        let Job { id, long_id, .. } = self.job();
        id.get().or_else(|| Id::copied(self.line.within(long_id.clone())))
    }

    pub(super) fn quote(&self) -> Str<'s> {
        Str::escaped(crate::scan::Excerpt::checked(self.line.within(self.job().quote.clone())))
    }

    pub(super) fn put_result_head(&self, json: &mut Writer<'_>) {
        put_response_head(json, self.id());
        json.put(br#""result":{"#);
    }

    /// Ends a result, which has members unless it has just been [opened](Writer::put_opening).
    pub(super) fn put_result_tail(&self, json: &mut Writer<'_>, extras: u8) {
        let service = self.desk.service;
        let extras = if self.job().revision.is_stateless() { extras } else { 0 };
        let from_service = extras & Extras::FROM_SERVICE != 0;
        if extras & Extras::RESULT_TYPE != 0 {
            json.put_member(br#""resultType":"complete""#);
        }
        if extras & Extras::TTL != 0 {
            json.put_member(br#""ttlMs":"#);
            json.put_unsigned(if from_service { service.ttl_ms.into() } else { 0 });
        }
        if extras & Extras::SCOPE != 0 {
            json.put_member(br#""cacheScope":"#);
            json.put_quoted(if from_service && service.is_public { "public" } else { "private" });
        }
        if extras & Extras::META != 0 {
            json.put_member(SERVER_INFO_OPENING);
            json.put(br#"{"name":"#);
            json.put_quoted(service.label.name);
            self.put_version(json);
            json.put_closing();
        }
        json.put(b"}}");
    }

    /// Ends the server's description of itself.
    pub(super) fn put_version(&self, json: &mut Writer<'_>) {
        json.put_key("version");
        json.put_quoted(self.desk.service.version);
        json.put_closing();
    }

    /// `message` writes the content of a string.
    pub(super) fn put_tool_error(&self, json: &mut Writer<'_>, message: Render<S>) {
        put_response_head(json, self.id());
        json.put(Frame::TOOL.opening);
        json.put(TEXT_OPENING);
        message(self, json);
        json.put(br#""}],"isError":true"#);
        self.put_result_tail(json, Extras::ALWAYS);
    }
}
