//! A whole MCP server, in memory that the caller owns.
//!
//! A [`Service`] is a constant description: tables of [`Tool`]s, [`Resource`]s and [`Prompt`]s. A
//! [`Server`] runs it over one connection: [`feed`](Server::feed) it bytes, and send what is
//! [`pending`](Server::pending). Each optional feature is reached through a pointer that its
//! setter installs, so firmware links only what it uses. The steps of a request are marked
//! `inline(never)`, so that each one's locals have left the stack when the next begins.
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

mod argument;
mod ask;
mod batch;
mod call;
mod changes;
mod completion;
mod content;
mod deferred;
mod desk;
mod draft;
mod engine;
mod event;
mod frame;
mod item;
mod job;
mod label;
mod list;
mod logging;
mod macros;
mod opening;
mod param;
mod prompts;
mod reception;
mod resources;
mod rounds;
mod schema;
mod service;
mod staging;
mod subscriptions;
mod template;
mod tools;
mod turn;

pub use crate::session::{Progress, ServerSlot, Ticket};
#[doc(inline)]
pub use crate::{__prompt as prompt, __tool as tool};
pub use argument::{Argument, ListOf, StreamedBytes, StreamedText};
pub use call::{Call, Handler};
pub use changes::Changes;
pub use content::Reader;
pub use engine::Server;
pub use event::Event;
#[cfg(feature = "foreign")]
pub(crate) use param::Type;
pub use param::{Choices, Param, Params};
pub use prompts::Prompt;
pub use resources::Resource;
pub use service::{Catalog, Service};
pub use staging::Staged;
pub use subscriptions::Subscription;
pub use tools::Tool;
