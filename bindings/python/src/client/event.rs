//! What a client's session tells its application, in objects that outlive the line.

use mcpline::json::Value;
use mcpline::rpc::Notification;
use mcpline::session::{self, Ask, ClientEvent as Event, Outcome, Stray};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use super::failure::from_failure;
use crate::load::{Surrogates, load};
use crate::names::variant;
use crate::quote::abridged;

/// What ties a request to the one before it: pass it to `request` as `following`.
#[pyclass(frozen, module = "mcpline")]
pub struct Sequel {
    counts: session::Sequel<'static>,
    token: Option<String>,
}

impl Sequel {
    fn of(sequel: session::Sequel<'_>) -> Self {
        Self { counts: sequel.with_token(None), token: sequel.token().map(|it| it.to_string()) }
    }

    pub fn view(&self) -> session::Sequel<'_> {
        self.counts.with_token(self.token.as_ref().and_then(|token| Value::parse(token).ok()))
    }
}

/// Something that happened on a client's connection.
#[pyclass(frozen, get_all, module = "mcpline")]
pub struct ClientEvent {
    /// What happened, which decides the meaning of the other attributes.
    kind: String,
    /// The call, or the server's request, that it is about.
    id: Option<u64>,
    /// The method of a notification, or of the server's request.
    method: Option<String>,
    /// A result, parameters, the revision, or what is wrong with a stray line.
    value: Option<Py<PyAny>>,
    /// Why a call or the connection failed, or why the value could not be read.
    error: Option<Py<PyAny>>,
    /// Set where the call has another page, or is to be made again with `asks` answered.
    sequel: Option<Py<Sequel>>,
    /// For `input_required`: the method and the parameters of each request, by its key.
    asks: Option<Py<PyDict>>,
}

impl ClientEvent {
    /// A value that cannot be read becomes the event's error, so that it costs nothing else.
    pub fn of(py: Python<'_>, event: Event<'_>, surrogates: Surrogates) -> Self {
        let (id, method, value, error, sequel, asks) = Default::default();
        let mut this = Self { kind: kind(&event).into(), id, method, value, error, sequel, asks };
        if let Err(error) = this.fill(py, event, surrogates) {
            this.error = Some(error.into_value(py).into_any());
        }
        this
    }

    fn fill(&mut self, py: Python<'_>, event: Event<'_>, surrogates: Surrogates) -> PyResult<()> {
        self.id = match event {
            Event::Ended(id, _) | Event::Progress(id, _) | Event::Listening(id, _) => {
                Some(id.get())
            }
            Event::Asked(id, _) | Event::Withdrawn(id) => Some(id.get().into()),
            _ => None,
        };
        let value = match event {
            Event::Closed(failure) | Event::Ended(_, Outcome::Failed(failure)) => {
                return Err(from_failure(py, failure));
            }
            Event::Ended(_, Outcome::InputRequired(required)) => {
                let asks = PyDict::new(py);
                for (key, ask) in required.asks() {
                    asks.set_item(key.to_string(), read_ask(py, ask, surrogates)?)?;
                }
                self.asks = Some(asks.unbind());
                self.sequel = Some(Py::new(py, Sequel::of(required.sequel()))?);
                return Ok(());
            }
            Event::Ended(_, Outcome::Page(page, sequel)) => {
                self.sequel = Some(Py::new(py, Sequel::of(sequel))?);
                load(py, page.as_value(), surrogates)?
            }
            Event::Ended(_, Outcome::Complete(result)) => load(py, result.as_value(), surrogates)?,
            Event::Asked(_, ask) => {
                let (method, params) = read_ask(py, ask, surrogates)?;
                self.method = Some(method);
                params
            }
            // These are only shown to people, who lose nothing by U+FFFD.
            Event::Described(object)
            | Event::Progress(_, object)
            | Event::Listening(_, object)
            | Event::Log(object) => load(py, object.as_value(), Surrogates::Replace)?,
            Event::Notification(notification) => self.note(py, notification, surrogates)?,
            Event::Changed(session::Change::ResourceUpdated(uri)) => {
                ("resource_updated", uri.to_string()).into_bound_py_any(py)?
            }
            Event::Changed(list) => (variant(list), py.None()).into_bound_py_any(py)?,
            Event::Ready(revision) => revision.name().into_bound_py_any(py)?,
            Event::Stray(stray) => describe(stray).into_bound_py_any(py)?,
            _ => return Ok(()),
        };
        self.value = Some(value.unbind());
        Ok(())
    }

    fn note<'py>(
        &mut self,
        py: Python<'py>,
        notification: Notification<'_>,
        surrogates: Surrogates,
    ) -> PyResult<Bound<'py, PyAny>> {
        self.method = Some(notification.method().to_string());
        Ok(load(py, notification.params().as_value(), surrogates)?)
    }
}

/// The variant's name. `Debug` would give it too, but only after formatting the whole result.
fn kind(event: &Event<'_>) -> &'static str {
    match event {
        Event::Described(_) => "described",
        Event::Ready(_) => "ready",
        Event::Restart => "restart",
        Event::Closed(_) => "closed",
        Event::Ended(..) => "ended",
        Event::Progress(..) => "progress",
        Event::Listening(..) => "listening",
        Event::Changed(_) => "changed",
        Event::Log(_) => "log",
        Event::Notification(_) => "notification",
        Event::Asked(..) => "asked",
        Event::Withdrawn(_) => "withdrawn",
        _ => "stray",
    }
}

fn read_ask<'py>(
    py: Python<'py>,
    ask: Ask<'_>,
    surrogates: Surrogates,
) -> PyResult<(String, Bound<'py, PyAny>)> {
    Ok((ask.method().to_string(), load(py, ask.params().as_value(), surrogates)?))
}

fn describe(stray: Stray<'_>) -> String {
    match stray {
        Stray::Fault(fault) if !fault.text().is_empty() => {
            format!("{stray}: {}", abridged(&String::from_utf8_lossy(fault.text())))
        }
        _ => stray.to_string(),
    }
}

#[pymethods]
impl ClientEvent {
    fn __repr__(&self, py: Python<'_>) -> PyResult<String> {
        let mut text = format!("<ClientEvent {}", self.kind);
        text.extend(self.id.map(|id| format!(" id={id}")));
        if let Some(shown) = self.error.as_ref().or(self.value.as_ref()) {
            text = format!("{text} {}", abridged(shown.bind(py).repr()?.to_str()?));
        }
        Ok(text + ">")
    }
}
