//! Lays out the entries of a server's lists, and what it says of itself.

use std::io::{self, Write};

use mcpline::json::{Array, Kind, Object, Str, Value};
use unicode_width::UnicodeWidthStr;

use super::content::{label, required};
use super::schema::Schema;
use crate::size::Size;
use crate::spool::Node;
use crate::terminal::{FAINT, NAME, STRONG, Stdout, escape};

/// A type that is longer does not push the other rows' descriptions to the right.
const WIDEST_TYPE: usize = 32;

/// One parameter of a tool or a prompt.
struct Row {
    name: String,
    kind: String,
    description: String,
}

pub fn tool(output: &mut Stdout, tool: &Node<'_>) -> io::Result<()> {
    let [name, title, description, schema, annotations] =
        tool.pick(["name", "title", "description", "inputSchema", "annotations"])?;
    let [older_title, read_only, destructive] =
        members(annotations, ["title", "readOnlyHint", "destructiveHint"])?;
    let hint = match (is_true(read_only)?, is_true(destructive)?) {
        (true, _) => "read-only",
        (_, true) => "destructive",
        _ => "",
    };
    let name = required(name, "name", Kind::String)?.to_label()?;
    heading(output, &name, &[&label(title.or(older_title))?, hint])?;
    paragraph(output, &label(description)?)?;
    let Some(schema) = schema else { return Ok(()) };
    let Some(schema) = schema.to_json()? else {
        return paragraph(output, "(Its schema is too large to lay out; see it with --json.)");
    };
    let schema = Schema::new(Value::parse(&schema).and_then(Value::read).unwrap_or(Object::EMPTY));
    let rows = schema.properties().into_iter().map(|(name, property)| {
        let kind = signature(&property, schema.requires(&name));
        Row { name, kind, description: text_of(property.keyword("description")) }
    });
    table(output, &rows.collect::<Vec<_>>())
}

/// The type of a parameter, with its default or whether it must be given.
pub fn signature(property: &Schema<'_>, is_required: bool) -> String {
    match property.keyword("default") {
        Some(default) => format!("{} = {default}", property.describe()),
        None if is_required => format!("{}, required", property.describe()),
        None => property.describe(),
    }
}

pub fn prompt(output: &mut Stdout, prompt: &Node<'_>) -> io::Result<()> {
    let [name, title, description, arguments] =
        prompt.pick(["name", "title", "description", "arguments"])?;
    heading(output, &required(name, "name", Kind::String)?.to_label()?, &[&label(title)?])?;
    paragraph(output, &label(description)?)?;
    let mut rows = Vec::new();
    let Some(arguments) = arguments.map(|it| it.to_json()).transpose()? else { return Ok(()) };
    let Some(arguments) = arguments else {
        return paragraph(output, "(Its arguments are too many to lay out; see them with --json.)");
    };
    Node::Held(Value::parse(&arguments).map_err(io::Error::other)?).each_item(|argument| {
        let [name, description, required] = argument.pick(["name", "description", "required"])?;
        let kind = if is_true(required)? { "required" } else { "optional" }.into();
        rows.push(Row { name: label(name)?, kind, description: label(description)? });
        Ok(())
    })?;
    table(output, &rows)
}

/// A resource, or a template for some.
pub fn resource(output: &mut Stdout, resource: &Node<'_>) -> io::Result<()> {
    let [uri, template, name, title, media_type, size, description] = resource.pick([
        "uri",
        "uriTemplate",
        "name",
        "title",
        "mimeType",
        "size",
        "description",
    ])?;
    let size = Value::parse(&json_of(size)?).and_then(Value::read);
    let size = size.map(|bytes| Size(bytes).to_string()).unwrap_or_default();
    let kind = if uri.is_none() { "template" } else { "" };
    let uri = required(uri.or(template), "uri", Kind::String)?.to_label()?;
    heading(output, &uri, &[&label(title.or(name))?, &label(media_type)?, &size, kind])?;
    paragraph(output, &label(description)?)
}

/// The result of `initialize` or of `server/discover`.
pub fn server(output: &mut Stdout, result: &Node<'_>, revision: &str) -> io::Result<()> {
    let [info, meta, versions, capabilities, instructions] = result.pick([
        "serverInfo",
        "_meta",
        "supportedVersions",
        "capabilities",
        "instructions",
    ])?;
    let [stateless_info] = members(meta, ["io.modelcontextprotocol/serverInfo"])?;
    let keys = ["name", "version", "title", "description", "websiteUrl"];
    let [name, version, title, description, website] = members(info.or(stateless_info), keys)?;
    let name = Some(label(name)?).filter(|name| !name.is_empty()).unwrap_or("(unnamed)".into());
    heading(output, &name, &[&label(version)?, &label(title)?, &label(website)?])?;
    paragraph(output, &label(description)?)?;

    let (versions, capabilities) = (json_of(versions)?, json_of(capabilities)?);
    let versions = Value::parse(&versions).and_then(Value::read).unwrap_or(Array::EMPTY);
    let capabilities = Value::parse(&capabilities).and_then(Value::read).unwrap_or(Object::EMPTY);
    writeln!(output)?;
    for (name, values) in [
        ("Revision", vec![revision.to_owned()]),
        ("Supports", versions.items().map(|it| text_of(Some(it))).collect()),
        ("Offers", capabilities.members().map(capability).collect()),
    ] {
        if !values.is_empty() {
            output.styled(STRONG, format_args!("{name:10}"))?;
            writeln!(output, "{}", escape(values.join(", ").as_bytes()))?;
        }
    }
    let instructions = label(instructions)?;
    if !instructions.is_empty() {
        output.styled(STRONG, "\nInstructions\n")?;
    }
    paragraph(output, &instructions)
}

fn members<'n, const N: usize>(
    object: Option<Node<'n>>,
    keys: [&str; N],
) -> io::Result<[Option<Node<'n>>; N]> {
    object.map_or(Ok([const { None }; N]), |object| object.pick(keys))
}

/// The JSON of a short member, or nothing.
pub fn json_of(member: Option<Node<'_>>) -> io::Result<Vec<u8>> {
    Ok(member.map(|it| it.to_json()).transpose()?.flatten().unwrap_or_default())
}

/// As in `resources (subscribe, listChanged)`.
fn capability((name, value): (Str<'_>, Value<'_>)) -> String {
    let members = value.read().unwrap_or(Object::EMPTY).members();
    let present = members.filter(|(_, value)| !matches!(value.as_json(), "false" | "null"));
    let details: Vec<_> = present.map(|(key, _)| key.to_string()).collect();
    if details.is_empty() { name.to_string() } else { format!("{name} ({})", details.join(", ")) }
}

pub fn text_of(value: Option<Value<'_>>) -> String {
    value.and_then(|it| it.read::<Str<'_>>().ok()).unwrap_or_default().to_string()
}

pub fn is_true(member: Option<Node<'_>>) -> io::Result<bool> {
    Ok(json_of(member)? == b"true")
}

/// Only a heading starts in the first column, so a peer's text cannot pass for another entry.
fn heading(output: &mut Stdout, name: &str, details: &[&str]) -> io::Result<()> {
    output.styled(NAME, escape(name.as_bytes()))?;
    let details: Vec<_> =
        details.iter().copied().filter(|it| !it.is_empty() && *it != name).collect();
    if !details.is_empty() {
        output.styled(FAINT, format_args!("  {}", escape(details.join(", ").as_bytes())))?;
    }
    writeln!(output)
}

fn paragraph(output: &mut Stdout, text: &str) -> io::Result<()> {
    for line in text.trim().lines().map(str::trim_end) {
        output.write_all(if line.is_empty() { b"" } else { b"  " })?;
        write_wrapped(output, line, 2)?;
    }
    Ok(())
}

/// Ends a line that has reached column `indent` with `text`, folded to the terminal's width.
fn write_wrapped(output: &mut Stdout, text: &str, indent: usize) -> io::Result<()> {
    const NARROWEST: usize = 24;
    let columns = terminal_size::terminal_size_of(io::stdout()).map(|(it, _)| usize::from(it.0));
    let room = columns.and_then(|it| it.checked_sub(indent)).filter(|&it| it >= NARROWEST);
    writeln!(output, "{}", folded(text, room.unwrap_or(usize::MAX), indent))
}

fn folded(text: &str, room: usize, indent: usize) -> String {
    let (mut lines, mut used) = (String::new(), 0);
    for word in text.split_inclusive(' ') {
        if used > 0 && used + word.trim_end().width() > room {
            lines.truncate(lines.trim_end().len());
            lines += &format!("\n{:indent$}", "");
            used = 0;
        }
        lines += word;
        used += word.width();
    }
    lines
}

fn table(output: &mut Stdout, rows: &[Row]) -> io::Result<()> {
    let width = |text: &String| Some(text.chars().count()).filter(|&it| it <= WIDEST_TYPE);
    let names = rows.iter().filter_map(|row| width(&row.name)).max().unwrap_or(0);
    let kinds = rows.iter().filter_map(|row| width(&row.kind)).max().unwrap_or(0);
    for Row { name, kind, description } in rows {
        let description = description.split_whitespace().collect::<Vec<_>>().join(" ");
        let kinds = if description.is_empty() { 0 } else { kinds + 2 };
        let name = format!("    {:names$}", escape(name.as_bytes()));
        let gap = if description.is_empty() { "" } else { "  " };
        let kind = format!("  {:kinds$}", escape(kind.as_bytes()) + gap);
        output.styled(STRONG, &name)?;
        output.styled(FAINT, &kind)?;
        write_wrapped(output, &description, name.width() + kind.width())?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    #[test]
    fn text_is_folded_between_words_under_its_indent() {
        assert_eq!(super::folded("ab 日本 cd toolongword", 7, 2), "ab 日本\n  cd\n  toolongword");
    }
}
