//! Builds in the buffer a copy of the line in which stubs stand for the values that spill.

use super::line::Line;
use super::site::{Site, Trail};
use super::spill::{Fate, Plan, Spill, Transcoder};
use crate::bytes::Clamped;
use crate::json::{Kind, STUB};
use crate::scan::{Boundary, MAX_DEPTH};

/// A value whose plan is not to keep it.
#[derive(Clone, Copy, Debug)]
struct Candidate {
    plan: Plan,
    /// Its offset in the skeleton.
    start: usize,
    depth: u8,
    /// Whether it has proved long enough, and a stub has replaced it.
    has_left: bool,
}

#[derive(Debug, Default)]
pub(super) struct Skeleton {
    trail: Trail,
    candidate: Option<Candidate>,
    transcoder: Transcoder,
    is_crowded: bool,
    /// Whether the caller has provisional fragments of this line.
    is_unsettled: bool,
}

impl Skeleton {
    pub(super) fn start_line(&mut self, is_crowded: bool) {
        self.candidate = None;
        self.is_crowded = is_crowded;
    }

    /// Says whether the caller must now be told to commit or abort.
    pub(super) fn end_line(&mut self) -> bool {
        core::mem::take(&mut self.is_unsettled)
    }

    /// The deepest boundary that matters: none inside a candidate does.
    pub(super) fn depth(&self) -> u8 {
        self.candidate.map_or(MAX_DEPTH, |candidate| candidate.depth)
    }

    fn site<'a>(&'a self, before: &'a [u8], depth: u8, kind: Kind) -> Site<'a> {
        Site { trail: &self.trail, before, depth, kind, is_crowded: self.is_crowded }
    }

    /// Takes a boundary. At a start, `opener` is the byte that comes next.
    pub(super) fn boundary(
        &mut self,
        line: &mut Line<'_>,
        boundary: Boundary,
        depth: u8,
        opener: &[u8],
        spill: &mut dyn Spill,
    ) {
        line.mark(boundary, depth);
        match (boundary, opener) {
            (Boundary::KeyStart, _) => self.trail.key_starts(depth, line.length),
            (Boundary::ValueStart, &[opener]) => {
                let kind = Kind::starting_with(opener);
                self.trail.value_starts(depth, kind);
                let is_envelope = match (depth, self.trail.is_in_batch()) {
                    (1, false) => line.envelope.current().is_some(),
                    // The messages of a batch have envelopes of their own.
                    (1, true) => kind == Kind::Object,
                    (0, _) | (2, true) => true,
                    _ => false,
                };
                if !is_envelope && matches!(kind, Kind::String | Kind::Object | Kind::Array) {
                    let plan = spill.plan(&self.site(line.kept(), depth, kind));
                    let applies =
                        plan.fate == Fate::Drop || plan.fate != Fate::Keep && kind == Kind::String;
                    if applies {
                        let start = line.length;
                        self.candidate = Some(Candidate { plan, start, depth, has_left: false });
                    }
                }
            }
            _ => self.candidate = None,
        }
    }

    /// Takes scanned bytes. Returns false, having kept none, if they must stay and do not fit.
    pub(super) fn bytes(
        &mut self,
        line: &mut Line<'_>,
        bytes: &[u8],
        spill: &mut dyn Spill,
    ) -> bool {
        let fits = bytes.len() <= line.room();
        let leaves = |candidate: &Candidate| {
            // The first byte is always kept, to hold the place of the stub.
            let kept = line.length.saturating_sub(candidate.start);
            candidate.has_left
                || kept > 0 && (!fits || kept + bytes.len() > candidate.plan.longer_than)
        };
        let Some(Candidate { plan, start, .. }) = self.candidate.filter(leaves) else {
            return fits && line.keep(bytes) == bytes.len();
        };
        if let Some(hand_over) = plan.hand_over {
            hand_over(self, line, bytes, spill);
        }
        line.length = start;
        line.keep(&[STUB]);
        if let Some(candidate) = &mut self.candidate {
            candidate.has_left = true;
        }
        true
    }

    /// Gives the caller the next bytes of the candidate, after what was kept of it.
    pub(super) fn hand_over(&mut self, line: &Line<'_>, bytes: &[u8], spill: &mut dyn Spill) {
        if let Some(Candidate { plan, start, depth, has_left: false }) = self.candidate {
            spill.begin(&self.site(line.kept().head(start), depth, Kind::String));
            self.is_unsettled = true;
            self.transcoder = Transcoder::new(plan);
            self.transcoder.hand_over(line.kept().after(start + 1), false, spill);
        }
        // The scanner stops right after the closing quote, so only then is it between tokens.
        let is_last = line.scanner.is_between_tokens() && !bytes.is_empty();
        self.transcoder.hand_over(bytes.head(bytes.len() - usize::from(is_last)), is_last, spill);
    }
}
