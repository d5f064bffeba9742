//! Says whether a line of ours is one that every server must understand.
//!
//! A server may ignore any other line, refuse it, or read it as best it can. So whatever a
//! reasonable parser might reject counts as a flaw here, even where this project's own accepts it.

use std::collections::HashSet;

use mcpline::json::{Kind, Str, Syntax, Value};
use mcpline::mcp::{Revision, check_shape};
use mcpline::rpc::{FaultKind, Message};

use super::view::{items, member, members, params, stateless_revision};

/// Parsers limit nesting, some of them to 64 levels.
const DEEPEST: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flaw {
    Blank,
    BadUtf8,
    Deep,
    NotJson,
    Padding,
    HalfSurrogate,
    HugeNumber,
    RepeatedKey,
    Batch,
    NotAnObject,
    Id,
    Envelope,
    /// A response, though the server asked nothing.
    Response,
    /// The envelope is sound, but the rest does not have the shape that the revision gives it.
    Params,
}

impl Flaw {
    pub fn name(self) -> &'static str {
        match self {
            Self::Blank => "a blank line",
            Self::BadUtf8 => "bad UTF-8",
            Self::Deep => "deep nesting",
            Self::NotJson => "a line that is not JSON",
            Self::Padding => "white space or a byte-order mark around a message",
            Self::HalfSurrogate => "half a surrogate pair",
            Self::HugeNumber => "a number too large for a float",
            Self::RepeatedKey => "a repeated key",
            Self::Batch => "an array",
            Self::NotAnObject => "JSON that is no object",
            Self::Id => "an id that is neither a string nor an integer",
            Self::Envelope => "a bad envelope",
            Self::Response => "a response to nothing",
            Self::Params => "params of the wrong shape",
        }
    }
}

/// What is wrong with `line`, in a session of `revision`.
pub fn flaw(line: &[u8], revision: Revision) -> Option<Flaw> {
    let bare = line.strip_prefix(b"\xef\xbb\xbf").unwrap_or(line).trim_ascii();
    if bare.is_empty() {
        return Some(Flaw::Blank);
    } else if str::from_utf8(line).is_err() {
        return Some(Flaw::BadUtf8);
    }
    let message = Message::parse(bare);
    let value = match (Value::parse(bare), message.map_err(|fault| fault.kind())) {
        (Ok(value), _) => value,
        (_, Err(FaultKind::InvalidJson(Syntax::TooDeep))) => return Some(Flaw::Deep),
        _ => return Some(Flaw::NotJson),
    };
    let within = flaw_within(value, 0);
    let message = match (value.kind(), message) {
        (Kind::Array, _) => return Some(Flaw::Batch),
        _ if within.is_some() => return within,
        (_, Ok(message)) if message.method().is_none() => return Some(Flaw::Response),
        (_, Ok(message)) => message,
        (_, Err(fault)) if fault.kind() == FaultKind::Id => return Some(Flaw::Id),
        (Kind::Object, _) => return Some(Flaw::Envelope),
        _ => return Some(Flaw::NotAnObject),
    };
    let is_known = |key: Str<'_>| ["jsonrpc", "id", "method", "params"].iter().any(|it| key == *it);
    let params = params(&message);
    let meta = member(params, &["_meta"]).into_iter().flat_map(members);
    let token = member(params, &["_meta", "progressToken"]);
    if bare.len() < line.len() || line.contains(&b'\r') {
        Some(Flaw::Padding)
    } else if member(value, &["id"]).is_some_and(|id| !is_plain_id(id)) {
        Some(Flaw::Id)
    } else if params.kind() != Kind::Object || !members(value).all(|(key, _)| is_known(key)) {
        Some(Flaw::Envelope)
    } else if members(params).chain(meta).any(|(_, value)| value.is_null())
        || token.is_some_and(|token| !is_plain_id(token) || !is_safe_id(token))
        || check_shape(stateless_revision(&message).unwrap_or(revision), &message, None).is_err()
    {
        Some(Flaw::Params)
    } else {
        None
    }
}

/// A string, or an integer that is written as one.
fn is_plain_id(id: Value<'_>) -> bool {
    id.kind() == Kind::String || id.as_json() != "-0" && id.as_json().parse::<i128>().is_ok()
}

/// Whether JavaScript can hold it. A server may refuse or ignore any other id, but not change it.
pub fn is_safe_id(id: Value<'_>) -> bool {
    id.kind() == Kind::String
        || id.as_json().parse().is_ok_and(|it: i64| it.unsigned_abs() < 1 << 53)
}

fn flaw_within(value: Value<'_>, depth: usize) -> Option<Flaw> {
    let is_broken = |text: Str<'_>| text.as_plain().is_none() && text.chars().any(|it| it.is_err());
    let mut keys = HashSet::new();
    match value.kind() {
        _ if depth > DEEPEST => Some(Flaw::Deep),
        Kind::String => value.read().is_ok_and(is_broken).then_some(Flaw::HalfSurrogate),
        Kind::Number => {
            value.as_json().parse().is_ok_and(f64::is_infinite).then_some(Flaw::HugeNumber)
        }
        Kind::Array => items(value).find_map(|item| flaw_within(item, depth + 1)),
        _ => members(value).find_map(|(key, value)| match keys.insert(key.to_string()) {
            _ if is_broken(key) => Some(Flaw::HalfSurrogate),
            true => flaw_within(value, depth + 1),
            false => Some(Flaw::RepeatedKey),
        }),
    }
}
