//! Finds the members of the envelope while the scanner passes them.

use core::ops::Range;

use super::judgement::judge;
use super::message::Parts;
use super::{Fault, FaultKind, Id, Message, Request, Response, Shape};
use crate::bytes::Clamped;
use crate::json::{Object, Value};
use crate::scan::{Boundary, Excerpt, Expect, Scanner, Watch};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Member {
    Jsonrpc,
    Id,
    Method,
    Params,
    Result,
    Error,
}

impl Member {
    const ALL: [Self; 6] =
        [Self::Jsonrpc, Self::Id, Self::Method, Self::Params, Self::Result, Self::Error];
    const NAMES: [&str; 6] = ["jsonrpc", "id", "method", "params", "result", "error"];

    /// `key` is a validated string, with its quotes.
    #[inline(always)]
    fn named(key: &[u8]) -> Option<Self> {
        let is_plainly = |name: &&str| matches!(key, [_, text @ .., _] if text == name.as_bytes());
        let plain =
            Self::NAMES.iter().position(|name| !cfg!(feature = "small") && is_plainly(name));
        plain.map_or_else(|| Self::spelt(Value::stored(key)), Self::at)
    }

    #[cold]
    fn spelt(key: Value<'_>) -> Option<Self> {
        Self::at(Self::NAMES.iter().position(|name| key.spells(name))?)
    }

    fn at(index: usize) -> Option<Self> {
        Self::ALL.get(index).copied()
    }

    const fn bit(self) -> u8 {
        1 << self as u8
    }
}

/// The places of the envelope's members in a line.
#[derive(Clone, Debug, Default)]
#[repr(C)]
pub(crate) struct Envelope {
    /// The member whose value is next, or is being scanned.
    current: Option<Member>,
    /// Sets of [`Member::bit`]: those whose key was seen, whose value has ended, seen twice.
    named: u8,
    ended: u8,
    repeated: u8,
    /// Whether the bytes being scanned are a top-level key or the id.
    needs_text: bool,
    /// Where the top-level key or value that is being scanned began.
    start: usize,
    spans: [Range<usize>; 6],
}

impl Watch for Envelope {
    #[inline(always)]
    fn depth(&self) -> u8 {
        1
    }

    #[inline(always)]
    fn boundary(&mut self, boundary: Boundary, depth: u8, line: &[u8], at: usize) -> bool {
        if depth == 1 {
            self.note(boundary, line, at);
        }
        false
    }
}

impl Expect for Envelope {
    const FIXED: &str = r#""jsonrpc":"2.0","#;
    const KEYS: [&str; 5] =
        [r#""id":"#, r#""method":"#, r#""params":"#, r#""result":"#, r#""jsonrpc":"#];

    #[inline(always)]
    fn fixed(&mut self, at: usize) {
        self.count(Member::Jsonrpc);
        self.place(Member::Jsonrpc, at + r#""jsonrpc":"#.len()..at + Self::FIXED.len() - 1);
    }

    #[inline(always)]
    fn key(&mut self, index: usize) {
        let members = [Member::Id, Member::Method, Member::Params, Member::Result, Member::Jsonrpc];
        self.name(members.get(index).copied());
    }

    #[inline(always)]
    fn value(&mut self, span: Range<usize>) {
        self.end_value(span);
    }
}

/// Following a line.
impl Envelope {
    #[inline]
    pub(crate) fn reset(&mut self) {
        (self.named, self.ended, self.repeated) = (0, 0, 0);
        (self.current, self.needs_text) = (None, false);
    }

    /// Takes the boundary of a top-level key or value.
    #[cfg_attr(not(feature = "small"), inline(always))]
    pub(crate) fn note(&mut self, boundary: Boundary, line: &[u8], at: usize) {
        let (start, is_whole) = (self.start, self.needs_text);
        (self.start, self.needs_text) = (at, false);
        match boundary {
            Boundary::KeyStart => self.needs_text = true,
            Boundary::ValueStart => self.needs_text = self.current == Some(Member::Id),
            Boundary::KeyEnd if is_whole => self.name(Member::named(line.within(start..at))),
            Boundary::KeyEnd => {}
            Boundary::ValueEnd => self.end_value(start..at),
        }
    }

    #[cfg_attr(not(feature = "small"), inline(always))]
    fn name(&mut self, member: Option<Member>) {
        self.current = member;
        if let Some(member) = member {
            self.count(member);
            self.ended &= !member.bit();
        }
    }

    #[inline(always)]
    fn count(&mut self, member: Member) {
        self.repeated |= self.named & member.bit();
        self.named |= member.bit();
    }

    #[cfg_attr(not(feature = "small"), inline(always))]
    fn end_value(&mut self, span: Range<usize>) {
        if let Some(member) = self.current.take() {
            self.place(member, span);
        }
    }

    #[inline(always)]
    fn place(&mut self, member: Member, span: Range<usize>) {
        if let Some(slot) = self.spans.get_mut(member as usize) {
            *slot = span;
            self.ended |= member.bit();
        }
    }

    #[inline]
    pub(super) fn span(&self, member: Member) -> Option<Range<usize>> {
        self.spans.get(member as usize).filter(|_| self.ended & member.bit() != 0).cloned()
    }

    /// The member whose value is next, or is being scanned.
    pub(crate) fn current(&self) -> Option<Member> {
        self.current
    }

    /// Whether the id has begun, or has ended.
    pub(crate) fn has_reached_id(&self) -> bool {
        self.has(Member::Id)
    }

    /// Drops from a full `line` all but the id and a key or id being scanned, and returns the new
    /// length. Only [`fault`](Self::fault) makes sense afterwards.
    pub(crate) fn keep_only_id(&mut self, line: &mut [u8]) -> usize {
        let id = self.span(Member::Id).unwrap_or_default();
        let (start, length) = (self.start, line.shift_down(id, 0));
        let [_, id, ..] = &mut self.spans;
        *id = 0..length;
        self.start = length;
        if self.needs_text && start > length {
            return line.shift_down(start..line.len(), length);
        }
        // Text that has the buffer to itself, and still lacks room, is lost.
        if core::mem::take(&mut self.needs_text) {
            self.current = None;
        }
        length
    }
}

/// What a line has shown.
impl Envelope {
    /// The member, or [`Value::ABSENT`].
    #[inline]
    pub(super) fn value<'a>(&self, member: Member, line: Excerpt<'a>) -> Value<'a> {
        Value::new(line.within(self.span(member).unwrap_or_default()))
    }

    pub(super) fn has(&self, member: Member) -> bool {
        self.named & member.bit() != 0
    }

    /// Whether it has a member that other JSON is unlikely to have.
    pub(super) fn is_message_like(&self) -> bool {
        self.named & !(Member::Id.bit() | Member::Params.bit()) != 0
    }

    pub(super) fn first_repeated(&self) -> Option<Member> {
        Member::at(self.repeated.trailing_zeros() as usize)
    }

    /// A fault with what the line had shown.
    #[cold]
    pub(crate) fn fault<'a>(&self, kind: FaultKind, offset: usize, line: &'a [u8]) -> Fault<'a> {
        // A line that breaks off after `jsonrpc` and `id` may yet have been a request.
        let is_bare_response = self.has(Member::Jsonrpc) && !kind.is_invalid_json();
        let shape = match self.has(Member::Method) {
            true if self.has(Member::Id) => Shape::Request,
            false if self.has(Member::Result) || self.has(Member::Error) => Shape::Response,
            false if is_bare_response && !self.has(Member::Params) => Shape::Response,
            _ => Shape::Other,
        };
        let id = Id::of(Value::stored(line.within(self.span(Member::Id).unwrap_or_default())));
        Fault {
            kind,
            is_unexplained: false,
            is_batch: false,
            shape,
            offset,
            length: line.len(),
            id,
            text: line,
        }
    }

    /// A short cut for a request or a result with no quirk.
    #[inline(always)]
    fn usual_message<'a>(&self, line: Excerpt<'a>) -> Option<Message<'a>> {
        const RESPONSE: u8 = Member::Jsonrpc.bit() | Member::Id.bit() | Member::Result.bit();
        const REQUEST: u8 =
            Member::Jsonrpc.bit() | Member::Id.bit() | Member::Method.bit() | Member::Params.bit();
        let value = |member| line.get(self.spans.get(member as usize)?.clone()).map(Value::new);
        if cfg!(feature = "small")
            || !matches!(
                (self.named, self.repeated, line.bytes()),
                (REQUEST | RESPONSE, 0, [b'{', .., b'}'])
            )
            || value(Member::Jsonrpc)?.bytes() != br#""2.0""#
        {
            return None;
        }
        let parts = Parts { id: Id::of(value(Member::Id)?)?.0, ..Parts::of(Value::new(line)) };
        if self.named == RESPONSE {
            return Some(Message::Response(Response(Parts {
                body: value(Member::Result)?,
                ..parts
            })));
        }
        let head = value(Member::Method).filter(|method| method.first() == b'"')?;
        let body = Object::of(value(Member::Params)?)?.as_value();
        Some(Message::Request(Request(Parts { head, body, ..parts })))
    }

    /// The message in `line`, which is valid JSON.
    #[cfg_attr(not(feature = "small"), inline(always))]
    pub(crate) fn message<'a>(&self, line: Excerpt<'a>) -> Result<Message<'a>, Fault<'a>> {
        self.message_into(line, |item| item)
    }

    /// Wraps the [`message`](Self::message) in each branch, which saves copying it afterwards.
    #[inline(always)]
    pub(crate) fn message_into<'a, T>(
        &self,
        line: Excerpt<'a>,
        wrap: impl FnOnce(Result<Message<'a>, Fault<'a>>) -> T,
    ) -> T {
        match self.usual_message(line) {
            Some(message) => wrap(Ok(message)),
            None => wrap(judge(self, line)),
        }
    }

    /// Judges one item of a batch, where another batch is no message.
    pub(crate) fn of_item(item: Value<'_>) -> Result<Message<'_>, Fault<'_>> {
        let mut envelope = Self::default();
        let line = item.bytes();
        if item.first() != b'{' {
            return Err(envelope.fault(FaultKind::NotAMessage, 0, line));
        }
        let mut children = item.children();
        while let (Some(key), Some(member)) = (children.next(), children.next()) {
            envelope.name(Member::spelt(key));
            envelope.end_value(line.place_of(member.bytes()));
        }
        envelope.message(item.excerpt())
    }

    /// Scans and judges a whole text, in which line feeds are white space.
    pub(super) fn parse(text: &[u8]) -> Result<Message<'_>, Fault<'_>> {
        let (mut scanner, mut envelope) = (Scanner::at_line_start(), Self::default());
        match scanner.run_to_end(text, &mut envelope) {
            Ok(line) => envelope.message(line),
            Err((syntax, at)) => Err(envelope.fault(FaultKind::InvalidJson(syntax), at, text)),
        }
    }
}
