//! Decides whether a POST belongs to a session or is stateless, and gives each answer its status.

use super::{Headers, Refusal, header, headers, mirror, value};
use crate::json::{Object, Str};
use crate::mcp::{Method, Revision, meta_key};
use crate::rpc::{Message, code};
use crate::scan;

/// Where a POSTed message belongs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Route<'h> {
    /// It opens a session. The answer carries a new, unguessable [`SESSION_ID`](header::SESSION_ID).
    Initialize,
    /// It continues the session with this id. If there is no such session, the status is 404.
    Session(&'h str),
    /// It is a request of 2026-07-28, which needs no session, and its headers agree with its body.
    /// Ignore any session id.
    Stateless,
}

/// Says where a POSTed message belongs, after checking it against its headers. Whether a stateless
/// request's revision is one that it speaks is for the server to say.
pub fn route<'h>(headers: &'h dyn Headers, message: &Message<'_>) -> Result<Route<'h>, Refusal> {
    let version = headers::get(headers, header::PROTOCOL_VERSION)?;
    let meta = mirror::params(message).get("_meta").and_then(Object::of).unwrap_or(Object::EMPTY);
    let [claimed, capabilities] =
        meta.pick([meta_key::PROTOCOL_VERSION, meta_key::CLIENT_CAPABILITIES]);
    let claimed = claimed.and_then(Str::of);
    let is_request = matches!(message, Message::Request(_));
    let is_stateless = version.and_then(revision).is_some_and(Revision::is_stateless);

    if claimed.is_some_and(|claimed| !version.is_some_and(|it| value::spells(it, claimed))) {
        return Err(Refusal::mismatch("MCP-Protocol-Version is missing or differs from _meta"));
    }
    match claimed.map(Revision::named) {
        None if is_request && message.method().is_some_and(|it| it == Method::Initialize) => {
            return Ok(Route::Initialize);
        }
        None if !is_stateless => return session_id(headers).map(Route::Session),
        _ if message.method().is_none() => {
            return Err(Refusal::invalid(
                400,
                "a stateless POST holds one request or notification",
            ));
        }
        // A revision that is not known here may have other rules for `_meta`.
        None | Some(Some(_)) if is_request && claimed.and(capabilities).is_none() => {
            let reason = "_meta must give the protocol version and the client's capabilities";
            return Err(Refusal::new(400, code::INVALID_PARAMS, reason));
        }
        _ => {}
    }
    mirror::check_standard(headers, message).map(|()| Route::Stateless)
}

/// The session that a request names. A client also reads the answer to `initialize` with this,
/// and has no session if it fails.
pub fn session_id(headers: &dyn Headers) -> Result<&str, Refusal> {
    if headers::get(headers, header::PROTOCOL_VERSION)?.is_some_and(|it| revision(it).is_none()) {
        return Err(Refusal::invalid(400, "MCP-Protocol-Version names no known revision"));
    }
    match headers::get(headers, header::SESSION_ID)?.map(scan::text) {
        Some(Some(id)) if !id.is_empty() && id.bytes().all(|it| it.is_ascii_graphic()) => Ok(id),
        Some(_) => Err(Refusal::invalid(400, "Mcp-Session-Id must be visible ASCII")),
        None => Err(Refusal::invalid(400, "Mcp-Session-Id is missing: initialize comes first")),
    }
}

/// Whether the answer to a POST has a body. If not, its status is 202.
pub fn expects_reply(posted: &Message<'_>) -> bool {
    match posted {
        Message::Batch(batch) => batch.messages().any(|it| matches!(it, Ok(Message::Request(_)))),
        _ => matches!(posted, Message::Request(_)),
    }
}

/// The status of the answer to a POST, given the first message to be sent in it.
pub fn status(route: Route<'_>, first: &Message<'_>) -> u16 {
    let (Route::Stateless, Message::Error(error)) = (route, first) else { return 200 };
    match error.code() {
        code::METHOD_NOT_FOUND => 404,
        code::PARSE_ERROR | code::INVALID_REQUEST => 400,
        code::HEADER_MISMATCH | code::MISSING_CAPABILITY | code::UNSUPPORTED_VERSION => 400,
        _ => 200,
    }
}

fn revision(name: &[u8]) -> Option<Revision> {
    Revision::ALL.iter().copied().find(|revision| name == revision.name().as_bytes())
}
