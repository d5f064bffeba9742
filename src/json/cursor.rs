//! Steps through the keys and values of an object or array that is validated already.

use super::{Guide, Value};
use crate::bytes::Clamped;
use crate::scan::{Excerpt, Longest, Place, is_gap, value_end};

/// What is left of the inside of an object or array.
#[derive(Clone, Debug)]
pub(super) struct Cursor<'a> {
    pub(super) rest: Excerpt<'a>,
    pub(super) guide: Guide<'a>,
}

impl<'a> Cursor<'a> {
    #[inline]
    pub(super) fn is_at_end(&self) -> bool {
        if cfg!(feature = "small") {
            self.clone().next().is_none()
        } else {
            self.rest.bytes().iter().all(is_gap)
        }
    }

    /// Takes the next key or value, with the punctuation before it.
    #[cfg_attr(not(feature = "small"), inline(always))]
    pub(super) fn next(&mut self) -> Option<Value<'a>> {
        let Some(index) = self.guide.index() else { return self.search() };
        let place = Place::of(index.first()?);
        let (own, later) = index.split_at_checked(place.entries())?;
        let span = place.within(self.rest.bytes());
        let (passed, rest) = self.rest.split_at(span.end)?;
        *self = Self { rest, guide: Guide::of_index(later) };
        Some(Value::guided(passed.split_at(span.start)?.1, Guide::of_index(own)))
    }

    /// [`next`](Self::next), where there is no index.
    #[inline(always)]
    fn search(&mut self) -> Option<Value<'a>> {
        let mut rest = self.rest;
        while is_gap(rest.bytes().first()?) {
            rest = rest.after(1);
        }
        let (end, longest) = value_end(rest.bytes(), self.guide.longest());
        (rest, self.rest) = rest.split_at(end)?;
        Some(Value::guided(rest, Guide::of_longest(longest)))
    }
}

/// [`Cursor::next`] for bytes that may be anything, and that the caller goes on to validate.
#[cfg_attr(not(feature = "small"), inline(always))]
pub(crate) fn take_span<'a>(list: &mut &'a [u8]) -> Option<&'a [u8]> {
    let rest = list.after(list.iter().position(|byte| !is_gap(byte))?);
    let span;
    (span, *list) = rest.split_at_checked(value_end(rest, Longest::UNKNOWN).0)?;
    Some(span)
}
