//! The two forms that a body takes, and the headers that name them.

use super::{Headers, Refusal, headers};
use crate::rpc::Message;

/// The form of a body.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// One message.
    Json,
    /// Server-sent events, each with one message.
    EventStream,
}

impl Format {
    /// The value for `Content-Type`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Json => "application/json",
            Self::EventStream => "text/event-stream",
        }
    }
}

/// What a client must accept in answer to a POST.
pub(super) const BOTH: &str = "application/json, text/event-stream";

/// The form that a request's or a response's `Content-Type` names, if it is one of MCP's.
pub fn body_format(headers: &dyn Headers) -> Option<Format> {
    let found = essence(headers::get(headers, "content-type").ok()??);
    [Format::Json, Format::EventStream]
        .into_iter()
        .find(|format| found.eq_ignore_ascii_case(format.name().as_bytes()))
}

/// The form of the answer to a POST, given the first message to be sent in it. Only a response
/// can stand alone, since anything else has a response still to follow.
pub fn content_type(first: &Message<'_>) -> Format {
    if first.method().is_some() { Format::EventStream } else { Format::Json }
}

/// Refuses a POST whose body is not JSON, or whose sender rules out either form of answer.
pub fn check_post(headers: &dyn Headers) -> Result<(), Refusal> {
    if body_format(headers) != Some(Format::Json) {
        return Err(Refusal::invalid(415, "Content-Type must be application/json"));
    }
    if accepts(headers, Format::Json) && accepts(headers, Format::EventStream) {
        return Ok(());
    }
    Err(Refusal::invalid(406, "Accept must allow application/json and text/event-stream"))
}

/// Refuses a GET whose sender rules out a stream of events.
pub fn check_get(headers: &dyn Headers) -> Result<(), Refusal> {
    if accepts(headers, Format::EventStream) {
        return Ok(());
    }
    Err(Refusal::invalid(406, "Accept must allow text/event-stream"))
}

/// A media type without its parameters.
fn essence(media_type: &[u8]) -> &[u8] {
    media_type.split(|&byte| byte == b';').next().unwrap_or_default().trim_ascii()
}

/// As HTTP has it, a request without `Accept` accepts anything.
fn accepts(headers: &dyn Headers, format: Format) -> bool {
    let name = format.name().as_bytes();
    let covers = |range: &[u8]| match range {
        b"*/*" => true,
        [kind @ .., b'*'] if kind.ends_with(b"/") => {
            name.get(..kind.len()).is_some_and(|start| start.eq_ignore_ascii_case(kind))
        }
        _ => range.eq_ignore_ascii_case(name),
    };
    let mut lists =
        headers::values(headers, |name| name.eq_ignore_ascii_case(b"accept")).peekable();
    lists.peek().is_none()
        || lists.any(|list| list.split(|&byte| byte == b',').map(essence).any(covers))
}
