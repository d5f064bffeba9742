//! The declaration of one parameter, and the check of an argument against it.

use super::service::{check_table, entries};
use crate::error::{Error, Result, error};
use crate::json::{Array, Number, Object, Str, Streamed, Value, Writer};

/// What is particular to one type of parameter. Reached by pointer, so that a server with no
/// `number` parameter links no float code.
#[derive(Debug)]
pub(crate) struct Type {
    /// Its name in JSON Schema; empty for any JSON.
    pub(super) name: &'static str,
    pub(super) in_words: &'static str,
    /// The schema's words for the two bounds.
    pub(super) bound_keys: [&'static str; 2],
    /// What follows a bound, in words.
    pub(super) unit: &'static str,
    /// The value as the bounds see it, if it has this type.
    measure: fn(Value<'_>) -> Option<i64>,
    pub(super) put_bound: fn(&mut Writer<'_>, i64),
}

impl Type {
    pub(crate) fn takes_null(&self) -> bool {
        self.name.is_empty()
    }
}

const RANGE: [&str; 2] = ["minimum", "maximum"];

const ANY: Type = Type {
    name: "",
    in_words: "any JSON",
    bound_keys: RANGE,
    unit: "",
    measure: |_| Some(0),
    put_bound: |json, bound| json.put_signed(bound),
};

const BOOLEAN: Type = Type {
    name: "boolean",
    in_words: "true or false",
    measure: |value| matches!(value.first(), b't' | b'f').then_some(0),
    ..ANY
};

const OBJECT: Type = Type {
    name: "object",
    in_words: "an object",
    measure: |value| Object::of(value).map(|_| 0),
    ..ANY
};

const INTEGER: Type =
    Type { name: "integer", in_words: "an integer", measure: |value| value.integer(), ..ANY };

const NUMBER: Type = Type {
    name: "number",
    in_words: "a number",
    measure: |value| Number::of(value)?.as_f64().map(rank),
    put_bound: |json, bound| {
        json.put_value(&f64::from_bits(flip_negative(bound).cast_unsigned()), 0)
    },
    ..ANY
};

const STRING: Type = Type {
    name: "string",
    in_words: "a string",
    bound_keys: ["minLength", "maxLength"],
    unit: " characters",
    measure: |value| Str::of(value)?.count_chars().map(|count| count as i64),
    ..ANY
};

/// What surrounds the values of a parameter that has [`items`](Param::items).
pub(super) const ITEMS: Type =
    Type { in_words: "an array", bound_keys: ["minItems", "maxItems"], unit: " items", ..ANY };

/// Bounds on a count, in which the extremes of a `u32` mean no bound.
#[inline(always)]
const fn count_bounds(least: u32, most: u32) -> [i64; 2] {
    let least = if least == 0 { i64::MIN } else { least as i64 };
    [least, if most == u32::MAX { i64::MAX } else { most as i64 }]
}

/// An integer that orders as `number` does, with both zeros alike.
const fn rank(number: f64) -> i64 {
    let bits = number.to_bits().cast_signed();
    if bits == i64::MIN { 0 } else { flip_negative(bits) }
}

const fn flip_negative(bits: i64) -> i64 {
    if bits < 0 { bits ^ i64::MAX } else { bits }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Presence<'a> {
    Required,
    Optional,
    Default(&'a str),
}

/// One parameter of a tool or a prompt. The declaration yields its schema, its check, and the
/// words that tell a model what was wrong. [`tool!`](super::tool) makes these from Rust types.
#[derive(Clone, Copy, Debug)]
pub struct Param<'a> {
    pub(super) name: &'a str,
    pub(super) description: &'a str,
    pub(crate) of: &'static Type,
    /// The least and the most, in the type's own measure. The extremes mean no bound.
    pub(crate) bounds: [i64; 2],
    pub(super) choices: Allowed<'a>,
    /// For an array, the least and the most items.
    pub(super) items: Option<[u32; 2]>,
    pub(super) presence: Presence<'a>,
    pub(crate) streamed: Option<Streamed>,
    pub(super) schema: &'a str,
}

pub(super) const UNBOUNDED: [i64; 2] = [i64::MIN, i64::MAX];

impl<'a> Param<'a> {
    // This and the setters are inlined, or a table that is read at run time would copy the whole
    // parameter for each.
    #[inline(always)]
    pub(crate) const fn new(name: &'a str, of: &'static Type) -> Self {
        Self {
            name,
            description: "",
            of,
            bounds: UNBOUNDED,
            choices: Allowed::Slice(&[]),
            items: None,
            presence: Presence::Required,
            streamed: None,
            schema: "",
        }
    }

    /// `true` or `false`.
    pub const fn boolean(name: &'a str) -> Self {
        Self::new(name, &BOOLEAN)
    }

    /// An integer that fits an `i64`. `1.0` is one; `1.5` and `"1"` are not.
    pub const fn integer(name: &'a str) -> Self {
        Self::new(name, &INTEGER)
    }

    /// A number that fits an `f64`.
    pub const fn number(name: &'a str) -> Self {
        Self::new(name, &NUMBER)
    }

    /// A string with no lone surrogate.
    pub const fn string(name: &'a str) -> Self {
        Self::new(name, &STRING)
    }

    /// Any object.
    pub const fn object(name: &'a str) -> Self {
        Self::new(name, &OBJECT)
    }

    /// Any JSON.
    pub const fn json(name: &'a str) -> Self {
        Self::new(name, &ANY)
    }

    /// A string of any length, which goes to the [staging sink](super::Server::with_staging) as
    /// text or, from base64, as bytes. A tool can have one. Tools that share its name must agree
    /// on its form, because it may arrive before the tool's name does.
    pub const fn streamed(name: &'a str, form: Streamed) -> Self {
        Self { streamed: Some(form), ..Self::string(name) }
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
        let is_number = matches!(self.of.name.as_bytes(), b"number");
        if is_number { self.between(least as f64, most as f64) } else { self.bounded(least, most) }
    }

    /// Bounds a number, inclusively. An infinity leaves that side open.
    #[must_use]
    pub const fn between(self, least: f64, most: f64) -> Self {
        let least = if least.is_finite() { rank(least) } else { i64::MIN };
        let most = if most.is_finite() { rank(most) } else { i64::MAX };
        Self { of: &NUMBER, ..self.bounded(least, most) }
    }

    /// Bounds the characters of a string, inclusively. A streamed one has no bounds.
    #[must_use]
    #[inline(always)]
    pub const fn length(self, least: u32, most: u32) -> Self {
        Self { bounds: count_bounds(least, most), ..self }
    }

    #[inline(always)]
    pub(crate) const fn bounded(self, least: i64, most: i64) -> Self {
        Self { bounds: [least, most], ..self }
    }

    /// Allows a string to be only one of these.
    #[must_use]
    #[inline(always)]
    pub const fn choices(self, choices: &'a [&'a str]) -> Self {
        Self { choices: Allowed::Slice(choices), ..self }
    }

    /// [`choices`](Self::choices), from a table that is not a slice.
    #[must_use]
    #[inline(always)]
    pub const fn choices_from(self, choices: &'a dyn Choices) -> Self {
        Self { choices: Allowed::Table(choices), ..self }
    }

    pub(super) fn choice(&self, index: usize) -> Option<&'a str> {
        match self.choices {
            Allowed::Slice(choices) => choices.get(index).copied(),
            Allowed::Table(choices) => choices.choice(index),
        }
    }

    /// Makes it an array of from `least` to `most` such values. The other rules apply to each.
    #[must_use]
    #[inline(always)]
    pub const fn items(self, least: u32, most: u32) -> Self {
        Self { items: Some([least, most]), ..self }
    }

    pub(super) fn item_bounds(&self) -> Option<[i64; 2]> {
        self.items.map(|[least, most]| count_bounds(least, most))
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

    /// Shows this JSON Schema in place of the one that the declaration yields. The check stays
    /// the declaration's.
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
        let takes_null = self.of.takes_null() && self.items.is_none();
        argument.filter(|value| takes_null || !value.is_null()).or_else(|| match self.presence {
            Presence::Default(json) => Value::parse(json).ok(),
            _ => None,
        })
    }

    fn accepts(&self, value: Value<'_>) -> bool {
        let Some([least, most]) = self.items else { return self.accepts_one(value) };
        let count = Array::of(value).and_then(|array| {
            array.items().try_fold(0_u32, |count, item| {
                self.accepts_one(item).then(|| count.saturating_add(1))
            })
        });
        count.is_some_and(|count| least <= count && count <= most)
    }

    fn accepts_one(&self, value: Value<'_>) -> bool {
        let [least, most] = self.bounds;
        let is_chosen =
            |text: Str<'_>| entries(|index| self.choice(index)).any(|(_, it)| text == it);
        (self.of.measure)(value).is_some_and(|measure| least <= measure && measure <= most)
            && (self.choice(0).is_none() || Str::of(value).is_some_and(is_chosen))
    }

    /// What is wrong with an argument, if anything.
    fn flaw(&self, argument: Option<Value<'_>>) -> Option<Flaw> {
        match self.resolve(argument) {
            None => (matches!(self.presence, Presence::Required)).then_some(Flaw::Missing),
            Some(value) if value.stub().is_some() => {
                self.streamed.is_none().then_some(Flaw::Spilled)
            }
            Some(value) if self.accepts(value) => None,
            Some(value) if Str::of(value).is_some_and(|text| text.count_chars().is_none()) => {
                Some(Flaw::LoneSurrogate)
            }
            Some(_) => Some(Flaw::Unfit),
        }
    }

    fn check(&self) -> Result {
        if !self.schema.is_empty() {
            Value::parse(self.schema)?.read::<Object<'_>>()?;
        }
        match self.presence {
            Presence::Default(json) if !self.accepts(Value::parse(json)?) => {
                Err(error!(InvalidValue, "a parameter refuses its own default"))
            }
            _ => Ok(()),
        }
    }
}

/// What is wrong with an argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Flaw {
    Missing,
    Unfit,
    LoneSurrogate,
    Spilled,
}

/// Parameters that are not in a slice; see [`Catalog`](super::Catalog).
pub trait Params: Sync {
    /// The parameter at `index`, or `None` past the last.
    fn param(&self, index: usize) -> Option<Param<'_>>;
}

/// The choices of a string that are not in a slice; see [`Catalog`](super::Catalog).
pub trait Choices: Sync {
    /// The choice at `index`, or `None` past the last.
    fn choice(&self, index: usize) -> Option<&str>;
}

#[derive(Clone, Copy)]
pub(super) enum Allowed<'a> {
    Slice(&'a [&'a str]),
    Table(&'a dyn Choices),
}

impl core::fmt::Debug for Allowed<'_> {
    fn fmt(&self, formatter: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        match self {
            Self::Slice(choices) => choices.fmt(formatter),
            Self::Table(_) => formatter.write_str("[..]"),
        }
    }
}

/// The parameters of one tool or prompt.
#[derive(Clone, Copy)]
pub(super) enum Signature<'a> {
    Slice(&'a [Param<'a>]),
    Table(&'a dyn Params),
}

impl<'a> Signature<'a> {
    pub(super) const EMPTY: Self = Self::Slice(&[]);

    pub(super) fn get(self, index: usize) -> Option<Param<'a>> {
        match self {
            Self::Slice(params) => params.get(index).copied(),
            Self::Table(params) => params.param(index),
        }
    }

    pub(super) fn iter(self) -> impl Iterator<Item = Param<'a>> {
        entries(move |index| self.get(index)).map(|(_, param)| param)
    }

    /// The index of the first parameter that is wanted. Unlike [`iter`](Self::iter), it has only
    /// one copy of a parameter on the stack.
    #[inline(never)]
    pub(super) fn position(self, is_wanted: &mut dyn FnMut(&Param<'a>) -> bool) -> Option<usize> {
        let mut index = 0;
        while !is_wanted(self.get(index).as_ref()?) {
            index += 1;
        }
        Some(index)
    }

    pub(super) fn for_each(self, mut visit: impl FnMut(&Param<'a>)) {
        self.position(&mut |param| {
            visit(param);
            false
        });
    }

    /// The first parameter whose argument is wrong, by index.
    pub(super) fn first_flaw(self, arguments: Object<'_>) -> Option<(usize, Flaw)> {
        /// How many parameters one walk over the arguments serves.
        const GROUP: usize = 8;
        if cfg!(feature = "small") {
            let mut flaw = None;
            let index = self.position(&mut |param| {
                flaw = param.flaw(arguments.get(param.name));
                flaw.is_some()
            });
            return index.zip(flaw);
        }
        let mut first = 0;
        while self.get(first).is_some() {
            let name = |offset| self.get(first + offset).map_or("", |param| param.name);
            let found = arguments.pick::<GROUP>(core::array::from_fn(name));
            for (index, argument) in (first..).zip(found) {
                if let Some(flaw) = self.get(index)?.flaw(argument) {
                    return Some((index, flaw));
                }
            }
            first += GROUP;
        }
        None
    }

    pub(super) fn check(self) -> Result<(), Error> {
        if self.iter().filter(|param| param.streamed.is_some()).count() > 1 {
            return Err(error!(InvalidValue, "only one parameter can be streamed"));
        }
        check_table(|index| self.get(index), |param| param.name, Param::check)
            .map_err(|(_, error)| error)
    }
}
