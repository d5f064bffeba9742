//! Turns the failure of a call, or of the connection, into an exception.

use mcpline::session::Failure;
use pyo3::prelude::*;

use crate::errors::{from_error, instance, raised};
use crate::fault;
use crate::load::{Surrogates, load};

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
