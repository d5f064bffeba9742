//! The traits that move Rust values in and out of JSON, and their instances.

use super::{Array, Number, Object, Str, Value, Writer};
use crate::error::{Result, error};

/// A type that can be read from a [`Value`], perhaps borrowing from it.
pub trait FromJson<'a>: Sized {
    /// Reads `value`, or says why it is not a `Self`.
    fn from_json(value: Value<'a>) -> Result<Self>;
}

/// A type that can be written as JSON.
pub trait ToJson {
    /// Writes exactly one JSON value. It must write the same bytes every time that it is called,
    /// because a message that is longer than the output buffer is written again for each bufferful.
    fn to_json(&self, writer: &mut Writer<'_>);
}

impl<'a> FromJson<'a> for Value<'a> {
    fn from_json(value: Value<'a>) -> Result<Self> {
        Ok(value)
    }
}

macro_rules! views {
    ($($view:ident, $expected:literal;)+) => {$(
        impl<'a> FromJson<'a> for $view<'a> {
            #[cfg_attr(not(feature = "small"), inline(always))]
            fn from_json(value: Value<'a>) -> Result<Self> {
                Self::of(value).ok_or_else(|| value.mismatch(error!(WrongType, $expected)))
            }
        }
    )+};
}

views! {
    Str, "expected a string";
    Number, "expected a number";
    Object, "expected an object";
    Array, "expected an array";
}

impl FromJson<'_> for bool {
    fn from_json(value: Value<'_>) -> Result<Self> {
        match value.first() {
            b't' => Ok(true),
            b'f' => Ok(false),
            _ => Err(value.mismatch(error!(WrongType, "expected true or false"))),
        }
    }
}

/// `null` is `None`.
impl<'a, T: FromJson<'a>> FromJson<'a> for Option<T> {
    fn from_json(value: Value<'a>) -> Result<Self> {
        if value.is_null() { Ok(None) } else { value.read().map(Some) }
    }
}

macro_rules! integers {
    ($read:ident, $write:ident as $wide:ty: $($integer:ty),+) => {$(
        impl FromJson<'_> for $integer {
            fn from_json(value: Value<'_>) -> Result<Self> {
                let number: Number<'_> = value.read()?;
                number.fit(number.$read())
            }
        }

        impl ToJson for $integer {
            fn to_json(&self, writer: &mut Writer<'_>) {
                writer.$write(*self as $wide);
            }
        }
    )+};
}

integers!(as_i64, signed as i64: i8, i16, i32, i64, isize);
integers!(as_u64, unsigned as u64: u8, u16, u32, u64, usize);

/// Implements [`ToJson`] with one expression for each type.
macro_rules! written_as {
    ($($(#[$attribute:meta])* $type:ty => |$self:ident, $writer:ident| $write:expr;)+) => {$(
        $(#[$attribute])*
        impl ToJson for $type {
            #[inline]
            fn to_json(&$self, $writer: &mut Writer<'_>) {
                $write;
            }
        }
    )+};
}

written_as! {
    bool => |self, writer| writer.scalar(if *self { "true" } else { "false" });
    str => |self, writer| writer.string(self);
    Str<'_> => |self, writer| writer.string(*self);
    #[cfg(feature = "std")]
    std::string::String => |self, writer| writer.string(self);
    Value<'_> => |self, writer| writer.validated(*self);
    Number<'_> => |self, writer| writer.validated(self.as_value());
    Object<'_> => |self, writer| writer.validated(self.as_value());
    Array<'_> => |self, writer| writer.validated(self.as_value());
    Raw<'_> => |self, writer| writer.raw(self.0);
    Base64<'_> => |self, writer| writer.base64(self.0);
    Streamed => |self, writer| writer.hole(*self);
    /// The formatted text, as a string.
    core::fmt::Arguments<'_> => |self, writer| writer.formatted(*self);
}

impl<T: ToJson + ?Sized> ToJson for &T {
    #[inline]
    fn to_json(&self, writer: &mut Writer<'_>) {
        T::to_json(self, writer);
    }
}

/// `None` is `null`.
impl<T: ToJson> ToJson for Option<T> {
    fn to_json(&self, writer: &mut Writer<'_>) {
        match self {
            Some(value) => writer.value(value),
            None => writer.null(),
        };
    }
}

impl<T: ToJson> ToJson for [T] {
    fn to_json(&self, writer: &mut Writer<'_>) {
        writer.begin_array();
        for item in self {
            writer.value(item);
        }
        writer.end();
    }
}

impl<T: ToJson, const N: usize> ToJson for [T; N] {
    fn to_json(&self, writer: &mut Writer<'_>) {
        self.as_slice().to_json(writer);
    }
}

/// JSON text to be written as it is. It is validated, and loses its white space.
#[derive(Clone, Copy, Debug)]
pub struct Raw<'a>(pub &'a str);

/// Bytes to be written as a string in base64.
#[derive(Clone, Copy, Debug)]
pub struct Base64<'a>(pub &'a [u8]);

/// A placeholder for one long string in a message, whose bytes a [`Source`](crate::frame::Source)
/// supplies while the message is being sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Streamed {
    /// The source gives UTF-8, which is escaped on the way.
    Text,
    /// The source gives any bytes, which are base64-encoded on the way.
    Base64,
}

/// Makes a [`ToJson`] of a closure that writes one value.
///
/// ```
/// let point = mcpline::json::from_fn(|json| {
///     json.begin_object().member("x", 3).member("y", 4).end();
/// });
/// assert_eq!(mcpline::json::Writer::to_slice(&point, &mut [0; 16])?, r#"{"x":3,"y":4}"#);
/// # Ok::<(), mcpline::Error>(())
/// ```
pub fn from_fn(write: impl Fn(&mut Writer<'_>)) -> impl ToJson {
    struct FromFn<F>(F);

    impl<F: Fn(&mut Writer<'_>)> ToJson for FromFn<F> {
        fn to_json(&self, writer: &mut Writer<'_>) {
            self.0(writer);
        }
    }

    FromFn(write)
}
