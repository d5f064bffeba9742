//! The vector algorithms that copy string content while they read it.

use super::vector::{Block, Vector, is};
use crate::bytes::Clamped;

/// For the second byte of each common escape, the byte that it stands for.
#[allow(clippy::indexing_slicing, reason = "evaluated at compile time")]
const UNESCAPED: [u8; 256] = {
    let mut bytes = [0; 256];
    (bytes[b't' as usize], bytes[b'n' as usize], bytes[b'r' as usize]) = (b'\t', b'\n', b'\r');
    (bytes[b'"' as usize], bytes[b'\\' as usize], bytes[b'/' as usize]) = (b'"', b'\\', b'/');
    bytes
};

/// [`Skip::copy_plain`](super::Skip::copy_plain).
#[inline(always)]
pub(super) fn copy_plain<V: Vector>(v: V, input: &[u8], output: &mut [u8]) -> usize {
    if copy_plain_blocks(v, input.head(64), output) == 0 {
        return 0;
    }
    // Stores that straddle cache lines take twice as long, so the first and last blocks overlap.
    let mut length = 64 - output.as_ptr().addr() % 64;
    length += copy_plain_blocks(v, input.after(length), output.after_mut(length));
    let last = input.len().saturating_sub(64);
    if length >= last && copy_plain_blocks(v, input.after(last), output.after_mut(last)) != 0 {
        return input.len();
    }
    length
}

#[inline(always)]
fn copy_plain_blocks<V: Vector>(v: V, input: &[u8], output: &mut [u8]) -> usize {
    let mut length = 0;
    for (source, target) in input.as_chunks().0.iter().zip(output.as_chunks_mut().0) {
        let bytes = *source;
        *target = bytes;
        if !Block::of(v, &bytes).is_plain() {
            break;
        }
        length += 64;
    }
    length
}

/// [`Skip::copy_unescaping`](super::Skip::copy_unescaping). All 32 bytes are copied at once, and
/// after each escape the rest of them again, one place further back.
#[inline(always)]
pub(super) fn copy_unescaping<V: Vector>(
    v: V,
    validated: &[u8],
    output: &mut [u8],
) -> (usize, usize) {
    let (mut read, mut written) = (0, 0);
    while let Some(bytes) = validated.get(read..).and_then(<[u8]>::first_chunk::<65>)
        && let Some(target) = output.get_mut(written..).and_then(<[u8]>::first_chunk_mut::<64>)
    {
        let front = bytes.first_chunk().unwrap_or(&[0; 32]);
        target.fill_from(front);
        let mut backslashes = u64::from(v.mask(is(v, v.load(front), b'\\')));
        let (mut taken, mut dropped) = (32, 0);
        while backslashes != 0 {
            // The remainders change nothing, but show the compiler that no index is out of range.
            let at = backslashes.trailing_zeros() as usize % 32;
            let to = (at - dropped) % 32;
            let [_, letter, rest @ ..] = bytes.after(at) else { break };
            let Some(&byte @ 1..) = UNESCAPED.get(usize::from(*letter)) else {
                return (read + at, written + to);
            };
            target.after_mut(to).fill_from(&[byte]);
            target.after_mut(to + 1).fill_from(rest.head(32));
            (taken, dropped) = (taken.max(at + 2), dropped + 1);
            backslashes &= !(0b11 << at);
        }
        (read, written) = (read + taken, written + taken - dropped);
    }
    (read, written)
}
