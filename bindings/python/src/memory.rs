//! The buffers that the crate borrows, and the bytes that callers pass in.

use std::alloc::{Layout, alloc_zeroed};

use pyo3::exceptions::{PyMemoryError, PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyByteArray, PyBytes, PyMemoryView, PyString};

/// The default limit on a line, as in the crate's blocking client.
pub const LINE_LIMIT: usize = 64 << 20;
/// What the decoder needs to report the id of a line that is too long.
const LEAST_LIMIT: usize = 128;

/// Zeros, which take no memory until they are written. Unlike `vec![0; size]`, an absurd size is
/// an exception and not the end of the process.
pub fn buffer(size: usize) -> PyResult<Vec<u8>> {
    if size < LEAST_LIMIT {
        return Err(PyValueError::new_err(format!("a limit must be {LEAST_LIMIT} bytes or more")));
    }
    let too_large = || PyMemoryError::new_err(format!("cannot reserve {size} bytes"));
    let layout = Layout::array::<u8>(size).map_err(|_| too_large())?;
    // SAFETY: the layout's size is not zero.
    let start = unsafe { alloc_zeroed(layout) };
    if start.is_null() {
        return Err(too_large());
    }
    // SAFETY: the global allocator has just given `size` initialised bytes, aligned as `u8`.
    Ok(unsafe { Vec::from_raw_parts(start, size, size) })
}

/// `data` as bytes that cannot change: itself, or a copy of a `bytearray` or `memoryview`.
pub fn frozen<'py>(data: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyBytes>> {
    if let Ok(bytes) = data.cast::<PyBytes>() {
        Ok(bytes.clone())
    } else if data.is_instance_of::<PyByteArray>() || data.is_instance_of::<PyMemoryView>() {
        Ok(data.py().get_type::<PyBytes>().call1((data,))?.cast_into()?)
    } else {
        let name = data.get_type().name()?;
        Err(PyTypeError::new_err(format!("expected bytes, bytearray or memoryview, not {name}")))
    }
}

/// [`frozen`], where a `str` will also do.
pub fn frozen_text<'py>(data: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyBytes>> {
    data.cast::<PyString>().map_or_else(|_| frozen(data), |text| text.encode_utf8())
}
