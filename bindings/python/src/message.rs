//! A received message, which keeps alive the bytes that it views.

use std::ops::Range;

use mcpline::json::Value;
use mcpline::rpc::{self, Fault};
use pyo3::exceptions::PyTypeError;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyString};

use crate::fault::{self, KeptFault};
use crate::id::id_to_python;
use crate::load::{Surrogates, load};
use crate::memory::frozen_text;
use crate::quote::abridged;
use crate::strings::Strings;

/// What a decoder gives for one line.
pub type Line<'a> = Result<rpc::Message<'a>, Fault<'a>>;

/// A valid message. Its payload becomes Python objects only when it is asked for.
#[pyclass(frozen, module = "mcpline")]
pub struct Message {
    /// Borrows from `source`, and is lent out only by [`Self::view`].
    view: rpc::Message<'static>,
    source: Py<PyBytes>,
    // Nearly every caller reads these two, and Python reads a field much faster than a property.
    /// The id of a request or a response.
    #[pyo3(get)]
    id: Py<PyAny>,
    /// The method of a request or a notification.
    #[pyo3(get)]
    method: Py<PyAny>,
}

impl Message {
    pub fn view(&self) -> rpc::Message<'_> {
        self.view
    }

    fn payload_value(&self) -> Value<'_> {
        match self.view() {
            rpc::Message::Request(request) => request.params().as_value(),
            rpc::Message::Notification(notification) => notification.params().as_value(),
            rpc::Message::Response(response) => response.result(),
            rpc::Message::Error(error) => error.error().as_value(),
            batch @ rpc::Message::Batch(_) => batch.as_value(),
        }
    }
}

/// Makes the items of the lines of one chunk.
pub struct Keeper<'a, 'py> {
    source: &'a Bound<'py, PyBytes>,
    span: Range<*const u8>,
    strings: Strings,
}

impl<'a, 'py> Keeper<'a, 'py> {
    pub fn new(source: &'a Bound<'py, PyBytes>) -> Self {
        let span = source.as_bytes().as_ptr_range();
        Self { source, span, strings: Strings::new(Surrogates::Replace) }
    }

    /// The `Message` or the `Fault` for a line. Only what lies outside the chunk is copied.
    #[inline]
    pub fn item(&mut self, line: Line<'_>) -> PyResult<Bound<'py, PyAny>> {
        let py = self.source.py();
        let message = match line {
            Ok(message) => message,
            Err(it) => return fault::to_python(py, it),
        };
        let text = message.as_value().as_json().as_bytes();
        if text.as_ptr() < self.span.start || self.span.end < text.as_ptr_range().end {
            return parse(&PyBytes::new(py, text));
        }
        let id = message.id().map(|id| id_to_python(py, id)).transpose()?;
        let method = message.method().map(|method| self.strings.get(py, method)).transpose()?;
        let id = id.map_or_else(|| py.None(), Bound::unbind);
        let method = method.map_or_else(|| py.None(), |method| method.into_any().unbind());
        // The index lies in the decoder's buffer, which the next line will use.
        let message = mcpline::foreign::without_index(message);
        // SAFETY: each part of a message is now a constant or lies in its text, which lies in
        // `source`. A `bytes` neither changes nor moves, and this one is kept beside the view.
        let view =
            unsafe { std::mem::transmute::<rpc::Message<'_>, rpc::Message<'static>>(message) };
        let source = self.source.clone().unbind();
        Ok(Bound::new(py, Message { view, source, id, method })?.into_any())
    }
}

/// The `Message` or the `Fault` for all of `text`.
pub fn parse<'py>(text: &Bound<'py, PyBytes>) -> PyResult<Bound<'py, PyAny>> {
    Keeper::new(text).item(rpc::Message::parse(text.as_bytes()))
}

/// A `Message` or a `Fault`, on its way into a session.
pub enum Item {
    Message(Py<Message>),
    Fault(Py<KeptFault>),
}

impl Item {
    pub fn of(item: &Bound<'_, PyAny>) -> PyResult<Self> {
        if let Ok(message) = item.cast::<Message>() {
            return Ok(Self::Message(message.clone().unbind()));
        }
        let kept = item.getattr("_kept").ok().and_then(|kept| kept.cast_into().ok());
        kept.map(|kept| Self::Fault(kept.unbind()))
            .ok_or_else(|| PyTypeError::new_err("expected a Message or a Fault from a Decoder"))
    }

    pub fn line(&self) -> Line<'_> {
        match self {
            Self::Message(message) => Ok(message.get().view()),
            Self::Fault(fault) => Err(fault.get().view()),
        }
    }
}

#[pymethods]
impl Message {
    /// Reads one message that was framed some other way. Raises `Fault` if it is none.
    #[staticmethod]
    #[pyo3(signature = (text, /))]
    fn parse<'py>(text: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
        let item = parse(&frozen_text(text)?)?;
        if item.is_instance_of::<Self>() { Ok(item) } else { Err(PyErr::from_value(item)) }
    }

    /// "request", "notification", "response", "error" or "batch".
    #[getter]
    fn kind<'py>(&self, py: Python<'py>) -> &Bound<'py, PyString> {
        match self.view {
            rpc::Message::Request(_) => intern!(py, "request"),
            rpc::Message::Notification(_) => intern!(py, "notification"),
            rpc::Message::Response(_) => intern!(py, "response"),
            rpc::Message::Error(_) => intern!(py, "error"),
            rpc::Message::Batch(_) => intern!(py, "batch"),
        }
    }

    /// `params`, `result` or `error` as new Python objects. Absent parameters are empty.
    #[getter]
    fn payload<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        Ok(load(py, self.payload_value(), Surrogates::Refuse)?)
    }

    /// The payload's JSON, as the peer wrote it.
    #[getter]
    fn raw_payload(&self) -> &[u8] {
        self.payload_value().as_json().as_bytes()
    }

    /// The whole message's JSON as the peer wrote it, without a line feed.
    #[getter]
    fn raw(&self) -> &[u8] {
        self.view().as_value().as_json().as_bytes()
    }

    /// The whole message as new Python objects. If `lossy`, half of a surrogate pair becomes
    /// U+FFFD, and not an error.
    #[pyo3(signature = (*, lossy = false))]
    fn to_python<'py>(&self, py: Python<'py>, lossy: bool) -> PyResult<Bound<'py, PyAny>> {
        Ok(load(py, self.view.as_value(), Surrogates::lossy(lossy))?)
    }

    /// The messages and faults of a batch. Any other message gives itself.
    fn messages<'py>(this: &Bound<'py, Self>) -> PyResult<Vec<Bound<'py, PyAny>>> {
        let rpc::Message::Batch(batch) = this.get().view() else {
            return Ok(vec![this.clone().into_any()]);
        };
        let mut keeper = Keeper::new(this.get().source.bind(this.py()));
        batch.messages().map(|line| keeper.item(line)).collect()
    }

    fn __repr__(&self, py: Python<'_>) -> String {
        let id = self.view.id().map(|id| format!(" id={}", abridged(id.as_value().as_json())));
        let method = self.view.method().map(|it| format!(" {}", abridged(&it.to_string())));
        let (id, method) = (id.unwrap_or_default(), method.unwrap_or_default());
        let payload = abridged(self.payload_value().as_json());
        format!("<Message {}{id}{method} {payload}>", self.kind(py))
    }
}
