//! What a JSON Schema says about the type of a value, as far as a command line needs it.
//!
//! This validates nothing: ranges, patterns and the rest are the server's to check.
//!
//! A JSON view finds a member by scanning its object, and many properties may refer to one large
//! definition. So each value is read into a [`Node`] once, and each question visits few nodes.

use std::cell::{OnceCell, RefCell};
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use mcpline::json::{Array, Kind, Number, Object, Str, Value};

/// How many subschemas one question may visit.
const VISITS: usize = 256;
/// How many of the allowed values a description lists.
const CHOICES_SHOWN: usize = 256;
const TYPES: [&str; 7] = ["string", "integer", "number", "boolean", "array", "object", "null"];

/// A schema within the document that its references point into.
#[derive(Clone)]
pub struct Schema<'a> {
    root: Rc<Node<'a>>,
    own: Rc<Node<'a>>,
    parts: OnceCell<Vec<Rc<Node<'a>>>>,
}

/// A value of the document, with what has been read of it so far.
struct Node<'a> {
    value: Value<'a>,
    /// An object's members or an array's items, in their order, and the members by their keys.
    children: OnceCell<Vec<(String, Rc<Node<'a>>)>>,
    places: OnceCell<HashMap<String, usize>>,
    /// An array's strings, and the types of its items.
    strings: OnceCell<HashSet<String>>,
    types: OnceCell<Vec<&'static str>>,
    /// What a `$ref` leads to. It is weak, since references may form a cycle.
    target: RefCell<Option<std::rc::Weak<Node<'a>>>>,
}

impl<'a> Node<'a> {
    fn new(value: Value<'a>) -> Rc<Self> {
        let (children, places, strings, types, target) = Default::default();
        Rc::new(Self { value, children, places, strings, types, target })
    }

    fn children(&self) -> &[(String, Rc<Self>)] {
        self.children.get_or_init(|| {
            let members = self.value.read().unwrap_or(Object::EMPTY).members();
            let members = members.map(|(key, value)| (key.to_string(), Self::new(value)));
            let items = self.value.read().unwrap_or(Array::EMPTY).items().enumerate();
            members.chain(items.map(|(index, item)| (index.to_string(), Self::new(item)))).collect()
        })
    }

    /// A member by its key, or an item by its index. Of a repeated key the last counts.
    fn get(&self, key: &str) -> Option<&Rc<Self>> {
        let keys = || self.children().iter().map(|(key, _)| key.clone()).zip(0..).collect();
        Some(&self.children()[*self.places.get_or_init(keys).get(key)?].1)
    }

    fn items(&self) -> impl Iterator<Item = &Rc<Self>> {
        let items = if self.value.kind() == Kind::Array { self.children() } else { &[] };
        items.iter().map(|(_, item)| item)
    }

    /// Whether it is this string, or an array that has it.
    fn has(&self, text: &str) -> bool {
        let strings = self.strings.get_or_init(|| {
            let values = self.items().map(|item| item.value).chain([self.value]);
            values.filter_map(|it| Some(it.read::<Str<'_>>().ok()?.to_string())).collect()
        });
        strings.contains(text)
    }

    fn item_types(&self) -> &[&'static str] {
        self.types.get_or_init(|| {
            let types: HashSet<_> = self.items().map(|item| type_of(item.value)).collect();
            types.into_iter().collect()
        })
    }
}

impl<'a> Schema<'a> {
    /// Allows anything.
    pub fn any() -> Self {
        Self::new(Object::EMPTY)
    }

    pub fn new(root: Object<'a>) -> Self {
        let root = Node::new(root.as_value());
        Self { own: Rc::clone(&root), root, parts: OnceCell::new() }
    }

    fn within(&self, own: &Rc<Node<'a>>) -> Self {
        Self { root: Rc::clone(&self.root), own: Rc::clone(own), parts: OnceCell::new() }
    }

    /// This schema, and all that it refers to or combines, each once.
    fn parts(&self) -> &[Rc<Node<'a>>] {
        self.parts.get_or_init(|| {
            let (mut parts, mut seen) = (Vec::new(), HashSet::new());
            let (mut next, mut candidates) = (0, vec![Rc::clone(&self.own)]);
            while let Some(part) = candidates.get(next).cloned() {
                next += 1;
                if part.value.kind() != Kind::Object || !seen.insert(Rc::as_ptr(&part)) {
                    continue;
                }
                let lists = ["anyOf", "oneOf", "allOf"].into_iter().filter_map(|it| part.get(it));
                let more = part.get("$ref").and_then(|reference| self.follow(reference));
                let more = more.into_iter().chain(lists.flat_map(|list| list.items().cloned()));
                candidates.extend(more.take(VISITS - candidates.len()));
                parts.push(part);
            }
            parts
        })
    }

    /// Resolves a reference within the document. Others are never fetched.
    fn follow(&self, reference: &Node<'a>) -> Option<Rc<Node<'a>>> {
        let resolve = || {
            let path = reference.value.read::<Str<'_>>().ok()?.to_string();
            let mut steps = path.strip_prefix('#')?.split('/').skip(1);
            steps.try_fold(&self.root, |node, step| {
                node.get(&step.replace("~1", "/").replace("~0", "~"))
            })
        };
        let mut target = reference.target.borrow_mut();
        target.get_or_insert_with(|| resolve().map(Rc::downgrade).unwrap_or_default()).upgrade()
    }

    fn all(&self, keyword: &'static str) -> impl Iterator<Item = &Rc<Node<'a>>> {
        self.parts().iter().filter_map(move |part| part.get(keyword))
    }

    pub fn keyword(&self, keyword: &'static str) -> Option<Value<'a>> {
        self.all(keyword).next().map(|node| node.value)
    }

    /// The properties in their order. One that several alternatives declare is given once.
    pub fn properties(&self) -> Vec<(String, Self)> {
        let mut seen = HashSet::new();
        self.all("properties")
            .filter(|properties| properties.value.kind() == Kind::Object)
            .flat_map(|properties| properties.children())
            .filter(|(name, _)| seen.insert(name))
            .map(|(name, schema)| (name.clone(), self.within(schema)))
            .collect()
    }

    pub fn property(&self, name: &str) -> Self {
        self.all("properties")
            .find_map(|properties| properties.get(name))
            .or_else(|| self.all("additionalProperties").next())
            .map_or_else(Self::any, |schema| self.within(schema))
    }

    pub fn requires(&self, name: &str) -> bool {
        self.own.get("required").is_some_and(|it| it.value.kind() == Kind::Array && it.has(name))
    }

    /// The schema of an array's items.
    pub fn item(&self) -> Self {
        self.all("items").next().map_or_else(Self::any, |schema| self.within(schema))
    }

    /// The values that `enum` and `const` list.
    pub fn choices(&self) -> impl Iterator<Item = Value<'a>> {
        self.all("enum").flat_map(|list| list.items()).chain(self.all("const")).map(|it| it.value)
    }

    /// The types of the [`choices`](Self::choices).
    fn choice_types(&self) -> Vec<&'static str> {
        let listed = self.all("enum").flat_map(|list| list.item_types()).copied();
        listed.chain(self.all("const").map(|it| type_of(it.value))).collect()
    }

    /// The names of the types that are allowed. None means any.
    pub fn types(&self) -> Vec<&'static str> {
        let (declared, implied) = (self.all("type").collect::<Vec<_>>(), self.choice_types());
        let is_allowed =
            |name: &&str| declared.iter().any(|it| it.has(name)) || implied.contains(name);
        let mut types: Vec<_> = TYPES.into_iter().filter(is_allowed).collect();
        // OpenAPI's way of saying it.
        let is_nullable = self.all("nullable").any(|it| it.value.read() == Ok(true));
        if is_nullable && types.last().is_some_and(|last| *last != "null") {
            types.push("null");
        }
        types
    }

    pub fn allows(&self, value: Value<'_>) -> bool {
        let (types, name) = (self.types(), type_of(value));
        types.is_empty() || types.contains(&name) || name == "integer" && types.contains(&"number")
    }

    /// The type in a few characters, as in `integer`, `string[]` or `"on" | "off"`.
    pub fn describe(&self) -> String {
        let listed = self.choice_types();
        let others = self.types().into_iter().filter(|name| !listed.contains(name)).map(|name| {
            match (name, &self.item().types()[..]) {
                ("array", [item]) => format!("{item}[]"),
                _ => name.to_owned(),
            }
        });
        let mut choices = self.choices();
        let mut words: Vec<_> =
            choices.by_ref().take(CHOICES_SHOWN).map(|it| it.to_string()).collect();
        words.extend(choices.next().map(|_| "…".to_owned()).into_iter().chain(others));
        if words.is_empty() { "any".into() } else { words.join(" | ") }
    }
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
