//! A parameter: its declaration in C's table, and the way into its field of C's struct.
//!
//! Each type is reached through a function that the table names, so a program with no `number`
//! parameter links no float code.

use core::ffi::c_char;

use mcpline::json::{Number, Str, Streamed, Value};
use mcpline::server::{Call, Choices, Param};
use mcpline::{Error, Result, foreign};

use super::App;
use super::tables::shown;
use crate::pointer::checked;
use crate::span::{mcpline_json, mcpline_str};

/// The type of a parameter, and of the field that gets its argument.
pub struct mcpline_type {
    declare: fn(&'static mcpline_param, &'static str) -> Param<'static>,
    /// Gives `None` if the field cannot hold the value.
    store: Store,
}

type Store = fn(&mcpline_param, Value<'_>, &mut [u8]) -> Option<()>;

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
        let name = shown(self.name);
        let mut param = self.of().map_or(Param::json(name), |of| (of.declare)(self, name));
        param = param.description(shown(self.description)).schema(shown(self.schema));
        if let [least, most @ 1..=u16::MAX] = self.items {
            param =
                param.items(least.into(), if most == u16::MAX { u32::MAX } else { most.into() });
        }
        if !self.default_json.is_null() {
            param.default(shown(self.default_json))
        } else if self.flags & MCPLINE_OPTIONAL != 0 {
            param.optional()
        } else {
            param
        }
    }

    /// Puts the argument, which has passed its check, into its field.
    #[inline(never)]
    pub(super) fn store(&'static self, call: &Call<'_, App>, args: &mut [u8]) -> Result {
        let (name, start) = (shown(self.name), usize::from(self.offset));
        let (Some(of), Some(field)) =
            (self.of(), args.get_mut(start..start + usize::from(self.size)))
        else {
            return Err(Error::failed("a parameter is declared wrongly"));
        };
        let value = foreign::resolve(&self.declaration(), call.arguments().get(name));
        let Some(value) = value.filter(|value| !field.is_empty() && !value.is_null()) else {
            return Ok(());
        };
        let store = if self.items[1] == 0 { of.store } else { store_json };
        store(self, value, field).ok_or(foreign::unfit(name))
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

    fn string(&'static self, name: &'static str, longest: u32) -> Param<'static> {
        let [least, most] = self.range_within([0, longest.into()]);
        Param::string(name).length(least as u32, most as u32).choices_from(self)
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
    put_integer(value.read::<Number<'_>>().ok()?.as_i64()?, field)
}

fn store_json(_: &mcpline_param, value: Value<'_>, field: &mut [u8]) -> Option<()> {
    put(mcpline_json::from(value), field)
}

fn integer(param: &mcpline_param, name: &'static str, limits: [i64; 2]) -> Param<'static> {
    let [least, most] = param.range_within(limits);
    foreign::integer(name, least, most)
}

/// `true` or `false`, into a `bool` or any integer. This and the functions below it are for a
/// parameter's `type_of`, and return constants.
#[unsafe(no_mangle)]
pub extern "C" fn mcpline_type_bool() -> *const mcpline_type {
    &mcpline_type {
        declare: |_, name| Param::boolean(name),
        store: |_, value, field| put_integer(value.read::<bool>().ok()?.into(), field),
    }
}

/// An integer, into a signed field, whose size bounds it.
#[unsafe(no_mangle)]
pub extern "C" fn mcpline_type_int() -> *const mcpline_type {
    &mcpline_type {
        declare: |param, name| {
            let most = i64::MAX >> param.missing_bits();
            integer(param, name, [!most, most])
        },
        store: store_integer,
    }
}

/// An integer up to `INT64_MAX`, into an unsigned field, whose size bounds it.
#[unsafe(no_mangle)]
pub extern "C" fn mcpline_type_uint() -> *const mcpline_type {
    &mcpline_type {
        declare: |param, name| {
            integer(param, name, [0, i64::MAX >> param.missing_bits().saturating_sub(1)])
        },
        store: store_integer,
    }
}

/// Any number, into a `float` or a `double`.
#[unsafe(no_mangle)]
pub extern "C" fn mcpline_type_number() -> *const mcpline_type {
    &mcpline_type {
        declare: |param, name| match (checked(param.between.cast::<[f64; 2]>()), param.range) {
            (Ok(bounds), _) => {
                // SAFETY: `between` is not null, so it points to two numbers.
                let [least, most] = unsafe { bounds.read() };
                Param::number(name).between(least, most)
            }
            (_, [0, 0]) => Param::number(name),
            (_, [least, most]) => Param::number(name).range(least, most),
        },
        store: |_, value, field| match field.len() {
            4 => put(value.read::<f32>().ok()?, field),
            _ => put(value.read::<f64>().ok()?, field),
        },
    }
}

/// A string, unescaped into an array of `char` and ended with a NUL. The array's size bounds it.
#[unsafe(no_mangle)]
pub extern "C" fn mcpline_type_string() -> *const mcpline_type {
    &mcpline_type {
        declare: |param, name| {
            let room = if param.items[1] == 0 { u32::from(param.size) } else { 0 };
            param.string(name, room.wrapping_sub(1))
        },
        store: |_, value, field| {
            let text = value.read::<Str<'_>>().ok()?;
            let copy = text.unescape_into(field.split_last_mut()?.1).ok()?;
            copy.bytes().all(|byte| byte != 0).then_some(())
        },
    }
}

/// A string of any length within the line, as a `mcpline_str` that is valid during the handler.
#[unsafe(no_mangle)]
pub extern "C" fn mcpline_type_str() -> *const mcpline_type {
    &mcpline_type {
        declare: |param, name| param.string(name, u32::MAX),
        store: |_, value, field| put(mcpline_str::from(value.read::<Str<'_>>().ok()?), field),
    }
}

/// One of the parameter's `choices`, as its index, into an enum or any integer.
#[unsafe(no_mangle)]
pub extern "C" fn mcpline_type_choice() -> *const mcpline_type {
    &mcpline_type {
        declare: |param, name| Param::string(name).choices_from(param),
        store: |param, value, field| {
            let text = value.read::<Str<'_>>().ok()?;
            let index = (0..).map_while(|index| param.choice(index)).position(|it| text == it)?;
            (field.len() > 1 || index < 256).then(|| put_integer(index as i64, field))?
        },
    }
}

/// Any object, as a `mcpline_json` that is valid during the handler.
#[unsafe(no_mangle)]
pub extern "C" fn mcpline_type_object() -> *const mcpline_type {
    &mcpline_type { declare: |_, name| Param::object(name), store: store_json }
}

/// Any JSON, as a `mcpline_json` that is valid during the handler. `null` gives no value.
#[unsafe(no_mangle)]
pub extern "C" fn mcpline_type_json() -> *const mcpline_type {
    &mcpline_type { declare: |_, name| Param::json(name), store: store_json }
}

/// Text of any length, which goes to the server's stager and has no field. A tool can have one
/// streamed parameter, and tools that share its name must agree on its type.
#[unsafe(no_mangle)]
pub extern "C" fn mcpline_type_streamed_text() -> *const mcpline_type {
    &mcpline_type { declare: |_, name| Param::streamed(name, Streamed::Text), store: store_json }
}

/// Bytes of any length, sent in base64, which go to the server's stager decoded.
#[unsafe(no_mangle)]
pub extern "C" fn mcpline_type_streamed_bytes() -> *const mcpline_type {
    &mcpline_type { declare: |_, name| Param::streamed(name, Streamed::Base64), store: store_json }
}
