//! Replies longer than the output buffer, and every way in which one can be cut short.

use mcpline::Error;
use mcpline::frame::Pull;
use mcpline::json::Streamed;
use mcpline::mcp::build;
use mcpline::server::Tool;
use serde_json::{Value, json};

use crate::support::{
    App, LEGACY, Offer, STATELESS, Wire, assert_fits, cancellation, messages, service,
};

/// Gives the application's bytes three at a time, and fails at a zero byte.
fn read(app: &mut App, offset: u64, buffer: &mut [u8]) -> mcpline::Result<Pull> {
    let rest = &app.bytes[offset as usize..];
    match &rest[..rest.len().min(3)] {
        _ if app.is_stalled => Ok(Pull::NotYet),
        next if next.contains(&0) => Err(Error::failed("the flash failed")),
        next => Ok(Pull::from_slice(next, buffer)),
    }
}

pub const STREAMS: Offer = service().tools(&[
    Tool::new("text", "", |_, call| call.stream_text(read)),
    Tool::new("image", "", |_, call| call.stream_blob("image/png", read)),
    Tool::new("amid", "", |_, call| {
        call.text("before")?;
        call.stream_item(
            &build::EmbeddedResource::new(build::TextResourceContents::new("a:b", Streamed::Text)),
            read,
        )?;
        assert!(call.stream_text(read).is_err());
        call.text("after")?;
        call.structured(&[1])
    }),
]);

fn sample() -> String {
    "日本 \"🙂\"\\\n\u{1}\u{2028}é".repeat(300)
}

fn loaded(revision: &str, output: usize, bytes: impl Into<Vec<u8>>) -> Wire {
    let mut wire = Wire::to(&STREAMS, revision, output);
    wire.app().bytes = bytes.into();
    wire
}

/// Starts a stream, and takes some of it.
fn begun() -> (Wire, Vec<u8>) {
    let mut wire = loaded(LEGACY, 64, sample());
    wire.push(wire.message(1, "tools/call", json!({"name": "text"})));
    let start = wire.take(500);
    (wire, start)
}

#[test]
fn text_with_split_characters_arrives_whole_through_any_buffer() {
    for output in [16, 17, 64, 65, 4096] {
        assert_eq!(loaded(STATELESS, output, sample()).text("text", json!({})).unwrap(), sample());
    }
    assert_eq!(loaded(LEGACY, 64, "").text("text", json!({})).unwrap(), "");
}

#[test]
fn streamed_text_keeps_its_place_among_other_items() {
    const BETWEEN: Offer = service().tools(&[Tool::new("between", "", |_, call| {
        call.text("a")?;
        call.stream_text(read)?;
        call.text("z")
    })]);
    let mut wire = Wire::to(&BETWEEN, LEGACY, 80);
    wire.app().bytes = sample().into();
    let blocks = ["a", &sample(), "z"].map(|text| json!({"type": "text", "text": text}));
    assert_eq!(wire.call("between", json!({}))["content"], json!(blocks));
}

#[test]
fn a_blob_is_encoded_on_the_way() {
    for (bytes, encoded) in [("a", "YQ=="), ("ab", "YWI="), ("abcd", "YWJjZA==")] {
        let expected = json!([{"type": "image", "mimeType": "image/png", "data": "YWJj".repeat(100) + encoded}]);
        assert_eq!(
            loaded(LEGACY, 64, "abc".repeat(100) + bytes).call("image", json!({}))["content"],
            expected
        );
    }
}

#[test]
fn a_stream_can_stand_amid_other_content() {
    let content = json!([{"text": "before"}, {"resource": {"text": sample()}}, {"text": "after"}]);
    assert_fits(
        loaded(STATELESS, 256, sample()).call("amid", json!({})),
        json!({"content": content, "structuredContent": [1]}),
    );
}

#[test]
fn a_reader_may_say_not_yet_and_the_next_request_waits() {
    let (mut wire, mut output) = begun();
    wire.app().is_stalled = true;
    output.extend(wire.take(usize::MAX));
    wire.push(wire.message(2, "ping", json!({})));
    assert_eq!(wire.server.feed(b"{"), 0);
    assert!(wire.take(usize::MAX).is_empty() && !wire.server.is_idle());
    wire.app().is_stalled = false;
    output.extend(wire.take(usize::MAX));
    assert_fits(
        messages(&output),
        json!([{"id": 1, "result": {"content": [{"text": sample()}]}}, {"id": 2}]),
    );
}

#[test]
fn a_reader_that_fails_midway_leaves_an_invalid_line_and_an_error() {
    let good = "x".repeat(300).into_bytes();
    for (bad, cause) in
        [(&b"\0"[..], "the flash failed"), (b"\xFFx", "not UTF-8"), (b"\xE6\x97", "not UTF-8")]
    {
        let mut wire = loaded(LEGACY, 64, [&good, bad].concat());
        let replies = wire.request(1, "tools/call", json!({"name": "text"}));
        assert_fits(replies.clone(), json!([Value::Null, {"id": 1, "error": {"code": -32603}}]));
        assert!(replies[1]["error"]["message"].as_str().unwrap().contains(cause));
        assert!(wire.app().events[0].contains(cause));
        wire.result("ping", json!({}));
    }
}

#[test]
fn a_failure_before_anything_was_sent_leaves_only_the_error() {
    assert_eq!(
        loaded(LEGACY, 4096, "abc\0").error("tools/call", json!({"name": "text"})).1,
        "the flash failed"
    );
}

#[test]
fn a_cancellation_ends_the_stream_as_an_invalid_line_with_no_reply() {
    let (mut wire, mut output) = begun();
    wire.push(cancellation(2));
    output.extend(wire.take(500));
    wire.push(cancellation(1));
    output.extend(wire.take(usize::MAX));
    assert!((1000..1200).contains(&output.len()));
    assert_eq!(messages(&output), [Value::Null]);
    assert_eq!(wire.text("text", json!({})).unwrap(), sample());
}

#[test]
fn a_new_initialize_ends_the_stream_and_is_answered() {
    let (mut wire, mut output) = begun();
    wire.push(wire.message(1, "initialize", json!({"protocolVersion": LEGACY})));
    output.extend(wire.take(usize::MAX));
    assert_fits(
        messages(&output),
        json!([Value::Null, {"id": 1, "result": {"protocolVersion": LEGACY}}]),
    );
    assert_eq!(wire.text("text", json!({})).unwrap(), sample());
}

#[test]
fn an_initialize_that_is_refused_waits_for_the_stream_like_any_request() {
    let version = "io.modelcontextprotocol/protocolVersion";
    let stateless = json!({version: STATELESS, "io.modelcontextprotocol/clientCapabilities": {}});
    for (params, code) in [
        (json!({}), -32602),
        (json!({"protocolVersion": LEGACY, "capabilities": 1}), -32602),
        (json!({"protocolVersion": LEGACY, "_meta": 1}), -32602),
        (json!({"protocolVersion": LEGACY, "_meta": {version: "1999-01-01"}}), -32022),
        (json!({"protocolVersion": LEGACY, "_meta": stateless}), -32601),
    ] {
        let (mut wire, mut output) = begun();
        wire.push(wire.message(2, "initialize", params));
        output.extend(wire.take(usize::MAX));
        let whole = json!({"id": 1, "result": {"content": [{"text": sample()}]}});
        assert_fits(messages(&output), json!([whole, {"id": 2, "error": {"code": code}}]));
    }
}
