//! A session's output: lines, and the array that answers a batch an item at a time.

use mcpline::json::{ToJson, Writer};
use mcpline::rpc::Id;
use mcpline::{Result, foreign};

use crate::pointer::{Extent, extent};
use crate::status::*;

/// How far the line that answers a batch has come.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Array {
    /// No batch is being answered.
    None,
    /// Nothing has been written, and a batch of notifications gets no answer at all.
    Empty,
    Open,
}

pub(super) struct Outbox {
    buffer: &'static mut [u8],
    /// The pending bytes are `start..end`.
    start: usize,
    end: usize,
    array: Array,
}

impl Outbox {
    pub(super) fn new(buffer: &'static mut [u8]) -> Self {
        Self { buffer, start: 0, end: 0, array: Array::None }
    }

    pub(super) fn extent(&self) -> Extent {
        extent(self.buffer.as_ptr(), self.buffer.len())
    }

    pub(super) fn pending(&self) -> &[u8] {
        self.buffer.get(self.start..self.end).unwrap_or_default()
    }

    pub(super) fn has_pending(&self) -> bool {
        self.end > 0
    }

    pub(super) fn sent(&mut self, count: usize) {
        if count < self.end - self.start {
            self.start += count;
        } else {
            (self.start, self.end) = (0, 0);
        }
    }

    pub(super) fn clear(&mut self) {
        (self.start, self.end, self.array) = (0, 0, Array::None);
    }

    /// Makes the messages that follow items of one array.
    pub(super) fn begin_batch(&mut self) {
        self.array = Array::Empty;
    }

    /// Nothing may be pending, so that the array's end has room.
    pub(super) fn end_batch(&mut self) {
        if let (Array::Open, Some(end)) = (self.array, self.buffer.first_chunk_mut()) {
            (*end, self.end) = (*b"]\n", 2);
        }
        self.array = Array::None;
    }

    /// Queues one message, or changes nothing.
    pub(super) fn write(&mut self, message: &dyn ToJson) -> Result {
        let spare = self.buffer.get_mut(self.end..).unwrap_or_default();
        // One byte goes with each message: a line feed after it, or in an array, a mark before it.
        let start = usize::from(self.array != Array::None);
        let end = (spare.len() + start).saturating_sub(1);
        let length =
            Writer::to_slice(message, spare.get_mut(start..end).unwrap_or_default())?.len();
        let (at, mark, next) = match self.array {
            Array::None => (length, b'\n', Array::None),
            Array::Empty => (0, b'[', Array::Open),
            Array::Open => (0, b',', Array::Open),
        };
        if let Some(place) = spare.get_mut(at) {
            *place = mark;
        }
        (self.end, self.array) = (self.end + length + 1, next);
        Ok(())
    }

    /// [`write`](Self::write), for a response, when nothing is pending. If it cannot be written,
    /// the client gets an error in its place, and so does not wait for ever.
    pub(super) fn respond(&mut self, id: Option<Id<'_>>, response: &dyn ToJson) -> Outcome {
        let Err(error) = self.write(response) else { return Ok(()) };
        // The writer has not counted the byte that goes with the message.
        let error = error.needed().map_or(error, |needed| foreign::overflow(needed + 1));
        _ = self.write(&foreign::refusal(id, error));
        Err(error.into())
    }
}
