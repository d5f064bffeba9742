//! Clients for `embedded-io` and `embedded-io-async`, in memory that the caller owns.

use core::fmt;
use core::ops::Range;

use super::engine::{Engine, Goal, Step};
use super::{ClientHandler, FailureKind};
use crate::bytes::Clamped;
use crate::frame::Source;
use crate::json::{Object, Str, ToJson};
use crate::session::{CallId, ClientRequest, ClientSession, Failure};

/// The memory of an embedded client.
#[derive(Debug)]
pub struct ClientBuffers<'b> {
    line: &'b mut [u8],
    output: &'b mut [u8],
    notes: &'b mut [u8],
}

impl<'b> ClientBuffers<'b> {
    /// `line` must hold the longest message that will be received, less any strings that spill.
    /// `output` needs 16 bytes or more, since a longer request passes through it in pieces; a
    /// notification must fit whole.
    ///
    /// `notes` is split into two halves, and may be empty if the server neither pages nor asks. One
    /// half must hold a `nextCursor`, or a `requestState` with one round's answers, as JSON. The
    /// other must hold the answers to the server's requests that have not been sent yet, with 12
    /// bytes for each.
    pub fn new(line: &'b mut [u8], output: &'b mut [u8], notes: &'b mut [u8]) -> Self {
        Self { line, output, notes }
    }
}

/// Why an embedded client has no result. Its handler has seen the whole [`Failure`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum EmbeddedError<E> {
    /// The link failed.
    Io(E),
    /// The call failed, or the connection could not be opened.
    Failed(FailureKind),
}

impl<E> From<Failure<'_>> for EmbeddedError<E> {
    fn from(failure: Failure<'_>) -> Self {
        Self::Failed(failure.into())
    }
}

impl<E: fmt::Debug> fmt::Display for EmbeddedError<E> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Io(error) => write!(formatter, "the link failed: {error:?}"),
            Self::Failed(kind) => write!(formatter, "the request failed: {kind:?}"),
        }
    }
}

impl<E: fmt::Debug> core::error::Error for EmbeddedError<E> {}

/// What both clients are made of, beside their link and clock.
#[derive(Debug)]
struct Core<'b, H> {
    engine: Engine<'b>,
    handler: H,
    chunk: [u8; 64],
    unread: Range<usize>,
    has_opened: bool,
    is_serial: bool,
}

impl<'b, H: ClientHandler> Core<'b, H> {
    fn new(session: ClientSession<'b>, buffers: ClientBuffers<'b>, handler: H) -> Self {
        let engine = Engine::new(session, buffers.line, buffers.output, buffers.notes);
        Self { engine, handler, chunk: [0; 64], unread: 0..0, has_opened: false, is_serial: false }
    }

    fn begin(&mut self, goal: &Goal<'_>) {
        if matches!(goal, Goal::Open) && core::mem::replace(&mut self.has_opened, true) {
            self.engine.reconnect(&mut self.handler);
            self.unread = 0..0;
        }
        if matches!(goal, Goal::Open) && self.is_serial {
            // Only an output buffer that is too small for any message has no room for this.
            self.engine.encoder.write_line(&|_| {}).ok();
        }
        self.engine.begin(goal);
    }

    /// How many milliseconds the loop may wait, or `None` once the goal is reached.
    fn step<E>(
        &mut self,
        goal: &mut Goal<'_>,
        clock: &mut dyn FnMut() -> u64,
    ) -> Result<Option<u64>, EmbeddedError<E>> {
        let mut input = self.chunk.within(self.unread.clone());
        let step = self.engine.step::<EmbeddedError<E>>(goal, &mut input, &mut self.handler, clock);
        self.unread.start = self.unread.end - input.len();
        match step? {
            Step::Wait(limit) => Ok(Some(limit)),
            Step::Done => Ok(None),
            Step::Restart => Err(Failure::Closed.into()),
        }
    }

    fn received(&mut self, count: usize) {
        self.unread = 0..count.min(self.chunk.len());
        if count == 0 {
            self.engine.end_input();
        }
    }

    fn sent(&mut self, count: usize) {
        self.engine.sent(count, &mut self.handler);
    }
}

/// The methods of both clients, over their own `run`.
macro_rules! methods {
    ($error:ty $(, $async:ident, $await:ident)?) => {
        /// Sends a line feed before connecting, which ends any noise or partial line that the
        /// server has received. Use it only on a serial line, and never on a pipe.
        #[must_use]
        pub fn on_serial_line(mut self) -> Self {
            self.core.is_serial = true;
            self
        }

        /// Agrees on a revision with the server. If it is called again, it starts afresh on the
        /// same link.
        pub $($async)? fn connect(&mut self) -> Result<(), EmbeddedError<$error>> {
            self.run(Goal::Open)$(.$await)?.map(drop)
        }

        /// Makes any request, repeats it while the server answers `input_required`, and returns the
        /// result. For a list, that is the first page.
        pub $($async)? fn request(
            &mut self,
            request: ClientRequest<'_>,
        ) -> Result<Object<'_>, EmbeddedError<$error>> {
            self.run(Goal::Call(request, None))$(.$await)?
        }

        /// Makes a request in which one string is [`Streamed`](crate::json::Streamed) from
        /// `source`.
        pub $($async)? fn request_streaming(
            &mut self,
            request: ClientRequest<'_>,
            source: &mut dyn Source,
        ) -> Result<Object<'_>, EmbeddedError<$error>> {
            self.run(Goal::Call(request, Some(source)))$(.$await)?
        }

        /// Fetches the next page of a list, or returns `None` after the last. Pass the same request
        /// that fetched the previous page.
        pub $($async)? fn next_page(
            &mut self,
            request: ClientRequest<'_>,
        ) -> Result<Option<Object<'_>>, EmbeddedError<$error>> {
            if !self.core.engine.has_more_pages() {
                return Ok(None);
            }
            self.run(Goal::NextPage(request))$(.$await)?.map(Some)
        }

        /// Sends a notification.
        pub $($async)? fn notify<'m>(
            &mut self,
            method: impl Into<Str<'m>>,
            params: &dyn ToJson,
        ) -> Result<(), EmbeddedError<$error>> {
            self.run(Goal::Notify(method.into(), params))$(.$await)?.map(drop)
        }

        /// Handles what the server sends, until the handler has received a change, a log message or
        /// another notification, or until this many milliseconds have passed.
        pub $($async)? fn wait(&mut self, milliseconds: u64) -> Result<(), EmbeddedError<$error>> {
            self.run(Goal::Wait(milliseconds))$(.$await)?.map(drop)
        }

        /// The subscription that the last request opened, if it was one.
        pub fn subscription(&self) -> Option<CallId> {
            self.core.engine.subscription()
        }

        /// The state machine underneath, which has the revision, the log level, and the requests
        /// with which to [`listen`](ClientSession::listen) for changes.
        pub fn session(&mut self) -> &mut ClientSession<'b> {
            &mut self.core.engine.session
        }

        /// Returns the last call's result together with the handler. Use it when the handler's
        /// [`spill`](ClientHandler::spill) has taken long strings from that result, and you need
        /// both at once.
        pub fn last_result(&mut self) -> (Object<'_>, &mut H) {
            (self.core.engine.result(), &mut self.core.handler)
        }
    };
}

/// A blocking client over an `embedded-io` link, such as a buffered UART.
///
/// It reads and writes only when the link is ready, so timeouts work, and it goes on reading while
/// its output is blocked. While it waits, it spins and calls the clock, which may sleep until the
/// next interrupt to save power. Output that the link had no room for when a call ended is sent
/// during the next call or wait.
#[cfg(feature = "embedded-io")]
#[derive(Debug)]
pub struct EmbeddedClient<'b, L, C, H = ()> {
    core: Core<'b, H>,
    link: L,
    clock: C,
}

#[cfg(feature = "embedded-io")]
impl<'b, L, C, H> EmbeddedClient<'b, L, C, H>
where
    L: embedded_io::Read + embedded_io::ReadReady + embedded_io::Write + embedded_io::WriteReady,
    C: FnMut() -> u64,
    H: ClientHandler,
{
    /// A client that is yet to [`connect`](Self::connect). `clock` gives milliseconds.
    pub fn new(
        session: ClientSession<'b>,
        buffers: ClientBuffers<'b>,
        link: L,
        clock: C,
        handler: H,
    ) -> Self {
        Self { core: Core::new(session, buffers, handler), link, clock }
    }

    methods!(L::Error);

    fn run(&mut self, mut goal: Goal<'_>) -> Result<Object<'_>, EmbeddedError<L::Error>> {
        self.core.begin(&goal);
        loop {
            let step = self.core.step(&mut goal, &mut self.clock);
            self.write().map_err(EmbeddedError::Io)?;
            if step?.is_none() {
                return Ok(self.core.engine.result());
            }
            if self.link.read_ready().map_err(EmbeddedError::Io)? {
                let count = self.link.read(&mut self.core.chunk).map_err(EmbeddedError::Io)?;
                self.core.received(count);
            }
        }
    }

    fn write(&mut self) -> Result<(), L::Error> {
        while !self.core.engine.encoder.pending().is_empty() && self.link.write_ready()? {
            let count = self.link.write(self.core.engine.encoder.pending())?;
            self.core.sent(count);
        }
        Ok(())
    }
}

/// The clock of an [`EmbeddedAsyncClient`], in milliseconds.
#[cfg(feature = "embedded-io-async")]
pub trait Timer {
    /// The time since any fixed moment.
    fn now(&mut self) -> u64;

    /// Waits for about this long.
    fn sleep(&mut self, milliseconds: u64) -> impl Future<Output = ()>;
}

/// A client over the two halves of an `embedded-io-async` link, for any executor.
///
/// It waits for a read, a write and the timer at once, and drops those that lose; so both halves
/// must be cancel-safe, as buffered UARTs and TCP sockets are. A call whose future is dropped is
/// cancelled during the next call or wait.
#[cfg(feature = "embedded-io-async")]
#[derive(Debug)]
pub struct EmbeddedAsyncClient<'b, R, W, T, H = ()> {
    core: Core<'b, H>,
    reader: R,
    writer: W,
    timer: T,
}

#[cfg(feature = "embedded-io-async")]
impl<'b, R, W, T, H> EmbeddedAsyncClient<'b, R, W, T, H>
where
    R: embedded_io_async::Read,
    W: embedded_io_async::Write<Error = R::Error>,
    T: Timer,
    H: ClientHandler,
{
    /// The longest sleep, which keeps a timer's arithmetic from overflowing.
    const LONGEST_SLEEP: u64 = 60_000;

    /// A client that is yet to [`connect`](Self::connect).
    pub fn new(
        session: ClientSession<'b>,
        buffers: ClientBuffers<'b>,
        (reader, writer): (R, W),
        timer: T,
        handler: H,
    ) -> Self {
        Self { core: Core::new(session, buffers, handler), reader, writer, timer }
    }

    methods!(R::Error, async, await);

    async fn run(&mut self, mut goal: Goal<'_>) -> Result<Object<'_>, EmbeddedError<R::Error>> {
        self.core.begin(&goal);
        loop {
            let step = self.core.step(&mut goal, &mut || self.timer.now());
            let limit = step.as_ref().ok().copied().flatten();
            self.exchange(limit).await.map_err(EmbeddedError::Io)?;
            if step?.is_none() {
                return Ok(self.core.engine.result());
            }
        }
    }

    /// Writes, reads or sleeps, whichever ends first. Without a limit, only writes what the link
    /// takes at once.
    async fn exchange(&mut self, limit: Option<u64>) -> Result<(), R::Error> {
        use core::pin::pin;
        use core::task::Poll;

        let (sent, received) = {
            let pending = self.core.engine.encoder.pending();
            let mut write = pin!(self.writer.write(pending));
            let mut read = pin!(self.reader.read(&mut self.core.chunk));
            let mut sleep = pin!(self.timer.sleep(limit.unwrap_or(0).min(Self::LONGEST_SLEEP)));
            core::future::poll_fn(|context| {
                if !pending.is_empty()
                    && let Poll::Ready(count) = write.as_mut().poll(context)
                {
                    Poll::Ready((count, None))
                } else if limit.is_none() {
                    Poll::Ready((Ok(0), None))
                } else if let Poll::Ready(count) = read.as_mut().poll(context) {
                    Poll::Ready((Ok(0), Some(count)))
                } else {
                    sleep.as_mut().poll(context).map(|()| (Ok(0), None))
                }
            })
            .await
        };
        self.core.sent(sent?);
        if let Some(count) = received.transpose()? {
            self.core.received(count);
        }
        Ok(())
    }
}
