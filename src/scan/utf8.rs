//! Text that may be cut in the middle of a character.

use super::as_text;
use super::grammar::{Move, State};
use super::table::look_up;
use crate::bytes::Clamped;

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
    let mut state = State::InString;
    for &byte in whole {
        // Any ASCII may stand where a space can.
        let Move::To(next) = look_up(state, if byte.is_ascii() { b' ' } else { byte })? else {
            return None;
        };
        state = next;
    }
    (state == State::InString).then(|| as_text(whole))
}
