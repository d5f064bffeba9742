//! The blocking client's error, which owns all that it says.

use std::string::{String, ToString};
use std::{fmt, format, io};

use super::FailureKind;
use crate::json::Value;
use crate::session::Failure;

/// Why a [`Client`](super::Client) has no result. Its text may quote the server, control
/// characters included.
#[derive(Debug)]
pub struct ClientError {
    kind: FailureKind,
    text: String,
    /// The server's `error` member, as JSON.
    rejection: Option<String>,
    cause: Option<io::Error>,
}

impl ClientError {
    /// What went wrong.
    pub fn kind(&self) -> FailureKind {
        self.kind
    }

    /// For [`FailureKind::Rejected`], the server's whole `error` member, unless part of it spilled.
    pub fn rejection(&self) -> Option<Value<'_>> {
        Value::parse(self.rejection.as_ref()?).ok()
    }

    /// The error of the transport, if that is what failed.
    pub fn io_error(&self) -> Option<&io::Error> {
        self.cause.as_ref()
    }

    /// Says better why the link has ended.
    pub(super) fn explained(self, fate: Option<String>, cause: Option<io::Error>) -> Self {
        let text = match (fate, &cause) {
            (Some(fate), _) => format!("the server {fate}"),
            (None, Some(cause)) => format!("{}: {cause}", self.text),
            (None, None) => self.text,
        };
        Self { text, cause, ..self }
    }
}

impl From<Failure<'_>> for ClientError {
    fn from(failure: Failure<'_>) -> Self {
        let rejection = match failure {
            Failure::Rejected(error) => Some(error.error().as_value().to_string()),
            _ => None,
        };
        Self { kind: failure.into(), text: failure.to_string(), rejection, cause: None }
    }
}

impl From<crate::Error> for ClientError {
    fn from(error: crate::Error) -> Self {
        Failure::Local(error).into()
    }
}

impl From<io::Error> for ClientError {
    fn from(cause: io::Error) -> Self {
        let text = cause.to_string();
        Self { kind: FailureKind::Closed, text, rejection: None, cause: Some(cause) }
    }
}

impl fmt::Display for ClientError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.text)
    }
}

impl std::error::Error for ClientError {}
