//! MCP on [tokio](https://tokio.rs): a server with `async` tools, and a codec.
//!
//! [`serve`] runs a [`Service`](crate::server::Service) over any pair of streams, such as standard
//! input and output or the halves of a socket. Each call of an [`async_tool!`] is a task of its own.
//! It can report progress, it is dropped when the client cancels, and a panic in it fails that call
//! alone.
//!
//! ```
//! use std::time::Duration;
//!
//! use mcpline::io::tokio::{AsyncState, async_tool, serve};
//! use mcpline::server::{Service, Tool};
//!
//! const WAIT: Tool<AsyncState> = async_tool!("wait", "Waits", |_, _, milliseconds: u16| {
//!     tokio::time::sleep(Duration::from_millis(milliseconds.into())).await;
//!     Ok("done")
//! });
//! const SERVICE: Service<AsyncState> = Service::new("timer", "1.0").tools(&[WAIT]);
//!
//! # #[tokio::main(flavor = "current_thread")]
//! # async fn main() -> std::io::Result<()> {
//! let input = br#"{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18"}}
//! {"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"wait","arguments":{"milliseconds":5}}}
//! "#;
//! let mut output = Vec::new();
//! serve(&SERVICE, (), &input[..], &mut output).await?;
//! assert!(output.ends_with(b"\"result\":{\"content\":[{\"type\":\"text\",\"text\":\"done\"}]}}\n"));
//! # Ok(())
//! # }
//! ```
//!
//! [`Codec`] is for a program that handles messages itself, such as a proxy.

mod call;
mod codec;
mod handle;
mod macros;
mod serve;
mod state;

#[doc(inline)]
pub use crate::__async_tool as async_tool;
pub use call::{AsyncCall, Reply};
pub use codec::Codec;
pub use handle::Handle;
pub use serve::{run, serve};
pub use state::AsyncState;
