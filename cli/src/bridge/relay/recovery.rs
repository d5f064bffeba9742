//! Follows the link: finds out when a device is listening, and restores its session.
//!
//! | Phase | Event | Next |
//! |---|---|---|
//! | any | the link ends | `Down` |
//! | `Down` | the link opens | `Unproven` for a device, `Ready` for a child |
//! | any | a device restarts | `Unproven` |
//! | `Unproven` | there is something to send | `Probing` |
//! | `Probing` | any answer, or none in time | `Greeting` if a session was lost, or `Ready` |
//! | `Greeting` | the answer to `initialize` | `Ready` |
//!
//! A device writes its line feed before it reads anything, so once a probe is answered, no line
//! feed from an earlier boot can still arrive and fail a call.

use std::time::{Duration, Instant};

use mcpline::json::{Str, Value};
use mcpline::mcp::Method;
use mcpline::rpc::{Id, Message, Outgoing, OwnedMessage};

use super::{Call, Outlet, Queued, Relay};
use crate::message::{own, own_request};
use crate::terminal;

/// How long a call waits for a device to return, and the bridge for an answer that comes at once.
const PATIENCE: Duration = Duration::from_secs(5);
/// A child may have to start before it answers.
const DISCOVERY: Duration = Duration::from_secs(10);
/// A device that is still booting loses what it is sent.
const REPEAT: Duration = Duration::from_secs(1);
/// How often `initialize` is tried over a serial line before the session is given up.
const GREETINGS: u32 = 5;

pub(super) enum Phase {
    /// With the reason.
    Down(String),
    Unproven,
    Probing(Question),
    Greeting(Question),
    Ready,
}

/// A request of the bridge's own.
pub(super) struct Question {
    id: String,
    request: OwnedMessage,
    first_asked: Instant,
    last_asked: Instant,
}

impl Relay {
    pub fn link_opened(&mut self, outlet: Outlet) {
        self.outlet = Some(outlet);
        self.phase = if self.role.is_device { Phase::Unproven } else { Phase::Ready };
        self.advance();
    }

    /// The link has ended, or could not be opened.
    pub fn link_lost(&mut self, reason: &str) {
        self.replace_server(reason);
        if !self.role.is_device {
            self.take_queued(|_| true).iter().for_each(|call| call.fail(reason));
            self.end_session(reason);
        }
    }

    /// Gives up the link. The calls that were not sent on it wait for the next.
    pub fn replace_server(&mut self, reason: &str) {
        (self.outlet, self.phase) = (None, Phase::Down(reason.into()));
        self.forget_server(reason);
    }

    /// Whether the server has had nothing to do for `time`.
    pub fn has_idled(&self, time: Duration) -> bool {
        self.queue.is_empty() && self.calls.is_empty() && self.last_used.elapsed() >= time
    }

    /// Acts on the time.
    pub fn tick(&mut self) {
        self.enforce_timeout();
        if !self.queue.is_empty() {
            self.advance();
        }
        // A serial line repeats a question itself.
        let repeats = self.role.is_device && !self.outlet.as_ref().is_some_and(Outlet::is_serial);
        let is_overdue = |call: &Call| call.since.elapsed() >= PATIENCE;
        let only_discovers = self.running().all(|call| call.is(Method::Discover));
        match &mut self.phase {
            Phase::Down(reason) if self.role.is_device => {
                let reason = reason.clone();
                self.take_queued(is_overdue).iter().for_each(|call| call.fail(&reason));
            }
            Phase::Probing(probe) if probe.first_asked.elapsed() >= PATIENCE => self.probed(),
            Phase::Greeting(greeting) if greeting.first_asked.elapsed() >= PATIENCE => {
                let reason = "the device has restarted, and does not answer `initialize`";
                self.take_queued(is_overdue).iter().for_each(|call| call.fail(reason));
                self.probed();
            }
            Phase::Probing(question) | Phase::Greeting(question)
                if repeats && question.last_asked.elapsed() >= REPEAT =>
            {
                question.last_asked = Instant::now();
                let request = question.request.clone();
                self.write(request);
            }
            // Some legacy servers ignore the probe, and over HTTP a client waits for a refusal.
            _ if self.role.is_shared && only_discovers => {
                for call in self.take_sent(|call| {
                    call.is(Method::Discover) && call.since.elapsed() >= DISCOVERY
                }) {
                    call.fail("the server does not answer `server/discover`");
                    self.advance();
                }
            }
            _ => {}
        }
    }

    /// A subscription has no end, so only its acknowledgement must come in time.
    fn enforce_timeout(&mut self) {
        let Some(timeout) = self.timeout else { return };
        let is_late = |call: &Call| !call.is_acknowledged && call.received_at.elapsed() >= timeout;
        if self.all_calls().any(is_late) {
            let (noun, seconds) = (self.noun(), timeout.as_secs_f64());
            for call in self.withdraw(is_late, Value::parse(r#""timed out""#).ok()) {
                call.fail(&format!("the {noun} has not answered in {seconds} s; see --timeout"));
            }
        }
    }

    pub(super) fn noun(&self) -> &'static str {
        if self.role.is_device { "device" } else { "server" }
    }

    pub(super) fn is_ready(&self) -> bool {
        matches!(self.phase, Phase::Ready)
    }

    pub(super) fn restarted(&mut self) {
        if self.is_ready() {
            terminal::note(terminal::WARNING, "bridge", "the device has restarted");
        }
        if let Some(outlet) = &mut self.outlet {
            outlet.start_afresh();
        }
        self.phase = Phase::Unproven;
        self.forget_server("the device has restarted");
    }

    fn forget_server(&mut self, reason: &str) {
        (self.needs_handshake, self.long_reply) = (true, None);
        self.asked.clear();
        self.task_tokens.clear();
        for call in std::mem::take(&mut self.calls).into_values().rev() {
            // Opening a port resets many boards, so these must survive it.
            let is_opening = call.is(Method::Initialize) || call.is(Method::Discover);
            if is_opening && self.role.is_device && call.can_be_repeated() {
                self.queue.push_front(Queued::Call(Call { is_repeated: true, ..call }));
            } else {
                call.fail(reason);
            }
        }
    }

    pub(super) fn probe_if_due(&mut self) {
        let has_lost_session = self.needs_handshake && self.handshake.is_some();
        if !matches!(self.phase, Phase::Unproven) || self.queue.is_empty() && !has_lost_session {
            return;
        }
        // A server may hold on to the era of the first request that it sees.
        let is_stateless = matches!(self.queue.front(), Some(Queued::Call(it)) if it.is_stateless);
        let id = self.own_id();
        let request = if is_stateless && !has_lost_session {
            own_request(&id, Method::Discover, None)
        } else {
            own(Outgoing::request(&id, Method::Ping))
        };
        self.phase = Phase::Probing(self.ask(id, request));
    }

    fn probed(&mut self) {
        let id = self.own_id();
        let handshake = self.handshake.as_ref().filter(|_| self.needs_handshake);
        self.phase = match handshake.map(|handshake| handshake.initialize(&id)) {
            Some(initialize) => Phase::Greeting(self.ask(id, initialize)),
            None => Phase::Ready,
        };
        self.advance();
    }

    pub(super) fn take_own_response(&mut self, id: Id<'_>, response: Message<'_>) {
        let is_for = |it: &Question| id.as_value().read::<Str<'_>>().is_ok_and(|id| id == &*it.id);
        match &self.phase {
            Phase::Probing(probe) if is_for(probe) => self.probed(),
            Phase::Greeting(greeting) if is_for(greeting) => self.greeted(response),
            _ => {}
        }
    }

    fn greeted(&mut self, response: Message<'_>) {
        (self.phase, self.needs_handshake) = (Phase::Ready, false);
        let (Some(handshake), Some(host)) = (&self.handshake, &self.host) else { return };
        self.refusals = if handshake.agrees_with(response) { 0 } else { self.refusals + 1 };
        // Bytes that a serial line loses can make a good request look like one to refuse.
        if (1..GREETINGS).contains(&self.refusals)
            && self.outlet.as_ref().is_some_and(Outlet::is_serial)
        {
            (self.phase, self.needs_handshake) = (Phase::Unproven, true);
            return;
        }
        if std::mem::take(&mut self.refusals) > 0 {
            let reason = "the device has restarted, and no longer speaks the session's revision";
            terminal::note(terminal::WARNING, "bridge", reason);
            return self.end_session(reason);
        }
        handshake.news().for_each(|news| _ = host.send(news));
        handshake.sequel().collect::<Vec<_>>().into_iter().for_each(|it| self.write(it));
        terminal::note(terminal::FAINT, "bridge", "the session is restored");
    }

    fn own_id(&mut self) -> String {
        format!("bridge-{}", self.next_number())
    }

    fn ask(&mut self, id: String, request: OwnedMessage) -> Question {
        self.write(request.clone());
        Question { id, request, first_asked: Instant::now(), last_asked: Instant::now() }
    }
}
