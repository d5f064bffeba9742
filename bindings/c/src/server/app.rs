//! What lies in a server's block, beside the server itself.

use core::ffi::c_void;

use mcpline::server::{Call, Server, Service};

use super::callbacks::{mcpline_piece_writer, mcpline_server_listener, mcpline_stager};
use super::entries::{
    mcpline_call, mcpline_handler, mcpline_prompt, mcpline_resource, mcpline_tool,
};
use crate::block::{Block, Handle, MCPLINE_WORD};
use crate::reader::Reading;

/// The size of a `mcpline_server`, in units of eight bytes.
pub const MCPLINE_SERVER_UNITS: usize = 6 + 26 * MCPLINE_WORD;

/// The state block of a server for one client. Start with `mcpline_server_init`.
#[repr(C)]
pub struct mcpline_server {
    /// Private.
    pub opaque: [u64; MCPLINE_SERVER_UNITS],
}

impl Handle for mcpline_server {
    type State = Server<'static, App>;
    const KIND: u8 = 1;
}

/// The contents of a server's block. The server refers to the other parts, and C comes back for
/// `call` while the server is borrowed, so no reference ever covers the whole.
#[repr(C)]
pub(super) struct Layout {
    server: Block<Server<'static, App>>,
    pub(super) call: Block<Current>,
    pub(super) service: Service<'static, App>,
    pub(super) tools: Rows<mcpline_tool>,
    pub(super) resources: Rows<mcpline_resource>,
    pub(super) prompts: Rows<mcpline_prompt>,
}

/// One of C's tables.
pub(super) struct Rows<T: 'static>(pub(super) &'static [T]);

// SAFETY: the library only reads C's tables, which must not change while it does.
unsafe impl<T> Sync for Rows<T> {}

/// What the server's Rust callbacks need in order to call C's.
pub(crate) struct App {
    pub(super) layout: *mut Layout,
    pub(super) context: *mut c_void,
    /// Whether input has come, after which the server can be given no more memory.
    pub(super) has_started: bool,
    /// Whether the program has said that it will not replace its tables.
    pub(super) has_fixed_lists: bool,
    pub(super) supplier: Supplier,
    pub(super) listener: mcpline_server_listener,
    pub(super) stager: mcpline_stager,
    pub(super) completer: mcpline_handler,
    pub(super) fallback: mcpline_handler,
}

/// Where the rest of the reply that is being sent comes from.
#[derive(Clone, Copy)]
pub(super) enum Supplier {
    None,
    Reader(Reading),
    Constant(&'static [u8]),
    Pieces(mcpline_piece_writer, *mut c_void),
    /// A struct, and the declarations of its fields.
    Struct(&'static super::params::ParamList, *const u8),
}

/// What a running handler was lent.
pub(crate) struct Current {
    pub(super) call: *mut Call<'static, App>,
    pub(super) app: *mut App,
}

impl Handle for mcpline_call {
    type State = Current;
    const KIND: u8 = 2;
}
