//! Finds where keys and values end, in text that is validated already.

use core::ops::Range;

use super::Value;
use crate::bytes::Clamped;
use crate::scan::{Best, Excerpt, Skip};

/// The position after the closing quote of the string whose content starts at `at`.
#[cfg_attr(not(feature = "small"), inline(always))]
pub(crate) fn string_end(validated: &[u8], mut at: usize) -> usize {
    if cfg!(feature = "small") {
        while let Some(&byte) = validated.get(at).filter(|&&byte| byte != b'"') {
            at += if byte == b'\\' { 2 } else { 1 };
        }
        return at + 1;
    }
    loop {
        at = Best.quote(validated, at) + 1;
        match validated.get(..at - 1) {
            Some(before @ [.., b'\\']) if at < validated.len() && escapes_next(before) => {}
            _ => return at,
        }
    }
}

#[cold]
fn escapes_next(text: &[u8]) -> bool {
    text.iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 1
}

/// Whether a byte may stand between two keys or values.
#[inline]
pub(super) fn is_gap(byte: &u8) -> bool {
    matches!(byte, b',' | b':' | b'\t'..=b' ')
}

/// The longest string within a value, as noted by the cursor that passed the value.
///
/// A large message is mostly one string, some levels down. With this, the cursor of each level
/// steps over it, and only the outermost one searches for its end. Builds for size keep nothing.
#[derive(Clone, Copy, Debug)]
pub(super) struct Longest([Place; PLACES]);

const PLACES: usize = if cfg!(feature = "small") { 0 } else { 1 };

#[derive(Clone, Copy, Debug)]
struct Place {
    /// The low bits of the opening quote's address, which no other byte of the value shares.
    address: u32,
    length: u32,
}

impl Longest {
    pub(super) const UNKNOWN: Self = Self([Place { address: 0, length: 0 }; PLACES]);

    /// The position after the string whose opening quote is at `start`.
    #[inline(always)]
    fn string_end(self, validated: &[u8], start: usize) -> usize {
        match self.0.first() {
            Some(&Place { address, length: length @ 1.. })
                if address == low_bits(validated, start) =>
            {
                start + length as usize
            }
            _ => string_end(validated, start + 1),
        }
    }

    #[inline(always)]
    fn note(&mut self, text: &[u8], string: Range<usize>) {
        let length = (string.end - string.start) as u32;
        if let Some(place) = self.0.first_mut().filter(|place| length > place.length) {
            *place = Place { address: low_bits(text, string.start), length };
        }
    }
}

#[inline(always)]
fn low_bits(text: &[u8], at: usize) -> u32 {
    (text.as_ptr().addr() + at) as u32
}

/// What is left of the inside of an object or array.
#[derive(Clone, Debug)]
pub(super) struct Cursor<'a> {
    pub(super) rest: Excerpt<'a>,
    pub(super) longest: Longest,
}

impl<'a> Cursor<'a> {
    #[inline]
    pub(super) fn is_at_end(&self) -> bool {
        if cfg!(feature = "small") {
            self.clone().next().is_none()
        } else {
            self.rest.bytes().iter().all(is_gap)
        }
    }

    /// Takes the next key or value, with the punctuation before it.
    #[cfg_attr(not(feature = "small"), inline(always))]
    pub(super) fn next(&mut self) -> Option<Value<'a>> {
        let mut rest = self.rest;
        while is_gap(rest.bytes().first()?) {
            rest = rest.after(1);
        }
        let (end, longest) = match rest.bytes() {
            [b'"', ..] if !cfg!(feature = "small") => {
                (self.longest.string_end(rest.bytes(), 0), Longest::UNKNOWN)
            }
            _ => value_end(rest.bytes(), self.longest),
        };
        (rest, self.rest) = rest.split_at(end)?;
        Some(Value::with_longest(rest, longest))
    }
}

/// [`Cursor::next`] for bytes that may be anything, and that the caller goes on to validate.
pub(crate) fn take_span<'a>(list: &mut &'a [u8]) -> Option<&'a [u8]> {
    let rest = list.after(list.iter().position(|byte| !is_gap(byte))?);
    let span;
    (span, *list) = rest.split_at_checked(value_end(rest, Longest::UNKNOWN).0)?;
    Some(span)
}

/// The length of the value that `validated` starts with, and its longest string.
#[cfg_attr(not(feature = "small"), inline(never))]
fn value_end(validated: &[u8], known: Longest) -> (usize, Longest) {
    let (mut depth, mut at, mut longest) = (0, 0, Longest::UNKNOWN);
    while let Some(byte) = validated.get(at).filter(|&byte| depth != 0 || !is_gap(byte)) {
        if *byte == b'"' {
            let string = at..known.string_end(validated, at);
            at = string.end;
            longest.note(validated, string);
        } else {
            (depth, at) = (depth + levels_opened(*byte), at + 1);
        }
        if depth == 0 && matches!(byte, b'"' | b']' | b'}') {
            break;
        }
    }
    // Past 4 GiB, a `Place` could name two strings.
    (at, if u32::try_from(at).is_ok() { longest } else { Longest::UNKNOWN })
}

/// One for an opening bracket, and minus one for a closing one.
#[inline(always)]
pub(super) fn levels_opened(byte: u8) -> isize {
    // The two kinds of bracket differ in one bit.
    match byte | 0x20 {
        b'{' => 1,
        b'}' => -1,
        _ => 0,
    }
}
