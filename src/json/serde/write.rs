//! A serde `Serializer` into a [`Writer`].

use core::fmt::{Display, Write};

use serde::ser::{self, Serialize};

use super::STACK_TEXT;
use crate::bytes::Clamped;
use crate::error::{Error, Result, error};
use crate::json::float::not_finite;
use crate::json::{Base64, ToJson, Writer};
use crate::scan;

/// The place for one value, or for one key.
pub(super) struct Output<'w, 'b> {
    writer: &'w mut Writer<'b>,
    is_key: bool,
}

impl<'w, 'b> Output<'w, 'b> {
    pub(super) fn value(writer: &'w mut Writer<'b>) -> Self {
        Self { writer, is_key: false }
    }

    /// Has serde-json-core spell an integer, a finite float or a boolean.
    fn scalar(self, scalar: impl Serialize + ToJson) -> Result {
        // The longest is a negative `f64`, at 24 bytes.
        let mut buffer = [0; 24];
        if cfg!(feature = "small") {
            return self.token(Writer::to_slice(&scalar, &mut buffer)?);
        }
        let length = serde_json_core::to_slice(&scalar, &mut buffer).ok();
        let token = length.and_then(|length| scan::text(buffer.head(length)));
        self.token(token.ok_or(error!(InvalidValue, "the number could not be written"))?)
    }

    /// JSON's keys are strings, so a number or a boolean that is a key gains quotes.
    fn token(self, token: &str) -> Result {
        _ = if self.is_key { self.writer.key(token) } else { self.writer.scalar(token) };
        Ok(())
    }

    /// The writer, for something that cannot be a key.
    fn not_a_key(self) -> Result<&'w mut Writer<'b>> {
        match self.is_key {
            true => Err(error!(WrongType, "a map's key must be a string, a number or a boolean")),
            false => Ok(self.writer),
        }
    }

    /// Opens an array or an object, inside `{"variant": ..}` if it is an enum's.
    fn open(
        self,
        variant: Option<&'static str>,
        begin: for<'x> fn(&'x mut Writer<'b>) -> &'x mut Writer<'b>,
    ) -> Result<Compound<'w, 'b>> {
        let writer = self.not_a_key()?;
        if let Some(variant) = variant {
            writer.begin_object().key(variant);
        }
        Ok(Compound { writer: begin(writer), is_variant: variant.is_some() })
    }
}

macro_rules! scalars {
    ($(|$self:ident, $value:ident| $write:expr => $($method:ident $type:ty),+;)+) => {$($(
        fn $method($self, $value: $type) -> Result {
            $write
        }
    )+)+};
}

impl<'w, 'b> ser::Serializer for Output<'w, 'b> {
    type Ok = ();
    type Error = Error;
    type SerializeSeq = Compound<'w, 'b>;
    type SerializeTuple = Compound<'w, 'b>;
    type SerializeTupleStruct = Compound<'w, 'b>;
    type SerializeTupleVariant = Compound<'w, 'b>;
    type SerializeMap = Compound<'w, 'b>;
    type SerializeStruct = Compound<'w, 'b>;
    type SerializeStructVariant = Compound<'w, 'b>;

    scalars! {
        |self, value| self.scalar(value) => serialize_bool bool,
            serialize_i8 i8, serialize_i16 i16, serialize_i32 i32, serialize_i64 i64,
            serialize_u8 u8, serialize_u16 u16, serialize_u32 u32, serialize_u64 u64;
        |self, value| self.token(itoa::Buffer::new().format(value)) =>
            serialize_i128 i128, serialize_u128 u128;
        |self, value| if cfg!(feature = "small") || value.is_finite() {
            self.scalar(value)
        } else {
            Err(not_finite())
        } =>
            serialize_f32 f32, serialize_f64 f64;
        |self, value| self.serialize_str(value.encode_utf8(&mut [0; 4])) => serialize_char char;
    }

    fn serialize_str(self, text: &str) -> Result {
        _ = if self.is_key { self.writer.key(text) } else { self.writer.value(text) };
        Ok(())
    }

    fn collect_str<T: Display + ?Sized>(self, value: &T) -> Result {
        if !self.is_key {
            self.writer.value(format_args!("{value}"));
            return Ok(());
        }
        let mut key = heapless::String::<STACK_TEXT>::new();
        write!(key, "{value}").map_err(|_| error!(InvalidValue, "a map's key is too long"))?;
        self.serialize_str(&key)
    }

    fn serialize_bytes(self, bytes: &[u8]) -> Result {
        self.not_a_key()?.value(Base64(bytes));
        Ok(())
    }

    fn serialize_unit(self) -> Result {
        self.not_a_key()?.null();
        Ok(())
    }

    fn serialize_none(self) -> Result {
        self.serialize_unit()
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result {
        value.serialize(self)
    }

    fn serialize_unit_struct(self, _: &'static str) -> Result {
        self.serialize_unit()
    }

    fn serialize_unit_variant(self, _: &'static str, _: u32, variant: &'static str) -> Result {
        self.serialize_str(variant)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &'static str, value: &T) -> Result {
        value.serialize(self)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        value: &T,
    ) -> Result {
        let mut object = self.open(None, Writer::begin_object)?;
        object.field(variant, value)?;
        object.close()
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<Compound<'w, 'b>> {
        self.open(None, Writer::begin_array)
    }

    fn serialize_tuple(self, _: usize) -> Result<Compound<'w, 'b>> {
        self.open(None, Writer::begin_array)
    }

    fn serialize_tuple_struct(self, _: &'static str, _: usize) -> Result<Compound<'w, 'b>> {
        self.open(None, Writer::begin_array)
    }

    fn serialize_tuple_variant(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        _: usize,
    ) -> Result<Compound<'w, 'b>> {
        self.open(Some(variant), Writer::begin_array)
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Compound<'w, 'b>> {
        self.open(None, Writer::begin_object)
    }

    fn serialize_struct(self, _: &'static str, _: usize) -> Result<Compound<'w, 'b>> {
        self.open(None, Writer::begin_object)
    }

    fn serialize_struct_variant(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        _: usize,
    ) -> Result<Compound<'w, 'b>> {
        self.open(Some(variant), Writer::begin_object)
    }
}

/// An open array or object.
pub(super) struct Compound<'w, 'b> {
    writer: &'w mut Writer<'b>,
    is_variant: bool,
}

impl Compound<'_, '_> {
    fn item<T: Serialize + ?Sized>(&mut self, value: &T) -> Result {
        value.serialize(Output::value(self.writer))
    }

    fn field<T: Serialize + ?Sized>(&mut self, key: &'static str, value: &T) -> Result {
        self.writer.key(key);
        self.item(value).map_err(|error| error.in_member(key))
    }

    fn close(self) -> Result {
        self.writer.end();
        if self.is_variant {
            self.writer.end();
        }
        Ok(())
    }
}

macro_rules! compounds {
    ($($trait:ident::$method:ident => $write:ident($($key:ident)?);)+) => {$(
        impl ser::$trait for Compound<'_, '_> {
            type Ok = ();
            type Error = Error;

            fn $method<T: Serialize + ?Sized>(&mut self, $($key: &'static str,)? value: &T) -> Result {
                self.$write($($key,)? value)
            }

            fn end(self) -> Result {
                self.close()
            }
        }
    )+};
}

compounds! {
    SerializeSeq::serialize_element => item();
    SerializeTuple::serialize_element => item();
    SerializeTupleStruct::serialize_field => item();
    SerializeTupleVariant::serialize_field => item();
    SerializeStruct::serialize_field => field(key);
    SerializeStructVariant::serialize_field => field(key);
}

impl ser::SerializeMap for Compound<'_, '_> {
    type Ok = ();
    type Error = Error;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result {
        key.serialize(Output { writer: self.writer, is_key: true })
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result {
        self.item(value)
    }

    fn end(self) -> Result {
        self.close()
    }
}
