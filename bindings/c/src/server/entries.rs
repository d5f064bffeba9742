//! The entries of C's tables: tools, resources and prompts.

use core::ffi::{c_char, c_void};

use super::params::mcpline_param;
use crate::status::mcpline_status;

/// One request that a handler is serving, and the reply that it is building. The `mcpline_call_*`
/// functions read the request, and the `mcpline_reply_*` functions add to the reply. The call, and
/// all that those functions return from it, is valid only until the handler returns.
pub struct mcpline_call {
    _private: (),
}

/// A function of yours that serves one request. For a tool or a prompt, `args` points to the struct
/// that its parameters describe, already checked and filled in; it is valid until the handler
/// returns.
///
/// Build the reply with the `mcpline_reply_*` functions, and return `MCPLINE_OK`. Any other status
/// discards the reply, and tells the client that the call failed. A handler must use only its
/// `call`: functions that take the server return `MCPLINE_REENTERED` while it runs.
pub type mcpline_handler =
    Option<unsafe extern "C" fn(call: *mut mcpline_call, args: *const c_void) -> mcpline_status>;

/// One tool, as an entry of the table for `mcpline_server_tools`. `MCPLINE_TOOL` fills it in. Leave
/// members that you do not need zero. Objects and arrays are given as JSON text.
#[repr(C)]
pub struct mcpline_tool {
    /// Its name.
    pub name: *const c_char,
    /// Tells the model what it does.
    pub description: *const c_char,
    /// Runs once every argument has passed its check.
    pub handler: mcpline_handler,
    /// Its parameters, from which its `inputSchema` is made. Other arguments are ignored.
    pub params: *const mcpline_param,
    /// How many `params` there are.
    pub param_count: usize,
    /// A name for people.
    pub title: *const c_char,
    /// An `inputSchema` to show clients in place of the generated one. The library still checks
    /// only `params`, so the handler must check the rest.
    pub input_schema: *const c_char,
    /// Its `outputSchema`, as JSON text or as the `schema` member of a `mcpline_record`. If it has
    /// one, every successful reply must have a structured result.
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

/// In a resource's `flags`: its `uri` is a template, in which `{name}` matches any characters other
/// than `/`, `?` and `#`, and `{+name}` matches any at all.
pub const MCPLINE_RESOURCE_TEMPLATE: u32 = 1;
/// In a resource's `flags`: its `contents` are binary, and are sent in base64.
pub const MCPLINE_RESOURCE_BLOB: u32 = 2;

/// One resource or resource template, as an entry of the table for `mcpline_server_resources`.
/// Leave members that you do not need zero.
#[repr(C)]
pub struct mcpline_resource {
    /// Its URI, or the template.
    pub uri: *const c_char,
    /// Its name.
    pub name: *const c_char,
    /// Replies with its contents when it is read. The handler's `args` is null.
    pub handler: mcpline_handler,
    /// If it has no handler, its constant contents, which may be of any length.
    pub contents: *const c_void,
    /// The size of `contents`, in bytes.
    pub size: usize,
    /// `MCPLINE_RESOURCE_TEMPLATE`, `MCPLINE_RESOURCE_BLOB`, or zero.
    pub flags: u32,
    /// Its MIME type, for the list of resources and for its contents.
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

/// One prompt, as an entry of the table for `mcpline_server_prompts`. Each text or item that its
/// handler adds becomes one message. Leave members that you do not need zero.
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
