//! The scanner, the views, the writer, the decoder and the encoder, through the public API.
//!
//! Every random test is seeded. `scripts/check small` runs them all again on the build for size.

mod agreement;
mod backends;
mod corpus;
mod differential;
mod encoder;
mod envelope;
mod framing;
mod generate;
mod index;
mod limits;
mod numbers;
mod recorder;
#[path = "../support/shared.rs"]
mod shared;
mod spill;
mod streaming;
mod support;
mod tokens;
mod views;
mod writer;
