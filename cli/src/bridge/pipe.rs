//! Threads that turn blocking reads and writes into queues of lines.

use std::io::{ErrorKind, Read, Write};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, mpsc};
use std::thread;

use mcpline::frame::Decoder;
use mcpline::json::Syntax;
use mcpline::rpc::{Fault, FaultKind, Message, Shape, code};
use tokio::sync::mpsc::{Receiver, channel};

use crate::terminal;

/// One line that was read.
pub enum Line {
    Message(String),
    Bad(BadLine),
    /// A line feed alone.
    Empty,
}

/// A [`Fault`] that outlives its line.
pub struct BadLine {
    pub shape: Shape,
    /// The JSON of its id.
    pub id: Option<String>,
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
            id: fault.id().map(|id| id.to_string()),
            code: if kind.is_invalid_json() { code::PARSE_ERROR } else { code::INVALID_REQUEST },
            reason: fault.to_string(),
            shown: terminal::escape(&text[..text.len().min(SHOWN)]) + ellipsis,
            is_torn: stops_short && text.starts_with(br#"{"jsonrpc""#)
                || is_whole && ends_in_garbage,
        }
    }
}

/// The lines of `reader`, until it ends or fails. Reading pauses while they are not taken.
pub fn read_lines(mut reader: impl Read + Send + 'static, max_size: usize) -> Receiver<Line> {
    let (sender, receiver) = channel(8);
    let owned = |item: Result<Message<'_>, Fault<'_>>| match item {
        Ok(message) => Line::Message(message.as_value().as_json().into()),
        Err(fault) => Line::Bad(fault.into()),
    };
    thread::spawn(move || {
        let (mut buffer, mut chunk) = (vec![0; max_size], vec![0; 64 << 10]);
        let (mut decoder, mut is_at_start) = (Decoder::new(&mut buffer), true);
        loop {
            let count = match reader.read(&mut chunk) {
                Err(error) if error.kind() == ErrorKind::Interrupted => continue,
                Ok(0) | Err(_) => break,
                Ok(count) => count,
            };
            for mut part in chunk[..count].split_inclusive(|&byte| byte == b'\n') {
                let empty = (is_at_start && part == b"\n").then_some(Line::Empty);
                is_at_start = part.ends_with(b"\n");
                if let Some(line) = decoder.decode(&mut part).map(owned).or(empty) {
                    sender.blocking_send(line).ok()?;
                }
            }
        }
        sender.blocking_send(owned(decoder.finish()?)).ok()
    });
    receiver
}

/// Writes lines without ever blocking its caller. A failed write shows as the end of the reader.
pub struct LineWriter {
    lines: mpsc::Sender<(usize, String)>,
    progress: Arc<Progress>,
}

#[derive(Default)]
struct Progress {
    unsent: AtomicUsize,
    /// Lines of an earlier epoch are no longer wanted.
    epoch: AtomicUsize,
}

impl LineWriter {
    pub fn new(mut writer: impl Write + Send + 'static) -> Self {
        let (lines, queue) = mpsc::channel::<(usize, String)>();
        let progress = Arc::<Progress>::default();
        let shared = Arc::clone(&progress);
        thread::spawn(move || {
            for (epoch, line) in queue {
                if epoch == shared.epoch.load(Relaxed) {
                    _ = writer.write_all(line.as_bytes());
                }
                shared.unsent.fetch_sub(line.len(), Relaxed);
            }
        });
        Self { lines, progress }
    }

    pub fn write(&self, mut line: String) {
        line.push('\n');
        self.progress.unsent.fetch_add(line.len(), Relaxed);
        _ = self.lines.send((self.progress.epoch.load(Relaxed), line));
    }

    /// The bytes that wait to be written.
    pub fn unsent(&self) -> usize {
        self.progress.unsent.load(Relaxed)
    }

    /// Drops the lines that wait, and ends whatever part of one the peer holds.
    pub fn start_afresh(&self) {
        self.progress.epoch.fetch_add(1, Relaxed);
        self.write(String::new());
    }
}
