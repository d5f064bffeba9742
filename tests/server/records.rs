//! Structured data: nested declarations, fixed-point numbers, and results that stream.

use mcpline::server::{ListOf, Scaled, record, tool};
use serde_json::{Value, json};

use crate::support::*;

record! {
    #[derive(Clone, Copy)]
    struct Entry {
        /// From midnight.
        minute: u16 [range(0, 1439)],
        celsius: Scaled<1> [range(50, 305)] = 20.5,
        fan: Option<bool>,
    }
}

const SERVICE: Offer = service().tools(&[
    tool!("last", "", |_, call, entries: ListOf<Entry> [items(1, 4)]| {
        call.structured(&entries.last())
    })
    .output(Entry::MEMBERS),
    tool!("history", "", |_, call| call.stream_structured(|_, piece, json| {
        match piece {
            0 => json.begin_object().key("say \"hi\"").begin_array(),
            1..=300 => json.begin_object().member("at", piece as u64).member("is", "a\n\\é").end(),
            _ => json.end().end(),
        };
        Ok(())
    })),
    tool!("broken", "", |_, call| call.stream_structured(|_, piece, json| {
        if piece == 0 {
            json.begin_object().key("a").begin_array();
        }
        json.value(1);
        if piece < 100 { Ok(()) } else { Err(mcpline::Error::failed("the flash is worn")) }
    })),
]);

#[test]
fn one_declaration_gives_the_input_and_the_output_schema() {
    let tool = &Wire::to(&SERVICE, LEGACY, 64).result("tools/list", json!({}))["tools"][0];
    let entry = json!({"type": "object", "required": ["minute"], "properties": {
        "minute": {"type": "integer", "minimum": 0, "maximum": 1439, "description": "From midnight."},
        "celsius": {"type": "number", "minimum": 5.0, "maximum": 30.5, "default": 20.5},
        "fan": {"type": "boolean"},
    }});
    let entries = json!({"type": "array", "minItems": 1, "maxItems": 4, "items": entry});
    assert_fits(tool["inputSchema"]["properties"]["entries"].clone(), entries);
    assert_fits(tool["outputSchema"].clone(), entry);
}

#[test]
fn nested_values_are_read_with_their_defaults_and_written_back() {
    let mut wire = Wire::to(&SERVICE, LEGACY, 256);
    for (sent, returned) in [
        (json!({"minute": 1}), json!({"minute": 1, "celsius": 20.5})),
        (
            json!({"minute": 2, "celsius": 21.3, "fan": true}),
            json!({"minute": 2, "celsius": 21.3, "fan": true}),
        ),
    ] {
        let result = wire.call("last", json!({"entries": [{"minute": 0}, sent]}));
        assert_eq!(result["structuredContent"], returned);
    }
}

#[test]
fn a_bad_nested_value_is_named_by_its_path() {
    let mut wire = Wire::to(&SERVICE, LEGACY, 64);
    for (entry, path, wanted) in [
        (json!({"minute": 1440}), "`entries[3].minute`", "from 0 to 1439"),
        (json!({}), "`entries[3].minute`", "is missing"),
        (json!({"minute": 0, "celsius": 30.6}), "`entries[3].celsius`", "from 5.0 to 30.5"),
        (json!({"minute": 0, "celsius": 21.35}), "`entries[3].celsius`", "in steps of 0.1"),
        (json!(7), "`entries`", "each an object"),
    ] {
        let good = json!({"minute": 0});
        let complaint =
            wire.text("last", json!({"entries": [good, good, good, entry]})).unwrap_err();
        assert!(complaint.contains(path) && complaint.contains(wanted), "{complaint}");
    }
}

#[test]
fn a_structured_result_and_its_text_copy_stream_through_64_bytes() {
    let items: Vec<_> = (1..=300).map(|at| json!({"at": at, "is": "a\n\\é"})).collect();
    let wanted = json!({"say \"hi\"": items});
    for (revision, is_structured) in [("2025-03-26", false), (LEGACY, true), (STATELESS, true)] {
        let result = Wire::to(&SERVICE, revision, 64).call("history", json!({}));
        let copy: Value =
            serde_json::from_str(result["content"][0]["text"].as_str().unwrap()).unwrap();
        assert_eq!(copy, wanted);
        assert_eq!(result.get("structuredContent"), is_structured.then_some(&wanted));
    }
}

#[test]
fn a_structured_result_that_fails_halfway_becomes_an_error() {
    let mut wire = Wire::to(&SERVICE, LEGACY, 64);
    let replies = wire.request(1, "tools/call", json!({"name": "broken"}));
    assert_eq!((replies.len(), &replies[0]), (2, &Value::Null));
    assert_fits(replies[1].clone(), json!({"id": 1, "error": {"code": -32603}}));
    assert_eq!(wire.app().events, ["abandoned: the flash is worn"]);
}

#[test]
fn the_bytes_that_a_structured_reply_is_said_to_need_are_enough() {
    let arguments = json!({"entries": [{"minute": 1439, "fan": false}]});
    for size in 32..90 {
        let reply = Wire::to(&SERVICE, LEGACY, size)
            .reply("tools/call", json!({"name": "last", "arguments": arguments}));
        let text = reply.to_string();
        let (_, rest) = text.split_once("bytes needed: ").unwrap_or_else(|| panic!("{text}"));
        let needed = rest.split('"').next().unwrap().parse().unwrap();
        let result = Wire::to(&SERVICE, LEGACY, needed).call("last", arguments.clone());
        assert_eq!(result["structuredContent"]["minute"], 1439);
    }
}
