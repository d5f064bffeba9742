//! JSON as a tree: made at random, spoilt, and spelt out.

use std::string::{String, ToString};
use std::vec::Vec;
use std::{format, vec};

use arbitrary::{Result, Unstructured};

use super::one_in;
use crate::json::{Array, Object, Str, Value};

/// Characters that are escaped, split lines, or stand at an edge of UTF-8's ranges.
const AWKWARD: &[char] = &[
    '"',
    '\\',
    '/',
    '\n',
    '\r',
    '\t',
    '\0',
    '\u{7f}',
    '\u{85}',
    'é',
    '\u{7ff}',
    '\u{800}',
    '\u{2028}',
    '\u{d7ff}',
    '\u{e000}',
    '\u{ffff}',
    '😀',
    '\u{10ffff}',
    '{',
    ']',
    ' ',
    '%',
];
const NUMBERS: &[&str] = &["0", "1", "-1", "-0", "0.5", "1.0", "2E+3", "1e-9", "9007199254740993"];
/// JSON that few readers expect, and text that is nearly JSON.
const ODDITIES: &[&str] = &[
    "null",
    "[]",
    "{}",
    "\"\"",
    "-1",
    "1.5",
    "1e999",
    "18446744073709551616",
    "\"\\ud800\"",
    "\"\\x\"",
    "NaN",
    "01",
    "tru",
];

#[derive(Clone, Debug)]
pub(super) enum Tree {
    /// JSON text that is written as it is.
    Raw(String),
    Text(String),
    List(Vec<Tree>),
    Object(Vec<(String, Tree)>),
}

impl Tree {
    pub(super) fn raw(json: impl ToString) -> Self {
        Self::Raw(json.to_string())
    }

    pub(super) fn text(text: &str) -> Self {
        Self::Text(text.into())
    }

    pub(super) fn object<const N: usize>(members: [(&str, Self); N]) -> Self {
        Self::Object(members.map(|(key, value)| (key.into(), value)).into())
    }

    /// The tree of `value`, whose depth the scanner has limited.
    pub(super) fn parse(value: Value<'_>) -> Self {
        match (Object::of(value), Array::of(value), Str::of(value)) {
            (Some(object), ..) => Self::Object(
                object.members().map(|(key, it)| (key.to_string(), Self::parse(it))).collect(),
            ),
            (_, Some(array), _) => Self::List(array.items().map(Self::parse).collect()),
            (.., Some(text)) => Self::Text(text.to_string()),
            _ => Self::raw(value),
        }
    }

    pub(super) fn get_mut(&mut self, key: &str) -> Option<&mut Self> {
        let Self::Object(members) = self else { return None };
        members.iter_mut().find(|(other, _)| other == key).map(|(_, value)| value)
    }

    /// Any value within that has no parts.
    pub(super) fn descend(&mut self, data: &mut Unstructured<'_>) -> Result<&mut Self> {
        let index = match self {
            Self::Object(members) if !members.is_empty() => data.choose_index(members.len())?,
            Self::List(items) if !items.is_empty() => data.choose_index(items.len())?,
            _ => return Ok(self),
        };
        let part = match self {
            Self::Object(members) => members.get_mut(index).map(|(_, value)| value),
            Self::List(items) => items.get_mut(index),
            _ => None,
        };
        part.ok_or(arbitrary::Error::EmptyChoose)?.descend(data)
    }

    pub(super) fn remove(&mut self, key: &str) {
        if let Self::Object(members) = self {
            members.retain(|(other, _)| other != key);
        }
    }

    /// Adds a member to an object, or replaces it.
    pub(super) fn set(&mut self, key: &str, value: Self) {
        self.remove(key);
        if let Self::Object(members) = self {
            members.push((key.into(), value));
        }
    }

    pub(super) fn any(data: &mut Unstructured<'_>, depth: u8) -> Result<Self> {
        Ok(match data.int_in_range(0..=if depth == 0 { 3 } else { 5 })? {
            0 => Self::raw(data.arbitrary::<bool>()?),
            1 => Self::number(data)?,
            2 => Self::Text(text(data)?),
            3 => Self::raw("null"),
            4 => Self::List(few(data, |data| Self::any(data, depth - 1))?),
            _ => Self::map(data, |data| Self::any(data, depth - 1))?,
        })
    }

    pub(super) fn number(data: &mut Unstructured<'_>) -> Result<Self> {
        Ok(match one_in(data, 2)? {
            true => Self::raw(data.arbitrary::<i32>()?),
            false => Self::raw(data.choose(NUMBERS)?),
        })
    }

    /// An object whose keys differ, and are none that the protocol names.
    pub(super) fn map(
        data: &mut Unstructured<'_>,
        mut value: impl FnMut(&mut Unstructured<'_>) -> Result<Self>,
    ) -> Result<Self> {
        let values = few(data, &mut value)?.into_iter().enumerate();
        let members = values.map(|(index, value)| Ok((format!("{}{index}", text(data)?), value)));
        members.collect::<Result<_>>().map(Self::Object)
    }

    /// Loses, repeats, buries or replaces one value, at any depth.
    pub(super) fn spoil(&mut self, data: &mut Unstructured<'_>) -> Result<()> {
        match self {
            Self::Object(members) if !members.is_empty() && !one_in(data, 8)? => {
                let (key, mut value) = members.swap_remove(data.choose_index(members.len())?);
                match data.int_in_range(0..=7)? {
                    0 => return Ok(()),
                    1 => members.push((key.clone(), value.clone())),
                    _ => {}
                }
                value.spoil(data)?;
                members.push((key, value));
            }
            Self::List(items) if !items.is_empty() && !one_in(data, 8)? => {
                let index = data.choose_index(items.len())?;
                items.get_mut(index).map_or(Ok(()), |item| item.spoil(data))?;
            }
            _ => {
                *self = match data.int_in_range(0..=3)? {
                    0 => Self::any(data, 1)?,
                    1 => {
                        let depth = data.int_in_range(120..=132)?;
                        Self::Raw("[".repeat(depth) + &"]".repeat(depth))
                    }
                    _ => Self::raw(data.choose(ODDITIES)?),
                };
            }
        }
        Ok(())
    }

    /// The JSON with no space or needless escape.
    pub(super) fn plain(&self) -> Result<Vec<u8>> {
        let mut json = String::new();
        self.spell(&mut Unstructured::new(&[]), &mut json).map(|()| json.into_bytes())
    }

    /// Writes the tree with its members in any order, with spaces and needless escapes.
    pub(super) fn spell(&self, data: &mut Unstructured<'_>, json: &mut String) -> Result<()> {
        match self {
            Self::Raw(raw) => json.push_str(raw),
            Self::Text(text) => quote(text, one_in(data, 16)?, json),
            Self::List(items) => {
                json.push('[');
                for (index, item) in items.iter().enumerate() {
                    json.push_str(if index > 0 { "," } else { "" });
                    item.spell(data, json)?;
                }
                json.push(']');
            }
            Self::Object(members) => {
                let style: u8 = data.arbitrary()?;
                let gap = if style % 8 == 7 { " " } else { "" };
                let mut members: Vec<_> = members.iter().collect();
                let turns = usize::from(style >> 5).min(members.len());
                members.rotate_left(turns);
                if style & 8 != 0 {
                    members.reverse();
                }
                json.push('{');
                for (index, (key, value)) in members.into_iter().enumerate() {
                    json.extend([if index > 0 { "," } else { "" }, gap]);
                    quote(key, style % 32 == 31, json);
                    json.extend([":", gap]);
                    value.spell(data, json)?;
                }
                json.extend([gap, "}"]);
            }
        }
        Ok(())
    }
}

fn quote(text: &str, escapes_all: bool, json: &mut String) {
    json.push('"');
    for character in text.chars() {
        match character {
            _ if escapes_all || character < ' ' && character != '\n' => {
                let mut units = [0; 2];
                let units = character.encode_utf16(&mut units).iter();
                json.extend(units.map(|unit| format!("\\u{unit:04x}")));
            }
            '\n' => json.push_str("\\n"),
            '"' | '\\' => json.extend(['\\', character]),
            _ => json.push(character),
        }
    }
    json.push('"');
}

/// Up to three of something.
pub(super) fn few<T>(
    data: &mut Unstructured<'_>,
    mut item: impl FnMut(&mut Unstructured<'_>) -> Result<T>,
) -> Result<Vec<T>> {
    (0..data.int_in_range(0..=3)?).map(|_| item(data)).collect()
}

/// Mostly a few characters, and now and then more than a small buffer holds.
pub(super) fn text(data: &mut Unstructured<'_>) -> Result<String> {
    let mut text = String::new();
    for _ in 0..data.int_in_range(0..=8)? {
        text.push(match data.arbitrary::<u8>()? {
            ascii @ 0..0x80 => ascii.into(),
            0x80..0xF0 => *data.choose(AWKWARD)?,
            _ => data.arbitrary()?,
        });
    }
    Ok(if one_in(data, 32)? { text.repeat(data.arbitrary::<u8>()?.into()) } else { text })
}

pub(super) fn base64(data: &mut Unstructured<'_>) -> Result<Tree> {
    let bytes = text(data)?;
    let mut buffer = vec![0; 2 * bytes.len() + 8];
    let json = crate::json::Writer::to_slice(&crate::json::Base64(bytes.as_bytes()), &mut buffer);
    json.map(Tree::raw).or(Err(arbitrary::Error::IncorrectFormat))
}
