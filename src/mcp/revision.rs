//! The five revisions of the protocol.

use core::fmt;

use crate::frame::Encoder;
use crate::json::{Str, ToJson, Value, Writer};

/// A revision of MCP. Older ones compare as less.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Revision {
    /// The first.
    V2024_11_05 = 1,
    /// Adds audio and tool annotations, and alone has batches.
    V2025_03_26,
    /// Adds elicitation, structured content, resource links and titles.
    V2025_06_18,
    /// Adds icons, URL elicitation and tasks. The last to open with `initialize`.
    V2025_11_25,
    /// Stateless: each request carries its revision and the client's capabilities.
    V2026_07_28,
}

impl Revision {
    /// Every revision that this crate speaks, oldest first.
    pub const ALL: &[Self] = &[
        Self::V2024_11_05,
        Self::V2025_03_26,
        Self::V2025_06_18,
        Self::V2025_11_25,
        Self::V2026_07_28,
    ];

    pub(crate) const NEWEST_LEGACY: Self = Self::V2025_11_25;
    pub(crate) const NEWEST: Self = Self::V2026_07_28;

    /// The date that names it on the wire.
    pub const fn name(self) -> &'static str {
        match self {
            Self::V2024_11_05 => "2024-11-05",
            Self::V2025_03_26 => "2025-03-26",
            Self::V2025_06_18 => "2025-06-18",
            Self::V2025_11_25 => "2025-11-25",
            Self::V2026_07_28 => "2026-07-28",
        }
    }

    /// The revision with this name.
    pub fn named<'a>(name: impl Into<Str<'a>>) -> Option<Self> {
        let name = name.into();
        Self::ALL.iter().copied().find(|revision| name == revision.name())
    }

    #[inline(never)]
    pub(crate) fn is_spelt(self, value: Value<'_>) -> bool {
        value.spells(self.name())
    }

    /// Whether a line may hold an array of messages.
    pub(crate) const fn has_batches(self) -> bool {
        matches!(self, Self::V2025_03_26)
    }

    /// Whether an error response has a valid form without an id.
    pub(crate) const fn has_errors_without_id(self) -> bool {
        self as u8 >= Self::V2025_11_25 as u8
    }

    /// Whether it has no `initialize`, so that each request carries its own revision and
    /// capabilities. That is so from 2026-07-28 on.
    pub const fn is_stateless(self) -> bool {
        self as u8 > Self::NEWEST_LEGACY as u8
    }
}

impl fmt::Display for Revision {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name())
    }
}

impl ToJson for Revision {
    fn to_json(&self, writer: &mut Writer<'_>) {
        writer.value(self.name());
    }
}

/// A set of revisions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Revisions(u8);

impl Revisions {
    pub(crate) const NONE: Self = Self(0);
    pub(crate) const ALL: Self = Self::since(Revision::V2024_11_05);
    pub(crate) const LEGACY: Self = Self::ALL.until(Revision::NEWEST_LEGACY);
    pub(crate) const STATELESS: Self = Self::since(Revision::V2026_07_28);

    pub(crate) const fn since(first: Revision) -> Self {
        Self(u8::MAX << first as u8)
    }

    pub(crate) const fn only(revision: Revision) -> Self {
        Self(1 << revision as u8)
    }

    pub(crate) const fn with(self, revision: Revision) -> Self {
        Self(self.0 | Self::only(revision).0)
    }

    /// Without the revisions after `last`.
    pub(crate) const fn until(self, last: Revision) -> Self {
        Self(self.0 & !(u8::MAX << (last as u8 + 1)))
    }

    pub(crate) const fn contains(self, revision: Revision) -> bool {
        self.0 >> revision as u8 & 1 != 0
    }

    /// The one that is `asked` for, or else the newest.
    pub(crate) fn choose(self, asked: Value<'_>) -> Option<Revision> {
        let mut choice = None;
        for &revision in Revision::ALL.iter().filter(|&&revision| self.contains(revision)) {
            choice = Some(revision);
            if revision.is_spelt(asked) {
                break;
            }
        }
        choice
    }
}

impl Writer<'_> {
    /// Makes typed messages leave out the members that `revision` does not have.
    pub fn set_revision(&mut self, revision: Revision) -> &mut Self {
        self.dialect = revision as u8;
        self
    }

    /// Whether the revision being written is one of these. With none set, nothing is left out.
    pub(crate) fn has(&self, revisions: Revisions) -> bool {
        (revisions.0 | 1) >> (self.dialect % 8) & 1 != 0
    }

    /// The revision being written, if one was set.
    pub fn revision(&self) -> Option<Revision> {
        Revision::ALL.get(usize::from(self.dialect).checked_sub(1)?).copied()
    }
}

impl Encoder<'_> {
    /// Makes typed messages leave out the members that `revision` does not have.
    pub fn set_revision(&mut self, revision: Revision) {
        self.dialect = revision as u8;
    }
}
