//! Says what is unusual about a line, in words.
//!
//! Shrinking leaves a line only the traits that its fault needs. So a later line that has them all
//! is taken to meet the same fault, which saves shrinking it again.

use std::collections::BTreeSet;

use mcpline::json::{Kind, Value};
use mcpline::mcp::Method;

use crate::json::abridged;
use crate::probe::era::Era;
use crate::probe::permit::Permit;
use crate::probe::view::{items, member, members, readable, text};
use crate::probe::wellformed::{Flaw, flaw};

pub type Traits = BTreeSet<String>;

/// What a line asks for, such as "tools/call `add`", if that can be told. A lenient server may
/// serve a line that is no valid message, so here and below any JSON is read.
pub fn subject(line: &[u8], permit: &Permit) -> Option<String> {
    let line = readable(line);
    let message = Value::parse(&line).ok()?;
    let Some(method) = Method::named(&text(message, &["method"])?[..]) else {
        let what = if member(message, &["id"]).is_some() { "method" } else { "notification" };
        return Some(format!("an unknown {what}"));
    };
    Some(match text(message, &["params", "name"]).filter(|_| method == Method::CallTool) {
        Some(name) if permit.is_listed(&name) => format!("{method} `{}`", abridged(&name, 60)),
        Some(_) => "an unknown tool".into(),
        None => method.name().into(),
    })
}

/// The traits of a line that are not about its params.
pub fn of_envelope(line: &[u8], era: &Era) -> Traits {
    let mut traits = Traits::new();
    let flaw = flaw(line, era.revision).filter(|it| *it != Flaw::Params);
    traits.extend(flaw.map(|it| it.name().into()));
    traits.extend((line.len() > 1000).then(|| "a long line".into()));
    match Value::parse(&readable(line)).map(|message| member(message, &["id"])) {
        Ok(Some(id)) => {
            traits.extend(class(id, 99_999).map(|it| format!("an id that is {it}")));
            traits.extend((id.kind() == Kind::String).then(|| "a string for an id".into()));
        }
        Ok(None) => _ = traits.insert("no id".into()),
        Err(_) => {}
    }
    traits
}

pub fn of(lines: &[Vec<u8>], era: &Era, permit: &Permit) -> Traits {
    let mut traits = Traits::new();
    for line in lines {
        traits.extend(subject(line, permit));
        traits.extend(of_envelope(line, era));
        let line = readable(line);
        let Some(params) = Value::parse(&line).ok().and_then(|it| member(it, &["params"])) else {
            continue;
        };
        for (key, value) in members(params).filter(|(key, _)| *key != "_meta" && *key != "name") {
            of_value(&key.to_string(), value, 2, &mut traits);
        }
        if member(params, &["_meta", "progressToken"]).is_some() {
            traits.insert("a progress token".into());
        }
        // Of a tool's arguments, those that are absent matter as much.
        let name = text(params, &["name"]);
        let tool = era.catalog.tools().find(|(other, _)| Some(other) == name.as_ref());
        let required = tool.and_then(|(_, tool)| member(tool, &["inputSchema", "required"]));
        for key in required.into_iter().flat_map(items).filter_map(|it| text(it, &[])) {
            if member(params, &["arguments", &key]).is_none() {
                traits.insert(format!("arguments.{key} absent"));
            }
        }
    }
    traits
}

fn of_value(path: &str, value: Value<'_>, depth: usize, traits: &mut Traits) {
    if path != "arguments" || value.kind() != Kind::Object {
        traits.insert(format!("{path} {:?}", value.kind()));
        traits.extend(class(value, 1).map(|class| format!("{path} {class}")));
    }
    if let Some(depth) = depth.checked_sub(1) {
        members(value).for_each(|(key, it)| of_value(&format!("{path}.{key}"), it, depth, traits));
        items(value).take(8).for_each(|it| of_value(&format!("{path}[]"), it, depth, traits));
    }
}

/// The class of a value, unless it is of the plainest. Numbers from 1 to `most_plain` are plain.
fn class(value: Value<'_>, most_plain: u32) -> Option<String> {
    let json = value.as_json();
    let class = match (text(value, &[]), json.parse::<f64>()) {
        (Some(text), _) if text.is_empty() => "empty",
        (Some(text), _) if text.len() > 60 => "long",
        (Some(text), _) if !text.is_ascii() => "not ASCII",
        (Some(text), _) if text.contains(char::is_control) => "with a control character",
        (Some(text), _) if text == "a" || most_plain > 1 => return None,
        // It may be a choice from a list, or a word that means something to the tool.
        (Some(text), _) => return Some(format!("{text:?}")),
        (_, Ok(0.0)) => "zero",
        (_, Ok(number)) if number < 0.0 => "negative",
        (_, Ok(number)) if number.fract() != 0.0 => "a fraction",
        (_, Ok(number)) if number >= 2_f64.powi(31) => "huge",
        (_, Ok(number)) if number > most_plain.into() => "large",
        _ if matches!(json, "[]" | "{}") => "empty",
        _ if matches!(json, "true" | "false") => json,
        _ => return None,
    };
    Some(class.into())
}
