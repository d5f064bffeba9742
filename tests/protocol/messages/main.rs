//! Typed views, builders, the shape check and the serde bridge, through the public API.
//!
//! The field table itself is held against the schemas by a unit test, in `src/mcp/schema_tests.rs`.

mod bridge;
mod builders;
mod examples;
mod fuzzed;
mod generated;
mod rebuild;
mod shape;
#[path = "../../support/shared.rs"]
mod shared;
mod views;
