//! Small loops that join the state machines to a link, each behind the feature of its name: `std`,
//! `embedded-io` and `embedded-io-async`.

mod client;
mod server;

pub use client::*;
pub use server::*;
