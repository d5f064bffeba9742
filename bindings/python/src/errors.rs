//! Turns the crate's errors into the exceptions of `mcpline._errors`.

use mcpline::ErrorKind;
use mcpline::session::Failure;
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use crate::fault;
use crate::load::{Surrogates, load};

/// Makes an instance of one of the package's exceptions.
pub fn instance<'py>(
    py: Python<'py>,
    class: &str,
    arguments: impl IntoPyObject<'py, Target = PyTuple, Output = Bound<'py, PyTuple>, Error = PyErr>,
) -> PyResult<Bound<'py, PyAny>> {
    py.import("mcpline._errors")?.getattr(class)?.call1(arguments.into_pyobject(py)?)
}

fn raised(made: PyResult<Bound<'_, PyAny>>) -> PyErr {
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

pub fn from_failure(py: Python<'_>, failure: Failure<'_>) -> PyErr {
    let text = failure.to_string();
    raised(match failure {
        Failure::Rejected(error) => {
            let message = error.message().map(|it| it.to_string()).unwrap_or_default();
            match error.data().map(|data| load(py, data, Surrogates::Replace)).transpose() {
                Ok(data) => instance(py, "RejectedError", (error.code(), message, data)),
                Err(unreadable) => return unreadable.into(),
            }
        }
        Failure::Fault(it) => fault::to_python(py, it),
        Failure::Invalid(_) => instance(py, "InvalidResultError", (text,)),
        Failure::Mismatch { .. } => instance(py, "MismatchError", (text,)),
        Failure::TimedOut => instance(py, "TimedOutError", (text,)),
        Failure::Cancelled => instance(py, "CancelledError", (text,)),
        Failure::Closed => instance(py, "ClosedError", (text,)),
        Failure::Local(error) => return from_error(py, error),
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
