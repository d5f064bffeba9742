//! Lists and their pages, resources, prompts and completion.

use mcpline::json::Str;
use mcpline::server::{Catalog, Resource, Service, Tool, prompt};
use serde_json::{Value, json};

use crate::support::{App, LEGACY, Offer, STATELESS, Wire, assert_fits, service};

const LONG: &str = include_str!("tables.rs");

const LIBRARY: Offer = service()
    .resources(&[
        Resource::template("f://{dir}/{+path}.txt", "file", |_, call| {
            let (mut dir, mut path) = ([0; 32], [0; 32]);
            match (call.variable("dir", &mut dir)?, call.variable("path", &mut path)?) {
                ("gone", _) => call.not_found(),
                (dir, path) => {
                    call.text_fmt(format_args!("{dir}|{path}"))?;
                    call.cache(9, true)
                }
            }
        }),
        Resource::text("f://a/fixed.txt", "fixed", LONG).mime_type("text/x-rust").title("Fixed"),
        Resource::blob("f://blob", "blob", b"\0\x01\x02\x03").mime_type("application/octet-stream"),
    ])
    .prompts(&[prompt!(
        "greet",
        "Says hello",
        |_,
         call,
         /// Whom.
         name: Str,
         mood: Option<Str>| {
            call.text(name)?;
            call.set_assistant(true);
            call.text(mood.unwrap_or("calm".into()))?;
            call.member("description", &"A greeting")
        }
    )])
    .completions(|_, call| {
        let count = call.argument::<Str>("value")?.to_string().parse().unwrap();
        (0..count).try_for_each(|index| call.text_fmt(format_args!("{index}")))
    });

struct Many(Vec<String>);

impl Catalog<App> for Many {
    fn tool(&self, index: usize) -> Option<Tool<'_, App>> {
        Some(Tool::new(self.0.get(index)?, "Gives its number", |_, call| {
            call.structured(&call.index())
        }))
    }
}

fn many(page_size: usize) -> &'static Offer {
    let catalog = Box::leak(Box::new(Many((0..200).map(|index| format!("tool{index}")).collect())));
    Box::leak(Box::new(service().tools_from(catalog).page_size(page_size)))
}

#[test]
fn two_hundred_tools_pass_through_64_bytes_whole_or_in_pages() {
    for (page_size, pages) in [(usize::MAX, 1), (200, 1), (64, 4)] {
        let mut wire = Wire::to(many(page_size), STATELESS, 64);
        let (mut names, mut cursor) = (Vec::new(), Value::Null);
        for page in 1..=pages {
            let result = wire.result("tools/list", json!({"cursor": cursor}));
            names.extend(
                result["tools"].as_array().unwrap().iter().map(|tool| tool["name"].clone()),
            );
            cursor = result["nextCursor"].clone();
            assert_eq!(cursor.is_null(), page == pages);
        }
        assert_eq!(names, (0..200).map(|index| format!("tool{index}")).collect::<Vec<_>>());
        assert_eq!(wire.text("tool199", json!({})).unwrap(), "199");
    }
}

#[test]
fn a_cursor_that_the_server_never_gave_is_refused() {
    let mut wire = Wire::to(many(10), LEGACY, 64);
    for cursor in [json!("x"), json!("200"), json!("9".repeat(30)), json!(10)] {
        assert_eq!(wire.error("tools/list", json!({"cursor": cursor})).0, -32602);
    }
}

#[test]
fn resources_and_templates_are_listed_apart() {
    let mut wire = Wire::to(&LIBRARY, LEGACY, 64);
    let fixed = json!({"uri": "f://a/fixed.txt", "title": "Fixed", "size": LONG.len()});
    assert_fits(
        wire.result("resources/list", json!({})),
        json!({"resources": [fixed, {"name": "blob"}]}),
    );
    let templates =
        json!({"resourceTemplates": [{"name": "file", "uriTemplate": "f://{dir}/{+path}.txt"}]});
    assert_eq!(wire.result("resources/templates/list", json!({})), templates);
}

#[test]
fn constant_resources_stream_through_64_bytes() {
    let mut wire = Wire::to(&LIBRARY, STATELESS, 64);
    let text = json!({"uri": "f://a/fixed.txt", "mimeType": "text/x-rust", "text": LONG});
    let expected = json!({"contents": [text], "ttlMs": 0, "cacheScope": "private"});
    assert_fits(wire.result("resources/read", json!({"uri": "f://a/fixed.txt"})), expected);
    let blob =
        json!({"uri": "f://blob", "mimeType": "application/octet-stream", "blob": "AAECAw=="});
    assert_eq!(
        wire.result("resources/read", json!({"uri": "f://blob"}))["contents"],
        json!([blob])
    );
}

#[test]
fn a_template_gives_its_decoded_variables() {
    let uri = "f://caf%C3%A9/a.txt/\"b.txt";
    let contents = json!([{"uri": uri, "text": "café|a.txt/\"b"}]);
    let stateless =
        Wire::to(&LIBRARY, STATELESS, 256).result("resources/read", json!({"uri": uri}));
    assert_fits(stateless, json!({"contents": contents, "ttlMs": 9, "cacheScope": "public"}));
    let mut wire = Wire::to(&LIBRARY, LEGACY, 256);
    assert_eq!(wire.result("resources/read", json!({"uri": uri})), json!({"contents": contents}));
    assert_eq!(wire.error("resources/read", json!({"uri": "f://%FF/a.txt"})).0, -32602);
}

#[test]
fn a_template_matches_whatever_rfc_6570_expands_it_to() {
    fn read(_: &mut App, call: &mut mcpline::server::Call<App>) -> mcpline::Result {
        let mut value = [0; 32];
        call.text_fmt(format_args!("<{}>", call.variable("x", &mut value)?))
    }
    const TEMPLATES: Offer = service().resources(&[
        Resource::template("a://café/{x}", "", read),
        Resource::template("b://{+x}/raw/end", "", read),
        Resource::template("c://{x}/end", "", read),
    ]);
    let mut wire = Wire::to(&TEMPLATES, LEGACY, 128);
    for (uri, value) in [
        ("a://caf%C3%A9/1", "<1>"),
        ("a://café/1", "<1>"),
        ("b://1/raw/2/raw/end", "<1/raw/2>"),
        ("c:///end", "<>"),
    ] {
        let result = wire.result("resources/read", json!({"uri": uri}));
        assert_eq!(result["contents"][0]["text"], value, "{uri}");
    }
}

#[test]
fn a_missing_resource_gets_the_code_of_its_era() {
    for (revision, code) in [(LEGACY, -32002), (STATELESS, -32602)] {
        for uri in ["f://gone/a.txt", "f://a.txt", "f://a/b.txt2", "other"] {
            let reply =
                Wire::to(&LIBRARY, revision, 64).reply("resources/read", json!({"uri": uri}));
            assert_fits(reply, json!({"error": {"code": code, "data": {"uri": uri}}}));
        }
    }
}

#[test]
fn a_template_that_cannot_be_matched_is_a_mistake() {
    for template in ["a{?q}", "a{x}{y}", "a{x", "a{}"] {
        let resources = [Resource::<()>::template(template, "", |_, _| Ok(()))];
        assert_eq!(Service::new("", "").resources(&resources).check().unwrap_err().0, template);
    }
}

#[test]
fn a_prompt_lists_checks_and_fills_its_arguments() {
    let mut wire = Wire::to(&LIBRARY, LEGACY, 256);
    let arguments = json!([{"name": "name", "description": "Whom.", "required": true}, {"name": "mood", "required": false}]);
    assert_eq!(wire.result("prompts/list", json!({}))["prompts"][0]["arguments"], arguments);
    let message = |role, text| json!({"role": role, "content": {"type": "text", "text": text}});
    let expected = json!({"messages": [message("user", "Ada"), message("assistant", "calm")], "description": "A greeting"});
    assert_eq!(
        wire.result("prompts/get", json!({"name": "greet", "arguments": {"name": "Ada"}})),
        expected
    );
    let missing = (-32602, "argument `name` is missing; it must be a string".into());
    assert_eq!(wire.error("prompts/get", json!({"name": "greet"})), missing);
    assert_eq!(
        wire.error("prompts/get", json!({"name": "nope"})),
        (-32602, "unknown prompt: nope".into())
    );
}

#[test]
fn completion_gives_a_hundred_values_and_says_how_many_there_were() {
    let mut wire = Wire::to(&LIBRARY, LEGACY, 1024);
    let params =
        |reference, value| json!({"ref": reference, "argument": {"name": "name", "value": value}});
    let few = wire
        .result("completion/complete", params(json!({"type": "ref/prompt", "name": "greet"}), "2"));
    assert_eq!(few, json!({"completion": {"values": ["0", "1"], "total": 2}}));
    let template = json!({"type": "ref/resource", "uri": "f://{dir}/{+path}.txt"});
    let many = wire.result("completion/complete", params(template, "150"));
    assert_eq!(many["completion"]["values"].as_array().unwrap().len(), 100);
    assert_fits(many, json!({"completion": {"total": 150, "hasMore": true}}));
    assert_eq!(
        wire.error("completion/complete", params(json!({"type": "ref/prompt", "name": "x"}), "")).0,
        -32602
    );
}
