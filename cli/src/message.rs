//! The messages that the command makes itself, and what it looks for in those that it passes on.

use mcpline::json::{self, Object, Value};
use mcpline::mcp::{Method, Revision};
use mcpline::rpc::{Message, Outgoing, OwnedId, OwnedMessage};

const PROTOCOL_VERSION: &str = "io.modelcontextprotocol/protocolVersion";
const CLIENT_CAPABILITIES: &str = "io.modelcontextprotocol/clientCapabilities";

/// A message of the command's own.
pub fn own(message: Outgoing<'_>) -> OwnedMessage {
    OwnedMessage::new(&message).expect("its parts are constants, or come from valid messages")
}

/// An error response.
pub fn error(id: Option<&OwnedId>, code: i64, reason: &str) -> OwnedMessage {
    own(Outgoing::error(id.map(|id| id as _), code, reason))
}

/// A stateless request of the command's own.
pub fn own_request(id: &str, method: Method, cursor: Option<Value<'_>>) -> OwnedMessage {
    let params = json::from_fn(|json| {
        json.begin_object().optional("cursor", cursor).key("_meta").begin_object();
        json.member(PROTOCOL_VERSION, Revision::V2026_07_28);
        json.member(CLIENT_CAPABILITIES, Object::EMPTY).end().end();
    });
    own(Outgoing::request(&id, method).with(&params))
}

/// Puts a value, such as an id, in the place of another that `message` is known to have.
pub fn replace(message: &mut OwnedMessage, path: &[&str], value: &dyn json::ToJson) {
    message
        .set(path, value)
        .expect("the path has been followed, and the value is of the same kind");
}

/// The `_meta` of parameters or of a result.
pub fn meta(holder: Object<'_>) -> Object<'_> {
    holder.optional("_meta").ok().flatten().unwrap_or(Object::EMPTY)
}

/// Whether a request names its own revision.
pub fn is_stateless(message: &Message<'_>) -> bool {
    matches!(message, Message::Request(it) if meta(it.params()).get(PROTOCOL_VERSION).is_some())
}
