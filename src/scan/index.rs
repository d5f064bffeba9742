//! The index of a text: where each of its keys and values lies, in memory that the caller lends.

use super::Scanner;
use super::backend::{Best, Skip};
use super::excerpt::Excerpt;
use crate::bytes::Clamped;

/// Whether this build makes indexes. They need the vector code.
pub(crate) const HAS_INDEX: bool = Best::HAS_STRUCTURE;

/// One key, value or closing bracket, as bytes so that any buffer can hold it. `Place` reads it.
///
/// An index lists them in the order of the text. The entries of one value are therefore a slice,
/// which is the index of that value.
pub type Entry = [u8; 12];

/// What an [`Entry`] says.
#[derive(Clone, Copy)]
pub(crate) struct Place {
    /// The low bits of its first byte's address. An index covers less than 4 GiB, so any part of
    /// the text can work out the offset from its own address.
    pub(super) address: u32,
    pub(super) length: u32,
    /// How many entries the value has, its own included.
    pub(super) entries: u32,
    pub(crate) tag: u8,
}

/// What kind of token an entry stands for. The low three bits are C's `mcpline_kind`.
pub(crate) struct Tag;

#[allow(dead_code, reason = "only the vector code writes an index")]
impl Tag {
    /// A closing bracket.
    pub(crate) const END: u8 = 0;
    pub(crate) const NULL: u8 = 1;
    pub(crate) const BOOL: u8 = 2;
    pub(crate) const NUMBER: u8 = 3;
    pub(crate) const STRING: u8 = 4;
    pub(crate) const ARRAY: u8 = 5;
    pub(crate) const OBJECT: u8 = 6;
    /// No index holds a stub, but C names one so.
    pub(crate) const SPILLED: u8 = 7;
    /// Added to `STRING` if it has escapes.
    pub(crate) const ESCAPED: u8 = 8;
    pub(crate) const ESCAPED_STRING: u8 = Self::STRING | Self::ESCAPED;
}

/// The count of a value's entries shares a word with its tag.
const MOST_ENTRIES: usize = u32::MAX as usize >> 8;

impl Place {
    #[inline(always)]
    pub(crate) fn of(entry: &Entry) -> Self {
        let word = |at: usize| {
            entry.get(at..).and_then(<[u8]>::first_chunk).map_or(0, |it| u32::from_ne_bytes(*it))
        };
        Self { address: word(0), length: word(4), entries: word(8) >> 8, tag: word(8) as u8 }
    }

    #[allow(dead_code, reason = "only the vector code writes an index")]
    #[inline(always)]
    pub(super) fn write(self, entry: &mut Entry) {
        let words = [self.address, self.length, self.entries << 8 | u32::from(self.tag)];
        for (bytes, word) in entry.as_chunks_mut().0.iter_mut().zip(words) {
            *bytes = word.to_ne_bytes();
        }
    }

    #[inline(always)]
    pub(crate) fn has_escapes(self) -> bool {
        self.tag & Tag::ESCAPED != 0
    }

    /// Where it lies in `text`, which starts no later than it does.
    #[inline(always)]
    pub(crate) fn within(self, text: &[u8]) -> core::ops::Range<usize> {
        let start = self.address.wrapping_sub(text.as_ptr().addr() as u32) as usize;
        start..start.wrapping_add(self.length as usize)
    }

    #[inline(always)]
    pub(crate) fn entries(self) -> usize {
        self.entries as usize
    }
}

/// Whether a line feed is white space, or ends the text.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Framing {
    Line,
    Whole,
}

/// Validates and indexes the value that `input` starts with. Gives the text up to the value's end,
/// and how many entries it has taken of `memory`.
///
/// This is a short cut. `None` means that the value is invalid, unfinished or unusual, or that the
/// memory is too short; the [`Scanner`] then has to decide.
#[inline(always)]
pub(crate) fn index<'i>(input: &'i [u8], memory: &mut [u8]) -> Option<(Excerpt<'i>, usize)> {
    index_with(Best, input, Framing::Whole, memory)
}

impl Scanner {
    /// [`index`] for a line, with this scanner's back end. It leaves the scanner as it is.
    #[inline(always)]
    pub(crate) fn index_line<'i>(
        &self,
        input: &'i [u8],
        memory: &mut [u8],
    ) -> Option<(Excerpt<'i>, usize)> {
        #[cfg(feature = "unstable")]
        if let Some(backend) = self.backend {
            return index_with(backend, input, Framing::Line, memory);
        }
        index_with(Best, input, Framing::Line, memory)
    }
}

#[inline(always)]
fn index_with<'i>(
    skip: impl Skip,
    input: &'i [u8],
    framing: Framing,
    memory: &mut [u8],
) -> Option<(Excerpt<'i>, usize)> {
    let input = input.get(..i32::MAX as usize).unwrap_or(input);
    let memory = memory.head_mut(MOST_ENTRIES.saturating_mul(size_of::<Entry>()));
    let (end @ 1.., count) = skip.index(input, framing, memory.as_chunks_mut().0) else {
        return None;
    };
    // SAFETY: the back end has accepted these bytes.
    Some((unsafe { Excerpt::scanned(input.get(..end)?) }, count))
}

/// [`index`] with no index, for a text that is one value with perhaps white space around it. Gives it
/// up to the value's end.
#[inline(always)]
pub(crate) fn validate(text: &[u8]) -> Option<Excerpt<'_>> {
    let is_counter =
        matches!(text, [b'0'] | [b'1'..=b'9', ..]) && text.iter().all(u8::is_ascii_digit);
    let end = if HAS_INDEX && is_counter { text.len() } else { Best.validate(text) };
    let (value, rest) = text.split_at_checked(end)?;
    // SAFETY: these bytes are digits, or the back end has accepted them.
    (!value.is_empty() && is_blank(rest)).then(|| unsafe { Excerpt::scanned(value) })
}

/// Whether `bytes` are all JSON's white space.
#[inline(always)]
pub(crate) fn is_blank(bytes: &[u8]) -> bool {
    bytes.iter().all(|byte| matches!(byte, b' ' | b'\t' | b'\r' | b'\n'))
}
