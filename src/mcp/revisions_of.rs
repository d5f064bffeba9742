//! Which revisions have what, for the code that writes messages without the builders. The compiler
//! reads each answer from the field table, so it is stated only there.

use super::table::Layout;
use super::{AudioContent, CallToolResult, ClientCapabilities, ElicitationCapability};
use super::{Implementation, Method, ProgressParams, Resource, Revision, Revisions};
use super::{RootsCapability, SamplingCapability, ServerCapabilities, Tool};

pub(crate) const AUDIO: Revisions = AudioContent::LAYOUT.revisions;
pub(crate) const PROGRESS_MESSAGE: Revisions = member(ProgressParams::LAYOUT, "message");
pub(crate) const STRUCTURED_CONTENT: Revisions =
    member(CallToolResult::LAYOUT, "structuredContent");

/// The types whose members are asked about by name.
#[derive(Clone, Copy)]
pub(crate) enum Owner {
    Implementation,
    Tool,
    Resource,
    ResourceTemplate,
    Prompt,
    ServerCapabilities,
    ClientCapabilities,
    ListCapability,
    ResourcesCapability,
    RootsCapability,
    SamplingCapability,
    ElicitationCapability,
}

impl Owner {
    /// The revisions in which this type has the member `key`. Only the compiler may call it.
    pub(crate) const fn member(self, key: &str) -> Revisions {
        let layout = match self {
            Self::Implementation => Implementation::LAYOUT,
            Self::Tool => Tool::LAYOUT,
            Self::Resource => Resource::LAYOUT,
            Self::ResourceTemplate => super::ResourceTemplate::LAYOUT,
            Self::Prompt => super::Prompt::LAYOUT,
            Self::ServerCapabilities => ServerCapabilities::LAYOUT,
            Self::ClientCapabilities => ClientCapabilities::LAYOUT,
            Self::ListCapability => super::ListCapability::LAYOUT,
            Self::ResourcesCapability => super::ResourcesCapability::LAYOUT,
            Self::RootsCapability => RootsCapability::LAYOUT,
            Self::SamplingCapability => SamplingCapability::LAYOUT,
            Self::ElicitationCapability => ElicitationCapability::LAYOUT,
        };
        member(layout, key)
    }
}

#[allow(clippy::indexing_slicing, reason = "only the compiler runs this")]
const fn member(layout: &Layout, key: &str) -> Revisions {
    let mut row = 0;
    while !crate::bytes::are_equal(layout.keys[row].as_bytes(), key.as_bytes()) {
        row += 1;
    }
    layout.rules[row].revisions
}

/// The revisions that have `method`. Only the compiler may call it.
pub(crate) const fn method(method: Method) -> Revisions {
    let (mut revisions, mut rest) = (Revisions::NONE, Revision::ALL);
    while let [revision, others @ ..] = rest {
        if method.is_in(*revision) {
            revisions = revisions.with(*revision);
        }
        rest = others;
    }
    revisions
}
