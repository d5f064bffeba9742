//! Writes JSON that is valid by construction.

use core::ffi::{c_char, c_void};

use mcpline::json::{Base64, Fixed, ToJson, Writer};
use mcpline::{Error, foreign};

use crate::block::{self, Handle, MCPLINE_WORD, with};
use crate::outgoing::mcpline_outgoing;
use crate::pointer::{self, Extent, Out, extent};
use crate::span::{mcpline_json, mcpline_str};
use crate::status::*;

/// The size of a `mcpline_writer`, in units of eight bytes.
pub const MCPLINE_WRITER_UNITS: usize = 10 + 4 * MCPLINE_WORD;

/// The state block of a writer, which writes one JSON value into a buffer.
#[repr(C)]
pub struct mcpline_writer {
    /// Private.
    pub opaque: [u64; MCPLINE_WRITER_UNITS],
}

pub(crate) struct Writing {
    /// `None` once it is finished.
    json: Option<Writer<'static>>,
    buffer: Extent,
    /// The first argument that was refused.
    refused: Option<Failure>,
}

impl Handle for mcpline_writer {
    type State = Writing;
    const KIND: u8 = 3;
}

/// `source` is the memory that `body` copies from.
pub(crate) unsafe fn write(
    writer: *mut mcpline_writer,
    source: Extent,
    body: impl FnOnce(&mut Writer<'static>) -> Outcome,
) -> mcpline_status {
    with(writer, |writing| {
        let json = writing.json.as_mut().ok_or(MCPLINE_MISUSE)?;
        let outcome = pointer::separate(&[source, writing.buffer]).map_err(Failure::from);
        outcome.and_then(|()| body(json)).inspect_err(|&it| _ = writing.refused.get_or_insert(it))
    })
}

/// Lends one of the core's writers to C for as long as `body` runs.
pub(crate) unsafe fn lend(
    json: &mut Writer<'_>,
    body: impl FnOnce(*mut mcpline_writer) -> mcpline_status,
) -> mcpline::Result {
    let mut block = mcpline_writer { opaque: [0; MCPLINE_WRITER_UNITS] };
    let handle = &raw mut block;
    // The writer is back in its place before its borrow ends. Its buffer is the server's output,
    // which C has no reason to copy from.
    let json = &mut *core::ptr::from_mut(json).cast::<Writer<'static>>();
    let lent = Some(core::mem::replace(json, Writer::new(&mut [])));
    block::occupy(handle, Writing { json: lent, buffer: (0, 0), refused: None })
        .map_err(Failure::from)?;
    let status = body(handle);
    let mut outcome = Err(Error::failed("the writer was ended or started again inside a piece"));
    block::act(handle, |writing| {
        if let Some(lent) = writing.json.take().filter(|_| writing.buffer == (0, 0)) {
            *json = lent;
            outcome = match (status, writing.refused) {
                (_, Some(_)) => Err(Error::failed("a piece's text or JSON is not valid")),
                (MCPLINE_OK, None) => Ok(()),
                _ => Err(Error::failed("a piece could not be written")),
            };
        }
    });
    outcome
}

unsafe fn step(
    writer: *mut mcpline_writer,
    body: impl FnOnce(&mut Writer<'static>),
) -> mcpline_status {
    write(writer, (0, 0), |json| {
        body(json);
        Ok(())
    })
}

unsafe fn value<T: ToJson>(
    writer: *mut mcpline_writer,
    source: Extent,
    read: impl FnOnce() -> Outcome<T>,
) -> mcpline_status {
    write(writer, source, |json| read().map(|value| value.to_json(json)))
}

/// Initialises a writer of one JSON value. `size` is `sizeof *writer`. `buffer` is kept, and must
/// have room for the whole value.
///
/// The `mcpline_write_*` functions copy what they are given, which must not lie in `buffer`. They
/// add commas and escapes themselves. The writer remembers its first error, so you need to check
/// only `mcpline_writer_finish`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_writer_init(
    writer: *mut mcpline_writer,
    size: usize,
    buffer: *mut c_void,
    buffer_size: usize,
) -> mcpline_status {
    attempt(|| {
        let json = Some(Writer::new(block::vacancy_with(writer, size, buffer, buffer_size)?));
        Ok(block::occupy(
            writer,
            Writing { json, buffer: extent(buffer, buffer_size), refused: None },
        )?)
    })
}

/// Ends the writer, and points `json` at the value in its buffer. It returns the writer's first
/// error, if any, and fails if the value is incomplete. On `MCPLINE_OVERFLOW`, `needed` gets the
/// size of buffer that was needed; it may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_writer_finish(
    writer: *mut mcpline_writer,
    json: *mut mcpline_json,
    needed: *mut usize,
) -> mcpline_status {
    with(writer, |writing| {
        let (json, needed) = (Out::new(json)?, Out::optional(needed)?);
        let finished = writing.json.take().ok_or(MCPLINE_MISUSE)?.finish();
        writing.refused.map_or(Ok(()), Err)?;
        if let (Some(needed), Some(size)) = (needed, finished.err().and_then(|it| it.needed())) {
            needed.set::<Failure>(size)?;
        }
        json.set(finished?.as_bytes().into())
    })
}

/// Opens an object. Close it with `mcpline_write_end`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_write_object(writer: *mut mcpline_writer) -> mcpline_status {
    step(writer, |json| _ = json.begin_object())
}

/// Opens an array. Close it with `mcpline_write_end`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_write_array(writer: *mut mcpline_writer) -> mcpline_status {
    step(writer, |json| _ = json.begin_array())
}

/// Opens a string. Add to it with `mcpline_write_part`, and close it with `mcpline_write_end`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_write_string(writer: *mut mcpline_writer) -> mcpline_status {
    step(writer, |json| _ = json.begin_string())
}

/// Adds `text` to the open string. It must not end in the middle of a character.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_write_part(
    writer: *mut mcpline_writer,
    text: mcpline_str,
) -> mcpline_status {
    write(writer, extent(text.data, text.size), |json| text.read().map(|it| _ = json.text(it)))
}

/// Closes the innermost string, object or array.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_write_end(writer: *mut mcpline_writer) -> mcpline_status {
    step(writer, |json| _ = json.end())
}

/// Writes a key. Its value must follow.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_write_key(
    writer: *mut mcpline_writer,
    key: *const c_char,
) -> mcpline_status {
    write(writer, extent(key, 1), |json| Ok(pointer::text(key).map(|it| _ = json.key(it))?))
}

/// Writes `null`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_write_null(writer: *mut mcpline_writer) -> mcpline_status {
    step(writer, |json| _ = json.null())
}

/// Writes `false` for zero, and otherwise `true`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_write_bool(
    writer: *mut mcpline_writer,
    flag: u32,
) -> mcpline_status {
    step(writer, |json| _ = json.value(flag != 0))
}

/// Writes an integer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_write_int(
    writer: *mut mcpline_writer,
    number: i64,
) -> mcpline_status {
    step(writer, |json| _ = json.value(number))
}

/// Writes an integer that is not negative.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_write_uint(
    writer: *mut mcpline_writer,
    number: u64,
) -> mcpline_status {
    step(writer, |json| _ = json.value(number))
}

/// Writes a number. NaN and the infinities are an error. It adds float code to your program.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_write_number(
    writer: *mut mcpline_writer,
    number: f64,
) -> mcpline_status {
    step(writer, |json| _ = json.value(number))
}

/// Writes a `float` with the fewest digits that read back as it: `21.3`, where
/// `mcpline_write_number` would give `21.299999237060547`. NaN and the infinities are an error. It
/// adds float code to your program.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_write_float(
    writer: *mut mcpline_writer,
    number: f32,
) -> mcpline_status {
    step(writer, |json| _ = json.value(number))
}

/// Writes `scaled` with its last `decimals` digits after the point: 2130 with two decimals is
/// `21.30`. It needs no float code.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_write_fixed(
    writer: *mut mcpline_writer,
    scaled: i64,
    decimals: u8,
) -> mcpline_status {
    step(writer, |json| _ = json.value(Fixed::new(scaled, decimals)))
}

/// Writes a string, from text that ends with a NUL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_write_text(
    writer: *mut mcpline_writer,
    text: *const c_char,
) -> mcpline_status {
    value(writer, extent(text, 1), || Ok(pointer::text(text)?))
}

/// Writes a string, from a `mcpline_str`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_write_str(
    writer: *mut mcpline_writer,
    text: mcpline_str,
) -> mcpline_status {
    value(writer, extent(text.data, text.size), || text.read())
}

/// Writes bytes as a string in base64.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_write_base64(
    writer: *mut mcpline_writer,
    bytes: *const c_void,
    size: usize,
) -> mcpline_status {
    value(writer, extent(bytes, size), || Ok(Base64(pointer::slice(bytes.cast(), size)?)))
}

/// Writes any JSON, without its white space.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_write_json(
    writer: *mut mcpline_writer,
    json: mcpline_json,
) -> mcpline_status {
    value(writer, extent(json.data, json.size), || json.read())
}

/// Writes a placeholder for the string that a `mcpline_stream` will supply.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_write_stub(writer: *mut mcpline_writer) -> mcpline_status {
    step(writer, foreign::write_stub)
}

/// Writes a whole JSON-RPC message, with no line feed, as for the body of an HTTP response.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_write_message(
    writer: *mut mcpline_writer,
    message: *const mcpline_outgoing,
) -> mcpline_status {
    write(writer, (0, 0), |json| pointer::checked(message)?.read().write(json))
}
