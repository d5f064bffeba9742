//! `mcpline demo-server`: a small document server on standard input and output.

mod documents;
mod search;

use std::io;

use mcpline::json::{self, Str};
use mcpline::mcp::build::ToolAnnotations;
use mcpline::server::{Server, Service, Tool, tool};

use self::documents::DOCUMENTS;
use crate::exit::{Failure, Result};

const READ_ONLY: ToolAnnotations = ToolAnnotations::new().read_only_hint(true);

const SEARCH: Tool = tool!("search", "Finds the café's documents by keyword, best first", |_, call,
    /// A question, or a few words.
    query: Str [length(1, 1000)],
    /// The most results to give.
    top_k: u32 [range(1, 100)] = 5,
| {
    let mut hits = search::search(&query.to_string());
    hits.truncate(top_k as usize);
    if hits.is_empty() {
        call.text("No document matches.")?;
    }
    for (rank, hit) in (1..).zip(&hits) {
        call.text_fmt(format_args!("{rank}. {} [{}]: {}", hit.document.title, hit.document.name, hit.passage))?;
    }
    call.structured(&json::from_fn(|json| {
        json.begin_object().key("results").begin_array();
        for hit in &hits {
            json.begin_object().member("name", hit.document.name);
            json.member("score", (hit.score * 100.0).round() / 100.0).end();
        }
        json.end().end();
    }))
})
.annotations(&READ_ONLY)
.output_schema(
    r#"{"type": "object", "required": ["results"], "properties": {"results": {"type": "array", "items":
        {"type": "object", "properties": {"name": {"type": "string"}, "score": {"type": "number"}}}}}}"#,
);

const LIST_DOCUMENTS: Tool =
    tool!("list_documents", "Gives each document's name and title", |_, call| {
        DOCUMENTS.iter().try_for_each(|it| call.text_fmt(format_args!("{}: {}", it.name, it.title)))
    })
    .annotations(&READ_ONLY);

const GET_DOCUMENT: Tool = tool!("get_document", "Gives one whole document", |_, call,
    /// A name from `search` or `list_documents`.
    name: Str [length(1, 100)],
| {
    match DOCUMENTS.iter().find(|document| name == document.name) {
        Some(document) => call.text_fmt(format_args!("# {}\n\n{}", document.title, document.text)),
        None => {
            let names: Vec<_> = DOCUMENTS.iter().map(|document| document.name).collect();
            call.fail(&format!("there is no document named {name:?}; there are: {}", names.join(", ")))
        }
    }
})
.annotations(&READ_ONLY);

const SERVICE: Service = Service::new("mcpline-demo", env!("CARGO_PKG_VERSION")).tools(&[
    SEARCH,
    LIST_DOCUMENTS,
    GET_DOCUMENT,
]);

pub fn run() -> Result {
    let (mut line, mut output) = (vec![0; 1 << 20], vec![0; 1 << 14]);
    let mut server = Server::new(&SERVICE, (), &mut line, &mut output);
    mcpline::io::serve(&mut server, io::stdin(), io::stdout()).map_err(|error| match error.kind() {
        io::ErrorKind::BrokenPipe => Failure::OutputClosed,
        _ => Failure::protocol(error),
    })
}
