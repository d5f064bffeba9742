//! A short cut through tokens that are whole and valid, as nearly all are.
//!
//! Like a back end, it hands over at the first thing that it does not expect, in the state that
//! the machine would have reached by itself.

use super::backend::Skip;
use super::grammar::State;
use super::scanner::{Boundary, MAX_DEPTH, Scanner, Stop, Watch};
use crate::bytes::Clamped;

impl Scanner {
    /// Advances `position`, and gives the pause if `watch` has asked for one.
    ///
    /// The states stand in the order in which a member meets them, each under an `if` and not in
    /// one `match`, so that the common path is straight code with no jump table.
    #[inline(always)]
    pub(super) fn pass_usual<S: Skip, W: Watch + ?Sized>(
        &mut self,
        skip: S,
        input: &[u8],
        position: &mut usize,
        watch: &mut W,
    ) -> Option<Stop> {
        let (mut state, mut at) = (self.state, *position);
        let pause = 'scan: loop {
            macro_rules! peek {
                () => {
                    match input.get(at) {
                        Some(&byte) => byte,
                        None => break 'scan None,
                    }
                };
            }
            // Consumes a byte, and moves to a state.
            macro_rules! take {
                ($next:expr) => {{
                    at += 1;
                    state = $next;
                }};
            }
            macro_rules! report {
                ($boundary:ident, $depth:expr, $position:expr) => {{
                    let depth = $depth;
                    if depth <= watch.depth()
                        && watch.boundary(Boundary::$boundary, depth, input, $position)
                    {
                        break 'scan Some(Stop::Paused(Boundary::$boundary, depth));
                    }
                }};
            }
            macro_rules! space {
                ($byte:expr) => {{
                    if $byte != b' ' {
                        break 'scan None;
                    }
                    at += 1;
                    continue 'scan;
                }};
            }
            macro_rules! string {
                ($next:ident, $boundary:ident) => {{
                    at = skip.content(input, at);
                    if peek!() != b'"' {
                        break 'scan None;
                    }
                    take!(State::$next);
                    report!($boundary, self.depth, at);
                }};
            }
            macro_rules! close {
                () => {{
                    self.close();
                    take!(State::AfterValue);
                    report!(ValueEnd, self.depth, at);
                    continue 'scan;
                }};
            }

            if S::HAS_STRUCTURE && self.depth > watch.depth() && input.len() >= at + 64 {
                self.state = state;
                at = skip.structure(self, watch.depth(), input, at);
                state = self.state;
            }
            if state == State::AfterValue {
                let in_object = self.is_in_object();
                match peek!() {
                    byte if self.depth == 0 => space!(byte),
                    b',' if in_object => take!(State::Key),
                    b',' => take!(State::Value),
                    b'}' if in_object => close!(),
                    b']' if !in_object => close!(),
                    byte => space!(byte),
                }
            }
            if matches!(state, State::Key | State::KeyOrClose) {
                match peek!() {
                    b'"' => take!(State::InString),
                    b'}' if state == State::KeyOrClose => close!(),
                    byte => space!(byte),
                }
                self.is_key = true;
                report!(KeyStart, self.depth, at - 1);
            }
            if state == State::InString && self.is_key {
                string!(Colon, KeyEnd);
            }
            if state == State::Colon {
                match peek!() {
                    b':' => take!(State::Value),
                    byte => space!(byte),
                }
            }
            if matches!(state, State::Value | State::ValueOrClose) {
                let depth = self.depth;
                match peek!() {
                    b'"' => take!(State::InString),
                    b']' if state == State::ValueOrClose => close!(),
                    byte @ (b'{' | b'[') if depth < MAX_DEPTH => {
                        self.open(byte == b'{');
                        take!(self.state);
                    }
                    b't' => take!(State::Rue),
                    b'f' => take!(State::Alse),
                    b'n' => take!(State::Ull),
                    byte => match State::Value.in_number(byte) {
                        Some(next) => take!(next),
                        None => space!(byte),
                    },
                }
                self.is_key = false;
                report!(ValueStart, depth, at - 1);
            }
            match state {
                State::InString => {
                    string!(AfterValue, ValueEnd);
                    continue;
                }
                State::KeyOrClose | State::ValueOrClose => continue,
                State::Rue if input.after(at).starts_with(b"rue") => at += 3,
                State::Alse if input.after(at).starts_with(b"alse") => at += 4,
                State::Ull if input.after(at).starts_with(b"ull") => at += 3,
                _ => {
                    while let Some(next) = state.in_number(peek!()) {
                        take!(next);
                    }
                    if !state.can_end_number() || !matches!(peek!(), b',' | b'}' | b']') {
                        break None;
                    }
                }
            }
            state = State::AfterValue;
            report!(ValueEnd, self.depth, at);
        };
        (self.state, *position) = (state, at);
        pause
    }
}
