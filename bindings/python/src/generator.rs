//! The crate's generator of valid and nearly valid MCP, for Hypothesis and atheris.

use arbitrary::{Arbitrary, Unstructured};
use mcpline::arbitrary::{Generator, Line};
use mcpline::json::{Object, Value};
use mcpline::mcp::Revision;
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::errors::OrRaise;
use crate::memory::frozen;
use crate::{dump, names};

/// Turns any bytes into MCP. The same bytes give the same lines within one version of the package,
/// and fewer bytes give plainer lines, so Hypothesis can shrink a failure.
///
/// `lists` are results of `tools/list`, `prompts/list`, `resources/list` or
/// `resources/templates/list`; requests then name what is in them, and arguments follow each tool's
/// schema. `flaws` spoils about one line in four. `edges` adds what is valid but seldom tried: odd
/// ids, very long strings, and arguments that break their schema. Without a `revision`, the bytes
/// choose one.
#[pyclass(frozen, module = "mcpline")]
pub struct MessageGenerator {
    generator: Generator,
    revision: Option<Revision>,
}

/// One generated message, with what is known about it.
#[pyclass(frozen, module = "mcpline")]
pub struct GeneratedLine(Line);

#[pymethods]
impl MessageGenerator {
    #[new]
    #[pyo3(signature = (*, lists = Vec::new(), flaws = false, edges = false, revision = None))]
    fn new(
        lists: Vec<Bound<'_, PyAny>>,
        flaws: bool,
        edges: bool,
        revision: Option<&str>,
    ) -> PyResult<Self> {
        let mut generator = Generator::new();
        for list in &lists {
            let json = dump::to_string(list)?;
            let result = Value::parse(&json).or_raise(list.py())?.read::<Object<'_>>().ok();
            let keys = ["tools", "prompts", "resources", "resourceTemplates"];
            let result = result.filter(|it| it.pick(keys).iter().any(Option::is_some));
            generator = generator.with_list(result.ok_or_else(|| {
                PyTypeError::new_err("each of `lists` must be a result such as {\"tools\": [...]}")
            })?);
        }
        generator = if flaws { generator.with_flaws() } else { generator };
        generator = if edges { generator.with_edges() } else { generator };
        Ok(Self { generator, revision: revision.map(names::revision).transpose()? })
    }

    /// Any one request, notification or response.
    #[pyo3(signature = (data, /))]
    fn line(&self, data: &Bound<'_, PyAny>) -> PyResult<GeneratedLine> {
        self.make(data, |data, revision| self.generator.line(data, revision)).map(GeneratedLine)
    }

    /// Both sides of a connection: its opening, and then exchanges until `data` runs out.
    #[pyo3(signature = (data, /))]
    fn conversation(&self, data: &Bound<'_, PyAny>) -> PyResult<Vec<GeneratedLine>> {
        let made = self.make(data, |data, revision| self.generator.conversation(data, revision))?;
        Ok(made.lines().iter().cloned().map(GeneratedLine).collect())
    }
}

impl MessageGenerator {
    fn make<T>(
        &self,
        data: &Bound<'_, PyAny>,
        make: impl FnOnce(&mut Unstructured<'_>, Revision) -> arbitrary::Result<T>,
    ) -> PyResult<T> {
        let data = frozen(data)?;
        let data = &mut Unstructured::new(data.as_bytes());
        let revision = self.revision.map_or_else(|| Revision::arbitrary(data), Ok);
        let made = revision.and_then(|revision| make(data, revision));
        made.map_err(|error| PyValueError::new_err(error.to_string()))
    }
}

#[pymethods]
impl GeneratedLine {
    /// The bytes on the wire, whose only line feed is the last.
    #[getter]
    fn data<'py>(&self, py: Python<'py>) -> Bound<'py, PyBytes> {
        PyBytes::new(py, self.0.as_bytes())
    }

    /// The revision that it was made for.
    #[getter]
    fn revision(&self) -> &'static str {
        self.0.revision().name()
    }

    /// Its method or, for a response, that of the request.
    #[getter]
    fn method(&self) -> &'static str {
        self.0.method().name()
    }

    /// Whether the client sends it, and not the server.
    #[getter]
    fn is_from_client(&self) -> bool {
        self.0.is_from_client()
    }

    /// Whether it was spoilt. If not, a parser must accept it; if so, it may still be valid.
    #[getter]
    fn is_flawed(&self) -> bool {
        self.0.is_flawed()
    }

    fn __repr__(&self) -> String {
        format!("<GeneratedLine {}{:?}>", if self.0.is_flawed() { "flawed " } else { "" }, self.0)
    }
}
