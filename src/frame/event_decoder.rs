//! Reads server-sent events, handing each one's data to a [`Decoder`] as one line.
//!
//! An event's id counts only once the event has ended, so a stream that is resumed from
//! [`EventDecoder::last_event_id`] neither loses nor repeats a message.

use super::decoder::reborrow;
use super::{Decoder, Spill};
use crate::bytes::Clamped;
use crate::error::{Result, error};
use crate::rpc::{Fault, FaultKind, Message};
use crate::scan;

const BYTE_ORDER_MARK: &[u8] = b"\xEF\xBB\xBF";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Field {
    Data,
    Id,
    Event,
    Retry,
    /// A comment, or a field that the standard does not define.
    Other,
}

/// Where in a line the next byte stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Place {
    Name,
    /// Right after the colon, where one space is dropped.
    Colon(Field),
    Value(Field),
}

/// An id as it was received: its length, or `None` if it could not be sent back.
type IdLength = Option<usize>;

/// An incremental decoder of a `text/event-stream` body, which gives the same messages and faults
/// as a [`Decoder`] does for lines.
///
/// Comments, events without data, and events of another type than `message` give nothing.
///
/// ```
/// use mcpline::frame::EventDecoder;
///
/// let (mut data, mut ids) = ([0; 256], [0; 64]);
/// let mut decoder = EventDecoder::new(&mut data, &mut ids);
/// let mut chunk = &b"id: 4\r\ndata: {\"jsonrpc\":\"2.0\",\r\ndata: \"method\":\"hi\"}\r\n\r\n"[..];
/// let message = decoder.decode(&mut chunk).unwrap().unwrap();
/// assert_eq!(message.method().unwrap(), "hi");
/// assert_eq!(decoder.last_event_id()?, Some("4"));
/// # Ok::<(), mcpline::Error>(())
/// ```
#[derive(Debug)]
pub struct EventDecoder<'b> {
    decoder: Decoder<'b>,
    last_id: &'b mut [u8],
    last_id_length: IdLength,
    /// The id of the event being received, if it has one.
    next_id: &'b mut [u8],
    next_id_length: Option<IdLength>,
    retry: Option<u32>,
    /// The `retry` value being received, until something other than a digit spoils it.
    next_retry: Option<u32>,
    /// The field's name, or the event's type. No known one fills it, even after a byte-order mark.
    word: heapless::Vec<u8, 9, u8>,
    place: Place,
    is_first_line: bool,
    is_after_carriage_return: bool,
    has_data: bool,
    is_message: bool,
}

impl<'b> EventDecoder<'b> {
    /// A decoder at the start of a stream. The length of `data` is the limit on an event's data.
    /// Half the length of `ids` is the limit on an event's id; it may be empty if streams are
    /// never resumed.
    pub fn new(data: &'b mut [u8], ids: &'b mut [u8]) -> Self {
        let half = ids.len() / 2;
        let (last_id, next_id) = ids.halves_mut(half);
        Self {
            decoder: Decoder::new(data),
            last_id,
            last_id_length: Some(0),
            next_id: next_id.head_mut(half),
            next_id_length: None,
            retry: None,
            next_retry: None,
            word: heapless::Vec::new(),
            place: Place::Name,
            is_first_line: true,
            is_after_carriage_return: false,
            has_data: false,
            is_message: true,
        }
    }

    /// Takes bytes from the front of `chunk` until an event ends, and returns that event's message
    /// or fault. `None` means that `chunk` is used up. A fault's offset and text refer to the
    /// event's data.
    pub fn decode(&mut self, chunk: &mut &[u8]) -> Option<Result<Message<'_>, Fault<'_>>> {
        self.advance(chunk, None, &mut |_| {}).then(|| self.decoder.item())
    }

    /// Like [`decode`](Self::decode), but also passes the data of each event to `copy`, so that a
    /// relay can keep messages that are longer than the buffer. `copy` receives the data in parts
    /// that hold no line feed, and then a line feed alone. The item that this returns describes the
    /// last line that `copy` received.
    pub fn decode_and_copy(
        &mut self,
        chunk: &mut &[u8],
        copy: &mut dyn FnMut(&[u8]),
    ) -> Option<Result<Message<'_>, Fault<'_>>> {
        self.advance(chunk, None, copy).then(|| self.decoder.item())
    }

    /// Like [`decode`](Self::decode), but hands long values to `spill`, so that an event may be
    /// longer than the buffer.
    pub fn decode_with(
        &mut self,
        chunk: &mut &[u8],
        spill: &mut dyn Spill,
    ) -> Option<Result<Message<'_>, Fault<'_>>> {
        self.advance(chunk, Some(spill), &mut |_| {}).then(|| self.decoder.item())
    }

    /// Ends the stream, and reports an event that lacks its closing blank line as cut off. The
    /// decoder is then ready for the stream's resumption, and remembers the id and the delay.
    pub fn finish(&mut self) -> Option<Fault<'_>> {
        self.end_stream(None)
    }

    /// Like [`finish`](Self::finish), for a decoder that was driven with
    /// [`decode_with`](Self::decode_with).
    pub fn finish_with(&mut self, spill: &mut dyn Spill) -> Option<Fault<'_>> {
        self.end_stream(Some(spill))
    }

    /// The value for `Last-Event-ID`: the newest id among the events that have ended. Fails if
    /// that id was over the limit, or would not be safe in a header.
    pub fn last_event_id(&self) -> Result<Option<&str>> {
        let unusable = error!(InvalidValue, "the event id is too long, or not printable ASCII");
        let id = self.last_id.head(self.last_id_length.ok_or(unusable)?);
        Ok(scan::text(id).filter(|id| !id.is_empty()))
    }

    /// How many milliseconds the server has asked its client to wait before it reconnects.
    pub fn retry_ms(&self) -> Option<u32> {
        self.retry
    }

    /// Takes bytes until an event that gives an item ends, and says whether one did.
    fn advance<'o>(
        &mut self,
        chunk: &mut &[u8],
        spill: Option<&'o mut dyn Spill>,
        copy: &'o mut dyn FnMut(&[u8]),
    ) -> bool {
        let outlets = &mut Outlets { spill, copy };
        while let Some(&byte) = chunk.first() {
            let follows_carriage_return = self.is_after_carriage_return;
            self.is_after_carriage_return = byte == b'\r';
            let taken = chunk.head(match self.place {
                Place::Value(_) => line_length(chunk).max(1),
                _ => 1,
            });
            *chunk = chunk.after(taken.len());
            match (byte, self.place) {
                (b'\n', _) if follows_carriage_return => {}
                (b'\r' | b'\n', _) => {
                    if self.end_line(outlets) {
                        return true;
                    }
                }
                (b':', Place::Name) => {
                    self.place = Place::Colon(self.begin_value(outlets));
                }
                (_, Place::Name) => _ = self.word.push(byte),
                (b' ', Place::Colon(field)) => self.place = Place::Value(field),
                (_, Place::Colon(field) | Place::Value(field)) => {
                    self.place = Place::Value(field);
                    self.take_value(field, taken, outlets);
                }
            }
        }
        false
    }

    fn name(&self) -> &[u8] {
        self.word.strip_prefix(BYTE_ORDER_MARK).filter(|_| self.is_first_line).unwrap_or(&self.word)
    }

    fn begin_value(&mut self, outlets: &mut Outlets<'_>) -> Field {
        let field = match self.name() {
            b"data" => Field::Data,
            b"id" => Field::Id,
            b"event" => Field::Event,
            b"retry" => Field::Retry,
            _ => Field::Other,
        };
        self.word.clear();
        match field {
            // The standard joins data with a line feed. JSON treats a carriage return just the
            // same, between tokens and inside them, and it does not end the decoder's line.
            Field::Data if self.has_data => _ = self.take_data(b"\r", outlets),
            Field::Data => self.has_data = true,
            Field::Id => self.next_id_length = Some(Some(0)),
            Field::Retry => self.next_retry = Some(0),
            Field::Event | Field::Other => {}
        }
        field
    }

    fn take_value(&mut self, field: Field, part: &[u8], outlets: &mut Outlets<'_>) {
        match field {
            Field::Data => _ = self.take_data(part, outlets),
            Field::Id => {
                let is_printable = part.iter().all(|byte| matches!(byte, b' '..=b'~'));
                let length = self.next_id_length.flatten().filter(|&length| {
                    is_printable && self.next_id.after_mut(length).fill_from(part) == part.len()
                });
                self.next_id_length = Some(length.map(|length| length + part.len()));
            }
            Field::Event | Field::Retry => {
                for &byte in part {
                    _ = self.word.push(byte);
                    self.next_retry = self.next_retry.filter(|_| byte.is_ascii_digit()).map(|it| {
                        it.saturating_mul(10).saturating_add(u32::from(byte.wrapping_sub(b'0')))
                    });
                }
            }
            Field::Other => {}
        }
    }

    fn take_data(&mut self, mut part: &[u8], outlets: &mut Outlets<'_>) -> bool {
        (outlets.copy)(part);
        self.decoder.advance(&mut part, outlets.spill())
    }

    /// Says whether the line ended an event that gives an item.
    fn end_line(&mut self, outlets: &mut Outlets<'_>) -> bool {
        let field = match self.place {
            Place::Name if self.name().is_empty() => None,
            Place::Name => Some(self.begin_value(outlets)),
            Place::Colon(field) | Place::Value(field) => Some(field),
        };
        match field {
            Some(Field::Event) => self.is_message = matches!(&*self.word, b"" | b"message"),
            Some(Field::Retry) if !self.word.is_empty() => {
                self.retry = self.next_retry.or(self.retry);
            }
            _ => {}
        }
        self.word.clear();
        (self.place, self.is_first_line) = (Place::Name, false);
        field.is_none() && self.end_event(outlets)
    }

    fn end_event(&mut self, outlets: &mut Outlets<'_>) -> bool {
        if let Some(length) = self.next_id_length.take() {
            core::mem::swap(&mut self.last_id, &mut self.next_id);
            self.last_id_length = length;
        }
        self.has_data = false;
        if core::mem::replace(&mut self.is_message, true) {
            return self.take_data(b"\n", outlets);
        }
        (outlets.copy)(b"\n");
        self.decoder.break_off(outlets.spill());
        false
    }

    fn end_stream(&mut self, spill: Option<&mut dyn Spill>) -> Option<Fault<'_>> {
        self.word.clear();
        (self.place, self.next_id_length, self.has_data) = (Place::Name, None, false);
        (self.is_first_line, self.is_after_carriage_return) = (true, false);
        let was_message = core::mem::replace(&mut self.is_message, true);
        let fault = (self.decoder.break_off(spill) && was_message).then(|| self.decoder.item())?;
        fault.err().map(|fault| Fault { kind: FaultKind::CutOff, offset: fault.length, ..fault })
    }
}

/// Where an event's data goes besides the buffer.
struct Outlets<'o> {
    spill: Option<&'o mut dyn Spill>,
    copy: &'o mut dyn FnMut(&[u8]),
}

impl Outlets<'_> {
    fn spill(&mut self) -> Option<&mut dyn Spill> {
        reborrow(&mut self.spill)
    }
}

/// How many bytes come before the first line break.
pub(super) fn line_length(bytes: &[u8]) -> usize {
    let end = if cfg!(feature = "small") {
        bytes.iter().position(|byte| matches!(byte, b'\r' | b'\n'))
    } else {
        memchr::memchr2(b'\r', b'\n', bytes)
    };
    end.unwrap_or(bytes.len())
}
