//! What a server says about itself.

use crate::json::{ToJson, Writer};
use crate::mcp::revisions_of::Owner;
use crate::session::Capabilities;

/// A value in a constant table.
pub(crate) type Shared<'a> = &'a (dyn ToJson + Sync);

/// What a server says about itself in its answer to `initialize` or `server/discover`.
#[derive(Clone, Copy)]
pub struct ServerInfo<'a> {
    pub(crate) name: &'a str,
    pub(crate) version: &'a str,
    pub(crate) title: &'a str,
    pub(crate) instructions: &'a str,
    pub(crate) icons: Option<Shared<'a>>,
    pub(crate) extensions: Option<Shared<'a>>,
    pub(crate) experimental: Option<Shared<'a>>,
    pub(crate) capabilities: Capabilities,
    pub(crate) ttl_ms: u32,
    pub(crate) is_public: bool,
}

impl<'a> ServerInfo<'a> {
    /// A server with a name and a version, which declares no capability yet.
    pub const fn new(name: &'a str, version: &'a str) -> Self {
        Self {
            name,
            version,
            title: "",
            instructions: "",
            icons: None,
            extensions: None,
            experimental: None,
            capabilities: Capabilities::NONE,
            ttl_ms: 0,
            is_public: false,
        }
    }

    /// Declares these capabilities, beside those declared before.
    #[must_use]
    pub const fn declare(mut self, capabilities: Capabilities) -> Self {
        self.capabilities = self.capabilities.with(capabilities);
        self
    }

    /// A name for people, from 2025-06-18 on.
    #[must_use]
    pub const fn title(self, title: &'a str) -> Self {
        Self { title, ..self }
    }

    /// Tells the model how to use the server.
    #[must_use]
    pub const fn instructions(self, instructions: &'a str) -> Self {
        Self { instructions, ..self }
    }

    /// An array of icons, from 2025-11-25 on.
    #[must_use]
    pub const fn icons(self, icons: &'a (dyn ToJson + Sync)) -> Self {
        Self { icons: Some(icons), ..self }
    }

    /// The object to declare as `capabilities.extensions`.
    #[must_use]
    pub const fn extensions(self, extensions: &'a (dyn ToJson + Sync)) -> Self {
        Self { extensions: Some(extensions), ..self }
    }

    /// The object to declare as `capabilities.experimental`.
    #[must_use]
    pub const fn experimental(self, experimental: &'a (dyn ToJson + Sync)) -> Self {
        Self { experimental: Some(experimental), ..self }
    }

    /// Lets clients of 2026-07-28 cache the result of `server/discover` for `ttl_ms`, and if
    /// `is_public`, share it among users. By default it may not be cached.
    #[must_use]
    pub const fn cache(self, ttl_ms: u32, is_public: bool) -> Self {
        Self { ttl_ms, is_public, ..self }
    }

    /// Writes the name and the version and, if `is_full`, the title and the icons.
    pub(super) fn put_implementation(&self, json: &mut Writer<'_>, is_full: bool) {
        json.put_framing(br#"{"name":"#);
        json.put_quoted(self.name);
        if is_full && json.has(const { Owner::Implementation.member("title") }) {
            json.put_unless_empty("title", self.title);
        }
        if is_full && json.has(const { Owner::Implementation.member("icons") }) {
            json.put_optional("icons", self.icons, 4);
        }
        json.put_key("version");
        json.put_quoted(self.version);
        json.put_byte(b'}');
    }

    /// Writes the members `capabilities` and `instructions`.
    #[inline(never)]
    pub(super) fn put_offer(&self, json: &mut Writer<'_>, capabilities: Capabilities) {
        json.put_key("capabilities");
        json.put_framing(b"{");
        capabilities.write_members(json);
        json.put_optional("experimental", self.experimental, 3);
        // No schema before 2026-07-28 has this member, but the official SDKs negotiate extensions
        // through it in `initialize` too.
        json.put_optional("extensions", self.extensions, 3);
        json.put_framing(b"}");
        json.put_unless_empty("instructions", self.instructions);
    }
}

impl core::fmt::Debug for ServerInfo<'_> {
    fn fmt(&self, formatter: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        formatter.debug_tuple("ServerInfo").field(&self.name).finish_non_exhaustive()
    }
}
