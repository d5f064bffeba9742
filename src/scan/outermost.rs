//! A short cut through the outermost object of a line, as long as it is spelt the usual way.
//!
//! It only passes what the state machine would, and hands over to it at the first thing that it
//! does not expect, in the state that the machine would have reached by itself.

use core::ops::Range;

use super::backend::{Best, Skip};
use super::excerpt::Excerpt;
use super::grammar::State;
use super::scanner::{Boundary, Scanner, Stop, Watch};
use crate::bytes::Clamped;

/// A watcher of the outermost members that never pauses, and knows which keys to expect.
pub(crate) trait Expect: Watch {
    /// A valid member, with its comma, that nearly every line has.
    const FIXED: &str;
    /// Valid keys, each with its colon, of ten bytes at most.
    const KEYS: [&str; 5];

    /// Hears of that member, in place of its boundaries.
    fn fixed(&mut self, at: usize);

    /// Hears of one of [`KEYS`](Self::KEYS), in place of its boundaries.
    fn key(&mut self, index: usize);

    /// Hears of that key's whole value, in place of its two boundaries.
    fn value(&mut self, span: Range<usize>);
}

/// How much of a value was easy to pass.
enum Passed {
    Nothing,
    /// The scanner stands inside the value, at this position.
    Part(usize),
    Whole(usize),
}

impl Scanner {
    /// [`run`](Self::run) from the start of a line. Gives what was valid, and why it ended.
    #[inline(always)]
    pub(crate) fn run_line<'l>(
        &mut self,
        line: &'l [u8],
        watch: &mut impl Expect,
    ) -> (Excerpt<'l>, Stop) {
        let at = self.open_line(line, watch);
        let (end, stop) = match line.get(at) {
            Some(b'\n') => (at, Stop::LineFeed),
            _ => self.run(line, at, watch),
        };
        // SAFETY: the scanner has accepted the line up to there.
        (unsafe { Excerpt::scanned(line.head(end)) }, stop)
    }

    /// Scans some of a new line, and returns the position from which to [`run`](Self::run).
    #[inline(always)]
    fn open_line<W: Expect>(&mut self, line: &[u8], watch: &mut W) -> usize {
        #[cfg(feature = "unstable")]
        if self.backend.is_some() {
            return 0;
        }
        if cfg!(feature = "small") || line.first() != Some(&b'{') {
            return 0;
        }
        let mut at = 1;
        let (depth, state) = loop {
            if line.get(at..).is_some_and(|rest| rest.starts_with(W::FIXED.as_bytes())) {
                watch.fixed(at);
                at += W::FIXED.len();
            }
            let key = line.get(at..).and_then(<[u8]>::first_chunk);
            let Some(length) = key.and_then(|key| expected_key(key, watch)) else {
                break (1, if at == 1 { State::KeyOrClose } else { State::Key });
            };
            let start = after_space(line, at + length);
            match self.pass_value(line, start) {
                Passed::Nothing => {
                    at = start;
                    break (1, State::Value);
                }
                Passed::Part(reached) => {
                    watch.boundary(Boundary::ValueStart, 1, line, start);
                    return reached;
                }
                Passed::Whole(end) => at = end,
            }
            watch.value(start..at);
            match line.get(at) {
                Some(b',') => at = after_space(line, at + 1),
                Some(b'}') => {
                    at += 1;
                    break (0, State::AfterValue);
                }
                _ => break (1, State::AfterValue),
            }
        };
        (self.objects[0], self.depth, self.state) = (1, depth, state);
        at
    }

    /// Passes the string, object or counter that starts at `start`.
    #[inline(always)]
    fn pass_value(&mut self, line: &[u8], start: usize) -> Passed {
        let mut at = start + 1;
        match line.get(start) {
            Some(b'"') => {
                at = Best.content(line, at);
                if line.get(at) == Some(&b'"') {
                    return Passed::Whole(at + 1);
                }
                (self.objects[0], self.depth, self.state) = (1, 1, State::InString);
                self.is_key = false;
                Passed::Part(at)
            }
            Some(b'{') => {
                (self.objects[0], self.depth, self.state) = (0b11, 2, State::KeyOrClose);
                if Best::HAS_STRUCTURE {
                    at = Best.structure(self, 1, line, at);
                }
                let may_close = matches!(self.state, State::AfterValue | State::KeyOrClose);
                if self.depth == 2 && may_close && line.get(at) == Some(&b'}') {
                    return Passed::Whole(at + 1);
                }
                Passed::Part(at)
            }
            Some(b'1'..=b'9') => {
                while line.get(at).is_some_and(u8::is_ascii_digit) {
                    at += 1;
                }
                let has_ended = matches!(line.get(at), Some(b',' | b'}'));
                if has_ended { Passed::Whole(at) } else { Passed::Nothing }
            }
            _ => Passed::Nothing,
        }
    }
}

/// If `input` starts with an expected key and its colon, tells `watch` and gives their length.
#[inline(always)]
fn expected_key<W: Expect>(input: &[u8; 10], watch: &mut W) -> Option<usize> {
    // Spelt out, so that each comparison is with a constant.
    let mut expect = |index: usize| {
        let key = W::KEYS.get(index)?.as_bytes();
        input.starts_with(key).then(|| watch.key(index)).map(|()| key.len())
    };
    expect(0)
        .or_else(|| expect(1))
        .or_else(|| expect(2))
        .or_else(|| expect(3))
        .or_else(|| expect(4))
}

#[inline(always)]
fn after_space(line: &[u8], at: usize) -> usize {
    /// A peer spaces all of its lines or none, so a branch is guessed right, where arithmetic on
    /// the byte would hold up all that follows.
    #[cold]
    #[inline(never)]
    fn past_space(at: usize) -> usize {
        at + 1
    }
    if line.get(at) == Some(&b' ') { past_space(at) } else { at }
}
