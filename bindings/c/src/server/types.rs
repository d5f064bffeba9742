//! The types that a parameter can have.
//!
//! Each is reached through a function that C's table names, so a program with no `number`
//! parameter links no float code.

use mcpline::foreign::{self, ParamType};
use mcpline::json::{Streamed, Value};
use mcpline::server::Param;

use super::params::{FieldKind, mcpline_param, mcpline_type, put, take};
use crate::pointer::checked;
use crate::span::{mcpline_json, mcpline_str};

/// Any JSON, and what the other types have unless they say otherwise.
pub(super) const ANY: mcpline_type = mcpline_type {
    of: ParamType::of(Param::json("")),
    field: FieldKind::Json,
    refine: |_, _| {},
    store: |_, value, field| put(mcpline_json::from(value), field),
};

const SIGNED: mcpline_type = mcpline_type {
    of: ParamType::of(Param::integer("")),
    field: FieldKind::Integer { is_signed: true },
    refine: bound_signed,
    store: |_, value, field| put_integer(foreign::integer(value)?, field),
};

const UNSIGNED: mcpline_type = mcpline_type {
    field: FieldKind::Integer { is_signed: false },
    refine: bound_unsigned,
    ..SIGNED
};

const STRING: mcpline_type = mcpline_type { of: ParamType::of(Param::string("")), ..ANY };

/// The declared range, within what the field can hold.
fn range_within(entry: &mcpline_param, [least, most]: [i64; 2]) -> [i64; 2] {
    match entry.range {
        [0, 0] => [least, most],
        [low, high] => [low.max(least), high.min(most)],
    }
}

/// How many of an `i64`'s bits an integer's field lacks.
fn missing_bits(entry: &mcpline_param) -> u32 {
    if entry.is_array() { 0 } else { 64_u32.wrapping_sub(8 * u32::from(entry.size)) % 64 }
}

fn bound_signed(entry: &mcpline_param, param: &mut Param<'_>) {
    let most = i64::MAX >> missing_bits(entry);
    foreign::set_range(param, range_within(entry, [!most, most]));
}

fn bound_unsigned(entry: &mcpline_param, param: &mut Param<'_>) {
    let most = i64::MAX >> missing_bits(entry).saturating_sub(1);
    foreign::set_range(param, range_within(entry, [0, most]));
}

fn bound_string(entry: &'static mcpline_param, param: &mut Param<'_>) {
    let [least, most] = range_within(entry, [0, u32::MAX.into()]);
    *param = param.length(least as u32, most as u32).choices_from(entry);
}

/// The check has made sure that the field can hold the number.
fn put_integer(number: i64, field: &mut [u8]) -> Option<()> {
    let bytes = number.to_le_bytes();
    let low = bytes.get(..field.len())?;
    field.iter_mut().zip(low).for_each(|(target, byte)| *target = *byte);
    if cfg!(target_endian = "big") {
        field.reverse();
    }
    Some(())
}

fn store_fixed(param: &Param<'_>, value: Value<'_>, field: &mut [u8]) -> Option<()> {
    put_integer(foreign::scaled(param, value)?, field)
}

/// The parameter type of `MCPLINE_BOOL`: `true` or `false`, stored in a `bool` or any integer.
///
/// Each `mcpline_type_*` function is a value for a parameter's `type_of`, and returns a constant.
/// You need them only to fill in a `mcpline_param` without the macros.
#[unsafe(no_mangle)]
pub extern "C" fn mcpline_type_bool() -> *const mcpline_type {
    &const {
        mcpline_type {
            of: ParamType::of(Param::boolean("")),
            field: FieldKind::Bool,
            store: |_, value, field| put_integer(foreign::is_true(value).into(), field),
            ..ANY
        }
    }
}

/// The parameter type of `MCPLINE_INT`: an integer, stored in a signed field. A value that the
/// field cannot hold is refused.
#[unsafe(no_mangle)]
pub extern "C" fn mcpline_type_int() -> *const mcpline_type {
    &SIGNED
}

/// The parameter type of `MCPLINE_UINT`: an integer up to `INT64_MAX`, stored in an unsigned field.
/// A value that the field cannot hold is refused.
#[unsafe(no_mangle)]
pub extern "C" fn mcpline_type_uint() -> *const mcpline_type {
    &UNSIGNED
}

/// The parameter type of `MCPLINE_FIXED`: a number, stored in a signed integer field without float
/// code. The parameter's `reserved` is the most decimals that it may have. The field and the
/// `range` count in units of the last decimal: with one decimal, 21.3 is 213.
#[unsafe(no_mangle)]
pub extern "C" fn mcpline_type_fixed() -> *const mcpline_type {
    &const {
        mcpline_type {
            of: ParamType::of(Param::fixed("", 0)),
            refine: |entry, param| {
                bound_signed(entry, param);
                foreign::set_decimals(param, entry.reserved as u8);
            },
            store: store_fixed,
            ..SIGNED
        }
    }
}

/// The parameter type of `MCPLINE_UFIXED`: as `mcpline_type_fixed`, but stored in an unsigned
/// field.
#[unsafe(no_mangle)]
pub extern "C" fn mcpline_type_ufixed() -> *const mcpline_type {
    &const {
        mcpline_type {
            of: ParamType::of(Param::fixed("", 0)),
            refine: |entry, param| {
                bound_unsigned(entry, param);
                foreign::set_decimals(param, entry.reserved as u8);
            },
            store: store_fixed,
            ..UNSIGNED
        }
    }
}

/// The parameter type of `MCPLINE_NUMBER`: any number, stored in a `float` or a `double`.
#[unsafe(no_mangle)]
pub extern "C" fn mcpline_type_number() -> *const mcpline_type {
    &const {
        mcpline_type {
            of: ParamType::of(Param::number("")),
            // SAFETY: any bytes are a float.
            field: FieldKind::Float(|field, json| match unsafe { take::<f32>(field) } {
                Some(number) => _ = json.value(number),
                // SAFETY: any bytes are a double.
                None => _ = json.value(unsafe { take::<f64>(field) }.unwrap_or(f64::NAN)),
            }),
            refine: |entry, param| {
                let [least, most] = match (checked(entry.between.cast::<[f64; 2]>()), entry.range) {
                    // SAFETY: `between` is not null, so it points to two numbers.
                    (Ok(bounds), _) => unsafe { bounds.read() },
                    (_, [0, 0]) => return,
                    (_, [least, most]) => [least as f64, most as f64],
                };
                *param = param.between(least, most);
            },
            store: |_, value, field| match field.len() {
                4 => put(value.read::<f32>().ok()?, field),
                _ => put(value.read::<f64>().ok()?, field),
            },
        }
    }
}

/// The parameter type of `MCPLINE_STRING`: a string, copied to an array of `char`, unescaped and
/// with a NUL. A string whose UTF-8 does not fit is refused, and the schema's description gives
/// that limit.
#[unsafe(no_mangle)]
pub extern "C" fn mcpline_type_string() -> *const mcpline_type {
    &const {
        mcpline_type {
            field: FieldKind::Chars,
            refine: |entry, param| {
                bound_string(entry, param);
                if let Some(room) = entry.size.checked_sub(1).filter(|_| !entry.is_array()) {
                    *param = param.within_bytes(room);
                }
            },
            store: |_, value, field| {
                let copy = foreign::string(value)?.unescape_into(field.split_last_mut()?.1).ok()?;
                let length = copy.bytes().all(|byte| byte != 0).then_some(copy.len())?;
                // Unescaping may have written past the text.
                field.get_mut(length..)?.fill(0);
                Some(())
            },
            ..STRING
        }
    }
}

/// The parameter type of `MCPLINE_STR`: a string, as a `mcpline_str` that points into the request
/// and is valid until the handler returns.
#[unsafe(no_mangle)]
pub extern "C" fn mcpline_type_str() -> *const mcpline_type {
    &const {
        mcpline_type {
            field: FieldKind::Str,
            refine: bound_string,
            store: |_, value, field| put(mcpline_str::from(foreign::string(value)?), field),
            ..STRING
        }
    }
}

/// The parameter type of `MCPLINE_CHOICE`: one of the parameter's `choices`, whose index is stored
/// in an enum or any integer.
#[unsafe(no_mangle)]
pub extern "C" fn mcpline_type_choice() -> *const mcpline_type {
    &const {
        mcpline_type {
            field: FieldKind::Choice,
            refine: |entry, param| *param = param.choices_from(entry),
            store: |param, value, field| {
                let index = foreign::choice(param, value)?;
                (field.len() > 1 || index < 256).then(|| put_integer(index as i64, field))?
            },
            ..STRING
        }
    }
}

/// The parameter type of `MCPLINE_OBJECT`: any object, as a `mcpline_json` that is valid until the
/// handler returns.
#[unsafe(no_mangle)]
pub extern "C" fn mcpline_type_object() -> *const mcpline_type {
    &const { mcpline_type { of: ParamType::of(Param::object("")), ..ANY } }
}

/// The parameter type of `MCPLINE_JSON`: any JSON, as a `mcpline_json` that is valid until the
/// handler returns. `null` gives no value.
#[unsafe(no_mangle)]
pub extern "C" fn mcpline_type_json() -> *const mcpline_type {
    &ANY
}

/// The parameter type of `MCPLINE_STREAMED_TEXT`: text of any length, which goes to the server's
/// `mcpline_stager` and has no field. A tool can have one streamed parameter. The argument may
/// arrive before the tool's name, so streamed parameters of the same name must have the same type
/// in every tool.
#[unsafe(no_mangle)]
pub extern "C" fn mcpline_type_streamed_text() -> *const mcpline_type {
    &const {
        mcpline_type {
            of: ParamType::of(Param::streamed("", Streamed::Text)),
            field: FieldKind::None,
            ..ANY
        }
    }
}

/// The parameter type of `MCPLINE_STREAMED_BYTES`: as `mcpline_type_streamed_text`, but the client
/// sends base64, and the stager gets the decoded bytes.
#[unsafe(no_mangle)]
pub extern "C" fn mcpline_type_streamed_bytes() -> *const mcpline_type {
    &const {
        mcpline_type {
            of: ParamType::of(Param::streamed("", Streamed::Base64)),
            field: FieldKind::None,
            ..ANY
        }
    }
}
