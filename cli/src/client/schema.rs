//! What a JSON Schema says about the type of a value, as far as a command line needs it.
//!
//! This validates nothing: ranges, patterns and the rest are the server's to check.

use mcpline::json::{Array, Kind, Number, Object, Str, Value};

/// How many subschemas one question may visit, so that references in a cycle come to an end.
const VISITS: usize = 256;
const TYPES: [&str; 7] = ["string", "integer", "number", "boolean", "array", "object", "null"];

/// A schema within the document that its references point into.
#[derive(Clone, Copy, Debug)]
pub struct Schema<'a> {
    root: Object<'a>,
    own: Object<'a>,
}

impl<'a> Schema<'a> {
    /// Allows anything.
    pub const ANY: Self = Self::new(Object::EMPTY);

    pub const fn new(root: Object<'a>) -> Self {
        Self { root, own: root }
    }

    fn within(self, value: Value<'a>) -> Self {
        Self { own: value.read().unwrap_or(Object::EMPTY), ..self }
    }

    /// This schema, and all that it refers to or combines.
    fn parts(self) -> Vec<Object<'a>> {
        let mut parts = vec![self.own];
        for index in 0..VISITS {
            let Some(part) = parts.get(index) else { break };
            let [reference, lists @ ..] = part.pick(["$ref", "anyOf", "oneOf", "allOf"]);
            let more = reference.and_then(|reference| self.follow(reference)).into_iter();
            let more = more.chain(lists.into_iter().flatten().flat_map(items));
            parts.extend(more.filter_map(|it| it.read::<Object<'_>>().ok()).take(VISITS));
        }
        parts.truncate(VISITS);
        parts
    }

    /// Resolves a reference within the document. Others are never fetched.
    fn follow(self, reference: Value<'a>) -> Option<Value<'a>> {
        let reference = reference.read::<Str<'_>>().ok()?.to_string();
        let mut steps = reference.strip_prefix('#')?.split('/').skip(1);
        steps.try_fold(self.root.as_value(), |value, step| match value.read::<Object<'_>>() {
            Ok(object) => object.get(&step.replace("~1", "/").replace("~0", "~")),
            Err(_) => items(value).nth(step.parse().ok()?),
        })
    }

    fn all(self, keyword: &str) -> impl Iterator<Item = Value<'a>> {
        self.parts().into_iter().filter_map(move |part| part.get(keyword))
    }

    pub fn keyword(self, keyword: &str) -> Option<Value<'a>> {
        self.all(keyword).next()
    }

    /// The properties in their order. One that several alternatives declare is given once.
    pub fn properties(self) -> Vec<(String, Self)> {
        let mut seen = std::collections::HashSet::new();
        self.all("properties")
            .flat_map(|properties| properties.read().unwrap_or(Object::EMPTY).members())
            .map(|(name, schema)| (name.to_string(), self.within(schema)))
            .filter(|(name, _)| seen.insert(name.clone()))
            .collect()
    }

    pub fn property(self, name: &str) -> Self {
        self.all("properties")
            .find_map(|properties| properties.read::<Object<'_>>().ok()?.get(name))
            .or_else(|| self.keyword("additionalProperties"))
            .map_or(Self::ANY, |schema| self.within(schema))
    }

    pub fn requires(self, name: &str) -> bool {
        let mut required = self.own.get("required").into_iter().flat_map(items);
        required.any(|it| it.read::<Str<'_>>().is_ok_and(|it| it == name))
    }

    /// The schema of an array's items.
    pub fn item(self) -> Self {
        self.keyword("items").map_or(Self::ANY, |schema| self.within(schema))
    }

    /// The values that `enum` and `const` list.
    pub fn choices(self) -> Vec<Value<'a>> {
        self.all("enum").flat_map(items).chain(self.all("const")).collect()
    }

    /// The names of the types that are allowed. None means any.
    pub fn types(self) -> Vec<&'static str> {
        let declared = self.all("type").flat_map(|it| items(it).chain([it]));
        let declared: Vec<Str<'_>> = declared.filter_map(|it| it.read().ok()).collect();
        let implied: Vec<_> = self.choices().into_iter().map(type_of).collect();
        let is_allowed =
            |name: &&str| declared.iter().any(|it| it == name) || implied.contains(name);
        let mut types: Vec<_> = TYPES.into_iter().filter(is_allowed).collect();
        // OpenAPI's way of saying it.
        let is_nullable = self.all("nullable").any(|it| it.read() == Ok(true));
        if is_nullable && types.last().is_some_and(|last| *last != "null") {
            types.push("null");
        }
        types
    }

    pub fn allows(self, value: Value<'_>) -> bool {
        let (types, name) = (self.types(), type_of(value));
        types.is_empty() || types.contains(&name) || name == "integer" && types.contains(&"number")
    }

    /// The type in a few characters, as in `integer`, `string[]` or `"on" | "off"`.
    pub fn describe(self) -> String {
        let (choices, types) = (self.choices(), self.types());
        let listed: Vec<_> = choices.iter().copied().map(type_of).collect();
        let others = types.iter().filter(|name| !listed.contains(name)).map(|&name| {
            match (name, &self.item().types()[..]) {
                ("array", [item]) => format!("{item}[]"),
                _ => name.to_owned(),
            }
        });
        let words: Vec<_> = choices.iter().map(Value::to_string).chain(others).collect();
        if words.is_empty() { "any".into() } else { words.join(" | ") }
    }
}

fn items(value: Value<'_>) -> impl Iterator<Item = Value<'_>> {
    value.read().unwrap_or(Array::EMPTY).items()
}

fn type_of(value: Value<'_>) -> &'static str {
    match value.kind() {
        Kind::Null => "null",
        Kind::Bool => "boolean",
        Kind::Number if value.read().is_ok_and(Number::is_integer) => "integer",
        Kind::Number => "number",
        Kind::Array => "array",
        Kind::Object => "object",
        _ => "string",
    }
}
