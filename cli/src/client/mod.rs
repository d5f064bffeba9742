//! What the client commands share: their options, and a session with a server.

mod answers;
pub mod content;
pub mod listing;
mod observer;
mod progress;
pub mod schema;
pub mod values;
mod wire;

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::time::Duration;

use mcpline::io::{Client, ClientBuilder, ClientError, FailureKind};
use mcpline::json::{Kind, Object, Value};
use mcpline::mcp::{LogLevel, Method, Revision};
use mcpline::rpc::code;
use mcpline::session::{ClientConfig, ClientRequest};

use self::answers::Answers;
use self::observer::Observer;
pub use self::wire::Trace;
use self::wire::Wire;
use crate::exit::{Failure, Result};
use crate::json::abridged;
use crate::link::{self, Target, Transport};
use crate::spool::{HELD, Limit, Node, Spool};
use crate::terminal::{self, FAINT, Stdout};
use crate::{interrupt, revision};

/// The options of every client command.
#[derive(Debug, clap::Args)]
pub struct Options {
    /// Print each result as the server wrote it, on one line
    #[arg(long)]
    pub json: bool,

    /// Show every line in both directions on standard error
    #[arg(long)]
    trace: bool,

    #[command(flatten)]
    pub settings: Settings,

    #[command(flatten)]
    answers: Answers,

    #[command(flatten)]
    target: Target,
}

#[derive(Debug, clap::Args)]
pub struct Settings {
    /// Use this protocol revision, and fail if the server lacks it
    #[arg(long, value_name = "R", value_parser = revision::parser())]
    pub revision: Option<Revision>,

    /// How long each request may take; 0 means no limit
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = seconds)]
    timeout: Duration,

    /// Ask for log messages of this level and above, such as debug, info or warning
    #[arg(long, value_name = "LEVEL", value_parser = log_level)]
    log_level: Option<LogLevel>,

    /// Declare this extension, such as io.modelcontextprotocol/tasks; may be repeated
    #[arg(long = "extension", value_name = "NAME")]
    pub extensions: Vec<String>,

    #[command(flatten)]
    limit: Limit,
}

pub fn seconds(text: &str) -> std::result::Result<Duration, &'static str> {
    let seconds = text.parse().ok().and_then(|it| Duration::try_from_secs_f64(it).ok());
    seconds.ok_or("expected a number of seconds, such as 10 or 0.5")
}

fn log_level(name: &str) -> std::result::Result<LogLevel, &'static str> {
    LogLevel::named(name)
        .ok_or("expected debug, info, notice, warning, error, critical, alert or emergency")
}

impl Options {
    pub fn connect(&self) -> Result<Session> {
        let trace = if self.trace { Trace::Stderr } else { Trace::Off };
        Session::open(&self.settings, self.answers.clone(), self.target.clone().resolve()?, trace)
    }
}

/// An open connection. Dropping it closes the link, and ends a child.
pub struct Session {
    client: Client<Transport, Observer>,
    timeout: Duration,
    /// The code of the error with which the server answered the last request.
    rejection: Option<i64>,
}

impl Session {
    pub fn open(
        settings: &Settings,
        answers: Answers,
        target: Target,
        trace: Trace,
    ) -> Result<Self> {
        interrupt::watch()?;
        let Settings { revision, timeout, log_level, limit, .. } = *settings;
        let names = BTreeSet::from_iter(&settings.extensions).into_iter();
        let extensions: Vec<_> = names.map(|name| (name.clone(), "{}".into())).collect();
        let extensions = values::object_of(&extensions);
        let milliseconds =
            u64::try_from(timeout.as_micros().div_ceil(1000)).ok().filter(|&it| it > 0);
        let mut config = ClientConfig::new("mcpline", env!("CARGO_PKG_VERSION"))
            .capabilities(answers.capabilities())
            .extensions(Value::parse(&extensions).and_then(Value::read).unwrap_or(Object::EMPTY))
            .timeout_ms(milliseconds.unwrap_or(u64::MAX));
        if target.url.is_some() {
            // An HTTP server refuses what it does not know, so its silence says nothing of its era.
            config = config.probe_timeout_ms(milliseconds.unwrap_or(u64::MAX));
        }
        if target.serial.is_some() {
            config = config.first_id(link::first_id());
        }
        config = revision.map_or(config, |revision| config.revision(revision));
        config = log_level.map_or(config, |level| config.log_level(level));

        let observer = Observer::new(Wire::new(trace, limit.max_size), answers);
        let halt = observer.halt.clone();
        let builder = ClientBuilder::new(config).handler(observer).line_limit(HELD);
        match builder.connect(Transport::new(target, limit.max_size, halt.clone())) {
            Ok(client) => Ok(Self { client, timeout, rejection: None }),
            Err(error) => {
                Err(halt.take().unwrap_or_else(|| explain("the handshake", &error, timeout)))
            }
        }
    }

    pub fn revision(&self) -> Option<Revision> {
        self.client.revision()
    }

    /// Whether the last request was answered with an error, and its code.
    pub fn rejection(&self) -> Option<i64> {
        self.rejection
    }

    /// Shows the result of `initialize` or `server/discover` to `show`.
    pub fn describe(&mut self, show: impl FnOnce(Node<'_>) -> io::Result<()>) -> Result {
        let line = std::mem::take(&mut self.client.handler().description);
        Ok(show(whole(self.client.description(), &line)?)?)
    }

    /// Makes a request of `method`, and gives the result.
    pub fn request(&mut self, method: &str, call: ClientRequest<'_>) -> Result<Node<'_>> {
        let outcome = self.client.request(call).map(drop);
        self.conclude(method, outcome)?;
        self.result()
    }

    pub fn notify(&mut self, method: &str, params: Object<'_>) -> Result {
        let outcome = self.client.notify(method, &params);
        self.conclude(method, outcome)
    }

    /// Passes the pages of a list to `visit`, for as long as it asks for more.
    pub fn each_page(
        &mut self,
        method: Method,
        mut visit: impl FnMut(Node<'_>) -> io::Result<bool>,
    ) -> Result {
        let mut wants_more = visit(self.request(method.name(), ClientRequest::new(method))?)?;
        while wants_more {
            let outcome =
                self.client.next_page(ClientRequest::new(method)).map(|page| page.is_some());
            wants_more = self.conclude(method.name(), outcome)? && visit(self.result()?)?;
        }
        Ok(())
    }

    /// Prints a list, whose entries are the member `key` of each page, and says how many it had.
    pub fn print_list(
        &mut self,
        (method, key): (Method, &str),
        is_json: bool,
        mut print: impl FnMut(&mut Stdout, &Node<'_>) -> io::Result<()>,
    ) -> Result<u64> {
        let (mut output, mut count) = (terminal::stdout(), 0);
        self.each_page(method, |page| {
            if is_json {
                return print_json(&mut output, &page).map(|()| true);
            }
            let [entries] = page.pick([key])?;
            content::required(entries, key, Kind::Array)?.each_item(|entry| {
                count += 1;
                print(&mut output, &entry)
            })?;
            output.flush().map(|()| true)
        })?;
        Ok(count)
    }

    fn conclude<T>(
        &mut self,
        method: &str,
        outcome: std::result::Result<T, ClientError>,
    ) -> Result<T> {
        progress::clear();
        self.rejection = match outcome.as_ref().map_err(ClientError::kind) {
            Err(FailureKind::Rejected(code)) => Some(code),
            _ => None,
        };
        match self.client.handler().halt.take() {
            Some(failure) => Err(failure),
            None => outcome.map_err(|error| explain(method, &error, self.timeout)),
        }
    }

    fn result(&mut self) -> Result<Node<'_>> {
        let (result, observer) = self.client.last_result();
        Ok(whole(result, &observer.response)?)
    }
}

/// All of a result, of which the client has only the outline if its line was long.
fn whole<'a>(outline: Object<'a>, line: &'a Spool) -> io::Result<Node<'a>> {
    if !outline.as_value().as_json().contains(crate::json::STUB) {
        return Ok(Node::Held(outline.as_value()));
    }
    let [result] = Node::Stored(Kind::Object, line, 0..line.len()).pick(["result"])?;
    result.ok_or_else(|| io::Error::other("the server put a very long result in a batch"))
}

fn explain(what: &str, error: &ClientError, timeout: Duration) -> Failure {
    let data = error.rejection().and_then(|it| it.read::<Object<'_>>().ok()?.get("data"));
    let data = data.filter(|data| !data.is_null() && data.as_json() != "\"\"");
    let data =
        data.map(|it| format!("\n  data: {}", abridged(it.as_json(), 2000))).unwrap_or_default();
    let hint = match error.kind() {
        FailureKind::Cancelled => return Failure::Interrupted,
        FailureKind::TimedOut => {
            let seconds = timeout.as_secs_f64();
            return Failure::Protocol(format!("{what} timed out after {seconds} s; see --timeout"));
        }
        FailureKind::Rejected(code::MISSING_CAPABILITY) => {
            "\n  hint: --root offers roots, and --answer or --accept fills in forms"
        }
        _ => "",
    };
    Failure::Protocol(format!("{what} failed: {error}{data}{hint}"))
}

/// Prints a result as the server wrote it.
pub fn print_json(output: &mut Stdout, result: &Node<'_>) -> io::Result<()> {
    result.write_json(output)?;
    writeln!(output)?;
    output.flush()
}

/// Says so if a list that was laid out had no entries, since it then printed nothing.
pub fn note_if_empty(count: u64, options: &Options, plural: &str) {
    if count == 0 && !options.json {
        terminal::note(FAINT, "note", format_args!("the server lists no {plural}"));
    }
}
