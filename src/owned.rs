//! `String` and `Vec` as JSON and as a tool's arguments, for programs that have a heap. Reading one
//! allocates it, so nothing else in the crate does that.

use std::string::String;
use std::vec::Vec;

use crate::error::Result;
use crate::json::unescape::lone_surrogate;
use crate::json::{Array, FromJson, Str, ToJson, Value, Writer};
use crate::server::{Argument, ListOf, Param};

/// Half of a surrogate pair is an error. [`Str`]'s `to_string` gives U+FFFD for it.
impl FromJson<'_> for String {
    fn from_json(value: Value<'_>) -> Result<Self> {
        let text: Str<'_> = value.read()?;
        let mut owned = Self::with_capacity(text.max_len());
        text.try_for_each_piece(|piece| {
            piece.map(|it| owned.push_str(it)).ok_or(lone_surrogate())
        })?;
        Ok(owned)
    }
}

impl Argument<'_> for String {
    const PARAM: Param<'static> = Str::PARAM;
}

impl<'a, T: FromJson<'a>> FromJson<'a> for Vec<T> {
    fn from_json(value: Value<'a>) -> Result<Self> {
        value.read::<Array<'a>>()?.items().map(Value::read).collect()
    }
}

impl<T: ToJson> ToJson for Vec<T> {
    fn to_json(&self, writer: &mut Writer<'_>) {
        self.as_slice().to_json(writer);
    }
}

impl<'a, T: Argument<'a>> Argument<'a> for Vec<T> {
    const PARAM: Param<'static> = ListOf::<T>::PARAM;
}
