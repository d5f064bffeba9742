//! What a view makes of absent, odd and spilled members.

use mcpline::ErrorKind;
use mcpline::frame::{Decoder, Plan, Site, Spill};
use mcpline::json::{FromJson, Value};
use mcpline::mcp::{self, CacheScope, ContentBlock, Method, ResultType, Revision, Role};
use mcpline::rpc::Message;

fn view<'a, T: FromJson<'a>>(json: &'a str) -> T {
    Value::parse(json).unwrap().read().unwrap()
}

#[test]
fn a_bad_member_is_named_and_spoils_no_other() {
    let tool: mcp::Tool = view(r#"{"title": 5, "n\u0061me": "t", "description": null}"#);
    assert_eq!(tool.name().unwrap(), "t");
    assert_eq!(tool.description().unwrap(), None);
    assert_eq!(tool.title().unwrap_err().to_string(), "`title`: expected a string");
    let missing = tool.input_schema().unwrap_err();
    assert_eq!((missing.kind(), missing.member()), (ErrorKind::Missing, Some("inputSchema")));
}

#[test]
fn a_reader_supplies_the_defaults() {
    let page: mcp::ListToolsResult = view(r#"{"tools": [], "ttlMs": null, "nextCursor": ""}"#);
    assert_eq!(page.result_type(), Ok(ResultType::Complete));
    assert_eq!((page.ttl_ms(), page.cache_scope()), (Ok(0), Ok(CacheScope::Private)));
    assert_eq!(page.next_cursor().unwrap().unwrap(), "");
    let call: mcp::CallToolParams = view(r#"{"name": "t", "arguments": null}"#);
    assert!(call.arguments().unwrap().is_empty());
}

#[test]
fn unknown_kinds_names_and_members_stay_reachable() {
    let message: mcp::PromptMessage =
        view(r#"{"role": "system", "content": {"type": "video", "fps": 24}, "x": [1]}"#);
    assert_eq!(message.role(), Ok(Role::Unknown("system".into())));
    let Ok(ContentBlock::Unknown(video)) = message.content() else { panic!() };
    assert_eq!(video.required("fps"), Ok(24));
    let extra: Vec<_> = message.extra().map(|(key, value)| format!("{key}={value}")).collect();
    assert_eq!(extra, ["x=[1]"]);
}

#[test]
fn a_bad_item_spoils_no_other() {
    let result: mcp::CallToolResult = view(r#"{"content": [5, {"text": "a", "type": "text"}]}"#);
    let blocks: Vec<_> = result.content().unwrap().collect();
    assert!(matches!(blocks[..], [Err(_), Ok(ContentBlock::Text(_))]), "{blocks:?}");
}

#[test]
fn a_map_gives_the_last_value_of_a_key() {
    let params: mcp::GetPromptParams = view(r#"{"name": "p", "arguments": {"a": "1", "a": "2"}}"#);
    let arguments = params.arguments().unwrap();
    assert_eq!(arguments.get("a").unwrap().unwrap(), "2");
    assert_eq!(arguments.get("b"), Ok(None));
}

struct LongStrings;

impl Spill for LongStrings {
    fn plan(&mut self, _: &Site<'_>) -> Plan {
        Plan::TEXT.if_longer_than(32)
    }

    fn begin(&mut self, _: &Site<'_>) {}

    fn fragment(&mut self, _: &[u8]) {}

    fn end(&mut self, _: mcpline::Result) {}

    fn settle(&mut self, _: bool) {}
}

#[test]
fn a_spilled_string_is_an_error_with_its_stub_and_spoils_no_sibling() {
    let block =
        format!(r#"{{"data":"{}","mimeType":"image/png","type":"image"}}"#, "A".repeat(900));
    let line = format!("{{\"jsonrpc\":\"2.0\",\"result\":{{\"content\":[{block}]}},\"id\":1}}\n");
    let mut buffer = [0; 256];
    let mut decoder = Decoder::new(&mut buffer);
    let message = decoder.decode_with(&mut line.as_bytes(), &mut LongStrings).unwrap().unwrap();
    let Message::Response(response) = message else { panic!() };
    let mut content = response.result().read::<mcp::CallToolResult>().unwrap().content().unwrap();
    let Some(Ok(ContentBlock::Image(image))) = content.next() else { panic!() };
    assert_eq!(image.mime_type().unwrap(), "image/png");
    let error = image.data().unwrap_err();
    assert_eq!((error.kind(), error.member()), (ErrorKind::Spilled, Some("data")));
    assert_eq!(error.stub(), image.as_object().get("data").unwrap().stub());
    assert!(mcp::check_shape(Revision::V2025_06_18, &message, Some(Method::CallTool)).is_ok());
}
