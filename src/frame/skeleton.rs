//! Reduces a line, as it comes into the buffer, to one in which stubs stand for the values that
//! spill.

use super::line::Line;
use super::site::{Site, Trail};
use super::spill::{Fate, Plan, Spill, Transcoder};
use crate::bytes::Clamped;
use crate::json::Kind;
use crate::scan::{Boundary, MAX_DEPTH, Step};

#[derive(Debug, Default)]
#[repr(C)]
pub(super) struct Skeleton {
    is_crowded: bool,
    /// Whether the caller has provisional fragments of this line.
    is_unsettled: bool,
    /// The depth of the latest value that was planned.
    depth: u8,
    /// Whether it has proved long enough, and a stub has replaced it.
    has_left: bool,
    /// Its offset in the skeleton.
    start: usize,
    /// Its plan, until it ends. While that is not to keep it, it is *the candidate*.
    plan: Plan,
    trail: Trail,
    transcoder: Transcoder,
}

impl Skeleton {
    pub(super) fn start_line(&mut self, is_crowded: bool) {
        (self.plan.fate, self.is_crowded) = (Fate::Keep, is_crowded);
    }

    /// Says whether the caller must now be told to commit or abort.
    pub(super) fn end_line(&mut self) -> bool {
        core::mem::take(&mut self.is_unsettled)
    }

    fn has_candidate(&self) -> bool {
        self.plan.fate != Fate::Keep
    }

    fn site<'a>(&'a self, line: &'a Line<'_>, kind: Kind) -> Site<'a> {
        let (before, depth) = (line.buffer().head(self.start), self.depth);
        Site { trail: &self.trail, before, depth, kind, is_crowded: self.is_crowded }
    }

    /// Takes a byte into the line.
    pub(super) fn take(&mut self, line: &mut Line<'_>, byte: u8, spill: &mut dyn Spill) {
        let (depth, start) = (line.scanner().depth(), line.length());
        match line.take(byte) {
            _ if line.error().is_some() => {}
            step if self.has_candidate() => {
                let is_last = step != Step::Taken && line.scanner().depth() == self.depth;
                if self.has_left || line.length() - self.start > self.plan.longer_than {
                    self.evict(line, is_last, spill);
                }
                if is_last {
                    self.plan.fate = Fate::Keep;
                }
            }
            Step::Starts(Boundary::KeyStart) => self.trail.key_starts(depth, start),
            Step::Starts(_) => {
                (self.depth, self.start, self.has_left) = (depth, start, false);
                self.plan_value(line, Kind::starting_with(byte), spill);
            }
            _ => {}
        }
    }

    fn plan_value(&mut self, line: &Line<'_>, kind: Kind, spill: &mut dyn Spill) {
        self.trail.value_starts(self.depth, kind);
        let is_envelope = match (self.depth, self.trail.is_in_batch()) {
            (1, false) => line.envelope.current().is_some(),
            // The messages of a batch have envelopes of their own.
            (1, true) => kind == Kind::Object,
            (0, _) | (2, true) => true,
            _ => false,
        };
        if !is_envelope && matches!(kind, Kind::String | Kind::Object | Kind::Array) {
            let plan = spill.plan(&self.site(line, kind));
            if plan.fate == Fate::Drop || kind == Kind::String {
                self.plan = plan;
            }
        }
    }

    /// Leaves a stub for all that the buffer holds of the candidate, if there is one.
    pub(super) fn evict(&mut self, line: &mut Line<'_>, is_last: bool, spill: &mut dyn Spill) {
        if !self.has_candidate() {
            return;
        }
        if let Some(hand_over) = self.plan.hand_over {
            hand_over(self, line, is_last, spill);
        }
        self.has_left |= line.replace_with_stub(self.start);
    }

    /// Gives the caller what the buffer holds of the candidate, without its quotes.
    pub(super) fn hand_over(&mut self, line: &Line<'_>, is_last: bool, spill: &mut dyn Spill) {
        if !self.has_left {
            spill.begin(&self.site(line, Kind::String));
            (self.is_unsettled, self.transcoder) = (true, Transcoder::new(self.plan));
        }
        let content = line.buffer().within(self.start + 1..line.length() - usize::from(is_last));
        self.transcoder.hand_over(content, is_last, spill);
    }

    /// A short cut for as much of `bytes` as is valid and holds no boundary that matters: none
    /// inside a candidate does. Says how much that was.
    pub(super) fn pass(
        &mut self,
        line: &mut Line<'_>,
        bytes: &[u8],
        spill: &mut dyn Spill,
    ) -> usize {
        if !self.has_candidate() {
            return line.append_inside(MAX_DEPTH, bytes);
        }
        if !self.has_left {
            // The byte that makes the candidate too long is left to `take`.
            let allowed = self.start.saturating_add(self.plan.longer_than);
            return line
                .append_inside(self.depth, bytes.head(allowed.saturating_sub(line.length())));
        }
        let count = line.pass_inside(self.depth, bytes);
        if self.plan.hand_over.is_some() {
            self.transcoder.hand_over(bytes.head(count), false, spill);
        }
        count
    }
}
