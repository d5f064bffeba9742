//! How a client loop reaches its application while a call is under way.

use crate::error::{Result, error};
use crate::frame::Spill;
use crate::json::Writer;
use crate::session::{Ask, ClientEvent, Failure};

/// The way that bytes are going.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Direction {
    /// To the server.
    Sent,
    /// From the server.
    Received,
}

/// Hears what happens while a client waits. `()` ignores all of it, and a closure that takes a
/// [`ClientEvent`] is a handler too.
pub trait ClientHandler {
    /// Sees every event: progress, log messages, changes, stray lines, the end of each call.
    fn event(&mut self, _event: ClientEvent<'_>) {}

    /// Writes the result for elicitation, sampling or the roots, in either era. It is asked only
    /// for what the client's capabilities declare, and the time it takes counts against no call.
    ///
    /// An error goes to the server; in a stateless revision, which has no way to send one, it
    /// fails the call.
    fn answer(&mut self, _ask: Ask<'_>, _result: &mut Writer<'_>) -> Result {
        Err(error!(Unsupported, "the client has no answer to this request"))
    }

    /// Where the long values go, of a line that outgrows the buffer. Without one such a line
    /// fails its call. Cursors and what an `input_required` result asks for never spill.
    fn spill(&mut self) -> Option<&mut dyn Spill> {
        None
    }

    /// Sees all bytes on the wire, in pieces. A line feed is always the last byte of its piece.
    fn trace(&mut self, _direction: Direction, _bytes: &[u8]) {}

    /// Whether to give up what is being waited for. It is asked whenever the loop wakes.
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

/// What is left of a [`Failure`] once its line is gone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FailureKind {
    /// The server answered with an error of this code.
    Rejected(i64),
    /// The response was a bad line.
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
