//! Request ids, which are also the form of progress tokens.

use core::fmt;

use crate::error::{Error, Result, cause};
use crate::json::{Form, FromJson, Number, Str, ToJson, Value, Writer};

/// The id of a request, or a progress token: a string or an integer. It is kept as the peer wrote
/// it, so that it is echoed byte for byte.
///
/// Ids are equal when their values are: `1` equals `1.0`, but not `"1"`.
#[derive(Clone, Copy)]
pub struct Id<'a>(pub(super) Value<'a>);

impl<'a> Id<'a> {
    #[cfg_attr(not(feature = "small"), inline(always))]
    #[cfg_attr(feature = "small", inline)]
    pub(crate) fn of(value: Value<'a>) -> Option<Self> {
        let is_counter =
            || matches!(value.bytes(), digits @ [_, ..] if digits.iter().all(u8::is_ascii_digit));
        let is_id = value.first() == b'"'
            || !cfg!(feature = "small") && is_counter()
            || Number::of(value).is_some_and(Number::is_integer);
        is_id.then_some(Self(value))
    }

    /// `value` is an id, or [`Value::ABSENT`].
    #[inline]
    pub(crate) fn known(value: Value<'a>) -> Option<Self> {
        value.is_present().then_some(Self(value))
    }

    /// `bytes` are a copy of an id, or none. See [`Value::stored`].
    pub(crate) fn copied(bytes: &'a [u8]) -> Option<Self> {
        Self::known(Value::stored(bytes))
    }

    /// The JSON text of an id, or nothing.
    #[inline]
    pub(crate) fn text_of(id: Option<Self>) -> &'a [u8] {
        id.map_or(&[], |id| id.0.bytes())
    }

    /// The id as it was written.
    #[inline]
    pub fn as_value(self) -> Value<'a> {
        self.0
    }

    /// The id as a number, even if it is a string of digits. Use it to match a response to a
    /// request that you numbered, because some peers answer `1` with `"1"`.
    pub fn as_counter(self) -> Option<u64> {
        let Some(text) = Str::of(self.0) else { return Number::of(self.0)?.as_u64() };
        let text = text.as_plain()?;
        let digits = text.as_bytes();
        let is_canonical = matches!(digits, [b'0'] | [b'1'..=b'9', ..]);
        (is_canonical && digits.iter().all(u8::is_ascii_digit))
            .then(|| Number::of(Value::constant(text))?.as_u64())?
    }
}

impl PartialEq<Id<'_>> for Id<'_> {
    fn eq(&self, other: &Id<'_>) -> bool {
        // As JSON text, a string keeps its quotes, and so differs from any number.
        Str::escaped(self.0.excerpt()) == Str::escaped(other.0.excerpt())
            || self.0.integer().is_some_and(|left| Some(left) == other.0.integer())
    }
}

impl Eq for Id<'_> {}

impl Form {
    pub(crate) const ID: &Self = &Self {
        accepts: |value| Id::of(value).is_some(),
        otherwise: cause!(WrongType, "expected a string or an integer"),
    };
}

impl<'a> FromJson<'a> for Id<'a> {
    fn from_json(value: Value<'a>) -> Result<Self> {
        Self::of(value).ok_or_else(|| value.mismatch(Error::new(Form::ID.otherwise)))
    }
}

impl ToJson for Id<'_> {
    fn to_json(&self, writer: &mut Writer<'_>) {
        writer.value(self.0);
    }
}

impl fmt::Display for Id<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

impl fmt::Debug for Id<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

/// A type that writes a string or an integer, and so can be the id of an
/// [`Outgoing`](super::Outgoing): a counter, a name, or the [`Id`] of the request being answered.
///
/// ```compile_fail,E0277
/// mcpline::rpc::Outgoing::request(&1.5, "ping");
/// ```
pub trait ToId: ToJson {}

macro_rules! ids {
    ($($type:ty),+) => { $(impl ToId for $type {})+ };
}

ids!(i8, i16, i32, i64, isize, u8, u16, u32, u64, usize, str, Str<'_>, Id<'_>);
#[cfg(feature = "std")]
ids!(std::string::String);

impl<T: ToId + ?Sized> ToId for &T {}

/// A copy of an [`Id`] that outlives its line, or of none.
#[derive(Clone, Debug, Default)]
pub(crate) struct KeptId(heapless::Vec<u8, { KeptId::CAPACITY }, u8>);

impl KeptId {
    /// 64 bytes and their quotes.
    const CAPACITY: usize = 66;

    pub(crate) const fn none() -> Self {
        Self(heapless::Vec::new())
    }

    /// Replaces the content. If `id` is too long, leaves none and says so.
    #[must_use]
    pub(crate) fn set(&mut self, id: Option<Id<'_>>) -> bool {
        self.0.clear();
        id.is_none_or(|id| self.0.extend_from_slice(id.0.bytes()).is_ok())
    }

    /// The JSON text of the id, or nothing.
    pub(crate) fn text(&self) -> &[u8] {
        &self.0
    }

    pub(crate) fn get(&self) -> Option<Id<'_>> {
        Id::copied(&self.0)
    }

    #[inline(never)]
    pub(crate) fn is(&self, id: Id<'_>) -> bool {
        self.get().is_some_and(|own| own == id)
    }
}
