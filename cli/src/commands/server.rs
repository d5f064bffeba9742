//! `mcpline info` and `mcpline request`, which suit any server whatever it offers.

use std::io::Write;

use mcpline::mcp::Method;
use mcpline::session::ClientRequest;

use crate::client::values::JsonObject;
use crate::client::{Options, listing, print_json};
use crate::exit::Result;
use crate::json::Indented;
use crate::terminal;

#[derive(Debug, clap::Args)]
pub struct RequestArguments {
    /// The method, such as ping or completion/complete
    method: String,

    /// Its params as a JSON object, or @FILE, or @- for standard input
    #[arg(value_name = "JSON")]
    params: Option<JsonObject>,

    #[command(flatten)]
    options: Options,
}

pub fn info(options: Options) -> Result {
    let (mut session, mut output) = (options.connect()?, terminal::stdout());
    let revision = session.revision().map_or("", |revision| revision.name());
    session.describe(|result| match options.json {
        true => print_json(&mut output, &result),
        false => listing::server(&mut output, &result, revision).and_then(|()| output.flush()),
    })
}

pub fn request(arguments: RequestArguments) -> Result {
    let RequestArguments { method, params, mut options } = arguments;
    // A server refuses these to a client that has not declared their extension.
    if ["tasks/get", "tasks/update", "tasks/cancel"].contains(&method.as_str()) {
        options.settings.extensions.push("io.modelcontextprotocol/tasks".into());
    }
    let (mut session, params) = (options.connect()?, JsonObject::object(params.as_ref()));
    if Method::named(&method).is_some_and(Method::is_notification) {
        return session.notify(&method, params);
    }
    let result = session.request(&method, ClientRequest::new(&method).params(&params))?;
    let mut output = terminal::stdout();
    if options.json {
        return Ok(print_json(&mut output, &result)?);
    }
    result.write_json(&mut Indented::new(&mut output))?;
    writeln!(output)?;
    Ok(output.flush()?)
}
