//! Validates the inside of objects and arrays 63 bytes at a time, with no branch for each token.
//!
//! Each kind of token becomes a bit mask, and JSON's grammar becomes rules on which kind may come
//! next. Only brackets, which need the stack, and numbers and literals are visited one by one.
//!
//! A block is passed whole or not at all. Whatever is wrong or unusual is left to the state
//! machine, which takes over in the very state that it would have reached by itself.

use super::backend::Skip;
use super::number::Digits;
use super::scanner::{Scanner, State};
use super::vector::{Block, Vector};
use crate::bytes::Clamped;

/// The stack is held in one word here. Deeper levels are left to the state machine.
const DEPTHS: u8 = 64;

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
    fn of(state: State) -> Option<Self> {
        let none = Self::default();
        Some(match state {
            State::KeyOrClose | State::ValueOrClose => Self { opener: 1, ..none },
            State::Key => Self { comma: 1, ..none },
            State::InKey => Self { open_string: 1, open_key: 1, ..none },
            State::Colon => Self { key: 1, ..none },
            State::Value => none,
            State::InString => Self { open_string: 1, ..none },
            State::AfterValue => Self { value: 1, ..none },
            _ => return None,
        })
    }

    #[inline(always)]
    fn state(&self, in_object: bool) -> State {
        match self {
            Self { value: 1, .. } => State::AfterValue,
            Self { open_key: 1, .. } => State::InKey,
            Self { open_string: 1, .. } => State::InString,
            Self { key: 1, .. } => State::Colon,
            Self { opener: 1, .. } if in_object => State::KeyOrClose,
            Self { opener: 1, .. } => State::ValueOrClose,
            Self { comma: 1, .. } if in_object => State::Key,
            _ => State::Value,
        }
    }
}

/// The open brackets, as in [`Scanner`].
#[derive(Clone, Copy)]
struct Stack {
    objects: u64,
    depth: u8,
}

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
    let Some(mut before) = Before::of(scanner.state).filter(|_| scanner.depth < DEPTHS) else {
        return at;
    };
    let mut stack = Stack { objects: scanner.objects as u64, depth: scanner.depth };
    while let Some(block) = Block::load(v, input.after(at)) {
        let quotes = block.equal(b'"');
        // The last byte is only looked at, so that what the block leaves open has a bit to land on.
        let mut end = (block.unusual() | 1 << 63).trailing_zeros();
        if before.open_string != 0 && quotes & below(end) == 0 {
            at = v.content(input, at);
            if input.get(at) == Some(&b'"') {
                continue;
            }
            break;
        }
        let tokens = Tokens::of(block, quotes, before.open_string);
        let mut next_stack = stack;
        let (in_object, barrier) = next_stack.follow(&tokens, below(end), floor);
        end = tokens.without_open_scalar(end.min(barrier));
        if end == 0 || !tokens.has_valid_scalars(input.after(at), end) {
            break;
        }
        let Some(next) = tokens.follow_grammar(&before, in_object, end) else { break };
        (before, stack) = (next, next_stack);
        at += end as usize;
        if barrier < 64 {
            break;
        }
    }
    (scanner.objects, scanner.depth) = (stack.objects.into(), stack.depth);
    scanner.state = before.state(stack.objects & 1 != 0);
    at
}

/// The bits before position `end`, which is at most 63.
#[inline(always)]
fn below(end: u32) -> u64 {
    !(u64::MAX << end)
}

/// Sets each bit that has an odd number of `quotes` at or before it.
#[inline(always)]
pub(super) fn between_pairs(quotes: u64) -> u64 {
    [1, 2, 4, 8, 16, 32].into_iter().fold(quotes, |bits, shift| bits ^ bits << shift)
}

#[inline(always)]
fn is_scalar(token: &[u8]) -> bool {
    let Some((first, rest)) = token.split_first() else { return false };
    match Digits::starting_with(*first) {
        Some(start) => {
            rest.iter().copied().try_fold(start, Digits::then).is_some_and(Digits::can_end)
        }
        None => token == b"true" || token == b"false" || token == b"null",
    }
}

impl Stack {
    /// Pushes and pops the brackets among `wanted`. Returns the bytes that stand directly in an
    /// object, and the position of the first bracket that is the state machine's affair, or 64.
    #[inline(always)]
    fn follow(&mut self, tokens: &Tokens, wanted: u64, floor: u8) -> (u64, u32) {
        let mut in_object = (self.objects & 1).wrapping_neg();
        let mut brackets = (tokens.openers | tokens.closers) & wanted;
        while brackets != 0 {
            let at = brackets.trailing_zeros();
            let opens = tokens.openers >> at & 1;
            let depth = self.depth + 2 * opens as u8 - 1;
            if depth <= floor || depth >= DEPTHS {
                return (in_object, at);
            }
            let pushed = self.objects << 1 | tokens.curly >> at & 1;
            let objects = core::hint::select_unpredictable(opens != 0, pushed, self.objects >> 1);
            in_object ^= ((objects ^ self.objects) & 1).wrapping_neg() << 1 << at;
            *self = Self { objects, depth };
            brackets &= brackets - 1;
        }
        (in_object, 64)
    }
}

impl Tokens {
    #[inline(always)]
    fn of<V: Vector>(block: Block<V>, quotes: u64, open_string: u64) -> Self {
        let strings = between_pairs(quotes) ^ open_string.wrapping_neg();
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

    #[inline(always)]
    fn has_valid_scalars(&self, bytes: &[u8], end: u32) -> bool {
        let mut scalars = self.scalars & below(end);
        while scalars != 0 {
            // Adding its lowest bit clears a run of ones, and sets the bit after it.
            let carried = scalars + (scalars & scalars.wrapping_neg());
            let span = scalars.trailing_zeros() as usize..carried.trailing_zeros() as usize;
            if !is_scalar(bytes.within(span)) {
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
