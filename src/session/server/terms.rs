//! The terms on which one request is served: from the handshake, or from its own `_meta`.

use crate::error::Result;
use crate::json::{Object, Str};
use crate::mcp::meta_key::{CLIENT_CAPABILITIES, LOG_LEVEL, PROGRESS_TOKEN, PROTOCOL_VERSION};
use crate::mcp::{LogLevel, Revision};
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

/// What a session grants one request.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Grant<'m> {
    pub(crate) terms: Terms,
    pub(crate) progress_token: Option<Id<'m>>,
    pub(crate) is_batched: bool,
}

/// A request that may run, with the terms on which it is served.
#[derive(Clone, Copy, Debug)]
pub struct Admitted<'m> {
    pub(crate) request: Request<'m>,
    pub(crate) grant: Grant<'m>,
}

impl<'m> Admitted<'m> {
    /// The request itself.
    pub fn request(&self) -> Request<'m> {
        self.request
    }

    /// The revision in which to answer.
    pub fn revision(&self) -> Revision {
        self.grant.terms.revision
    }

    /// What the client has declared, for this request.
    pub fn capabilities(&self) -> Capabilities {
        self.grant.terms.client
    }

    /// The least severe level of log message that the client wants, if it wants any.
    pub fn log_level(&self) -> Option<LogLevel> {
        self.grant.terms.log_level
    }

    /// The token with which the client has asked for progress.
    pub fn progress_token(&self) -> Option<Id<'m>> {
        self.grant.progress_token
    }
}

impl<'m> Grant<'m> {
    /// For a request of which nothing has been read yet.
    pub(crate) const fn bare(is_batched: bool) -> Self {
        Self { terms: Terms::BARE, progress_token: None, is_batched }
    }

    /// Takes what the `_meta` of `params` gives, and returns the version that it asks for. If that
    /// is the stateless one, the terms are set.
    #[inline(never)]
    pub(super) fn read_meta(
        &mut self,
        params: Object<'m>,
        has_stateless: bool,
    ) -> Result<Option<Str<'m>>> {
        let meta = params.optional("_meta")?.unwrap_or(Object::EMPTY);
        let mut found = [None; 4];
        meta.pick_into(
            &[PROGRESS_TOKEN, PROTOCOL_VERSION, CLIENT_CAPABILITIES, LOG_LEVEL],
            &mut found,
        );
        let [token, version, capabilities, log_level] = found;
        // An open array holds the wire, so no progress can be sent from inside one.
        self.progress_token =
            Object::read_optional(token, PROGRESS_TOKEN)?.filter(|_| !self.is_batched);
        // To a server that has no stateless revision, these are keys like any others.
        let asked: Option<Str<'m>> =
            Object::read_optional(version.filter(|_| has_stateless), PROTOCOL_VERSION)?;
        let revision = Revision::NEWEST;
        if asked.is_some_and(|asked| asked == revision.name()) {
            let declared = Object::read_required(capabilities, CLIENT_CAPABILITIES)?;
            let log_level = Object::read_optional(log_level, LOG_LEVEL)?;
            self.terms =
                Terms { revision, client: Capabilities::read(declared, revision), log_level };
        }
        Ok(asked)
    }
}
