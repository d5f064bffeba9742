//! Finds the mistakes in a table that only C can make.

use core::ffi::c_char;

use mcpline::Result;
use mcpline::server::Choices;

use super::app::{Rows, mcpline_server};
use super::entries::{MCPLINE_RESOURCE_BLOB, mcpline_prompt, mcpline_resource, mcpline_tool};
use super::params::{FieldKind, MCPLINE_ARGS_MAX, ParamList};
use super::record::{MOST_LEVELS, mcpline_record};
use crate::block::with;
use crate::pointer::{self, Checked, Out, shown};
use crate::span::mcpline_str;
use crate::status::*;

/// Looks for mistakes in the server's tables: a null pointer, text that is not UTF-8, a name used
/// twice, or a bad schema, default or template. It returns `MCPLINE_OK` or the first mistake, and
/// then points `entry` at the name in the faulty entry; `entry` may be null. To save flash, call it
/// only in a test on your PC.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_server_check(
    server: *mut mcpline_server,
    entry: *mut mcpline_str,
) -> mcpline_status {
    fn check_table<T: Entry>(table: &Rows<T>) -> Result<(), (&'static str, Failure)> {
        table
            .0
            .iter()
            .try_for_each(|entry| entry.check().map_err(|failure| (entry.name(), failure)))
    }
    with(server, |server| {
        let (entry, layout) = (Out::optional(entry)?, server.state().layout);
        check_table(&(*layout).tools)
            .and_then(|()| check_table(&(*layout).resources))
            .and_then(|()| check_table(&(*layout).prompts))
            .and_then(|()| (*layout).service.check().map_err(|(name, error)| (name, error.into())))
            .map_err(|(name, failure)| {
                entry.map(|entry| entry.set::<()>(name.into()));
                failure
            })
    })
}

/// `levels` is how many structs lie around these fields.
fn check_params(params: &ParamList, levels: usize) -> Checked<()> {
    require(levels <= MOST_LEVELS, MCPLINE_INVALID_VALUE)?;
    params.get().ok_or(MCPLINE_BAD_POINTER)?.iter().try_for_each(|param| {
        let of = param.of().filter(|_| !param.name.is_null()).ok_or(MCPLINE_BAD_POINTER)?;
        let fits = param.place().is_some() && usize::from(param.args_size) <= MCPLINE_ARGS_MAX;
        require(fits, MCPLINE_OVERFLOW)?;
        let mut choices = (0..).map_while(|index| param.choice(index));
        require(choices.all(|choice| choice != "\u{FFFD}"), MCPLINE_NOT_UTF8)?;
        check_texts(&[param.name, param.description, param.default_json, param.schema])?;
        if let FieldKind::Record(_) = of.field {
            let fields = mcpline_record::fields_behind(param.schema).ok_or(MCPLINE_BAD_POINTER)?;
            check_params(fields, levels + 1)?;
        }
        Ok(())
    })
}

/// An entry of a table, as far as only C can get it wrong.
trait Entry {
    fn name(&self) -> &'static str;
    fn check(&'static self) -> Outcome;
}

fn check_texts(texts: &[*const c_char]) -> Checked<()> {
    // SAFETY: the pointers are from a table, which is kept.
    texts.iter().try_for_each(|&text| unsafe { pointer::text_or_empty(text) }.map(drop))
}

fn check_json(texts: &[*const c_char]) -> Outcome {
    check_texts(texts)?;
    let mut present = texts.iter().filter(|text| !text.is_null());
    Ok(present.try_for_each(|&text| mcpline::json::Value::parse(shown(text)).map(drop))?)
}

impl Entry for mcpline_tool {
    fn name(&self) -> &'static str {
        shown(self.name)
    }

    fn check(&'static self) -> Outcome {
        require(!self.name.is_null() && self.handler.is_some(), MCPLINE_BAD_POINTER)?;
        check_texts(&[self.name, self.description, self.title])?;
        check_json(&[self.input_schema, self.annotations, self.icons, self.meta])?;
        match mcpline_record::fields_behind(self.output_schema) {
            Some(fields) => check_params(fields, 0)?,
            None => check_json(&[self.output_schema])?,
        }
        Ok(check_params(self.params(), 0)?)
    }
}

impl Entry for mcpline_resource {
    fn name(&self) -> &'static str {
        shown(self.uri)
    }

    fn check(&'static self) -> Outcome {
        let has_contents = self.handler.is_some() || !self.contents.is_null();
        require(!self.uri.is_null() && !self.name.is_null() && has_contents, MCPLINE_BAD_POINTER)?;
        check_texts(&[self.uri, self.name, self.mime_type, self.description, self.title])?;
        if self.flags & MCPLINE_RESOURCE_BLOB == 0 {
            pointer::utf8(self.contents()?)?;
        }
        check_json(&[self.annotations, self.icons, self.meta])
    }
}

impl Entry for mcpline_prompt {
    fn name(&self) -> &'static str {
        shown(self.name)
    }

    fn check(&'static self) -> Outcome {
        require(!self.name.is_null() && self.handler.is_some(), MCPLINE_BAD_POINTER)?;
        check_texts(&[self.name, self.description, self.title])?;
        check_json(&[self.icons])?;
        Ok(check_params(self.params(), 0)?)
    }
}
