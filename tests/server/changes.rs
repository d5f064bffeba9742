//! Switched tools, subscriptions, and their notifications in each era.

use mcpline::server::{Resource, Tool, tool};
use serde_json::{Value, json};

use crate::support::{LEGACY, Offer, STATELESS, Wire, assert_fits, cancellation, service};

const CHANGING: Offer = service()
    .tools(&[
        tool!("switch", "", |_, call, on: bool| call.changes().set_tool_enabled("extra", on)),
        Tool::new("extra", "", |_, _| Ok(())),
    ])
    .resources(&[Resource::text("r:a", "a", "")]);

fn tagged(id: u64, method: &str) -> Value {
    json!({"method": format!("notifications/{method}"), "params": {"_meta": {"io.modelcontextprotocol/subscriptionId": id}}})
}

fn switch(wire: &mut Wire, on: bool) -> Vec<Value> {
    wire.request(9, "tools/call", json!({"name": "switch", "arguments": {"on": on}}))
}

#[test]
fn a_switched_tool_is_announced_once_and_cannot_be_listed_or_called() {
    let mut wire = Wire::to(&CHANGING, LEGACY, 64);
    let changed = json!({"method": "notifications/tools/list_changed", "params": {"_meta": null}});
    assert_fits(switch(&mut wire, false), json!([{"id": 9}, changed]));
    assert_fits(switch(&mut wire, false), json!([{"id": 9}]));
    assert_fits(wire.result("tools/list", json!({})), json!({"tools": [{"name": "switch"}]}));
    assert_eq!(wire.error("tools/call", json!({"name": "extra"})).0, -32602);
    assert_fits(switch(&mut wire, true), json!([{"id": 9}, changed]));
    assert!(wire.server.changes().set_tool_enabled("nope", true).is_err());
}

#[test]
fn an_older_client_hears_of_the_resources_that_it_subscribed_to() {
    let mut wire = Wire::to(&CHANGING, LEGACY, 64);
    for uri in ["r:a", "r:a", "r:b"] {
        wire.result("resources/subscribe", json!({"uri": uri}));
    }
    assert!(wire.error("resources/subscribe", json!({"uri": "r:c"})).1.contains("no room"));
    wire.result("resources/unsubscribe", json!({"uri": "r:b"}));
    for uri in ["r:a", "r:b", "r:a"] {
        wire.server.changes().resource_updated(uri);
    }
    wire.server.changes().prompts();
    assert_fits(
        wire.drain(),
        json!([{"method": "notifications/resources/updated", "params": {"uri": "r:a"}}]),
    );

    wire.result("initialize", json!({"protocolVersion": LEGACY}));
    wire.server.changes().resource_updated("r:a");
    assert!(wire.drain().is_empty());
}

#[test]
fn a_stateless_client_hears_only_what_each_listen_asked_for() {
    let mut wire = Wire::to(&CHANGING, STATELESS, 64);
    assert_fits(switch(&mut wire, false), json!([{"id": 9}]));
    let lists = json!({"notifications": {"toolsListChanged": true, "promptsListChanged": true}});
    let acknowledged = wire.request(1, "subscriptions/listen", lists);
    assert_fits(acknowledged.clone(), json!([tagged(1, "subscriptions/acknowledged")]));
    assert_eq!(acknowledged[0]["params"]["notifications"], json!({"toolsListChanged": true}));
    wire.request(
        2,
        "subscriptions/listen",
        json!({"notifications": {"resourceSubscriptions": ["r:b", "r:a"]}}),
    );

    assert_fits(switch(&mut wire, true), json!([{"id": 9}, tagged(1, "tools/list_changed")]));
    wire.server.changes().resources();
    wire.server.changes().resource_updated("r:a");
    let updated = wire.drain();
    assert_fits(updated.clone(), json!([tagged(2, "resources/updated")]));
    assert_eq!(updated[0]["params"]["uri"], "r:a");

    assert_fits(wire.request(1, "tools/list", json!({})), json!([{"error": {"code": -32600}}]));
    assert_eq!(wire.error("subscriptions/listen", json!({"notifications": {}})).0, -32603);
    assert!(wire.send(cancellation(1)).is_empty());
    assert_fits(switch(&mut wire, false), json!([{"id": 9}]));
}

#[test]
fn a_listen_ends_with_its_result_and_then_a_cancellation() {
    for at_end_of_input in [false, true] {
        let mut wire = Wire::to(&CHANGING, STATELESS, 64);
        wire.request(4, "subscriptions/listen", json!({"notifications": {}}));
        if at_end_of_input {
            wire.server.end_input()
        } else {
            wire.server.end_subscriptions()
        }
        let result = json!({"resultType": "complete", "_meta": {"io.modelcontextprotocol/subscriptionId": 4}});
        let cancelled = json!({"method": "notifications/cancelled", "params": {"requestId": 4}});
        assert_fits(wire.drain(), json!([{"id": 4, "result": result}, cancelled]));
    }
}
