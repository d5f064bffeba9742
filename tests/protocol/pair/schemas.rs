//! Everything that either role writes is valid under the revision's official JSON Schema.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};

use mcpline::mcp::{Method, Revision};
use serde_json::{Value, json};

use crate::exchange::{client, converse};
use crate::service::server;

struct Schema {
    root: Value,
    /// `$defs` or `definitions`, by the draft of JSON Schema.
    section: &'static str,
    validators: HashMap<String, jsonschema::Validator>,
}

impl Schema {
    fn load(revision: Revision) -> Option<Self> {
        let path = crate::shared::shared("mcp-schema")?.join(format!("{revision}.json"));
        let root: Value = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
        let section = if root["$defs"].is_object() { "$defs" } else { "definitions" };
        Some(Self { root, section, validators: HashMap::new() })
    }

    /// The name of the definition of a request or a notification.
    fn name_of(&self, method: &Value) -> Option<String> {
        let mut definitions = self.root[self.section].as_object().unwrap().iter();
        let found = definitions.find(|(_, it)| it["properties"]["method"]["const"] == *method);
        found.map(|(name, _)| name.clone())
    }

    fn result_of(&self, method: &Value) -> String {
        let name = self.name_of(method).unwrap().replace("Request", "Result");
        if self.root[self.section][&name].is_object() { name } else { "EmptyResult".into() }
    }

    fn errors(&mut self, name: &str, value: &Value) -> Vec<String> {
        let validator = self.validators.entry(name.into()).or_insert_with(|| {
            let mut root = self.root.clone();
            root["$ref"] = format!("#/{}/{name}", self.section).into();
            jsonschema::validator_for(&root).unwrap()
        });
        validator.iter_errors(value).map(|error| format!("not a {name}: {error}")).collect()
    }
}

/// The messages that the client sent, and those that it received.
fn transcript(revision: Revision) -> [Vec<Value>; 2] {
    let server = RefCell::new(server(1024, 512));
    let mut client = client(&server, revision, 2048);
    client.last_result().1.wire = Some(Default::default());
    converse(&mut client, &server);
    client.last_result().1.wire.take().unwrap().map(|bytes| {
        let text = String::from_utf8(bytes).unwrap();
        text.lines().map(|line| serde_json::from_str(line).expect(line)).collect()
    })
}

#[test]
fn a_full_exchange_is_valid_in_each_revision_and_uses_all_its_methods() {
    for &revision in Revision::ALL {
        let Some(mut schema) = Schema::load(revision) else { return };
        let [sent, received] = transcript(revision);
        let mut methods = BTreeSet::new();
        for (messages, others) in [(&sent, &received), (&received, &sent)] {
            for message in messages {
                let mut errors = schema.errors("JSONRPCMessage", message);
                if let Some(method) = message.get("method") {
                    methods.insert(method.as_str().unwrap());
                    errors.extend(
                        schema.name_of(method).iter().flat_map(|it| schema.errors(it, message)),
                    );
                } else if let Some(result) = message.get("result") {
                    let is_its =
                        |it: &&Value| it["id"] == message["id"] && it["method"].is_string();
                    let name = match result["resultType"] == "input_required" {
                        true => "InputRequiredResult".into(),
                        false => schema.result_of(&others.iter().find(is_its).unwrap()["method"]),
                    };
                    errors.extend(schema.errors(&name, result));
                    let asked = result["inputRequests"].as_object().into_iter().flatten();
                    methods.extend(asked.map(|(_, request)| request["method"].as_str().unwrap()));
                }
                assert!(errors.is_empty(), "{revision}: {message}\n{errors:#?}");
            }
        }
        // Tasks are types only, and the end of an elicitation is the application's to announce.
        let is_expected = |method: &&Method| {
            method.is_in(revision)
                && !method.name().contains("tasks/")
                && **method != Method::ElicitationComplete
        };
        for method in Method::ALL.iter().filter(is_expected) {
            assert!(methods.contains(method.name()), "{revision}: no {method}");
        }
        assert!(
            !schema.errors("CallToolResult", &json!({"content": [{"type": "text"}]})).is_empty()
        );
    }
}
