//! Finds the members of the envelope in a line's index.
//!
//! This is a short cut for a request, a notification or a result with no quirk. Any other line is
//! scanned again, and judged by the full rules.

use super::message::Parts;
use super::{Fault, Id, Message, Notification, Request, Response};
use crate::json::{Guide, Object, Value};
use crate::scan::{Entry, Excerpt, Place};

/// Where in the index each member's value stands. Zero, the place of the whole, means nowhere.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Outline {
    id: u32,
    method: u32,
    /// The parameters or the result.
    body: u32,
}

impl Outline {
    /// `index` is that of `line`, which is one value.
    #[inline(always)]
    pub(crate) fn of(line: Excerpt<'_>, index: &[Entry]) -> Option<Self> {
        let text = |place: Place| line.get(place.within(line.bytes()));
        (line.bytes().first() == Some(&b'{')).then_some(())?;
        let (mut outline, mut version, mut is_result) = (Self::default(), 0, false);
        let mut at = 1;
        while let Some([key, value, ..]) = index.get(at..) {
            let (key, place) = (text(Place::of(key))?.bytes(), Place::of(value));
            let value = Value::new(text(place)?);
            let (slot, is_usual) = if key == br#""id""# {
                (&mut outline.id, Id::of(value).is_some())
            } else if key == br#""jsonrpc""# {
                (&mut version, value.bytes() == br#""2.0""#)
            } else if key == br#""method""# {
                (&mut outline.method, value.first() == b'"')
            } else if key == br#""params""# {
                (&mut outline.body, value.first() == b'{')
            } else {
                is_result = true;
                (&mut outline.body, key == br#""result""#)
            };
            (is_usual && *slot == 0).then_some(())?;
            *slot = at as u32 + 1;
            at += 1 + place.entries();
        }
        let is_clear = if outline.method == 0 { is_result && outline.id != 0 } else { !is_result };
        (version != 0 && is_clear).then_some(outline)
    }

    /// The message, from the line and the index that the outline was made of.
    #[inline(always)]
    pub(crate) fn message<'a>(self, line: Excerpt<'a>, index: &'a [Entry]) -> Message<'a> {
        let member = |at: u32| {
            let entries = index.get(at as usize..).filter(|_| at != 0)?;
            let place = Place::of(entries.first()?);
            let guide = Guide::of_index(entries.get(..place.entries())?);
            Some(Value::guided(line.get(place.within(line.bytes()))?, guide))
        };
        let parts = Parts {
            whole: Value::guided(line, Guide::of_index(index)),
            id: member(self.id).unwrap_or(Value::ABSENT),
            head: member(self.method).unwrap_or(Value::ABSENT),
            body: member(self.body).unwrap_or(Object::EMPTY.as_value()),
        };
        match (self.method, self.id) {
            (0, _) => Message::Response(Response(parts)),
            (_, 0) => Message::Notification(Notification(parts)),
            _ => Message::Request(Request(parts)),
        }
    }
}

impl<'a> Message<'a> {
    /// [`parse`](Self::parse), which in the same pass leaves an index in `memory`. See
    /// [`Value::indexed`].
    pub fn parse_indexed(
        text: &'a (impl AsRef<[u8]> + ?Sized),
        memory: &'a mut [u8],
    ) -> Result<Self, Fault<'a>> {
        let text = text.as_ref();
        let usual = Value::try_index(text, memory).and_then(|whole| {
            let (line, index) = (whole.excerpt(), whole.guide().index()?);
            Some(Outline::of(line, index)?.message(line, index))
        });
        usual.map_or_else(|| Self::parse(text), Ok)
    }

    /// The same message, which borrows from nothing but its text.
    #[cfg(feature = "foreign")]
    #[inline]
    pub(crate) fn without_index(mut self) -> Self {
        let (Self::Request(Request(parts))
        | Self::Notification(Notification(parts))
        | Self::Response(Response(parts))) = &mut self
        else {
            return self;
        };
        for value in [&mut parts.whole, &mut parts.id, &mut parts.head, &mut parts.body] {
            *value = Value::new(value.excerpt());
        }
        self
    }
}
