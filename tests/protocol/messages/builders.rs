//! What builders take, leave out and refuse.

use mcpline::ErrorKind;
use mcpline::frame::{Encoder, Flow, Pull};
use mcpline::json::{Base64, Object, Raw, Streamed, ToJson};
use mcpline::mcp::Revision::{self, *};
use mcpline::mcp::build::*;
use mcpline::mcp::{Role, Theme};
use serde_json::{Value as Json, json};

use crate::rebuild::written;

fn json_in(revision: Revision, value: impl ToJson) -> Json {
    written(&value, Some(revision)).unwrap()
}

fn refusal(revision: Revision, value: impl ToJson) -> (ErrorKind, Option<&'static str>) {
    let error = written(&value, Some(revision)).unwrap_err();
    (error.kind(), error.member())
}

static ICONS: [Icon; 1] = [Icon::new("data:,").sizes(&["any"]).theme(Theme::Dark)];
static HINTS: ToolAnnotations = ToolAnnotations::new().read_only_hint(true).extra(&[("x", &1)]);
static FOR_USER: Annotations = Annotations::new().audience(&[Role::User]).priority(0.5);
static LAMP: Implementation = Implementation::new("lamp", "1").title("Lamp").icons(&ICONS);

#[test]
fn constants_in_flash_mix_with_borrowed_members() {
    let name = String::from("dim");
    let tool = Tool::new(&name, &Raw(r#"{"type": "object"}"#)).annotations(&HINTS).icons(&ICONS);
    let icons = json!([{"src": "data:,", "sizes": ["any"], "theme": "dark"}]);
    assert_eq!(
        json_in(V2025_11_25, tool),
        json!({"name": "dim", "inputSchema": {"type": "object"}, "icons": icons,
            "annotations": {"readOnlyHint": true, "x": 1}})
    );
    let text = json_in(V2024_11_05, TextContent::new(&name).annotations(&FOR_USER));
    assert_eq!(text["annotations"], json!({"audience": ["user"], "priority": 0.5}));
}

#[test]
fn members_of_other_revisions_are_left_out() {
    assert_eq!(json_in(V2025_03_26, LAMP), json!({"name": "lamp", "version": "1"}));
    assert_eq!(
        json_in(V2025_06_18, LAMP),
        json!({"name": "lamp", "version": "1", "title": "Lamp"})
    );
    assert_eq!(json_in(V2025_11_25, ListToolsResult::new(&[]).ttl_ms(5)), json!({"tools": []}));
}

#[test]
fn required_members_get_their_defaults() {
    assert_eq!(
        json_in(V2026_07_28, ListToolsResult::new(&[]).ttl_ms(5)),
        json!({"tools": [], "resultType": "complete", "ttlMs": 5, "cacheScope": "private"})
    );
    let call = json!({"name": "t", "arguments": {}});
    assert_eq!(json_in(V2026_07_28, CallToolParams::new("t")), call);
    assert_eq!(written(&CallToolParams::new("t"), None), Ok(call));
}

#[test]
fn a_kind_or_a_mode_that_the_revision_lacks_is_refused() {
    use ErrorKind::Unsupported;
    let audio = [AudioContent::new("audio/wav", "").into()];
    assert_eq!(refusal(V2024_11_05, CallToolResult::new(&audio)), (Unsupported, Some("audio")));
    let link = ResourceLink::new("x:", "x");
    assert_eq!(refusal(V2025_03_26, link), (Unsupported, Some("resource_link")));
    assert_eq!(refusal(V2025_06_18, ElicitUrlParams::new("m", "x:")), (Unsupported, Some("url")));
    assert_eq!(refusal(V2025_11_25, InputRequiredResult::new()).0, Unsupported);
}

#[test]
fn a_list_of_sampling_blocks_reaches_older_revisions_only_if_it_holds_one() {
    let blocks = [TextContent::new("a").into(), TextContent::new("b").into()];
    let one = json_in(V2025_06_18, SamplingMessage::new(Role::User, &blocks[..1]));
    assert_eq!(one["content"], json!({"type": "text", "text": "a"}));
    let two = SamplingMessage::new(Role::User, &blocks);
    assert_eq!(refusal(V2025_06_18, two), (ErrorKind::Unsupported, Some("content")));
    assert_eq!(json_in(V2025_11_25, two)["content"][1]["text"], "b");
}

#[test]
fn a_value_that_the_schema_forbids_is_refused_by_name() {
    use ErrorKind::{InvalidValue, Missing, WrongType};
    let url = ElicitUrlParams::new("m", "x:");
    assert_eq!(refusal(V2025_11_25, url), (Missing, Some("elicitationId")));
    let call = CallToolParams::new("t").arguments(&[1]);
    assert_eq!(refusal(V2025_11_25, call), (WrongType, Some("arguments")));
    let urgent = Annotations::new().priority(1.5);
    assert_eq!(refusal(V2025_11_25, urgent), (InvalidValue, Some("priority")));
    assert_eq!(refusal(V2025_11_25, Completion::new(&[""; 101])), (InvalidValue, Some("values")));
    assert_eq!(refusal(V2025_11_25, TextContent::new(&5)).0, WrongType);
    let list = CallToolResult::new(&[]).structured_content(&[1]);
    assert_eq!(refusal(V2025_11_25, list), (WrongType, Some("structuredContent")));
    assert_eq!(json_in(V2026_07_28, list)["structuredContent"], json!([1]));
}

#[test]
fn raw_members_are_added_and_replace_typed_ones() {
    let content = [ContentBlock::raw(&Raw(r#"{"type": "video"}"#))];
    let result =
        CallToolResult::new(&content).is_error(true).extra(&[("isError", &0), ("x", &"y")]);
    let mut buffer = [0; 64];
    assert_eq!(
        mcpline::json::Writer::to_slice(&result, &mut buffer),
        Ok(r#"{"content":[{"type":"video"}],"isError":0,"x":"y"}"#)
    );
    let call = CallToolParams::new("t").extra(&[("task", &Object::EMPTY)]);
    assert_eq!(json_in(V2024_11_05, call)["task"], json!({}));
}

#[test]
fn text_may_be_formatted_or_encoded_and_numbers_keep_their_form() {
    let degrees = 21;
    assert_eq!(
        json_in(V2024_11_05, TextContent::new(&format_args!("{degrees}\n")))["text"],
        "21\n"
    );
    assert_eq!(
        json_in(V2024_11_05, BlobResourceContents::new("x:", Base64(b"hi")))["blob"],
        "aGk="
    );
    assert_eq!(
        json_in(V2024_11_05, ProgressParams::new("job", 3).total(4.5)),
        json!({"progressToken": "job", "progress": 3, "total": 4.5})
    );
}

#[test]
fn a_builder_streams_through_a_buffer_much_smaller_than_it() {
    let contents =
        [TextResourceContents::new("log:", Streamed::Text).mime_type("text/plain").into()];
    let result = ReadResourceResult::new(&contents);
    let mut left = 500;
    let mut source = |buffer: &mut [u8]| {
        left -= 1;
        Ok(if left < 0 { Pull::End } else { Pull::from_slice(b"\n", buffer) })
    };
    let (mut buffer, mut wire) = ([0; 32], Vec::new());
    let mut encoder = Encoder::new(&mut buffer);
    encoder.set_revision(V2026_07_28);
    let mut stream = encoder.stream(&result, &mut source).unwrap();
    let mut flow = Flow::More;
    while flow != Flow::Done {
        flow = stream.pump(&mut encoder).unwrap();
        wire.extend(encoder.pending());
        encoder.sent(encoder.pending().len());
    }
    let text = "\n".repeat(500);
    let whole = [TextResourceContents::new("log:", &text).mime_type("text/plain").into()];
    let expected = json_in(V2026_07_28, ReadResourceResult::new(&whole));
    assert_eq!(serde_json::from_slice::<Json>(&wire).unwrap(), expected);
}
