//! Keeps what must outlive its line until it has been sent.
//!
//! A client reads while it writes, so nothing that is being written may borrow from the decoder.

use core::ops::Range;

use super::ClientHandler;
use crate::bytes::Clamped;
use crate::error::{Error, Result};
use crate::json::{Value, Writer};
use crate::session::{Ask, AskId, InputRequired, Sequel};

/// What the next request of a call carries: a sequel's token, then the responses.
#[derive(Debug)]
pub(super) struct Carried<'b> {
    buffer: &'b mut [u8],
    sequel: Option<Sequel<'static>>,
    token: usize,
    responses: usize,
}

impl<'b> Carried<'b> {
    pub(super) fn new(buffer: &'b mut [u8]) -> Self {
        Self { buffer, sequel: None, token: 0, responses: 0 }
    }

    pub(super) fn clear(&mut self) {
        (self.sequel, self.token, self.responses) = (None, 0, 0);
    }

    pub(super) fn keep(&mut self, sequel: Sequel<'_>) -> Result {
        self.clear();
        let token = sequel.token().map_or(&[][..], Value::bytes);
        if self.buffer.fill_from(token) < token.len() {
            return Err(Error::overflow(token.len()));
        }
        (self.sequel, self.token) = (Some(sequel.with_token(None)), token.len());
        Ok(())
    }

    /// Keeps the sequel, and the handler's answer to each thing asked.
    pub(super) fn gather(
        &mut self,
        required: InputRequired<'_>,
        handler: &mut dyn ClientHandler,
    ) -> Result {
        self.keep(required.sequel())?;
        if required.asks().next().is_some() {
            let mut json = Writer::new(self.buffer.after_mut(self.token));
            json.set_revision(crate::mcp::Revision::NEWEST).begin_object();
            for (key, ask) in required.asks() {
                json.key(key).lend(|json| handler.answer(ask, json))?;
            }
            json.end();
            self.responses = json.finish()?.len();
        }
        Ok(())
    }

    pub(super) fn sequel(&self) -> Option<Sequel<'_>> {
        self.sequel.map(|sequel| sequel.with_token(self.value(0..self.token)))
    }

    pub(super) fn responses(&self) -> Option<Value<'_>> {
        self.value(self.token..self.token + self.responses)
    }

    fn value(&self, span: Range<usize>) -> Option<Value<'_>> {
        (!span.is_empty()).then(|| Value::stored(self.buffer.within(span)))
    }
}

/// A queue of results for the server's requests. Each follows its id and its length.
#[derive(Debug)]
pub(super) struct Answers<'b> {
    buffer: &'b mut [u8],
    length: usize,
}

const HEADER: usize = size_of::<u32>() + size_of::<usize>();

impl<'b> Answers<'b> {
    pub(super) fn new(buffer: &'b mut [u8]) -> Self {
        Self { buffer, length: 0 }
    }

    pub(super) fn push(
        &mut self,
        (id, ask): (AskId, Ask<'_>),
        dialect: u8,
        handler: &mut dyn ClientHandler,
    ) -> Result {
        let (header, body) = self.buffer.after_mut(self.length).halves_mut(HEADER);
        let mut json = Writer::new(body);
        json.dialect = dialect;
        json.lend(|json| handler.answer(ask, json))?;
        let length = json.finish()?.len();
        let count = header.fill_from(&id.get().to_ne_bytes());
        header.after_mut(count).fill_from(&length.to_ne_bytes());
        self.length += HEADER + length;
        Ok(())
    }

    /// The result at `offset`, and where its entry lies.
    pub(super) fn at(&self, offset: usize) -> Option<(AskId, Value<'_>, Range<usize>)> {
        let (id, rest) = self.buffer.within(offset..self.length).split_first_chunk()?;
        let (length, rest) = rest.split_first_chunk()?;
        let (id, length) = (AskId::new(u32::from_ne_bytes(*id)), usize::from_ne_bytes(*length));
        Some((id, Value::stored(rest.head(length)), offset..offset + HEADER + length))
    }

    pub(super) fn remove(&mut self, entry: Range<usize>) {
        self.buffer.shift(entry.end..self.length, entry.start);
        self.length -= entry.len();
    }
}
