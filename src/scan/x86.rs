//! SSE2, which every x86-64 processor has, and AVX2 where it is found at run time.

use core::arch::x86_64::*;

use super::backend::Skip;
use super::structure::structure;
use super::vector::{self, Vector};
use super::{Entry, Framing, Longest, Scanner, copying, escaping, indexer, skipping};

cpufeatures::new!(avx2_with_bit_counts, "avx2", "bmi1", "bmi2", "popcnt", "pclmulqdq");

/// Calls a method of [`Skip`] with the best instructions that the processor has.
macro_rules! detected {
    ($method:ident($($argument:ident),+)) => {
        match Avx2::detect() {
            Some(avx2) => avx2.$method($($argument),+),
            None => Sse2.$method($($argument),+),
        }
    };
}

/// Short strings with the instructions that the build assumes, long ones with the best there are.
#[derive(Clone, Copy)]
pub(super) struct Native;

impl Skip for Native {
    const HAS_STRUCTURE: bool = true;

    #[inline(always)]
    fn structure(self, scanner: &mut Scanner, floor: u8, input: &[u8], at: usize) -> usize {
        detected!(structure(scanner, floor, input, at))
    }

    #[inline(always)]
    fn content(self, input: &[u8], at: usize) -> usize {
        #[inline(never)]
        fn long(input: &[u8], at: usize) -> usize {
            detected!(content(input, at))
        }
        match Avx2::ASSUMED {
            Some(avx2) => vector::content(avx2, input, at, |at| avx2.content(input, at)),
            None => vector::content(Sse2, input, at, |at| long(input, at)),
        }
    }

    #[inline(always)]
    fn quote(self, validated: &[u8], at: usize) -> usize {
        #[inline(never)]
        fn long(validated: &[u8], at: usize) -> usize {
            detected!(quote(validated, at))
        }
        match Avx2::ASSUMED {
            Some(avx2) => vector::quote(avx2, validated, at, |at| long(validated, at)),
            None => vector::quote(Sse2, validated, at, |at| long(validated, at)),
        }
    }

    #[inline(always)]
    fn index(self, input: &[u8], framing: Framing, entries: &mut [Entry]) -> (usize, usize) {
        detected!(index(input, framing, entries))
    }

    #[inline(always)]
    fn validate(self, input: &[u8]) -> usize {
        detected!(validate(input))
    }

    #[inline(always)]
    fn container_end(self, validated: &[u8], known: Longest) -> (usize, Longest) {
        detected!(container_end(validated, known))
    }

    #[inline(always)]
    fn plain(self, input: &[u8]) -> usize {
        vector::plain(Sse2, input)
    }

    #[inline(always)]
    fn characters(self, input: &[u8]) -> usize {
        detected!(characters(input))
    }

    #[inline(always)]
    fn verbatim(self, input: &[u8], at: usize) -> usize {
        match Avx2::ASSUMED {
            Some(avx2) => escaping::verbatim(avx2, input, at),
            None => Sse2.verbatim(input, at),
        }
    }

    #[inline(always)]
    fn copy_escaping(self, text: &[u8], output: &mut [u8], is_escaped: bool) -> (usize, usize) {
        detected!(copy_escaping(text, output, is_escaped))
    }

    #[inline(always)]
    fn copy_unescaping(self, validated: &[u8], output: &mut [u8]) -> (usize, usize) {
        detected!(copy_unescaping(validated, output))
    }

    #[inline(always)]
    fn copy_plain(self, input: &[u8], output: &mut [u8]) -> usize {
        detected!(copy_plain(input, output))
    }
}

#[derive(Clone, Copy)]
pub(super) struct Sse2;

impl Skip for Sse2 {
    const HAS_STRUCTURE: bool = true;

    #[inline(never)]
    fn structure(self, scanner: &mut Scanner, floor: u8, input: &[u8], at: usize) -> usize {
        structure(self, scanner, floor, input, at)
    }

    #[inline(never)]
    fn content(self, input: &[u8], at: usize) -> usize {
        vector::long_content(self, input, at)
    }

    #[inline(always)]
    fn quote(self, validated: &[u8], at: usize) -> usize {
        vector::long_quote(self, validated, at)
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

    fn characters(self, input: &[u8]) -> usize {
        vector::characters(self, input)
    }

    #[inline(always)]
    fn verbatim(self, input: &[u8], at: usize) -> usize {
        escaping::verbatim(self, input, at)
    }

    fn copy_escaping(self, text: &[u8], output: &mut [u8], is_escaped: bool) -> (usize, usize) {
        escaping::copy_escaping(self, text, output, is_escaped)
    }

    fn copy_unescaping(self, validated: &[u8], output: &mut [u8]) -> (usize, usize) {
        copying::copy_unescaping(self, validated, output)
    }

    fn copy_plain(self, input: &[u8], output: &mut [u8]) -> usize {
        copying::copy_plain(self, input, output)
    }
}

/// Defines a method of [`Vector`] that applies one SSE2 instruction to both halves.
macro_rules! on_both_halves {
    ($method:ident, $instruction:ident) => {
        #[inline(always)]
        fn $method(self, [a, b]: Self::Lanes, [c, d]: Self::Lanes) -> Self::Lanes {
            // SAFETY: this module is compiled only where SSE2 is enabled.
            unsafe { [$instruction(a, c), $instruction(b, d)] }
        }
    };
}

impl Vector for Sse2 {
    type Lanes = [__m128i; 2];

    #[inline(always)]
    fn load(self, bytes: &[u8; 32]) -> Self::Lanes {
        let start = bytes.as_ptr().cast::<__m128i>();
        // SAFETY: the two unaligned loads cover exactly the array.
        unsafe { [_mm_loadu_si128(start), _mm_loadu_si128(start.add(1))] }
    }

    #[inline(always)]
    fn splat(self, byte: u8) -> Self::Lanes {
        // SAFETY: this module is compiled only where SSE2 is enabled.
        [unsafe { _mm_set1_epi8(byte.cast_signed()) }; 2]
    }

    on_both_halves!(equal, _mm_cmpeq_epi8);
    on_both_halves!(less, _mm_cmplt_epi8);
    on_both_halves!(or, _mm_or_si128);
    on_both_halves!(and_not, _mm_andnot_si128);
    on_both_halves!(xor, _mm_xor_si128);

    #[inline(always)]
    fn mask(self, [low, high]: Self::Lanes) -> u32 {
        // SAFETY: this module is compiled only where SSE2 is enabled.
        unsafe { (_mm_movemask_epi8(low) | _mm_movemask_epi8(high) << 16).cast_unsigned() }
    }
}

/// Proof that the processor has AVX2, BMI1, BMI2, POPCNT and carry-less multiplication.
#[derive(Clone, Copy)]
pub(super) struct Avx2(());

impl Avx2 {
    const ASSUMED: Option<Self> = if cfg!(all(
        target_feature = "avx2",
        target_feature = "bmi1",
        target_feature = "bmi2",
        target_feature = "popcnt",
        target_feature = "pclmulqdq"
    )) {
        Some(Self(()))
    } else {
        None
    };

    #[inline]
    pub(super) fn detect() -> Option<Self> {
        avx2_with_bit_counts::get().then_some(Self(()))
    }
}

/// Defines a method of [`Skip`] as a function that is compiled for AVX2.
macro_rules! with_avx2 {
    ($method:ident($($name:ident: $type:ty),+) -> $output:ty = $algorithm:path) => {
        #[inline(always)]
        fn $method(self, $($name: $type),+) -> $output {
            #[target_feature(enable = "avx2,bmi1,bmi2,popcnt,pclmulqdq")]
            #[inline(never)]
            fn enabled(avx2: Avx2, $($name: $type),+) -> $output {
                $algorithm(avx2, $($name),+)
            }
            // SAFETY: `self` proves that the processor has these features.
            unsafe { enabled(self, $($name),+) }
        }
    };
}

impl Skip for Avx2 {
    const HAS_STRUCTURE: bool = true;

    with_avx2!(structure(scanner: &mut Scanner, floor: u8, input: &[u8], at: usize) -> usize = structure);
    with_avx2!(content(input: &[u8], at: usize) -> usize = vector::long_content);
    with_avx2!(quote(validated: &[u8], at: usize) -> usize = vector::long_quote);
    with_avx2!(index(input: &[u8], framing: Framing, entries: &mut [Entry]) -> (usize, usize) = indexer::index);
    with_avx2!(validate(input: &[u8]) -> usize = indexer::validate);
    with_avx2!(container_end(validated: &[u8], known: Longest) -> (usize, Longest) = skipping::container_end);
    with_avx2!(characters(input: &[u8]) -> usize = vector::characters);
    with_avx2!(verbatim(input: &[u8], at: usize) -> usize = escaping::verbatim);
    with_avx2!(copy_escaping(text: &[u8], output: &mut [u8], is_escaped: bool) -> (usize, usize) = escaping::copy_escaping);
    with_avx2!(copy_unescaping(validated: &[u8], output: &mut [u8]) -> (usize, usize) = copying::copy_unescaping);
    with_avx2!(copy_plain(input: &[u8], output: &mut [u8]) -> usize = copying::copy_plain);
}

/// Defines a method of [`Vector`] that is one AVX2 instruction.
macro_rules! avx2 {
    ($method:ident($($name:ident: $type:ty),+) -> $output:ty = $instruction:expr) => {
        #[inline(always)]
        fn $method(self, $($name: $type),+) -> $output {
            // SAFETY: `self` proves that the processor has AVX2. The one load covers exactly its
            // array, and needs no alignment.
            unsafe { $instruction }
        }
    };
}

impl Vector for Avx2 {
    type Lanes = __m256i;

    avx2!(load(bytes: &[u8; 32]) -> __m256i = _mm256_loadu_si256(bytes.as_ptr().cast()));
    avx2!(splat(byte: u8) -> __m256i = _mm256_set1_epi8(byte.cast_signed()));
    avx2!(equal(left: __m256i, right: __m256i) -> __m256i = _mm256_cmpeq_epi8(left, right));
    avx2!(less(left: __m256i, right: __m256i) -> __m256i = _mm256_cmpgt_epi8(right, left));
    avx2!(or(left: __m256i, right: __m256i) -> __m256i = _mm256_or_si256(left, right));
    avx2!(and_not(left: __m256i, right: __m256i) -> __m256i = _mm256_andnot_si256(left, right));
    avx2!(xor(left: __m256i, right: __m256i) -> __m256i = _mm256_xor_si256(left, right));
    avx2!(mask(compared: __m256i) -> u32 = _mm256_movemask_epi8(compared).cast_unsigned());

    /// Multiplying by all ones without carries is a running exclusive or.
    #[inline(always)]
    fn between_pairs(self, marks: u64) -> u64 {
        // SAFETY: `self` proves that the processor has carry-less multiplication.
        unsafe {
            let (marks, ones) = (_mm_cvtsi64_si128(marks.cast_signed()), _mm_set1_epi8(-1));
            _mm_cvtsi128_si64(_mm_clmulepi64_si128::<0>(marks, ones)).cast_unsigned()
        }
    }
}
