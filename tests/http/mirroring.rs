use mcpline::http;
use mcpline::json::{Object, Value};
use mcpline::mcp::Revision;
use mcpline::rpc::Message;

const SCHEMA: &str = r#"{"type":"object","properties":{
    "region": {"type":"string", "x-mcp-header" : "Region"},
    "x-mcp-header": {"type":"object","default":{"x-mcp-header":1}},
    "job": {"properties":{
        "rank": {"x-mcp-header":"Rank","type":["integer","null"]},
        "dry": {"x-mcp-\u0068eader":"Dry","type":"boolean"}}}}}"#;

fn object(text: &str) -> Object<'_> {
    Value::parse(text).unwrap().read().unwrap()
}

fn call(arguments: &str) -> String {
    let params = format!(r#"{{"name":"run","arguments":{arguments}}}"#);
    format!(r#"{{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{params}}}"#)
}

fn headers(body: &str, revision: Revision) -> mcpline::Result<Vec<(String, String)>> {
    let (message, mut headers) = (Message::parse(body).unwrap(), Vec::new());
    let mut emit = |name: &str, value: &str| headers.push((name.into(), value.into()));
    http::request_headers(&message, Some(revision), Some(object(SCHEMA)), &mut [0; 99], &mut emit)?;
    Ok(headers.split_off(2))
}

#[test]
fn unsafe_text_travels_in_base64() {
    for (text, value) in [
        ("", ""),
        ("us west", "us west"),
        ("=?base64?open", "=?base64?open"),
        ("Hello, 世界", "=?base64?SGVsbG8sIOS4lueVjA==?="),
        (" padded ", "=?base64?IHBhZGRlZCA=?="),
        ("a\r\nb", "=?base64?YQ0KYg==?="),
        ("=?base64?literal?=", "=?base64?PT9iYXNlNjQ/bGl0ZXJhbD89?="),
    ] {
        assert_eq!(http::encode_value(text, &mut [0; 64]), Ok(value));
        assert_eq!(http::decode_value(value.as_bytes(), &mut [0; 64]), Ok(text));
    }
    assert_eq!(http::encode_value("é", &mut [0; 4]).unwrap_err().needed(), Some(15));
    for value in ["=?base64?YQ?=", "=?base64?Y!==?=", "=?base64?/w==?=", "é", "a\0"] {
        assert!(http::decode_value(value.as_bytes(), &mut [0; 64]).is_err(), "{value}");
    }
}

#[test]
fn a_stateless_call_mirrors_its_annotated_arguments() {
    let body = call(r#"{"region":"x","job":{"dry":false,"rank":4.2e1},"region":"a\nb"}"#);
    let found = headers(&body, Revision::V2026_07_28).unwrap();
    let lines: Vec<_> = found.iter().map(|(name, value)| format!("{name}: {value}")).collect();
    let expected = [
        "mcp-protocol-version: 2026-07-28",
        "mcp-method: tools/call",
        "mcp-name: run",
        "mcp-param-Region: =?base64?YQpi?=",
        "mcp-param-Rank: 42",
        "mcp-param-Dry: false",
    ];
    assert_eq!(lines, expected);
    let message = Message::parse(&body).unwrap();
    assert_eq!(http::check_params(&found.as_slice(), &message, object(SCHEMA)), Ok(()));
    assert_eq!(headers(&body, Revision::V2025_11_25).unwrap().len(), 1);
    assert_eq!(headers(&call(r#"{"job":{"rank":null}}"#), Revision::V2026_07_28).unwrap().len(), 3);
}

#[test]
fn what_no_header_can_carry_is_an_error() {
    for body in [
        call(r#"{"job":{"rank":9007199254740992}}"#),
        call(r#"{"region":"\ud800"}"#),
        call("{}").replace("tools/call", r"a\r\nHost: b"),
    ] {
        assert!(headers(&body, Revision::V2026_07_28).is_err(), "{body}");
    }
}

#[test]
fn a_server_holds_each_param_header_against_its_argument() {
    let check = |headers: &[(&str, &str)], arguments| {
        let body = call(arguments);
        http::check_params(&headers, &Message::parse(&body).unwrap(), object(SCHEMA)).is_ok()
    };
    let rank = r#"{"job":{"rank":42}}"#;
    assert!(check(&[("MCP-PARAM-RANK", "42.0"), ("Mcp-Param-Other", "x")], rank));
    assert!(!check(&[("Mcp-Param-Rank", "43")], rank));
    assert!(!check(&[], rank));
    assert!(!check(&[("Mcp-Param-Rank", "42")], "{}"));
    assert!(!check(&[("Mcp-Param-Region", "ab")], r#"{"region":"a"}"#));
    assert!(!check(&[("Mcp-Param-Region", "a")], r#"{"region":"ab"}"#));
}

#[test]
fn a_misplaced_or_malformed_annotation_spoils_its_schema() {
    assert_eq!(http::check_schema(object(SCHEMA)), Ok(()));
    let good = r#"{"type":"string","x-mcp-header":"A"}"#;
    let property = |schema: &str| format!(r#"{{"properties":{{"p":{schema}}}}}"#);
    let many: Vec<_> =
        (0..65).map(|n| format!(r#""p{n}":{}"#, good.replace('A', &n.to_string()))).collect();
    for schema in [
        good.into(),
        property(&good.replace(r#""A""#, r#""""#)),
        property(&good.replace(r#""A""#, "1")),
        property(&good.replace('A', r"A\r\nB")),
        property(&good.replace('A', "A:")),
        property(&good.replace("string", "number")),
        property(&format!(r#"{{"items":{good}}}"#)),
        format!(r#"{{"oneOf":[{}]}}"#, property(good)),
        format!(r#"{{"$defs":{{"default":{}}}}}"#, property(good)),
        format!(r#"{{"properties":{{"a":{good},"b":{}}}}}"#, good.replace('A', "a")),
        format!(r#"{{"properties":{{{}}}}}"#, many.join(",")),
    ] {
        let error = http::check_schema(object(&schema)).expect_err(&schema);
        assert_eq!(error.member(), Some("x-mcp-header"));
    }
}
