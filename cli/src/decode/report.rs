//! Writes what was found on each line of a capture, for people or as JSON.

use std::io::{self, Write};

use anstyle::Style;
use mcpline::io::Direction;
use mcpline::json::{Kind, Str, Value, from_fn};
use mcpline::rpc::Message;
use unicode_width::UnicodeWidthStr;

use super::problem::{Problem, excerpt};
use super::{Line, Origin};
use crate::json::{abridged, to_json};
use crate::size::{Size, counted};
use crate::spool::Node;
use crate::terminal::{ERROR, FAINT, NAME, Stdout, WARNING, escape};

/// How many characters of a payload are shown.
const PREVIEW: usize = 72;
/// As wide as the column of line numbers.
const INDENT: &str = "       ";

/// What was found on a line, or in one item of a batch.
pub struct Entry<'a> {
    pub line: &'a Line,
    pub index: Option<usize>,
    pub message: Option<Message<'a>>,
    /// The method that the message calls or answers.
    pub method: Option<String>,
    pub problem: Option<Problem>,
    /// Whether the message has too much structure for all of its shape to be checked.
    pub is_partly_checked: bool,
}

impl<'a> Entry<'a> {
    pub fn bad(line: &'a Line, index: Option<usize>, problem: Problem) -> Self {
        let problem = Some(problem);
        Self { line, index, message: None, method: None, problem, is_partly_checked: false }
    }

    fn kind(&self) -> &'static str {
        match self.message {
            Some(Message::Request(_)) => "request",
            Some(Message::Notification(_)) => "notification",
            Some(Message::Response(_)) => "response",
            Some(Message::Error(_)) => "error",
            Some(Message::Batch(_)) => "batch",
            None => "fault",
        }
    }

    /// The line's length, unless this is only a part of it.
    fn length(&self) -> Option<u64> {
        self.index.is_none().then_some(self.line.length)
    }
}

pub struct Report {
    pub output: Stdout,
    is_json: bool,
    shows_message: bool,
    /// The lines that a log or a trace has beside the conversation.
    asides: u64,
    messages: u64,
    bad_lines: u64,
    last_bad_line: u64,
    last_hint: Option<&'static str>,
}

impl Report {
    pub fn new(output: Stdout, is_json: bool, shows_message: bool) -> Self {
        Self {
            output,
            is_json,
            shows_message,
            asides: 0,
            messages: 0,
            bad_lines: 0,
            last_bad_line: 0,
            last_hint: None,
        }
    }

    pub fn count_aside(&mut self) {
        self.asides += 1;
    }

    pub fn add(&mut self, entry: &Entry<'_>) -> io::Result<()> {
        self.messages += u64::from(!matches!(entry.message, None | Some(Message::Batch(_))));
        if entry.problem.is_some() && self.last_bad_line != entry.line.number {
            (self.bad_lines, self.last_bad_line) = (self.bad_lines + 1, entry.line.number);
        }
        if self.is_json {
            return self.write_json(entry);
        }
        let place = entry.index.map_or(entry.line.number.to_string(), |index| format!("[{index}]"));
        self.output.styled(FAINT, format_args!("{place:>5}  "))?;
        self.write_origin(entry.line.origin)?;
        if let Some(message) = &entry.message {
            self.write_summary(entry, message)?;
        }
        let Some(problem) = &entry.problem else { return Ok(()) };
        match entry.message {
            Some(_) => self.output.styled(ERROR, format_args!("{INDENT}bad shape   "))?,
            None => self.output.styled(ERROR, "bad line    ")?,
        }
        self.write_problem(entry.line, problem)
    }

    /// Says whether every line was good.
    pub fn finish(mut self) -> io::Result<bool> {
        if !self.is_json {
            let style = if self.bad_lines == 0 { FAINT } else { ERROR };
            let mut counts =
                vec![counted(self.messages, "message"), counted(self.bad_lines, "bad line")];
            counts.extend((self.asides > 0).then(|| counted(self.asides, "other line")));
            self.output.styled(style, counts.join(", "))?;
            writeln!(self.output)?;
        }
        self.output.flush().map(|()| self.bad_lines == 0)
    }

    fn write_origin(&mut self, Origin { direction, time, link }: Origin) -> io::Result<()> {
        if let Some(time) = time {
            self.output.styled(FAINT, format_args!("{time:9.3}  "))?;
        }
        if let Some(link) = link.filter(|&link| link > 1) {
            self.output.styled(FAINT, format_args!("link {link} "))?;
        }
        match direction {
            Some(Direction::Sent) => self.output.styled(NAME, "→ "),
            Some(Direction::Received) => self.output.styled(WARNING, "← "),
            None => Ok(()),
        }
    }

    fn write_summary(&mut self, entry: &Entry<'_>, message: &Message<'_>) -> io::Result<()> {
        let (style, payload) = match message {
            Message::Request(request) => (Style::new(), request.params().as_value()),
            Message::Notification(notice) => (Style::new(), notice.params().as_value()),
            Message::Response(response) => (Style::new(), response.result()),
            Message::Error(error) => (WARNING, error.error().as_value()),
            Message::Batch(_) => return writeln!(self.output, "{}", entry.kind()),
        };
        self.output.styled(style, format_args!("{:12}", entry.kind()))?;
        if let Some(id) = message.id() {
            write!(self.output, "  #{}", abridged(id.as_value().as_json(), PREVIEW))?;
        }
        if let Some(method) = &entry.method {
            self.output.styled(NAME, format_args!("  {}", abridged(method, PREVIEW)))?;
        }
        if let Some(json) = Some(Value::as_json(payload)).filter(|json| *json != "{}") {
            write!(self.output, "  {}", abridged(json, PREVIEW))?;
        }
        if let Some(length) = entry.length().filter(|&length| length > 1024) {
            let caveat = if entry.is_partly_checked { ", only its outline checked" } else { "" };
            self.output.styled(FAINT, format_args!("  ({}{caveat})", Size(length)))?;
        }
        writeln!(self.output)
    }

    fn write_problem(&mut self, line: &Line, problem: &Problem) -> io::Result<()> {
        writeln!(self.output, "  {}", escape(problem.reason.as_bytes()))?;
        if let Some(offset) = problem.offset {
            let (before, after) = excerpt(line, offset)?;
            let width = before.width();
            write!(self.output, "{INDENT}  {before}{after}\n{INDENT}  {:width$}", "")?;
            self.output.styled(ERROR, "^")?;
            writeln!(self.output)?;
        }
        if let Some(hint) = problem.hint.filter(|_| problem.hint != self.last_hint) {
            self.last_hint = problem.hint;
            self.output.styled(WARNING, format_args!("{INDENT}  hint:"))?;
            writeln!(self.output, " {hint}")?;
        }
        Ok(())
    }

    fn write_json(&mut self, entry: &Entry<'_>) -> io::Result<()> {
        let record = to_json(&from_fn(|json| {
            json.begin_object().member("line", entry.line.number).optional("item", entry.index);
            let Origin { direction, time, link } = entry.line.origin;
            let sender =
                direction.map(|it| if it == Direction::Sent { "client" } else { "server" });
            json.optional("from", sender).optional("time", time).optional("link", link);
            json.optional("bytes", entry.length()).member("kind", entry.kind());
            match entry.message.and_then(|message| message.id()) {
                // Half of a surrogate pair, which stops `jq`, becomes U+FFFD.
                Some(id) if !self.shows_message && id.as_value().kind() == Kind::String => json
                    .member(
                        "id",
                        id.as_value().read::<Str<'_>>().unwrap_or_default().to_string().as_str(),
                    ),
                id => json.optional("id", id),
            };
            json.optional("method", entry.method.as_deref());
            json.optional("partlyChecked", entry.is_partly_checked.then_some(true));
            if let Some(Problem { reason, offset, hint }) = &entry.problem {
                json.key("fault").begin_object().member("reason", reason.as_str());
                json.optional("offset", *offset).optional("hint", *hint).end();
            }
            json.end();
        }));
        let message = match entry.message.filter(|_| entry.index.is_none() && self.shows_message) {
            None => return writeln!(self.output, "{record}"),
            Some(message) if entry.line.is_held() => Node::Held(message.as_value()),
            Some(_) => Node::of_line(&entry.line.bytes)?,
        };
        // The message may be too large for memory, so it joins the record on the way out.
        write!(self.output, "{},\"message\":", record.strip_suffix('}').unwrap_or(&record))?;
        message.write_json(&mut self.output)?;
        writeln!(self.output, "}}")
    }
}
