//! Numbers, kept as text until they are asked for.

use core::fmt;

use super::Value;
use crate::bytes::Clamped;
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
    #[inline(always)]
    pub(crate) fn of(value: Value<'a>) -> Option<Self> {
        matches!(value.first(), b'-'..=b'9').then_some(Self(value))
    }

    /// The number as a value, which also gives its text.
    pub fn as_value(self) -> Value<'a> {
        self.0
    }

    /// Whether it has no fractional part, however it is spelt and however large: `1.0` and
    /// `1e30` are integers.
    pub fn is_integer(self) -> bool {
        self.fits_decimals(0)
    }

    /// Whether so many decimals are enough to write it.
    #[inline(always)]
    pub(super) fn fits_decimals(self, decimals: u8) -> bool {
        self.magnitude(decimals) != Magnitude::Fractional
    }

    /// The value, if it is an integer that fits.
    #[inline]
    pub fn as_i64(self) -> Option<i64> {
        self.scaled(0)
    }

    /// The value times `10^decimals`, if that is an integer that fits.
    pub(crate) fn scaled(self, decimals: u8) -> Option<i64> {
        let Magnitude::Whole(magnitude) = self.magnitude(decimals) else { return None };
        let is_negative = self.is_negative();
        let value = if is_negative { magnitude.wrapping_neg() } else { magnitude };
        (magnitude <= i64::MAX as u64 + u64::from(is_negative)).then_some(value.cast_signed())
    }

    /// The value, if it is an integer that fits.
    pub fn as_u64(self) -> Option<u64> {
        let Magnitude::Whole(magnitude) = self.magnitude(0) else { return None };
        (!self.is_negative() || magnitude == 0).then_some(magnitude)
    }

    /// Reads an integer of any width, with an error that tells a fraction from an overflow.
    pub(super) fn fit<Wide, T: TryFrom<Wide>>(self, wide: Option<Wide>) -> Result<T> {
        wide.and_then(|wide| wide.try_into().ok()).ok_or_else(|| match self.is_integer() {
            true => error!(InvalidValue, "the integer is out of range"),
            false => error!(WrongType, "expected an integer"),
        })
    }

    pub(super) fn is_negative(self) -> bool {
        self.0.first() == b'-'
    }

    /// A short cut for a number that is only digits, and few enough for an `f64` to hold exactly.
    #[inline(always)]
    pub(super) fn short_whole(self) -> Option<u64> {
        let text =
            Some(self.0.bytes()).filter(|text| !cfg!(feature = "small") && text.len() <= 15)?;
        text.iter().try_fold(0, |whole, byte| {
            byte.is_ascii_digit().then(|| whole * 10 + u64::from(byte - b'0'))
        })
    }

    /// The size of the number times `10^decimals`.
    fn magnitude(self, decimals: u8) -> Magnitude {
        if let (0, Some(whole)) = (decimals, self.short_whole()) {
            return Magnitude::Whole(whole);
        }
        let (mut digits, places) = self.digits();
        let (mut places, mut whole) = (places.saturating_add(decimals.into()), 0_u64);
        let mut is_too_large = false;
        loop {
            let digit = match digits.next() {
                Some(digit) => digit,
                // The exponent's zeros soon overflow anything but zero.
                None if places > 0 && whole != 0 && !is_too_large => 0,
                None if is_too_large => return Magnitude::TooLarge,
                None => return Magnitude::Whole(whole),
            };
            if places > 0 {
                let (next, has_wrapped) = whole.wrapping_mul(10).overflowing_add(digit.into());
                is_too_large |= has_wrapped || whole > u64::MAX / 10;
                (whole, places) = (next, places - 1);
            } else if digit != 0 {
                return Magnitude::Fractional;
            }
        }
    }

    /// The digits before the exponent, and how many of them the exponent leaves before the point.
    pub(super) fn digits(self) -> (Digits<'a>, isize) {
        let text = self.0.bytes();
        let (mut end, mut places, mut step) = (0, 0_isize, 1);
        while let Some(&byte @ ..=b'9') = text.get(end) {
            match byte {
                b'.' => step = 0,
                b'-' => {}
                _ => places += step,
            }
            end += 1;
        }
        let (mut exponent, mut sign) = (0_isize, 1);
        for &byte in text.after(end) {
            match byte {
                b'-' => sign = -1,
                b'0'..=b'9' => {
                    exponent = exponent.min(isize::MAX / 16) * 10 + isize::from(byte - b'0');
                }
                _ => {}
            }
        }
        (Digits(text.head(end).iter()), places.saturating_add(sign * exponent))
    }
}

/// The values of a number's digits, without its sign and its point.
pub(super) struct Digits<'a>(core::slice::Iter<'a, u8>);

impl Iterator for Digits<'_> {
    type Item = u8;

    #[inline]
    fn next(&mut self) -> Option<u8> {
        self.0.find_map(|byte| byte.checked_sub(b'0'))
    }
}

impl Value<'_> {
    /// The value, if it is an integer that fits.
    #[inline(never)]
    pub(crate) fn integer(self) -> Option<i64> {
        Number::of(self)?.as_i64()
    }
}

impl fmt::Debug for Number<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}
