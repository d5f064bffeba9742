//! The grammar of JSON as a state machine that can stop after any byte.

use super::backend::{Best, Skip};
use super::number::Digits;
use super::syntax::Syntax;
use super::utf8::Tail;

/// How many objects and arrays may be open at once.
pub(crate) const MAX_DEPTH: u8 = 128;

/// What follows the first byte of `true`, `false`, `null` and a byte-order mark.
const SPELLINGS: &[u8] = b"rue\0alse\0ull\0\xBB\xBF\0";
const TRUE: u8 = 0;
const FALSE: u8 = 4;
const NULL: u8 = 9;
const BYTE_ORDER_MARK: u8 = 13;

/// An edge of a key or a value. A start lies before the first byte, an end after the last.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Boundary {
    KeyStart,
    KeyEnd,
    ValueStart,
    ValueEnd,
}

impl Boundary {
    pub(crate) fn is_start(self) -> bool {
        matches!(self, Self::KeyStart | Self::ValueStart)
    }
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

/// What the next byte must be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum State {
    LineStart,
    KeyOrClose,
    Key,
    InKey,
    Colon,
    ValueOrClose,
    Value,
    InString,
    AfterValue,
    Escape,
    HexDigits,
    Continuation,
    Literal,
    Number(Digits),
}

/// Validates one JSON value that arrives in pieces.
#[derive(Clone, Debug)]
// Some targets align a `u128` further, for which the C library's blocks have no room.
#[repr(Rust, packed(8))]
pub(crate) struct Scanner {
    /// A stack of bits, the innermost lowest: set for an object, clear for an array.
    pub(super) objects: u128,
    pub(super) depth: u8,
    pub(super) state: State,
    /// The string state that an escape or a multi-byte character interrupted.
    interrupted: State,
    /// Hex digits still to come, or a position in [`SPELLINGS`].
    count: u8,
    tail: Tail,
    #[cfg(feature = "unstable")]
    pub(crate) backend: Option<super::Backend>,
}

impl Scanner {
    pub(crate) fn new() -> Self {
        Self {
            objects: 0,
            depth: 0,
            state: State::Value,
            interrupted: State::InString,
            count: 0,
            tail: Tail::default(),
            #[cfg(feature = "unstable")]
            backend: None,
        }
    }

    /// A scanner that has passed the opening quote of a string.
    #[cfg(feature = "foreign")]
    pub(crate) fn inside_string() -> Self {
        Self { state: State::InString, ..Self::new() }
    }

    /// Starts afresh, and accepts a byte-order mark as the first thing.
    #[inline]
    pub(crate) fn start_line(&mut self) {
        self.depth = 0;
        self.state = State::LineStart;
    }

    /// Whether nothing but white space has been seen.
    #[inline]
    pub(crate) fn is_blank(&self) -> bool {
        self.depth == 0 && matches!(self.state, State::LineStart | State::Value)
    }

    /// Whether the text would be one whole value if it ended here.
    #[inline]
    pub(crate) fn is_complete(&self) -> bool {
        self.depth == 0
            && match self.state {
                State::Number(digits) => digits.can_end(),
                state => state == State::AfterValue,
            }
    }

    /// Whether it stands in a string that is no key, between two characters.
    #[inline]
    pub(crate) fn is_in_string(&self) -> bool {
        self.state == State::InString
    }

    /// Whether white space may stand here.
    pub(crate) fn is_between_tokens(&self) -> bool {
        match self.state {
            State::Number(digits) => digits.can_end(),
            State::InKey | State::InString | State::Literal => false,
            State::Escape | State::HexDigits | State::Continuation => false,
            _ => true,
        }
    }

    /// Scans a whole text in which line feeds are white space, as they are outside the line
    /// protocol. `watch` must not pause.
    #[cfg_attr(feature = "small", inline(always))]
    pub(crate) fn run_to_end(
        &mut self,
        text: &[u8],
        watch: &mut impl Watch,
    ) -> Result<(), (Syntax, usize)> {
        let mut at = 0;
        loop {
            let stop;
            (at, stop) = self.run(text, at, watch);
            match (stop, self.state) {
                (Stop::Invalid(syntax), _) => return Err((syntax, at)),
                (Stop::LineFeed, _) if !self.is_between_tokens() => {
                    return Err((Syntax::ControlCharacter, at));
                }
                (Stop::LineFeed, State::Number(_)) => {
                    self.state = State::AfterValue;
                    watch.boundary(Boundary::ValueEnd, self.depth, text, at);
                }
                (Stop::LineFeed, _) => {}
                _ if self.is_complete() => return Ok(()),
                _ => return Err((Syntax::Unfinished, at)),
            }
            at += 1;
        }
    }

    /// Scans `input` from `at`. Returns the position reached, and why it went no further.
    #[inline]
    pub(crate) fn run(
        &mut self,
        input: &[u8],
        mut at: usize,
        watch: &mut impl Watch,
    ) -> (usize, Stop) {
        #[cfg(feature = "unstable")]
        if let Some(backend) = self.backend {
            return self.run_with::<_, dyn Watch>(backend, input, at, watch);
        }
        if !cfg!(feature = "small") {
            return self.run_with(Best, input, at, watch);
        }
        // One copy of the machine serves every watcher.
        loop {
            let stop;
            (at, stop) = self.run_with(Best, input, at, &mut Pause(watch.depth()));
            let Stop::Paused(boundary, depth) = stop else { return (at, stop) };
            if watch.boundary(boundary, depth, input, at - usize::from(boundary.is_start())) {
                return (at, stop);
            }
        }
    }

    /// The states stand in the order in which a member meets them, each under an `if` and not in
    /// one `match`, so that the common path is straight code with no jump table.
    #[cfg_attr(feature = "small", inline(never))]
    fn run_with<S: Skip, W: Watch + ?Sized>(
        &mut self,
        skip: S,
        input: &[u8],
        mut at: usize,
        watch: &mut W,
    ) -> (usize, Stop) {
        let mut state = self.state;
        let stop = 'scan: loop {
            macro_rules! peek {
                () => {
                    match input.get(at) {
                        Some(&byte) => byte,
                        None => break 'scan Stop::Exhausted,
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
                        break 'scan Stop::Paused(Boundary::$boundary, depth);
                    }
                }};
            }
            macro_rules! space_or {
                ($byte:expr, $syntax:expr) => {{
                    if !matches!($byte, b' ' | b'\t' | b'\r') {
                        break 'scan Stop::Invalid($syntax);
                    }
                    at += 1;
                    continue 'scan;
                }};
            }
            macro_rules! string {
                ($next:ident, $boundary:ident) => {{
                    at = skip.content(input, at);
                    let byte = peek!();
                    if byte != b'"' {
                        match self.in_string(state, byte) {
                            Ok(next) => take!(next),
                            Err(syntax) => break 'scan Stop::Invalid(syntax),
                        }
                        continue 'scan;
                    }
                    take!(State::$next);
                    report!($boundary, self.depth, at);
                }};
            }
            macro_rules! close {
                () => {{
                    take!(State::AfterValue);
                    self.pop();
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
                let in_object = self.objects & 1 != 0;
                match peek!() {
                    byte if self.depth == 0 => space_or!(byte, Syntax::TrailingData),
                    b',' if in_object => take!(State::Key),
                    b',' => take!(State::Value),
                    b'}' if in_object => close!(),
                    b']' if !in_object => close!(),
                    byte => space_or!(byte, Syntax::ExpectedComma),
                }
            }
            if matches!(state, State::Key | State::KeyOrClose) {
                match peek!() {
                    b'"' => take!(State::InKey),
                    b'}' if state == State::KeyOrClose => close!(),
                    byte => space_or!(byte, Syntax::ExpectedKey),
                }
                report!(KeyStart, self.depth, at - 1);
            }
            if state == State::InKey {
                string!(Colon, KeyEnd);
            }
            if state == State::Colon {
                match peek!() {
                    b':' => take!(State::Value),
                    byte => space_or!(byte, Syntax::ExpectedColon),
                }
            }
            if matches!(state, State::Value | State::ValueOrClose) {
                let (byte, depth) = (peek!(), self.depth);
                if byte == b'"' {
                    take!(State::InString);
                } else if byte == b']' && state == State::ValueOrClose {
                    close!();
                } else {
                    match self.start_value(byte) {
                        Ok(next) => take!(next),
                        Err(syntax) => space_or!(byte, syntax),
                    }
                }
                report!(ValueStart, depth, at - 1);
            }
            match state {
                State::InString => string!(AfterValue, ValueEnd),
                State::Number(mut digits) => {
                    while let Some(next) = digits.then(peek!()) {
                        digits = next;
                        take!(State::Number(next));
                    }
                    // Only a proper delimiter shows that an id's digits are all there.
                    if !digits.can_end()
                        || !matches!(peek!(), b',' | b'}' | b']' | b' ' | b'\t' | b'\r')
                    {
                        break Stop::Invalid(Syntax::InvalidNumber);
                    }
                    state = State::AfterValue;
                    report!(ValueEnd, self.depth, at);
                }
                State::Literal => {
                    while let Some(&letter @ 1..) = SPELLINGS.get(usize::from(self.count)) {
                        if peek!() != letter {
                            break 'scan Stop::Invalid(Syntax::ExpectedValue);
                        }
                        at += 1;
                        self.count += 1;
                    }
                    if self.count > BYTE_ORDER_MARK {
                        state = State::Value;
                    } else {
                        state = State::AfterValue;
                        report!(ValueEnd, self.depth, at);
                    }
                }
                State::LineStart if peek!() == 0xEF => take!(self.spell(BYTE_ORDER_MARK)),
                State::LineStart => state = State::Value,
                State::Escape | State::HexDigits | State::Continuation => {
                    match self.in_character(state, peek!()) {
                        Ok(next) => take!(next),
                        Err(syntax) => break Stop::Invalid(syntax),
                    }
                }
                _ => {}
            }
        };
        self.state = state;
        match stop {
            Stop::Invalid(_) if input.get(at) == Some(&b'\n') => (at, Stop::LineFeed),
            stop => (at, stop),
        }
    }

    /// The state after the first byte of any value but a string.
    #[inline(always)]
    fn start_value(&mut self, byte: u8) -> Result<State, Syntax> {
        Ok(match byte {
            b'{' | b'[' => {
                if self.depth == MAX_DEPTH {
                    return Err(Syntax::TooDeep);
                }
                self.depth += 1;
                self.objects = self.objects << 1 | u128::from(byte == b'{');
                if byte == b'{' { State::KeyOrClose } else { State::ValueOrClose }
            }
            b't' => self.spell(TRUE),
            b'f' => self.spell(FALSE),
            b'n' => self.spell(NULL),
            _ => State::Number(Digits::starting_with(byte).ok_or(Syntax::ExpectedValue)?),
        })
    }

    #[cfg_attr(not(feature = "small"), inline(always))]
    #[cfg_attr(feature = "small", inline(never))]
    fn pop(&mut self) {
        self.objects >>= 1;
        self.depth -= 1;
    }

    fn spell(&mut self, spelling: u8) -> State {
        self.count = spelling;
        State::Literal
    }

    /// The state after a byte of a string that the back end did not pass.
    fn in_string(&mut self, state: State, byte: u8) -> Result<State, Syntax> {
        self.interrupted = state;
        match byte {
            b'\\' => Ok(State::Escape),
            0..0x20 => Err(Syntax::ControlCharacter),
            0x20..0x80 => Ok(state),
            0x80.. => {
                self.tail = Tail::of(byte).ok_or(Syntax::InvalidUtf8)?;
                Ok(State::Continuation)
            }
        }
    }

    /// The state after a later byte of an escape or of a multi-byte character.
    fn in_character(&mut self, state: State, byte: u8) -> Result<State, Syntax> {
        let is_complete = match (state, byte) {
            (State::Continuation, _) if self.tail.accept(byte) => self.tail.is_complete(),
            (State::Continuation, _) => return Err(Syntax::InvalidUtf8),
            (State::Escape, b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't') => true,
            (State::Escape, b'u') => {
                self.count = 4;
                return Ok(State::HexDigits);
            }
            (State::HexDigits, _) if byte.is_ascii_hexdigit() => {
                self.count -= 1;
                self.count == 0
            }
            _ => return Err(Syntax::InvalidEscape),
        };
        Ok(if is_complete { self.interrupted } else { state })
    }
}
