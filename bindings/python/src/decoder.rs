//! Bytes in, messages and faults out.

use mcpline::frame::Decoder as Borrowing;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyList};
use self_cell::{MutBorrow, self_cell};

use crate::memory::{self, LINE_LIMIT};
use crate::message::Keeper;

self_cell!(
    pub struct OwnedDecoder {
        owner: MutBorrow<Vec<u8>>,
        #[covariant]
        dependent: Borrowing,
    }
);

impl OwnedDecoder {
    pub fn with_limit(line_limit: usize) -> PyResult<Self> {
        let buffer = MutBorrow::new(memory::buffer(line_limit)?);
        Ok(Self::new(buffer, |buffer| Borrowing::new(buffer.borrow_mut())))
    }
}

/// An incremental decoder of newline-framed JSON-RPC. Any chunking of the same bytes gives the
/// same items, and a bad line costs that line alone.
#[pyclass(module = "mcpline")]
pub struct Decoder {
    decoder: OwnedDecoder,
    /// The longest line that is kept, in bytes.
    #[pyo3(get)]
    line_limit: usize,
}

#[pymethods]
impl Decoder {
    #[new]
    #[pyo3(signature = (line_limit = LINE_LIMIT))]
    fn new(line_limit: usize) -> PyResult<Self> {
        Ok(Self { decoder: OwnedDecoder::with_limit(line_limit)?, line_limit })
    }

    /// A `Message` or a `Fault` for each line that ends in `data`.
    #[pyo3(signature = (data, /))]
    fn feed<'py>(&mut self, data: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyList>> {
        let (source, items) = (memory::frozen(data)?, PyList::empty(data.py()));
        let (mut chunk, mut keeper) = (source.as_bytes(), Keeper::new(&source));
        self.decoder.with_dependent_mut(|_, decoder| {
            while let Some(line) = decoder.decode(&mut chunk) {
                items.append(keeper.item(line)?)?;
            }
            Ok(items)
        })
    }

    /// Ends the input. Gives a last message that lacks its line feed, or the fault of a partial
    /// one. The decoder is then ready for a new input.
    fn finish<'py>(&mut self, py: Python<'py>) -> PyResult<Vec<Bound<'py, PyAny>>> {
        let source = PyBytes::new(py, b"");
        self.decoder.with_dependent_mut(|_, decoder| {
            decoder.finish().map(|line| Keeper::new(&source).item(line)).into_iter().collect()
        })
    }

    fn __repr__(&self) -> String {
        format!("Decoder(line_limit={})", self.line_limit)
    }
}
