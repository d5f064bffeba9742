//! Which tools may be called. Tools have effects, and a device's may move things.

use std::collections::BTreeSet;

use mcpline::json::Value;
use mcpline::mcp::{Method, Revision};
use mcpline::rpc::Message;

use super::view::{is_true, params, text};
use super::wellformed::{Flaw, flaw};
use crate::exit::{Failure, Result};

#[derive(Clone, Debug, Default, clap::Args)]
#[command(
    next_help_heading = "Tools (only those marked read-only are called, unless you add more)"
)]
pub struct Choice {
    /// Also call this tool; may be repeated
    #[arg(long = "tool", value_name = "NAME")]
    added: Vec<String>,

    /// Call every tool, whatever its effects
    #[arg(long = "all-tools")]
    is_all: bool,

    /// Never call this tool; may be repeated
    #[arg(long = "skip-tool", value_name = "NAME")]
    skipped: Vec<String>,
}

#[derive(Debug, Default)]
pub struct Permit {
    pub allowed: BTreeSet<String>,
    pub withheld: BTreeSet<String>,
}

impl Choice {
    pub fn all() -> Self {
        Self { is_all: true, ..Self::default() }
    }

    /// Sorts the listed tools. One that is listed twice is read-only if both entries say so.
    pub fn apply<'t>(&self, tools: impl Iterator<Item = (String, Value<'t>)>) -> Result<Permit> {
        let mut permit = Permit::default();
        for (name, tool) in tools {
            let is_read_only = is_true(tool, &["annotations", "readOnlyHint"]);
            let is_wanted = is_read_only || self.is_all || self.added.contains(&name);
            match is_wanted && !self.skipped.contains(&name) {
                true => permit.allowed.insert(name),
                false => permit.withheld.insert(name),
            };
        }
        permit.allowed.retain(|name| !permit.withheld.contains(name));
        let is_unlisted = |name: &&String| !permit.is_listed(name);
        match self.added.iter().chain(&self.skipped).find(is_unlisted) {
            Some(name) => Err(Failure::usage(format_args!("the server lists no tool `{name}`"))),
            None => Ok(permit),
        }
    }
}

impl Permit {
    pub fn is_listed(&self, name: &str) -> bool {
        self.allowed.contains(name) || self.withheld.contains(name)
    }

    /// The withheld tool that `line` could be taken to call. A server may read a malformed line in
    /// its own way, so such a line must not hold the tool's name as any of its strings.
    pub fn objects_to(&self, line: &[u8]) -> Option<&str> {
        if self.withheld.is_empty() {
            return None;
        }
        let is_sound = matches!(flaw(line, Revision::V2025_11_25), None | Some(Flaw::Params));
        let names = match Message::parse(line) {
            Ok(message) if is_sound => {
                message.method().filter(|method| *method == Method::CallTool)?;
                vec![text(params(&message), &["name"])?]
            }
            _ => line.split(|&byte| byte == b'"').map(loosely_decoded).collect(),
        };
        let names = names.iter().filter(|name| !self.allowed.contains(*name));
        let names: Vec<_> = names.map(|name| essence(name)).collect();
        self.withheld.iter().find(|tool| names.contains(&essence(tool))).map(|tool| &tool[..])
    }
}

fn loosely_decoded(content: &[u8]) -> String {
    let json = format!("\"{}\"", String::from_utf8_lossy(content));
    Value::parse(&json).ok().and_then(|it| text(it, &[])).unwrap_or(json)
}

/// What is left of a name for a server that ignores case and padding, or stops at a NUL.
fn essence(name: &str) -> String {
    let name = name.split('\0').next().unwrap_or_default();
    name.trim_matches(|it: char| !it.is_alphanumeric()).to_lowercase()
}
