//! What a client says of itself, and the limits that it keeps.

use crate::json::{Object, ToJson, Writer, from_fn};
use crate::mcp::{LogLevel, Revision};
use crate::session::Capabilities;

/// The settings of a [`ClientSession`](super::ClientSession). Times are in milliseconds.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct ClientConfig<'a> {
    pub(crate) name: &'a str,
    pub(crate) version: &'a str,
    pub(crate) details: Object<'a>,
    pub(crate) extensions: Object<'a>,
    pub(crate) experimental: Object<'a>,
    pub(crate) capabilities: Capabilities,
    pub(crate) revision: Option<Revision>,
    pub(crate) log_level: Option<LogLevel>,
    pub(crate) timeout: u64,
    pub(crate) probe_timeout: u64,
    pub(crate) max_pages: u32,
    pub(crate) max_rounds: u32,
    pub(crate) first_id: u32,
}

impl<'a> ClientConfig<'a> {
    /// A client with no capabilities, which speaks the newest revision that the server does.
    pub const fn new(name: &'a str, version: &'a str) -> Self {
        Self {
            name,
            version,
            details: Object::EMPTY,
            extensions: Object::EMPTY,
            experimental: Object::EMPTY,
            capabilities: Capabilities::NONE,
            revision: None,
            log_level: None,
            timeout: 60_000,
            probe_timeout: 2_000,
            max_pages: 1_000,
            max_rounds: 16,
            first_id: 1,
        }
    }

    /// Adds members to `clientInfo`, such as `title` and `icons`.
    pub const fn details(self, details: Object<'a>) -> Self {
        Self { details, ..self }
    }

    /// What the server may ask of this client. Anything else is refused.
    pub const fn capabilities(self, capabilities: Capabilities) -> Self {
        Self { capabilities, ..self }
    }

    /// The `extensions` capability, declared in every revision: the official SDKs also negotiate
    /// extensions in `initialize`.
    pub const fn extensions(self, extensions: Object<'a>) -> Self {
        Self { extensions, ..self }
    }

    /// The `experimental` capability. With one, requests whose methods are not standard reach the
    /// application.
    pub const fn experimental(self, experimental: Object<'a>) -> Self {
        Self { experimental, ..self }
    }

    /// Accepts only this revision. By default the client uses the newest that the server speaks.
    pub const fn revision(self, revision: Revision) -> Self {
        Self { revision: Some(revision), ..self }
    }

    /// Asks for log messages of `level` and above.
    pub const fn log_level(self, level: LogLevel) -> Self {
        Self { log_level: Some(level), ..self }
    }

    /// Sets how long a request may take, unless it has a timeout of its own. The default is 60
    /// seconds, and `u64::MAX` means no limit.
    pub const fn timeout_ms(self, timeout: u64) -> Self {
        Self { timeout, ..self }
    }

    /// Sets how long to wait for an answer to `server/discover` before trying `initialize`. The
    /// default is 2 seconds.
    pub const fn probe_timeout_ms(self, probe_timeout: u64) -> Self {
        Self { probe_timeout, ..self }
    }

    /// Sets the most pages that one list may have. The default is 1,000.
    pub const fn max_pages(self, max_pages: u32) -> Self {
        Self { max_pages, ..self }
    }

    /// Sets the most times that one request is retried after `input_required`. The default is 16.
    pub const fn max_rounds(self, max_rounds: u32) -> Self {
        Self { max_rounds, ..self }
    }

    /// Sets the id of the first request. The default is 1. A device on a serial line may still be
    /// answering an earlier client, so there use a random number, which keeps those answers apart
    /// from this client's.
    pub const fn first_id(self, first_id: u32) -> Self {
        Self { first_id, ..self }
    }

    /// The value of `clientInfo`.
    pub(super) fn info(&self) -> impl ToJson {
        from_fn(|json| {
            json.begin_object().member("name", self.name).member("version", self.version);
            for (key, value) in self.details.members() {
                if key != "name" && key != "version" {
                    json.member(key, value);
                }
            }
            json.end();
        })
    }

    /// The value of `capabilities`, in the writer's revision.
    pub(super) fn declaration(&self) -> impl ToJson {
        from_fn(|json: &mut Writer<'_>| {
            let filled = |object: Object<'a>| (!object.is_empty()).then_some(object);
            self.capabilities.write_members(json.begin_object());
            json.optional("experimental", filled(self.experimental));
            json.optional("extensions", filled(self.extensions)).end();
        })
    }
}
