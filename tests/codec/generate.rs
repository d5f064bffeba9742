//! Random JSON and messages, spelt in all the ways that peers spell them, and damage to them.

use fastrand::Rng;

/// Characters that are escaped, split lines, or stand at an edge of UTF-8's ranges.
const AWKWARD: &str = "\"\\/\n\r\t\0\u{8}\u{c}\u{1f}\u{7f}\u{80}\u{85}¢é\u{7ff}\u{800}—\u{2028}\
    \u{2029}案\u{d7ff}\u{e000}\u{ffff}\u{10000}😀\u{10ffff}{}[],:";

pub fn text(rng: &mut Rng, longest: usize) -> String {
    let awkward: Vec<char> = AWKWARD.chars().collect();
    let rarity = rng.choice([1, 4, 30, 1000]).unwrap();
    (0..rng.usize(..=longest))
        .map(|_| match rng.u32(..rarity) {
            0 => awkward[rng.usize(..awkward.len())],
            _ => rng.alphanumeric(),
        })
        .collect()
}

/// `text` as a JSON string, with none, some or all of its characters as `\u` escapes.
pub fn spell(rng: &mut Rng, text: &str) -> String {
    let rarity = rng.choice([1, 8, u32::MAX, u32::MAX]).unwrap();
    let mut json = String::from('"');
    for character in text.chars() {
        if rng.u32(..rarity) == 0 {
            for unit in character.encode_utf16(&mut [0; 2]) {
                json +=
                    &if rng.bool() { format!("\\u{unit:04x}") } else { format!("\\u{unit:04X}") };
            }
        } else {
            let quoted = serde_json::Value::from(character.to_string()).to_string();
            json += &quoted[1..quoted.len() - 1];
        }
    }
    json + "\""
}

fn string(rng: &mut Rng, longest: usize) -> String {
    let text = text(rng, longest);
    spell(rng, &text)
}

fn list(rng: &mut Rng, mut item: impl FnMut(&mut Rng) -> String) -> String {
    let items: Vec<_> = (0..rng.usize(..5)).map(|_| item(rng)).collect();
    items.join(",") + gap(rng)
}

fn gap(rng: &mut Rng) -> &'static str {
    [" ", " ", "\t", " \r "].get(rng.usize(..24)).unwrap_or(&"")
}

pub fn object(rng: &mut Rng, depth: usize) -> String {
    let member =
        |rng: &mut Rng| format!("{}{}{}:{}", gap(rng), string(rng, 6), gap(rng), json(rng, depth));
    format!("{{{}}}", list(rng, member))
}

pub fn json(rng: &mut Rng, depth: usize) -> String {
    let value = match rng.u8(..if depth == 0 { 6 } else { 10 }) {
        0 => rng.choice(["true", "false", "null", "0", "-0", "1.50", "2E+3"]).unwrap().into(),
        1 => (rng.i64(..) >> rng.u32(..64)).to_string(),
        2 => format!("{}.{}e{}", rng.i8(..), rng.u16(..), rng.i8(-20..20)),
        3 | 4 => string(rng, 12),
        5 => string(rng, 150),
        6 | 7 => object(rng, depth - 1),
        _ => format!("[{}]", list(rng, |rng| json(rng, depth - 1))),
    };
    format!("{}{value}{}", gap(rng), gap(rng))
}

/// A valid message of any kind, its members in any order, spelt the usual way or any way.
pub fn message(rng: &mut Rng) -> String {
    let id = if rng.bool() { rng.i32(..).to_string() } else { string(rng, 4) };
    let mut members = vec![("jsonrpc", r#""2.0""#.to_string())];
    match rng.u8(..4) {
        0 => members.extend([("id", id), ("method", string(rng, 9)), ("params", object(rng, 2))]),
        1 => members.extend([("method", string(rng, 9)), ("params", object(rng, 2))]),
        2 => members.extend([("id", id), ("result", json(rng, 3))]),
        _ => {
            let error = format!(r#"{{"code":{},"message":{}}}"#, rng.i16(..), string(rng, 40));
            members.extend([("id", id), ("error", error)]);
        }
    }
    if rng.u8(..4) == 0 {
        members.push(("extra", json(rng, 1)));
    }
    rng.shuffle(&mut members);
    if rng.bool() {
        let space = if rng.bool() { "" } else { " " };
        let usual = members.iter().map(|(key, value)| format!("\"{key}\":{space}{value}"));
        return format!("{{{}}}", usual.collect::<Vec<_>>().join(&format!(",{space}")));
    }
    let members: Vec<_> = members
        .iter()
        .map(|(key, value)| format!("{}{}:{}{value}", gap(rng), spell(rng, key), gap(rng)))
        .collect();
    format!("{}{{{}}}{}", gap(rng), members.join(","), gap(rng))
}

/// Changes, adds or removes a byte, or cuts the end off. Never adds a line feed.
pub fn damage(rng: &mut Rng, text: &str) -> Vec<u8> {
    const BYTES: &[u8] = b"\"\\{}[],:0-+.eEu tn\0\x01\x1f\x7f\x80\xbf\xc0\xc2\xe0\xed\xf0\xf4\xff";
    let mut bytes = text.as_bytes().to_vec();
    let (at, byte) = (rng.usize(..bytes.len()), BYTES[rng.usize(..BYTES.len())]);
    match rng.u8(..7) {
        0..3 => bytes[at] = byte,
        3 | 4 => bytes.insert(at, byte),
        5 => _ = bytes.remove(at),
        _ => bytes.truncate(at),
    }
    bytes
}
