//! A server's place in a batch, whose replies make one array on one line.

use crate::bytes::Clamped;
use crate::json::Value;
use crate::rpc::Batch;

/// Offsets in the batch's line.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Place {
    first: usize,
    next: usize,
    end: usize,
    /// The requests before this have run, but their replies were lost with an abandoned line.
    lost_before: usize,
    /// Whether the array has been opened.
    pub(super) has_replies: bool,
}

impl Place {
    pub(super) fn new(batch: Batch<'_>, line: &[u8]) -> Self {
        let items = line.place_of(batch.items().rest());
        Self { first: items.start, next: items.start, end: items.end, ..Self::default() }
    }

    /// Whether the reply to the next item was lost.
    pub(super) fn is_lost(&self) -> bool {
        self.next < self.lost_before
    }

    pub(super) fn next<'l>(&mut self, line: &'l [u8]) -> Option<Value<'l>> {
        let mut items = line.within(self.next..self.end);
        let item = Value::take_stored(&mut items)?;
        self.next = self.end - items.len();
        Some(item)
    }

    /// Goes back to the start, so that every request so far gets an error in a new array.
    pub(super) fn start_again(&mut self) {
        (self.lost_before, self.next, self.has_replies) = (self.next, self.first, false);
    }
}
