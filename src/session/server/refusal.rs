//! The errors with which a server answers, and their wording.

use crate::error::{Error, ErrorKind};
use crate::json::{Str, ToJson, Writer};
use crate::mcp::{Revision, Revisions};
use crate::rpc::{Fault, FaultKind, Id, code};
use crate::session::Capabilities;

/// A peer's text is quoted up to this length. A longer one would be written again for each
/// window of a small output buffer.
const LONGEST_QUOTE: usize = 512;

/// The constant part of an error reply.
#[derive(Debug)]
pub(crate) struct Wording {
    /// One of the protocol's own, which all fit.
    code: i32,
    /// The quote follows it.
    text: &'static str,
    /// Writes the error's `data`, if it has any.
    put_data: Option<fn(&Refusal<'_>, &mut Writer<'_>)>,
}

impl Wording {
    pub(crate) const ID_IN_FLIGHT: &Self =
        &Self::invalid_request("a request with this id is still in flight");

    pub(super) const UNSUPPORTED_VERSION: &Self =
        &Self::new(code::UNSUPPORTED_VERSION, "unsupported protocol version: ").with_data(
            |refusal, json| {
                json.put(br#"{"supported":"#);
                refusal.offered.put_stateless(json);
                json.put(br#","requested":""#);
                refusal.put_quote(json);
                json.put(b"\"}");
            },
        );

    pub(crate) const fn new(code: i64, text: &'static str) -> Self {
        Self { code: code as i32, text, put_data: None }
    }

    pub(crate) const fn invalid_request(text: &'static str) -> Self {
        Self::new(code::INVALID_REQUEST, text)
    }

    pub(crate) const fn invalid_params(text: &'static str) -> Self {
        Self::new(code::INVALID_PARAMS, text)
    }

    pub(crate) const fn with_data(self, put: fn(&Refusal<'_>, &mut Writer<'_>)) -> Self {
        Self { put_data: Some(put), ..self }
    }
}

/// The cause of an error reply, in a form that takes no buffer and borrows nothing.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Problem {
    Worded(&'static Wording),
    /// The client has not declared these.
    Lacking(&'static Wording, Capabilities),
    Fault {
        kind: FaultKind,
        offset: usize,
        length: usize,
    },
    /// An error in serving a request, which is the client's if it came from reading a value.
    Error(Error),
    Internal(Error),
}

impl Problem {
    pub(super) fn of_fault(fault: &Fault<'_>) -> Self {
        Self::Fault { kind: fault.kind(), offset: fault.offset(), length: fault.length() }
    }

    fn code(&self) -> i64 {
        use ErrorKind::{InvalidValue, Missing, Spilled, WrongType};
        match self {
            Self::Worded(wording) | Self::Lacking(wording, _) => wording.code.into(),
            Self::Fault { kind, .. } if kind.is_invalid_json() => code::PARSE_ERROR,
            Self::Fault { .. } => code::INVALID_REQUEST,
            Self::Error(error) => match error.kind() {
                Missing | WrongType | InvalidValue => code::INVALID_PARAMS,
                Spilled => code::INVALID_REQUEST,
                _ => code::INTERNAL_ERROR,
            },
            Self::Internal(_) => code::INTERNAL_ERROR,
        }
    }

    /// Writes the cause, as the content of a string.
    pub(crate) fn put_message(&self, json: &mut Writer<'_>) {
        match self {
            Self::Worded(wording) | Self::Lacking(wording, _) => json.put(wording.text.as_bytes()),
            &Self::Fault { kind, offset, length } => {
                if kind.is_invalid_json() {
                    json.put(b"invalid JSON: ");
                }
                json.put_text(kind.reason().into());
                if kind == FaultKind::TooLong {
                    json.put(b": ");
                    json.put_unsigned(length as u64);
                    json.put(b" bytes, limit ");
                } else {
                    json.put(b" at byte ");
                }
                json.put_unsigned(offset as u64);
            }
            Self::Error(error) | Self::Internal(error) => {
                if let Some(member) = error.member() {
                    json.put_text(member.into());
                    json.put(b": ");
                }
                json.put_text(error.reason().into());
                if let Some(needed) = error.needed() {
                    json.put_unsigned(needed as u64);
                }
            }
        }
    }
}

impl Revisions {
    /// Writes the array of those that a request can name in its `_meta`.
    pub(crate) fn put_stateless(self, json: &mut Writer<'_>) {
        json.put_byte(b'[');
        if self.contains(Revision::NEWEST) {
            json.put_quoted(Revision::NEWEST.name());
        }
        json.put_byte(b']');
    }
}

/// Writes a response up to where its `result` or `error` member begins.
pub(crate) fn put_response_head(json: &mut Writer<'_>, id: Option<Id<'_>>) {
    json.put(br#"{"jsonrpc":"2.0","#);
    if let Some(id) = id {
        json.put(br#""id":"#);
        json.put_content(id.as_value().bytes(), true);
        json.put_byte(b',');
    }
}

/// An error response that a [`ServerSession`](super::ServerSession) calls for. Write it with an
/// [`Encoder`](crate::frame::Encoder).
#[derive(Clone, Copy, Debug)]
pub struct Refusal<'m> {
    pub(crate) id: Option<Id<'m>>,
    pub(crate) problem: Problem,
    /// Text from the request, which ends the message.
    pub(crate) quote: Str<'m>,
    pub(crate) offered: Revisions,
}

impl<'m> Refusal<'m> {
    /// The id of the request, if it had a usable one.
    pub fn id(&self) -> Option<Id<'m>> {
        self.id
    }

    /// The error's [`code`].
    pub fn code(&self) -> i64 {
        self.problem.code()
    }

    /// Writes the quote, as the content of a string.
    pub(crate) fn put_quote(&self, json: &mut Writer<'_>) {
        let is_too_long = self.quote.max_len() > LONGEST_QUOTE;
        json.put_text(if is_too_long { Str::new("(too long to repeat)") } else { self.quote });
    }

    /// Writes the whole response.
    pub(crate) fn put(&self, json: &mut Writer<'_>) {
        put_response_head(json, self.id);
        json.put(br#""error":{"code":"#);
        json.put_signed(self.code());
        json.put(br#","message":""#);
        self.problem.put_message(json);
        self.put_quote(json);
        json.put_byte(b'"');
        if let Problem::Worded(wording) | Problem::Lacking(wording, _) = self.problem
            && let Some(put_data) = wording.put_data
        {
            json.put(br#","data":"#);
            put_data(self, json);
        }
        json.put(b"}}");
    }
}

impl ToJson for Refusal<'_> {
    fn to_json(&self, json: &mut Writer<'_>) {
        json.framed(b'{', |json| self.put(json));
    }
}
