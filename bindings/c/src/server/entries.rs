//! The entries of C's tables: tools, resources and prompts.

use core::ffi::{c_char, c_void};

use super::params::mcpline_param;
use crate::status::mcpline_status;

/// One request, and its reply in the making. It is valid until its handler returns, and so is all
/// that is borrowed from it.
pub struct mcpline_call {
    _private: (),
}

/// Serves one call. `args` is the struct that the parameters describe, checked and filled in.
///
/// If it returns `MCPLINE_OK`, what it added with `mcpline_reply_*` is the reply. Any other status
/// discards that, and the client is told of a failure. It must not use its server, only its call.
pub type mcpline_handler =
    Option<unsafe extern "C" fn(call: *mut mcpline_call, args: *const c_void) -> mcpline_status>;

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
    /// The schema of the structured result, which every success must then have: JSON text, or the
    /// `schema` of a `mcpline_record`.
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

/// The resource's `uri` is a template, in which `{name}` matches any characters other than `/`,
/// `?` and `#`, and `{+name}` any at all.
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
