//! The vector algorithms behind the writer: finding what needs an escape, and copying with escapes.

use super::backend::Skip;
use super::vector::{Block, Vector, is};
use super::word::Word;
use crate::bytes::Clamped;

/// Marks control characters, the quote and the backslash.
#[inline(always)]
fn escaped_by_json<V: Vector>(v: V, lanes: V::Lanes) -> V::Lanes {
    // Flipping bit 1 puts the quote next to the control characters, and bit 7 orders them first.
    v.or(v.less(v.xor(lanes, v.splat(0x82)), v.splat(0xA1)), is(v, lanes, b'\\'))
}

/// Marks the bytes that U+0085, U+2028 and U+2029 start with.
#[inline(always)]
fn separator_lead<V: Vector>(v: V, lanes: V::Lanes) -> V::Lanes {
    is(v, v.or(lanes, v.splat(0x20)), 0xE2)
}

/// For each byte with a two-byte escape, the second byte.
#[allow(clippy::indexing_slicing, reason = "evaluated at compile time")]
const ESCAPE_LETTERS: [u8; 256] = {
    let mut letters = [0; 256];
    (letters[0x09], letters[0x0A], letters[0x0D]) = (b't', b'n', b'r');
    (letters[0x22], letters[0x5C]) = (b'"', b'\\');
    letters
};

/// [`Skip::copy_escaping`]. All 32 bytes are copied at once, and after each escape the rest of
/// them again, one place further on.
#[inline(always)]
pub(super) fn copy_escaping<V: Vector>(
    v: V,
    input: &[u8],
    output: &mut [u8],
    is_escaped: bool,
) -> (usize, usize) {
    let (mut read, mut written) = (0, 0);
    let mut padded;
    let mut source = input;
    while read < input.len()
        && let Some(target) = output.get_mut(written..).and_then(<[u8]>::first_chunk_mut::<128>)
    {
        let Some(bytes) = source.first_chunk::<64>() else {
            padded = [b' '; 128];
            padded.fill_from(input.after(read));
            source = &padded;
            continue;
        };
        let lanes = Block::of(v, bytes).low;
        target.fill_from(bytes.head(32));
        let mut marks = separator_lead(v, lanes);
        if !is_escaped {
            marks = v.or(marks, escaped_by_json(v, lanes));
        }
        let (mut found, mut added) = (v.mask(marks), 0);
        while found != 0 {
            // The remainders change nothing, but show the compiler that no index is out of range.
            let at = found.trailing_zeros() as usize % 32;
            let to = at + added % 32;
            let [byte, rest @ ..] = bytes.after(at) else { break };
            match (ESCAPE_LETTERS.get(usize::from(*byte)), byte, rest) {
                (Some(&letter @ 1..), ..) => {
                    target.after_mut(to).fill_from(&[b'\\', letter]);
                    target.after_mut(to + 2).fill_from(rest.head(32));
                    added += 1;
                }
                (_, ..0x20, _) | (_, 0xC2, [0x85, ..]) | (_, 0xE2, [0x80, 0xA8 | 0xA9, ..]) => {
                    return (read + at, written + to);
                }
                _ => {}
            }
            found &= found - 1;
        }
        (read, written, source) = (read + 32, written + 32 + added, source.after(32));
    }
    let padding = read.saturating_sub(input.len());
    (read - padding, written - padding)
}

/// [`Skip::verbatim`].
#[inline(always)]
pub(super) fn verbatim<V: Vector>(v: V, input: &[u8], mut at: usize) -> usize {
    while let Some(bytes) = input.after(at).first_chunk() {
        let lanes = v.load(bytes);
        let found = v.mask(v.or(escaped_by_json(v, lanes), separator_lead(v, lanes)));
        if found != 0 {
            return at + found.trailing_zeros() as usize;
        }
        at += 32;
    }
    Word.verbatim(input, at)
}
