//! What a client says of itself, its limits, and its memory.

use core::ffi::{c_char, c_void};

use mcpline::frame::{Decoder, Encoder};
use mcpline::json::{Object, Value};
use mcpline::session::{AskSlot, ClientConfig, ClientSession, ClientSlot};

use super::{Client, mcpline_client};
use crate::block::{self, MCPLINE_WORD};
use crate::pointer::{self, extent};
use crate::protocol::{capabilities, mcpline_capabilities, mcpline_revision, revision};
use crate::spill::Spilling;
use crate::status::*;

/// The memory for one of the client's requests in flight.
#[repr(C)]
pub struct mcpline_client_slot {
    /// Private.
    pub opaque: [u64; 8],
}

/// The size of a `mcpline_ask_slot`, in units of eight bytes.
pub const MCPLINE_ASK_SLOT_UNITS: usize = 12 + MCPLINE_WORD / 2;

/// The memory for one request from the server that the client has yet to answer.
#[repr(C)]
pub struct mcpline_ask_slot {
    /// Private.
    pub opaque: [u64; MCPLINE_ASK_SLOT_UNITS],
}

/// The settings and the memory of a client. Every size is in bytes, so give `sizeof` each array.
/// From `capabilities` on, a member that is zero has its default.
#[repr(C)]
pub struct mcpline_client_config {
    /// The client's name.
    pub name: *const c_char,
    /// Its version.
    pub version: *const c_char,
    /// The line buffer. It must hold the longest message from the server, unless you call
    /// `mcpline_client_spill`.
    pub line: *mut c_void,
    /// Its size.
    pub line_size: usize,
    /// The output buffer, of 16 bytes or more. It must hold the longest request, except for those
    /// sent with `mcpline_client_stream`.
    pub output: *mut c_void,
    /// Its size.
    pub output_size: usize,
    /// One slot for each request that the client may have in flight.
    pub calls: *mut mcpline_client_slot,
    /// The size of that array.
    pub calls_size: usize,
    /// One slot for each request from the server that you work on at once, and one more, which the
    /// client uses for pings and refusals.
    pub asks: *mut mcpline_ask_slot,
    /// The size of that array.
    pub asks_size: usize,
    /// What the server may ask of this client. Anything else is refused.
    pub capabilities: mcpline_capabilities,
    /// The only revision to speak. By default, the newest that the server speaks.
    pub revision: mcpline_revision,
    /// How long a request may take: 60 seconds by default. `UINT64_MAX` is for ever.
    pub timeout_ms: u64,
    /// How long to wait for `server/discover` before trying `initialize`: 2 seconds by default.
    pub probe_timeout_ms: u64,
    /// The most pages of one list: 1,000 by default.
    pub max_pages: u32,
    /// The most times that one request is retried with input: 16 by default.
    pub max_rounds: u32,
    /// A JSON object of more members for `clientInfo`, such as `title`.
    pub details: *const c_char,
    /// The JSON object to declare as the `extensions` capability.
    pub extensions: *const c_char,
    /// The JSON object to declare as the `experimental` capability.
    pub experimental: *const c_char,
    /// For later versions.
    pub reserved: [usize; 4],
}

unsafe fn object(json: *const c_char) -> Outcome<Object<'static>> {
    Ok(if json.is_null() {
        Object::EMPTY
    } else {
        Value::parse(pointer::terminated(json)?)?.read()?
    })
}

impl mcpline_client_config {
    unsafe fn settings(&self) -> Outcome<ClientConfig<'static>> {
        fn unless_zero<T: Default + PartialEq, C>(config: C, value: T, set: fn(C, T) -> C) -> C {
            if value == T::default() { config } else { set(config, value) }
        }
        let mut config = ClientConfig::new(pointer::text(self.name)?, pointer::text(self.version)?)
            .capabilities(capabilities(self.capabilities)?)
            .details(object(self.details)?)
            .extensions(object(self.extensions)?)
            .experimental(object(self.experimental)?);
        config = unless_zero(config, self.timeout_ms, ClientConfig::timeout_ms);
        config = unless_zero(config, self.probe_timeout_ms, ClientConfig::probe_timeout_ms);
        config = unless_zero(config, self.max_pages, ClientConfig::max_pages);
        config = unless_zero(config, self.max_rounds, ClientConfig::max_rounds);
        Ok(if self.revision == 0 { config } else { config.revision(revision(self.revision)?) })
    }
}

/// Initialises a client, which opens the connection when it is first polled. `size` is
/// `sizeof *client`. `config` is copied, and all that it points to is kept.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_client_init(
    client: *mut mcpline_client,
    size: usize,
    config: *const mcpline_client_config,
) -> mcpline_status {
    attempt(|| {
        let config = pointer::checked(config)?.read();
        let line = extent(config.line, config.line_size);
        pointer::separate(&[
            extent(client, size),
            line,
            extent(config.output, config.output_size),
            extent(config.calls, config.calls_size),
            extent(config.asks, config.asks_size),
        ])?;
        let decoder =
            Decoder::new(block::vacancy_with(client, size, config.line, config.line_size)?);
        let encoder = Encoder::new(pointer::buffer(config.output.cast(), config.output_size)?);
        require(config.line_size > 0 && config.output_size >= 16, MCPLINE_OVERFLOW)?;
        let session = ClientSession::new(
            config.settings()?,
            pointer::rooms(config.calls, config.calls_size, || ClientSlot::EMPTY)?,
            pointer::rooms(config.asks, config.asks_size, || AskSlot::EMPTY)?,
        );
        let (spill, inbox, sending, unsent) = (Spilling::default(), None, None, None);
        let state = Client {
            session,
            encoder,
            decoder,
            line,
            spill,
            inbox,
            is_ending: false,
            sending,
            unsent,
        };
        Ok(block::occupy(client, state)?)
    })
}
