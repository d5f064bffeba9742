//! The terms on which one request is served: from the handshake, or from its own `_meta`.

use crate::json::{Fields, Form, Value};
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

    /// Takes what a request's `_meta` gives, and returns the version that it asks for. If that is
    /// the stateless one, the terms are set.
    #[inline(never)]
    pub(super) fn read_meta(&mut self, params: &mut Fields<'m>, has_stateless: bool) -> Value<'m> {
        let outer = params.object;
        params.object = params.read("_meta", &Form::OBJECT);
        let token = params.read(PROGRESS_TOKEN, &Form::ID);
        // An open array holds the wire, so no progress can be sent from inside one.
        if !self.is_batched {
            self.progress_token = Id::known(token);
        }
        // To a server that has no stateless revision, these are keys like any others.
        let asked = if has_stateless {
            params.read(PROTOCOL_VERSION, &Form::STRING)
        } else {
            Value::ABSENT
        };
        let revision = Revision::NEWEST;
        if revision.is_spelt(asked) {
            let declared = params.read(CLIENT_CAPABILITIES, &Form::REQUIRED_OBJECT);
            self.terms.revision = revision;
            self.terms.client = Capabilities::of_client(declared, revision);
            self.terms.log_level = LogLevel::spelt(params.read(LOG_LEVEL, &Form::LOG_LEVEL));
        }
        params.object = outer;
        asked
    }
}
