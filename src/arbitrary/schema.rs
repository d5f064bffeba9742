//! Arguments for a tool, from its `inputSchema`.
//!
//! It follows `$ref` within the schema, `allOf`, `anyOf`, `oneOf`, `type`, `enum`, `const`, the
//! keywords of objects and arrays, the common values of `format`, and the bounds on numbers and
//! lengths. Other keywords, such as `pattern`, are ignored, so a value may break them.

use std::collections::{BTreeMap, BTreeSet};
use std::string::{String, ToString};
use std::vec::Vec;
use std::{format, vec};

use arbitrary::{Result, Unstructured};

use super::tree::{Tree, base64, few, text};
use super::{edges, one_in};
use crate::json::{Array, FromJson, Object, Str, Value};

/// The most items or characters that a bound is followed to.
const LONGEST: usize = 4096;
/// Below this depth only what is required is made, which ends a schema that refers to itself.
const SHALLOW: usize = 5;
/// A schema that requires itself has no instance, so there is a limit even to what is required.
const DEEPEST: usize = 24;
/// The most schemas that are visited for one call.
const BUDGET: usize = 20_000;

/// Makes values for the parts of one schema.
pub(super) struct Instances<'a> {
    root: Value<'a>,
    has_edges: bool,
    /// Whether values may break the schema, so that the server's own checks are tried.
    may_break: bool,
    budget: usize,
}

impl<'a> Instances<'a> {
    pub(super) fn of(
        data: &mut Unstructured<'_>,
        root: Value<'a>,
        has_edges: bool,
    ) -> Result<Tree> {
        let may_break = has_edges && one_in(data, 4)?;
        Self { root, has_edges, may_break, budget: BUDGET }.value(data, &[root], 0)
    }

    fn breaks(&self, data: &mut Unstructured<'_>) -> Result<bool> {
        Ok(self.may_break && one_in(data, 4)?)
    }

    /// Gathers every schema that applies along with `parts`, choosing among alternatives.
    fn gather(&mut self, data: &mut Unstructured<'_>, parts: &[Value<'a>]) -> Result<Schema<'a>> {
        let (mut waiting, mut layers) = (parts.to_vec(), Vec::new());
        while let Some(part) = waiting.pop().filter(|_| layers.len() < 64 && self.budget > 0) {
            self.budget -= 1;
            let Some(object) = Object::of(part) else { continue };
            let layer = Schema(vec![object]);
            waiting.extend(layer.get("$ref").and_then(|to| resolve(self.root, to)));
            waiting.extend(layer.list("allOf"));
            waiting.extend(layer.choice(data, "anyOf")?);
            waiting.extend(layer.choice(data, "oneOf")?);
            layers.push(object);
        }
        Ok(Schema(layers))
    }

    fn value(
        &mut self,
        data: &mut Unstructured<'_>,
        parts: &[Value<'a>],
        depth: usize,
    ) -> Result<Tree> {
        if depth > DEEPEST || self.budget == 0 {
            return Ok(Tree::raw("null"));
        }
        let schema = self.gather(data, parts)?;
        if depth > 0 && self.breaks(data)? {
            return if one_in(data, 3)? { Ok(Tree::raw("null")) } else { Tree::any(data, 1) };
        }
        if let Some(value) = schema.value("const").or(schema.choice(data, "enum")?) {
            return Ok(Tree::raw(value));
        }
        // What the author wrote down gets past the keywords that are not followed here.
        if let Some(sample) = schema.choice(data, "examples")?.or(schema.value("default"))
            && !sample.is_null()
            && one_in(data, if schema.value("pattern").is_some() { 2 } else { 8 })?
        {
            return Ok(Tree::raw(sample));
        }
        let kind = schema.choice(data, "type")?.or(schema.value("type")).and_then(Str::of);
        match kind.and_then(Str::as_plain) {
            Some("null") => Ok(Tree::raw("null")),
            Some("boolean") => Ok(Tree::raw(data.arbitrary::<bool>()?)),
            Some("integer") => self.integer(data, &schema),
            Some("number") => self.number(data, &schema),
            Some("string") => self.string(data, &schema),
            Some("array") => self.array(data, &schema, depth),
            Some("object") => self.object(data, &schema, depth),
            _ if schema.value("properties").is_some() => self.object(data, &schema, depth),
            _ => Tree::any(data, 2),
        }
    }

    fn integer(&self, data: &mut Unstructured<'_>, schema: &Schema<'a>) -> Result<Tree> {
        let bound = |keyword, round: fn(f64) -> f64| {
            let exact = schema.get::<i64>(keyword).map(i128::from);
            let exact = exact.or(schema.get::<u64>(keyword).map(i128::from));
            exact.or(schema.get(keyword).map(|it: f64| round(it.clamp(-1e30, 1e30)) as i128))
        };
        let above = bound("exclusiveMinimum", f64::floor).map(|it| it + 1);
        let below = bound("exclusiveMaximum", f64::ceil).map(|it| it - 1);
        let least = bound("minimum", f64::ceil).max(above).unwrap_or(i64::MIN.into());
        let most = [bound("maximum", f64::floor), below].into_iter().flatten().min();
        let most = most.unwrap_or(i64::MAX.into()).max(least);
        if self.breaks(data)? {
            return Ok(Tree::raw(data.choose(&[least - 1, most + 1])?));
        }
        let value = match data.int_in_range(0..=11)? {
            0..=2 => data.arbitrary::<u8>()?.into(),
            3 | 4 => 0,
            5 => *data.choose(&[least, least, least + 1])?,
            6 => *data.choose(&[most, most, most - 1])?,
            7 => data.int_in_range(least..=most)?,
            8 => data.int_in_range(-2..=2)?,
            9 => data.int_in_range(-16..=16)?,
            _ => edges::integer(data)?,
        };
        let value = value.clamp(least, most);
        let step = schema.get::<u64>("multipleOf").map_or(1, i128::from).max(1);
        let multiple = value - value.rem_euclid(step);
        Ok(Tree::raw(if multiple < least { multiple + step } else { multiple }))
    }

    fn number(&self, data: &mut Unstructured<'_>, schema: &Schema<'a>) -> Result<Tree> {
        let bound = |keyword| schema.get::<f64>(keyword).filter(|it| it.is_finite());
        let least = bound("exclusiveMinimum").map(f64::next_up).or(bound("minimum"));
        let most = bound("exclusiveMaximum").map(f64::next_down).or(bound("maximum"));
        let (least, most) = (least.unwrap_or(f64::MIN), most.unwrap_or(f64::MAX));
        let number = match data.int_in_range(0..=7)? {
            0 | 1 => f64::from(data.arbitrary::<i16>()?) / 8.0,
            2 => 0.0,
            3 => *data.choose(&[least, most])?,
            4 => *data.choose(&[-0.0, 1.0, -1.0, 0.1, 5e-324, 1e-7, 1e21, 3.5e38])?,
            5 => edges::integer(data)? as f64,
            6 => {
                let share = f64::from(data.arbitrary::<u8>()?) / 255.0;
                least * (1.0 - share) + most * share
            }
            _ => data.arbitrary()?,
        };
        let number = match self.breaks(data)? {
            true => *data.choose(&[least.next_down(), most.next_up()])?,
            false => number.max(least).min(most),
        };
        let json = format!("{:?}", number.clamp(f64::MIN, f64::MAX));
        // Peers write a whole number either way.
        Ok(Tree::raw(if one_in(data, 2)? { json.trim_end_matches(".0") } else { &json }))
    }

    fn string(&self, data: &mut Unstructured<'_>, schema: &Schema<'a>) -> Result<Tree> {
        if schema.value("contentEncoding").is_some() {
            return base64(data);
        }
        let format = schema.get("format").and_then(Str::as_plain).unwrap_or_default();
        if let samples @ [_, ..] = edges::of_format(format)
            && !self.breaks(data)?
        {
            return Ok(Tree::text(data.choose(samples)?));
        }
        let text = edges::text(data, self.has_edges)?;
        let length = self.length(data, schema, text.chars().count(), ["minLength", "maxLength"])?;
        Ok(Tree::Text(text.chars().chain(core::iter::repeat('a')).take(length).collect()))
    }

    /// `usual`, kept within the bounds that the two keywords give; or else one of those bounds.
    fn length(
        &self,
        data: &mut Unstructured<'_>,
        schema: &Schema<'a>,
        usual: usize,
        [least, most]: [&str; 2],
    ) -> Result<usize> {
        let least = schema.get(least).unwrap_or(0).min(LONGEST);
        let most = schema.get(most).unwrap_or(usize::MAX);
        Ok(match (data.int_in_range(0..=7)?, self.breaks(data)?) {
            (0..=3, true) if most <= LONGEST => most + 1,
            (_, true) if least > 0 => least - 1,
            (6, _) => least,
            (7, _) if most <= LONGEST => most,
            _ => usual.max(least).min(most),
        })
    }

    fn array(
        &mut self,
        data: &mut Unstructured<'_>,
        schema: &Schema<'a>,
        depth: usize,
    ) -> Result<Tree> {
        // Older drafts give the schemas of a tuple in `items`.
        let prefix = [schema.list("prefixItems"), schema.list("items")].concat();
        let usual = match prefix.len() {
            0 if self.has_edges && depth < 2 && one_in(data, 12)? => {
                1 << data.int_in_range(2..=9)?
            }
            0 => data.int_in_range(0..=3)?,
            length => length,
        };
        let length = match depth < SHALLOW {
            true => self.length(data, schema, usual, ["minItems", "maxItems"])?,
            false => schema.get("minItems").unwrap_or(0).min(LONGEST),
        };
        let mut items = Vec::new();
        while items.len() < length && self.budget > 0 {
            let item = prefix.get(items.len()).copied().or(schema.value("items"));
            items.push(self.value(data, &[item.unwrap_or(Object::EMPTY.as_value())], depth + 1)?);
        }
        Ok(Tree::List(items))
    }

    fn object(
        &mut self,
        data: &mut Unstructured<'_>,
        schema: &Schema<'a>,
        depth: usize,
    ) -> Result<Tree> {
        let required = schema.each("required").filter_map(Array::of).flat_map(Array::items);
        let required: BTreeSet<_> =
            required.filter_map(Str::of).map(|name| name.to_string()).collect();
        let mut properties = BTreeMap::<String, Vec<_>>::new();
        for (key, part) in
            schema.each("properties").filter_map(Object::of).flat_map(Object::members)
        {
            properties.entry(key.to_string()).or_default().push(part);
        }
        let mut members = Vec::new();
        for (key, parts) in properties {
            let is_present = match required.contains(&key) {
                true => !self.breaks(data)?,
                false => depth < SHALLOW && one_in(data, 2)?,
            };
            if is_present {
                members.push((key, self.value(data, &parts, depth + 1)?));
            }
        }
        let others = schema.value("additionalProperties").filter(|it| Object::of(*it).is_some());
        if depth < SHALLOW && (others.is_some() || self.breaks(data)?) {
            let values = few(data, |data| self.value(data, others.as_slice(), depth + 1))?;
            for (index, value) in values.into_iter().enumerate() {
                members.push((format!("{}~{index}", text(data)?), value));
            }
        }
        Ok(Tree::Object(members))
    }
}

/// The schemas that all apply to one value.
struct Schema<'a>(Vec<Object<'a>>);

impl<'a> Schema<'a> {
    fn each(&self, keyword: &str) -> impl Iterator<Item = Value<'a>> {
        self.0.iter().filter_map(move |layer| layer.get(keyword))
    }

    fn value(&self, keyword: &str) -> Option<Value<'a>> {
        self.each(keyword).next()
    }

    fn get<T: FromJson<'a>>(&self, keyword: &str) -> Option<T> {
        self.value(keyword)?.read().ok()
    }

    fn list(&self, keyword: &str) -> Vec<Value<'a>> {
        self.get(keyword).map_or(Vec::new(), |list: Array<'a>| list.items().collect())
    }

    fn choice(&self, data: &mut Unstructured<'_>, keyword: &str) -> Result<Option<Value<'a>>> {
        let list = self.list(keyword);
        (!list.is_empty()).then(|| data.choose(&list).copied()).transpose()
    }
}

/// What a reference such as `#/$defs/Point` names. Any other kind names nothing.
fn resolve<'a>(root: Value<'a>, reference: Str<'_>) -> Option<Value<'a>> {
    let reference = reference.to_string();
    let mut steps = reference.split('/');
    steps.next().filter(|start| *start == "#")?;
    steps.try_fold(root, |parent, step| match Array::of(parent) {
        Some(array) => array.items().nth(step.parse().ok()?),
        None => Object::of(parent)?.get(&step.replace("~1", "/").replace("~0", "~")),
    })
}
