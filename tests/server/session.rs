//! The state machine and the tables, used directly and at run time.

use mcpline::ErrorKind;
use mcpline::frame::Encoder;
use mcpline::json::{Raw, Str, Writer};
use mcpline::mcp::{LogLevel, Revision};
use mcpline::rpc::Message;
use mcpline::server::{Param, Progress, ServerSlot, Service, Tool};
use mcpline::session::{Capabilities, ServerEvent, ServerInfo, ServerSession};
use serde_json::{Value, json};

use crate::support::{App, LEGACY, STATELESS, Wire, assert_fits, line};

#[test]
fn a_batched_initialize_is_refused_with_its_id() {
    let request = line(&json!({"jsonrpc": "2.0", "id": 7, "method": "initialize"}));
    let event = ServerSession::new(&mut []).receive_batched(Message::parse(&request));
    let ServerEvent::Refuse(refusal) = event else { panic!("{event:?}") };
    assert_eq!((refusal.id().unwrap().as_counter(), refusal.code()), (Some(7), -32600));
}

#[test]
fn a_stateless_request_is_admitted_on_its_own_terms() {
    let meta = json!({
        "progressToken": 3,
        "io.modelcontextprotocol/protocolVersion": STATELESS,
        "io.modelcontextprotocol/clientCapabilities": {},
        "io.modelcontextprotocol/logLevel": "alert",
    });
    let request = line(
        &json!({"jsonrpc": "2.0", "id": 1, "method": "tools/list", "params": {"_meta": meta}}),
    );
    let event = ServerSession::new(&mut []).receive(Message::parse(&request));
    let ServerEvent::Request(admitted) = event else { panic!("{event:?}") };
    assert_eq!(admitted.log_level(), Some(LogLevel::Alert));
    assert_eq!(admitted.progress_token().unwrap().as_counter(), Some(3));
}

fn hear(session: &mut ServerSession<'_>, message: Value) -> ServerEvent<'static> {
    session.receive(Message::parse(&*line(&message).leak()))
}

fn open(session: &mut ServerSession<'_>, revision: Revision) {
    let params = json!({"protocolVersion": revision.name(), "capabilities": {}});
    let event =
        hear(session, json!({"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": params}));
    let ServerEvent::Initialize(admitted) = event else { panic!("{event:?}") };
    assert_eq!((admitted.revision(), admitted.request().method()), (revision, "initialize".into()));
    let event = hear(session, json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
    assert!(matches!(event, ServerEvent::Notification(_)), "{event:?}");
}

#[test]
fn a_deferred_call_reports_rising_progress_until_it_is_cancelled() {
    let (mut slots, mut output) = ([ServerSlot::default()], [0; 512]);
    let (mut session, mut encoder) = (ServerSession::new(&mut slots), Encoder::new(&mut output));
    open(&mut session, Revision::V2025_11_25);
    let params = json!({"_meta": {"progressToken": "p"}});
    let event =
        hear(&mut session, json!({"jsonrpc": "2.0", "id": 1, "method": "slow", "params": params}));
    let ServerEvent::Request(admitted) = event else { panic!("{event:?}") };
    let ticket = session.defer(&admitted).unwrap();

    let reports = [
        Progress::steps(0, None),
        Progress::amount(0.5, None),
        Progress::steps(3, Some(4)),
        Progress::amount(3.0, None),
    ];
    let outcomes = reports.map(|it| session.progress(ticket, it, &mut encoder).is_ok());
    assert_eq!(outcomes, [true, true, true, false]);
    let sent = serde_json::Deserializer::from_slice(encoder.pending()).into_iter::<Value>();
    let sent: Vec<_> = sent.map(|it| it.unwrap()["params"]["progress"].take()).collect();
    assert_eq!(sent, [json!(0), json!(0.5), json!(3)]);

    let (method, params) = ("notifications/cancelled", json!({"requestId": 1}));
    let event = hear(&mut session, json!({"jsonrpc": "2.0", "method": method, "params": params}));
    assert!(matches!(event, ServerEvent::Cancelled(_, Some(it)) if it == ticket), "{event:?}");
    let late = session.progress(ticket, Progress::steps(4, None), &mut encoder);
    assert_eq!(late.unwrap_err().kind(), ErrorKind::Stale);
}

#[test]
fn a_batch_is_refused_once_its_revision_is_left() {
    let batch = json!([{"jsonrpc": "2.0", "id": 1, "method": "ping"}]);
    let mut session = ServerSession::new(&mut []);
    open(&mut session, Revision::V2025_03_26);
    assert!(matches!(hear(&mut session, batch.clone()), ServerEvent::Batch(_)));
    open(&mut session, Revision::V2025_11_25);
    let event = hear(&mut session, batch);
    assert!(matches!(event, ServerEvent::Refuse(it) if it.code() == -32600), "{event:?}");
}

#[test]
fn a_response_is_handed_back_and_ill_typed_terms_are_refused() {
    let mut session = ServerSession::new(&mut []);
    let event = hear(&mut session, json!({"jsonrpc": "2.0", "id": 1, "result": {}}));
    assert!(matches!(event, ServerEvent::Unanswered(Ok(Message::Response(_)))), "{event:?}");
    let params = json!({"protocolVersion": 7, "capabilities": {}});
    let request = json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": params});
    let event = hear(&mut session, request);
    assert!(matches!(event, ServerEvent::Refuse(it) if it.code() == -32602), "{event:?}");
}

#[test]
fn capabilities_show_as_they_are_declared() {
    assert_eq!(format!("{:?}", Capabilities::ROOTS), r#"{"roots":{}}"#);
}

#[test]
fn tables_can_be_made_at_run_time() {
    let params = vec![
        Param::integer("size").range(1, 9).default("4"),
        Param::number("gain").between(0.5, 2.0).optional(),
        Param::string("mode").choices(&["a", "b"]),
        Param::string("tag").length(2, 3).optional(),
    ];
    let tool = Tool::<App>::new("mix", "", |_, call| call.text(call.argument::<Str>("mode")?));
    let tools = vec![tool.params(params.leak())].leak();
    let service = Service::new("late", "1").instructions("Mix.").page_size(1).tools(tools);
    let mut wire = Wire::to(Box::leak(Box::new(service)), LEGACY, 256);
    let properties = json!({
        "size": {"minimum": 1, "maximum": 9, "default": 4},
        "gain": {"minimum": 0.5},
        "mode": {"enum": ["a", "b"]},
        "tag": {"maxLength": 3},
    });
    let schema = json!({"properties": properties, "required": ["mode"]});
    assert_fits(wire.result("tools/list", json!({})), json!({"tools": [{"inputSchema": schema}]}));
    assert_eq!(wire.text("mix", json!({"mode": "b"})), Ok("b".into()));
}

#[test]
fn the_session_alone_gives_the_lifecycles_replies_in_each_era() {
    let icons = Raw(r#"[{"src":"https://example.com/i.png"}]"#);
    let (extensions, experimental) = (Raw(r#"{"com.example/e":{}}"#), Raw(r#"{"x":{}}"#));
    let info = ServerInfo::new("meter", "2.0")
        .declare(Capabilities::TOOLS)
        .title("Meter")
        .instructions("Read it.")
        .icons(&icons)
        .extensions(&extensions)
        .experimental(&experimental)
        .cache(5000, true);
    assert!(format!("{info:?}").contains("meter"));
    let mut session = ServerSession::new(&mut []);
    let mut reply = |method: &str, params: Value| -> Value {
        let request = json!({"jsonrpc": "2.0", "id": "a", "method": method, "params": params});
        let (ServerEvent::Initialize(admitted) | ServerEvent::Request(admitted)) =
            hear(&mut session, request)
        else {
            panic!("{method} was not admitted");
        };
        Writer::to_string(&session.reply(&admitted, &info)).unwrap().parse().unwrap()
    };
    let capabilities =
        json!({"tools": {}, "extensions": {"com.example/e": {}}, "experimental": {"x": {}}});
    let icons = json!([{"src": "https://example.com/i.png"}]);
    let identity = json!({"name": "meter", "version": "2.0", "title": "Meter", "icons": icons});

    assert_eq!(
        reply("initialize", json!({"protocolVersion": LEGACY}))["result"],
        json!({"protocolVersion": LEGACY, "serverInfo": identity, "capabilities": capabilities,
            "instructions": "Read it."})
    );
    assert_eq!(reply("ping", json!({})), json!({"jsonrpc": "2.0", "id": "a", "result": {}}));
    assert_eq!(reply("tools/list", json!({}))["error"]["code"], -32601);

    let stateless = json!({"_meta": {
        "io.modelcontextprotocol/protocolVersion": STATELESS,
        "io.modelcontextprotocol/clientCapabilities": {},
    }});
    assert_fits(
        reply("server/discover", stateless)["result"].take(),
        json!({"capabilities": capabilities, "instructions": "Read it.", "resultType": "complete",
            "ttlMs": 5000, "cacheScope": "public",
            "_meta": {"io.modelcontextprotocol/serverInfo": identity}}),
    );
}
