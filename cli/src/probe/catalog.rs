//! What a server lists, as far as making requests and judging replies need it.

use std::collections::HashMap;

use jsonschema::Validator;
use mcpline::json::Value;
use mcpline::mcp::Method;

use super::alarm::{Alarm, Kind};
use super::view::{is_true, items, member, text};
use crate::json::abridged;

/// One of the four lists.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct List {
    pub method: Method,
    /// The member of a page that holds the entries.
    pub key: &'static str,
    /// The capability that promises the list.
    pub capability: &'static str,
}

pub const TOOLS: List = List { method: Method::ListTools, key: "tools", capability: "tools" };
pub const PROMPTS: List =
    List { method: Method::ListPrompts, key: "prompts", capability: "prompts" };
pub const RESOURCES: List =
    List { method: Method::ListResources, key: "resources", capability: "resources" };
pub const TEMPLATES: List = List {
    method: Method::ListResourceTemplates,
    key: "resourceTemplates",
    capability: "resources",
};
pub const LISTS: [List; 4] = [TOOLS, PROMPTS, RESOURCES, TEMPLATES];

/// A request for a page, and the reply to it.
pub struct Page {
    pub list: List,
    pub request: Vec<u8>,
    pub reply: Vec<u8>,
}

impl Page {
    pub fn result(&self) -> Option<Value<'_>> {
        member(Value::parse(&self.reply).ok()?, &["result"])
    }

    pub fn entries(&self) -> impl Iterator<Item = Value<'_>> {
        self.result().and_then(|it| member(it, &[self.list.key])).into_iter().flat_map(items)
    }

    pub fn next_cursor(&self) -> Option<String> {
        text(self.result()?, &["nextCursor"])
    }
}

#[derive(Default)]
pub struct Catalog {
    pages: Vec<Page>,
    outputs: HashMap<String, Validator>,
}

impl Catalog {
    pub fn add(&mut self, page: Page) {
        for tool in page.entries().filter(|_| page.list == TOOLS) {
            let validator = member(tool, &["outputSchema"]).and_then(|it| compile(it).ok());
            self.outputs.extend(text(tool, &["name"]).zip(validator));
        }
        self.pages.push(page);
    }

    pub fn pages(&self, list: List) -> impl Iterator<Item = &Page> {
        self.pages.iter().filter(move |page| page.list == list)
    }

    pub fn entries(&self, list: List) -> impl Iterator<Item = Value<'_>> {
        self.pages(list).flat_map(Page::entries)
    }

    /// Each tool that has a name, with it.
    pub fn tools(&self) -> impl Iterator<Item = (String, Value<'_>)> {
        self.entries(TOOLS).filter_map(|tool| Some((text(tool, &["name"])?, tool)))
    }

    /// Judges the result of a call by its tool's `outputSchema`.
    pub fn check_output(&self, tool: &str, result: Value<'_>) -> Option<Alarm> {
        let validator = self.outputs.get(tool).filter(|_| !is_true(result, &["isError"]))?;
        if text(result, &["resultType"]).is_some_and(|kind| kind != "complete") {
            return None;
        }
        let Some(content) = member(result, &["structuredContent"]) else {
            let reason = "the tool has an outputSchema, but its result has no structuredContent";
            return Some(Alarm::new(Kind::BrokenOutputSchema, reason));
        };
        let content = content.as_json().parse::<serde_json::Value>().ok()?;
        let error = validator.validate(&content).err()?;
        let reason = format!("structuredContent{}: {error}", error.instance_path());
        let alarm = Alarm::new(Kind::BrokenOutputSchema, abridged(&reason, 200));
        Some(alarm.caused_by(&error.schema_path().to_string()))
    }
}

/// Why a schema cannot be used.
pub enum Unusable {
    /// It is not JSON Schema, or refers to a part of itself that is not there.
    Invalid(String),
    /// It may be valid, but needs another document, dialect or kind of regular expression.
    Foreign(String),
}

/// Nothing is ever fetched: the validator is built without the means.
pub fn compile(schema: Value<'_>) -> Result<Validator, Unusable> {
    use jsonschema::ReferencingError::{NoSuchAnchor, PointerToNowhere};
    use jsonschema::error::ValidationErrorKind::{Format, Referencing};
    let schema = schema.as_json().parse::<serde_json::Value>();
    let schema = schema.map_err(|error| Unusable::Foreign(error.to_string()))?;
    jsonschema::options().should_validate_formats(false).build(&schema).map_err(|error| {
        let place = error.instance_path().to_string();
        let at = if place.is_empty() { place } else { format!("at {place}, ") };
        let reason = abridged(&format!("{at}{error}"), 200);
        match error.kind() {
            Referencing(PointerToNowhere { .. } | NoSuchAnchor { .. }) => Unusable::Invalid(reason),
            Referencing(_) | Format { .. } => Unusable::Foreign(reason),
            _ => Unusable::Invalid(reason),
        }
    })
}
