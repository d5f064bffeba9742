//! Server-sent events against the standard's own algorithm, and text in headers.

use mcpline::frame::{EventDecoder, EventEncoder};
use mcpline::json::{Object, Value};
use mcpline::mcp::Revision;
use mcpline::rpc::{FaultKind, Message};
use mcpline::{ErrorKind, http};

use crate::support::{Item, chunkings, decode_chunks};

const LIMIT: usize = 256;
const LONGEST_ID: usize = 8;
const SCHEMA: &str = r#"{"type":"object","properties":{
    "text":{"type":"string","x-mcp-header":"Text"},
    "count":{"type":"integer","x-mcp-header":"Count"},
    "job":{"properties":{"on":{"type":"boolean","x-mcp-header":"On"}}}}}"#;

pub fn check(input: &[u8]) {
    let expected = by_the_standard(input);
    chunkings(input).iter().for_each(|chunks| assert_eq!(decode(chunks), expected));
    relay(input);
    for line in super::lines(input).take(8) {
        value(line);
        headers(input, line);
    }
}

#[derive(Debug, Default, PartialEq)]
struct Stream {
    items: Vec<Item>,
    /// `None` if it cannot be sent back.
    id: Option<String>,
    retry: Option<u32>,
}

fn decode(chunks: &[&[u8]]) -> Stream {
    let (mut data, mut ids, mut items) = ([0; LIMIT], [0; 2 * LONGEST_ID], Vec::new());
    let mut decoder = EventDecoder::new(&mut data, &mut ids);
    for mut chunk in chunks.iter().copied() {
        while let Some(item) = decoder.decode(&mut chunk) {
            items.push(Item::of(item));
        }
    }
    assert!(decoder.finish().is_none_or(|fault| fault.kind() == FaultKind::CutOff));
    let id = decoder.last_event_id().ok().map(|id| id.unwrap_or_default().into());
    Stream { items, id, retry: decoder.retry_ms() }
}

/// The intended differences: data lines are joined by a carriage return, and an id that is unsafe
/// in a header is an error, where the standard ignores some and keeps the others.
fn by_the_standard(input: &[u8]) -> Stream {
    let mut stream = Stream { id: Some(String::new()), ..Stream::default() };
    let mut rest = input.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(input);
    let (mut data, mut kind, mut id) = (Vec::<&[u8]>::new(), &b""[..], &b""[..]);
    while let Some(end) = rest.iter().position(|byte| b"\r\n".contains(byte)) {
        let line = &rest[..end];
        rest = rest[end..].strip_prefix(b"\r\n").unwrap_or(&rest[end + 1..]);
        let mut parts = line.splitn(2, |&byte| byte == b':');
        let (name, value) = (parts.next().unwrap(), parts.next().unwrap_or_default());
        let value = value.strip_prefix(b" ").unwrap_or(value);
        match name {
            _ if line.is_empty() => {
                let is_safe = id.len() <= LONGEST_ID && is_printable(id);
                stream.id = is_safe.then(|| String::from_utf8_lossy(id).into());
                if matches!(kind, b"" | b"message") {
                    stream.items.extend(decode_chunks(&[&data.join(&b'\r'), b"\n"], LIMIT, None));
                }
                (data, kind) = (Vec::new(), b"");
            }
            b"data" => data.push(value),
            b"event" => kind = value,
            b"id" => id = value,
            b"retry" if !value.is_empty() && value.iter().all(u8::is_ascii_digit) => {
                stream.retry = Some(str::from_utf8(value).unwrap().parse().unwrap_or(u32::MAX));
            }
            _ => {}
        }
    }
    stream
}

fn is_printable(bytes: &[u8]) -> bool {
    bytes.iter().all(|byte| matches!(byte, b' '..=b'~'))
}

/// Each line becomes one event, whatever it holds.
fn relay(input: &[u8]) {
    let mut rng = super::settings(input);
    let (lines, mut wire) = ([input, b"\n"].concat(), Vec::<u8>::new());
    let mut buffer = vec![0; rng.usize(16..80)];
    let (mut events, mut rest) = (EventEncoder::new(&mut buffer), &lines[..]);
    while !rest.is_empty() || !events.pending().is_empty() {
        match events.relay(Some("7"), rest) {
            Ok(count) => rest = &rest[count..],
            Err(error) => assert_eq!(error.kind(), ErrorKind::Busy),
        }
        let count = rng.usize(..=events.pending().len());
        wire.extend(&events.pending()[..count]);
        events.sent(count);
    }
    let mut expected = Vec::new();
    for line in super::lines(input) {
        let Some(start) = line.iter().position(|&byte| byte != b'\r') else { continue };
        let data = line[start..].iter().map(|&byte| if byte == b'\r' { b'\t' } else { byte });
        expected.extend(b"id: 7\ndata: ".iter().copied().chain(data).chain(*b"\n\n"));
    }
    assert_eq!(wire, expected);
}

fn value(bytes: &[u8]) {
    let (text, mut buffer) = (String::from_utf8_lossy(bytes), vec![0; 4 * bytes.len() + 16]);
    let value = http::encode_value(&*text, &mut buffer).unwrap();
    assert!(is_printable(value.as_bytes()) && value == value.trim(), "{value:?}");
    assert_eq!(http::decode_value(value.as_bytes(), &mut vec![0; value.len()]), Ok(&*text));
    let refusal = http::decode_value(bytes, &mut vec![0; bytes.len()]).err();
    assert!(refusal.is_none_or(|error| error.needed().is_none()));
}

fn headers(input: &[u8], line: &[u8]) {
    let object = |json| Value::parse(json).ok()?.read::<Object>().ok();
    // The line as a schema, as a call, and as a call's arguments.
    let given = object(line).filter(|schema| http::check_schema(*schema).is_ok());
    let schema = given.filter(|it| it.get("properties").is_some()).or(object(SCHEMA.as_bytes()));
    let call =
        br#"{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"a","arguments":"#;
    let call = [call, line, b"}}"].concat();
    let text = String::from_utf8_lossy(input);
    let received: Vec<_> = text.lines().filter_map(|line| line.split_once(':')).collect();
    let received = &received.as_slice();
    _ = (http::check_post(received), http::check_get(received), http::check_origin(received, &[]));
    assert!(http::check_host(received, &[]).is_err() || text.to_lowercase().contains("host:"));
    assert!(http::session_id(received).map_or(true, |id| is_printable(id.as_bytes())));

    for message in [line, &call].into_iter().filter_map(|it| Message::parse(it).ok()) {
        _ = (
            http::route(received, &message),
            http::check_params(received, &message, schema.unwrap()),
        );
        let mut sent: Vec<(String, String)> = Vec::new();
        let mut emit = |name: &str, value: &str| sent.push((name.into(), value.into()));
        let (revision, mut buffer) = (Some(Revision::V2026_07_28), vec![0; 2 * line.len() + 64]);
        let outcome = http::request_headers(&message, revision, schema, &mut buffer, &mut emit);
        for (name, value) in &sent {
            assert!(name.bytes().all(|byte| byte.is_ascii_graphic() && byte != b':'), "{name:?}");
            assert!(is_printable(value.as_bytes()), "{value:?}");
        }
        if outcome.is_ok()
            && message.id().is_some()
            && message.method().is_some_and(|it| it == "tools/call")
        {
            assert_eq!(http::check_params(&sent.as_slice(), &message, schema.unwrap()), Ok(()));
        }
    }
}
