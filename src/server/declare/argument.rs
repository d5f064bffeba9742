//! The Rust types that an argument can have.

use core::marker::PhantomData;

use crate::error::{Result, error};
use crate::json::{Array, FromJson, Items, Object, Str, Streamed, ToJson, Value, Writer};
use crate::json::{Fixed, Number};
use crate::server::params::Param;

/// A type that a parameter of [`tool!`](crate::server::tool) can have. It supplies the parameter's
/// schema and check.
///
/// For a struct of your own, use [`record!`](crate::server::record), which implements this.
pub trait Argument<'a>: FromJson<'a> {
    /// The parameter that accepts exactly what this type can hold. Its name is ignored.
    const PARAM: Param<'static>;

    /// The value of an argument that was left out, if there is such a thing.
    const ABSENT: Option<Self> = None;

    /// Whether it is the value that stands for an argument that was left out.
    #[doc(hidden)]
    fn is_absent(&self) -> bool {
        false
    }
}

impl Param<'static> {
    /// Reads an argument that has passed this parameter's check.
    #[doc(hidden)]
    pub fn read<'v, T: Argument<'v>>(&self, argument: Option<Value<'v>>) -> Result<T> {
        let missing = error!(Missing, "a required argument is missing");
        let value = self.resolve(argument);
        value
            .map_or(T::ABSENT.ok_or(missing), Value::read)
            .map_err(|error| error.in_member(self.name))
    }
}

macro_rules! arguments {
    ($($type:ty => $param:expr;)+) => {$(
        impl<'a> Argument<'a> for $type {
            const PARAM: Param<'static> = $param;
        }
    )+};
}

arguments! {
    bool => Param::boolean("");
    i8 => Param::integer("").range(i8::MIN as i64, i8::MAX as i64);
    i16 => Param::integer("").range(i16::MIN as i64, i16::MAX as i64);
    i32 => Param::integer("").range(i32::MIN as i64, i32::MAX as i64);
    i64 => Param::integer("");
    u8 => Param::integer("").range(0, u8::MAX as i64);
    u16 => Param::integer("").range(0, u16::MAX as i64);
    u32 => Param::integer("").range(0, u32::MAX as i64);
    u64 => Param::integer("").range(0, i64::MAX);
    f32 => Param::number("");
    f64 => Param::number("");
    Str<'a> => Param::string("");
    Object<'a> => Param::object("");
    Array<'a> => Param::json("").items(0, u32::MAX);
    Value<'a> => Param::json("");
    StreamedText => Param::streamed("", Streamed::Text);
    StreamedBytes => Param::streamed("", Streamed::Base64);
}

impl<'a, T: Argument<'a>> Argument<'a> for Option<T> {
    const PARAM: Param<'static> = T::PARAM.optional();
    const ABSENT: Option<Self> = Some(None);

    fn is_absent(&self) -> bool {
        self.is_none()
    }
}

/// A struct of your own, from an object. Show the model its members with
/// [`schema`](Param::schema); what serde refuses is an `isError` result that names the field.
#[cfg(feature = "serde")]
impl<'a, T: serde::Deserialize<'a>> Argument<'a> for crate::json::Serde<T> {
    const PARAM: Param<'static> = Param::object("");
}

/// An array argument, each of whose items is a `T`.
#[derive(Clone, Debug)]
pub struct ListOf<'a, T>(Items<'a>, PhantomData<T>);

impl<'a, T: FromJson<'a>> FromJson<'a> for ListOf<'a, T> {
    fn from_json(value: Value<'a>) -> Result<Self> {
        let items = value.read::<Array<'a>>()?.items();
        items.clone().try_for_each(|item| item.read::<T>().map(drop))?;
        Ok(Self(items, PhantomData))
    }
}

impl<'a, T: Argument<'a>> Argument<'a> for ListOf<'a, T> {
    const PARAM: Param<'static> = {
        assert!(T::PARAM.items.is_none(), "take an array of arrays as an `Array`, with a schema");
        assert!(T::PARAM.streamed_as().is_none(), "an item of an array cannot be streamed");
        T::PARAM.items(0, u32::MAX).required()
    };
}

impl<'a, T: FromJson<'a>> Iterator for ListOf<'a, T> {
    type Item = T;

    fn next(&mut self) -> Option<T> {
        self.0.next()?.read().ok()
    }
}

impl<'a, T: FromJson<'a> + ToJson> ToJson for ListOf<'a, T> {
    fn to_json(&self, json: &mut Writer<'_>) {
        json.begin_array();
        Self(self.0.clone(), PhantomData).for_each(|item| _ = json.value(item));
        json.end();
    }
}

/// A number with at most `DECIMALS` decimals, held as an integer so that no floating-point code is
/// linked: as a `Scaled<1>`, 21.3 is 213. Its [`range`](Param::range) is given in the same units.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Scaled<const DECIMALS: u8>(pub i64);

impl<const DECIMALS: u8> FromJson<'_> for Scaled<DECIMALS> {
    fn from_json(value: Value<'_>) -> Result<Self> {
        Ok(Self(value.read::<Number<'_>>()?.to_fixed(DECIMALS)?.scaled()))
    }
}

impl<const DECIMALS: u8> ToJson for Scaled<DECIMALS> {
    fn to_json(&self, json: &mut Writer<'_>) {
        json.value(Fixed::new(self.0, DECIMALS));
    }
}

impl<const DECIMALS: u8> Argument<'_> for Scaled<DECIMALS> {
    const PARAM: Param<'static> = Param::fixed("", DECIMALS);
}

macro_rules! streamed {
    ($($(#[$doc:meta])* $type:ident;)+) => {$(
        $(#[$doc])*
        ///
        /// By the time the handler runs, the [staging sink](crate::server::Server::with_staging) has all
        /// of it, and has been told to commit.
        #[derive(Clone, Copy, Debug)]
        #[non_exhaustive]
        pub struct $type;

        impl FromJson<'_> for $type {
            fn from_json(_: Value<'_>) -> Result<Self> {
                Ok(Self)
            }
        }
    )+};
}

streamed! {
    /// An argument that is text of any length.
    StreamedText;
    /// An argument that is bytes of any length, sent in base64.
    StreamedBytes;
}
