//! The back end for processors without vectors: a machine word at a time. It also takes the last
//! bytes of an input, which do not fill a vector.

use super::backend::{Plain, Skip};
use crate::bytes::Clamped;

const WIDTH: usize = size_of::<usize>();

const fn splat(byte: u8) -> usize {
    usize::from_ne_bytes([byte; WIDTH])
}

/// Sets the top bit of each byte below `limit`. A borrow may also mark bytes after the first
/// such, so only the lowest mark counts.
const fn below(word: usize, limit: u8) -> usize {
    word.wrapping_sub(splat(limit)) & !word
}

const fn equal(word: usize, byte: u8) -> usize {
    below(word ^ splat(byte), 1)
}

const fn escaped_by_json(word: usize) -> usize {
    below(word, 0x20) | equal(word, b'"') | equal(word, b'\\')
}

/// The position of the first byte that `marks` marks, or of the last partial word.
#[inline]
fn first_marked(input: &[u8], mut at: usize, marks: impl Fn(usize) -> usize) -> usize {
    while let Some(bytes) = input.after(at).first_chunk() {
        let marked = marks(usize::from_le_bytes(*bytes)) & splat(0x80);
        if marked != 0 {
            return at + marked.trailing_zeros() as usize / 8;
        }
        at += WIDTH;
    }
    at
}

#[derive(Clone, Copy)]
pub(super) struct Word;

impl Skip for Word {
    #[inline]
    fn content(self, input: &[u8], at: usize) -> usize {
        Plain.content(input, first_marked(input, at, |word| escaped_by_json(word) | word))
    }

    #[inline]
    fn verbatim(self, input: &[u8], at: usize) -> usize {
        // Setting bit 5 makes 0xC2 and 0xE2 one value.
        let marks = |word| escaped_by_json(word) | equal(word | splat(0x20), 0xE2);
        Plain.verbatim(input, first_marked(input, at, marks))
    }
}
