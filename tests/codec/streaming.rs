//! Writes messages whole, and streams them over a link that takes what it likes.

use fastrand::Rng;
use mcpline::frame::{Encoder, Flow, Pull};
use mcpline::json::{self, Raw, Streamed, ToJson};
use mcpline::rpc::Outgoing;
use mcpline::{Error, ErrorKind};

use crate::support::{PING, decode, ping};

pub fn encode(message: &dyn ToJson) -> Result<String, ErrorKind> {
    let mut buffer = vec![0xFF; 1 << 17];
    let mut encoder = Encoder::new(&mut buffer);
    encoder.write(message).map_err(|error| error.kind())?;
    Ok(String::from_utf8(encoder.pending().to_vec()).unwrap())
}

/// A result with awkward fixed parts on both sides of `content`.
pub fn around(content: impl ToJson) -> impl ToJson {
    json::from_fn(move |json| {
        let result = json::from_fn(|json| {
            json.begin_array().value("é😀\n\u{2028}案内板").value(&content).value("😀\0😀").end();
        });
        json.value(Outgoing::result(&7, &result));
    })
}

#[derive(Clone, Copy, PartialEq)]
pub enum Mishap {
    None,
    SourceFailsAt(usize),
    AbandonedAtPump(usize),
}

/// Streams `content` and then a ping over a link that takes any part of a write, or none. Returns
/// the wire, and whether the stream was completed.
pub fn stream(rng: &mut Rng, form: Streamed, content: &[u8], mishap: Mishap) -> (String, bool) {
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
pub fn assert_abandoned(wire: &str) {
    match &decode(wire)[..] {
        [next] => assert_eq!(next, &ping()),
        [broken, next] => assert!(broken.is_invalid_json() && next == &ping(), "{wire}"),
        _ => panic!("{wire}"),
    }
}
