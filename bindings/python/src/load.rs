//! Validated JSON to Python objects, in one pass. The scanner has bounded the depth.

use mcpline::json::{Kind, Number, Value, Visit, Walk};
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyFloat, PyInt, PyList, PyString};

use crate::errors::json_error;
use crate::strings::Strings;
pub use crate::strings::{Surrogates, Unloadable};

type Loaded<'py> = Result<Bound<'py, PyAny>, Unloadable>;

#[inline]
pub fn load<'py>(py: Python<'py>, value: Value<'_>, surrogates: Surrogates) -> Loaded<'py> {
    if value.kind() == Kind::Number {
        return number(py, value);
    }
    let mut loader = Loader { py, walk: value.walk(), strings: Strings::new(surrogates) };
    Ok(loader.next()?.unwrap_or_else(|| py.None().into_bound(py)))
}

struct Loader<'py, 'a> {
    py: Python<'py>,
    walk: Walk<'a>,
    strings: Strings,
}

impl<'py> Loader<'py, '_> {
    /// The next value, or `None` at the end of the object or array that is open.
    #[inline(always)]
    fn next(&mut self) -> Result<Option<Bound<'py, PyAny>>, Unloadable> {
        Ok(Some(match self.walk.next() {
            Some(Visit::Leaf(value)) => self.leaf(value)?,
            Some(Visit::Begin(Kind::Object)) => self.dict()?,
            Some(Visit::Begin(_)) => self.list()?,
            Some(Visit::End) | None => return Ok(None),
        }))
    }

    #[inline(never)]
    fn dict(&mut self) -> Loaded<'py> {
        let dict = PyDict::new(self.py);
        while let Some(Visit::Leaf(key)) = self.walk.next() {
            // The value comes first, as making it may take the place of a shared key.
            let (key, Some(value)) = (key.read()?, self.next()?) else { break };
            match self.strings.shared(key) {
                Some(key) => set_item(&dict, key.bind(self.py), &value)?,
                None => set_item(&dict, &self.strings.get(self.py, key)?, &value)?,
            }
        }
        Ok(dict.into_any())
    }

    #[inline(never)]
    fn list(&mut self) -> Loaded<'py> {
        let list = PyList::empty(self.py);
        while let Some(item) = self.next()? {
            list.append(item)?;
        }
        Ok(list.into_any())
    }

    #[inline(always)]
    fn leaf(&mut self, value: Value<'_>) -> Loaded<'py> {
        let py = self.py;
        match value.kind() {
            Kind::String => Ok(self.strings.get(py, value.read()?)?.into_any()),
            Kind::Null => Ok(py.None().into_bound(py)),
            Kind::Bool => Ok(PyBool::new(py, value.read()?).to_owned().into_any()),
            _ => number(py, value),
        }
    }
}

/// `dict.set_item`, without its conversions.
#[inline(always)]
fn set_item(
    dict: &Bound<'_, PyDict>,
    key: &Bound<'_, PyString>,
    value: &Bound<'_, PyAny>,
) -> PyResult<()> {
    // SAFETY: all three are live objects, and the thread is attached.
    match unsafe { pyo3::ffi::PyDict_SetItem(dict.as_ptr(), key.as_ptr(), value.as_ptr()) } {
        0 => Ok(()),
        _ => Err(PyErr::fetch(dict.py())),
    }
}

/// As in `json.loads`, the spelling decides the type: `1` is an `int` and `1.0` a `float`.
#[inline]
fn number<'py>(py: Python<'py>, value: Value<'_>) -> Loaded<'py> {
    let text = value.read::<Number<'_>>()?.as_value().as_json();
    if let Ok(small) = text.parse::<i64>() {
        Ok(PyInt::new(py, small).into_any())
    } else if text.contains(['.', 'e', 'E']) {
        Ok(PyFloat::new(py, value.read()?).into_any())
    } else {
        // Python caps the digits, since the conversion takes quadratic time.
        let big = py.get_type::<PyInt>().call1((text,));
        Ok(big.map_err(|error| json_error(py, error.value(py).to_string()))?)
    }
}
