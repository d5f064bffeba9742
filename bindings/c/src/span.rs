//! Text and JSON as C holds them: a pointer and a size, validated each time that they come back.

use core::ffi::c_char;

use mcpline::foreign;
use mcpline::json::{Str, Value};

use crate::pointer::{self, Out, slice, utf8};
use crate::status::*;

/// A view of text that lies elsewhere and need not end with a NUL. Text from a message may still
/// hold JSON escapes, so read it with `mcpline_str_equals` or `mcpline_str_copy`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct mcpline_str {
    /// The first byte. It may be null if `size` is zero.
    pub data: *const c_char,
    /// The length in bytes.
    pub size: usize,
    /// If not zero, the text is the inside of a JSON string, where a backslash starts an escape.
    pub is_escaped: u32,
}

/// A view of the text of one JSON value that lies elsewhere: in a message, or in your own memory. A
/// size of zero means "no value". Each function that takes one validates the text first.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct mcpline_json {
    /// The first byte. It may be null if `size` is zero.
    pub data: *const c_char,
    /// The length in bytes.
    pub size: usize,
}

impl mcpline_str {
    #[cfg_attr(feature = "small", inline(always))]
    pub(crate) unsafe fn read<'a>(self) -> Outcome<Str<'a>> {
        let bytes = slice(self.data.cast(), self.size)?;
        Ok(if self.is_escaped == 0 { utf8(bytes)?.into() } else { foreign::escaped(bytes)? })
    }
}

impl From<Str<'_>> for mcpline_str {
    fn from(text: Str<'_>) -> Self {
        let (bytes, is_escaped) = foreign::source(text);
        Self { is_escaped: is_escaped.into(), ..bytes.into() }
    }
}

impl From<&str> for mcpline_str {
    fn from(text: &str) -> Self {
        text.as_bytes().into()
    }
}

impl From<&[u8]> for mcpline_str {
    fn from(bytes: &[u8]) -> Self {
        // An empty slice may have an address that C must not be given. `c""` would link every
        // string that shares its section.
        static NOTHING: c_char = 0;
        let data = if bytes.is_empty() { &raw const NOTHING } else { bytes.as_ptr().cast() };
        Self { data, size: bytes.len(), is_escaped: 0 }
    }
}

impl Default for mcpline_str {
    fn default() -> Self {
        "".into()
    }
}

impl mcpline_json {
    #[cfg_attr(not(feature = "small"), inline(always))]
    pub(crate) unsafe fn read<'a>(self) -> Outcome<Value<'a>> {
        Ok(self.optional()?.ok_or(MCPLINE_MISSING)?)
    }

    #[cfg_attr(not(feature = "small"), inline(always))]
    pub(crate) unsafe fn optional<'a>(self) -> Outcome<Option<Value<'a>>> {
        let bytes = slice(self.data.cast(), self.size)?;
        Ok((!bytes.is_empty()).then(|| foreign::value(bytes)).transpose()?)
    }
}

impl From<&[u8]> for mcpline_json {
    fn from(bytes: &[u8]) -> Self {
        let mcpline_str { data, size, .. } = bytes.into();
        Self { data, size }
    }
}

impl From<Value<'_>> for mcpline_json {
    fn from(value: Value<'_>) -> Self {
        foreign::bytes(value).into()
    }
}

impl From<Option<Value<'_>>> for mcpline_json {
    fn from(value: Option<Value<'_>>) -> Self {
        value.map(Self::from).unwrap_or_default()
    }
}

impl Default for mcpline_json {
    fn default() -> Self {
        b"".as_slice().into()
    }
}

/// Returns a view of `text` up to its NUL, without copying it. Null gives empty text.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_str_of(text: *const c_char) -> mcpline_str {
    pointer::terminated(text).unwrap_or_default().into()
}

/// Returns a view of `json` up to its NUL, without copying it. Null gives no value.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_json_of(json: *const c_char) -> mcpline_json {
    pointer::terminated(json).unwrap_or_default().into()
}

/// Returns 1 if `text`, once unescaped, equals `other`. Returns 0 if not, or if either is invalid.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_str_equals(text: mcpline_str, other: *const c_char) -> u32 {
    matches!((text.read(), pointer::text(other)), (Ok(text), Ok(other)) if text == other).into()
}

/// Copies `text` to `buffer`, unescaped and with a NUL; `text.size + 1` bytes are always enough.
///
/// `length` gets the length without the NUL, even if the result is `MCPLINE_OVERFLOW`. It may be
/// null, but then text that holds U+0000 gives `MCPLINE_INVALID_VALUE`, since the copy would look
/// shorter than it is.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_str_copy(
    text: mcpline_str,
    buffer: *mut c_char,
    size: usize,
    length: *mut usize,
) -> mcpline_status {
    attempt(|| {
        copy_terminated(pointer::extent(text.data, text.size), (buffer, size, length), |buffer| {
            Ok(text.read()?.unescape_into(buffer)?.len())
        })
    })
}

/// Has `copy` fill the front of C's buffer from `source`, and adds the NUL.
#[inline(always)]
pub(crate) unsafe fn copy_terminated(
    source: pointer::Extent,
    (buffer, size, length): (*mut c_char, usize, *mut usize),
    copy: impl FnOnce(&mut [u8]) -> Outcome<usize>,
) -> Outcome {
    let length = Out::optional(length)?;
    pointer::separate(&[source, pointer::extent(buffer, size)])?;
    let buffer = pointer::buffer(buffer.cast(), size)?;
    let count = match copy(buffer) {
        Ok(count) if length.is_none() && buffer.get(..count).is_some_and(|it| it.contains(&0)) => {
            return Err(MCPLINE_INVALID_VALUE.into());
        }
        Ok(count) => count,
        Err(failure) => mcpline::Error::from(failure).needed().ok_or(failure)?,
    };
    length.map(|length| length.set::<()>(count));
    *buffer.get_mut(count).ok_or(MCPLINE_OVERFLOW)? = 0;
    Ok(())
}
