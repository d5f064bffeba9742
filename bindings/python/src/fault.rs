//! A bad line, as an exception that a session can still receive.

use mcpline::json::Value;
use mcpline::rpc::Fault;
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use self_cell::self_cell;

use crate::errors::instance;
use crate::id::id_to_python;
use crate::names::variant;

struct Copies {
    id: Option<String>,
    text: Py<PyBytes>,
}

self_cell!(
    struct Kept {
        owner: Copies,
        #[covariant]
        dependent: Fault,
    }
);

/// The crate's own fault, inside a `mcpline.Fault`.
#[pyclass(frozen, module = "mcpline._native")]
pub struct KeptFault(Kept);

impl KeptFault {
    pub fn view(&self) -> Fault<'_> {
        *self.0.borrow_dependent()
    }
}

pub fn to_python<'py>(py: Python<'py>, fault: Fault<'_>) -> PyResult<Bound<'py, PyAny>> {
    let text = PyBytes::new(py, fault.text());
    let id = fault.id().map(|id| id_to_python(py, id)).transpose()?;
    let (kind, shape) = (variant(fault.kind()), variant(fault.shape()));
    let arguments = (fault.to_string(), kind, shape, fault.offset(), fault.length(), id, &text);
    let exception = instance(py, "Fault", arguments)?;

    let copies = Copies { id: fault.id().map(|id| id.to_string()), text: text.unbind() };
    let kept = Kept::new(copies, |copies| {
        let id = copies.id.as_ref().and_then(|id| Value::parse(id).and_then(Value::read).ok());
        fault.with_copies(id, copies.text.as_bytes(py))
    });
    exception.setattr("_kept", KeptFault(kept))?;
    Ok(exception)
}
