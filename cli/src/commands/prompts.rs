//! `mcpline prompts` and `mcpline prompt`.

use mcpline::json::{Kind, Raw, Value};
use mcpline::mcp::Method;
use mcpline::session::ClientRequest;

use super::{Destination, spaced};
use crate::client::content::{label, required};
use crate::client::schema::Schema;
use crate::client::values::{self, JsonObject, Pair};
use crate::client::{Options, listing, note_if_empty};
use crate::exit::Result;
use crate::terminal::escape;

/// The arguments of every prompt are strings.
const SCHEMA: &str = r#"{"additionalProperties":{"type":"string"}}"#;

#[derive(Debug, clap::Args)]
pub struct GetArguments {
    /// The prompt's name
    name: String,

    /// Its arguments
    #[arg(value_name = "KEY=VALUE")]
    pairs: Vec<Pair>,

    /// All arguments as a JSON object, or @FILE, or @- for standard input
    #[arg(long, value_name = "JSON")]
    args: Option<JsonObject>,

    #[command(flatten)]
    destination: Destination,

    #[command(flatten)]
    options: Options,
}

pub fn list(options: Options) -> Result {
    let (mut session, list) = (options.connect()?, (Method::ListPrompts, "prompts"));
    let count = session.print_list(list, options.json, spaced(listing::prompt))?;
    note_if_empty(count, &options, "prompts");
    Ok(())
}

pub fn get(arguments: GetArguments) -> Result {
    let GetArguments { name, pairs, args, destination, options } = arguments;
    let schema =
        Value::parse(SCHEMA).and_then(Value::read).map_or_else(|_| Schema::any(), Schema::new);
    let arguments = values::merged(JsonObject::object(args.as_ref()), &pairs, &schema)?;
    let (mut session, arguments) = (options.connect()?, Raw(&arguments));
    let call = ClientRequest::prompt(&name, &arguments).with_progress();
    let result = session.request(Method::GetPrompt.name(), call)?;
    Ok(destination.print(&result, options.json, |printer| {
        let ([messages], mut gap) = (result.pick(["messages"])?, "");
        required(messages, "messages", Kind::Array)?.each_item(|message| {
            let [role, content] = message.pick(["role", "content"])?;
            writeln!(printer.text, "{gap}[{}]", escape(label(role)?.as_bytes()))?;
            gap = "\n";
            printer.block(&required(content, "content", Kind::Object)?)
        })
    })?)
}
