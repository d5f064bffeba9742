//! The decoder and the views against serde_json.

use std::collections::HashMap;

use fastrand::Rng;
use mcpline::json::Value;
use mcpline::rpc::Message;
use mcpline::unstable::Backend;
use serde_json::value::RawValue;

use crate::generate;
use crate::support::{Item, decode, decode_chunks, decode_line, tree};

/// What serde_json finds in a valid message.
pub fn expected_item(line: &str) -> Item {
    let members: HashMap<String, &RawValue> = serde_json::from_str(line).unwrap();
    let raw = |key: &str| members.get(key).map(|value| value.get().to_string());
    let method = raw("method").map(|method| serde_json::from_str(&method).unwrap());
    let params = raw("params").unwrap_or("{}".into());
    match (raw("id"), method, raw("error")) {
        (Some(id), Some(method), _) => Item::Request { id, method, params },
        (None, Some(method), _) => Item::Notification { method, params },
        (id, None, None) => Item::Response { id: id.unwrap(), result: raw("result").unwrap() },
        (id, None, Some(error)) => {
            let code = serde_json::from_str::<serde_json::Value>(&error).unwrap()["code"].as_i64();
            Item::Error { id, code: code.unwrap(), error }
        }
    }
}

#[test]
fn valid_messages_give_the_members_and_values_that_serde_json_finds() {
    for seed in 0..600 {
        let line = generate::message(&mut Rng::with_seed(seed));
        assert_eq!(decode_line(&line), expected_item(&line), "{line}");
        let message = Message::parse(&line).unwrap();
        assert_eq!(Item::of(Ok(message)), expected_item(&line), "{line}");
        assert_eq!(tree(message.as_value()), line.parse::<serde_json::Value>().unwrap(), "{line}");
    }
}

#[test]
fn damaged_lines_get_serde_jsons_verdict_and_one_fault_on_every_back_end() {
    let mut invalid = 0;
    for seed in 0..2500 {
        let mut rng = Rng::with_seed(seed);
        let line = generate::message(&mut rng);
        let line = generate::damage(&mut rng, &line);
        // `RawValue` allows lone surrogates and huge numbers, as we do.
        let is_valid = serde_json::from_slice::<&RawValue>(&line).is_ok();
        invalid += usize::from(!is_valid);
        assert_eq!(Value::parse(&line).is_ok(), is_valid, "{}", line.escape_ascii());

        // What follows a line must not sway its verdict.
        let input = [&line[..], b"\n\"}]", &[b' '; 130], b"\n"].concat();
        let items = decode(&input);
        assert_eq!(items.len() == 2 && !items[0].is_invalid_json(), is_valid, "{items:?}");
        for backend in Backend::available() {
            assert_eq!(decode_chunks(&[&input], input.len(), Some(backend)), items);
        }
    }
    assert!((1000..2400).contains(&invalid), "{invalid}");
}
