//! A thread for each direction of a link, so that the client waits for both at once, with a
//! timeout, and goes on reading while a write is blocked.

use std::io::{self, ErrorKind, Read, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, Receiver, Sender, SyncSender};
use std::time::{Duration, Instant};
use std::vec::Vec;
use std::{thread, vec};

use super::Link;
use crate::bytes::Clamped;

const CHUNK: usize = 64 << 10;
/// How many chunks the reader may be ahead of the client.
const READ_AHEAD: usize = 4;
/// How many pieces the writer may hold: one is made ready while the other is written.
const WRITE_AHEAD: usize = 2;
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
    /// How many pieces of output the writer has not finished. It counts them off itself, because
    /// between calls nothing takes its notices.
    unwritten: Arc<AtomicUsize>,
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
        let unwritten = Arc::new(AtomicUsize::new(0));
        let count = unwritten.clone();
        let named = |name: &str| thread::Builder::new().name(name.into());
        named("mcpline reader").spawn(move || read(&mut reader, &notify))?;
        named("mcpline writer").spawn(move || write(&mut writer, &pieces, &count, &notify_too))?;
        Ok(Self {
            notices,
            output,
            unwritten,
            input: Vec::new(),
            used: 0,
            has_ended: false,
            write_failed_at: None,
            error: None,
        })
    }

    /// Hands the writer as much as it should hold, and says how much that was.
    pub(super) fn send(&mut self, pending: &[u8]) -> usize {
        self.send_within(WRITE_AHEAD, pending)
    }

    /// [`send`](Self::send), for the end of a call. What it leaves, such as a cancellation, would
    /// wait for the next call, so the writer takes one more piece.
    pub(super) fn send_last(&mut self, pending: &[u8]) -> usize {
        self.send_within(WRITE_AHEAD + 1, pending)
    }

    fn send_within(&mut self, limit: usize, pending: &[u8]) -> usize {
        if pending.is_empty() || self.unwritten() >= limit {
            return 0;
        }
        self.unwritten.fetch_add(1, Ordering::SeqCst);
        // A writer that has gone has said why.
        _ = self.output.send(pending.to_vec());
        pending.len()
    }

    fn unwritten(&self) -> usize {
        if self.write_failed_at.is_some() { 0 } else { self.unwritten.load(Ordering::SeqCst) }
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
            Ok(Notice::Written(Ok(()))) => {}
            Ok(Notice::Written(Err(error))) => {
                self.write_failed_at = Some(Instant::now());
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
        self.send_within(usize::MAX, pending);
        while self.unwritten() > 0 && start.elapsed() < limit && !self.wait(limit / 8) {}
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

fn write(
    writer: &mut dyn Write,
    pieces: &Receiver<Vec<u8>>,
    unwritten: &AtomicUsize,
    notify: &SyncSender<Notice>,
) {
    for piece in pieces {
        if let Err(error) = write_all(writer, &piece) {
            _ = notify.send(Notice::Written(Err(error)));
            return;
        }
        unwritten.fetch_sub(1, Ordering::SeqCst);
        // This only wakes the client, as any notice that fills the channel does too.
        if let Err(mpsc::TrySendError::Disconnected(_)) = notify.try_send(Notice::Written(Ok(()))) {
            return;
        }
    }
}

pub(super) fn write_all(writer: &mut dyn Write, mut bytes: &[u8]) -> io::Result<()> {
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

#[cfg(test)]
mod tests {
    use super::*;

    /// Each write waits until the test takes it.
    struct Handover(SyncSender<Vec<u8>>);

    impl Write for Handover {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            self.0.send(bytes.to_vec()).map(|()| bytes.len()).map_err(io::Error::other)
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }

    /// A link whose input never ends, so that the notices are soon full.
    fn flooded() -> (Threads, impl Fn() -> Vec<u8>) {
        let (give, written) = mpsc::sync_channel(0);
        let threads = Threads::start(Link::new(io::repeat(b'\n'), Handover(give))).unwrap();
        (threads, move || written.recv_timeout(Duration::from_secs(60)).unwrap())
    }

    #[test]
    fn output_goes_on_while_nothing_takes_the_notices() {
        let (mut threads, written) = flooded();
        for byte in 0..20 {
            assert_eq!(threads.send(&[byte]), 1);
            assert_eq!(written(), [byte]);
        }
    }

    #[test]
    fn the_last_piece_of_a_call_queues_behind_a_blocked_write() {
        let (mut threads, written) = flooded();
        assert_eq!([b"a", b"b", b"c"].map(|piece| threads.send(piece)), [1, 1, 0]);
        assert_eq!([b"c", b"d"].map(|piece| threads.send_last(piece)), [1, 0]);
        assert_eq!([written(), written(), written()], [b"a", b"b", b"c"]);
    }
}
