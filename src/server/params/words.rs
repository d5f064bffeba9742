//! Tells a model what was wrong with an argument, and what it must be.

use super::check::{Flaw, Mistake, Step};
use super::types::{Bounds, ITEMS};
use super::{Param, Signature};
use crate::json::Writer;

impl Flaw {
    /// Writes the complaint, as the content of a string.
    pub(in crate::server) fn put(&self, json: &mut Writer<'_>, signature: &Signature<'_>) {
        json.put(b"argument `");
        if let Some(param) = signature.lend(self.position, &mut None) {
            param.put_complaint(json, self.mistake, &self.path);
        }
    }
}

impl Param<'_> {
    /// Writes the complaint from this parameter's name on. `path` leads from it to the mistake.
    pub(super) fn put_complaint(&self, json: &mut Writer<'_>, mistake: Mistake, path: &[Step]) {
        json.put_text(self.name.into());
        if let (Some(extension), [_, ..]) = (self.of.extension, path) {
            return (extension.put_inner_complaint)(self, json, mistake, path);
        }
        json.put(match mistake {
            Mistake::Missing => b"` is missing; it",
            Mistake::LoneSurrogate => b"` holds half of a surrogate pair; it",
            Mistake::Unfit | Mistake::Spilled => b"`",
        });
        json.put(b" must be ");
        if let Some(items) = &self.item_bounds() {
            json.put(b"an array");
            self.put_bounds_in_words(json, items, &ITEMS);
            json.put(b", each ");
        }
        json.put(self.of.in_words.as_bytes());
        self.put_bounds_in_words(json, &self.bounds, self.of.bounds);
        self.put_choices(json, b", one of: ", b", ");
        if let Some(extension) = self.of.extension {
            (extension.put_words)(self, json);
        }
    }

    fn put_bounds_in_words(&self, json: &mut Writer<'_>, &[least, most]: &[i64; 2], how: &Bounds) {
        let (has_least, has_most) = (least != i64::MIN, most != i64::MAX);
        if has_least {
            let range: &[u8] = if how.unit.is_empty() { b" from " } else { b" of " };
            json.put(if has_most { range } else { b" of at least " });
            (how.put)(self, json, least);
        }
        if has_most {
            json.put(if has_least { b" to " } else { b" of at most " });
            (how.put)(self, json, most);
        }
        if has_least || has_most {
            json.put(how.unit.as_bytes());
        }
    }
}
