//! Says what a parameter must be: in JSON Schema, and in words.

use super::param::{Flaw, Param, Presence, Signature, UNBOUNDED};
use super::service::entries;
use crate::json::{Kind, Streamed, Writer};

impl Signature<'_> {
    /// Writes the `inputSchema`.
    pub(super) fn write_schema(self, json: &mut Writer<'_>) {
        json.begin_object().member("type", "object").key("properties").begin_object();
        self.for_each(|param| param.write_schema(json.key(param.name)));
        json.end();
        let mut is_open = false;
        self.for_each(|param| {
            if param.presence == Presence::Required {
                if !core::mem::replace(&mut is_open, true) {
                    json.key("required").begin_array();
                }
                json.value(param.name);
            }
        });
        if is_open {
            json.end();
        }
        json.end();
    }
}

impl Param<'_> {
    fn write_schema(&self, json: &mut Writer<'_>) {
        if !self.schema.is_empty() {
            json.raw(self.schema);
            return;
        }
        json.begin_object();
        if let Some([least, most]) = self.items {
            json.member("type", "array").key("items").begin_object();
            self.write_rules(json);
            json.end().optional("minItems", (least > 0).then_some(least));
            json.optional("maxItems", (most < u32::MAX).then_some(most));
        } else {
            self.write_rules(json);
        }
        json.unless_empty("description", self.description);
        if let Presence::Default(default) = self.presence {
            json.key("default").raw(default);
        }
        json.end();
    }

    fn write_rules(&self, json: &mut Writer<'_>) {
        json.unless_empty("type", self.of.name);
        let [least_key, most_key] = self.of.bound_keys;
        self.write_bound(json, least_key, self.bounds[0], i64::MIN);
        self.write_bound(json, most_key, self.bounds[1], i64::MAX);
        if self.choice(0).is_some() {
            json.key("enum").begin_array();
            entries(|index| self.choice(index)).for_each(|(_, choice)| _ = json.value(choice));
            json.end();
        }
        if self.streamed == Some(Streamed::Base64) {
            json.member("contentEncoding", "base64");
        }
    }

    fn write_bound(&self, json: &mut Writer<'_>, key: &str, bound: i64, unbounded: i64) {
        if bound != unbounded {
            json.key(key).framed(Kind::Number, |json| (self.of.put_bound)(json, bound));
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
        if let Some([least, most]) = self.items {
            json.put(b"an array");
            let least = if least > 0 { least.into() } else { i64::MIN };
            let most = if most < u32::MAX { most.into() } else { i64::MAX };
            put_bounds(json, [least, most], " items", |json, count| json.put_signed(count));
            json.put(b", each ");
        }
        json.put(self.of.in_words.as_bytes());
        put_bounds(json, self.bounds, self.of.unit, self.of.put_bound);
        for (index, choice) in entries(|index| self.choice(index)) {
            json.put(if index == 0 { b", one of: " } else { b", " });
            json.put_text(choice.into());
        }
        if self.streamed == Some(Streamed::Base64) {
            json.put(b" in base64");
        }
    }
}

fn put_bounds(json: &mut Writer<'_>, bounds: [i64; 2], unit: &str, put: fn(&mut Writer<'_>, i64)) {
    let (words, first): (&[u8], _) = match bounds {
        UNBOUNDED => return,
        [least, i64::MAX] => (b" of at least ", least),
        [i64::MIN, most] => (b" of at most ", most),
        [least, _] => (if unit.is_empty() { b" from " } else { b" of " }, least),
    };
    json.put(words);
    put(json, first);
    if !matches!(bounds, [i64::MIN, _] | [_, i64::MAX]) {
        json.put(b" to ");
        put(json, bounds[1]);
    }
    json.put(unit.as_bytes());
}
