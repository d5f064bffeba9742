//! Judges a tool's schemas: whether they are valid, and whether known hosts take them.

use mcpline::json::{Kind, Value};
use mcpline::mcp::Revision;

use super::lists::Problems;
use crate::probe::catalog::{Unusable, compile};
use crate::probe::rule;
use crate::probe::view::{items, member, members, text};

pub fn judge(tool: Value<'_>, revision: Revision, problems: &mut Problems) {
    for key in ["inputSchema", "outputSchema"] {
        match member(tool, &[key]).filter(|it| it.kind() == Kind::Object).map(compile) {
            Some(Err(Unusable::Invalid(reason))) => {
                // Before 2025-11-25 a schema without `$schema` could be of any draft.
                let names_draft = member(tool, &[key, "$schema"]).is_some();
                let is_bound = revision >= Revision::V2025_11_25 || names_draft;
                let broken = if is_bound { &rule::VALID_SCHEMA } else { &rule::HOSTS };
                problems.push((broken, format!("has an invalid {key}: {reason}")));
            }
            Some(Err(Unusable::Foreign(reason))) => {
                problems.push((
                    &rule::HOSTS,
                    format!("has an {key} that cannot be used as it stands: {reason}"),
                ));
            }
            _ => {}
        }
    }
    let Some(schema) = member(tool, &["inputSchema"]) else { return };
    if revision.is_stateless()
        && let Ok(Err(error)) = schema.read().map(mcpline::http::check_schema)
    {
        problems.push((&rule::HEADER_MARK, format!("has a bad x-mcp-header: {error}")));
    }
    let mut advise = |reason: String| problems.push((&rule::HOSTS, reason));
    if let Some(keyword) =
        ["anyOf", "oneOf", "allOf"].iter().find(|it| member(schema, &[it]).is_some())
    {
        advise(format!(
            "has `{keyword}` at the top of its inputSchema, which Anthropic's API refuses"
        ));
    }
    let Some(properties) = member(schema, &["properties"]) else {
        return advise("has no `properties` in its inputSchema, which OpenAI's API refuses".into());
    };
    for (name, property) in members(properties) {
        let name = name.to_string();
        let is_allowed = |it: char| it.is_ascii_alphanumeric() || "_-.".contains(it);
        if !(1..=64).contains(&name.len()) || !name.chars().all(is_allowed) {
            advise(format!("has the argument `{name}`, whose name Anthropic's API refuses"));
        }
        if property.kind() == Kind::Bool {
            advise(format!(
                "has a boolean for the schema of `{name}`, which TypeScript clients refuse"
            ));
        } else if has_bare_array(property) {
            advise(format!("has an array without `items` in `{name}`, which VS Code refuses"));
        }
    }
}

/// Its depth is that of the JSON, which the scanner has limited.
fn has_bare_array(schema: Value<'_>) -> bool {
    let part = |keyword| member(schema, &[keyword]);
    let properties = part("properties").into_iter().flat_map(members).map(|(_, value)| value);
    let cases = ["anyOf", "oneOf", "allOf"].into_iter().filter_map(part).flat_map(items);
    text(schema, &["type"]).is_some_and(|kind| kind == "array") && part("items").is_none()
        || properties.chain(cases).chain(part("items")).any(has_bare_array)
}
