//! One validated value.

use core::fmt;

use super::cursor::{Cursor, take_span};
use super::{FromJson, Guide, Items, Str};
use crate::bytes::Clamped;
use crate::error::{Error, ErrorKind, Result, error};
use crate::scan::{self, Boundary, Excerpt, Scanner, Watch, is_blank};

/// The byte that stands for a spilled value. JSON has no place for it, so no peer can forge one.
pub(crate) const STUB: u8 = 0x01;

/// The type of a [`Value`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "JSON's own names")]
#[non_exhaustive]
pub enum Kind {
    Null,
    Bool,
    Number,
    String,
    Array,
    Object,
    /// A value that was taken out of a long message by a [`Spill`](crate::frame::Spill).
    Spilled,
}

impl Kind {
    #[cfg_attr(not(feature = "small"), inline)]
    pub(crate) fn starting_with(byte: u8) -> Self {
        // Most values are strings, and a test for one lets the caller's own tests be folded in.
        if !cfg!(feature = "small") && byte == b'"' {
            return Self::String;
        }
        match byte {
            b'"' => Self::String,
            b'{' => Self::Object,
            b'[' => Self::Array,
            b't' | b'f' => Self::Bool,
            b'n' => Self::Null,
            STUB => Self::Spilled,
            _ => Self::Number,
        }
    }
}

/// Identifies a value that a [`Spill`](crate::frame::Spill) took out of a message. The stubs of one
/// message compare in the order in which their values stood.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Stub(usize);

impl Stub {
    /// A stub never moves within its buffer, so its address tells it from the others.
    pub(crate) fn at(bytes: &[u8]) -> Self {
        Self(bytes.as_ptr().addr())
    }
}

impl Error {
    /// For [`ErrorKind::Spilled`], the value that was asked for.
    pub fn stub(&self) -> Option<Stub> {
        self.number_of(ErrorKind::Spilled).map(Stub)
    }

    pub(crate) fn spilled(stub: Stub) -> Self {
        error!(Spilled, "the value did not fit in the line buffer").with_number(stub.0)
    }
}

/// A view of one JSON value: a reference to its text, which has been validated. Use
/// [`read`](Self::read) to get at its content.
#[derive(Clone, Copy)]
pub struct Value<'a> {
    text: Excerpt<'a>,
    guide: Guide<'a>,
}

impl<'a> Value<'a> {
    /// Stands for a member that is not there, and reads as `null`. It never leaves the crate.
    pub(crate) const ABSENT: Self = Self::constant("");

    /// `validated` is exactly one value, with no white space around it.
    #[inline]
    pub(crate) const fn new(validated: Excerpt<'a>) -> Self {
        Self::guided(validated, Guide::NONE)
    }

    #[inline]
    pub(crate) const fn guided(validated: Excerpt<'a>, guide: Guide<'a>) -> Self {
        Self { text: validated, guide }
    }

    /// `validated` is one value, with perhaps a byte-order mark and white space around it.
    #[cfg_attr(feature = "small", inline(never))]
    pub(crate) fn trimmed(validated: Excerpt<'a>) -> Self {
        Self::new(validated.trimmed())
    }

    /// `json` is exactly one value, with no white space around it.
    #[inline(always)]
    pub(crate) const fn constant(json: &'a str) -> Self {
        Self::new(Excerpt::of(json))
    }

    /// A value that the crate has written or copied to memory. Only its UTF-8 is checked again,
    /// and if that fails it is [`ABSENT`](Self::ABSENT).
    #[inline]
    pub(crate) fn stored(bytes: &'a [u8]) -> Self {
        Self::new(Excerpt::checked(bytes))
    }

    /// Takes the first of the keys and values in `list`, as [`stored`](Self::stored) does. The
    /// time does not depend on how many follow.
    pub(crate) fn take_stored(list: &mut &'a [u8]) -> Option<Self> {
        take_span(list).map(Self::stored)
    }

    /// Validates `text` as one JSON value. It may span lines.
    pub fn parse(text: &'a (impl AsRef<[u8]> + ?Sized)) -> Result<Self> {
        Self::validate(text.as_ref())
    }

    /// The same value with an index of its keys and values, so that reading them searches no text.
    ///
    /// The index takes 12 bytes of `memory` for each key, value and closing bracket. If `memory` is
    /// too short, or the build has no vector code, the value is returned without an index: it reads
    /// the same, but no faster. Most messages from a [`Decoder`](crate::frame::Decoder) have an
    /// index already, and are returned unchanged.
    #[must_use]
    pub fn indexed(self, memory: &'a mut [u8]) -> Self {
        match self.guide.index() {
            Some(_) => self,
            None => Self::try_index(self.bytes(), memory).unwrap_or(self),
        }
    }

    /// Validates and indexes `text`, if it is one value and that is easy.
    #[inline]
    pub(crate) fn try_index(text: &'a [u8], memory: &'a mut [u8]) -> Option<Self> {
        let (value, count) =
            scan::index(text, memory).filter(|(it, _)| is_blank(text.after(it.len())))?;
        Some(Self::guided(value.trimmed(), Guide::of_index(memory.as_chunks().0.get(..count)?)))
    }

    fn validate(text: &'a [u8]) -> Result<Self> {
        if let Some(value) = scan::validate(text) {
            return Ok(Self::trimmed(value));
        }
        let scanned = Scanner::new().run_to_end(text, &mut Unwatched);
        scanned.map(Self::trimmed).map_err(|(syntax, at)| syntax.at(at))
    }

    /// The value's type.
    #[inline]
    pub fn kind(self) -> Kind {
        Kind::starting_with(self.first())
    }

    /// Whether this is `null`.
    #[inline]
    pub fn is_null(self) -> bool {
        self.first() == b'n'
    }

    /// Reads the value as a `T`. Nothing is coerced: `"1"` is no number, and `1.5` no integer.
    #[inline]
    pub fn read<T: FromJson<'a>>(self) -> Result<T> {
        T::from_json(self)
    }

    /// The source text. Where a value within was spilled, the byte 0x01 stands in its place.
    #[inline]
    pub fn as_json(self) -> &'a str {
        self.text.as_str()
    }

    /// Which spilled value this stands for, if it is one.
    pub fn stub(self) -> Option<Stub> {
        (self.first() == STUB).then(|| Stub::at(self.bytes()))
    }

    #[inline]
    pub(crate) fn bytes(self) -> &'a [u8] {
        self.text.bytes()
    }

    #[inline]
    pub(crate) fn excerpt(self) -> Excerpt<'a> {
        self.text
    }

    #[inline(always)]
    pub(crate) fn guide(self) -> Guide<'a> {
        self.guide
    }

    /// What lies between the first and the last byte.
    #[inline(always)]
    pub(super) fn inside(self) -> Cursor<'a> {
        Cursor { rest: self.text.inside(), guide: self.guide.inside() }
    }

    /// The items of an array, or the keys and values of an object in turn.
    #[cfg_attr(not(feature = "small"), inline)]
    #[cfg_attr(feature = "small", inline(never))]
    pub(crate) fn children(self) -> Items<'a> {
        Items(self.inside())
    }

    /// The last member named `key`, if this is an object that has one, and else
    /// [`ABSENT`](Self::ABSENT).
    #[cfg_attr(feature = "small", inline(never))]
    pub(crate) fn member(self, key: &str) -> Self {
        let (mut children, mut found) = (self.children(), Self::ABSENT);
        if self.first() == b'{' {
            while let Some(name) = children.next() {
                let is_wanted = name.spells(key);
                found = children.next().filter(|_| is_wanted).unwrap_or(found);
            }
        }
        found
    }

    /// Whether this is an object that has a member named `key`.
    #[inline]
    pub(crate) fn has(self, key: &str) -> bool {
        self.member(key).is_present()
    }

    #[inline]
    pub(crate) fn is_present(self) -> bool {
        !self.bytes().is_empty()
    }

    /// Whether this is a string that says `text`.
    #[cfg_attr(not(feature = "small"), inline(always))]
    #[cfg_attr(feature = "small", inline(never))]
    pub(crate) fn spells(self, text: &str) -> bool {
        self.first() == b'"' && Str::inside(self) == Str::new(text)
    }

    #[inline]
    pub(crate) fn first(self) -> u8 {
        self.bytes().first().copied().unwrap_or(b'n')
    }

    /// The error for a value of another type: `wrong_type`, unless the value was spilled.
    #[cold]
    pub(crate) fn mismatch(self, wrong_type: Error) -> Error {
        self.stub().map_or(wrong_type, Error::spilled)
    }
}

impl fmt::Display for Value<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.as_json())
    }
}

impl fmt::Debug for Value<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

pub(crate) struct Unwatched;

impl Watch for Unwatched {
    fn depth(&self) -> u8 {
        0
    }

    fn boundary(&mut self, _: Boundary, _: u8, _: &[u8], _: usize) -> bool {
        false
    }
}
