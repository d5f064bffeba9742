//! The crate's enumerations and times, as Python spells them.

use mcpline::mcp::{LogLevel, Revision};
use mcpline::session::Capabilities;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

pub fn revision(name: &str) -> PyResult<Revision> {
    Revision::named(name).ok_or_else(|| {
        let known: Vec<_> = Revision::ALL.iter().map(|it| it.name()).collect();
        PyValueError::new_err(format!("the revision {name:?} is none of {}", known.join(", ")))
    })
}

pub fn log_level(name: &str) -> PyResult<LogLevel> {
    LogLevel::named(name).ok_or_else(|| PyValueError::new_err(format!("{name:?} is no log level")))
}

/// Reads a `capabilities` object. The newest revision with a handshake has a word for each.
pub fn capabilities(declared: mcpline::json::Object<'_>) -> Capabilities {
    Capabilities::read(declared, Revision::V2025_11_25)
}

/// Python counts in seconds. Infinity becomes `u64::MAX`, which to the crate means for ever.
pub fn milliseconds(seconds: f64) -> PyResult<u64> {
    if seconds >= 0.0 {
        Ok((seconds * 1000.0).round() as u64)
    } else {
        Err(PyValueError::new_err(format!("a time must be zero or more, not {seconds}")))
    }
}

/// The name of an enum's variant in snake case, so that a new variant needs no line here.
pub fn variant(value: impl std::fmt::Debug) -> String {
    let mut name = String::new();
    for letter in format!("{value:?}").chars().take_while(char::is_ascii_alphanumeric) {
        if letter.is_ascii_uppercase() && !name.is_empty() {
            name.push('_');
        }
        name.push(letter.to_ascii_lowercase());
    }
    name
}

/// The oldest and the newest revision that a server speaks.
pub fn revisions(range: Option<(String, String)>) -> PyResult<(Revision, Revision)> {
    match range {
        Some((oldest, newest)) => Ok((revision(&oldest)?, revision(&newest)?)),
        None => Ok((Revision::ALL[0], Revision::ALL[Revision::ALL.len() - 1])),
    }
}
