//! Whole messages and streams, through short buffers and slow links.

use fastrand::Rng;
use mcpline::ErrorKind;
use mcpline::frame::{Encoder, Flow, Pull};
use mcpline::json::{self, Base64, Raw, Streamed, ToJson};
use mcpline::rpc::Outgoing;

use crate::generate;
use crate::streaming::{Mishap, around, assert_abandoned, encode, stream};
use crate::support::{Item, PING, decode, request};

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
    struct NoId;
    impl mcpline::rpc::ToId for NoId {}
    impl ToJson for NoId {
        fn to_json(&self, json: &mut json::Writer<'_>) {
            json.value(true);
        }
    }
    let (nothing, two) = (json::from_fn(|_| ()), json::from_fn(|json| _ = json.null().null()));
    assert_eq!(encode(&Outgoing::request(&NoId, "m")), Err(ErrorKind::WrongType));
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
