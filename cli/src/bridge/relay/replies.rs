//! Takes each line of the server's to the one client that it belongs to.

use std::time::{Duration, Instant};

use mcpline::json::{Object, Raw, Value};
use mcpline::mcp::Method;
use mcpline::rpc::{Id, Message, Outgoing, OwnedMessage, Request, Shape, code};

use super::{Call, Handshake, MAX_CALLS, Queued, Relay, key};
use crate::bridge::call::{PROGRESS_TOKEN, SUBSCRIPTION_ID};
use crate::bridge::pipe::{BadLine, Line, Unfinished};
use crate::message::{self, replace};
use crate::terminal;

/// How many bytes may wait for a server before the bridge stops answering its requests.
const MAX_UNREAD: usize = 8 << 20;
/// The longest id of a server's request that is remembered for the host's answer.
const MAX_ID: usize = 4096;
/// How long a reply may pause and still be arriving, and go on after it was cancelled.
const PAUSE: Duration = Duration::from_secs(1);
const AFTER_CANCELLATION: Duration = Duration::from_secs(2);

/// A long line that the server is in the middle of.
pub(super) struct LongReply {
    heard_at: Instant,
    /// Since when no call has been waiting for it.
    unwanted_since: Option<Instant>,
}

impl LongReply {
    pub(super) fn is_arriving(&self) -> bool {
        self.heard_at.elapsed() < PAUSE
    }
}

impl Relay {
    /// Whether the server goes on and on with a reply that nobody wants.
    pub fn is_stuck(&self) -> bool {
        let reply = self.long_reply.as_ref().filter(|reply| reply.is_arriving());
        reply.and_then(|it| it.unwanted_since).is_some_and(|at| at.elapsed() >= AFTER_CANCELLATION)
    }

    fn take_unfinished(&mut self, line: &Unfinished, earlier: Option<LongReply>) {
        // A reply that never ends would never be found too long.
        if let (Some(number), Some(limit)) = (line.number, line.passed_limit)
            && self.calls.contains_key(&number)
        {
            let reason = format!("the {}'s reply is over the limit of {limit} bytes", self.noun());
            self.withdraw(|call| call.number == number, None)
                .iter()
                .for_each(|it| it.fail(&reason));
        }
        let is_wanted = match line.number {
            Some(number) => self.calls.contains_key(&number),
            None => line.passed_limit.is_none() || self.running().next().is_some(),
        };
        let since = earlier.and_then(|it| it.unwanted_since).unwrap_or_else(Instant::now);
        let unwanted_since = (!is_wanted).then_some(since);
        self.long_reply = Some(LongReply { heard_at: Instant::now(), unwanted_since });
    }

    pub fn take_from_server(&mut self, line: Line) {
        let long_reply = self.long_reply.take();
        match line {
            Line::Unfinished(line) => self.take_unfinished(&line, long_reply),
            Line::Message(message) => self.take_message(message),
            Line::Bad(line) => self.take_bad_line(&line),
            Line::Empty if self.role.is_device => self.restarted(),
            Line::Empty => {}
        }
        self.advance();
    }

    fn take_message(&mut self, message: OwnedMessage) {
        match message.get() {
            Message::Request(request) => self.take_request(request),
            Message::Notification(_) => self.take_notification(message),
            // An item of a batch is never a batch.
            Message::Batch(batch) => batch.messages().for_each(|item| match item {
                Ok(message) => self.take_message(message.into()),
                Err(fault) => self.take_bad_line(&fault.into()),
            }),
            _ => self.take_response(message),
        }
    }

    fn take_bad_line(&mut self, line: &BadLine) {
        let shown = if line.shown.is_empty() { &line.reason } else { &line.shown };
        terminal::note(terminal::FAINT, self.noun(), shown);
        if line.is_torn && self.role.is_device {
            return self.restarted();
        }
        let Some(id) = &line.id else { return };
        if line.shape == Shape::Request {
            self.answer_server(message::error(Some(id), line.code, &line.reason));
        } else if line.shape == Shape::Response
            && let Some(call) = id.get().as_counter().and_then(|number| self.calls.remove(&number))
        {
            call.fail(&format!("the {}'s reply is unusable: {}", self.noun(), line.reason));
        }
    }

    fn take_response(&mut self, owned: OwnedMessage) {
        let response = owned.get();
        let Some(id) = response.id() else {
            let shown = terminal::escape(owned.as_json().as_bytes());
            return terminal::note(terminal::FAINT, self.noun(), shown);
        };
        // The answer to a call that was given up has nowhere to go.
        let Some(call) = id.as_counter().and_then(|number| self.calls.remove(&number)) else {
            return self.take_own_response(id, response);
        };
        match response {
            Message::Response(response) => self.learn(&call, response.result()),
            // A restart whose line feed ended some noise looks like a log line, and shows only now.
            // The call did not run, so it can be made again.
            Message::Error(error)
                if self.role.is_device
                    && self.handshake.is_some()
                    && !call.is_stateless
                    && call.can_be_repeated()
                    && error.code() == code::INVALID_PARAMS
                    && error.message().is_ok_and(|it| demands_initialize(&it.to_string())) =>
            {
                self.queue.push_front(Queued::Call(Call { is_repeated: true, ..call }));
                return self.restarted();
            }
            _ => {}
        }
        call.answer(owned);
    }

    /// Keeps what a result means for the session.
    fn learn(&mut self, call: &Call, result: Value<'_>) {
        if !call.is_hosts || call.is_stateless {
            return;
        }
        let request = call.request.as_ref().map(OwnedMessage::get);
        if let Some(request) = request.filter(|_| call.is(Method::Initialize)) {
            (self.handshake, self.needs_handshake) = (Some(Handshake::new(request, result)), false);
            for earlier in self.withdraw(|other| other.number < call.number, None) {
                earlier.fail("a new `initialize` has made the server start afresh");
            }
        } else if let (Some(handshake), Some(request)) = (&mut self.handshake, request) {
            handshake.record(request);
        }
        if let Some(token) = &call.token
            && result.read::<Object<'_>>().is_ok_and(|result| result.get("task").is_some())
        {
            self.task_tokens.insert(call.number, token.clone());
            if self.task_tokens.len() > MAX_CALLS {
                self.task_tokens.pop_first();
            }
        }
    }

    fn take_request(&mut self, request: Request<'_>) {
        let id = request.id();
        let has_room = self.asked.len() < MAX_CALLS && id.as_value().as_json().len() <= MAX_ID;
        if has_room && self.tell_host(Message::Request(request).into()) {
            self.asked.insert(key(id));
        } else if request.method() == Method::Ping {
            self.answer_server(message::own(Outgoing::result(&id, &Object::EMPTY)));
        } else {
            let reason = match has_room {
                true => "no client is there to answer",
                false => "the bridge keeps 1024 unanswered requests, with ids of up to 4096 bytes",
            };
            self.answer_server(message::own(Outgoing::error(
                Some(&id),
                code::INTERNAL_ERROR,
                reason,
            )));
        }
    }

    /// Sends a response of the bridge's own, unless the server asks and does not read.
    fn answer_server(&mut self, response: OwnedMessage) {
        let is_behind = self.outlet.as_ref().is_some_and(|outlet| outlet.unsent() > MAX_UNREAD);
        if !is_behind {
            self.write(response);
        } else if !self.is_server_behind {
            let warning = "the server is not reading its input, so its requests go unanswered";
            terminal::note(terminal::WARNING, "bridge", warning);
        }
        self.is_server_behind = is_behind;
    }

    fn take_notification(&mut self, mut message: OwnedMessage) {
        const SUBSCRIPTION: &[&str] = &["params", "_meta", SUBSCRIPTION_ID];
        let Message::Notification(notification) = message.get() else { return };
        let params = notification.params();
        let subscription = message::meta(params).get(SUBSCRIPTION_ID).map(number);
        match (Method::named(notification.method()), subscription) {
            (Some(Method::Progress), _) => {
                let Some(number) = params.get(PROGRESS_TOKEN).and_then(number) else { return };
                if let Some(theirs) = self.calls.get(&number).and_then(|call| call.token.as_ref()) {
                    replace(&mut message, &["params", PROGRESS_TOKEN], &Raw(theirs));
                    self.tell_call(number, message);
                } else if let Some(theirs) = self.task_tokens.get(&number) {
                    replace(&mut message, &["params", PROGRESS_TOKEN], &Raw(theirs));
                    self.tell_host(message);
                }
            }
            (Some(Method::Cancelled), _) => {
                let Ok(id) = params.required::<Id<'_>>("requestId") else { return };
                if subscription.is_none() && self.asked.remove(&key(id)) {
                    self.tell_host(message);
                    return;
                }
                let is_meant =
                    |it: &Call| it.is(Method::Listen) && id.as_counter() == Some(it.number);
                let Some(call) = self.take_sent(is_meant).pop() else { return };
                if subscription.is_some() {
                    replace(&mut message, SUBSCRIPTION, &call.id);
                }
                replace(&mut message, &["params", "requestId"], &call.id);
                call.sink.finish(Some(message));
            }
            (_, Some(number)) => {
                if let Some(call) = number.and_then(|number| self.calls.get_mut(&number)) {
                    call.is_acknowledged |= call.is(Method::Listen);
                    replace(&mut message, SUBSCRIPTION, &call.id);
                    let number = call.number;
                    self.tell_call(number, message);
                }
            }
            (method, None) => {
                let is_log = method == Some(Method::LoggingMessage) && self.role.is_shared;
                let asker = self.running().find(|call| call.wants_logs).map(|call| call.number);
                match asker.filter(|_| is_log) {
                    Some(number) => self.tell_call(number, message),
                    // These are the logs of a call that was given up.
                    None if is_log && !self.is_ready() => {}
                    None => _ = self.tell_host(message),
                }
            }
        }
    }

    fn tell_call(&mut self, number: u64, message: OwnedMessage) {
        if self.calls.get(&number).is_some_and(|call| !call.sink.send(message)) {
            for call in self.withdraw(|call| call.number == number, None) {
                call.fail("the call was cancelled: its client fell behind by over --max-backlog");
            }
        }
    }

    fn tell_host(&self, message: OwnedMessage) -> bool {
        self.host.as_ref().is_some_and(|host| host.send(message))
    }
}

fn number(id: Value<'_>) -> Option<u64> {
    id.read::<Id<'_>>().ok()?.as_counter()
}

fn demands_initialize(message: &str) -> bool {
    message.contains("initialize") && message.contains("first")
}
