//! What a decoder keeps of a line that is longer than its buffer.

use mcpline::frame::{Plan, Site, Spill};
use mcpline::json::Kind;

/// Drops the bulk of a long line, which can be read again from its spool.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outline {
    /// Keeps all of the structure, and drops the long strings.
    Structure,
    /// Keeps the envelope, and the short members of `params`, `result` and `error`.
    Envelope,
}

impl Spill for Outline {
    fn plan(&mut self, site: &Site<'_>) -> Plan {
        match self {
            Self::Structure if site.kind() == Kind::String => Plan::DROP.if_longer_than(256),
            Self::Structure => Plan::KEEP,
            Self::Envelope => Plan::DROP.if_longer_than(super::HELD / 8),
        }
    }

    fn begin(&mut self, _: &Site<'_>) {}

    fn fragment(&mut self, _: &[u8]) {}

    fn end(&mut self, _: mcpline::Result) {}

    fn settle(&mut self, _: bool) {}
}
