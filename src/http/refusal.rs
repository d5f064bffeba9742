//! The answer to an HTTP request that breaks a rule.

use core::fmt;

use crate::rpc::{Fault, Outgoing, ToId, code};

/// Why a request must not be served, with the status and the body that say so. Its words are
/// constant, and never repeat a peer's text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Refusal {
    status: u16,
    code: i64,
    reason: &'static str,
}

impl Refusal {
    pub(super) const fn new(status: u16, code: i64, reason: &'static str) -> Self {
        Self { status, code, reason }
    }

    pub(super) const fn invalid(status: u16, reason: &'static str) -> Self {
        Self::new(status, code::INVALID_REQUEST, reason)
    }

    pub(super) const fn mismatch(reason: &'static str) -> Self {
        Self::new(400, code::HEADER_MISMATCH, reason)
    }

    /// The HTTP status.
    pub const fn status(&self) -> u16 {
        self.status
    }

    /// The JSON-RPC error [`code`].
    pub const fn code(&self) -> i64 {
        self.code
    }

    /// The cause in words.
    pub const fn reason(&self) -> &'static str {
        self.reason
    }

    /// The `application/json` body. `id` is the request's, if it has been read.
    pub fn reply<'a>(&self, id: Option<&'a dyn ToId>) -> Outgoing<'a> {
        Outgoing::error(id, self.code, self.reason)
    }
}

/// The refusal of a body that is no message.
impl From<Fault<'_>> for Refusal {
    fn from(fault: Fault<'_>) -> Self {
        let kind = fault.kind();
        let code = if kind.is_invalid_json() { code::PARSE_ERROR } else { code::INVALID_REQUEST };
        Self::new(
            if kind == crate::rpc::FaultKind::TooLong { 413 } else { 400 },
            code,
            kind.reason(),
        )
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.reason)
    }
}

impl core::error::Error for Refusal {}
