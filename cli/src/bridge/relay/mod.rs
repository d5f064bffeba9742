//! Stands between one server and its clients. It does no I/O but to queue lines.
//!
//! At most one client is the *host*: it holds the legacy session, and gets what belongs to no
//! call. This file takes the clients' messages, [`replies`] the server's, and [`recovery`] follows
//! the link. Each call ends exactly once, by [`Sink::finish`].

mod recovery;
mod replies;

use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};
use std::rc::Rc;
use std::time::{Duration, Instant};

use mcpline::io::SerialEvent;
use mcpline::json::Value;
use mcpline::mcp::{Method, Revision};
use mcpline::rpc::{Id, Message, OwnedId, OwnedMessage, Request, code};

use super::call::{Call, Sink};
use super::outlet::Outlet;
use crate::link::{self, Handshake};
use crate::message;
use recovery::Phase;
use replies::LongReply;

/// How many messages may be queued or in flight.
const MAX_CALLS: usize = 1024;
/// How many bytes may wait for a server that does not read, or be held for its calls.
const MAX_UNSENT: usize = 64 << 20;
/// The longest request that is kept for a device, in case it restarts and has to be asked again.
const MAX_KEPT: usize = 64 << 10;
/// The step between a device's ids. No change of one digit turns one of them into another.
const DEVICE_STEP: u64 = 11;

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
    Notification(OwnedMessage),
}

pub struct Relay {
    role: Role,
    timeout: Option<Duration>,
    outlet: Option<Outlet>,
    phase: Phase,
    /// What waits for the link, or for its turn to run alone.
    queue: VecDeque<Queued>,
    calls: BTreeMap<u64, Call>,
    /// The number of the host's latest call with each id. That call may have ended.
    named: HashMap<OwnedId, u64>,
    long_reply: Option<LongReply>,
    counter: u64,
    host: Option<Rc<dyn Sink>>,
    handshake: Option<Handshake>,
    /// Whether the server has forgotten the handshake.
    needs_handshake: bool,
    /// How often in a row it has not taken the handshake up again.
    refusals: u32,
    /// The ids of the server's requests that the host has still to answer.
    asked: HashSet<String>,
    /// Whether the user has been told that the server leaves its input unread.
    is_server_behind: bool,
    /// The host's progress tokens that outlive their calls, as those of tasks do.
    task_tokens: BTreeMap<u64, String>,
    last_used: Instant,
}

impl Relay {
    pub fn new(role: Role, timeout: Option<Duration>) -> Self {
        Self {
            role,
            timeout,
            outlet: None,
            phase: Phase::Down("the link is not open yet".into()),
            queue: VecDeque::new(),
            calls: BTreeMap::new(),
            named: HashMap::new(),
            long_reply: None,
            counter: if role.is_device { link::first_id().into() } else { 0 },
            host: None,
            handshake: None,
            needs_handshake: false,
            refusals: 0,
            asked: HashSet::new(),
            is_server_behind: false,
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
            Queued::Call(call) => call.size(),
            Queued::Notification(message) => message.as_json().len(),
        });
        let held = queued.chain(self.calls.values().map(Call::size));
        self.queue.len() + self.calls.len() + count > MAX_CALLS
            || held.chain(self.outlet.as_ref().map(Outlet::unsent)).sum::<usize>() > MAX_UNSENT
    }

    pub fn outlet(&mut self) -> Option<&mut Outlet> {
        self.outlet.as_mut()
    }

    /// [`Outlet::poll`], which may make room for the next call.
    pub fn poll_outlet(&mut self) -> Option<SerialEvent> {
        loop {
            let (event, waiting) = (self.outlet.as_mut()?.poll(), self.queue.len());
            if event.is_none() && waiting > 0 {
                self.advance();
            }
            if event.is_some() || self.queue.len() == waiting {
                return event;
            }
        }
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
        self.queue.push_back(Queued::Notification(notification.into()));
        self.advance();
    }

    /// Passes on a message of the host's. What belongs to a request goes to `sink`.
    pub fn take_from_host(&mut self, message: Message<'_>, sink: &Rc<dyn Sink>) {
        match message {
            Message::Request(request) => {
                let id = OwnedId::from(request.id());
                if self.find_named(&id).is_some() {
                    let reason = "a request with this id is in flight";
                    return sink.finish(Some(message::error(
                        Some(&id),
                        code::INVALID_REQUEST,
                        reason,
                    )));
                }
                if self.named.len() > 2 * (self.calls.len() + self.queue.len()) + 16 {
                    let live = self.all_calls().filter(|call| call.is_hosts);
                    self.named = live.map(|call| (call.id.clone(), call.number)).collect();
                }
                let number = self.enqueue(request, Rc::clone(sink), true);
                self.named.insert(id, number);
            }
            Message::Notification(notification) if notification.method() == Method::Cancelled => {
                let [id, reason] = notification.params().pick(["requestId", "reason"]);
                let id = id.and_then(|id| id.read().ok());
                let Some(number) = id.and_then(|id| self.find_named(&id)) else { return };
                for call in self.withdraw(|call| call.number == number, reason) {
                    call.sink.finish(None);
                }
                self.advance();
            }
            Message::Notification(_) => self.notify(message),
            // The server waits for this, so it must not wait behind a call that waits for the server.
            _ if message.id().is_some_and(|id| self.asked.remove(&key(id))) => {
                self.write(message.into());
            }
            _ => {}
        }
    }

    /// The number of the host's call that has this id. An id that names none costs no search, or
    /// only one, so a long batch of cancellations holds nobody up.
    fn find_named(&mut self, id: &OwnedId) -> Option<u64> {
        let number = *self.named.get(id)?;
        if self.calls.contains_key(&number) || self.all_calls().any(|it| it.number == number) {
            return Some(number);
        }
        self.named.remove(id);
        None
    }

    fn next_number(&mut self) -> u64 {
        self.counter += if self.role.is_device { DEVICE_STEP } else { 1 };
        self.counter
    }

    fn enqueue(&mut self, request: Request<'_>, sink: Rc<dyn Sink>, is_hosts: bool) -> u64 {
        let number = self.next_number();
        self.queue.push_back(Queued::Call(Call::new(number, request, sink, is_hosts)));
        self.advance();
        number
    }

    /// Sends as much of the queue as may go now.
    fn advance(&mut self) {
        self.last_used = Instant::now();
        self.probe_if_due();
        while self.is_ready()
            && self.outlet.as_ref().is_some_and(Outlet::wants_more)
            && let Some(next) = self.next_to_send().and_then(|index| self.queue.remove(index))
        {
            match next {
                Queued::Notification(message) => self.write(message),
                Queued::Call(mut call) => {
                    if let Some(request) = call.request.take() {
                        let is_needed_again = Handshake::concerns(call.method)
                            || self.role.is_device && request.as_json().len() <= MAX_KEPT;
                        call.request = is_needed_again.then(|| request.clone());
                        self.write(request);
                    }
                    self.calls.insert(call.number, Call { since: Instant::now(), ..call });
                }
            }
        }
    }

    /// The place in the queue of what may go now.
    fn next_to_send(&self) -> Option<usize> {
        let Queued::Call(first) = self.queue.front()? else { return Some(0) };
        // A server may read no further than the next request while it writes a reply. No answer can
        // come sooner than that reply's end, and its cancellation must be able to get through.
        if self.long_reply.as_ref().is_some_and(LongReply::is_arriving) {
            return None;
        }
        // A stateless log message does not name its request, so one that asks for logs runs alone.
        let is_in_the_way = |other: &Call| other.wants_logs || first.wants_logs;
        if !self.role.is_shared || !self.running().next().is_some_and(is_in_the_way) {
            return Some(0);
        }
        self.queue.iter().position(|it| matches!(it, Queued::Call(call) if call.is(Method::Listen)))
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

    fn write(&mut self, message: OwnedMessage) {
        if let Some(outlet) = &mut self.outlet {
            outlet.write(message);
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
