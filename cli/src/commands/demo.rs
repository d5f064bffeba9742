//! `mcpline demo`: asks the demo server a question, and shows each line on the wire.

use std::io::{self, Write};

use mcpline::json::Object;
use mcpline::mcp::Revision;

use super::{Destination, tools};
use crate::client::{Session, Settings, Trace};
use crate::exit::{Failure, Result};
use crate::link::Target;
use crate::terminal::{self, STRONG};

const QUESTION: &str = "can I bring a dog";

#[derive(Debug, clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    settings: Settings,
}

pub fn run(Arguments { mut settings }: Arguments) -> Result {
    let revision = *settings.revision.get_or_insert(Revision::V2025_06_18);
    let program = std::env::current_exe()
        .map_err(|error| Failure::protocol(format_args!("cannot find this program: {error}")))?;
    let target =
        Target { command: vec![program.into(), "demo-server".into()], ..Target::default() };

    heading(&format!("Start `mcpline demo-server`, and open a session in {revision}"))?;
    let mut session = Session::open(&settings, Default::default(), target, Trace::Stdout)?;

    heading("\nList its tools")?;
    let query = format!("query={QUESTION}").parse().map_err(Failure::Usage)?;
    let arguments = tools::typed_arguments(&mut session, "search", Object::EMPTY, &[query])?;

    heading(&format!("\nSearch for \"{QUESTION}\""))?;
    let result = tools::request(&mut session, "search", &arguments)?;

    heading("\nThe answer")?;
    tools::print(&result, &Destination::default(), false)
}

fn heading(text: &str) -> io::Result<()> {
    let mut output = terminal::stdout();
    output.styled(STRONG, text)?;
    writeln!(output)?;
    output.flush()
}
