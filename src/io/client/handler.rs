//! How a client loop reaches its application while a call is under way.

use crate::error::{Result, error};
use crate::frame::Spill;
use crate::json::Writer;
use crate::session::{Ask, ClientEvent, Failure};

/// The direction of the bytes that [`ClientHandler::trace`] sees.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Direction {
    /// To the server.
    Sent,
    /// From the server.
    Received,
}

/// Receives what a server sends while a client waits for a result. Every method is optional. `()`
/// is a handler that ignores everything, and a closure that takes a [`ClientEvent`] is one that has
/// only [`event`](Self::event).
pub trait ClientHandler {
    /// Sees every event: progress, log messages, changes, stray lines, the end of each call.
    fn event(&mut self, _event: ClientEvent<'_>) {}

    /// Writes the result when the server asks for elicitation, sampling or the roots, whether it
    /// asked with a request or with an `input_required` result. It is called only for what the
    /// client's capabilities declare. The time that it takes does not count towards any timeout.
    ///
    /// If it returns an error, that is sent to the server. 2026-07-28 has no way to send one, so
    /// there the call fails.
    fn answer(&mut self, _ask: Ask<'_>, _result: &mut Writer<'_>) -> Result {
        Err(error!(Unsupported, "the client has no answer to this request"))
    }

    /// Returns the [`Spill`] that takes the long values of a message that does not fit in the line
    /// buffer. Without one, such a message fails its call. Cursors, and the questions of an
    /// `input_required` result, are never spilled.
    fn spill(&mut self) -> Option<&mut dyn Spill> {
        None
    }

    /// Sees all bytes on the wire, in pieces. A line feed is always the last byte of its piece.
    fn trace(&mut self, _direction: Direction, _bytes: &[u8]) {}

    /// Returns true to cancel the current call or wait. The client calls it whenever it wakes.
    fn is_cancelled(&mut self) -> bool {
        false
    }
}

impl ClientHandler for () {}

impl<F: FnMut(ClientEvent<'_>)> ClientHandler for F {
    fn event(&mut self, event: ClientEvent<'_>) {
        self(event);
    }
}

/// Why a call failed. It is a [`Failure`] without the parts that borrow from the server's message.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FailureKind {
    /// The server answered with an error of this code.
    Rejected(i64),
    /// The response was not a valid message, or was too long.
    Fault(crate::rpc::FaultKind),
    /// The result breaks the protocol, or goes past the cap on pages or rounds.
    Invalid(crate::Error),
    /// The two sides share no revision.
    Mismatch,
    /// The time ran out.
    TimedOut,
    /// The application cancelled it.
    Cancelled,
    /// The link has ended, or could not be opened.
    Closed,
    /// The client could not send what it had to.
    Local(crate::Error),
}

impl From<Failure<'_>> for FailureKind {
    fn from(failure: Failure<'_>) -> Self {
        match failure {
            Failure::Rejected(error) => Self::Rejected(error.code()),
            Failure::Fault(fault) => Self::Fault(fault.kind()),
            Failure::Invalid(error) => Self::Invalid(error),
            Failure::Mismatch { .. } => Self::Mismatch,
            Failure::TimedOut => Self::TimedOut,
            Failure::Cancelled => Self::Cancelled,
            Failure::Closed => Self::Closed,
            Failure::Local(error) => Self::Local(error),
        }
    }
}
