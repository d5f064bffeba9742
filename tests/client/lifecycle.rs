//! Opening and closing a connection.

use mcpline::ErrorKind;
use mcpline::frame::Encoder;
use mcpline::mcp::{LogLevel, Method, Revision};
use mcpline::session::{Capabilities, ClientRequest};
use serde_json::{Value, json};

use crate::rig::*;

fn unsupported(id: u64, supported: &[&str]) -> Value {
    error(id, -32022, json!({"supported": supported, "requested": "?"}))
}

fn falling_back() -> Rig {
    let mut rig = Rig::new(CONFIG);
    assert_eq!(rig.session.deadline(), Some(2000));
    assert_eq!(rig.at(1999), NOTHING);
    assert_eq!(rig.methods(), ["server/discover"]);
    assert_eq!(rig.at(2000), NOTHING);
    assert_eq!(rig.methods(), ["initialize"]);
    assert_eq!(rig.session.deadline(), Some(12_000));
    rig
}

#[test]
fn each_pinned_revision_opens_in_its_own_way_through_the_smallest_buffer() {
    for &revision in Revision::ALL {
        let mut rig = Rig::with_output(CONFIG.revision(revision), 16);
        let opening = rig.sent().remove(0);
        rig.hear(result(1, description(revision, everything())));
        assert_eq!(rig.session.revision(), Some(revision));
        assert_eq!(rig.session.deadline(), None);
        assert!(rig.session.server_capabilities().contains(Capabilities::RESOURCES_SUBSCRIBE));
        if revision.is_stateless() {
            assert_eq!(opening["method"], "server/discover");
            assert_eq!(rig.methods(), NOTHING);
        } else {
            assert_eq!(opening["params"]["protocolVersion"], revision.name());
            assert_eq!(rig.methods(), ["notifications/initialized"]);
        }
    }
}

#[test]
fn a_pinned_client_takes_no_other_revision_and_names_both() {
    let mut rig = Rig::new(CONFIG.revision(Revision::V2025_06_18));
    let events = rig.hear(result(1, description(Revision::V2024_11_05, json!({}))));
    assert!(events[0].contains("2025-06-18") && events[0].contains("2024-11-05"), "{events:?}");
    assert_eq!(rig.methods(), ["initialize"]);

    let mut rig = Rig::new(CONFIG.revision(STATELESS));
    assert_eq!(rig.at(5000), NOTHING);
    assert!(rig.hear(error(1, -32601, json!(0)))[0].starts_with("closed"));
    assert_eq!(rig.methods(), ["server/discover"]);
}

#[test]
fn an_offer_of_the_stateless_revision_in_answer_to_initialize_is_a_mismatch() {
    let events = falling_back().hear(result(2, json!({"protocolVersion": "2026-07-28"})));
    assert!(events[0].starts_with("closed: no common protocol revision"), "{events:?}");
}

#[test]
fn a_refused_probe_is_followed_by_a_revision_that_the_server_lists() {
    let mut rig = Rig::new(CONFIG);
    assert_eq!(rig.hear(unsupported(1, &["2031-01-01", "2025-03-26", "2024-11-05"])), NOTHING);
    assert_eq!(rig.sent()[1]["params"]["protocolVersion"], "2025-03-26");

    let mut rig = Rig::new(CONFIG);
    let events = rig.hear(unsupported(1, &["2031-01-01"]));
    assert!(events[0].contains("2026-07-28") && events[0].contains("2031-01-01"), "{events:?}");
    assert_eq!(rig.methods(), ["server/discover"]);
}

#[test]
fn a_probe_refused_for_a_revision_that_is_listed_is_tried_once_more() {
    for config in [CONFIG, CONFIG.revision(STATELESS)] {
        let mut rig = Rig::new(config);
        assert_eq!(rig.hear(unsupported(1, &["2026-07-28"])), NOTHING);
        assert!(rig.hear(unsupported(2, &["2026-07-28"]))[0].starts_with("closed"));
        assert_eq!(rig.methods(), ["server/discover"; 2]);
    }
}

#[test]
fn no_other_stateless_error_leads_to_initialize() {
    let mut rig = Rig::new(CONFIG);
    let events = rig.hear(error(1, -32021, json!({})));
    assert_eq!(events, ["closed: the server answered with error -32021: no"]);
    assert_eq!(rig.methods(), ["server/discover"]);
}

#[test]
fn any_answer_that_no_stateless_server_gives_leads_to_initialize() {
    let answers = [error(1, 7, json!(0)), error((), -32600, json!(0)), result(1, json!({}))];
    let broken = r#"{"jsonrpc":"2.0","id":1,"result":NaN}"#.to_string();
    for answer in answers.iter().map(Value::to_string).chain([broken]) {
        let mut rig = Rig::new(CONFIG);
        rig.hear(&answer);
        assert_eq!(rig.methods(), ["server/discover", "initialize"], "{answer}");
    }
}

#[test]
fn after_a_late_probe_the_answer_to_initialize_decides() {
    for (answer, revision) in [
        (result(2, description(LEGACY, everything())), LEGACY),
        (error(2, -32602, json!(0)), STATELESS),
    ] {
        let mut rig = falling_back();
        assert_eq!(rig.hear(result(1, description(STATELESS, everything()))), ["described"]);
        assert_eq!(rig.hear(answer).last(), Some(&format!("ready {revision}")));
        rig.echo();
    }
}

#[test]
fn a_server_that_refuses_initialize_first_may_answer_either_probe() {
    for id in [1, 3] {
        let mut rig = falling_back();
        assert_eq!(rig.hear(unsupported(2, &["2026-07-28"])), NOTHING);
        assert_eq!(rig.methods(), ["server/discover"]);
        assert_eq!(rig.hear(result(id, description(STATELESS, json!({}))))[1], "ready 2026-07-28");
        assert_eq!(rig.hear(result(4 - id, description(STATELESS, json!({})))), NOTHING);
    }
}

#[test]
fn a_server_that_exits_on_the_probe_is_restarted_only_once() {
    for mut rig in [Rig::new(CONFIG), falling_back()] {
        assert_eq!(rig.end(), ["restart"]);
        rig.wire.clear();
        rig.session.reconnect(&mut rig.encoder);
        assert_eq!(rig.methods(), ["initialize"]);
        assert_eq!(rig.end(), ["closed: the server closed the connection"]);
    }
}

#[test]
fn a_silent_server_times_out() {
    assert_eq!(falling_back().at(12_000), ["closed: the request timed out"]);
}

#[test]
fn requests_are_refused_until_the_connection_is_ready_and_after_it_closes() {
    let list = ClientRequest::new(Method::ListTools);
    assert_eq!(Rig::new(CONFIG).call(list).unwrap_err().kind(), ErrorKind::Misuse);
    let mut rig = Rig::ready(LEGACY);
    rig.end();
    assert_eq!(rig.call(list).unwrap_err().kind(), ErrorKind::Stale);
}

#[test]
fn reconnecting_fails_old_calls_and_never_reuses_their_ids() {
    let mut rig = Rig::ready(LEGACY);
    rig.echo();
    rig.session.reconnect(&mut rig.encoder);
    assert_eq!(rig.poll(), ["2 failed: the server closed the connection"]);
    assert_eq!(rig.sent().iter().map(|it| &it["id"]).collect::<Vec<_>>(), [3]);
}

#[test]
fn the_log_level_is_a_request_in_one_era_and_part_of_each_request_in_the_other() {
    let config = CONFIG.log_level(LogLevel::Error);
    let mut rig = Rig::new(config.revision(LEGACY));
    rig.hear(result(1, description(LEGACY, everything())));
    assert_eq!(rig.methods()[1..], ["notifications/initialized", "logging/setLevel"]);
    assert_eq!(rig.hear(result(2, json!({}))), NOTHING);
    rig.session.set_log_level(LogLevel::Debug);
    rig.echo();
    let sent = rig.sent();
    assert_eq!(sent[0], request(3, "logging/setLevel", json!({"level": "debug"})));
    assert_eq!(sent[1], request(4, "tools/call", json!({"name": "echo", "arguments": {}})));

    let mut rig = Rig::new(config.revision(STATELESS)).opened(STATELESS, everything());
    rig.echo();
    assert_eq!(rig.sent()[0]["params"]["_meta"]["io.modelcontextprotocol/logLevel"], "error");

    let mut rig = Rig::new(config.revision(LEGACY)).opened(LEGACY, json!({}));
    rig.session.set_log_level(LogLevel::Debug);
    assert_eq!(rig.methods(), NOTHING);
}

#[test]
fn the_declaration_holds_only_what_the_revision_has() {
    let config = CONFIG
        .capabilities(Capabilities::ROOTS_LIST_CHANGED | Capabilities::ELICITATION_URL)
        .details(object(r#"{"title": "Test", "name": "other"}"#))
        .experimental(object(r#"{"x": {}}"#))
        .extensions(object(r#"{"com.example/y": {}}"#));
    let params = Rig::new(config.revision(Revision::V2025_03_26)).sent()[0]["params"].take();
    assert_eq!(params["clientInfo"], json!({"name": "test", "version": "1", "title": "Test"}));
    let declared = json!({"roots": {"listChanged": true}, "experimental": {"x": {}},
        "extensions": {"com.example/y": {}}});
    assert_eq!(params["capabilities"], declared);
    assert_eq!(
        Rig::new(config).sent()[0]["params"]["_meta"]["io.modelcontextprotocol/clientCapabilities"],
        json!({"roots": {}, "elicitation": {"url": {}}, "experimental": {"x": {}},
            "extensions": {"com.example/y": {}}})
    );
}

#[test]
fn a_refusal_of_initialize_closes_unless_it_hints_at_the_stateless_era() {
    let events = falling_back().hear(unsupported(2, &["2031-01-01"]));
    assert!(events[0].starts_with("closed: no common protocol revision"), "{events:?}");

    let mut rig = falling_back();
    assert_eq!(rig.hear(error(2, -32601, json!(0))), NOTHING);
    assert_eq!(rig.methods(), ["server/discover"]);
}

#[test]
fn an_output_buffer_too_small_for_the_opening_closes_with_the_size_needed() {
    let event = session(CONFIG).poll(0, &mut Encoder::new(buffer(15))).map(describe);
    assert_eq!(event.unwrap(), "closed: the buffer is too small; bytes needed: 16");
}

#[test]
fn a_notification_waits_for_what_the_session_owes() {
    let mut rig = Rig::with_output(CONFIG.revision(LEGACY), 32).opened(LEGACY, everything());
    rig.is_blocked = true;
    rig.hear(request(9, "ping", json!({})));
    let sent = rig.session.notify("x", &object("{}"), &mut rig.encoder);
    assert_eq!(sent.unwrap_err().kind(), ErrorKind::Busy);
}

#[test]
fn a_stateless_client_reports_no_progress() {
    let mut rig = Rig::ready(STATELESS);
    let sent = rig.session.notify(Method::Progress, &object("{}"), &mut rig.encoder);
    assert_eq!(sent.unwrap_err().kind(), ErrorKind::Unsupported);
}
