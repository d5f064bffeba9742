//! The fuzz targets' oracles on seeded inputs, and the generator that users fuzz with.

#[allow(dead_code, reason = "shared with the codec's tests")]
#[path = "../codec/generate.rs"]
mod generate;
mod generator;
mod oracles;
#[allow(dead_code, reason = "shared with the codec's tests")]
#[path = "../codec/recorder.rs"]
mod recorder;
mod seeded;
mod seeds;
#[path = "../codec/streaming.rs"]
mod streaming;
#[allow(dead_code, reason = "shared with the codec's tests")]
#[path = "../codec/support.rs"]
mod support;
