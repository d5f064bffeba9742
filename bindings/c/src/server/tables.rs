//! Lets the engine read C's tables where they lie, so that nothing is copied to RAM.

use core::ffi::c_char;
use core::mem::offset_of;

use mcpline::foreign::{Declaration, Property, Signature, Table};
use mcpline::frame::Pull;
use mcpline::server::Call;
use mcpline::{Error, Result};

use super::app::{App, Rows, Supplier};
use super::entries::*;
use super::handler::{run, run_with_arguments};
use super::params::ParamList;
use super::record::mcpline_record;
use crate::pointer::{self, Checked, shown};

const CHANGED: Error = Error::failed("the table has changed");

/// What a member of an entry declares. The name is there even if it is empty.
fn declared(member: *const c_char, property: Property) -> Declaration<'static> {
    if property == Property::OutputSchema
        && let Some(fields) = mcpline_record::fields_behind(member)
    {
        return Declaration::Params(Signature::Table(fields));
    }
    match (property, shown(member)) {
        (Property::Name | Property::Uri | Property::UriTemplate, text) => Declaration::Text(text),
        (Property::Title | Property::Description | Property::MimeType, text) => {
            Declaration::text(text)
        }
        (_, json) => Declaration::json(json),
    }
}

impl mcpline_tool {
    pub(super) fn params(&'static self) -> &'static ParamList {
        // SAFETY: `param_count` follows `params`.
        unsafe { ParamList::within(self, offset_of!(Self, params)) }
    }
}

impl Table<App> for Rows<mcpline_tool> {
    fn declaration(&self, index: usize, property: Property) -> Declaration<'_> {
        let Some(tool) = self.0.get(index) else { return Declaration::None };
        let member = match property {
            Property::Name => tool.name,
            Property::Title => tool.title,
            Property::Description => tool.description,
            Property::Icons => tool.icons,
            Property::Annotations => tool.annotations,
            Property::Meta => tool.meta,
            Property::OutputSchema => tool.output_schema,
            Property::InputSchema => tool.input_schema,
            Property::Params => return Declaration::Params(Signature::Table(tool.params())),
            _ => return Declaration::None,
        };
        declared(member, property)
    }

    fn run(&self, app: &mut App, call: &mut Call<'_, App>) -> Result {
        let tool = self.0.get(call.index()).ok_or(CHANGED)?;
        run_with_arguments(app, call, tool.handler, tool.params())
    }
}

impl mcpline_resource {
    pub(super) fn contents(&self) -> Checked<&'static [u8]> {
        // SAFETY: the pointer and the size are from a table, which is kept.
        unsafe { pointer::slice(self.contents.cast(), self.size) }
    }
}

impl Table<App> for Rows<mcpline_resource> {
    fn declaration(&self, index: usize, property: Property) -> Declaration<'_> {
        let Some(resource) = self.0.get(index) else { return Declaration::None };
        let is_template = resource.flags & MCPLINE_RESOURCE_TEMPLATE != 0;
        let member = match property {
            Property::Name => resource.name,
            Property::Title => resource.title,
            Property::Description => resource.description,
            Property::Uri if !is_template => resource.uri,
            Property::UriTemplate if is_template => resource.uri,
            Property::MimeType => resource.mime_type,
            Property::Icons => resource.icons,
            Property::Annotations => resource.annotations,
            Property::Meta => resource.meta,
            _ => return Declaration::None,
        };
        declared(member, property)
    }

    fn run(&self, app: &mut App, call: &mut Call<'_, App>) -> Result {
        let resource = self.0.get(call.index()).ok_or(CHANGED)?;
        if resource.handler.is_some() {
            return run(app, call, resource.handler, core::ptr::null());
        }
        // Streamed, the text is validated on its way and not at each look at the table.
        let contents =
            resource.contents().or(Err(Error::failed("the resource has no contents")))?;
        app.supplier = Supplier::Constant(contents);
        let read = |app: &mut App, offset: u64, buffer: &mut [u8]| match app.supplier {
            Supplier::Constant(contents) => {
                Ok(Pull::from_slice(contents.get(offset as usize..).unwrap_or_default(), buffer))
            }
            _ => Ok(Pull::End),
        };
        if resource.flags & MCPLINE_RESOURCE_BLOB == 0 {
            call.stream_text(read)
        } else {
            call.stream_blob("", read)
        }
    }
}

impl mcpline_prompt {
    pub(super) fn params(&'static self) -> &'static ParamList {
        // SAFETY: `param_count` follows `params`.
        unsafe { ParamList::within(self, offset_of!(Self, params)) }
    }
}

impl Table<App> for Rows<mcpline_prompt> {
    fn declaration(&self, index: usize, property: Property) -> Declaration<'_> {
        let Some(prompt) = self.0.get(index) else { return Declaration::None };
        let member = match property {
            Property::Name => prompt.name,
            Property::Title => prompt.title,
            Property::Description => prompt.description,
            Property::Icons => prompt.icons,
            Property::Params => return Declaration::Params(Signature::Table(prompt.params())),
            _ => return Declaration::None,
        };
        declared(member, property)
    }

    fn run(&self, app: &mut App, call: &mut Call<'_, App>) -> Result {
        let prompt = self.0.get(call.index()).ok_or(CHANGED)?;
        run_with_arguments(app, call, prompt.handler, prompt.params())
    }
}
