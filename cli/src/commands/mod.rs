//! The client commands, by topic.

pub mod demo;
pub mod prompts;
pub mod resources;
pub mod server;
pub mod tools;

use std::io::{self, Write};
use std::path::PathBuf;

use crate::client::content::Printer;
use crate::client::print_json;
use crate::spool::Node;
use crate::terminal::{self, Stdout};

/// Where the content of a result goes.
#[derive(Debug, Default, clap::Args)]
pub struct Destination {
    /// Save images, audio and other binary content in this folder
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

impl Destination {
    /// Prints `result` raw, or lets `show` lay out its content. Files are saved either way.
    fn print(
        &self,
        result: &Node<'_>,
        is_json: bool,
        show: impl FnOnce(&mut Printer<'_>) -> io::Result<()>,
    ) -> io::Result<()> {
        let (mut output, folder) = (terminal::stdout(), self.out.as_deref());
        if !is_json {
            return show(&mut Printer::new(&mut output, folder)).and_then(|()| output.flush());
        }
        print_json(&mut output, result)?;
        folder.map_or(Ok(()), |_| show(&mut Printer::new(&mut io::sink(), folder)))
    }
}

/// Makes `print` leave an empty line between entries.
fn spaced(
    print: fn(&mut Stdout, &Node<'_>) -> io::Result<()>,
) -> impl FnMut(&mut Stdout, &Node<'_>) -> io::Result<()> {
    let mut gap = "";
    move |output, entry| {
        output.write_all(std::mem::replace(&mut gap, "\n").as_bytes())?;
        print(output, entry)
    }
}
