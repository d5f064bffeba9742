//! JSON-RPC 2.0 as MCP uses it. A [`Message`] is one that was received, and an [`Outgoing`] is one
//! to be sent. A [`Fault`] describes a line that was not a valid message. [`code`] has the error
//! codes.

pub mod code;
mod envelope;
mod fault;
mod id;
mod judgement;
mod message;
mod outgoing;
mod outline;
#[cfg(feature = "std")]
mod owned;

pub(crate) use envelope::Envelope;
pub use fault::{Fault, FaultKind, Shape};
pub(crate) use id::KeptId;
pub use id::{Id, ToId};
pub use message::{Batch, ErrorResponse, Message, Notification, Request, Response};
pub use outgoing::Outgoing;
pub(crate) use outgoing::put_head;
pub(crate) use outline::Outline;
#[cfg(feature = "std")]
pub use owned::{OwnedFault, OwnedId, OwnedMessage};
