//! Requests longer than the line buffer.

use mcpline::Error;
use mcpline::json::Str;
use mcpline::server::{Staged, StreamedBytes, StreamedText, Tool, tool};
use serde_json::{Value, json};

use crate::support::{App, LEGACY, Offer, STATELESS, Wire, assert_fits, messages, server, service};

const UPLOADS: Offer = service().tools(&[
    tool!("note", "", |app: &mut App, call, body: StreamedText, slot: u8| {
        let (StreamedText { .. }, _) = (body, slot);
        app.events.push("ran".into());
        call.text("saved")
    }),
    tool!("flash", "", |_, call, image: StreamedBytes| call.text_fmt(format_args!("{image:?}"))),
    tool!("echo", "", |_, call, body: Str| call.text(body)),
    Tool::new("raw", "", |_, call| call.text("ran")).input_schema(r#"{"type": "object"}"#),
]);

fn sink(app: &mut App, staged: Staged<'_>) -> mcpline::Result {
    match staged {
        Staged::Begin(name) => {
            app.bytes.clear();
            app.events.push(format!("begin {name}"));
        }
        Staged::Data(_) if app.bytes.len() > 50_000 => {
            return Err(Error::failed("the flash is full"));
        }
        Staged::Data(bytes) => app.bytes.extend(bytes),
        other => app.events.push(format!("{other:?}")),
    }
    Ok(())
}

fn open(revision: &str) -> Wire {
    Wire::open(server(&UPLOADS, 512, 64).with_staging(sink), revision, json!({}))
}

/// A call with its members in the least convenient order.
fn backwards(name: &str, arguments: &str) -> Vec<u8> {
    let params = format!(r#"{{"arguments":{{{arguments}}},"name":"{name}"}}"#);
    format!("{{\"params\":{params},\"method\":\"tools/call\",\"jsonrpc\":\"2.0\",\"id\":3}}\n")
        .into_bytes()
}

fn icons() -> Value {
    let icon =
        json!({"src": format!("data:image/png;base64,{}", "A".repeat(500)), "sizes": ["48x48"]});
    json!({"name": "host", "version": "1", "description": "d".repeat(300), "icons": vec![icon; 40]})
}

#[test]
fn twenty_kilobytes_of_icons_do_not_trouble_a_one_kilobyte_buffer() {
    let mut wire = Wire::new(server(&UPLOADS, 1024, 64));
    let opening =
        json!({"clientInfo": icons(), "protocolVersion": "2025-06-18", "capabilities": {}});
    assert_eq!(wire.result("initialize", opening)["protocolVersion"], "2025-06-18");

    let mut wire = Wire::to(&UPLOADS, STATELESS, 64);
    let arguments = json!({"body": "b".repeat(500), "unused": "u".repeat(5000)});
    let call = json!({"name": "echo", "arguments": arguments, "_meta": {"io.modelcontextprotocol/clientInfo": icons()}});
    assert_eq!(wire.result("tools/call", call)["content"][0]["text"], "b".repeat(500));
}

#[test]
fn a_needed_value_that_does_not_fit_is_refused_and_never_read_as_shorter() {
    let long = "x".repeat(2000);
    for params in [
        json!({"name": "echo", "arguments": {"body": long}}),
        json!({"name": "raw", "arguments": {"any": {"deep": long}}}),
        json!({"name": long}),
    ] {
        let (code, message) = open(LEGACY).error("tools/call", params);
        assert!(code == -32600 && message.contains("limit 512"), "{message}");
    }
}

#[test]
fn a_streamed_argument_reaches_the_sink_whole_at_any_length_and_in_any_order() {
    for count in [0, 1, 20, 2000] {
        let mut wire = open(LEGACY);
        let arguments = format!(r#""body":"{}","slot":1"#, r"é\n\ud83d\ude42".repeat(count));
        let replies = messages(&wire.exchange(&backwards("note", &arguments)));
        assert_fits(replies, json!([{"id": 3, "result": {"content": [{"text": "saved"}]}}]));
        assert_eq!(wire.app().bytes, "é\n🙂".repeat(count).as_bytes());
        assert_eq!(wire.app().events, ["begin body", "Commit", "ran"]);

        wire.text("flash", json!({"image": "AP8B".repeat(count) + "/w=="})).unwrap();
        assert_eq!(wire.app().bytes, [b"\0\xFF\x01".repeat(count), vec![0xFF]].concat());
    }
}

#[test]
fn of_a_repeated_streamed_argument_the_last_wins() {
    let mut wire = open(LEGACY);
    wire.exchange(&backwards(
        "note",
        &format!(r#""body":"{}","body":"last","slot":1"#, "x".repeat(900)),
    ));
    assert_eq!(wire.app().bytes, b"last");
    assert_eq!(wire.app().events, ["begin body", "Abort", "begin body", "Commit", "ran"]);
}

#[test]
fn no_handler_runs_on_a_line_that_is_cut_corrupted_or_wrong_and_the_sink_aborts() {
    let body = format!(r#""body":"{}""#, "x".repeat(3000));
    let whole = backwards("note", &format!(r#"{body},"slot":1"#));
    let corrupted = [&whole[..2000], b"\xFF", &whole[2000..]].concat();
    let cut = [&whole[..2000], b"\n"].concat();
    let trailing = [&whole[..whole.len() - 1], b"x\n"].concat();
    for input in [corrupted, cut, trailing, backwards("note", &body), backwards("nope", &body)] {
        let mut wire = open(LEGACY);
        let replies = messages(&wire.exchange(&input));
        assert!(
            replies.iter().all(|it| it["result"]["isError"] == true || it["error"].is_object())
        );
        assert_eq!(wire.app().events[..2], ["begin body", "Abort"]);
        assert!(!wire.app().events.contains(&"ran".into()));
        assert_eq!(wire.text("note", json!({"body": "next", "slot": 1})).unwrap(), "saved");
    }
}

#[test]
fn bad_base64_and_a_sinks_refusal_are_results_that_say_so() {
    let mut wire = open(STATELESS);
    let not_base64 = "argument `image` must be a string in base64";
    for (image, cause) in [
        ("!".into(), not_base64),
        ("A".repeat(999) + "!", not_base64),
        ("QQ=".into(), not_base64),
        ("QUI==".into(), not_base64),
        ("QUJD=".into(), not_base64),
        ("A".repeat(80_000), "the flash is full"),
    ] {
        assert_eq!(wire.text("flash", json!({"image": image})), Err(cause.into()));
        assert_eq!(wire.app().events.last().unwrap(), "Abort");
    }
}

#[test]
fn a_streamed_parameter_without_a_sink_is_an_error() {
    let (code, message) = Wire::to(&UPLOADS, LEGACY, 64)
        .error("tools/call", json!({"name": "flash", "arguments": {"image": ""}}));
    assert!(code == -32603 && message.contains("staging sink"), "{message}");
}
