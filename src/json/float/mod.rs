//! Exact conversion between JSON numbers and floats.
//!
//! Hosts use `core` and ryu. Their tables and panics take 36 KB, so a build for size does long
//! arithmetic instead, with no table, division or float instruction. The results are the same.

mod natural;
mod parse;
mod print;
#[cfg(test)]
mod tests;

use super::{FromJson, Number, ToJson, Value, Writer};
use crate::error::{Error, Result, error};

/// What tells `f32` from `f64`.
struct Format {
    /// How many bits the fraction has, without the leading one that is implied.
    fraction_bits: u8,
    /// The least float above zero is two to this power.
    least_exponent: i16,
    /// A number is written without an exponent if it has from so many to so many digits before
    /// its point, as ryu has it. `0.001` has minus two.
    plain_digits: [i8; 2],
    /// The bits of the positive infinity, above which lie those of the NaNs.
    infinity: u64,
    sign: u64,
}

const F32: &Format = &Format {
    fraction_bits: 23,
    least_exponent: -149,
    plain_digits: [-5, 13],
    infinity: f32::INFINITY.to_bits() as u64,
    sign: 1 << 31,
};

const F64: &Format = &Format {
    fraction_bits: 52,
    least_exponent: -1074,
    plain_digits: [-4, 16],
    infinity: f64::INFINITY.to_bits(),
    sign: 1 << 63,
};

pub(super) const fn not_finite() -> Error {
    error!(InvalidValue, "JSON has no NaN or infinity")
}

macro_rules! floats {
    ($($(#[$doc:meta])* $method:ident -> $float:ident, $format:ident;)+) => {$(
        impl<'a> Number<'a> {
            $(#[$doc])*
            pub fn $method(self) -> Option<$float> {
                if cfg!(feature = "small") {
                    return parse::parse(self, $format).map(|bits| $float::from_bits(bits as _));
                }
                if let Some(whole) = self.short_whole() {
                    return Some(whole.cast_signed() as $float);
                }
                self.as_value().as_json().parse().ok().filter(|it: &$float| it.is_finite())
            }
        }

        impl FromJson<'_> for $float {
            fn from_json(value: Value<'_>) -> Result<Self> {
                let number = value.read::<Number<'_>>()?.$method();
                number.ok_or(error!(InvalidValue, "the number is out of range"))
            }
        }

        /// Writes the fewest digits that read back as the same value of this type. NaN and the
        /// infinities are an error.
        impl ToJson for $float {
            fn to_json(&self, writer: &mut Writer<'_>) {
                if cfg!(feature = "small") {
                    print::print(writer, self.to_bits().into(), $format);
                } else if self.is_finite() {
                    writer.scalar(ryu::Buffer::new().format_finite(*self));
                } else {
                    writer.fail(not_finite());
                }
            }
        }
    )+};
}

floats! {
    /// The nearest `f32`, unless the number is too large for one.
    as_f32 -> f32, F32;
    /// The nearest `f64`, unless the number is too large for one.
    as_f64 -> f64, F64;
}
