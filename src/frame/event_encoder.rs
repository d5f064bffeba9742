//! Writes server-sent events. No message or id can end its event early, or add a field to it.

use super::Encoder;
use super::event_decoder::line_length;
use crate::bytes::Clamped;
use crate::error::{Error, Result, error};
use crate::json::{ToJson, Writer};

/// A queue of outgoing `text/event-stream` bytes, in memory that the caller owns.
///
/// As with an [`Encoder`], a method fails with [`Busy`](crate::ErrorKind::Busy) if its event will
/// fit once the pending bytes have been sent, and with [`Overflow`](crate::ErrorKind::Overflow) if
/// it never will. Either way nothing is queued. An event's id must be visible ASCII, since the
/// client sends it back in a header.
///
/// ```
/// use mcpline::frame::EventEncoder;
/// use mcpline::rpc::Outgoing;
///
/// let mut buffer = [0; 128];
/// let mut events = EventEncoder::new(&mut buffer);
/// events.write(Some("7"), &Outgoing::notification("hi"))?;
/// assert_eq!(events.pending(), b"id: 7\ndata: {\"jsonrpc\":\"2.0\",\"method\":\"hi\"}\n\n");
/// # Ok::<(), mcpline::Error>(())
/// ```
#[derive(Debug)]
pub struct EventEncoder<'b> {
    queue: Encoder<'b>,
    /// Whether a relayed line is unfinished.
    is_open: bool,
}

impl<'b> EventEncoder<'b> {
    /// An encoder with nothing pending.
    pub fn new(buffer: &'b mut [u8]) -> Self {
        Self { queue: Encoder::new(buffer), is_open: false }
    }

    /// The bytes that wait to be sent.
    pub fn pending(&self) -> &[u8] {
        self.queue.pending()
    }

    /// Reports that the first `count` of the [`pending`](Self::pending) bytes have been sent.
    pub fn sent(&mut self, count: usize) {
        self.queue.sent(count);
    }

    /// Queues one whole message as an event.
    pub fn write(&mut self, id: Option<&str>, message: &dyn ToJson) -> Result {
        self.queue_event(&|event| {
            put_head(event, id);
            event.put_value(message, 0);
        })
    }

    /// Queues an event without a message, which tells a client from where to resume the stream
    /// and, optionally, how many milliseconds to wait first. Clients older than 2025-11-25 may
    /// take it for a bad message.
    pub fn prime(&mut self, id: &str, retry_ms: Option<u32>) -> Result {
        self.queue_event(&|event| {
            if let Some(retry_ms) = retry_ms {
                event.put(b"retry: ");
                event.put_unsigned(retry_ms.into());
                event.put(b"\n");
            }
            put_head(event, Some(id));
        })
    }

    /// Queues a comment, which keeps a quiet connection open.
    pub fn keep_alive(&mut self) -> Result {
        self.queue_event(&|event| event.put(b":"))
    }

    /// Turns lines, such as the pending bytes of a server or an [`Encoder`], into events, so that
    /// a message may be longer than either buffer. Takes what fits, at most to the end of one
    /// line, and says how much that was. `id` is used if these bytes begin a line.
    pub fn relay(&mut self, id: Option<&str>, lines: &[u8]) -> Result<usize> {
        if !self.is_open {
            match lines.first() {
                None => return Ok(0),
                Some(b'\r' | b'\n') => return Ok(1),
                Some(_) => self.queue_part(&|event| put_head(event, id))?,
            }
            self.is_open = true;
        }
        let mut rest = lines;
        while self.is_open {
            let (part, is_break): (&[u8], _) = match rest.first() {
                None => break,
                Some(b'\n') => (b"\n\n", true),
                // To JSON a tab is the same, and it does not end the field.
                Some(b'\r') => (b"\t", true),
                Some(_) => {
                    let room = rest.head(self.queue.spare().len().max(1));
                    (room.head(line_length(room)), false)
                }
            };
            if let Err(error) = self.queue_part(&|event| event.put(part)) {
                let is_stuck = rest.len() == lines.len();
                return if is_stuck { Err(error) } else { Ok(lines.len() - rest.len()) };
            }
            self.is_open = rest.first() != Some(&b'\n');
            rest = rest.after(if is_break { 1 } else { part.len() });
        }
        Ok(lines.len() - rest.len())
    }

    fn queue_event(&mut self, render: &dyn Fn(&mut Writer<'_>)) -> Result {
        if self.is_open {
            return Err(Error::busy());
        }
        self.queue.write_line(&|event| {
            render(event);
            event.put(b"\n");
        })
    }

    fn queue_part(&mut self, render: &dyn Fn(&mut Writer<'_>)) -> Result {
        let is_empty = self.pending().is_empty();
        let mut part = Writer::new(self.queue.spare());
        render(&mut part);
        let length = part.fitted().map_err(|error| match error.needed() {
            Some(_) if !is_empty => Error::busy(),
            _ => error,
        })?;
        self.queue.queue(length);
        Ok(())
    }
}

/// Writes all of an event that comes before its data.
fn put_head(event: &mut Writer<'_>, id: Option<&str>) {
    if let Some(id) = id {
        if !id.bytes().all(|byte| byte.is_ascii_graphic()) {
            event.fail(error!(InvalidValue, "an event id must be visible ASCII"));
        }
        event.put(b"id: ");
        event.put(id.as_bytes());
        event.put(b"\n");
    }
    event.put(b"data: ");
}
