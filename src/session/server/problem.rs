//! Why a server refuses a line, in a form that takes no buffer and borrows nothing.

use super::template::{Template, Values, template};
use crate::error::{Error, ErrorKind};
use crate::json::Writer;
use crate::rpc::FaultKind;
use crate::session::Capabilities;

/// The constant part of an error response.
#[derive(Debug)]
pub(crate) struct Wording {
    /// One of the protocol's own, which all fit.
    pub(crate) code: i32,
    /// From the first character of the message to the end of the last member.
    pub(crate) text: Template,
}

/// Makes a constant [`Wording`] from the name of a code, the template of a message, and perhaps
/// that of its `data`.
macro_rules! wording {
    ($code:ident, $message:literal $(, data: $data:literal)? $(,)?) => {
        &const {
            $crate::session::Wording {
                code: $crate::rpc::code::$code as i32,
                text: $crate::session::template::template!($message, "\"" $(, ",\"data\":", $data)?),
            }
        }
    };
}
pub(crate) use wording;

impl Wording {
    pub(crate) const ID_IN_FLIGHT: &Self =
        wording!(INVALID_REQUEST, "a request with this id is still in flight");
    pub(crate) const UNKNOWN_METHOD: &Self =
        wording!(METHOD_NOT_FOUND, "method not found: <quote>");

    const PARSE_ERROR: &Self = wording!(PARSE_ERROR, "invalid JSON: <cause>");
    const INVALID_REQUEST: &Self = wording!(INVALID_REQUEST, "<cause>");
    const INVALID_PARAMS: &Self = wording!(INVALID_PARAMS, "<cause>");
    const INTERNAL_ERROR: &Self = wording!(INTERNAL_ERROR, "<cause>");
}

/// What an error response says beyond its wording. A tag of a whole word leaves no padding, which
/// would be copied byte by byte.
#[derive(Clone, Copy, Debug)]
#[repr(usize)]
pub(crate) enum Detail {
    None,
    Error(Error),
    Fault {
        kind: FaultKind,
        offset: usize,
        length: usize,
    },
    /// The client has not declared these.
    Undeclared(Capabilities),
}

/// The cause of an error response.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Problem {
    pub(crate) wording: &'static Wording,
    pub(crate) detail: Detail,
}

impl Problem {
    pub(crate) const fn worded(wording: &'static Wording) -> Self {
        Self { wording, detail: Detail::None }
    }

    /// An error in serving a request, which is the client's if it came from reading a value.
    pub(crate) fn of_error(error: &Error) -> Self {
        let wording = match error.kind() {
            ErrorKind::Missing | ErrorKind::WrongType | ErrorKind::InvalidValue => {
                Wording::INVALID_PARAMS
            }
            ErrorKind::Spilled => Wording::INVALID_REQUEST,
            _ => Wording::INTERNAL_ERROR,
        };
        Self { wording, detail: Detail::Error(*error) }
    }

    /// An error that is the server's, whatever its kind.
    pub(crate) const fn internal(error: Error) -> Self {
        Self { wording: Wording::INTERNAL_ERROR, detail: Detail::Error(error) }
    }

    pub(crate) fn of_fault(kind: FaultKind, offset: usize, length: usize) -> Self {
        let wording =
            if kind.is_invalid_json() { Wording::PARSE_ERROR } else { Wording::INVALID_REQUEST };
        Self { wording, detail: Detail::Fault { kind, offset, length } }
    }

    /// Writes the whole response.
    #[inline(never)]
    pub(super) fn put(&self, json: &mut Writer<'_>, values: &Values<'_>) {
        values.put(json, template!(r#"<head>"error":{"code":"#));
        json.put_signed(self.wording.code.into());
        json.put(br#","message":""#);
        values.put(json, self.wording.text);
        json.put(b"}}");
    }

    /// Writes the detail in words, as the content of a string.
    #[inline(never)]
    pub(super) fn put_cause(&self, json: &mut Writer<'_>) {
        let number = match &self.detail {
            Detail::Error(error) => {
                if let Some(member) = error.member() {
                    json.put_text(member.into());
                    json.put(b": ");
                }
                json.put_text(error.reason().into());
                error.needed()
            }
            &Detail::Fault { kind, offset, length } => {
                json.put_text(kind.reason().into());
                if kind == FaultKind::TooLong {
                    json.put(b": ");
                    json.put_unsigned(length as u64);
                    json.put(b" bytes, limit ");
                } else {
                    json.put(b" at byte ");
                }
                Some(offset)
            }
            Detail::None | Detail::Undeclared(_) => None,
        };
        if let Some(number) = number {
            json.put_unsigned(number as u64);
        }
    }
}
