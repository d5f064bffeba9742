//! The client's state machine, with an encoder and the memory for both.

mod event;
mod failure;
mod http;

use mcpline::frame::{Encoder, Flow};
use mcpline::json::{self, Object, Value};
use mcpline::session::{
    self, AskId, AskSlot, CallId, ClientConfig, ClientRequest, ClientSlot, Inbox,
};
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use self_cell::{MutBorrow, self_cell};

pub use self::event::{ClientEvent, Sequel};
pub use self::http::{EventDecoder, body_format, check_header_schema, request_headers};
use crate::dump::{self, Dumper};
use crate::errors::OrRaise;
use crate::load::Surrogates;
use crate::memory::{self, LINE_LIMIT};
use crate::message::Item;
use crate::names::{self, milliseconds};

/// How many calls, and how many of the server's requests, can be in flight.
const SLOTS: usize = 256;

struct Memory {
    name: String,
    version: String,
    /// The JSON of the client's capabilities.
    declared: String,
    output: Vec<u8>,
    calls: Vec<ClientSlot>,
    asks: Vec<AskSlot>,
}

struct Parts<'a> {
    session: session::ClientSession<'a>,
    encoder: Encoder<'a>,
}

self_cell!(
    struct OwnedParts {
        owner: MutBorrow<Memory>,
        #[covariant]
        dependent: Parts,
    }
);

/// A client's side of one connection, in either era. It does no I/O and reads no clock.
///
/// Pass each item of a `Decoder` to `receive`. Call `poll` at the start, after anything else and
/// at the `deadline`, and then send what `take_output` gives. Times are seconds from any start.
#[pyclass(module = "mcpline")]
pub struct ClientSession {
    parts: OwnedParts,
    /// What has left the encoder, which is emptied so that each message has all of it.
    output: Vec<u8>,
    /// Results that wait for the wire, which the open array of a batch may hold.
    answers: Vec<(AskId, String)>,
    surrogates: Surrogates,
}

impl ClientSession {
    fn with<T>(
        &mut self,
        work: impl FnOnce(&mut session::ClientSession<'_>, &mut Encoder<'_>) -> T,
    ) -> T {
        self.parts.with_dependent_mut(|_, Parts { session, encoder }| {
            let outcome = work(session, encoder);
            self.output.extend_from_slice(encoder.pending());
            encoder.sent(encoder.pending().len());
            outcome
        })
    }

    fn session(&self) -> &session::ClientSession<'_> {
        &self.parts.borrow_dependent().session
    }

    /// Writes the answers that the wire is free for.
    fn write_answers(&mut self) {
        let mut answers = std::mem::take(&mut self.answers);
        answers.retain(|(ask, result)| {
            loop {
                let before = self.output.len();
                match self
                    .with(|session, encoder| session.answer(*ask, &json::Raw(result), encoder))
                {
                    Ok(Flow::Done) => return false,
                    Ok(_) if self.output.len() == before => return true,
                    Ok(_) => {}
                    Err(error) => {
                        let code = mcpline::rpc::code::INTERNAL_ERROR;
                        self.with(|session, _| session.refuse(*ask, code, error.reason()));
                        return false;
                    }
                }
            }
        });
        self.answers = answers;
    }
}

#[pymethods]
impl ClientSession {
    #[new]
    #[pyo3(signature = (
        name, version, *, capabilities = None, revision = None, log_level = None, timeout = 60.0,
        probe_timeout = 2.0, output_limit = LINE_LIMIT, lossy = false, first_id = 1
    ))]
    #[allow(clippy::too_many_arguments, reason = "keyword arguments")]
    fn new(
        py: Python<'_>,
        name: String,
        version: String,
        capabilities: Option<&Bound<'_, PyAny>>,
        revision: Option<&str>,
        log_level: Option<&str>,
        timeout: f64,
        probe_timeout: f64,
        output_limit: usize,
        lossy: bool,
        first_id: u32,
    ) -> PyResult<Self> {
        let declared = capabilities.map_or(Ok("{}".into()), dump::to_string)?;
        let revision = revision.map(names::revision).transpose()?;
        let log_level = log_level.map(names::log_level).transpose()?;
        let (timeout, probe_timeout) = (milliseconds(timeout)?, milliseconds(probe_timeout)?);
        let (calls, asks) = (vec![ClientSlot::EMPTY; SLOTS], vec![AskSlot::EMPTY; SLOTS]);
        let output = memory::buffer(output_limit)?;
        let memory = Memory { name, version, declared, output, calls, asks };

        let parts = OwnedParts::try_new(MutBorrow::new(memory), |memory| {
            let Memory { name, version, declared, output, calls, asks } = memory.borrow_mut();
            let declared: Object<'_> = Value::parse(declared.as_str())?.read()?;
            let mut config = ClientConfig::new(name, version)
                .capabilities(names::capabilities(declared))
                .extensions(declared.optional("extensions")?.unwrap_or(Object::EMPTY))
                .experimental(declared.optional("experimental")?.unwrap_or(Object::EMPTY))
                .first_id(first_id)
                .timeout_ms(timeout)
                .probe_timeout_ms(probe_timeout);
            config = revision.map_or(config, |revision| config.revision(revision));
            config = log_level.map_or(config, |level| config.log_level(level));
            let session = session::ClientSession::new(config, calls, asks);
            Ok(Parts { session, encoder: Encoder::new(output) })
        });
        let parts = parts.or_raise(py)?;
        let surrogates = Surrogates::lossy(lossy);
        Ok(Self { parts, output: Vec::new(), answers: Vec::new(), surrogates })
    }

    /// The revision in use, while the connection is ready.
    #[getter]
    fn revision(&self) -> Option<&'static str> {
        self.session().revision().map(|revision| revision.name())
    }

    /// When `poll` must next be called, if nothing happens before.
    #[getter]
    fn deadline(&self) -> Option<f64> {
        let deadline = self.session().deadline().filter(|&deadline| deadline != u64::MAX);
        deadline.map(|deadline| deadline as f64 / 1000.0)
    }

    /// The events of a message or a fault. It writes nothing, so `poll` afterwards.
    #[pyo3(signature = (item, /))]
    fn receive(&mut self, item: &Bound<'_, PyAny>) -> PyResult<Vec<ClientEvent>> {
        let (py, item, surrogates) = (item.py(), Item::of(item)?, self.surrogates);
        let mut inbox = Inbox::new(item.line());
        Ok(self.with(|session, _| {
            let events = std::iter::from_fn(|| session.receive(&mut inbox));
            events.map(|event| ClientEvent::of(py, event, surrogates)).collect()
        }))
    }

    /// Writes what the session owes, and gives the events that no message caused.
    fn poll(&mut self, py: Python<'_>, now: f64) -> PyResult<Vec<ClientEvent>> {
        let (now, mut events) = (milliseconds(now)?, Vec::new());
        loop {
            let before = self.output.len();
            self.write_answers();
            match self.with(|session, encoder| session.poll(now, encoder)) {
                Some(event) => events.push(ClientEvent::of(py, event, self.surrogates)),
                None if self.output.len() == before => return Ok(events),
                None => {}
            }
        }
    }

    /// The bytes to send, which the session then forgets.
    fn take_output<'py>(&mut self, py: Python<'py>) -> Bound<'py, PyBytes> {
        PyBytes::new(py, &std::mem::take(&mut self.output))
    }

    /// Writes a request whole or not at all, and gives its id. It ends in one "ended" event.
    #[pyo3(signature = (
        method, params = None, *, now, timeout = None, progress = false, following = None,
        responses = None
    ))]
    #[allow(clippy::too_many_arguments, reason = "keyword arguments")]
    fn request<'py>(
        &mut self,
        py: Python<'py>,
        method: &str,
        params: Option<&Bound<'py, PyAny>>,
        now: f64,
        timeout: Option<f64>,
        progress: bool,
        following: Option<&Bound<'py, Sequel>>,
        responses: Option<&Bound<'py, PyAny>>,
    ) -> PyResult<u64> {
        let (dumper, now) = (Dumper::new(py), milliseconds(now)?);
        let params = params.map(|params| dumper.json(params));
        let responses = responses.map(|responses| dumper.json(responses));
        let mut call = ClientRequest::new(method);
        call = params.as_ref().map_or(call, |params| call.params(params));
        call = timeout.map(milliseconds).transpose()?.map_or(call, |limit| call.timeout_ms(limit));
        call = following.map_or(call, |sequel| call.following(sequel.get().view()));
        call = responses.as_ref().map_or(call, |responses| call.responses(responses));
        call = if progress { call.with_progress() } else { call };
        let id = self.with(|session, encoder| session.request(&call, now, encoder));
        dumper.check(id).map(CallId::get)
    }

    /// Writes a notification.
    #[pyo3(signature = (method, params = None))]
    fn notify<'py>(
        &mut self,
        py: Python<'py>,
        method: &str,
        params: Option<&Bound<'py, PyAny>>,
    ) -> PyResult<()> {
        let dumper = Dumper::new(py);
        dumper.check(self.with(|session, encoder| match params {
            Some(params) => session.notify(method, &dumper.json(params), encoder),
            None => session.notify(method, &Object::EMPTY, encoder),
        }))
    }

    /// Ends a call, and has the server told. Says whether it was still in flight.
    fn cancel(&mut self, id: u64) -> bool {
        self.with(|session, _| session.cancel(CallId::new(id)))
    }

    /// Answers an "asked" event, unless the server has withdrawn its request.
    fn answer(&mut self, id: u32, result: &Bound<'_, PyAny>) -> PyResult<()> {
        let text = dump::to_string(result)?;
        Value::parse(&text).and_then(Value::read::<Object<'_>>).or_raise(result.py())?;
        self.answers.push((AskId::new(id), text));
        Ok(())
    }

    /// Answers an "asked" event with an error. Says whether the request was still open.
    fn refuse(&mut self, id: u32, code: i64) -> bool {
        const REASON: &str = "the client has no answer to this request";
        self.with(|session, _| session.refuse(AskId::new(id), code, REASON))
    }

    /// Asks for log messages of `level` and above, from the next request on.
    fn set_log_level(&mut self, level: &str) -> PyResult<()> {
        let level = names::log_level(level)?;
        self.with(|session, _| session.set_log_level(level));
        Ok(())
    }

    /// Says that the server's output has ended. Polling then fails the calls in flight.
    fn end_input(&mut self) {
        self.with(|session, _| session.end_input());
    }

    /// Starts again on a new link, as a "restart" event asks.
    fn reconnect(&mut self) {
        self.with(|session, encoder| session.reconnect(encoder));
        self.output.clear();
        self.answers.clear();
    }

    fn __repr__(&self) -> String {
        let (revision, calls) =
            (self.revision().unwrap_or("not ready"), self.session().in_flight());
        format!("<ClientSession {revision}, {calls} in flight>")
    }
}
