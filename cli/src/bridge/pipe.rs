//! Threads that turn blocking reads and writes into queues, and the splitting of bytes into lines.

use std::io::{ErrorKind, Read, Write};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, mpsc};
use std::thread;

use mcpline::frame::Decoder;
use mcpline::json::Syntax;
use mcpline::rpc::{Fault, FaultKind, Message, OwnedId, OwnedMessage, Shape, code};
use tokio::sync::mpsc::{Receiver, channel};

use crate::terminal;

/// One line that was read.
pub enum Line {
    Message(OwnedMessage),
    Bad(BadLine),
    /// A line feed alone.
    Empty,
    /// News of a long line that has not ended yet.
    Unfinished(Unfinished),
}

pub struct Unfinished {
    /// The id of the call that it answers, if its start shows one that is a number.
    pub number: Option<u64>,
    /// The limit on a line, if it is past that already.
    pub passed_limit: Option<usize>,
}

/// What the bridge needs to know of a [`Fault`].
pub struct BadLine {
    pub shape: Shape,
    pub id: Option<OwnedId>,
    pub code: i64,
    pub reason: String,
    /// Its start, made harmless.
    pub shown: String,
    /// Whether it is what a restart leaves before its line feed: half a message, or no text.
    pub is_torn: bool,
}

impl From<Fault<'_>> for BadLine {
    fn from(fault: Fault<'_>) -> Self {
        const SHOWN: usize = 4096;
        let (kind, text) = (fault.kind(), fault.text().trim_ascii_end());
        let stops_short =
            matches!(kind, FaultKind::MultiLine | FaultKind::InvalidJson(Syntax::Unfinished));
        let is_whole = fault.text().len() == fault.length();
        let ends_in_garbage = text.ends_with(b"\0")
            || text.utf8_chunks().last().is_some_and(|chunk| !chunk.invalid().is_empty());
        let ellipsis = if text.len() > SHOWN { "…" } else { "" };
        Self {
            shape: fault.shape(),
            id: fault.id().map(OwnedId::from),
            code: if kind.is_invalid_json() { code::PARSE_ERROR } else { code::INVALID_REQUEST },
            reason: fault.to_string(),
            shown: terminal::escape(&text[..text.len().min(SHOWN)]) + ellipsis,
            is_torn: stops_short && text.starts_with(br#"{"jsonrpc""#)
                || is_whole && ends_in_garbage,
        }
    }
}

/// Splits bytes into lines.
pub struct Splitter<'b> {
    decoder: Decoder<'b>,
    limit: usize,
    /// The start and the length of the current line.
    start: Vec<u8>,
    length: usize,
}

impl<'b> Splitter<'b> {
    /// A line is reported as [`Unfinished`] from this length on.
    const LONG: usize = 64 << 10;
    const START: usize = 128;

    /// The buffer's length is the limit on a line.
    pub fn new(buffer: &'b mut [u8]) -> Self {
        Self { limit: buffer.len(), decoder: Decoder::new(buffer), start: Vec::new(), length: 0 }
    }

    pub fn split(&mut self, chunk: &[u8]) -> Vec<Line> {
        let mut lines = Vec::new();
        for mut part in chunk.split_inclusive(|&byte| byte == b'\n') {
            let empty = (self.length == 0 && part == b"\n").then_some(Line::Empty);
            if part.ends_with(b"\n") {
                self.start.clear();
                self.length = 0;
            } else {
                self.start.extend(part.iter().take(Self::START - self.start.len()));
                self.length = self.length.saturating_add(part.len());
            }
            lines.extend(self.decoder.decode(&mut part).map(owned).or(empty));
        }
        if self.length >= Self::LONG {
            let fault =
                Message::parse(&self.start).err().filter(|it| it.shape() == Shape::Response);
            let number = fault.and_then(|fault| fault.id()?.as_counter());
            let passed_limit = (self.length > self.limit).then_some(self.limit);
            lines.push(Line::Unfinished(Unfinished { number, passed_limit }));
        }
        lines
    }

    /// What the end of input makes of the last line.
    pub fn finish(&mut self) -> Option<Line> {
        self.decoder.finish().map(owned)
    }
}

fn owned(item: Result<Message<'_>, Fault<'_>>) -> Line {
    match item {
        Ok(message) => Line::Message(message.into()),
        Err(fault) => Line::Bad(fault.into()),
    }
}

/// Passes what `reader` gives to `take`, until either of them ends.
fn read_all(mut reader: impl Read, mut take: impl FnMut(&[u8]) -> Option<()>) -> Option<()> {
    let mut chunk = vec![0; 64 << 10];
    loop {
        match reader.read(&mut chunk) {
            Err(error) if matches!(error.kind(), ErrorKind::Interrupted | ErrorKind::TimedOut) => {}
            Ok(0) | Err(_) => return Some(()),
            Ok(count) => take(&chunk[..count])?,
        }
    }
}

/// The lines of `reader`, until it ends or fails. Reading pauses while they are not taken.
pub fn read_lines(reader: impl Read + Send + 'static, max_size: usize) -> Receiver<Line> {
    let (sender, receiver) = channel(8);
    thread::spawn(move || {
        let mut buffer = vec![0; max_size];
        let mut splitter = Splitter::new(&mut buffer);
        read_all(reader, |chunk| {
            splitter.split(chunk).into_iter().try_for_each(|it| sender.blocking_send(it).ok())
        })?;
        sender.blocking_send(splitter.finish()?).ok()
    });
    receiver
}

/// The bytes of `reader`, until it ends or fails. Reading pauses while they are not taken.
pub fn read_chunks(reader: impl Read + Send + 'static) -> Receiver<Vec<u8>> {
    let (sender, receiver) = channel(4);
    thread::spawn(move || read_all(reader, |chunk| sender.blocking_send(chunk.into()).ok()));
    receiver
}

/// Writes without ever blocking its caller. A failed write shows as the end of the reader.
pub struct ByteWriter {
    pieces: mpsc::Sender<(usize, Vec<u8>)>,
    progress: Arc<Progress>,
}

#[derive(Default)]
struct Progress {
    unsent: AtomicUsize,
    /// Pieces of an earlier epoch are no longer wanted.
    epoch: AtomicUsize,
}

impl ByteWriter {
    pub fn new(mut writer: impl Write + Send + 'static) -> Self {
        let (pieces, queue) = mpsc::channel::<(usize, Vec<u8>)>();
        let progress = Arc::<Progress>::default();
        let shared = Arc::clone(&progress);
        thread::spawn(move || {
            for (epoch, piece) in queue {
                if epoch == shared.epoch.load(Relaxed) {
                    _ = writer.write_all(&piece);
                }
                shared.unsent.fetch_sub(piece.capacity(), Relaxed);
            }
        });
        Self { pieces, progress }
    }

    pub fn write(&self, mut piece: Vec<u8>) {
        piece.shrink_to_fit();
        self.progress.unsent.fetch_add(piece.capacity(), Relaxed);
        _ = self.pieces.send((self.progress.epoch.load(Relaxed), piece));
    }

    /// The bytes that wait to be written.
    pub fn unsent(&self) -> usize {
        self.progress.unsent.load(Relaxed)
    }

    /// Drops the pieces whose writing has not begun.
    pub fn drop_unsent(&self) {
        self.progress.epoch.fetch_add(1, Relaxed);
    }
}
