//! Calls in flight: matching, limits, timeouts, cancellation and streaming.

use mcpline::ErrorKind;
use mcpline::frame::{Flow, Pull};
use mcpline::json::{Object, Streamed, from_fn};
use mcpline::mcp::{LogLevel, Method, Revision};
use mcpline::session::{CallId, Capabilities, ClientRequest};
use serde_json::json;

use crate::rig::*;

#[test]
fn answers_are_matched_by_id_in_any_order_and_only_once() {
    let mut rig = Rig::ready(LEGACY);
    let ids = [rig.echo(), rig.echo(), rig.echo()];
    assert_eq!(ids.map(|id| id.get()), [2, 3, 4]);
    assert_eq!(rig.call(ClientRequest::new(Method::Ping)).unwrap_err().kind(), ErrorKind::Full);
    assert_eq!(rig.hear(result(4, json!({}))), ["4 gave {}"]);
    assert_eq!(rig.hear(error(2, 5, json!(0))), ["2 failed: the server answered with error 5: no"]);
    assert!(rig.hear(result(4, json!({})))[0].starts_with("stray"));
    assert!(rig.hear(result(0, json!({})))[0].starts_with("stray"));
    assert_eq!(
        rig.end(),
        ["3 failed: the server closed the connection", "closed: the server closed the connection"]
    );
    assert_eq!(rig.session.in_flight(), 0);
}

#[test]
fn each_call_has_its_own_deadline_and_is_cancelled_at_it() {
    let mut rig = Rig::ready(LEGACY);
    let slow = rig.echo();
    rig.call(ClientRequest::new(Method::Ping).timeout_ms(50)).unwrap();
    rig.sent();
    assert_eq!(rig.session.deadline(), Some(50));
    assert_eq!(rig.at(50), ["3 failed: the request timed out"]);
    let cancellation = notification("cancelled", json!({"requestId": 3, "reason": "timed out"}));
    assert_eq!(rig.sent(), [cancellation]);
    assert_eq!(rig.session.deadline(), Some(10_000));
    rig.session.set_deadline(slow, u64::MAX);
    assert_eq!((rig.session.deadline(), rig.at(u64::MAX)), (None, vec![]));
}

#[test]
fn an_answer_that_crosses_a_cancellation_does_not_end_the_call_again() {
    let mut rig = Rig::ready(LEGACY);
    let id = rig.echo();
    rig.sent();
    assert!(rig.session.cancel(id) && !rig.session.cancel(id));
    let events = rig.hear(result(2, json!({})));
    assert!(events[0].starts_with("stray"));
    assert_eq!(events[1..], ["2 failed: the request was cancelled"]);
    assert_eq!((rig.methods(), rig.session.in_flight()), (vec![], 0));
}

#[test]
fn a_cancellation_keeps_its_slot_until_the_output_takes_it() {
    let mut rig = Rig::with_output(CONFIG.revision(LEGACY), 100).opened(LEGACY, everything());
    rig.is_blocked = true;
    let id = rig.echo();
    assert_eq!(rig.call(ClientRequest::new(Method::Ping)).unwrap_err().kind(), ErrorKind::Busy);
    rig.session.cancel(id);
    assert_eq!(rig.poll(), ["2 failed: the request was cancelled"]);
    assert_eq!(rig.session.in_flight(), 1);
    rig.is_blocked = false;
    assert_eq!(rig.methods(), ["tools/call", "notifications/cancelled"]);
    assert_eq!((rig.session.in_flight(), rig.echo().get()), (0, 3));
}

#[test]
fn progress_counts_only_for_a_call_in_flight_that_asked_for_it() {
    let mut rig = Rig::ready(LEGACY);
    rig.call(ClientRequest::new(Method::Ping).with_progress()).unwrap();
    rig.echo();
    assert_eq!(rig.sent()[0]["params"], json!({"_meta": {"progressToken": 2}}));
    let progress = |token| notification("progress", json!({"progressToken": token, "progress": 1}));
    let stray = ["stray: notifications/progress belongs to no request in flight"];
    assert_eq!(rig.hear(progress(2)), ["2 progressed"]);
    assert_eq!(rig.hear(progress(3)), stray);
    rig.hear(result(2, json!({})));
    assert_eq!(rig.hear(progress(2)), stray);
}

#[test]
fn a_bad_response_fails_only_its_own_call() {
    let long = format!(r#"{{"jsonrpc":"2.0","result":{{"a":"{}"}},"id":2}}"#, "x".repeat(2000));
    for (line, cause) in [
        (long.as_str(), "line too long"),
        (r#"{"jsonrpc":"2.0","id":2,"result":{"a":tru}}"#, "invalid JSON"),
        (r#"{"jsonrpc":"2.0","id":2}"#, "exactly one of"),
        (r#"{"jsonrpc":"2.0","id":2,"result":7}"#, "`result`: expected an object"),
    ] {
        let mut rig = Rig::ready(LEGACY);
        let _ = [rig.echo(), rig.echo()];
        let events = rig.hear(line);
        assert!(events[0].starts_with("2 failed") && events[0].contains(cause), "{events:?}");
        assert_eq!(rig.hear(result(3, json!({}))), ["3 gave {}"]);
    }
}

#[test]
fn what_the_revision_or_the_capabilities_rule_out_is_never_sent() {
    use ErrorKind::{Misuse, Unsupported};
    let refusal = |revision, method| {
        let mut rig =
            Rig::new(CONFIG.revision(revision)).opened(revision, json!({"resources": {}}));
        let refusal = rig.call(ClientRequest::new(method)).err().map(|error| error.kind());
        assert_eq!(rig.sent().is_empty(), refusal.is_some());
        refusal
    };
    for (revision, method, expected) in [
        (LEGACY, "resources/list", None),
        (LEGACY, "vendor/anything", None),
        (Revision::V2024_11_05, "completion/complete", None),
        (LEGACY, "completion/complete", Some(Unsupported)),
        (LEGACY, "tools/call", Some(Unsupported)),
        (LEGACY, "prompts/list", Some(Unsupported)),
        (LEGACY, "logging/setLevel", Some(Unsupported)),
        (LEGACY, "resources/subscribe", Some(Unsupported)),
        (LEGACY, "subscriptions/listen", Some(Unsupported)),
        (STATELESS, "ping", Some(Unsupported)),
        (LEGACY, "initialize", Some(Misuse)),
        (LEGACY, "roots/list", Some(Misuse)),
        (LEGACY, "notifications/progress", Some(Misuse)),
    ] {
        assert_eq!(refusal(revision, method), expected, "{method} in {revision}");
    }
}

#[test]
fn changed_roots_are_announced_only_where_declared() {
    let declared = Capabilities::ROOTS_LIST_CHANGED;
    for (revision, ours, count) in
        [(LEGACY, declared, 1), (LEGACY, Capabilities::ROOTS, 0), (STATELESS, declared, 0)]
    {
        let config = CONFIG.revision(revision).capabilities(ours);
        let mut rig = Rig::new(config).opened(revision, json!({}));
        let sent = rig.session.notify(Method::RootsListChanged, &Object::EMPTY, &mut rig.encoder);
        assert_eq!((sent.is_ok(), rig.sent().len()), (count == 1, count));
    }
}

#[test]
fn a_streamed_argument_holds_the_wire_and_nothing_received_meanwhile_is_lost() {
    let arguments = from_fn(|json| _ = json.begin_object().member("text", Streamed::Text).end());
    let call = ClientRequest::tool("echo", &arguments);
    let text = "a \"quoted\" café\n".repeat(40);
    for revision in [LEGACY, STATELESS] {
        let mut rig =
            Rig::with_output(CONFIG.revision(revision), 32).opened(revision, everything());
        let mut rest = text.as_bytes();
        let mut source = |buffer: &mut [u8]| Ok(pull(&mut rest, buffer));
        let id = rig.session.start(&call, 0).unwrap();
        let mut steps = 0;
        while rig.session.send(id, &call, Some(&mut source), &mut rig.encoder) != Ok(Flow::Done) {
            steps += 1;
            if steps == 5 {
                rig.hear(request("p", "ping", json!({})));
                rig.session.set_log_level(LogLevel::Info);
            }
            rig.poll();
        }
        let sent = rig.sent();
        assert_eq!(sent[0]["params"]["arguments"]["text"], text);
        assert!(!sent[0].to_string().contains("logLevel"));
        assert_eq!(sent.contains(&result("p", json!({}))), revision == LEGACY);
    }
}

pub fn pull(rest: &mut &[u8], buffer: &mut [u8]) -> Pull {
    let pulled = Pull::from_slice(rest, buffer);
    *rest = &rest[buffer.len().min(rest.len())..];
    pulled
}

#[test]
fn a_stream_that_fails_or_is_cancelled_ends_as_an_invalid_line_and_the_next_call_works() {
    let arguments = from_fn(|json| _ = json.begin_object().member("data", Streamed::Base64).end());
    let call = ClientRequest::tool("echo", &arguments);
    for source_fails in [true, false] {
        let mut rig = Rig::with_output(CONFIG.revision(LEGACY), 100).opened(LEGACY, everything());
        let id = rig.session.start(&call, 0).unwrap();
        for _ in 0..5 {
            let mut source = |buffer: &mut [u8]| Ok(Pull::Bytes(buffer.len()));
            rig.session.send(id, &call, Some(&mut source), &mut rig.encoder).unwrap();
            rig.poll();
        }
        let mut broken = |_: &mut [u8]| Err(mcpline::Error::failed("the disk is gone"));
        match source_fails {
            true => {
                _ = rig.session.send(id, &call, Some(&mut broken), &mut rig.encoder).unwrap_err()
            }
            false => assert!(rig.session.cancel(id)),
        }
        assert_eq!(rig.poll(), ["2 failed: the request was cancelled"]);
        let text = rig.text();
        assert_eq!((text.lines().count(), text.ends_with('\n')), (1, true));
        assert!(serde_json::from_str::<serde_json::Value>(&text).is_err());
        rig.echo();
        assert_eq!(rig.methods(), ["tools/call"]);
    }
}

#[test]
fn a_call_can_be_cancelled_by_its_number() {
    let mut rig = Rig::ready(LEGACY);
    let id = CallId::new(rig.echo().get());
    assert!(rig.session.cancel(id));
    assert_eq!(rig.poll(), ["2 failed: the request was cancelled"]);
}

#[test]
fn a_request_in_a_log_shows_its_method_and_not_its_arguments() {
    let shown = format!("{:?}", ClientRequest::tool("login", &object(r#"{"password": "x"}"#)));
    assert!(shown.contains("tools/call") && !shown.contains("password"), "{shown}");
}
