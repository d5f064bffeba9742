//! Finds the `x-mcp-header` annotations in a tool's `inputSchema`.
//!
//! A schema nests, and there is no stack to walk it with. So its text is searched for the key,
//! and each find is then reached from the root, which shows what it annotates.

use super::value::bytes;
use crate::bytes::{Clamped, find};
use crate::error::{Result, error};
use crate::json::{Array, Object, Str, Value, string_end};

const KEY: &str = "x-mcp-header";

/// Bounds the time that a hostile schema can take.
const MAX_FINDS: usize = 64;

/// A parameter that is mirrored in a header.
pub(super) struct Mirrored<'s, 'a> {
    /// What follows `Mcp-Param-`.
    pub(super) name: Str<'s>,
    /// The call's argument, unless it is absent or `null`.
    pub(super) argument: Option<Value<'a>>,
}

/// Checks the `x-mcp-header` annotations of a tool's `inputSchema`. A stateless client must leave
/// a tool that fails out of its list. A schema may have up to 64.
pub fn check_schema(input_schema: Object<'_>) -> Result {
    let mut names = heapless::Vec::<Str<'_>, MAX_FINDS, u8>::new();
    let folded = |name| bytes(name).map(|byte| byte.to_ascii_lowercase());
    for mirrored in mirrored(input_schema, Object::EMPTY) {
        let name = mirrored?.name;
        if names.iter().any(|earlier| folded(*earlier).eq(folded(name))) {
            return Err(error!(InvalidValue, "two parameters name one header").in_member(KEY));
        }
        _ = names.push(name);
    }
    Ok(())
}

/// The parameters that `schema` mirrors, with their values in `arguments`.
pub(super) fn mirrored<'s, 'a>(
    schema: Object<'s>,
    arguments: Object<'a>,
) -> impl Iterator<Item = Result<Mirrored<'s, 'a>>> {
    let text = schema.as_value().bytes();
    let mut at = 0;
    let strings = core::iter::from_fn(move || {
        let start = at + find(b'"', text.after(at))?;
        at = string_end(text, start + 1);
        Some((text.within(start..at), text.after(at).trim_ascii_start().starts_with(b":")))
    });
    strings
        .filter(|(string, is_key)| {
            *is_key && Str::of(Value::stored(string)).is_some_and(|it| it == KEY)
        })
        .take(MAX_FINDS + 1)
        .enumerate()
        .filter_map(move |(index, (key, _))| match index {
            MAX_FINDS => Some(Err(error!(InvalidValue, "the schema has more than 64"))),
            _ => descend(schema, arguments, key),
        })
        .map(|found| found.map_err(|error| error.in_member(KEY)))
}

/// Walks down to `key`, which lies in `root`. Gives `None` if it is no annotation, but the name
/// of a property or part of an example.
fn descend<'s, 'a>(
    root: Object<'s>,
    arguments: Object<'a>,
    key: &[u8],
) -> Option<Result<Mirrored<'s, 'a>>> {
    let holds_key = |value: &Value<'_>| value.bytes().locate(key).is_some();
    let member_holding_key =
        |value: Value<'s>| Object::of(value)?.members().find(|(_, member)| holds_key(member));
    let is_any = |keyword: Str<'_>, names: &[&str]| names.iter().any(|name| keyword == *name);

    let (mut schema, mut argument) = (root.as_value(), Some(arguments.as_value()));
    let (mut is_property, mut is_reachable) = (false, true);
    loop {
        if let Some(list) = Array::of(schema) {
            (schema, is_reachable) = (list.items().find(holds_key)?, false);
            continue;
        }
        let Some((keyword, value)) = member_holding_key(schema) else { break };
        if is_any(keyword, &["const", "default", "enum", "examples"]) {
            return None;
        }
        is_property = keyword == "properties";
        is_reachable &= is_property;
        schema = value;
        let maps =
            ["$defs", "definitions", "patternProperties", "dependentSchemas", "dependencies"];
        if is_property || is_any(keyword, &maps) {
            let (name, named) = member_holding_key(value)?;
            let members = argument.and_then(Object::of).unwrap_or(Object::EMPTY).members();
            argument = members.filter(|(key, _)| *key == name).last().map(|(_, value)| value);
            schema = named;
        }
    }
    let [name, kind] = Object::of(schema)?.pick([KEY, "type"]);
    Some(match name.and_then(Str::of).filter(|name| is_token(*name)) {
        None => Err(error!(InvalidValue, "expected the name of a header")),
        _ if !(is_property && is_reachable) => {
            Err(error!(InvalidValue, "only a chain of `properties` may lead to it"))
        }
        _ if !kind.is_some_and(is_primitive) => {
            Err(error!(InvalidValue, "the parameter must be a string, an integer or a boolean"))
        }
        Some(name) => Ok(Mirrored { name, argument: argument.filter(|it| !it.is_null()) }),
    })
}

fn is_token(name: Str<'_>) -> bool {
    let is_allowed = |character: char| {
        character.is_ascii_alphanumeric()
            || b"!#$%&'*+-.^_`|~".iter().any(|&mark| character == char::from(mark))
    };
    !name.is_empty() && name.chars().all(|character| character.is_ok_and(is_allowed))
}

/// Whether a schema's `type` is primitive, or a choice among such types and `null`.
fn is_primitive(kind: Value<'_>) -> bool {
    let is = |kind: Value<'_>, name: &str| Str::of(kind).is_some_and(|kind| kind == name);
    let is_one = |kind| is(kind, "string") || is(kind, "integer") || is(kind, "boolean");
    match Array::of(kind) {
        Some(choice) => {
            choice.items().any(is_one) && choice.items().all(|it| is_one(it) || is(it, "null"))
        }
        None => is_one(kind),
    }
}
