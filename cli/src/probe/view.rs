//! Short ways to look into JSON that may have any shape.

use std::borrow::Cow;

use mcpline::json::{Array, Number, Object, Str, Value};
use mcpline::mcp::Revision;
use mcpline::rpc::Message;

pub const PROTOCOL_VERSION: &str = "io.modelcontextprotocol/protocolVersion";
pub const CLIENT_CAPABILITIES: &str = "io.modelcontextprotocol/clientCapabilities";

/// The value at a path of keys.
pub fn member<'a>(value: Value<'a>, path: &[&str]) -> Option<Value<'a>> {
    path.iter().try_fold(value, |value, key| value.read::<Object<'a>>().ok()?.get(key))
}

/// The string at a path of keys.
pub fn text(value: Value<'_>, path: &[&str]) -> Option<String> {
    Some(member(value, path)?.read::<Str<'_>>().ok()?.to_string())
}

pub fn is_true(value: Value<'_>, path: &[&str]) -> bool {
    member(value, path).is_some_and(|it| it.as_json() == "true")
}

/// The members of an object, and none of anything else.
pub fn members(value: Value<'_>) -> impl Iterator<Item = (Str<'_>, Value<'_>)> {
    value.read().unwrap_or(Object::EMPTY).members()
}

/// The items of an array, and none of anything else.
pub fn items(value: Value<'_>) -> impl Iterator<Item = Value<'_>> {
    value.read().unwrap_or(Array::EMPTY).items()
}

pub fn params<'a>(message: &Message<'a>) -> Value<'a> {
    member(message.as_value(), &["params"]).unwrap_or(Object::EMPTY.as_value())
}

/// The stateless revision that a request names as its own.
pub fn stateless_revision(message: &Message<'_>) -> Option<Revision> {
    let name = text(params(message), &["_meta", PROTOCOL_VERSION])?;
    Revision::named(&name[..]).filter(|revision| revision.is_stateless())
}

/// An id or a progress token, in a form that is the same however the value was spelt.
pub fn identity(value: Value<'_>) -> String {
    match (value.read::<Str<'_>>(), value.read().ok().and_then(Number::as_i64)) {
        (Ok(text), _) => format!("{text:?}"),
        (_, Some(number)) => number.to_string(),
        _ => value.to_string(),
    }
}

/// `text` as a JSON string.
pub fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// `line` with a question mark for each byte that is not UTF-8, so that it can be parsed.
pub fn readable(line: &[u8]) -> Cow<'_, [u8]> {
    if str::from_utf8(line).is_ok() {
        return line.into();
    }
    let chunks = line.utf8_chunks();
    chunks.flat_map(|it| it.valid().bytes().chain(it.invalid().iter().map(|_| b'?'))).collect()
}
