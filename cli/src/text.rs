//! Messages as owned lines, for the parts of the command that pass them between threads.

use mcpline::json::{self, Object, Value};
use mcpline::mcp::{Method, Revision};
use mcpline::rpc::{Id, Message, Outgoing};

use crate::json::to_json;

const PROTOCOL_VERSION: &str = "io.modelcontextprotocol/protocolVersion";
const CLIENT_CAPABILITIES: &str = "io.modelcontextprotocol/clientCapabilities";

/// An error response. `id` is the JSON of the request's.
pub fn error(id: Option<&str>, code: i64, reason: &str) -> String {
    let id = id.and_then(|id| Value::parse(id).ok()?.read::<Id<'_>>().ok());
    to_json(&Outgoing::error(id.as_ref().map(|id| id as _), code, reason))
}

/// The text of `whole` on one line, with other JSON in place of some values that lie within it.
pub fn edited(whole: Value<'_>, edits: &mut [(Value<'_>, &str)]) -> String {
    let text = whole.as_json();
    let offset = |part: Value<'_>| part.as_json().as_ptr().addr() - text.as_ptr().addr();
    edits.sort_by_key(|(part, _)| offset(*part));
    let (mut line, mut at) = (String::with_capacity(text.len() + 16), 0);
    for (part, replacement) in edits {
        line.extend([&text[at..offset(*part)], replacement]);
        at = offset(*part) + part.as_json().len();
    }
    line.push_str(&text[at..]);
    // Valid JSON has line breaks only between its tokens.
    let has_break = line.as_bytes().contains(&b'\n') || line.as_bytes().contains(&b'\r');
    if has_break { line.replace(['\n', '\r'], " ") } else { line }
}

/// The `_meta` of parameters or of a result.
pub fn meta(holder: Object<'_>) -> Object<'_> {
    holder.optional("_meta").ok().flatten().unwrap_or(Object::EMPTY)
}

/// A stateless request of the command's own.
pub fn own_request(id: &str, method: Method, cursor: Option<Value<'_>>) -> String {
    let params = json::from_fn(|json| {
        json.begin_object().optional("cursor", cursor).key("_meta").begin_object();
        json.member(PROTOCOL_VERSION, Revision::V2026_07_28);
        json.member(CLIENT_CAPABILITIES, Object::EMPTY).end().end();
    });
    to_json(&Outgoing::request(&id, method).with(&params))
}

/// Whether a request names its own revision.
pub fn is_stateless(message: &Message<'_>) -> bool {
    matches!(message, Message::Request(it) if meta(it.params()).get(PROTOCOL_VERSION).is_some())
}
