//! Says what a parameter must be, in JSON Schema.

use super::types::{Bounds, ITEMS};
use super::{Param, Presence, Signature, UNBOUNDED};
use crate::json::Writer;

impl Signature<'_> {
    /// Writes the schema of an object with these members, as if `depth` brackets were open.
    pub(in crate::server) fn put_schema(&self, json: &mut Writer<'_>, depth: u8) {
        json.put_framing(br#"{"type":"object""#);
        self.put_properties(json, depth + 1);
        json.put_framing(b"}");
    }

    /// Writes `properties` and `required` into a schema, which is the last of `depth` brackets.
    pub(super) fn put_properties(&self, json: &mut Writer<'_>, depth: u8) {
        json.put_framing(br#","properties":{"#);
        let (mut position, room) = (0, &mut None);
        while let Some(param) = self.lend(position, room) {
            param.put_schema(json, depth + 1);
            position += 1;
        }
        json.put_framing(b"}");
        let (mut position, mut has_required) = (0, false);
        while let Some(param) = self.lend(position, room) {
            if param.is_required() {
                json.put(if has_required { b"," } else { br#","required":["# });
                json.put_quoted(param.name);
                has_required = true;
            }
            position += 1;
        }
        if has_required {
            json.put_byte(b']');
        }
    }
}

impl Param<'_> {
    /// Writes its member of `properties`, which is the last of `depth` brackets.
    fn put_schema(&self, json: &mut Writer<'_>, depth: u8) {
        json.put_key(self.name);
        if !self.schema.is_empty() {
            return json.put_raw(self.schema, depth);
        }
        let is_array = self.items.is_some();
        json.put_framing(if is_array { br#"{"type":"array","items":{"# } else { b"{" });
        json.put_unless_empty("type", self.of.name);
        self.put_limits(json, &self.bounds, self.of.bounds);
        if self.choice(0).is_some() {
            json.put_key("enum");
            self.put_choices(json, br#"[""#, br#"",""#);
            json.put(br#""]"#);
        }
        if let Some(extension) = self.of.extension {
            (extension.put_keywords)(self, json, depth + 1 + u8::from(is_array));
        }
        if let Some(items) = &self.item_bounds() {
            json.put_framing(b"}");
            self.put_limits(json, items, &ITEMS);
        }
        match self.of.extension {
            Some(extension) => (extension.put_description)(self, json),
            None => json.put_unless_empty("description", self.description),
        }
        if let Presence::Default(default) = self.presence {
            json.put_key("default");
            json.put_raw(default, depth + 1);
        }
        json.put_framing(b"}");
    }

    /// Writes the members that give the bounds.
    fn put_limits(&self, json: &mut Writer<'_>, bounds: &[i64; 2], how: &Bounds) {
        for ((key, &bound), &open) in how.keys.iter().zip(bounds).zip(&UNBOUNDED) {
            if bound != open {
                json.put_key(key);
                (how.put)(self, json, bound);
            }
        }
    }

    /// Writes the choices as the content of strings.
    pub(super) fn put_choices(&self, json: &mut Writer<'_>, lead: &[u8], separator: &[u8]) {
        let mut count = 0;
        while let Some(choice) = self.choice(count) {
            json.put(if count == 0 { lead } else { separator });
            json.put_text(choice.into());
            count += 1;
        }
    }
}
