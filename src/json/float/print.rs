//! From a float to the fewest decimal digits that read back as it.
//!
//! This is Steele and White's method: long division gives one digit after another, until those so
//! far name a number that is nearer to this float than to either of its neighbours.

use super::natural::Natural;
use super::{Format, not_finite};
use crate::json::Writer;

/// The number `0.digits × 10^places`.
struct Decimal {
    /// In ASCII, and padded with zeros. No `f64` needs more.
    digits: [u8; 17],
    count: usize,
    places: i32,
}

/// Writes the float that has these `bits` as a value, spelt as ryu spells it.
#[inline(never)]
pub(super) fn print(json: &mut Writer<'_>, bits: u64, format: &Format) {
    let magnitude = bits & !format.sign;
    if magnitude >= format.infinity {
        return json.fail(not_finite());
    }
    let mut decimal = Decimal { digits: [b'0'; 17], count: 0, places: 1 };
    if magnitude != 0 {
        decimal.set_to_shortest(magnitude, format);
    }
    json.framed(b'0', |json| {
        if bits != magnitude {
            json.put_byte(b'-');
        }
        decimal.put(json, format);
    });
}

impl Decimal {
    fn set_to_shortest(&mut self, magnitude: u64, format: &Format) {
        // The float is `mantissa × 2^exponent`.
        let above_least = ((magnitude >> format.fraction_bits) as i32 - 1).max(0);
        let mantissa = magnitude - ((above_least as u64) << format.fraction_bits);
        let exponent = above_least + i32::from(format.least_exponent);
        let mut rest = Natural::new(0);
        for byte in mantissa.to_be_bytes() {
            rest.multiply_add(256, byte.into());
        }
        // The factor is log10(2). The estimate is right, or leaves one zero before the digits.
        self.places = (((rest.bits() + exponent) * 78_913) >> 18) + 1;

        // What is left to write is `rest / divisor`. A `quarter` is a quarter of the way to the
        // next float up, on the same scale.
        let (mut divisor, mut quarter) = (Natural::new(1), Natural::new(1));
        rest.multiply_add(4, 0);
        for (base, power) in [(5, -self.places), (2, exponent - 2 - self.places)] {
            rest.multiply_by_power(base, power);
            quarter.multiply_by_power(base, power);
            divisor.multiply_by_power(base, -power);
        }

        // A number reads back as this float if it is less than halfway to a neighbour, or for an
        // even float exactly halfway. Below a power of two the neighbour is twice as near.
        let is_power_of_two = above_least > 0 && mantissa == 1 << format.fraction_bits;
        let quarters_below = if is_power_of_two { 1 } else { 2 };
        while let Some(place) = self.digits.get_mut(self.count) {
            let mut digit = rest.take_digit(10, &divisor);
            quarter.multiply_add(10, 0);
            // Whether the sum is above zero, or is zero and `parity` is even.
            let wins = |factors, parity: u8| {
                let sign = Natural::sign_of_sum([&rest, &divisor, &quarter], factors);
                sign.is_gt() || sign.is_eq() && parity & 1 == 0
            };
            let can_round_down = wins([-1, 0, quarters_below], mantissa as u8);
            let can_round_up = wins([1, -1, 2], mantissa as u8);
            if can_round_up && (!can_round_down || wins([2, -1, 0], digit + 1)) {
                digit += 1;
            }
            *place = b'0' + digit;
            if self.count == 0 && digit == 0 {
                self.places -= 1;
            } else {
                self.count += 1;
            }
            if can_round_down || can_round_up {
                break;
            }
        }
    }

    /// Writes `0.00123`, `1230.0` or `1.23e30`.
    fn put(&self, json: &mut Writer<'_>, format: &Format) {
        let [fewest, most] = format.plain_digits;
        let is_plain = (fewest.into()..=most.into()).contains(&self.places);
        let point = if is_plain { self.places } else { 1 };
        let end = (self.count as i32).max(point + i32::from(is_plain));
        for at in (point - 1).min(0)..end {
            if at == point {
                json.put_byte(b'.');
            }
            json.put_byte(self.digits.get(at as usize).copied().unwrap_or(b'0'));
        }
        if !is_plain {
            json.put_byte(b'e');
            json.put_signed((self.places - 1).into());
        }
    }
}
