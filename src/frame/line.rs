//! The line being received: its bytes, as far as they are kept, and what scanning has found.

use crate::bytes::Clamped;
use crate::rpc::Envelope;
use crate::scan::{Best, Boundary, Scanner, Skip, Step, Syntax};

#[derive(Debug)]
#[repr(C)]
pub(super) struct Line<'b> {
    /// The first error. Nothing after it is scanned.
    pub(super) invalid: Option<Syntax>,
    pub(super) scanner: Scanner,
    pub(super) buffer: &'b mut [u8],
    /// How many bytes are in the buffer.
    pub(super) length: usize,
    /// How many have come, and how many of those before the first error.
    pub(super) size: usize,
    pub(super) valid: usize,
    pub(super) envelope: Envelope,
}

impl<'b> Line<'b> {
    pub(super) fn new(buffer: &'b mut [u8]) -> Self {
        let (scanner, envelope) = (Scanner::at_line_start(), Envelope::default());
        Self { buffer, length: 0, size: 0, valid: 0, scanner, envelope, invalid: None }
    }

    /// Starts afresh. The bytes in the buffer stay until they are written over.
    #[inline]
    pub(super) fn reset(&mut self) {
        (self.length, self.size, self.invalid) = (0, 0, None);
        self.scanner.start_line();
        self.envelope.reset();
    }

    pub(super) fn kept(&self) -> &[u8] {
        self.buffer.head(self.length)
    }

    fn room(&self) -> usize {
        self.buffer.len().saturating_sub(self.length)
    }

    /// Whether the next byte is one to be scanned, and has no room.
    pub(super) fn is_crowded(&self) -> bool {
        self.length >= self.buffer.len() && self.invalid.is_none()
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
    }
}

/// Short cuts for many bytes at a time.
impl Line<'_> {
    /// Counts `bytes`, and keeps as many as fit.
    pub(super) fn keep(&mut self, bytes: &[u8]) {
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
