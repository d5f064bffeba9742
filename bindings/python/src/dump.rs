//! Python objects to JSON.
//!
//! No method of the objects runs, even of a subclass, so they cannot change while they are being
//! written, and are the same each time that the crate asks for them.

use std::cell::Cell;
use std::fmt::Write;

use mcpline::json::{self, ToJson, Writer};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyFloat, PyInt, PyList, PyString, PyTuple};

use crate::errors::{OrRaise, json_error};
use crate::memory;
use crate::raw::Raw;

/// The writer's own limit. It goes on after an error, so the recursion must stop by itself.
const MAX_DEPTH: usize = 128;
/// How many steps of a path an error shows. A cycle's path is as long as the limit.
const STEPS_SHOWN: usize = 8;

/// Lets the crate write Python objects, and keeps the exception that its errors cannot carry.
pub struct Dumper<'py> {
    py: Python<'py>,
    refusal: Cell<Option<Refusal>>,
}

struct Refusal {
    is_type_error: bool,
    reason: String,
    /// The way to the value, innermost step first.
    path: Vec<String>,
}

type Written = Result<(), Refusal>;

impl<'py> Dumper<'py> {
    pub fn new(py: Python<'py>) -> Self {
        Self { py, refusal: Cell::new(None) }
    }

    pub fn json<'a>(&'a self, object: &'a Bound<'py, PyAny>) -> Json<'a, 'py> {
        Json { dumper: self, object }
    }

    /// Raises the error of an operation that was given [`json`](Self::json).
    pub fn check<T>(&self, outcome: mcpline::Result<T>) -> PyResult<T> {
        match self.refusal.take() {
            Some(refusal) => Err(refusal.raise(self.py)),
            None => outcome.or_raise(self.py),
        }
    }

    /// Runs `write` on a buffer and, if that overflows, on one of the size that it needs.
    pub fn with_room<T>(
        &self,
        mut write: impl FnMut(&mut [u8]) -> mcpline::Result<T>,
    ) -> PyResult<T> {
        let outcome = write(&mut [0; 2048]);
        match outcome.as_ref().err().and_then(mcpline::Error::needed) {
            Some(needed) => self.check(write(&mut memory::buffer(needed)?)),
            None => self.check(outcome),
        }
    }
}

/// An object, as the crate takes it.
pub struct Json<'a, 'py> {
    dumper: &'a Dumper<'py>,
    object: &'a Bound<'py, PyAny>,
}

impl ToJson for Json<'_, '_> {
    fn to_json(&self, writer: &mut Writer<'_>) {
        if let Err(refusal) = write(writer, self.object, 0) {
            writer.fail(mcpline::Error::failed("the value has no JSON form"));
            self.dumper.refusal.set(Some(refusal));
        }
    }
}

pub fn to_string(object: &Bound<'_, PyAny>) -> PyResult<String> {
    let dumper = Dumper::new(object.py());
    dumper.with_room(|buffer| Writer::to_slice(&dumper.json(object), buffer).map(String::from))
}

fn write(json: &mut Writer<'_>, object: &Bound<'_, PyAny>, depth: usize) -> Written {
    if let Ok(text) = object.cast::<PyString>() {
        json.value(characters(text)?);
    } else if let Ok(dict) = object.cast::<PyDict>() {
        let depth = deeper(depth)?;
        json.begin_object();
        for (key, value) in dict {
            let key = key.cast::<PyString>().map_err(|_| Refusal::of_type(&key, "a JSON key"))?;
            let key = characters(key)?;
            write(json.key(key), &value, depth).map_err(|it| it.under(format!("[{key:?}]")))?;
        }
        json.end();
    } else if object.is_none() {
        json.null();
    } else if let Ok(flag) = object.cast::<PyBool>() {
        json.value(flag.is_true());
    } else if object.is_instance_of::<PyInt>() {
        write_integer(json, object)?;
    } else if let Ok(list) = object.cast::<PyList>() {
        write_items(json, list.iter(), deeper(depth)?)?;
    } else if let Ok(tuple) = object.cast::<PyTuple>() {
        write_items(json, tuple.iter(), deeper(depth)?)?;
    } else if let Ok(float) = object.cast::<PyFloat>() {
        if !float.value().is_finite() {
            return Err(Refusal::of_value("JSON has no NaN or infinity"));
        }
        json.value(float.value());
    } else if let Ok(raw) = object.cast::<Raw>() {
        json.value(raw.get().value());
    } else {
        return Err(Refusal::of_type(object, "written as JSON"));
    }
    Ok(())
}

fn write_items<'py>(
    json: &mut Writer<'_>,
    items: impl Iterator<Item = Bound<'py, PyAny>>,
    depth: usize,
) -> Written {
    json.begin_array();
    for (index, item) in items.enumerate() {
        write(json, &item, depth).map_err(|it| it.under(format!("[{index}]")))?;
    }
    json.end();
    Ok(())
}

fn write_integer(json: &mut Writer<'_>, integer: &Bound<'_, PyAny>) -> Written {
    if let Ok(small) = integer.extract::<i64>() {
        json.value(small);
        return Ok(());
    }
    let py = integer.py();
    let digits = py.get_type::<PyInt>().call_method1("__repr__", (integer,));
    let digits = digits.map_err(|error| Refusal::of_value(&error.value(py).to_string()))?;
    json.value(json::Raw(&digits.to_string()));
    Ok(())
}

fn characters<'a>(text: &'a Bound<'_, PyString>) -> Result<&'a str, Refusal> {
    text.to_str().map_err(|_| Refusal::of_value("a string holds half of a surrogate pair"))
}

fn deeper(depth: usize) -> Result<usize, Refusal> {
    if depth == MAX_DEPTH {
        return Err(Refusal::of_value("the value holds itself, or is nested deeper than 128"));
    }
    Ok(depth + 1)
}

impl Refusal {
    fn of_value(reason: &str) -> Self {
        Self { is_type_error: false, reason: reason.into(), path: Vec::new() }
    }

    fn of_type(object: &Bound<'_, PyAny>, role: &str) -> Self {
        let name = object.get_type().name().map(|name| name.to_string()).unwrap_or_default();
        let reason = format!("an object of type {name} cannot be {role}");
        Self { is_type_error: true, reason, path: Vec::new() }
    }

    fn under(mut self, step: String) -> Self {
        self.path.push(step);
        self
    }

    fn raise(self, py: Python<'_>) -> PyErr {
        let Self { is_type_error, mut reason, path } = self;
        if !path.is_empty() {
            let shown: String = path.iter().rev().take(STEPS_SHOWN).map(String::as_str).collect();
            _ = write!(
                reason,
                " (at {shown}{})",
                if path.len() > STEPS_SHOWN { "..." } else { "" }
            );
        }
        if is_type_error { PyTypeError::new_err(reason) } else { json_error(py, reason) }
    }
}
