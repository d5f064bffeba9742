//! Copies of a message, an id and a fault, which outlive the line that they came in and can be sent
//! to another thread. Each has a method `get`, which gives the borrowed view without parsing again.

mod edit;
mod fault;
mod id;
mod message;

pub use fault::OwnedFault;
pub use id::OwnedId;
pub use message::OwnedMessage;
