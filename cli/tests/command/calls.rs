//! `call`, and what all client commands share.

use std::fs;

use serde_json::{Value, json};

use crate::script::{Run, Script, answering, mcpline, notification, reply, run, text};

#[test]
fn values_are_typed_by_the_schema_and_override_whole_arguments() {
    let words = ["call", "t", "count=3", "name=3", "--args", r#"{"count":1,"more":[]}"#];
    assert_eq!(
        run(&words, |_: &Value| None).succeeded(),
        "{\"count\":3,\"more\":[],\"name\":\"3\"}\n"
    );
}

#[test]
fn a_value_of_the_wrong_type_is_a_usage_error_and_nothing_is_called() {
    let run = run(&["call", "t", "count=many"], |_: &Value| None);
    run.failed(2, "`count` must be integer, not `many`");
    assert!(run.params_of("tools/call").is_empty());
}

#[test]
fn a_misspelt_tool_or_parameter_is_pointed_out() {
    run(&["call", "u"], |_: &Value| None).failed(0, "no tool `u`\nit lists: t");
    run(&["call", "t", "cont=1"], |_: &Value| None)
        .failed(0, "no parameter `cont`, only: count, name");
}

#[test]
fn a_bad_command_line_has_status_2() {
    for words in [
        &["call", "t"][..],
        &["call", "t", "novalue", "--", "server"],
        &["call", "t", "--args", "[1]", "--", "server"],
        &["tools", "--timeout", "soon", "--", "server"],
        &["tools", "--revision", "1999-01-01", "--", "server"],
        &["tools", "--baud", "9600", "--", "server"],
        &["tools", "--tcp", "no-port"],
    ] {
        Run::from(mcpline(words).output().unwrap()).failed(2, "error:");
    }
}

#[test]
fn a_server_that_cannot_start_is_named() {
    let output = mcpline(&["tools", "--", "./no-such-server"]).output().unwrap();
    Run::from(output).failed(3, "cannot start `./no-such-server`");
}

#[test]
fn a_pipe_gets_each_text_byte_for_byte() {
    let result = json!({"content": [{"text": "a\u{1b}[2J\r\n", "type": "text"}, {"type": "text", "text": ""}]});
    assert_eq!(
        run(&["call", "t"], answering("tools/call", result)).succeeded(),
        "a\u{1b}[2J\r\n\n\n"
    );
}

#[test]
fn json_is_the_result_as_it_was_written() {
    let result = r#"{"content": [], "x": [1.0, "\u00e9"]}"#;
    let run = run(&["call", "t", "--json"], answering("tools/call", result));
    assert_eq!(run.succeeded(), format!("{result}\n"));
}

#[test]
fn structured_content_is_shown_where_there_is_nothing_else() {
    let run = run(
        &["call", "t"],
        answering("tools/call", r#"{"content":[],"structuredContent":{"a":1}}"#),
    );
    assert_eq!(run.succeeded(), "{\n  \"a\": 1\n}\n");
}

#[test]
fn a_tools_error_is_printed_and_has_status_1() {
    let result = json!({"content": [{"type": "text", "text": "stuck"}], "isError": true});
    let run = run(&["call", "t"], answering("tools/call", result));
    assert_eq!((run.status, &*run.stdout), (1, "stuck\n"));
}

#[test]
fn a_protocol_failure_names_its_cause_and_has_status_3() {
    run(&["request", "x/y"], |_: &Value| None)
        .failed(3, "error -32601: no such method\n  data: [1]");
    run(&["call", "t"], answering("tools/call", "{}")).failed(3, "lacks the array `content`");
    let cut =
        |request: &Value| (request["method"] == "tools/call").then(|| r#"{"result":{"#.into());
    run(&["call", "t"], cut).failed(3, "closed the connection");
}

#[test]
fn a_call_that_times_out_is_cancelled() {
    let silent = |request: &Value| (request["method"] == "tools/call").then(String::new);
    let run = run(&["call", "t", "--timeout", "3"], silent);
    run.failed(3, "tools/call timed out after 3 s");
    assert_eq!(run.params_of("notifications/cancelled").len(), 1);
}

#[test]
fn binary_content_is_saved_under_new_names_of_the_commands_own() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("image-1.png"), "older").unwrap();
    let result = json!({"content": [
        {"type": "image", "mimeType": "image/png", "data": "AAEC\r\nAw"},
        {"type": "resource", "resource": {"uri": "file:///../x", "mimeType": "a/../b", "blob": "/w=="}},
        {"type": "audio", "mimeType": "audio/wav", "data": "not base64!"},
    ]});
    let words = ["call", "t", "--out", folder.path().to_str().unwrap()];
    run(&words, answering("tools/call", result)).failed(3, "not base64");
    let read = |name: &str| fs::read(folder.path().join(name)).unwrap();
    assert_eq!(
        [read("image-1.png"), read("image-2.png"), read("blob-3.bin")],
        [&b"older"[..], &[0, 1, 2, 3], &[255]]
    );
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 3);
}

#[test]
fn content_that_is_not_printed_is_mentioned() {
    let result = json!({"content": [{"type": "image", "mimeType": "image/png", "data": "AAEC"}, {"type": "smell"}]});
    let run = run(&["call", "t"], answering("tools/call", result));
    run.failed(
        0,
        "image: image/png, 3 bytes; save it with --out DIR\nskipped: content of type `smell`",
    );
    assert_eq!(run.stdout, "");
}

#[test]
fn logs_noise_and_the_trace_go_to_standard_error() {
    let words = ["call", "t", "--trace", "--log-level", "info", "--revision", "2025-06-18"];
    let run = run(&words, |request: &Value| {
        let log = notification(
            "notifications/message",
            json!({"level": "warning", "logger": "db", "data": "slow"}),
        );
        (request["method"] == "tools/call")
            .then(|| format!("booting\n{log}{}", reply(request, text("ok"))))
    });
    run.failed(0, "← booting\nnot a message: booting\n");
    run.failed(0, "\n[warning] db slow\n");
    let sent = run.stderr.lines().filter_map(|line| line.strip_prefix("→ "));
    assert_eq!(sent.map(|line| line.parse().unwrap()).collect::<Vec<Value>>(), run.received);
    assert_eq!(run.params_of("initialize")[0]["protocolVersion"], "2025-06-18");
    assert_eq!(run.params_of("logging/setLevel")[0]["level"], "info");
    assert_eq!(run.stdout, "ok\n");
}

pub fn form() -> Value {
    let properties =
        json!({"age": {"type": "integer"}, "tea": {"type": "boolean", "default": true}});
    let schema = json!({"type": "object", "properties": properties, "required": ["age"]});
    json!({"method": "elicitation/create", "params": {"message": "Who?", "requestedSchema": schema}})
}

/// A server that asks with a request of its own, and returns the response as its text.
pub fn asking(mut ask: Value) -> impl Script {
    let mut call = Value::Null;
    (ask["jsonrpc"], ask["id"]) = ("2.0".into(), "ask".into());
    move |message: &Value| {
        if message["method"] == "tools/call" {
            call = message.clone();
            return Some(format!("{ask}\n"));
        }
        let answer = message.get("result").unwrap_or(&message["error"]["code"]);
        (message["id"] == "ask").then(|| reply(&call, text(&answer.to_string())))
    }
}

#[test]
fn a_form_is_filled_in_declined_or_refused_as_the_options_say() {
    for (options, answer) in [
        (&["--answer", "age=7"][..], r#"{"action":"accept","content":{"age":7,"tea":true}}"#),
        (&["--accept"], r#"{"action":"decline"}"#),
        (&[], "-32601"),
    ] {
        let run = run(&[&["call", "t"], options].concat(), asking(form()));
        assert_eq!(run.succeeded().trim_end(), answer);
    }
}

#[test]
fn a_stateless_server_gets_its_input_in_a_retry() {
    let run = run(&["call", "t", "--answer", "age=7", "--root", "."], |request: &Value| {
        let result = match request["method"].as_str()? {
            "server/discover" => {
                json!({"supportedVersions": ["2026-07-28"], "capabilities": {"tools": {}}})
            }
            "tools/call" if request["params"]["requestState"].is_null() => json!({
                "resultType": "input_required",
                "requestState": "s",
                "inputRequests": {"who": form(), "where": {"method": "roots/list"}},
            }),
            _ => return None,
        };
        Some(reply(request, result))
    });
    let responses = &run.params_of("tools/call")[1]["inputResponses"];
    assert_eq!(responses["who"]["content"]["age"], 7);
    assert_eq!(responses["where"]["roots"][0]["name"], "cli");
    assert_eq!(run.status, 0);
}
