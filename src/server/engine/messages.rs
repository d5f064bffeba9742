//! For links that frame messages themselves, such as WebSocket, MQTT, BLE and HTTP: whole messages
//! in, and on the way out, where each ends and which request it belongs to. And for a serial line:
//! where input was lost, and where a log may go.

use super::Server;
use crate::bytes::{Clamped, find};
use crate::error::{Error, Result};
use crate::json::Value;
use crate::rpc::Id;
use crate::server::input::Usage;
use crate::server::output::{Content, Line};

/// A part of one outgoing message, as [`Server::pending_fragment`] returns it.
#[derive(Clone, Copy, Debug)]
pub struct Fragment<'f> {
    bytes: &'f [u8],
    id: Option<Id<'f>>,
    is_first: bool,
    is_response: bool,
    is_abandoned: bool,
}

impl<'f> Fragment<'f> {
    /// The bytes, which are never empty. A message ends with a line feed, which JSON takes as
    /// white space.
    pub fn bytes(&self) -> &'f [u8] {
        self.bytes
    }

    /// Whether these bytes are the start of their message.
    pub fn is_first(&self) -> bool {
        self.is_first
    }

    /// Whether these bytes are the end of their message.
    pub fn is_last(&self) -> bool {
        self.bytes.last() == Some(&b'\n')
    }

    /// Whether the message is a response, or the array that answers a batch. Otherwise it is a
    /// notification, or a request of the server's.
    pub fn is_response(&self) -> bool {
        self.is_response
    }

    /// For a response, the id of the request that it answers. For another message, that of the
    /// request that caused it, where there is one: the call whose progress it reports, say, or the
    /// `subscriptions/listen` that asked for it.
    pub fn id(&self) -> Option<Id<'f>> {
        self.id
    }

    /// Whether these bytes end a message that could not be completed, and so is not valid JSON.
    /// Discard that message if the link allows it. Unless the request was cancelled, an error for
    /// it follows.
    pub fn is_abandoned(&self) -> bool {
        self.is_abandoned
    }
}

/// Whole messages. Use these in place of [`feed`](Server::feed), [`pending`](Server::pending) and
/// [`sent`](Server::sent).
impl<S> Server<'_, S> {
    /// Takes one whole message, which may be printed over several lines, or the last part of one.
    ///
    /// While the request before it is still being dealt with, this is
    /// [`Busy`](crate::ErrorKind::Busy) and takes nothing: send what is pending, and try again.
    pub fn receive(&mut self, message: &[u8]) -> Result {
        self.receive_part(message)?;
        self.feed(b"\n");
        Ok(())
    }

    /// Takes a part of a message that is too long to hold at once. Give its last part, which may be
    /// empty, to [`receive`](Self::receive). Only the first part of a message can fail with
    /// [`Busy`](crate::ErrorKind::Busy).
    pub fn receive_part(&mut self, part: &[u8]) -> Result {
        let output = &self.core.output;
        // The id of what is pending may still lie in the line buffer.
        let needs_line = output.encoder.has_pending() && output.message.has_long_id();
        if self.input.usage != Usage::Receiving || needs_line {
            return Err(Error::busy());
        }
        let mut rest = part;
        while let Some(length) = find(b'\n', rest) {
            self.feed(rest.head(length));
            // JSON treats a carriage return as it does a line feed, and the decoder does not.
            self.feed(b"\r");
            rest = rest.after(length + 1);
        }
        self.feed(rest);
        Ok(())
    }

    /// The bytes to send next, as far as they belong to one message, and what is known of that
    /// message. Handlers and readers run here. `None` means that there is nothing to send for now.
    pub fn pending_fragment(&mut self) -> Option<Fragment<'_>> {
        self.pending();
        let (output, state) = (&mut self.core.output, &self.core.state);
        let pending = output.encoder.pending();
        let bytes = pending.head(find(b'\n', pending).map_or(pending.len(), |end| end + 1));
        let is_first = output.line == Line::None;
        if bytes.is_empty() {
            return None;
        }
        let line = if is_first { output.kind_of_line(bytes) } else { output.line };
        output.offered_line = line;

        let message = &output.message;
        let id = match message.content {
            _ if matches!(line, Line::Batch | Line::Unprompted) => &[],
            Content::Progress { slot } | Content::InputRequest { slot, .. } => {
                state.session.calls.slots().nth(slot).map_or(&[][..], |slot| slot.id.text())
            }
            _ => message.id(self.input.decoder.kept()),
        };
        Some(Fragment {
            bytes,
            id: Value::parse(id).ok().and_then(Id::of),
            is_first,
            is_response: matches!(line, Line::Response | Line::Batch),
            is_abandoned: output.encoder.is_abandoned_after(bytes.len()),
        })
    }

    /// Reports that the first `count` bytes of the last
    /// [`pending_fragment`](Self::pending_fragment) have been sent.
    pub fn fragment_sent(&mut self, count: usize) {
        let output = &mut self.core.output;
        let pending = output.encoder.pending().head(count);
        let count = find(b'\n', pending).map_or(pending.len(), |end| end + 1);
        if let Some(&last) = pending.head(count).last() {
            let (line, has_ended) = (output.offered_line, last == b'\n');
            output.line = if has_ended { Line::None } else { line };
            if has_ended && line == Line::Unprompted {
                output.unprompted = output.unprompted.saturating_sub(1);
            }
        }
        output.encoder.sent(count);
    }
}

/// A serial line.
impl<S> Server<'_, S> {
    /// Reports that input was lost after the bytes that [`feed`](Self::feed) has taken, as when a
    /// UART overruns. The line in which the loss falls is never run, and gets an error if its id is
    /// known.
    ///
    /// While `feed` would take no bytes, this fails with [`Busy`](crate::ErrorKind::Busy). Then
    /// call it again before you give the server any more input.
    pub fn input_lost(&mut self) -> Result {
        if self.input.usage != Usage::Receiving {
            return Err(Error::busy());
        }
        self.input.decoder.input_lost();
        Ok(())
    }

    /// Whether every message that has begun to be sent has also ended, so that you can send a line
    /// of your own, such as a log, on the same link. Ask after [`sent`](Self::sent) and before the
    /// next [`pending`](Self::pending). Send all of your line, with its line feed, before any more
    /// of the server's bytes.
    pub fn is_between_lines(&self) -> bool {
        self.core.output.encoder.is_between_lines()
    }
}
