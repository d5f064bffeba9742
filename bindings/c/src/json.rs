//! Reading JSON. Nothing is coerced, and results borrow from the value that they came from.

use core::ffi::c_char;

use mcpline::foreign;
use mcpline::json::{FromJson, Kind, Number, Object, Str};

use crate::pointer::{self, Out};
use crate::span::{mcpline_json, mcpline_str};
use crate::status::*;

/// The type of a JSON value: one of `MCPLINE_KIND_*`.
pub type mcpline_kind = u32;

/// No value, or text that is not JSON.
pub const MCPLINE_KIND_NONE: mcpline_kind = 0;
/// `null`.
pub const MCPLINE_KIND_NULL: mcpline_kind = 1;
/// `true` or `false`.
pub const MCPLINE_KIND_BOOL: mcpline_kind = 2;
/// A number.
pub const MCPLINE_KIND_NUMBER: mcpline_kind = 3;
/// A string.
pub const MCPLINE_KIND_STRING: mcpline_kind = 4;
/// An array.
pub const MCPLINE_KIND_ARRAY: mcpline_kind = 5;
/// An object.
pub const MCPLINE_KIND_OBJECT: mcpline_kind = 6;
/// The stub of a value that spilled from the line buffer. Reading it gives `MCPLINE_SPILLED`.
pub const MCPLINE_KIND_SPILLED: mcpline_kind = 7;

pub(crate) fn kind_number(kind: Kind) -> mcpline_kind {
    match kind {
        Kind::Null => MCPLINE_KIND_NULL,
        Kind::Bool => MCPLINE_KIND_BOOL,
        Kind::Number => MCPLINE_KIND_NUMBER,
        Kind::String => MCPLINE_KIND_STRING,
        Kind::Array => MCPLINE_KIND_ARRAY,
        Kind::Object => MCPLINE_KIND_OBJECT,
        _ => MCPLINE_KIND_SPILLED,
    }
}

/// A position in an object or an array, for `mcpline_json_next`. It points into that value's text.
#[repr(C)]
pub struct mcpline_iterator {
    /// Private.
    pub rest: mcpline_json,
    /// Private.
    pub is_object: u32,
}

unsafe fn read<'a, T: FromJson<'a>, C>(
    value: mcpline_json,
    result: *mut C,
    convert: impl FnOnce(T) -> C,
) -> mcpline_status {
    attempt(|| Out::new(result)?.set(convert(value.read()?.read()?)))
}

/// Returns the type of `value`, or `MCPLINE_KIND_NONE` if it is no value or not JSON.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_json_kind(value: mcpline_json) -> mcpline_kind {
    value.read().map_or(MCPLINE_KIND_NONE, |value| kind_number(value.kind()))
}

/// Returns the member `key` of `object`, which points into `object`. If the key is repeated, it is
/// the last.
///
/// It returns no value if there is no such member or `object` is not an object. So you can nest
/// calls, and check only the final read, which then gives `MCPLINE_MISSING`. If `object` has
/// spilled, it returns the stub, and the final read gives `MCPLINE_SPILLED`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_json_get(
    object: mcpline_json,
    key: *const c_char,
) -> mcpline_json {
    match (object.read(), pointer::text(key)) {
        (Ok(stub), _) if stub.kind() == Kind::Spilled => object,
        (Ok(value), Ok(key)) => value.read().ok().and_then(|it: Object<'_>| it.get(key)).into(),
        _ => mcpline_json::default(),
    }
}

/// Sets `result` to 1 for `true` and 0 for `false`. Like each function that reads a value, it
/// returns `MCPLINE_MISSING` for no value, and `MCPLINE_WRONG_TYPE` for a value of another type.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_json_bool(
    value: mcpline_json,
    result: *mut u32,
) -> mcpline_status {
    read(value, result, |it: bool| it.into())
}

/// Reads an integer into `result`. `1.0` counts as one; `1.5` and `"1"` do not. It needs no float
/// code.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_json_int(value: mcpline_json, result: *mut i64) -> mcpline_status {
    read(value, result, |it| it)
}

/// Reads an integer that is not negative into `result`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_json_uint(
    value: mcpline_json,
    result: *mut u64,
) -> mcpline_status {
    read(value, result, |it| it)
}

/// Reads any number into `result`, rounded to the nearest `double`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_json_number(
    value: mcpline_json,
    result: *mut f64,
) -> mcpline_status {
    read(value, result, |it| it)
}

/// Reads any number into `result`, rounded to the nearest `float`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_json_float(
    value: mcpline_json,
    result: *mut f32,
) -> mcpline_status {
    read(value, result, |it| it)
}

/// Reads a number into `scaled`, multiplied by ten to the power of `decimals`: `21.3` with two
/// decimals is 2130. It does not round: a number that has more decimals, or that overflows, gives
/// `MCPLINE_INVALID_VALUE`. It needs no float code.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_json_fixed(
    value: mcpline_json,
    decimals: u8,
    scaled: *mut i64,
) -> mcpline_status {
    attempt(|| {
        Out::new(scaled)?.set(value.read()?.read::<Number<'_>>()?.to_fixed(decimals)?.scaled())
    })
}

/// Reads a string. `result` points into `value`, and may still hold escapes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_json_str(
    value: mcpline_json,
    result: *mut mcpline_str,
) -> mcpline_status {
    if !cfg!(feature = "small")
        && let (Ok(result), Ok(json)) =
            (Out::new(result), pointer::slice(value.data.cast(), value.size))
        && let Some((content, has_escapes)) = foreign::usual_string(json)
    {
        _ = result.set::<()>(mcpline_str { is_escaped: has_escapes.into(), ..content.into() });
        return MCPLINE_OK;
    }
    read(value, result, |it: Str<'_>| it.into())
}

/// Sets `iterator` to the start of an object or an array, for `mcpline_json_next`. The text of
/// `value` must stay valid while the iterator is used.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_json_iterate(
    value: mcpline_json,
    iterator: *mut mcpline_iterator,
) -> mcpline_status {
    attempt(|| {
        let (iterator, value) = (Out::new(iterator)?, value.read()?);
        match foreign::bytes(value) {
            [opener @ (b'{' | b'['), inside @ .., _] => iterator
                .set(mcpline_iterator { rest: inside.into(), is_object: (*opener == b'{').into() }),
            _ if value.kind() == Kind::Spilled => Err(MCPLINE_SPILLED.into()),
            _ => Err(MCPLINE_WRONG_TYPE.into()),
        }
    })
}

/// Gets the next member of an object or item of an array, or returns `MCPLINE_MISSING` after the
/// last. `key` and `value` point into the iterated text. `key` may be null, and is empty for an
/// item.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_json_next(
    iterator: *mut mcpline_iterator,
    key: *mut mcpline_str,
    value: *mut mcpline_json,
) -> mcpline_status {
    attempt(|| {
        let (key, value) = (Out::optional(key)?, Out::new(value)?);
        let mcpline_iterator { rest, is_object } = pointer::checked(iterator)?.read();
        let mut rest = pointer::slice(rest.data.cast(), rest.size)?;
        require(!rest.is_empty(), MCPLINE_MISSING)?;
        let name = if is_object == 0 {
            mcpline_str::default()
        } else if let Some(plain) = foreign::take_plain_key(&mut rest) {
            plain.into()
        } else {
            take_key(&mut rest)?
        };
        let found = foreign::next_span(&mut rest).ok_or(MCPLINE_MISSING)?.into();
        (*iterator).rest = rest.into();
        key.map(|key| key.set::<()>(name));
        value.set(found)
    })
}

#[cold]
fn take_key(members: &mut &[u8]) -> Outcome<mcpline_str> {
    let key = foreign::next_span(members).ok_or(MCPLINE_MISSING)?;
    Ok(foreign::value(key)?.read::<Str<'_>>()?.into())
}

/// Decodes a base64 string into `buffer`; three quarters of `value.size` are always enough.
/// `length` gets the number of bytes, even if the result is `MCPLINE_OVERFLOW`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_json_base64(
    value: mcpline_json,
    buffer: *mut core::ffi::c_void,
    size: usize,
    length: *mut usize,
) -> mcpline_status {
    attempt(|| {
        pointer::separate(&[
            pointer::extent(value.data, value.size),
            pointer::extent(buffer, size),
        ])?;
        let (length, mut count) = (Out::new(length)?, 0);
        let mut room = pointer::buffer(buffer.cast(), size)?.iter_mut();
        foreign::decode_base64(value.read()?, &mut |bytes| {
            bytes.iter().zip(&mut room).for_each(|(byte, target)| *target = *byte);
            count += bytes.len();
        })?;
        length.set::<Failure>(count)?;
        Ok(require(count <= size, MCPLINE_OVERFLOW)?)
    })
}
