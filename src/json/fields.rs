//! Describes a member of an object as data.
//!
//! It gives the errors that [`Object::required`](super::Object::required) would. But one copy of
//! the code serves every type, which is far smaller.

use super::Value;
use super::collections::missing;
use crate::error::{Cause, Error, cause};

/// What a value must be.
pub(crate) struct Form {
    pub(crate) accepts: fn(Value<'_>) -> bool,
    pub(crate) otherwise: &'static Cause,
}

impl Form {
    pub(crate) const STRING: &Self = &Self {
        accepts: |value| value.first() == b'"',
        otherwise: cause!(WrongType, "expected a string"),
    };

    pub(crate) const OBJECT: &Self = &Self {
        accepts: |value| value.first() == b'{',
        otherwise: cause!(WrongType, "expected an object"),
    };

    pub(crate) const ARRAY: &Self = &Self {
        accepts: |value| value.first() == b'[',
        otherwise: cause!(WrongType, "expected an array"),
    };

    pub(crate) const BOOLEAN: &Self = &Self {
        accepts: |value| matches!(value.first(), b't' | b'f'),
        otherwise: cause!(WrongType, "expected true or false"),
    };
}

/// A member that an object must have, or may have.
pub(crate) struct Field {
    pub(crate) key: &'static str,
    pub(crate) form: &'static Form,
    is_required: bool,
}

impl Field {
    pub(crate) const fn required(key: &'static str, form: &'static Form) -> Self {
        Self { key, form, is_required: true }
    }

    /// A member that may be left out, or be `null`.
    pub(crate) const fn optional(key: &'static str, form: &'static Form) -> Self {
        Self { key, form, is_required: false }
    }

    /// The error for a value that the form does not accept, unless the member may be left out.
    pub(crate) fn objection(&self, value: Value<'_>) -> Option<Error> {
        let error = if value.is_present() { Error::new(self.form.otherwise) } else { missing() };
        (self.is_required || !value.is_null()).then(|| value.mismatch(error).in_member(self.key))
    }
}
