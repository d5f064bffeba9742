//! A serde `Deserializer` over a validated value.
//!
//! It recurses only as the type being read does. A value that the type ignores is not entered.

use core::marker::PhantomData;

use serde::de::value::BorrowedStrDeserializer;
use serde::de::{self, Deserialize, DeserializeOwned, DeserializeSeed, Visitor};

use super::{STACK_TEXT, wrong_length};
use crate::bytes::Clamped;
use crate::error::{Error, ErrorKind, Result, error};
use crate::json::{Array, FromJson, Items, Kind, Number, Object, Str, Value, base64};

/// The part of the caller's buffer that nothing borrows yet.
type Scratch<'s, 'de> = &'s mut &'de mut [u8];

/// One value, or one key.
pub(super) struct Input<'s, 'de> {
    source: Source<'de>,
    scratch: Scratch<'s, 'de>,
}

#[derive(Clone, Copy)]
enum Source<'de> {
    Value(Value<'de>),
    Key(Str<'de>),
}

impl<'s, 'de> Input<'s, 'de> {
    #[inline]
    pub(super) fn value(value: Value<'de>, scratch: Scratch<'s, 'de>) -> Self {
        Self { source: Source::Value(value), scratch }
    }

    #[inline]
    fn key(key: Str<'de>, scratch: Scratch<'s, 'de>) -> Self {
        Self { source: Source::Key(key), scratch }
    }

    #[inline]
    fn kind(&self) -> Kind {
        match self.source {
            Source::Value(value) => value.kind(),
            Source::Key(_) => Kind::String,
        }
    }

    #[inline]
    fn text(&self) -> Result<Str<'de>> {
        match self.source {
            Source::Value(value) => Str::of(value).map_or_else(|| value.read(), Ok),
            Source::Key(key) => Ok(key),
        }
    }

    /// The value as JSON. A key that stands for a number or a boolean spells it.
    #[inline]
    fn json(&self) -> Result<Value<'de>> {
        match self.source {
            Source::Value(value) => Ok(value),
            Source::Key(key) => spelt_by(key),
        }
    }

    /// The value as an object or an array. Unlike `read`, this keeps it in registers.
    #[inline(always)]
    fn view<T>(&self, of: fn(Value<'de>) -> Option<T>) -> Option<T> {
        match self.source {
            Source::Value(value) => of(value),
            Source::Key(_) => None,
        }
    }

    /// Says why the value is not a `T`.
    #[cold]
    fn mismatch<T: FromJson<'de>>(&self) -> Error {
        let error = self.json().and_then(Value::read::<T>).err();
        error.unwrap_or(error!(WrongType, "the value has the wrong type"))
    }

    /// Reads an integer or a boolean. What serde-json-core refuses is either an integer spelt like
    /// `1.0` or `1e3`, or an error that needs its cause named.
    fn exact<T: DeserializeOwned + FromJson<'de>>(&self) -> Result<T> {
        let value = self.json()?;
        if cfg!(feature = "small") {
            return value.read();
        }
        serde_json_core::from_slice(value.bytes()).map_or_else(|_| value.read(), |(it, _)| Ok(it))
    }

    /// Only a number gets as far as serde-json-core, which would read `null` as NaN.
    fn float<T: DeserializeOwned + FromJson<'de> + Into<f64> + Copy>(&self) -> Result<T> {
        if cfg!(feature = "small") {
            return self.json()?.read();
        }
        let number: Number<'de> = self.json()?.read()?;
        match serde_json_core::from_slice::<T>(number.as_value().bytes()) {
            Ok((float, _)) if float.into().is_finite() => Ok(float),
            _ => Err(error!(InvalidValue, "the number is out of range")),
        }
    }

    fn wide<T: core::str::FromStr + TryFrom<i64>>(&self) -> Result<T> {
        let number: Number<'de> = self.json()?.read()?;
        number.as_value().as_json().parse().or_else(|_| number.fit(number.as_i64()))
    }

    /// Whether `text` may be too long for both the scratch buffer and the stack. A type that asks
    /// to own it can then be given it on the heap.
    #[cfg(feature = "std")]
    fn needs_heap(&self, text: Str<'_>) -> bool {
        text.max_len() > self.scratch.len().max(STACK_TEXT)
    }

    /// `decode` takes the front off a buffer. What fits in the scratch buffer can be borrowed;
    /// failing that, what fits on the stack can be copied.
    fn decoded<V: Visitor<'de>, T: ?Sized + 'static>(
        self,
        visitor: V,
        decode: impl for<'b> Fn(Scratch<'_, 'b>) -> Result<&'b T>,
        borrow: impl FnOnce(V, &'de T) -> Result<V::Value>,
        copy: impl FnOnce(V, &T) -> Result<V::Value>,
    ) -> Result<V::Value> {
        let too_small = error!(Overflow, "the scratch buffer is too small; bytes needed: ");
        match decode(self.scratch) {
            Ok(decoded) => borrow(visitor, decoded),
            Err(error) if error.needed().is_some_and(|needed| needed <= STACK_TEXT) => {
                let mut stack = [0; STACK_TEXT];
                let decoded = decode(&mut stack.as_mut_slice())?;
                // A visitor that can only borrow calls a copy the wrong type.
                copy(visitor, decoded).map_err(|error| match error.kind() {
                    ErrorKind::WrongType => too_small,
                    _ => error,
                })
            }
            Err(error) if error.kind() == ErrorKind::Overflow => Err(too_small),
            Err(error) => Err(error),
        }
    }
}

fn spelt_by(key: Str<'_>) -> Result<Value<'_>> {
    key.as_plain()
        .and_then(|text| Value::parse(text).ok().filter(|it| it.as_json() == text))
        .filter(|value| matches!(value.kind(), Kind::Number | Kind::Bool))
        .ok_or(error!(WrongType, "a key does not have the type of the map's keys"))
}

fn decode_base64<'b>(text: Str<'_>, buffer: Scratch<'_, 'b>) -> Result<&'b [u8]> {
    let (mut decoder, mut length) = (base64::Decoder::default(), 0);
    for code in text.codes() {
        if let Some(byte) = decoder.push(u8::try_from(code).map_err(|_| base64::invalid())?)? {
            buffer.after_mut(length).fill_from(&[byte]);
            length += 1;
        }
    }
    decoder.finish()?;
    if length > buffer.len() {
        return Err(Error::overflow(length));
    }
    let bytes;
    (bytes, *buffer) = core::mem::take(buffer).halves_mut(length);
    Ok(bytes)
}

macro_rules! scalars {
    ($($read:ident: $($method:ident $visit:ident),+;)+) => {$($(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
            visitor.$visit(self.$read()?)
        }
    )+)+};
}

macro_rules! aliases {
    ($($method:ident($($unused:ty),*) => $target:ident;)+) => {$(
        fn $method<V: Visitor<'de>>(self, $(_: $unused,)* visitor: V) -> Result<V::Value> {
            self.$target(visitor)
        }
    )+};
}

impl<'de> de::Deserializer<'de> for Input<'_, 'de> {
    type Error = Error;

    scalars! {
        exact: deserialize_bool visit_bool;
        exact: deserialize_i8 visit_i8, deserialize_i16 visit_i16;
        exact: deserialize_i32 visit_i32, deserialize_i64 visit_i64;
        exact: deserialize_u8 visit_u8, deserialize_u16 visit_u16;
        exact: deserialize_u32 visit_u32, deserialize_u64 visit_u64;
        wide: deserialize_i128 visit_i128, deserialize_u128 visit_u128;
        float: deserialize_f32 visit_f32, deserialize_f64 visit_f64;
    }

    aliases! {
        deserialize_char() => deserialize_str;
        deserialize_unit_struct(&'static str) => deserialize_unit;
        deserialize_tuple(usize) => deserialize_seq;
        deserialize_tuple_struct(&'static str, usize) => deserialize_seq;
    }

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self.kind() {
            Kind::Null => visitor.visit_unit(),
            Kind::Bool => self.deserialize_bool(visitor),
            Kind::String | Kind::Spilled => self.deserialize_string(visitor),
            Kind::Array => self.deserialize_seq(visitor),
            Kind::Object => self.deserialize_map(visitor),
            Kind::Number => {
                let text = self.json()?.as_json();
                match (text.parse(), text.parse()) {
                    (Ok(unsigned), _) => visitor.visit_u64(unsigned),
                    (_, Ok(signed)) => visitor.visit_i64(signed),
                    _ => self.deserialize_f64(visitor),
                }
            }
        }
    }

    #[cfg_attr(not(feature = "small"), inline(always))]
    fn deserialize_identifier<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        if !cfg!(feature = "small")
            && let Source::Key(key) = self.source
            && let Some(plain) = key.as_plain()
        {
            return visitor.visit_borrowed_str(plain);
        }
        self.deserialize_str(visitor)
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_unit()
    }

    #[inline]
    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        let text = self.text()?;
        match text.as_plain() {
            Some(plain) => visitor.visit_borrowed_str(plain),
            None => self.decoded(
                visitor,
                |buffer| text.unescape_off(buffer),
                V::visit_borrowed_str,
                V::visit_str,
            ),
        }
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        #[cfg(feature = "std")]
        if let Source::Value(value) = self.source
            && value.read().is_ok_and(|text| self.needs_heap(text) && text.as_plain().is_none())
        {
            return visitor.visit_string(value.read()?);
        }
        self.deserialize_str(visitor)
    }

    fn deserialize_byte_buf<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        #[cfg(feature = "std")]
        if let Some(text) = self.text().ok().filter(|text| self.needs_heap(*text)) {
            let mut bytes = std::vec![0; text.max_len()];
            let length = decode_base64(text, &mut bytes.as_mut_slice())?.len();
            bytes.truncate(length);
            return visitor.visit_byte_buf(bytes);
        }
        self.deserialize_bytes(visitor)
    }

    fn deserialize_bytes<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        if self.kind() == Kind::Array {
            return self.deserialize_seq(visitor);
        }
        let text = self.text()?;
        self.decoded(
            visitor,
            |buffer| decode_base64(text, buffer),
            V::visit_borrowed_bytes,
            V::visit_bytes,
        )
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        if self.kind() == Kind::Null { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_unit<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self.json()? {
            value if value.is_null() => visitor.visit_unit(),
            value => Err(value.mismatch(error!(WrongType, "expected null"))),
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        visitor: V,
    ) -> Result<V::Value> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        let Some(array) = self.view(Array::of) else { return Err(self.mismatch::<Array<'de>>()) };
        let mut sequence = Sequence { items: array.items(), scratch: self.scratch };
        let value = visitor.visit_seq(&mut sequence)?;
        sequence.items.next().map_or(Ok(value), |_| Err(wrong_length()))
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.deserialize_struct("", &[], visitor)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value> {
        let Some(object) = self.view(Object::of) else {
            return Err(self.mismatch::<Object<'de>>());
        };
        let may_repeat =
            !fields.is_empty() && (cfg!(feature = "small") || object.members().may_repeat_a_key());
        let children = object.as_value().children();
        visitor.visit_map(Entries {
            children,
            fields,
            may_repeat,
            key: None,
            scratch: self.scratch,
        })
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value> {
        let (name, content) = if self.kind() == Kind::Object {
            let mut members = self.json()?.read::<Object<'de>>()?.members();
            match (members.next(), members.next()) {
                (Some(only), None) => only,
                _ => return Err(error!(InvalidValue, "expected an object with one member")),
            }
        } else {
            (self.text()?, Value::constant("null"))
        };
        visitor.visit_enum(Variant { name, content: Input::value(content, self.scratch) })
    }
}

struct Sequence<'s, 'de> {
    items: Items<'de>,
    scratch: Scratch<'s, 'de>,
}

impl<'de> de::SeqAccess<'de> for Sequence<'_, 'de> {
    type Error = Error;

    fn next_element_seed<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Result<Option<T::Value>> {
        self.items.next().map(|item| seed.deserialize(Input::value(item, self.scratch))).transpose()
    }
}

struct Entries<'s, 'de> {
    /// The keys and the values, in turn.
    children: Items<'de>,
    /// The names of a struct's fields; none for a map.
    fields: &'static [&'static str],
    /// Unset if the object certainly gives no field twice.
    may_repeat: bool,
    /// The key that was read last, until its value is read.
    key: Option<Str<'de>>,
    scratch: Scratch<'s, 'de>,
}

#[cold]
fn field_named(key: Str<'_>, fields: &[&'static str]) -> Option<&'static str> {
    fields.iter().copied().find(|field| key == *field)
}

/// Whether `key` comes again in `children`, which start with its value. Each search ends at the next
/// repeat, so all of them together are one walk for each field.
#[cold]
fn is_repeated(key: Str<'_>, children: Items<'_>) -> bool {
    children.skip(1).step_by(2).any(|later| Str::of(later) == Some(key))
}

impl<'de> de::MapAccess<'de> for Entries<'_, 'de> {
    type Error = Error;

    #[cfg_attr(not(feature = "small"), inline(always))]
    fn next_key_seed<K: DeserializeSeed<'de>>(&mut self, seed: K) -> Result<Option<K::Value>> {
        loop {
            if self.key.is_some() {
                self.children.next();
            }
            self.key = self.children.next().and_then(Str::of);
            let Some(key) = self.key else { return Ok(None) };
            return match self.may_repeat.then(|| field_named(key, self.fields)).flatten() {
                // Of a repeated key the last one wins.
                Some(_) if is_repeated(key, self.children.clone()) => continue,
                Some(field) => seed.deserialize(BorrowedStrDeserializer::new(field)),
                None => seed.deserialize(Input::key(key, self.scratch)),
            }
            .map(Some);
        }
    }

    #[cfg_attr(not(feature = "small"), inline(always))]
    fn next_value_seed<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Result<T::Value> {
        let early = error!(Misuse, "a `Deserialize` implementation read a value before its key");
        let key = self.key.take().ok_or(early)?;
        let outcome =
            seed.deserialize(Input::value(self.children.next().ok_or(early)?, self.scratch));
        outcome.map_err(|error| error.in_member(field_named(key, self.fields).unwrap_or_default()))
    }

    // serde's own versions of these two are not always inlined, and then the cursor lives in memory.
    #[cfg_attr(not(feature = "small"), inline(always))]
    fn next_key<K: Deserialize<'de>>(&mut self) -> Result<Option<K>> {
        self.next_key_seed(PhantomData)
    }

    #[cfg_attr(not(feature = "small"), inline(always))]
    fn next_value<T: Deserialize<'de>>(&mut self) -> Result<T> {
        self.next_value_seed(PhantomData)
    }
}

struct Variant<'s, 'de> {
    name: Str<'de>,
    content: Input<'s, 'de>,
}

impl<'s, 'de> de::EnumAccess<'de> for Variant<'s, 'de> {
    type Error = Error;
    type Variant = Input<'s, 'de>;

    fn variant_seed<T: DeserializeSeed<'de>>(self, seed: T) -> Result<(T::Value, Self::Variant)> {
        Ok((seed.deserialize(Input::key(self.name, self.content.scratch))?, self.content))
    }
}

impl<'de> de::VariantAccess<'de> for Input<'_, 'de> {
    type Error = Error;

    fn unit_variant(self) -> Result {
        de::Deserialize::deserialize(self)
    }

    fn newtype_variant_seed<T: DeserializeSeed<'de>>(self, seed: T) -> Result<T::Value> {
        seed.deserialize(self)
    }

    fn tuple_variant<V: Visitor<'de>>(self, _: usize, visitor: V) -> Result<V::Value> {
        de::Deserializer::deserialize_seq(self, visitor)
    }

    fn struct_variant<V: Visitor<'de>>(
        self,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value> {
        de::Deserializer::deserialize_struct(self, "", fields, visitor)
    }
}
