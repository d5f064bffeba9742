//! The `mcpline` command: everything that needs an operating system.
//!
//! Each subcommand is a module with an `Arguments` and a `run`.

mod exit;
mod interrupt;
mod link;
mod terminal;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Call, inspect and bridge Model Context Protocol servers.
#[derive(Debug, Parser)]
#[command(name = "mcpline", version, after_help = exit::HELP)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Debug, Subcommand)]
enum Command {}

fn main() -> ExitCode {
    exit::report(run(Arguments::parse().command))
}

fn run(command: Command) -> exit::Result {
    match command {}
}
