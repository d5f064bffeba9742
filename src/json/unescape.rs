//! Undoes the escapes of validated strings, whole or as they arrive.

use crate::bytes::{Clamped, find};
use crate::error::{Error, error};
use crate::scan;

/// Where each of the two ranges of 0x400 starts.
const HIGH_SURROGATES: u32 = 0xD800;
const LOW_SURROGATES: u32 = 0xDC00;

pub(crate) const fn lone_surrogate() -> Error {
    error!(InvalidValue, "the string holds half of a surrogate pair")
}

/// What there is to take at the end of a text. No byte or character has this value.
pub(super) const END: u32 = u32::MAX;

#[cfg_attr(not(feature = "small"), inline(always))]
#[cfg_attr(feature = "small", inline(never))]
pub(super) fn take_byte(bytes: &mut &[u8]) -> u32 {
    bytes.split_off_first().map_or(END, |&byte| byte.into())
}

/// Takes what follows a backslash, and gives its UTF-16 code unit.
#[inline]
fn take_unit(validated: &mut &[u8]) -> u32 {
    const CONTROLS: &[[u8; 2]] = &[*b"n\n", *b"t\t", *b"r\r", *b"f\x0C", *b"b\x08"];
    let mut unit = take_byte(validated);
    if unit == u32::from(b'u') {
        for _ in 0..4 {
            // Letters of either case have bit 6 set, and their low bits count from one.
            let digit = take_byte(validated);
            unit = unit << 4 & 0xFFFF | ((digit & 0xF) + (digit >> 6 & 1) * 9);
        }
        return unit;
    }
    CONTROLS
        .iter()
        .find(|[letter, _]| unit == u32::from(*letter))
        .map_or(unit, |[_, code]| (*code).into())
}

/// Takes the escape at the front, or both of a surrogate pair, and gives the code point.
#[inline]
pub(super) fn take_escape(validated: &mut &[u8]) -> u32 {
    take_byte(validated);
    take_rest_of_escape(validated)
}

/// [`take_escape`], after the first backslash.
#[inline]
pub(super) fn take_rest_of_escape(validated: &mut &[u8]) -> u32 {
    let (unit, mut rest) = (take_unit(validated), *validated);
    if is_high_surrogate(unit) && take_byte(&mut rest) == u32::from(b'\\') {
        let low = take_unit(&mut rest).wrapping_sub(LOW_SURROGATES);
        if low < 0x400 {
            *validated = rest;
            return 0x1_0000 + ((unit - HIGH_SURROGATES) << 10) + low;
        }
    }
    unit
}

fn is_high_surrogate(unit: u32) -> bool {
    unit.wrapping_sub(HIGH_SURROGATES) < 0x400
}

/// Whether the escape or character at the front cannot be read until more bytes come.
fn is_cut(validated: &[u8]) -> bool {
    match validated {
        [b'\\'] => true,
        [b'\\', b'u', _, _, _, _, next @ ..] => {
            let low_may_follow = matches!(next, [] | [b'\\'] | [b'\\', b'u', ..]) && next.len() < 6;
            low_may_follow && is_high_surrogate(take_unit(&mut validated.after(1)))
        }
        [b'\\', b'u', ..] => true,
        [b'\\', ..] => false,
        _ => scan::whole_characters(validated) == 0,
    }
}

/// Unescaped text from an [`Unescaper`].
#[derive(Clone, Copy, Debug)]
pub(crate) enum Piece<'a> {
    /// Whole characters, none of them escaped.
    Run(&'a [u8]),
    Character(char),
    LoneSurrogate,
}

/// Unescapes the content of a string that arrives in parts cut anywhere.
#[derive(Clone, Debug, Default)]
pub(crate) struct Unescaper {
    /// The start of an escape or a character; a surrogate pair is the longest.
    carried: [u8; 12],
    length: u8,
}

impl Unescaper {
    /// Takes the next piece from `validated`. `None` means that all of it is used up. `is_last`
    /// says that the string ends with this part.
    pub(crate) fn next<'a>(
        &mut self,
        validated: &mut &'a [u8],
        is_last: bool,
    ) -> Option<Piece<'a>> {
        if self.length == 0 {
            let run = find(b'\\', validated).unwrap_or_else(|| scan::whole_characters(validated));
            if run > 0 {
                let text = validated.head(run);
                *validated = validated.after(run);
                return Some(Piece::Run(text));
            }
            if !is_cut(validated) {
                return take_character(validated);
            }
        }
        while is_cut(self.carried()) {
            let Some((&byte, rest)) = validated.split_first() else {
                if is_last {
                    break;
                }
                return None;
            };
            *self.carried.get_mut(usize::from(self.length))? = byte;
            self.length += 1;
            *validated = rest;
        }
        // After a lone surrogate, the bytes that showed it to be alone are still to be read.
        let mut rest = self.carried();
        let piece = take_character(&mut rest);
        let (length, left) = (usize::from(self.length), rest.len());
        self.carried.shift(length - left..length, 0);
        self.length = left as u8;
        piece
    }

    fn carried(&self) -> &[u8] {
        self.carried.head(usize::from(self.length))
    }
}

fn take_character(validated: &mut &[u8]) -> Option<Piece<'static>> {
    if *validated.first()? == b'\\' {
        let character = char::from_u32(take_escape(validated));
        return Some(character.map_or(Piece::LoneSurrogate, Piece::Character));
    }
    let mut characters = scan::valid_prefix(core::mem::take(validated))?.chars();
    let character = characters.next()?;
    *validated = characters.as_str().as_bytes();
    Some(Piece::Character(character))
}
