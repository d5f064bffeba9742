//! Says what a parameter must be: in JSON Schema, and in words.

use super::list::ENTRY_DEPTH;
use super::param::{Flaw, ITEMS, Param, Presence, Signature, Type, UNBOUNDED};
use crate::json::{Streamed, Writer};

/// How many brackets are open inside a tool's `properties`.
const PROPERTIES_DEPTH: u8 = ENTRY_DEPTH + 2;

impl Signature<'_> {
    /// Writes the `inputSchema`.
    pub(super) fn put_schema(self, json: &mut Writer<'_>) {
        json.put_opening(br#"{"type":"object","properties":{"#);
        self.for_each(|param| param.put_schema(json));
        json.put_closing();
        let mut has_required = false;
        self.for_each(|param| {
            if matches!(param.presence, Presence::Required) {
                json.put(if has_required { b"," } else { br#","required":["# });
                json.put_quoted(param.name);
                has_required = true;
            }
        });
        json.put(if has_required { b"]}" } else { b"}" });
    }
}

impl Param<'_> {
    /// Writes its member of `properties`.
    fn put_schema(&self, json: &mut Writer<'_>) {
        json.put_key(self.name);
        if !self.schema.is_empty() {
            return json.put_raw(self.schema, PROPERTIES_DEPTH);
        }
        let is_array = self.items.is_some();
        json.put_opening(if is_array { br#"{"type":"array","items":{"# } else { b"{" });
        json.put_unless_empty("type", self.of.name);
        put_limits(json, &self.bounds, self.of);
        if self.choice(0).is_some() {
            json.put_key("enum");
            self.put_choices(json, br#"[""#, br#"",""#);
            json.put(br#""]"#);
        }
        if self.streamed == Some(Streamed::Base64) {
            json.put(br#","contentEncoding":"base64""#);
        }
        if let Some(items) = self.item_bounds() {
            json.put_closing();
            put_limits(json, &items, &ITEMS);
        }
        json.put_unless_empty("description", self.description);
        if let Presence::Default(default) = self.presence {
            json.put_key("default");
            json.put_raw(default, PROPERTIES_DEPTH + 1);
        }
        json.put_closing();
    }

    /// Writes the choices as the content of strings.
    fn put_choices(&self, json: &mut Writer<'_>, lead: &[u8], separator: &[u8]) {
        let mut count = 0;
        while let Some(choice) = self.choice(count) {
            json.put(if count == 0 { lead } else { separator });
            json.put_text(choice.into());
            count += 1;
        }
    }

    /// Writes what is wrong and what is wanted, as the content of a string.
    pub(super) fn put_complaint(&self, json: &mut Writer<'_>, flaw: Flaw) {
        json.put(b"argument `");
        json.put_text(self.name.into());
        json.put(match flaw {
            Flaw::Missing => b"` is missing; it must be ",
            Flaw::LoneSurrogate => b"` holds half of a surrogate pair; it must be ",
            Flaw::Unfit | Flaw::Spilled => b"` must be ",
        });
        if let Some(items) = self.item_bounds() {
            put_in_words(json, &items, &ITEMS);
            json.put(b", each ");
        }
        put_in_words(json, &self.bounds, self.of);
        self.put_choices(json, b", one of: ", b", ");
        if self.streamed == Some(Streamed::Base64) {
            json.put(b" in base64");
        }
    }
}

/// Writes the members that give the bounds.
fn put_limits(json: &mut Writer<'_>, bounds: &[i64; 2], of: &Type) {
    for ((key, &bound), &open) in of.bound_keys.iter().zip(bounds).zip(&UNBOUNDED) {
        if bound != open {
            json.put_key(key);
            (of.put_bound)(json, bound);
        }
    }
}

fn put_in_words(json: &mut Writer<'_>, &[least, most]: &[i64; 2], of: &Type) {
    json.put(of.in_words.as_bytes());
    let (has_least, has_most) = (least != i64::MIN, most != i64::MAX);
    if has_least {
        let range: &[u8] = if of.unit.is_empty() { b" from " } else { b" of " };
        json.put(if has_most { range } else { b" of at least " });
        (of.put_bound)(json, least);
    }
    if has_most {
        json.put(if has_least { b" to " } else { b" of at most " });
        (of.put_bound)(json, most);
    }
    if has_least || has_most {
        json.put(of.unit.as_bytes());
    }
}
