//! Reads and writes JSON without allocating.
//!
//! No tree is built. A [`Value`] is a *view*: a reference to JSON text that has been validated,
//! which [`read`](Value::read) turns into an [`Object`], a [`Str`], a number or any other
//! [`FromJson`] type. A string stays escaped, and a number stays text, until you ask for its value.
//! A [`Writer`] writes any [`ToJson`] type into a slice.
//!
//! ```
//! use mcpline::json::{Object, Str, Value};
//!
//! let point: Object = Value::parse(r#"{"label": "caf\u00e9", "x": 3}"#)?.read()?;
//! assert_eq!(point.required::<Str>("label")?, "café");
//! assert_eq!(point.optional::<u8>("x")?, Some(3));
//! # Ok::<(), mcpline::Error>(())
//! ```

pub(crate) mod base64;
mod collections;
mod convert;
mod cursor;
mod encoding;
mod escape;
mod fields;
mod fixed;
mod float;
mod guide;
mod number;
#[cfg(feature = "serde")]
mod serde;
#[cfg(feature = "foreign")]
pub(crate) mod spans;
mod string;
mod tokens;
pub(crate) mod unescape;
#[allow(unsafe_code, reason = "unescaped text is UTF-8 by the way that it is made")]
mod unescaped;
mod value;
mod walk;
mod writer;

#[cfg(feature = "serde")]
pub use self::serde::Serde;
pub use crate::scan::Syntax;
pub(crate) use crate::scan::string_end;
pub use collections::{Array, Items, Members, Object};
pub use convert::{Base64, FromJson, Raw, Streamed, ToJson, from_fn};
#[cfg(feature = "foreign")]
pub(crate) use cursor::take_span;
pub(crate) use encoding::Encoding;
pub(crate) use fields::{Field, Form};
pub use fixed::Fixed;
pub(crate) use guide::Guide;
pub use number::Number;
pub(crate) use string::Codes;
pub use string::Str;
pub use tokens::{Token, Tokenizer};
pub(crate) use value::STUB;
#[cfg(feature = "foreign")]
pub(crate) use value::Unwatched;
pub use value::{Kind, Stub, Value};
pub use walk::{Visit, Walk};
pub(crate) use writer::Nesting;
pub use writer::Writer;
