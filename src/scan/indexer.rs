//! Validates a value that is all in memory, token by token, and notes where each token lies.
//!
//! Nearly all of MCP's tokens are short strings. One comparison of 64 bytes finds the ends of
//! several, so that the next token's place never waits for a load.
//!
//! It cannot resume and names no error: at anything unusual it gives up, and leaves the whole text
//! to the state machine.

use super::backend::Skip;
use super::grammar::State;
use super::index::{Entry, Framing, Place, Tag};
use super::vector::{Block, Vector, plain_prefix};
use crate::bytes::{Clamped, find};

/// [`Skip::index`].
#[inline(always)]
pub(super) fn index<V: Vector + Skip>(
    v: V,
    input: &[u8],
    framing: Framing,
    entries: &mut [Entry],
) -> (usize, usize) {
    let mut padding = None;
    let text = padded(input, &mut padding);
    let mut index = Index { entries, count: 0, innermost: 0 };
    let Some(end) = Reader::new(v, text, framing).value(&mut index) else { return (0, 0) };
    if input.len() < 64 {
        let distance = input.as_ptr().addr().wrapping_sub(text.as_ptr().addr()) as u32;
        for entry in index.entries.iter_mut().take(index.count) {
            let place = Place::of(entry);
            Place { address: place.address.wrapping_add(distance), ..place }.write(entry);
        }
    }
    (end, index.count)
}

/// [`Skip::validate`].
#[inline(always)]
pub(super) fn validate<V: Vector + Skip>(v: V, input: &[u8]) -> usize {
    Reader::new(v, padded(input, &mut None), Framing::Whole).value(&mut ()).unwrap_or(0)
}

/// `input`, or a copy of it that fills one block. No value can hold the zeros that follow.
#[inline(always)]
fn padded<'a>(input: &'a [u8], room: &'a mut Option<[u8; 64]>) -> &'a [u8] {
    if input.len() >= 64 {
        return input;
    }
    let block = room.insert([0; 64]);
    block.fill_from(input);
    block
}

/// Tells the compiler to keep its registers for the other branch.
#[cold]
#[inline(always)]
fn seldom() {}

/// Hears of each token, by the address of its first byte. `None` means that it has no room.
trait Notes {
    const WANTS_ESCAPES: bool = false;

    #[inline(always)]
    fn leaf(&mut self, _address: usize, _length: usize, _tag: u8) -> Option<()> {
        Some(())
    }

    #[inline(always)]
    fn open(&mut self, _address: usize, _tag: u8) -> Option<()> {
        Some(())
    }

    #[inline(always)]
    fn close(&mut self, _address: usize) -> Option<()> {
        Some(())
    }
}

impl Notes for () {}

struct Index<'e> {
    entries: &'e mut [Entry],
    count: usize,
    /// The entry of the innermost open bracket. Until that closes, its length names the next one out.
    innermost: usize,
}

impl Notes for Index<'_> {
    const WANTS_ESCAPES: bool = true;

    #[inline(always)]
    fn leaf(&mut self, address: usize, length: usize, tag: u8) -> Option<()> {
        let place = Place { address: address as u32, length: length as u32, entries: 1, tag };
        place.write(self.entries.get_mut(self.count)?);
        self.count += 1;
        Some(())
    }

    #[inline(always)]
    fn open(&mut self, address: usize, tag: u8) -> Option<()> {
        let outer = core::mem::replace(&mut self.innermost, self.count);
        self.leaf(address, outer, tag)
    }

    #[inline(always)]
    fn close(&mut self, end: usize) -> Option<()> {
        self.leaf(end, 1, Tag::END)?;
        let entry = self.entries.get_mut(self.innermost)?;
        let Place { address, length: outer, tag, .. } = Place::of(entry);
        let length = (end as u32).wrapping_sub(address) + 1;
        Place { address, length, entries: (self.count - self.innermost) as u32, tag }.write(entry);
        self.innermost = outer as usize;
        Some(())
    }
}

struct Reader<'i, V> {
    v: V,
    /// At least one block.
    input: &'i [u8],
    framing: Framing,
    /// Of the 64 bytes from `window` on, those that interrupt a string's plain ASCII.
    specials: u64,
    window: usize,
}

impl<'i, V: Vector + Skip> Reader<'i, V> {
    #[inline(always)]
    fn new(v: V, input: &'i [u8], framing: Framing) -> Self {
        let mut reader = Self { v, input, framing, specials: 0, window: 0 };
        reader.move_window(0);
        reader
    }

    /// Gives the position after the value that the input starts with.
    #[inline(always)]
    fn value(mut self, notes: &mut impl Notes) -> Option<usize> {
        // The open brackets, a set bit for each object, under one set bit that gives their count.
        let (mut stack, mut at) = (1_u64, 0);
        'value: loop {
            // This block ends where a key is due.
            'key: {
                let byte = *self.input.get(at)?;
                if byte == b'"' {
                    at = self.string(at, notes)?;
                } else if byte == b'{' {
                    notes.open(self.address(at), Tag::OBJECT)?;
                    stack = stack.checked_mul(2)? + 1;
                    at += 1;
                    if self.input.get(at) == Some(&b'"') {
                        break 'key;
                    }
                    at = self.after_space(at);
                    if self.input.get(at) != Some(&b'}') {
                        break 'key;
                    }
                } else if byte == b'[' {
                    notes.open(self.address(at), Tag::ARRAY)?;
                    stack = stack.checked_mul(2)?;
                    at = self.after_space(at + 1);
                    if self.input.get(at) != Some(&b']') {
                        continue 'value;
                    }
                } else if byte <= b' ' {
                    at = self.after_some_space(at)?;
                    continue 'value;
                } else {
                    let (length, tag) = scalar(self.input.get(at..)?)?;
                    notes.leaf(self.address(at), length, tag)?;
                    at += length;
                }

                // A value has ended. Brackets close until a comma calls for another.
                loop {
                    let byte = self.input.get(at).copied().unwrap_or(0);
                    if stack == 1 {
                        return Some(at);
                    } else if byte == b',' {
                        at += 1;
                        if stack & 1 != 0 {
                            break 'key;
                        }
                        continue 'value;
                    } else if byte == b']' | (stack as u8 & 1) << 5 {
                        // That bit makes the bracket curly.
                        notes.close(self.address(at))?;
                        (stack, at) = (stack >> 1, at + 1);
                    } else {
                        at = self.after_some_space(at)?;
                    }
                }
            }
            at = self.string(self.expect(b'"', at)?, notes)?;
            at = self.expect(b':', at)? + 1;
        }
    }

    #[inline(always)]
    fn address(&self, at: usize) -> usize {
        self.input.as_ptr().addr() + at
    }

    #[inline(always)]
    fn after_space(&self, mut at: usize) -> usize {
        while let Some(&byte @ ..=b' ') = self.input.get(at) {
            seldom();
            let is_line_feed = byte == b'\n' && self.framing == Framing::Whole;
            if byte != b' ' && (1_u64 << b'\t' | 1 << b'\r') >> byte & 1 == 0 && !is_line_feed {
                break;
            }
            at += 1;
        }
        at
    }

    /// [`after_space`](Self::after_space), if there is any.
    #[inline(always)]
    fn after_some_space(&self, at: usize) -> Option<usize> {
        seldom();
        Some(self.after_space(at)).filter(|&end| end > at)
    }

    /// The position of `wanted`, if only white space lies between `at` and it.
    #[inline(always)]
    fn expect(&self, wanted: u8, at: usize) -> Option<usize> {
        if self.input.get(at) == Some(&wanted) {
            return Some(at);
        }
        self.after_some_space(at).filter(|&at| self.input.get(at) == Some(&wanted))
    }

    /// Passes the string whose opening quote is at `start`.
    #[inline(always)]
    fn string<N: Notes>(&mut self, start: usize, notes: &mut N) -> Option<usize> {
        let (mut at, mut tag) = (self.next_special(start + 1), Tag::STRING);
        if self.input.get(at) != Some(&b'"') {
            (at, tag) = rest_of_string(self.v, self.input, at, N::WANTS_ESCAPES)?;
        }
        notes.leaf(self.address(start), at + 1 - start, tag)?;
        Some(at + 1)
    }

    /// The first byte from `at` on that is not plain ASCII, or the end of the input.
    #[inline(always)]
    fn next_special(&mut self, at: usize) -> usize {
        let offset = at - self.window;
        if offset < 64
            && let ahead @ 1.. = self.specials >> offset
        {
            return at + ahead.trailing_zeros() as usize;
        }
        seldom();
        if offset < 64 {
            self.move_window(self.window + 64);
        } else {
            self.move_window(at);
        }
        while self.specials == 0 {
            seldom();
            let next = self.window + 64;
            self.move_window(next + plain_prefix(self.v, self.input.after(next)));
        }
        self.window + self.specials.trailing_zeros() as usize
    }

    /// The end of the input counts as a special byte.
    #[inline(always)]
    fn move_window(&mut self, at: usize) {
        self.window = at;
        if let Some(bytes) = self.input.get(at..at.wrapping_add(64)).and_then(<[u8]>::first_chunk) {
            self.specials = Block::of(self.v, bytes).specials();
        } else {
            seldom();
            let last = Block::of(self.v, self.input.last_chunk().unwrap_or(&[0; 64])).specials();
            self.specials = (last >> 1 | 1 << 63) >> (63 - self.input.len().saturating_sub(at));
        }
    }
}

/// The closing quote of a string that has an escape or other than ASCII at `at`, and the
/// string's tag if that is wanted.
#[cold]
#[inline(never)]
fn rest_of_string(
    skip: impl Skip,
    input: &[u8],
    at: usize,
    wants_escapes: bool,
) -> Option<(usize, u8)> {
    let end = skip.content(input, at);
    let [rest @ .., b'"'] = input.get(at..=end)? else { return None };
    let has_escapes =
        wants_escapes && (rest.first() == Some(&b'\\') || find(b'\\', rest).is_some());
    Some((end, if has_escapes { Tag::ESCAPED_STRING } else { Tag::STRING }))
}

/// The length and the tag of the number or literal that `input` starts with. What follows is not checked.
#[inline(always)]
fn scalar(input: &[u8]) -> Option<(usize, u8)> {
    let (mut state, mut length) = (State::Value, 0);
    match input.first()? {
        b'1'..=b'9' => {
            (state, length) = (State::Integer, 1);
            while input.get(length).is_some_and(u8::is_ascii_digit) {
                length += 1;
            }
            if matches!(input.get(length), Some(b',' | b'}')) {
                return Some((length, Tag::NUMBER));
            }
        }
        b't' => return input.starts_with(b"true").then_some((4, Tag::BOOL)),
        b'f' => return input.starts_with(b"false").then_some((5, Tag::BOOL)),
        b'n' => return input.starts_with(b"null").then_some((4, Tag::NULL)),
        _ => {}
    }
    while let Some(next) = input.get(length).and_then(|&byte| state.in_number(byte)) {
        (state, length) = (next, length + 1);
    }
    state.can_end_number().then_some((length, Tag::NUMBER))
}
