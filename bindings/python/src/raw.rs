//! JSON text that passes through without becoming Python objects.

use mcpline::json::Value;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use self_cell::self_cell;

use crate::errors::OrRaise;
use crate::memory::frozen_text;
use crate::quote::abridged;

self_cell!(
    struct Validated {
        owner: PyBackedBytes,
        #[covariant]
        dependent: Value,
    }
);

/// JSON text to be written as it is, anywhere in a value. It is validated at once, and loses its
/// white space when written.
#[pyclass(frozen, module = "mcpline")]
pub struct Raw(Validated);

impl Raw {
    pub fn value(&self) -> Value<'_> {
        *self.0.borrow_dependent()
    }
}

#[pymethods]
impl Raw {
    #[new]
    #[pyo3(signature = (json, /))]
    fn new(json: &Bound<'_, PyAny>) -> PyResult<Self> {
        let validated = Validated::try_new(frozen_text(json)?.into(), |text| Value::parse(text));
        validated.map(Self).or_raise(json.py())
    }

    fn __repr__(&self) -> String {
        format!("<Raw {}>", abridged(self.value().as_json()))
    }
}
