//! What each line from the device means for the calls in flight.

use std::string::ToString;
use std::vec::Vec;
use std::{format, mem};

use super::salvage::{self, Piece, contains};
use super::sending::{OUR_REFUSAL, OWN, PROBE};
use super::{Call, Outbound, Owner, SerialEvent, SerialLine, error_line, key_of};
use crate::bytes::Clamped;
use crate::json::Object;
use crate::mcp::{Method, Sender, meta_key};
use crate::rpc::{ErrorResponse, Id, Message, Notification, Request, Shape, code};

/// A longer line is passed on as it comes, and cannot be repaired.
const HELD: usize = 1 << 20;
/// How much is kept of each end of such a line, to find its id in.
const ENDS: usize = 256;
/// How long a line may pause before it is taken to have stopped short, in milliseconds.
const PAUSE: u64 = 150;

/// The line that is arriving.
#[derive(Debug, Default)]
pub(super) struct Input {
    bytes: Vec<u8>,
    /// Whether it is over [`HELD`], so that `bytes` has only its ends.
    is_long: bool,
    has_brace: bool,
    heard_at: u64,
}

impl Input {
    /// Text with no brace does not count, or a row of dots could hold everything up.
    pub(super) fn is_message_arriving(&self, now: u64) -> bool {
        self.has_brace && now < self.heard_at.saturating_add(PAUSE)
    }

    pub(super) fn is_passing_through(&self) -> bool {
        self.is_long
    }
}

impl SerialLine {
    /// Takes what the port has read.
    pub fn receive(&mut self, bytes: &[u8], now: u64) {
        for part in bytes.split_inclusive(|&byte| byte == b'\n') {
            let input = &mut self.input;
            input.bytes.extend_from_slice(part);
            (input.has_brace, input.heard_at) = (input.has_brace || part.contains(&b'{'), now);
            if input.is_long || input.bytes.len() > HELD {
                let unpassed = if input.is_long { part } else { &input.bytes };
                self.events.push_back(SerialEvent::Received(unpassed.to_vec()));
                input.bytes.drain(ENDS..input.bytes.len() - ENDS);
                input.is_long = true;
            }
            if part.ends_with(b"\n") {
                match mem::take(&mut self.input) {
                    Input { bytes, is_long: true, .. } => self.take_long_line(&bytes, now),
                    Input { bytes, .. } => self.take_line(bytes, now),
                }
                // A device that never stops logging is between lines only now.
                self.advance(now);
            }
        }
    }

    fn take_long_line(&mut self, ends: &[u8], now: u64) {
        if let Some(index) = self.calls.iter().position(|call| names(ends, call)) {
            let call = self.calls.remove(index);
            self.gate.answered(&call.key, now);
        }
    }

    fn take_line(&mut self, line: Vec<u8>, now: u64) {
        let text = line.trim_ascii_end();
        let fault = match Message::parse(text) {
            Ok(message) => {
                if self.take_message(message, now) {
                    self.events.push_back(SerialEvent::Received(line));
                }
                return;
            }
            Err(fault) => fault,
        };
        let pieces = salvage::split(text);
        let mut follows_words = false;
        let wanted = pieces.iter().map(|piece| match piece {
            Piece::Message(message) => self.may_recover(*message, follows_words),
            Piece::Other(text) => {
                follows_words |= has_words(text);
                false
            }
        });
        let wanted: Vec<_> = wanted.collect();
        if wanted.contains(&true) {
            // The damage comes first, so that a probe's answer on the same line counts as later.
            for (piece, _) in pieces.iter().zip(&wanted).filter(|(_, is_wanted)| !**is_wanted) {
                self.take_damage(piece.text());
                self.events.push_back(SerialEvent::Noise(piece.text().to_vec()));
            }
            for (piece, is_wanted) in pieces.iter().zip(wanted) {
                if let (Piece::Message(message), true) = (piece, is_wanted)
                    && self.take_message(*message, now)
                {
                    self.events.push_back(SerialEvent::Received([piece.text(), b"\n"].concat()));
                }
            }
            return;
        }
        if let [Piece::Other(noise), Piece::Message(Message::Request(request)), ..] = pieces[..]
            && !has_words(noise)
        {
            self.refuse(request);
        }
        self.take_damage(text);
        let key = fault.id().filter(|_| fault.shape() == Shape::Response).map(key_of);
        match key {
            // It may be the answer to the check, and must not end a call that is running.
            Some(_) if key == self.checked => {
                return self.events.push_back(SerialEvent::Noise(text.to_vec()));
            }
            // The client's own decoder finds this id too, and fails the call with the cause.
            Some(key) => self.calls.retain(|it| it.key != key || it.owner != Owner::Client),
            None => {}
        }
        self.events.push_back(SerialEvent::Received(line));
    }

    /// Whether a message may be taken from the middle of a line, where a log may only be quoting
    /// it. A request never may. A notification may, unless words come before it.
    fn may_recover(&self, message: Message<'_>, follows_words: bool) -> bool {
        match (message, message.id().map(key_of)) {
            (Message::Response(_) | Message::Error(_), Some(key)) => {
                key.starts_with(PROBE)
                    || self.gate.awaited() == Some(&key)
                    || self.calls.iter().any(|call| call.key == key)
            }
            (Message::Notification(_), _) => !follows_words,
            _ => false,
        }
    }

    /// The device would wait for ever for the answer to a request that is not taken.
    fn refuse(&mut self, request: Request<'_>) {
        if Method::named(request.method()).is_some_and(|it| it.sender() == Sender::Server) {
            let reason = "the request shared its line with noise";
            let line = error_line(&request.id().to_string(), code::PARSE_ERROR, reason);
            self.queue.push_back(Outbound::Response(line));
        }
    }

    /// Takes text that is no message. A log changes nothing; what a reset or a broken message
    /// leaves has the calls in flight looked into.
    fn take_damage(&mut self, text: &[u8]) {
        let has = |word: &str| contains(text, word.as_bytes());
        let is_binary = text.contains(&0) || str::from_utf8(text).is_err();
        if !(text.is_empty() || is_binary || has("{\"") || has("\":") || has("}}")) {
            return;
        }
        let is_reply = ["\"jsonrpc\"", "\"result\"", "\"error\""].into_iter().any(has)
            && !["\"method\"", PROBE, OWN].into_iter().any(has);
        let is_named = self.calls.iter().any(|call| names(text, call));
        let awaited = self.gate.awaited().filter(|key| self.calls.iter().any(|it| it.key == *key));
        let awaited = awaited.map(ToString::to_string);
        for call in &mut self.calls {
            call.is_suspect |= match &awaited {
                _ if is_named => !has("\"method\"") && names(text, call),
                Some(key) => is_reply && call.key == *key,
                None => is_reply && call.method != Some(Method::Listen),
            };
        }
        self.check_soon();
    }

    fn check_soon(&mut self) {
        for call in &mut self.calls {
            // A device that logs JSON all the time must not be asked after every line.
            call.check_at = if call.checks < 3 || call.is_suspect { 0 } else { call.check_at };
        }
        if self.calls.iter().any(|call| call.check_at == 0) {
            self.gate.doubt();
        }
    }

    /// Says whether the message is for the client.
    fn take_message(&mut self, message: Message<'_>, now: u64) -> bool {
        let key = match (message, message.id()) {
            (Message::Notification(notification), _) => {
                self.take_notification(notification);
                return true;
            }
            (Message::Response(_) | Message::Error(_), Some(id)) => key_of(id),
            (Message::Error(_), None) => {
                self.check_soon();
                return true;
            }
            _ => return true,
        };
        self.device.has_answered = true;
        if key.starts_with(PROBE) {
            self.device.answers_pings = true;
            if self.gate.probe_answered(&key, now) {
                self.checked = None;
            }
            return false;
        }
        if self.checked.as_ref() == Some(&key) {
            if self.take_check(&key, message) {
                self.gate.answered(&key, now);
                return false;
            }
        } else {
            self.gate.answered(&key, now);
        }
        match self.take_call(&key) {
            Some(call) => self.conclude(call, message),
            None => !key.starts_with(OWN),
        }
    }

    fn take_notification(&mut self, notification: Notification<'_>) {
        let params = notification.params();
        let meta = params.get("_meta").and_then(Object::of).unwrap_or(Object::EMPTY);
        let key_in = |object: Object<'_>, key| object.get(key).and_then(Id::of).map(key_of);
        if notification.method() == Method::SubscriptionsAcknowledged {
            let key = key_in(meta, meta_key::SUBSCRIPTION_ID);
            for call in self.calls.iter_mut().filter(|call| Some(&call.key) == key.as_ref()) {
                call.awaits_acknowledgement = false;
            }
        } else if notification.method() == Method::Cancelled {
            let key = key_in(params, "requestId");
            self.calls
                .retain(|it| it.method != Some(Method::Listen) || Some(&it.key) != key.as_ref());
        }
    }

    /// Takes a response with the id that a check has borrowed. Says whether it answers the check,
    /// and not the call itself.
    fn take_check(&mut self, key: &str, response: Message<'_>) -> bool {
        match response {
            Message::Response(it) if Object::of(it.result()).is_some_and(Object::is_empty) => {
                if let Some(call) = self.take_call(key) {
                    let reason = "the request or its reply was lost on the serial line, or the \
                                  device has restarted";
                    self.fail(&call, reason);
                }
            }
            Message::Error(error) if is_about_the_line(error) => {
                let is_unheard = |it: &mut Call| it.key == key && it.awaits_acknowledgement;
                let unheard = self.calls.extract_if(.., is_unheard).next();
                if let Some(call) = unheard {
                    self.abandon(&call, "the acknowledgement was lost on the serial line");
                }
            }
            _ => return false,
        }
        self.checked = None;
        true
    }

    /// Takes the answer to a call, and says whether it is for the client.
    fn conclude(&mut self, call: Call, response: Message<'_>) -> bool {
        self.device.answers_pings |= call.method == Some(Method::Ping);
        let error = match response {
            Message::Error(error) => Some(error),
            _ => None,
        };
        if error.is_some_and(|it| it.code() == code::PARSE_ERROR)
            && call.is_repeatable()
            && call.checks < 2
        {
            self.queue.push_front(Outbound::Request(Call { checks: call.checks + 1, ..call }));
            return false;
        }
        let is_clearing_due = !self.device.is_cleared && self.calls.is_empty();
        let sequel = match call.owner {
            Owner::Identification => {
                self.device.is_mcpline = error.is_some_and(|error| {
                    error.code() == code::UNSUPPORTED_VERSION
                        && error.message().is_ok_and(|message| message == OUR_REFUSAL)
                });
                (self.device.is_mcpline && is_clearing_due).then(|| self.clearing())
            }
            Owner::Client if call.method == Some(Method::Discover) && error.is_none() => {
                (is_clearing_due && self.device.identifications == 0).then(|| self.identification())
            }
            _ => None,
        };
        if let Some(sequel) = sequel {
            self.queue.push_front(Outbound::Request(sequel));
        }
        call.owner == Owner::Client
    }
}

/// Whether `text` is a log's, as against a stray byte or a row of dots.
fn has_words(text: &[u8]) -> bool {
    text.windows(2).any(|pair| pair.iter().all(u8::is_ascii_alphabetic))
}

/// Whether an error refuses a request as a line: its id is in flight, or it arrived damaged.
fn is_about_the_line(error: ErrorResponse<'_>) -> bool {
    matches!(error.code(), code::INVALID_REQUEST | code::PARSE_ERROR | code::METHOD_NOT_FOUND)
}

/// Whether `text`, which need not be JSON, has a call's id as that of a message.
fn names(text: &[u8], call: &Call) -> bool {
    ["", " "].into_iter().any(|space| {
        let member = format!("\"id\":{space}{}", call.id);
        memchr::memmem::find_iter(text, &member)
            .any(|at| !text.after(at + member.len()).first().is_some_and(u8::is_ascii_digit))
    })
}
