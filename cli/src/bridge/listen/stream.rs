//! The messages of one answer, between the relay that adds them and the connection that reads.
//!
//! A stream in a session outlives its connections. It numbers its events, and keeps those that it
//! has handed out for a while, since a connection that breaks loses what was on its way.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::convert::Infallible;
use std::future::poll_fn;
use std::pin::Pin;
use std::rc::Rc;
use std::task::{Context, Poll, Waker, ready};
use std::time::Duration;

use hyper::body::{Body, Bytes, Frame};
use mcpline::frame::EventEncoder;
use mcpline::rpc::OwnedMessage;
use tokio::time::{self, Instant, Sleep};

use crate::bridge::call::Sink;

/// Keeps proxies from closing a quiet stream, and shows when its client has vanished.
pub const KEEP_ALIVE: Duration = Duration::from_secs(15);
/// How long a client is asked to wait before it resumes.
const RETRY_MS: u32 = 1000;
/// What an event is taken to cost besides its text.
const OVERHEAD: usize = 64;

/// A stream may always hold this much, whatever the others of its group hold.
const OWN_SHARE: usize = 16 << 10;

/// Limits what one stream holds, sent or unsent, and to twice that what a group of streams does.
#[derive(Clone, Default)]
pub struct Backlog {
    limit: usize,
    sent: Rc<Cell<usize>>,
    unsent: Rc<Cell<usize>>,
}

impl Backlog {
    pub fn new(limit: usize) -> Self {
        Self { limit, ..Self::default() }
    }

    pub fn limit(&self) -> usize {
        self.limit
    }

    fn is_exceeded(&self, events: &Events, more: usize) -> bool {
        events.size + more > self.limit
            || events.size > OWN_SHARE && events.total.get() + more > self.limit.saturating_mul(2)
    }
}

pub struct Stream {
    /// Its number in its session, if it has one.
    number: Option<u64>,
    backlog: Backlog,
    state: RefCell<State>,
}

struct State {
    /// Events that a connection has taken, then those that none has.
    sent: Events,
    unsent: Events,
    /// The position of the first unsent event.
    position: u64,
    /// How many more times it will be finished: once for each request of a batch.
    open_calls: usize,
    /// Counts readers, so that one notices when another has taken over.
    readers: u64,
    is_attached: bool,
    waker: Option<Waker>,
    last_used: Instant,
}

/// An event's message. One that has none only primes the stream.
type Event = Option<OwnedMessage>;

fn data_of(event: &Event) -> &str {
    event.as_ref().map_or("", OwnedMessage::as_json)
}

struct Events {
    queue: VecDeque<Event>,
    size: usize,
    /// The size of these and of their like in the other streams of the group.
    total: Rc<Cell<usize>>,
}

impl Events {
    fn new(total: &Rc<Cell<usize>>) -> Self {
        Self { queue: VecDeque::new(), size: 0, total: Rc::clone(total) }
    }

    fn push(&mut self, event: Event) {
        self.add(&event);
        self.queue.push_back(event);
    }

    fn pop(&mut self) -> Option<Event> {
        self.queue.pop_front().inspect(|event| self.subtract(event))
    }

    /// Moves the last of these to the front of `later`.
    fn give_back(&mut self, later: &mut Self) {
        if let Some(event) = self.queue.pop_back() {
            self.subtract(&event);
            later.add(&event);
            later.queue.push_front(event);
        }
    }

    fn clear(&mut self) {
        while self.pop().is_some() {}
    }

    fn add(&mut self, event: &Event) {
        self.size += data_of(event).len() + OVERHEAD;
        self.total.update(|total| total + data_of(event).len() + OVERHEAD);
    }

    fn subtract(&mut self, event: &Event) {
        self.size -= data_of(event).len() + OVERHEAD;
        self.total.update(|total| total - data_of(event).len() - OVERHEAD);
    }
}

impl Drop for Events {
    fn drop(&mut self) {
        self.clear();
    }
}

impl State {
    fn wake(&mut self) {
        self.last_used = Instant::now();
        if let Some(waker) = self.waker.take() {
            waker.wake();
        }
    }
}

impl Stream {
    pub fn new(number: Option<u64>, calls: usize, backlog: &Backlog) -> Rc<Self> {
        let state = State {
            sent: Events::new(&backlog.sent),
            unsent: Events::new(&backlog.unsent),
            position: 0,
            open_calls: calls,
            readers: 0,
            is_attached: false,
            waker: None,
            last_used: Instant::now(),
        };
        Rc::new(Self { number, backlog: backlog.clone(), state: RefCell::new(state) })
    }

    pub fn is_attached(&self) -> bool {
        self.state.borrow().is_attached
    }

    pub fn is_finished(&self) -> bool {
        self.state.borrow().open_calls == 0
    }

    pub fn has_unsent(&self) -> bool {
        self.state.borrow().unsent.size > 0
    }

    pub fn size(&self) -> usize {
        let state = self.state.borrow();
        state.sent.size + state.unsent.size
    }

    pub fn last_used(&self) -> Instant {
        self.state.borrow().last_used
    }

    /// Adds an event without a message, so that the client can resume before it has had any.
    pub fn prime(&self) {
        self.add(None);
    }

    /// Adds an event, unless the reader has fallen too far behind.
    fn add(&self, event: Event) -> bool {
        let mut state = self.state.borrow_mut();
        let has_room = !self.backlog.is_exceeded(&state.unsent, 0);
        if has_room {
            state.unsent.push(event);
            state.wake();
        }
        has_room
    }

    /// Forgets what was not read, and lets go of the reader. No one can resume across the gap.
    pub fn skip_unsent(&self) {
        let state = &mut *self.state.borrow_mut();
        state.position += state.unsent.queue.len() as u64;
        state.unsent.clear();
        state.sent.clear();
        state.is_attached = false;
        state.readers += 1;
        state.wake();
    }

    /// Goes back to just after the event at `position`, if all that followed it is still kept.
    pub fn rewind(&self, position: u64) -> bool {
        let state = &mut *self.state.borrow_mut();
        let count = state.position.checked_sub(position.saturating_add(1));
        let Some(count) = count.filter(|&count| count <= state.sent.queue.len() as u64) else {
            return false;
        };
        (0..count).for_each(|_| state.sent.give_back(&mut state.unsent));
        state.position = position + 1;
        true
    }

    /// Gives the stream to a new reader. The one before it, if any, ends.
    pub fn attach(self: &Rc<Self>) -> Reader {
        let mut state = self.state.borrow_mut();
        state.readers += 1;
        state.is_attached = true;
        state.wake();
        let keep_alive = Box::pin(time::sleep(KEEP_ALIVE));
        Reader { stream: Rc::clone(self), turn: state.readers, keep_alive, on_drop: None }
    }
}

impl Sink for Stream {
    fn send(&self, message: OwnedMessage) -> bool {
        self.add(Some(message))
    }

    fn finish(&self, message: Option<OwnedMessage>) {
        let mut state = self.state.borrow_mut();
        message.into_iter().for_each(|message| state.unsent.push(Some(message)));
        state.open_calls = state.open_calls.saturating_sub(1);
        state.wake();
    }
}

/// A stream as the body of one HTTP response.
pub struct Reader {
    stream: Rc<Stream>,
    turn: u64,
    keep_alive: Pin<Box<Sleep>>,
    on_drop: Option<Box<dyn FnOnce()>>,
}

impl Reader {
    /// Has `action` run when the answer is complete, or its client has gone.
    pub fn on_drop(&mut self, action: impl FnOnce() + 'static) {
        self.on_drop = Some(Box::new(action));
    }

    /// Waits for a message or the end. Gives the message if it is all that there is.
    pub async fn sole_message(&mut self) -> Option<OwnedMessage> {
        poll_fn(|context| self.poll_ready(context)).await;
        let mut state = self.stream.state.borrow_mut();
        (state.open_calls == 0 && state.unsent.queue.len() == 1).then(|| state.unsent.pop())??
    }

    fn poll_ready(&self, context: &Context<'_>) -> Poll<()> {
        let mut state = self.stream.state.borrow_mut();
        if state.readers != self.turn || state.open_calls == 0 || state.unsent.size > 0 {
            return Poll::Ready(());
        }
        state.waker = Some(context.waker().clone());
        Poll::Pending
    }

    fn next_event(&self) -> Option<Bytes> {
        let Stream { number, backlog, state } = &*self.stream;
        let mut state = state.borrow_mut();
        let next = (state.readers == self.turn).then(|| state.unsent.pop())??;
        let line = data_of(&next);
        let id = number.map(|number| format!("{number}-{}", state.position));
        state.position += 1;
        let event = encode(line.len(), |events| match &id {
            Some(id) if line.is_empty() => events.prime(id, Some(RETRY_MS)),
            id => events
                .relay(id.as_deref(), line.as_bytes())
                .and(events.relay(None, b"\n"))
                .map(drop),
        });
        if number.is_some() {
            while backlog.is_exceeded(&state.sent, line.len()) && state.sent.pop().is_some() {}
            state.sent.push(next);
        }
        Some(event)
    }
}

fn encode(length: usize, write: impl FnOnce(&mut EventEncoder<'_>) -> mcpline::Result) -> Bytes {
    let mut buffer = vec![0; length + 2 * OVERHEAD];
    let mut events = EventEncoder::new(&mut buffer);
    write(&mut events).expect("the buffer has room for the line, and for an id of two numbers");
    let length = events.pending().len();
    Bytes::from(buffer).slice(..length)
}

impl Body for Reader {
    type Data = Bytes;
    type Error = Infallible;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, Infallible>>> {
        let event = if self.poll_ready(context).is_ready() {
            self.next_event()
        } else {
            ready!(self.keep_alive.as_mut().poll(context));
            self.keep_alive.as_mut().reset(Instant::now() + KEEP_ALIVE);
            Some(encode(0, |events| events.keep_alive()))
        };
        Poll::Ready(event.map(|event| Ok(Frame::data(event))))
    }
}

impl Drop for Reader {
    fn drop(&mut self) {
        let mut state = self.stream.state.borrow_mut();
        if state.readers == self.turn {
            (state.is_attached, state.last_used) = (false, Instant::now());
        }
        drop(state);
        if let Some(action) = self.on_drop.take() {
            action();
        }
    }
}
