//! The types of C's callbacks other than handlers, and what they are given.

use core::ffi::c_void;

use crate::message::mcpline_message;
use crate::span::mcpline_str;
use crate::spill::mcpline_step;
use crate::status::mcpline_status;
use crate::writer::mcpline_writer;

/// Names a deferred call. It is never zero, and its low byte is the index of its slot. Once the
/// call has ended, however it ended, its ticket is harmless.
pub type mcpline_ticket = u32;

/// What a server's listener hears of. Later versions may add kinds.
pub type mcpline_server_event_kind = u32;

/// A client has sent `initialize`, which is the `message`. On a link that never closes, this is how
/// a host's restart shows: the earlier client's calls and subscriptions are gone.
pub const MCPLINE_SERVER_INITIALIZE: mcpline_server_event_kind = 1;
/// The client has cancelled the deferred call of `ticket`. Its work can stop.
pub const MCPLINE_SERVER_CANCELLED: mcpline_server_event_kind = 2;
/// A streamed reply was given up for `status`, and its reader will not be called again.
pub const MCPLINE_SERVER_ABANDONED: mcpline_server_event_kind = 3;
/// `message` is a notification other than a cancellation.
pub const MCPLINE_SERVER_NOTIFICATION: mcpline_server_event_kind = 4;
/// `message` is a response that nothing waits for, or a batch that the revision does not allow.
pub const MCPLINE_SERVER_STRAY: mcpline_server_event_kind = 5;
/// `message` is the fault of a line, whether or not it is answered.
pub const MCPLINE_SERVER_FAULT: mcpline_server_event_kind = 6;

/// Something that a server tells its application. What does not apply to its kind is zero.
#[repr(C)]
#[derive(Default)]
pub struct mcpline_server_event {
    /// What has happened.
    pub kind: mcpline_server_event_kind,
    /// The call concerned.
    pub ticket: mcpline_ticket,
    /// The cause.
    pub status: mcpline_status,
    /// What was received.
    pub message: mcpline_message,
}

/// Hears of everything that is not a request. `event` is lent for the call.
pub type mcpline_server_listener =
    Option<unsafe extern "C" fn(context: *mut c_void, event: *const mcpline_server_event)>;

/// Receives streamed arguments while their line arrives: a begin, whose `bytes` are the parameter's
/// name, any amount of data, and then a commit, after which the tool's handler runs, or an abort.
/// `bytes` is lent for the call. After an error the rest of the argument is passed over, the stager
/// is told to abort, and the call fails.
pub type mcpline_stager = Option<
    unsafe extern "C" fn(
        context: *mut c_void,
        step: mcpline_step,
        bytes: mcpline_str,
    ) -> mcpline_status,
>;

/// Writes one piece of a structured result with the `mcpline_write_*` functions. `piece` counts
/// from zero, and `writer`, which is lent for the call, stands where the piece before ended. The
/// result is complete when its value is. Any status but `MCPLINE_OK` abandons the reply.
pub type mcpline_piece_writer = Option<
    unsafe extern "C" fn(
        context: *mut c_void,
        piece: usize,
        writer: *mut mcpline_writer,
    ) -> mcpline_status,
>;
