//! Judges what a server writes, knowing only what it was sent.
//!
//! It errs on the server's side. Only a well-formed request is owed a reply. A malformed line may
//! be ignored, or answered under any id or none, since there is no telling what was read from it.

mod judge;

use std::collections::HashMap;
use std::time::{Duration, Instant};

use mcpline::mcp::{Method, Revision};
use mcpline::rpc::Message;

use super::catalog::Catalog;
use super::view::{self, identity, member, params, text};
use super::wellformed::{Flaw, flaw, is_safe_id};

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
}
