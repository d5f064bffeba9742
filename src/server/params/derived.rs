//! A parameter whose schema is made at run time, from a type of the application's.

use super::Param;
use super::types::{ANY, Extension, Type};
use crate::json::{Object, Value, Writer};

/// A type that can give the text of its JSON Schema.
pub(in crate::server) trait HasSchema {
    fn schema() -> &'static str;
}

impl Param<'static> {
    /// A parameter that shows the schema of `T`. It passes any JSON, which is for `T` to check.
    pub(in crate::server) const fn derived<T: HasSchema>() -> Self {
        let of = const {
            &Type {
                extension: Some(&Extension {
                    put_keywords: |param, json, depth| {
                        put_keywords(param, json, depth, T::schema())
                    },
                    ..Extension::NOTHING
                }),
                ..ANY
            }
        };
        Self::new("", of)
    }
}

fn put_keywords(param: &Param<'_>, json: &mut Writer<'_>, depth: u8, schema: &str) {
    let schema = match Value::parse(schema) {
        Ok(schema) => schema.read().unwrap_or(Object::EMPTY),
        Err(error) => return json.fail(error),
    };
    // Only a type that holds itself has references. They start at the root of its own schema, and
    // an `$id` makes that a root within the tool's.
    if schema.as_value().as_json().contains(r#""$ref":"#) {
        json.put_key("$id");
        json.put_byte(b'"');
        json.put_formatted(format_args!("urn:parameter:{}", param.name));
        json.put_byte(b'"');
    }
    for (key, value) in schema.members() {
        // The parameter's own description is nearer to its use than the type's.
        if key != "description" || param.description.is_empty() || param.items.is_some() {
            json.put_comma();
            json.put_quoted(key);
            json.put_byte(b':');
            json.put_value(&value, depth);
        }
    }
}
