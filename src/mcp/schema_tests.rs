//! Holds the field table and the method table against the five official schemas, both ways.

use std::collections::{BTreeMap, BTreeSet};
use std::string::{String, ToString};
use std::vec::Vec;
use std::{format, fs, vec};

use serde_json::{Value as Json, json};

use super::check::types_of;
use super::table::{Layout, SINCE_2025_11, Type};
use super::{LogLevel, Method, Revision, Sender};
use crate::mcp;

#[path = "../../tests/support/shared.rs"]
mod shared;

struct Schema {
    revision: Revision,
    definitions: serde_json::Map<String, Json>,
}

/// How the table and a schema differ, as paths.
#[derive(Debug, Default)]
struct Differences {
    /// The schema has it, and the table lacks it or has it otherwise.
    unmodelled: Vec<String>,
    /// The table has it, and the schema does not.
    invented: Vec<String>,
}

fn schemas() -> Vec<Schema> {
    let Some(folder) = shared::shared("mcp-schema") else { return Vec::new() };
    let read = |&revision: &Revision| {
        let text = fs::read(folder.join(format!("{revision}.json"))).unwrap();
        let root: Json = serde_json::from_slice(&text).unwrap();
        let definitions = root.get("$defs").unwrap_or(&root["definitions"]);
        Schema { revision, definitions: definitions.as_object().unwrap().clone() }
    };
    Revision::ALL.iter().map(read).collect()
}

fn strings(json: &Json) -> BTreeSet<&str> {
    let items = json.as_array().map_or(core::slice::from_ref(json), Vec::as_slice);
    items.iter().filter_map(Json::as_str).collect()
}

impl Schema {
    /// Follows references, and merges the parts of an `allOf`.
    fn resolve(&self, node: &Json) -> Json {
        if let Some(reference) = node["$ref"].as_str() {
            return self.resolve(&self.definitions[reference.rsplit('/').next().unwrap()]);
        }
        let Some(parts) = node["allOf"].as_array() else { return node.clone() };
        let (mut properties, mut required) = (serde_json::Map::new(), Vec::new());
        for part in parts.iter().map(|part| self.resolve(part)) {
            properties.extend(part["properties"].as_object().cloned().unwrap_or_default());
            required.extend(part["required"].as_array().cloned().unwrap_or_default());
        }
        json!({"type": "object", "properties": properties, "required": required})
    }

    fn options(&self, node: &Json) -> Vec<Json> {
        let node = self.resolve(node);
        match node["anyOf"].as_array() {
            Some(options) => options.iter().flat_map(|option| self.options(option)).collect(),
            None => vec![node],
        }
    }

    /// The definition of each method, by the method's name.
    fn methods(&self) -> BTreeMap<&str, &str> {
        let named = self.definitions.iter().filter(|(name, _)| !name.starts_with("Client"));
        named
            .filter_map(|(name, it)| Some((it["properties"]["method"]["const"].as_str()?, &**name)))
            .collect()
    }

    /// The methods in the unions with these names.
    fn sent(&self, unions: [&str; 3]) -> BTreeSet<String> {
        let unions = unions.iter().filter_map(|name| self.definitions.get(*name));
        let options = unions.flat_map(|union| self.options(union));
        options.map(|it| it["properties"]["method"]["const"].as_str().unwrap().into()).collect()
    }

    fn compare(&self, ours: &Type, node: &Json, path: &str, found: &mut Differences) {
        let node = &self.resolve(node);
        let types = strings(&node["type"]);
        let is = |names: &[&str]| types.iter().eq(names);
        let is_plain = node.get("enum").is_none() && node.get("const").is_none();
        let has_members = node["properties"].as_object().is_some_and(|it| !it.is_empty());
        let has_lists = SINCE_2025_11.revisions.contains(self.revision);
        let agrees = match *ours {
            Type::Any => is(&[]),
            Type::Bool => is(&["boolean"]),
            Type::String => is(&["string"]) && is_plain,
            Type::Count => is(&["integer"]),
            Type::CountOrNull => is(&["integer", "null"]),
            Type::Number => is(&["number"]) && node.get("maximum").is_none(),
            Type::Fraction => is(&["number"]) && node["minimum"] == 0 && node["maximum"] == 1,
            Type::Id => is(&["integer", "string"]),
            Type::Object => is(&["object"]) && !has_members,
            Type::Structured => is(if self.revision.is_stateless() { &[] } else { &["object"] }),
            Type::Schema(revisions) => {
                let describes_object = node["properties"]["type"]["const"] == "object";
                is(&["object"]) && describes_object == revisions.contains(self.revision)
            }
            Type::Answer => self.options(node).iter().any(|it| it["type"] == "array") == has_lists,
            Type::Level => {
                let names = strings(&node["enum"]);
                names.len() == 8 && names.iter().all(|name| LogLevel::named(*name).is_some())
            }
            // The schema leaves the names of `resultType` to its prose.
            Type::Choice(_) if path.ends_with(".resultType") => is(&["string"]),
            Type::Choice(names) => {
                strings(node.get("enum").unwrap_or(&node["const"]))
                    == names.iter().copied().collect()
            }
            Type::List(item, most) => {
                self.compare(item, &node["items"], &format!("{path}[]"), found);
                // Before 2026-07-28 the limit stands only in the description.
                let limit = node["maxItems"].as_u64().map(|limit| limit as usize);
                let described = node["description"].as_str().unwrap_or_default();
                is(&["array"])
                    && (limit.unwrap_or(usize::MAX) == most
                        || described.contains(&most.to_string()))
            }
            Type::Map(item) => {
                self.compare(item, &node["additionalProperties"], &format!("{path}.*"), found);
                is(&["object"])
            }
            Type::OneOrList(item) => {
                let (lists, singles): (Vec<_>, Vec<_>) =
                    self.options(node).into_iter().partition(|it| it["type"] == "array");
                self.compare(item, &json!({"anyOf": singles}), path, found);
                lists.iter().for_each(|list| self.compare(item, &list["items"], path, found));
                lists.len() == usize::from(has_lists)
            }
            Type::Struct(layout, types) => {
                self.compare_members(layout, types, node, path, found);
                is(&["object"]) && layout.revisions.contains(self.revision)
            }
            Type::Union(union) => {
                self.compare_cases(union.cases, node, path, found);
                true
            }
        };
        if !agrees {
            found.unmodelled.push(format!("{path}: another type"));
        }
    }

    fn compare_members(
        &self,
        layout: &Layout,
        types: &[Type],
        node: &Json,
        path: &str,
        found: &mut Differences,
    ) {
        assert!(layout.keys.len() <= u32::BITS as usize, "{path}: too many rows for a bit each");
        let mut members = node["properties"].as_object().cloned().unwrap_or_default();
        let required = strings(&node["required"]);
        if let Some((key, name)) = layout.tag {
            let tag = members.remove(key).unwrap_or_default();
            if !required.contains(key) || (tag["const"] != name && key != "resultType") {
                found.unmodelled.push(format!("{path}.{key}: another tag"));
            }
        }
        let rows = layout.keys.iter().zip(layout.rules).zip(types);
        for ((key, rule), ours) in rows.filter(|((_, it), _)| it.revisions.contains(self.revision))
        {
            let path = format!("{path}.{key}");
            match members.remove(*key) {
                Some(member) if rule.is_required(self.revision) == required.contains(key) => {
                    self.compare(ours, &member, &path, found);
                }
                Some(_) => found.unmodelled.push(format!("{path}: required in only one")),
                // All params and results have `_meta`, which the older schemas say only once.
                None if *key == "_meta" && self.may_omit_meta(&path) => {}
                None => found.invented.push(path),
            }
        }
        found.unmodelled.extend(members.keys().map(|key| format!("{path}.{key}")));
    }

    /// A task inside a result has the type of `tasks/get`'s result, `_meta` and all.
    fn may_omit_meta(&self, path: &str) -> bool {
        let owners = [".params._meta", ".task._meta", ".tasks[]._meta"];
        !self.revision.is_stateless() && owners.iter().any(|owner| path.ends_with(owner))
    }

    /// Each option must be modelled by some case, and each case must be exactly some option.
    fn compare_cases(&self, cases: &[Type], node: &Json, path: &str, found: &mut Differences) {
        let options = self.options(node);
        let differences = |case: &Type, option: &Json| {
            let mut found = Differences::default();
            self.compare(case, option, path, &mut found);
            found
        };
        for (index, option) in options.iter().enumerate() {
            let all = cases.iter().map(|case| differences(case, option).unmodelled);
            let nearest = all.min_by_key(Vec::len).unwrap();
            found.unmodelled.extend(nearest.iter().map(|it| format!("option {index}: {it}")));
        }
        for (index, case) in cases.iter().enumerate() {
            let Type::Struct(layout, _) = case else { panic!("{path}: a case is no struct") };
            let is_exact = |it: Differences| it.unmodelled.is_empty() && it.invented.is_empty();
            if layout.revisions.contains(self.revision)
                && !options.iter().any(|option| is_exact(differences(case, option)))
            {
                found.invented.push(format!("{path}: case {index}"));
            }
        }
    }
}

#[test]
fn the_method_table_has_each_schemas_methods_and_senders() {
    for schema in schemas() {
        let ours = || Method::ALL.iter().filter(|method| method.is_in(schema.revision));
        let names: BTreeSet<_> = ours().map(|method| method.name()).collect();
        assert_eq!(names, schema.methods().into_keys().collect(), "{}", schema.revision);
        let client = schema.sent(["ClientRequest", "ClientNotification", ""]);
        let server = schema.sent(["ServerRequest", "ServerNotification", "InputRequest"]);
        for method in ours() {
            let senders = (client.contains(method.name()), server.contains(method.name()));
            let agrees = match method.sender() {
                Sender::Client => senders == (true, false),
                Sender::Server => senders == (false, true),
                // A stateless client gets no request whose progress it could report.
                Sender::Either if *method == Method::Progress && schema.revision.is_stateless() => {
                    senders == (false, true)
                }
                Sender::Either => senders == (true, true),
            };
            assert!(agrees, "{method} in {}: {senders:?}", schema.revision);
            let is_notification = schema.methods()[method.name()].ends_with("Notification");
            assert_eq!(method.is_notification(), is_notification);
            assert_eq!(types_of(*method).1.is_none(), is_notification);
        }
    }
}

#[test]
fn the_field_table_has_each_schemas_members_and_no_others() {
    for schema in schemas() {
        let mut found = Differences::default();
        let mut compare = |ours: &Type, name: &str, members: &[&str]| {
            let Some(definition) = schema.definitions.get(name) else { return false };
            let step = |node: Json, key: &&str| schema.resolve(&node)["properties"][*key].clone();
            let node = members.iter().fold(definition.clone(), step);
            schema.compare(ours, &node, &[&[name], members].concat().join("."), &mut found);
            true
        };
        for (method, name) in schema.methods() {
            let (params, result) = types_of(Method::named(method).unwrap());
            assert!(compare(params, name, &["params"]));
            if let Some(result) = result {
                let own = name.replace("Request", "Result");
                assert!(compare(result, &own, &[]) || compare(result, "EmptyResult", &[]));
            }
        }
        compare(&mcp::InputRequiredResult::TYPE, "InputRequiredResult", &[]);
        compare(&mcp::CreateTaskResult::TYPE, "CreateTaskResult", &[]);
        compare(&mcp::RelatedTask::TYPE, "RelatedTaskMetadata", &[]);
        for (ours, name) in [
            (mcp::UnsupportedVersionData::TYPE, "UnsupportedProtocolVersionError"),
            (mcp::MissingCapabilityData::TYPE, "MissingRequiredClientCapabilityError"),
            (mcp::UrlElicitationData::TYPE, "URLElicitationRequiredError"),
        ] {
            compare(&ours, name, &["error", "data"]);
        }
        let agrees = found.unmodelled.is_empty() && found.invented.is_empty();
        assert!(agrees, "{}: {found:#?}", schema.revision);
    }
}
