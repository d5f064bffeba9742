//! The oracles, which live with the tests so that `cargo test` runs them too.

#[path = "../../tests/fuzz/oracles/mod.rs"]
pub mod oracles;
#[path = "../../tests/codec/recorder.rs"]
pub mod recorder;
#[path = "../../tests/codec/streaming.rs"]
pub mod streaming;
#[path = "../../tests/codec/support.rs"]
pub mod support;
