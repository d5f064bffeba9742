//! The deep check of a message's shape.

use std::collections::HashMap;
use std::fs;

use mcpline::mcp::Revision::{self, *};
use mcpline::mcp::{Method, check_shape};
use mcpline::rpc::Message;
use serde_json::{Value as Json, json};

use crate::shared::shared;

fn fault(revision: Revision, mut message: Json, request: Option<Method>) -> Option<String> {
    if message.is_object() {
        message["jsonrpc"] = json!("2.0");
    }
    let line = message.to_string();
    check_shape(revision, &Message::parse(&line).unwrap(), request).err().map(|it| it.to_string())
}

fn call_result(revision: Revision, result: Json) -> Option<String> {
    fault(revision, json!({"id": 1, "result": result}), Some(Method::CallTool))
}

#[track_caller]
fn assert_starts(fault: Option<String>, start: &str) {
    assert!(fault.as_ref().is_some_and(|fault| fault.starts_with(start)), "{fault:?}");
}

#[test]
fn a_missing_member_is_named_and_located_by_the_object_that_lacks_it() {
    let line = r#"{"jsonrpc":"2.0","id":1,"result":{"content":[ {"type":"text"} ]}}"#;
    let message = Message::parse(line).unwrap();
    let fault = check_shape(V2024_11_05, &message, Some(Method::CallTool)).unwrap_err();
    assert_eq!(fault.to_string(), "result.content[0].text: a required member is missing");
    assert_eq!(&line[fault.offset()..], r#"{"type":"text"} ]}}"#);
}

#[test]
fn absent_params_are_a_fault_only_where_something_in_them_is_required() {
    assert_eq!(fault(V2025_06_18, json!({"id": 1, "method": "tools/list"}), None), None);
    assert_starts(fault(V2025_06_18, json!({"id": 1, "method": "tools/call"}), None), "params: ");
    assert_starts(fault(V2026_07_28, json!({"id": 1, "method": "tools/list"}), None), "params: ");
}

#[test]
fn a_kind_of_content_is_a_fault_before_its_revision() {
    let audio = json!({"content": [{"type": "audio", "data": "", "mimeType": "audio/wav"}]});
    assert_starts(call_result(V2024_11_05, audio.clone()), "result.content[0].type: the revision");
    assert_eq!(call_result(V2025_03_26, audio), None);
    let video = json!({"content": [{"type": "video"}]});
    assert_starts(call_result(V2025_11_25, video), "result.content[0].type: not one of");
}

#[test]
fn unknown_methods_and_members_and_null_for_an_optional_member_pass() {
    assert_eq!(fault(V2025_06_18, json!({"id": 1, "method": "x/y", "params": {}}), None), None);
    assert_eq!(call_result(V2025_06_18, json!({"content": [], "isError": null, "x": 1})), None);
    assert_starts(call_result(V2025_06_18, json!({"content": null})), "result.content: expected");
}

#[test]
fn a_method_must_belong_to_the_revision_and_be_sent_in_its_own_form() {
    for (revision, message) in [
        (V2026_07_28, json!({"id": 1, "method": "ping"})),
        (V2026_07_28, json!({"id": 1, "method": "roots/list"})),
        (V2025_06_18, json!({"method": "ping"})),
        (V2025_06_18, json!({"id": 1, "method": "notifications/initialized"})),
    ] {
        assert_starts(fault(revision, message, None), "method: ");
    }
}

#[test]
fn a_response_to_an_unknown_request_is_checked_as_far_as_it_can_be() {
    let result = |revision, result| fault(revision, json!({"id": 1, "result": result}), None);
    assert_eq!(result(V2025_06_18, json!({"content": 5})), None);
    assert_starts(result(V2025_06_18, json!(5)), "result: expected an object");
    assert_starts(result(V2025_06_18, json!({"_meta": 5})), "result._meta: ");
    assert_starts(result(V2026_07_28, json!({})), "result.resultType: ");
    let asking = json!({"resultType": "input_required", "requestState": 5});
    assert_starts(result(V2026_07_28, asking), "result.requestState: ");
}

#[test]
fn only_three_methods_may_ask_for_input() {
    let asking = json!({"id": 1, "result": {"resultType": "input_required", "requestState": ""}});
    assert_eq!(fault(V2026_07_28, asking.clone(), Some(Method::GetPrompt)), None);
    assert_starts(fault(V2026_07_28, asking, Some(Method::ListTools)), "result.resultType: ");
}

#[test]
fn the_data_of_the_protocols_own_errors_is_checked() {
    let error = json!({"code": -32022, "message": "no", "data": {"requested": "1"}});
    let response = json!({"id": 1, "error": error});
    assert_starts(fault(V2026_07_28, response.clone(), None), "error.data.supported: ");
    assert_eq!(fault(V2025_06_18, response, None), None);
}

#[test]
fn a_batch_is_checked_item_by_item_in_the_one_revision_that_has_it() {
    let ping = json!({"jsonrpc": "2.0", "id": 1, "method": "ping"});
    let call = json!({"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": {"name": 5}});
    assert_eq!(fault(V2025_03_26, json!([ping]), None), None);
    assert_starts(fault(V2025_03_26, json!([ping, call]), None), "[1].params.name: ");
    assert_starts(fault(V2025_06_18, json!([ping]), None), "only 2025-03-26");
}

#[test]
fn a_peers_key_reaches_the_path_with_its_control_characters_escaped() {
    let params = json!({"name": "p", "arguments": {"\u{1b}[2J\n": 5}});
    let request = json!({"id": 1, "method": "prompts/get", "params": params});
    assert_starts(fault(V2025_06_18, request, None), r#"params.arguments["\u{1b}[2J\n"]: "#);
}

#[test]
fn a_repeated_key_is_judged_by_its_last_value() {
    for (members, is_valid) in [(r#""name":5,"name":"t""#, true), (r#""name":"t","name":5"#, false)]
    {
        let line =
            format!(r#"{{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{{{members}}}}}"#);
        let checked = check_shape(V2025_06_18, &Message::parse(&line).unwrap(), None);
        assert_eq!(checked.is_ok(), is_valid);
    }
}

fn lines(path: &std::path::Path) -> Vec<String> {
    fs::read_to_string(path).unwrap().lines().map(String::from).collect()
}

/// The revision that a server agreed to in `lines`, or else the stateless one.
fn revision_of(lines: &[String]) -> Revision {
    let agreed = |line: &String| {
        let json: Json = serde_json::from_str(line).unwrap();
        Revision::named(json["result"]["protocolVersion"].as_str()?)
    };
    lines.iter().find_map(agreed).unwrap_or(V2026_07_28)
}

#[test]
fn every_captured_connection_has_the_shape_of_its_revision_but_for_stateless_pings() {
    let Some(folder) = shared("traffic/transcripts") else { return };
    let (mut count, mut faults) = (0, Vec::new());
    for file in fs::read_dir(&folder).unwrap().map(Result::unwrap) {
        let name = file.file_name().into_string().unwrap();
        let Some(stem) = name.strip_suffix(".c2s.ndjson") else { continue };
        let sides = [lines(&file.path()), lines(&folder.join(format!("{stem}.s2c.ndjson")))];
        let revision = revision_of(&sides[1]);
        for (own, other) in [(&sides[0], &sides[1]), (&sides[1], &sides[0])] {
            let requests: HashMap<_, _> = other
                .iter()
                .map(|line| Message::parse(line).unwrap())
                .filter_map(|it| Some((it.id()?.to_string(), Method::named(it.method()?)?)))
                .collect();
            for line in own {
                let message = Message::parse(line).unwrap();
                let request = message.id().and_then(|id| requests.get(&id.to_string()).copied());
                assert!(request.is_some() || !matches!(message, Message::Response(_)), "{line}");
                if let Err(fault) = check_shape(revision, &message, request) {
                    faults.push(format!("{stem}: {:?} in {revision}: {fault}", message.method()));
                }
                count += 1;
            }
        }
    }
    assert!(count > 400, "{count}");
    // The official Python client pings even in the revision that removed `ping`.
    let ping = r#"Some("ping") in 2026-07-28: method: the revision does not have this method"#;
    faults.sort();
    let pinging = ["py2-default--demo-py2", "py2-default--time", "py2-pin--demo-ts2"];
    assert_eq!(faults, pinging.map(|stem| format!("{stem}: {ping}")), "of {count}");
}

#[test]
fn every_captured_line_has_the_shape_of_its_era() {
    let Some(folder) = shared("traffic") else { return };
    for name in ["small-requests", "tool-lists", "text-results", "blob-results"] {
        // These lines come from several connections, so each must show its own era and method.
        for line in lines(&folder.join(format!("{name}.ndjson"))) {
            let json: Json = serde_json::from_str(&line).unwrap();
            let is_stateless = json["result"].get("resultType").is_some()
                || json["params"]["_meta"].get("io.modelcontextprotocol/protocolVersion").is_some();
            let revision = if is_stateless { V2026_07_28 } else { V2025_11_25 };
            let request = [
                ("tools", Method::ListTools),
                ("content", Method::CallTool),
                ("contents", Method::ReadResource),
            ];
            let request = request.iter().find(|(key, _)| json["result"].get(key).is_some());
            let message = Message::parse(&line).unwrap();
            if let Err(fault) = check_shape(revision, &message, request.map(|it| it.1)) {
                panic!("{name}: {fault}\n{line:.300}");
            }
        }
    }
}
