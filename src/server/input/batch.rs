//! A server's place in a batch.

use crate::bytes::Clamped;
use crate::json::Value;
use crate::rpc;

/// Offsets in the batch's line.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::server) struct Batch {
    first: usize,
    next: usize,
    end: usize,
    /// The requests before this have run, but their replies were lost with an abandoned line.
    lost_before: usize,
}

impl Batch {
    pub(in crate::server) fn new(batch: &rpc::Batch<'_>, line: &[u8]) -> Self {
        let items = line.place_of(batch.items().rest());
        Self { first: items.start, next: items.start, end: items.end, lost_before: 0 }
    }

    /// Whether the reply to the next item was lost.
    pub(in crate::server) fn is_next_lost(&self) -> bool {
        self.next < self.lost_before
    }

    pub(in crate::server) fn next<'l>(&mut self, line: &'l [u8]) -> Option<Value<'l>> {
        let mut items = line.within(self.next..self.end);
        let item = Value::take_stored(&mut items)?;
        self.next = self.end - items.len();
        Some(item)
    }

    /// Goes back to the start, so that every request so far gets an error in a new array.
    pub(in crate::server) fn start_again(&mut self) {
        (self.lost_before, self.next) = (self.next, self.first);
    }
}
