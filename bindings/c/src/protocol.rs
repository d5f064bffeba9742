//! The protocol's own numbers: revisions, capabilities and log levels.

use core::ffi::c_char;

use mcpline::mcp::{LogLevel, Revision};
use mcpline::session::Capabilities;

use crate::pointer::Checked;
use crate::status::MCPLINE_INVALID_VALUE;

/// A revision of MCP, from `MCPLINE_2024_11_05` to `MCPLINE_2026_07_28`. A newer one is a greater
/// number, and zero is none.
pub type mcpline_revision = u32;

/// The first revision of MCP.
pub const MCPLINE_2024_11_05: mcpline_revision = 1;
/// Adds audio and tool annotations. It is the only revision that has batches.
pub const MCPLINE_2025_03_26: mcpline_revision = 2;
/// Adds elicitation, structured content, resource links and titles.
pub const MCPLINE_2025_06_18: mcpline_revision = 3;
/// Adds icons and URL elicitation. The last to open with `initialize`.
pub const MCPLINE_2025_11_25: mcpline_revision = 4;
/// Stateless: each request carries its revision and the client's capabilities.
pub const MCPLINE_2026_07_28: mcpline_revision = 5;

pub(crate) fn revision(number: mcpline_revision) -> Checked<Revision> {
    Revision::ALL.iter().copied().find(|&it| it as u32 == number).ok_or(MCPLINE_INVALID_VALUE)
}

/// Returns the date that names `revision`, such as "2025-11-25", as a constant string. For any
/// other number it is empty.
#[unsafe(no_mangle)]
pub extern "C" fn mcpline_revision_name(revision: mcpline_revision) -> *const c_char {
    let names = [c"", c"2024-11-05", c"2025-03-26", c"2025-06-18", c"2025-11-25", c"2026-07-28"];
    names.get(revision as usize).unwrap_or(&c"").as_ptr()
}

/// A set of capabilities, as `MCPLINE_CAN_*` bits. Some of those have several bits, as
/// `MCPLINE_CAN_TOOLS_LIST_CHANGED` includes `MCPLINE_CAN_TOOLS`, so test for one with
/// `(declared & wanted) == wanted`.
pub type mcpline_capabilities = u32;

/// The server has tools.
pub const MCPLINE_CAN_TOOLS: mcpline_capabilities = 0x1;
/// The server announces changes to its tools.
pub const MCPLINE_CAN_TOOLS_LIST_CHANGED: mcpline_capabilities = 0x3;
/// The server has resources.
pub const MCPLINE_CAN_RESOURCES: mcpline_capabilities = 0x4;
/// The server announces changes to single resources.
pub const MCPLINE_CAN_RESOURCES_SUBSCRIBE: mcpline_capabilities = 0xc;
/// The server announces changes to its list of resources.
pub const MCPLINE_CAN_RESOURCES_LIST_CHANGED: mcpline_capabilities = 0x14;
/// The server has prompts.
pub const MCPLINE_CAN_PROMPTS: mcpline_capabilities = 0x20;
/// The server announces changes to its prompts.
pub const MCPLINE_CAN_PROMPTS_LIST_CHANGED: mcpline_capabilities = 0x60;
/// The server sends log messages.
pub const MCPLINE_CAN_LOGGING: mcpline_capabilities = 0x80;
/// The server completes arguments. (In 2024-11-05 it could without saying so.)
pub const MCPLINE_CAN_COMPLETIONS: mcpline_capabilities = 0x100;
/// The client lists its roots.
pub const MCPLINE_CAN_ROOTS: mcpline_capabilities = 0x200;
/// The client announces changes to its roots.
pub const MCPLINE_CAN_ROOTS_LIST_CHANGED: mcpline_capabilities = 0x600;
/// The client samples from a model.
pub const MCPLINE_CAN_SAMPLING: mcpline_capabilities = 0x800;
/// The client can add context to a sampling request.
pub const MCPLINE_CAN_SAMPLING_CONTEXT: mcpline_capabilities = 0x1800;
/// The client lets the sampled model use tools.
pub const MCPLINE_CAN_SAMPLING_TOOLS: mcpline_capabilities = 0x2800;
/// The client asks its user for input in some way.
pub const MCPLINE_CAN_ELICITATION: mcpline_capabilities = 0x4000;
/// The client shows its user a form.
pub const MCPLINE_CAN_ELICITATION_FORM: mcpline_capabilities = 0xc000;
/// The client sends its user to a URL.
pub const MCPLINE_CAN_ELICITATION_URL: mcpline_capabilities = 0x14000;

const _: () = {
    assert!(MCPLINE_CAN_TOOLS == Capabilities::TOOLS.to_bits());
    assert!(MCPLINE_CAN_TOOLS_LIST_CHANGED == Capabilities::TOOLS_LIST_CHANGED.to_bits());
    assert!(MCPLINE_CAN_RESOURCES == Capabilities::RESOURCES.to_bits());
    assert!(MCPLINE_CAN_RESOURCES_SUBSCRIBE == Capabilities::RESOURCES_SUBSCRIBE.to_bits());
    assert!(MCPLINE_CAN_RESOURCES_LIST_CHANGED == Capabilities::RESOURCES_LIST_CHANGED.to_bits());
    assert!(MCPLINE_CAN_PROMPTS == Capabilities::PROMPTS.to_bits());
    assert!(MCPLINE_CAN_PROMPTS_LIST_CHANGED == Capabilities::PROMPTS_LIST_CHANGED.to_bits());
    assert!(MCPLINE_CAN_LOGGING == Capabilities::LOGGING.to_bits());
    assert!(MCPLINE_CAN_COMPLETIONS == Capabilities::COMPLETIONS.to_bits());
    assert!(MCPLINE_CAN_ROOTS == Capabilities::ROOTS.to_bits());
    assert!(MCPLINE_CAN_ROOTS_LIST_CHANGED == Capabilities::ROOTS_LIST_CHANGED.to_bits());
    assert!(MCPLINE_CAN_SAMPLING == Capabilities::SAMPLING.to_bits());
    assert!(MCPLINE_CAN_SAMPLING_CONTEXT == Capabilities::SAMPLING_CONTEXT.to_bits());
    assert!(MCPLINE_CAN_SAMPLING_TOOLS == Capabilities::SAMPLING_TOOLS.to_bits());
    assert!(MCPLINE_CAN_ELICITATION == Capabilities::ELICITATION.to_bits());
    assert!(MCPLINE_CAN_ELICITATION_FORM == Capabilities::ELICITATION_FORM.to_bits());
    assert!(MCPLINE_CAN_ELICITATION_URL == Capabilities::ELICITATION_URL.to_bits());
};

pub(crate) fn capabilities(bits: mcpline_capabilities) -> Checked<Capabilities> {
    Capabilities::from_bits(bits).ok_or(MCPLINE_INVALID_VALUE)
}

/// The severity of a log message: one of `MCPLINE_LOG_*`. A more severe one is a greater number,
/// and zero is none.
pub type mcpline_log_level = u32;

/// `debug`.
pub const MCPLINE_LOG_DEBUG: mcpline_log_level = 1;
/// `info`.
pub const MCPLINE_LOG_INFO: mcpline_log_level = 2;
/// `notice`.
pub const MCPLINE_LOG_NOTICE: mcpline_log_level = 3;
/// `warning`.
pub const MCPLINE_LOG_WARNING: mcpline_log_level = 4;
/// `error`.
pub const MCPLINE_LOG_ERROR: mcpline_log_level = 5;
/// `critical`.
pub const MCPLINE_LOG_CRITICAL: mcpline_log_level = 6;
/// `alert`.
pub const MCPLINE_LOG_ALERT: mcpline_log_level = 7;
/// `emergency`.
pub const MCPLINE_LOG_EMERGENCY: mcpline_log_level = 8;

pub(crate) fn log_level(number: mcpline_log_level) -> Checked<LogLevel> {
    use LogLevel::{Alert, Critical, Debug, Emergency, Error, Info, Notice, Warning};
    let levels = [Debug, Info, Notice, Warning, Error, Critical, Alert, Emergency];
    levels.get((number as usize).wrapping_sub(1)).copied().ok_or(MCPLINE_INVALID_VALUE)
}
