//! The Model Context Protocol (MCP) without a heap: a parser, an encoder, a client and a server.
//!
//! The core of the crate works in memory that you lend it, so one program's RAM does not depend on
//! what its peer sends. It takes and gives bytes, and so does no I/O, reads no clock and never
//! allocates. The features `std` (which is on by default), `tokio`, `schemars` and `arbitrary` add
//! parts that do; with `default-features = false`, the crate is only its core.
//!
//! | To | Start at |
//! |---|---|
//! | Write a server | [`server`], or `io::tokio` for `async` tools |
//! | Call a server | `io::Client` |
//! | Read and write messages yourself | [`frame`] |
//!
//! Each module uses only those above it in this table:
//!
//! | Module | Job |
//! |---|---|
//! | [`json`] | Views of validated JSON, and a writer |
//! | [`rpc`] | JSON-RPC messages and ids, and the faults of lines that are no messages |
//! | [`frame`] | Bytes in, messages out, and the reverse |
//! | [`mcp`] | Revisions, methods and typed messages |
//! | [`session`] | The state machines of a client and a server, the handshake among them |
//! | [`server`] | A whole server: tables of tools, resources and prompts |
//! | [`http`] | Streamable HTTP's rules for headers and statuses |
//! | `io` | Loops over `std::io`, tokio, `embedded-io` and `embedded-io-async` |
//! | `arbitrary` | Messages and conversations made from a fuzzer's bytes |
//!
//! | Feature | Adds | Uses the heap |
//! |---|---|---|
//! | `std` (default) | `io::serve`, `io::Client` and `rpc::OwnedMessage`; `String` and `Vec` as JSON | Yes |
//! | `serde` (default) | Your own structs as JSON, through `json::Serde` | No |
//! | `tokio` | `io::tokio`: a server with `async` tools, and a codec | Yes |
//! | `schemars` | A tool's schema from your own struct | Yes |
//! | `embedded-io`, `embedded-io-async` | A server's loop and a client over those traits | No |
//! | `arbitrary` | The module `arbitrary` | Yes |
//! | `small` | No items: it makes the code smaller and slower, for firmware | No |

#![no_std]
#![deny(unsafe_code)]
#![cfg_attr(
    not(test),
    deny(clippy::indexing_slicing, clippy::unwrap_used, clippy::expect_used, clippy::panic)
)]

#[cfg(any(test, feature = "std"))]
extern crate std;

mod bytes;
mod error;
#[cfg(feature = "std")]
mod owned;
#[allow(unsafe_code, reason = "vector code, and vouching for the bytes that have been validated")]
mod scan;

#[cfg(feature = "arbitrary")]
pub mod arbitrary;
#[cfg(feature = "foreign")]
#[doc(hidden)]
pub mod foreign;
pub mod frame;
pub mod http;
#[cfg(any(feature = "std", feature = "embedded-io", feature = "embedded-io-async"))]
pub mod io;
pub mod json;
pub mod mcp;
pub mod rpc;
pub mod server;
pub mod session;

pub use error::{Error, ErrorKind, Result};

/// Hooks for this project's own tests and fuzz targets. They may change in any release.
#[cfg(feature = "unstable")]
#[doc(hidden)]
pub mod unstable {
    pub use crate::scan::Backend;
}

/// Runs the manual's examples with the other doc tests.
#[cfg(all(doctest, feature = "serde", feature = "std"))]
mod manual {
    #[doc = include_str!("../README.md")]
    mod readme {}
    #[cfg(all(feature = "schemars", feature = "tokio"))]
    #[doc = include_str!("../docs/async.md")]
    mod asynchronous {}
    #[doc = include_str!("../docs/client.md")]
    mod client {}
    #[doc = include_str!("../docs/codec.md")]
    mod codec {}
    #[cfg(feature = "arbitrary")]
    #[doc = include_str!("../docs/fuzzing-in-process.md")]
    mod fuzzing {}
    #[doc = include_str!("../docs/http.md")]
    mod http {}
    #[doc = include_str!("../docs/messages.md")]
    mod messages {}
    #[doc = include_str!("../docs/server.md")]
    mod server {}
}
