//! Options of the opening, and the state machine without a `Server` around it.

use mcpline::ErrorKind;
use mcpline::frame::Encoder;
use mcpline::json::Raw;
use mcpline::mcp::Revision;
use mcpline::rpc::Message;
use mcpline::server::{Progress, ServerSlot};
use mcpline::session::{Capabilities, ServerEvent, ServerSession};
use serde_json::json;

use crate::support::{LEGACY, Offer, STATELESS, Wire, assert_fits, messages, server, service};

const DESCRIBED: Offer = service()
    .title("Test")
    .instructions("Be brief.")
    .extensions(&Raw(r#"{"com.example/x": {}}"#))
    .experimental(&Raw(r#"{"y": {}}"#))
    .cache(500, true)
    .tools(&[])
    .logging();

#[test]
fn capabilities_follow_from_the_service_and_the_revision() {
    let mut wire = Wire::new(server(&DESCRIBED, 1024, 64));
    let capabilities = json!({
        "tools": {"listChanged": true}, "logging": {}, "experimental": {"y": {}},
        "extensions": {"com.example/x": {}},
    });
    let expected = json!({
        "protocolVersion": "2025-03-26", "serverInfo": {"name": "test", "version": "1"},
        "capabilities": capabilities, "instructions": "Be brief.",
    });
    assert_eq!(wire.result("initialize", json!({"protocolVersion": "2025-03-26"})), expected);
    assert_eq!(wire.error("prompts/list", json!({})).0, -32601);

    let found = Wire::to(&DESCRIBED, STATELESS, 64).result("server/discover", json!({}));
    let info = json!({"io.modelcontextprotocol/serverInfo": {"title": "Test"}});
    let extended = json!({"extensions": {"com.example/x": {}}});
    assert_fits(
        found,
        json!({"capabilities": extended, "ttlMs": 500, "cacheScope": "public", "_meta": info}),
    );
}

#[test]
fn a_server_limited_to_one_era_refuses_the_other() {
    let modern =
        server(&DESCRIBED, 1024, 64).with_revisions(Revision::V2026_07_28, Revision::V2026_07_28);
    let refusal = Wire::new(modern).reply("initialize", json!({"protocolVersion": LEGACY}));
    assert_fits(
        refusal,
        json!({"error": {"code": -32022, "data": {"supported": [STATELESS], "requested": LEGACY}}}),
    );

    let old =
        server(&DESCRIBED, 1024, 64).with_revisions(Revision::V2024_11_05, Revision::V2025_03_26);
    let mut wire = Wire::open(old, STATELESS, json!({}));
    assert_eq!(wire.error("server/discover", json!({})).0, -32602);
    assert_eq!(
        wire.result("initialize", json!({"protocolVersion": LEGACY}))["protocolVersion"],
        "2025-03-26"
    );
}

#[test]
fn noise_is_answered_without_an_id_only_on_request() {
    let mut wire = Wire::new(server(&DESCRIBED, 1024, 64).answering_noise());
    assert_fits(
        messages(&wire.exchange(b"hello\n")),
        json!([{"id": null, "error": {"code": -32700}}]),
    );
    assert!(wire.exchange(b"{\"id\":1,\"result\":NaN}\n").is_empty());
}

#[test]
fn a_serial_server_starts_with_one_line_feed() {
    assert_eq!(Wire::new(server(&DESCRIBED, 1024, 64).on_serial_line()).take(usize::MAX), b"\n");
}

#[test]
fn a_reset_forgets_the_handshake_a_partial_line_and_unsent_output() {
    let mut wire = Wire::to(&DESCRIBED, LEGACY, 64);
    wire.push(wire.message(1, "tools/list", json!({})));
    assert!(!wire.take(10).is_empty());
    wire.server.feed(b"{\"jsonrpc\":");
    wire.server.reset();
    assert!(wire.server.is_idle());
    assert_eq!(wire.error("tools/list", json!({})).0, -32602);
}

#[test]
fn the_servers_own_messages_wait_for_the_handshake() {
    let mut wire = Wire::new(server(&DESCRIBED, 1024, 256));
    wire.result("initialize", json!({"protocolVersion": LEGACY}));
    assert_eq!(wire.server.ping().unwrap_err().kind(), ErrorKind::Unsupported);
    wire.send(json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
    assert_eq!(wire.server.ping(), Ok(1));
    wire.server.notify("notifications/custom", &Raw("{}")).unwrap();
    assert_fits(
        wire.drain(),
        json!([{"id": 1, "method": "ping"}, {"id": null, "method": "notifications/custom"}]),
    );
    for method in ["notifications/progress", "notifications/initialized", "tools/list"] {
        assert!(wire.server.notify(method, &Raw("{}")).is_err());
    }
}

#[test]
fn a_bare_session_admits_defers_reports_and_refuses() {
    let (mut slots, mut output) = ([ServerSlot::EMPTY], [0; 512]);
    let (mut session, mut encoder) = (ServerSession::new(&mut slots), Encoder::new(&mut output));
    let opening = r#"{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{"elicitation":{}}}}"#;
    assert!(matches!(session.receive(Message::parse(opening)), ServerEvent::Initialize(_)));

    let call =
        r#"{"jsonrpc":"2.0","id":1,"method":"slow","params":{"_meta":{"progressToken":"t"}}}"#;
    let ServerEvent::Request(request) = session.receive(Message::parse(call)) else { panic!() };
    assert!(request.capabilities().contains(Capabilities::ELICITATION_FORM));
    let ticket = session.defer(&request).unwrap();
    session.progress(ticket, Progress::amount(0.5, None), &mut encoder).unwrap();
    let ServerEvent::Refuse(refusal) = session.receive(Message::parse(call)) else { panic!() };
    encoder.write(&refusal).unwrap();
    let progress = json!({"params": {"progressToken": "t", "progress": 0.5}});
    assert_fits(
        messages(encoder.pending()),
        json!([progress, {"id": 1, "error": {"code": -32600}}]),
    );

    let (id, revision) = session.finish(ticket).unwrap();
    assert_eq!((id.as_counter(), revision), (Some(1), Revision::V2025_06_18));
    assert_eq!(session.finish(ticket).unwrap_err().kind(), ErrorKind::Stale);
}
