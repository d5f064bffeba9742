//! A parameter: its declaration in C's table, and the way into its field of C's struct.
//!
//! Each type is reached through a function that the table names, so a program with no `number`
//! parameter links no float code.

use core::ffi::c_char;

use mcpline::foreign::{self, ParamType};
use mcpline::json::{Object, Str, Streamed, Value};
use mcpline::server::{Choices, Param};
use mcpline::{Error, Result};

use super::tables::shown;
use crate::pointer::checked;
use crate::span::{mcpline_json, mcpline_str};

/// The type of a parameter, and of the field that gets its argument.
pub struct mcpline_type {
    of: ParamType,
    bounds: fn(&mcpline_param) -> [i64; 2],
    has_choices: bool,
    /// Gives `None` if the field cannot hold the value.
    store: Store,
}

type Store = fn(&mcpline_param, Value<'_>, &mut [u8]) -> Option<()>;

/// Any JSON, and what the other types have unless they say otherwise.
const ANY: mcpline_type = mcpline_type {
    of: ParamType::of(Param::json("")),
    bounds: |_| [i64::MIN, i64::MAX],
    has_choices: false,
    store: store_json,
};

const INTEGER: mcpline_type =
    mcpline_type { of: ParamType::of(Param::integer("")), store: store_integer, ..ANY };

const STRING: mcpline_type =
    mcpline_type { of: ParamType::of(Param::string("")), has_choices: true, ..ANY };

pub(super) const MISDECLARED: Error = Error::failed("a parameter is declared wrongly");

/// The argument may be left out, or be `null`. Its field is then all zeros.
pub const MCPLINE_OPTIONAL: u16 = 1;
/// The most bytes that the struct of a tool's or a prompt's arguments may have.
pub const MCPLINE_ARGS_MAX: usize = 1024;

/// One parameter of a tool or a prompt. The declaration yields its schema, its check, and the words
/// that tell a model what was wrong. What is not wanted is zero.
#[repr(C)]
pub struct mcpline_param {
    /// Its name.
    pub name: *const c_char,
    /// One of the `mcpline_type_*` functions.
    pub type_of: Option<extern "C" fn() -> *const mcpline_type>,
    /// Where its field lies in the handler's `args`.
    pub offset: u16,
    /// The size of that field. Zero means that there is none: see `mcpline_call_arguments`.
    pub size: u16,
    /// The size of the whole of `args`.
    pub args_size: u16,
    /// `MCPLINE_OPTIONAL`, or zero.
    pub flags: u16,
    /// The least and the most of an integer or a number, or of a string's characters.
    pub range: [i64; 2],
    /// Two numbers that take the place of a number's `range`.
    pub between: *const f64,
    /// If the second is not zero, it is an array of from the first to the second of such values,
    /// and its field is a `mcpline_json`.
    pub items: [u16; 2],
    /// Tells the model what it is for.
    pub description: *const c_char,
    /// The only strings that are allowed, and then a null pointer.
    pub choices: *const *const c_char,
    /// The JSON that stands for an argument that is left out.
    pub default_json: *const c_char,
    /// A JSON Schema to show in place of the one that the declaration yields.
    pub schema: *const c_char,
    /// For later versions.
    pub reserved: usize,
}

// SAFETY: the library only reads C's tables, which must not change while it does.
unsafe impl Sync for mcpline_param {}

impl Choices for mcpline_param {
    fn choice(&self, index: usize) -> Option<&str> {
        let choices = checked(self.choices).ok()?;
        // SAFETY: the array ends with a null pointer, and no entry after that is read.
        let mut present =
            (0..).map(|at| unsafe { choices.add(at).read() }).take_while(|it| !it.is_null());
        present.nth(index).map(shown)
    }
}

impl mcpline_param {
    pub(super) fn of(&self) -> Option<&'static mcpline_type> {
        // SAFETY: the function is one of those below, which return constants.
        self.type_of.and_then(|type_of| unsafe { type_of().as_ref() })
    }

    pub(super) fn declaration(&'static self) -> Param<'static> {
        let of = self.of().unwrap_or(&ANY);
        let mut param = of.of.declare((of.bounds)(self));
        if of.has_choices {
            param = param.choices_from(self);
        }
        if let [least, most @ 1..=u16::MAX] = self.items {
            param =
                param.items(least.into(), if most == u16::MAX { u32::MAX } else { most.into() });
        }
        if !self.default_json.is_null() {
            param = param.default(shown(self.default_json));
        } else if self.flags & MCPLINE_OPTIONAL != 0 {
            param = param.optional();
        }
        param
            .named(shown(self.name))
            .description(shown(self.description))
            .schema(shown(self.schema))
    }

    /// Puts the argument, which has passed its check, into its field.
    pub(super) fn store(&self, arguments: Object<'_>, args: &mut [u8]) -> Result {
        let start = usize::from(self.offset);
        let field = args
            .get_mut(..self.args_size.into())
            .and_then(|args| args.get_mut(start..start + usize::from(self.size)));
        let (Some(of), Some(field)) = (self.of(), field) else { return Err(MISDECLARED) };
        let store = if self.items[1] == 0 { of.store } else { store_json };
        match self.argument(arguments, of).filter(|value| !field.is_empty() && !value.is_null()) {
            Some(value) if store(self, value, field).is_none() => {
                Err(foreign::unfit(shown(self.name)))
            }
            _ => Ok(()),
        }
    }

    /// The argument, or else the default.
    #[inline(never)]
    fn argument<'a>(&self, arguments: Object<'a>, of: &mcpline_type) -> Option<Value<'a>> {
        let takes_null = of.of.takes_null() && self.items[1] == 0;
        let given = arguments.get(shown(self.name)).filter(|value| takes_null || !value.is_null());
        given.or_else(|| Value::parse(shown(self.default_json)).ok())
    }

    /// The declared range, within what the field can hold.
    fn range_within(&self, [least, most]: [i64; 2]) -> [i64; 2] {
        match self.range {
            [0, 0] => [least, most],
            [low, high] => [low.max(least), high.min(most)],
        }
    }

    /// How many of an `i64`'s bits an integer's field lacks.
    fn missing_bits(&self) -> u32 {
        if self.items[1] == 0 { 64_u32.wrapping_sub(8 * u32::from(self.size)) % 64 } else { 0 }
    }

    fn length_within(&self, longest: u32) -> [i64; 2] {
        let [least, most] = self.range_within([0, longest.into()]);
        foreign::bounds(&Param::string("").length(least as u32, most as u32))
    }
}

fn put<T>(value: T, field: &mut [u8]) -> Option<()> {
    // SAFETY: the field has the value's size, and the write needs no alignment.
    (field.len() == size_of::<T>())
        .then(|| unsafe { field.as_mut_ptr().cast::<T>().write_unaligned(value) })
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

fn store_integer(_: &mcpline_param, value: Value<'_>, field: &mut [u8]) -> Option<()> {
    put_integer(foreign::integer(value)?, field)
}

fn store_json(_: &mcpline_param, value: Value<'_>, field: &mut [u8]) -> Option<()> {
    put(mcpline_json::from(value), field)
}

/// `true` or `false`, into a `bool` or any integer. This and the functions below it are for a
/// parameter's `type_of`, and return constants.
#[unsafe(no_mangle)]
pub extern "C" fn mcpline_type_bool() -> *const mcpline_type {
    &const {
        mcpline_type {
            of: ParamType::of(Param::boolean("")),
            store: |_, value, field| put_integer(foreign::is_true(value).into(), field),
            ..ANY
        }
    }
}

/// An integer, into a signed field, whose size bounds it.
#[unsafe(no_mangle)]
pub extern "C" fn mcpline_type_int() -> *const mcpline_type {
    &const {
        mcpline_type {
            bounds: |param| {
                let most = i64::MAX >> param.missing_bits();
                param.range_within([!most, most])
            },
            ..INTEGER
        }
    }
}

/// An integer up to `INT64_MAX`, into an unsigned field, whose size bounds it.
#[unsafe(no_mangle)]
pub extern "C" fn mcpline_type_uint() -> *const mcpline_type {
    &const {
        mcpline_type {
            bounds: |param| {
                param.range_within([0, i64::MAX >> param.missing_bits().saturating_sub(1)])
            },
            ..INTEGER
        }
    }
}

/// Any number, into a `float` or a `double`.
#[unsafe(no_mangle)]
pub extern "C" fn mcpline_type_number() -> *const mcpline_type {
    &const {
        mcpline_type {
            of: ParamType::of(Param::number("")),
            bounds: |param| {
                foreign::bounds(&match (checked(param.between.cast::<[f64; 2]>()), param.range) {
                    (Ok(bounds), _) => {
                        // SAFETY: `between` is not null, so it points to two numbers.
                        let [least, most] = unsafe { bounds.read() };
                        Param::number("").between(least, most)
                    }
                    (_, [0, 0]) => Param::number(""),
                    (_, [least, most]) => Param::number("").range(least, most),
                })
            },
            store: |_, value, field| match field.len() {
                4 => put(value.read::<f32>().ok()?, field),
                _ => put(value.read::<f64>().ok()?, field),
            },
            ..ANY
        }
    }
}

/// A string, unescaped into an array of `char` and ended with a NUL. The array's size bounds it.
#[unsafe(no_mangle)]
pub extern "C" fn mcpline_type_string() -> *const mcpline_type {
    &const {
        mcpline_type {
            bounds: |param| {
                let room = if param.items[1] == 0 { u32::from(param.size) } else { 0 };
                param.length_within(room.wrapping_sub(1))
            },
            store: |_, value, field| {
                let text = value.read::<Str<'_>>().ok()?;
                let copy = text.unescape_into(field.split_last_mut()?.1).ok()?;
                copy.bytes().all(|byte| byte != 0).then_some(())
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
            bounds: |param| param.length_within(u32::MAX),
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
            store: |param, value, field| {
                let text = value.read::<Str<'_>>().ok()?;
                let index =
                    (0..).map_while(|index| param.choice(index)).position(|it| text == it)?;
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
    &const { mcpline_type { of: ParamType::of(Param::streamed("", Streamed::Text)), ..ANY } }
}

/// Bytes of any length, sent in base64, which go to the server's stager decoded.
#[unsafe(no_mangle)]
pub extern "C" fn mcpline_type_streamed_bytes() -> *const mcpline_type {
    &const { mcpline_type { of: ParamType::of(Param::streamed("", Streamed::Base64)), ..ANY } }
}
