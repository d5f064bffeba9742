//! The vector algorithm, written once over [`Vector`].
//!
//! Comparisons turn 64 bytes into bit masks, and escapes and UTF-8 are then checked with integer
//! arithmetic on the masks. Each block starts between two characters, so no state is carried from
//! one to the next. Loads take whole arrays, so nothing outside the input is ever read.

use core::arch::asm;

use super::backend::Skip;
use super::word::Word;
use crate::bytes::Clamped;

/// Operations on 32 bytes. Holding a value of the type proves that the processor has them.
pub(super) trait Vector: Copy {
    type Lanes: Copy;

    fn load(self, bytes: &[u8; 32]) -> Self::Lanes;
    fn splat(self, byte: u8) -> Self::Lanes;
    fn equal(self, left: Self::Lanes, right: Self::Lanes) -> Self::Lanes;
    /// Compares as signed bytes, so 0x80 to 0xFF come before 0x00.
    fn less(self, left: Self::Lanes, right: Self::Lanes) -> Self::Lanes;
    fn or(self, left: Self::Lanes, right: Self::Lanes) -> Self::Lanes;
    /// The bits that are set in `right` and not in `left`.
    fn and_not(self, left: Self::Lanes, right: Self::Lanes) -> Self::Lanes;
    fn xor(self, left: Self::Lanes, right: Self::Lanes) -> Self::Lanes;
    /// One bit for each lane of a comparison's result, the first lane lowest.
    fn mask(self, compared: Self::Lanes) -> u32;

    /// Sets each bit that has an odd number of `marks` at or before it.
    #[inline(always)]
    fn between_pairs(self, marks: u64) -> u64 {
        [1, 2, 4, 8, 16, 32].into_iter().fold(marks, |bits, shift| bits ^ bits << shift)
    }
}

#[inline(always)]
pub(super) fn is<V: Vector>(v: V, lanes: V::Lanes, byte: u8) -> V::Lanes {
    v.equal(lanes, v.splat(byte))
}

/// Marks everything but printable ASCII, and the quote and the backslash.
#[inline(always)]
fn special<V: Vector>(v: V, lanes: V::Lanes) -> V::Lanes {
    // Flipping bit 1 swaps the quote with the space, which puts it next to the control characters.
    let unprintable_or_quote = v.less(v.xor(lanes, v.splat(0x02)), v.splat(0x21));
    v.or(unprintable_or_quote, is(v, lanes, b'\\'))
}

/// Most strings are short plain ASCII. This finds the end of one in the caller's own code, and
/// hands any other to `long`.
#[inline(always)]
pub(super) fn content<V: Vector>(
    v: V,
    input: &[u8],
    mut at: usize,
    long: impl FnOnce(usize) -> usize,
) -> usize {
    for _ in 0..2 {
        let Some(bytes) = input.after(at).first_chunk() else { break };
        let found = v.mask(special(v, v.load(bytes)));
        if found != 0 {
            at += found.trailing_zeros() as usize;
            if input.get(at) == Some(&b'"') {
                return at;
            }
            break;
        }
        at += 32;
    }
    long(at)
}

/// [`Skip::plain`].
#[inline(always)]
pub(super) fn plain<V: Vector>(v: V, input: &[u8]) -> usize {
    let Some(bytes) = input.first_chunk() else { return Word.plain(input) };
    match v.mask(special(v, v.load(bytes))) {
        0 => Word.content(input.head(64), 32),
        found => found.trailing_zeros() as usize,
    }
}

/// [`Skip::content`] for text of any kind.
#[inline(always)]
pub(super) fn long_content<V: Vector>(v: V, input: &[u8], mut at: usize) -> usize {
    while let Some(bytes) = input.get(at..).and_then(<[u8]>::first_chunk) {
        let block = Block::of(v, bytes);
        if block.is_plain() {
            at += 64;
            at += plain_prefix(v, input.after(at));
            continue;
        }
        let survey = block.survey();
        // The usual outcome of what follows, as a branch so that the next load need not wait.
        if survey.stops | survey.inside >> 63 == 0 {
            at += 63;
            continue;
        }
        at += survey.valid_length();
        if survey.stops != 0 {
            return at;
        }
    }
    // A last block that overlaps the one before it spares plain text the slower loops.
    let Some(block) = input.last_chunk().map(|bytes| Block::of(v, bytes)) else {
        return Word.content(input, at);
    };
    if let rest @ 1..64 = input.len().saturating_sub(at) {
        let found = block.specials() >> (64 - rest);
        at += rest.min(found.trailing_zeros() as usize);
    }
    match input.after(at) {
        rest @ [b'\\' | 0x80.., _, _, ..] => {
            // A zero is a stop, as no string may hold one.
            let mut padded = [0; 64];
            padded.fill_from(rest);
            at + Block::of(v, &padded).survey().valid_length()
        }
        _ => at,
    }
}

/// Passes bytes that are nothing special, as all of a blob's are. It may stop two blocks early.
#[inline(always)]
pub(super) fn plain_prefix<V: Vector>(v: V, input: &[u8]) -> usize {
    match input.first_chunk() {
        Some(bytes) if Block::of(v, bytes).is_plain() => {}
        _ => return 0,
    }
    // Loads that straddle cache lines take twice as long.
    let mut length = 64 - input.as_ptr().addr() % 64;
    for bytes in input.after(length).as_chunks::<128>().0 {
        let mut found = v.splat(0);
        for part in bytes.as_chunks().0 {
            found = v.or(found, special(v, v.load(part)));
        }
        if v.mask(found) != 0 {
            break;
        }
        length += 128;
    }
    length
}

/// [`Skip::characters`].
#[inline(always)]
pub(super) fn characters<V: Vector>(v: V, input: &[u8]) -> usize {
    let mut at = 0;
    while let Some(bytes) = input.get(at..).and_then(<[u8]>::first_chunk) {
        let block = Block::of(v, bytes);
        if v.mask(v.less(v.or(block.low, block.high), v.splat(0))) == 0 {
            at += 64;
            continue;
        }
        let survey = block.utf8(block.before(0x00));
        at += survey.valid_length();
        if survey.stops != 0 {
            break;
        }
    }
    at
}

/// Finds the quote after a short string in the caller's own code, and hands any other to `long`.
#[inline(always)]
pub(super) fn quote<V: Vector>(
    v: V,
    validated: &[u8],
    at: usize,
    long: impl FnOnce(usize) -> usize,
) -> usize {
    let Some(bytes) = validated.get(at..).and_then(<[u8]>::first_chunk) else {
        return Word.quote(validated, at);
    };
    match v.mask(is(v, v.load(bytes), b'"')) {
        0 => long(at + 32),
        quotes => at + quotes.trailing_zeros() as usize,
    }
}

/// [`Skip::quote`] for a long string. It passes the quotes that follow a lone backslash.
#[inline(always)]
pub(super) fn long_quote<V: Vector>(v: V, validated: &[u8], mut at: usize) -> usize {
    // A blob has no quote at all.
    for blocks in validated.after(at).as_chunks::<128>().0 {
        let quotes = blocks.as_chunks().0.iter().map(|bytes| is(v, v.load(bytes), b'"'));
        if v.mask(quotes.fold(v.splat(0), |left, right| v.or(left, right))) != 0 {
            break;
        }
        at += 128;
    }
    // Text is full of such quotes, so they are told apart without a branch.
    while let Some(bytes) = validated.get(at.wrapping_sub(2)..).and_then(<[u8]>::first_chunk::<66>)
    {
        let low = doubtful_quotes(v, bytes);
        let high = doubtful_quotes(v, bytes.after(32));
        if v.mask(v.or(low, high)) != 0 {
            return at + Block { v, low, high }.join(low, high).trailing_zeros() as usize;
        }
        at += 64;
    }
    Word.quote(validated, at)
}

/// Marks the quotes among `bytes[2..34]` that do not follow a lone backslash.
#[inline(always)]
fn doubtful_quotes<V: Vector>(v: V, bytes: &[u8]) -> V::Lanes {
    let from = |start| bytes.after(start).first_chunk().unwrap_or(&[0; 32]);
    let lone = v.and_not(is(v, v.load(from(0)), b'\\'), is(v, v.load(from(1)), b'\\'));
    v.and_not(lone, is(v, v.load(from(2)), b'"'))
}

/// The bytes that these backslashes escape.
#[inline(always)]
pub(super) fn escaped_by(backslashes: u64) -> u64 {
    // In a run of backslashes every second one is itself escaped. Subtracting the run from
    // alternating bits sends a borrow through it that depends on where it starts, and the
    // exclusive or leaves the escaped bytes (the method of Langdale and Lemire's simdjson).
    const ODD: u64 = 0xAAAA_AAAA_AAAA_AAAA;
    (backslashes << 1 | ODD).wrapping_sub(backslashes) ^ ODD ^ backslashes
}

/// What a block holds, one bit for each byte. Bits above the first stop mean nothing.
#[derive(Default)]
struct Survey {
    /// The closing quote, and bytes that are wrong where they stand.
    stops: u64,
    /// Bytes that belong to an escape or a character that began before them.
    inside: u64,
}

impl Survey {
    /// How many bytes are whole characters and escapes. The last byte stands in for a stop, so a
    /// character that the block cuts is left whole.
    #[inline(always)]
    fn valid_length(&self) -> usize {
        let first_stop = (self.stops | 1 << 63).trailing_zeros();
        let starts = !self.inside & (u64::MAX >> (63 - first_stop));
        63 - (starts | 1).leading_zeros() as usize
    }
}

/// 64 bytes, and the masks that can be had of them.
#[derive(Clone, Copy)]
pub(super) struct Block<V: Vector> {
    pub(super) v: V,
    pub(super) low: V::Lanes,
    high: V::Lanes,
}

impl<V: Vector> Block<V> {
    #[inline(always)]
    pub(super) fn of(v: V, bytes: &[u8; 64]) -> Self {
        let (low, high) = (bytes.first_chunk(), bytes.last_chunk());
        Self { v, low: v.load(low.unwrap_or(&[0; 32])), high: v.load(high.unwrap_or(&[0; 32])) }
    }

    /// A block that holds the bytes of `input` from `at` on, of which there are fewer than 64, and
    /// how many other bytes come before them. Zeros may follow them.
    #[inline(always)]
    pub(super) fn last(v: V, input: &[u8], at: usize) -> (Self, u32) {
        let rest = input.after(at);
        if let Some(bytes) = input.last_chunk() {
            return (Self::of(v, bytes), 64 - rest.len() as u32);
        }
        let mut padded = [0; 64];
        padded.fill_from(rest);
        (Self::of(v, &padded), 0)
    }

    /// Quotes, backslashes, and everything but printable ASCII.
    #[inline(always)]
    pub(super) fn specials(self) -> u64 {
        self.join(special(self.v, self.low), special(self.v, self.high))
    }

    #[inline(always)]
    fn join(self, low: V::Lanes, high: V::Lanes) -> u64 {
        let mut mask = u64::from(self.v.mask(low)) | u64::from(self.v.mask(high)) << 32;
        // Hides where the mask came from. Otherwise LLVM turns the arithmetic on masks back into
        // vector code, a bit at a time, which takes five times the instructions for UTF-8.
        // SAFETY: the assembly is only a comment.
        unsafe {
            asm!("/* {0} */", inout(reg) mask, options(pure, nomem, nostack, preserves_flags));
        }
        mask
    }

    #[inline(always)]
    pub(super) fn equal(self, byte: u8) -> u64 {
        self.join(is(self.v, self.low, byte), is(self.v, self.high, byte))
    }

    /// The bytes that come before `limit` in the order 0x80 to 0xFF, then 0x00 to 0x7F.
    #[inline(always)]
    pub(super) fn before(self, limit: u8) -> u64 {
        let limit = self.v.splat(limit);
        self.join(self.v.less(self.low, limit), self.v.less(self.high, limit))
    }

    /// Whether all is printable ASCII, with no quote or backslash.
    #[inline(always)]
    pub(super) fn is_plain(self) -> bool {
        let v = self.v;
        v.mask(v.or(special(v, self.low), special(v, self.high))) == 0
    }

    /// Backslashes, and everything but printable ASCII.
    #[inline(always)]
    pub(super) fn unusual(self) -> u64 {
        let (v, space) = (self.v, self.v.splat(b' '));
        let low = v.or(v.less(self.low, space), is(v, self.low, b'\\'));
        self.join(low, v.or(v.less(self.high, space), is(v, self.high, b'\\')))
    }

    /// The opening and the closing brackets. Square and curly ones differ in one bit.
    #[inline(always)]
    pub(super) fn brackets(self) -> (u64, u64) {
        let (v, bit) = (self.v, self.v.splat(b'[' ^ b'{'));
        let curled = Self { v, low: v.or(self.low, bit), high: v.or(self.high, bit) };
        (curled.equal(b'{'), curled.equal(b'}'))
    }

    #[inline(always)]
    fn between(self, first: u8, last: u8) -> u64 {
        self.before(last + 1) & !self.before(first)
    }

    #[inline(always)]
    fn survey(self) -> Survey {
        let (quotes, backslashes) = (self.equal(b'"'), self.equal(b'\\'));
        let non_ascii = self.before(0x00);
        let controls = self.before(0x20) & !non_ascii;
        let escapes = self.escapes(quotes, backslashes);
        let characters = if non_ascii == 0 { Survey::default() } else { self.utf8(non_ascii) };
        Survey {
            stops: controls | quotes & !escapes.inside | escapes.stops | characters.stops,
            inside: escapes.inside | characters.inside,
        }
    }

    #[inline(always)]
    fn escapes(self, quotes: u64, backslashes: u64) -> Survey {
        let escaped = escaped_by(backslashes);
        let unusual = escaped & !(quotes | backslashes | self.equal(b'n'));
        if unusual == 0 {
            return Survey { stops: 0, inside: escaped };
        }
        let unicode = unusual & self.equal(b'u');
        let mut found = Survey { stops: unusual & !unicode, inside: escaped };
        if found.stops != 0 {
            found.stops &= !(self.equal(b't') | self.equal(b'r') | self.equal(b'/'));
            found.stops &= !(self.equal(b'b') | self.equal(b'f'));
        }
        if unicode != 0 {
            let digits = unicode << 1 | unicode << 2 | unicode << 3 | unicode << 4;
            let hex =
                self.between(b'0', b'9') | self.between(b'a', b'f') | self.between(b'A', b'F');
            found.stops |= digits & !hex;
            found.inside |= digits;
        }
        found
    }

    #[inline(always)]
    fn utf8(self, non_ascii: u64) -> Survey {
        let continuations = self.before(0xC0);
        let leads = non_ascii & !continuations;
        let leads_of_three = non_ascii & !self.before(0xE0);
        let leads_of_four = non_ascii & !self.before(0xF0);
        let inside = leads << 1 | leads_of_three << 2 | leads_of_four << 3;

        let low_second = self.before(0xA0);
        let mut stops = (inside ^ continuations) | leads & self.before(0xC2);
        stops |= self.equal(0xE0) << 1 & low_second; // Overlong.
        stops |= self.equal(0xED) << 1 & !low_second; // A surrogate.
        if leads_of_four != 0 {
            let lowest_second = self.before(0x90);
            stops |= self.equal(0xF0) << 1 & lowest_second; // Overlong.
            stops |= self.equal(0xF4) << 1 & !lowest_second; // Past U+10FFFF.
            stops |= non_ascii & !self.before(0xF5);
        }
        Survey { stops, inside }
    }
}
