//! Structured results that C does not write out as text first: from a struct, or piece by piece.

use core::ffi::c_void;

use mcpline::json::{Fixed, Writer, from_fn};
use mcpline::server::Choices;
use mcpline::{Error, Result, foreign};

use super::app::Supplier;
use super::callbacks::mcpline_piece_writer;
use super::entries::mcpline_call;
use super::handler::during;
use super::params::{FieldKind, MCPLINE_OPTIONAL, MISDECLARED, ParamList, mcpline_param, take};
use super::record::{MOST_LEVELS, fields_and_size, mcpline_record};
use crate::pointer::{self, Checked, extent, shown};
use crate::span::{mcpline_json, mcpline_str};
use crate::status::*;
use crate::writer::{self, mcpline_writer};

/// A `char` array is written so many bytes at a time. Escaped, they still fit a buffer of 64.
const TEXT_PIECE: usize = 8;

/// Walks a struct as a row of short pieces of JSON, and writes all of them or just one.
struct Walk<'w, 'j> {
    json: &'w mut Writer<'j>,
    wanted: Option<usize>,
    next: usize,
}

impl<'j> Walk<'_, 'j> {
    /// Passes a piece, and gives the writer if that piece is to be written.
    fn piece(&mut self) -> Option<&mut Writer<'j>> {
        self.next += 1;
        self.wanted.is_none_or(|wanted| wanted == self.next - 1).then_some(self.json)
    }

    /// `levels` is how many structs lie around this one, which bounds the recursion.
    fn object(&mut self, fields: &'static [mcpline_param], value: &[u8], levels: usize) -> Result {
        if levels > MOST_LEVELS {
            return Err(MISDECLARED);
        }
        self.piece().map(Writer::begin_object);
        fields.iter().try_for_each(|field| self.member(field, value, levels))?;
        self.piece().map(Writer::end);
        Ok(())
    }

    fn member(&mut self, entry: &'static mcpline_param, outer: &[u8], levels: usize) -> Result {
        let field = entry.place().and_then(|place| outer.get(place)).ok_or(MISDECLARED)?;
        let kind = match entry.of().ok_or(MISDECLARED)?.field {
            kind @ FieldKind::Record(_) => kind,
            _ if entry.is_array() => FieldKind::Json,
            kind => kind,
        };
        // SAFETY: any bytes are a pointer and a size.
        let has_no_json = || unsafe { take::<mcpline_json>(field) }.is_some_and(|it| it.size == 0);
        let is_left_out = entry.flags & MCPLINE_OPTIONAL != 0 && matches!(kind, FieldKind::Json);
        if field.is_empty() || is_left_out && has_no_json() {
            return Ok(());
        }
        self.piece().map(|json| json.key(shown(entry.name)));
        match kind {
            FieldKind::Record(_) => self.structs(entry, field, outer, levels),
            FieldKind::Chars => self.chars(field),
            _ => self.piece().map_or(Ok(()), |json| put_scalar(json, entry, kind, field)),
        }
    }

    fn structs(
        &mut self,
        entry: &mcpline_param,
        mut field: &[u8],
        outer: &[u8],
        levels: usize,
    ) -> Result {
        let (fields, size) = entry.record().ok_or(MISDECLARED)?;
        let Some(count_place) = entry.count_place() else {
            return self.object(fields, field, levels + 1);
        };
        // SAFETY: any bytes are a `size_t`.
        let count = outer.get(count_place).and_then(|it| unsafe { take::<usize>(it) });
        self.piece().map(Writer::begin_array);
        for _ in 0..count.ok_or(MISDECLARED)? {
            let one;
            (one, field) = field
                .split_at_checked(size)
                .ok_or(Error::failed("a struct's count is larger than its array"))?;
            self.object(fields, one, levels + 1)?;
        }
        self.piece().map(Writer::end);
        Ok(())
    }

    fn chars(&mut self, field: &[u8]) -> Result {
        let length = field.iter().position(|&byte| byte == 0).unwrap_or(field.len());
        let mut text = field
            .get(..length)
            .and_then(foreign::text)
            .ok_or(Error::failed("a struct's text is not UTF-8"))?;
        self.piece().map(Writer::begin_string);
        while let Some((part, rest)) =
            (1..=TEXT_PIECE).rev().find_map(|length| text.split_at_checked(length))
        {
            self.piece().map(|json| json.text(part));
            text = rest;
        }
        self.piece().map(Writer::end);
        Ok(())
    }
}

/// The integer in a field of at most eight bytes. One that is unsigned keeps its bits.
fn integer_in(field: &[u8], is_signed: bool) -> i64 {
    let (mut number, mut bytes) = (None, field.iter());
    while let Some(&byte) =
        if cfg!(target_endian = "big") { bytes.next() } else { bytes.next_back() }
    {
        let high: i64 = number.unwrap_or(if is_signed && byte >= 0x80 { -1 } else { 0 });
        number = Some(high << 8 | i64::from(byte));
    }
    number.unwrap_or(0)
}

fn put_scalar(
    json: &mut Writer<'_>,
    entry: &mcpline_param,
    kind: FieldKind,
    field: &[u8],
) -> Result {
    match kind {
        FieldKind::Bool => _ = json.value(integer_in(field, false) != 0),
        FieldKind::Integer { is_signed } => match integer_in(field, is_signed) {
            number @ ..0 if !is_signed => _ = json.value(number.cast_unsigned()),
            number => _ = json.value(Fixed::new(number, entry.reserved as u8)),
        },
        FieldKind::Float(put) => put(field, json),
        FieldKind::Choice => {
            let choice = entry.choice(integer_in(field, false) as usize);
            json.value(choice.ok_or(Error::failed("a struct's field is none of its choices"))?);
        }
        FieldKind::Str => {
            // SAFETY: any bytes are such a struct, and C vouches for the text that it points to.
            json.value(unsafe { take::<mcpline_str>(field).ok_or(MISDECLARED)?.read() }?);
        }
        _ => {
            // SAFETY: any bytes are such a struct, and C vouches for the JSON that it points to.
            json.value(unsafe { take::<mcpline_json>(field).ok_or(MISDECLARED)?.read() }?);
        }
    }
    Ok(())
}

/// Writes the struct at `value`, or only one piece of it.
unsafe fn put_struct(
    json: &mut Writer<'_>,
    fields: &ParamList,
    value: *const u8,
    wanted: Option<usize>,
) -> Result {
    let (fields, size) = fields_and_size(fields).ok_or(MISDECLARED)?;
    let value = pointer::slice(value, size).map_err(Failure::from)?;
    Walk { json, wanted, next: 0 }.object(fields, value, 0)
}

/// The fields of a record, if it and the struct that it describes can be read.
fn fields_of(record: *const mcpline_record, value: *const c_void) -> Checked<&'static ParamList> {
    mcpline_record::fields_behind(record.cast())
        .filter(|_| !value.is_null())
        .ok_or(MCPLINE_BAD_POINTER)
}

/// Writes the struct at `value` as a JSON object, as `record` describes it. Every field is written,
/// except an optional `mcpline_json` that holds no value.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_write_struct(
    writer: *mut mcpline_writer,
    record: *const mcpline_record,
    value: *const c_void,
) -> mcpline_status {
    writer::write(writer, extent(value, 1), |json| {
        Ok(put_struct(json, fields_of(record, value)?, value.cast(), None)?)
    })
}

/// Sets a tool's structured result, as `mcpline_reply_structured` does, to the struct at `value`,
/// which `record` describes. The struct is read at once, and the output buffer must hold its JSON
/// twice.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_reply_struct(
    call: *mut mcpline_call,
    record: *const mcpline_record,
    value: *const c_void,
) -> mcpline_status {
    during(call, |call, _| {
        let fields = fields_of(record, value)?;
        Ok(call.structured(&from_fn(|json| {
            if let Err(error) = put_struct(json, fields, value.cast(), None) {
                json.fail(error);
            }
        }))?)
    })
}

/// Sets a tool's structured result to the struct at `value`, and streams it through an output
/// buffer of 64 bytes or more. The buffer must also be 14 bytes longer than any one field's name,
/// `mcpline_str` or `mcpline_json`.
///
/// The struct is read after the handler has returned. So it is kept until the reply has been sent,
/// and must not be `args` or a local variable. No other handler runs until then.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_reply_stream_struct(
    call: *mut mcpline_call,
    record: *const mcpline_record,
    value: *const c_void,
) -> mcpline_status {
    during(call, |call, app| {
        let fields = fields_of(record, value)?;
        call.stream_structured(|app, piece, json| match app.supplier {
            Supplier::Struct(fields, value) => put_struct(json, fields, value, Some(piece)),
            _ => Ok(()),
        })?;
        app.supplier = Supplier::Struct(fields, value.cast());
        Ok(())
    })
}

/// Sets a tool's structured result to JSON of any size, which `write` supplies one piece at a time
/// after the handler has returned. `context` is kept until the reply has been sent, and no other
/// handler runs until then.
///
/// The output buffer must be 10 bytes longer than any one piece. `write` is asked for every piece
/// twice, for the text copy and for `structuredContent`, and may be asked for a piece again. So the
/// data that it writes must not change meanwhile.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_reply_stream_structured(
    call: *mut mcpline_call,
    write: mcpline_piece_writer,
    context: *mut c_void,
) -> mcpline_status {
    during(call, |call, app| {
        require(write.is_some(), MCPLINE_BAD_POINTER)?;
        call.stream_structured(|app, piece, json| match app.supplier {
            Supplier::Pieces(Some(write), context) => {
                writer::lend(json, |writer| write(context, piece, writer))
            }
            _ => Ok(()),
        })?;
        app.supplier = Supplier::Pieces(write, context);
        Ok(())
    })
}
