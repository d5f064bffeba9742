//! The vector algorithm that steps over a validated object or array.

use super::ends::Longest;
use super::vector::{Block, Vector, escaped_by};

/// [`Skip::container_end`](super::Skip::container_end). It counts the brackets that stand outside
/// strings, 64 bytes at a time, and leaves a long string to the search for its quote.
#[inline(always)]
pub(super) fn container_end<V: Vector>(v: V, validated: &[u8], known: Longest) -> (usize, Longest) {
    let (mut at, mut depth, mut longest) = (1, 1, Longest::UNKNOWN);
    // The opening quote of the string that the block starts in.
    let mut open_string = None;
    while at < validated.len() {
        let (block, before) = match validated.get(at..).and_then(<[u8]>::first_chunk) {
            Some(bytes) => (Block::of(v, bytes), 0),
            None => Block::last(v, validated, at),
        };
        let backslashes = block.equal(b'\\') >> before;
        let quotes = block.equal(b'"') >> before & !escaped_by(backslashes);
        let strings = v.between_pairs(quotes) ^ u64::from(open_string.is_some()).wrapping_neg();
        let (openers, closers) = block.brackets();
        let (openers, mut closers) = (openers >> before & !strings, closers >> before & !strings);
        if closers.count_ones() < depth {
            depth -= closers.count_ones();
        } else {
            while closers != 0 {
                let earlier = closers.wrapping_sub(1) & !closers;
                depth = depth.wrapping_sub(1);
                if depth.wrapping_add((openers & earlier).count_ones()) == 0 {
                    return (at + closers.trailing_zeros() as usize + 1, longest);
                }
                closers &= closers - 1;
            }
        }
        depth = depth.wrapping_add(openers.count_ones());

        let last_quote = quotes.checked_ilog2().map(|offset| at + offset as usize);
        open_string = last_quote.or(open_string).filter(|_| strings >> 63 != 0);
        at += 64;
        // A backslash at the end may escape the next block's first byte.
        if let Some(start) = open_string.filter(|_| quotes == 0 || backslashes >> 63 != 0) {
            (at, open_string) = (known.string_end(validated, start), None);
            longest.note(validated, start..at);
        }
    }
    (validated.len(), longest)
}
