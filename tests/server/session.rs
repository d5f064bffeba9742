//! The state machine and the tables, used directly and at run time.

use mcpline::json::Str;
use mcpline::mcp::LogLevel;
use mcpline::rpc::Message;
use mcpline::server::{Param, Service, Tool};
use mcpline::session::{Capabilities, ServerEvent, ServerSession};
use serde_json::json;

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
