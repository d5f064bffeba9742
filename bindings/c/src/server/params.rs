//! A parameter: its declaration in C's table, and the way into its field of C's struct.

use core::ffi::c_char;

use mcpline::foreign::{self, ParamType};
use mcpline::json::{Value, Writer};
use mcpline::server::{Choices, Param, Params};
use mcpline::{Error, Result};

use crate::pointer::{self, checked, shown};

/// The type of a parameter, and of the struct field that gets its argument. The `mcpline_type_*`
/// functions return one.
pub struct mcpline_type {
    pub(super) of: ParamType,
    pub(super) field: FieldKind,
    /// Adds the rules that depend on the type, such as the bounds.
    pub(super) refine: fn(&'static mcpline_param, &mut Param<'_>),
    /// Gives `None` if the field cannot hold the value.
    pub(super) store: fn(&Param<'_>, Value<'_>, &mut [u8]) -> Option<()>,
}

/// How a field is written as JSON. What would link much code comes with its function.
#[derive(Clone, Copy)]
pub(super) enum FieldKind {
    /// There is no field.
    None,
    Bool,
    Integer {
        is_signed: bool,
    },
    Float(fn(&[u8], &mut Writer<'_>)),
    Chars,
    Str,
    Choice,
    Json,
    /// One struct, or an array of them. The function stores it into the struct around it.
    Record(fn(&'static mcpline_param, Value<'_>, &mut [u8]) -> Result),
}

pub(super) const MISDECLARED: Error = Error::failed("a parameter is declared wrongly");

/// In a parameter's `flags`: the argument may be left out or be `null`, and its field is then all
/// zeros.
pub const MCPLINE_OPTIONAL: u16 = 1;
/// The most bytes that the struct of a tool's or a prompt's arguments may have.
pub const MCPLINE_ARGS_MAX: usize = 1024;

/// One parameter of a tool or a prompt. From it the library makes the parameter's schema, checks
/// its argument, and tells the model what was wrong. The macros in `mcpline_macros.h` fill it in.
/// Leave members that you do not need zero.
#[repr(C)]
pub struct mcpline_param {
    /// Its name.
    pub name: *const c_char,
    /// One of the `mcpline_type_*` functions.
    pub type_of: Option<extern "C" fn() -> *const mcpline_type>,
    /// The offset of its field in the struct of arguments.
    pub offset: u16,
    /// The size of that field. Zero means that it has no field, and the handler reads it from
    /// `mcpline_call_arguments`.
    pub size: u16,
    /// The size of the whole struct of arguments.
    pub args_size: u16,
    /// `MCPLINE_OPTIONAL`, or zero.
    pub flags: u16,
    /// The least and the greatest value of an integer or a number, or length of a string in
    /// characters. Two zeros mean no bounds.
    pub range: [i64; 2],
    /// For a number, points to its least and greatest value, in place of `range`.
    pub between: *const f64,
    /// If `items[1]` is not zero, the argument is an array of `items[0]` to `items[1]` such values,
    /// and its field is a `mcpline_json`.
    pub items: [u16; 2],
    /// Tells the model what it is for.
    pub description: *const c_char,
    /// The only strings that are allowed, in an array that ends with a null pointer.
    pub choices: *const *const c_char,
    /// The JSON of the value to use if the argument is left out.
    pub default_json: *const c_char,
    /// A JSON Schema to show clients in place of the generated one. Arguments are not checked
    /// against it.
    pub schema: *const c_char,
    /// Zero, except for `mcpline_type_fixed`, `mcpline_type_ufixed` and `mcpline_type_struct`.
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

/// A table's `params` and `param_count`, which stand together, as something to refer to.
#[repr(C)]
pub(super) struct ParamList(*const mcpline_param, usize);

// SAFETY: the library only reads C's tables, which must not change while it does.
unsafe impl Sync for ParamList {}

impl ParamList {
    /// `entry` has the member `params` at `offset`, and `param_count` follows that.
    pub(super) unsafe fn within<T>(entry: &'static T, offset: usize) -> &'static Self {
        &*core::ptr::from_ref(entry).byte_add(offset).cast()
    }

    pub(super) fn get(&self) -> Option<&'static [mcpline_param]> {
        // SAFETY: the pointer and the count are from a table, which is kept.
        unsafe { pointer::slice(self.0, self.1) }.ok()
    }
}

impl Params for ParamList {
    fn param(&self, index: usize) -> Option<Param<'_>> {
        let mut room = None;
        self.make_param(index, &mut room);
        room
    }

    fn make_param<'a>(&'a self, index: usize, room: &mut Option<Param<'a>>) {
        match self.get().and_then(|params| params.get(index)) {
            Some(entry) => _ = entry.declare(room),
            None => *room = None,
        }
    }
}

impl mcpline_param {
    pub(super) fn of(&self) -> Option<&'static mcpline_type> {
        // SAFETY: the function is one of the `mcpline_type_*`, which return constants.
        self.type_of.and_then(|type_of| unsafe { type_of().as_ref() })
    }

    pub(super) fn is_array(&self) -> bool {
        self.items[1] != 0
    }

    /// Makes the parameter in `room`, a rule at a time, so that the stack holds no copy of it.
    fn declare<'a, 'r>(&'static self, room: &'r mut Option<Param<'a>>) -> &'r Param<'a> {
        let of = self.of();
        let kind = of.map_or(const { ParamType::of(Param::json("")) }, |of| of.of);
        let param = room.insert(kind.declare(shown(self.name)));
        let description = shown(self.description);
        *param = param.description(description);
        let schema = shown(self.schema);
        *param = param.schema(schema);
        if let [least, most @ 1..=u16::MAX] = self.items {
            *param =
                param.items(least.into(), if most == u16::MAX { u32::MAX } else { most.into() });
        }
        if !self.default_json.is_null() {
            let default = shown(self.default_json);
            *param = param.default(default);
        } else if self.flags & MCPLINE_OPTIONAL != 0 {
            *param = param.optional();
        }
        of.inspect(|of| (of.refine)(self, param));
        param
    }

    /// Where its field lies in the struct around it, if it lies within that.
    pub(super) fn place(&self) -> Option<core::ops::Range<usize>> {
        let (start, size) = (usize::from(self.offset), usize::from(self.size));
        (start + size <= self.args_size.into()).then_some(start..start + size)
    }

    /// Puts its member of `object`, which has passed its check, into its field of `args`.
    #[inline(never)]
    pub(super) fn store(&'static self, object: Value<'_>, args: &mut [u8]) -> Result {
        let args = args.get_mut(..self.args_size.into()).unwrap_or_default();
        let (Some(of), Some(field)) = (self.of(), self.place().and_then(|it| args.get_mut(it)))
        else {
            return Err(MISDECLARED);
        };
        let room = &mut None;
        let param = self.declare(room);
        let Some(value) = foreign::argument(param, object).filter(|it| !it.is_null()) else {
            return Ok(());
        };
        let stored = match of.field {
            _ if field.is_empty() => Some(()),
            FieldKind::Record(store) => return store(self, value, args),
            _ if self.is_array() => put(crate::span::mcpline_json::from(value), field),
            _ => (of.store)(param, value, field),
        };
        stored.ok_or_else(|| foreign::unfit(shown(self.name)))
    }
}

/// Writes a value to a field of its size.
pub(super) fn put<T>(value: T, field: &mut [u8]) -> Option<()> {
    // SAFETY: the field has the value's size, and the write needs no alignment.
    (field.len() == size_of::<T>())
        .then(|| unsafe { field.as_mut_ptr().cast::<T>().write_unaligned(value) })
}

/// Reads a field of the size of `T`, for which any bytes must be a value.
pub(super) unsafe fn take<T>(field: &[u8]) -> Option<T> {
    (field.len() == size_of::<T>()).then(|| field.as_ptr().cast::<T>().read_unaligned())
}
