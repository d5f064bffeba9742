//! JSON as the C library gets it back: bytes that were valid once, and may be anything now.
//!
//! What is validated again becomes a view. What is not stays bytes, and is only ever cut within
//! its bounds.

use super::cursor::take_span;
pub use super::unescaped::copy_unescaped;
use super::walk::scalar_end;
use super::{Guide, Kind, STUB, Str, Value};
use crate::error::Result;
use crate::scan::{self, Entry, Place, Tag};

/// A key or a value that is not validated again, with its index if it has one.
#[derive(Clone, Copy, Default)]
pub struct Span<'a> {
    /// The JSON text.
    pub bytes: &'a [u8],
    /// Empty if there is none.
    pub index: &'a [Entry],
}

/// What an index says of one key or value.
#[derive(Clone, Copy)]
pub struct Part<'a> {
    /// The JSON text.
    pub bytes: &'a [u8],
    /// How many entries it has, its own included.
    pub entries: usize,
    /// C's `mcpline_kind`.
    pub kind: u8,
    /// Whether it is a string that has escapes.
    pub has_escapes: bool,
}

impl<'a> Span<'a> {
    /// The text and the index of `value`.
    #[inline(always)]
    pub fn of(value: Value<'a>) -> Self {
        Self { bytes: value.bytes(), index: value.guide().index().unwrap_or_default() }
    }

    /// Validates `text`, and indexes it if `memory` has the room.
    pub fn parse(text: &'a [u8], memory: &'a mut [u8]) -> Result<Self> {
        Value::try_index(text, memory).map_or_else(|| crate::foreign::value(text), Ok).map(Self::of)
    }

    /// The type of the value, unless there are no bytes.
    #[inline(always)]
    pub fn kind(self) -> Option<Kind> {
        self.bytes.first().copied().map(Kind::starting_with)
    }

    /// What lies between the first and the last byte. An object or an array is then a list, from
    /// which [`take`](Self::take) takes.
    #[inline(always)]
    pub fn inside(self) -> Self {
        let bytes = if let [_, inside @ .., _] = self.bytes { inside } else { &[] };
        Self { bytes, index: if let [_, inside @ .., _] = self.index { inside } else { &[] } }
    }

    /// For a string, whether it has escapes.
    #[inline(always)]
    pub fn has_escapes(self) -> bool {
        Guide::of_index(self.index).has_escapes().unwrap_or_else(|| scan::has_backslash(self.bytes))
    }

    /// The key or value that `entry` stands for, which lies in this one's text.
    #[inline(always)]
    pub fn part(self, entry: &Entry) -> Option<Part<'a>> {
        let place = Place::of(entry);
        let bytes = self.bytes.get(place.within(self.bytes))?;
        Some(Part {
            bytes,
            entries: place.entries(),
            kind: place.tag & 7,
            has_escapes: place.has_escapes(),
        })
    }

    /// Takes the next key or value of a list.
    #[inline(always)]
    pub fn take(&mut self) -> Option<Self> {
        let Some(entry) = self.index.first().filter(|_| scan::HAS_INDEX) else {
            return take_span(&mut self.bytes).map(|bytes| Self { bytes, index: &[] });
        };
        let Part { bytes, entries, .. } = self.part(entry)?;
        let index;
        (index, self.index) = self.index.split_at_checked(entries.max(1))?;
        if self.index.is_empty() {
            self.bytes = &[];
        }
        Some(Self { bytes, index })
    }

    /// Takes up to `count` steps of a [`Walk`](super::Walk). The kind of a closing bracket is zero.
    #[inline(always)]
    pub fn walk(&mut self, count: usize, mut visit: impl FnMut(Part<'a>)) {
        if self.index.is_empty() || !scan::HAS_INDEX {
            return core::iter::from_fn(|| self.take_token()).take(count).for_each(visit);
        }
        let (taken, later) = self.index.split_at_checked(count).unwrap_or((self.index, &[]));
        for entry in taken {
            let Some(part) = self.part(entry) else { return *self = Self::default() };
            visit(part);
        }
        *self = if later.is_empty() { Self::default() } else { Self { index: later, ..*self } };
    }

    /// Takes a bracket, a key, or a value that holds no others, with no index.
    #[inline(never)]
    fn take_token(&mut self) -> Option<Part<'a>> {
        let rest = self.bytes.get(self.bytes.iter().position(|byte| !scan::is_gap(byte))?..)?;
        let (length, kind) = match *rest.first()? {
            b'"' => (scan::string_end(rest, 1), Tag::STRING),
            b'{' => (1, Tag::OBJECT),
            b'[' => (1, Tag::ARRAY),
            b'}' | b']' => (1, Tag::END),
            STUB => (1, Tag::SPILLED),
            b'n' => (scalar_end(rest), Tag::NULL),
            b't' | b'f' => (scalar_end(rest), Tag::BOOL),
            _ => (scalar_end(rest), Tag::NUMBER),
        };
        let bytes;
        (bytes, self.bytes) = rest.split_at_checked(length)?;
        Some(Part { bytes, entries: 0, kind, has_escapes: scan::has_backslash(bytes) })
    }

    /// For a string, whether it says `text`.
    #[inline]
    pub fn spells(self, text: &str) -> bool {
        if self.has_escapes() {
            Str::parse_content(self.inside().bytes).is_ok_and(|it| it == text)
        } else {
            self.inside().bytes == text.as_bytes()
        }
    }

    /// For a string, [`Str::unescape_into`], which gives the length. Its bytes are taken as they
    /// are.
    pub fn unescape_into(self, buffer: &mut [u8]) -> Result<usize> {
        copy_unescaped(self.inside().bytes, self.has_escapes(), buffer)
    }
}

/// A short cut for validating `json` as a string. Gives its content, and whether that has escapes.
#[inline(always)]
pub fn usual_string(json: &[u8]) -> Option<(&[u8], bool)> {
    let [b'"', content @ .., b'"'] = json else { return None };
    if scan::is_short_and_plain(content) {
        return Some((content, false));
    }
    Value::try_index(json, &mut [0; size_of::<Entry>()])?
        .guide()
        .has_escapes()
        .map(|it| (content, it))
}

/// A short cut for taking and validating a key that is plain ASCII, and its colon, from the front
/// of `members`. Gives its content.
#[inline(always)]
pub fn take_plain_key<'a>(members: &mut &'a [u8]) -> Option<&'a [u8]> {
    let ([b',', b'"', rest @ ..] | [b'"', rest @ ..]) = *members else { return None };
    let (key, [_, b':', rest @ ..]) = rest.split_at_checked(scan::short_plain_string(rest)?)?
    else {
        return None;
    };
    *members = rest;
    Some(key)
}
