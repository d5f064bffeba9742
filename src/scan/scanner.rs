//! Follows the grammar through nested values, and can stop after any byte.

use super::backend::{Best, Skip};
use super::excerpt::Excerpt;
use super::grammar::{Move, State};
use super::syntax::Syntax;
use super::table::{look_up, objection};
use crate::bytes::Clamped;

/// How many objects and arrays may be open at once.
pub(crate) const MAX_DEPTH: u8 = 128;

const WORDS: usize = MAX_DEPTH as usize / usize::BITS as usize;

/// An edge of a key or a value. A start lies before the first byte, an end after the last.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Boundary {
    KeyStart,
    KeyEnd,
    ValueStart,
    ValueEnd,
}

/// Hears of boundaries as the scanner passes them.
pub(crate) trait Watch {
    /// The deepest level of interest. The outermost value is at depth 0, its members at 1.
    fn depth(&self) -> u8;

    /// Called with the position of a boundary in `input`. Returning `true` pauses the scanner:
    /// after an end, at that position; after a start, one byte further on.
    fn boundary(&mut self, boundary: Boundary, depth: u8, input: &[u8], at: usize) -> bool;
}

/// Pauses at each boundary down to a depth.
pub(crate) struct Pause(pub(crate) u8);

impl Watch for Pause {
    fn depth(&self) -> u8 {
        self.0
    }

    fn boundary(&mut self, _: Boundary, _: u8, _: &[u8], _: usize) -> bool {
        true
    }
}

/// Why [`Scanner::run`] returned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stop {
    Exhausted,
    /// At a boundary, with its depth.
    Paused(Boundary, u8),
    /// The next byte is a line feed, which is never consumed: its meaning is the caller's affair.
    LineFeed,
    /// The next byte cannot stand here.
    Invalid(Syntax),
}

/// What [`Scanner::step`] made of a byte.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Step {
    Taken,
    /// It is the first byte of a key or value.
    Starts(Boundary),
    /// It is the last.
    Ends(Boundary),
    /// A number ended before it, and it is still to be taken.
    EndsNumber,
    /// It cannot stand here, and is not taken.
    Invalid(Syntax),
}

/// Validates one JSON value that arrives in pieces.
#[derive(Clone, Debug)]
#[repr(C)]
pub(crate) struct Scanner {
    pub(super) state: State,
    pub(super) depth: u8,
    /// Whether the string being scanned is a key.
    pub(super) is_key: bool,
    /// A stack of bits for each word's worth of levels, the innermost lowest: set for an object,
    /// clear for an array.
    pub(super) objects: [usize; WORDS],
    #[cfg(feature = "unstable")]
    pub(crate) backend: Option<super::Backend>,
}

impl Scanner {
    pub(crate) fn new() -> Self {
        Self {
            state: State::Value,
            depth: 0,
            is_key: false,
            objects: [0; WORDS],
            #[cfg(feature = "unstable")]
            backend: None,
        }
    }

    /// A scanner that accepts a byte-order mark as the first thing.
    #[inline]
    pub(crate) fn at_line_start() -> Self {
        Self { state: State::LineStart, ..Self::new() }
    }

    /// Starts afresh, [at the start of a line](Self::at_line_start).
    #[inline]
    pub(crate) fn start_line(&mut self) {
        self.depth = 0;
        self.state = State::LineStart;
    }

    /// How many objects and arrays are open.
    #[inline]
    pub(crate) fn depth(&self) -> u8 {
        self.depth
    }

    /// Whether nothing but white space has been seen.
    #[inline]
    pub(crate) fn is_blank(&self) -> bool {
        self.depth == 0 && self.state <= State::Value
    }

    /// Whether the text would be one whole value if it ended here.
    #[inline]
    pub(crate) fn is_complete(&self) -> bool {
        self.depth == 0 && (self.state == State::AfterValue || self.state.can_end_number())
    }

    /// Whether it stands in a key or a string, between two characters.
    #[inline]
    pub(crate) fn is_in_string(&self) -> bool {
        self.state == State::InString
    }

    /// Whether white space may stand here.
    pub(crate) fn is_between_tokens(&self) -> bool {
        self.state <= State::AfterValue || self.state.can_end_number()
    }

    /// Scans one byte. A line feed is invalid anywhere: its meaning is the caller's affair.
    #[inline(never)]
    pub(crate) fn step(&mut self, byte: u8) -> Step {
        if self.state == State::LineStart && byte != 0xEF {
            self.state = State::Value;
        }
        let (state, is_space) = (self.state, matches!(byte, b' ' | b'\t' | b'\r'));
        if is_space && state <= State::AfterValue {
            return Step::Taken;
        }
        if state == State::AfterValue && self.depth == 0 {
            return Step::Invalid(Syntax::TrailingData);
        }
        let in_object = self.is_in_object();
        match look_up(state, byte) {
            Some(Move::To(next)) => self.state = next,
            Some(Move::Comma) => self.state = if in_object { State::Key } else { State::Value },
            Some(Move::Open) if self.depth == MAX_DEPTH => return Step::Invalid(Syntax::TooDeep),
            Some(Move::Open) => self.open(byte == b'{'),
            Some(Move::Close) if in_object == (byte == b'}') => {
                self.close();
                return Step::Ends(Boundary::ValueEnd);
            }
            Some(Move::End) if self.is_key => {
                self.state = State::Colon;
                return Step::Ends(Boundary::KeyEnd);
            }
            Some(Move::End) => {
                self.state = State::AfterValue;
                return Step::Ends(Boundary::ValueEnd);
            }
            // Only a proper delimiter shows that an id's digits are all there.
            None if state.can_end_number() && (is_space || matches!(byte, b',' | b'}' | b']')) => {
                self.state = State::AfterValue;
                return Step::EndsNumber;
            }
            _ => return Step::Invalid(objection(state, byte)),
        }
        if state == State::LineStart || state > State::KeyOrClose {
            return Step::Taken;
        }
        self.is_key = state >= State::Key;
        Step::Starts(if self.is_key { Boundary::KeyStart } else { Boundary::ValueStart })
    }

    #[inline(always)]
    pub(super) fn open(&mut self, is_object: bool) {
        if let Some(word) = self.objects.get_mut(word_of(self.depth)) {
            *word = *word << 1 | usize::from(is_object);
        }
        self.depth += 1;
        self.state = if is_object { State::KeyOrClose } else { State::ValueOrClose };
    }

    #[inline(always)]
    pub(super) fn close(&mut self) {
        self.depth -= 1;
        if let Some(word) = self.objects.get_mut(word_of(self.depth)) {
            *word >>= 1;
        }
        self.state = State::AfterValue;
    }

    #[inline(always)]
    pub(super) fn is_in_object(&self) -> bool {
        self.objects.get(word_of(self.depth.wrapping_sub(1))).is_some_and(|word| word & 1 != 0)
    }

    /// Passes what a back end can of `input` with no boundary down to `floor`, and says how much.
    pub(crate) fn skip(&mut self, input: &[u8], floor: u8) -> usize {
        let at = if self.is_in_string() { Best.content(input, 0) } else { 0 };
        if Best::HAS_STRUCTURE && self.depth > floor {
            Best.structure(self, floor, input, at)
        } else {
            at
        }
    }

    /// Scans a whole text in which line feeds are white space, as they are outside the line
    /// protocol. `watch` must not pause.
    #[cfg_attr(feature = "small", inline(always))]
    pub(crate) fn run_to_end<'t>(
        &mut self,
        text: &'t [u8],
        watch: &mut impl Watch,
    ) -> Result<Excerpt<'t>, (Syntax, usize)> {
        let mut at = 0;
        loop {
            let stop;
            (at, stop) = self.run(text, at, watch);
            match stop {
                Stop::Invalid(syntax) => return Err((syntax, at)),
                Stop::LineFeed if !self.is_between_tokens() => {
                    return Err((Syntax::ControlCharacter, at));
                }
                Stop::LineFeed if self.state.can_end_number() => {
                    self.state = State::AfterValue;
                    watch.boundary(Boundary::ValueEnd, self.depth, text, at);
                }
                Stop::LineFeed => {}
                Stop::Exhausted if self.is_complete() => {
                    // SAFETY: all has been accepted but the line feeds, which stand between tokens.
                    return Ok(unsafe { Excerpt::scanned(text) });
                }
                _ => return Err((Syntax::Unfinished, at)),
            }
            at += 1;
        }
    }

    /// Validates what stands between the quotes of a string.
    pub(crate) fn string_content(content: &[u8]) -> Result<Excerpt<'_>, (Syntax, usize)> {
        let (mut scanner, mut at) = (Self { state: State::InString, ..Self::new() }, 0);
        let syntax = loop {
            if !cfg!(feature = "small") {
                at += scanner.skip(content.after(at), 0);
            }
            match content.get(at).map(|&byte| scanner.step(byte)) {
                Some(Step::Taken) => at += 1,
                Some(Step::Invalid(syntax)) => break syntax,
                Some(_) => break Syntax::TrailingData,
                // SAFETY: every byte has been accepted.
                None if scanner.is_in_string() => return Ok(unsafe { Excerpt::scanned(content) }),
                None => break Syntax::Unfinished,
            }
        };
        Err((syntax, at))
    }

    /// Scans `input` from `at`. Returns the position reached, and why it went no further.
    #[inline]
    pub(crate) fn run(&mut self, input: &[u8], at: usize, watch: &mut impl Watch) -> (usize, Stop) {
        #[cfg(feature = "unstable")]
        if let Some(backend) = self.backend {
            return self.run_with::<_, dyn Watch>(backend, input, at, watch);
        }
        self.run_with(Best, input, at, watch)
    }

    fn run_with<S: Skip, W: Watch + ?Sized>(
        &mut self,
        skip: S,
        input: &[u8],
        mut at: usize,
        watch: &mut W,
    ) -> (usize, Stop) {
        loop {
            if skip.has_short_cuts()
                && let Some(pause) = self.pass_usual(skip, input, &mut at, watch)
            {
                return (at, pause);
            }
            let byte = match input.get(at) {
                None => return (at, Stop::Exhausted),
                Some(b'\n') => return (at, Stop::LineFeed),
                Some(&byte) => byte,
            };
            let (start, depth) = (at, self.depth);
            let step = self.step(byte);
            at += usize::from(step != Step::EndsNumber);
            let (boundary, position) = match step {
                Step::Taken => continue,
                Step::Starts(boundary) => (boundary, start),
                Step::Ends(boundary) => (boundary, at),
                Step::EndsNumber => (Boundary::ValueEnd, at),
                Step::Invalid(syntax) => return (start, Stop::Invalid(syntax)),
            };
            let depth = depth.min(self.depth);
            if depth <= watch.depth() && watch.boundary(boundary, depth, input, position) {
                return (at, Stop::Paused(boundary, depth));
            }
        }
    }
}

/// Which word holds the bit of the bracket that was opened at `depth`.
#[inline(always)]
fn word_of(depth: u8) -> usize {
    usize::from(depth) / usize::BITS as usize % WORDS
}
