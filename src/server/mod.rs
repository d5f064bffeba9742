//! An MCP server that offers tools, resources and prompts, using only buffers that you give it.
//!
//! Declare each tool with [`tool!`], and list the [`Tool`]s, [`Resource`]s and [`Prompt`]s in a
//! constant [`Service`]. A [`Server`] serves that over one connection, to a client of any revision.
//! On a desktop, pass the server to `io::serve`. Anywhere else, [`feed`](Server::feed) it the bytes
//! that you receive, and send the bytes that are [`pending`](Server::pending), as below.
//! [`Server::new`] says how large its buffers must be.
//!
//! ```
//! use mcpline::server::{Server, Service, Tool, tool};
//!
//! const ADD: Tool = tool!("add", "Adds two numbers", |_, call, a: i32, b: i32| {
//!     call.text_fmt(format_args!("{}", i64::from(a) + i64::from(b)))
//! });
//! const SERVICE: Service = Service::new("adder", "1.0").tools(&[ADD]);
//!
//! let (mut line, mut output) = ([0; 512], [0; 64]);
//! let mut server = Server::new(&SERVICE, (), &mut line, &mut output);
//!
//! let mut input = &br#"{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18"}}
//! {"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"add","arguments":{"a":2,"b":3}}}
//! "#[..];
//! let mut wire = Vec::new();
//! while !input.is_empty() || !server.pending().is_empty() {
//!     input = &input[server.feed(input)..];
//!     let pending = server.pending();
//!     wire.extend(pending);
//!     let count = pending.len();
//!     server.sent(count);
//! }
//! assert!(wire.ends_with(b"\"result\":{\"content\":[{\"type\":\"text\",\"text\":\"5\"}]}}\n"));
//! ```
//!
//! # How the source is arranged
//!
//! Each folder uses only those above it in this table.
//!
//! | Folder | Job |
//! |---|---|
//! | `params` | A parameter: its check, its schema, and the words for a bad argument |
//! | `state` | What is known between messages, and how the tables are read |
//! | `input` | The line being received, what is dropped from a long one, and batches |
//! | `output` | The one message being sent, as a chain of templates |
//! | `call` | What a handler can do: add content, fail, defer or ask |
//! | `methods` | One file for each part of the protocol, such as tools or subscriptions |
//! | `declare` | The service and its tools, resources and prompts |
//! | `engine` | The server, which joins them all |
//!
//! For a `tools/call`, `input` reads the line, and the [session](crate::session::ServerSession)
//! decides whether it may be served. `engine::dispatch` gives it to `methods::tools`, which finds
//! the tool and checks the arguments. The engine then runs the handler with a `call`, and `output`
//! sends what the handler wrote, inside the JSON-RPC envelope. Each optional feature is reached
//! through a pointer that its setter stores, so firmware links only what it uses.

mod call;
mod declare;
mod engine;
mod input;
mod methods;
mod output;
mod params;
mod state;
mod uri_template;

pub use crate::session::{Progress, ServerSlot, Ticket};
#[doc(inline)]
pub use crate::{__prompt as prompt, __record as record, __tool as tool};
pub use call::{Call, Handler, PieceWriter, Reader};
#[cfg(feature = "schemars")]
pub use declare::Described;
pub use declare::{Argument, ListOf, Scaled, StreamedBytes, StreamedText};
pub use declare::{Catalog, Event, Prompt, Resource, Service, Tool};
pub use engine::{Fragment, Server, Staged};
pub use params::{Choices, Param, Params};
pub use state::{Changes, Subscription};

/// What the C library needs in order to let the engine read C's tables in place.
#[cfg(feature = "foreign")]
pub(crate) mod foreign {
    pub use super::declare::Table;
    pub use super::params::Signature;
    pub(crate) use super::params::Type;
    pub use super::state::{Declaration, Property};
}
