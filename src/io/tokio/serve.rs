//! The loop that joins a server to its streams and to the tasks of its calls.

use core::time::Duration;
use std::sync::Arc;
use std::vec::Vec;
use std::{io, vec};

use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::time::{self, Instant};

use super::AsyncState;
use super::handle::Action;
use crate::bytes::Clamped;
use crate::io::server::{ORPHANED, check_tables, host_has_gone};
use crate::server::{Server, ServerSlot, Service};

/// The longest request and the longest reply. The system gives a buffer memory only as it is used.
pub(super) const MESSAGE_LIMIT: usize = 32 << 20;
/// How many calls may be in flight.
const SLOTS: usize = 256;
/// What each call may keep while it waits for its client's input.
const NOTES_PER_SLOT: usize = 64 << 10;
/// How much is read or written at a time.
const CHUNK: usize = 64 << 10;
/// How often the server is told the time.
const TICK: Duration = Duration::from_millis(250);
/// A streamed reply's reader that said "not yet" has no way to say when, so it is asked this often.
const READER_POLL: Duration = Duration::from_millis(1);

/// Serves `service` to one client, until the input has ended and every call has been answered.
///
/// `app` is the application's state: a `T`, or an `Arc<T>` that other connections have too. A
/// request and a reply may each be 32 MiB long, and 256 calls may be in flight; beyond that, the
/// client gets an error that says so. For other limits, or for subscriptions, use [`run`].
pub async fn serve<T: 'static>(
    service: &Service<'_, AsyncState<T>>,
    app: impl Into<Arc<T>>,
    input: impl AsyncRead + Unpin,
    output: impl AsyncWrite + Unpin,
) -> io::Result<()> {
    let (mut line, mut reply) = (vec![0; MESSAGE_LIMIT], vec![0; MESSAGE_LIMIT]);
    let (mut slots, mut notes) = (vec![ServerSlot::EMPTY; SLOTS], vec![0; SLOTS * NOTES_PER_SLOT]);
    let server = Server::new(service, AsyncState::new(app), &mut line, &mut reply);
    run(&mut server.with_slots(&mut slots).with_notes(&mut notes), input, output).await
}

/// [`serve`], for a [`Server`] that you have set up yourself. It needs a
/// [slot](Server::with_slots) for each `async` call that may be in flight.
///
/// The runtime must have its timer enabled. A mistake in the service's tables is an error at once.
/// If the [host has gone](host_has_gone), the calls in flight are given up after two seconds. When
/// this returns or is dropped, so are their tasks.
pub async fn run<T: 'static>(
    server: &mut Server<'_, AsyncState<T>>,
    mut input: impl AsyncRead + Unpin,
    mut output: impl AsyncWrite + Unpin,
) -> io::Result<()> {
    check_tables(server)?;
    let mut link = Link::new(server);
    let (start, mut ticks, mut orphaned_at) = (Instant::now(), time::interval(TICK), None);
    ticks.set_missed_tick_behavior(time::MissedTickBehavior::Delay);
    loop {
        link.advance();
        let Link { server, received, has_input_ended, outbox, action, .. } = &mut link;
        let awaits_reader = outbox.is_done() && server.is_sending();
        if *has_input_ended && outbox.is_done() && action.is_none() && server.is_idle() {
            return Ok(());
        }
        tokio::select! {
            sent = outbox.send(&mut output), if !outbox.is_done() => sent?,
            read = input.read_buf(received), if received.is_empty() && !*has_input_ended => {
                *has_input_ended = read? == 0;
                if *has_input_ended {
                    server.end_input();
                }
            }
            next = server.state().next_action(), if action.is_none() => *action = Some(next),
            () = async { time::sleep(READER_POLL).await }, if awaits_reader => {}
            now = ticks.tick() => {
                server.tick((now - start).as_millis().try_into().unwrap_or(u64::MAX));
                let is_orphaned = *has_input_ended && host_has_gone();
                if is_orphaned && now - *orphaned_at.get_or_insert(now) >= ORPHANED {
                    return Ok(());
                }
            }
        }
    }
}

/// A server, and what is on its way to it and from it.
struct Link<'s, 'a, T: 'static> {
    server: &'s mut Server<'a, AsyncState<T>>,
    /// The last chunk of input, and how much of it the server has taken.
    received: Vec<u8>,
    taken: usize,
    has_input_ended: bool,
    outbox: Outbox,
    /// What a task wants done, while it waits for the output to be free.
    action: Option<Action<T>>,
}

impl<'s, 'a, T> Link<'s, 'a, T> {
    fn new(server: &'s mut Server<'a, AsyncState<T>>) -> Self {
        let (received, outbox) = (Vec::with_capacity(CHUNK), Outbox::default());
        Self { server, received, taken: 0, has_input_ended: false, outbox, action: None }
    }

    /// Does all that can be done without waiting.
    fn advance(&mut self) {
        loop {
            // This comes before `pending`, which would give a free output to the next request.
            self.action.take_if(|action| action(self.server));
            let copied = self.outbox.fill(self.server.pending());
            self.server.sent(copied);
            let fed = self.server.feed(self.received.after(self.taken));
            self.taken += fed;
            if copied == 0 && fed == 0 {
                break;
            }
        }
        if self.taken == self.received.len() {
            self.received.clear();
            self.taken = 0;
        }
        AsyncState::abort_unwanted(self.server);
    }
}

impl<T> Drop for Link<'_, '_, T> {
    fn drop(&mut self) {
        self.server.state().stop();
    }
}

/// Gathers short messages, so that many can go out in one write.
#[derive(Default)]
struct Outbox {
    bytes: Vec<u8>,
    written: usize,
}

impl Outbox {
    /// Whether all that it was given has been written and flushed.
    fn is_done(&self) -> bool {
        self.bytes.is_empty()
    }

    /// Takes what it has room for, and says how much.
    fn fill(&mut self, bytes: &[u8]) -> usize {
        let part = bytes.head(CHUNK - self.bytes.len());
        self.bytes.extend(part);
        part.len()
    }

    /// Writes and flushes all that it holds. If this future is dropped, the next one goes on.
    async fn send(&mut self, output: &mut (impl AsyncWrite + Unpin)) -> io::Result<()> {
        while self.written < self.bytes.len() {
            match output.write(self.bytes.after(self.written)).await? {
                0 => return Err(io::ErrorKind::WriteZero.into()),
                count => self.written += count,
            }
        }
        output.flush().await?;
        self.bytes.clear();
        self.written = 0;
        Ok(())
    }
}
