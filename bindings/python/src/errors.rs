//! Turns the crate's errors into the exceptions of `mcpline._errors`.

use mcpline::ErrorKind;
use pyo3::prelude::*;
use pyo3::types::PyTuple;

/// Makes an instance of one of the package's exceptions.
pub fn instance<'py>(
    py: Python<'py>,
    class: &str,
    arguments: impl IntoPyObject<'py, Target = PyTuple, Output = Bound<'py, PyTuple>, Error = PyErr>,
) -> PyResult<Bound<'py, PyAny>> {
    py.import("mcpline._errors")?.getattr(class)?.call1(arguments.into_pyobject(py)?)
}

/// The exception that [`instance`] made, or the one that kept it from doing so.
pub fn raised(made: PyResult<Bound<'_, PyAny>>) -> PyErr {
    made.map_or_else(|failure| failure, PyErr::from_value)
}

/// A value that JSON, or Python, has no form for.
pub fn json_error(py: Python<'_>, reason: String) -> PyErr {
    raised(instance(py, "JsonError", (reason,)))
}

pub fn from_error(py: Python<'_>, error: mcpline::Error) -> PyErr {
    let text = error.to_string();
    raised(match error.kind() {
        ErrorKind::InvalidJson => instance(py, "JsonError", (text, error.offset())),
        ErrorKind::WrongType | ErrorKind::InvalidValue => instance(py, "JsonError", (text,)),
        ErrorKind::Unsupported => instance(py, "UnsupportedError", (text,)),
        _ => instance(py, "Error", (text,)),
    })
}

/// Raises the crate's error as an exception.
pub trait OrRaise<T> {
    fn or_raise(self, py: Python<'_>) -> PyResult<T>;
}

impl<T> OrRaise<T> for mcpline::Result<T> {
    fn or_raise(self, py: Python<'_>) -> PyResult<T> {
        self.map_err(|error| from_error(py, error))
    }
}
