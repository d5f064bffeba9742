//! Your own types as JSON, through serde, with no heap.
//!
//! serde-json-core converts numbers and booleans, in both directions. It is shown one scalar at a
//! time, which the scanner has passed or which is known to be finite. Structure and strings go
//! through this crate's views and [`Writer`]: there serde-json-core 0.7 mishandles escapes, panics
//! on some shapes, forgets which field failed, and needs its whole output in one buffer.
//! A build for size does without it, as its float code is large and can panic.

mod read;
mod write;

use core::fmt::Display;

use serde::de::{Expected, Unexpected};
use serde::{Deserialize, Serialize};

use super::{FromJson, Object, ToJson, Value, Writer};
use crate::error::{Error, ErrorKind, Result, error};

/// The longest string that is unescaped, or key that is formatted, on the stack.
const STACK_TEXT: usize = 256;

/// Makes a `Serialize` type [`ToJson`], and a `Deserialize` type [`FromJson`].
///
/// Reading this way has no scratch buffer, so a string with escapes cannot be borrowed as a `&str`
/// and, unless it goes into a `String` under the feature `std`, can be 256 bytes at most.
/// [`Value::deserialize`] has neither limit.
///
/// ```
/// use mcpline::json::{Serde, Value, Writer};
///
/// #[derive(serde::Serialize, serde::Deserialize)]
/// struct Led {
///     pin: u8,
///     on: bool,
/// }
///
/// let Serde(led): Serde<Led> = Value::parse(r#"{"on": true, "pin": 13}"#)?.read()?;
/// assert_eq!(Writer::to_slice(&Serde(&led), &mut [0; 32])?, r#"{"pin":13,"on":true}"#);
/// # Ok::<(), mcpline::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Serde<T>(pub T);

impl<T: Serialize> ToJson for Serde<T> {
    fn to_json(&self, writer: &mut Writer<'_>) {
        if let Err(error) = self.0.serialize(write::Output::value(writer)) {
            writer.fail(error);
        }
    }
}

impl<'a, T: Deserialize<'a>> FromJson<'a> for Serde<T> {
    fn from_json(value: Value<'a>) -> Result<Self> {
        value.deserialize(&mut []).map(Self)
    }
}

impl<'a> Value<'a> {
    /// Reads the value as a `Deserialize` type. Strings with escapes, and bytes in base64, are
    /// decoded into `scratch`, where a `T` may borrow them. A `scratch` as long as the value's text
    /// is always enough.
    ///
    /// ```
    /// #[derive(serde::Deserialize)]
    /// struct Note<'a> {
    ///     text: &'a str,
    /// }
    ///
    /// let mut scratch = [0; 64];
    /// let json = mcpline::json::Value::parse(r#"{"text": "tea \ud83c\udf75"}"#)?;
    /// assert_eq!(json.deserialize::<Note>(&mut scratch)?.text, "tea 🍵");
    /// # Ok::<(), mcpline::Error>(())
    /// ```
    pub fn deserialize<T: Deserialize<'a>>(self, mut scratch: &'a mut [u8]) -> Result<T> {
        T::deserialize(read::Input::value(self, &mut scratch)).map_err(|error| match error.kind() {
            ErrorKind::Overflow => error.with_number(self.bytes().len()),
            _ => error,
        })
    }
}

impl<'a> Object<'a> {
    /// See [`Value::deserialize`].
    pub fn deserialize<T: Deserialize<'a>>(self, scratch: &'a mut [u8]) -> Result<T> {
        self.as_value().deserialize(scratch)
    }
}

/// An [`Error`] has no room for formatted text, so it keeps the kind of fault and the field.
impl serde::de::Error for Error {
    fn custom<T: Display>(_: T) -> Self {
        error!(InvalidValue, "the value is not one that its type accepts")
    }

    fn invalid_type(_: Unexpected<'_>, _: &dyn Expected) -> Self {
        error!(WrongType, "the value has the wrong type")
    }

    fn invalid_length(_: usize, _: &dyn Expected) -> Self {
        wrong_length()
    }

    fn unknown_variant(_: &str, _: &'static [&'static str]) -> Self {
        error!(InvalidValue, "not one of the allowed names")
    }

    fn unknown_field(_: &str, _: &'static [&'static str]) -> Self {
        error!(InvalidValue, "the object has a member that is not allowed")
    }

    fn missing_field(field: &'static str) -> Self {
        error!(Missing, "a required member is missing").in_member(field)
    }

    fn duplicate_field(field: &'static str) -> Self {
        error!(InvalidValue, "the member is given twice").in_member(field)
    }
}

impl serde::ser::Error for Error {
    fn custom<T: Display>(_: T) -> Self {
        error!(InvalidValue, "a `Serialize` implementation failed")
    }
}

const fn wrong_length() -> Error {
    error!(InvalidValue, "the value is too long or too short")
}
