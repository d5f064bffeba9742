//! How the session's members join the caller's parameters.

use mcpline::ErrorKind;
use mcpline::frame::Flow;
use mcpline::json::{Raw, ToJson, from_fn};
use mcpline::session::ClientRequest;

use crate::rig::*;

/// The parameters on the wire, which must be the same whole and through a small buffer.
fn written(params: &dyn ToJson) -> Result<String, ErrorKind> {
    let call = ClientRequest::new("x").params(params).with_progress();
    let [whole, pieces] = [1024, 16].map(|size| {
        let mut rig = Rig::with_output(CONFIG.revision(LEGACY), size).opened(LEGACY, everything());
        let id = rig.session.start(&call, 0).unwrap();
        while rig.session.send(id, &call, None, &mut rig.encoder).map_err(|it| it.kind())?
            != Flow::Done
        {
            rig.poll();
        }
        let text = rig.text();
        Ok(text.split_once(r#""params":"#).unwrap().1.strip_suffix("}\n").unwrap().to_string())
    });
    assert_eq!(whole, pieces);
    whole
}

#[test]
fn a_meta_of_the_callers_is_merged_and_no_key_is_repeated() {
    for (given, expected) in [
        (r#"{}"#, r#"{"_meta":{"progressToken":2}}"#),
        (r#"{"_meta": {}}"#, r#"{"_meta":{"progressToken":2}}"#),
        (r#"{"_meta": null, "a": 1}"#, r#"{"a":1,"_meta":{"progressToken":2}}"#),
        (r#"{"_meta": {"k": [1]}, "a": 1}"#, r#"{"_meta":{"k":[1],"progressToken":2},"a":1}"#),
        (r#"{"_meta": {"progressToken": {"a": 9}}}"#, r#"{"_meta":{"progressToken":2}}"#),
        (
            r#"{"\u005fmeta": {"progressToken": "a long old token", "k": 1, "progress\u0054oken": 0}}"#,
            r#"{"\u005fmeta":{"k":1,"progressToken":2}}"#,
        ),
        (
            r#"{"a": {"_meta": {"progressToken": 1}}, "_meta": {"b": {"progressToken": 1}}}"#,
            r#"{"a":{"_meta":{"progressToken":1}},"_meta":{"b":{"progressToken":1},"progressToken":2}}"#,
        ),
    ] {
        assert_eq!(written(&Raw(given)).as_deref(), Ok(expected));
    }
}

#[test]
fn parameters_written_call_by_call_merge_in_the_same_way() {
    let params = from_fn(|json| {
        json.begin_object().key("_meta").begin_object().key("progressToken").begin_object();
        json.member("progressToken", 1).end().member("k", "v").end().member("list", [1]).end();
    });
    assert_eq!(written(&params).unwrap(), r#"{"_meta":{"k":"v","progressToken":2},"list":[1]}"#);
}

#[test]
fn parameters_that_cannot_be_merged_are_an_error() {
    for given in ["[]", "3", r#"{"_meta": []}"#, r#"{"_meta": "x", "a": 1}"#] {
        assert_eq!(written(&Raw(given)), Err(ErrorKind::WrongType), "{given}");
    }
    assert_eq!(written(&Raw(r#"{"_meta": {}, "_meta": {}}"#)), Err(ErrorKind::InvalidValue));
    let refusal = Rig::ready(LEGACY).call(ClientRequest::tool("echo", &"text")).unwrap_err();
    assert_eq!(refusal.member(), Some("arguments"));
}

#[test]
fn a_stateless_request_describes_the_client_whatever_the_caller_wrote() {
    let mut rig = Rig::ready(STATELESS);
    let given = Raw(r#"{"_meta": {"io.modelcontextprotocol/protocolVersion": "old", "k": 1}}"#);
    rig.call(ClientRequest::new("x").params(&given)).unwrap();
    let expected = concat!(
        r#"{"jsonrpc":"2.0","id":2,"method":"x","params":{"_meta":{"k":1,"#,
        r#""io.modelcontextprotocol/protocolVersion":"2026-07-28","#,
        r#""io.modelcontextprotocol/clientInfo":{"name":"test","version":"1"},"#,
        r#""io.modelcontextprotocol/clientCapabilities":{}}}}"#,
        "\n"
    );
    assert_eq!(rig.text(), expected);
}
