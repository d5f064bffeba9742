//! A short cut through the outermost object of a line, as long as it is spelt the usual way.
//!
//! It only passes what the state machine would, and hands over to it at the first thing that it
//! does not expect, in the state that the machine would have reached by itself.

use super::backend::{Best, Skip};
use super::scanner::{Boundary, Scanner, State, Watch};
use crate::bytes::Clamped;

/// A watcher of the outermost members that never pauses, and knows which keys to expect.
pub(crate) trait Expect: Watch {
    /// If `input` starts with an expected key and its colon, takes note and gives their length.
    fn key(&mut self, input: &[u8]) -> Option<usize>;
}

impl Scanner {
    /// Scans some of a new line, and returns the position from which to [`run`](Self::run).
    #[inline(always)]
    pub(crate) fn open_line(&mut self, line: &[u8], watch: &mut impl Expect) -> usize {
        #[cfg(feature = "unstable")]
        if self.backend.is_some() {
            return 0;
        }
        if cfg!(feature = "small") || line.first() != Some(&b'{') {
            return 0;
        }
        (self.objects, self.depth, self.state) = (1, 1, State::KeyOrClose);
        let after_space = |at: usize| at + usize::from(line.get(at) == Some(&b' '));
        let mut at = 1;
        while let Some(length) = watch.key(line.after(at)) {
            at = self.pass_value(line, after_space(at + length), watch);
            if (self.depth, self.state) != (1, State::AfterValue) {
                break;
            }
            watch.boundary(Boundary::ValueEnd, 1, line, at);
            match line.get(at) {
                Some(b',') => (self.state, at) = (State::Key, after_space(at + 1)),
                Some(b'}') => {
                    self.depth = 0;
                    return at + 1;
                }
                _ => break,
            }
        }
        at
    }

    /// Passes as much as is easy of the string, object or counter that starts at `start`.
    #[inline(always)]
    fn pass_value(&mut self, line: &[u8], start: usize, watch: &mut impl Expect) -> usize {
        let mut at = start + 1;
        match line.get(start) {
            Some(b'"') => {
                at = Best.content(line, at);
                let has_ended = line.get(at) == Some(&b'"');
                self.state = if has_ended { State::AfterValue } else { State::InString };
                at += usize::from(has_ended);
            }
            Some(b'{') => {
                (self.objects, self.depth, self.state) = (0b11, 2, State::KeyOrClose);
                if Best::HAS_STRUCTURE {
                    at = Best.structure(self, 1, line, at);
                }
                let may_close = matches!(self.state, State::AfterValue | State::KeyOrClose);
                if self.depth == 2 && may_close && line.get(at) == Some(&b'}') {
                    (self.objects, self.depth, self.state) = (1, 1, State::AfterValue);
                    at += 1;
                }
            }
            first => {
                while line.get(at).is_some_and(u8::is_ascii_digit) {
                    at += 1;
                }
                if !matches!((first, line.get(at)), (Some(b'1'..=b'9'), Some(b',' | b'}'))) {
                    self.state = State::Value;
                    return start;
                }
                self.state = State::AfterValue;
            }
        }
        watch.boundary(Boundary::ValueStart, 1, line, start);
        at
    }
}
