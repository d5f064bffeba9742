//! The crate's rules for a serial line, for the Python client's port.

use mcpline::io::{self, SerialEvent};
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::names::milliseconds;

/// Stands between a client and a serial port. It does no I/O, and times are seconds from any start.
#[pyclass(module = "mcpline")]
pub struct SerialLine(io::SerialLine);

type Bytes<'py> = Bound<'py, PyBytes>;

#[pymethods]
impl SerialLine {
    #[new]
    fn new(bytes_per_second: u32) -> Self {
        Self(io::SerialLine::new(bytes_per_second))
    }

    /// Takes what the client has written and what the port has read. Gives what the port is to
    /// write and what the client is to read.
    fn exchange<'py>(
        &mut self,
        py: Python<'py>,
        sent: &[u8],
        received: &[u8],
        now: f64,
    ) -> PyResult<(Bytes<'py>, Bytes<'py>)> {
        let (now, mut output, mut input) = (milliseconds(now)?, Vec::new(), Vec::new());
        self.0.send(sent);
        self.0.receive(received, now);
        while let Some(event) = self.0.poll(now) {
            match event {
                SerialEvent::Write(bytes) => output.extend(bytes),
                SerialEvent::Received(bytes) => input.extend(bytes),
                SerialEvent::Noise(text) => input.extend(text.into_iter().chain([b'\n'])),
                _ => {}
            }
        }
        Ok((PyBytes::new(py, &output), PyBytes::new(py, &input)))
    }

    /// The bytes to write before the port is closed.
    fn finish<'py>(&mut self, py: Python<'py>) -> Bytes<'py> {
        PyBytes::new(py, &self.0.finish())
    }
}
