//! One handler asks for the client's input, in both eras.

use mcpline::json::{Raw, Str, Value as Json};
use mcpline::mcp::Method;
use mcpline::server::{Tool, tool};
use serde_json::{Value, json};

use crate::support::{
    App, LEGACY, Offer, STATELESS, Wire, assert_fits, cancellation, server, service,
};

const FORM: Raw =
    Raw(r#"{"message": "Sure?", "requestedSchema": {"type": "object", "properties": {}}}"#);

const ASKING: Offer = service().tools(&[
    tool!("ask", "", |app: &mut App, call, topic: Str| {
        app.runs += 1;
        if let (Some(sure), Some(roots)) =
            (call.answer::<Json>("sure")?, call.answer::<Json>("roots")?)
        {
            return call
                .text_fmt(format_args!("{topic} {sure} {roots} {}", call.remembered()?.unwrap()));
        }
        call.ask("sure", Method::Elicit, &FORM)?;
        assert!(call.ask("sure", Method::Elicit, &FORM).is_err());
        call.ask("roots", Method::ListRoots, &Raw("{}"))?;
        call.remember("a\"b")
    }),
    Tool::new("visit", "", |_, call| call.ask("k", Method::Elicit, &Raw(r#"{"mode": "url"}"#))),
    Tool::new("spin", "", |_, call| call.remember("again")),
    Tool::new("relent", "", |_, call| {
        call.not_found()?;
        call.ask("sure", Method::Elicit, &FORM)
    }),
]);

const ANSWERED: &str = r#"tea {"action":"accept"} {"roots":[]} a"b"#;

fn open(revision: &str) -> Wire {
    Wire::open(server(&ASKING, 1024, 256), revision, json!({"elicitation": {}, "roots": {}}))
}

fn ask(wire: &mut Wire) -> Vec<Value> {
    wire.request(5, "tools/call", json!({"name": "ask", "arguments": {"topic": "tea"}}))
}

fn answer(request: &Value, result: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": request["id"], "result": result})
}

#[test]
fn a_stateless_client_gets_input_required_and_the_server_keeps_nothing() {
    let mut wire = open(STATELESS);
    let requests = json!({"sure": {"method": "elicitation/create", "params": {"message": "Sure?"}}, "roots": {"method": "roots/list"}});
    let required =
        json!({"resultType": "input_required", "inputRequests": requests, "requestState": "a\"b"});
    assert_fits(ask(&mut wire), json!([{"id": 5, "result": required}]));
    assert!(wire.server.is_idle());
    let answers = json!({"sure": {"action": "accept"}, "roots": {"roots": []}});
    let again = json!({"name": "ask", "arguments": {"topic": "tea"}, "inputResponses": answers, "requestState": "a\"b"});
    assert_eq!(wire.result("tools/call", again)["content"][0]["text"], ANSWERED);
}

#[test]
fn a_malformed_answer_is_a_protocol_error_and_no_failure_of_the_tool() {
    let mut wire = open(STATELESS);
    for answers in [json!(12345), json!([1])] {
        let params =
            json!({"name": "ask", "arguments": {"topic": "tea"}, "inputResponses": answers});
        assert_eq!(wire.error("tools/call", params).0, -32602);
    }
}

#[test]
fn an_older_client_gets_requests_and_other_calls_go_on_meanwhile() {
    let mut wire = open(LEGACY);
    let first = ask(&mut wire);
    assert_fits(
        first.clone(),
        json!([{"id": 1, "method": "elicitation/create", "params": {"message": "Sure?"}}]),
    );
    wire.result("ping", json!({}));
    let second = wire.send(answer(&first[0], json!({"action": "accept"})));
    assert_fits(second.clone(), json!([{"id": 2, "method": "roots/list"}]));
    let reply = wire.send(answer(&second[0], json!({"roots": []})));
    assert_fits(
        reply,
        json!([{"id": 5, "result": {"content": [{"text": ANSWERED}], "resultType": null}}]),
    );
    assert!(wire.server.is_idle() && wire.app().runs == 2 && wire.app().events.is_empty());
}

#[test]
fn a_capability_that_was_not_declared_is_never_used() {
    for (revision, code) in [(STATELESS, -32021), (LEGACY, -32600)] {
        let missing = json!({"requiredCapabilities": {"elicitation": {"url": {}}}});
        assert_fits(
            open(revision).reply("tools/call", json!({"name": "visit"})),
            json!({"error": {"code": code, "data": missing}}),
        );
    }
    assert_fits(ask(&mut open("2025-03-26")), json!([{"id": 5, "error": {"code": -32600}}]));
}

#[test]
fn requests_wait_for_initialized() {
    let mut wire = Wire::new(server(&ASKING, 1024, 256));
    wire.result(
        "initialize",
        json!({"protocolVersion": LEGACY, "capabilities": {"elicitation": {}, "roots": {}}}),
    );
    assert!(ask(&mut wire).is_empty());
    let released = wire.send(json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
    assert_fits(released, json!([{"method": "elicitation/create"}]));
}

#[test]
fn a_call_whose_input_never_comes_ends_once_and_frees_its_slot() {
    let withdrawn = json!({"method": "notifications/cancelled", "params": {"requestId": 1}});
    let failed = json!({"id": 5, "result": {"isError": true}});
    for ending in ["refused", "garbled", "too long", "timeout", "end of input", "cancelled"] {
        let mut wire = open(LEGACY);
        let request = ask(&mut wire).remove(0);
        match ending {
            "refused" => wire
                .push(json!({"jsonrpc": "2.0", "id": 1, "error": {"code": -1, "message": "no"}})),
            "garbled" => drop(wire.server.feed(b"{\"id\":1,\"result\":NaN}\n")),
            "too long" => {
                wire.push(answer(&request, json!({"content": {"text": "x".repeat(5000)}})))
            }
            "timeout" => [1000, 601_000].into_iter().for_each(|now| wire.server.tick(now)),
            "end of input" => wire.server.end_input(),
            _ => wire.push(cancellation(5)),
        }
        let expected = match ending {
            "timeout" => json!([withdrawn, failed]),
            "cancelled" => json!([withdrawn]),
            _ => json!([failed]),
        };
        assert_fits(wire.drain(), expected);
        assert!(wire.server.is_idle() && wire.app().runs == 1, "{ending}");
    }
}

#[test]
fn a_handler_that_asks_for_ever_is_stopped() {
    let (code, message) = open(LEGACY).error("tools/call", json!({"name": "spin"}));
    assert!(code == -32603 && message.contains("too many times"), "{message}");
}

#[test]
fn a_call_that_does_not_fit_in_the_notes_is_refused_with_the_size_needed() {
    let mut wire = open(LEGACY);
    let (code, message) =
        wire.error("tools/call", json!({"name": "ask", "arguments": {"topic": "x".repeat(850)}}));
    assert!(code == -32603 && message.contains("notes is too small; bytes needed: 1"), "{message}");
    assert!(wire.server.is_idle());
}

#[test]
fn a_refusal_that_a_handler_replaces_with_a_question_is_not_sent() {
    let sent = open(LEGACY).request(5, "tools/call", json!({"name": "relent"}));
    assert_fits(sent, json!([{"method": "elicitation/create"}]));
}
