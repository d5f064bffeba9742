//! The terms on which one request is served: from the handshake, or from its own `_meta`.

use crate::mcp::{LogLevel, Method, Revision};
use crate::rpc::{Id, Request};
use crate::session::Capabilities;

/// What client and server have agreed on.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Terms {
    pub(crate) revision: Revision,
    pub(crate) client: Capabilities,
    /// The least severe level that the client wants, if it wants any.
    pub(crate) log_level: Option<LogLevel>,
}

impl Terms {
    /// For a `ping` that comes before any handshake.
    pub(crate) const BARE: Self =
        Self { revision: Revision::NEWEST_LEGACY, client: Capabilities::NONE, log_level: None };

    pub(crate) fn wants_log(&self, level: LogLevel) -> bool {
        self.log_level.is_some_and(|least| level >= least)
    }
}

/// The terms of one request, and what else decides how it may be answered.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Admission<'m> {
    pub(crate) terms: Terms,
    pub(crate) progress_token: Option<Id<'m>>,
    pub(crate) is_batched: bool,
}

/// A request that has passed the lifecycle's rules, with the revision and the client's settings
/// under which to serve it. Those come from the handshake or, in 2026-07-28, from the request's own
/// `_meta`.
#[derive(Clone, Copy, Debug)]
pub struct Admitted<'m> {
    pub(crate) request: Request<'m>,
    pub(crate) admission: Admission<'m>,
}

impl<'m> Admitted<'m> {
    /// The request itself.
    pub fn request(&self) -> Request<'m> {
        self.request
    }

    /// The revision in which to answer.
    pub fn revision(&self) -> Revision {
        self.admission.terms.revision
    }

    /// The capabilities that the client has declared, as they apply to this request.
    pub fn capabilities(&self) -> Capabilities {
        self.admission.terms.client
    }

    /// The least severe level of log message that the client wants, if it wants any.
    pub fn log_level(&self) -> Option<LogLevel> {
        self.admission.terms.log_level
    }

    /// The token with which the client has asked for progress.
    pub fn progress_token(&self) -> Option<Id<'m>> {
        self.admission.progress_token
    }

    /// Whether the request is for `method`, and its revision has that.
    #[inline(always)]
    pub(super) fn is(&self, method: Method) -> bool {
        method.is_in(self.revision()) && self.request.calls(method.name())
    }
}
