//! What is written, whole or as a stream, directly or through serde, reads back as it was.

use std::collections::BTreeMap;

use arbitrary::{Result, Unstructured};
use mcpline::ErrorKind;
use mcpline::json::{Base64, Raw, Serde, Str, Streamed, ToJson, Value, Writer};
use mcpline::rpc::Outgoing;
use serde::{Deserialize, Serialize};

use crate::streaming::{Mishap, around, assert_abandoned, encode, stream};
use crate::support::{PING, decode_chunks, request, tree};

pub fn check(input: &[u8]) {
    text(input);
    super::lines(input).filter_map(|line| str::from_utf8(line).ok()).for_each(raw);
    let sample = Sample::new(&mut Unstructured::new(input), 3).unwrap();
    match write(&Serde(&sample)) {
        Ok(json) => {
            let mut scratch = vec![0; json.len()];
            let ours = Value::parse(&json).unwrap().deserialize::<Sample>(&mut scratch);
            assert_eq!(ours.as_ref(), Ok(&sample), "{json}");
            assert_eq!(serde_json::from_str::<Sample>(&json).unwrap(), sample, "{json}");
        }
        Err(kind) => {
            let shown = format!("{sample:?}");
            assert!(
                kind == ErrorKind::InvalidValue && (shown.contains("NaN") || shown.contains("inf"))
            );
        }
    }
}

/// Writes into a buffer of just the size that the writer asks for.
fn write(value: &dyn ToJson) -> Result<String, ErrorKind> {
    let refusal = Writer::to_slice(value, &mut []).unwrap_err();
    let mut buffer = vec![0xFF; refusal.needed().ok_or(refusal.kind())?];
    let json = Writer::to_slice(value, &mut buffer).map_err(|error| error.kind())?.to_string();
    assert_eq!(json.len(), buffer.len());
    assert!(!json.contains(['\n', '\r', '\u{85}', '\u{2028}', '\u{2029}']), "{json}");
    Ok(json)
}

fn text(input: &[u8]) {
    let (mut rng, text) = (super::settings(input), String::from_utf8_lossy(input));
    let json = write(&&*text).unwrap();
    assert_eq!(serde_json::from_str::<String>(&json).unwrap(), text);
    assert_eq!(Value::parse(&json).unwrap().read::<Str>().unwrap(), &*text);
    let line = encode(&Outgoing::request(&&*text, &*text)).unwrap();
    assert_eq!(decode_chunks(&[line.as_bytes()], line.len(), None), [request(&json, &text, "{}")]);

    let json = write(&Base64(input)).unwrap();
    let bytes =
        Value::parse(&json).unwrap().deserialize(&mut vec![0; input.len()]).map(<[u8]>::to_vec);
    assert_eq!(bytes.unwrap(), input);

    let content = &input[..input.len().min(300)];
    let (form, expected) = match rng.bool() {
        true => (Streamed::Base64, encode(&around(Base64(content))).ok()),
        false => {
            (Streamed::Text, str::from_utf8(content).ok().map(|it| encode(&around(it)).unwrap()))
        }
    };
    let mishap = match rng.u8(..4) {
        0 => Mishap::SourceFailsAt(rng.usize(..=content.len())),
        1 => Mishap::AbandonedAtPump(rng.usize(..100)),
        _ => Mishap::None,
    };
    match stream(&mut rng, form, content, mishap) {
        (wire, true) => assert_eq!(wire, expected.unwrap() + PING + "\n"),
        (wire, false) => {
            assert!(mishap != Mishap::None || expected.is_none());
            assert_abandoned(&wire);
        }
    }
}

fn raw(line: &str) {
    let written = write(&Raw(line));
    assert_eq!(written.is_ok(), Value::parse(line).is_ok());
    let (Ok(written), Ok(value)) = (written, Value::parse(line)) else { return };
    assert_eq!(write(&value).as_ref(), Ok(&written));
    // Whatever its type, a value gives the bridge's readers an error at worst.
    let mut scratch = vec![0; line.len()];
    _ = value.deserialize::<Sample>(&mut scratch);
    // serde_json gives keys that begin like this a meaning of its own.
    let expected = line.parse::<serde_json::Value>().ok().filter(|_| !line.contains("serde_json"));
    let Some(expected) = expected else { return };
    assert_eq!(tree(Value::parse(&written).unwrap()), expected);
    assert_eq!(write(&Serde(&expected)).unwrap().parse::<serde_json::Value>().unwrap(), expected);
    let bridged = value.deserialize::<serde_json::Value>(&mut scratch).unwrap();
    assert!(is_same(&bridged, &expected), "{bridged} is not {expected}");
}

/// Equal, but for whether a whole number is held as a float.
fn is_same(left: &serde_json::Value, right: &serde_json::Value) -> bool {
    use serde_json::Value::{Array, Number, Object};
    match (left, right) {
        (Number(left), Number(right)) if left.is_f64() || right.is_f64() => {
            left.as_f64() == right.as_f64()
        }
        (Array(left), Array(right)) => {
            left.len() == right.len() && left.iter().zip(right).all(|it| is_same(it.0, it.1))
        }
        (Object(left), Object(right)) => {
            left.keys().eq(right.keys())
                && left.values().zip(right.values()).all(|it| is_same(it.0, it.1))
        }
        _ => left == right,
    }
}

/// Every shape of serde's data model.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
enum Sample {
    Unit,
    Text(String),
    Scalars(bool, char, (), Marker),
    Signed(i8, i16, i32, i64, i128),
    Unsigned(u8, u16, u32, u64, u128),
    Floats(f32, f64),
    Struct { pair: Pair, wrapped: Option<Wrapped> },
    List(Vec<Sample>),
    ByName(BTreeMap<String, Sample>),
    ByKey(BTreeMap<i64, u8>, BTreeMap<char, u8>, BTreeMap<u128, u8>),
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Marker;

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Pair(u8, [i8; 2]);

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Wrapped(String);

impl Sample {
    fn new(data: &mut Unstructured<'_>, depth: u8) -> Result<Self> {
        let count = data.int_in_range(0..=3)?;
        Ok(match data.int_in_range(0..=if depth == 0 { 7 } else { 9 })? {
            0 => Self::Unit,
            1 => Self::Text(data.arbitrary()?),
            2 => Self::Scalars(data.arbitrary()?, data.arbitrary()?, (), Marker),
            3 => data.arbitrary().map(|(a, b, c, d, e)| Self::Signed(a, b, c, d, e))?,
            4 => data.arbitrary().map(|(a, b, c, d, e)| Self::Unsigned(a, b, c, d, e))?,
            5 => Self::Floats(data.arbitrary()?, data.arbitrary()?),
            6 => Self::Struct {
                pair: Pair(data.arbitrary()?, data.arbitrary()?),
                wrapped: data.arbitrary::<Option<_>>()?.map(Wrapped),
            },
            7 => Self::ByKey(data.arbitrary()?, data.arbitrary()?, data.arbitrary()?),
            8 => Self::List((0..count).map(|_| Self::new(data, depth - 1)).collect::<Result<_>>()?),
            _ => {
                let members =
                    (0..count).map(|_| Ok((data.arbitrary()?, Self::new(data, depth - 1)?)));
                Self::ByName(members.collect::<Result<_>>()?)
            }
        })
    }
}
