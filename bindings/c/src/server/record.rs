//! Structs within structs, as arguments.

use core::ffi::c_char;
use core::mem::offset_of;

use mcpline::Result;
use mcpline::foreign::ParamType;
use mcpline::json::{Array, Value};
use mcpline::server::Param;

use super::params::{FieldKind, MISDECLARED, ParamList, mcpline_param, mcpline_type, put};
use super::types::ANY;

/// How many structs deep a declaration may go.
pub(super) const MOST_LEVELS: usize = 4;

/// The first byte of a `mcpline_record`. No JSON text starts with it, so the library can tell a
/// record from a schema that is given as text.
pub const MCPLINE_RECORD_MARK: u8 = 2;

/// Describes a C struct, with one `mcpline_param` for each field. With it the library can make the
/// struct's schema, check and fill it as an argument, and write it as JSON. `MCPLINE_RECORD` fills
/// it in.
#[repr(C)]
pub struct mcpline_record {
    /// `MCPLINE_RECORD_MARK` and a NUL. To use the record, point a parameter's `schema` or a tool's
    /// `output_schema` at this member.
    pub schema: [c_char; 2],
    /// The fields. The `args_size` of each is the size of the struct.
    pub params: *const mcpline_param,
    /// How many `params` there are.
    pub param_count: usize,
}

impl mcpline_record {
    /// The fields of the record that a table's `schema` stands for, unless that is JSON text.
    pub(super) fn fields_behind(schema: *const c_char) -> Option<&'static ParamList> {
        // SAFETY: the pointer is from a table, which is kept. Text has at least its NUL, and only
        // a record starts with the mark.
        unsafe {
            let is_record = schema.cast::<u8>().as_ref() == Some(&MCPLINE_RECORD_MARK);
            let record = schema.cast::<Self>();
            (is_record && record.is_aligned())
                .then(|| ParamList::within(&*record, offset_of!(Self, params)))
        }
    }
}

/// The fields of a struct, and its size.
pub(super) fn fields_and_size(fields: &ParamList) -> Option<(&'static [mcpline_param], usize)> {
    let fields = fields.get()?;
    Some((fields, usize::from(fields.first()?.args_size))).filter(|(_, size)| *size > 0)
}

impl mcpline_param {
    /// For a parameter that is a struct or an array of them, the fields and the size of one.
    pub(super) fn record(&self) -> Option<(&'static [mcpline_param], usize)> {
        fields_and_size(mcpline_record::fields_behind(self.schema)?)
    }

    /// For an array of structs, where its count lies in the struct around it.
    pub(super) fn count_place(&self) -> Option<core::ops::Range<usize>> {
        let start = self.reserved.checked_sub(1)?;
        Some(start..start.checked_add(size_of::<usize>())?)
    }
}

fn refine(entry: &'static mcpline_param, param: &mut Param<'_>) {
    let fields = mcpline_record::fields_behind(entry.schema);
    let (Some(fields), Some((_, size))) = (fields, entry.record()) else { return };
    *param = param.schema("").members_from(fields);
    if entry.count_place().is_some() {
        let capacity = usize::from(entry.size).checked_div(size).unwrap_or(0) as u32;
        let [least, most] = entry.items.map(u32::from);
        *param = param.items(least, if most == 0 { capacity } else { most.min(capacity) });
    }
}

/// This recurses only as deep as the arguments' check has, which is bounded.
fn store(entry: &'static mcpline_param, value: Value<'_>, outer: &mut [u8]) -> Result {
    let (fields, size) = entry.record().ok_or(MISDECLARED)?;
    let mut room = entry.place().and_then(|place| outer.get_mut(place)).ok_or(MISDECLARED)?;
    let mut store_next = |object| {
        let one;
        (one, room) = core::mem::take(&mut room).split_at_mut_checked(size).ok_or(MISDECLARED)?;
        fields.iter().try_for_each(|field| field.store(object, one))
    };
    let Some(count_place) = entry.count_place() else {
        return if entry.is_array() { Err(MISDECLARED) } else { store_next(value) };
    };
    let mut count = 0_usize;
    for object in value.read::<Array<'_>>()?.items() {
        store_next(object)?;
        count += 1;
    }
    outer.get_mut(count_place).and_then(|field| put(count, field)).ok_or(MISDECLARED)
}

/// The parameter type of `MCPLINE_STRUCT`: an object, stored in a struct. The parameter's `schema`
/// must point at the `schema` member of the struct's `mcpline_record`.
///
/// For `MCPLINE_STRUCTS`, it is an array of such objects, stored in an array of structs. The
/// parameter's `reserved` is then one more than the offset of a `size_t` field that gets their
/// count. Both the array's length and the parameter's `items` limit that count.
#[unsafe(no_mangle)]
pub extern "C" fn mcpline_type_struct() -> *const mcpline_type {
    &const {
        mcpline_type {
            of: ParamType::of(Param::object("")),
            field: FieldKind::Record(store),
            refine,
            ..ANY
        }
    }
}
