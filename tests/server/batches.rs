//! Batches, which only 2025-03-26 has.

use mcpline::mcp::LogLevel;
use mcpline::server::{Progress, Tool};
use serde_json::{Value, json};

use crate::streams::STREAMS;
use crate::support::{LEGACY, Offer, Wire, assert_fits, service};

const BATCHING: &str = "2025-03-26";

const IMPATIENT: Offer = service().logging().tools(&[
    Tool::new("slow", "", |_, call| call.defer().map(drop)),
    Tool::new("chatty", "", |_, call| {
        call.progress(Progress::steps(1, None))?;
        call.log(LogLevel::Error, "", &1)
    }),
]);

fn request(id: u64, method: &str, tool: &str) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "method": method, "params": {"name": tool, "_meta": {"progressToken": 1}}})
}

fn note() -> Value {
    json!({"jsonrpc": "2.0", "method": "notifications/whatever"})
}

#[test]
fn a_batch_over_the_line_limit_is_refused_as_a_whole() {
    let mut wire = Wire::to(&STREAMS, BATCHING, 64);
    let batch: Value = (0..40).map(|id| request(id, "ping", "")).collect();
    let replies = wire.send(batch);
    assert_fits(replies.clone(), json!([{"id": null, "error": {"code": -32600}}]));
    assert!(replies[0]["error"]["message"].as_str().unwrap().starts_with("line too long"));
    wire.result("ping", json!({}));
}

#[test]
fn a_long_batch_of_notifications_is_refused_only_if_its_first_may_have_been_a_request() {
    let mut wire = Wire::to(&STREAMS, BATCHING, 64);
    assert_eq!(wire.send((0..200).map(|_| note()).collect()), [] as [Value; 0]);
    let cut = json!([{"jsonrpc": "2.0", "method": "m", "params": {"k".repeat(9000): 1}}]);
    assert_fits(wire.send(cut), json!([{"id": null, "error": {"code": -32600}}]));
}

#[test]
fn a_batch_is_answered_with_one_array_or_with_nothing() {
    let mut wire = Wire::to(&STREAMS, BATCHING, 64);
    wire.app().bytes = vec![b'x'; 400];
    let batch = json!([note(), request(1, "tools/list", ""), 7, request(2, "tools/call", "text"), {"id": 3, "method": "ping"}, note()]);
    let streamed = json!({"id": 2, "result": {"content": [{"text": "x".repeat(400)}]}});
    assert_fits(
        wire.send(batch),
        json!([[{"id": 1, "result": {}}, streamed, {"id": 3, "error": {"code": -32600}}]]),
    );
    assert!(wire.send(json!([note(), note()])).is_empty());
    wire.result("ping", json!({}));
}

#[test]
fn inside_a_batch_nothing_is_deferred_or_sent_ahead_and_initialize_is_refused() {
    let batch = json!([
        request(1, "tools/call", "slow"),
        request(2, "tools/call", "chatty"),
        request(3, "initialize", "")
    ]);
    let replies = json!([{"id": 1, "error": {"code": -32603}}, {"id": 2, "result": {}}, {"id": 3, "error": {"code": -32600}}]);
    assert_fits(Wire::to(&IMPATIENT, BATCHING, 256).send(batch), json!([replies]));
}

#[test]
fn a_stream_that_fails_in_a_batch_leaves_no_request_unanswered() {
    let mut wire = Wire::to(&STREAMS, BATCHING, 64);
    wire.app().bytes = [vec![b'x'; 300], vec![0]].concat();
    let batch =
        json!([request(1, "ping", ""), request(2, "tools/call", "text"), request(3, "ping", "")]);
    let lost = |id| json!({"id": id, "error": {"code": -32603}});
    assert_fits(
        wire.send(batch),
        json!([Value::Null, [lost(1), lost(2), {"id": 3, "result": {}}]]),
    );
}

#[test]
fn under_other_revisions_nothing_in_a_batch_runs() {
    let batch = json!([request(1, "ping", "")]);
    assert_fits(
        Wire::to(&STREAMS, LEGACY, 64).send(batch.clone()),
        json!([{"id": null, "error": {"code": -32600}}]),
    );
    let mut wire = Wire::to(&STREAMS, "2025-06-18", 64);
    assert!(wire.send(batch).is_empty());
    assert_eq!(wire.app().events, ["stray"]);
    assert!(Wire::to(&STREAMS, LEGACY, 64).send(json!([note()])).is_empty());
}
