//! Decides what a server drops from a line that is longer than its buffer.

use crate::error::Result;
use crate::frame::{Plan, Segment, Site, Spill};
use crate::json::Kind;

/// Nothing that a server reads from the client's description of itself is longer.
const LONGEST_DECORATION: usize = 72;

/// Drops the long values that a server has no use for, and others only when it must.
pub(in crate::server) struct Trimmer;

impl Spill for Trimmer {
    fn plan(&mut self, site: &Site<'_>) -> Plan {
        // A batch is answered as a whole or not at all.
        let Some(Segment::Key(member)) = site.segment(0) else { return Plan::KEEP };
        let is_params = member == "params";
        let is_decoration = matches!(site.segment(1), Some(Segment::Key(key))
            if is_params && (key == "_meta" || key == "clientInfo" || key == "capabilities"));
        let is_payload = is_params || member == "result";
        match site.kind() {
            // These are the objects that hold what a server reads.
            Kind::Object if is_payload && site.depth() <= 2 + usize::from(is_decoration) => {
                Plan::KEEP
            }
            _ if is_decoration || !is_payload => Plan::DROP.if_longer_than(LONGEST_DECORATION),
            // It may be needed, so it stays while it can. If it was, reading its stub says so.
            _ => Plan::DROP.if_longer_than(usize::MAX),
        }
    }

    // No plan hands a string over, so the rest is never called.
    fn begin(&mut self, _: &Site<'_>) {}
    fn fragment(&mut self, _: &[u8]) {}
    fn end(&mut self, _: Result) {}
    fn settle(&mut self, _: bool) {}
}
