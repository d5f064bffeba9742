//! The crate's rules of Streamable HTTP and its event decoder, for the client in `_client/http`.

use mcpline::frame::EventDecoder as Borrowing;
use mcpline::http::{self, Format};
use mcpline::json::Object;
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use self_cell::{MutBorrow, self_cell};

use crate::errors::OrRaise;
use crate::memory;
use crate::message::{Keeper, Message};
use crate::names;
use crate::raw::Raw;

/// No server takes a longer header.
const LONGEST_HEADER: usize = 32 << 10;
const LONGEST_EVENT_ID: usize = 1024;

/// The headers for the POST of `message`, but for the session id. `revision` is what `initialize`
/// agreed on, and `input_schema` that of the tool being called.
#[pyfunction]
pub fn request_headers(
    py: Python<'_>,
    message: &Message,
    revision: Option<&str>,
    input_schema: Option<&Bound<'_, Raw>>,
) -> PyResult<Vec<(String, String)>> {
    let revision = revision.map(names::revision).transpose()?;
    let schema = input_schema.map(|it| it.get().value().read()).transpose().or_raise(py)?;
    let (mut scratch, mut headers) = (vec![0; LONGEST_HEADER], Vec::new());
    let mut emit = |name: &str, value: &str| headers.push((name.into(), value.into()));
    http::request_headers(&message.view(), revision, schema, &mut scratch, &mut emit)
        .or_raise(py)?;
    Ok(headers)
}

/// Raises if the `x-mcp-header` annotations of a tool's schema are not valid.
#[pyfunction]
pub fn check_header_schema(py: Python<'_>, input_schema: &Raw) -> PyResult<()> {
    input_schema.value().read::<Object<'_>>().and_then(http::check_schema).or_raise(py)
}

/// "application/json" or "text/event-stream", if a `Content-Type` names one of them.
#[pyfunction]
pub fn body_format(content_type: &str) -> Option<&'static str> {
    http::body_format(&[("content-type", content_type)]).map(Format::name)
}

self_cell!(
    struct OwnedDecoder {
        owner: MutBorrow<[Vec<u8>; 2]>,
        #[covariant]
        dependent: Borrowing,
    }
);

/// An incremental decoder of one stream of server-sent events, through all of its resumptions.
#[pyclass(module = "mcpline._native")]
pub struct EventDecoder(OwnedDecoder);

#[pymethods]
impl EventDecoder {
    #[new]
    fn new(limit: usize) -> PyResult<Self> {
        let buffers = MutBorrow::new([memory::buffer(limit)?, vec![0; 2 * LONGEST_EVENT_ID]]);
        Ok(Self(OwnedDecoder::new(buffers, |buffers| {
            let [data, ids] = buffers.borrow_mut();
            Borrowing::new(data, ids)
        })))
    }

    /// A `Message` or a `Fault` for each event that ends in `data`.
    fn feed<'py>(&mut self, data: &Bound<'py, PyBytes>) -> PyResult<Vec<Bound<'py, PyAny>>> {
        let (mut chunk, mut keeper, mut items) = (data.as_bytes(), Keeper::new(data), Vec::new());
        self.0.with_dependent_mut(|_, decoder| {
            while let Some(line) = decoder.decode(&mut chunk) {
                items.push(keeper.item(line)?);
            }
            Ok(items)
        })
    }

    /// Ends the stream. Half an event is dropped, since resuming brings the whole of it.
    fn finish(&mut self) {
        self.0.with_dependent_mut(|_, decoder| _ = decoder.finish());
    }

    /// The value for `Last-Event-ID`, if the stream has given one that can be sent back.
    #[getter]
    fn last_event_id(&self) -> Option<&str> {
        self.0.borrow_dependent().last_event_id().ok().flatten()
    }

    /// How many seconds the server has asked its client to wait before it reconnects.
    #[getter]
    fn retry(&self) -> Option<f64> {
        self.0.borrow_dependent().retry_ms().map(|delay| f64::from(delay) / 1000.0)
    }
}
