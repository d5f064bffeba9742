//! Where in a message a value stands.

use crate::bytes::Clamped;
use crate::json::{Kind, Str, Stub, Value};

/// How many levels of a path are remembered. MCP's own strings lie at most nine deep.
const LEVELS: usize = 10;

/// One step of a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Segment<'a> {
    /// Into the member of an object.
    Key(Str<'a>),
    /// Into the item of an array.
    Index(usize),
}

/// The path to the value being scanned.
#[derive(Clone, Debug, Default)]
pub(super) struct Trail {
    /// For each open object, the offset of its current key in the skeleton; for each open array,
    /// how many items have begun.
    steps: [usize; LEVELS],
    /// A bit for each level that is an array.
    arrays: usize,
}

impl Trail {
    pub(super) fn is_in_batch(&self) -> bool {
        self.arrays & 1 != 0
    }

    pub(super) fn key_starts(&mut self, depth: u8, offset: usize) {
        if let Some(step) = self.steps.get_mut(usize::from(depth).wrapping_sub(1)) {
            *step = offset;
        }
    }

    pub(super) fn value_starts(&mut self, depth: u8, kind: Kind) {
        let level = usize::from(depth);
        if let Some(count) = self.steps.get_mut(level.wrapping_sub(1))
            && self.arrays >> (level - 1) & 1 != 0
        {
            *count += 1;
        }
        if let Some(step) = self.steps.get_mut(level) {
            *step = 0;
            self.arrays = self.arrays & !(1 << level) | usize::from(kind == Kind::Array) << level;
        }
    }
}

/// The path of a value within its message, such as `params.arguments.image`, by which a
/// [`Spill`](super::Spill) decides what to do with it.
#[derive(Clone, Copy, Debug)]
pub struct Site<'a> {
    pub(super) trail: &'a Trail,
    /// The skeleton up to the value.
    pub(super) before: &'a [u8],
    pub(super) depth: u8,
    pub(super) kind: Kind,
    pub(super) is_crowded: bool,
}

impl<'a> Site<'a> {
    /// Whether the value is a string, an object or an array.
    pub fn kind(&self) -> Kind {
        self.kind
    }

    /// How many steps lead to the value: 2 for `params.name`.
    pub fn depth(&self) -> usize {
        usize::from(self.depth)
    }

    /// One step of the path from the top of the message. Only the first ten are known.
    pub fn segment(&self, level: usize) -> Option<Segment<'a>> {
        let step = *self.trail.steps.get(level).filter(|_| level < self.depth())?;
        if self.trail.arrays >> level & 1 != 0 {
            return Some(Segment::Index(step.saturating_sub(1)));
        }
        Value::take_stored(&mut self.before.after(step)).and_then(Str::of).map(Segment::Key)
    }

    /// Whether the path is `pattern`, in which `"*"` stands for any key or index.
    pub fn is(&self, pattern: &[&str]) -> bool {
        self.depth() == pattern.len() && self.is_within(pattern)
    }

    /// Whether the path starts with `pattern`, in which `"*"` stands for any key or index.
    pub fn is_within(&self, pattern: &[&str]) -> bool {
        pattern.iter().enumerate().all(|(level, &wanted)| match self.segment(level) {
            Some(Segment::Key(key)) if key == wanted => true,
            segment => segment.is_some() && wanted == "*",
        })
    }

    /// Whether the line is longer than the buffer. That is always so, unless
    /// [`Spill::plans_every_line`](super::Spill::plans_every_line) returns true.
    pub fn is_crowded(&self) -> bool {
        self.is_crowded
    }

    /// The stub that stands for the value if it spills.
    pub fn stub(&self) -> Stub {
        Stub::at(self.before.get(self.before.len()..).unwrap_or_default())
    }
}
