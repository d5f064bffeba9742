//! The strings, numbers and ids that builders take, and how each kind of member is written.

use super::Revision;
use crate::error::error;
use crate::json::{self, Base64, Fixed, Kind, Str, Streamed, ToJson, Writer};
use crate::rpc;

/// Where a scalar needs much code, it brings its own, so that only its users link it.
#[derive(Clone, Copy)]
enum Scalar<'a> {
    Str(Str<'a>),
    Streamed(Streamed),
    Base64(&'a [u8]),
    OtherString(&'a dyn ToJson),
    Signed(i64),
    Unsigned(u64),
    /// The bits of a float, or the two parts of a fixed-point number, with the code that writes them.
    Fraction(u64, u8, fn(u64, u8, &mut Writer<'_>)),
    Number(json::Number<'a>),
    Id(rpc::Id<'a>),
}

impl ToJson for Scalar<'_> {
    fn to_json(&self, writer: &mut Writer<'_>) {
        match *self {
            Self::Str(text) => text.to_json(writer),
            Self::Streamed(form) => form.to_json(writer),
            Self::Base64(bytes) => Base64(bytes).to_json(writer),
            Self::OtherString(text) => writer.of_kind(Kind::String, text, ""),
            Self::Signed(number) => number.to_json(writer),
            Self::Unsigned(number) => number.to_json(writer),
            Self::Fraction(bits, decimals, write) => write(bits, decimals, writer),
            Self::Number(number) => number.to_json(writer),
            Self::Id(id) => id.to_json(writer),
        }
    }
}

macro_rules! scalars {
    ($($(#[$doc:meta])* $name:ident { $($($from:ty),+ => |$value:ident| $scalar:expr;)+ })+) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy)]
        pub struct $name<'a>(Scalar<'a>);

        $($(impl<'a> From<$from> for $name<'a> {
            #[inline]
            #[allow(clippy::useless_conversion, reason = "one row serves several types")]
            fn from($value: $from) -> Self {
                Self($scalar)
            }
        })+)+

        impl ToJson for $name<'_> {
            fn to_json(&self, writer: &mut Writer<'_>) {
                self.0.to_json(writer);
            }
        }

        impl core::fmt::Debug for $name<'_> {
            fn fmt(&self, formatter: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                formatter.debug_struct(stringify!($name)).finish_non_exhaustive()
            }
        }
    )+};
}

scalars! {
    /// A string for a builder: a `&str`, a [`Str`], [`Base64`] bytes, a [`Streamed`] string, a
    /// [`Revision`], or a reference to anything that writes a string, such as
    /// `&format_args!(..)`.
    Text {
        &'a str, Str<'a> => |text| Scalar::Str(text.into());
        Revision => |revision| Scalar::Str(revision.name().into());
        Streamed => |form| Scalar::Streamed(form);
        Base64<'a> => |bytes| Scalar::Base64(bytes.0);
    }

    /// A number for a builder: an integer, a float, a [`Fixed`] or a [`json::Number`]. Only a float
    /// links the code that prints one.
    Number {
        i8, i16, i32, i64 => |number| Scalar::Signed(number.into());
        u8, u16, u32, u64 => |number| Scalar::Unsigned(number.into());
        usize => |number| Scalar::Unsigned(number as u64);
        f32 => |number| Scalar::Fraction(number.to_bits().into(), 0, |bits, _, json| {
            f32::from_bits(bits as u32).to_json(json);
        });
        f64 => |number| Scalar::Fraction(number.to_bits(), 0, |bits, _, json| {
            f64::from_bits(bits).to_json(json);
        });
        Fixed => |number| Scalar::Fraction(number.scaled() as u64, number.decimals(), |bits, decimals, json| {
            Fixed::new(bits as i64, decimals).to_json(json);
        });
        json::Number<'a> => |number| Scalar::Number(number);
    }

    /// A request id or a progress token for a builder: a string, an integer or an [`rpc::Id`].
    Id {
        &'a str, Str<'a> => |text| Scalar::Str(text.into());
        i32, i64 => |number| Scalar::Signed(number.into());
        u32, u64 => |number| Scalar::Unsigned(number.into());
        rpc::Id<'a> => |id| Scalar::Id(id);
    }
}

impl<'a, T: ToJson> From<&'a T> for Text<'a> {
    #[inline]
    fn from(text: &'a T) -> Self {
        Self(Scalar::OtherString(text))
    }
}

#[inline]
pub(super) fn write_plain(writer: &mut Writer<'_>, value: &impl ToJson, _: &'static str) {
    value.to_json(writer);
}

pub(super) fn write_object(writer: &mut Writer<'_>, value: &&dyn ToJson, key: &'static str) {
    writer.of_kind(Kind::Object, *value, key);
}

pub(super) fn write_structured(writer: &mut Writer<'_>, value: &&dyn ToJson, key: &'static str) {
    if writer.revision().is_none_or(Revision::is_stateless) {
        value.to_json(writer);
    } else {
        write_object(writer, value, key);
    }
}

pub(super) fn write_fraction(writer: &mut Writer<'_>, value: &f64, key: &'static str) {
    if !(0.0..=1.0).contains(value) {
        writer.fail(not_a_fraction().in_member(key));
    }
    value.to_json(writer);
}

pub(super) fn write_at_most<const MOST: usize>(
    writer: &mut Writer<'_>,
    items: &&[&str],
    key: &'static str,
) {
    if items.len() > MOST {
        writer.fail(too_many().in_member(key));
    }
    items.to_json(writer);
}

pub(super) fn write_map<T: ToJson>(writer: &mut Writer<'_>, map: &&[(&str, T)], _: &'static str) {
    writer.begin_object();
    for (key, value) in *map {
        writer.member(*key, value);
    }
    writer.end();
}

pub(super) const fn not_a_fraction() -> crate::Error {
    error!(InvalidValue, "expected a number from 0 to 1")
}

pub(super) const fn too_many() -> crate::Error {
    error!(InvalidValue, "the list has more items than the protocol allows")
}
