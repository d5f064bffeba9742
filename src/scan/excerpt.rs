//! The two ways from bytes to text: checking them, and an [`Excerpt`] of bytes that were checked.

use core::ops::Range;

use super::utf8::{is_utf8, whole_characters};
use crate::bytes::Clamped;

/// `core::str::from_utf8`, with vectors on a host and in a tenth of the flash on a device.
#[cfg_attr(not(feature = "small"), inline)]
#[cfg_attr(feature = "small", inline(never))]
pub(crate) fn text(bytes: &[u8]) -> Option<&str> {
    // SAFETY: the bytes have just been checked.
    is_utf8(bytes).then(|| unsafe { core::str::from_utf8_unchecked(bytes) })
}

/// The text that `bytes` holds, without a last character that is cut short; `None` if it is not
/// UTF-8.
pub(crate) fn valid_prefix(bytes: &[u8]) -> Option<&str> {
    text(bytes.head(whole_characters(bytes)))
}

/// A stretch of valid UTF-8 that may begin or end inside a character. Every view is made of one.
///
/// Any part of an excerpt is an excerpt, so it is cut as cheaply as bytes are, and only its two
/// ends are checked when it becomes a `&str`. Memory safety therefore never rests on a position
/// being right, or on the text being JSON.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Excerpt<'a>(&'a [u8]);

impl<'a> Excerpt<'a> {
    #[inline(always)]
    pub(crate) const fn of(text: &'a str) -> Self {
        Self(text.as_bytes())
    }

    /// Checks `bytes`, and is empty if they are not UTF-8.
    #[inline]
    pub(crate) fn checked(bytes: &'a [u8]) -> Self {
        Self::of(text(bytes).unwrap_or_default())
    }

    /// # Safety
    ///
    /// One [`Scanner`](super::Scanner), or a back end in its place, must have accepted all of
    /// `bytes`, one after the other. The grammar accepts nothing but UTF-8, in whatever state it starts.
    #[inline(always)]
    pub(crate) unsafe fn scanned(bytes: &'a [u8]) -> Self {
        Self(bytes)
    }

    #[inline(always)]
    pub(crate) const fn bytes(self) -> &'a [u8] {
        self.0
    }

    #[inline(always)]
    pub(crate) const fn len(self) -> usize {
        self.0.len()
    }

    /// The text; empty if the excerpt begins or ends inside a character.
    #[cfg_attr(not(feature = "small"), inline(always))]
    pub(crate) fn as_str(self) -> &'a str {
        if cfg!(feature = "small") {
            // Checking all of it is less code.
            return text(self.0).unwrap_or_default();
        }
        let (Some(first), Some(last)) = (self.0.first(), self.0.last()) else {
            return self.nothing();
        };
        if !(first | last).is_ascii()
            && (first & 0xC0 == 0x80 || whole_characters(self.0) < self.len())
        {
            return self.nothing();
        }
        debug_assert!(core::str::from_utf8(self.0).is_ok());
        // SAFETY: a stretch of UTF-8 that begins and ends between characters is UTF-8.
        unsafe { core::str::from_utf8_unchecked(self.0) }
    }

    /// Empty text that keeps the excerpt's address.
    #[inline(always)]
    fn nothing(self) -> &'a str {
        // SAFETY: there are no bytes.
        unsafe { core::str::from_utf8_unchecked(self.0.head(0)) }
    }

    /// The first `count` bytes.
    #[inline(always)]
    pub(crate) fn head(self, count: usize) -> Self {
        Self(self.0.head(count))
    }

    /// All but the first `count` bytes.
    #[inline(always)]
    pub(crate) fn after(self, count: usize) -> Self {
        Self(self.0.after(count))
    }

    /// The bytes in `range`; none if it is not within the excerpt.
    #[inline(always)]
    pub(crate) fn within(self, range: Range<usize>) -> Self {
        Self(self.0.within(range))
    }

    #[inline(always)]
    pub(crate) fn get(self, range: Range<usize>) -> Option<Self> {
        self.0.get(range).map(Self)
    }

    #[inline(always)]
    pub(crate) fn split_at(self, middle: usize) -> Option<(Self, Self)> {
        self.0.split_at_checked(middle).map(|(front, back)| (Self(front), Self(back)))
    }

    /// All but the first and the last byte.
    #[inline(always)]
    pub(crate) fn inside(self) -> Self {
        if let [_, inside @ .., _] = self.0 { Self(inside) } else { self }
    }

    /// Without white space at either end, or a byte-order mark at the start.
    #[inline(always)]
    pub(crate) fn trimmed(mut self) -> Self {
        while let [..=b' ' | 0x80.., rest @ ..] | [rest @ .., ..=b' '] = self.0 {
            self.0 = rest;
        }
        self
    }
}

#[test]
fn an_excerpt_cut_inside_a_character_gives_no_text() {
    let whole = "aé€🍵z";
    for start in 0..=whole.len() {
        for end in start..=whole.len() {
            let text = Excerpt::of(whole).within(start..end).as_str();
            assert_eq!(text, whole.get(start..end).unwrap_or(""), "{start}..{end}");
        }
    }
}
