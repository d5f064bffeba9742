//! Messages and ids that outlive their line, and changing one member of a message.

use std::collections::HashSet;

use mcpline::ErrorKind;
use mcpline::frame::{Decoder, encode_into};
use mcpline::json::{Raw, Value, Writer};
use mcpline::rpc::{Message, Outgoing, OwnedFault, OwnedId, OwnedMessage};
use serde_json::json;

fn owned(text: &str) -> OwnedMessage {
    Message::parse(text).unwrap().into()
}

fn id(json: &str) -> OwnedId {
    Value::parse(json).unwrap().read().unwrap()
}

/// All that the accessors of a message give.
fn parts(message: Message<'_>) -> String {
    let rest = match message {
        Message::Request(it) => format!("request {:?}", it.params()),
        Message::Notification(it) => format!("notification {:?}", it.params()),
        Message::Response(it) => format!("response {}", it.result()),
        Message::Error(it) => format!("error {} {:?} {:?}", it.code(), it.message(), it.data()),
        Message::Batch(it) => format!("batch of {}", it.messages().count()),
    };
    format!("{:?} {:?} {rest}", message.id(), message.method())
}

#[test]
fn a_copy_of_every_kind_of_message_reads_as_the_original() {
    for line in [
        r#"{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"é"}}"#,
        r#"{"method":"p\u0069ng","params":[],"id":"a\n","jsonrpc":"2.0"}"#,
        r#" {"jsonrpc":"2.0","method":"notifications/initialized"} "#,
        r#"{"jsonrpc":"2.0","id":1.0,"result":null}"#,
        r#"{"jsonrpc":"2.0","id":null,"error":{"code":-5,"message":"no","data":[1]}}"#,
        r#"[{"jsonrpc":"2.0","method":"a"},7]"#,
    ] {
        let (mut buffer, input) = ([0; 512], format!("{line}\n"));
        let mut decoder = Decoder::new(&mut buffer);
        let original = decoder.decode(&mut input.as_bytes()).unwrap().unwrap();
        let copy = OwnedMessage::from(original);
        let copy = std::thread::spawn(move || copy).join().unwrap();
        assert_eq!(parts(copy.get()), parts(original));
        assert_eq!(copy.as_json(), line.trim());
    }
}

#[test]
fn a_copy_is_written_and_printed_as_its_original_is() {
    let line = r#"{"jsonrpc":"2.0","id":"a","method":"ping","x":1.0}"#;
    let (view, copy) = (Message::parse(line).unwrap(), owned(line));
    assert_eq!((Writer::to_string(&copy).unwrap(), copy.to_string()), (line.into(), line.into()));
    assert_eq!(format!("{copy:?}"), format!("{view:?}"));
    assert_eq!(format!("{0} {0:?}", id(r#""a""#)), r#""a" "a""#);

    let fault = Message::parse(r#"{"id":1,"method":7}"#).unwrap_err();
    let copy = OwnedFault::from(fault);
    assert_eq!(format!("{copy} {copy:?}"), format!("{fault} {fault:?}"));
}

#[test]
fn a_message_printed_over_several_lines_is_kept_on_one() {
    let message = owned("{\r\n\"jsonrpc\": \"2.0\",\n\"id\": 3,\n\"result\": {\n}}");
    assert_eq!(String::from(message.clone()), r#"{  "jsonrpc": "2.0", "id": 3, "result": { }}"#);
    assert_eq!(message.get().id().unwrap().as_counter(), Some(3));
}

#[test]
fn only_a_message_can_be_made_into_one() {
    let ping = OwnedMessage::new(&Outgoing::request(&"a", "ping")).unwrap();
    assert_eq!(ping.get().method().unwrap(), "ping");
    assert_eq!(OwnedMessage::new(&[1, 2]).unwrap_err().kind(), ErrorKind::InvalidValue);
}

#[test]
fn ids_are_keys_by_value_and_keep_their_spelling() {
    let spellings = ["1", "1.0", "10e-1", r#""1""#, r#""\u0031""#, "18446744073709551615", "-1"];
    let ids: HashSet<_> = spellings.map(id).into();
    assert_eq!(ids.len(), 4);
    assert!(ids.contains(&1.into()) && ids.contains(&u64::MAX.into()));
    assert_eq!(Writer::to_string(&id("1.0")).unwrap(), "1.0");
}

#[test]
fn setting_a_member_leaves_the_rest_byte_for_byte() {
    let head = r#"{"jsonrpc":"2.0", "id":1,"method":"m""#;
    for (before, after) in [
        (
            r#","params":{"a": 1.50,"name" : "old","z":"\u00e9"}}"#,
            r#","params":{"a": 1.50,"name" : "new","z":"\u00e9"}}"#,
        ),
        (r#","params":{"n\u0061me":[1]}}"#, r#","params":{"n\u0061me":"new"}}"#),
        (r#","params":{"a":{"name":0}}}"#, r#","params":{"a":{"name":0},"name":"new"}}"#),
        (r#","params":{ }}"#, r#","params":{ "name":"new"}}"#),
        (r#","params":null}"#, r#","params":{"name":"new"}}"#),
        (r#","params":[]}"#, r#","params":{"name":"new"}}"#),
        ("}", r#","params":{"name":"new"}}"#),
        (r#","params":{"name":1,"name":2, "a":0,"name":3}}"#, r#","params":{"a":0,"name":"new"}}"#),
    ] {
        let mut message = owned(&format!("{head}{before}"));
        message.set(&["params", "name"], &"new").unwrap();
        assert_eq!(message.as_json(), format!("{head}{after}"));
        assert_eq!(parts(message.get()), parts(Message::parse(message.as_json()).unwrap()));
    }
}

#[test]
fn an_edit_that_cannot_be_made_changes_nothing() {
    let line = r#"{"jsonrpc":"2.0","id":1,"method":"m","params":{"a":5}}"#;
    let deep = format!("{}{}", "[".repeat(127), "]".repeat(127));
    for (path, value, kind) in [
        (&["params", "a", "b"][..], "1", ErrorKind::WrongType),
        (&["method"], "1", ErrorKind::InvalidValue),
        (&["id"], "{}", ErrorKind::InvalidValue),
        (&["result"], "{}", ErrorKind::InvalidValue),
        (&["params", "a"], "{", ErrorKind::InvalidJson),
        (&["params", "a"], &deep, ErrorKind::InvalidJson),
        (&[], "1", ErrorKind::Misuse),
    ] {
        let mut message = owned(line);
        assert_eq!(message.set(path, &Raw(value)).unwrap_err().kind(), kind, "{path:?}");
        assert_eq!(message.as_json(), line);
    }
    let mut batch = owned(&format!("[{line}]"));
    assert_eq!(batch.set_id(&2).unwrap_err().kind(), ErrorKind::WrongType);
}

#[test]
fn random_edits_agree_with_serde_json() {
    fn object(random: &mut fastrand::Rng, depth: u8) -> String {
        let members = (0..random.u8(..5)).map(|_| {
            let value = match random.u8(..4) {
                0 => "null".into(),
                1 => r#" "},\"" "#.into(),
                _ if depth < 3 => object(random, depth + 1),
                _ => "[{}]".into(),
            };
            format!(r#" "{}" :{value}"#, random.choice(["a", "b", r"\u0061"]).unwrap())
        });
        format!("{{{} }}", members.collect::<Vec<_>>().join(","))
    }
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..3000 {
        let line = format!(r#"{{"jsonrpc":"2.0","id":1,"result":{}}}"#, object(&mut random, 0));
        let mut path = vec!["result"];
        path.extend((0..random.u8(..4)).map(|_| random.choice(["a", "b"]).unwrap()));
        let mut expected: serde_json::Value = serde_json::from_str(&line).unwrap();
        let place = path.iter().try_fold(&mut expected, |holder, key| {
            (holder.is_object() || holder.is_null()).then(|| &mut holder[key])
        });
        let is_possible = place.map(|place| *place = json!(7)).is_some();
        let mut message = owned(&line);
        assert_eq!(message.set(&path, &7).is_ok(), is_possible, "{line} {path:?}");
        let edited: serde_json::Value = serde_json::from_str(message.as_json()).unwrap();
        assert_eq!(edited, expected, "{line} {path:?}");
    }
}

#[test]
fn a_line_of_any_length_is_added_to_a_vector_or_not_at_all() {
    for length in [0, 985, 986, 987, 988, 989, 990, 100_000] {
        let (text, mut output) = ("x".repeat(length), b"before\n".to_vec());
        encode_into(&Outgoing::result(&1, &text), &mut output).unwrap();
        let expected = format!("before\n{{\"jsonrpc\":\"2.0\",\"id\":1,\"result\":\"{text}\"}}\n");
        assert_eq!(output, expected.as_bytes());
        assert!(encode_into(&Outgoing::result(&1, &f64::NAN), &mut output).is_err());
        assert_eq!(output, expected.as_bytes());
    }
}
