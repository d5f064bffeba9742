//! What makes valid JSON a message.

use mcpline::ErrorKind;
use mcpline::json::{Str, Value};
use mcpline::rpc::FaultKind::{self, Ambiguous, ErrorMember, Method, RepeatedMember, Version};
use mcpline::rpc::{Id, Message, Shape};

use crate::support::{Item, PING, decode_line, ping, request};

fn versioned(members: &str) -> Item {
    decode_line(format!(r#"{{"jsonrpc":"2.0",{members}}}"#))
}

fn id(json: &str) -> Id<'_> {
    Value::parse(json).unwrap().read().unwrap()
}

#[test]
fn members_come_in_any_order_and_spelling_among_unknown_ones() {
    for line in [
        r#"{"method":"ping","jsonrpc":"2.0","id":1}"#,
        r#" { "id" : 1 , "method" : "ping" , "jsonrpc" : "2.0" } "#,
        r#"{"x":{"id":2,"method":"no"},"id":1,"":[],"ids":3,"method":"ping","jsonrpc":"2.0"}"#,
        r#"{"\u0069d":1,"me\u0074hod":"p\u0069ng","jsonrpc":"2\u002e0","ID":2,"id\u0000":3}"#,
        r#"{"x":1,"x":2,"\ud800":0,"id":1,"method":"ping","jsonrpc":"2.0"}"#,
    ] {
        assert_eq!(decode_line(line), ping(), "{line}");
    }
}

#[test]
fn ids_are_kept_byte_for_byte() {
    let long = format!("\"{}\"", "i".repeat(64));
    for id in ["0", "\"\"", "-1", "1.0", "1e2", "9007199254740993123456", "\"\\u0041\"", &long] {
        assert_eq!(versioned(&format!(r#""id":{id},"method":"m""#)), request(id, "m", "{}"));
    }
}

#[test]
fn an_id_of_another_type_is_unusable() {
    for id in ["null", "1.5", "1e-1", "true", "[1]", "{}"] {
        let item = versioned(&format!(r#""id":{id},"method":"m""#));
        assert_eq!(item.verdict(), (FaultKind::Id, Shape::Request, None), "{id}");
        assert_eq!(item.bad().offset, 22);
    }
}

#[test]
fn ids_compare_by_value_and_a_counter_may_come_back_as_a_string() {
    assert_eq!(id("1"), id("1.0"));
    assert_eq!(id("\"a\""), id("\"\\u0061\""));
    assert_ne!(id("1"), id("\"1\""));
    assert_ne!(id("18446744073709551616"), id("18446744073709551617"));
    for json in ["1", "1.0", "10e-1", "\"1\""] {
        assert_eq!(id(json).as_counter(), Some(1), "{json}");
    }
    for json in ["-1", "\"01\"", "\"1.0\"", "\"\"", "\"x\"", "\"99999999999999999999\""] {
        assert_eq!(id(json).as_counter(), None, "{json}");
    }
}

#[test]
fn a_bad_envelope_keeps_its_id_and_points_at_the_member() {
    for (line, kind, culprit) in [
        (r#"{"id":5,"method":"m"}"#, Version, "{"),
        (r#"{"id":5,"method":"m","jsonrpc":"1.0"}"#, Version, "\"1.0"),
        (r#"{"id":5,"method":"m","jsonrpc":2.0}"#, Version, "2.0"),
        (r#"{"id":5,"method":7,"jsonrpc":"2.0"}"#, Method, "7"),
        (r#"{"id":5,"method":null,"jsonrpc":"2.0"}"#, Method, "null"),
        (r#"{"id":5,"method":"m","params":[1],"jsonrpc":"2.0"}"#, FaultKind::Params, "[1"),
        (r#"{"id":5,"method":"m","params":"{}","jsonrpc":"2.0"}"#, FaultKind::Params, "\"{}"),
        (r#"{"id":5,"method":"m","result":7,"jsonrpc":"2.0"}"#, Ambiguous, "7"),
        (r#"{"id":5,"method":"m","m\u0065thod":"x","jsonrpc":"2.0"}"#, RepeatedMember, "\"x"),
        (r#"{"id":4,"method":"m","id":5,"jsonrpc":"2.0"}"#, RepeatedMember, "5"),
        (
            r#"{"jsonrpc":"2.0","jsonrpc":"2.0","id":5,"method":"m"}"#,
            RepeatedMember,
            r#""2.0","id"#,
        ),
    ] {
        let item = decode_line(line);
        assert_eq!(item.verdict(), (kind, Shape::Request, Some("5")), "{line}");
        assert_eq!(Some(item.bad().offset), line.find(culprit), "{line}");
        assert!(item.bad().wording.ends_with(kind.reason()));
    }
}

#[test]
fn absent_null_and_empty_params_read_as_empty() {
    for params in ["null", "[]", "[ ]", "{}"] {
        assert_eq!(versioned(&format!(r#""id":1,"method":"ping","params":{params}"#)), ping());
    }
}

#[test]
fn a_null_beside_a_result_or_an_error_is_absent() {
    let response = |result: &str| Item::Response { id: "1".into(), result: result.into() };
    assert_eq!(versioned(r#""id":1,"result":{},"error":null"#), response("{}"));
    assert_eq!(versioned(r#""id":1,"result":null"#), response("null"));
    let error = Item::Error { id: None, code: -1, error: r#"{"code":-1}"#.into() };
    assert_eq!(versioned(r#""id":null,"result":null,"error":{"code":-1}"#), error);
    assert_eq!(versioned(r#""error":{"code":-1}"#), error);
}

#[test]
fn an_error_response_shows_its_parts() {
    let line = r#"{"jsonrpc":"2.0","id":2,"error":{"data":[1],"message":"no","code":-32601}}"#;
    let Ok(Message::Error(error)) = Message::parse(line) else { panic!() };
    assert_eq!((error.code(), error.message().unwrap()), (-32601, Str::new("no")));
    assert_eq!((error.id(), error.data().unwrap().as_json()), (Some(id("2")), "[1]"));
}

#[test]
fn malformed_notifications_and_responses_are_never_shaped_like_requests() {
    for (members, verdict) in [
        (r#""method":1"#, (Method, Shape::Other, None)),
        (r#""method":"m","params":1"#, (FaultKind::Params, Shape::Other, None)),
        (r#""id":1"#, (Ambiguous, Shape::Response, Some("1"))),
        (r#""id":1,"result":1,"error":{"code":1}"#, (Ambiguous, Shape::Response, Some("1"))),
        (r#""id":1,"error":"no""#, (ErrorMember, Shape::Response, Some("1"))),
        (r#""id":1,"error":{"code":1.5}"#, (ErrorMember, Shape::Response, Some("1"))),
        (r#""id":1,"result":1,"result":2"#, (RepeatedMember, Shape::Response, Some("1"))),
        (r#""result":1"#, (FaultKind::Id, Shape::Response, None)),
        (r#""id":null,"result":1"#, (FaultKind::Id, Shape::Response, None)),
    ] {
        assert_eq!(versioned(members).verdict(), verdict, "{members}");
    }
}

#[test]
fn a_batch_judges_each_item_alone() {
    let line = format!(r#"[{PING}, 1, [{PING}], {{"id":2,"method":"m"}}]"#);
    let Item::Batch(items) = decode_line(line) else { panic!() };
    assert_eq!((items.len(), &items[0]), (4, &ping()));
    assert_eq!(items[1].verdict(), (FaultKind::NotAMessage, Shape::Other, None));
    assert_eq!(items[2].verdict(), (FaultKind::NotAMessage, Shape::Other, None));
    assert_eq!(items[3].verdict(), (Version, Shape::Request, Some("2")));
}

#[test]
fn below_the_envelope_the_last_key_wins_and_strings_stay_strings() {
    let line =
        r#"{"jsonrpc":"2.0","method":"m","params":{"a":1,"\u0061":2,"b":"{}","c":"\udc00"}}"#;
    let Ok(Message::Notification(message)) = Message::parse(line) else { panic!() };
    let params = message.params();
    assert_eq!(params.required::<u8>("a"), Ok(2));
    let error = params.required::<mcpline::json::Object>("b").unwrap_err();
    assert_eq!((error.kind(), error.member()), (ErrorKind::WrongType, Some("b")));
    assert_eq!(params.required::<Str>("c").unwrap().to_string(), "\u{fffd}");
}
