//! Messages from Python objects. Each function gives one whole line, or raises.

use mcpline::frame::Encoder;
use mcpline::rpc::{FaultKind, Id, Outgoing, ToId};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyFloat};

use crate::dump::{Dumper, Json};
use crate::errors::json_error;
use crate::raw::Raw;

type Line<'py> = PyResult<Bound<'py, PyBytes>>;

/// What `write` puts into an encoder that is large enough for it.
pub fn line<'py>(
    py: Python<'py>,
    dumper: &Dumper<'py>,
    mut write: impl FnMut(&mut Encoder<'_>) -> mcpline::Result,
) -> Line<'py> {
    dumper.with_room(|buffer| {
        let mut encoder = Encoder::new(buffer);
        write(&mut encoder).map(|()| PyBytes::new(py, encoder.pending()))
    })
}

fn line_with<'py>(
    py: Python<'py>,
    dumper: &Dumper<'py>,
    message: Outgoing<'_>,
    payload: Option<&Bound<'py, PyAny>>,
) -> Line<'py> {
    let payload = payload.map(|payload| dumper.json(payload));
    let message = payload.as_ref().map_or(message, |payload| message.with(payload));
    line(py, dumper, |encoder| encoder.write(&message))
}

/// Only once it has passed [`check_id`].
impl ToId for Json<'_, '_> {}

/// The crate's encoder checks only that an id is a string or a number.
fn check_id(id: &Bound<'_, PyAny>) -> PyResult<()> {
    let is_valid = match (id.cast::<PyFloat>(), id.cast::<Raw>()) {
        (Ok(float), _) => float.value().fract() == 0.0,
        (_, Ok(raw)) => raw.get().value().read::<Id<'_>>().is_ok(),
        _ => true,
    };
    is_valid.then_some(()).ok_or_else(|| json_error(id.py(), FaultKind::Id.reason().into()))
}

/// The line of a request.
#[pyfunction]
#[pyo3(signature = (id, method, params = None))]
pub fn encode_request<'py>(
    id: &Bound<'py, PyAny>,
    method: &str,
    params: Option<&Bound<'py, PyAny>>,
) -> Line<'py> {
    check_id(id)?;
    let dumper = Dumper::new(id.py());
    line_with(id.py(), &dumper, Outgoing::request(&dumper.json(id), method), params)
}

/// The line of a notification.
#[pyfunction]
#[pyo3(signature = (method, params = None))]
pub fn encode_notification<'py>(
    py: Python<'py>,
    method: &str,
    params: Option<&Bound<'py, PyAny>>,
) -> Line<'py> {
    line_with(py, &Dumper::new(py), Outgoing::notification(method), params)
}

/// The line that answers a request with its result.
#[pyfunction]
pub fn encode_result<'py>(id: &Bound<'py, PyAny>, result: &Bound<'py, PyAny>) -> Line<'py> {
    check_id(id)?;
    let dumper = Dumper::new(id.py());
    line_with(id.py(), &dumper, Outgoing::result(&dumper.json(id), &dumper.json(result)), None)
}

/// The line that answers a request with an error. `id` is None where it could not be read.
#[pyfunction]
#[pyo3(signature = (id, code, message, data = None))]
pub fn encode_error<'py>(
    py: Python<'py>,
    id: Option<&Bound<'py, PyAny>>,
    code: i64,
    message: &str,
    data: Option<&Bound<'py, PyAny>>,
) -> Line<'py> {
    id.map(check_id).transpose()?;
    let dumper = Dumper::new(py);
    let id = id.map(|id| dumper.json(id));
    let error = Outgoing::error(id.as_ref().map(|id| id as _), code, message);
    line_with(py, &dumper, error, data)
}
