//! Splits bytes into lines, and turns each into a message or a fault.

use super::Spill;
use super::line::{Indexed, Line};
use super::skeleton::Skeleton;
use crate::bytes::Clamped;
use crate::rpc::{Batch, Fault, FaultKind, Message};
use crate::scan::{self, Excerpt, HAS_INDEX, Syntax};

/// How much of a buffered line is scanned again at a time, when it turns out to need spilling.
const REPLAY_STEP: usize = if cfg!(feature = "small") { 1 } else { 512 };

/// The least that is copied at a time of a line that is split between chunks.
const COPY_STEP: usize = 512;

/// What the buffer holds of the current line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Keeping {
    /// Every byte, or as many as fit of a line already known to be invalid.
    Everything,
    /// The line with stubs in place of its spilled values.
    Skeleton,
    /// The line is lost, but its id is still wanted.
    OnlyId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Ending {
    LineFeed = 1,
    EndOfInput,
}

/// Whether some of the current line never arrived.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Loss {
    None,
    /// The id had not begun. One that follows is the line's only if all the rest fits together.
    BeforeId,
    /// Scanning has stopped, so the id is known only if it had ended.
    AtOrAfterId,
}

/// Turns bytes, in chunks that may end anywhere, into JSON-RPC messages, one for each line. A line
/// that is not a valid message gives a [`Fault`], and decoding goes on with the next.
///
/// The buffer must be as long as the longest line that you accept, not counting its line feed. Only
/// a line that is split between chunks is copied into it, or with the feature `small` every line.
/// The limit applies to the others too, so how the input is cut into chunks never changes the
/// result. The time taken is linear in the input.
///
/// On x86-64 and AArch64, a message that lies whole in one chunk is also
/// [indexed](crate::json::Value::indexed) while it is validated, in the part of the buffer that its
/// text does not need. With too little room there, it is only slower to read.
#[derive(Debug)]
#[repr(C)]
pub struct Decoder<'b> {
    keeping: Keeping,
    /// Set while the buffer holds a line that has ended.
    ending: Option<Ending>,
    loss: Loss,
    /// Whether the line, which has proved too long, started as a batch that holds a request.
    is_batch: bool,
    line: Line<'b>,
    skeleton: Skeleton,
}

impl<'b> Decoder<'b> {
    /// Makes a decoder that accepts lines as long as `buffer`. With 128 bytes or more, it can still
    /// report the id of a line that is too long.
    pub fn new(buffer: &'b mut [u8]) -> Self {
        Self {
            line: Line::new(buffer),
            skeleton: Skeleton::default(),
            keeping: Keeping::Everything,
            ending: None,
            loss: Loss::None,
            is_batch: false,
        }
    }

    /// Makes the decoder use one back end.
    #[cfg(feature = "unstable")]
    #[doc(hidden)]
    #[must_use]
    pub fn with_backend(mut self, backend: crate::scan::Backend) -> Self {
        self.line.set_backend(backend);
        self
    }

    /// Takes bytes from the front of `chunk` until a line ends, and returns that line's message or
    /// fault. `None` means that `chunk` is used up; the decoder keeps any unfinished line for the
    /// next call.
    #[inline]
    pub fn decode<'s, 'c: 's>(
        &'s mut self,
        chunk: &mut &'c [u8],
    ) -> Option<Result<Message<'s>, Fault<'s>>> {
        if let Some((text, indexed)) = self.index_whole_line(chunk) {
            return Some(Ok(indexed.message(text, self.line.buffer())));
        }
        match self.take_whole_line(chunk) {
            Some(line) => self.line.envelope.message_into(line, Some),
            None => self.advance(chunk, None).then(|| self.item()),
        }
    }

    /// Like [`decode`](Self::decode), but hands long values to `spill`, so that a line may be
    /// longer than the buffer. Pass the same `spill` for the whole of a line.
    pub fn decode_with<'s, 'c: 's>(
        &'s mut self,
        chunk: &mut &'c [u8],
        spill: &mut dyn Spill,
    ) -> Option<Result<Message<'s>, Fault<'s>>> {
        let is_planned = spill.plans_every_line();
        if !is_planned && let Some((text, indexed)) = self.index_whole_line(chunk) {
            return Some(Ok(indexed.message(text, self.line.buffer())));
        }
        match (!is_planned).then(|| self.take_whole_line(chunk)).flatten() {
            Some(line) => self.line.envelope.message_into(line, Some),
            None => self.advance(chunk, Some(spill)).then(|| self.item()),
        }
    }

    /// Reports that input was lost after the bytes given so far, as when a UART overruns. What
    /// comes next may belong to another message, and the two parts could join up as valid JSON. So
    /// the current line will give a fault of the kind [`InputLost`](FaultKind::InputLost), and no
    /// message.
    pub fn input_lost(&mut self) {
        self.release();
        // An id that came after an earlier loss would have to be proved by the rest of its line.
        let is_id_sure = self.loss == Loss::AtOrAfterId
            || self.loss == Loss::None && self.line.envelope.has_reached_id();
        self.loss = if is_id_sure { Loss::AtOrAfterId } else { Loss::BeforeId };
        self.line.lose_input();
    }

    /// Ends the input. Delivers a last message that lacks its line feed, or reports a partial one
    /// as cut off. The decoder is then ready for a new input.
    pub fn finish(&mut self) -> Option<Result<Message<'_>, Fault<'_>>> {
        self.end_input(None).then(|| self.item())
    }

    /// Like [`finish`](Self::finish), for a decoder that was driven with
    /// [`decode_with`](Self::decode_with).
    pub fn finish_with(&mut self, spill: &mut dyn Spill) -> Option<Result<Message<'_>, Fault<'_>>> {
        self.end_input(Some(spill)).then(|| self.item())
    }

    /// The fastest path: indexes a new line where it lies, in the buffer that it has no need of.
    #[inline(always)]
    fn index_whole_line<'c>(&mut self, chunk: &mut &'c [u8]) -> Option<(Excerpt<'c>, Indexed)> {
        if !HAS_INDEX {
            return None;
        }
        self.release();
        self.line.index_in_place(chunk)
    }

    /// The fast path: scans a new line where it lies. Anything unusual is left to
    /// [`advance`](Self::advance), which scans that line once more.
    #[inline]
    fn take_whole_line<'c>(&mut self, chunk: &mut &'c [u8]) -> Option<Excerpt<'c>> {
        if cfg!(feature = "small") {
            return None;
        }
        self.release();
        let line = self.line.take_in_place(chunk)?;
        self.ending = Some(Ending::LineFeed);
        Some(line)
    }

    /// Lets go of a line that has ended.
    #[inline]
    fn release(&mut self) {
        if self.ending.take().is_some() {
            self.line.reset();
            (self.keeping, self.loss) = (Keeping::Everything, Loss::None);
        }
    }

    /// Takes bytes into the buffer until a line that is not blank ends, and says whether one did.
    /// That line stays, for [`item`](Self::item), until the next call.
    #[cfg_attr(feature = "small", inline(never))]
    pub(crate) fn advance(&mut self, chunk: &mut &[u8], mut spill: Option<&mut dyn Spill>) -> bool {
        while !chunk.is_empty() {
            self.release();
            if HAS_INDEX
                && !spill.as_ref().is_some_and(|spill| spill.plans_every_line())
                && self.line.index_copy(chunk)
            {
                self.ending = Some(Ending::LineFeed);
                return true;
            }
            if !cfg!(feature = "small") {
                self.take_many(chunk, reborrow(&mut spill));
            }
            let Some((&byte, rest)) = chunk.split_first() else { break };
            *chunk = rest;
            if byte != b'\n' {
                self.make_room(reborrow(&mut spill));
                self.take(byte, reborrow(&mut spill));
            } else if self.end_line(Ending::LineFeed, reborrow(&mut spill)) {
                return true;
            }
        }
        false
    }

    /// [`advance`](Self::advance), for the end of input.
    pub(crate) fn end_input(&mut self, spill: Option<&mut dyn Spill>) -> bool {
        self.release();
        self.end_line(Ending::EndOfInput, spill)
    }

    /// [`end_input`](Self::end_input), for a line that must give no message however whole it looks.
    pub(super) fn break_off(&mut self, spill: Option<&mut dyn Spill>) -> bool {
        self.release();
        self.line.break_off();
        self.end_input(spill)
    }

    /// Takes a byte that is not a line feed.
    fn take(&mut self, byte: u8, spill: Option<&mut dyn Spill>) {
        let taken =
            self.with_skeleton(spill, |skeleton, line, spill| skeleton.take(line, byte, spill));
        if taken.is_none() {
            self.line.take(byte);
        }
    }

    /// Works on the skeleton, if the line is one. Without `spill`, or should that panic, what is
    /// kept no longer matches what was scanned, and the line is lost.
    #[inline(always)]
    fn with_skeleton<T>(
        &mut self,
        spill: Option<&mut dyn Spill>,
        work: impl FnOnce(&mut Skeleton, &mut Line<'b>, &mut dyn Spill) -> T,
    ) -> Option<T> {
        if self.keeping != Keeping::Skeleton {
            return None;
        }
        self.keeping = Keeping::OnlyId;
        let outcome = work(&mut self.skeleton, &mut self.line, spill?);
        self.keeping = Keeping::Skeleton;
        Some(outcome)
    }

    /// If the buffer is full, lets values spill or, failing that, gives the line up.
    fn make_room(&mut self, mut spill: Option<&mut dyn Spill>) {
        if self.line.is_crowded() && spill.is_some() {
            self.reduce(true, reborrow(&mut spill));
            if self.line.is_crowded() {
                self.with_skeleton(spill, |skeleton, line, spill| {
                    skeleton.evict(line, false, spill)
                });
            }
        }
        if self.line.is_crowded() {
            if core::mem::replace(&mut self.keeping, Keeping::OnlyId) != Keeping::OnlyId {
                let start = scan::valid_prefix(self.line.kept()).unwrap_or_default();
                self.is_batch = Batch::starts_with_request(Excerpt::of(start));
            }
            self.line.salvage();
        }
    }

    /// Turns a line that is kept whole into a skeleton. That is never longer than the bytes it
    /// came from, so it can be built over them.
    #[inline(never)]
    fn reduce(&mut self, is_crowded: bool, mut spill: Option<&mut dyn Spill>) {
        if self.keeping != Keeping::Everything {
            return;
        }
        let length = self.line.length();
        self.line.reset();
        self.skeleton.start_line(is_crowded);
        self.keeping = Keeping::Skeleton;
        while self.line.size() < length {
            let mut step = [0; REPLAY_STEP];
            let count = step.fill_from(self.line.buffer().within(self.line.size()..length));
            let mut part = step.head(count);
            while let Some((&byte, rest)) = part.split_first() {
                self.take(byte, reborrow(&mut spill));
                part = rest;
                if !cfg!(feature = "small") {
                    self.take_many(&mut part, reborrow(&mut spill));
                }
            }
        }
    }

    /// A short cut for as much of `chunk` as calls for no decision. It stops before a line feed.
    fn take_many(&mut self, chunk: &mut &[u8], spill: Option<&mut dyn Spill>) {
        let count = if let Some(count) = self.line.append_invalid(chunk) {
            count
        } else if self.keeping == Keeping::Skeleton {
            self.with_skeleton(spill, |skeleton, line, spill| skeleton.pass(line, chunk, spill))
                .unwrap_or(0)
        } else {
            return self.take_valid(chunk);
        };
        *chunk = chunk.after(count);
    }

    /// Takes bytes while they are valid and fit, which needs no search for the line feed. They are
    /// copied before the scanner finds it, so in steps no longer than the line has proved to be.
    fn take_valid(&mut self, chunk: &mut &[u8]) {
        loop {
            let plain = self.line.append_plain(chunk);
            // Little follows a blob but the end of its line.
            let most = if plain >= COPY_STEP { COPY_STEP } else { self.line.size().max(COPY_STEP) };
            let step = chunk.after(plain).head(most);
            let count = if step.is_empty() { 0 } else { self.line.append(step) };
            *chunk = chunk.after(plain + count);
            if count < step.len() || chunk.is_empty() {
                break;
            }
        }
    }

    /// Says whether the line gives an item.
    fn end_line(&mut self, ending: Ending, spill: Option<&mut dyn Spill>) -> bool {
        self.ending = Some(ending);
        if let Some(spill) = spill {
            // A bad line that fits is not planned, so that its fault keeps its text and its offset.
            if spill.plans_every_line() && self.is_message() {
                self.reduce(false, Some(spill));
            }
            if self.skeleton.end_line() {
                spill.settle(self.is_message());
            }
        }
        self.line.error().is_some() || !self.line.scanner().is_blank()
    }

    #[inline(never)]
    fn is_message(&self) -> bool {
        self.item().is_ok()
    }

    /// The line that [`advance`](Self::advance) ended.
    #[cfg_attr(feature = "small", inline(never))]
    pub(crate) fn item(&self) -> Result<Message<'_>, Fault<'_>> {
        if let Some(message) = self.line.copied_message() {
            return Ok(message);
        }
        let (scanner, envelope, size) = (self.line.scanner(), &self.line.envelope, self.size());
        let kept = self.line.kept();
        let text = if self.keeping == Keeping::Everything { kept } else { &[] };
        let fault = match self.line.error() {
            Some((syntax, offset)) => Some((FaultKind::InvalidJson(syntax), offset)),
            None if !scanner.is_complete() => Some(match self.ending {
                Some(Ending::EndOfInput) => (FaultKind::CutOff, size),
                _ if scanner.is_between_tokens() => (FaultKind::MultiLine, size),
                _ => (FaultKind::InvalidJson(Syntax::Unfinished), size),
            }),
            None if self.keeping == Keeping::OnlyId => Some((FaultKind::TooLong, self.limit())),
            None => None,
        };
        let is_id_doubtful = self.loss == Loss::BeforeId
            && fault.is_some_and(|(kind, _)| kind != FaultKind::TooLong);
        let fault = if self.loss == Loss::None {
            fault
        } else {
            Some((FaultKind::InputLost, self.line.damaged_at()))
        };
        let mut item = match fault {
            Some((kind, offset)) => Err(envelope.fault(kind, offset, kept)),
            None => envelope.message(self.text()),
        };
        if let Err(fault) = &mut item {
            (fault.length, fault.text) = (size, text);
            fault.is_unexplained = self.line.error().is_some();
            fault.is_batch = self.is_batch && fault.kind == FaultKind::TooLong;
            fault.id = fault.id.filter(|_| !is_id_doubtful);
        }
        item
    }

    /// The bytes that [`item`](Self::item) borrows from.
    pub(crate) fn kept(&self) -> &[u8] {
        self.line.kept()
    }

    /// [`kept`](Self::kept) as text, to cut views from. It is free, unless values have spilled or
    /// the line is invalid: then its UTF-8 is checked on each call.
    #[inline]
    pub(crate) fn text(&self) -> Excerpt<'_> {
        self.line.text()
    }

    /// The length of the current line, as it was on the wire.
    pub(crate) fn size(&self) -> usize {
        self.line.size()
    }

    pub(crate) fn limit(&self) -> usize {
        self.line.buffer().len()
    }
}

#[inline(always)]
pub(super) fn reborrow<'s>(spill: &'s mut Option<&mut dyn Spill>) -> Option<&'s mut dyn Spill> {
    spill.as_mut().map(|spill| &mut **spill as _)
}
