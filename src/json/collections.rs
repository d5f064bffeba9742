//! Objects and arrays.

use core::fmt;

use super::cursor::Cursor;
use super::{FromJson, Guide, Str, Value};
use crate::error::{Error, Result, error};
use crate::scan::Excerpt;
#[cfg(feature = "serde")]
use crate::scan::Place;

/// A JSON object. Keys compare after unescaping, and of a repeated key the last one wins.
#[derive(Clone, Copy)]
pub struct Object<'a>(Value<'a>);

impl<'a> Object<'a> {
    /// `{}`.
    pub const EMPTY: Self = Self(Value::constant("{}"));

    #[inline]
    pub(crate) fn of(value: Value<'a>) -> Option<Self> {
        (value.first() == b'{').then_some(Self(value))
    }

    /// `value` is an object, or stands for an empty one.
    #[inline(always)]
    pub(crate) fn or_empty(value: Value<'a>) -> Self {
        if value.is_present() { Self(value) } else { Self::EMPTY }
    }

    /// `value` is known to be an object.
    #[inline(always)]
    pub(crate) const fn known(value: Value<'a>) -> Self {
        Self(value)
    }

    /// The object as a value.
    #[inline]
    pub fn as_value(self) -> Value<'a> {
        self.0
    }

    /// Whether it has no members.
    pub fn is_empty(self) -> bool {
        self.0.children().0.is_at_end()
    }

    /// The members in their order, repeated ones included.
    #[inline]
    pub fn members(self) -> Members<'a> {
        Members(self.0.children().0)
    }

    /// One member. To read several, [`pick`](Self::pick) walks the object only once.
    #[inline]
    pub fn get(self, key: &str) -> Option<Value<'a>> {
        Some(self.0.member(key)).filter(|value| value.is_present())
    }

    /// Several members in one walk.
    #[cfg_attr(not(feature = "small"), inline(always))]
    #[cfg_attr(feature = "small", inline)]
    pub fn pick<const N: usize>(self, keys: [&str; N]) -> [Option<Value<'a>>; N] {
        let mut found = [None; N];
        if cfg!(feature = "small") {
            self.pick_into(&keys, &mut found);
        } else {
            // In the caller's code, each key is compared as a constant.
            self.pick_inline(&keys, &mut found);
        }
        found
    }

    pub(crate) fn pick_into(self, keys: &[&str], found: &mut [Option<Value<'a>>]) {
        self.pick_inline(keys, found);
    }

    #[inline(always)]
    fn pick_inline(self, keys: &[&str], found: &mut [Option<Value<'a>>]) {
        for (name, value) in self.members() {
            if let Some((_, slot)) = keys.iter().zip(&mut *found).find(|(key, _)| name == **key) {
                *slot = Some(value);
            }
        }
    }

    /// Reads a member that must be there.
    pub fn required<T: FromJson<'a>>(self, key: &'static str) -> Result<T> {
        Self::read_required(self.get(key), key)
    }

    /// Reads a member that may be absent or `null`.
    pub fn optional<T: FromJson<'a>>(self, key: &'static str) -> Result<Option<T>> {
        Self::read_optional(self.get(key), key)
    }

    pub(crate) fn read_required<T: FromJson<'a>>(
        value: Option<Value<'a>>,
        key: &'static str,
    ) -> Result<T> {
        value.ok_or(missing()).and_then(Value::read).map_err(|error| error.in_member(key))
    }

    pub(crate) fn read_optional<T: FromJson<'a>>(
        value: Option<Value<'a>>,
        key: &'static str,
    ) -> Result<Option<T>> {
        value.map_or(Ok(None), Value::read).map_err(|error| error.in_member(key))
    }
}

pub(super) const fn missing() -> Error {
    error!(Missing, "a required member is missing")
}

/// The members of an [`Object`].
#[derive(Clone, Debug)]
pub struct Members<'a>(Cursor<'a>);

impl<'a> Members<'a> {
    /// Members with commas between them, which the crate has put in memory. See [`Value::stored`].
    pub(crate) fn stored(members: &'a [u8]) -> Self {
        Self(Cursor { rest: Excerpt::checked(members), guide: Guide::NONE })
    }

    /// The text not yet passed.
    pub(crate) fn rest(&self) -> &'a [u8] {
        self.0.rest.bytes()
    }

    /// Whether two of the keys may be the same. It is quick, and errs towards yes.
    #[cfg(feature = "serde")]
    #[inline(always)]
    pub(super) fn may_repeat_a_key(&self) -> bool {
        let mut seen = 0_u64;
        let mut is_new = |key: &[u8]| {
            let ([first, .., last] | [first @ last]) = key else { return false };
            // This is a Bloom filter: each key sets two bits, chosen by its length and its ends.
            let hash =
                u32::from_le_bytes([key.len() as u8, *first, *last, 0]).wrapping_mul(0x9E37_79B1);
            let bits = 1 << (hash >> 26) | 1 << (hash >> 20 & 63);
            let was_seen = seen & bits == bits;
            seen |= bits;
            !was_seen
        };
        let Some(mut index) = self.0.guide.index() else {
            return !self
                .clone()
                .all(|(key, _)| matches!(key.source(), (key, false) if is_new(key)));
        };
        while let [key, value, ..] = index {
            let (key, text) = (Place::of(key), self.rest());
            let Some([_, name @ .., _]) = text.get(key.within(text)) else { return true };
            if key.has_escapes() || !is_new(name) {
                return true;
            }
            index = index.get(1 + Place::of(value).entries()..).unwrap_or_default();
        }
        false
    }
}

impl<'a> Iterator for Members<'a> {
    type Item = (Str<'a>, Value<'a>);

    #[cfg_attr(not(feature = "small"), inline(always))]
    fn next(&mut self) -> Option<Self::Item> {
        let key = Str::of(self.0.next()?)?;
        Some((key, self.0.next()?))
    }
}

/// A JSON array.
#[derive(Clone, Copy)]
pub struct Array<'a>(Value<'a>);

impl<'a> Array<'a> {
    /// `[]`.
    pub const EMPTY: Self = Self(Value::constant("[]"));

    #[inline]
    pub(crate) fn of(value: Value<'a>) -> Option<Self> {
        (value.first() == b'[').then_some(Self(value))
    }

    /// The array as a value.
    #[inline]
    pub fn as_value(self) -> Value<'a> {
        self.0
    }

    /// Whether it has no items.
    pub fn is_empty(self) -> bool {
        self.0.children().0.is_at_end()
    }

    /// The items in their order.
    #[inline]
    pub fn items(self) -> Items<'a> {
        self.0.children()
    }
}

/// The items of an [`Array`].
#[derive(Clone, Debug)]
pub struct Items<'a>(pub(super) Cursor<'a>);

impl<'a> Items<'a> {
    /// `validated` is values, with commas between them.
    pub(crate) fn of(validated: Excerpt<'a>) -> Self {
        Self(Cursor { rest: validated, guide: Guide::NONE })
    }

    /// The text not yet passed.
    pub(crate) fn rest(&self) -> &'a [u8] {
        self.0.rest.bytes()
    }
}

impl<'a> Iterator for Items<'a> {
    type Item = Value<'a>;

    #[inline(always)]
    fn next(&mut self) -> Option<Value<'a>> {
        self.0.next()
    }
}

impl fmt::Debug for Object<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

impl fmt::Debug for Array<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}
