//! The terms on which one request is served: from the handshake, or from its own `_meta`.

use super::Problem;
use crate::json::{Object, Str, Value};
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

/// The reserved members of a request's `_meta`.
pub(super) struct Meta<'m> {
    progress_token: Option<Id<'m>>,
    version: Option<Value<'m>>,
    capabilities: Option<Value<'m>>,
    log_level: Option<Value<'m>>,
}

impl<'m> Meta<'m> {
    pub(super) fn of(request: Request<'m>) -> Result<Self, Problem<'m>> {
        let meta = request.params().optional("_meta")?.unwrap_or(Object::EMPTY);
        let [token, version, capabilities, log_level] =
            meta.pick([PROGRESS_TOKEN, PROTOCOL_VERSION, CLIENT_CAPABILITIES, LOG_LEVEL]);
        let progress_token = Object::read_optional(token, PROGRESS_TOKEN)?;
        Ok(Self { progress_token, version, capabilities, log_level })
    }

    /// The request's own terms, or `None` if it relies on a handshake.
    pub(super) fn stateless_terms(
        &self,
        offered: Revisions,
        agreed: Option<Revision>,
    ) -> Result<Option<Terms>, Problem<'m>> {
        // To a server that has no stateless revision, these are keys like any others.
        let version = self.version.filter(|_| offered.contains(Revision::NEWEST));
        let Some(asked) = Object::read_optional::<Str<'m>>(version, PROTOCOL_VERSION)? else {
            return Ok(None);
        };
        match Revision::named(asked) {
            Some(revision) if revision.is_stateless() && offered.contains(revision) => {
                let declared = Object::read_required(self.capabilities, CLIENT_CAPABILITIES)?;
                let log_level = Object::read_optional(self.log_level, LOG_LEVEL)?;
                Ok(Some(Terms {
                    revision,
                    client: Capabilities::read(declared, revision),
                    log_level,
                }))
            }
            named @ Some(_) if named == agreed => Ok(None),
            _ => Err(Problem::unsupported_version(asked)),
        }
    }

    pub(super) fn admit(
        &self,
        request: Request<'m>,
        terms: Terms,
        is_batched: bool,
    ) -> Admitted<'m> {
        // An open array holds the wire, so no progress can be sent from inside one.
        let progress_token = self.progress_token.filter(|_| !is_batched);
        Admitted { request, terms, progress_token, is_batched }
    }
}
