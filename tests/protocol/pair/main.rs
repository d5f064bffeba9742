//! Our client and our server, joined in memory.

mod allocation;
mod exchange;
mod large;
mod schemas;
mod service;
#[path = "../../support/shared.rs"]
mod shared;
mod simulation;
