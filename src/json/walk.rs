//! One pass through a whole value, for a caller that turns all of it into a tree of its own.

use super::{Guide, Kind, Value};
use crate::bytes::Clamped;
use crate::scan::{Entry, Excerpt, Place, Tag, is_gap, short_plain_string};

/// One step of a [`Walk`].
#[derive(Clone, Copy, Debug)]
pub enum Visit<'a> {
    /// An object or an array begins. Inside an object, keys and values take turns.
    Begin(Kind),
    /// A key, or a value that holds no others.
    Leaf(Value<'a>),
    /// The innermost object or array ends.
    End,
}

/// Everything in a [`Value`], in its order. Going down through [`members`](super::Object::members)
/// and [`items`](super::Array::items) passes each byte once for each level; this passes it once.
#[derive(Clone, Debug)]
pub struct Walk<'a> {
    /// With an index, the whole value; without, what is left of it.
    text: Excerpt<'a>,
    guide: Guide<'a>,
}

impl<'a> Value<'a> {
    /// Visits the value and all that it holds.
    #[inline]
    pub fn walk(self) -> Walk<'a> {
        Walk { text: self.excerpt(), guide: self.guide() }
    }
}

impl<'a> Walk<'a> {
    /// The next step, where there is no index.
    #[inline]
    fn search(&mut self) -> Option<Visit<'a>> {
        let text = self.text.after(self.text.bytes().iter().position(|byte| !is_gap(byte))?);
        let rest = text.bytes();
        let leaf = |end| (Visit::Leaf(Value::new(text.head(end))), end);
        let (visit, end) = match *rest.first()? {
            b'"' => match short_plain_string(rest.after(1)) {
                Some(length) => {
                    (Visit::Leaf(Value::guided(text.head(length + 2), Guide::PLAIN)), length + 2)
                }
                None => leaf(self.guide.longest().string_end(rest, 0)),
            },
            bracket @ (b'{' | b'[') => (Visit::Begin(Kind::starting_with(bracket)), 1),
            b'}' | b']' => (Visit::End, 1),
            _ => leaf(scalar_end(rest)),
        };
        self.text = text.after(end);
        Some(visit)
    }

    /// The step for one entry of the index.
    #[inline(always)]
    fn visit(text: Excerpt<'a>, entry: &'a Entry) -> Option<Visit<'a>> {
        let place = Place::of(entry);
        if place.tag & 7 == Tag::STRING || (Tag::NULL..Tag::STRING).contains(&place.tag) {
            let guide = Guide::of_index(core::slice::from_ref(entry));
            return Some(Visit::Leaf(Value::guided(text.get(place.within(text.bytes()))?, guide)));
        }
        Some(match place.tag {
            Tag::END => Visit::End,
            tag => Visit::Begin(if tag == Tag::OBJECT { Kind::Object } else { Kind::Array }),
        })
    }
}

impl<'a> Iterator for Walk<'a> {
    type Item = Visit<'a>;

    #[inline(always)]
    fn next(&mut self) -> Option<Visit<'a>> {
        let Some(index) = self.guide.index() else { return self.search() };
        let (entry, later) = index.split_first()?;
        self.guide = Guide::of_index(later);
        Self::visit(self.text, entry)
    }
}

/// The length of the number or literal that `validated` starts with.
#[inline]
pub(super) fn scalar_end(validated: &[u8]) -> usize {
    let is_over = |byte: &u8| is_gap(byte) || matches!(byte, b'}' | b']');
    validated.iter().position(is_over).unwrap_or(validated.len())
}
