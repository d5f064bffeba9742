//! Reads the members of an object one after the other, and keeps the first error.
//!
//! It gives the errors that [`Object::required`](super::Object::required) would. But one copy of
//! it serves every type, and no error is passed along, which is far less code.

use super::Value;
use super::collections::missing;
use crate::error::{Cause, Error, Result, cause};

/// What a member must be.
pub(crate) struct Form {
    pub(crate) is_required: bool,
    pub(crate) accepts: fn(Value<'_>) -> bool,
    pub(crate) otherwise: &'static Cause,
}

impl Form {
    pub(crate) const STRING: Self = Self {
        is_required: false,
        accepts: |value| value.first() == b'"',
        otherwise: cause!(WrongType, "expected a string"),
    };

    pub(crate) const OBJECT: Self = Self {
        is_required: false,
        accepts: |value| value.first() == b'{',
        otherwise: cause!(WrongType, "expected an object"),
    };

    pub(crate) const REQUIRED_STRING: Self = Self { is_required: true, ..Self::STRING };
    pub(crate) const REQUIRED_OBJECT: Self = Self { is_required: true, ..Self::OBJECT };
}

pub(crate) struct Fields<'a> {
    /// The object being read. [`Value::ABSENT`] has no members.
    pub(crate) object: Value<'a>,
    pub(crate) outcome: Result,
}

impl<'a> Fields<'a> {
    #[inline(always)]
    pub(crate) fn of(object: Value<'a>) -> Self {
        Self { object, outcome: Ok(()) }
    }

    /// The member, or [`Value::ABSENT`] if it is left out, `null` or wrong.
    #[inline(never)]
    pub(crate) fn read(&mut self, key: &'static str, form: &Form) -> Value<'a> {
        let value = self.object.member(key);
        if (form.accepts)(value) {
            return value;
        }
        if self.outcome.is_ok() && (form.is_required || !value.is_null()) {
            let error = if value.is_present() { Error::new(form.otherwise) } else { missing() };
            self.outcome = Err(value.mismatch(error).in_member(key));
        }
        Value::ABSENT
    }
}
