//! Cases for the lists of tools, prompts and resources: their entries and their pages.

use std::collections::HashSet;

use mcpline::json::{Object, Value};
use mcpline::mcp::Revision;
use mcpline::rpc::code;

use super::exam::{Answer, Exam};
use super::schemas;
use crate::exit::Result;
use crate::probe::catalog::{LISTS, List, PROMPTS, Page, RESOURCES, TEMPLATES, TOOLS};
use crate::probe::rule::{self, Rule};
use crate::probe::session::Entry;
use crate::probe::survey::MOST_PAGES;
use crate::probe::view::{is_true, member, members, quoted, text};

/// A rule that an entry breaks, and how.
pub type Problems = Vec<(&'static Rule, String)>;

/// Optional members of entries. The oracle reads `null` as absence there, and some hosts do not.
const OPTIONAL: [&str; 7] =
    ["title", "description", "annotations", "outputSchema", "arguments", "mimeType", "_meta"];

/// Judges each entry. A finding shows that entry in place of the whole page.
pub fn entries(exam: &mut Exam<'_>) -> Result {
    let era = exam.era;
    for list in LISTS {
        let mut seen = HashSet::new();
        for (page, entry) in
            era.catalog.pages(list).flat_map(|it| it.entries().map(move |entry| (it, entry)))
        {
            let key = match list {
                RESOURCES => "uri",
                TEMPLATES => "uriTemplate",
                _ => "name",
            };
            let Some(name) = text(entry, &[key]) else { continue };
            let mut problems = Problems::new();
            if !seen.insert(name.clone()) {
                let broken = if list == TOOLS { &rule::TOOL_NAME } else { &rule::DISTINCT };
                problems.push((broken, "is listed twice".into()));
            }
            if let Some((key, _)) = OPTIONAL
                .iter()
                .zip(entry.read().unwrap_or(Object::EMPTY).pick(OPTIONAL))
                .find(|(_, value)| value.is_some_and(Value::is_null))
            {
                let reason = format!("has null for `{key}`, where the schema allows only absence");
                problems.push((&rule::SHAPE, reason));
            }
            match list {
                TOOLS => judge_tool(&name, entry, era.revision, &mut problems),
                RESOURCES if !is_uri(&name) => {
                    problems.push((&rule::VALID_URI, "is no URI".into()))
                }
                _ => {}
            }
            for (broken, problem) in problems {
                let noun = if list == TOOLS {
                    "tool"
                } else if list == PROMPTS {
                    "prompt"
                } else {
                    "resource"
                };
                let lines = exchange(page, format!("… {entry} …").into());
                exam.report_on(lines, broken, format!("the {noun} `{name}` {problem}"));
            }
        }
    }
    Ok(())
}

fn judge_tool(name: &str, tool: Value<'_>, revision: Revision, problems: &mut Problems) {
    let is_allowed = |it: char| it.is_ascii_alphanumeric() || "_-.".contains(it);
    if !(1..=128).contains(&name.len()) || !name.chars().all(is_allowed) {
        problems.push((&rule::TOOL_NAME, "has a name of the wrong length or characters".into()));
    } else if name.len() > 64 || name.contains('.') {
        let reason = "has a dot or more than 64 characters in its name, which OpenAI's API refuses";
        problems.push((&rule::HOSTS, reason.into()));
    }
    if text(tool, &["description"]).is_none_or(|it| it.trim().is_empty()) {
        problems.push((&rule::ANNOTATIONS, "has no description".into()));
    }
    if ["readOnlyHint", "destructiveHint"].iter().all(|hint| is_true(tool, &["annotations", hint]))
    {
        problems.push((&rule::ANNOTATIONS, "is marked both read-only and destructive".into()));
    }
    let hints = ["title", "readOnlyHint", "destructiveHint", "idempotentHint", "openWorldHint"];
    for (key, _) in member(tool, &["annotations"]).into_iter().flat_map(members) {
        let (key, fold) = (key.to_string(), |it: &str| it.replace(['_', '-'], "").to_lowercase());
        if let Some(hint) = hints.iter().find(|it| {
            **it != key && fold(it).trim_end_matches("hint") == fold(&key).trim_end_matches("hint")
        }) {
            problems.push((&rule::ANNOTATIONS, format!("has `{key}`, where hosts read `{hint}`")));
        }
    }
    schemas::judge(tool, revision, problems);
}

/// Whether it has a scheme, and only characters that a URI or an IRI may hold.
fn is_uri(uri: &str) -> bool {
    let Some((scheme, rest)) = uri.split_once(':') else { return false };
    scheme.starts_with(|it: char| it.is_ascii_alphabetic())
        && scheme.chars().all(|it| it.is_ascii_alphanumeric() || "+-.".contains(it))
        && !rest.contains(|it: char| it.is_control() || " \"<>\\^`{|}".contains(it))
}

fn exchange(page: &Page, received: Vec<u8>) -> Vec<Entry> {
    vec![
        Entry { is_sent: true, line: page.request.clone() },
        Entry { is_sent: false, line: received },
    ]
}

/// Walks each list again under the oracle's eye, and tries a cursor that the server never gave.
pub fn pages(exam: &mut Exam<'_>) -> Result {
    for list in LISTS {
        let is_declared = exam.era.declares(list.capability);
        let method = list.method.name();
        match exam.ask(method, "")? {
            // A server may have resources and no templates.
            Answer::Error(code) if is_declared && list != TEMPLATES => {
                let reason = format!(
                    "`{}` is declared, but `{method}` got the error {code}",
                    list.capability
                );
                exam.report(&rule::CAPABILITY, reason);
            }
            Answer::Result(_)
                if !is_declared && exam.era.catalog.entries(list).next().is_some() =>
            {
                let reason =
                    format!("`{method}` has entries, but `{}` is not declared", list.capability);
                exam.report(&rule::CAPABILITY, reason);
            }
            Answer::Result(first) if is_declared => later_pages(exam, list, first)?,
            _ => {}
        }
    }
    Ok(())
}

fn later_pages(exam: &mut Exam<'_>, list: List, mut page: String) -> Result {
    let (method, mut seen) = (list.method.name(), HashSet::new());
    while let Some(cursor) = Value::parse(&page).ok().and_then(|it| text(it, &["nextCursor"])) {
        if !seen.insert(page) {
            exam.report(&rule::PAGES, format!("`{method}` gave the same page and cursor again"));
            return Ok(());
        } else if seen.len() == MOST_PAGES {
            exam.report(&rule::HOSTS, format!("`{method}` has not ended after {MOST_PAGES} pages"));
            return Ok(());
        }
        page = match exam.ask(method, &format!(r#""cursor":{}"#, quoted(&cursor)))? {
            Answer::Result(next) => next,
            Answer::Error(code) => {
                exam.report(&rule::STABLE_PAGES, format!("its own cursor got the error {code}"));
                return Ok(());
            }
            _ => return Ok(()),
        };
    }
    // One finding is enough for a server that ignores cursors because it has no pages.
    let answer = exam.ask(method, r#""cursor":"mcpline-no-such-cursor""#)?;
    exam.expect_error(answer, code::INVALID_PARAMS, &rule::BAD_CURSOR, "an invalid cursor");
    Ok(())
}
