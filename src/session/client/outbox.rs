//! Writes one message at a time, in as many steps as the encoder's room makes necessary.
//!
//! Nothing of a message is kept but a position: its author passes it again until it is done.

use super::initialize::Owed;
use super::{AskId, CallId};
use crate::error::{ErrorKind, Result, error};
use crate::frame::{Cursor, Encoder, Flow, Halves, Source};
use crate::json::{ToJson, Writer};
use crate::mcp::LogLevel;

/// Whose message is being written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Author {
    Opening(Owed),
    /// A request, with the log level that it began with.
    Call(CallId, Option<LogLevel>),
    Cancellation(CallId),
    /// The session's own response to a request of the server's.
    Reply(AskId),
    /// The application's.
    Answer(AskId),
    ArrayEnd,
}

#[derive(Debug, Default)]
pub(super) struct Outbox {
    author: Option<Author>,
    cursor: Cursor,
    /// The batch whose array of responses is open, with at least one item in it.
    array: Option<u32>,
}

impl Outbox {
    pub(super) fn author(&self) -> Option<Author> {
        self.author
    }

    pub(super) fn array(&self) -> Option<u32> {
        self.array
    }

    /// Writes more of a message that is a line of its own.
    pub(super) fn write(
        &mut self,
        author: Author,
        message: &dyn ToJson,
        source: Option<&mut dyn Source>,
        encoder: &mut Encoder<'_>,
    ) -> Result<Flow> {
        if self.array.is_some() {
            return Ok(Flow::More);
        }
        if self.author.is_none() && source.is_none() {
            match encoder.write(message) {
                Ok(()) => return Ok(Flow::Done),
                Err(error) if error.kind() == ErrorKind::Busy => return Ok(Flow::More),
                Err(error) if error.kind() == ErrorKind::Overflow => {}
                Err(error) => return Err(error),
            }
        }
        let flow = self.advance(author, (b"", Some(message), b"\n"), source, encoder)?;
        if flow == Flow::Done {
            encoder.close_line();
        }
        Ok(flow)
    }

    /// Writes more of a response, which belongs in the array of `batch` if there is one.
    pub(super) fn respond(
        &mut self,
        author: Author,
        message: &dyn ToJson,
        batch: Option<u32>,
        encoder: &mut Encoder<'_>,
    ) -> Result<Flow> {
        let separator = match self.array {
            _ if batch.is_none() => return self.write(author, message, None, encoder),
            None => b"[",
            open if open == batch => b",",
            Some(_) => return Ok(Flow::More),
        };
        if self.author.is_none() {
            // An item that failed midway would take the others with it.
            let mut trial = Writer::new(&mut []);
            trial.put_value(message, 1);
            if let Some(error) = trial.fitted().err().filter(|it| it.needed().is_none()) {
                return Err(error);
            }
        }
        let flow = self.advance(author, (separator, Some(message), b""), None, encoder)?;
        if flow == Flow::Done {
            self.array = batch;
        }
        Ok(flow)
    }

    pub(super) fn end_array(&mut self, encoder: &mut Encoder<'_>) -> Result<Flow> {
        let flow = self.advance(Author::ArrayEnd, (b"]", None, b"\n"), None, encoder)?;
        if flow == Flow::Done {
            encoder.close_line();
            self.array = None;
        }
        Ok(flow)
    }

    /// Gives up the open line, if it is the outbox's.
    pub(super) fn abandon(&mut self, encoder: &mut Encoder<'_>) {
        if self.author.take().is_some() | self.array.take().is_some() {
            encoder.abandon();
        }
    }

    fn advance(
        &mut self,
        author: Author,
        (before, message, after): (&[u8], Option<&dyn ToJson>, &[u8]),
        source: Option<&mut dyn Source>,
        encoder: &mut Encoder<'_>,
    ) -> Result<Flow> {
        if self.author.is_none() {
            if self.array.is_none() {
                if !encoder.is_idle() {
                    return Ok(Flow::More);
                }
                encoder.open_line()?;
            }
            (self.author, self.cursor) = (Some(author), Cursor::default());
        }
        if self.author != Some(author) {
            return Ok(Flow::More);
        }
        let dialect = encoder.dialect;
        let render = |json: &mut Writer<'_>| {
            json.dialect = dialect;
            json.put(before);
            message.inspect(|message| json.put_value(*message, 0));
            json.put(after);
        };
        let mut absent = |_: &mut [u8]| Err(error!(Misuse, "a streamed string needs a source"));
        let flow = match source {
            _ if encoder.is_idle() => Err(error!(Stale, "the encoder has dropped the line")),
            Some(source) => encoder.pump(&mut self.cursor, &mut Halves(render, source)),
            None => encoder.pump(&mut self.cursor, &mut Halves(render, &mut absent)),
        };
        match flow {
            Ok(Flow::Done) => self.author = None,
            Ok(_) => {}
            Err(_) => self.abandon(encoder),
        }
        flow
    }
}
