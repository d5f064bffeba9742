//! UTF-8 a byte at a time, after table 3-7 of the Unicode standard.

use super::as_text;
use crate::bytes::Clamped;

/// What a character that has begun still needs.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Tail {
    remaining: u8,
    /// The range of the next byte. Only a second byte's is narrower than 0x80..=0xBF.
    lowest: u8,
    highest: u8,
}

impl Tail {
    /// What must follow `lead`, or `None` if no multi-byte character starts so.
    #[inline]
    pub(super) fn of(lead: u8) -> Option<Self> {
        if !(0xC2..=0xF4).contains(&lead) {
            return None;
        }
        let lowest = match lead {
            0xE0 => 0xA0,
            0xF0 => 0x90,
            _ => 0x80,
        };
        let highest = match lead {
            0xED => 0x9F,
            0xF4 => 0x8F,
            _ => 0xBF,
        };
        Some(Self { remaining: continuations(lead), lowest, highest })
    }

    /// Takes the next byte, unless it cannot continue the character.
    #[inline]
    pub(super) fn accept(&mut self, byte: u8) -> bool {
        let fits = self.lowest <= byte && byte <= self.highest;
        if fits {
            *self =
                Self { remaining: self.remaining.saturating_sub(1), lowest: 0x80, highest: 0xBF };
        }
        fits
    }

    #[inline]
    pub(super) fn is_complete(self) -> bool {
        self.remaining == 0
    }
}

fn continuations(lead: u8) -> u8 {
    u8::from(lead >= 0xC0) + u8::from(lead >= 0xE0) + u8::from(lead >= 0xF0)
}

/// The length of `bytes` without a last character that is cut short.
pub(crate) fn whole_characters(bytes: &[u8]) -> usize {
    for (present, &byte) in (0..3).zip(bytes.iter().rev()) {
        if byte & 0xC0 != 0x80 {
            let is_cut = continuations(byte) > present;
            return bytes.len() - if is_cut { usize::from(present) + 1 } else { 0 };
        }
    }
    bytes.len()
}

/// The text that `bytes` holds, without a last character that is cut short; `None` if it is not
/// UTF-8.
pub(crate) fn valid_prefix(bytes: &[u8]) -> Option<&str> {
    let whole = bytes.head(whole_characters(bytes));
    if !cfg!(feature = "small") {
        return core::str::from_utf8(whole).ok();
    }
    let mut tail = Tail::default();
    for &byte in whole {
        if !tail.is_complete() {
            tail.accept(byte).then_some(())?;
        } else if !byte.is_ascii() {
            tail = Tail::of(byte)?;
        }
    }
    tail.is_complete().then(|| as_text(whole))
}
