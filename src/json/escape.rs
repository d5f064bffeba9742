//! The [`Writer`]'s output for the inside of strings and for JSON that is already text.
//!
//! Besides what JSON demands, U+0085, U+2028 and U+2029 are escaped: some peers split lines on
//! them.

use core::fmt;

use super::{STUB, Str, Stub, Writer, base64};
use crate::bytes::Clamped;
use crate::error::{Error, error};
use crate::scan::{self, Best, Excerpt, Skip, levels_opened, string_end};

impl Writer<'_> {
    /// Writes `text` as string content, without quotes.
    #[inline(always)]
    pub(crate) fn put_text(&mut self, text: Str<'_>) {
        match text.source() {
            (bytes, _) if scan::is_short_and_verbatim(bytes) => self.put(bytes),
            (bytes, is_escaped) => self.put_content(bytes, is_escaped),
        }
    }

    /// Writes `text` as a whole string.
    #[inline(always)]
    pub(crate) fn put_quoted<'t>(&mut self, text: impl Into<Str<'t>>) {
        let text = text.into();
        if cfg!(feature = "small") {
            let (bytes, is_escaped) = text.source();
            return self.put_string(bytes, is_escaped);
        }
        self.put_byte(b'"');
        self.put_text(text);
        self.put_byte(b'"');
    }

    /// [`put_quoted`](Self::put_quoted) out of line. A text's parts fit in registers; it does not.
    fn put_string(&mut self, bytes: &[u8], is_escaped: bool) {
        self.put_byte(b'"');
        self.put_content(bytes, is_escaped);
        self.put_byte(b'"');
    }

    /// Writes whole characters as string content. If they are already escaped, only the line
    /// separators change.
    pub(crate) fn put_content(&mut self, mut bytes: &[u8], is_escaped: bool) {
        while !bytes.is_empty() {
            if !cfg!(feature = "small") {
                let (read, written) = Best.copy_escaping(bytes, self.room(), is_escaped);
                self.advance(written);
                let run = Best.verbatim(bytes, read);
                self.put(bytes.within(read..run));
                bytes = bytes.after(run);
            }
            bytes = self.put_first(bytes, is_escaped);
        }
    }

    /// Writes the first byte, or the escape of the first character, and returns the rest.
    #[inline]
    fn put_first<'t>(&mut self, bytes: &'t [u8], is_escaped: bool) -> &'t [u8] {
        let (code, rest) = match bytes {
            [byte @ (0..0x20 | b'"' | b'\\'), rest @ ..] if !is_escaped => (u16::from(*byte), rest),
            [0xC2, 0x85, rest @ ..] => (0x85, rest),
            [0xE2, 0x80, last @ (0xA8 | 0xA9), rest @ ..] => (0x2028 | u16::from(last & 1), rest),
            [byte, rest @ ..] => {
                self.put_byte(*byte);
                return rest;
            }
            [] => return bytes,
        };
        self.put_escape(code);
        rest
    }

    #[cfg_attr(not(feature = "small"), inline)]
    #[cfg_attr(feature = "small", inline(never))]
    fn put_escape(&mut self, mut code: u16) {
        let letter = match code {
            0x09 => b't',
            0x0A => b'n',
            0x0D => b'r',
            0x22 | 0x5C => code as u8,
            _ => b'u',
        };
        self.put_byte(b'\\');
        self.put_byte(letter);
        if letter == b'u' {
            for _ in 0..4 {
                code = code.rotate_left(4);
                let digit = code as u8 & 0xF;
                self.put_byte(digit + if digit < 10 { b'0' } else { b'a' - 10 });
            }
        }
    }

    /// Writes formatted text as string content.
    pub(crate) fn put_formatted(&mut self, arguments: fmt::Arguments<'_>) {
        struct Parts<'w, 'a>(&'w mut Writer<'a>);

        impl fmt::Write for Parts<'_, '_> {
            fn write_str(&mut self, part: &str) -> fmt::Result {
                self.0.put_text(part.into());
                Ok(())
            }
        }

        if fmt::write(&mut Parts(self), arguments).is_err() {
            self.fail(error!(InvalidValue, "a `Display` implementation failed"));
        }
    }

    /// Writes `bytes` in base64, without quotes. Only the last part of a string may have a length
    /// that three does not divide.
    pub(crate) fn put_base64(&mut self, mut bytes: &[u8]) {
        while !bytes.is_empty() {
            self.put(&base64::encode_group(bytes.head(3)));
            bytes = bytes.after(3);
        }
    }

    /// Writes validated JSON, whole values or members, without its white space, as if `depth`
    /// brackets were open.
    pub(super) fn put_compact(&mut self, validated: Excerpt<'_>, mut depth: u8) {
        let mut rest = validated;
        while let Some(&byte) = rest.bytes().first() {
            let length = if byte == b'"' { string_end(rest.bytes(), 1) } else { 1 };
            match byte {
                b'"' => self.put_quoted(Str::escaped(rest.within(1..length - 1))),
                STUB => self.fail(Error::spilled(Stub::at(rest.bytes()))),
                ..=b' ' => {}
                _ => self.put_byte(byte),
            }
            depth = self.room_below(depth.wrapping_add_signed(levels_opened(byte) as i8), 0);
            rest = rest.after(length);
        }
    }
}
