//! What real peers send to servers, and the right answer, under several chunkings and buffers.

use mcpline::json::Str;
use mcpline::server::{Server, tool};
use serde_json::{Value, json};

use crate::support::{App, LEGACY, Offer, Wire, assert_fits, memory, messages, service};

const ECHO: Offer = service().tools(&[tool!("echo", "", |_, call, text: Str| call.text(text))]);
const LIMIT: usize = 1024;
const META: &str = r#""_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}"#;

fn line(members: &str) -> String {
    format!("{{\"jsonrpc\":\"2.0\",{members}}}\n")
}

fn request(id: &str, method: &str, params: &str) -> String {
    line(&format!(r#""id":{id},"method":"{method}","params":{params}"#))
}

fn ping(id: &str) -> String {
    line(&format!(r#""id":{id},"method":"ping""#))
}

fn echo(text: &str) -> String {
    request("1", "tools/call", &format!(r#"{{"name":"echo","arguments":{{"text":{text}}}}}"#))
}

fn initialize(id: &str, version: &str) -> String {
    request(
        id,
        "initialize",
        &format!(r#"{{"protocolVersion":"{version}","capabilities":{{"new":{{"a":1}}}}}}"#),
    )
}

fn ok(id: impl Into<Value>) -> Value {
    result(id, json!({}))
}

fn result(id: impl Into<Value>, members: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": id.into(), "result": members, "error": null})
}

fn error(id: impl Into<Value>, code: i32) -> Value {
    json!({"jsonrpc": "2.0", "id": id.into(), "error": {"code": code}, "result": null})
}

fn echoed(text: &str) -> Value {
    result(1, json!({"content": [{"type": "text", "text": text}], "isError": null}))
}

fn complaint(text: &str) -> Value {
    result(1, json!({"content": [{"text": text}], "isError": true}))
}

/// Plays `input`, checks the replies, and checks that the server still works. Gives the raw output.
#[track_caller]
fn play(revision: Option<&str>, input: impl AsRef<[u8]>, replies: &[Value]) -> String {
    let mut output = Vec::new();
    for (step, room) in [(1, 64), (5, 100), (usize::MAX, 4096)] {
        let server = Server::new(&ECHO, App::default(), memory(LIMIT, 0), memory(room, 0));
        let mut wire = match revision {
            Some(revision) => Wire::open(server, revision, json!({})),
            None => Wire::new(server),
        };
        wire.step = step;
        output = wire.exchange(input.as_ref());
        assert_fits(messages(&output), replies.into());
        let last =
            wire.exchange(request("\"last\"", "tools/list", &format!("{{{META}}}")).as_bytes());
        assert_fits(messages(&last), json!([result("last", json!({"tools": [{"name": "echo"}]}))]));
    }
    String::from_utf8(output).unwrap()
}

#[track_caller]
fn legacy(input: impl AsRef<[u8]>, replies: &[Value]) -> String {
    play(Some(LEGACY), input, replies)
}

#[test]
fn spacing_line_ends_marks_and_blank_lines_are_accepted() {
    legacy("{ \"jsonrpc\": \"2.0\", \"id\": 1,\t\"method\": \"ping\" } \n", &[ok(1)]);
    legacy(ping("1").replace('\n', "\r\n"), &[ok(1)]);
    legacy(format!("\u{FEFF}{}", ping("1")), &[ok(1)]);
    legacy(format!("\n \r\n{}", ping("1")), &[ok(1)]);
}

#[test]
fn noise_is_never_answered_and_a_request_quoted_in_it_does_not_run() {
    legacy(
        format!("ready\n2026-01-01 up\n[INFO] up\n{{\"level\":30}}\n[]\n[1]\n{}", ping("1")),
        &[ok(1)],
    );
    legacy([b"\xFF\0x\"", ping("9").as_bytes(), ping("1").as_bytes()].concat(), &[ok(1)]);
}

#[test]
fn text_is_echoed_exactly() {
    legacy(echo(r#""café 日本 🙂""#), &[echoed("café 日本 🙂")]);
    legacy(echo(r#""\"\\\/\n\u0000\ud83d\ude42""#), &[echoed("\"\\/\n\0🙂")]);
    legacy(echo(&format!("\"{}\"", r"é\n".repeat(200))), &[echoed(&"é\n".repeat(200))]);
}

#[test]
fn line_separators_are_escaped_in_short_and_streamed_text() {
    for count in [1, 80] {
        let text = "a\u{2028}b\u{2029}c\u{85}".repeat(count);
        let output = legacy(echo(&format!("\"{text}\"")), &[echoed(&text)]);
        assert!(!output.contains(['\u{2028}', '\u{2029}', '\u{85}']));
    }
}

#[test]
fn a_broken_request_is_answered_only_if_it_showed_its_id_and_method() {
    let mut bad_utf8 = echo("\"@(\"").into_bytes();
    bad_utf8.iter_mut().filter(|byte| **byte == b'@').for_each(|byte| *byte = 0xC3);
    legacy(bad_utf8, &[error(1, -32700)]);
    legacy(format!("{}\n{}", &echo("\"abc\"")[..80], ping("2")), &[error(1, -32700), ok(2)]);
    legacy(
        request("1", "ping", &format!("{{\"x\":{}{}}}", "[".repeat(200), "]".repeat(200))),
        &[error(1, -32700)],
    );
    legacy(line(r#""method":"ping","params":{"x":NaN},"id":1"#), &[]);
}

#[test]
fn a_request_that_is_too_long_is_told_its_size_and_the_limit_wherever_its_id_is() {
    let text = format!("\"{}\"", "x".repeat(LIMIT + 100));
    let wide = format!("[{}0]", "0,".repeat(LIMIT));
    let keys = format!("{{{}\"text\":\"\"}}", "\"k\":0,".repeat(LIMIT));
    for arguments in [format!("{{\"text\":{text}}}"), format!("{{\"text\":{wide}}}"), keys] {
        let input = line(&format!(
            r#""method":"tools/call","params":{{"name":"echo","arguments":{arguments}}},"id":7"#
        ));
        let message = format!("line too long: {} bytes, limit {LIMIT}", input.len() - 1);
        legacy(input, &[json!({"id": 7, "error": {"code": -32600, "message": message}})]);
    }
}

#[test]
fn ids_are_echoed_byte_for_byte() {
    let long = format!("\"{}\"", "i".repeat(300));
    for id in [
        "0",
        "-1",
        "\"\"",
        "\"1\"",
        "1.0",
        "1e2",
        "9007199254740993",
        "123456789012345678901234567890",
        &long,
    ] {
        let output = legacy(ping(id), &[json!({"result": {}})]);
        assert!(output.contains(&format!("\"id\":{id},")), "{output}");
    }
}

#[test]
fn an_unusable_id_is_refused_only_where_an_error_may_have_none() {
    for id in ["null", "1.5", "true", "[1]"] {
        legacy(ping(id), &[error((), -32600)]);
        play(None, ping(id), &[error((), -32600)]);
        play(Some("2025-06-18"), ping(id), &[]);
    }
}

#[test]
fn absent_null_and_empty_params_are_alike() {
    for params in ["null", "[]", "{}", r#"{"_meta":null,"cursor":null}"#] {
        legacy(
            request("1", r"tools\/list", params),
            &[result(1, json!({"resultType": null, "ttlMs": null, "cacheScope": null}))],
        );
    }
}

#[test]
fn a_bad_envelope_is_refused_with_its_id() {
    legacy("{\"id\":9,\"method\":\"ping\"}\n", &[error(9, -32600)]);
    legacy(line(r#""id":1,"method":"ping","method":"tools/list""#), &[error(1, -32600)]);
    legacy(request("1", "ping", "[1]"), &[error(1, -32600)]);
    legacy(request("1", "no/such", "{}"), &[error(1, -32601)]);
}

#[test]
fn notifications_and_responses_are_never_answered() {
    legacy(line(r#""method":"notifications/whatever""#) + &line(r#""method":7"#), &[]);
    legacy(
        line(r#""id":5,"result":{}"#) + &line(r#""id":null,"error":{"code":-32700,"message":"x"}"#),
        &[],
    );
    legacy(line(r#""id":5,"result":NaN"#) + &line(r#""id":5"#), &[]);
}

#[test]
fn a_malformed_call_is_an_error_and_a_bad_argument_is_a_result() {
    for params in
        [r#"{"name":"nope"}"#, r#"{"name":"echo","arguments":"{}"}"#, r#"{"name":7}"#, "{}"]
    {
        legacy(request("1", "tools/call", params), &[error(1, -32602)]);
    }
    let missing = complaint("argument `text` is missing; it must be a string");
    legacy(request("1", "tools/call", r#"{"name":"echo"}"#), &[missing]);
    legacy(echo("5"), &[complaint("argument `text` must be a string")]);
    legacy(
        echo(r#""a\ud83d""#),
        &[complaint("argument `text` holds half of a surrogate pair; it must be a string")],
    );
    legacy(echo(r#"5,"text":"last""#), &[echoed("last")]);
}

#[test]
fn a_known_version_is_agreed_and_any_other_gets_the_newest_legacy_one() {
    for (asked, agreed) in
        [("2024-11-05", "2024-11-05"), ("2099-01-01", LEGACY), ("2026-07-28", LEGACY)]
    {
        play(None, initialize("1", asked), &[result(1, json!({"protocolVersion": agreed}))]);
    }
    legacy(initialize("1", "2025-06-18"), &[result(1, json!({"protocolVersion": "2025-06-18"}))]);
}

#[test]
fn only_ping_may_come_before_initialize_and_nothing_waits_for_initialized() {
    let (list, open) = (|id| request(id, "tools/list", "{}"), initialize("3", LEGACY));
    play(
        None,
        ping("1") + &list("2") + &open + &list("4"),
        &[ok(1), error(2, -32602), ok(3), ok(4)],
    );
}

#[test]
fn stateless_requests_are_served_on_their_own_terms() {
    let modern = format!("{{{META}}}");
    let discovery = json!({"resultType": "complete", "supportedVersions": ["2026-07-28"], "capabilities": {"tools": {}}});
    play(
        None,
        request("1", "server/discover", &modern) + &initialize("2", LEGACY),
        &[result(1, discovery), ok(2)],
    );
    let cached = json!({"resultType": "complete", "ttlMs": 0, "cacheScope": "private"});
    legacy(request("1", "tools/list", &modern), &[result(1, cached)]);
    let late_meta = format!(r#"{{"name":"echo","arguments":{{"text":"m"}},{META}}}"#);
    play(
        None,
        request("1", "tools/call", &late_meta),
        &[result(1, json!({"resultType": "complete", "ttlMs": null}))],
    );
    play(None, request("1", "ping", &modern), &[error(1, -32601)]);

    let data = json!({"requested": "2099-01-01", "supported": ["2026-07-28"]});
    let unsupported = json!({"id": 1, "error": {"code": -32022, "data": data}});
    play(
        None,
        request("1", "tools/list", &modern.replace("2026-07-28", "2099-01-01")),
        &[unsupported],
    );
    play(
        None,
        request("1", "tools/list", &modern.replace("clientCapabilities", "other")),
        &[error(1, -32602)],
    );
}

#[test]
fn the_end_of_input_delivers_a_whole_message_and_only_reports_a_partial_one() {
    for (input, replies) in
        [(ping("1").trim_end(), json!([ok(1)])), (&echo("\"abc\"")[..80], json!([]))]
    {
        let mut wire = Wire::to(&ECHO, LEGACY, 64);
        assert!(wire.exchange(input.as_bytes()).is_empty());
        wire.server.end_input();
        assert_fits(wire.drain(), replies.clone());
        assert_eq!(wire.app().events.iter().any(|it| it.contains("cut off")), replies == json!([]));
        assert!(wire.server.is_idle());
    }
}
