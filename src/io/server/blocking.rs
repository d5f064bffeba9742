//! A server over `std::io`.

use std::io::{self, BufWriter, ErrorKind, Read, Write};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};
use std::vec::Vec;
use std::{format, thread, vec};

use crate::bytes::Clamped;
use crate::server::Server;

const CHUNK: usize = 1 << 16;
/// How long the work in flight may go on once the host has gone.
pub(in crate::io) const ORPHANED: Duration = Duration::from_secs(2);

/// Whether the program that started this one has closed both its standard input and its standard
/// output, so that no reply can reach it. It is always false but on Unix.
pub fn host_has_gone() -> bool {
    #[cfg(unix)]
    {
        use rustix::event::{PollFd, PollFlags, Timespec, poll};
        let (input, output) = (io::stdin(), io::stdout());
        let mut pipes = [PollFd::new(&input, PollFlags::IN), PollFd::new(&output, PollFlags::OUT)];
        poll(&mut pipes, Some(&Timespec::default())).is_ok()
            && pipes.iter().all(|pipe| pipe.revents().intersects(PollFlags::HUP | PollFlags::ERR))
    }
    #[cfg(not(unix))]
    false
}

/// Runs `server` over a pair of streams, such as standard input and output, until the input has
/// ended and every reply has been sent.
///
/// It first [checks](crate::server::Service::check) the service, and fails if that finds a mistake.
/// The input is read on a thread of its own, so that a cancellation is seen while a reply streams.
/// If the input has ended and the [host has gone](host_has_gone), any replies that are still owed
/// are given up after two seconds.
pub fn serve<S>(
    server: &mut Server<'_, S>,
    input: impl Read + Send + 'static,
    output: impl Write,
) -> io::Result<()> {
    run(server, input, output, None)
}

/// Like [`serve`], for a server that defers calls or announces changes.
///
/// `work` is where you [`finish`](Server::finish) deferred calls and report their
/// [`progress`](Server::progress). It is called at least every `interval`, and after each reply.
/// Unless a reply is streaming, the first message that it sends is never refused as busy; a second
/// may be, and should be tried again in the next call. After the input has ended, the loop goes on
/// until no call is left deferred, or the host has gone.
pub fn serve_with<S>(
    server: &mut Server<'_, S>,
    input: impl Read + Send + 'static,
    output: impl Write,
    interval: Duration,
    mut work: impl FnMut(&mut Server<'_, S>),
) -> io::Result<()> {
    run(server, input, output, Some((interval, &mut work)))
}

/// Reports a mistake in the service's tables, with the name of the entry that has it.
pub(in crate::io) fn check_tables<S>(server: &Server<'_, S>) -> io::Result<()> {
    let mistake =
        |(name, error)| io::Error::new(ErrorKind::InvalidInput, format!("{name}: {error}"));
    server.service().check().map_err(mistake)
}

type Work<'w, S> = (Duration, &'w mut dyn FnMut(&mut Server<'_, S>));

fn run<S>(
    server: &mut Server<'_, S>,
    input: impl Read + Send + 'static,
    output: impl Write,
    mut work: Option<Work<'_, S>>,
) -> io::Result<()> {
    check_tables(server)?;
    let (chunks, reader) = read_in_background(input)?;
    let mut input = Input { chunks: Some(chunks), chunk: Vec::new(), taken: 0 };
    let mut orphaned_at = None;
    let mut output = BufWriter::with_capacity(CHUNK, output);
    let start = Instant::now();
    loop {
        input.offer(server, Duration::ZERO)?;
        if let Some((_, work)) = &mut work {
            work(server);
        }
        let pending = server.pending();
        if !pending.is_empty() {
            let count = pending.len();
            output.write_all(pending)?;
            server.sent(count);
            continue;
        }
        // A request that wrote nothing may have left input behind it.
        if input.offer(server, Duration::ZERO)? {
            continue;
        }
        output.flush()?;
        server.tick(start.elapsed().as_millis().try_into().unwrap_or(u64::MAX));
        let is_sending = server.is_sending();
        if input.chunks.is_none() && !is_sending && (work.is_none() || server.is_idle()) {
            return Ok(());
        }
        if reader.is_finished()
            && host_has_gone()
            && orphaned_at.get_or_insert_with(Instant::now).elapsed() >= ORPHANED
        {
            return Ok(());
        }
        // A reader that said "not yet" has no way to say when.
        let longest = if is_sending { Duration::from_millis(1) } else { Duration::from_secs(1) };
        input
            .offer(server, work.as_ref().map_or(longest, |(interval, _)| longest.min(*interval)))?;
    }
}

type Chunks = Receiver<io::Result<Vec<u8>>>;

struct Input {
    /// `None` once the input has ended.
    chunks: Option<Chunks>,
    chunk: Vec<u8>,
    taken: usize,
}

impl Input {
    /// Gives the server what input it will take, waiting up to `patience` for some. Says whether
    /// anything happened.
    fn offer<S>(&mut self, server: &mut Server<'_, S>, patience: Duration) -> io::Result<bool> {
        if let Some(chunks) = self.chunks.as_ref().filter(|_| self.taken == self.chunk.len()) {
            match chunks.recv_timeout(patience) {
                Ok(chunk) => (self.chunk, self.taken) = (chunk?, 0),
                Err(RecvTimeoutError::Timeout) => return Ok(false),
                Err(RecvTimeoutError::Disconnected) => {
                    self.chunks = None;
                    server.end_input();
                    return Ok(true);
                }
            }
        }
        let count = server.feed(self.chunk.after(self.taken));
        self.taken += count;
        if count == 0 && !patience.is_zero() {
            thread::sleep(patience);
        }
        Ok(count > 0)
    }
}

fn read_in_background(
    mut input: impl Read + Send + 'static,
) -> io::Result<(Chunks, thread::JoinHandle<()>)> {
    let (sender, receiver) = mpsc::sync_channel(1);
    let mut buffer = vec![0; CHUNK];
    let reader = thread::Builder::new().name("mcpline input".into()).spawn(move || {
        loop {
            let chunk = match input.read(&mut buffer) {
                Ok(0) => return,
                Err(error) if error.kind() == ErrorKind::Interrupted => continue,
                read => read.map(|count| buffer.head(count).to_vec()),
            };
            let has_failed = chunk.is_err();
            if sender.send(chunk).is_err() || has_failed {
                return;
            }
        }
    })?;
    Ok((receiver, reader))
}
