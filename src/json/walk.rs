//! One pass through a whole value, for a caller that turns all of it into a tree of its own.

use super::cursor::{is_gap, string_end};
use super::{Kind, Value};
use crate::scan::Excerpt;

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
pub struct Walk<'a>(Excerpt<'a>);

impl<'a> Value<'a> {
    /// Visits the value and all that it holds.
    #[inline]
    pub fn walk(self) -> Walk<'a> {
        Walk(self.excerpt())
    }
}

impl<'a> Iterator for Walk<'a> {
    type Item = Visit<'a>;

    #[inline]
    fn next(&mut self) -> Option<Visit<'a>> {
        let text = self.0.after(self.0.bytes().iter().position(|byte| !is_gap(byte))?);
        let rest = text.bytes();
        let leaf = |end| (Visit::Leaf(Value::new(text.head(end))), end);
        let (visit, end) = match *rest.first()? {
            bracket @ (b'{' | b'[') => (Visit::Begin(Kind::starting_with(bracket)), 1),
            b'}' | b']' => (Visit::End, 1),
            b'"' => leaf(string_end(rest, 1)),
            _ => {
                let is_over = |byte: &u8| is_gap(byte) || matches!(byte, b'}' | b']');
                leaf(rest.iter().position(is_over).unwrap_or(rest.len()))
            }
        };
        self.0 = text.after(end);
        Some(visit)
    }
}
