//! Stands between one server and its clients. It does no I/O but to queue lines.
//!
//! At most one client is the *host*: it holds the legacy session, and gets what belongs to no
//! call. This file takes the clients' messages, [`replies`] the server's, and [`recovery`] follows
//! the link. Each call ends exactly once, by [`Sink::finish`].

mod recovery;
mod replies;

use std::collections::{BTreeMap, HashSet, VecDeque};
use std::rc::Rc;
use std::time::Instant;

use mcpline::json::Value;
use mcpline::mcp::{Method, Revision};
use mcpline::rpc::{Id, Message, Request, code};

use super::call::{Call, Sink};
use super::handshake::Handshake;
use super::pipe::LineWriter;
use crate::text;
use recovery::Phase;

/// How many messages may be queued or in flight.
const MAX_CALLS: usize = 1024;
/// How many bytes may wait for a server that does not read.
const MAX_UNSENT: usize = 64 << 20;

pub const OVERLOADED: &str = "the server is behind: over 1024 messages or 64 MiB wait for it";

#[derive(Clone, Copy)]
pub struct Role {
    /// Whether the server may restart, or vanish and return, in the middle of a session.
    pub is_device: bool,
    /// Whether it has clients other than the host.
    pub is_shared: bool,
}

enum Queued {
    Call(Call),
    Notification(String),
}

pub struct Relay {
    role: Role,
    writer: Option<LineWriter>,
    phase: Phase,
    /// What waits for the link, or for its turn to run alone.
    queue: VecDeque<Queued>,
    calls: BTreeMap<u64, Call>,
    counter: u64,
    host: Option<Rc<dyn Sink>>,
    handshake: Option<Handshake>,
    /// Whether the server has forgotten the handshake.
    needs_handshake: bool,
    /// The ids of the server's requests that the host has still to answer.
    asked: HashSet<String>,
    /// The host's progress tokens that outlive their calls, as those of tasks do.
    task_tokens: BTreeMap<u64, String>,
    last_used: Instant,
}

impl Relay {
    pub fn new(role: Role) -> Self {
        Self {
            role,
            writer: None,
            phase: Phase::Down("the link is not open yet".into()),
            queue: VecDeque::new(),
            calls: BTreeMap::new(),
            counter: 0,
            host: None,
            handshake: None,
            needs_handshake: false,
            asked: HashSet::new(),
            task_tokens: BTreeMap::new(),
            last_used: Instant::now(),
        }
    }

    /// Makes `host` the host, and ends the session of the one before.
    pub fn seat(&mut self, host: Rc<dyn Sink>) {
        self.end_session("another client has opened a session, and a device holds only one");
        self.host = Some(host);
    }

    /// Gives up the host's calls, and finishes its sink.
    pub fn end_session(&mut self, reason: &str) {
        self.withdraw(|call| call.is_hosts, None).iter().for_each(|call| call.fail(reason));
        self.queue.retain(|queued| matches!(queued, Queued::Call(_)));
        self.handshake = None;
        self.asked.clear();
        self.task_tokens.clear();
        if let Some(host) = self.host.take() {
            host.finish(None);
        }
        self.advance();
    }

    /// What the host and the server have agreed on.
    pub fn revision(&self) -> Option<Revision> {
        self.handshake.as_ref()?.revision()
    }

    /// Whether `count` more messages must be refused, as [`OVERLOADED`].
    pub fn would_overload(&self, count: usize) -> bool {
        let queued = self.queue.iter().map(|queued| match queued {
            Queued::Call(Call { line, .. }) | Queued::Notification(line) => line.len(),
        });
        self.queue.len() + self.calls.len() + count > MAX_CALLS
            || queued.chain(self.writer.as_ref().map(LineWriter::unsent)).sum::<usize>()
                > MAX_UNSENT
    }

    /// Whether anything is queued, or a call other than a subscription is in flight.
    pub fn is_busy(&self) -> bool {
        !self.queue.is_empty() || self.running().next().is_some()
    }

    /// Passes on a stateless client's request. The number is for [`cancel`](Self::cancel).
    pub fn call(&mut self, request: Request<'_>, sink: Rc<dyn Sink>) -> u64 {
        self.enqueue(request, sink, false)
    }

    /// Gives up a stateless client's call, unless it has ended.
    pub fn cancel(&mut self, number: u64) {
        self.withdraw(|call| call.number == number, None)
            .iter()
            .for_each(|it| it.sink.finish(None));
        self.advance();
    }

    pub fn notify(&mut self, notification: Message<'_>) {
        self.queue.push_back(Queued::Notification(text::edited(notification.as_value(), &mut [])));
        self.advance();
    }

    /// Passes on a message of the host's. What belongs to a request goes to `sink`.
    pub fn take_from_host(&mut self, message: Message<'_>, sink: &Rc<dyn Sink>) {
        match message {
            Message::Request(request) => {
                let id = request.id();
                if self.all_calls().any(|call| call.is_hosts && call.is_named(id)) {
                    let (id, reason) = (id.to_string(), "a request with this id is in flight");
                    return sink.finish(Some(text::error(
                        Some(&id),
                        code::INVALID_REQUEST,
                        reason,
                    )));
                }
                self.enqueue(request, Rc::clone(sink), true);
            }
            Message::Notification(notification) if notification.method() == Method::Cancelled => {
                let [id, reason] = notification.params().pick(["requestId", "reason"]);
                let Some(id) = id.and_then(|id| id.read::<Id<'_>>().ok()) else { return };
                for call in self.withdraw(|call| call.is_hosts && call.is_named(id), reason) {
                    call.sink.finish(None);
                }
                self.advance();
            }
            Message::Notification(_) => self.notify(message),
            // The server waits for this, so it must not wait behind a call that waits for the server.
            _ if message.id().is_some_and(|id| self.asked.remove(&key(id))) => {
                self.write(text::edited(message.as_value(), &mut []));
            }
            _ => {}
        }
    }

    fn enqueue(&mut self, request: Request<'_>, sink: Rc<dyn Sink>, is_hosts: bool) -> u64 {
        self.counter += 1;
        let number = self.counter;
        self.queue.push_back(Queued::Call(Call::new(number, request, sink, is_hosts)));
        self.advance();
        number
    }

    /// Sends as much of the queue as may go now.
    fn advance(&mut self) {
        self.last_used = Instant::now();
        self.probe_if_due();
        while matches!(self.phase, Phase::Ready)
            && let Some(next) = self.queue.pop_front()
        {
            match next {
                Queued::Notification(line) => self.write(line),
                Queued::Call(call) if self.may_start(&call) => {
                    self.write(call.line.clone());
                    self.calls.insert(call.number, Call { since: Instant::now(), ..call });
                }
                Queued::Call(_) => return self.queue.push_front(next),
            }
        }
    }

    /// A stateless log message does not name its request, so one that asks for logs runs alone.
    fn may_start(&self, call: &Call) -> bool {
        !self.role.is_shared
            || call.is(Method::Listen)
            || self.running().next().is_none_or(|other| !other.wants_logs && !call.wants_logs)
    }

    fn running(&self) -> impl Iterator<Item = &Call> {
        self.calls.values().filter(|call| !call.is(Method::Listen))
    }

    fn all_calls(&self) -> impl Iterator<Item = &Call> {
        self.calls.values().chain(self.queue.iter().filter_map(|queued| match queued {
            Queued::Call(call) => Some(call),
            Queued::Notification(_) => None,
        }))
    }

    fn take_sent(&mut self, is_meant: impl Fn(&Call) -> bool) -> Vec<Call> {
        let numbers: Vec<_> =
            self.calls.values().filter(|call| is_meant(call)).map(|call| call.number).collect();
        numbers.iter().filter_map(|number| self.calls.remove(number)).collect()
    }

    fn take_queued(&mut self, is_meant: impl Fn(&Call) -> bool) -> Vec<Call> {
        let mut taken = Vec::new();
        for queued in std::mem::take(&mut self.queue) {
            match queued {
                Queued::Call(call) if is_meant(&call) => taken.push(call),
                _ => self.queue.push_back(queued),
            }
        }
        taken
    }

    /// Removes calls, and tells the server of those that it has. The caller finishes them.
    fn withdraw(
        &mut self,
        is_meant: impl Fn(&Call) -> bool,
        reason: Option<Value<'_>>,
    ) -> Vec<Call> {
        let mut calls = self.take_sent(&is_meant);
        for call in calls.iter().filter(|call| !call.is(Method::Initialize)) {
            self.write(call.cancellation(reason));
            // Logs that are on their way must not be taken for the next call's.
            if call.wants_logs && self.role.is_shared {
                self.phase = Phase::Unproven;
            }
        }
        calls.extend(self.take_queued(is_meant));
        calls
    }

    fn write(&self, line: String) {
        if let Some(writer) = &self.writer {
            writer.write(line);
        }
    }
}

/// The same text for each spelling of an id.
fn key(id: Id<'_>) -> String {
    match (id.as_counter(), id.as_value().read::<mcpline::json::Str<'_>>()) {
        (Some(number), _) => number.to_string(),
        (_, Ok(text)) => text.to_string(),
        _ => id.to_string(),
    }
}
