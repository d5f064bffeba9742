//! Write a tool's text result as one line, into a buffer that is reused.

use std::hint::black_box;

use fastrand::Rng;
use mcpline::frame::Encoder;
use mcpline::json;
use mcpline::rpc::Outgoing;
use serde::Serialize;
use serde_json::Value;

use crate::corpus::document;
use crate::race::Race;

/// Appends the line that answers an id with a text.
type Encode = fn(u32, &str, &mut Vec<u8>);

const PEERS: [(&str, Encode); 3] = [
    ("sonic-rs", |id, text, line| sonic_rs::to_writer(line, &response(id, text)).unwrap()),
    ("serde_json", |id, text, line| serde_json::to_writer(line, &response(id, text)).unwrap()),
    ("rmcp", crate::rmcp_peer::encode),
];

#[derive(Serialize)]
struct Response<'a> {
    jsonrpc: &'a str,
    id: u32,
    result: ToolResult<'a>,
}

#[derive(Serialize)]
struct ToolResult<'a> {
    content: [Content<'a>; 1],
}

#[derive(Serialize)]
struct Content<'a> {
    r#type: &'a str,
    text: &'a str,
}

fn response(id: u32, text: &str) -> Response<'_> {
    Response {
        jsonrpc: "2.0",
        id,
        result: ToolResult { content: [Content { r#type: "text", text }] },
    }
}

fn ours(id: u32, text: &str, encoder: &mut Encoder<'_>) {
    let result = json::from_fn(|json| {
        json.begin_object().key("content").begin_array();
        json.begin_object().member("type", "text").member("text", text).end();
        json.end().end();
    });
    encoder.clear();
    encoder.write(&Outgoing::result(&id, &result)).expect("room for the line");
}

pub fn run() {
    let mut rng = Rng::with_seed(2);
    for (name, count, length) in [("short", 1000, 40), ("long", 16, 12_600)] {
        let texts: Vec<_> = (0..count).map(|style| document(&mut rng, style, length)).collect();
        let mut buffer = vec![0; 1 << 16];
        let mut encoder = Encoder::new(&mut buffer);
        let mut bytes = 0;
        for (id, text) in (0..).zip(&texts) {
            ours(id, text, &mut encoder);
            bytes += encoder.pending().len();
            for (peer, encode) in PEERS {
                let mut line = Vec::new();
                encode(id, text, &mut line);
                assert_eq!(meaning(&line), meaning(encoder.pending()), "{peer} disagrees");
            }
        }

        let (mut race, texts) = (Race::default(), &texts);
        race.enter("mcpline", || {
            for (id, text) in (0..).zip(texts) {
                ours(id, text, &mut encoder);
                black_box(encoder.pending());
            }
        });
        for (peer, encode) in PEERS {
            let mut line = Vec::new();
            race.enter(peer, move || {
                for (id, text) in (0..).zip(texts) {
                    line.clear();
                    encode(id, text, &mut line);
                    line.push(b'\n');
                    black_box(&line);
                }
            });
        }
        let times = race.run(&format!("encode {name} text results"), bytes as f64 / 1e6, "MB");
        times.ratio("encode", name, "mcpline", &["sonic-rs"]);
    }
}

fn meaning(line: &[u8]) -> [Value; 2] {
    let message: Value = serde_json::from_slice(line).expect("valid JSON");
    [message["id"].clone(), message["result"]["content"].clone()]
}
