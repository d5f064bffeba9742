//! The files to decode: captures from `MCPLINE_CORPUS`, or traffic generated in their likeness.

use std::fmt::Write;
use std::{env, fs};

use fastrand::Rng;
use serde_json::{Value, json};

/// simdjson reads this far past the end of a line.
const PADDING: usize = 64;

/// Lines of JSON-RPC, each ended by a line feed.
pub struct File {
    pub name: String,
    padded: String,
}

impl File {
    pub fn new<T: AsRef<str>>(name: &str, lines: impl IntoIterator<Item = T>) -> Self {
        let mut padded = String::new();
        for line in lines.into_iter().filter(|line| !line.as_ref().trim().is_empty()) {
            padded.extend([line.as_ref(), "\n"]);
        }
        Self { name: name.into(), padded: padded + &" ".repeat(PADDING) }
    }

    pub fn text(&self) -> &str {
        &self.padded[..self.padded.len() - PADDING]
    }

    pub fn megabytes(&self) -> f64 {
        self.text().len() as f64 / 1e6
    }

    /// The framing that every peer needs done for it, done as fast as it can be.
    pub fn lines(&self) -> impl Iterator<Item = &[u8]> {
        let (bytes, mut start) = (self.text().as_bytes(), 0);
        memchr::memchr_iter(b'\n', bytes)
            .map(move |end| &bytes[std::mem::replace(&mut start, end + 1)..end])
    }
}

/// The corpus, and one more file: its lines that are not ASCII, as Python's `json.dumps` spells
/// their characters.
pub fn load() -> Vec<File> {
    let mut files = env::var("MCPLINE_CORPUS").map_or_else(|_| generated(), |it| read(&it));
    let foreign = files.iter().flat_map(|file| file.text().lines()).filter(|it| !it.is_ascii());
    let escaped = File::new("escaped-text.ndjson", foreign.map(with_unicode_escapes));
    files.extend((!escaped.text().is_empty()).then_some(escaped));
    files
}

fn read(folder: &str) -> Vec<File> {
    // Cargo starts a benchmark in its package's folder, but the user typed the path one above.
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(folder);
    let entries = fs::read_dir(&folder).unwrap_or_else(|error| panic!("{folder:?}: {error}"));
    let mut files = Vec::new();
    for path in entries.map(|entry| entry.expect("a readable folder").path()) {
        if path.extension().is_some_and(|it| it == "ndjson") {
            let text = fs::read_to_string(&path).unwrap_or_else(|it| panic!("{path:?}: {it}"));
            files.push(File::new(&path.file_name().unwrap().to_string_lossy(), text.lines()));
        }
    }
    assert!(!files.is_empty(), "{folder:?} holds no .ndjson file");
    files.sort_by(|left, right| left.name.cmp(&right.name));
    files
}

fn with_unicode_escapes(line: &str) -> String {
    let mut escaped = String::new();
    for unit in line.encode_utf16() {
        match u8::try_from(unit) {
            Ok(byte @ ..0x80) => escaped.push(byte.into()),
            _ => write!(escaped, "\\u{unit:04x}").unwrap(),
        }
    }
    escaped
}

fn generated() -> Vec<File> {
    let mut rng = Rng::with_seed(1);
    let mut file = |name, count, message: fn(&mut Rng, usize) -> Value| {
        File::new(name, (0..count).map(|id| message(&mut rng, id).to_string()))
    };
    vec![
        file("blob-results.ndjson", 10, |rng, id| {
            let data: String =
                (0..4 * rng.usize(500..20_000)).map(|_| rng.alphanumeric()).collect();
            result(
                id,
                json!({"content": [{"type": "image", "data": data, "mimeType": "image/png"}]}),
            )
        }),
        file("small-requests.ndjson", 1000, request),
        file("text-results.ndjson", 36, |rng, id| {
            let length = rng.usize(200..25_000);
            let content = json!([{"type": "text", "text": document(rng, id, length)}]);
            result(id, json!({"content": content, "isError": false}))
        }),
        file("tool-lists.ndjson", 6, |rng, id| {
            result(id, json!({"tools": (0..rng.u8(6..24)).map(|_| tool(rng)).collect::<Value>()}))
        }),
    ]
}

fn result(id: usize, result: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "result": result})
}

fn request(rng: &mut Rng, id: usize) -> Value {
    let (method, mut params) = match rng.u8(..10) {
        0 => ("tools/list", json!({})),
        1 => ("resources/read", json!({"uri": format!("file:///notes/{}.md", word(rng))})),
        2..5 => ("tools/call", json!({"name": "add", "arguments": {"a": rng.u16(..), "b": 0.5}})),
        _ => ("tools/call", json!({"name": word(rng), "arguments": {"text": sentence(rng)}})),
    };
    if rng.bool() {
        params["_meta"] = json!({
            "io.modelcontextprotocol/protocolVersion": "2026-07-28",
            "io.modelcontextprotocol/clientInfo": {"name": "bench", "version": "1.0.0"},
            "io.modelcontextprotocol/clientCapabilities": {},
        });
    }
    json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params})
}

fn tool(rng: &mut Rng) -> Value {
    let properties: Value = (0..rng.u8(1..5))
        .map(|_| match rng.u8(..3) {
            0 => (word(rng), json!({"type": "integer", "minimum": 0, "default": rng.u8(..)})),
            1 => (word(rng), json!({"type": "array", "items": {"enum": [word(rng), word(rng)]}})),
            _ => (word(rng), json!({"type": "string", "description": sentence(rng)})),
        })
        .collect();
    json!({
        "name": word(rng),
        "description": sentence(rng) + &sentence(rng),
        "inputSchema": {"type": "object", "properties": properties, "required": [word(rng)]},
        "annotations": {"readOnlyHint": rng.bool(), "openWorldHint": false},
    })
}

fn word(rng: &mut Rng) -> &'static str {
    let words = ["the", "a", "of", "sensor", "reads", "valve", "temperature", "until", "morning"];
    words[rng.usize(..words.len())]
}

fn sentence(rng: &mut Rng) -> String {
    (0..rng.u8(3..16)).map(|_| word(rng)).collect::<Vec<_>>().join(" ") + ". "
}

/// About `length` bytes of prose, code, Japanese or JSON, by `style`.
pub fn document(rng: &mut Rng, style: usize, length: usize) -> String {
    let mut text = String::new();
    while text.len() < length {
        text += &match (style % 4, rng.u8(..6)) {
            (0, 0) => format!("\"{}\"\n\n", sentence(rng)),
            (0, _) => sentence(rng),
            (1, 0) => format!("}}\n\n/// {}\nfn {}() {{\n", sentence(rng), word(rng)),
            (1, _) => format!("    let {} = table.get(\"{}\")?;\n", word(rng), word(rng)),
            (2, 0) => format!("温度は{}度です。\n", rng.u8(..40)),
            (2, _) => "センサーが朝まで弁の状態を記録します。".into(),
            _ => format!("{:#}\n", json!({word(rng): rng.u16(..), "note": sentence(rng)})),
        };
    }
    text
}
