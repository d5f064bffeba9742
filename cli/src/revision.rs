//! Reads the value of `--revision`.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use mcpline::mcp::Revision;

pub fn parser() -> impl TypedValueParser<Value = Revision> {
    PossibleValuesParser::new(Revision::ALL.iter().map(|revision| revision.name()))
        .try_map(|name| Revision::named(&name).ok_or("not a revision"))
}
