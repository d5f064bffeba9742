//! The client's and the server's state machines, for both eras of the protocol.
//!
//! They are plain values: a message or the time goes in, and an event comes out. They own no
//! buffer, so a caller can reply while it still holds the request.

mod capabilities;

pub use capabilities::Capabilities;
