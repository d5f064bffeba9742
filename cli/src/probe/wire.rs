//! A connection that sends bytes exactly as they are given, and receives lines.
//!
//! Threads do the reading and the writing, so a server that stops doing either blocks nothing.

use std::collections::VecDeque;
use std::io::{self, PipeReader, Read, Write};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender, SyncSender};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};
use std::{iter, mem};

use super::http::{self, InputSchemas};
use crate::exit::Result;
use crate::link::{Guard, Link, Target};
use crate::size::Size;

/// The longest line that is read.
pub const LONGEST: Size = Size(64 << 20);
/// The pause between pieces, in which a server can read one without the next.
const PAUSE: Duration = Duration::from_millis(1);
/// How many bytes of one line count as a sign of life.
const STRIDE: usize = 512;
/// How much of a child's standard error is kept.
const TAIL: usize = 16 << 10;

pub enum Event {
    /// A line from the server, without its line feed.
    Line(Vec<u8>),
    /// An HTTP server gave `request` a status that is no success.
    Refused { request: Vec<u8>, status: u16, body: Vec<u8> },
    /// More of a long line has gone out.
    Moved,
    /// More of a long line has come in.
    Growing,
    /// A line is longer than [`LONGEST`]. Nothing more is read.
    Overlong,
    /// The server's output has ended, with the cause if the link knows one.
    Ended(Option<String>),
}

/// What is to be written in one go, and whether to pause first.
pub struct Piece {
    pub bytes: Vec<u8>,
    pub follows_pause: bool,
}

/// Dropping it kills a child.
pub struct Wire {
    pieces: Sender<Piece>,
    events: Receiver<Event>,
    guard: Option<Box<dyn Guard>>,
    stderr: Option<Stderr>,
}

impl Wire {
    pub fn open(target: &Target, schemas: InputSchemas) -> Result<Self> {
        let ((pieces, queue), (report, events)) = (mpsc::channel(), mpsc::sync_channel(256));
        if let Some(url) = &target.url {
            let guard = http::open(url, &target.headers, schemas, queue, report)?;
            return Ok(Self { pieces, events, guard: Some(guard), stderr: None });
        }
        let (mut target, mut stderr) = (target.clone(), None);
        if !target.command.is_empty() {
            let (reader, writer) = io::pipe()?;
            target.launch.stderr = Some(writer.into());
            stderr = Some(Stderr::follow(reader));
        }
        let Link { reader, writer, guard } = target.open(LONGEST)?;
        let written = report.clone();
        thread::spawn(move || write_pieces(writer, &queue, &written));
        thread::spawn(move || read_lines(reader, &report));
        Ok(Self { pieces, events, guard: Some(guard), stderr })
    }

    /// If the server has gone, that shows as an event.
    pub fn send(&self, bytes: Vec<u8>, follows_pause: bool) {
        _ = self.pieces.send(Piece { bytes, follows_pause });
    }

    pub fn receive(&self, wait: Duration) -> Option<Event> {
        match self.events.recv_timeout(wait) {
            Ok(event) => Some(event),
            Err(RecvTimeoutError::Disconnected) => Some(Event::Ended(None)),
            Err(RecvTimeoutError::Timeout) => None,
        }
    }

    /// Once the output has ended: what became of the server, as in "exited with status 1".
    pub fn fate(&mut self) -> String {
        self.guard.as_mut().map(|guard| guard.fate()).unwrap_or_default()
    }

    /// What a child has written to its standard error since the last call. If it `has_ended`, this
    /// waits for the last of that.
    pub fn take_stderr(&mut self, has_ended: bool) -> String {
        if has_ended {
            // The guard holds a copy of the pipe.
            self.disconnect();
        }
        let Some(stderr) = &self.stderr else { return String::new() };
        if has_ended {
            let start = Instant::now();
            while !stderr.thread.is_finished() && start.elapsed() < Duration::from_secs(2) {
                thread::sleep(PAUSE);
            }
        }
        let tail = mem::take(&mut *stderr.tail.lock().unwrap_or_else(PoisonError::into_inner));
        String::from_utf8_lossy(&Vec::from(tail)).into()
    }

    pub fn disconnect(&mut self) {
        self.guard.take().iter_mut().for_each(|guard| guard.kill());
    }

    /// Lets a child end in its own time, as a host would.
    pub fn close(mut self) {
        self.guard = None;
    }
}

impl Drop for Wire {
    fn drop(&mut self) {
        self.disconnect();
    }
}

fn write_pieces(mut writer: impl Write, queue: &Receiver<Piece>, report: &SyncSender<Event>) {
    for Piece { bytes, follows_pause } in queue {
        if follows_pause {
            thread::sleep(PAUSE);
        }
        for part in bytes.chunks(64 << 10) {
            if writer.write_all(part).is_err() {
                return;
            }
            if follows_pause || bytes.len() > STRIDE {
                _ = report.try_send(Event::Moved);
            }
        }
    }
}

fn read_lines(mut reader: impl Read, report: &SyncSender<Event>) {
    let (mut buffer, mut line) = (vec![0; 64 << 10], Vec::new());
    let cause = loop {
        let count = match reader.read(&mut buffer) {
            Ok(0) => break None,
            Ok(count) => count,
            // A serial port gives up on each read after a moment.
            Err(error)
                if matches!(error.kind(), io::ErrorKind::Interrupted | io::ErrorKind::TimedOut) =>
            {
                continue;
            }
            Err(error) => break Some(format!("broke the connection: {error}")),
        };
        for part in buffer[..count].split_inclusive(|&byte| byte == b'\n') {
            let strides = line.len() / STRIDE;
            line.extend_from_slice(part);
            let event = match line.pop_if(|byte| *byte == b'\n') {
                Some(_) => Event::Line(mem::take(&mut line)),
                None if line.len() as u64 > LONGEST.0 => {
                    _ = report.send(Event::Overlong);
                    return;
                }
                None if line.len() / STRIDE > strides => Event::Growing,
                None => continue,
            };
            if report.send(event).is_err() {
                // Reading on lets a child that is being closed write its last lines.
                _ = io::copy(&mut reader, &mut io::sink());
                return;
            }
        }
    };
    let last = iter::once(line).filter(|line| !line.is_empty()).map(Event::Line);
    _ = last.chain([Event::Ended(cause)]).try_for_each(|event| report.send(event));
}

/// The end of what a child writes to its standard error.
struct Stderr {
    tail: Arc<Mutex<VecDeque<u8>>>,
    thread: JoinHandle<()>,
}

impl Stderr {
    fn follow(mut reader: PipeReader) -> Self {
        let tail = Arc::new(Mutex::new(VecDeque::new()));
        let shared = Arc::clone(&tail);
        let thread = thread::spawn(move || {
            let mut buffer = [0; 4096];
            while let Ok(count @ 1..) = reader.read(&mut buffer) {
                let mut tail = shared.lock().unwrap_or_else(PoisonError::into_inner);
                tail.extend(&buffer[..count]);
                let excess = tail.len().saturating_sub(TAIL);
                tail.drain(..excess);
            }
        });
        Self { tail, thread }
    }
}
