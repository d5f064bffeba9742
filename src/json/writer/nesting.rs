//! Lets one value be written in pieces, each by a writer of its own.

use super::{Next, Writer};
use crate::error::{Result, error};

/// How many brackets are open around the value: those of a message and of its result.
const FLOOR: u8 = 2;

/// Where a writer stood within its value.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Nesting {
    next: Next,
    depth: u8,
    objects: u32,
}

impl Nesting {
    /// Before the value.
    pub(crate) const START: Self = Self { next: Next::Value, depth: FLOOR, objects: 0 };

    /// Whether the value is complete.
    pub(crate) fn is_finished(&self) -> bool {
        self.next == Next::Nothing
    }
}

impl<'a> Writer<'a> {
    /// A writer at the start of `buffer` that goes on where another stood.
    pub(crate) fn resumed(buffer: &'a mut [u8], Nesting { next, depth, objects }: Nesting) -> Self {
        Self { next, depth, floor: FLOOR, objects: objects.into(), ..Self::new(buffer) }
    }

    /// Where this writer stands.
    pub(crate) fn nesting(&self) -> Result<Nesting> {
        if u32::from(self.depth) > u32::from(FLOOR) + u32::BITS {
            return Err(error!(InvalidValue, "a piece ends more than 32 levels deep"));
        }
        Ok(Nesting { next: self.next, depth: self.depth, objects: self.objects as u32 })
    }
}
