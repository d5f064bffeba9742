//! What must hold for any input. Each `check` is a fuzz target in `fuzz/`, and a seeded test here.
//!
//! An input is bytes from the wire, so a transcript is a seed for every target. Its last bytes
//! also choose buffer sizes and the like. For the state machines it is a [`script::Script`].

pub mod backends;
pub mod chunking;
pub mod client;
pub mod differential;
pub mod http;
pub mod ledger;
pub mod round_trip;
pub mod script;
pub mod server;
pub mod service;
pub mod spill;

use fastrand::Rng;

/// The source of an input's settings, which a change elsewhere in the input leaves alone.
pub fn settings(input: &[u8]) -> Rng {
    Rng::with_seed(input.iter().rev().take(8).fold(0, |seed, &byte| seed << 8 | u64::from(byte)))
}

pub fn lines(input: &[u8]) -> impl Iterator<Item = &[u8]> {
    input.split(|&byte| byte == b'\n')
}
