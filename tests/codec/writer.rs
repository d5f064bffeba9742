//! The writer gives one valid line, or an error.

use std::cell::Cell;

use fastrand::Rng;
use mcpline::ErrorKind::{InvalidJson, InvalidValue, Misuse};
use mcpline::frame::{Encoder, Pull};
use mcpline::json::{self, Base64, Raw, Str, Streamed, ToJson, Value, Writer};

use crate::generate;

fn write(value: impl ToJson) -> Result<String, mcpline::ErrorKind> {
    Writer::to_slice(&value, &mut [0xFF; 1 << 14]).map(String::from).map_err(|error| error.kind())
}

#[test]
fn text_is_escaped_as_serde_json_does_and_so_are_line_separators() {
    for seed in 0..1500 {
        let text = generate::text(&mut Rng::with_seed(seed), 200);
        let expected: String = text
            .chars()
            .map(|character| match character {
                '\u{8}' | '\u{c}' | '\u{85}' | '\u{2028}' | '\u{2029}' => {
                    format!("\\u{:04x}", u32::from(character))
                }
                _ => {
                    let quoted = serde_json::Value::from(character.to_string()).to_string();
                    quoted[1..quoted.len() - 1].into()
                }
            })
            .collect();
        let expected = format!("\"{expected}\"");
        assert_eq!(write(&*text).unwrap(), expected);
        assert_eq!(Writer::to_slice(&*text, &mut vec![0; expected.len()]), Ok(&*expected));
        let short = Writer::to_slice(&*text, &mut vec![0; seed as usize % expected.len()]).err();
        assert_eq!(short.unwrap().needed(), Some(expected.len()));
    }
}

#[test]
fn raw_json_is_validated_and_loses_its_line_breaks() {
    assert_eq!(
        write(Raw("{\r\n \"a b\": [1, \"\u{2028}\"]\n}")).unwrap(),
        r#"{"a b":[1,"\u2028"]}"#
    );
    for invalid in ["", "1 2", "{", "\"\n\"", "NaN", "\u{1}", "1}"] {
        assert_eq!(write(Raw(invalid)), Err(InvalidJson), "{invalid}");
    }
    for seed in 0..400 {
        let json = generate::json(&mut Rng::with_seed(seed), 3);
        let written = write(Raw(&json)).unwrap();
        assert!(!written.contains(['\n', '\r', '\t', '\u{85}', '\u{2028}', '\u{2029}']));
        assert_eq!(
            written.parse::<serde_json::Value>().unwrap(),
            json.parse::<serde_json::Value>().unwrap()
        );
    }
}

#[test]
fn a_received_string_is_written_as_it_came() {
    let json = r#""\ud800\/\u0041""#;
    assert_eq!(write(Value::parse(json).unwrap().read::<Str>().unwrap()).unwrap(), json);
}

#[test]
fn numbers_read_back_exactly_and_must_be_finite() {
    let mut rng = Rng::with_seed(0);
    let edges = [0, 9, 10, u64::MAX, 1 << 63];
    for bits in (0..500).map(|_| rng.u64(..) >> rng.u32(..64)).chain(edges) {
        assert_eq!(write(bits).unwrap(), bits.to_string());
        assert_eq!(write(bits as i64).unwrap(), (bits as i64).to_string());
        let float = f64::from_bits(bits.reverse_bits());
        let read_back = write(float).map(|json| Value::parse(&json).unwrap().read().unwrap());
        assert_eq!(read_back, if float.is_finite() { Ok(float) } else { Err(InvalidValue) });
    }
    assert_eq!(write([0.1_f32, f32::INFINITY]), Err(InvalidValue));
    assert_eq!(write(0.1_f32).unwrap(), "0.1");
}

#[test]
fn base64_and_formatted_text_are_strings() {
    let encoded = write([&b""[..], b"f", b"fo", b"foo", b"foob\xfb\xff"].map(Base64));
    assert_eq!(encoded.unwrap(), r#"["","Zg==","Zm8=","Zm9v","Zm9vYvv/"]"#);
    assert_eq!(write(format_args!("{}\n{:?}", 1, "q")).unwrap(), r#""1\n\"q\"""#);
}

#[test]
fn nesting_past_128_levels_is_an_error_even_through_raw_json() {
    let nested = |depth, inner| {
        write(json::from_fn(move |json| {
            (0..depth).for_each(|_| _ = json.begin_array());
            json.value(Raw(inner));
            (0..depth).for_each(|_| _ = json.end());
        }))
    };
    assert!(nested(128, "0").is_ok() && nested(127, "{}").is_ok());
    assert_eq!((nested(129, "0"), nested(128, "{}")), (Err(InvalidJson), Err(InvalidJson)));
}

#[test]
fn any_sequence_of_calls_gives_valid_json_or_misuse() {
    let mut valid = 0;
    for mut calls in 0..7_u32.pow(6) {
        let mut buffer = [0xFF; 64];
        let mut json = Writer::new(&mut buffer);
        while calls > 0 {
            match calls % 7 {
                0 => json.key("k"),
                1 => json.end(),
                2 => json.begin_object(),
                3 => json.begin_array(),
                4 => json.begin_string(),
                5 => json.text("é"),
                _ => json.value(Some(true)),
            };
            calls /= 7;
        }
        match json.finish() {
            Ok(text) => valid += text.parse::<serde_json::Value>().map(|_| 1).unwrap(),
            Err(error) => assert_eq!(error.kind(), Misuse),
        }
    }
    assert!(valid > 30, "{valid}");
    assert_eq!(write(Streamed::Text), Err(Misuse));
}

#[test]
fn a_writer_taken_from_a_stream_gives_no_unwritten_bytes_as_text() {
    let taken = Cell::new(0);
    let is_first = Cell::new(true);
    let message = json::from_fn(|json| {
        if is_first.replace(false) {
            json.value(&*"x".repeat(100));
        } else {
            let mut lent = std::mem::replace(json, Writer::new(&mut []));
            lent.value("short");
            assert_eq!(lent.finish().unwrap_err().kind(), Misuse);
            taken.set(taken.get() + 1);
        }
    });
    let (mut buffer, mut source) = ([0xFF; 32], |_: &mut [u8]| Ok(Pull::End));
    let mut encoder = Encoder::new(&mut buffer);
    let mut stream = encoder.stream(&message, &mut source).unwrap();
    stream.pump(&mut encoder).unwrap();
    encoder.sent(32);
    assert!(stream.pump(&mut encoder).is_err());
    assert_eq!(taken.get(), 1);
}

#[test]
fn a_value_that_replaces_its_writer_queues_nothing() {
    let message = json::from_fn(|json| {
        *json = Writer::new(vec![0; 64].leak());
        json.value("elsewhere");
    });
    let (mut buffer, mut source) = ([0xFF; 64], |_: &mut [u8]| Ok(Pull::End));
    let mut encoder = Encoder::new(&mut buffer);
    assert_eq!(encoder.write(&message).unwrap_err().kind(), Misuse);
    let mut stream = encoder.stream(&message, &mut source).unwrap();
    assert_eq!(stream.pump(&mut encoder).unwrap_err().kind(), Misuse);
    assert_eq!(encoder.pending(), b"");
}
