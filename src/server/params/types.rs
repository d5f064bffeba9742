//! What is particular to each type of parameter.
//!
//! A parameter points to its type, and no table names them all, so a server with no `number`
//! parameter links no float code.

use super::Param;
use super::check::{Mistake, Path, Step};
use crate::json::{Fixed, Number, Object, Str, Streamed, Value, Writer};

#[derive(Debug)]
pub(crate) struct Type {
    /// Its name in JSON Schema; empty for any JSON.
    pub(super) name: &'static str,
    pub(super) in_words: &'static str,
    pub(super) bounds: &'static Bounds,
    /// The value as the bounds see it, if it has this type.
    pub(super) measure: fn(&Param<'_>, Value<'_>) -> Option<i64>,
    pub(super) streamed: Option<Streamed>,
    pub(super) extension: Option<&'static Extension>,
}

/// How the least and the most of something are written.
#[derive(Debug)]
pub(super) struct Bounds {
    /// The schema's keywords for the two.
    pub(super) keys: [&'static str; 2],
    /// What follows a bound, in words.
    pub(super) unit: &'static str,
    pub(super) put: fn(&Param<'_>, &mut Writer<'_>, i64),
}

/// What the less common types add to a parameter's check, schema and complaint.
#[derive(Debug)]
pub(super) struct Extension {
    /// Looks inside an argument that has passed, and notes the way to any mistake there.
    pub(super) check_inside: fn(&Param<'_>, Value<'_>, &mut Path) -> Option<Mistake>,
    /// Writes the rest of the complaint about a mistake that lies inside.
    pub(super) put_inner_complaint: fn(&Param<'_>, &mut Writer<'_>, Mistake, &[Step]),
    /// Writes more keywords of the schema of one value, around which so many brackets are open.
    pub(super) put_keywords: fn(&Param<'_>, &mut Writer<'_>, u8),
    /// Writes the member `description`.
    pub(super) put_description: fn(&Param<'_>, &mut Writer<'_>),
    /// Ends the words that say what a value must be.
    pub(super) put_words: fn(&Param<'_>, &mut Writer<'_>),
}

impl Extension {
    pub(super) const NOTHING: Self = Self {
        check_inside: |_, _, _| None,
        put_inner_complaint: |_, _, _, _| {},
        put_keywords: |_, _, _| {},
        put_description: |param, json| json.put_unless_empty("description", param.description),
        put_words: |_, _| {},
    };
}

const RANGE: Bounds =
    Bounds { keys: ["minimum", "maximum"], unit: "", put: |_, json, bound| json.put_signed(bound) };
const LENGTH: Bounds = Bounds { keys: ["minLength", "maxLength"], unit: " characters", ..RANGE };
pub(super) const ITEMS: Bounds = Bounds { keys: ["minItems", "maxItems"], unit: " items", ..RANGE };

pub(super) const ANY: Type = Type {
    name: "",
    in_words: "any JSON",
    bounds: &RANGE,
    measure: |_, _| Some(0),
    streamed: None,
    extension: None,
};

pub(super) const BOOLEAN: Type = Type {
    name: "boolean",
    in_words: "true or false",
    measure: |_, value| matches!(value.first(), b't' | b'f').then_some(0),
    ..ANY
};

pub(super) const OBJECT: Type = Type {
    name: "object",
    in_words: "an object",
    measure: |_, value| Object::of(value).map(|_| 0),
    ..ANY
};

pub(super) const INTEGER: Type =
    Type { name: "integer", in_words: "an integer", measure: |_, value| value.integer(), ..ANY };

pub(super) const NUMBER: Type = Type {
    name: "number",
    in_words: "a number",
    measure: |_, value| Number::of(value)?.as_f64().map(rank),
    bounds: &Bounds {
        put: |_, json, bound| {
            json.put_value(&f64::from_bits(flip_negative(bound).cast_unsigned()), 0)
        },
        ..RANGE
    },
    ..ANY
};

/// A number with at most [`Param::size`] decimals, measured in units of the last.
pub(super) const FIXED: Type = Type {
    name: "number",
    in_words: "a number",
    measure: |param, value| Number::of(value)?.scaled(param.decimals()),
    bounds: &Bounds {
        put: |param, json, bound| Fixed::new(bound, param.decimals()).put(json),
        ..RANGE
    },
    extension: Some(&Extension {
        // Validators compute `multipleOf` in binary floats, and so would refuse 21.3 for 0.1.
        put_description: |param, json| put_description_with(param, json, put_step),
        put_words: |param, json| {
            json.put(b", ");
            put_step(param, json);
        },
        ..Extension::NOTHING
    }),
    ..ANY
};

pub(super) const STRING: Type = Type {
    name: "string",
    in_words: "a string",
    bounds: &LENGTH,
    measure: |_, value| Str::of(value)?.count_chars().map(|count| count as i64),
    ..ANY
};

/// A string that must fit in [`Param::size`] bytes. JSON Schema can bound only characters.
pub(super) const SHORT_STRING: Type = Type {
    measure: |param, value| {
        let (mut characters, mut bytes) = (0, 0_usize);
        for code in Str::of(value)?.codes() {
            (characters, bytes) = (characters + 1, bytes + char::from_u32(code)?.len_utf8());
        }
        (bytes <= param.size.into()).then_some(characters)
    },
    extension: Some(&Extension {
        put_description: |param, json| put_description_with(param, json, put_capacity),
        put_words: |param, json| {
            json.put(b", ");
            put_capacity(param, json);
        },
        ..Extension::NOTHING
    }),
    ..STRING
};

pub(super) const STREAMED_TEXT: Type = Type { streamed: Some(Streamed::Text), ..STRING };

pub(super) const STREAMED_BYTES: Type = Type {
    streamed: Some(Streamed::Base64),
    extension: Some(&Extension {
        put_keywords: |_, json, _| json.put_unless_empty("contentEncoding", "base64"),
        put_words: |_, json| json.put(b" in base64"),
        ..Extension::NOTHING
    }),
    ..STRING
};

fn put_step(param: &Param<'_>, json: &mut Writer<'_>) {
    json.put(b"in steps of ");
    Fixed::new(1, param.decimals()).put(json);
}

fn put_capacity(param: &Param<'_>, json: &mut Writer<'_>) {
    json.put(b"within ");
    json.put_unsigned(param.size.into());
    json.put(b" bytes of UTF-8");
}

/// Writes a description that ends with a rule for which JSON Schema has no keyword.
fn put_description_with(
    param: &Param<'_>,
    json: &mut Writer<'_>,
    put_rule: fn(&Param<'_>, &mut Writer<'_>),
) {
    json.put_key("description");
    json.put_byte(b'"');
    json.put_text(param.description.into());
    json.put(if param.description.is_empty() { b"(" } else { b" (" });
    put_rule(param, json);
    json.put(b")\"");
}

/// An integer that orders as `number` does, with both zeros alike.
pub(super) const fn rank(number: f64) -> i64 {
    let bits = number.to_bits().cast_signed();
    if bits == i64::MIN { 0 } else { flip_negative(bits) }
}

const fn flip_negative(bits: i64) -> i64 {
    if bits < 0 { bits ^ i64::MAX } else { bits }
}
