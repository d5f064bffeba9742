//! The crate's server over Python's functions. `_server/connection.py` moves its bytes.
//!
//! A function is described by a [`declaration`], which a connection keeps in its [`tables`]. The
//! [`service`] shows those to the crate, which calls the [`handler`] for each request. What the
//! function returns is written by [`reply`].

mod declaration;
mod handler;
mod reply;
mod service;
mod tables;

use std::sync::Arc;

use mcpline::ErrorKind;
use mcpline::server::{Progress, Server, ServerSlot, Subscription, Ticket};
use pyo3::prelude::*;
use pyo3::types::PyList;
use self_cell::{MutBorrow, self_cell};

pub use self::declaration::Declaration;
use self::declaration::Kind;
use self::handler::State;
use self::reply::write_parts;
use self::service::OwnedService;
use self::tables::{Row, Tables};
use crate::dump::Dumper;
use crate::memory;
use crate::names;

/// How many calls can be deferred: the most that the crate has tickets for.
pub const SLOTS: usize = 256;
/// The longest URI that the deferred read of a template can keep.
const LONGEST_URI: usize = 8192;
/// How many subscriptions a server has room for. Each costs every request a little time, and only
/// resources need many: before 2026-07-28, each URI takes one.
const SUBSCRIPTIONS: usize = 32;
const SUBSCRIPTIONS_WITH_RESOURCES: usize = 256;
/// The room for the URIs of one subscription.
const SUBSCRIBED_URIS: usize = 16 << 10;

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
    buffers: [Vec<u8>; 4],
    slots: Vec<ServerSlot>,
    subscriptions: Vec<Subscription>,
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
/// returns. So between two calls the wire is free, and the crate is using none of the tables.
#[pyclass(module = "mcpline._native")]
pub struct Engine {
    server: OwnedServer,
    tables: Arc<Tables>,
    write: Py<PyAny>,
    /// The connection's list of work that waits for the engine.
    backlog: Py<PyList>,
}

impl Engine {
    fn with<T>(
        &mut self,
        py: Python<'_>,
        work: impl FnOnce(&mut Borrowing<'_>) -> T,
    ) -> PyResult<T> {
        self.server.with_dependent_mut(|_, server| {
            let (outcome, mut written) = (work(server), Ok(()));
            // Each reply goes out at once, since the function that runs next may be slow. After
            // a failure the rest is discarded, so that no message is left half written.
            while let pending @ [_, ..] = server.pending() {
                let count = pending.len();
                written = written.and_then(|()| self.write.call1(py, (pending,)).map(drop));
                server.sent(count);
            }
            server.state().fatal.take().map_or(written, Err).map(|()| outcome)
        })
    }

    fn state<T>(&mut self, work: impl FnOnce(&mut State) -> T) -> T {
        self.server.with_dependent_mut(|_, server| work(server.state()))
    }

    fn announce(&mut self, py: Python<'_>, kind: Kind) -> PyResult<()> {
        self.with(py, |server| match kind {
            Kind::Tool => server.changes().tools(),
            Kind::Resource => server.changes().resources(),
            Kind::Prompt => server.changes().prompts(),
            Kind::Completion => {}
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
        offers: Vec<String>,
        entries: Vec<Bound<'_, PyAny>>,
        connection: &Bound<'_, PyAny>,
    ) -> PyResult<Self> {
        let offers = offers.iter().map(|it| Kind::named(it)).collect::<PyResult<Vec<_>>>()?;
        let tables = Arc::new(Tables::default());
        for entry in &entries {
            tables.add(Row::of(entry)?);
        }
        let (oldest, newest) = names::revisions(server.getattr("revisions")?.extract()?)?;
        let has_subscriptions = server.getattr("_has_subscriptions")?.is_truthy()?;
        let subscriptions = match offers.contains(&Kind::Resource) {
            true => SUBSCRIPTIONS_WITH_RESOURCES,
            false => SUBSCRIPTIONS,
        };
        let limit = |name| memory::buffer(server.getattr(name)?.extract()?);
        let memory = Memory {
            service: OwnedService::new(server, &offers, Arc::clone(&tables))?,
            buffers: [
                limit("line_limit")?,
                limit("output_limit")?,
                memory::buffer(SLOTS * LONGEST_URI)?,
                memory::buffer(subscriptions * SUBSCRIBED_URIS)?,
            ],
            slots: vec![ServerSlot::EMPTY; SLOTS],
            subscriptions: vec![Subscription::EMPTY; subscriptions],
        };
        let state = State {
            connection: connection.clone().unbind(),
            tables: Arc::clone(&tables),
            defers_all: false,
            has_deferred: false,
            fatal: None,
        };
        let server = OwnedServer::new(MutBorrow::new(memory), |memory| {
            let Memory { service, buffers, slots, subscriptions } = memory.borrow_mut();
            let [line, output, notes, uris] = buffers;
            let server = Server::new(service.get(), state, line, output);
            let server = server.with_slots(slots).with_notes(notes).with_revisions(oldest, newest);
            if has_subscriptions { server.with_subscriptions(subscriptions, uris) } else { server }
        });
        let write = connection.getattr("write")?.unbind();
        let backlog = connection.getattr("backlog")?.cast_into::<PyList>()?.unbind();
        Ok(Self { server, tables, write, backlog })
    }

    /// Serves the requests in `data` from `offset` on, and gives the offset that it has reached.
    /// It stops early once a call has been deferred, or the backlog has work. No data is the end
    /// of input.
    fn feed(
        &mut self,
        py: Python<'_>,
        data: &[u8],
        mut offset: usize,
        defers_all: bool,
    ) -> PyResult<usize> {
        self.state(|state| (state.defers_all, state.has_deferred) = (defers_all, false));
        if data.is_empty() {
            self.with(py, |server| server.end_input())?;
        }
        while let Some(rest @ [_, ..]) = data.get(offset..) {
            offset += self.with(py, |server| server.feed(rest))?;
            if self.state(|state| state.has_deferred) || !self.backlog.bind(py).is_empty() {
                break;
            }
        }
        Ok(offset)
    }

    /// Answers a deferred call of `entry`. `place` is the ticket and the index that it began with.
    fn finish(
        &mut self,
        entry: &Bound<'_, PyAny>,
        place: (u32, usize),
        parts: &Bound<'_, PyAny>,
    ) -> PyResult<()> {
        let (py, ticket) = (parts.py(), Ticket::from_bits(place.0));
        // SAFETY: between two calls of the engine, the crate is using none of the tables.
        unsafe { self.tables.pin(Some((place.1, Row::of(entry)?))) };
        let outcome = self.with(py, |it| it.finish(ticket, |_, call| write_parts(call, parts)));
        // SAFETY: the reply has been written whole, so the crate is done with its entry.
        unsafe { self.tables.pin(None) };
        Dumper::new(py).check(unless_stale(outcome?))
    }

    /// Adds an entry, and tells the client that its list has changed.
    fn add(&mut self, entry: &Bound<'_, PyAny>) -> PyResult<()> {
        let row = Row::of(entry)?;
        let kind = row.kind();
        self.tables.add(row);
        self.announce(entry.py(), kind)
    }

    /// Removes an entry, and tells the client that its list has changed.
    fn remove(&mut self, entry: &Bound<'_, PyAny>) -> PyResult<()> {
        let row = Row::of(entry)?;
        // SAFETY: between two calls of the engine, the crate is using none of the tables.
        unsafe { self.tables.remove(&row) };
        self.announce(entry.py(), row.kind())
    }

    /// Tells the client, if it has subscribed, that the contents of a resource have changed.
    fn resource_updated(&mut self, py: Python<'_>, uri: &str) -> PyResult<()> {
        self.with(py, |server| server.changes().resource_updated(uri))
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
