//! Messages generated from the five schemas, so that every member of every type is exercised, and
//! judged by a real JSON Schema validator.

use std::collections::HashMap;
use std::fs;

use fastrand::Rng;
use mcpline::ErrorKind;
use mcpline::mcp::{Method, Revision, check_shape};
use mcpline::rpc::Message;
use serde_json::{Map, Value as Json, json};

use crate::examples::{normalized, params_rebuilder, rebuilder};
use crate::rebuild::Rebuilder;
use crate::shared::shared;

const ROUNDS: usize = 40;

struct Schema {
    revision: Revision,
    root: Json,
}

/// The params or the result of a method.
struct Payload {
    /// The schema's name for the request, the notification or the result.
    name: String,
    /// Where in that definition the payload is described.
    suffix: &'static str,
    method: Method,
    rebuild: Rebuilder,
}

impl Schema {
    fn all() -> Option<Vec<Self>> {
        let folder = shared("mcp-schema")?;
        let read = |revision: &Revision| {
            let text = fs::read(folder.join(format!("{revision}.json"))).unwrap();
            Self { revision: *revision, root: serde_json::from_slice(&text).unwrap() }
        };
        Some(Revision::ALL.iter().map(read).collect())
    }

    fn section(&self) -> &'static str {
        if self.root.get("$defs").is_some() { "$defs" } else { "definitions" }
    }

    fn pointer(&self, payload: &Payload) -> String {
        format!("/{}/{}{}", self.section(), payload.name, payload.suffix)
    }

    fn payloads(&self) -> Vec<Payload> {
        let definitions = self.root[self.section()].as_object().unwrap();
        let mut payloads = Vec::new();
        for (name, definition) in definitions {
            let Some(method) = definition["properties"]["method"]["const"].as_str() else {
                continue;
            };
            let method = Method::named(method).unwrap();
            let rebuild = params_rebuilder(method);
            let suffix = "/properties/params";
            payloads.push(Payload { name: name.clone(), suffix, method, rebuild });
            let mut results = vec![name.replace("Request", "Result")];
            if method == Method::CallTool {
                results.extend(["InputRequiredResult".into(), "CreateTaskResult".into()]);
            }
            for name in results.into_iter().filter(|name| definitions.contains_key(name)) {
                let rebuild = rebuilder(&name);
                payloads.extend(rebuild.map(|rebuild| Payload {
                    name,
                    suffix: "",
                    method,
                    rebuild,
                }));
            }
        }
        payloads
    }

    fn validator(&self, payload: &Payload) -> Option<jsonschema::Validator> {
        let pointer = self.pointer(payload);
        self.root.pointer(&pointer)?;
        let mut root = self.root.clone();
        root["$ref"] = json!(format!("#{pointer}"));
        Some(jsonschema::validator_for(&root).unwrap())
    }

    fn instance(&self, payload: &Payload, rng: &mut Rng) -> Json {
        let mut json = self.generate(self.root.pointer(&self.pointer(payload)).unwrap(), rng);
        // The schemas leave these to their prose.
        if json.get("resultType").is_some() {
            let is_final = payload.name != "InputRequiredResult";
            json["resultType"] = json!(if is_final { "complete" } else { "input_required" });
        }
        if payload.method == Method::Cancelled {
            json["requestId"] = json!(7);
        }
        if matches!(payload.name.as_str(), "CallToolRequest" | "GetPromptRequest") {
            json.as_object_mut().unwrap().entry("arguments").or_insert(json!({}));
        }
        json
    }

    fn generate(&self, node: &Json, rng: &mut Rng) -> Json {
        let choose = |options: &Json, rng: &mut Rng| rng.choice(options.as_array()?).cloned();
        if let Some(reference) = node["$ref"].as_str() {
            return match reference.ends_with("JSONValue") {
                true => json!("free-form"),
                false => self.generate(self.root.pointer(&reference[1..]).unwrap(), rng),
            };
        }
        if let Some(value) = node.get("const").cloned().or_else(|| choose(&node["enum"], rng)) {
            return value;
        }
        if let Some(option) = choose(&node["anyOf"], rng) {
            return self.generate(&option, rng);
        }
        if let Some(parts) = node["allOf"].as_array() {
            let parts = parts.iter().map(|part| self.generate(part, rng));
            return parts.flat_map(|part| part.as_object().unwrap().clone()).collect();
        }
        match choose(&node["type"], rng).as_ref().unwrap_or(&node["type"]).as_str() {
            Some("object") => {
                let mut members = Map::new();
                for (key, member) in node["properties"].as_object().into_iter().flatten() {
                    let required = node["required"].as_array();
                    if required.is_some_and(|it| it.contains(&json!(key))) || rng.u8(..4) > 0 {
                        members.insert(key.clone(), self.generate(member, rng));
                    }
                }
                if node.get("properties").is_none() && node["additionalProperties"].is_object() {
                    members.insert("key".into(), self.generate(&node["additionalProperties"], rng));
                }
                members.into()
            }
            Some("array") => {
                (0..rng.u8(1..3)).map(|_| self.generate(&node["items"], rng)).collect()
            }
            Some("string") if node["format"] == "byte" => json!("AAEC"),
            Some("string") if node.get("format").is_some() => json!(format!("x:{}", rng.u8(..))),
            Some("string") => json!(format!("\"é\n{}", rng.u16(..))),
            Some("integer") => json!(rng.u16(..)),
            Some("number") => json!(f64::from(rng.u8(..=8)) / 8.0),
            Some("boolean") => json!(rng.bool()),
            Some("null") => Json::Null,
            _ => json!({"any": [1, null]}),
        }
    }
}

impl Payload {
    /// The fault that the shape check finds in a message around `json`, as its path.
    fn fault(&self, json: &Json, revision: Revision) -> Option<String> {
        let message = match self.suffix {
            "" => json!({"jsonrpc": "2.0", "id": 1, "result": json}),
            _ if self.method.is_notification() => {
                json!({"jsonrpc": "2.0", "method": self.method.name(), "params": json})
            }
            _ => json!({"jsonrpc": "2.0", "id": 1, "method": self.method.name(), "params": json}),
        };
        let line = message.to_string();
        let checked = check_shape(revision, &Message::parse(&line).unwrap(), Some(self.method));
        checked.err().map(|fault| fault.path().to_string())
    }

    /// Whether it is a message of its own, and not only a part of `input_required`.
    fn travels_alone(&self, revision: Revision) -> bool {
        let is_input =
            matches!(self.method, Method::ListRoots | Method::CreateMessage | Method::Elicit);
        !(is_input && revision.is_stateless())
    }
}

/// Calls `test` with seeded instances of every payload of every revision.
fn for_each_instance(schemas: &[Schema], mut test: impl FnMut(&Schema, &Payload, Json, &mut Rng)) {
    let mut rng = Rng::with_seed(1);
    for schema in schemas {
        for payload in schema.payloads() {
            for _ in 0..ROUNDS {
                test(schema, &payload, schema.instance(&payload, &mut rng), &mut rng);
            }
        }
    }
}

/// Compiles each validator once.
#[derive(Default)]
struct Validators(HashMap<(Revision, String), Option<jsonschema::Validator>>);

impl Validators {
    fn of(&mut self, schema: &Schema, payload: &Payload) -> Option<&jsonschema::Validator> {
        let key = (schema.revision, payload.name.clone());
        self.0.entry(key).or_insert_with(|| schema.validator(payload)).as_ref()
    }
}

#[test]
fn every_member_of_every_revision_survives_its_view_and_its_builder() {
    let Some(schemas) = Schema::all() else { return };
    for_each_instance(&schemas, |schema, payload, json, _| {
        let context = format!("{} in {}", payload.name, schema.revision);
        let rebuilt = (payload.rebuild)(&json, Some(schema.revision)).expect(&context);
        assert_eq!(normalized(&rebuilt), normalized(&json), "{context}");
        if payload.travels_alone(schema.revision) {
            assert_eq!(payload.fault(&json, schema.revision), None, "{context}: {json}");
        }
    });
}

#[test]
fn what_a_builder_writes_for_any_revision_is_valid_in_it_or_is_refused() {
    let Some(schemas) = Schema::all() else { return };
    let (mut validators, mut valid, mut refused) = (Validators::default(), 0, 0);
    for_each_instance(&schemas, |source, payload, json, _| {
        for target in &schemas {
            let Some(validator) = validators.of(target, payload) else { continue };
            let context =
                format!("{} from {} to {}", payload.name, source.revision, target.revision);
            match (payload.rebuild)(&json, Some(target.revision)) {
                Ok(mut written) => {
                    let is_call = !payload.suffix.is_empty() && !payload.method.is_notification();
                    if target.revision.is_stateless() && is_call {
                        // A session's part.
                        let meta = &mut written["_meta"];
                        meta["io.modelcontextprotocol/protocolVersion"] = json!("2026-07-28");
                        meta["io.modelcontextprotocol/clientCapabilities"] = json!({});
                    }
                    let errors: Vec<_> = validator.iter_errors(&written).collect();
                    let errors: Vec<_> = errors.iter().filter(|it| !is_free_form(it)).collect();
                    assert!(errors.is_empty(), "{context}: {errors:?}");
                    valid += 1;
                }
                Err(error) => {
                    let is_lacking =
                        error.kind() == ErrorKind::Unsupported && target.revision < source.revision;
                    let needs_id = error.member() == Some("elicitationId");
                    assert!(is_lacking || needs_id, "{context}: {error}");
                    refused += 1;
                }
            }
        }
    });
    assert!(valid > 10 * refused && refused > 0, "{valid} valid, {refused} refused");
}

/// Whether the fault is inside JSON that a builder takes raw, and so cannot adapt.
fn is_free_form(error: &jsonschema::ValidationError<'_>) -> bool {
    let path = error.instance_path().to_string();
    path.ends_with("/outputSchema") || path == "/content/key"
}

/// The JSON pointer and the check's path of every value inside `json`.
fn places(json: &Json, place: &(String, String), found: &mut Vec<(String, String)>) {
    let (pointer, path) = place;
    let members = json.as_object().into_iter().flatten().map(|(key, value)| {
        let step = if key.contains('/') { format!("[{key:?}]") } else { format!(".{key}") };
        (value, (format!("{pointer}/{}", key.replace('/', "~1")), format!("{path}{step}")))
    });
    let items = json.as_array().into_iter().flatten().enumerate();
    let items =
        items.map(|(at, item)| (item, (format!("{pointer}/{at}"), format!("{path}[{at}]"))));
    for (value, place) in members.chain(items) {
        places(value, &place, found);
        found.push(place);
    }
}

#[test]
fn the_shape_check_names_the_member_whose_change_made_a_message_invalid() {
    let Some(schemas) = Schema::all() else { return };
    let (mut validators, mut named) = (Validators::default(), 0);
    for_each_instance(&schemas, |schema, payload, mut json, rng| {
        let root = if payload.suffix.is_empty() { "result" } else { "params" };
        let mut found = Vec::new();
        places(&json, &(String::new(), root.into()), &mut found);
        let Some((pointer, path)) = rng.choice(found) else { return };
        let value = json.pointer_mut(&pointer).unwrap();
        *value = if value.is_boolean() { json!("true") } else { json!(true) };
        let is_inside_raw_schema = path.contains("putSchema.") && !path.ends_with("Schema.type");
        let validator = validators.of(schema, payload).unwrap();
        if payload.travels_alone(schema.revision)
            && !is_inside_raw_schema
            && !validator.is_valid(&json)
        {
            let fault = payload.fault(&json, schema.revision);
            assert_eq!(fault, Some(path), "{} in {}: {json}", payload.name, schema.revision);
            named += 1;
        }
    });
    assert!(named > 3000, "{named}");
}
