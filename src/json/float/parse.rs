//! From decimal digits to the nearest float.
//!
//! The first twenty digits become a fraction of two long numbers, and long division gives the
//! float's bits. Further digits matter only if those twenty end just short of a midpoint between two
//! floats, and are worked through only for as long as they follow that midpoint's own.

use core::cmp::Ordering;

use super::Format;
use super::natural::Natural;
use crate::json::Number;
use crate::json::number::Digits;

/// So many digits place a number within a thousandth of the distance between two floats.
const LEADING_DIGITS: i32 = 20;

/// The bits of the float nearest to `number`, and of two equally near the even one. `None` stands
/// for an infinity.
#[inline(never)]
pub(super) fn parse(number: Number<'_>, format: &Format) -> Option<u64> {
    let sign = if number.is_negative() { format.sign } else { 0 };
    let (mut digits, mut places) = number.digits();
    let (mut rest, mut taken) = (Natural::new(0), 0);
    while taken < LEADING_DIGITS
        && let Some(digit) = digits.next()
    {
        rest.multiply_add(10, digit.into());
        if rest.is_zero() {
            places = places.saturating_sub(1);
        } else {
            taken += 1;
        }
    }
    // No float of either type is below 10^-324, or reaches 10^309.
    if taken == 0 || places < -325 {
        return Some(sign);
    } else if places > 309 {
        return None;
    }

    // From here on, the digits taken are `(halves + rest / divisor) × 2^exponent`.
    let (tens, mut divisor) = (places as i32 - taken, Natural::new(1));
    rest.multiply_by_power(5, tens);
    divisor.multiply_by_power(5, -tens);
    let shift = divisor.bits() - rest.bits() - 1;
    rest.multiply_by_power(2, shift);
    divisor.multiply_by_power(2, -shift);
    let (mut halves, mut exponent) = (0_u64, tens - shift);

    // `halves` gets one bit more than the float has, or fewer for a subnormal one.
    let least = i32::from(format.least_exponent) - 1;
    if exponent < least {
        return Some(sign);
    }
    let mut doublings = shift.max(0);
    while halves >> format.fraction_bits < 2 && exponent > least {
        halves = halves * 2 + u64::from(rest.take_digit(2, &divisor));
        (exponent, doublings) = (exponent - 1, doublings + 1);
    }

    let side = if halves & 1 == 1 {
        // The digits taken have reached the midpoint between two floats.
        if rest.is_zero() { compare_with_zero(digits) } else { Ordering::Greater }
    } else {
        // They fall short of it by `divisor - rest`, where their last is worth `unit`.
        let mut unit = Natural::new(1);
        unit.multiply_by_power(5, tens);
        unit.multiply_by_power(2, doublings);
        divisor.subtract(&rest, 1);
        compare_tail(digits, &unit, &mut divisor)
    };
    let rounds_up = side.is_gt() || side.is_eq() && halves & 2 != 0;
    // The leading bit of the fraction, and a carry from rounding, each add one to the exponent.
    let biased = ((exponent - least) as u64) << format.fraction_bits;
    let magnitude = biased + halves / 2 + u64::from(rounds_up);
    (magnitude < format.infinity).then_some(sign | magnitude)
}

/// How the fraction `0.tail`, times `unit`, compares with `shortfall`.
fn compare_tail(mut tail: Digits<'_>, unit: &Natural, shortfall: &mut Natural) -> Ordering {
    while !shortfall.is_zero() {
        let (mut group, mut scale) = (0, 1);
        while scale < 10_000
            && let Some(digit) = tail.next()
        {
            (group, scale) = (group * 10 + u16::from(digit), scale * 10);
        }
        if scale == 1 || !shortfall.is_below(unit) {
            return Ordering::Less;
        }
        shortfall.multiply_add(scale, 0);
        if !shortfall.subtract(unit, group) {
            return Ordering::Greater;
        }
    }
    compare_with_zero(tail)
}

fn compare_with_zero(mut tail: Digits<'_>) -> Ordering {
    if tail.any(|digit| digit != 0) { Ordering::Greater } else { Ordering::Equal }
}
