//! Arguments for a tool, from its `inputSchema`.
//!
//! It follows `type`, `enum`, `const`, `anyOf`, `oneOf`, `properties`, `required`, `items`, and
//! the bounds on numbers and lengths. Other keywords are ignored, so a value may break them.

use std::string::ToString;
use std::vec::Vec;

use arbitrary::{Result, Unstructured};

use super::one_in;
use super::tree::{Tree, base64, text};
use crate::json::{Array, FromJson, Object, Str, Value};

/// The most items or characters that a lower bound is followed to.
const LONGEST: usize = 4096;

pub(super) fn instance(data: &mut Unstructured<'_>, schema: Value<'_>) -> Result<Tree> {
    let schema = Schema(Object::of(schema).unwrap_or(Object::EMPTY));
    if let Some(value) = schema.0.get("const").or(schema.one_of(data, "enum")?) {
        return Ok(Tree::raw(value));
    }
    if let Some(case) = schema.one_of(data, "anyOf")?.or(schema.one_of(data, "oneOf")?) {
        return instance(data, case);
    }
    let kind = schema.one_of(data, "type")?.or(schema.0.get("type")).and_then(Str::of);
    match kind.and_then(Str::as_plain) {
        Some("null") => Ok(Tree::raw("null")),
        Some("boolean") => Ok(Tree::raw(data.arbitrary::<bool>()?)),
        Some("integer") => schema.integer(data),
        Some("number") => schema.number(data),
        Some("string") if schema.get::<Str<'_>>("contentEncoding").is_some() => base64(data),
        Some("string") => {
            let text = text(data)?;
            let length = schema.bounded(text.chars().count(), "minLength", "maxLength");
            Ok(Tree::Text(text.chars().chain(core::iter::repeat('a')).take(length).collect()))
        }
        Some("array") => {
            let length = schema.bounded(data.int_in_range(0..=3)?, "minItems", "maxItems");
            let item = schema.0.get("items").unwrap_or(Object::EMPTY.as_value());
            (0..length).map(|_| instance(data, item)).collect::<Result<_>>().map(Tree::List)
        }
        Some("object") => schema.object(data),
        _ => Tree::any(data, 2),
    }
}

struct Schema<'a>(Object<'a>);

impl<'a> Schema<'a> {
    fn get<T: FromJson<'a>>(&self, keyword: &str) -> Option<T> {
        self.0.get(keyword)?.read().ok()
    }

    fn list(&self, keyword: &str) -> Vec<Value<'a>> {
        self.get(keyword).map_or(Vec::new(), |list: Array<'a>| list.items().collect())
    }

    fn one_of(&self, data: &mut Unstructured<'_>, keyword: &str) -> Result<Option<Value<'a>>> {
        let list = self.list(keyword);
        (!list.is_empty()).then(|| data.choose(&list).copied()).transpose()
    }

    fn bounded(&self, length: usize, least: &str, most: &str) -> usize {
        let least = self.get(least).unwrap_or(0).min(LONGEST);
        length.max(least).min(self.get(most).unwrap_or(usize::MAX))
    }

    fn integer(&self, data: &mut Unstructured<'_>) -> Result<Tree> {
        let bound = |keyword| {
            let signed = self.get::<i64>(keyword).map(i128::from);
            signed.or(self.get::<u64>(keyword).map(i128::from))
        };
        let least = bound("minimum").unwrap_or(i64::MIN.into());
        let most = bound("maximum").unwrap_or(i64::MAX.into()).max(least);
        Ok(Tree::raw(match data.int_in_range(0..=7)? {
            5 => least,
            6 => most,
            7 => data.int_in_range(least..=most)?,
            _ => i128::from(data.arbitrary::<u8>()?).clamp(least, most),
        }))
    }

    fn number(&self, data: &mut Unstructured<'_>) -> Result<Tree> {
        let number = match one_in(data, 2)? {
            true => data.arbitrary::<f64>()?,
            false => f64::from(data.arbitrary::<i16>()?) / 8.0,
        };
        let (least, most) = (self.get("minimum"), self.get("maximum"));
        let number = number.max(least.unwrap_or(f64::MIN)).min(most.unwrap_or(f64::MAX));
        Ok(Tree::Raw(std::format!("{number:?}")))
    }

    fn object(&self, data: &mut Unstructured<'_>) -> Result<Tree> {
        let (required, mut members) = (self.list("required"), Vec::new());
        for (key, schema) in self.get("properties").unwrap_or(Object::EMPTY).members() {
            if required.iter().any(|name| Str::of(*name) == Some(key)) || one_in(data, 2)? {
                members.push((key.to_string(), instance(data, schema)?));
            }
        }
        Ok(Tree::Object(members))
    }
}
