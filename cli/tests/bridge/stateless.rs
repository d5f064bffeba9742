//! `--listen` for 2026-07-28.

use rustix::process::{Signal, kill_process};
use serde_json::{Value, json};

use crate::mock::{LOG_LEVEL, Mock, SUBSCRIPTION_ID};
use crate::support::{Answer, Bridge, call, error_of, request};

fn with_logs(mut request: Value) -> Value {
    request["params"]["_meta"][LOG_LEVEL] = "debug".into();
    request
}

#[test]
fn fifty_clients_with_one_id_and_one_token_get_their_own_messages() {
    let mock = Mock::new();
    let bridge = Bridge::listen_with_child(&mock, &[]);
    let sockets: Vec<_> =
        (0..50).map(|n| bridge.begin_stateless(call(1, "hold", json!({"n": n})), &[])).collect();
    let held: Vec<_> = (0..50).map(|_| mock.expect("hold")).collect();
    for (held, wire) in held.iter().rev() {
        wire.progress(held, 1, &held["params"]["arguments"]["n"].to_string());
    }
    held.iter().for_each(|(held, wire)| wire.reply(held, held["params"]["arguments"].clone()));
    for (n, socket) in sockets.into_iter().enumerate() {
        let [progress, response] = &Answer::read(socket).messages()[..] else { panic!("not two") };
        let expected = json!({"progressToken": "p", "progress": 1, "message": n.to_string()});
        assert_eq!(progress["params"], expected);
        assert_eq!(*response, json!({"jsonrpc": "2.0", "id": 1, "result": {"n": n}}));
    }
}

#[test]
fn closing_the_connection_cancels_the_call() {
    let mock = Mock::new();
    let bridge = Bridge::listen(&["--tcp", &mock.listen()]);
    for has_begun in [false, true] {
        let socket = bridge.begin_stateless(call(1, "hold", json!({})), &[]);
        let (held, wire) = mock.expect("hold");
        if has_begun {
            wire.progress(&held, 1, "");
            Answer::read(socket).event().unwrap();
        } else {
            drop(socket);
        }
        assert_eq!(mock.expect("notifications/cancelled").0["params"]["requestId"], held["id"]);
    }
}

#[test]
fn a_call_that_asks_for_logs_runs_alone() {
    let mock = Mock::new();
    let bridge = Bridge::listen(&["--tcp", &mock.listen()]);
    let _listening = bridge.begin_stateless(request(1, "subscriptions/listen", json!({})), &[]);
    let sockets: Vec<_> = (0..12)
        .map(|n| (n % 3 == 0, call(1, "hold", json!({"n": n}))))
        .map(|(is_plain, it)| {
            (is_plain, bridge.begin_stateless(if is_plain { it } else { with_logs(it) }, &[]))
        })
        .collect();
    for _ in 0..12 {
        let (held, wire) = mock.expect("hold");
        if held["params"]["_meta"][LOG_LEVEL].is_string() {
            wire.log(&held["params"]["arguments"]);
        }
        wire.reply(&held, json!({}));
    }
    for (n, (is_plain, socket)) in sockets.into_iter().enumerate() {
        let mut messages = Answer::read(socket).messages();
        assert_eq!(messages.pop().unwrap()["result"], json!({}));
        let logs: Vec<_> = messages.iter().map(|it| it["params"]["data"]["n"].clone()).collect();
        assert_eq!(logs, if is_plain { vec![] } else { vec![n] });
    }
}

#[test]
fn a_subscription_keeps_the_id_that_its_client_chose() {
    let mock = Mock::new();
    let bridge = Bridge::listen(&["--tcp", &mock.listen()]);
    let socket = bridge.begin_stateless(request("mine", "subscriptions/listen", json!({})), &[]);
    let (listen, wire) = mock.expect("subscriptions/listen");
    let tagged = |id: &Value| json!({"_meta": {SUBSCRIPTION_ID: id}});
    wire.send(json!({"method": "notifications/tools/list_changed", "params": tagged(&json!(999))}));
    wire.send(
        json!({"method": "notifications/tools/list_changed", "params": tagged(&listen["id"])}),
    );
    wire.reply(&listen, tagged(&listen["id"]));
    let [change, end] = &Answer::read(socket).messages()[..] else { panic!("not two") };
    assert_eq!([&change["params"], &end["result"]], [&tagged(&json!("mine")); 2]);
}

#[test]
fn param_headers_are_held_against_the_tools_schema() {
    let mock = Mock::new();
    let bridge = Bridge::listen(&["--tcp", &mock.listen()]);
    let answer = |headers| {
        Answer::read(bridge.begin_stateless(call(5, "echo", json!({"region": "é"})), headers))
    };
    assert_eq!(answer(&[("Mcp-Param-Region", "=?base64?w6k=?=")]).status, 200);
    for headers in [&[("Mcp-Param-Region", "e")][..], &[]] {
        let answer = answer(headers);
        assert_eq!(answer.status, 400);
        let body = answer.json();
        assert_eq!([&body["id"], &body["error"]["code"]], [5, -32020]);
    }
    assert_eq!(bridge.post_stateless(request(1, "no/such", json!({}))).status, 404);
    assert_eq!(bridge.post_stateless(request(1, "initialize", json!({}))).status, 404);
}

#[test]
fn a_killed_child_fails_its_calls_and_is_replaced() {
    let mock = Mock::new();
    let bridge = Bridge::listen_with_child(&mock, &[]);
    let socket = bridge.begin_stateless(call(1, "hold", json!({})), &[]);
    mock.expect("hold");
    kill_process(bridge.next_child(), Signal::KILL).unwrap();
    assert!(error_of(&Answer::read(socket).last()).contains("SIGKILL"));
    assert!(bridge.post_stateless(call(1, "echo", json!({}))).last()["result"].is_object());
}

#[test]
fn a_legacy_server_that_exits_on_the_probe_or_ignores_it_makes_clients_fall_back() {
    for script in ["read line", "cat >/dev/null"] {
        let bridge = Bridge::listen(&["--", "sh", "-c", script]);
        assert_eq!(bridge.post_stateless(request(1, "server/discover", json!({}))).status, 400);
    }
}

#[test]
fn a_reader_that_falls_behind_loses_its_call_and_is_told() {
    let mock = Mock::new();
    let bridge = Bridge::listen(&["--tcp", &mock.listen(), "--max-backlog", "100000"]);
    let socket = bridge.begin_stateless(call(1, "hold", json!({})), &[]);
    let (held, wire) = mock.expect("hold");
    let token = &held["params"]["_meta"]["progressToken"];
    let line = format!(
        r#"{{"jsonrpc":"2.0","method":"notifications/progress","params":{{"progressToken":{token},"message":"{}"}}}}"#,
        "x".repeat(1 << 16)
    ) + "\n";
    // More than the sockets between can hold.
    (0..400).for_each(|_| wire.write(line.as_bytes()));
    mock.expect("notifications/cancelled");
    assert!(error_of(&Answer::read(socket).last()).contains("--max-backlog"));
}

#[test]
fn a_subscription_does_not_wait_behind_a_request_for_logs() {
    let mock = Mock::new();
    let bridge = Bridge::listen(&["--tcp", &mock.listen()]);
    let _running = bridge.begin_stateless(call(1, "hold", json!({})), &[]);
    mock.expect("hold");
    let _waiting = bridge.begin_stateless(with_logs(call(1, "echo", json!({}))), &[]);
    // The bridge has queued that request by the time that it refuses a later one.
    assert_eq!(bridge.http("PUT", &[], "").status, 405);
    let _listening = bridge.begin_stateless(request(1, "subscriptions/listen", json!({})), &[]);
    assert_eq!(mock.next().0["method"], "subscriptions/listen");
}

#[test]
fn the_tasks_extension_passes_with_the_tasks_id_as_its_name() {
    let mock = Mock::new();
    let bridge = Bridge::listen(&["--tcp", &mock.listen()]);
    for method in ["tasks/get", "tasks/update", "tasks/cancel"] {
        let task = request(1, method, json!({"taskId": "t1"}));
        let misnamed = Answer::read(bridge.begin_stateless(task.clone(), &[("Mcp-Name", "t2")]));
        assert_eq!(misnamed.json()["error"]["code"], -32020);

        let url = format!("http://{}/mcp", bridge.address);
        let mut command = std::process::Command::new(crate::support::MCPLINE);
        command.args(["request", method, r#"{"taskId":"t1"}"#, "--url", &url]).output().unwrap();
        let meta = &mock.expect(method).0["params"]["_meta"];
        let declared = &meta["io.modelcontextprotocol/clientCapabilities"]["extensions"];
        assert_eq!(*declared, json!({"io.modelcontextprotocol/tasks": {}}));
    }
}
