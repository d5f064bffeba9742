//! `String` and `Vec`, as a tool's arguments and in what a client reads.

use std::{io, thread};

use mcpline::ErrorKind;
use mcpline::io::{Client, Link, serve};
use mcpline::json::{Raw, Value, Writer};
use mcpline::mcp::Method;
use mcpline::server::{Server, Service, Tool, tool};
use mcpline::session::ClientConfig;

const JOIN: Tool = tool!("join", "Joins words", |_, call, words: Vec<String>, glue: String| {
    call.text(&words.join(&glue))
});
const SERVICE: Service = Service::new("joiner", "1.0").tools(&[JOIN]);

fn connect() -> Client<Link> {
    let ((input, to_server), (from_server, output)) = (io::pipe().unwrap(), io::pipe().unwrap());
    thread::spawn(|| {
        serve(&mut Server::new(&SERVICE, (), &mut [0; 1024], &mut [0; 1024]), input, output)
    });
    let config = ClientConfig::new("test", "1.0").probe_timeout_ms(120_000);
    Client::connect(Link::new(from_server, to_server), config).unwrap()
}

#[test]
fn owned_arguments_are_declared_checked_and_unescaped() {
    let (mut client, mut schema) = (connect(), String::new());
    client
        .list(Method::ListTools, |it| schema = it.get("inputSchema").unwrap().to_string())
        .unwrap();
    let schema: serde_json::Value = serde_json::from_str(&schema).unwrap();
    assert_eq!(schema["properties"]["words"]["items"]["type"], "string");
    assert_eq!(schema["required"], serde_json::json!(["words", "glue"]));

    let mut join = |arguments| {
        let result = client.call_tool("join", &Raw(arguments)).unwrap();
        let block = result.content().unwrap().next().unwrap().unwrap();
        let mcpline::mcp::ContentBlock::Text(block) = block else { panic!("{block:?}") };
        (result.is_error().unwrap(), block.text().unwrap().to_string())
    };
    assert_eq!(join(r#"{"words": ["a", "\ud83c\udf75"], "glue": "\n"}"#), (None, "a\n🍵".into()));
    let (is_error, text) = join(r#"{"words": ["a", 1], "glue": ""}"#);
    assert!(is_error == Some(true) && text.contains("`words`"), "{text}");
}

#[test]
fn owned_values_are_read_whole_or_not_at_all() {
    let read = |json| Value::parse(json).unwrap().read::<Vec<String>>();
    let words = read(r#"["caf\u00e9", ""]"#).unwrap();
    assert_eq!(Writer::to_slice(&words, &mut [0; 16]), Ok(r#"["café",""]"#));
    assert_eq!(read(r#"["a", null]"#).unwrap_err().kind(), ErrorKind::WrongType);
    assert_eq!(read(r#"["\ud83c"]"#).unwrap_err().kind(), ErrorKind::InvalidValue);
}
