//! What `check`, `fuzz` and `corpus` share: a connection that repairs nothing, and an oracle.
//!
//! The [`survey`] learns what a server offers. A [`session`] then sends it lines over a [`wire`],
//! and the [`oracle`] raises an [`alarm`] for whatever no correct server would do.

pub mod alarm;
pub mod catalog;
pub mod era;
mod http;
pub mod oracle;
mod patience;
pub mod permit;
pub mod rule;
pub mod session;
pub mod survey;
pub mod view;
pub mod wellformed;
mod wire;

use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::io::{self, Write};
use std::thread;
use std::time::{Duration, Instant};

use mcpline::arbitrary::Generator;
use mcpline::json::Value;
use mcpline::mcp::Revision;

use self::catalog::{LISTS, TOOLS};
use self::era::Era;
use self::patience::Patience;
use self::permit::{Choice, Permit};
use self::session::Entry;
use self::wire::{Event, Wire};
use crate::exit::Result;
use crate::link::Target;
use crate::size::Size;
use crate::terminal::{self, FAINT, NAME, Output, WARNING, escape};
use crate::{interrupt, revision};

/// How long a server has to answer, unless the user says otherwise.
pub const TIMEOUT: Duration = Duration::from_secs(3);

/// The options of `check` and `fuzz`.
#[derive(Debug, clap::Args)]
#[group(id = "probe")]
pub struct Options {
    /// Print a JSON object for each finding, and one that sums up
    #[arg(long)]
    pub json: bool,

    /// Test only this protocol revision [default: one with `initialize`, and 2026-07-28]
    #[arg(long, value_name = "R", value_parser = revision::parser())]
    pub revision: Option<Revision>,

    /// How long a reply may take; it is stretched while this machine is busy [default: 3]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<Duration>,

    #[command(flatten)]
    tools: Choice,

    #[command(flatten)]
    target: Target,
}

pub fn seconds(text: &str) -> std::result::Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|seconds| (0.001..1e9).contains(seconds));
    seconds
        .map(Duration::from_secs_f64)
        .ok_or("expected a number of seconds above zero, such as 10 or 0.5")
}

impl Options {
    /// Surveys the server, and says which tools are left out.
    pub fn survey(&self) -> Result<(Server, Vec<Era>)> {
        let timeout = self.timeout.unwrap_or(TIMEOUT);
        let (server, eras) = Server::survey(&self.target, self.revision, timeout, &self.tools)?;
        if !server.permit.withheld.is_empty() {
            let names: Vec<_> =
                server.permit.withheld.iter().map(|it| escape(it.as_bytes())).collect();
            let hint = "--tool NAME or --all-tools calls those that are not marked read-only";
            terminal::note(
                FAINT,
                "note",
                format_args!("tools left out: {}; {hint}", names.join(", ")),
            );
        }
        Ok((server, eras))
    }
}

/// The server under test.
pub struct Server {
    target: Target,
    pub permit: Permit,
    timeout: Duration,
    patience: RefCell<Patience>,
    has_connected: Cell<bool>,
    /// Whether it ignores the end of its input, as an emulator does.
    is_slow_to_close: Cell<bool>,
}

impl Server {
    pub fn survey(
        target: &Target,
        revision: Option<Revision>,
        timeout: Duration,
        tools: &Choice,
    ) -> Result<(Self, Vec<Era>)> {
        interrupt::watch()?;
        let mut server = Self {
            target: target.clone().resolve()?,
            permit: Permit::default(),
            timeout,
            patience: Patience::new(timeout).into(),
            has_connected: false.into(),
            is_slow_to_close: false.into(),
        };
        let eras = survey::eras(&server, revision)?;
        server.permit = tools.apply(eras.iter().flat_map(|era| era.catalog.tools()))?;
        Ok((server, eras))
    }

    /// Whether each connection has a process of its own, which can therefore be restarted.
    pub fn is_child(&self) -> bool {
        !self.target.command.is_empty()
    }

    pub fn is_serial(&self) -> bool {
        self.target.serial.is_some()
    }

    pub fn is_http(&self) -> bool {
        self.target.url.is_some()
    }

    /// The longest line worth sending.
    pub fn longest_line(&self) -> usize {
        if self.is_serial() { 2100 } else { 2 << 20 }
    }

    /// Whether a line would hold up a run, as a long one does where an emulator or a UART is
    /// behind the link.
    pub fn is_too_slow_for(&self, length: usize) -> bool {
        length > 4096 && self.patience.borrow().intake(length) > Duration::from_secs(1)
    }

    /// The wait after which a silence is suspected.
    pub fn short_wait(&self) -> Duration {
        self.patience.borrow().short([].into_iter())
    }

    /// A generator of requests for what the server lists, but for the tools that are withheld.
    pub fn generator(&self, era: &Era) -> Generator {
        let tools = era.catalog.tools().filter(|(name, _)| self.permit.allowed.contains(name));
        let tools: Vec<_> = tools.map(|(_, tool)| tool.as_json()).collect();
        let cursors = era.catalog.pages(TOOLS).filter_map(|page| page.next_cursor());
        let made: Vec<_> = cursors
            .map(|cursor| format!(r#"{{"nextCursor":{}}}"#, view::quoted(&cursor)))
            .chain([format!(r#"{{"tools":[{}]}}"#, tools.join(","))])
            .collect();
        let others = LISTS.into_iter().filter(|list| *list != TOOLS).flat_map(|list| {
            // A page is read for its own list alone, whatever else it holds.
            era.catalog
                .pages(list)
                .filter_map(|it| it.result())
                .filter(|it| view::member(*it, &["tools"]).is_none())
        });
        let lists = made.iter().flat_map(Value::parse).chain(others).flat_map(Value::read);
        lists.fold(Generator::new(), Generator::with_list)
    }

    /// How long `length` bytes, and the start of a reply, may take to arrive and be parsed.
    fn transfer_time(&self, length: usize) -> Duration {
        match self.is_serial() {
            true => {
                Duration::from_secs(length as u64 + 512)
                    / self.target.port.bytes_per_second().max(1)
            }
            false => 2 * self.patience.borrow().intake(length),
        }
    }

    /// A server that something else restarts is given time to come back.
    fn connect(&self, era: &Era) -> Result<Wire> {
        let (start, may_return) = (Instant::now(), self.has_connected.get() && !self.is_child());
        let schemas = if self.is_http() { era.input_schemas() } else { Default::default() };
        let wire = loop {
            match Wire::open(&self.target, schemas.clone()) {
                Err(_)
                    if may_return
                        && start.elapsed() < self.timeout
                        && !interrupt::is_requested() =>
                {
                    thread::sleep(Duration::from_millis(100));
                }
                outcome => break outcome?,
            }
        };
        self.has_connected.set(true);
        if self.is_serial() {
            self.wake(&wire);
        }
        Ok(wire)
    }

    /// Waits for a board that resets when its port opens, and discards what it owed an earlier host.
    fn wake(&self, wire: &Wire) {
        const REPEAT: Duration = Duration::from_millis(500);
        let start = Instant::now();
        for attempt in
            (0..).take_while(|_| start.elapsed() < self.timeout && !interrupt::is_requested())
        {
            let id = format!("\"wake-{attempt}\"");
            wire.send([b"\n", &era::request(&id, "ping", "")[..], b"\n"].concat(), false);
            let asked = Instant::now();
            while let Some(event) =
                REPEAT.checked_sub(asked.elapsed()).and_then(|it| wire.receive(it))
            {
                match event {
                    Event::Line(line) if memchr::memmem::find(&line, id.as_bytes()).is_some() => {
                        return;
                    }
                    Event::Ended(_) => return,
                    _ => {}
                }
            }
        }
    }

    fn close(&self, wire: Wire) {
        if !self.is_slow_to_close.get() {
            let start = Instant::now();
            wire.close();
            self.is_slow_to_close.set(start.elapsed() > Duration::from_secs(1));
        }
    }
}

/// A line as harmless text, with the middle of a long one left out.
pub fn shown(line: &[u8]) -> String {
    const HEAD: usize = 320;
    const TAIL: usize = 80;
    if line.len() <= HEAD + 2 * TAIL {
        return escape(line);
    }
    let boundary = |at: usize| (at..at + 4).find(|&at| line[at] & 0xC0 != 0x80).unwrap_or(at);
    let (head, tail) = (&line[..boundary(HEAD)], &line[boundary(line.len() - TAIL)..]);
    format!("{}…{} ({} in all)", escape(head), escape(tail), Size(line.len() as u64))
}

/// The last few lines of a child's standard error.
pub fn last_lines(stderr: &str) -> impl Iterator<Item = &str> {
    let lines = || stderr.lines().filter(|line| !line.trim().is_empty());
    lines().skip(lines().count().saturating_sub(12))
}

/// Shows the lines of an exchange, and then what the server said on its standard error.
pub fn show_exchange(
    output: &mut Output<impl Write>,
    lines: &[Entry],
    stderr: &str,
) -> io::Result<()> {
    for Entry { is_sent, line } in lines {
        let (style, arrow) = if *is_sent { (NAME, "  → ") } else { (WARNING, "  ← ") };
        output.styled(style, arrow)?;
        writeln!(output, "{}", shown(line))?;
    }
    last_lines(stderr).try_for_each(|line| {
        output.styled(FAINT, format_args!("  | {}", shown(line.as_bytes())))?;
        writeln!(output)
    })
}

/// The lines of one direction, for a report in JSON. Bad UTF-8 becomes U+FFFD.
pub fn texts(lines: &[Entry], is_sent: bool) -> Vec<Cow<'_, str>> {
    let lines = lines.iter().filter(|entry| entry.is_sent == is_sent);
    lines.map(|entry| String::from_utf8_lossy(&entry.line)).collect()
}
