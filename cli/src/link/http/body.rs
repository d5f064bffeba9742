//! Reads the messages in an answer's body, in either form and in bounded memory.

use std::io::{self, Seek, Write};
use std::mem;

use http_body_util::BodyExt;
use hyper::Response;
use hyper::body::Incoming;
use mcpline::frame::{Decoder, EventDecoder};
use mcpline::http::{self, Format};
use mcpline::rpc::{Fault, Message};
use tempfile::SpooledTempFile;

use crate::size::Size;

/// A longer message waits in a file until it has ended, and is passed on unread.
const HELD: usize = 2 << 20;
const LONGEST_EVENT_ID: usize = 1024;

pub enum Item<'a> {
    Message(Message<'a>),
    /// A line that is bad or only long, and all of its text.
    Unread(Fault<'a>, SpooledTempFile),
}

/// Takes an item, and says whether it was the last that is wanted.
pub type Take<'t> = &'t mut dyn FnMut(Item<'_>) -> bool;

pub enum Ending {
    Satisfied,
    /// The body ended first, or its connection broke.
    Broken(String),
}

pub fn format_of(response: &Response<Incoming>) -> Option<Format> {
    http::body_format(&response.headers().iter().collect::<Vec<_>>().as_slice())
}

/// The memory of the decoders.
pub struct Buffers(Vec<u8>);

impl Buffers {
    pub fn new() -> Self {
        Self(vec![0; HELD + 2 * LONGEST_EVENT_ID])
    }

    pub fn events(&mut self) -> EventDecoder<'_> {
        let (data, ids) = self.0.split_at_mut(HELD);
        EventDecoder::new(data, ids)
    }
}

pub async fn read_json(mut body: Incoming, limit: Size, take: Take<'_>) -> io::Result<Ending> {
    let mut buffers = Buffers::new();
    let (mut decoder, mut copy) = (Decoder::new(&mut buffers.0), Copy::new(limit));
    while let Some(frame) = body.frame().await {
        let mut chunk = Vec::from(frame.map_err(io::Error::other)?.into_data().unwrap_or_default());
        // To JSON a carriage return is the same, and it does not end the line.
        chunk.iter_mut().filter(|byte| **byte == b'\n').for_each(|byte| *byte = b'\r');
        copy.append(&chunk)?;
        decoder.decode(&mut &chunk[..]);
    }
    Ok(match decoder.finish().map(|item| copy.item(item)).transpose()?.is_some_and(take) {
        true => Ending::Satisfied,
        false => Ending::Broken("the answer holds no response to the request".into()),
    })
}

pub async fn read_events(
    mut body: Incoming,
    decoder: &mut EventDecoder<'_>,
    limit: Size,
    take: Take<'_>,
) -> io::Result<Ending> {
    let (mut current, mut ended) = (Copy::new(limit), Copy::new(limit));
    let cause = loop {
        let chunk = match body.frame().await {
            Some(Ok(frame)) => frame.into_data().unwrap_or_default(),
            Some(Err(error)) => break format!("the stream broke before the response: {error}"),
            None => break "the stream ended before the response".into(),
        };
        let mut rest = &chunk[..];
        while !rest.is_empty() {
            let mut outcome = Ok(());
            let item = decoder.decode_and_copy(&mut rest, &mut |data| match data {
                b"\n" => ended = mem::replace(&mut current, Copy::new(limit)),
                _ if outcome.is_ok() => outcome = current.append(data),
                _ => {}
            });
            outcome?;
            if item.map(|item| ended.item(item)).transpose()?.is_some_and(&mut *take) {
                return Ok(Ending::Satisfied);
            }
        }
    };
    // Half an event is dropped: resuming brings the whole of it.
    decoder.finish();
    Ok(Ending::Broken(cause))
}

/// The text of one message.
struct Copy {
    file: SpooledTempFile,
    length: u64,
    limit: Size,
}

impl Copy {
    fn new(limit: Size) -> Self {
        Self { file: SpooledTempFile::new(HELD), length: 0, limit }
    }

    fn append(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.length += bytes.len() as u64;
        if self.length > self.limit.0 {
            let reason =
                format!("a message is longer than {}; --max-size raises the limit", self.limit);
            return Err(io::Error::other(reason));
        }
        self.file.write_all(bytes)
    }

    fn item<'a>(&mut self, decoded: Result<Message<'a>, Fault<'a>>) -> io::Result<Item<'a>> {
        let mut file = mem::replace(self, Self::new(self.limit)).file;
        file.rewind()?;
        Ok(decoded.map_or_else(|fault| Item::Unread(fault, file), Item::Message))
    }
}
