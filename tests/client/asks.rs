//! The server's requests, alone and in batches.

use mcpline::ErrorKind;
use mcpline::frame::Flow;
use mcpline::json::{Object, Raw};
use mcpline::mcp::Revision;
use mcpline::rpc::Message;
use mcpline::session::{AskId, Capabilities, ClientEvent, ClientRequest, Inbox};
use serde_json::{Value, json};

use crate::rig::*;

const BATCHES: Revision = Revision::V2025_03_26;

fn rig(revision: Revision, output: usize) -> Rig {
    let ours = Capabilities::ROOTS | Capabilities::SAMPLING | Capabilities::ELICITATION;
    Rig::with_output(CONFIG.revision(revision).capabilities(ours), output)
        .opened(revision, everything())
}

fn ask(rig: &mut Rig, line: Value) -> Vec<AskId> {
    let events = rig.hear(line);
    let numbers = events.iter().filter_map(|it| it.strip_prefix("ask ")?.split(' ').next());
    numbers.map(|number| AskId::new(number.parse().unwrap())).collect()
}

fn answer(rig: &mut Rig, id: AskId, json: &str) -> Result<(), ErrorKind> {
    while rig.session.answer(id, &Raw(json), &mut rig.encoder).map_err(|it| it.kind())?
        != Flow::Done
    {
        rig.poll();
    }
    Ok(())
}

fn codes(rig: &mut Rig) -> Vec<(Value, Value)> {
    rig.sent().iter().map(|it| (it["id"].clone(), it["error"]["code"].clone())).collect()
}

#[test]
fn an_answer_echoes_the_id_byte_for_byte_and_is_given_once() {
    let mut rig = rig(LEGACY, 16);
    assert_eq!(
        rig.hear(r#"{"jsonrpc":"2.0","method":"roots/list","id":1.0}"#),
        ["ask 1 roots/list"]
    );
    assert_eq!(answer(&mut rig, AskId::new(1), "[]"), Err(ErrorKind::WrongType));
    assert_eq!(answer(&mut rig, AskId::new(1), r#"{"roots": []}"#), Ok(()));
    assert_eq!(answer(&mut rig, AskId::new(1), "{}"), Err(ErrorKind::Stale));
    assert_eq!(rig.text(), "{\"jsonrpc\":\"2.0\",\"id\":1.0,\"result\":{\"roots\":[]}}\n");
}

#[test]
fn what_was_not_declared_is_refused_without_the_application() {
    for (revision, method, params, code) in [
        (LEGACY, "elicitation/create", json!({"mode": "url"}), -32602),
        (LEGACY, "sampling/createMessage", json!({"tools": []}), -32602),
        (BATCHES, "elicitation/create", json!({}), -32601),
        (LEGACY, "tools/list", json!({}), -32601),
        (LEGACY, "vendor/anything", json!({}), -32601),
    ] {
        let mut rig = rig(revision, 64);
        assert_eq!(rig.hear(request(9, method, params)), [format!("stray: {method} was refused")]);
        assert_eq!(codes(&mut rig), [(json!(9), json!(code))]);
    }
    let mut rig = Rig::ready(LEGACY);
    rig.hear(request(9, "roots/list", json!({})));
    assert_eq!(codes(&mut rig), [(json!(9), json!(-32601))]);
}

#[test]
fn an_experimental_client_is_asked_methods_that_are_not_standard() {
    let config = CONFIG.revision(LEGACY).experimental(object(r#"{"vendor": {}}"#));
    let mut rig = Rig::new(config).opened(LEGACY, json!({}));
    assert_eq!(rig.hear(request(9, "vendor/anything", json!({}))), ["ask 1 vendor/anything"]);
}

#[test]
fn a_stateless_client_writes_no_response() {
    let mut rig = rig(STATELESS, 64);
    assert_eq!(rig.hear(request(9, "ping", json!({}))), ["stray: ping cannot be answered"]);
    assert_eq!(rig.text(), "");
}

#[test]
fn a_full_table_refuses_more_work_but_still_answers_pings() {
    let mut rig = rig(LEGACY, 64);
    let asked: Vec<_> =
        [1, 1, 2, 3, 4].map(|id| ask(&mut rig, request(id, "roots/list", json!({})))).concat();
    rig.hear(request(5, "ping", json!({})));
    assert!(asked.len() == 3 && rig.session.refuse(asked[0], -1, "declined"));
    let expected = [(1, json!(-32600)), (4, json!(-32603)), (5, Value::Null), (1, json!(-1))];
    assert_eq!(codes(&mut rig), expected.map(|(id, code)| (json!(id), code)));
}

#[test]
fn pongs_wait_in_order_for_a_blocked_output_and_one_too_many_is_reported() {
    let mut rig = rig(LEGACY, 16);
    rig.is_blocked = true;
    let events = [1, 2, 3, 4, 5].map(|id| rig.hear(request(id, "ping", json!({})))).concat();
    assert_eq!(events, ["stray: ping cannot be answered"]);
    rig.is_blocked = false;
    assert_eq!(rig.sent(), [1, 2, 3, 4].map(|id| result(id, json!({}))));
}

#[test]
fn a_withdrawn_request_is_not_answered() {
    let mut rig = rig(LEGACY, 64);
    let asked = ask(&mut rig, request("a", "roots/list", json!({})));
    assert_eq!(rig.hear(notification("cancelled", json!({"requestId": "b"}))), NOTHING);
    assert_eq!(rig.hear(notification("cancelled", json!({"requestId": "a"}))), ["withdrawn 1"]);
    assert_eq!(answer(&mut rig, asked[0], "{}"), Err(ErrorKind::Stale));
    assert_eq!(rig.text(), "");
}

#[test]
fn a_bad_request_is_refused_and_noise_is_not() {
    for (revision, line, expected) in [
        (LEGACY, r#"{"jsonrpc":"2.0","id":7,"method":"ping",}"#, Some((json!(7), -32700))),
        (LEGACY, r#"{"jsonrpc":"1.0","id":7,"method":"ping"}"#, Some((json!(7), -32600))),
        (LEGACY, r#"{"jsonrpc":"2.0","id":null,"method":"ping"}"#, Some((Value::Null, -32600))),
        (BATCHES, r#"{"jsonrpc":"2.0","id":null,"method":"ping"}"#, None),
        (LEGACY, r#"[{"jsonrpc":"2.0","id":7,"method":"ping"}]"#, Some((Value::Null, -32600))),
        (LEGACY, r#"got {"jsonrpc":"2.0","id":7,"method":"ping"}"#, None),
    ] {
        let mut rig = rig(revision, 64);
        assert!(rig.hear(line)[0].starts_with("stray"));
        let expected = Vec::from_iter(expected.map(|(id, code)| (id, json!(code))));
        assert_eq!(codes(&mut rig), expected, "{line}");
    }
}

#[test]
fn a_batch_gives_its_events_in_order_and_its_requests_one_array() {
    let mut rig = rig(BATCHES, 100);
    rig.echo();
    rig.sent();
    let changed = notification("tools/list_changed", json!({}));
    assert_eq!(rig.hear(json!([changed, result(2, json!({}))])), ["changed Tools", "2 gave {}"]);
    assert_eq!(rig.text(), "");

    let roots = |id| request(id, "roots/list", json!({}));
    let asked = ask(&mut rig, json!([roots(1), roots(2), request(3, "ping", json!({}))]));
    answer(&mut rig, asked[1], r#"{"roots": []}"#).unwrap();
    rig.hear(request(4, "ping", json!({})));
    assert_eq!(answer(&mut rig, asked[0], "{"), Err(ErrorKind::InvalidJson));
    rig.hear(notification("cancelled", json!({"requestId": 1})));
    let array = json!([result(2, json!({"roots": []})), result(3, json!({}))]);
    assert_eq!(rig.sent(), [array, result(4, json!({}))]);
}

#[test]
fn nothing_is_sent_inside_the_array_that_answers_a_batch() {
    let mut rig = rig(BATCHES, 100);
    let roots = |id| request(id, "roots/list", json!({}));
    let first = ask(&mut rig, json!([roots(1), roots(2)]));
    let second = ask(&mut rig, json!([roots(3)]));
    let empty = r#"{"roots": []}"#;
    answer(&mut rig, first[0], empty).unwrap();
    assert_eq!(rig.session.answer(second[0], &Raw(empty), &mut rig.encoder), Ok(Flow::More));
    let call = rig.call(ClientRequest::tool("echo", &Object::EMPTY));
    assert_eq!(call.map_err(|error| error.kind()), Err(ErrorKind::Busy));
    answer(&mut rig, first[1], empty).unwrap();
    rig.poll();
    answer(&mut rig, second[0], empty).unwrap();
    let answer = |id| result(id, json!({"roots": []}));
    assert_eq!(rig.sent(), [json!([answer(1), answer(2)]), json!([answer(3)])]);
}

#[test]
fn nothing_in_a_batch_counts_in_another_revision() {
    let mut rig = rig(Revision::V2025_06_18, 100);
    rig.echo();
    assert_eq!(rig.hear(json!([result(2, json!({}))])), ["stray: a batch was refused"]);
    assert_eq!(rig.session.in_flight(), 1);
}

#[test]
fn an_ask_carries_its_parameters() {
    let line = request(1, "sampling/createMessage", json!({"maxTokens": 5})).to_string();
    let event = rig(LEGACY, 256).session.receive(&mut Inbox::new(Message::parse(&line)));
    let Some(ClientEvent::Asked(_, ask)) = event else { panic!("{event:?}") };
    assert_eq!(ask.params().required("maxTokens"), Ok(5));
}
