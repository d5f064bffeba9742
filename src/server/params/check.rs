//! Checks arguments against their parameters, and declarations against themselves.

use super::{Param, Presence, Signature};
use crate::error::{Result, error};
use crate::json::{Array, Object, Str, Value};

/// How many objects deep a declaration may go. The checks recurse on a declaration, never further.
pub(super) const MOST_LEVELS: usize = 4;

/// What is wrong with a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::server) enum Mistake {
    Missing,
    Unfit,
    LoneSurrogate,
    /// It was dropped from a line that was too long.
    Spilled,
}

/// From an object, or one of an array of objects, to one of its members.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::server) struct Step {
    pub(super) item: u32,
    pub(super) position: u16,
}

/// The way from an argument to a member inside it.
pub(in crate::server) type Path = heapless::Vec<Step, MOST_LEVELS, u8>;

/// What is wrong with a call's arguments, and where.
#[derive(Clone, Debug)]
pub(in crate::server) struct Flaw {
    pub(in crate::server) mistake: Mistake,
    /// The place of the parameter among the others.
    pub(in crate::server) position: usize,
    pub(in crate::server) path: Path,
}

impl Param<'_> {
    /// What is wrong with this parameter's member of `object`, if anything. The way to a mistake
    /// that lies deeper is added to `path`.
    pub(in crate::server) fn mistake_in(
        &self,
        object: Object<'_>,
        path: &mut Path,
    ) -> Option<Mistake> {
        match self.argument_in(object) {
            None => self.is_required().then_some(Mistake::Missing),
            Some(value) => self.mistake(value, path),
        }
    }

    fn mistake(&self, value: Value<'_>, path: &mut Path) -> Option<Mistake> {
        if value.stub().is_some() {
            self.streamed_as().is_none().then_some(Mistake::Spilled)
        } else if self.accepts(value) {
            (self.of.extension?.check_inside)(self, value, path)
        } else if Str::of(value).is_some_and(|text| text.count_chars().is_none()) {
            Some(Mistake::LoneSurrogate)
        } else {
            Some(Mistake::Unfit)
        }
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
        let is_chosen = |text| self.position_of_choice(text).is_some();
        (self.of.measure)(self, value).is_some_and(|measure| least <= measure && measure <= most)
            && (self.choice(0).is_none() || Str::of(value).is_some_and(is_chosen))
    }

    fn check_declaration(&self, levels: usize) -> Result {
        if !self.schema.is_empty() {
            Value::parse(self.schema)?.read::<Object<'_>>()?;
        }
        if levels > 0 && self.streamed_as().is_some() {
            return Err(error!(InvalidValue, "a member of an object cannot be streamed"));
        }
        self.signature().check_declarations(levels + 1)?;
        match self.presence {
            Presence::Default(json)
                if self.mistake(Value::parse(json)?, &mut Path::new()).is_some() =>
            {
                Err(error!(InvalidValue, "a parameter refuses its own default"))
            }
            _ => Ok(()),
        }
    }
}

impl Signature<'_> {
    /// Finds mistakes in the declarations, around which so many objects are declared.
    pub(in crate::server) fn check_declarations(&self, levels: usize) -> Result {
        let params = || (0..usize::MAX).map_while(|position| self.get(position));
        if params().filter(|param| param.streamed_as().is_some()).count() > 1 {
            return Err(error!(InvalidValue, "only one parameter can be streamed"));
        }
        params().enumerate().try_for_each(|(position, param)| {
            if levels > MOST_LEVELS {
                return Err(super::nested::TOO_DEEP);
            }
            if params().take(position).any(|earlier| earlier.name == param.name) {
                return Err(error!(InvalidValue, "a name is declared twice"));
            }
            param.check_declaration(levels)
        })
    }
}
