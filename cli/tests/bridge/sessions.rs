//! `--listen` for 2025-03-26 to 2025-11-25.

use std::thread;

use rustix::process::{Pid, Signal, kill_process, test_kill_process};
use serde_json::{Value, json};

use crate::mock::Mock;
use crate::support::{Answer, Bridge, call, error_of, eventually, initialize, request};

fn ping() -> Value {
    request(1, "ping", json!({}))
}

fn assert_ends(child: Pid) {
    eventually("the child has ended", || test_kill_process(child).is_err());
}

#[test]
fn a_dropped_call_resumes_with_no_event_lost_or_repeated() {
    let mock = Mock::new();
    let bridge = Bridge::listen_with_child(&mock, &[]);
    let session = bridge.open_session("2025-11-25");
    let mut answer = bridge.post(&session, &call(1, "hold", json!({})));
    assert_eq!(answer.event(), Some(Value::Null));
    let (held, wire) = mock.expect("hold");

    let mut seen = Vec::new();
    for round in 0..3 {
        // Some events are read, some are lost with the connection, and some find none.
        (0..8).for_each(|step| wire.progress(&held, round * 10 + step, ""));
        seen.extend((0..4).map(|_| answer.event().unwrap()));
        let last = answer.last_id.clone();
        drop(answer);
        (8..10).for_each(|step| wire.progress(&held, round * 10 + step, ""));
        assert_eq!(bridge.post(&session, &call(2, "echo", json!({}))).last()["id"], 2);
        answer = bridge.resume(&session, &last);
    }
    wire.reply(&held, json!({}));
    seen.extend(answer.messages());
    assert_eq!(seen.pop().unwrap(), json!({"jsonrpc": "2.0", "id": 1, "result": {}}));
    let steps: Vec<_> = seen.iter().map(|it| it["params"]["progress"].clone()).collect();
    assert_eq!(steps, (0..30).collect::<Vec<_>>());
}

#[test]
fn what_has_left_the_replay_buffer_is_refused_not_skipped() {
    let mock = Mock::new();
    let bridge = Bridge::listen(&["--tcp", &mock.listen(), "--max-backlog", "2000"]);
    let session = bridge.open_session("2025-11-25");
    let mut answer = bridge.post(&session, &call(1, "hold", json!({})));
    answer.event();
    let (first, (held, wire)) = (answer.last_id.clone(), mock.expect("hold"));
    for step in 0..4 {
        wire.progress(&held, step, &"x".repeat(1000));
        answer.event();
    }
    assert_eq!(bridge.resume(&session, &first).status, 410);
    assert_eq!(bridge.resume(&session, "99-0").status, 400);
    assert_eq!(bridge.resume(&session, &answer.last_id).status, 200);
    assert_eq!(answer.event(), None);
}

#[test]
fn the_server_asks_on_the_calls_stream_and_tells_on_the_get_stream() {
    let mock = Mock::new();
    let bridge = Bridge::listen_with_child(&mock, &[]);
    let session = bridge.open_session("2025-06-18");
    let mut general = bridge.http("GET", &[("Mcp-Session-Id", &session)], "");
    let mut answer = bridge.post(&session, &call(1, "hold", json!({})));
    let (_, wire) = mock.expect("hold");
    wire.send(json!({"method": "notifications/tools/list_changed"}));
    wire.send(json!({"id": 1, "method": "roots/list"}));
    assert_eq!(general.event().unwrap()["method"], "notifications/tools/list_changed");
    assert_eq!(answer.event().unwrap()["method"], "roots/list");
    let roots = json!({"jsonrpc": "2.0", "id": 1, "result": {"roots": []}});
    assert_eq!(bridge.post(&session, &roots).status, 202);
    assert_eq!(mock.next().0, roots);

    let cancel =
        json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": 1}});
    assert_eq!(bridge.post(&session, &cancel).status, 202);
    mock.expect("notifications/cancelled");
    assert_eq!(answer.event(), None);
}

#[test]
fn fifty_sessions_that_all_use_id_1_get_their_own_answers() {
    let mock = Mock::new();
    let bridge = Bridge::listen_with_child(&mock, &[]);
    let opening: Vec<_> =
        (0..50).map(|_| bridge.begin("POST", &[], &initialize("2025-11-25").to_string())).collect();
    let answers: Vec<_> = (opening.into_iter().map(Answer::read).enumerate())
        .map(|(n, it)| {
            bridge.post(it.header("mcp-session-id").unwrap(), &call(1, "hold", json!({"n": n})))
        })
        .collect();
    for (held, wire) in (0..50).map(|_| mock.expect("hold")).collect::<Vec<_>>() {
        wire.reply(&held, held["params"]["arguments"].clone());
    }
    for (n, answer) in answers.into_iter().enumerate() {
        assert_eq!(answer.messages(), [json!({"jsonrpc": "2.0", "id": 1, "result": {"n": n}})]);
    }
}

#[test]
fn no_child_outlives_its_session() {
    let mock = Mock::new();
    let bridge = Bridge::listen_with_child(&mock, &["--max-sessions", "2"]);
    let (deleted, first) = (bridge.open_session("2025-11-25"), bridge.next_child());
    let (kept, second) = (bridge.open_session("2025-11-25"), bridge.next_child());
    assert!(deleted != kept && kept.len() == 32);
    let _in_use = [&deleted, &kept].map(|it| bridge.http("GET", &[("Mcp-Session-Id", it)], ""));
    let refused = bridge.http("POST", &[], &initialize("2025-11-25").to_string());
    assert_eq!(refused.status, 503);
    assert!(error_of(&refused.json()).contains("2 sessions"));

    assert_eq!(bridge.http("DELETE", &[("Mcp-Session-Id", &deleted)], "").status, 200);
    assert_ends(first);
    assert_eq!(bridge.post(&deleted, &ping()).status, 404);
    assert_eq!(bridge.post(&kept, &ping()).last()["result"], json!({}));
    drop(bridge);
    assert!(test_kill_process(second).is_err());
}

#[test]
fn an_idle_session_ends_with_its_child() {
    let mock = Mock::new();
    let bridge = Bridge::listen_with_child(&mock, &["--idle-timeout", "0.3"]);
    let session = bridge.open_session("2025-11-25");
    assert_ends(bridge.next_child());
    assert_eq!(bridge.post(&session, &ping()).status, 404);
}

#[test]
fn a_killed_child_fails_its_calls_and_ends_its_session() {
    let mock = Mock::new();
    let bridge = Bridge::listen_with_child(&mock, &[]);
    let session = bridge.open_session("2025-11-25");
    let general = bridge.http("GET", &[("Mcp-Session-Id", &session)], "");
    let answer = bridge.post(&session, &call(1, "hold", json!({})));
    mock.expect("hold");
    kill_process(bridge.next_child(), Signal::KILL).unwrap();
    assert!(error_of(&answer.last()).contains("SIGKILL"));
    assert!(general.messages().is_empty());
    assert_eq!(bridge.post(&session, &ping()).status, 404);
}

#[test]
fn a_child_that_cannot_start_or_dies_at_once_opens_no_session() {
    for (command, cause) in [("/no/such/server", "cannot start"), ("false", "exited with status 1")]
    {
        let answer = Bridge::listen(&["--", command]).http(
            "POST",
            &[],
            &initialize("2025-11-25").to_string(),
        );
        assert_eq!(answer.header("mcp-session-id"), None);
        assert!(error_of(&answer.json()).contains(cause));
    }
}

#[test]
fn a_device_holds_one_session_at_a_time() {
    let mock = Mock::new();
    let bridge = Bridge::listen(&["--tcp", &mock.listen()]);
    let old = bridge.open_session("2025-11-25");
    let in_session = bridge.post(&old, &call(1, "hold", json!({})));
    let stateless = bridge.begin_stateless(call(1, "hold", json!({})), &[]);
    (0..2).for_each(|_| _ = mock.expect("hold"));
    let new = bridge.open_session("2025-11-25");
    assert!(error_of(&in_session.last()).contains("holds only one"));
    assert!(error_of(&Answer::read(stateless).last()).contains("start afresh"));
    assert_eq!(bridge.post(&old, &ping()).status, 404);
    thread::sleep(std::time::Duration::from_millis(500));
    assert_eq!(bridge.post(&new, &ping()).last()["result"], json!({}));
}

#[test]
fn only_2025_03_26_takes_a_batch() {
    let mock = Mock::new();
    let bridge = Bridge::listen(&["--tcp", &mock.listen()]);
    let batch = json!([ping(), request(2, "ping", json!({}))]);
    assert_eq!(bridge.post(&bridge.open_session("2025-03-26"), &batch).messages().len(), 2);
    assert_eq!(bridge.post(&bridge.open_session("2025-06-18"), &batch).status, 400);
}

#[test]
fn a_new_session_ends_the_longest_idle_one_when_there_is_no_room() {
    let mock = Mock::new();
    let bridge = Bridge::listen_with_child(&mock, &["--max-sessions", "3"]);
    let [connected, used, abandoned] = [(); 3].map(|()| bridge.open_session("2025-11-25"));
    let _stream = bridge.http("GET", &[("Mcp-Session-Id", &connected)], "");
    bridge.post(&used, &ping()).last();
    let new = bridge.open_session("2025-11-25");
    let statuses = [connected, used, abandoned, new].map(|it| bridge.post(&it, &ping()).status);
    assert_eq!(statuses, [200, 200, 404, 200]);
}

#[test]
fn resuming_a_stream_that_has_nothing_more_to_give_gets_204() {
    let mock = Mock::new();
    let bridge = Bridge::listen(&["--tcp", &mock.listen()]);
    let session = bridge.open_session("2025-11-25");
    let drained = |mut answer: Answer| {
        while answer.event().is_some() {}
        assert!(!answer.last_id.is_empty(), "a client would have nothing to resume from");
        bridge.resume(&session, &answer.last_id).status
    };
    assert_eq!(drained(bridge.post(&session, &call(1, "echo", json!({})))), 204);

    let mut first = bridge.post(&session, &call(2, "hold", json!({})));
    first.event();
    let resumed = bridge.resume(&session, &first.last_id);
    let params = json!({"requestId": 2});
    bridge.post(
        &session,
        &json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": params}),
    );
    assert_eq!(drained(resumed), 204);
}
