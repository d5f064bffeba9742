//! The oracle's verdict on each line that the server writes.

use mcpline::json::{Syntax, Value};
use mcpline::mcp::{Method, Revision, check_shape};
use mcpline::rpc::{Fault, FaultKind, Message};

use super::{Oracle, Phase, Role};
use crate::json::abridged;
use crate::probe::alarm::{Alarm, Kind};
use crate::probe::view::{identity, member, params, text};

/// A request that is longer may overflow a small server, which then cannot find its id.
const SHORT: usize = 256;

impl Oracle<'_> {
    /// An HTTP server may refuse anything, but a request that fails in it is still owed a reply.
    pub fn refuse(&mut self, request: &[u8], status: u16, body: &[u8]) -> Option<Alarm> {
        let key = identity(Message::parse(request).ok()?.id()?.as_value());
        self.excuse(&key);
        let request = self.requests.get_mut(&key)?;
        request.is_answered = true;
        let has_error = matches!(Message::parse(body), Ok(Message::Error(_)));
        (request.is_owed && status >= 500 && !has_error).then(|| Alarm {
            culprit: Some((request.line.clone(), request.step)),
            received: Some(body.to_vec()),
            cause: status.to_string(),
            ..Alarm::new(Kind::LostReply, format!("HTTP status {status}, with no JSON-RPC error"))
        })
    }

    pub fn receive(&mut self, line: &[u8]) -> Option<Alarm> {
        let alarm = match Message::parse(line) {
            Ok(Message::Batch(batch)) if self.has_sent_malformed => {
                batch.messages().flatten().filter_map(|it| self.judge(&it)).last()
            }
            Ok(Message::Batch(_)) => Some(self.invalid("a batch, though none was sent", line)),
            Ok(message) => self.judge(&message),
            Err(fault) => self.judge_fault(&fault, line),
        };
        alarm.map(|alarm| Alarm { received: Some(line.to_vec()), ..alarm })
    }

    fn judge_fault(&mut self, fault: &Fault<'_>, line: &[u8]) -> Option<Alarm> {
        let request = fault.id().and_then(|id| self.requests.get(&identity(id.as_value())));
        let is_cancelled =
            request.is_some_and(|request| request.is_cancelled && !request.is_answered);
        match fault.kind() {
            // A reply that was under way when it was cancelled can only be broken off.
            kind if is_cancelled && kind.is_invalid_json() => {}
            // The limit on depth is ours, not the protocol's.
            FaultKind::InvalidJson(Syntax::TooDeep) => self.excuse_all(),
            // An id that was itself invalid has come back, or an empty batch has.
            FaultKind::Id if self.stray_replies > 0 => self.stray_replies -= 1,
            FaultKind::NotAMessage if self.has_sent_malformed && line.starts_with(b"[") => {}
            FaultKind::Id if self.has_sent_malformed && self.oldest_owed().is_none() => {}
            FaultKind::Id
                if Value::parse(line).is_ok_and(|it| member(it, &["method"]).is_none()) =>
            {
                return Some(self.unasked("no usable id"));
            }
            kind => {
                fault.id().inspect(|id| self.excuse(&identity(id.as_value())));
                return Some(self.invalid(kind.reason(), line));
            }
        }
        None
    }

    fn invalid(&mut self, reason: &str, line: &[u8]) -> Alarm {
        let culprit = self.oldest_owed();
        let is_log = !line.iter().any(|byte| b"{}[]\"".contains(byte));
        let mut cause = reason.to_owned();
        if !is_log {
            self.excuse_all();
        }
        if !line.starts_with(b"{") {
            // The first word of a log line tells it from others.
            let word = line.iter().skip_while(|it| !it.is_ascii_alphabetic());
            cause.extend(
                word.take_while(|it| it.is_ascii_alphabetic()).take(4).map(|&it| it as char),
            );
        }
        let reason = format!("the server wrote a line that is no message: {reason}");
        Alarm { culprit, ..Alarm::new(Kind::InvalidLine, reason).caused_by(&cause) }
    }

    fn judge(&mut self, message: &Message<'_>) -> Option<Alarm> {
        if message.method().is_some() {
            return self.judge_call(message);
        }
        let Some(key) = message.id().map(|id| identity(id.as_value())) else {
            let is_long = |id: &String| self.requests[id].line.len() > SHORT;
            if self.has_sent_malformed || self.owed.iter().any(is_long) {
                self.excuse_all();
                return None;
            }
            return Some(self.unasked("no id"));
        };
        let request = self.requests.get_mut(&key).filter(|it| !it.is_answered || it.is_ambiguous);
        let Some(request) = request else { return self.judge_stray(&key) };
        request.is_answered = true;
        if request.is_owed {
            self.delays.push((request.tool.clone(), request.sent_at.elapsed()));
        }
        self.excuse(&key);
        self.judge_reply(&key, message)
    }

    /// Judges a reply under an id that is not in flight.
    fn judge_stray(&mut self, key: &str) -> Option<Alarm> {
        if self.stray_replies > 0 {
            self.stray_replies -= 1;
            self.excuse_all();
            return None;
        }
        let Some(request) = self.requests.get(key) else {
            return Some(self.unasked(&format!("the id {}", abridged(key, 40))));
        };
        let culprit = Some((request.line.clone(), request.step));
        self.excuse_all();
        Some(Alarm { culprit, ..Alarm::new(Kind::RepeatedReply, "a request got a second reply") })
    }

    /// The first request of this step that was owed a reply and has had none.
    pub fn unanswered(&self) -> Option<(Vec<u8>, usize)> {
        let of_step =
            self.requests.values().filter(|it| it.step == self.step && it.role != Role::Fence);
        let waiting = of_step.filter(|it| it.is_owed && !it.is_answered && !it.is_cancelled);
        waiting.min_by_key(|it| it.sent_at).map(|it| (it.line.clone(), it.step))
    }

    /// A reply that belongs to no request was meant for one in flight, or else for a notification.
    fn unasked(&mut self, what: &str) -> Alarm {
        let notification = self.last_notification.clone().filter(|it| it.1 + 1 >= self.step);
        self.excuse_all();
        match (self.unanswered(), notification) {
            (waiting, Some(it)) if waiting.is_none() || it.1 == self.step => {
                let alarm = Alarm::new(Kind::ReplyToNotification, "a notification got a reply");
                Alarm { culprit: Some(it), ..alarm }
            }
            (culprit, _) => {
                let reason = format!("a reply has {what}, which no request had");
                Alarm { culprit, ..Alarm::new(Kind::MisaddressedReply, reason) }
            }
        }
    }

    fn judge_reply(&mut self, key: &str, reply: &Message<'_>) -> Option<Alarm> {
        let request = self.requests.get(key).filter(|it| !it.is_ambiguous)?;
        let (mut revision, method) = (request.revision?, Method::named(&request.method[..]));
        let result = member(reply.as_value(), &["result"]).filter(|it| !it.is_null());
        match self.phase {
            Phase::Fresh if method == Some(Method::Initialize) => {
                let agreed = result.and_then(|it| text(it, &["protocolVersion"]));
                let agreed = agreed.and_then(|name| Revision::named(&name[..]));
                let agreed = agreed.filter(|it| !it.is_stateless());
                self.phase = agreed.map_or(Phase::Unsure, Phase::Agreed);
                revision = agreed.unwrap_or(revision);
            }
            Phase::Fresh if result.is_some() => {
                (self.phase, self.was_open) = (Phase::Open(revision), true)
            }
            Phase::Unsure => return None,
            _ => {}
        }
        let has_both =
            ["result", "error"].iter().all(|key| member(reply.as_value(), &[key]).is_some());
        let alarm = if has_both {
            let reason = "a reply has both `result` and `error`";
            Alarm::new(Kind::InvalidLine, reason).caused_by(reason)
        } else if let Some(alarm) = misshapen(revision, reply, method) {
            alarm
        } else if revision >= Revision::V2025_06_18
            && !(request.is_task && member(result?, &["task"]).is_some())
        {
            self.catalog.check_output(request.tool.as_ref()?, result?)?
        } else {
            return None;
        };
        Some(Alarm { culprit: Some((request.line.clone(), request.step)), ..alarm })
    }

    /// Judges a request or a notification of the server's.
    fn judge_call(&mut self, call: &Message<'_>) -> Option<Alarm> {
        let Phase::Open(revision) = self.phase else { return None };
        if let Some(alarm) = misshapen(revision, call, None) {
            // It may only repeat something malformed that it was sent.
            let culprit = self.oldest_owed();
            return (!self.has_sent_malformed).then_some(Alarm { culprit, ..alarm });
        }
        call.method().filter(|method| *method == Method::Progress)?;
        let token = identity(member(params(call), &["progressToken"])?);
        let Some(request) = self.tokens.get(&token).and_then(|id| self.requests.get_mut(id)) else {
            let reason = "progress names a token that no request had";
            let alarm = Alarm::new(Kind::BadProgress, reason).caused_by(reason);
            return (!self.has_sent_malformed)
                .then(|| Alarm { culprit: self.oldest_owed(), ..alarm });
        };
        let progress = member(params(call), &["progress"])?.read().ok()?;
        let reason = match request.progress.replace(progress) {
            _ if request.revision.is_none() || request.is_ambiguous => return None,
            _ if request.is_answered && !request.is_cancelled && !request.is_task => {
                "progress came after the reply"
            }
            Some(earlier) if progress <= earlier => "progress did not rise",
            _ => {
                self.has_progress = true;
                return None;
            }
        };
        let culprit = Some((request.line.clone(), request.step));
        Some(Alarm { culprit, ..Alarm::new(Kind::BadProgress, reason).caused_by(reason) })
    }
}

fn misshapen(revision: Revision, message: &Message<'_>, request: Option<Method>) -> Option<Alarm> {
    let fault = check_shape(revision, message, request).err()?.to_string();
    Some(Alarm::new(Kind::WrongShape, format!("in {revision}, {fault}")).caused_by(&fault))
}
