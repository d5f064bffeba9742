//! The examination of one era: it keeps a session open, and collects findings.

use std::collections::HashSet;
use std::mem;

use mcpline::json::Value;
use mcpline::mcp::Revision;
use mcpline::rpc::Message;

use crate::exit::{Failure, Result};
use crate::probe::Server;
use crate::probe::alarm::{Alarm, Kind};
use crate::probe::era::Era;
use crate::probe::rule::Rule;
use crate::probe::session::{Entry, Session, Step, Wait};
use crate::probe::view::member;

pub struct Finding {
    pub rule: &'static Rule,
    pub revision: Revision,
    pub reason: String,
    pub lines: Vec<Entry>,
    pub stderr: String,
}

/// What a request got.
pub enum Answer {
    /// The JSON of its result.
    Result(String),
    /// The code of its error.
    Error(i64),
    /// HTTP refused it, with no JSON-RPC error.
    Refusal,
    Silence,
    /// The oracle has already reported what went wrong.
    Reported,
}

pub struct Exam<'s> {
    pub server: &'s Server,
    pub era: &'s Era,
    session: Option<Session<'s>>,
    last_id: u64,
    exchanges: u64,
    has_lost_server: bool,
    /// The lines of the latest exchange.
    lines: Vec<Entry>,
    findings: Vec<Finding>,
    /// The rule and the cause of every finding so far.
    reported: HashSet<(&'static str, String)>,
}

impl<'s> Exam<'s> {
    pub fn new(server: &'s Server, era: &'s Era) -> Self {
        let (session, lines, findings, reported) = Default::default();
        let (last_id, exchanges, has_lost_server) = (100, 0, false);
        Self {
            server,
            era,
            session,
            last_id,
            exchanges,
            has_lost_server,
            lines,
            findings,
            reported,
        }
    }

    pub fn take_findings(&mut self) -> Vec<Finding> {
        mem::take(&mut self.findings)
    }

    /// Whether the latest finding is that the server died or stopped answering.
    pub fn has_lost_server(&self) -> bool {
        self.has_lost_server
    }

    /// Closes the session, and gives the number of exchanges.
    pub fn finish(mut self) -> u64 {
        self.session.take().into_iter().for_each(Session::close);
        self.exchanges
    }

    pub fn next_id(&mut self) -> u64 {
        self.last_id += 1;
        self.last_id
    }

    /// A request under a new id.
    pub fn request(&mut self, method: &str, members: &str) -> Vec<u8> {
        self.era.request(self.next_id(), method, members)
    }

    /// A request that the server is known to serve.
    pub fn plain_request(&mut self) -> Vec<u8> {
        self.request(self.era.fence, "")
    }

    pub fn ask(&mut self, method: &str, members: &str) -> Result<Answer> {
        let request = self.request(method, members);
        self.send(&Step::of(request), None)
    }

    /// Sends a step in an open session, and gives the answer to its last line. If the server is
    /// not bound to cope with it, `otherwise` is the rule that a crash or a silence breaks.
    pub fn send(&mut self, step: &Step, otherwise: Option<&'static Rule>) -> Result<Answer> {
        self.attempt(step, otherwise, true)
    }

    /// The same, as the first thing on a new connection.
    pub fn send_first(&mut self, step: &Step, otherwise: Option<&'static Rule>) -> Result<Answer> {
        self.session = None;
        let answer = self.attempt(step, otherwise, false);
        self.session = None;
        answer
    }

    /// Whether the latest exchange gets an array of replies.
    pub fn awaits_batch(&mut self) -> Result<bool> {
        self.session.as_mut().map_or(Ok(false), Session::await_batch)
    }

    fn attempt(
        &mut self,
        step: &Step,
        otherwise: Option<&'static Rule>,
        opens: bool,
    ) -> Result<Answer> {
        self.exchanges += 1;
        let (mut alarms, mut answer) = self.play(step, opens)?;
        // A silence must happen twice, in case the first was the machine's. A server that cannot
        // be restarted gets no second connection, since it may be dead.
        if alarms.iter().any(|alarm| alarm.kind.is_silence()) && self.server.is_child() {
            self.session = None;
            (alarms, answer) = self.play(step, opens)?;
        }
        for alarm in alarms {
            let is_fatal = alarm.kind == Kind::Crash || alarm.kind.is_silence();
            if is_fatal || alarm.culprit.is_some() {
                answer = Answer::Reported;
            }
            self.raise(otherwise.filter(|_| is_fatal).unwrap_or(alarm.kind.rule()), alarm);
        }
        Ok(answer)
    }

    fn play(&mut self, step: &Step, opens: bool) -> Result<(Vec<Alarm>, Answer)> {
        let mut session = match self.session.take().filter(|session| !session.is_over()) {
            Some(session) => session,
            None => self.connect(opens)?,
        };
        let mut alarms = session.play(step)?;
        let last = step.lines.last().filter(|line| is_request(line));
        if let Some(request) = last.filter(|_| alarms.is_empty()) {
            alarms = session.await_reply(request)?;
        }
        let reply = last.and_then(|request| session.reply_to(request));
        let outcome = |path| member(Value::parse(reply?).ok()?, path);
        let answer = match (outcome(&["result"]), outcome(&["error", "code"]).map(Value::read)) {
            (_, Some(Ok(code))) => Answer::Error(code),
            (Some(result), _) => Answer::Result(result.to_string()),
            _ if session.refusal_status().is_some() => Answer::Refusal,
            _ => Answer::Silence,
        };
        self.lines = session.exchanged();
        self.has_lost_server = session.is_over();
        self.session = Some(session);
        Ok((alarms, answer))
    }

    fn connect(&mut self, opens: bool) -> Result<Session<'s>> {
        let mut session = Session::new(self.server, self.era, Wait::Full)?;
        for line in self.era.opening(self.era.revision).into_iter().filter(|_| opens) {
            let alarms = session.play(&Step::of(line))?;
            self.lines = session.exchanged();
            if session.is_over() && self.has_lost_server && !self.server.is_child() {
                return Err(Failure::protocol("the server no longer answers"));
            }
            alarms.into_iter().for_each(|alarm| self.raise(alarm.kind.rule(), alarm));
        }
        Ok(session)
    }

    fn raise(&mut self, rule: &'static Rule, alarm: Alarm) {
        let mut lines = self.lines.clone();
        // A late reply concerns a request of an earlier exchange.
        if let Some((line, _)) =
            alarm.culprit.filter(|it| lines.iter().all(|other| other.line != it.0))
        {
            lines.insert(0, Entry { is_sent: true, line });
        }
        if self.reported.insert((rule.name, format!("{} {}", alarm.kind.name(), alarm.cause))) {
            let (revision, reason, stderr) = (self.era.revision, alarm.reason, alarm.stderr);
            self.findings.push(Finding { rule, revision, reason, lines, stderr });
        }
    }

    /// Reports that the latest exchange breaks `rule`.
    pub fn report(&mut self, rule: &'static Rule, reason: impl Into<String>) {
        self.report_on(self.lines.clone(), rule, reason.into());
    }

    pub fn report_on(&mut self, lines: Vec<Entry>, rule: &'static Rule, reason: String) {
        if self.reported.insert((rule.name, reason.clone())) {
            let (revision, stderr) = (self.era.revision, String::new());
            self.findings.push(Finding { rule, revision, reason, lines, stderr });
        }
    }

    /// Reports `answer` unless it is the error `code`. `what` names the request.
    pub fn expect_error(&mut self, answer: Answer, code: i64, rule: &'static Rule, what: &str) {
        match answer {
            Answer::Result(_) => self.report(rule, format!("{what} got a result")),
            Answer::Error(other) if other != code => {
                self.report(rule, format!("{what} got the error {other}"));
            }
            _ => {}
        }
    }
}

/// Whether `line` is meant as a request, and has an id under which it could be answered.
fn is_request(line: &[u8]) -> bool {
    match Message::parse(line) {
        Ok(message) => matches!(message, Message::Request(_)),
        Err(fault) => fault.id().is_some(),
    }
}
