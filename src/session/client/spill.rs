//! Keeps an application's spill away from the members that the session itself reads.

use core::fmt;

use crate::error::Result;
use crate::frame::{Plan, Site, Spill};

/// The members of a result that the session needs whole, to open a connection or to follow a call up.
const NEEDED: [&str; 6] = [
    "resultType",
    "nextCursor",
    "requestState",
    "inputRequests",
    "protocolVersion",
    "supportedVersions",
];

/// Wraps the [`Spill`] of a decoder whose lines go to a [`ClientSession`](super::ClientSession).
///
/// The members that the session reads, such as `nextCursor` and `requestState`, then stay in the
/// line buffer whatever the wrapped spill plans. The crate's own loops and the C client use it.
pub struct ClientSpill<'s>(&'s mut dyn Spill);

impl<'s> ClientSpill<'s> {
    /// Leaves every other value to `spill`.
    pub fn new(spill: &'s mut dyn Spill) -> Self {
        Self(spill)
    }
}

impl Spill for ClientSpill<'_> {
    fn plan(&mut self, site: &Site<'_>) -> Plan {
        let is_needed = NEEDED.iter().any(|key| site.is_within(&["result", key]));
        if is_needed { Plan::KEEP } else { self.0.plan(site) }
    }

    fn plans_every_line(&self) -> bool {
        self.0.plans_every_line()
    }

    fn begin(&mut self, site: &Site<'_>) {
        self.0.begin(site);
    }

    fn fragment(&mut self, bytes: &[u8]) {
        self.0.fragment(bytes);
    }

    fn end(&mut self, outcome: Result) {
        self.0.end(outcome);
    }

    fn settle(&mut self, is_valid: bool) {
        self.0.settle(is_valid);
    }
}

impl fmt::Debug for ClientSpill<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("ClientSpill").finish_non_exhaustive()
    }
}
