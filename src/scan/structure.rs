//! Validates the inside of objects and arrays 63 bytes at a time, with no branch for each token.
//!
//! Each kind of token becomes a bit mask, and JSON's grammar becomes rules on which kind may come
//! next. Only brackets, which need the stack, and numbers and literals are visited one by one.
//!
//! A block is passed whole or not at all. Whatever is wrong or unusual is left to the state
//! machine, which takes over in the very state that it would have reached by itself.

use core::hint::select_unpredictable;

use super::backend::Skip;
use super::grammar::State;
use super::scanner::Scanner;
use super::vector::{Block, Vector};
use crate::bytes::Clamped;

/// How many levels a [`Stack`] can hold. Deeper ones are left to the state machine.
const LEVELS: u8 = if usize::BITS < 64 { 30 } else { 62 };

/// What came just before a block. Each field is 0 or 1; after a colon all are 0.
#[derive(Default)]
struct Before {
    opener: u64,
    comma: u64,
    key: u64,
    value: u64,
    open_string: u64,
    open_key: u64,
}

impl Before {
    #[inline(always)]
    fn of(scanner: &Scanner) -> Option<Self> {
        let none = Self::default();
        Some(match scanner.state {
            State::KeyOrClose | State::ValueOrClose => Self { opener: 1, ..none },
            State::Key => Self { comma: 1, ..none },
            State::Colon => Self { key: 1, ..none },
            State::Value => none,
            State::InString => Self { open_string: 1, open_key: scanner.is_key.into(), ..none },
            State::AfterValue => Self { value: 1, ..none },
            _ => return None,
        })
    }

    #[inline(always)]
    fn state(&self, in_object: bool) -> State {
        match self {
            Self { value: 1, .. } => State::AfterValue,
            Self { open_string: 1, .. } => State::InString,
            Self { key: 1, .. } => State::Colon,
            Self { opener: 1, .. } if in_object => State::KeyOrClose,
            Self { opener: 1, .. } => State::ValueOrClose,
            Self { comma: 1, .. } if in_object => State::Key,
            _ => State::Value,
        }
    }
}

/// The open brackets, as in [`Scanner`], under one set bit that gives their count.
#[derive(Clone, Copy)]
struct Stack(u64);

/// A block's tokens, one bit for each byte.
struct Tokens {
    quotes: u64,
    /// From each opening quote to the byte before its closing quote.
    strings: u64,
    openers: u64,
    closers: u64,
    /// Those of the brackets that are curly. Bits of other bytes mean nothing.
    curly: u64,
    colons: u64,
    commas: u64,
    spaces: u64,
    /// Everything else, which had better be numbers and literals.
    scalars: u64,
}

/// [`Skip::structure`].
#[inline(always)]
pub(super) fn structure<V: Vector + Skip>(
    v: V,
    scanner: &mut Scanner,
    floor: u8,
    input: &[u8],
    mut at: usize,
) -> usize {
    let depth = scanner.depth;
    let fits = floor < depth && depth <= LEVELS;
    let Some(mut before) = Before::of(scanner).filter(|_| fits) else { return at };
    let mut stack = Stack(scanner.objects[0] as u64 & below(depth.into()) | 1 << depth);
    let lowest = 2 << floor;
    while let Some(bytes) = input.get(at..).and_then(<[u8]>::first_chunk) {
        let block = Block::of(v, bytes);
        let quotes = block.equal(b'"');
        // The last byte is only looked at, so that what the block leaves open has a bit to land on.
        let mut end = (block.unusual() | 1 << 63).trailing_zeros();
        // One test, because whether a block starts inside a string cannot be guessed.
        if quotes & below(end) | (before.open_string ^ 1) == 0 {
            at = v.content(input, at);
            if input.get(at) == Some(&b'"') {
                continue;
            }
            break;
        }
        let tokens = Tokens::of(block, quotes, before.open_string);
        let mut next_stack = stack;
        let (in_object, barrier) = next_stack.follow(&tokens, below(end), lowest);
        let rest = input.after(at);
        // The usual block has no space between tokens and is passed whole. With those as constants,
        // the rules take fewer steps, and the next block's place does not wait for them.
        if end == 63 && barrier == 64 && tokens.scalars >> 62 & 1 | tokens.spaces == 0 {
            let compact = Tokens { spaces: 0, ..tokens };
            let Some(next) = compact.pass(rest, &before, in_object, 63) else { break };
            (before, stack, at) = (next, next_stack, at + 63);
            continue;
        }
        end = tokens.without_open_scalar(end.min(barrier));
        let Some(next) = tokens.pass(rest, &before, in_object, end) else { break };
        (before, stack) = (next, next_stack);
        at += end as usize;
        if barrier < 64 {
            break;
        }
    }
    (scanner.objects[0], scanner.depth) =
        (stack.0 as usize, stack.0.checked_ilog2().unwrap_or(0) as u8);
    (scanner.state, scanner.is_key) = (before.state(stack.0 & 1 != 0), before.open_key != 0);
    at
}

/// The bits before position `end`, which is at most 63.
#[inline(always)]
fn below(end: u32) -> u64 {
    !(u64::MAX << end)
}

/// Whether the first `length` of `bytes` are a literal or a short whole number. Which of them comes
/// next cannot be guessed, so all are tried at once, on one word.
#[inline(always)]
fn is_common_scalar(bytes: &[u8], length: usize) -> bool {
    const fn word(bytes: &[u8; 8]) -> u64 {
        u64::from_le_bytes(*bytes)
    }
    const LITERALS: &[u64; 4] =
        &[word(b"false\0\0\0"), word(b"null\0\0\0\0"), word(b"true\0\0\0\0"), 0];
    let (Some(bytes), ..8) = (bytes.first_chunk(), length) else { return false };
    let kept = below(8 * length as u32);
    let token = word(bytes) & kept;
    // Two bits of the first letter tell the literals apart.
    let misspelt = token ^ LITERALS.get(token as usize >> 3 & 3).unwrap_or(&0);
    // Without the bits of '0', a digit is less than 16 even with 6 added.
    let digits = token ^ word(b"00000000");
    let others = (digits | digits.wrapping_add(word(&[6; 8]))) & word(&[0xF0; 8]) & kept;
    let leading_zero = select_unpredictable(digits as u8 == 0, kept >> 8, 0);
    select_unpredictable(token as u8 > b'9', misspelt, others | leading_zero) == 0
}

#[inline(always)]
fn is_scalar(token: &[u8]) -> bool {
    match token.iter().copied().try_fold(State::Value, State::in_number) {
        Some(state) => state.can_end_number(),
        None => token == b"true" || token == b"false" || token == b"null",
    }
}

impl Stack {
    /// Pushes and pops the brackets among `wanted`. Returns the bytes that stand directly in an
    /// object, and the position of the first bracket that is the state machine's affair, or 64.
    /// One that would make the stack less than `lowest` is.
    #[inline(always)]
    fn follow(&mut self, tokens: &Tokens, wanted: u64, lowest: i64) -> (u64, u32) {
        let all = (tokens.openers | tokens.closers) & wanted;
        let (mut brackets, was_in_object, mut into_object) = (all, self.0 & 1, 0);
        while brackets != 0 {
            let bracket = brackets & brackets.wrapping_neg();
            let pushed = self.0 << 1 | u64::from(tokens.curly & bracket != 0);
            let next = select_unpredictable(tokens.openers & bracket != 0, pushed, self.0 >> 1);
            // At the floor, or so full that the top bit is set.
            if next.cast_signed() < lowest || usize::BITS < 64 && next >> LEVELS > 1 {
                break;
            }
            self.0 = next;
            into_object = select_unpredictable(next & 1 != 0, into_object | bracket, into_object);
            brackets ^= bracket;
        }
        // The addition carries each mark on to the next bracket.
        let in_object = (!all).wrapping_add(into_object << 1 | was_in_object) ^ !all;
        (in_object, brackets.trailing_zeros())
    }
}

impl Tokens {
    #[inline(always)]
    fn of<V: Vector>(block: Block<V>, quotes: u64, open_string: u64) -> Self {
        let strings = block.v.between_pairs(quotes) ^ open_string.wrapping_neg();
        let outside = !(strings | quotes);
        let (openers, closers) = block.brackets();
        let (colons, commas, spaces) = (block.equal(b':'), block.equal(b','), block.equal(b' '));
        Self {
            quotes,
            strings,
            openers: openers & outside,
            closers: closers & outside,
            curly: !block.before(b'a'),
            colons: colons & outside,
            commas: commas & outside,
            spaces: spaces & outside,
            scalars: outside & !(openers | closers | colons | commas | spaces),
        }
    }

    /// Moves `end` back to the start of a number or literal that may not have ended there.
    #[inline(always)]
    fn without_open_scalar(&self, end: u32) -> u32 {
        if (self.scalars << 1 & !(self.commas | self.closers)) >> end & 1 == 0 {
            return end;
        }
        64 - (!self.scalars & below(end)).leading_zeros()
    }

    /// What comes last before `end`, if all of `bytes` up to there is valid.
    #[inline(always)]
    fn pass(&self, bytes: &[u8], before: &Before, in_object: u64, end: u32) -> Option<Before> {
        if end == 0 || !self.has_valid_scalars(bytes, end) {
            return None;
        }
        self.follow_grammar(before, in_object, end)
    }

    #[inline(always)]
    fn has_valid_scalars(&self, bytes: &[u8], end: u32) -> bool {
        let mut scalars = self.scalars & below(end);
        while scalars != 0 {
            // Adding its lowest bit clears a run of ones, and sets the bit after it.
            let carried = scalars + (scalars & scalars.wrapping_neg());
            let span = scalars.trailing_zeros() as usize..carried.trailing_zeros() as usize;
            if !is_common_scalar(bytes.after(span.start), span.len())
                && !is_scalar(bytes.within(span))
            {
                return false;
            }
            scalars &= carried;
        }
        true
    }

    /// Checks each token before `end` against the one before it, and returns what comes last.
    #[inline(always)]
    fn follow_grammar(&self, before: &Before, in_object: u64, end: u32) -> Option<Before> {
        let Self { quotes, strings, openers, closers, colons, commas, scalars, .. } = *self;
        let spaces = self.spaces & below(end);
        // Marks the token after each of `ends`: the addition carries a mark across any spaces.
        let after = |ends: u64, carried: u64| (ends << 1 | carried).wrapping_add(spaces) & !spaces;

        let after_opener = after(openers, before.opener);
        let after_comma = after(commas, before.comma);
        let key_starts = (after_opener | after_comma) & in_object & !closers;
        // Likewise a mark at the start of a key is carried to its closing quote.
        let carried = strings.wrapping_add(key_starts | before.open_key);
        let string_ends = quotes & !strings;
        let after_key = after(string_ends & carried, before.key);
        let scalar_ends = scalars & !(scalars >> 1);
        let after_value = after(string_ends & !carried | closers | scalar_ends, before.value);

        // What no rule forbids is the start of a value, where one is due.
        let wrong = key_starts & !quotes
            | after_key ^ colons
            | after_value & !closers ^ commas
            | closers & (!(after_value | after_opener) | in_object ^ self.curly);
        let at_end = |mask: u64| mask >> end & 1;
        (wrong & below(end) == 0).then(|| Before {
            opener: at_end(after_opener),
            comma: at_end(after_comma),
            key: at_end(after_key),
            value: at_end(after_value),
            open_string: at_end(strings << 1),
            open_key: at_end((strings & !carried) << 1),
        })
    }
}
