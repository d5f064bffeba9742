//! `mcpline bridge` and `--url`, against a mock server. Everything stays on loopback.
#![cfg(unix)]

mod device;
mod mock;
mod safety;
mod sessions;
mod stateless;
mod support;
mod url;
