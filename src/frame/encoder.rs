//! Turns messages into lines, which the caller takes as fast as its link allows.

use core::fmt;

use super::{Author, Cursor, Halves, Source};
use crate::bytes::Clamped;
use crate::error::{Error, Result, error};
use crate::json::{ToJson, Writer};

/// Ends a line that cannot be completed. Wherever the line stopped, this makes it invalid.
const ABANDONED: &[u8] = b" \\!\n";

/// How far a message that is written in steps, such as a [`Stream`], has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Flow {
    /// The encoder is full. Send what is pending, and then call again.
    More,
    /// The source has no bytes for now. Call again when it has some.
    Waiting,
    /// The rest of the message is in the encoder. Only sending what is pending remains.
    Done,
}

/// Writes messages as lines of JSON into a buffer, where they queue until they are sent.
///
/// Add a message with [`write`](Self::write), take the bytes to send from
/// [`pending`](Self::pending), and report how many were sent with [`sent`](Self::sent).
#[derive(Debug)]
pub struct Encoder<'b> {
    buffer: &'b mut [u8],
    /// The pending bytes are `start..end`.
    start: usize,
    end: usize,
    /// Bytes at the back of the buffer that the open line is still to be made from.
    held: usize,
    /// While a streamed line is unfinished, how much of it has been queued.
    open: Option<usize>,
    /// Counts streamed lines, so that a stream notices when its own is over.
    serial: u32,
    pub(crate) dialect: u8,
}

impl<'b> Encoder<'b> {
    /// Makes an encoder. For [`write`](Self::write), `buffer` must hold the longest message and its
    /// line feed. For [`stream`](Self::stream), 16 bytes are enough.
    pub fn new(buffer: &'b mut [u8]) -> Self {
        Self { buffer, start: 0, end: 0, held: 0, open: None, serial: 0, dialect: 0 }
    }

    /// The bytes that wait to be sent.
    #[inline]
    pub fn pending(&self) -> &[u8] {
        self.buffer.within(self.start..self.end)
    }

    /// Reports that the first `count` of the [`pending`](Self::pending) bytes have been sent.
    pub fn sent(&mut self, count: usize) {
        if count < self.end - self.start {
            self.start += count;
        } else {
            (self.start, self.end) = (0, 0);
        }
    }

    /// Queues one whole message, or changes nothing. The error is
    /// [`Busy`](crate::ErrorKind::Busy) if the message will fit once what is pending or streaming
    /// has been sent, and [`Overflow`](crate::ErrorKind::Overflow) if it never will.
    #[inline]
    pub fn write(&mut self, message: &dyn ToJson) -> Result {
        self.write_line(&|json| json.put_value(message, 0))
    }

    /// Starts a message of any length, which the returned [`Stream`] writes in steps. The message
    /// may have [`Streamed`](crate::json::Streamed) in the place of one string, whose bytes
    /// `source` supplies. No other message can be written until the stream is done or abandoned.
    pub fn stream<'m>(
        &mut self,
        message: &'m dyn ToJson,
        source: &'m mut dyn Source,
    ) -> Result<Stream<'m>> {
        self.open_line()?;
        let (cursor, serial, dialect) = (Cursor::default(), self.serial, self.dialect);
        Ok(Stream { message, source, cursor, serial, dialect })
    }

    /// Gives up the message being streamed, if any. What was sent of it is ended as an invalid
    /// line, so the peer cannot take it for a shorter message.
    pub fn abandon(&mut self) {
        self.held = 0;
        match self.open.take() {
            None => {}
            // None of it has been sent, so it can be taken back.
            Some(queued) if queued <= self.end - self.start => {
                self.end -= queued;
                self.sent(0);
            }
            Some(_) => self.end += self.buffer.after_mut(self.end).fill_from(ABANDONED),
        }
    }

    /// Forgets everything pending, for a link that has been replaced.
    pub fn clear(&mut self) {
        (self.start, self.end, self.held, self.open) = (0, 0, 0, None);
    }
}

/// For the state machines, which write their own framing.
impl Encoder<'_> {
    #[cfg(feature = "foreign")]
    pub(crate) fn buffer(&self) -> &[u8] {
        self.buffer
    }

    /// Whether no streamed line is unfinished.
    pub(crate) fn is_idle(&self) -> bool {
        self.open.is_none()
    }

    /// Whether nothing is pending or unfinished.
    pub(crate) fn is_empty(&self) -> bool {
        self.is_idle() && !self.has_pending()
    }

    pub(crate) fn has_pending(&self) -> bool {
        self.end > 0
    }

    /// Whether the first `count` pending bytes end a line that was given up.
    pub(crate) fn is_abandoned_after(&self, count: usize) -> bool {
        self.buffer.head(self.start + count).ends_with(ABANDONED)
    }

    /// Whether the link has certainly had no part of a line without its end.
    pub(crate) fn is_between_lines(&self) -> bool {
        match (self.buffer.head(self.start).last(), self.open) {
            (Some(&last_sent), _) => last_sent == b'\n',
            // The pending bytes may be the rest of a line that has been closed.
            (None, None) => !self.has_pending(),
            (None, Some(queued)) => queued == self.end,
        }
    }

    /// [`write`](Self::write), for output that the caller vouches is one message.
    pub(crate) fn write_line(&mut self, render: &dyn Fn(&mut Writer<'_>)) -> Result {
        if !self.is_idle() {
            return Err(Error::busy());
        }
        let capacity = self.buffer.len();
        let mut writer = Writer::new(self.buffer.after_mut(self.end));
        writer.dialect = self.dialect;
        render(&mut writer);
        writer.put_byte(b'\n');
        match writer.whole_length()? {
            length if length > capacity => Err(Error::overflow(length)),
            length if length > capacity - self.end => Err(Error::busy()),
            length => {
                self.end += length;
                Ok(())
            }
        }
    }

    /// The free part of the buffer, in which to draft what [`queue`](Self::queue) and
    /// [`hold`](Self::hold) then keep.
    pub(crate) fn spare(&mut self) -> &mut [u8] {
        let limit = self.buffer.len() - self.held;
        self.buffer.head_mut(limit).after_mut(self.end)
    }

    /// Makes the first `count` spare bytes pending.
    pub(crate) fn queue(&mut self, count: usize) {
        self.end += count;
        self.open = self.open.map(|queued| queued.saturating_add(count));
    }

    /// Sets the first `count` spare bytes aside, until the next [`hold`](Self::hold).
    pub(crate) fn hold(&mut self, count: usize) {
        self.buffer.shift(self.end..self.end + count, self.buffer.len().saturating_sub(count));
        self.held = count;
    }

    pub(crate) fn open_line(&mut self) -> Result {
        if self.buffer.len() < 16 {
            return Err(Error::overflow(16));
        }
        if !self.is_idle() {
            return Err(Error::busy());
        }
        self.open = Some(0);
        self.serial = self.serial.wrapping_add(1);
        Ok(())
    }

    pub(crate) fn close_line(&mut self) {
        (self.held, self.open) = (0, None);
    }

    /// Adds to the open line as much as there is room for.
    #[inline]
    pub(crate) fn pump(&mut self, cursor: &mut Cursor, author: &mut impl Author) -> Result<Flow> {
        while !cursor.is_done() {
            let (window, held) = self.buffer.halves_mut(self.buffer.len() - self.held);
            // There is always room to give the line up.
            let size = window.len() - ABANDONED.len().saturating_sub(self.held);
            let room = window.get_mut(self.end..size).unwrap_or_default();
            // Filling the last quarter would take many pulls for few bytes.
            if room.len() < Cursor::MIN_ROOM.max(size / 4) {
                return Ok(Flow::More);
            }
            let Some(count) = cursor.advance(room, held, author)? else { return Ok(Flow::Waiting) };
            self.queue(count);
        }
        Ok(Flow::Done)
    }
}

/// A message on its way through an [`Encoder`] that may be much smaller than it.
///
/// ```
/// use mcpline::frame::{Encoder, Flow, Pull};
/// use mcpline::json::{self, Streamed};
/// use mcpline::rpc::Outgoing;
///
/// let params = json::from_fn(|json| _ = json.begin_object().member("log", Streamed::Text).end());
/// let message = Outgoing::notification("upload").with(&params);
/// let mut lines_left = 1000;
/// let mut source = |buffer: &mut [u8]| {
///     lines_left -= 1;
///     Ok(if lines_left < 0 { Pull::End } else { Pull::from_slice(b"\n", buffer) })
/// };
///
/// let (mut buffer, mut wire) = ([0; 64], Vec::new());
/// let mut encoder = Encoder::new(&mut buffer);
/// let mut stream = encoder.stream(&message, &mut source)?;
/// let mut flow = Flow::More;
/// while flow != Flow::Done {
///     flow = stream.pump(&mut encoder)?;
///     wire.extend(encoder.pending());
///     encoder.sent(encoder.pending().len());
/// }
/// assert!(wire.len() > 2000 && wire.ends_with(b"\\n\"}}\n"));
/// # Ok::<(), mcpline::Error>(())
/// ```
pub struct Stream<'m> {
    message: &'m dyn ToJson,
    source: &'m mut dyn Source,
    cursor: Cursor,
    serial: u32,
    dialect: u8,
}

impl Stream<'_> {
    /// Adds as much of the message as `encoder` has room for. On an error the message is
    /// [abandoned](Encoder::abandon).
    pub fn pump(&mut self, encoder: &mut Encoder<'_>) -> Result<Flow> {
        if encoder.serial != self.serial || encoder.is_idle() {
            return Err(error!(Stale, "the stream has ended"));
        }
        let render = |json: &mut Writer<'_>| {
            json.dialect = self.dialect;
            json.put_value(self.message, 0);
            json.put_byte(b'\n');
        };
        let flow = encoder.pump(&mut self.cursor, &mut Halves(render, self.source));
        match flow {
            Ok(Flow::Done) => encoder.close_line(),
            Ok(_) => {}
            Err(_) => encoder.abandon(),
        }
        flow
    }
}

impl fmt::Debug for Stream<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Stream").field(&self.cursor).finish_non_exhaustive()
    }
}
