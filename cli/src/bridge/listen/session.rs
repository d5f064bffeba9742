//! A session of 2025-03-26 to 2025-11-25, and the streams that it keeps for resumption.

use std::cell::{Cell, RefCell};
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::time::Duration;

use mcpline::http;
use mcpline::mcp::{Method, Revision};
use mcpline::rpc::{Message, OwnedMessage};
use tokio::time::Instant;

use super::reply::{self, Refused, Reply};
use super::stream::{Backlog, Reader, Stream};
use crate::bridge::call::Sink;
use crate::bridge::relay::OVERLOADED;
use crate::bridge::upstream::Upstream;
use crate::terminal;

/// How many finished streams are kept of each kind: those read to the end, and those not.
const MAX_FINISHED: usize = 64;

/// Dropping it ends the session, and with it a child.
pub struct Session {
    upstream: Rc<Upstream>,
    streams: Rc<Streams>,
}

/// The relay's host.
struct Streams {
    /// The stream that a GET opens, which has the number 0.
    general: Rc<Stream>,
    /// The streams that answer POSTs.
    answers: RefCell<BTreeMap<u64, Rc<Stream>>>,
    counter: Cell<u64>,
    backlog: Backlog,
    last_used: Cell<Instant>,
}

impl Session {
    pub fn new(upstream: Rc<Upstream>, max_backlog: usize) -> Self {
        let streams = Rc::new(Streams {
            general: Stream::new(Some(0), 1, &Backlog::new(max_backlog)),
            answers: RefCell::default(),
            counter: Cell::new(0),
            backlog: Backlog::new(max_backlog),
            last_used: Cell::new(Instant::now()),
        });
        upstream.relay().seat(Rc::clone(&streams) as _);
        Self { upstream, streams }
    }

    /// Passes on `initialize`. The reader will have its response and nothing else.
    pub fn initialize(&self, request: Message<'_>) -> Reader {
        let answer = Stream::new(None, 1, &Backlog::default());
        let sink: Rc<dyn Sink> = Rc::new(OnlyLast(Rc::clone(&answer)));
        self.upstream.relay().take_from_host(request, &sink);
        answer.attach()
    }

    pub fn post(&self, posted: Message<'_>) -> Result<Reply, Refused> {
        self.touch();
        let mut relay = self.upstream.relay();
        let messages = match posted {
            Message::Batch(_) if relay.revision() != Some(Revision::V2025_03_26) => {
                return Err(Refused::new(400, "a batch needs a session of 2025-03-26"));
            }
            Message::Batch(batch) => {
                batch.messages().collect::<Result<_, _>>().map_err(http::Refusal::from)?
            }
            message => vec![message],
        };
        let has = |method| messages.iter().any(|it| it.method().is_some_and(|it| it == method));
        if has(Method::Initialize) {
            return Err(Refused::new(400, "`initialize` cannot be part of a batch"));
        }
        // Responses and cancellations are what relieves a server.
        let relieves = |it: &Message<'_>| it.method().is_none_or(|it| it == Method::Cancelled);
        if !messages.iter().all(relieves) && relay.would_overload(messages.len()) {
            return Err(Refused::new(503, OVERLOADED));
        }
        let calls = messages.iter().filter(|it| http::expects_reply(it)).count();
        let stream = (calls > 0).then(|| self.streams.open(calls));
        let reader = stream.as_ref().map(|stream| attach(stream, relay.revision()));
        let sink: Rc<dyn Sink> =
            stream.unwrap_or_else(|| Stream::new(None, 0, &Backlog::default()));
        messages.into_iter().for_each(|message| relay.take_from_host(message, &sink));
        Ok(reader.map_or_else(|| reply::empty(202), reply::events))
    }

    pub fn get(&self, last_event_id: Option<&[u8]>) -> Result<Reply, Refused> {
        self.touch();
        let Streams { general, answers, .. } = &*self.streams;
        let Some(id) = last_event_id else {
            return Ok(reply::events(attach(general, self.upstream.relay().revision())));
        };
        let parsed = str::from_utf8(id).ok().and_then(|id| {
            let (number, position) = id.split_once('-')?;
            Some((number.parse().ok()?, position.parse().ok()?))
        });
        let Some((number, position)) = parsed.filter(|it| it.0 <= self.streams.counter.get())
        else {
            return Err(Refused::new(400, "Last-Event-ID names no event of this session"));
        };
        let answers = answers.borrow();
        match if number == 0 { Some(general) } else { answers.get(&number) } {
            Some(stream) if stream.rewind(position) => Ok(match stream.has_unsent() {
                true => reply::events(stream.attach()),
                // An empty stream would only make the client come back, for ever.
                false if stream.is_finished() => reply::empty(204),
                // A client whose stream ends with no event forgets its id, and would come back for
                // the GET stream instead.
                false => reply::events(attach(stream, self.upstream.relay().revision())),
            }),
            _ => Err(Refused::new(410, "the events after Last-Event-ID are no longer kept")),
        }
    }

    /// Starts the idle time anew.
    pub fn touch(&self) {
        self.streams.last_used.set(Instant::now());
    }

    /// Whether the server has gone, or a device has been taken by another session.
    pub fn has_ended(&self) -> bool {
        self.streams.general.is_finished()
    }

    /// For how long no client has been connected to it, unless one is.
    pub fn idle_time(&self) -> Option<Duration> {
        let Streams { general, answers, last_used, .. } = &*self.streams;
        if general.is_attached() || answers.borrow().values().any(|it| it.is_attached()) {
            last_used.set(Instant::now());
            return None;
        }
        Some(last_used.get().elapsed())
    }

    /// Lets go of the finished streams that are over its limits.
    pub fn tidy(&self) {
        self.streams.forget_oldest();
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        if !self.has_ended() {
            self.upstream.relay().end_session("the session has ended");
        }
    }
}

/// Clients before 2025-11-25 take a priming event for a bad message.
fn attach(stream: &Rc<Stream>, revision: Option<Revision>) -> Reader {
    if revision >= Some(Revision::V2025_11_25) {
        stream.prime();
    }
    stream.attach()
}

impl Streams {
    fn open(&self, calls: usize) -> Rc<Stream> {
        self.forget_oldest();
        self.counter.update(|number| number + 1);
        let stream = Stream::new(Some(self.counter.get()), calls, &self.backlog);
        self.answers.borrow_mut().insert(self.counter.get(), Rc::clone(&stream));
        stream
    }

    /// Answers that were read are kept only in case they were lost on the way, so they must not
    /// crowd out those that wait for their client to come back.
    fn forget_oldest(&self) {
        let mut answers = self.answers.borrow_mut();
        let finished = answers.iter().filter(|(_, it)| it.is_finished() && !it.is_attached());
        let mut finished: Vec<_> = finished
            .map(|(number, it)| (it.last_used(), *number, it.has_unsent(), it.size()))
            .collect();
        finished.sort_by_key(|(last_used, ..)| Reverse(*last_used));
        let mut kept = [(0, 0); 2];
        for (_, number, has_unsent, size) in finished {
            let (count, bytes) = &mut kept[usize::from(has_unsent)];
            (*count, *bytes) = (*count + 1, *bytes + size);
            if *count > MAX_FINISHED || *count > 1 && *bytes > self.backlog.limit() {
                answers.remove(&number);
            }
        }
    }
}

impl Sink for Streams {
    /// Over stdio nothing says which call a request or a log message belongs to. They go with the
    /// newest, which keeps them ahead of its response; news of changes goes to the GET stream.
    fn send(&self, message: OwnedMessage) -> bool {
        let is_about_a_call = message.get().id().is_some()
            || message.get().method().is_some_and(|it| it == Method::LoggingMessage);
        let answers = self.answers.borrow();
        let open = answers.values().filter(|it| !it.is_finished());
        let answer = open.max_by_key(|it| it.is_attached()).filter(|answer| {
            !self.general.is_attached() && (is_about_a_call || answer.is_attached())
                || is_about_a_call && answer.is_attached()
        });
        if answer.is_some_and(|it| it.send(message.clone())) || self.general.send(message.clone()) {
            return true;
        }
        let warning = "a session's GET stream fell behind by over --max-backlog, and lost events";
        terminal::note(terminal::WARNING, "bridge", warning);
        self.general.skip_unsent();
        self.general.send(message)
    }

    fn finish(&self, _: Option<OwnedMessage>) {
        self.general.finish(None);
    }
}

/// Keeps only a call's response.
pub struct OnlyLast(pub Rc<Stream>);

impl Sink for OnlyLast {
    fn send(&self, _: OwnedMessage) -> bool {
        true
    }

    fn finish(&self, message: Option<OwnedMessage>) {
        self.0.finish(message);
    }
}
