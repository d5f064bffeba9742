//! An index makes reading faster, and changes nothing else.

use fastrand::Rng;
use mcpline::frame::Decoder;
use mcpline::json::{Serde, Value};
use mcpline::rpc::Message;

use crate::differential::expected_item;
use crate::generate;
use crate::support::{Item, tree};

const CALL: &str = r#"{"method":"tools/call","params":{"name":"a\n","arguments":{"é":[1,{}]}},"jsonrpc":"2.0","id":7}"#;

#[test]
fn a_message_reads_the_same_with_any_room_for_its_index() {
    for seed in 0..200 {
        let line =
            if seed == 0 { CALL.into() } else { generate::message(&mut Rng::with_seed(seed)) };
        let expected: serde_json::Value = line.parse().unwrap();
        let input = format!("{line}{}", if seed % 2 == 0 { "\n" } else { "\r\n" });
        for room in (0..400).step_by(if seed == 0 { 1 } else { 133 }).chain([12 * line.len()]) {
            let mut buffer = vec![0xFF; input.len() + room];
            let mut decoder = Decoder::new(&mut buffer);
            let decoded = decoder.decode(&mut input.as_bytes()).unwrap().unwrap();
            let mut memory = vec![0xFF; room];
            for message in [decoded, Message::parse_indexed(&line, &mut memory).unwrap()] {
                assert_eq!(Item::of(Ok(message)), expected_item(&line), "{line}");
                assert_eq!(tree(message.as_value()), expected, "{line}");
            }
        }
    }
}

#[cfg(all(any(target_arch = "x86_64", target_arch = "aarch64"), not(feature = "small")))]
#[test]
fn a_usual_line_takes_twelve_bytes_of_the_buffer_for_each_key_value_and_closing_bracket() {
    let mut buffer = [0xFF; 1024];
    Decoder::new(&mut buffer).decode(&mut format!("{CALL}\n").as_bytes()).unwrap().unwrap();
    let (keys, values, closing_brackets) = (7, 10, 5);
    let used = buffer.iter().rposition(|&byte| byte != 0xFF).unwrap() + 1;
    assert_eq!(used, 12 * (keys + values + closing_brackets));
}

#[test]
fn nesting_too_deep_for_the_indexer_still_reads() {
    for depth in [62, 63, 64, 65, 127] {
        let text = format!("{}7{}", r#"{"a":"#.repeat(depth), "}".repeat(depth));
        let mut memory = vec![0; 1 << 13];
        assert_eq!(
            tree(Value::parse(&text).unwrap().indexed(&mut memory)),
            text.parse::<serde_json::Value>().unwrap()
        );
    }
}

#[test]
fn the_last_of_a_repeated_field_wins_in_an_indexed_struct() {
    #[derive(Debug, PartialEq, serde::Deserialize)]
    struct Pin {
        pin: u8,
    }
    for text in
        [r#"{"pin":"x","on":1,"pin":2}"#, r#"{"pin":"x","p\u0069n":2}"#, r#"{"pan":1,"pin":2}"#]
    {
        assert_eq!(
            Value::parse(text).unwrap().indexed(&mut [0; 120]).read(),
            Ok(Serde(Pin { pin: 2 }))
        );
    }
}
