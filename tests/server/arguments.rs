//! One declaration gives the schema, the checks and the typed values.

use mcpline::json::{Object, Serde, Str};
use mcpline::server::{ListOf, Param, Service, Tool, tool};
use serde_json::json;

use crate::support::{App, LEGACY, Offer, Wire, service};

#[derive(serde::Deserialize)]
struct Point {
    x: i32,
}

const TYPED: Offer = service().tools(&[
    tool!("mix", "Takes many types", |_, call,
        /// How many,
        /// at most.
        count: u8 [range(1, 9)],
        on: bool = false,
        gain: f64 [between(-0.5, 2.0)] = 1.5,
        r#type: Str [choices(&["a", "b"])] = "a",
        tag: Option<Str> [length(2, 3)],
        pins: Option<ListOf<i8>> [items(1, 2)],
    | {
        let pins: Option<Vec<i8>> = pins.map(Iterator::collect);
        call.text_fmt(format_args!("{count} {on} {gain} {} {tag:?} {pins:?}", r#type))
    }),
    tool!("plot", "", |_, call, point: Serde<Point>, extra: Option<Object>| {
        call.text_fmt(format_args!("{} {}", point.0.x, extra.is_some()))
    }),
    Tool::new("plain", "", |_, call| {
        let (size, name) = (call.argument::<u32>("size")?, call.argument::<Option<Str>>("name")?);
        call.text_fmt(format_args!("{size} {name:?}"))
    })
    .params(&[Param::integer("size").default("4"), Param::string("name").optional()]),
]);

#[test]
fn the_schema_says_what_was_declared() {
    let tools = Wire::to(&TYPED, LEGACY, 64).result("tools/list", json!({}));
    let byte = json!({"type": "integer", "minimum": -128, "maximum": 127});
    let properties = json!({
        "count": {"type": "integer", "minimum": 1, "maximum": 9, "description": "How many, at most."},
        "on": {"type": "boolean", "default": false},
        "gain": {"type": "number", "minimum": -0.5, "maximum": 2.0, "default": 1.5},
        "type": {"type": "string", "enum": ["a", "b"], "default": "a"},
        "tag": {"type": "string", "minLength": 2, "maxLength": 3},
        "pins": {"type": "array", "items": byte, "minItems": 1, "maxItems": 2},
    });
    assert_eq!(
        tools["tools"][0]["inputSchema"],
        json!({"type": "object", "properties": properties, "required": ["count"]})
    );
}

#[test]
fn handlers_get_typed_values_and_defaults() {
    let mut wire = Wire::to(&TYPED, LEGACY, 256);
    assert_eq!(
        wire.text("mix", json!({"count": 2.0, "tag": null, "unknown": 1})).unwrap(),
        "2 false 1.5 a None None"
    );
    let all = json!({"count": 9, "on": true, "gain": -0.5, "type": "b", "tag": "日本語", "pins": [-1, 2]});
    assert_eq!(wire.text("mix", all).unwrap(), "9 true -0.5 b Some(\"日本語\") Some([-1, 2])");
    assert_eq!(wire.text("plot", json!({"point": {"x": 3}})).unwrap(), "3 false");
    assert_eq!(wire.text("plain", json!({})).unwrap(), "4 None");
}

#[test]
fn a_bad_argument_is_named_with_what_it_must_be_and_nothing_is_coerced() {
    let mut wire = Wire::to(&TYPED, LEGACY, 64);
    let count = "an integer from 1 to 9";
    let pins = "an array of 1 to 2 items, each an integer from -128 to 127";
    for (name, value, wanted) in [
        ("count", json!(10), count),
        ("count", json!(1.5), count),
        ("count", json!("1"), count),
        ("count", json!(1e30), count),
        ("on", json!("true"), "true or false"),
        ("gain", json!(-0.51), "a number from -0.5 to 2.0"),
        ("type", json!("c"), "a string, one of: a, b"),
        ("tag", json!("abcd"), "a string of 2 to 3 characters"),
        ("pins", json!([]), pins),
        ("pins", json!([1, 128]), pins),
        ("pins", json!("[1]"), pins),
    ] {
        let mut arguments = json!({"count": 1});
        arguments[name] = value;
        assert_eq!(wire.text("mix", arguments), Err(format!("argument `{name}` must be {wanted}")));
    }
    assert!(wire.text("plot", json!({"point": {"x": "3"}})).unwrap_err().starts_with("x: "));
}

#[test]
fn mistakes_in_a_table_are_found_and_named() {
    const fn blank(name: &'static str) -> Tool<'static, App> {
        Tool::new(name, "", |_, _| Ok(()))
    }
    for tool in [
        blank("fine"),
        blank("bad").input_schema("{"),
        blank("bad").input_schema(r#"{"type": "array"}"#),
        blank("bad").output_schema("[]"),
        blank("bad").params(const { &[Param::boolean("a"), Param::boolean("a")] }),
        blank("bad").params(const { &[Param::integer("a").range(0, 1).default("2")] }),
    ] {
        let tools = [blank("fine"), tool];
        let (name, _) = Service::new("", "").tools(&tools).check().unwrap_err();
        assert!(format!("{tool:?}").contains(name));
    }
}
