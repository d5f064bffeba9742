//! A received message, or the fault of a line that gave none, as a plain struct.

use mcpline::foreign::Span;
use mcpline::rpc::{Fault, FaultKind, Id, Message, Shape};

use crate::node::kept_index;
use crate::pointer::{self, Out};
use crate::span::{mcpline_json, mcpline_str};
use crate::status::*;

/// What a line held: one of `MCPLINE_MESSAGE_*`.
pub type mcpline_message_kind = u32;

/// No message.
pub const MCPLINE_MESSAGE_NONE: mcpline_message_kind = 0;
/// A message that expects a response.
pub const MCPLINE_MESSAGE_REQUEST: mcpline_message_kind = 1;
/// A message that is never answered.
pub const MCPLINE_MESSAGE_NOTIFICATION: mcpline_message_kind = 2;
/// The response to a request that succeeded.
pub const MCPLINE_MESSAGE_RESPONSE: mcpline_message_kind = 3;
/// The response to a request that failed.
pub const MCPLINE_MESSAGE_ERROR: mcpline_message_kind = 4;
/// An array of messages. Iterate over `whole`, and give each item to `mcpline_message_parse`.
pub const MCPLINE_MESSAGE_BATCH: mcpline_message_kind = 5;
/// A line that is not a valid message; `fault` says why. The lines after it are not affected.
pub const MCPLINE_MESSAGE_FAULT: mcpline_message_kind = 6;

/// Why a line was not a valid message: one of `MCPLINE_FAULT_*`. Later versions may add kinds.
pub type mcpline_fault_kind = u32;

/// The line is not JSON: log text, noise, or a damaged message.
pub const MCPLINE_FAULT_INVALID_JSON: mcpline_fault_kind = 1;
/// The input ended in the middle of the line.
pub const MCPLINE_FAULT_CUT_OFF: mcpline_fault_kind = 2;
/// The line is longer than the buffer. The fault's `offset` is the buffer's size.
pub const MCPLINE_FAULT_TOO_LONG: mcpline_fault_kind = 3;
/// The line is JSON, but has no `method`, `result` or `error`.
pub const MCPLINE_FAULT_NOT_A_MESSAGE: mcpline_fault_kind = 4;
/// The line is meant as a message, but breaks JSON-RPC's rules.
pub const MCPLINE_FAULT_ENVELOPE: mcpline_fault_kind = 5;
/// Some of the line never arrived, as your program reported with an `_input_lost` function.
pub const MCPLINE_FAULT_INPUT_LOST: mcpline_fault_kind = 6;

/// A fault: what is known about a line that was not a valid message.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct mcpline_fault {
    /// The cause.
    pub kind: mcpline_fault_kind,
    /// What the line looked like before it went wrong: `MCPLINE_MESSAGE_REQUEST`,
    /// `MCPLINE_MESSAGE_RESPONSE`, or `MCPLINE_MESSAGE_NONE` if neither.
    pub shape: mcpline_message_kind,
    /// The offset in the line of the byte at fault.
    pub offset: usize,
    /// The length of the line, in bytes.
    pub length: usize,
    /// A description of the cause. It is a constant string.
    pub reason: mcpline_str,
    /// The start of the line, as far as it fitted in the buffer. These bytes come from the peer,
    /// and need not be UTF-8.
    pub text: mcpline_str,
}

/// A received message, or a fault. It points into the bytes that it was decoded from. Members that
/// do not apply to its kind are zero or empty.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct mcpline_message {
    /// Whether it is a request, a notification, a response, an error, a batch or a fault.
    pub kind: mcpline_message_kind,
    /// The code of an error response.
    pub code: i64,
    /// The whole message.
    pub whole: mcpline_json,
    /// The id, exactly as it was written. A fault has one if it could be found in the line.
    pub id: mcpline_json,
    /// The method of a request or a notification.
    pub method: mcpline_str,
    /// The `params` of a request or a notification (`{}` if they were left out), the `result` of a
    /// response, or the `error` object of an error.
    pub payload: mcpline_json,
    /// What was wrong, if the kind is `MCPLINE_MESSAGE_FAULT`.
    pub fault: mcpline_fault,
    /// Private.
    pub reserved: [usize; 4],
}

impl From<Message<'_>> for mcpline_message {
    #[cfg_attr(not(feature = "small"), inline(always))]
    fn from(message: Message<'_>) -> Self {
        let (kind, payload, code) = match message {
            Message::Request(it) => (MCPLINE_MESSAGE_REQUEST, Some(it.params().as_value()), 0),
            Message::Notification(it) => {
                (MCPLINE_MESSAGE_NOTIFICATION, Some(it.params().as_value()), 0)
            }
            Message::Response(it) => (MCPLINE_MESSAGE_RESPONSE, Some(it.result()), 0),
            Message::Error(it) => (MCPLINE_MESSAGE_ERROR, Some(it.error().as_value()), it.code()),
            Message::Batch(_) => (MCPLINE_MESSAGE_BATCH, None, 0),
        };
        let [a, b] = kept_index(Span::of(message.as_value()));
        let [c, d] = kept_index(payload.map(Span::of).unwrap_or_default());
        Self {
            reserved: [a, b, c, d],
            kind,
            code,
            whole: message.as_value().into(),
            id: message.id().map(Id::as_value).into(),
            method: message.method().unwrap_or_default().into(),
            payload: payload.into(),
            ..Self::default()
        }
    }
}

impl From<Fault<'_>> for mcpline_message {
    fn from(fault: Fault<'_>) -> Self {
        let kind = match fault.kind() {
            FaultKind::CutOff => MCPLINE_FAULT_CUT_OFF,
            FaultKind::InputLost => MCPLINE_FAULT_INPUT_LOST,
            FaultKind::TooLong => MCPLINE_FAULT_TOO_LONG,
            FaultKind::NotAMessage => MCPLINE_FAULT_NOT_A_MESSAGE,
            kind if kind.is_invalid_json() => MCPLINE_FAULT_INVALID_JSON,
            _ => MCPLINE_FAULT_ENVELOPE,
        };
        let shape = match fault.shape() {
            Shape::Request => MCPLINE_MESSAGE_REQUEST,
            Shape::Response => MCPLINE_MESSAGE_RESPONSE,
            _ => MCPLINE_MESSAGE_NONE,
        };
        Self {
            kind: MCPLINE_MESSAGE_FAULT,
            id: fault.id().map(Id::as_value).into(),
            fault: mcpline_fault {
                kind,
                shape,
                offset: fault.offset(),
                length: fault.length(),
                reason: fault.kind().reason().into(),
                text: fault.text().into(),
            },
            ..Self::default()
        }
    }
}

impl From<Result<Message<'_>, Fault<'_>>> for mcpline_message {
    #[cfg_attr(not(feature = "small"), inline(always))]
    fn from(item: Result<Message<'_>, Fault<'_>>) -> Self {
        match item {
            Ok(message) => message.into(),
            Err(fault) => fault.into(),
        }
    }
}

/// Parses one whole message that needs no decoder, such as the body of an HTTP request. `message`
/// points into `text`. If the text is not a valid message, this still returns `MCPLINE_OK`, and the
/// message's kind is `MCPLINE_MESSAGE_FAULT`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_message_parse(
    text: mcpline_json,
    message: *mut mcpline_message,
) -> mcpline_status {
    attempt(|| {
        let bytes: &[u8] = pointer::slice(text.data.cast(), text.size)?;
        Out::new(message)?.set(Message::parse(bytes).into())
    })
}
