//! Numbers, kept as text until they are asked for.

use core::fmt;

use super::{Kind, Value};
use crate::error::{Result, error};

/// A JSON number, exactly as it was written.
#[derive(Clone, Copy)]
pub struct Number<'a>(Value<'a>);

/// A number's value, found without floating point.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Magnitude {
    Whole(u64),
    TooLarge,
    Fractional,
}

impl<'a> Number<'a> {
    #[cfg_attr(not(feature = "small"), inline)]
    pub(crate) fn of(value: Value<'a>) -> Option<Self> {
        (value.kind() == Kind::Number).then_some(Self(value))
    }

    /// The number as a value, which also gives its text.
    pub fn as_value(self) -> Value<'a> {
        self.0
    }

    /// Whether it has no fractional part, however it is spelt and however large: `1.0` and
    /// `1e30` are integers.
    #[inline]
    pub fn is_integer(self) -> bool {
        self.magnitude() != Magnitude::Fractional
    }

    /// The value, if it is an integer that fits.
    pub fn as_i64(self) -> Option<i64> {
        let Magnitude::Whole(magnitude) = self.magnitude() else { return None };
        if self.is_negative() {
            0_i64.checked_sub_unsigned(magnitude)
        } else {
            magnitude.try_into().ok()
        }
    }

    /// The value, if it is an integer that fits.
    pub fn as_u64(self) -> Option<u64> {
        let Magnitude::Whole(magnitude) = self.magnitude() else { return None };
        (!self.is_negative() || magnitude == 0).then_some(magnitude)
    }

    /// The nearest `f64`, unless the number is too large for one.
    pub fn as_f64(self) -> Option<f64> {
        self.0.as_json().parse().ok().filter(|number: &f64| number.is_finite())
    }

    /// Reads an integer of any width, with an error that tells a fraction from an overflow.
    pub(super) fn fit<Wide, T: TryFrom<Wide>>(self, wide: Option<Wide>) -> Result<T> {
        wide.and_then(|wide| wide.try_into().ok()).ok_or_else(|| match self.is_integer() {
            true => error!(InvalidValue, "the integer is out of range"),
            false => error!(WrongType, "expected an integer"),
        })
    }

    fn is_negative(self) -> bool {
        self.0.first() == b'-'
    }

    fn magnitude(self) -> Magnitude {
        // The value is `digits` times ten to the power `zeros + scale`. Zeros are multiplied in
        // only when another digit follows, so `digits` never ends in one.
        let mut digits = Some(0_u64);
        let (mut zeros, mut scale, mut step) = (0_isize, 0_isize, 0);
        let mut bytes = self.0.bytes().iter();
        for &byte in bytes.by_ref().take_while(|&&byte| byte | 0x20 != b'e') {
            match byte {
                b'.' => step = 1,
                b'0'..=b'9' => {
                    scale -= step;
                    zeros += 1;
                    if byte != b'0' {
                        digits = shifted(digits, core::mem::take(&mut zeros))
                            .and_then(|digits| digits.checked_add(u64::from(byte - b'0')));
                    }
                }
                _ => {}
            }
        }
        let sign = if bytes.as_slice().first() == Some(&b'-') { -1 } else { 1 };
        let exponent =
            bytes.filter(|byte| byte.is_ascii_digit()).fold(0, |exponent: isize, byte| {
                exponent.min(isize::MAX / 16) * 10 + isize::from(byte - b'0')
            });
        let power = (zeros + scale).saturating_add(sign * exponent);
        if power < 0 && digits != Some(0) {
            return Magnitude::Fractional;
        }
        shifted(digits, power).map_or(Magnitude::TooLarge, Magnitude::Whole)
    }
}

/// `digits` times ten to the `power`, if it fits.
fn shifted(digits: Option<u64>, power: isize) -> Option<u64> {
    // Twenty steps overflow anything but zero.
    (0..power.min(20)).try_fold(digits?, |digits, _| (digits <= u64::MAX / 10).then(|| digits * 10))
}

impl fmt::Debug for Number<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}
