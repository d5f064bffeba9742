//! The line being received: its bytes, as far as they are kept, and what scanning has found.

use crate::bytes::Clamped;
use crate::rpc::Envelope;
use crate::scan::{Best, Boundary, Scanner, Skip, Stop, Syntax, Watch};

#[derive(Debug)]
pub(super) struct Line<'b> {
    pub(super) buffer: &'b mut [u8],
    pub(super) length: usize,
    pub(super) scanner: Scanner,
    pub(super) envelope: Envelope,
    /// The first error and its offset. Nothing after it is scanned.
    pub(super) invalid: Option<(Syntax, usize)>,
}

impl<'b> Line<'b> {
    pub(super) fn new(buffer: &'b mut [u8]) -> Self {
        let (scanner, envelope) = (Scanner::new(), Envelope::default());
        let mut line = Self { buffer, length: 0, scanner, envelope, invalid: None };
        line.reset();
        line
    }

    /// Starts afresh. The bytes in the buffer stay until they are written over.
    #[inline]
    pub(super) fn reset(&mut self) {
        self.length = 0;
        self.invalid = None;
        self.scanner.start_line();
        self.envelope.reset();
    }

    pub(super) fn kept(&self) -> &[u8] {
        self.buffer.head(self.length)
    }

    pub(super) fn room(&self) -> usize {
        self.buffer.len().saturating_sub(self.length)
    }

    /// Keeps as much of `bytes` as fits, and says how much that was.
    pub(super) fn keep(&mut self, bytes: &[u8]) -> usize {
        let count = self.buffer.after_mut(self.length).fill_from(bytes);
        self.length += count;
        count
    }

    /// Keeps and scans as much of `bytes` as fits and is valid, up to a line feed, and says how
    /// much that was.
    pub(super) fn append(&mut self, bytes: &[u8]) -> usize {
        let start = self.length;
        self.keep(bytes);
        self.length = self.scan_from(start);
        self.length - start
    }

    /// Scans the bytes kept from `start` on, and says where it stopped.
    pub(super) fn scan_from(&mut self, start: usize) -> usize {
        let (end, stop) =
            self.scanner.run(self.buffer.head(self.length), start, &mut self.envelope);
        if let Stop::Invalid(syntax) = stop {
            self.invalid = Some((syntax, end));
        }
        end
    }

    /// [`append`](Self::append) in one pass, for as much of `bytes` as plainly continues a string.
    #[inline]
    pub(super) fn append_plain(&mut self, bytes: &[u8]) -> usize {
        if !self.scanner.is_in_string() {
            return 0;
        }
        let count = Best.copy_plain(bytes, self.buffer.after_mut(self.length));
        self.length += count;
        count
    }

    /// Tells the envelope of a boundary that lies at the end of the bytes kept.
    pub(super) fn mark(&mut self, boundary: Boundary, depth: u8) {
        self.envelope.boundary(boundary, depth, self.buffer.head(self.length), self.length);
    }

    /// Gives up on the message, and from here on keeps only what its fault needs: the id, and
    /// each top-level key until it is recognised.
    pub(super) fn salvage(&mut self) {
        self.length = self.envelope.keep_only_id(self.buffer.head_mut(self.length));
    }

    /// Takes scanned bytes, after [`salvage`](Self::salvage).
    pub(super) fn salvage_bytes(&mut self, bytes: &[u8]) {
        if self.envelope.needs_text() && self.keep(bytes) < bytes.len() {
            self.envelope.lose_text();
            self.salvage();
        }
    }

    /// Takes a boundary, after [`salvage`](Self::salvage).
    pub(super) fn salvage_boundary(&mut self, boundary: Boundary, depth: u8) {
        self.mark(boundary, depth);
        self.salvage();
    }
}
