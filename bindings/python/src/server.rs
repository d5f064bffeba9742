//! The crate's server over Python's functions. `Server.run` moves its bytes.

use mcpline::ErrorKind;
use mcpline::server::{Progress, Server, ServerSlot, Ticket};
use pyo3::prelude::*;
use self_cell::{MutBorrow, self_cell};

use crate::dump::Dumper;
use crate::memory;
use crate::names;
use crate::reply::{State, write_parts};
use crate::service::{Declarations, Entry, OwnedService};

/// How many calls can be deferred: the most that the crate has tickets for.
pub const SLOTS: usize = 256;
/// The longest URI that the deferred read of a template can keep.
const LONGEST_URI: usize = 8192;

pub fn report(done: f64, total: Option<f64>, message: Option<&str>) -> Progress<'_> {
    let is_whole = |amount: f64| f64::from(amount as u32) == amount;
    let progress = match is_whole(done) && total.is_none_or(is_whole) {
        true => Progress::steps(done as u32, total.map(|total| total as u32)),
        false => Progress::amount(done, total),
    };
    message.map_or(progress, |message| progress.message(message))
}

struct Memory {
    service: OwnedService,
    buffers: [Vec<u8>; 3],
    slots: Vec<ServerSlot>,
}

type Borrowing<'a> = Server<'a, State>;

self_cell!(
    struct OwnedServer {
        owner: MutBorrow<Memory>,
        #[not_covariant]
        dependent: Borrowing,
    }
);

/// One connection of a server. Each method has passed all of its output to `write` when it
/// returns, so the wire is free for the next.
#[pyclass(module = "mcpline._native")]
pub struct Engine {
    server: OwnedServer,
    write: Py<PyAny>,
}

impl Engine {
    fn with<T>(
        &mut self,
        py: Python<'_>,
        work: impl FnOnce(&mut Borrowing<'_>) -> T,
    ) -> PyResult<T> {
        self.server.with_dependent_mut(|_, server| {
            let outcome = work(server);
            // Each reply goes out at once, since the function that runs next may be slow.
            while let pending @ [_, ..] = server.pending() {
                let count = pending.len();
                self.write.call1(py, (pending,))?;
                server.sent(count);
            }
            server.state().fatal.take().map_or(Ok(outcome), Err)
        })
    }
}

/// What is said about a call that the client has cancelled is dropped.
fn unless_stale(outcome: mcpline::Result) -> mcpline::Result {
    outcome.or_else(|error| if error.kind() == ErrorKind::Stale { Ok(()) } else { Err(error) })
}

#[pymethods]
impl Engine {
    #[new]
    fn new(
        server: &Bound<'_, PyAny>,
        entries: Vec<Bound<'_, PyAny>>,
        host: Py<PyAny>,
        write: Py<PyAny>,
    ) -> PyResult<Self> {
        let text = |name| server.getattr(name)?.extract::<String>();
        let room = |name| memory::buffer(server.getattr(name)?.extract()?);
        let mut declarations = Declarations {
            name: text("name")?,
            version: text("version")?,
            title: text("title")?,
            instructions: text("instructions")?,
            entries: Vec::new(),
        };
        let (tools, resources, prompts) = Default::default();
        let mut state = State { host, tools, resources, prompts, fatal: None };
        for object in entries {
            let entry: Entry = object.extract()?;
            let table = match entry.kind.as_str() {
                "tool" => &mut state.tools,
                "prompt" => &mut state.prompts,
                _ => &mut state.resources,
            };
            table.push((object.clone().unbind(), object.extract()?));
            declarations.entries.push(entry);
        }
        let (oldest, newest) = names::revisions(server.getattr("revisions")?.extract()?)?;
        let notes = memory::buffer(SLOTS * LONGEST_URI)?;
        let memory = Memory {
            service: OwnedService::new(declarations)?,
            buffers: [room("line_limit")?, room("output_limit")?, notes],
            slots: vec![ServerSlot::EMPTY; SLOTS],
        };
        let server = OwnedServer::new(MutBorrow::new(memory), |memory| {
            let Memory { service, buffers: [line, output, notes], slots } = memory.borrow_mut();
            let server = Server::new(service.get(), state, line, output);
            server.with_slots(slots).with_notes(notes).with_revisions(oldest, newest)
        });
        Ok(Self { server, write })
    }

    /// Serves the requests that end in `data`. No data is the end of input.
    fn feed(&mut self, py: Python<'_>, mut data: &[u8]) -> PyResult<()> {
        if data.is_empty() {
            return self.with(py, |server| server.end_input());
        }
        while !data.is_empty() {
            data = &data[self.with(py, |server| server.feed(data))?..];
        }
        Ok(())
    }

    /// Answers a deferred call.
    fn finish(&mut self, ticket: u32, parts: &Bound<'_, PyAny>) -> PyResult<()> {
        let (py, ticket) = (parts.py(), Ticket::from_bits(ticket));
        let outcome = self.with(py, |it| it.finish(ticket, |_, call| write_parts(call, parts)))?;
        Dumper::new(py).check(unless_stale(outcome))
    }

    fn progress(
        &mut self,
        py: Python<'_>,
        ticket: u32,
        done: f64,
        total: Option<f64>,
        message: Option<&str>,
    ) -> PyResult<()> {
        let (ticket, progress) = (Ticket::from_bits(ticket), report(done, total, message));
        let outcome = self.with(py, |server| server.progress(ticket, progress))?;
        Dumper::new(py).check(unless_stale(outcome))
    }

    fn log(
        &mut self,
        ticket: u32,
        level: &str,
        logger: &str,
        data: &Bound<'_, PyAny>,
    ) -> PyResult<()> {
        let (about, level) = (Some(Ticket::from_bits(ticket)), names::log_level(level)?);
        let dumper = Dumper::new(data.py());
        let outcome =
            self.with(data.py(), |it| it.log(about, level, logger, &dumper.json(data)))?;
        dumper.check(unless_stale(outcome))
    }
}
