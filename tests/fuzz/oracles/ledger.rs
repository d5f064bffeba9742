//! Watches both directions of a connection from outside, and holds one side to JSON-RPC's rules:
//! only valid lines, at most one reply for each request, and none for anything else.

use mcpline::json::{Object, Str, Value};
use mcpline::mcp::{Method, Revision, check_shape};
use mcpline::rpc::{Fault, Id, Message, Shape};
use serde_json::value::RawValue;

/// A request from the peer that has no reply yet.
#[derive(Debug)]
pub struct Debt {
    /// As it must come back.
    id: Option<String>,
    method: Option<Method>,
    /// False if the rules let it go unanswered.
    is_due: bool,
}

#[derive(Debug, Default)]
pub struct Ledger {
    incoming: Vec<u8>,
    /// Whether the watched side was told that some of `incoming` never came.
    has_lost_input: bool,
    outgoing: Vec<u8>,
    debts: Vec<Debt>,
    /// The length of each line that opens as an array. If it is too long to read, it is refused
    /// once, since what was not read may have held a request.
    arrays: Vec<usize>,
    /// Both directions, to show with a failure.
    transcript: Vec<u8>,
    /// Lines that were ended as invalid on purpose.
    pub abandoned: usize,
    pub replies: usize,
    /// The requests that the watched side has sent.
    pub requests: Vec<(u64, Method)>,
    /// What the last `initialize` was answered with.
    pub revision: Option<Revision>,
}

fn id_of(json: &str) -> Id<'_> {
    Value::parse(json).unwrap().read().unwrap()
}

/// An id comes back byte for byte, but for the line separators, which no output holds unescaped.
fn echo_of(id: Id<'_>) -> String {
    let escaped = |id: String, it: char| id.replace(it, &format!("\\u{:04x}", u32::from(it)));
    ['\u{85}', '\u{2028}', '\u{2029}'].into_iter().fold(id.to_string(), escaped)
}

impl Ledger {
    /// Notes bytes that the watched side has taken.
    pub fn received(&mut self, bytes: &[u8]) {
        for part in bytes.split_inclusive(|&byte| byte == b'\n') {
            self.incoming.extend(part);
            if part.ends_with(b"\n") {
                self.end_of_line();
            }
        }
    }

    /// Notes that the watched side was told of a loss. It may refuse that line, or ignore it.
    pub fn input_lost(&mut self) {
        self.has_lost_input = true;
    }

    pub fn end_of_line(&mut self) {
        let line = std::mem::take(&mut self.incoming);
        self.transcript.extend([b"-> ", &*line].concat());
        let line = line.strip_suffix(b"\n").unwrap_or(&line);
        if line.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(line).trim_ascii_start().starts_with(b"[") {
            self.arrays.push(line.len());
        }
        match Message::parse(line) {
            item if std::mem::take(&mut self.has_lost_input) => {
                let id = item.map_or_else(|fault| fault.id(), |message| message.id());
                self.debts.push(Debt { id: id.map(echo_of), method: None, is_due: false });
            }
            Ok(Message::Batch(batch)) => batch.messages().for_each(|item| self.note(item, false)),
            item => self.note(item, true),
        }
    }

    fn note(&mut self, item: Result<Message<'_>, Fault<'_>>, is_alone: bool) {
        match item {
            Ok(Message::Request(request)) => {
                let (id, method) = (echo_of(request.id()), Method::named(request.method()));
                if method == Some(Method::Initialize) {
                    self.debts.iter_mut().for_each(|debt| debt.is_due = false);
                }
                self.debts.push(Debt { is_due: is_alone && id.len() <= 66, id: Some(id), method });
            }
            Ok(Message::Notification(it)) if it.method() == Method::Cancelled => {
                let id = it.params().get("requestId").and_then(|id| id.read::<Id>().ok());
                let debts = self.debts.iter_mut();
                let cancelled = debts.filter(|debt| debt.id.as_deref().map(id_of) == id);
                cancelled.for_each(|debt| debt.is_due = false);
            }
            Err(fault) if fault.shape() == Shape::Request => {
                let id = fault.id().map(echo_of);
                self.debts.push(Debt { id, method: None, is_due: false });
            }
            _ => {}
        }
    }

    /// Checks bytes that the watched side has given.
    pub fn sent(&mut self, bytes: &[u8]) {
        for part in bytes.split_inclusive(|&byte| byte == b'\n') {
            self.outgoing.extend(part);
            if part.ends_with(b"\n") {
                let line = String::from_utf8(std::mem::take(&mut self.outgoing));
                self.check_line(line.expect("even an abandoned line is UTF-8").trim_end());
            }
        }
    }

    fn check_line(&mut self, line: &str) {
        self.transcript.extend([b"<- ", line.as_bytes(), b"\n"].concat());
        assert!(!line.contains(['\r', '\u{85}', '\u{2028}', '\u{2029}']), "{line}");
        if serde_json::from_str::<&RawValue>(line).is_err() {
            if !line.ends_with(" \\!") {
                self.fail("the last line is not JSON");
            }
            self.abandoned += 1;
            return;
        }
        match Message::parse(line) {
            Ok(Message::Batch(batch)) => batch.messages().for_each(|it| self.check(it.unwrap())),
            item => self.check(item.unwrap_or_else(|fault| panic!("{fault}: {line}"))),
        }
    }

    fn check(&mut self, message: Message<'_>) {
        let shown = message.as_value();
        let fits = |method| {
            let verdicts = Revision::ALL.iter().map(|it| check_shape(*it, &message, method));
            verdicts.reduce(Result::or).unwrap()
        };
        if let Some(method) = message.method() {
            fits(None).unwrap_or_else(|fault| panic!("{fault}: {shown}"));
            if let (Some(id), Some(method)) = (message.id(), Method::named(method)) {
                let id = id.as_counter().unwrap();
                assert!(self.requests.iter().all(|it| it.0 != id), "an id is used again: {shown}");
                self.requests.push((id, method));
            }
            return;
        }

        self.replies += 1;
        let id = message.id().map(|id| id.to_string());
        let is_named =
            |length: &usize| shown.as_json().contains(&format!("too long: {length} bytes"));
        if id.is_none()
            && let Some(array) = self.arrays.iter().position(is_named)
        {
            self.arrays.remove(array);
            return;
        }
        // Several debts may have one id. An error without an id may be for a request whose id was
        // too long to keep.
        let debts = self.debts.iter().enumerate().filter(|(_, debt)| match id {
            Some(_) => debt.id == id && fits(debt.method).is_ok(),
            None => !debt.is_due,
        });
        let paid = debts.max_by_key(|(_, it)| (it.is_due, it.id.is_none())).map(|it| it.0);
        let Some(paid) = paid else { self.fail("the last reply answers no open request") };
        // Which of several it was for cannot be told, so the rest may be of any method.
        let debt = self.debts.remove(paid);
        let others = self.debts.iter_mut().filter(|it| it.id == id || id.is_none());
        others.for_each(|it| it.method = it.method.filter(|_| it.method == debt.method));
        if id.is_none() && debt.id.is_some() {
            self.debts.push(Debt { method: None, ..debt });
        }
        if let Message::Response(response) = message {
            let version = response.result().read::<Object>().unwrap().get("protocolVersion");
            let version = version.and_then(|it| Revision::named(it.read::<Str>().ok()?));
            self.revision = version.or(self.revision);
        }
    }

    /// The link was replaced, and whatever was on it is gone.
    pub fn cut(&mut self) {
        (self.incoming, self.outgoing, self.debts) = Default::default();
        self.requests.clear();
        self.arrays.clear();
    }

    /// Checks that no line is left open, and that every request which must have a reply has one.
    pub fn assert_settled(&self) {
        assert_eq!(self.outgoing.escape_ascii().to_string(), "");
        if self.debts.iter().any(|debt| debt.is_due) {
            self.fail("a request has no reply");
        }
    }

    fn fail(&self, cause: &str) -> ! {
        panic!("{cause}\n{}\nopen: {:?}", String::from_utf8_lossy(&self.transcript), self.debts)
    }
}
