//! What a handler adds, in each revision.

use mcpline::Error;
use mcpline::json::{Raw, Str};
use mcpline::mcp::{LogLevel, build};
use mcpline::server::{Progress, Tool, tool};
use serde_json::json;

use crate::support::{LEGACY, Offer, STATELESS, Wire, assert_fits, service};

const OBJECT: &str = r#"{"type": "object"}"#;

const REPLIES: Offer = service()
    .logging()
    .tools(&[
        Tool::new("object", "", |_, call| call.structured(&Raw(r#"{"a": "\"b\""}"#)))
            .output_schema(OBJECT),
        Tool::new("array", "", |_, call| {
            call.text("one")?;
            call.structured(&[1])
        })
        .output_schema(r#"{"type": "array"}"#),
        Tool::new("forgets", "", |_, call| call.text("no structure")).output_schema(OBJECT),
        tool!("blob", "", |_, call, mime: Str| call.blob(mime.as_plain().unwrap(), b"\xFF\0")),
        Tool::new("link", "", |_, call| call.item(&build::ResourceLink::new("a:b", "b"))),
        Tool::new("fails", "", |_, call| {
            call.text("discarded")?;
            Err(Error::failed("the \"pump\" is off"))
        }),
        Tool::new("refuses", "", |_, call| call.refuse(7, "no", Some(&[1]))),
        Tool::new("huge", "", |_, call| call.text(&"x".repeat(1000))),
        Tool::new("nan", "", |_, call| call.structured(&[f64::NAN])),
        Tool::new("chatty", "", |_, call| {
            call.text("before")?;
            call.progress(Progress::steps(1, None).message("half"))?;
            assert!(call.progress(Progress::amount(1.0, None)).is_err());
            call.log(LogLevel::Debug, "", &"detail")?;
            call.log(LogLevel::Error, "pump", &"trouble")?;
            call.text("after")
        }),
    ])
    .fallback(|_, call| match call.request().unwrap().method() {
        method if method == "x/whole" => {
            call.result(&Raw(r#"{"resultType": "other", "_meta": {"k": 1}}"#))
        }
        method if method == "x/member" => call.member("got", &call.arguments().get("n")),
        method if method == "x/empty" => Ok(()),
        _ => call.not_found(),
    });

#[test]
fn a_structured_result_appears_where_the_revision_has_a_place_for_it() {
    let twin = json!([{"type": "text", "text": r#"{"a":"\"b\""}"#}]);
    let (object, array) = (json!({"a": "\"b\""}), json!([1]));
    for (revision, object, array) in [
        ("2025-03-26", json!(null), json!(null)),
        (LEGACY, object.clone(), json!(null)),
        (STATELESS, object, array),
    ] {
        let mut wire = Wire::to(&REPLIES, revision, 256);
        assert_fits(
            wire.call("object", json!({})),
            json!({"content": twin, "structuredContent": object}),
        );
        assert_fits(
            wire.call("array", json!({})),
            json!({"content": [{"text": "one"}], "structuredContent": array}),
        );
        let tools = wire.result("tools/list", json!({}));
        assert_eq!(tools["tools"][0]["outputSchema"].is_null(), object.is_null());
        assert_eq!(tools["tools"][1]["outputSchema"].is_null(), array.is_null());
    }
}

#[test]
fn a_blob_takes_the_content_kind_of_its_type() {
    let mut wire = Wire::to(&REPLIES, LEGACY, 256);
    for (mime, item) in [
        ("image/png", json!({"type": "image", "mimeType": "image/png", "data": "/wA="})),
        ("audio/wav", json!({"type": "audio", "mimeType": "audio/wav", "data": "/wA="})),
        (
            "a/b",
            json!({"type": "resource", "resource": {"uri": "blob:result", "mimeType": "a/b", "blob": "/wA="}}),
        ),
    ] {
        assert_eq!(wire.call("blob", json!({"mime": mime}))["content"], json!([item]));
    }
}

#[test]
fn a_reply_that_cannot_be_right_becomes_an_error_that_says_why() {
    let mut wire = Wire::to(&REPLIES, "2024-11-05", 256);
    for (name, cause) in [
        ("forgets", "structured"),
        ("blob", "audio"),
        ("link", "revision"),
        ("huge", "needed: 1035"),
    ] {
        let (code, message) =
            wire.error("tools/call", json!({"name": name, "arguments": {"mime": "audio/wav"}}));
        assert!(code == -32603 && message.contains(cause), "{message}");
    }
    assert!(wire.text("nan", json!({})).unwrap_err().contains("NaN"));
    assert!(Wire::to(&REPLIES, LEGACY, 1035).text("huge", json!({})).is_ok());
}

#[test]
fn a_failure_replaces_what_was_added() {
    let mut wire = Wire::to(&REPLIES, LEGACY, 64);
    let expected =
        json!({"content": [{"type": "text", "text": "the \"pump\" is off"}], "isError": true});
    assert_eq!(wire.call("fails", json!({})), expected);
    assert_eq!(
        wire.reply("tools/call", json!({"name": "refuses"}))["error"],
        json!({"code": 7, "message": "no", "data": [1]})
    );
}

#[test]
fn progress_and_logs_go_ahead_of_the_reply_and_only_when_asked_for() {
    let reply = json!({"result": {"content": [{"text": "before"}, {"text": "after"}]}});
    let (detail, trouble) = (
        json!({"params": {"level": "debug"}}),
        json!({"params": {"logger": "pump", "data": "trouble"}}),
    );
    let mut wire = Wire::to(&REPLIES, LEGACY, 512);
    let progress = json!({"params": {"progressToken": "t", "progress": 1, "message": "half"}});
    let asked = json!({"name": "chatty", "_meta": {"progressToken": "t"}});
    assert_fits(wire.request(1, "tools/call", asked), json!([progress, trouble, reply]));
    wire.result("logging/setLevel", json!({"level": "debug"}));
    assert_fits(
        wire.request(1, "tools/call", json!({"name": "chatty"})),
        json!([detail, trouble, reply]),
    );
    assert_eq!(wire.error("logging/setLevel", json!({"level": "loud"})).0, -32602);

    let mut wire = Wire::to(&REPLIES, STATELESS, 512);
    assert_fits(wire.request(1, "tools/call", json!({"name": "chatty"})), json!([reply]));
    let asked = json!({"name": "chatty", "_meta": {"io.modelcontextprotocol/logLevel": "warning"}});
    assert_fits(wire.request(1, "tools/call", asked), json!([trouble, reply]));
    assert_eq!(wire.error("logging/setLevel", json!({"level": "debug"})).0, -32601);
}

#[test]
fn the_fallback_serves_other_methods_and_no_member_is_written_twice() {
    let mut wire = Wire::to(&REPLIES, STATELESS, 128);
    assert_eq!(
        wire.result("x/whole", json!({})),
        json!({"resultType": "other", "_meta": {"k": 1}})
    );
    assert_fits(
        wire.result("x/member", json!({"n": 2})),
        json!({"got": 2, "resultType": "complete"}),
    );
    assert_fits(wire.result("x/empty", json!({})), json!({"resultType": "complete"}));
    assert_eq!(wire.error("x/other", json!({})), (-32601, "method not found: x/other".into()));
}

#[test]
fn a_reply_that_could_not_be_written_is_an_error_even_if_the_handler_ignores_that() {
    const LONG: &str = "longer than what is left of an output buffer of sixty-four bytes";
    const CARELESS: Offer = service().tools(&[
        Tool::new("refuse", "", |_, call| call.refuse(7, LONG, None).or(Ok(()))),
        Tool::new("result", "", |_, call| call.result(&[LONG]).or(Ok(()))),
        Tool::new("remember", "", |_, call| call.remember(LONG).or(Ok(()))),
    ]);
    for name in ["refuse", "result", "remember"] {
        let mut wire = Wire::to(&CARELESS, STATELESS, 64);
        assert_eq!(wire.error("tools/call", json!({"name": name})).0, -32603, "{name}");
    }
}
