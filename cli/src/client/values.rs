//! Turns `key=value` words into a JSON object, with the types that a schema gives.

use std::io;
use std::str::FromStr;

use mcpline::json::{Kind, Object, Str, Value};

use super::schema::Schema;
use crate::exit::{Failure, Result};
use crate::json::to_json;
use crate::text_file;

/// `key=text`, or `key:=JSON`.
#[derive(Clone, Debug)]
pub struct Pair {
    pub key: String,
    text: String,
    is_json: bool,
}

impl FromStr for Pair {
    type Err = String;

    fn from_str(word: &str) -> std::result::Result<Self, String> {
        let (key, text) = word.split_once('=').ok_or("expected KEY=VALUE or KEY:=JSON")?;
        let (key, is_json) = key.strip_suffix(':').map_or((key, false), |key| (key, true));
        if key.is_empty() {
            return Err("the key is missing".into());
        }
        if is_json {
            Value::parse(text).map_err(|error| format!("not valid JSON: {error}"))?;
        }
        Ok(Self { key: key.into(), text: text.into(), is_json })
    }
}

impl Pair {
    fn to_json(&self, schema: &Schema<'_>) -> Option<String> {
        if self.is_json { Some(self.text.clone()) } else { typed(&self.text, schema) }
    }
}

/// A JSON object from the command line: its text, `@FILE`, or `@-` for standard input.
#[derive(Clone, Debug)]
pub struct JsonObject(String);

impl FromStr for JsonObject {
    type Err = String;

    fn from_str(word: &str) -> std::result::Result<Self, String> {
        let text = match word.strip_prefix('@') {
            Some("-") => text_file::read_from(io::stdin()),
            Some(path) => text_file::read(path),
            None => text_file::read_from(word.as_bytes()),
        }
        .map_err(|error| format!("cannot read it: {error}"))?;
        match Value::parse(&text).map_err(|error| format!("not valid JSON: {error}"))?.kind() {
            Kind::Object => Ok(Self(text)),
            _ => Err("expected a JSON object".into()),
        }
    }
}

impl JsonObject {
    pub fn object(given: Option<&Self>) -> Object<'_> {
        given.and_then(|it| Value::parse(&it.0).ok()?.read().ok()).unwrap_or(Object::EMPTY)
    }
}

/// The JSON that `text` stands for, unless `schema` allows nothing that it could be.
///
/// Where a string is one of several types, text that spells another of them is taken as that.
pub fn typed(text: &str, schema: &Schema<'_>) -> Option<String> {
    let is_text = |choice: Value<'_>| choice.read::<Str<'_>>().is_ok_and(|it| it == text);
    let is_choice = schema.choices().any(is_text);
    let quoted = to_json(&text);
    match Value::parse(text) {
        Ok(value) if value.kind() != Kind::String && !is_choice && schema.allows(value) => {
            Some(value.to_string())
        }
        _ => schema.allows(Value::parse(&quoted).ok()?).then_some(quoted),
    }
}

/// The JSON for all the pairs that have `key`. Each is one item of an array, unless it is the array.
pub fn member(key: &str, pairs: &[Pair], schema: &Schema<'_>) -> Result<Option<String>> {
    let given: Vec<_> = pairs.iter().filter(|pair| pair.key == key).collect();
    let Some(first) = given.first() else { return Ok(None) };
    if let (Some(json), 1) = (first.to_json(schema), given.len()) {
        return Ok(Some(json));
    }
    let mismatch = |pair: &Pair| {
        let wanted = schema.describe();
        Failure::usage(format_args!("`{key}` must be {wanted}, not `{}`", pair.text))
    };
    match (schema.types().contains(&"array"), given.len()) {
        // A lone value that opens like an array is a mistyped one, not an item.
        (true, 1) if first.text.starts_with('[') => Err(mismatch(first)),
        (true, _) => {
            let items =
                given.iter().map(|it| it.to_json(&schema.item()).ok_or_else(|| mismatch(it)));
            Ok(Some(format!("[{}]", items.collect::<Result<Vec<_>>>()?.join(","))))
        }
        (false, 1) => Err(mismatch(first)),
        (false, _) => Err(Failure::usage(format_args!("`{key}` is given twice, and is no array"))),
    }
}

/// The members of `base`, with those of `pairs` in their place or after them.
pub fn merged(base: Object<'_>, pairs: &[Pair], schema: &Schema<'_>) -> Result<String> {
    let kept = base.members().filter(|(key, _)| pairs.iter().all(|pair| *key != &*pair.key));
    let mut members: Vec<_> =
        kept.map(|(key, value)| (key.to_string(), value.to_string())).collect();
    for (index, Pair { key, .. }) in pairs.iter().enumerate() {
        if pairs[..index].iter().all(|earlier| earlier.key != *key) {
            members.extend(member(key, pairs, &schema.property(key))?.map(|it| (key.clone(), it)));
        }
    }
    Ok(object_of(&members))
}

/// An object from keys and the JSON of their values.
pub fn object_of(members: &[(String, String)]) -> String {
    let members = members.iter().map(|(key, json)| format!("{}:{json}", to_json(&key.as_str())));
    format!("{{{}}}", members.collect::<Vec<_>>().join(","))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn object(json: &str) -> Object<'_> {
        Value::parse(json).unwrap().read().unwrap()
    }

    fn built(property: &str, words: &[&str]) -> std::result::Result<String, String> {
        let schema = format!(
            r##"{{"properties":{{"x":{property},"y":{{"anyOf":[{{"type":"string"}}]}}}},
                "$defs":{{"a/b":{{"type":"integer"}},"Loop":{{"$ref":"#/$defs/Loop"}}}}}}"##
        );
        let pairs: Vec<Pair> = words.iter().map(|word| word.parse().unwrap()).collect();
        merged(Object::EMPTY, &pairs, &Schema::new(object(&schema))).map_err(|it| it.to_string())
    }

    #[test]
    fn a_value_takes_its_type_from_the_schema() {
        for (schema, word, json) in [
            (r#"{"type":"string"}"#, "x=5", r#""5""#),
            (r#"{"type":"string"}"#, r#"x="a"=b"#, r#""\"a\"=b""#),
            (r#"{"type":"string"}"#, "x=", r#""""#),
            (r#"{"type":"string"}"#, "x:=5", "5"),
            (r#"{"type":"integer"}"#, "x=12345678901234567890123", "12345678901234567890123"),
            (r#"{"type":"number"}"#, "x=-2", "-2"),
            (r#"{"type":"boolean"}"#, "x=false", "false"),
            (r#"{"type":"object"}"#, r#"x={"a":1}"#, r#"{"a":1}"#),
            (r#"{"type":["string","null"]}"#, "x=5", r#""5""#),
            (r#"{"type":"integer","nullable":true}"#, "x=null", "null"),
            (r#"{"anyOf":[{"type":"integer"},{"type":"null"}]}"#, "x=5", "5"),
            (r#"{"oneOf":[{"type":"string"},{"type":"integer"}]}"#, "x=1.5", r#""1.5""#),
            (r##"{"allOf":[{"$ref":"#/$defs/a~1b"}]}"##, "x=5", "5"),
            (r##"{"$ref":"#/properties/y/anyOf/0"}"##, "x=5", r#""5""#),
            (r##"{"$ref":"#/$defs/Loop"}"##, "x=5", "5"),
            (r#"{"enum":["1",2]}"#, "x=1", r#""1""#),
            (r#"{"enum":["1",2]}"#, "x=2", "2"),
            (r#"{"type":"array","items":{"type":"string"}}"#, "x=1", r#"["1"]"#),
            (r#"{"type":"array","items":{"type":"string"}}"#, "x=[]", "[]"),
            ("true", "x=[1]", "[1]"),
            ("{}", "x=word", r#""word""#),
        ] {
            assert_eq!(built(schema, &[word]), Ok(format!(r#"{{"x":{json}}}"#)), "{schema}");
        }
    }

    #[test]
    fn a_repeated_key_fills_an_array_and_nothing_else() {
        let array = r#"{"anyOf":[{"type":"array","items":{"type":"integer"}},{"type":"null"}]}"#;
        assert_eq!(built(array, &["x=1", "y=2", "x=3"]).unwrap(), r#"{"x":[1,3],"y":"2"}"#);
        assert!(built(array, &["y=1", "y=2"]).unwrap_err().contains("given twice"));
    }

    #[test]
    fn a_value_of_the_wrong_type_is_refused_by_name() {
        let refusal = built(r#"{"type":["integer","null"]}"#, &["x=1.5"]).unwrap_err();
        assert_eq!(refusal, "`x` must be integer | null, not `1.5`");
        assert!(built(r#"{"type":"array"}"#, &["x=[a,b]"]).is_err());
    }

    #[test]
    fn pairs_replace_the_members_of_whole_arguments() {
        let pairs = ["a=3".parse().unwrap()];
        let merged = merged(object(r#"{"a":1,"b":2}"#), &pairs, &Schema::any()).unwrap();
        assert_eq!(merged, r#"{"b":2,"a":3}"#);
    }
}
