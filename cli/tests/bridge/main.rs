//! `mcpline bridge` and `--url`, against a mock server. Everything stays on loopback.
#![cfg(unix)]

mod device;
mod mock;
mod safety;
mod serial;
mod sessions;
mod soak;
mod stateless;
mod support;
mod tap;
mod uart;
mod url;
