//! Decodes bytes into owned values that compare, under many chunkings.

use fastrand::Rng;
use mcpline::frame::Decoder;
use mcpline::json::{Array, Kind, Object, Str, Value};
use mcpline::rpc::{Fault, FaultKind, Message, Shape};
use mcpline::unstable::Backend;

pub const PING: &str = r#"{"jsonrpc":"2.0","id":1,"method":"ping"}"#;

/// All that a message or a fault shows. Ids and payloads are JSON text.
#[derive(Clone, Debug, PartialEq)]
pub enum Item {
    Request { id: String, method: String, params: String },
    Notification { method: String, params: String },
    Response { id: String, result: String },
    Error { id: Option<String>, code: i64, error: String },
    Batch(Vec<Item>),
    Fault(Bad),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Bad {
    pub kind: FaultKind,
    pub shape: Shape,
    pub id: Option<String>,
    pub offset: usize,
    pub length: usize,
    pub text: Vec<u8>,
    pub wording: String,
}

impl Item {
    pub fn of(item: Result<Message<'_>, Fault<'_>>) -> Self {
        match item {
            Ok(Message::Request(it)) => request(
                &it.id().to_string(),
                &it.method().to_string(),
                it.params().as_value().as_json(),
            ),
            Ok(Message::Notification(it)) => Self::Notification {
                method: it.method().to_string(),
                params: it.params().as_value().to_string(),
            },
            Ok(Message::Response(it)) => {
                Self::Response { id: it.id().to_string(), result: it.result().to_string() }
            }
            Ok(Message::Error(it)) => Self::Error {
                id: it.id().map(|id| id.to_string()),
                code: it.code(),
                error: it.error().as_value().to_string(),
            },
            Ok(Message::Batch(it)) => Self::Batch(it.messages().map(Self::of).collect()),
            Err(fault) => Self::Fault(Bad {
                kind: fault.kind(),
                shape: fault.shape(),
                id: fault.id().map(|id| id.to_string()),
                offset: fault.offset(),
                length: fault.length(),
                text: fault.text().to_vec(),
                wording: fault.to_string(),
            }),
        }
    }

    #[track_caller]
    pub fn bad(&self) -> &Bad {
        match self {
            Self::Fault(bad) => bad,
            other => panic!("expected a fault, got {other:?}"),
        }
    }

    /// What decides how a fault is answered.
    #[track_caller]
    pub fn verdict(&self) -> (FaultKind, Shape, Option<&str>) {
        let bad = self.bad();
        (bad.kind, bad.shape, bad.id.as_deref())
    }

    pub fn is_invalid_json(&self) -> bool {
        matches!(self, Self::Fault(bad) if bad.kind.is_invalid_json())
    }
}

pub fn request(id: &str, method: &str, params: &str) -> Item {
    Item::Request { id: id.into(), method: method.into(), params: params.into() }
}

pub fn ping() -> Item {
    request("1", "ping", "{}")
}

/// `bytes` whole, a byte at a time, and in short and in long random chunks.
pub fn chunkings(bytes: &[u8]) -> [Vec<&[u8]>; 4] {
    let mut rng = Rng::with_seed(bytes.len() as u64);
    let mut random = |longest: usize| {
        let (mut chunks, mut rest) = (Vec::new(), bytes);
        while !rest.is_empty() {
            chunks.extend(rest.split_off(..rng.usize(0..=longest).min(rest.len())));
        }
        chunks
    };
    [vec![bytes], bytes.chunks(1).collect(), random(9), random(300)]
}

/// Decodes to the end of input, on the build's own back end if none is given.
pub fn decode_chunks(chunks: &[&[u8]], limit: usize, backend: Option<Backend>) -> Vec<Item> {
    let mut buffer = vec![0xFF; limit];
    let mut decoder = Decoder::new(&mut buffer);
    if let Some(backend) = backend {
        decoder = decoder.with_backend(backend);
    }
    let mut items = Vec::new();
    for mut chunk in chunks.iter().copied() {
        while let Some(item) = decoder.decode(&mut chunk) {
            items.push(Item::of(item));
        }
        assert!(chunk.is_empty());
    }
    items.extend(decoder.finish().map(Item::of));
    items
}

/// The items in `bytes`, which must be the same under every chunking.
#[track_caller]
pub fn decode_within(bytes: impl AsRef<[u8]>, limit: usize) -> Vec<Item> {
    let bytes = bytes.as_ref();
    let [whole, others @ ..] = chunkings(bytes).map(|chunks| decode_chunks(&chunks, limit, None));
    for other in others {
        assert_eq!(other, whole, "limit {limit}: {}", bytes.escape_ascii());
    }
    whole
}

#[track_caller]
pub fn decode(bytes: impl AsRef<[u8]>) -> Vec<Item> {
    decode_within(&bytes, bytes.as_ref().len())
}

/// The one item that `line` gives. The message after it must be unharmed.
#[track_caller]
pub fn decode_line(line: impl AsRef<[u8]>) -> Item {
    let mut items = decode([line.as_ref(), b"\n", PING.as_bytes(), b"\n"].concat());
    assert_eq!(items.pop(), Some(ping()));
    assert_eq!(items.len(), 1, "{}", line.as_ref().escape_ascii());
    items.remove(0)
}

/// Reads all of `value` through the views.
pub fn tree(value: Value<'_>) -> serde_json::Value {
    let text = |text: Str<'_>| {
        let copied = text.unescape_into(&mut vec![0; text.max_len()]).unwrap().to_string();
        assert_eq!(text.chars().collect::<Result<String, _>>().unwrap(), copied);
        assert_eq!(text.to_string(), copied);
        assert_eq!(text, copied.as_str());
        copied
    };
    match value.kind() {
        Kind::Null => serde_json::Value::Null,
        Kind::Bool => value.read::<bool>().unwrap().into(),
        Kind::String => text(value.read().unwrap()).into(),
        Kind::Array => value.read::<Array>().unwrap().items().map(tree).collect(),
        Kind::Object => {
            let members = value.read::<Object>().unwrap().members();
            members.map(|(key, value)| (text(key), tree(value))).collect()
        }
        _ => serde_json::from_str(value.as_json()).unwrap(),
    }
}
