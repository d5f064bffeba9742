//! `mcpline tools` and `mcpline call`.

use std::io;

use mcpline::json::{Kind, Object, Raw, Value};
use mcpline::mcp::Method;
use mcpline::session::ClientRequest;

use super::{Destination, spaced};
use crate::client::content::{Printer, label, required};
use crate::client::schema::Schema;
use crate::client::values::{self, JsonObject, Pair};
use crate::client::{Options, Session, listing, note_if_empty};
use crate::exit::{Failure, Result};
use crate::json::{Indented, abridged};
use crate::spool::Node;
use crate::terminal::{self, ERROR, FAINT, WARNING};

#[derive(Debug, clap::Args)]
pub struct CallArguments {
    /// The tool's name
    tool: String,

    /// The arguments. The tool's schema gives each its type; repeat a key for an array, or write
    /// KEY:=JSON to send that JSON as it is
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
    let (mut session, list) = (options.connect()?, (Method::ListTools, "tools"));
    let count = session.print_list(list, options.json, spaced(listing::tool))?;
    note_if_empty(count, &options, "tools");
    Ok(())
}

pub fn call(arguments: CallArguments) -> Result {
    let CallArguments { tool, pairs, args, destination, options } = arguments;
    let mut session = options.connect()?;
    let arguments =
        typed_arguments(&mut session, &tool, JsonObject::object(args.as_ref()), &pairs)?;
    let result = request(&mut session, &tool, &arguments)?;
    print(&result, &destination, options.json)
}

/// The JSON of the arguments, typed by the schema that the server lists for `tool`.
pub(super) fn typed_arguments(
    session: &mut Session,
    tool: &str,
    base: Object<'_>,
    pairs: &[Pair],
) -> Result<String> {
    let schema = find_schema(session, tool)?;
    let schema =
        Value::parse(&schema).and_then(Value::read).map_or_else(|_| Schema::any(), Schema::new);
    let known: Vec<_> = schema.properties().into_iter().map(|(name, _)| name).collect();
    let takes_others =
        schema.keyword("additionalProperties").is_some_and(|it| it.read() != Ok(false));
    for Pair { key, .. } in pairs {
        if !known.is_empty() && !takes_others && !known.contains(key) {
            let known = abridged(&known.join(", "), 400);
            let warning = format!("`{tool}` has no parameter `{key}`, only: {known}");
            terminal::note(WARNING, "warning", warning);
        }
    }
    values::merged(base, pairs, &schema)
}

/// The JSON of the tool's input schema, or nothing. A server may serve a tool that it does not
/// list, so that is left for the call to find out.
fn find_schema(session: &mut Session, tool: &str) -> Result<Vec<u8>> {
    const NAMES_SHOWN: usize = 400;
    let (mut found, mut others) = (None, String::new());
    let outcome = session.each_page(Method::ListTools, |page| {
        let [tools] = page.pick(["tools"])?;
        required(tools, "tools", Kind::Array)?.each_item(|entry| {
            let [name, schema] = entry.pick(["name", "inputSchema"])?;
            match label(name)? {
                name if name == tool => found = Some(listing::json_of(schema)?),
                name if others.chars().count() <= NAMES_SHOWN => others += &format!(" {name}"),
                _ => {}
            }
            Ok(())
        })?;
        Ok(found.is_none())
    });
    match outcome {
        Err(failure) if session.rejection().is_none() => return Err(failure),
        Err(failure) => terminal::note(WARNING, "warning", failure),
        Ok(()) if found.is_none() => {
            terminal::note(WARNING, "warning", format_args!("the server lists no tool `{tool}`"));
            if !others.is_empty() {
                terminal::note(FAINT, "it lists", abridged(others.trim_start(), NAMES_SHOWN));
            }
        }
        Ok(()) => {}
    }
    Ok(found.unwrap_or_default())
}

pub(super) fn request<'s>(
    session: &'s mut Session,
    tool: &str,
    arguments: &str,
) -> Result<Node<'s>> {
    session.request(
        Method::CallTool.name(),
        ClientRequest::tool(tool, &Raw(arguments)).with_progress(),
    )
}

pub(super) fn print(result: &Node<'_>, destination: &Destination, is_json: bool) -> Result {
    let [content, structured, is_error] =
        result.pick(["content", "structuredContent", "isError"])?;
    let is_error = listing::is_true(is_error)?;
    let printed = destination.print(result, is_json, |printer| show(printer, content, structured));
    match printed.map_err(Failure::from) {
        Ok(()) | Err(Failure::OutputClosed) if is_error => {
            terminal::note(ERROR, "error", "the tool reported a failure");
            Err(Failure::Reported)
        }
        outcome => outcome,
    }
}

/// Structured content mirrors the text as a rule, so it is shown only where there is nothing else.
fn show(
    printer: &mut Printer<'_>,
    content: Option<Node<'_>>,
    structured: Option<Node<'_>>,
) -> io::Result<()> {
    let mut is_empty = true;
    if content.is_some() || structured.is_none() {
        required(content, "content", Kind::Array)?.each_item(|block| {
            is_empty = false;
            printer.block(&block)
        })?;
    }
    if let Some(structured) = structured.filter(|_| is_empty) {
        structured.write_json(&mut Indented::new(&mut printer.text))?;
        writeln!(printer.text)?;
    }
    Ok(())
}
