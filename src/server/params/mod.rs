//! A parameter's declaration, and the three things that it yields: the check of an argument
//! (`check`), its JSON Schema (`schema`), and the words that tell a model what was wrong (`words`).

mod check;
#[cfg(feature = "schemars")]
mod derived;
mod nested;
mod schema;
mod signature;
mod types;
mod words;

pub(super) use check::{Flaw, Mistake, Path};
#[cfg(feature = "schemars")]
pub(super) use derived::HasSchema;
pub use signature::Signature;
pub use signature::{Choices, Params};
pub(crate) use types::Type;

use self::signature::Contents;
use crate::json::{Object, Streamed, Value};

/// The extremes mean that there is no bound.
const UNBOUNDED: [i64; 2] = [i64::MIN, i64::MAX];

/// Bounds on a count, in which the extremes of a `u32` mean no bound.
#[inline(always)]
const fn count_bounds(least: u32, most: u32) -> [i64; 2] {
    let least = if least == 0 { i64::MIN } else { least as i64 };
    [least, if most == u32::MAX { i64::MAX } else { most as i64 }]
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Presence<'a> {
    Required,
    Optional,
    Default(&'a str),
}

/// The declaration of one parameter of a tool or a prompt. From it come the parameter's schema, the
/// check of its argument, and the message that tells a model what was wrong. [`tool!`](super::tool)
/// makes these from Rust types.
#[derive(Clone, Copy, Debug)]
pub struct Param<'a> {
    pub(super) name: &'a str,
    pub(super) description: &'a str,
    pub(crate) of: &'static Type,
    /// The least and the most, in the type's own measure.
    pub(crate) bounds: [i64; 2],
    /// For a fixed-point number its decimals, and for a short string its most bytes.
    pub(crate) size: u16,
    contents: Contents<'a>,
    /// For an array, the least and the most items.
    pub(super) items: Option<[u32; 2]>,
    pub(super) presence: Presence<'a>,
    schema: &'a str,
}

/// The constructors and setters are inlined, or a table that is read at run time would copy the
/// whole parameter for each.
impl<'a> Param<'a> {
    #[inline(always)]
    pub(crate) const fn new(name: &'a str, of: &'static Type) -> Self {
        Self {
            name,
            description: "",
            of,
            bounds: UNBOUNDED,
            size: 0,
            contents: Contents::Any,
            items: None,
            presence: Presence::Required,
            schema: "",
        }
    }

    /// `true` or `false`.
    pub const fn boolean(name: &'a str) -> Self {
        Self::new(name, &types::BOOLEAN)
    }

    /// An integer that fits an `i64`. `1.0` is one; `1.5` and `"1"` are not.
    pub const fn integer(name: &'a str) -> Self {
        Self::new(name, &types::INTEGER)
    }

    /// A number that fits an `f64`.
    pub const fn number(name: &'a str) -> Self {
        Self::new(name, &types::NUMBER)
    }

    /// A number with at most this many decimals, which is checked without floating-point code. Its
    /// [`range`](Self::range) is given in units of the last decimal: with one decimal, 305 stands
    /// for 30.5.
    pub const fn fixed(name: &'a str, decimals: u8) -> Self {
        Self { size: decimals as u16, ..Self::new(name, &types::FIXED) }
    }

    /// A string with no lone surrogate.
    pub const fn string(name: &'a str) -> Self {
        Self::new(name, &types::STRING)
    }

    /// Any object, unless it is given [`members`](Self::members).
    pub const fn object(name: &'a str) -> Self {
        Self::new(name, &types::OBJECT)
    }

    /// Any JSON.
    pub const fn json(name: &'a str) -> Self {
        Self::new(name, &types::ANY)
    }

    /// A string of any length, whose text, or whose bytes decoded from base64, go to the
    /// [staging sink](super::Server::with_staging) as they arrive. A tool can have one such
    /// parameter. Tools whose streamed parameters have the same name must use the same `form`,
    /// because the argument may arrive before the tool's name does.
    pub const fn streamed(name: &'a str, form: Streamed) -> Self {
        match form {
            Streamed::Text => Self::new(name, &types::STREAMED_TEXT),
            Streamed::Base64 => Self::new(name, &types::STREAMED_BYTES),
        }
    }

    /// The same parameter under another name.
    #[must_use]
    #[inline(always)]
    pub const fn named(self, name: &'a str) -> Self {
        Self { name, ..self }
    }

    /// Tells the model what the parameter is for.
    #[must_use]
    #[inline(always)]
    pub const fn description(self, description: &'a str) -> Self {
        Self { description, ..self }
    }

    /// Bounds an integer, inclusively.
    #[must_use]
    #[inline(always)]
    pub const fn range(self, least: i64, most: i64) -> Self {
        if matches!(self.of.name.as_bytes(), b"number") && self.of.extension.is_none() {
            self.between(least as f64, most as f64)
        } else {
            Self { bounds: [least, most], ..self }
        }
    }

    /// Bounds a number, inclusively. An infinity leaves that side open.
    #[must_use]
    #[inline(always)]
    pub const fn between(self, least: f64, most: f64) -> Self {
        let least = if least.is_finite() { types::rank(least) } else { i64::MIN };
        let most = if most.is_finite() { types::rank(most) } else { i64::MAX };
        Self { of: &types::NUMBER, bounds: [least, most], ..self }
    }

    /// Bounds the characters of a string, inclusively. A streamed one has no bounds.
    #[must_use]
    #[inline(always)]
    pub const fn length(self, least: u32, most: u32) -> Self {
        Self { bounds: count_bounds(least, most), ..self }
    }

    /// Makes it a string whose UTF-8 takes at most so many bytes, so that it fits a buffer of that
    /// size. JSON Schema can bound only characters, so the description tells the model of this.
    #[must_use]
    #[inline(always)]
    pub const fn within_bytes(self, most: u16) -> Self {
        let [least_characters, most_characters] = self.bounds;
        let longest = if most_characters < most as i64 { most_characters } else { most as i64 };
        Self { of: &types::SHORT_STRING, size: most, bounds: [least_characters, longest], ..self }
    }

    /// Allows a string to be only one of these.
    #[must_use]
    #[inline(always)]
    pub const fn choices(self, choices: &'a [&'a str]) -> Self {
        Self { contents: Contents::Choices(choices), ..self }
    }

    /// [`choices`](Self::choices), from a table that is not a slice.
    #[must_use]
    #[inline(always)]
    pub const fn choices_from(self, choices: &'a dyn Choices) -> Self {
        Self { contents: Contents::ChoicesFrom(choices), ..self }
    }

    /// Makes it an object with these members, which are checked as a tool's arguments are. Objects
    /// may lie four deep. [`record!`](super::record) declares a struct with its members.
    #[must_use]
    #[inline(always)]
    pub const fn members(self, members: &'a [Param<'a>]) -> Self {
        Self { of: &nested::RECORD, contents: Contents::Members(members), ..self }
    }

    /// [`members`](Self::members), from a table that is not a slice.
    #[must_use]
    #[inline(always)]
    pub const fn members_from(self, members: &'a dyn Params) -> Self {
        Self { of: &nested::RECORD, contents: Contents::MembersFrom(members), ..self }
    }

    /// Makes it an array of from `least` to `most` such values. The other rules apply to each.
    #[must_use]
    #[inline(always)]
    pub const fn items(self, least: u32, most: u32) -> Self {
        Self { items: Some([least, most]), ..self }
    }

    /// Lets the argument be left out, or be `null`.
    #[must_use]
    #[inline(always)]
    pub const fn optional(self) -> Self {
        Self { presence: Presence::Optional, ..self }
    }

    /// Lets the argument be left out, and gives the JSON that then stands for it.
    #[must_use]
    #[inline(always)]
    pub const fn default(self, json: &'a str) -> Self {
        Self { presence: Presence::Default(json), ..self }
    }

    /// Publishes this JSON Schema for the parameter, in place of the one made from its declaration.
    /// The argument is still checked only against the declaration.
    #[must_use]
    #[inline(always)]
    pub const fn schema(self, json: &'a str) -> Self {
        Self { schema: json, ..self }
    }

    /// The value that a handler sees: the argument, or else the default.
    pub(super) fn resolve<'v>(&self, argument: Option<Value<'v>>) -> Option<Value<'v>>
    where
        'a: 'v,
    {
        let takes_null = self.of.name.is_empty() && self.items.is_none();
        argument.filter(|value| takes_null || !value.is_null()).or_else(|| match self.presence {
            Presence::Default(json) => Value::parse(json).ok(),
            _ => None,
        })
    }

    /// [`resolve`](Self::resolve), for this parameter's member of `object`.
    pub(crate) fn argument_in<'v>(&self, object: Object<'v>) -> Option<Value<'v>>
    where
        'a: 'v,
    {
        self.resolve(object.get(self.name))
    }

    pub(super) const fn required(self) -> Self {
        Self { presence: Presence::Required, ..self }
    }

    pub(super) const fn is_required(&self) -> bool {
        matches!(self.presence, Presence::Required)
    }

    /// The form in which its argument goes to the staging sink, if it does.
    pub(super) const fn streamed_as(&self) -> Option<Streamed> {
        self.of.streamed
    }

    pub(super) fn is_plain_string(&self) -> bool {
        self.of.name == "string" && self.items.is_none() && self.streamed_as().is_none()
    }

    fn decimals(&self) -> u8 {
        self.size as u8
    }

    fn item_bounds(&self) -> Option<[i64; 2]> {
        self.items.map(|[least, most]| count_bounds(least, most))
    }
}
