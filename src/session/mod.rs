//! The rules of an MCP connection, as a state machine for each side: [`ClientSession`] and
//! [`ServerSession`]. Most programs want `io::Client` or [`Server`](crate::server::Server), which
//! are built on these. Use a session directly if you have your own loop and your own way to
//! dispatch.
//!
//! A session does no I/O and reads no clock: you give it a message or the time, and it returns an
//! event. It owns no buffer, so you can write a reply while you still hold the request.
//!
//! Each session speaks both *eras* of the protocol. In the handshake era, 2024-11-05 to 2025-11-25,
//! a connection opens with `initialize`. In the stateless era, 2026-07-28, each request carries its
//! own revision and the client's capabilities.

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
