//! What a value knows of its own inside, beside its text.

use crate::scan::{Entry, Longest, Place};

/// Spares the readers of a value from searching its text. It changes how fast they are, and never
/// what they find. Builds for size keep nothing.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Guide<'a>([Knowledge<'a>; KEPT]);

const KEPT: usize = if cfg!(feature = "small") { 0 } else { 1 };

#[derive(Clone, Copy, Debug)]
enum Knowledge<'a> {
    Index(&'a [Entry]),
    Longest(Longest),
}

impl<'a> Guide<'a> {
    pub(crate) const NONE: Self = Self::of_longest(Longest::UNKNOWN);
    /// For a string that has no escapes.
    pub(super) const PLAIN: Self = Self::of_longest(Longest::PLAIN);

    #[inline(always)]
    pub(crate) const fn of_index(entries: &'a [Entry]) -> Self {
        Self([Knowledge::Index(entries); KEPT])
    }

    #[inline(always)]
    pub(super) const fn of_longest(longest: Longest) -> Self {
        Self([Knowledge::Longest(longest); KEPT])
    }

    #[inline(always)]
    pub(crate) fn index(self) -> Option<&'a [Entry]> {
        match self.0.first() {
            Some(&Knowledge::Index(entries)) => Some(entries),
            _ => None,
        }
    }

    #[inline(always)]
    pub(super) fn longest(self) -> Longest {
        match self.0.first() {
            Some(&Knowledge::Longest(longest)) => longest,
            _ => Longest::UNKNOWN,
        }
    }

    /// The guide to what lies between the brackets of an object or array.
    #[inline(always)]
    pub(super) fn inside(self) -> Self {
        match self.index() {
            Some([_, inside @ .., _]) => Self::of_index(inside),
            _ => self,
        }
    }

    /// For a string, whether it has escapes, if that is known.
    #[inline(always)]
    pub(crate) fn has_escapes(self) -> Option<bool> {
        match self.0.first()? {
            Knowledge::Index(entries) => Some(Place::of(entries.first()?).has_escapes()),
            Knowledge::Longest(longest) => (*longest == Longest::PLAIN).then_some(false),
        }
    }
}
