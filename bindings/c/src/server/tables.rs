//! C's tables of tools, resources and prompts, read where they lie: nothing is copied to RAM.

use core::ffi::{c_char, c_void};

use mcpline::frame::Pull;
use mcpline::json::{Raw, ToJson, Writer};
use mcpline::server::{Call, Catalog, Param, Params, Prompt, Resource, Tool};
use mcpline::{Error, Result};

use super::App;
use super::call::{mcpline_handler, run, run_with_arguments};
use super::params::mcpline_param;
use crate::pointer::{self, Checked};
use crate::status::*;

/// One tool. What is not wanted is zero; JSON is given as text.
#[repr(C)]
pub struct mcpline_tool {
    /// Its name.
    pub name: *const c_char,
    /// Tells the model what it does.
    pub description: *const c_char,
    /// Runs once every argument has passed its check.
    pub handler: mcpline_handler,
    /// They give the `inputSchema`. Arguments that are not declared are passed over.
    pub params: *const mcpline_param,
    /// How many `params` there are.
    pub param_count: usize,
    /// A name for people.
    pub title: *const c_char,
    /// A schema to show in place of the parameters'. What it asks beyond them, the handler checks.
    pub input_schema: *const c_char,
    /// The schema of the structured result, which every success must then have.
    pub output_schema: *const c_char,
    /// An object of hints, such as `readOnlyHint`.
    pub annotations: *const c_char,
    /// An array of icons.
    pub icons: *const c_char,
    /// Its `_meta`.
    pub meta: *const c_char,
    /// For later versions.
    pub reserved: usize,
}

/// The resource's `uri` is a template, in which `{name}` matches one or more characters other than
/// `/`, `?` and `#`, and `{+name}` one or more of any.
pub const MCPLINE_RESOURCE_TEMPLATE: u32 = 1;
/// The resource's `contents` are bytes, and not text.
pub const MCPLINE_RESOURCE_BLOB: u32 = 2;

/// One resource, or a template that stands for many. What is not wanted is zero.
#[repr(C)]
pub struct mcpline_resource {
    /// Its URI, or the template.
    pub uri: *const c_char,
    /// Its name.
    pub name: *const c_char,
    /// Gives its contents; its `args` are null.
    pub handler: mcpline_handler,
    /// Without a handler, its constant contents, of any length.
    pub contents: *const c_void,
    /// The size of `contents`, in bytes.
    pub size: usize,
    /// `MCPLINE_RESOURCE_TEMPLATE`, `MCPLINE_RESOURCE_BLOB`, or zero.
    pub flags: u32,
    /// The type that lists show, and that its contents carry.
    pub mime_type: *const c_char,
    /// Tells the model what it holds.
    pub description: *const c_char,
    /// A name for people.
    pub title: *const c_char,
    /// An object with its audience, priority and time of last change.
    pub annotations: *const c_char,
    /// An array of icons.
    pub icons: *const c_char,
    /// Its `_meta`.
    pub meta: *const c_char,
    /// For later versions.
    pub reserved: usize,
}

/// One prompt. Each item that its handler adds is a message. What is not wanted is zero.
#[repr(C)]
pub struct mcpline_prompt {
    /// Its name.
    pub name: *const c_char,
    /// What it is for.
    pub description: *const c_char,
    /// Runs once every argument has passed its check.
    pub handler: mcpline_handler,
    /// Its parameters, which are all strings.
    pub params: *const mcpline_param,
    /// How many `params` there are.
    pub param_count: usize,
    /// A name for people.
    pub title: *const c_char,
    /// An array of icons.
    pub icons: *const c_char,
    /// For later versions.
    pub reserved: usize,
}

/// A table's text. A list has no place for an error, so text that is not UTF-8 shows as U+FFFD;
/// [`check`](Entry::check) finds it.
pub(super) fn shown(text: *const c_char) -> &'static str {
    // SAFETY: the pointer is from a table, which is kept.
    unsafe { pointer::text_or_empty(text) }.unwrap_or("\u{FFFD}")
}

/// A table's pointer to JSON text, as a value that the server can refer to.
#[repr(transparent)]
struct JsonText(*const c_char);

impl ToJson for JsonText {
    fn to_json(&self, writer: &mut Writer<'_>) {
        writer.value(Raw(shown(self.0)));
    }
}

/// Gives `entry` the JSON that `field` points to, if any.
#[inline(always)]
fn with_json<T>(
    entry: T,
    field: &'static *const c_char,
    set: impl FnOnce(T, &'static (dyn ToJson + Sync)) -> T,
) -> T {
    // SAFETY: `JsonText` is transparent.
    let text = unsafe { &*core::ptr::from_ref(field).cast::<JsonText>() };
    if field.is_null() { entry } else { set(entry, text) }
}

/// A table's `params` and `param_count`, which stand together, as something to refer to.
#[repr(C)]
pub(super) struct Signature(*const mcpline_param, usize);

impl Signature {
    fn within<T>(entry: &'static T, offset: usize) -> &'static Self {
        // SAFETY: each caller gives the offset of `params`, which `param_count` follows.
        unsafe { &*core::ptr::from_ref(entry).byte_add(offset).cast() }
    }

    #[cfg_attr(feature = "small", inline(never))]
    pub(super) fn params(&self) -> Option<&'static [mcpline_param]> {
        // SAFETY: the pointer and the count are from a table, which is kept.
        unsafe { pointer::slice(self.0, self.1) }.ok()
    }

    fn check(&self) -> Checked<()> {
        self.params().ok_or(MCPLINE_BAD_POINTER)?.iter().try_for_each(|param| {
            let is_inside =
                u32::from(param.offset) + u32::from(param.size) <= param.args_size.into();
            let fits = is_inside && usize::from(param.args_size) <= super::MCPLINE_ARGS_MAX;
            require(param.of().is_some() && !param.name.is_null(), MCPLINE_BAD_POINTER)?;
            require(fits, MCPLINE_OVERFLOW)?;
            let mut choices =
                (0..).map_while(|index| mcpline::server::Choices::choice(param, index));
            require(choices.all(|choice| choice != "\u{FFFD}"), MCPLINE_NOT_UTF8)?;
            check_texts(&[param.name, param.description, param.default_json, param.schema])
        })
    }
}

impl Params for Signature {
    fn param(&self, index: usize) -> Option<Param<'_>> {
        self.params()?.get(index).map(mcpline_param::declaration)
    }
}

/// One of C's tables.
pub(super) struct Table<T: 'static>(pub(super) &'static [T]);

impl<T> Table<T> {
    pub(super) const EMPTY: Self = Self(&[]);
}

// SAFETY: the library only reads C's tables, which must not change while it does.
unsafe impl<T> Sync for Table<T> {}
// SAFETY: as above.
unsafe impl Sync for Signature {}
// SAFETY: as above.
unsafe impl Sync for JsonText {}

/// The entry that a call is for, in a table of the server's block.
unsafe fn entry_of<T>(table: *const Table<T>, call: &Call<'_, App>) -> Result<&'static T> {
    table.read().0.get(call.index()).ok_or(Error::failed("the table has changed"))
}

impl mcpline_tool {
    fn signature(&'static self) -> &'static Signature {
        Signature::within(self, core::mem::offset_of!(Self, params))
    }
}

impl Catalog<App> for Table<mcpline_tool> {
    fn tool(&self, index: usize) -> Option<Tool<'_, App>> {
        let entry = self.0.get(index)?;
        let tool = Tool::new(shown(entry.name), shown(entry.description), |app: &mut App, call| {
            // SAFETY: `layout` is the block that this server lies in.
            let entry = unsafe { entry_of(&raw const (*app.layout).tools, call) }?;
            run_with_arguments(app, call, entry.handler, entry.signature())
        })
        .params_from(entry.signature())
        .title(shown(entry.title))
        .input_schema(shown(entry.input_schema))
        .output_schema(shown(entry.output_schema));
        let tool = with_json(tool, &entry.annotations, Tool::annotations);
        Some(with_json(with_json(tool, &entry.icons, Tool::icons), &entry.meta, Tool::meta))
    }
}

impl mcpline_resource {
    fn contents(&self) -> Checked<&'static [u8]> {
        // SAFETY: the pointer and the size are from a table, which is kept.
        unsafe { pointer::slice(self.contents.cast(), self.size) }
    }
}

fn read_resource(app: &mut App, call: &mut Call<'_, App>) -> Result {
    // SAFETY: `layout` is the block that this server lies in.
    let entry = unsafe { entry_of(&raw const (*app.layout).resources, call) }?;
    if entry.handler.is_some() {
        return run(app, call, entry.handler, core::ptr::null());
    }
    // Streamed, the text is validated on its way and not at each look at the table.
    app.reading.context = core::ptr::from_ref(entry).cast_mut().cast();
    let read = |app: &mut App, offset: u64, buffer: &mut [u8]| {
        // SAFETY: no other handler runs while a reply streams, so this is still the entry.
        let entry = unsafe { &*app.reading.context.cast::<mcpline_resource>() };
        let contents = entry.contents().or(Err(Error::failed("the resource has no contents")))?;
        Ok(Pull::from_slice(contents.get(offset as usize..).unwrap_or_default(), buffer))
    };
    if entry.flags & MCPLINE_RESOURCE_BLOB == 0 {
        call.stream_text(read)
    } else {
        call.stream_blob("", read)
    }
}

impl Catalog<App> for Table<mcpline_resource> {
    fn resource(&self, index: usize) -> Option<Resource<'_, App>> {
        let entry = self.0.get(index)?;
        let is_template = entry.flags & MCPLINE_RESOURCE_TEMPLATE != 0;
        let new = if is_template { Resource::template } else { Resource::new };
        let resource = new(shown(entry.uri), shown(entry.name), read_resource)
            .mime_type(shown(entry.mime_type))
            .description(shown(entry.description))
            .title(shown(entry.title));
        let resource = with_json(resource, &entry.annotations, Resource::annotations);
        Some(with_json(
            with_json(resource, &entry.icons, Resource::icons),
            &entry.meta,
            Resource::meta,
        ))
    }
}

impl mcpline_prompt {
    fn signature(&'static self) -> &'static Signature {
        Signature::within(self, core::mem::offset_of!(Self, params))
    }
}

impl Catalog<App> for Table<mcpline_prompt> {
    fn prompt(&self, index: usize) -> Option<Prompt<'_, App>> {
        let entry = self.0.get(index)?;
        let prompt =
            Prompt::new(shown(entry.name), shown(entry.description), |app: &mut App, call| {
                // SAFETY: `layout` is the block that this server lies in.
                let entry = unsafe { entry_of(&raw const (*app.layout).prompts, call) }?;
                run_with_arguments(app, call, entry.handler, entry.signature())
            });
        let prompt = prompt.params_from(entry.signature()).title(shown(entry.title));
        Some(with_json(prompt, &entry.icons, Prompt::icons))
    }
}

/// An entry of a table, as far as only C can get it wrong.
pub(super) trait Entry {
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
        check_json(&[
            self.input_schema,
            self.output_schema,
            self.annotations,
            self.icons,
            self.meta,
        ])?;
        Ok(self.signature().check()?)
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
        Ok(self.signature().check()?)
    }
}
