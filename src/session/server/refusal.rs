//! The errors with which a server answers, and their wording.

use core::ops::Range;

use crate::bytes::Clamped;
use crate::error::{Error, ErrorKind};
use crate::json::{Kind, Str, ToJson, Writer};
use crate::mcp::{Revision, Revisions};
use crate::rpc::{Fault, FaultKind, Id, code};
use crate::session::Capabilities;

/// A peer's text is quoted up to this length. A longer one would be written again for each
/// window of a small output buffer.
const LONGEST_QUOTE: usize = 512;

/// What follows a problem's fixed text.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Detail {
    None,
    /// The quote, as the name of something unknown.
    Name,
    /// The quote, and again as `data.uri`.
    Uri,
    /// The quote, and again in `data` with the revisions that are supported.
    Version,
    Fault {
        kind: FaultKind,
        offset: usize,
        length: usize,
    },
    Error(Error),
    /// What the client lacks, as `data.requiredCapabilities`, written by the function.
    Capabilities(Capabilities, fn(&Capabilities, &mut Writer<'_>)),
}

/// An error reply in a form that takes no buffer.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Problem<'m> {
    pub(crate) code: i32,
    pub(crate) text: &'static str,
    pub(crate) detail: Detail,
    /// Text from the request.
    pub(crate) quote: Str<'m>,
}

impl<'m> Problem<'m> {
    pub(crate) const ID_IN_FLIGHT: Self =
        Self::invalid_request("a request with this id is still in flight");

    pub(crate) const fn new(code: i32, text: &'static str) -> Self {
        Self { code, text, detail: Detail::None, quote: Str::new("") }
    }

    pub(crate) const fn invalid_request(text: &'static str) -> Self {
        Self::new(code::INVALID_REQUEST, text)
    }

    pub(crate) const fn invalid_params(text: &'static str) -> Self {
        Self::new(code::INVALID_PARAMS, text)
    }

    pub(crate) const fn internal(error: Error) -> Self {
        Self { detail: Detail::Error(error), ..Self::new(code::INTERNAL_ERROR, "") }
    }

    pub(crate) fn unsupported_version(asked: Str<'m>) -> Self {
        Self::new(code::UNSUPPORTED_VERSION, "unsupported protocol version: ")
            .quoting(Detail::Version, asked)
    }

    pub(crate) fn quoting(self, detail: Detail, quote: Str<'m>) -> Self {
        let quote = if quote.max_len() > LONGEST_QUOTE { Str::new(TOO_LONG) } else { quote };
        Self { detail, quote, ..self }
    }

    /// The problem without its quote, and where in `line` that lies.
    pub(crate) fn detached(self, line: &[u8]) -> (Problem<'static>, Range<usize>) {
        let place = line.locate(self.quote.source().0);
        let quote = Str::new(if place.is_some() || self.quote.is_empty() { "" } else { TOO_LONG });
        let Self { code, text, detail, .. } = self;
        (Problem { code, text, detail, quote }, place.unwrap_or_default())
    }

    pub(crate) fn of_fault(fault: &Fault<'_>) -> Self {
        let (kind, offset, length) = (fault.kind(), fault.offset(), fault.length());
        let problem = match kind.is_invalid_json() {
            true => Self::new(code::PARSE_ERROR, "invalid JSON: "),
            false => Self::invalid_request(""),
        };
        Self { detail: Detail::Fault { kind, offset, length }, ..problem }
    }

    /// Writes the wording, as the content of a string.
    pub(crate) fn put_message(&self, json: &mut Writer<'_>) {
        json.put(self.text.as_bytes());
        json.put_text(self.quote);
        match self.detail {
            Detail::Fault { kind, offset, length } => {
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
            Detail::Error(error) => {
                if let Some(member) = error.member() {
                    json.put_text(member.into());
                    json.put(b": ");
                }
                json.put_text(error.reason().into());
                if let Some(needed) = error.needed() {
                    json.put_unsigned(needed as u64);
                }
            }
            _ => {}
        }
    }

    /// Writes what follows [`put_response_head`], to the end of the message.
    pub(crate) fn put_error(&self, json: &mut Writer<'_>, offered: Revisions) {
        json.put(br#""error":{"code":"#);
        json.put_signed(self.code.into());
        json.put(br#","message":""#);
        self.put_message(json);
        json.put(b"\"");
        match self.detail {
            Detail::Uri => json.put(br#","data":{"uri":""#),
            Detail::Version => {
                json.put(br#","data":{"supported":"#);
                offered.put_stateless(json);
                json.put(br#","requested":""#);
            }
            Detail::Capabilities(missing, put) => {
                json.put(br#","data":{"requiredCapabilities":"#);
                put(&missing, json);
                return json.put(b"}}}");
            }
            _ => return json.put(b"}}"),
        }
        json.put_text(self.quote);
        json.put(b"\"}}}");
    }
}

const TOO_LONG: &str = "(too long to repeat)";

/// An error from reading a request's parameters.
impl From<Error> for Problem<'_> {
    fn from(error: Error) -> Self {
        let code = match error.kind() {
            ErrorKind::Missing | ErrorKind::WrongType | ErrorKind::InvalidValue => {
                code::INVALID_PARAMS
            }
            ErrorKind::Spilled => code::INVALID_REQUEST,
            _ => code::INTERNAL_ERROR,
        };
        Self { code, ..Self::internal(error) }
    }
}

impl Revisions {
    /// Writes the array of those that a request can name in its `_meta`.
    pub(crate) fn put_stateless(self, json: &mut Writer<'_>) {
        json.put(b"[");
        if self.contains(Revision::NEWEST) {
            json.put_value(&Revision::NEWEST, 0);
        }
        json.put(b"]");
    }
}

/// Writes a response up to where its `result` or `error` member begins.
pub(crate) fn put_response_head(json: &mut Writer<'_>, id: Option<Id<'_>>) {
    json.put(br#"{"jsonrpc":"2.0","#);
    if let Some(id) = id {
        json.put(br#""id":"#);
        json.put_content(id.as_value().bytes(), true);
        json.put(b",");
    }
}

/// An error response that a [`ServerSession`](super::ServerSession) calls for. Write it with an
/// [`Encoder`](crate::frame::Encoder).
#[derive(Clone, Copy, Debug)]
pub struct Refusal<'m> {
    pub(crate) id: Option<Id<'m>>,
    pub(crate) problem: Problem<'m>,
    pub(super) offered: Revisions,
}

impl<'m> Refusal<'m> {
    /// The id of the request, if it had a usable one.
    pub fn id(&self) -> Option<Id<'m>> {
        self.id
    }

    /// The error's [`code`].
    pub fn code(&self) -> i32 {
        self.problem.code
    }
}

impl ToJson for Refusal<'_> {
    fn to_json(&self, json: &mut Writer<'_>) {
        json.framed(Kind::Object, |json| {
            put_response_head(json, self.id);
            self.problem.put_error(json, self.offered);
        });
    }
}
