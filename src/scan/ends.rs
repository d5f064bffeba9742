//! Finds where keys and values end, in text that is validated already and has no index.

use core::ops::Range;

use super::backend::{Best, Skip};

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
pub(crate) fn is_gap(byte: &u8) -> bool {
    matches!(byte, b',' | b':' | b'\t'..=b' ')
}

/// The longest string within a value, as noted by the cursor that passed the value.
///
/// A large message is mostly one string, some levels down. With this, the cursor of each level
/// steps over it, and only the outermost one searches for its end. Builds for size keep nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Longest([Place; PLACES]);

const PLACES: usize = if cfg!(feature = "small") { 0 } else { 1 };

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Place {
    /// The low bits of the opening quote's address, which no other byte of the value shares.
    address: u32,
    length: u32,
}

impl Longest {
    pub(crate) const UNKNOWN: Self = Self([Place { address: 0, length: 0 }; PLACES]);
    /// Stands, in the same room, for a value that is itself a short string with no escapes.
    pub(crate) const PLAIN: Self = Self([Place { address: 1, length: 0 }; PLACES]);

    /// The position after the string whose opening quote is at `start`.
    #[inline(always)]
    pub(crate) fn string_end(self, validated: &[u8], start: usize) -> usize {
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
    pub(super) fn note(&mut self, text: &[u8], string: Range<usize>) {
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

/// The length of the value that `validated` starts with, and its longest string.
#[cfg_attr(not(feature = "small"), inline(always))]
pub(crate) fn value_end(validated: &[u8], known: Longest) -> (usize, Longest) {
    let (end, longest) = match validated {
        _ if cfg!(feature = "small") => bytewise_end(validated, known),
        [b'"', ..] => return (known.string_end(validated, 0), Longest::UNKNOWN),
        [b'{' | b'[', ..] => Best.container_end(validated, known),
        _ => {
            return (
                validated.iter().position(is_gap).unwrap_or(validated.len()),
                Longest::UNKNOWN,
            );
        }
    };
    // Past 4 GiB, a `Place` could name two strings.
    (end, if u32::try_from(end).is_ok() { longest } else { Longest::UNKNOWN })
}

/// [`value_end`], with no vectors.
pub(super) fn bytewise_end(validated: &[u8], known: Longest) -> (usize, Longest) {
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
    (at, longest)
}

/// One for an opening bracket, and minus one for a closing one.
#[inline(always)]
pub(crate) fn levels_opened(byte: u8) -> isize {
    // The two kinds of bracket differ in one bit.
    match byte | 0x20 {
        b'{' => 1,
        b'}' => -1,
        _ => 0,
    }
}
