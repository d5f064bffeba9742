//! Makes one line as simple as it can be while it still shows a fault.
//!
//! Edits are made to the line's own bytes, so whatever is odd about the rest of it stays.

use std::ops::Range;

use mcpline::json::{Kind, Value};
use mcpline::rpc::Message;

use crate::exit::Result;
use crate::probe::era::{self, Era, UNKNOWN_NOTIFICATION};
use crate::probe::view::{self, items, member, members, params, readable};
use crate::probe::wellformed::{Flaw, flaw};

/// Says whether the fault still shows with this line.
pub type Test<'t> = &'t mut dyn FnMut(&[u8]) -> Result<bool>;

struct Search<'t> {
    line: Vec<u8>,
    test: Test<'t>,
}

pub fn simplify(line: &[u8], plain_id: usize, era: &Era, test: Test<'_>) -> Result<Vec<u8>> {
    let mut search = Search { line: line.to_vec(), test };
    search.first_of(stand_ins(line, era))?;
    let compact = serde_json::from_slice::<serde_json::Value>(&search.line).ok();
    let respelt = compact.as_ref().and_then(|message| respelt(message, false));
    let bare = compact.as_ref().and_then(|message| self::respelt(message, true));
    search.first_of([bare, respelt].into_iter().flatten())?;
    if Value::parse(&readable(&search.line)).is_ok() {
        search.simplify_values(plain_id)?;
    } else {
        search.cut_bytes()?;
    }
    Ok(search.line)
}

impl Search<'_> {
    /// Takes the first of `candidates` that shows the fault, and says whether there was one.
    fn first_of(&mut self, candidates: impl IntoIterator<Item = Vec<u8>>) -> Result<bool> {
        for candidate in candidates {
            if candidate == self.line {
                break;
            } else if (self.test)(&candidate)? {
                self.line = candidate;
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn replaced(&self, span: &Range<usize>, with: &[u8]) -> Vec<u8> {
        [&self.line[..span.start], with, &self.line[span.end..]].concat()
    }

    /// Visits the values from the outside in, and drops each one or makes it plain.
    fn simplify_values(&mut self, plain_id: usize) -> Result {
        let mut index = 0;
        while let Some(part) = parts(&readable(&self.line)).into_iter().nth(index) {
            if let Some(span) = &part.removal
                && self.first_of([self.replaced(span, b"")])?
            {
                continue;
            }
            let plain = match part.kind {
                _ if part.is_id => Some(plain_id.to_string()),
                Kind::String if part.is_free => Some(r#""a""#.into()),
                Kind::Number => Some("1".into()),
                _ => None,
            };
            let plain = plain.map(|plain| self.replaced(&part.span, plain.as_bytes()));
            if plain.is_some() && !self.first_of(plain)? && part.kind == Kind::String {
                self.shorten(part.span)?;
            }
            index += 1;
        }
        Ok(())
    }

    /// Halves a string for as long as either half will do.
    fn shorten(&mut self, mut span: Range<usize>) -> Result {
        loop {
            let value = Value::parse(&self.line[span.clone()]).ok();
            let Some(text) = value.and_then(|it| serde_json::from_str::<String>(it.as_json()).ok())
            else {
                // It has half a surrogate pair or bad UTF-8, which alone may be enough.
                let bad: [&[u8]; 2] = [br#""\ud83d""#, b"\"\xff\""];
                return self.first_of(bad.map(|it| self.replaced(&span, it))).map(drop);
            };
            let Some((middle, _)) =
                text.char_indices().nth(text.chars().count() / 2).filter(|it| it.0 > 0)
            else {
                return Ok(());
            };
            let halves = [&text[..middle], &text[middle..]].map(view::quoted);
            let distinct = if halves[0] == halves[1] { 1 } else { 2 };
            let candidates: Vec<_> =
                halves[..distinct].iter().map(|it| self.replaced(&span, it.as_bytes())).collect();
            let before = self.line.len();
            if !self.first_of(candidates)? {
                return Ok(());
            }
            span.end = span.end + self.line.len() - before;
        }
    }

    /// For a line that is not JSON: drops ever smaller runs of its bytes.
    fn cut_bytes(&mut self) -> Result {
        let mut size = self.line.len() / 2;
        while size > self.line.len() / 8 {
            let mut start = 0;
            while start < self.line.len() && size < self.line.len() {
                let span = start..self.line.len().min(start + size);
                if !self.first_of([self.replaced(&span, b"")])? {
                    start += size;
                }
            }
            size /= 2;
        }
        Ok(())
    }
}

/// The plainest lines that share one trait with `line`. A fault that is about that trait shrinks
/// to the same line whatever it was first seen with, and so is reported once.
fn stand_ins(line: &[u8], era: &Era) -> Vec<Vec<u8>> {
    let plain = |id: &str| era.request(id, era.fence, "");
    let noted = |note: &[u8]| {
        let line = era.request_with_meta(2, era.fence, "", r#""a":"?""#);
        line.split(|&byte| byte == b'?').collect::<Vec<_>>().join(note)
    };
    let mut lines = match flaw(line, era.revision) {
        Some(Flaw::Blank) => vec![Vec::new()],
        Some(Flaw::BadUtf8) => vec![b"hello".into(), noted(b"\xff")],
        Some(Flaw::NotJson) => vec![b"hello".into(), b"{".into()],
        Some(Flaw::Deep) => vec![b"hello".into(), flattened(line)],
        Some(Flaw::Batch) => {
            vec![b"1".into(), b"[]".into(), [b"[", &plain("2")[..], b"]"].concat()]
        }
        Some(Flaw::NotAnObject) => vec![b"1".into()],
        Some(Flaw::Envelope | Flaw::Response) => vec![b"{}".into()],
        Some(Flaw::HalfSurrogate) => vec![noted(br"\ud83d"), plain(r#""\ud83d""#)],
        Some(Flaw::Padding) => {
            vec![[&plain("2")[..], b"\r"].concat(), [b"\xef\xbb\xbf", &plain("2")[..]].concat()]
        }
        _ => Vec::new(),
    };
    let id = Value::parse(line).ok().and_then(|it| member(it, &["id"]));
    lines.extend(id.map(|id| plain(id.as_json())));
    if let Ok(Message::Notification(_)) = Message::parse(line) {
        lines.push(era::notification(UNKNOWN_NOTIFICATION, ""));
    }
    if line.len() > 1000 {
        lines.push(noted(&b"a".repeat(line.len())));
    }
    // Text that is cut in two on its way, or that ends a line for some text functions.
    let unusual = str::from_utf8(line).ok().map(|it| it.matches(|it: char| !it.is_ascii()).take(8));
    let unusual = unusual.map(String::from_iter).filter(|it| !it.is_empty());
    lines.extend(unusual.map(|it| noted(it.as_bytes())));
    if let Ok(message) = Message::parse(line)
        && params(&message).kind() != Kind::Object
    {
        lines.push(
            format!(
                r#"{{"jsonrpc":"2.0","id":2,"method":"{}","params":{}}}"#,
                era.fence,
                params(&message)
            )
            .into(),
        );
    }
    lines
}

/// `line` with `[]` for each array that holds nothing but another.
fn flattened(line: &[u8]) -> Vec<u8> {
    let mut text = String::from_utf8_lossy(line).into_owned();
    while text.contains("[[]]") {
        text = text.replace("[[]]", "[]");
    }
    text.into()
}

/// The message with its envelope in the usual order and no needless space or escape. If it is to
/// be `bare`, it also loses the members of its params that seldom matter.
fn respelt(message: &serde_json::Value, bare: bool) -> Option<Vec<u8>> {
    let mut message = message.as_object()?.clone();
    if let Some(params) =
        message.get_mut("params").and_then(|it| it.as_object_mut()).filter(|_| bare)
    {
        params.retain(|key, _| !matches!(&key[..], "task" | "inputResponses" | "requestState"));
        let meta = params.get_mut("_meta").and_then(|it| it.as_object_mut());
        if meta.is_some_and(|meta| {
            meta.retain(|key, _| is_term(key));
            meta.entry(view::CLIENT_CAPABILITIES).and_modify(|it| *it = serde_json::json!({}));
            meta.is_empty()
        }) {
            params.remove("_meta");
        }
    }
    let envelope = ["jsonrpc", "id", "method", "params"].map(|key| message.remove_entry(key));
    let members = envelope.into_iter().flatten().chain(message);
    let members: Vec<_> =
        members.map(|(key, value)| format!("{}:{value}", view::quoted(&key))).collect();
    Some(format!("{{{}}}", members.join(",")).into())
}

/// Whether `key` is one that every stateless request must have in its `_meta`.
fn is_term(key: &str) -> bool {
    key == view::PROTOCOL_VERSION || key == view::CLIENT_CAPABILITIES
}

/// One value within a line.
struct Part {
    span: Range<usize>,
    /// What goes if it is dropped: its key and a comma too. Some values are never dropped.
    removal: Option<Range<usize>>,
    kind: Kind,
    is_id: bool,
    /// Whether it is worth trying another value in its place.
    is_free: bool,
}

fn parts(line: &[u8]) -> Vec<Part> {
    let mut parts = Vec::new();
    Value::parse(line).into_iter().for_each(|whole| collect(line, whole, 0, &mut parts));
    parts
}

fn collect(line: &[u8], parent: Value<'_>, depth: usize, parts: &mut Vec<Part>) {
    let span_of = |value: Value<'_>| {
        let start = value.as_json().as_ptr().addr() - line.as_ptr().addr();
        start..start + value.as_json().len()
    };
    let keyed = members(parent).map(|(key, value)| (key.to_string(), value));
    let children: Vec<_> = keyed.chain(items(parent).map(|item| (String::new(), item))).collect();
    let whole = span_of(parent);
    // A long array first loses half of its items at a time.
    if let (Kind::Array, [.., (_, last)]) = (parent.kind(), &children[..])
        && children.len() > 4
    {
        let middle = span_of(children[children.len() / 2].1);
        for removal in [middle.end..span_of(*last).end, whole.start + 1..middle.start] {
            let (span, kind) = (removal.clone(), Kind::Array);
            parts.push(Part { span, removal: Some(removal), kind, is_id: false, is_free: false });
        }
    }
    for (index, (key, value)) in children.iter().enumerate().take(16) {
        let span = span_of(*value);
        let comma = line[span.end..].iter().position(|&byte| byte == b',');
        let removal = match (index.checked_sub(1), comma.filter(|_| children.len() > 1)) {
            (Some(before), _) => span_of(children[before].1).end..span.end,
            (None, Some(comma)) => whole.start + 1..span.end + comma + 1,
            (None, None) => whole.start + 1..span.end,
        };
        let is_envelope = depth == 0 && matches!(&key[..], "jsonrpc" | "id" | "method");
        let is_kept = is_envelope
            || is_term(key)
            || depth == 1 && matches!(&key[..], "name" | "protocolVersion");
        let (kind, is_id) = (value.kind(), depth == 0 && key == "id");
        parts.push(Part {
            span,
            removal: (!is_kept).then_some(removal),
            kind,
            is_id,
            is_free: !is_kept,
        });
        if depth < 8 {
            collect(line, *value, depth + 1, parts);
        }
    }
}
