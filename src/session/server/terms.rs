//! The terms on which one request is served: from the handshake, or from its own `_meta`.

use super::Problem;
use crate::json::{Object, Str};
use crate::mcp::meta_key::{CLIENT_CAPABILITIES, LOG_LEVEL, PROGRESS_TOKEN, PROTOCOL_VERSION};
use crate::mcp::{LogLevel, Revision, Revisions};
use crate::rpc::{Id, Request};
use crate::session::Capabilities;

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

/// A request that may run, with the terms on which it is served.
#[derive(Clone, Copy, Debug)]
pub struct Admitted<'m> {
    pub(crate) request: Request<'m>,
    pub(crate) terms: Terms,
    pub(crate) progress_token: Option<Id<'m>>,
    pub(crate) is_batched: bool,
}

impl<'m> Admitted<'m> {
    /// The request itself.
    pub fn request(&self) -> Request<'m> {
        self.request
    }

    /// The revision in which to answer.
    pub fn revision(&self) -> Revision {
        self.terms.revision
    }

    /// What the client has declared, for this request.
    pub fn capabilities(&self) -> Capabilities {
        self.terms.client
    }

    /// The least severe level of log message that the client wants, if it wants any.
    pub fn log_level(&self) -> Option<LogLevel> {
        self.terms.log_level
    }

    /// The token with which the client has asked for progress.
    pub fn progress_token(&self) -> Option<Id<'m>> {
        self.progress_token
    }
}

impl<'m> Admitted<'m> {
    /// A request of which nothing has been read yet.
    pub(super) fn bare(request: Request<'m>, is_batched: bool) -> Self {
        Self { request, terms: Terms::BARE, progress_token: None, is_batched }
    }

    /// Takes what the request's `_meta` gives. Says whether that includes its terms; if not, it
    /// relies on a handshake.
    #[inline(never)]
    pub(super) fn read_meta(
        &mut self,
        offered: Revisions,
        agreed: Option<Revision>,
    ) -> Result<bool, Problem<'m>> {
        let meta = self.request.params().optional("_meta")?.unwrap_or(Object::EMPTY);
        let [token, version, capabilities, log_level] =
            meta.pick([PROGRESS_TOKEN, PROTOCOL_VERSION, CLIENT_CAPABILITIES, LOG_LEVEL]);
        // An open array holds the wire, so no progress can be sent from inside one.
        self.progress_token =
            Object::read_optional(token, PROGRESS_TOKEN)?.filter(|_| !self.is_batched);
        // To a server that has no stateless revision, these are keys like any others.
        let version = version.filter(|_| offered.contains(Revision::NEWEST));
        let Some(asked) = Object::read_optional::<Str<'m>>(version, PROTOCOL_VERSION)? else {
            return Ok(false);
        };
        match Revision::named(asked) {
            Some(revision) if revision.is_stateless() && offered.contains(revision) => {
                let declared = Object::read_required(capabilities, CLIENT_CAPABILITIES)?;
                let log_level = Object::read_optional(log_level, LOG_LEVEL)?;
                self.terms =
                    Terms { revision, client: Capabilities::read(declared, revision), log_level };
                Ok(true)
            }
            named @ Some(_) if named == agreed => Ok(false),
            _ => Err(Problem::unsupported_version(asked)),
        }
    }
}
