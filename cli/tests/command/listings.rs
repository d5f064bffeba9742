//! The commands that show what a server offers.

use serde_json::{Value, json};

use crate::script::{answering, reply, run};

#[test]
fn info_names_the_server_and_what_it_offers() {
    let expected = "script  1.2\n\nRevision  2025-11-25\n\
                    Offers    logging, prompts, resources (subscribe), tools\n\n\
                    Instructions\n  Be brief.\n";
    assert_eq!(run(&["info"], |_: &Value| None).succeeded(), expected);
}

fn two_pages(request: &Value) -> Option<String> {
    let properties = json!({
        "query": {"type": "string", "description": "What to\n find"},
        "top_k": {"anyOf": [{"type": "integer"}, {"type": "null"}], "default": 5},
    });
    let schema = json!({"properties": properties, "required": ["query"]});
    let page = match request["params"]["cursor"].as_str() {
        None => json!({"tools": [{"name": "a\nb", "description": "One.\nTwo."}], "nextCursor": ""}),
        Some(_) => json!({"tools": [{"name": "search", "title": "Search", "inputSchema": schema}]}),
    };
    (request["method"] == "tools/list").then(|| reply(request, page))
}

#[test]
fn tools_are_listed_through_every_page() {
    let expected = "a\\nb\n  One.\n  Two.\n\nsearch  Search\n    \
                    query  string, required    What to find\n    top_k  integer | null = 5\n";
    assert_eq!(run(&["tools"], two_pages).succeeded(), expected);
    assert_eq!(run(&["tools", "--json"], two_pages).succeeded().lines().count(), 2);
}

#[test]
fn a_call_finds_its_schema_on_a_later_page() {
    assert_eq!(run(&["call", "search", "query=1"], two_pages).succeeded(), "{\"query\":\"1\"}\n");
}

#[test]
fn resources_are_listed_by_a_server_that_knows_no_templates() {
    let list =
        json!({"resources": [{"uri": "a:b", "name": "b", "mimeType": "text/plain", "size": 2048}]});
    let run = run(&["resources"], answering("resources/list", list));
    assert_eq!(run.succeeded(), "a:b  b, text/plain, 2 KiB\n");
}

#[test]
fn an_empty_list_is_said_to_be_so() {
    run(&["prompts"], answering("prompts/list", r#"{"prompts":[]}"#)).failed(0, "lists no prompts");
}

#[test]
fn a_resource_is_printed() {
    let contents =
        json!({"contents": [{"uri": "a:b", "text": "one"}, {"uri": "a:c", "text": "two"}]});
    let run = run(&["read", "a:b"], answering("resources/read", contents));
    assert_eq!(run.params_of("resources/read")[0]["uri"], "a:b");
    assert_eq!(run.succeeded(), "one\ntwo\n");
}

#[test]
fn a_prompt_takes_strings_and_is_printed_by_role() {
    let message = |role, text| json!({"role": role, "content": {"type": "text", "text": text}});
    let result = json!({"messages": [message("user", "Hi"), message("assistant", "Hello")]});
    let run = run(&["prompt", "p", "year=1066"], answering("prompts/get", result));
    assert_eq!(run.params_of("prompts/get")[0]["arguments"], json!({"year": "1066"}));
    assert_eq!(run.succeeded(), "[user]\nHi\n\n[assistant]\nHello\n");
}

#[test]
fn any_request_can_be_made() {
    let run = run(&["request", "vendor/x", r#"{"a":1}"#], answering("vendor/x", r#"{"b":[]}"#));
    assert_eq!(run.params_of("vendor/x"), [&json!({"a": 1})]);
    assert_eq!(run.succeeded(), "{\n  \"b\": []\n}\n");
}

/// Were each property to scan the schema, this would outlast any patience.
#[test]
fn a_schema_of_many_properties_references_and_cycles_is_laid_out() {
    let names = || (0..8000).map(|n| format!("p{n}"));
    let each =
        |value: fn(&str) -> Value| names().map(|it| (it.clone(), value(&it))).collect::<Value>();
    let mut definitions = each(|_| json!({"$ref": "#/$defs/loop"}));
    definitions["loop"] = json!({"anyOf": [{"type": "string"}, {"$ref": "#/$defs/loop"}],
                                 "properties": each(|_| json!({}))});
    let properties = each(|name| json!({"$ref": format!("#/$defs/{name}")}));
    let schema = json!({"properties": properties, "required": names().collect::<Value>(), "$defs": definitions});
    let page = json!({"tools": [{"name": "t", "inputSchema": schema}]});
    let listing = run(&["tools"], answering("tools/list", page)).succeeded();
    assert_eq!(listing.matches("string, required").count(), 8000);
}
