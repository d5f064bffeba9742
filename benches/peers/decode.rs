//! Frame, validate, and find the id, the method and the payload.

use std::borrow::Cow;
use std::hint::black_box;

use mcpline::frame::Decoder;
use mcpline::rpc::Message;
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;
use simd_json::prelude::*;
use sonic_rs::LazyValue;

use crate::corpus::{self, File};
use crate::race::Race;

/// An id, in the form that its finder has at hand.
pub enum Id<'a> {
    Absent,
    Number(i64),
    Text(&'a str),
    Source(&'a str),
}

/// Takes each message's id, its method or `""`, and whether it has a payload.
pub type Sink<'s> = &'s mut dyn FnMut(Id<'_>, &str, bool);

/// A contender's name, and its pass over a file.
pub type Peer = (&'static str, Box<dyn FnMut(&File, Sink<'_>)>);

pub fn run() {
    for file in corpus::load() {
        let mut peers = vec![
            ours("mcpline", usize::MAX, &file),
            ours("mcpline, 4 KiB chunks", 4096, &file),
            ("sonic-rs", Box::new(sonic)),
            simd_json(),
            ("serde_json", Box::new(serde_json)),
            ("rmcp", Box::new(crate::rmcp_peer::decode)),
        ];
        peers.extend(crate::native::peers());

        let mut race = Race::default();
        let expected = findings(&mut peers[0], &file);
        assert_eq!(expected.len(), file.lines().count());
        for mut peer in peers {
            assert!(findings(&mut peer, &file) == expected, "{} disagrees", peer.0);
            let ((name, mut pass), file) = (peer, &file);
            race.enter(name, move || pass(file, black_box(&mut |_, _, _| ())));
        }
        race.enter("copying alone", copying(&file));
        let times = race.run(&format!("decode {}", file.name), file.megabytes(), "MB");
        times.ratio("chunked", &file.name, "mcpline, 4 KiB chunks", &["mcpline"]);
        times.ratio("serde_json", &file.name, "mcpline", &["serde_json"]);
        times.ratio("decode", &file.name, "mcpline", &["sonic-rs", "simd-json", "simdjson DOM"]);
    }
}

/// Each line's id, and its method if it has an id: rmcp does not give a notification's.
fn findings((_, pass): &mut Peer, file: &File) -> Vec<(Value, String)> {
    let mut found = Vec::new();
    pass(file, &mut |id, method, _| {
        let id = match id {
            Id::Absent => Value::Null,
            Id::Number(number) => number.into(),
            Id::Text(text) => text.into(),
            Id::Source(json) => json.parse().expect("an id"),
        };
        let method = if id.is_null() { String::new() } else { method.replace("\\/", "/") };
        found.push((id, method));
    });
    found
}

fn ours(name: &'static str, chunk_size: usize, file: &File) -> Peer {
    let mut buffer = vec![0; file.text().len()];
    let pass = move |file: &File, sink: Sink<'_>| {
        let mut decoder = Decoder::new(&mut buffer);
        for mut chunk in file.text().as_bytes().chunks(chunk_size) {
            while let Some(item) = decoder.decode(&mut chunk) {
                let message = item.expect("a valid message");
                let id = message.id().map_or(Id::Absent, |id| Id::Source(id.as_value().as_json()));
                let method = message.method().unwrap_or_default();
                let method = method.as_plain().map_or_else(|| method.to_string().into(), Cow::from);
                sink(id, &method, !matches!(black_box(&message), Message::Batch(_)));
            }
        }
    };
    (name, Box::new(pass))
}

/// The least that any decoder must do for lines that come in 4 KiB chunks: put each together.
fn copying(file: &File) -> impl FnMut() {
    let (lines, mut buffer): (Vec<_>, _) = (file.lines().collect(), vec![0; file.text().len()]);
    move || {
        for line in &lines {
            for (chunk, place) in line.chunks(4096).zip(buffer.chunks_mut(4096)) {
                black_box(place)[..chunk.len()].copy_from_slice(chunk);
            }
        }
    }
}

/// The cheapest envelope that a serde user can write, over either library's raw value.
#[derive(Deserialize)]
struct Envelope<'a, Raw> {
    jsonrpc: &'a str,
    id: Option<Raw>,
    #[serde(borrow, default)]
    method: Cow<'a, str>,
    params: Option<Raw>,
    result: Option<Raw>,
    error: Option<Raw>,
}

impl<Raw> Envelope<'_, Raw> {
    fn report(&self, source: impl Fn(&Raw) -> &str, sink: Sink<'_>) {
        assert_eq!(self.jsonrpc, "2.0");
        let id = self.id.as_ref().map_or(Id::Absent, |id| Id::Source(source(id)));
        sink(
            id,
            &self.method,
            self.params.is_some() | self.result.is_some() | self.error.is_some(),
        );
    }
}

fn serde_json(file: &File, sink: Sink<'_>) {
    for line in file.lines() {
        let envelope: Envelope<'_, &RawValue> = serde_json::from_slice(line).expect("valid JSON");
        envelope.report(|raw| raw.get(), sink);
    }
}

fn sonic(file: &File, sink: Sink<'_>) {
    for line in file.lines() {
        let envelope: Envelope<'_, LazyValue<'_>> = sonic_rs::from_slice(line).expect("valid JSON");
        envelope.report(|raw| raw.as_raw_str(), sink);
    }
}

/// simd-json unescapes in place, so it needs a copy of the line. Its buffers are reused.
fn simd_json() -> Peer {
    let (mut copy, mut buffers) = (Vec::new(), simd_json::Buffers::default());
    let mut spare = Some(simd_json::Tape::null());
    let pass = move |file: &File, sink: Sink<'_>| {
        for line in file.lines() {
            line.clone_into(&mut copy);
            let mut tape = spare.take().expect("the last line's tape").reset();
            simd_json::fill_tape(&mut copy, &mut buffers, &mut tape).expect("valid JSON");
            let (mut id, mut method, mut has_payload) = (Id::Absent, "", false);
            for (key, value) in &tape.as_value().as_object().expect("an object") {
                match (key, value.as_i64(), value.into_string()) {
                    ("id", Some(number), _) => id = Id::Number(number),
                    ("id", _, Some(text)) => id = Id::Text(text),
                    ("method", _, Some(text)) => method = text,
                    ("params" | "result" | "error", ..) => has_payload = true,
                    _ => {}
                }
            }
            sink(id, method, has_payload);
            spare = Some(tape.reset());
        }
    };
    ("simd-json", Box::new(pass))
}
