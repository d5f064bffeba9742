//! Whole messages and streams, through short buffers and slow links.

use fastrand::Rng;
use mcpline::frame::{Encoder, Flow, Pull};
use mcpline::json::{self, Base64, Raw, Streamed, ToJson};
use mcpline::rpc::Outgoing;
use mcpline::{Error, ErrorKind};

use crate::generate;
use crate::support::{Item, PING, decode, ping, request};

fn encode(message: &dyn ToJson) -> Result<String, ErrorKind> {
    let mut buffer = vec![0xFF; 1 << 14];
    let mut encoder = Encoder::new(&mut buffer);
    encoder.write(message).map_err(|error| error.kind())?;
    Ok(String::from_utf8(encoder.pending().to_vec()).unwrap())
}

#[test]
fn every_kind_of_message_decodes_as_it_was_written() {
    for seed in 0..200 {
        let mut rng = Rng::with_seed(seed);
        let (object, method) = (generate::object(&mut rng, 2), generate::text(&mut rng, 20));
        let (raw, params) = (Raw(&object), encode(&Raw(&object)).unwrap().trim_end().to_string());
        let lines = [
            Outgoing::request(&seed, &*method).with(&raw),
            Outgoing::notification(&*method),
            Outgoing::result(&"a", &raw),
            Outgoing::error(None, -32700, "no").with(&raw),
        ];
        let error = format!(r#"{{"code":-32700,"message":"no","data":{params}}}"#);
        let expected = [
            request(&seed.to_string(), &method, &params),
            Item::Notification { method: method.clone(), params: "{}".into() },
            Item::Response { id: "\"a\"".into(), result: params },
            Item::Error { id: None, code: -32700, error },
        ];
        assert_eq!(decode(lines.map(|line| encode(&line).unwrap()).concat()), expected);
    }
}

#[test]
fn a_message_that_would_be_invalid_is_refused() {
    let (nothing, two) = (json::from_fn(|_| ()), json::from_fn(|json| _ = json.null().null()));
    assert_eq!(encode(&Outgoing::request(&true, "m")), Err(ErrorKind::WrongType));
    assert_eq!(encode(&Outgoing::request(&1, "m").with(&[1])), Err(ErrorKind::WrongType));
    assert_eq!(encode(&Outgoing::result(&1, &nothing)), Err(ErrorKind::Misuse));
    assert_eq!(encode(&Outgoing::result(&1, &two)), Err(ErrorKind::Misuse));
    assert_eq!(encode(&Outgoing::result(&1, &Streamed::Text)), Err(ErrorKind::Misuse));
}

#[test]
fn a_write_is_all_or_nothing_and_tells_busy_from_overflow() {
    let (message, line) = (Outgoing::request(&1, "ping"), format!("{PING}\n"));
    let error = Encoder::new(&mut [0; 40]).write(&message).unwrap_err();
    assert_eq!(error.needed(), Some(41));

    let mut buffer = [0; 41];
    let mut encoder = Encoder::new(&mut buffer);
    encoder.write(&message).unwrap();
    assert_eq!(encoder.write(&message).unwrap_err().kind(), ErrorKind::Busy);
    encoder.sent(10);
    assert_eq!(encoder.pending(), &line.as_bytes()[10..]);
    encoder.sent(usize::MAX);
    encoder.write(&message).unwrap();
    assert_eq!(encoder.pending(), line.as_bytes());
}

/// A result with awkward fixed parts on both sides of `content`.
fn around(content: impl ToJson) -> impl ToJson {
    json::from_fn(move |json| {
        let result = json::from_fn(|json| {
            json.begin_array().value("é😀\n\u{2028}案内板").value(&content).value("😀\0😀").end();
        });
        json.value(Outgoing::result(&7, &result));
    })
}

#[derive(Clone, Copy, PartialEq)]
enum Mishap {
    None,
    SourceFailsAt(usize),
    AbandonedAtPump(usize),
}

/// Streams `content` and then a ping over a link that takes any part of a write, or none. Returns
/// the wire, and whether the stream was completed.
fn stream(rng: &mut Rng, form: Streamed, content: &[u8], mishap: Mishap) -> (String, bool) {
    let (mut source_rng, mut given) = (rng.fork(), 0);
    let mut source = |buffer: &mut [u8]| {
        assert!(!buffer.is_empty());
        if matches!(mishap, Mishap::SourceFailsAt(at) if given >= at) {
            return Err(Error::failed("flash"));
        }
        if source_rng.u8(..5) == 0 {
            return Ok(Pull::NotYet);
        }
        let room = source_rng.usize(..=buffer.len());
        let pull = Pull::from_slice(&content[given..], &mut buffer[..room]);
        given += if let Pull::Bytes(count) = pull { count } else { 0 };
        Ok(pull)
    };
    let (mut buffer, mut wire) = (vec![0xFF; rng.usize(16..=64)], Vec::new());
    let mut encoder = Encoder::new(&mut buffer);
    let mut send = |encoder: &mut Encoder<'_>| {
        let count = rng.usize(..=encoder.pending().len());
        wire.extend(&encoder.pending()[..count]);
        encoder.sent(count);
    };
    let message = around(form);
    let mut stream = encoder.stream(&message, &mut source).unwrap();
    let mut pumps = 0;
    let is_done = loop {
        assert_eq!(encoder.write(&1).unwrap_err().kind(), ErrorKind::Busy);
        if mishap == Mishap::AbandonedAtPump(pumps) {
            encoder.abandon();
            break false;
        }
        match stream.pump(&mut encoder) {
            Ok(Flow::Done) => break true,
            Ok(_) => send(&mut encoder),
            Err(_) => break false,
        }
        pumps += 1;
    };
    assert_eq!(stream.pump(&mut encoder).unwrap_err().kind(), ErrorKind::Stale);

    let (next, mut unused) = (Raw(PING), |_: &mut [u8]| Err(Error::failed("not streamed")));
    while !encoder.pending().is_empty() {
        send(&mut encoder);
    }
    let mut stream = encoder.stream(&next, &mut unused).unwrap();
    while stream.pump(&mut encoder).unwrap() != Flow::Done {
        send(&mut encoder);
    }
    wire.extend(encoder.pending());
    (String::from_utf8(wire).expect("the wire is always UTF-8"), is_done)
}

#[track_caller]
fn assert_abandoned(wire: &str) {
    match &decode(wire)[..] {
        [next] => assert_eq!(next, &ping()),
        [broken, next] => assert!(broken.is_invalid_json() && next == &ping(), "{wire}"),
        _ => panic!("{wire}"),
    }
}

#[test]
fn a_stream_gives_the_bytes_of_a_whole_write() {
    for seed in 0..400 {
        let mut rng = Rng::with_seed(seed);
        let text = generate::text(&mut rng, 120);
        let expected = encode(&around(&*text)).unwrap() + PING + "\n";
        assert_eq!(stream(&mut rng, Streamed::Text, text.as_bytes(), Mishap::None).0, expected);

        let blob: Vec<u8> = (0..seed % 100).map(|_| rng.u8(..)).collect();
        let expected = encode(&around(Base64(&blob))).unwrap() + PING + "\n";
        assert_eq!(stream(&mut rng, Streamed::Base64, &blob, Mishap::None).0, expected);
    }
}

#[test]
fn a_stream_that_fails_or_is_abandoned_never_passes_for_a_message() {
    let mut abandoned = 0;
    for seed in 0..1200 {
        let mut rng = Rng::with_seed(seed);
        let text = generate::text(&mut rng, 12);
        let form = if rng.bool() { Streamed::Text } else { Streamed::Base64 };
        let mishap = match rng.u8(..3) {
            0 => Mishap::SourceFailsAt(rng.usize(..=text.len())),
            _ => Mishap::AbandonedAtPump(rng.usize(..40)),
        };
        let (wire, is_done) = stream(&mut rng, form, text.as_bytes(), mishap);
        if is_done {
            assert!(matches!(mishap, Mishap::AbandonedAtPump(_)));
        } else {
            assert_abandoned(&wire);
            abandoned += 1;
        }
    }
    assert!(abandoned > 600, "{abandoned}");
}

#[test]
fn streamed_text_that_is_not_utf8_abandons_the_line() {
    for seed in 0..40 {
        for text in [&b"ab\xff"[..], b"\x80", b"cut \xf0\x9f\x98", b"\xed\xa0\x80 more", b"\xc3("] {
            let (wire, is_done) =
                stream(&mut Rng::with_seed(seed), Streamed::Text, text, Mishap::None);
            assert!(!is_done);
            assert_abandoned(&wire);
        }
    }
}

#[test]
fn a_stream_of_which_nothing_was_sent_is_taken_back() {
    let (mut buffer, mut source) = ([0; 128], |_: &mut [u8]| Ok(Pull::NotYet));
    let mut encoder = Encoder::new(&mut buffer);
    encoder.write(&"before").unwrap();
    let mut stream = encoder.stream(&Streamed::Text, &mut source).unwrap();
    assert_eq!(stream.pump(&mut encoder), Ok(Flow::Waiting));
    encoder.sent(2);
    encoder.abandon();
    assert_eq!(encoder.pending(), b"efore\"\n");
}

#[test]
fn misused_streams_are_errors() {
    let mut overrun = |buffer: &mut [u8]| Ok(Pull::Bytes(buffer.len() + 1));
    let error = Encoder::new(&mut [0; 15]).stream(&1, &mut overrun).unwrap_err();
    assert_eq!(error.needed(), Some(16));
    let mut buffer = [0; 64];
    let mut encoder = Encoder::new(&mut buffer);
    for message in [&Streamed::Text as &dyn ToJson, &[Streamed::Text; 2]] {
        let mut stream = encoder.stream(message, &mut overrun).unwrap();
        assert_eq!(stream.pump(&mut encoder).unwrap_err().kind(), ErrorKind::Misuse);
        assert_eq!(encoder.pending(), b"");
    }
    let mut stream = encoder.stream(&1, &mut overrun).unwrap();
    encoder.clear();
    assert_eq!(stream.pump(&mut encoder).unwrap_err().kind(), ErrorKind::Stale);
}
