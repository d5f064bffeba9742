//! What is written next: the client's messages in their order, and the line's own questions.

use std::string::{String, ToString};
use std::vec::Vec;
use std::{format, mem};

use super::{Call, Outbound, Owner, SerialEvent, SerialLine, key_of};
use crate::mcp::{Method, Revision, meta_key};
use crate::rpc::{Id, Message};

/// How long a call may be silent before it is looked into, in milliseconds. The time then doubles,
/// up to a limit for calls and one for subscriptions.
const FIRST_CHECK: u64 = 1000;
const CALL_CHECK: u64 = 4000;
const SUBSCRIPTION_CHECK: u64 = 30_000;
/// How often a repeatable request is sent again to a device that is known to be reading.
const REPEATS: u32 = 4;
/// How often the device is asked which server it runs, since one answer may have been damaged.
const IDENTIFICATIONS: u8 = 3;
/// How long the gate waits for a device that answers no `ping`, if no handler can be running.
const WITHOUT_PINGS: u64 = 1500;
/// How long a device may take to boot.
const BOOT: u64 = 20_000;

/// The ids of the line's own requests start with one of these.
pub(super) const PROBE: &str = "probe-";
pub(super) const OWN: &str = "line-";

/// A revision that no server speaks, and the words in which this crate's server refuses it.
const NO_REVISION: &str = "0";
pub(super) const OUR_REFUSAL: &str = "unsupported protocol version: 0";

impl SerialLine {
    /// Takes the client's output, in any pieces.
    pub fn send(&mut self, bytes: &[u8]) {
        for part in bytes.split_inclusive(|&byte| byte == b'\n') {
            self.unfinished.extend_from_slice(part);
            if part.ends_with(b"\n") {
                let line = mem::take(&mut self.unfinished);
                self.enqueue(line);
            }
        }
    }

    fn enqueue(&mut self, line: Vec<u8>) {
        let outbound = match Message::parse(line.trim_ascii_end()) {
            Ok(Message::Request(request)) => {
                let (id, method) = (request.id(), Method::named(request.method()));
                let (id, key) = (id.to_string(), key_of(id));
                Outbound::Request(Call::new(id, key, method, Owner::Client, line))
            }
            Ok(Message::Notification(it)) if it.method() == Method::Cancelled => {
                let key = it.params().required::<Id<'_>>("requestId").map(key_of);
                let key = key.unwrap_or_default();
                let waiting = self.queue.len();
                self.queue.retain(|it| !matches!(it, Outbound::Request(call) if call.key == key));
                // The device need not hear of a request that it never got.
                if self.queue.len() == waiting {
                    self.take_call(&key);
                    self.queue.push_front(Outbound::Cancellation(line));
                }
                return;
            }
            Ok(Message::Notification(_)) | Err(_) => Outbound::Notification(line),
            Ok(_) => Outbound::Response(line),
        };
        self.queue.push_back(outbound);
    }

    /// Writes all that may be written now.
    pub(super) fn advance(&mut self, now: u64) {
        if self.input.is_message_arriving(now) {
            // A device reads on while it replies, but not past a request. So only cancellations go
            // now, and one of them can still stop a reply that would never end.
            while !self.gate.is_probing()
                && matches!(self.queue.front(), Some(Outbound::Cancellation(_)))
            {
                self.write_next(now);
            }
            return;
        }
        if self.input.is_passing_through() {
            // A long line has stopped short. Nothing can be reported until a probe has ended it.
            self.gate.doubt();
        } else {
            self.give_up_waiting(now);
        }
        while self.gate.is_open() && (self.look_into_silence(now) || self.write_next(now)) {}
        let holds_something_up = !self.queue.is_empty();
        if (holds_something_up || !self.calls.is_empty())
            && self.gate.is_probe_due(now, holds_something_up)
        {
            let key = self.own_key(PROBE);
            self.may_hold_part = true;
            self.write(ping(&format!("\"{key}\""), ""), now);
            self.gate.probed(key, now, self.drained_at);
        }
    }

    /// Deals with a device that does not answer probes.
    fn give_up_waiting(&mut self, now: u64) {
        let asked_at = self.device.first_asked_at.filter(|_| !self.device.has_answered);
        if asked_at.is_some_and(|at| now.saturating_sub(at) >= BOOT) {
            let queued = mem::take(&mut self.queue).into_iter().filter_map(|it| match it {
                Outbound::Request(call) => Some(call),
                _ => None,
            });
            for call in mem::take(&mut self.calls).into_iter().chain(queued) {
                self.fail(&call, "the device has answered nothing in 20 s; check the baud rate");
            }
            self.device.first_asked_at = None;
        }
        let awaited = self.calls.iter().find(|call| Some(&*call.key) == self.gate.awaited());
        if !self.device.answers_pings
            && awaited.is_none_or(Call::is_repeatable)
            && self.gate.is_probing()
            && self.gate.closed_at().is_some_and(|at| now >= at.saturating_add(WITHOUT_PINGS))
        {
            self.gate.open();
            self.may_hold_part = true;
        }
    }

    /// Writes the first message of the queue, and says whether there was one.
    fn write_next(&mut self, now: u64) -> bool {
        match self.queue.pop_front() {
            None => return false,
            Some(Outbound::Request(call)) => self.ask(call, now),
            Some(Outbound::Response(line)) => {
                self.write(line, now);
                self.gate.close(None, self.drained_at);
            }
            Some(Outbound::Cancellation(line) | Outbound::Notification(line)) => {
                self.write(line, now);
                self.may_hold_part = !self.gate.is_open();
            }
        }
        true
    }

    fn ask(&mut self, mut call: Call, now: u64) {
        let line = if call.is_repeatable() { call.line.clone() } else { mem::take(&mut call.line) };
        self.write(line, now);
        self.gate.close(Some(call.key.clone()), self.drained_at);
        self.device.first_asked_at.get_or_insert(now);
        self.device.is_cleared |= call.method == Some(Method::Initialize);
        (call.check_at, call.is_suspect) = (self.next_check(&call), false);
        self.calls.push(call);
    }

    fn next_check(&self, call: &Call) -> u64 {
        let is_subscription = call.method == Some(Method::Listen);
        let longest = if is_subscription { SUBSCRIPTION_CHECK } else { CALL_CHECK };
        self.drained_at.saturating_add((FIRST_CHECK << call.checks.min(8)).min(longest))
    }

    /// Deals with one call that the device has passed over without an answer, if its time has come.
    /// Says whether there was one.
    fn look_into_silence(&mut self, now: u64) -> bool {
        let is_identifying = self.calls.iter().any(|call| call.owner == Owner::Identification);
        // Until the device shows that it is reading, what it has not heard yet goes first.
        let may_repeat = self.device.answers_pings || self.queue.is_empty();
        let is_due = |call: &Call| {
            call.check_at <= now && if call.is_repeatable() { may_repeat } else { !is_identifying }
        };
        let Some(index) = self.calls.iter().position(is_due) else { return false };
        let mut call = self.calls.remove(index);
        let is_deaf_to_pings = self.device.has_answered && !self.device.answers_pings;
        if call.is_repeatable() && !is_deaf_to_pings {
            call.checks += u32::from(self.device.answers_pings);
            if call.checks > REPEATS {
                self.fail(&call, "the device answers pings, but not this request");
            } else {
                self.ask(call, now);
            }
        } else if self.device.is_mcpline {
            // The device refuses this `ping` if the call is in flight, and answers it if not.
            self.write(ping(&call.id, ""), now);
            self.gate.close(Some(call.key.clone()), self.drained_at);
            self.checked = Some(call.key.clone());
            call.checks += 1;
            call.check_at = self.next_check(&call);
            self.calls.push(call);
        } else if self.device.identifications < IDENTIFICATIONS && !is_deaf_to_pings {
            self.calls.insert(index, call);
            let identification = self.identification();
            self.ask(identification, now);
        } else if call.is_suspect {
            self.abandon(&call, "the device's reply was damaged on the serial line");
        } else {
            self.calls.push(Call { check_at: u64::MAX, ..call });
        }
        true
    }

    /// Fails a call that the device may still be working on.
    pub(super) fn abandon(&mut self, call: &Call, reason: &str) {
        self.fail(call, reason);
        let (method, id) = (Method::Cancelled, &call.id);
        let line = format!(
            "{{\"jsonrpc\":\"2.0\",\"method\":\"{method}\",\"params\":{{\"requestId\":{id}}}}}\n"
        );
        self.queue.push_front(Outbound::Cancellation(line.into()));
    }

    /// A request that any server can answer, and that this crate's answers in words of its own.
    pub(super) fn identification(&mut self) -> Call {
        self.device.identifications += 1;
        let key = self.own_key(OWN);
        let (id, version) = (format!("\"{key}\""), meta_key::PROTOCOL_VERSION);
        let line = ping(&id, &format!(r#","params":{{"_meta":{{"{version}":"{NO_REVISION}"}}}}"#));
        Call::new(id, key, Some(Method::Ping), Owner::Identification, line)
    }

    /// An `initialize`, on which this crate's server drops the calls and subscriptions of both
    /// eras. A stateless host sends none, and a serial line has no end of input to do the same.
    pub(super) fn clearing(&mut self) -> Call {
        let key = self.own_key(OWN);
        let (id, revision) = (format!("\"{key}\""), Revision::NEWEST_LEGACY);
        let info = concat!(r#"{"name":"mcpline","version":""#, env!("CARGO_PKG_VERSION"), r#""}"#);
        let params = format!(
            r#"{{"protocolVersion":"{revision}","capabilities":{{}},"clientInfo":{info}}}"#
        );
        let line = request(&id, Method::Initialize, &format!(r#","params":{params}"#));
        Call::new(id, key, Some(Method::Initialize), Owner::Clearing, line)
    }

    fn own_key(&mut self, prefix: &str) -> String {
        self.counter += 1;
        format!("{prefix}{}", self.counter)
    }

    fn write(&mut self, mut line: Vec<u8>, now: u64) {
        if mem::take(&mut self.may_hold_part) {
            line.insert(0, b'\n');
        }
        let duration = (line.len() as u64).saturating_mul(1000) / self.bytes_per_second;
        self.drained_at = self.drained_at.max(now).saturating_add(duration);
        self.events.push_back(SerialEvent::Write(line));
    }
}

fn ping(id: &str, more: &str) -> Vec<u8> {
    request(id, Method::Ping, more)
}

fn request(id: &str, method: Method, more: &str) -> Vec<u8> {
    format!("{{\"jsonrpc\":\"2.0\",\"id\":{id},\"method\":\"{method}\"{more}}}\n").into()
}
