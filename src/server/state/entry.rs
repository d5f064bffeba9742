//! How the engine reads a service's tables: one property of one entry at a time, where it lies.
//! So Rust's slices, a [`Catalog`](crate::server::Catalog) and C's arrays all look the same.

use crate::json::{Str, Streamed, ToJson};
use crate::server::params::Signature;
use crate::session::{Capabilities, Purpose, ServerInfo, Target};

/// Something that a tool, a resource or a prompt may declare.
#[derive(Clone, Copy, PartialEq, Eq)]
#[allow(missing_docs, reason = "the protocol's own names")]
pub enum Property {
    Name,
    Title,
    Description,
    Uri,
    UriTemplate,
    MimeType,
    Icons,
    Annotations,
    Meta,
    OutputSchema,
    /// A schema to show in place of the one that the parameters yield.
    InputSchema,
    Params,
    /// The contents of a resource that is constant.
    Contents,
}

/// The value of a [`Property`].
#[derive(Clone, Copy)]
pub enum Declaration<'a> {
    /// It is not declared. For a name, this means that the table has no such entry.
    None,
    /// A string.
    Text(&'a str),
    /// JSON text that has not been validated.
    Json(&'a str),
    /// Any value.
    Value(&'a (dyn ToJson + Sync)),
    /// Parameters, which stand for their schema.
    Params(Signature<'a>),
    /// Text or bytes.
    Contents(Streamed, &'static [u8]),
}

impl<'a> Declaration<'a> {
    /// A string, unless it is empty.
    pub const fn text(text: &'a str) -> Self {
        if text.is_empty() { Self::None } else { Self::Text(text) }
    }

    /// JSON text, unless it is empty.
    pub const fn json(json: &'a str) -> Self {
        if json.is_empty() { Self::None } else { Self::Json(json) }
    }

    pub(in crate::server) fn value(value: Option<&'a (dyn ToJson + Sync)>) -> Self {
        value.map_or(Self::None, Self::Value)
    }
}

/// A service's tables, without the type of the application's state.
pub(in crate::server) trait Tables: Sync {
    fn declaration(&self, target: Target, property: Property) -> Declaration<'_>;
}

/// What a service says about itself as a whole.
#[derive(Clone, Copy)]
pub(in crate::server) struct ServiceInfo<'a> {
    pub(in crate::server) server: ServerInfo<'a>,
    /// What it declares as well, once its server can have subscribers.
    pub(in crate::server) announceable: Capabilities,
    pub(in crate::server) page_size: usize,
}

/// All that the engine reads of a service.
#[derive(Clone, Copy)]
pub(in crate::server) struct Offer<'a> {
    pub(in crate::server) info: &'a ServiceInfo<'a>,
    pub(in crate::server) tables: &'a dyn Tables,
}

impl<'a> Offer<'a> {
    pub(in crate::server) fn has(&self, capabilities: Capabilities) -> bool {
        self.info.server.capabilities.contains(capabilities)
    }

    pub(in crate::server) fn entry(&self, target: Target) -> Entry<'a> {
        Entry { tables: self.tables, target }
    }

    /// The first entry of a table that is wanted.
    pub(in crate::server) fn find(
        &self,
        purpose: Purpose,
        is_wanted: impl Fn(&Entry<'a>) -> bool,
    ) -> Option<Target> {
        let mut entry = self.entry(Target { purpose, index: 0 });
        while entry.exists() {
            if is_wanted(&entry) {
                return Some(entry.target);
            }
            entry.target.index += 1;
        }
        None
    }

    /// The tool or the prompt that has this name.
    pub(in crate::server) fn named(&self, purpose: Purpose, name: Str<'_>) -> Option<Target> {
        self.find(purpose, |entry| entry.says(Property::Name, name))
    }
}

/// One tool, resource or prompt.
#[derive(Clone, Copy)]
pub(in crate::server) struct Entry<'a> {
    tables: &'a dyn Tables,
    pub(in crate::server) target: Target,
}

impl<'a> Entry<'a> {
    #[inline(never)]
    pub(in crate::server) fn get(&self, property: Property) -> Declaration<'a> {
        self.tables.declaration(self.target, property)
    }

    pub(in crate::server) fn has(&self, property: Property) -> bool {
        !matches!(self.get(property), Declaration::None)
    }

    pub(in crate::server) fn exists(&self) -> bool {
        self.has(Property::Name)
    }

    pub(in crate::server) fn text(&self, property: Property) -> Option<&'a str> {
        match self.get(property) {
            Declaration::Text(text) => Some(text),
            _ => None,
        }
    }

    pub(in crate::server) fn says(&self, property: Property, text: Str<'_>) -> bool {
        self.text(property).is_some_and(|own| text == own)
    }

    pub(in crate::server) fn params(&self) -> Signature<'a> {
        match self.get(Property::Params) {
            Declaration::Params(signature) => signature,
            _ => Signature::EMPTY,
        }
    }
}
