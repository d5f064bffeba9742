//! Text that may still be escaped.

use core::fmt::{self, Write};

use super::Value;
use super::unescape::{END, lone_surrogate, take_byte, take_escape, take_rest_of_escape};
use super::unescaped::unescape;
use crate::bytes::find;
use crate::error::Result;
use crate::scan::{self, Excerpt, Scanner};

/// A string that is read without copying: either the content of a JSON string, with its escapes
/// still in it, or a plain `&str`.
///
/// You can compare it, print it and write it as JSON without a buffer. For a `&str`, use
/// [`as_plain`](Self::as_plain) or [`unescape_into`](Self::unescape_into).
///
/// JSON can hold half of a surrogate pair, a *lone surrogate*, which is not a character. On such a
/// string [`chars`](Self::chars) and `unescape_into` fail, and `Display` gives U+FFFD.
#[derive(Clone, Copy)]
pub struct Str<'a> {
    text: Excerpt<'a>,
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
        Self { text: Excerpt::of(text), spelling: Spelling::Plain }
    }

    #[cfg_attr(not(feature = "small"), inline(always))]
    pub(crate) fn of(value: Value<'a>) -> Option<Self> {
        (value.first() == b'"').then(|| Self::inside(value))
    }

    /// `value` is known to be a string.
    #[inline(always)]
    pub(crate) fn inside(value: Value<'a>) -> Self {
        let text = value.excerpt().inside();
        match value.guide().has_escapes() {
            Some(true) => Self { text, spelling: Spelling::Escaped },
            Some(false) => Self { text, spelling: Spelling::Plain },
            None => Self::escaped(text),
        }
    }

    /// `validated` is what stands between the quotes of a JSON string.
    #[inline(always)]
    pub(crate) fn escaped(validated: Excerpt<'a>) -> Self {
        // A build for size looks for them only where it must know.
        let has_escapes = cfg!(feature = "small") || scan::has_backslash(validated.bytes());
        Self {
            text: validated,
            spelling: if has_escapes { Spelling::Escaped } else { Spelling::Plain },
        }
    }

    /// Validates `content` as what stands between the quotes of a JSON string.
    pub(crate) fn parse_content(content: &'a [u8]) -> Result<Self> {
        Scanner::string_content(content).map(Self::escaped).map_err(|(syntax, at)| syntax.at(at))
    }

    #[inline(always)]
    fn has_escapes(self) -> bool {
        self.spelling == Spelling::Escaped
    }

    /// The text itself, if it holds no escape.
    #[inline]
    pub fn as_plain(self) -> Option<&'a str> {
        self.is_plain().then(|| self.text.as_str())
    }

    /// Whether it holds no escape.
    #[inline]
    pub(crate) fn is_plain(self) -> bool {
        !self.has_escapes() || cfg!(feature = "small") && !scan::has_backslash(self.text.bytes())
    }

    /// Whether it has no characters.
    pub fn is_empty(self) -> bool {
        self.text.bytes().is_empty()
    }

    /// A buffer size that is always enough for [`unescape_into`](Self::unescape_into).
    pub fn max_len(self) -> usize {
        self.text.bytes().len()
    }

    /// The characters.
    pub fn chars(self) -> impl Iterator<Item = Result<char>> + Clone + 'a {
        self.codes().map(|code| char::from_u32(code).ok_or(lone_surrogate()))
    }

    /// Copies the text, unescaped, to the front of `buffer`. The rest of it may be written over.
    pub fn unescape_into(self, mut buffer: &mut [u8]) -> Result<&str> {
        self.unescape_off(&mut buffer)
    }

    /// [`unescape_into`](Self::unescape_into), which leaves in `buffer` what the text does not take.
    #[inline]
    pub(super) fn unescape_off<'b>(self, buffer: &mut &'b mut [u8]) -> Result<&'b str> {
        unescape(self.text.as_str(), self.has_escapes(), buffer)
    }

    /// Passes the text to `take` in unescaped pieces, with `None` for a lone surrogate.
    #[inline]
    pub fn try_for_each_piece<E>(
        self,
        mut take: impl FnMut(Option<&str>) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut rest = self.text;
        while let Some(run) = self.has_escapes().then(|| find(b'\\', rest.bytes())).flatten() {
            if run > 0 {
                take(Some(rest.head(run).as_str()))?;
            }
            let mut bytes = rest.after(run).bytes();
            let (character, mut buffer) = (char::from_u32(take_escape(&mut bytes)), [0; 4]);
            rest = rest.after(rest.len() - bytes.len());
            take(character.map(|character| &*character.encode_utf8(&mut buffer)))?;
        }
        if rest.len() == 0 { Ok(()) } else { take(Some(rest.as_str())) }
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
        let text = self.text.head(self.text.len().saturating_sub(rest.max_len()));
        if self.has_escapes() { Self::escaped(text) } else { Self { text, ..self } }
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
        (self.text.bytes(), self.has_escapes())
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
        let Str { text, spelling } = &mut self.0;
        let bytes = &mut text.bytes();
        let mut code = take_byte(bytes);
        if code == u32::from(b'\\') && *spelling == Spelling::Escaped {
            code = take_rest_of_escape(bytes);
        } else if code.cast_signed() >= 0xC0 {
            // The first byte has a set bit for each one that follows.
            let mut marker = 0x40;
            while code & marker != 0 {
                (code, marker) = (code << 6 | take_byte(bytes) & 0x3F, marker << 5);
            }
            code &= marker - 1;
        }
        *text = text.after(text.len() - bytes.len());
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
            self.text.bytes() == other.text.bytes()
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
