//! The id of a request or a response, as a Python value.

use mcpline::rpc::Id;
use pyo3::prelude::*;

use crate::load::{Surrogates, load};
use crate::raw::Raw;

/// An id that no Python value can stand for is given as `Raw`, so that it can still be answered.
#[inline]
pub fn id_to_python<'py>(py: Python<'py>, id: Id<'_>) -> PyResult<Bound<'py, PyAny>> {
    load(py, id.as_value(), Surrogates::Refuse)
        .or_else(|_| py.get_type::<Raw>().call1((id.as_value().as_json(),)))
}
