//! Undoes the escapes of validated strings, whole or as they arrive.

use crate::bytes::{Clamped, find};
use crate::error::{Error, error};
use crate::scan;

const HIGH_SURROGATES: core::ops::Range<u32> = 0xD800..0xDC00;
const LOW_SURROGATES: core::ops::Range<u32> = 0xDC00..0xE000;

pub(crate) const fn lone_surrogate() -> Error {
    error!(InvalidValue, "the string holds half of a surrogate pair")
}

/// The value of a whole `\uXXXX` at the front.
fn code_unit(validated: &[u8]) -> Option<u32> {
    let [b'\\', b'u', digits @ ..] = validated.first_chunk::<6>()? else { return None };
    // Letters of either case have bit 6 set, and their low bits count from one.
    Some(
        digits
            .iter()
            .fold(0, |unit, &digit| unit << 4 | u32::from((digit & 0xF) + (digit >> 6 & 1) * 9)),
    )
}

/// Takes the escape at the front, or both of a surrogate pair, and gives the code point.
#[inline]
pub(super) fn take_escape(validated: &mut &[u8]) -> u32 {
    let Some(unit) = code_unit(validated) else {
        let letter = validated.get(1).copied().unwrap_or_default();
        *validated = validated.after(2);
        return u32::from(match letter {
            b'b' => 0x08,
            b'f' => 0x0C,
            b'n' => b'\n',
            b'r' => b'\r',
            b't' => b'\t',
            itself => itself,
        });
    };
    *validated = validated.after(6);
    match HIGH_SURROGATES.contains(&unit).then(|| code_unit(validated)).flatten() {
        Some(low) if LOW_SURROGATES.contains(&low) => {
            *validated = validated.after(6);
            0x1_0000 + ((unit & 0x3FF) << 10 | low & 0x3FF)
        }
        _ => unit,
    }
}

/// Whether the escape or character at the front cannot be read until more bytes come.
fn is_cut(validated: &[u8]) -> bool {
    match validated {
        [b'\\'] => true,
        [b'\\', b'u', ..] => code_unit(validated).is_none_or(|unit| {
            let next = validated.after(6);
            let low_may_follow = matches!(next, [] | [b'\\'] | [b'\\', b'u', ..]) && next.len() < 6;
            HIGH_SURROGATES.contains(&unit) && low_may_follow
        }),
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
