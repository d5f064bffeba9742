//! Splits bytes into lines, and turns each into a message or a fault.

use super::Spill;
use super::line::Line;
use super::skeleton::Skeleton;
use crate::bytes::{Clamped, find};
use crate::rpc::{Fault, FaultKind, Message};
use crate::scan::{Pause, Stop, Syntax};

/// How much of a buffered line is scanned again at a time, when it turns out to need spilling.
const REPLAY_STEP: usize = if cfg!(feature = "small") { 16 } else { 512 };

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
    LineFeed,
    EndOfInput,
}

/// An incremental decoder of newline-framed JSON-RPC.
///
/// The buffer's length is the limit on a line, not counting its line feed. A line that lies whole
/// in one chunk is borrowed from it, and only a split one is copied; the limit holds for both, so
/// any chunking of the same bytes gives the same items. Time is linear in the input.
#[derive(Debug)]
pub struct Decoder<'b> {
    line: Line<'b>,
    skeleton: Skeleton,
    keeping: Keeping,
    /// The bytes of the line so far, kept or not.
    size: usize,
    /// Set while the buffer holds a line that has ended.
    ending: Option<Ending>,
}

impl<'b> Decoder<'b> {
    /// A decoder at the start of a line. To report the id of a line that is too long, the buffer
    /// needs room for the id and a key; 128 bytes are enough.
    pub fn new(buffer: &'b mut [u8]) -> Self {
        Self {
            line: Line::new(buffer),
            skeleton: Skeleton::default(),
            keeping: Keeping::Everything,
            size: 0,
            ending: None,
        }
    }

    /// Makes the decoder use one back end.
    #[cfg(feature = "unstable")]
    #[doc(hidden)]
    #[must_use]
    pub fn with_backend(mut self, backend: crate::scan::Backend) -> Self {
        self.line.scanner.backend = Some(backend);
        self
    }

    /// The next message or fault, or `None` once `chunk` is used up. Advances `chunk`, also past
    /// a bad line.
    #[inline]
    pub fn decode<'s, 'c: 's>(
        &'s mut self,
        chunk: &mut &'c [u8],
    ) -> Option<Result<Message<'s>, Fault<'s>>> {
        match self.take_whole_line(chunk) {
            Some(line) => self.line.envelope.message_into(line, Some),
            None => self.advance(chunk, None).then(|| self.item()),
        }
    }

    /// Like [`decode`](Self::decode), but lets values leave the buffer as `spill` plans, so that a
    /// line may be of any length. Pass the same `spill` for the whole of a line.
    pub fn decode_with<'s, 'c: 's>(
        &'s mut self,
        chunk: &mut &'c [u8],
        spill: &mut dyn Spill,
    ) -> Option<Result<Message<'s>, Fault<'s>>> {
        match (!spill.plans_every_line()).then(|| self.take_whole_line(chunk)).flatten() {
            Some(line) => self.line.envelope.message_into(line, Some),
            None => self.advance(chunk, Some(spill)).then(|| self.item()),
        }
    }

    /// Ends the input. Delivers a last message that lacks its line feed, or reports a partial one
    /// as cut off. The decoder is then ready for a new input.
    pub fn finish(&mut self) -> Option<Result<Message<'_>, Fault<'_>>> {
        self.end_input(None).then(|| self.item())
    }

    /// [`finish`](Self::finish), for the user of [`decode_with`](Self::decode_with).
    pub fn finish_with(&mut self, spill: &mut dyn Spill) -> Option<Result<Message<'_>, Fault<'_>>> {
        self.end_input(Some(spill)).then(|| self.item())
    }

    /// The fast path: scans a new line where it lies. Anything unusual is left to
    /// [`advance`](Self::advance), which scans that line once more.
    #[inline]
    fn take_whole_line<'c>(&mut self, chunk: &mut &'c [u8]) -> Option<&'c [u8]> {
        self.release();
        if self.size != 0 || chunk.is_empty() {
            return None;
        }
        let limit = self.line.buffer.len();
        let window = chunk.head(limit + 1);
        let Line { scanner, envelope, .. } = &mut self.line;
        let at = scanner.open_line(window, envelope);
        let outcome = match window.get(at) {
            Some(b'\n') if !cfg!(feature = "small") => (at, Stop::LineFeed),
            _ => scanner.run(window, at, envelope),
        };
        match outcome {
            (end, Stop::LineFeed) if self.line.scanner.is_complete() => {
                self.ending = Some(Ending::LineFeed);
                *chunk = chunk.after(end + 1);
                return Some(window.head(end));
            }
            (end, Stop::Exhausted) if end <= limit => {
                self.size = self.line.keep(window);
                *chunk = &[];
            }
            _ => self.line.reset(),
        }
        None
    }

    /// Lets go of a line that has ended.
    #[inline]
    fn release(&mut self) {
        if self.ending.take().is_some() {
            self.line.reset();
            self.keeping = Keeping::Everything;
            self.size = 0;
        }
    }

    /// Takes bytes into the buffer until a line that is not blank ends, and says whether one did.
    /// That line stays, for [`item`](Self::item), until the next call.
    pub(crate) fn advance(&mut self, chunk: &mut &[u8], mut spill: Option<&mut dyn Spill>) -> bool {
        while !chunk.is_empty() {
            self.release();
            if !cfg!(feature = "small") {
                self.take_valid(chunk);
                if chunk.is_empty() {
                    break;
                }
            }
            let end = find(b'\n', chunk);
            let part = chunk.head(end.unwrap_or(usize::MAX));
            *chunk = chunk.after(part.len() + 1);
            self.take(part, &mut spill);
            if end.is_some() && self.end_line(Ending::LineFeed, &mut spill) {
                return true;
            }
        }
        false
    }

    /// [`advance`](Self::advance), for the end of input.
    pub(crate) fn end_input(&mut self, mut spill: Option<&mut dyn Spill>) -> bool {
        self.release();
        self.end_line(Ending::EndOfInput, &mut spill)
    }

    /// [`end_input`](Self::end_input), for a line that must give no message however whole it looks.
    pub(super) fn break_off(&mut self, spill: Option<&mut dyn Spill>) -> bool {
        self.release();
        if !self.line.scanner.is_blank() {
            self.line.invalid.get_or_insert((Syntax::Unfinished, self.size));
        }
        self.end_input(spill)
    }

    /// Takes bytes while they are valid and fit, which needs no search for the line feed. They are
    /// copied before the scanner finds it, so in steps no longer than the line has proved to be.
    fn take_valid(&mut self, chunk: &mut &[u8]) {
        while self.keeping == Keeping::Everything && self.line.invalid.is_none() {
            let plain = self.line.append_plain(chunk);
            // Little follows a blob but the end of its line.
            let most = if plain >= COPY_STEP { COPY_STEP } else { self.size.max(COPY_STEP) };
            let step = chunk.after(plain).head(most);
            let count = if step.is_empty() { 0 } else { self.line.append(step) };
            self.size += plain + count;
            *chunk = chunk.after(plain + count);
            if count < step.len() || chunk.is_empty() {
                break;
            }
        }
    }

    /// Takes part of a line, without its line feed.
    fn take(&mut self, mut part: &[u8], spill: &mut Option<&mut dyn Spill>) {
        if self.keeping == Keeping::Everything {
            let (start, count) = (self.line.length, self.line.keep(part));
            if count > 0 && self.line.invalid.is_none() {
                self.line.scan_from(start);
            }
            self.size = self.size.saturating_add(count);
            part = part.after(count);
            if !part.is_empty() && self.line.invalid.is_none() {
                self.make_room(true, spill);
            }
        }
        self.reduce(part, spill);
    }

    /// Turns the line so far into a skeleton, or gives it up if nothing can spill.
    fn make_room(&mut self, is_crowded: bool, spill: &mut Option<&mut dyn Spill>) {
        if spill.is_none() {
            return self.give_up();
        }
        // A skeleton is never longer than the bytes it came from, so it can be built over them.
        let length = self.line.length;
        self.line.reset();
        self.skeleton.start_line(is_crowded);
        (self.keeping, self.size) = (Keeping::Skeleton, 0);
        while self.size < length {
            let mut step = [0; REPLAY_STEP];
            let count = step.fill_from(self.line.buffer.within(self.size..length));
            self.reduce(step.head(count), spill);
        }
    }

    fn give_up(&mut self) {
        self.keeping = Keeping::OnlyId;
        self.line.salvage();
    }

    /// Scans bytes of a line that is not kept whole, from one boundary to the next.
    fn reduce(&mut self, mut part: &[u8], spill: &mut Option<&mut dyn Spill>) {
        while !part.is_empty() && self.line.invalid.is_none() {
            let depth = if self.keeping == Keeping::Skeleton { self.skeleton.depth() } else { 1 };
            let (count, stop) = self.line.scanner.run(part, 0, &mut Pause(depth));
            // The scanner pauses one byte into a key or value.
            let is_start = matches!(stop, Stop::Paused(boundary, _) if boundary.is_start());
            let before = count - usize::from(is_start);
            let opener = part.within(before..count);
            // Should `spill` panic, what is kept will not be what was scanned: the line is lost.
            self.line.invalid = Some((Syntax::Unfinished, self.size));
            self.reduce_bytes(part.head(before), spill);
            match (stop, &mut *spill) {
                (Stop::Paused(boundary, depth), Some(spill))
                    if self.keeping == Keeping::Skeleton =>
                {
                    self.skeleton.boundary(&mut self.line, boundary, depth, opener, *spill);
                }
                (Stop::Paused(boundary, depth), _) => self.line.salvage_boundary(boundary, depth),
                _ => {}
            }
            self.reduce_bytes(opener, spill);
            self.size = self.size.saturating_add(count);
            self.line.invalid = match stop {
                Stop::Invalid(syntax) => Some((syntax, self.size)),
                _ => None,
            };
            part = part.after(count);
        }
        self.size = self.size.saturating_add(part.len());
    }

    fn reduce_bytes(&mut self, bytes: &[u8], spill: &mut Option<&mut dyn Spill>) {
        if self.keeping == Keeping::Skeleton {
            if spill
                .as_mut()
                .is_some_and(|spill| self.skeleton.bytes(&mut self.line, bytes, *spill))
            {
                return;
            }
            self.give_up();
        }
        self.line.salvage_bytes(bytes);
    }

    /// Says whether the line gives an item.
    fn end_line(&mut self, ending: Ending, spill: &mut Option<&mut dyn Spill>) -> bool {
        self.ending = Some(ending);
        // A bad line that fits is not planned, so that its fault keeps its text and its offset.
        if self.keeping == Keeping::Everything
            && spill.as_ref().is_some_and(|spill| spill.plans_every_line())
            && self.item().is_ok()
        {
            self.make_room(false, spill);
        }
        if let Some(spill) = spill
            && self.skeleton.end_line()
        {
            spill.settle(self.item().is_ok());
        }
        self.line.invalid.is_some() || !self.line.scanner.is_blank()
    }

    /// The line that [`advance`](Self::advance) ended.
    pub(crate) fn item(&self) -> Result<Message<'_>, Fault<'_>> {
        let Line { scanner, envelope, .. } = &self.line;
        let kept = self.line.kept();
        let text = if self.keeping == Keeping::Everything { kept } else { &[] };
        let fault = match self.line.invalid {
            Some((syntax, offset)) => Some((FaultKind::explaining(syntax, text), offset)),
            None if !scanner.is_complete() => Some(match self.ending {
                Some(Ending::EndOfInput) => (FaultKind::CutOff, self.size),
                _ if scanner.is_between_tokens() => (FaultKind::MultiLine, self.size),
                _ => (FaultKind::InvalidJson(Syntax::Unfinished), self.size),
            }),
            None if self.keeping == Keeping::OnlyId => Some((FaultKind::TooLong, self.limit())),
            None => None,
        };
        let mut item = match fault {
            Some((kind, offset)) => Err(envelope.fault(kind, offset, kept)),
            None => envelope.message(kept),
        };
        if let Err(fault) = &mut item {
            (fault.length, fault.text) = (self.size, text);
        }
        item
    }

    /// The bytes that [`item`](Self::item) borrows from.
    pub(crate) fn kept(&self) -> &[u8] {
        self.line.kept()
    }

    /// The length of the current line, as it was on the wire.
    pub(crate) fn size(&self) -> usize {
        self.size
    }

    pub(crate) fn limit(&self) -> usize {
        self.line.buffer.len()
    }
}
