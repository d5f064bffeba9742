//! NEON, on little-endian AArch64.

use core::arch::aarch64::*;

use super::backend::Skip;
use super::structure::structure;
use super::vector::{self, Vector};
use super::{Entry, Framing, Longest, Scanner, copying, escaping, indexer, skipping};

#[derive(Clone, Copy)]
pub(super) struct Neon;

impl Skip for Neon {
    const HAS_STRUCTURE: bool = true;

    #[inline(never)]
    fn structure(self, scanner: &mut Scanner, floor: u8, input: &[u8], at: usize) -> usize {
        structure(self, scanner, floor, input, at)
    }

    #[inline(always)]
    fn content(self, input: &[u8], at: usize) -> usize {
        #[inline(never)]
        fn long(input: &[u8], at: usize) -> usize {
            vector::long_content(Neon, input, at)
        }
        vector::content(self, input, at, |at| long(input, at))
    }

    #[inline(always)]
    fn quote(self, validated: &[u8], at: usize) -> usize {
        #[inline(never)]
        fn long(validated: &[u8], at: usize) -> usize {
            vector::long_quote(Neon, validated, at)
        }
        vector::quote(self, validated, at, |at| long(validated, at))
    }

    #[inline(never)]
    fn index(self, input: &[u8], framing: Framing, entries: &mut [Entry]) -> (usize, usize) {
        indexer::index(self, input, framing, entries)
    }

    #[inline(never)]
    fn validate(self, input: &[u8]) -> usize {
        indexer::validate(self, input)
    }

    #[inline(never)]
    fn container_end(self, validated: &[u8], known: Longest) -> (usize, Longest) {
        skipping::container_end(self, validated, known)
    }

    #[inline(always)]
    fn plain(self, input: &[u8]) -> usize {
        vector::plain(self, input)
    }

    fn characters(self, input: &[u8]) -> usize {
        vector::characters(self, input)
    }

    #[inline(always)]
    fn verbatim(self, input: &[u8], at: usize) -> usize {
        escaping::verbatim(self, input, at)
    }

    #[inline(always)]
    fn copy_escaping(self, text: &[u8], output: &mut [u8], is_escaped: bool) -> (usize, usize) {
        escaping::copy_escaping(self, text, output, is_escaped)
    }

    #[inline(always)]
    fn copy_unescaping(self, validated: &[u8], output: &mut [u8]) -> (usize, usize) {
        copying::copy_unescaping(self, validated, output)
    }

    #[inline(always)]
    fn copy_plain(self, input: &[u8], output: &mut [u8]) -> usize {
        copying::copy_plain(self, input, output)
    }
}

/// Defines a method of [`Vector`] that applies one NEON operation to both halves.
macro_rules! on_both_halves {
    ($method:ident, $operation:expr) => {
        #[inline(always)]
        fn $method(self, [a, b]: Self::Lanes, [c, d]: Self::Lanes) -> Self::Lanes {
            // SAFETY: this module is compiled only where NEON is enabled.
            unsafe { [$operation(a, c), $operation(b, d)] }
        }
    };
}

impl Vector for Neon {
    type Lanes = [uint8x16_t; 2];

    #[inline(always)]
    fn load(self, bytes: &[u8; 32]) -> Self::Lanes {
        // SAFETY: the two loads cover exactly the array, and need no alignment.
        unsafe { [vld1q_u8(bytes.as_ptr()), vld1q_u8(bytes.as_ptr().add(16))] }
    }

    #[inline(always)]
    fn splat(self, byte: u8) -> Self::Lanes {
        // SAFETY: this module is compiled only where NEON is enabled.
        [unsafe { vdupq_n_u8(byte) }; 2]
    }

    on_both_halves!(equal, vceqq_u8);
    on_both_halves!(less, |a, b| vcltq_s8(vreinterpretq_s8_u8(a), vreinterpretq_s8_u8(b)));
    on_both_halves!(or, vorrq_u8);
    on_both_halves!(and_not, |a, b| vbicq_u8(b, a));
    on_both_halves!(xor, veorq_u8);

    /// NEON has no such instruction: each lane keeps its own bit, and three pairwise additions
    /// gather eight lanes into a byte.
    #[inline(always)]
    fn mask(self, [low, high]: Self::Lanes) -> u32 {
        // SAFETY: this module is compiled only where NEON is enabled.
        unsafe {
            let bits = vreinterpretq_u8_u64(vdupq_n_u64(0x8040_2010_0804_0201));
            let pairs = vpaddq_u8(vandq_u8(low, bits), vandq_u8(high, bits));
            let fours = vpaddq_u8(pairs, pairs);
            vgetq_lane_u32::<0>(vreinterpretq_u32_u8(vpaddq_u8(fours, fours)))
        }
    }
}
