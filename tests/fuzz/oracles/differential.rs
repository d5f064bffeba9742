//! The decoder against serde_json, on verdict and values.
//!
//! The intended differences:
//!
//! - A byte-order mark may open a line, and a blank line gives nothing.
//! - Nesting stops at 128 levels. serde_json's `Value` stops at 127, and its `RawValue` never.
//! - A lone surrogate, or a number too large for an `f64`, fails only when it is read. That is
//!   the verdict of `RawValue`, and not of `Value`.
//! - `1.0` and `1e2` are integers.

use std::fmt;

use mcpline::frame::Decoder;
use mcpline::json::{Array, Kind, Number, Object, Str, Value, Visit};
use mcpline::mcp::{Method, Revision, check_shape};
use mcpline::rpc::Message;
use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use crate::support::{Item, decode_chunks};

pub fn check(input: &[u8]) {
    for line in super::lines(input) {
        let items = decode_chunks(&[&[line, b"\n"].concat()], line.len(), None);
        let text = line.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(line);
        if text.iter().all(|byte| b" \t\r".contains(byte)) {
            assert_eq!(items, []);
            continue;
        }
        let [item] = &items[..] else { panic!("one line gave {items:?}") };
        let theirs = serde_json::from_slice(text).ok().filter(|json| depth(json) <= 128);
        assert_eq!(item.is_invalid_json(), theirs.is_none(), "{item:?}");
        assert_eq!(Value::parse(text).is_ok(), theirs.is_some());
        // With room for any index, so that the indexer's verdict counts.
        let roomy = decode_chunks(&[&[line, b"\n"].concat()], 13 * line.len(), None);
        assert_eq!(roomy, items);
        assert_eq!(
            &Item::of(Message::parse_indexed(line, &mut vec![0; 12 * line.len()])),
            &Item::of(Message::parse(line))
        );
        let Some(theirs) = theirs else { continue };

        compare(Value::parse(text).unwrap(), theirs);
        check_index(line, text, theirs, item);
        assert_eq!(without_faults(item), message(theirs, true));
        assert_eq!(&Item::of(Message::parse(line)), item);
        if let Ok(message) = Message::parse(line) {
            let mut rng = super::settings(line);
            let (revision, method) = (rng.choice(Revision::ALL), rng.choice(Method::ALL));
            if let Err(fault) = check_shape(*revision.unwrap(), &message, method.copied()) {
                assert!(fault.offset() < line.len() && !fault.to_string().contains('\n'));
            }
        }
    }
}

/// An index changes no value, however little memory it has.
fn check_index(line: &[u8], text: &[u8], theirs: &RawValue, item: &Item) {
    let value = Value::parse(text).unwrap();
    for size in [12 * line.len(), super::settings(line).usize(..=3 * line.len())] {
        let mut memory = vec![0xFF; size];
        let indexed = value.indexed(&mut memory);
        compare(indexed, theirs);
        assert_eq!(steps(indexed), steps(value));

        let (mut buffer, input) = (vec![0xFF; line.len() + size], [line, b"\n"].concat());
        let mut decoder = Decoder::new(&mut buffer);
        let decoded = decoder.decode(&mut &input[..]).unwrap();
        assert_eq!(&Item::of(decoded), item);
        let payload = match decoded {
            Ok(Message::Request(request)) => request.params().as_value(),
            Ok(Message::Response(response)) => response.result(),
            Ok(other) => other.as_value(),
            Err(_) => continue,
        };
        compare(payload, serde_json::from_str(payload.as_json()).unwrap());
    }
}

/// Each step of a walk, with the text of the strings.
fn steps(value: Value<'_>) -> Vec<String> {
    let describe = |visit| match visit {
        Visit::Leaf(leaf) => format!("{leaf} {:?}", leaf.read::<Str>().ok()),
        other => format!("{other:?}"),
    };
    value.walk().map(describe).collect()
}

/// An object's members in order, repeated ones too.
pub struct Members<'a>(pub Vec<(&'a RawValue, &'a RawValue)>);

impl<'a> Deserialize<'a> for Members<'a> {
    fn deserialize<D: Deserializer<'a>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self(Vec::new()))
    }
}

impl<'a> Visitor<'a> for Members<'a> {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<M: MapAccess<'a>>(mut self, mut map: M) -> Result<Self, M::Error> {
        while let Some(member) = map.next_entry()? {
            self.0.push(member);
        }
        Ok(self)
    }
}

impl<'a> Members<'a> {
    fn all(&self, key: &str) -> Vec<&'a RawValue> {
        let named = self.0.iter().filter(|it| read::<String>(it.0).is_some_and(|it| it == key));
        named.map(|it| it.1).collect()
    }

    fn get(&self, key: &str) -> Option<&'a RawValue> {
        self.all(key).pop()
    }
}

pub fn read<'a, T: Deserialize<'a>>(json: &'a RawValue) -> Option<T> {
    serde_json::from_str(json.get()).ok()
}

fn depth(json: &&RawValue) -> usize {
    let (mut bytes, mut depth, mut deepest, mut in_string) = (json.get().bytes(), 0, 0, false);
    while let Some(byte) = bytes.next() {
        match (byte, in_string) {
            (b'"', _) => in_string = !in_string,
            (b'\\', _) => _ = bytes.next(),
            (b'[' | b'{', false) => depth += 1,
            (b']' | b'}', false) => depth -= 1,
            _ => {}
        }
        deepest = deepest.max(depth);
    }
    deepest
}

fn compare(ours: Value<'_>, theirs: &RawValue) {
    assert_eq!(ours.as_json(), theirs.get());
    match ours.kind() {
        Kind::Null => assert_eq!(read(theirs), Some(())),
        Kind::Bool => assert_eq!(ours.read::<bool>().ok(), read(theirs)),
        Kind::String => compare_text(ours.read().unwrap(), theirs),
        Kind::Array => {
            let items: Vec<_> = ours.read::<Array>().unwrap().items().collect();
            let theirs: Vec<&RawValue> = read(theirs).unwrap();
            assert_eq!(items.len(), theirs.len());
            items.into_iter().zip(theirs).for_each(|(ours, theirs)| compare(ours, theirs));
        }
        Kind::Object => {
            let (object, theirs): (Object, Members) = (ours.read().unwrap(), read(theirs).unwrap());
            assert_eq!(object.members().count(), theirs.0.len());
            for ((key, value), member) in object.members().zip(&theirs.0) {
                compare_text(key, member.0);
                compare(value, member.1);
            }
            if let Some(key) = theirs.0.first().and_then(|it| read::<String>(it.0)) {
                let last = theirs.get(&key).map(RawValue::get);
                assert_eq!(object.get(&key).map(Value::as_json), last, "the last one wins");
            }
        }
        _ => {
            let number: Number = ours.read().unwrap();
            let exact = integer(theirs);
            assert_eq!(number.as_f64(), read(theirs));
            assert_eq!(number.is_integer(), exact.is_some());
            assert_eq!(number.as_i64(), exact.and_then(|it| it.try_into().ok()));
            assert_eq!(number.as_u64(), exact.and_then(|it| it.try_into().ok()));
        }
    }
}

fn compare_text(ours: Str<'_>, theirs: &RawValue) {
    let theirs: Option<String> = read(theirs);
    assert_eq!(ours.unescape_into(&mut vec![0; ours.max_len()]).ok(), theirs.as_deref());
    assert_eq!(ours.chars().collect::<Result<String, _>>().ok(), theirs);
    assert!(theirs.is_none_or(|text| ours == text.as_str() && ours.to_string() == text));
}

/// The value of a number that is whole, saturating.
fn integer(json: &RawValue) -> Option<i128> {
    let (is_negative, text) =
        json.get().strip_prefix('-').map_or((false, json.get()), |it| (true, it));
    text.starts_with(|it: char| it.is_ascii_digit()).then_some(())?;
    let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits = format!("{whole}{fraction}");
    let significant = digits.trim_end_matches('0');
    if significant.is_empty() {
        return Some(0);
    }
    let power = exponent.parse::<f64>().unwrap() + whole.len() as f64 - significant.len() as f64;
    let magnitude = significant.parse().unwrap_or(i128::MAX);
    let magnitude = magnitude.saturating_mul(10_i128.saturating_pow(power as u32));
    (power >= 0.0).then_some(if is_negative { -magnitude } else { magnitude })
}

/// An item with `None` in place of each fault.
#[derive(Debug, PartialEq)]
enum Verdict {
    Single(Item),
    Batch(Vec<Option<Verdict>>),
}

fn without_faults(item: &Item) -> Option<Verdict> {
    match item {
        Item::Fault(_) => None,
        Item::Batch(items) => Some(Verdict::Batch(items.iter().map(without_faults).collect())),
        _ => Some(Verdict::Single(item.clone())),
    }
}

/// The rules for the envelope in `docs/wire.md`, stated once more over serde_json.
fn message(json: &RawValue, may_be_batch: bool) -> Option<Verdict> {
    if let Some(items) = read::<Vec<&RawValue>>(json).filter(|_| may_be_batch) {
        let mut objects = items.iter().filter_map(|item| read::<Members>(item));
        objects.find(|it| it.get("method").or(it.get("jsonrpc")).is_some())?;
        return Some(Verdict::Batch(items.iter().map(|item| message(item, false)).collect()));
    }
    let members: Members = read(json)?;
    let keys = ["jsonrpc", "id", "method", "params", "result", "error"];
    keys.iter().all(|key| members.all(key).len() < 2).then_some(())?;
    (read::<String>(members.get("jsonrpc")?)? == "2.0").then_some(())?;
    let present = |key| members.get(key).filter(|it| it.get() != "null");
    let id = |it: &RawValue| {
        (it.get().starts_with('"') || integer(it).is_some()).then(|| it.get().to_string())
    };

    Some(Verdict::Single(match (members.get("method"), present("result"), present("error")) {
        (Some(method), None, None) => {
            let method = Value::parse(method.get()).unwrap().read::<Str>().ok()?.to_string();
            let params = match present("params") {
                Some(params) if params.get().starts_with('{') => params.get().into(),
                Some(params) => read::<[u8; 0]>(params).map(|_| "{}".into())?,
                None => "{}".into(),
            };
            match members.get("id") {
                Some(given) => Item::Request { id: id(given)?, method, params },
                None => Item::Notification { method, params },
            }
        }
        (None, None, Some(error)) => Item::Error {
            id: present("id").map_or(Some(None), |given| id(given).map(Some))?,
            code: integer(read::<Members>(error)?.get("code")?)?.try_into().ok()?,
            error: error.get().into(),
        },
        (None, _, None) => Item::Response {
            id: id(members.get("id")?)?,
            result: members.get("result")?.get().into(),
        },
        _ => return None,
    }))
}
