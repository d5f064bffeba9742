//! Numbers with decimals, for programs that would rather link no float code.

use core::fmt;

use super::{FromJson, Number, ToJson, Value, Writer};
use crate::bytes::Clamped;
use crate::error::{Result, error};

/// A fixed-point number: an integer, and how many of its digits stand after the point. It is read
/// and written exactly, and links no float code.
///
/// It is written with all of its decimals, so `21.30` and `21.3` are different values of this type.
/// [`Value::read`] gives the fewest decimals that lose nothing, and [`Number::to_fixed`] as many as
/// you ask for.
///
/// ```
/// use mcpline::json::{Fixed, Number, Value, Writer};
///
/// let celsius: Number = Value::parse("21.3")?.read()?;
/// assert_eq!(celsius.to_fixed(2)?.scaled(), 2130);
/// assert_eq!(Writer::to_slice(&Fixed::new(-5, 2), &mut [0; 8])?, "-0.05");
/// # Ok::<(), mcpline::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Fixed {
    scaled: i64,
    decimals: u8,
}

impl Fixed {
    /// The number `scaled / 10^decimals`.
    pub const fn new(scaled: i64, decimals: u8) -> Self {
        Self { scaled, decimals }
    }

    /// The digits as an integer: 213 for `21.3`.
    pub const fn scaled(self) -> i64 {
        self.scaled
    }

    /// How many of the digits stand after the point.
    pub const fn decimals(self) -> u8 {
        self.decimals
    }

    /// Writes the number with no check of structure.
    pub(crate) fn put(self, json: &mut Writer<'_>) {
        let mut buffer = [0; 20];
        let mut digits = Writer::new(&mut buffer);
        digits.put_unsigned(self.scaled.unsigned_abs());
        let count = digits.length();
        if self.scaled < 0 {
            json.put_byte(b'-');
        }
        let decimals = usize::from(self.decimals);
        for place in (1..=count.max(decimals + 1)).rev() {
            if place == decimals {
                json.put_byte(b'.');
            }
            json.put_byte(buffer.head(count).get(count.wrapping_sub(place)).map_or(b'0', |&it| it));
        }
    }
}

impl Number<'_> {
    /// The number with exactly so many `decimals`. Nothing is rounded: it is an
    /// [`InvalidValue`](crate::ErrorKind::InvalidValue) if the number needs more of them, or if
    /// its digits then overflow an `i64`.
    pub fn to_fixed(self, decimals: u8) -> Result<Fixed> {
        match self.scaled(decimals) {
            Some(scaled) => Ok(Fixed { scaled, decimals }),
            None if self.fits_decimals(decimals) => {
                Err(error!(InvalidValue, "the number is out of range"))
            }
            None => Err(error!(InvalidValue, "the number has too many decimals")),
        }
    }
}

impl FromJson<'_> for Fixed {
    fn from_json(value: Value<'_>) -> Result<Self> {
        let number: Number<'_> = value.read()?;
        let ((digits, mut places), mut decimals) = (number.digits(), 0);
        for digit in digits {
            places = places.saturating_sub(1);
            if digit != 0 {
                decimals = places.saturating_neg().clamp(0, u8::MAX.into()) as u8;
            }
        }
        number.to_fixed(decimals)
    }
}

impl ToJson for Fixed {
    fn to_json(&self, writer: &mut Writer<'_>) {
        writer.framed(b'0', |json| self.put(json));
    }
}

impl fmt::Display for Fixed {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        // A sign, a zero, a point and the decimals.
        let mut buffer = [0; 3 + u8::MAX as usize];
        formatter.write_str(Writer::to_slice(self, &mut buffer).map_err(|_| fmt::Error)?)
    }
}
