//! Makes Python strings. Keys and methods repeat, so short ones are made once and then shared,
//! which also saves hashing them again for each `dict`.

use std::sync::{Mutex, MutexGuard};

use mcpline::json::Str;
use pyo3::prelude::*;
use pyo3::types::PyString;

use crate::errors::{from_error, json_error};

/// What to do with half of a surrogate pair, which is no character.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Surrogates {
    Refuse,
    Replace,
}

impl Surrogates {
    pub fn lossy(is_lossy: bool) -> Self {
        if is_lossy { Self::Replace } else { Self::Refuse }
    }
}

/// Why valid JSON gave no object. The rare cases are boxed, so that a result fits in registers.
pub enum Unloadable {
    LoneSurrogate,
    View(Box<mcpline::Error>),
    Python(Box<PyErr>),
}

impl From<PyErr> for Unloadable {
    #[cold]
    fn from(error: PyErr) -> Self {
        Self::Python(error.into())
    }
}

impl From<mcpline::Error> for Unloadable {
    #[cold]
    fn from(error: mcpline::Error) -> Self {
        Self::View(error.into())
    }
}

impl From<Unloadable> for PyErr {
    fn from(cause: Unloadable) -> Self {
        Python::attach(|py| match cause {
            Unloadable::LoneSurrogate => {
                json_error(py, "a string holds half of a surrogate pair".into())
            }
            Unloadable::View(error) => from_error(py, *error),
            Unloadable::Python(error) => *error,
        })
    }
}

/// The longest string that is shared. MCP's `_meta` keys have up to 42 bytes.
const LONGEST: usize = 55;
const SLOT_BITS: u32 = 10;

/// One cache line. A newer string with the same hash takes its place.
struct Slot {
    string: Option<Py<PyString>>,
    /// The text, as [`ends`] gives it and what lies between them.
    ends: [u64; 2],
    length: u8,
    middle: [u8; LONGEST - 16],
}

type Slots = [Slot; 1 << SLOT_BITS];

static SLOTS: Mutex<Slots> = Mutex::new(
    [const { Slot { string: None, ends: [0; 2], length: 0, middle: [0; LONGEST - 16] } };
        1 << SLOT_BITS],
);

pub struct Strings {
    /// `None` while another conversion has them: one further up the stack, or in another thread.
    slots: Option<MutexGuard<'static, Slots>>,
    surrogates: Surrogates,
    unescaped: Vec<u8>,
}

impl Strings {
    #[inline]
    pub fn new(surrogates: Surrogates) -> Self {
        Self { slots: SLOTS.try_lock().ok(), surrogates, unescaped: Vec::new() }
    }

    #[inline(always)]
    pub fn get<'py>(
        &mut self,
        py: Python<'py>,
        text: Str<'_>,
    ) -> Result<Bound<'py, PyString>, Unloadable> {
        match self.shared(text) {
            Some(string) => Ok(string.bind(py).clone()),
            None => self.make(py, text),
        }
    }

    /// The string, if it has been made before.
    #[inline(always)]
    pub fn shared(&self, text: Str<'_>) -> Option<&Py<PyString>> {
        let plain = text.as_plain()?.as_bytes();
        let ends = ends(plain);
        let slot = &self.slots.as_ref()?[index(ends, plain.len())];
        let is_same = (slot.ends, usize::from(slot.length)) == (ends, plain.len())
            && (plain.len() <= 16 || slot.middle.starts_with(middle(plain)));
        slot.string.as_ref().filter(|_| is_same)
    }

    #[inline(never)]
    fn make<'py>(
        &mut self,
        py: Python<'py>,
        text: Str<'_>,
    ) -> Result<Bound<'py, PyString>, Unloadable> {
        let Some(plain) = text.as_plain().map(str::as_bytes) else {
            return self.unescape(py, text);
        };
        let string = PyString::from_bytes(py, plain)?;
        if let Some(slots) = self.slots.as_mut().filter(|_| plain.len() <= LONGEST) {
            let slot = &mut slots[index(ends(plain), plain.len())];
            (slot.ends, slot.length) = (ends(plain), plain.len() as u8);
            slot.middle[..middle(plain).len()].copy_from_slice(middle(plain));
            if let Some(evicted) = slot.string.replace(string.clone().unbind()) {
                evicted.drop_ref(py);
            }
        }
        Ok(string)
    }

    fn unescape<'py>(
        &mut self,
        py: Python<'py>,
        text: Str<'_>,
    ) -> Result<Bound<'py, PyString>, Unloadable> {
        // With a little more room than the text needs, the vector code copies it to its end.
        self.unescaped.resize(self.unescaped.len().max(text.max_len() + 64), 0);
        Ok(match text.unescape_into(&mut self.unescaped) {
            Ok(whole) => PyString::from_bytes(py, whole.as_bytes())?,
            Err(_) if self.surrogates == Surrogates::Replace => {
                PyString::from_bytes(py, text.to_string().as_bytes())?
            }
            Err(_) => return Err(Unloadable::LoneSurrogate),
        })
    }
}

/// Two words that, with its length, tell a text of up to 16 bytes from every other. Of a longer one
/// they are the first and the last eight bytes.
#[inline(always)]
fn ends(text: &[u8]) -> [u64; 2] {
    if let (Some(first), Some(last)) = (text.first_chunk(), text.last_chunk()) {
        [u64::from_le_bytes(*first), u64::from_le_bytes(*last)]
    } else if let (Some(first), Some(last)) = (text.first_chunk(), text.last_chunk()) {
        [u32::from_le_bytes(*first).into(), u32::from_le_bytes(*last).into()]
    } else {
        [text.iter().fold(0, |word, &byte| word << 8 | u64::from(byte)), 0]
    }
}

/// What [`ends`] leaves out.
#[inline(always)]
fn middle(text: &[u8]) -> &[u8] {
    text.get(8..text.len().saturating_sub(8)).unwrap_or_default()
}

/// Hashes both ends and the length. A collision costs only the sharing.
#[inline(always)]
fn index([first, last]: [u64; 2], length: usize) -> usize {
    let mixed = (first ^ last.rotate_left(29)).wrapping_add(length as u64);
    (mixed.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (u64::BITS - SLOT_BITS)) as usize
}
