//! Changes one member in the text of a message, and copies the rest byte for byte.

use core::ops::Range;
use std::string::String;
use std::vec::Vec;

use crate::bytes::Clamped;
use crate::error::{Result, error};
use crate::json::{Object, ToJson, Value, Writer, from_fn};

/// A copy of `text`, which is a valid message, with `value` at `path`.
pub(super) fn with_member(text: &str, path: &[&str], value: &dyn ToJson) -> Result<String> {
    let mut edits = Edits { text, list: Vec::new() };
    let mut holder = Value::constant(text);
    for (level, &key) in path.iter().enumerate() {
        holder.read::<Object<'_>>()?;
        // The holder lies within valid JSON, so it is at most 128 deep.
        let (depth, rest) = (level as u8 + 1, path.get(level + 1..).unwrap_or_default());
        let nested = from_fn(|json| {
            rest.iter().for_each(|&key| _ = json.begin_object().key(key));
            json.value(value);
            rest.iter().for_each(|_| _ = json.end());
        });
        let Some(member) = edits.keep_last(holder, key) else {
            let (closer, is_first) =
                (edits.place(holder).end - 1, holder.children().next().is_none());
            let added = Writer::string_of(&|json| {
                json.put(if is_first { b"" } else { b"," });
                json.put_quoted(key);
                json.put_byte(b':');
                json.put_value(&nested, depth);
            })?;
            return Ok(edits.finish(closer..closer, added));
        };
        // The only array that a message can have as its `params` is an empty one.
        let is_vacant = member.is_null() || level == 0 && key == "params" && member.first() == b'[';
        if rest.is_empty() || is_vacant {
            let place = edits.place(member);
            return Ok(
                edits.finish(place, Writer::string_of(&|json| json.put_value(&nested, depth))?)
            );
        }
        holder = member;
    }
    Err(error!(Misuse, "the path is empty"))
}

/// Parts of a text, none of which overlap, and what is to replace each.
struct Edits<'t> {
    text: &'t str,
    list: Vec<(Range<usize>, String)>,
}

impl<'t> Edits<'t> {
    fn place(&self, value: Value<'_>) -> Range<usize> {
        self.text.as_bytes().place_of(value.bytes())
    }

    /// Gives the value of the last member of `object` that is named `key`, and removes the others.
    fn keep_last(&mut self, object: Value<'t>, key: &str) -> Option<Value<'t>> {
        let (mut children, mut last) = (object.children(), None::<(Range<usize>, Value<'t>)>);
        while let (Some(name), Some(value)) = (children.next(), children.next()) {
            let start = self.place(name).start;
            // A member reaches to the next one's key, and so takes its comma with it.
            if let Some((member, _)) =
                last.as_mut().filter(|(member, _)| member.start == member.end)
            {
                member.end = start;
            }
            if name.spells(key) {
                let earlier = last.replace((start..start, value));
                self.list.extend(earlier.map(|(member, _)| (member, String::new())));
            }
        }
        last.map(|(_, value)| value)
    }

    /// The text with all the edits so far, and one more.
    fn finish(mut self, place: Range<usize>, replacement: String) -> String {
        let mut edited = String::with_capacity(self.text.len() - place.len() + replacement.len());
        // Each edit lies after those before it, since only earlier members are removed.
        self.list.push((place, replacement));
        let mut copied = 0;
        for (place, replacement) in &self.list {
            edited.extend([self.text.get(copied..place.start).unwrap_or_default(), replacement]);
            copied = place.end;
        }
        edited + self.text.get(copied..).unwrap_or_default()
    }
}
