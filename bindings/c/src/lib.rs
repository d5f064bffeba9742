//! The C library of mcpline. `include/mcpline.h` is written from this crate by cbindgen.
//!
//! # Safety
//!
//! Every function has the one contract that opens the header: a pointer that is not null points
//! to as much live memory as its type or its size says, for as long as the comment says. All else
//! is checked: `block` guards state against misuse and re-entry, and `pointer` and `span` turn
//! what C passes into Rust values.

#![no_std]
#![allow(non_camel_case_types, reason = "the names are C's")]
#![allow(
    unsafe_op_in_unsafe_fn,
    clippy::missing_safety_doc,
    reason = "every unsafe function rests on the one contract above"
)]
#![deny(clippy::indexing_slicing, clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod status;

mod block;
mod panic;
mod pointer;
mod protocol;
mod span;

mod json;
mod message;
mod node;
mod outgoing;
mod reader;
mod walk;
mod writer;

mod spill;

mod decoder;
mod encoder;
mod events;

mod server;
mod session;

mod client;
mod http;

pub use client::*;
pub use decoder::*;
pub use encoder::*;
pub use events::*;
pub use http::*;
pub use json::*;
pub use message::*;
pub use node::*;
pub use outgoing::*;
pub use protocol::*;
pub use reader::*;
pub use server::*;
pub use session::*;
pub use span::*;
pub use spill::*;
pub use status::*;
pub use walk::*;
pub use writer::*;
