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

fn bound_string(entry: &'static mcpline_param, param: &mut Param<'static>) {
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

/// `true` or `false`, into a `bool` or any integer. This and the functions below it are for a
/// parameter's `type_of`, and return constants.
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

/// An integer, into a signed field, whose size bounds it.
#[unsafe(no_mangle)]
pub extern "C" fn mcpline_type_int() -> *const mcpline_type {
    &SIGNED
}

/// An integer up to `INT64_MAX`, into an unsigned field, whose size bounds it.
#[unsafe(no_mangle)]
pub extern "C" fn mcpline_type_uint() -> *const mcpline_type {
    &UNSIGNED
}

/// A fixed-point number, into a signed field. The parameter's `reserved` gives the most decimals.
/// The field and the `range` count in units of the last: with one decimal, 21.3 is 213. It links no
/// float code.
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

/// `mcpline_type_fixed`, into an unsigned field.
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

/// Any number, into a `float` or a `double`.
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

/// A string, unescaped into an array of `char` and ended with a NUL. The array's size bounds the
/// bytes of its UTF-8, and the schema's description says so.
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

/// A string of any length within the line, as a `mcpline_str` that is valid during the handler.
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

/// One of the parameter's `choices`, as its index, into an enum or any integer.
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

/// Any object, as a `mcpline_json` that is valid during the handler.
#[unsafe(no_mangle)]
pub extern "C" fn mcpline_type_object() -> *const mcpline_type {
    &const { mcpline_type { of: ParamType::of(Param::object("")), ..ANY } }
}

/// Any JSON, as a `mcpline_json` that is valid during the handler. `null` gives no value.
#[unsafe(no_mangle)]
pub extern "C" fn mcpline_type_json() -> *const mcpline_type {
    &ANY
}

/// Text of any length, which goes to the server's stager and has no field. A tool can have one
/// streamed parameter, and tools that share its name must agree on its type.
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

/// Bytes of any length, sent in base64, which go to the server's stager decoded.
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
