//! The `mcpline` command: everything that needs an operating system.

mod bridge;
mod check;
mod client;
mod commands;
mod completions;
mod corpus;
mod decode;
mod demo_server;
mod exit;
mod fuzz;
mod interrupt;
mod json;
mod link;
#[cfg(test)]
mod manual;
mod message;
mod probe;
mod revision;
mod schemas;
mod size;
mod spool;
mod terminal;
mod text_file;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use crate::commands::{demo, prompts, resources, server, tools};

/// Call, inspect and bridge Model Context Protocol servers.
#[derive(Debug, Parser)]
#[command(name = "mcpline", version, after_help = exit::HELP)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Debug, Subcommand)]
enum Command {
    /// Show a server's name, revision, capabilities and instructions
    Info(client::Options),
    /// List a server's tools and their parameters
    Tools(client::Options),
    /// Call a tool, and print the text of its result
    Call(tools::CallArguments),
    /// List a server's resources and resource templates
    Resources(client::Options),
    /// Print a resource
    Read(resources::ReadArguments),
    /// List a server's prompts and their arguments
    Prompts(client::Options),
    /// Print a prompt's messages
    Prompt(prompts::GetArguments),
    /// Make any request, and print its result
    Request(server::RequestArguments),
    /// Explain a file of recorded MCP traffic line by line, and point at what is wrong
    Decode(decode::Arguments),
    /// Ask the demo server a question, and show each line on the wire
    Demo(demo::Arguments),
    /// Run a small stdio server to try the other commands on
    DemoServer,
    /// Relay a server to another transport: a serial device to stdio, or any server to HTTP
    Bridge(bridge::Arguments),
    /// Examine your server against the specification; exits with 1 if it breaks a MUST
    Check(probe::Options),
    /// Search for input that your server mishandles; exits with 1 on a finding
    Fuzz(fuzz::Arguments),
    /// Write seeds and a dictionary for libFuzzer, AFL++ or atheris
    Corpus(corpus::Arguments),
    /// Print the tab-completion script for a shell
    Completions(completions::Arguments),
}

fn main() -> ExitCode {
    exit::report(run(Arguments::parse().command))
}

fn run(command: Command) -> exit::Result {
    match command {
        Command::Info(options) => server::info(options),
        Command::Tools(options) => tools::list(options),
        Command::Call(arguments) => tools::call(arguments),
        Command::Resources(options) => resources::list(options),
        Command::Read(arguments) => resources::read(arguments),
        Command::Prompts(options) => prompts::list(options),
        Command::Prompt(arguments) => prompts::get(arguments),
        Command::Request(arguments) => server::request(arguments),
        Command::Decode(arguments) => decode::run(arguments),
        Command::Demo(arguments) => demo::run(arguments),
        Command::DemoServer => demo_server::run(),
        Command::Bridge(arguments) => bridge::run(arguments),
        Command::Check(options) => check::run(options),
        Command::Fuzz(arguments) => fuzz::run(arguments),
        Command::Corpus(arguments) => corpus::run(arguments),
        Command::Completions(arguments) => completions::run(arguments, Arguments::command()),
    }
}
