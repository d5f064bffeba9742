//! Checks UTF-8, and finds where a character has been cut.

use super::backend::{Best, Skip};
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

#[inline]
pub(super) fn is_utf8(bytes: &[u8]) -> bool {
    if !cfg!(feature = "small") {
        let rest = if bytes.len() < 64 { bytes } else { bytes.after(Best.characters(bytes)) };
        return rest.is_ascii() || core::str::from_utf8(rest).is_ok();
    }
    let mut state = State::InString;
    for &byte in bytes {
        if state != State::InString || !byte.is_ascii() {
            let Some(Move::To(next)) = look_up(state, byte) else { return false };
            state = next;
        }
    }
    state == State::InString
}

#[test]
fn the_check_agrees_with_cores_wherever_a_sequence_stands() {
    let edges =
        [0, 0x7F, 0x80, 0x8F, 0x90, 0x9F, 0xA0, 0xBF, 0xC1, 0xC2, 0xE0, 0xED, 0xF0, 0xF4, 0xF5];
    for number in 0..edges.len().pow(4) {
        let sequence =
            [0, 1, 2, 3].map(|place| edges[number / edges.len().pow(place) % edges.len()]);
        for at in [0, 59 + number % 8, 136] {
            let mut bytes = [b'"'; 140];
            bytes[at..at + 4].copy_from_slice(&sequence);
            assert_eq!(is_utf8(&bytes), core::str::from_utf8(&bytes).is_ok(), "{sequence:x?} {at}");
        }
    }
}
