//! The client's and the server's state machines, for both eras of the protocol.
//!
//! They are plain values: a message or the time goes in, and an event comes out. They own no
//! buffer, so a caller can reply while it still holds the request.

mod capabilities;
mod client;
mod server;

pub use capabilities::Capabilities;
pub use client::ClientSpill;
pub use client::{
    Ask, AskId, AskSlot, CallId, Change, ClientConfig, ClientEvent, ClientRequest, ClientSlot,
};
pub use client::{ClientSession, Failure, Inbox, InputRequired, Interest, Outcome, Sequel, Stray};
pub use server::{Admitted, Progress, Refusal, ServerEvent, ServerSession, ServerSlot, Ticket};
pub(crate) use server::{
    Calls, Grant, Hearing, Note, Problem, Purpose, Stage, Terms, Verdict, id_to_answer,
};
pub(crate) use server::{Wording, put_response_head};
