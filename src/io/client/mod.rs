//! Clients that make one call at a time and wait for it.
//!
//! The work is done by [`engine`], which does no I/O. Each loop only moves its bytes.

#[cfg(feature = "std")]
mod blocking;
#[cfg(feature = "std")]
mod child;
#[cfg(any(feature = "embedded-io", feature = "embedded-io-async"))]
mod embedded;
mod engine;
#[cfg(feature = "std")]
mod error;
mod handler;
mod notes;
#[cfg(feature = "std")]
mod serial;
#[cfg(feature = "std")]
mod threads;
#[cfg(feature = "std")]
mod transport;

#[cfg(feature = "embedded-io")]
pub use embedded::EmbeddedClient;
#[cfg(any(feature = "embedded-io", feature = "embedded-io-async"))]
pub use embedded::{ClientBuffers, EmbeddedError};
#[cfg(feature = "embedded-io-async")]
pub use embedded::{EmbeddedAsyncClient, Timer};
pub use handler::{ClientHandler, Direction, FailureKind};
#[cfg(feature = "std")]
pub use {
    blocking::{Client, ClientBuilder},
    child::ChildProcess,
    error::ClientError,
    serial::{SerialEvent, SerialLine},
    transport::{Link, Transport},
};
