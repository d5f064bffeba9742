//! `mcpline completions`: a script with which a shell completes commands and options.

use std::io::Write;

use clap_complete::Shell;

use crate::exit::Result;
use crate::terminal;

#[derive(Debug, clap::Args)]
pub struct Arguments {
    /// The shell that will read the script
    shell: Shell,
}

pub fn run(arguments: Arguments, mut command: clap::Command) -> Result {
    // The generator panics if a write fails, so it writes to memory.
    let mut script = Vec::new();
    clap_complete::generate(arguments.shell, &mut command, "mcpline", &mut script);
    let mut output = terminal::stdout();
    Ok(output.write_all(&script).and_then(|()| output.flush())?)
}
