//! The types of C's callbacks other than handlers, and what they are given.

use core::ffi::c_void;

use crate::message::mcpline_message;
use crate::span::mcpline_str;
use crate::spill::mcpline_step;
use crate::status::mcpline_status;
use crate::writer::mcpline_writer;

/// A ticket: the number that names a deferred call. It is never zero, and its low byte is the index
/// of the call's slot. Once the call has ended, using its ticket gives `MCPLINE_STALE` and does
/// nothing.
pub type mcpline_ticket = u32;

/// The kind of a server's event, from `MCPLINE_SERVER_INITIALIZE` on. Later versions may add kinds.
pub type mcpline_server_event_kind = u32;

/// A client has sent `initialize`, which is in `message`. Any earlier client's calls and
/// subscriptions are gone. On a link that never closes, such as a UART, this is how you learn that
/// the host has restarted.
pub const MCPLINE_SERVER_INITIALIZE: mcpline_server_event_kind = 1;
/// The client has cancelled the deferred call of `ticket`. Its work can stop.
pub const MCPLINE_SERVER_CANCELLED: mcpline_server_event_kind = 2;
/// A streamed reply was given up, and `status` says why. Its reader will not be called again.
pub const MCPLINE_SERVER_ABANDONED: mcpline_server_event_kind = 3;
/// `message` is a notification other than a cancellation.
pub const MCPLINE_SERVER_NOTIFICATION: mcpline_server_event_kind = 4;
/// `message` is a response that nothing waits for, or a batch that the revision does not allow.
pub const MCPLINE_SERVER_STRAY: mcpline_server_event_kind = 5;
/// A line was not a valid message, and `message` has the fault. The server sends any error that is
/// due by itself.
pub const MCPLINE_SERVER_FAULT: mcpline_server_event_kind = 6;

/// An event that a server passes to its listener. Members that do not apply to its kind are zero.
#[repr(C)]
#[derive(Default)]
pub struct mcpline_server_event {
    /// What has happened.
    pub kind: mcpline_server_event_kind,
    /// The call that was cancelled.
    pub ticket: mcpline_ticket,
    /// Why a reply was abandoned.
    pub status: mcpline_status,
    /// What was received.
    pub message: mcpline_message,
}

/// A function of yours that hears of handshakes, cancellations, notifications and bad lines.
/// `event`, and all that it points to, is valid only during the call.
pub type mcpline_server_listener =
    Option<unsafe extern "C" fn(context: *mut c_void, event: *const mcpline_server_event)>;

/// A function of yours that receives a streamed argument while its request is still arriving.
///
/// It gets `MCPLINE_STEP_BEGIN`, with the parameter's name as `bytes`, and then any number of
/// `MCPLINE_STEP_DATA`. Last comes `MCPLINE_STEP_COMMIT`, after which the tool's handler runs, or
/// `MCPLINE_STEP_ABORT`, on which it must discard the data. `bytes` is valid only during the call.
/// If it returns an error, the rest of the argument is skipped, it gets an abort, and the call
/// fails.
pub type mcpline_stager = Option<
    unsafe extern "C" fn(
        context: *mut c_void,
        step: mcpline_step,
        bytes: mcpline_str,
    ) -> mcpline_status,
>;

/// A function of yours that writes piece number `piece` (from zero) of a structured result, with
/// the `mcpline_write_*` functions. `writer` continues where the piece before ended, and is valid
/// only during the call. The result is complete when the outermost value is closed. Return
/// `MCPLINE_OK`, or any other status to abandon the reply.
pub type mcpline_piece_writer = Option<
    unsafe extern "C" fn(
        context: *mut c_void,
        piece: usize,
        writer: *mut mcpline_writer,
    ) -> mcpline_status,
>;
