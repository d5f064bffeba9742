//! A thread for each direction of a link, so that the client waits for both at once, with a
//! timeout, and goes on reading while a write is blocked.

use std::io::{self, ErrorKind, Read, Write};
use std::sync::mpsc::{self, Receiver, Sender, SyncSender};
use std::time::{Duration, Instant};
use std::vec::Vec;
use std::{thread, vec};

use super::Link;
use crate::bytes::Clamped;

const CHUNK: usize = 64 << 10;
/// How many chunks the reader may be ahead of the client.
const READ_AHEAD: usize = 4;
/// How long a reply may still take once the server has stopped reading.
const AFTER_WRITE_ERROR: Duration = Duration::from_secs(1);

enum Notice {
    Read(Vec<u8>),
    Ended(Option<io::Error>),
    Written(io::Result<()>),
}

#[derive(Debug)]
pub(super) struct Threads {
    notices: Receiver<Notice>,
    output: Sender<Vec<u8>>,
    /// How many pieces of output the writer has not finished.
    unwritten: usize,
    input: Vec<u8>,
    used: usize,
    has_ended: bool,
    write_failed_at: Option<Instant>,
    pub(super) error: Option<io::Error>,
}

impl Threads {
    pub(super) fn start(link: Link) -> io::Result<Self> {
        let (notify, notices) = mpsc::sync_channel(READ_AHEAD);
        let (output, pieces) = mpsc::channel();
        let (Link { mut reader, mut writer }, notify_too) = (link, notify.clone());
        let named = |name: &str| thread::Builder::new().name(name.into());
        named("mcpline reader").spawn(move || read(&mut reader, &notify))?;
        named("mcpline writer").spawn(move || write(&mut writer, &pieces, &notify_too))?;
        Ok(Self {
            notices,
            output,
            unwritten: 0,
            input: Vec::new(),
            used: 0,
            has_ended: false,
            write_failed_at: None,
            error: None,
        })
    }

    /// Hands the writer as much as it should hold, and says how much that was.
    pub(super) fn send(&mut self, pending: &[u8]) -> usize {
        // One piece is made ready while the other is written.
        if pending.is_empty() || self.unwritten >= 2 {
            return 0;
        }
        self.unwritten += usize::from(self.output.send(pending.to_vec()).is_ok());
        pending.len()
    }

    /// The input that has not been used.
    pub(super) fn input(&self) -> &[u8] {
        self.input.after(self.used)
    }

    pub(super) fn leave_input(&mut self, count: usize) {
        self.used = self.input.len() - count;
    }

    /// Waits for something to happen, once the input is used up. Says whether the input has ended.
    pub(super) fn wait(&mut self, limit: Duration) -> bool {
        match self.notices.recv_timeout(limit) {
            Ok(Notice::Read(bytes)) => (self.input, self.used) = (bytes, 0),
            Ok(Notice::Ended(error)) => {
                (self.has_ended, self.error) = (true, error.or(self.error.take()));
            }
            Ok(Notice::Written(Ok(()))) => self.unwritten -= 1,
            Ok(Notice::Written(Err(error))) => {
                (self.unwritten, self.write_failed_at) = (0, Some(Instant::now()));
                self.error.get_or_insert(error);
            }
            Err(error) => self.has_ended |= error == mpsc::RecvTimeoutError::Disconnected,
        }
        self.has_ended |= self.input().is_empty()
            && self.write_failed_at.is_some_and(|it| it.elapsed() > AFTER_WRITE_ERROR);
        self.has_ended
    }

    /// Gives the last of the output, such as a cancellation, a moment to go out.
    pub(super) fn finish(mut self, pending: &[u8], limit: Duration) {
        let start = Instant::now();
        self.unwritten +=
            usize::from(!pending.is_empty() && self.output.send(pending.to_vec()).is_ok());
        while self.unwritten > 0 && start.elapsed() < limit && !self.wait(limit / 8) {}
    }
}

fn is_transient(error: &io::Error) -> bool {
    if error.kind() == ErrorKind::WouldBlock {
        thread::sleep(Duration::from_millis(1));
    }
    matches!(error.kind(), ErrorKind::Interrupted | ErrorKind::TimedOut | ErrorKind::WouldBlock)
}

fn read(reader: &mut dyn Read, notify: &SyncSender<Notice>) {
    let mut buffer = vec![0; CHUNK];
    let error = loop {
        let count = match reader.read(&mut buffer) {
            Ok(0) => break None,
            Ok(count) => count,
            // The empty notice finds out whether the client is still there.
            Err(error) if is_transient(&error) => 0,
            Err(error) => break Some(error),
        };
        if notify.send(Notice::Read(buffer.head(count).to_vec())).is_err() {
            return;
        }
    };
    _ = notify.send(Notice::Ended(error));
}

fn write(writer: &mut dyn Write, pieces: &Receiver<Vec<u8>>, notify: &SyncSender<Notice>) {
    for piece in pieces {
        let outcome = write_all(writer, &piece);
        let has_failed = outcome.is_err();
        if notify.send(Notice::Written(outcome)).is_err() || has_failed {
            return;
        }
    }
}

fn write_all(writer: &mut dyn Write, mut bytes: &[u8]) -> io::Result<()> {
    while !bytes.is_empty() {
        match writer.write(bytes) {
            Ok(0) => return Err(ErrorKind::WriteZero.into()),
            Ok(count) => bytes = bytes.after(count),
            Err(error) if is_transient(&error) => {}
            Err(error) => return Err(error),
        }
    }
    writer.flush().or_else(|error| if is_transient(&error) { Ok(()) } else { Err(error) })
}
