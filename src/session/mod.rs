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
pub(crate) use server::{Action, Admission, Calls, Detail, Note, Plan, Problem, Purpose, Received};
pub use server::{Admitted, Progress, Refusal, Reply, ServerEvent, ServerInfo, ServerSession};
pub(crate) use server::{DISCOVER_RESULT, EMPTY_RESULT, ERROR, INITIALIZE_RESULT};
pub use server::{ServerSlot, Ticket};
pub(crate) use server::{Shared, Stage, Target, Terms, Wording, template, wording};
