//! The back end for processors without vectors: a machine word at a time. It also takes the last
//! bytes of an input, which do not fill a vector.

use super::backend::{Best, Plain, Skip};
use crate::bytes::{Clamped, find};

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

const fn may_need_escape(word: usize) -> usize {
    // Setting bit 5 makes 0xC2 and 0xE2 one value.
    escaped_by_json(word) | equal(word | splat(0x20), 0xE2)
}

/// Strings up to this length, as keys and names are, are searched without a call or a byte loop.
const SHORT: usize = 4 * WIDTH;

/// Whether `marks` marks any of at most [`SHORT`] bytes. Loads overlap to cover any length.
#[inline(always)]
fn any_marked(bytes: &[u8], marks: impl Fn(usize) -> usize) -> bool {
    const HALF: usize = WIDTH / 2;
    let ends = |bytes: &[u8]| {
        let word = |bytes: &[u8; WIDTH]| marks(usize::from_le_bytes(*bytes));
        Some(word(bytes.first_chunk()?) | word(bytes.last_chunk()?))
    };
    let marked = if bytes.len() > 2 * WIDTH {
        let (front, back) = (bytes.head(2 * WIDTH), bytes.after(bytes.len() - 2 * WIDTH));
        ends(front).unwrap_or(0) | ends(back).unwrap_or(0)
    } else if let Some(marked) = ends(bytes) {
        marked
    } else if let (Some(first), Some(last)) = (bytes.first_chunk(), bytes.last_chunk()) {
        let mut word = [0; WIDTH];
        let halves: [&[u8; HALF]; 2] = [first, last];
        word.fill_from(halves[0]);
        word.after_mut(HALF).fill_from(halves[1]);
        marks(usize::from_le_bytes(word))
    } else {
        marks(bytes.iter().fold(splat(b' '), |word, &byte| word << 8 | usize::from(byte)))
    };
    marked & splat(0x80) != 0
}

#[inline(always)]
pub(crate) fn has_backslash(bytes: &[u8]) -> bool {
    if cfg!(feature = "small") || bytes.len() > SHORT {
        return find(b'\\', bytes).is_some();
    }
    any_marked(bytes, |word| equal(word, b'\\'))
}

/// Whether `bytes` can be written as they are, if that is quick to tell. For a literal, the
/// compiler works out the answer.
#[inline(always)]
pub(crate) fn is_short_and_verbatim(bytes: &[u8]) -> bool {
    !cfg!(feature = "small") && bytes.len() <= SHORT && !any_marked(bytes, may_need_escape)
}

/// Whether `bytes` are ASCII that may stand in a string as it is, if that is quick to tell.
#[cfg(feature = "foreign")]
#[inline(always)]
pub(crate) fn is_short_and_plain(bytes: &[u8]) -> bool {
    !cfg!(feature = "small")
        && bytes.len() <= SHORT
        && !any_marked(bytes, |word| escaped_by_json(word) | word)
}

/// The position of the quote that ends a string's `content`, if only a little plain ASCII comes
/// before it.
#[inline(always)]
pub(crate) fn short_plain_string(content: &[u8]) -> Option<usize> {
    let length = (!cfg!(feature = "small")).then(|| Best.plain(content))?;
    (content.get(length) == Some(&b'"')).then_some(length)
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
    fn quote(self, validated: &[u8], at: usize) -> usize {
        let mut at = first_marked(validated, at, |word| equal(word, b'"'));
        while validated.get(at).is_some_and(|&byte| byte != b'"') {
            at += 1;
        }
        at
    }

    #[inline]
    fn verbatim(self, input: &[u8], at: usize) -> usize {
        Plain.verbatim(input, first_marked(input, at, may_need_escape))
    }
}
