//! What a row of the field table says, and the routines that all views and builders share.
//!
//! A type has two constants. Its [`Layout`] names no other type, and is all that reading and
//! writing need. Its [`Type`] leads to everything inside it, and only the shape check uses it.

use super::Revision::{V2025_03_26, V2025_06_18, V2025_11_25};
use super::{Revision, Revisions};
use crate::error::{Result, error};
use crate::json::{FromJson, Object, Str, ToJson, Value, Writer};

pub(super) const ALL: Rule = Rule::of(Revisions::ALL);
pub(super) const LEGACY: Rule = Rule::of(Revisions::LEGACY);
pub(super) const STATELESS: Rule = Rule::of(Revisions::STATELESS);
pub(super) const SINCE_2025_03: Rule = Rule::of(Revisions::since(V2025_03_26));
pub(super) const SINCE_2025_06: Rule = Rule::of(Revisions::since(V2025_06_18));
pub(super) const SINCE_2025_11: Rule = Rule::of(Revisions::since(V2025_11_25));
pub(super) const ONLY_2025_11: Rule = Rule::of(Revisions::only(V2025_11_25));

/// Which revisions have a member, and what its absence means.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Rule {
    pub(crate) revisions: Revisions,
    required: Revisions,
    /// Revisions that relax `required`.
    optional: Revisions,
    absence: Absence,
}

/// What stands in for a member that is not there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Absence {
    Nothing,
    /// The session adds the member, so a builder may lack it.
    Session,
    Complete,
    Zero,
    Private,
    Empty,
}

impl Rule {
    const fn of(revisions: Revisions) -> Self {
        let none = Revisions::NONE;
        Self { revisions, required: none, optional: none, absence: Absence::Nothing }
    }

    pub(super) const fn required(self) -> Self {
        Self { required: self.revisions, ..self }
    }

    pub(super) const fn optional_in(self, some: Self) -> Self {
        Self { optional: some.revisions, ..self }
    }

    /// Required in the stateless era, where the session supplies it.
    pub(super) const fn by_session(self) -> Self {
        Self { required: Revisions::STATELESS, absence: Absence::Session, ..self }
    }

    /// Has a default. The stateless era requires its own members all the same.
    pub(super) const fn or(self, absence: Absence) -> Self {
        let is_legacy = self.revisions.contains(Revision::NEWEST_LEGACY);
        Self { absence, ..if is_legacy { self } else { self.required() } }
    }

    pub(crate) const fn is_required(self, revision: Revision) -> bool {
        self.required.contains(revision) && !self.optional.contains(revision)
    }

    pub(super) const fn default(self) -> Option<Value<'static>> {
        Some(Value::constant(match self.absence {
            Absence::Nothing | Absence::Session => return None,
            Absence::Complete => "\"complete\"",
            Absence::Zero => "0",
            Absence::Private => "\"private\"",
            Absence::Empty => "{}",
        }))
    }
}

/// The members of one type. `keys` and `rules` run in step.
#[derive(Debug)]
pub(crate) struct Layout {
    pub(crate) revisions: Revisions,
    /// A key and the constant string that it holds, such as `"type": "text"`.
    pub(crate) tag: Option<(&'static str, &'static str)>,
    pub(crate) keys: &'static [&'static str],
    pub(crate) rules: &'static [Rule],
}

impl Layout {
    /// Finds the members in one walk.
    pub(super) fn find<'a>(
        &self,
        value: Value<'a>,
        found: &mut [Option<Value<'a>>],
    ) -> Result<Object<'a>> {
        let object: Object<'a> = value.read()?;
        object.pick_into(self.keys, found);
        Ok(object)
    }

    pub(super) fn names(&self, key: Str<'_>) -> bool {
        self.tag.iter().map(|(key, _)| key).chain(self.keys).any(|known| key == *known)
    }

    /// Writes a builder. Bit `n` of `set` says that `member` can write the value of row `n`.
    pub(super) fn write(
        &self,
        writer: &mut Writer<'_>,
        set: u32,
        member: &dyn Fn(usize, &mut Writer<'_>),
        extra: &dyn Extra,
    ) {
        let revision = writer.revision();
        if revision.is_some_and(|revision| !self.revisions.contains(revision)) {
            let lacking = error!(Unsupported, "the revision in use does not have this kind");
            writer.fail(lacking.in_member(self.tag.map_or("", |(_, kind)| kind)));
        }
        let extras = || (0..).map_while(|index| extra.get(index));
        let is_replaced = |key: &str| extras().any(|(extra, _)| extra == key);
        writer.begin_object();
        if let Some((key, kind)) = self.tag.filter(|(key, _)| !is_replaced(key)) {
            writer.member(key, kind);
        }
        for (row, (&key, rule)) in self.keys.iter().zip(self.rules).enumerate() {
            if revision.is_some_and(|it| !rule.revisions.contains(it)) || is_replaced(key) {
                continue;
            }
            if set >> row & 1 != 0 {
                member(row, writer.key(key));
            } else if let Some(default) = rule.default() {
                if revision.is_some() || rule.revisions == Revisions::ALL {
                    writer.member(key, default);
                }
            } else if rule.absence != Absence::Session
                && revision.is_some_and(|revision| rule.is_required(revision))
            {
                let missing = error!(Missing, "the revision in use requires this member");
                writer.fail(missing.in_member(key));
            }
        }
        for (key, value) in extras() {
            writer.member(key, value);
        }
        writer.end();
    }
}

/// A builder's raw members, whether or not their values are `Sync`.
pub(super) trait Extra {
    fn get(&self, index: usize) -> Option<(&str, &dyn ToJson)>;
}

impl Extra for &[(&str, &dyn ToJson)] {
    fn get(&self, index: usize) -> Option<(&str, &dyn ToJson)> {
        <[_]>::get(self, index).copied()
    }
}

impl Extra for &[(&str, &(dyn ToJson + Sync))] {
    fn get(&self, index: usize) -> Option<(&str, &dyn ToJson)> {
        <[_]>::get(self, index).map(|&(key, value)| (key, value as &dyn ToJson))
    }
}

/// Reads a member that has a default.
pub(super) fn read_or_default<'a, T: FromJson<'a>>(
    value: Option<Value<'a>>,
    key: &'static str,
    rule: Rule,
) -> Result<T> {
    Object::read_required(value.filter(|value| !value.is_null()).or(rule.default()), key)
}

/// Whether a union's discriminating member is the string `name`. A spilled one is an error, as it
/// might have been.
pub(super) fn is(member: Option<Value<'_>>, name: &str) -> Result<bool> {
    match member.and_then(Value::stub) {
        Some(stub) => Err(crate::Error::spilled(stub)),
        None => Ok(member.and_then(Str::of).is_some_and(|text| text == name)),
    }
}

/// Whether a member is there and not `null`.
pub(super) fn has(member: Option<Value<'_>>) -> bool {
    member.is_some_and(|value| !value.is_null())
}

/// What a value must be. No type contains itself, so a walk over one has a fixed depth.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Type {
    Any,
    Bool,
    String,
    /// An integer that is not negative.
    Count,
    CountOrNull,
    Number,
    /// A number from 0 to 1.
    Fraction,
    Id,
    Object,
    Level,
    /// A tool's structured result: an object, or in the stateless era anything.
    Structured,
    /// A JSON Schema, which in these revisions must describe an object.
    Schema(Revisions),
    /// What a user entered in one field of a form.
    Answer,
    Choice(&'static [&'static str]),
    /// The type of the items, and their greatest number.
    List(&'static Type, usize),
    /// One value or, from 2025-11-25, a list of them.
    OneOrList(&'static Type),
    Map(&'static Type),
    Struct(&'static Layout, &'static [Type]),
    Union(&'static Union),
}

/// A choice between structs.
#[derive(Debug)]
pub(crate) struct Union {
    /// The members that tell the cases apart.
    pub(crate) keys: &'static [&'static str],
    #[cfg(any(test, feature = "arbitrary"))]
    pub(crate) cases: &'static [Type],
    /// The type of the case that a value is, if any.
    pub(super) case_of: fn(Value<'_>) -> Result<Option<&'static Type>>,
}
