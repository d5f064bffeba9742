//! What a session tells its application.

use core::fmt;

use super::{Ask, AskId, CallId, Change, Outcome};
use crate::error::Error;
use crate::json::{Object, Value};
use crate::mcp::Revision;
use crate::rpc::{ErrorResponse, Fault, Message, Notification};

/// Something that happened on a client's connection. It borrows from the line that caused it.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum ClientEvent<'m> {
    /// The result of `initialize` or `server/discover`, with the server's name, capabilities and
    /// instructions. If there are several, the last one before [`Ready`](Self::Ready) is the one in
    /// force.
    Described(Object<'m>),
    /// Requests can now be made, in this revision.
    Ready(Revision),
    /// The server seems to have exited when it received `server/discover`, as some older servers
    /// do. Start it again and call [`reconnect`](super::ClientSession::reconnect); the session will
    /// then send `initialize`.
    Restart,
    /// The connection has ended, or could not be opened.
    Closed(Failure<'m>),
    /// A call has ended. Each does so exactly once.
    Ended(CallId, Outcome<'m>),
    /// The parameters of `notifications/progress`, for a call in flight that asked for it.
    Progress(CallId, Object<'m>),
    /// A subscription has begun, with the filter that the server agreed to.
    Listening(CallId, Object<'m>),
    /// Something on the server has changed.
    Changed(Change<'m>),
    /// The parameters of a log message.
    Log(Object<'m>),
    /// Any other notification.
    Notification(Notification<'m>),
    /// The server waits for an [`answer`](super::ClientSession::answer) or a
    /// [refusal](super::ClientSession::refuse).
    Asked(AskId, Ask<'m>),
    /// The server has cancelled a request that was reported as [`Asked`](Self::Asked).
    Withdrawn(AskId),
    /// A line that changed nothing, and that a log may want to mention.
    Stray(Stray<'m>),
}

/// Why a call has no result, or a connection has ended.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Failure<'m> {
    /// The server answered with an error.
    Rejected(ErrorResponse<'m>),
    /// The response was not a valid message, or was too long.
    Fault(Fault<'m>),
    /// The result breaks the protocol, or goes past the cap on pages or rounds.
    Invalid(Error),
    /// The two sides share no revision.
    #[non_exhaustive]
    Mismatch {
        /// The revision that the client proposed.
        ours: Revision,
        /// The server's offer, or its list.
        theirs: Value<'m>,
    },
    /// The time ran out.
    TimedOut,
    /// The application cancelled it.
    Cancelled,
    /// The server's output ended, or the link was replaced.
    Closed,
    /// The client could not send what it had to.
    Local(Error),
}

/// A received line that had no effect on any call, and is reported only so that it can be logged.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Stray<'m> {
    /// A line that is not a message, such as log text.
    Fault(Fault<'m>),
    /// A response or a notification that belongs to no call in flight.
    Unmatched(Message<'m>),
    /// A request that the session refuses itself, or a batch in a revision that has none.
    Refused(Message<'m>),
    /// A request that gets no response, because the revision does not allow the client to send one,
    /// or because no slot can hold its id.
    Unanswered(Message<'m>),
}

/// It quotes the server, whose text may hold control characters.
impl fmt::Display for Failure<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Rejected(error) => {
                write!(formatter, "the server answered with error {}", error.code())?;
                error.message().map_or(Ok(()), |message| write!(formatter, ": {message}"))
            }
            Self::Fault(fault) => write!(formatter, "the server's response is unusable: {fault}"),
            Self::Invalid(error) => write!(formatter, "the server's result is unusable: {error}"),
            Self::Mismatch { ours, theirs } => write!(
                formatter,
                "no common protocol revision: the client asked for {ours}, the server speaks {theirs}"
            ),
            Self::TimedOut => formatter.write_str("the request timed out"),
            Self::Cancelled => formatter.write_str("the request was cancelled"),
            Self::Closed => formatter.write_str("the server closed the connection"),
            Self::Local(error) => error.fmt(formatter),
        }
    }
}

impl core::error::Error for Failure<'_> {}

/// It quotes the server, whose text may hold control characters.
impl fmt::Display for Stray<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (verdict, message) = match self {
            Self::Fault(fault) => return fault.fmt(formatter),
            Self::Unmatched(message) => ("belongs to no request in flight", message),
            Self::Refused(message) => ("was refused", message),
            Self::Unanswered(message) => ("cannot be answered", message),
        };
        match (message, message.method(), message.id()) {
            (_, Some(method), _) => write!(formatter, "{method} {verdict}"),
            (Message::Batch(_), ..) => write!(formatter, "a batch {verdict}"),
            (Message::Error(error), ..) => write!(formatter, "error {} {verdict}", error.code()),
            (.., Some(id)) => write!(formatter, "the response with id {id} {verdict}"),
            _ => write!(formatter, "a message {verdict}"),
        }
    }
}
