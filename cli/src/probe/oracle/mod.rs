//! Judges what a server writes, knowing only what it was sent.
//!
//! It errs on the server's side. Only a well-formed request is owed a reply. A malformed line may
//! be ignored, or answered under any id or none, since there is no telling what was read from it.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use mcpline::json::{Syntax, Value};
use mcpline::mcp::{Method, Revision, check_shape};
use mcpline::rpc::{Fault, FaultKind, Message};

use super::alarm::{Alarm, Kind};
use super::catalog::Catalog;
use super::view::{self, identity, member, params, text};
use super::wellformed::{Flaw, flaw, is_safe_id};
use crate::json::abridged;

/// A request that is longer may overflow a small server, which then cannot find its id.
const SHORT: usize = 256;

/// Why a line is sent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Role {
    /// It is under test, and is owed a reply if it is a well-formed request.
    #[default]
    Test,
    /// It is under test, and the specification demands a reply though it is malformed.
    Owed,
    /// Its reply shows that the server has got past the lines before it.
    Fence,
}

struct Request {
    line: Vec<u8>,
    step: usize,
    role: Role,
    sent_at: Instant,
    method: String,
    tool: Option<String>,
    /// The revision by which its reply is judged. It has none if it may have been misread.
    revision: Option<Revision>,
    is_owed: bool,
    is_answered: bool,
    /// Another request had its id while it was in flight, so replies cannot be told apart.
    is_ambiguous: bool,
    is_cancelled: bool,
    /// It asked to run as a task, whose result comes by another request.
    is_task: bool,
    progress: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Phase {
    Fresh,
    /// `initialize` was answered with this revision, and `notifications/initialized` is due.
    Agreed(Revision),
    Open(Revision),
    /// An `initialize` was repeated, refused or malformed, so the server may be in any state.
    Unsure,
}

pub struct Oracle<'c> {
    catalog: &'c Catalog,
    phase: Phase,
    was_open: bool,
    requests: HashMap<String, Request>,
    /// The ids of the requests that are owed a reply, oldest first.
    owed: Vec<String>,
    /// The id of the request that has each progress token.
    tokens: HashMap<String, String>,
    has_sent_malformed: bool,
    /// How many more replies may come under ids that were never sent as such.
    stray_replies: usize,
    last_notification: Option<(Vec<u8>, usize)>,
    step: usize,
    /// What each reply since they were last taken answered, and how long it took.
    pub delays: Vec<(Option<String>, Duration)>,
    /// Whether a request in flight has reported progress in this step.
    pub has_progress: bool,
}

impl<'c> Oracle<'c> {
    pub fn new(catalog: &'c Catalog) -> Self {
        Self {
            catalog,
            phase: Phase::Fresh,
            was_open: false,
            requests: HashMap::new(),
            owed: Vec::new(),
            tokens: HashMap::new(),
            has_sent_malformed: false,
            stray_replies: 0,
            last_notification: None,
            step: 0,
            delays: Vec::new(),
            has_progress: false,
        }
    }

    /// Whether the server has got far enough to owe a reply to any request.
    pub fn was_open(&self) -> bool {
        self.was_open
    }

    /// Whether the server has cause to end the connection: the handshake was not done properly.
    pub fn may_hang_up(&self) -> bool {
        !matches!(self.phase, Phase::Open(_))
            && (self.has_sent_malformed || self.phase == Phase::Unsure)
    }

    pub fn begin_step(&mut self, step: usize) {
        (self.step, self.has_progress) = (step, false);
    }

    /// Forgets the lines so far, but not the handshake.
    pub fn forget(&mut self) {
        *self = Self { phase: self.phase, was_open: self.was_open, ..Self::new(self.catalog) };
    }

    pub fn is_settled(&self) -> bool {
        self.owed.is_empty()
    }

    /// The tools whose calls are owed a reply.
    pub fn awaited_tools(&self) -> impl Iterator<Item = &str> {
        self.owed.iter().filter_map(|id| self.requests[id].tool.as_deref())
    }

    /// Notes a line, and says whether it is owed a reply.
    pub fn send(&mut self, line: &[u8], role: Role) -> bool {
        let message = Message::parse(line).ok();
        let method =
            message.and_then(|it| it.method()).map(|it| it.to_string()).unwrap_or_default();
        let session = match self.phase {
            Phase::Open(revision) | Phase::Agreed(revision) => revision,
            _ => Revision::V2025_11_25,
        };
        let flaw = flaw(line, session);
        let revision = message.filter(|_| flaw.is_none()).and_then(|it| self.terms(&it, &method));
        if method == Method::Initialize.name() && revision.is_none()
            || flaw.is_some() && memchr::memmem::find(line, b"initialize\"").is_some()
        {
            self.phase = Phase::Unsure;
            self.excuse_all();
        }
        self.has_sent_malformed |= revision.is_none();
        self.stray_replies += match flaw {
            None | Some(Flaw::Params) => 0,
            // It may be read as two messages.
            Some(Flaw::NotJson | Flaw::Batch) => 2,
            Some(_) => 1,
        };
        let Some(message) = message.filter(|it| it.method().is_some()) else { return false };
        let Some(id) = message.id().map(|id| id.as_value()) else {
            self.notify(&message, &method, line);
            return false;
        };
        let params = params(&message);
        let is_endless =
            [Method::Listen, Method::GetTaskPayload].iter().any(|it| it.name() == method);
        let key = identity(id);
        let is_ambiguous = self.requests.get(&key).is_some_and(|it| !it.is_answered);
        let is_owed = !is_ambiguous
            && (role != Role::Test || revision.is_some() && !is_endless && is_safe_id(id));
        self.has_sent_malformed |= !is_safe_id(id) || is_ambiguous;
        self.owed.retain(|other| *other != key);
        self.owed.extend(is_owed.then(|| key.clone()));
        if let Some(token) = member(params, &["_meta", "progressToken"]) {
            self.tokens.insert(identity(token), key.clone());
        }
        let request = Request {
            line: line.to_vec(),
            step: self.step,
            role,
            sent_at: Instant::now(),
            tool: text(params, &["name"]).filter(|_| method == Method::CallTool.name()),
            method,
            revision,
            is_owed,
            is_answered: false,
            is_ambiguous,
            is_cancelled: false,
            is_task: member(params, &["task"]).is_some(),
            progress: None,
        };
        self.requests.insert(key, request);
        is_owed
    }

    /// The revision under which a well-formed message is sent, or `None` if it is out of turn.
    fn terms(&mut self, message: &Message<'_>, method: &str) -> Option<Revision> {
        let is = |known: Method| known.name() == method;
        let names_revision = member(params(message), &["_meta", view::PROTOCOL_VERSION]).is_some();
        match (self.phase, view::stateless_revision(message)) {
            (Phase::Fresh, Some(revision)) => Some(revision),
            (Phase::Open(open), Some(revision)) if open == revision => Some(revision),
            _ if names_revision => None,
            (Phase::Fresh, _) if is(Method::Initialize) => Some(Revision::V2025_11_25),
            (Phase::Agreed(revision), _) if is(Method::Initialized) => {
                (self.phase, self.was_open) = (Phase::Open(revision), true);
                Some(revision)
            }
            (Phase::Open(revision), _) if !is(Method::Initialize) && !is(Method::Discover) => {
                (!revision.is_stateless() || message.id().is_none()).then_some(revision)
            }
            _ => None,
        }
    }

    fn notify(&mut self, message: &Message<'_>, method: &str, line: &[u8]) {
        self.last_notification = Some((line.to_vec(), self.step));
        let cancelled = member(params(message), &["requestId"]).map(identity);
        if let Some(key) = cancelled.filter(|_| method == Method::Cancelled.name()) {
            self.excuse(&key);
            self.requests.entry(key).and_modify(|request| request.is_cancelled = true);
        }
    }

    fn excuse(&mut self, key: &str) {
        self.owed.retain(|other| other != key);
    }

    /// For when a line has come that may have been meant as the reply to any request under test.
    fn excuse_all(&mut self) {
        self.owed.retain(|id| self.requests[id].role == Role::Fence);
    }

    /// The oldest request that is owed a reply, other than a fence.
    pub fn oldest_owed(&self) -> Option<(Vec<u8>, usize)> {
        let mut owed = self.owed.iter().map(|id| &self.requests[id]);
        owed.find(|it| it.role != Role::Fence).map(|it| (it.line.clone(), it.step))
    }

    /// Gives up on every reply that is owed. Says whether the newest request had had its own.
    pub fn give_up(&mut self, newest: &[u8]) -> bool {
        let is_unanswered = self.owed.iter().any(|id| self.requests[id].line == newest);
        self.owed.clear();
        !is_unanswered
    }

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
        match fault.kind() {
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
