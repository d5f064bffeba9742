//! Text that may still be escaped.

use core::fmt::{self, Write};

use super::Value;
use super::unescape::{END, lone_surrogate, take_byte, take_escape, take_rest_of_escape};
use crate::bytes::{Clamped, find};
use crate::error::{Error, Result};
use crate::scan::{self, Best, Skip};

/// A string: the content of a JSON string as it came, or a plain `&str`.
///
/// It compares and is written without a buffer. JSON can spell half of a surrogate pair alone,
/// which is no character: [`chars`](Self::chars) and [`unescape_into`](Self::unescape_into) fail
/// on one, and `Display` gives U+FFFD.
#[derive(Clone, Copy)]
pub struct Str<'a> {
    bytes: &'a [u8],
    spelling: Spelling,
}

/// Whether backslashes start escapes. As a whole word it leaves no padding, which would be copied
/// byte by byte.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(usize)]
enum Spelling {
    Plain,
    Escaped,
}

impl Default for Str<'_> {
    #[inline]
    fn default() -> Self {
        Self::new("")
    }
}

impl<'a> Str<'a> {
    /// Plain text.
    #[inline(always)]
    pub const fn new(text: &'a str) -> Self {
        Self { bytes: text.as_bytes(), spelling: Spelling::Plain }
    }

    #[cfg_attr(not(feature = "small"), inline(always))]
    pub(crate) fn of(value: Value<'a>) -> Option<Self> {
        (value.first() == b'"').then(|| Self::inside(value))
    }

    /// `value` is known to be a string.
    #[inline(always)]
    pub(crate) fn inside(value: Value<'a>) -> Self {
        Self::escaped(value.inside().rest)
    }

    /// `validated` is what stands between the quotes of a JSON string.
    #[inline(always)]
    pub(crate) fn escaped(validated: &'a [u8]) -> Self {
        // A build for size looks for them only where it must know.
        let has_escapes = cfg!(feature = "small") || scan::has_backslash(validated);
        Self {
            bytes: validated,
            spelling: if has_escapes { Spelling::Escaped } else { Spelling::Plain },
        }
    }

    #[inline(always)]
    fn has_escapes(self) -> bool {
        self.spelling == Spelling::Escaped
    }

    /// The text itself, if it holds no escape.
    #[inline]
    pub fn as_plain(self) -> Option<&'a str> {
        let is_plain =
            !self.has_escapes() || cfg!(feature = "small") && !scan::has_backslash(self.bytes);
        is_plain.then(|| scan::as_text(self.bytes))
    }

    /// Whether it has no characters.
    pub fn is_empty(self) -> bool {
        self.bytes.is_empty()
    }

    /// A buffer size that is always enough for [`unescape_into`](Self::unescape_into).
    pub fn max_len(self) -> usize {
        self.bytes.len()
    }

    /// The characters.
    pub fn chars(self) -> impl Iterator<Item = Result<char>> + Clone + 'a {
        self.codes().map(|code| char::from_u32(code).ok_or(lone_surrogate()))
    }

    /// Copies the text, unescaped, to the front of `buffer`. The rest of it may be written over.
    pub fn unescape_into(self, buffer: &mut [u8]) -> Result<&str> {
        let (mut rest, mut length, mut encoded) = (self.bytes, 0, [0; 4]);
        while let Some(&first) = rest.first() {
            let piece = if self.has_escapes() && first == b'\\' {
                let character = char::from_u32(take_escape(&mut rest)).ok_or(lone_surrogate())?;
                character.encode_utf8(&mut encoded).as_bytes()
            } else if self.has_escapes()
                && let (read @ 1.., written) = Best.copy_unescaping(rest, buffer.after_mut(length))
            {
                (rest, length) = (rest.after(read), length + written);
                continue;
            } else {
                let escape = self.has_escapes().then(|| find(b'\\', rest)).flatten();
                let run = rest.head(escape.unwrap_or(rest.len()));
                rest = rest.after(run.len());
                run
            };
            buffer.after_mut(length).fill_from(piece);
            length += piece.len();
        }
        buffer.get(..length).map(scan::as_text).ok_or(Error::overflow(length))
    }

    /// Passes the text to `take` in unescaped pieces, with `None` for a lone surrogate.
    #[inline]
    pub fn try_for_each_piece<E>(
        self,
        mut take: impl FnMut(Option<&str>) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut rest = self.bytes;
        while let Some(run) = self.has_escapes().then(|| find(b'\\', rest)).flatten() {
            if run > 0 {
                take(Some(scan::as_text(rest.head(run))))?;
            }
            rest = rest.after(run);
            let (character, mut buffer) = (char::from_u32(take_escape(&mut rest)), [0; 4]);
            take(character.map(|character| &*character.encode_utf8(&mut buffer)))?;
        }
        if rest.is_empty() { Ok(()) } else { take(Some(scan::as_text(rest))) }
    }

    /// How many characters it has, unless it holds a lone surrogate.
    pub(crate) fn count_chars(self) -> Option<usize> {
        if cfg!(feature = "small") {
            return self.codes().try_fold(0, |count, code| char::from_u32(code).map(|_| count + 1));
        }
        let mut count = 0;
        let counted =
            self.try_for_each_piece(|piece| piece.map(|it| count += it.chars().count()).ok_or(()));
        counted.ok().map(|()| count)
    }

    /// The text up to where `rest`, which is the end of it, starts.
    pub(crate) fn before(self, rest: Str<'_>) -> Self {
        let bytes = self.bytes.head(self.bytes.len().saturating_sub(rest.max_len()));
        if self.has_escapes() { Self::escaped(bytes) } else { Self { bytes, ..self } }
    }

    /// The code points, lone surrogates among them.
    pub(crate) fn codes(self) -> Codes<'a> {
        Codes(self)
    }

    /// Out of line, it saves each comparison with a constant from building a second `Str`.
    #[cfg_attr(not(feature = "small"), inline(always))]
    #[cfg_attr(feature = "small", inline(never))]
    fn spells(&self, text: &str) -> bool {
        *self == Str::new(text)
    }

    /// The bytes as they are stored, and whether backslashes in them start escapes.
    #[inline(always)]
    pub(crate) fn source(self) -> (&'a [u8], bool) {
        (self.bytes, self.has_escapes())
    }
}

#[derive(Clone)]
pub(crate) struct Codes<'a>(Str<'a>);

impl<'a> Codes<'a> {
    /// The text not yet passed.
    pub(crate) fn rest(&self) -> Str<'a> {
        self.0
    }

    /// The next code point, or [`END`].
    #[cfg_attr(feature = "small", inline(never))]
    fn take_code(&mut self) -> u32 {
        let Str { bytes, spelling } = &mut self.0;
        let mut code = take_byte(bytes);
        if code == u32::from(b'\\') && *spelling == Spelling::Escaped {
            return take_rest_of_escape(bytes);
        }
        if code.cast_signed() >= 0xC0 {
            // The first byte has a set bit for each one that follows.
            let mut marker = 0x40;
            while code & marker != 0 {
                (code, marker) = (code << 6 | take_byte(bytes) & 0x3F, marker << 5);
            }
            code &= marker - 1;
        }
        code
    }
}

impl Iterator for Codes<'_> {
    type Item = u32;

    #[inline(always)]
    fn next(&mut self) -> Option<u32> {
        Some(self.take_code()).filter(|&code| code != END)
    }
}

impl<'a> From<&'a str> for Str<'a> {
    #[inline(always)]
    fn from(text: &'a str) -> Self {
        Self::new(text)
    }
}

#[cfg(feature = "std")]
impl<'a> From<&'a std::string::String> for Str<'a> {
    fn from(text: &'a std::string::String) -> Self {
        Self::new(text)
    }
}

/// Whether the two have the same code points.
#[cfg_attr(not(feature = "small"), inline(never))]
fn unescaped_equal(mut left: Codes<'_>, mut right: Codes<'_>) -> bool {
    loop {
        match left.take_code() {
            code if code != right.take_code() => return false,
            END => return true,
            _ => {}
        }
    }
}

impl PartialEq<Str<'_>> for Str<'_> {
    #[inline(always)]
    fn eq(&self, other: &Str<'_>) -> bool {
        if self.has_escapes() || other.has_escapes() || cfg!(feature = "small") {
            unescaped_equal(self.codes(), other.codes())
        } else {
            self.bytes == other.bytes
        }
    }
}

impl Eq for Str<'_> {}

impl PartialEq<&str> for Str<'_> {
    #[inline(always)]
    fn eq(&self, other: &&str) -> bool {
        self.spells(other)
    }
}

impl fmt::Display for Str<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.try_for_each_piece(|piece| formatter.write_str(piece.unwrap_or("\u{FFFD}")))
    }
}

impl fmt::Debug for Str<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_char('"')?;
        for code in self.codes() {
            match char::from_u32(code) {
                Some(character) => write!(formatter, "{}", character.escape_debug())?,
                None => write!(formatter, "\\u{{{code:x}}}")?,
            }
        }
        formatter.write_char('"')
    }
}
