//! The line being received: its bytes, as far as they are kept, and what scanning has found.
//!
//! The bytes and the scanner change only here, so that a line can vouch for being text.

use crate::bytes::{Clamped, find};
use crate::json::STUB;
use crate::rpc::{Envelope, Message, Outline};
use crate::scan::{Best, Boundary, Excerpt, HAS_INDEX, Scanner, Skip, Step, Stop, Syntax};

#[derive(Debug)]
#[repr(C)]
pub(super) struct Line<'b> {
    /// The first error. Nothing after it is scanned.
    invalid: Option<Syntax>,
    /// Whether the bytes that are kept differ from those that were scanned, other than by ending
    /// sooner.
    is_edited: bool,
    scanner: Scanner,
    buffer: &'b mut [u8],
    /// How many bytes are in the buffer.
    length: usize,
    /// How many have come, and how many of those before the first error.
    size: usize,
    valid: usize,
    pub(super) envelope: Envelope,
    /// Set if the line was copied whole and indexed, in which case the scanner has not seen it.
    indexed: [Option<Indexed>; HAS_INDEX as usize],
}

/// A longer line is mostly one string, which is faster to validate while it is being copied.
const LONGEST_COPY: usize = 4096;

/// What is known of a line that has been indexed.
#[derive(Clone, Copy, Debug)]
pub(super) struct Indexed {
    outline: Outline,
    entries: u32,
}

impl Indexed {
    /// `memory` starts with the index of `text`.
    #[inline(always)]
    pub(super) fn message<'a>(self, text: Excerpt<'a>, memory: &'a [u8]) -> Message<'a> {
        self.outline
            .message(text, memory.as_chunks().0.get(..self.entries as usize).unwrap_or_default())
    }
}

/// Indexes the line that `input` starts with, if it holds the usual message. Gives also the line's
/// size, with its line feed.
#[inline(always)]
fn index<'i>(
    scanner: &Scanner,
    input: &'i [u8],
    memory: &mut [u8],
) -> Option<(Excerpt<'i>, Indexed, usize)> {
    let (text, entries) = scanner.index_line(input, memory)?;
    let ending = match input.after(text.len()) {
        [b'\n', ..] => 1,
        [b'\r', b'\n', ..] => 2,
        _ => return None,
    };
    let outline = Outline::of(text, memory.as_chunks().0.get(..entries)?)?;
    Some((text, Indexed { outline, entries: entries as u32 }, text.len() + ending))
}

impl<'b> Line<'b> {
    pub(super) fn new(buffer: &'b mut [u8]) -> Self {
        let (scanner, envelope) = (Scanner::at_line_start(), Envelope::default());
        let (invalid, is_edited, indexed) = (None, false, [None; HAS_INDEX as usize]);
        Self {
            buffer,
            length: 0,
            size: 0,
            valid: 0,
            scanner,
            envelope,
            invalid,
            is_edited,
            indexed,
        }
    }

    #[cfg(feature = "unstable")]
    pub(super) fn set_backend(&mut self, backend: crate::scan::Backend) {
        self.scanner.backend = Some(backend);
    }

    /// Starts afresh. The bytes in the buffer stay until they are written over.
    #[inline]
    pub(super) fn reset(&mut self) {
        (self.length, self.size, self.invalid, self.is_edited) = (0, 0, None, false);
        self.scanner.start_line();
        self.envelope.reset();
        self.indexed.fill(None);
    }

    #[inline(always)]
    pub(super) fn scanner(&self) -> &Scanner {
        &self.scanner
    }

    /// The whole buffer, with whatever lies behind the line.
    #[inline(always)]
    pub(super) fn buffer(&self) -> &[u8] {
        self.buffer
    }

    /// How many bytes are in the buffer.
    #[inline(always)]
    pub(super) fn length(&self) -> usize {
        self.length
    }

    /// How many bytes have come.
    #[inline(always)]
    pub(super) fn size(&self) -> usize {
        self.size
    }

    /// The first error, and its offset.
    #[inline(always)]
    pub(super) fn error(&self) -> Option<(Syntax, usize)> {
        self.invalid.map(|syntax| (syntax, self.valid))
    }

    pub(super) fn kept(&self) -> &[u8] {
        self.buffer.head(self.length)
    }

    /// [`kept`](Self::kept) as text. A line that is edited or invalid is checked again on each
    /// call, and is empty if it is not UTF-8.
    #[inline]
    pub(super) fn text(&self) -> Excerpt<'_> {
        let kept = self.kept();
        if self.is_edited || self.invalid.is_some() {
            return Excerpt::checked(kept);
        }
        // SAFETY: while the line is valid, each method that keeps bytes has the scanner or the indexer accept
        // them, and each that scans bytes without room for them leaves the buffer full. Any other
        // change sets `is_edited`.
        unsafe { Excerpt::scanned(kept) }
    }

    fn room(&self) -> usize {
        self.buffer.len().saturating_sub(self.length)
    }

    /// Whether the next byte is one to be scanned, and has no room.
    pub(super) fn is_crowded(&self) -> bool {
        self.length >= self.buffer.len() && self.invalid.is_none()
    }

    /// Makes a line that has begun invalid where it stands, unless it is already.
    pub(super) fn break_off(&mut self) {
        if !self.scanner.is_blank() && self.invalid.is_none() {
            (self.invalid, self.valid) = (Some(Syntax::Unfinished), self.size);
        }
    }

    /// Notes where input was lost. With the id still to come, scanning goes on in search of it.
    pub(super) fn lose_input(&mut self) {
        if self.size == 0 {
            // The short cuts take only a line that has not begun.
            self.take(b' ');
        }
        if self.invalid.is_none() {
            self.valid = self.size;
        }
        if self.envelope.has_reached_id() {
            self.break_off();
        }
    }

    /// Where [`lose_input`](Self::lose_input) was called, unless an error has shown since.
    pub(super) fn damaged_at(&self) -> usize {
        self.valid
    }

    /// Replaces all that is kept from `start` on with a stub, and says whether there was room.
    pub(super) fn replace_with_stub(&mut self, start: usize) -> bool {
        let Some(first) = self.buffer.get_mut(start) else { return false };
        (*first, self.length, self.is_edited) = (STUB, start + 1, true);
        true
    }

    /// Keeps a byte if it fits, and scans it unless the line is invalid already.
    #[inline(never)]
    pub(super) fn take(&mut self, byte: u8) -> Step {
        let (start, offset) = (self.length, self.size);
        self.size = offset.saturating_add(1);
        if let Some(place) = self.buffer.get_mut(start) {
            (*place, self.length) = (byte, start + 1);
        }
        while self.invalid.is_none() {
            let depth = self.scanner.depth();
            let step = self.scanner.step(byte);
            let (boundary, at) = match step {
                Step::Taken => break,
                Step::Starts(boundary) => (boundary, start),
                Step::Ends(boundary) => (boundary, self.length),
                Step::EndsNumber => (Boundary::ValueEnd, start),
                Step::Invalid(syntax) => {
                    (self.invalid, self.valid) = (Some(syntax), offset);
                    break;
                }
            };
            if depth.min(self.scanner.depth()) == 1 {
                self.envelope.note(boundary, self.buffer, at);
            }
            if step != Step::EndsNumber {
                return step;
            }
        }
        Step::Taken
    }

    /// Gives up on the message, and keeps only what its fault needs: the id, and a top-level key
    /// until it is recognised.
    pub(super) fn salvage(&mut self) {
        self.length = self.envelope.keep_only_id(self.buffer.head_mut(self.length));
        self.is_edited = true;
    }
}

/// Short cuts for many bytes at a time.
impl Line<'_> {
    /// Takes the usual message from the front of `chunk`, if the line has not begun and ends there,
    /// and leaves its index at the front of the buffer.
    #[inline(always)]
    pub(super) fn index_in_place<'c>(
        &mut self,
        chunk: &mut &'c [u8],
    ) -> Option<(Excerpt<'c>, Indexed)> {
        if !HAS_INDEX || self.size != 0 {
            return None;
        }
        let window = chunk.head(self.buffer.len() + 1);
        let (text, indexed, size) = index(&self.scanner, window, self.buffer)?;
        *chunk = chunk.after(size);
        Some((text, indexed))
    }

    /// [`index_in_place`](Self::index_in_place) for a short line, which is first copied to the
    /// buffer. Its index lies behind it. Says whether it was taken, and nothing may then be added.
    pub(super) fn index_copy(&mut self, chunk: &mut &[u8]) -> bool {
        if !HAS_INDEX || self.size != 0 {
            return false;
        }
        let Some(end) = find(b'\n', chunk.head(LONGEST_COPY)) else { return false };
        let Some((copy, memory)) = self.buffer.split_at_mut_checked(end + 1) else { return false };
        copy.fill_from(chunk);
        let Some((text, indexed, _)) = index(&self.scanner, copy, memory) else { return false };
        (self.length, self.size) = (text.len(), end);
        self.indexed.fill(Some(indexed));
        *chunk = chunk.after(end + 1);
        true
    }

    /// The message that [`index_copy`](Self::index_copy) took, if it did.
    #[inline(always)]
    pub(super) fn copied_message(&self) -> Option<Message<'_>> {
        Some((*self.indexed.first()?)?.message(self.text(), self.buffer.after(self.size + 1)))
    }

    /// Scans a line that has not begun where it lies, and gives it if it ends within `chunk` and is
    /// valid. If it is valid so far and fits, all of `chunk` is taken into the buffer instead.
    /// `chunk` is advanced past whatever was taken.
    #[inline(always)]
    pub(super) fn take_in_place<'c>(&mut self, chunk: &mut &'c [u8]) -> Option<Excerpt<'c>> {
        if self.size != 0 || chunk.is_empty() {
            return None;
        }
        let limit = self.buffer.len();
        match self.scanner.run_line(chunk.head(limit + 1), &mut self.envelope) {
            (line, Stop::LineFeed) if self.scanner.is_complete() => {
                *chunk = chunk.after(line.len() + 1);
                return Some(line);
            }
            (part, Stop::Exhausted) if part.len() <= limit => {
                self.keep(part.bytes());
                *chunk = &[];
            }
            _ => self.reset(),
        }
        None
    }

    /// If the line is invalid, takes `bytes` up to a line feed, and says how many that was.
    pub(super) fn append_invalid(&mut self, bytes: &[u8]) -> Option<usize> {
        self.invalid?;
        let rest = bytes.head(find(b'\n', bytes).unwrap_or(usize::MAX));
        self.keep(rest);
        Some(rest.len())
    }

    /// [`append_inside`](Self::append_inside), for bytes that are not to be kept.
    pub(super) fn pass_inside(&mut self, floor: u8, bytes: &[u8]) -> usize {
        let count = self.scanner.skip(bytes, floor);
        (self.size, self.is_edited) = (self.size.saturating_add(count), true);
        count
    }

    /// Counts `bytes`, and keeps as many as fit.
    fn keep(&mut self, bytes: &[u8]) {
        self.length += self.buffer.after_mut(self.length).fill_from(bytes);
        self.size = self.size.saturating_add(bytes.len());
    }

    /// Takes as much of `bytes` as fits and is valid, up to a line feed, and says how much.
    pub(super) fn append(&mut self, bytes: &[u8]) -> usize {
        let start = self.length;
        let end = start + self.buffer.after_mut(start).fill_from(bytes);
        self.length = self.scanner.run(self.buffer.head(end), start, &mut self.envelope).0;
        self.size = self.size.saturating_add(self.length - start);
        self.length - start
    }

    /// Takes as much of `bytes` as fits and [`Scanner::skip`] passes, and says how much.
    pub(super) fn append_inside(&mut self, floor: u8, bytes: &[u8]) -> usize {
        let count = self.scanner.skip(bytes.head(self.room()), floor);
        self.keep(bytes.head(count));
        count
    }

    /// [`append`](Self::append) in one pass, for as much of `bytes` as plainly continues a string.
    #[inline]
    pub(super) fn append_plain(&mut self, bytes: &[u8]) -> usize {
        if !self.scanner.is_in_string() {
            return 0;
        }
        let count = Best.copy_plain(bytes, self.buffer.after_mut(self.length));
        (self.length, self.size) = (self.length + count, self.size.saturating_add(count));
        count
    }
}
