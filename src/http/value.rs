//! Carries any text in a header: as it is where that is safe, and otherwise in base64.

use crate::bytes::Clamped;
use crate::error::{Error, Result, error};
use crate::json::unescape::lone_surrogate;
use crate::json::{Str, Writer, base64};
use crate::scan;

const OPENING: &[u8] = b"=?base64?";
const CLOSING: &[u8] = b"?=";

/// Writes `text` to the front of `buffer` as the value of an `Mcp-Name` or `Mcp-Param-*` header.
/// The value is always printable ASCII.
///
/// ```
/// let mut buffer = [0; 32];
/// assert_eq!(mcpline::http::encode_value("us-west1", &mut buffer)?, "us-west1");
/// assert_eq!(mcpline::http::encode_value("a\r\nb", &mut buffer)?, "=?base64?YQ0KYg==?=");
/// # Ok::<(), mcpline::Error>(())
/// ```
pub fn encode_value<'b, 't>(text: impl Into<Str<'t>>, buffer: &'b mut [u8]) -> Result<&'b str> {
    let mut output = Writer::new(buffer);
    put_value(&mut output, text.into());
    output.into_text()
}

/// Writes the text that the value of an `Mcp-Name` or `Mcp-Param-*` header carries to the front
/// of `buffer`. A buffer as long as the value is enough.
pub fn decode_value<'b>(value: &[u8], buffer: &'b mut [u8]) -> Result<&'b str> {
    let mut length = 0;
    decode(value.trim_ascii(), &mut |byte| {
        buffer.after_mut(length).fill_from(&[byte]);
        length += 1;
    })?;
    let bytes = buffer.get(..length).ok_or(Error::overflow(length))?;
    scan::text(bytes).ok_or(error!(InvalidValue, "the header's value is not UTF-8"))
}

pub(super) fn put_value(output: &mut Writer<'_>, text: Str<'_>) {
    if text.chars().any(|character| character.is_err()) {
        return output.fail(lone_surrogate());
    }
    if is_safe(text) {
        return bytes(text).for_each(|byte| output.put(&[byte]));
    }
    output.put(OPENING);
    let mut group = heapless::Vec::<u8, 3, u8>::new();
    for byte in bytes(text) {
        _ = group.push(byte);
        if group.is_full() {
            output.put_base64(&core::mem::take(&mut group));
        }
    }
    output.put_base64(&group);
    output.put(CLOSING);
}

/// Whether `text` survives as a header's value, and cannot be taken for the base64 form.
pub(super) fn is_safe(text: Str<'_>) -> bool {
    let ending = bytes(text).fold([0; 2], |[_, before], byte| [before, byte]);
    let looks_encoded = bytes(text).take(OPENING.len()).eq(OPENING.iter().copied());
    bytes(text).all(|byte| matches!(byte, b' '..=b'~'))
        && bytes(text).next() != Some(b' ')
        && !ending.ends_with(b" ")
        && !(looks_encoded && ending == CLOSING)
}

/// Whether a header's value is `text`, in either form.
pub(super) fn carries(value: &[u8], text: Str<'_>) -> bool {
    let (mut expected, mut is_equal) = (bytes(text), true);
    let is_valid = decode(value, &mut |byte| is_equal &= expected.next() == Some(byte)).is_ok();
    is_valid && is_equal && expected.next().is_none() && text.chars().all(|it| it.is_ok())
}

/// Whether the value of a header that has no base64 form is `text`.
pub(super) fn spells(value: &[u8], text: Str<'_>) -> bool {
    value.is_ascii() && scan::text(value).is_some_and(|value| text == value)
}

fn decode(value: &[u8], emit: &mut dyn FnMut(u8)) -> Result {
    if !value.iter().all(|byte| matches!(byte, b' '..=b'~' | b'\t')) {
        return Err(error!(InvalidValue, "the header's value is not printable ASCII"));
    }
    let Some(symbols) = value.strip_prefix(OPENING).and_then(|it| it.strip_suffix(CLOSING)) else {
        value.iter().for_each(|&byte| emit(byte));
        return Ok(());
    };
    if symbols.len() % 4 != 0 {
        return Err(base64::invalid());
    }
    let mut decoder = base64::Decoder::default();
    for &symbol in symbols {
        decoder.push(symbol)?.into_iter().for_each(&mut *emit);
    }
    decoder.finish()
}

/// The UTF-8 of `text`, less any lone surrogates.
pub(super) fn bytes(text: Str<'_>) -> impl Iterator<Item = u8> {
    text.chars().flatten().flat_map(|character| {
        let mut buffer = [0; 4];
        let length = character.encode_utf8(&mut buffer).len();
        buffer.into_iter().take(length)
    })
}
