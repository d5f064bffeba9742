//! Ready-made loops that run a server or a client over a link, such as a pipe or a UART.
//!
//! The rest of the crate only takes and gives bytes. Each loop here needs the feature that is named
//! after its traits: `std`, `tokio`, `embedded-io` or `embedded-io-async`.

mod client;
mod server;
#[cfg(feature = "tokio")]
pub mod tokio;

pub use client::*;
pub use server::*;
