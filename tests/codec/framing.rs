//! Lines: what ends them, what is ignored, and what a bad one reports.

use mcpline::frame::Decoder;
use mcpline::json::Syntax;
use mcpline::rpc::FaultKind::{self, ContentLength, CutOff, InvalidJson, MultiLine, Utf16};
use mcpline::rpc::{Message, Shape};

use crate::support::{Item, PING, decode, decode_line, ping};

fn kinds(input: impl AsRef<[u8]>) -> Vec<FaultKind> {
    decode(input).iter().map(|item| item.bad().kind).collect()
}

#[test]
fn crlf_blank_lines_and_a_byte_order_mark_are_accepted() {
    let input = format!("\n\r\n \t\n{PING}\r\n\u{feff}{PING}\n\u{feff}\r\n  {PING} \n\n");
    assert_eq!(decode(input), [ping(), ping(), ping()]);
}

#[test]
fn a_byte_order_mark_counts_only_at_the_start_of_a_line() {
    for line in [format!(" \u{feff}{PING}"), format!("\u{feff}\u{feff}{PING}")] {
        assert_eq!(decode_line(line).bad().kind, InvalidJson(Syntax::ExpectedValue));
    }
}

#[test]
#[cfg(not(feature = "small"))]
fn a_whole_line_is_borrowed_from_its_chunk() {
    let (input, mut buffer) = (format!("\u{feff} {PING}\r\n"), [0; 64]);
    let mut decoder = Decoder::new(&mut buffer);
    let text = decoder.decode(&mut input.as_bytes()).unwrap().unwrap().as_value().as_json();
    assert_eq!((text, text.as_ptr()), (PING, input[4..].as_ptr()));
}

#[test]
fn a_log_line_that_quotes_a_request_does_not_run() {
    for line in [format!("got {PING}"), format!("[info] {PING}"), format!("\0\u{1b}[0m{PING}")] {
        let item = decode_line(&line);
        assert_eq!(item.verdict(), (InvalidJson(Syntax::ExpectedValue), Shape::Other, None));
        assert_eq!((&item.bad().text[..], item.bad().length), (line.as_bytes(), line.len()));
    }
}

#[test]
fn json_that_is_no_message_is_noise() {
    for line in ["1", "null", "\"text\"", "{}", "[]", "[1]", "[[]]", r#"{"level":"info"}"#] {
        assert_eq!(decode_line(line).verdict(), (FaultKind::NotAMessage, Shape::Other, None));
    }
}

#[test]
fn a_line_feed_resets_all_state_wherever_it_falls() {
    let line = r#"{"jsonrpc":"2.0","params":{"a":["é😀\n\ud83d\ude00",-1.5e+3,true,null]}}"#;
    for end in 1..line.len() {
        let item = decode_line(&line.as_bytes()[..end]);
        assert!(item.is_invalid_json());
        assert_eq!(item.bad().offset, end);
    }
}

#[test]
fn other_framings_are_named() {
    assert_eq!(kinds("Content-Length: 40\r\n\r\ncontent-length:2\n"), [ContentLength; 2]);
    for mark in ["", "\u{feff}"] {
        for order in [u16::to_le_bytes, u16::to_be_bytes] {
            let text = format!("{mark}{PING}\r\n{PING}\r\n");
            let bytes: Vec<u8> = text.encode_utf16().flat_map(order).collect();
            assert_eq!(kinds(bytes)[..2], [Utf16; 2]);
        }
    }
    let pretty = serde_json::to_string_pretty(&PING.parse::<serde_json::Value>().unwrap()).unwrap();
    assert_eq!(kinds(pretty + "\n"), [MultiLine; 5]);
    for (kind, word) in
        [(ContentLength, "Content-Length"), (Utf16, "UTF-16"), (MultiLine, "pretty")]
    {
        assert!(kind.reason().contains(word));
    }
}

#[test]
fn invalid_json_reports_its_cause_its_byte_and_the_id_shown() {
    let start = br#"{"jsonrpc":"2.0","id":7,"method":"m","params":{"a":"#;
    let cases: [(&[u8], Syntax, usize); 17] = [
        (b"NaN}}", Syntax::ExpectedValue, 0),
        (b"tru}}", Syntax::ExpectedValue, 3),
        (b"[1,]}}", Syntax::ExpectedValue, 3),
        (b"\x01}}", Syntax::ExpectedValue, 0),
        (b"-Infinity}}", Syntax::InvalidNumber, 1),
        (b"01}}", Syntax::InvalidNumber, 1),
        (b"1.}}", Syntax::InvalidNumber, 2),
        (b"1,}}", Syntax::ExpectedKey, 2),
        (b"1,\"b\" 2}}", Syntax::ExpectedColon, 6),
        (b"[1 2]}}", Syntax::ExpectedComma, 3),
        (b"[1}}}", Syntax::ExpectedComma, 2),
        (b"\"\\x\"}}", Syntax::InvalidEscape, 2),
        (b"\"\\u12zz\"}}", Syntax::InvalidEscape, 5),
        (b"\"\t\"}}", Syntax::ControlCharacter, 1),
        (b"\"\xed\xa0\x80\"}}", Syntax::InvalidUtf8, 2),
        (b"1}}{}", Syntax::TrailingData, 3),
        (b"\"open", Syntax::Unfinished, 5),
    ];
    for (rest, syntax, offset) in cases {
        let item = decode_line([start, rest].concat());
        assert_eq!(item.verdict(), (InvalidJson(syntax), Shape::Request, Some("7")));
        let offset = start.len() + offset;
        let wording = format!("invalid JSON at byte {offset}: {}", syntax.reason());
        assert_eq!((item.bad().offset, &item.bad().wording), (offset, &wording));
    }
}

#[test]
fn a_broken_line_is_only_what_it_had_shown() {
    for (line, shape, id) in [
        (r#"{"jsonrpc":"2.0","id":"a","result":[x"#, Shape::Response, Some("\"a\"")),
        (r#"{"id":3,"error":{x"#, Shape::Response, Some("3")),
        (r#"{"jsonrpc":"2.0","id":3,x"#, Shape::Other, Some("3")),
        (r#"{"method":"m","params":{"id":3,x},"id":4}"#, Shape::Other, None),
        (r#"{"method":"m","id":12"#, Shape::Request, None),
        (r#"{"method":"m","id":12x}"#, Shape::Request, None),
        (r#"{"method":"m","id":"ab"#, Shape::Request, None),
    ] {
        let item = decode_line(line);
        assert!(item.is_invalid_json());
        assert_eq!((item.verdict().1, item.verdict().2), (shape, id), "{line}");
    }
}

#[test]
fn nesting_is_refused_past_128_levels() {
    for (open, close) in [("[", "]"), (r#"{"k":"#, "}")] {
        let start = r#"{"jsonrpc":"2.0","id":1,"result":"#;
        let nested = |depth| format!("{start}{}0{}}}", open.repeat(depth), close.repeat(depth));
        assert!(matches!(decode_line(nested(127)), Item::Response { .. }));
        let item = decode_line(nested(128));
        assert_eq!(item.verdict(), (InvalidJson(Syntax::TooDeep), Shape::Response, Some("1")));
        assert_eq!(item.bad().offset, start.len() + 127 * open.len());
        assert!(item.bad().wording.contains("128"));
    }
}

#[test]
fn the_end_of_input_delivers_a_whole_message_and_reports_a_partial_one() {
    assert_eq!(decode(PING), [ping()]);
    assert_eq!(decode(format!("{PING}\n \r")), [ping()]);
    let items = decode(&PING[..PING.len() - 1]);
    assert_eq!(items[0].verdict(), (CutOff, Shape::Request, Some("1")));
    assert_eq!(items[0].bad().offset, PING.len() - 1);
}

#[test]
fn a_finished_decoder_starts_afresh() {
    let mut buffer = [0; 64];
    let mut decoder = Decoder::new(&mut buffer);
    assert!(decoder.decode(&mut &b"{\"id\":\"cu"[..]).is_none());
    assert!(decoder.finish().unwrap().is_err());
    assert!(decoder.finish().is_none());
    assert!(decoder.decode(&mut PING.as_bytes()).is_none());
    assert_eq!(decoder.finish().map(Item::of), Some(ping()));
}

#[test]
fn a_message_framed_some_other_way_may_span_lines() {
    let body = "{\n  \"jsonrpc\": \"2.0\",\n  \"method\": \"ping\",\n  \"id\": 1\n}\n";
    assert_eq!(Item::of(Message::parse(body)), ping());
    let fault = Message::parse("{\"id\":1,\"method\":\"pi\nng\"}").unwrap_err();
    assert_eq!((fault.kind(), fault.offset()), (InvalidJson(Syntax::ControlCharacter), 20));
    assert_eq!(Message::parse("").unwrap_err().kind(), InvalidJson(Syntax::Unfinished));
}
