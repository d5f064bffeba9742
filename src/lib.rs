//! The Model Context Protocol without a heap.
//!
//! One resumable scanner validates each byte once. Everything else is a borrowed view over bytes
//! that it has passed, or a writer into memory that the caller owns. The crate does no I/O, reads
//! no clock and never allocates.
//!
//! Each module uses only those above it:
//!
//! | Module | Job |
//! |---|---|
//! | [`json`] | Views of validated JSON, and a writer |
//! | [`rpc`] | JSON-RPC messages, ids and faults |
//! | [`frame`] | Bytes in, messages out, and the reverse |
//! | [`mcp`] | Revisions, methods and typed messages |
//! | [`session`] | The state machines of a client and a server |
//! | [`server`] | A whole server: tables of tools, resources and prompts |
//! | [`http`] | Streamable HTTP's rules for headers and statuses |
//! | `io` | Loops over `std::io`, `embedded-io` and `embedded-io-async` |
//! | `arbitrary` | Messages and conversations made from a fuzzer's bytes |
//!
//! To write a server, start at [`server`]; to call one, at `io::Client`.
//!
//! | Feature | Adds |
//! |---|---|
//! | `std` (default) | `io::serve` and `io::Client`; `String` and `Vec` as JSON. These use the heap |
//! | `serde` (default) | Your own structs as JSON, through `json::Serde` |
//! | `embedded-io`, `embedded-io-async` | A server's loop and a client over those traits |
//! | `arbitrary` | The module `arbitrary`, which uses the heap |
//! | `small` | Nothing: it trades speed for flash |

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
