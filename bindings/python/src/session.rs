//! The server's state machine, for a program that writes its own answers.

use mcpline::json::{Value, Writer};
use mcpline::session::{self, ServerEvent as Event, ServerSlot, Ticket};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use self_cell::{MutBorrow, self_cell};

use crate::dump::Dumper;
use crate::encode;
use crate::errors::OrRaise;
use crate::id::id_to_python;
use crate::load::{Surrogates, load};
use crate::message::Item;
use crate::names;
use crate::server::{SLOTS, report};

type Borrowing<'a> = session::ServerSession<'a>;

self_cell!(
    struct OwnedSession {
        owner: MutBorrow<Vec<ServerSlot>>,
        #[covariant]
        dependent: Borrowing,
    }
);

self_cell!(
    struct OwnedEvent {
        owner: Item,
        #[covariant]
        dependent: Event,
    }
);

/// What a received line means to a `ServerSession`.
#[pyclass(frozen, module = "mcpline")]
pub struct ServerEvent {
    event: OwnedEvent,
    /// The message or fault that was received.
    #[pyo3(get)]
    item: Py<PyAny>,
}

impl ServerEvent {
    fn admitted(&self) -> Option<&session::Admitted<'_>> {
        match self.event.borrow_dependent() {
            Event::Initialize(request) | Event::Request(request) => Some(request),
            _ => None,
        }
    }
}

#[pymethods]
impl ServerEvent {
    /// "initialize", "request", "refuse", "batch", "cancelled", "notification" or "unanswered".
    #[getter]
    fn kind(&self) -> &'static str {
        match self.event.borrow_dependent() {
            Event::Initialize(_) => "initialize",
            Event::Request(_) => "request",
            Event::Refuse(_) => "refuse",
            Event::Batch(_) => "batch",
            Event::Cancelled(..) => "cancelled",
            Event::Notification(_) => "notification",
            _ => "unanswered",
        }
    }

    /// The revision in which to answer a request.
    #[getter]
    fn revision(&self) -> Option<&'static str> {
        self.admitted().map(|request| request.revision().name())
    }

    /// The standard capabilities that the client has declared, for a request.
    #[getter]
    fn capabilities<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyAny>>> {
        let Some(request) = self.admitted() else { return Ok(None) };
        let mut buffer = [0; 512];
        let json = Writer::to_slice(&request.capabilities(), &mut buffer).and_then(Value::parse);
        Ok(Some(load(py, json.or_raise(py)?, Surrogates::Refuse)?))
    }

    /// The line to send, for "refuse".
    #[getter]
    fn reply<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyBytes>>> {
        let Event::Refuse(refusal) = self.event.borrow_dependent() else { return Ok(None) };
        encode::line(py, &Dumper::new(py), |encoder| encoder.write(refusal)).map(Some)
    }

    /// For "cancelled", the ticket of the call if it had been deferred.
    #[getter]
    fn ticket(&self) -> Option<u32> {
        let Event::Cancelled(_, ticket) = self.event.borrow_dependent() else { return None };
        ticket.map(Ticket::to_bits)
    }

    fn __repr__(&self, py: Python<'_>) -> PyResult<String> {
        Ok(format!("<ServerEvent {} {}>", self.kind(), self.item.bind(py).repr()?))
    }
}

/// A server's state machine, for both eras at once. It decides what may run and keeps track of
/// deferred calls, and leaves the answers to its caller. `Server` is what most programs want.
#[pyclass(module = "mcpline")]
pub struct ServerSession(OwnedSession);

#[pymethods]
impl ServerSession {
    #[new]
    #[pyo3(signature = (*, revisions = None, answers_noise = false))]
    fn new(revisions: Option<(String, String)>, answers_noise: bool) -> PyResult<Self> {
        let (oldest, newest) = names::revisions(revisions)?;
        Ok(Self(OwnedSession::new(MutBorrow::new(vec![ServerSlot::EMPTY; SLOTS]), |slots| {
            let mut session = Borrowing::new(slots.borrow_mut());
            session.set_revisions(oldest, newest);
            session.set_answers_noise(answers_noise);
            session
        })))
    }

    /// The revision that `initialize` agreed on, if there has been one.
    #[getter]
    fn revision(&self) -> Option<&'static str> {
        self.0.borrow_dependent().revision().map(|revision| revision.name())
    }

    /// Whether the handshake is complete, so that the server may send requests of its own.
    #[getter]
    fn is_ready(&self) -> bool {
        self.0.borrow_dependent().is_ready()
    }

    /// How many calls are deferred.
    #[getter]
    fn in_flight(&self) -> usize {
        self.0.borrow_dependent().in_flight()
    }

    /// Takes an item of a `Decoder` or, if `batched`, one of the `messages()` of a "batch".
    #[pyo3(signature = (item, /, *, batched = false))]
    fn receive(&mut self, item: Bound<'_, PyAny>, batched: bool) -> PyResult<ServerEvent> {
        let event = OwnedEvent::new(Item::of(&item)?, |item| {
            self.0.with_dependent_mut(|_, session| match batched {
                true => session.receive_batched(item.line()),
                false => session.receive(item.line()),
            })
        });
        Ok(ServerEvent { event, item: item.unbind() })
    }

    /// Keeps a request open for a later reply, and gives its ticket. Until it is finished it can
    /// be cancelled, and its id cannot be used again.
    #[pyo3(signature = (event, /))]
    fn defer(&mut self, event: &Bound<'_, ServerEvent>) -> PyResult<u32> {
        let request = event.get().admitted();
        let request = request.ok_or_else(|| PyValueError::new_err("the event is no request"))?;
        let ticket = self.0.with_dependent_mut(|_, session| session.defer(request));
        ticket.map(Ticket::to_bits).or_raise(event.py())
    }

    /// Ends a deferred call. Gives the id and the revision of the reply that it is owed, or None
    /// if it has ended already.
    #[pyo3(signature = (ticket, /))]
    fn finish<'py>(
        &mut self,
        py: Python<'py>,
        ticket: u32,
    ) -> PyResult<Option<(Bound<'py, PyAny>, &'static str)>> {
        self.0.with_dependent_mut(|_, session| {
            let Ok((id, revision)) = session.finish(Ticket::from_bits(ticket)) else {
                return Ok(None);
            };
            Ok(Some((id_to_python(py, id)?, revision.name())))
        })
    }

    /// The line that reports a deferred call's progress. It is empty if the client wants none.
    #[pyo3(signature = (ticket, done, total = None, message = None))]
    fn progress<'py>(
        &mut self,
        py: Python<'py>,
        ticket: u32,
        done: f64,
        total: Option<f64>,
        message: Option<&str>,
    ) -> PyResult<Bound<'py, PyBytes>> {
        let (ticket, progress) = (Ticket::from_bits(ticket), report(done, total, message));
        self.0.with_dependent_mut(|_, session| {
            encode::line(py, &Dumper::new(py), |encoder| {
                session.progress(ticket, progress, encoder)
            })
        })
    }

    /// Forgets the handshake and every deferred call, for a new connection.
    fn reset(&mut self) {
        self.0.with_dependent_mut(|_, session| session.reset());
    }

    fn __repr__(&self) -> String {
        let revision = self.revision().unwrap_or("before any handshake");
        format!("<ServerSession {revision}, {} in flight>", self.in_flight())
    }
}
