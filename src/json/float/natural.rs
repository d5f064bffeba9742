//! Whole numbers of up to 848 bits, with the few operations that converting floats needs.
//!
//! A limb has 16 bits, so that each product fits the one multiplication that a Cortex-M0 has.

use core::cmp::Ordering;

/// The largest number that a conversion makes is below 5^346 × 10^4, which has 817 bits.
const LIMBS: usize = 53;

pub(super) struct Natural {
    /// How many limbs are in use. The last of them is not zero, and all the others are.
    length: usize,
    /// The least significant first.
    limbs: [u16; LIMBS],
}

impl Natural {
    #[inline(always)]
    pub(super) fn new(number: u16) -> Self {
        let mut natural = Self { length: 0, limbs: [0; LIMBS] };
        natural.multiply_add(0, number);
        natural
    }

    pub(super) fn is_zero(&self) -> bool {
        self.length == 0
    }

    /// How many bits it has, without leading zeros.
    pub(super) fn bits(&self) -> i32 {
        let (mut bits, mut top) = (16 * self.length as i32, self.limb(self.length.wrapping_sub(1)));
        while (1..0x8000).contains(&top) {
            (bits, top) = (bits - 1, top * 2);
        }
        bits
    }

    #[inline(always)]
    fn limb(&self, index: usize) -> i32 {
        self.limbs.get(index).map_or(0, |&limb| limb.into())
    }

    #[inline(never)]
    pub(super) fn multiply_add(&mut self, factor: u16, addend: u16) {
        let mut carry = u32::from(addend);
        for limb in self.limbs.get_mut(..self.length).unwrap_or_default() {
            carry += u32::from(*limb) * u32::from(factor);
            (*limb, carry) = (carry as u16, carry >> 16);
        }
        debug_assert!(carry == 0 || self.length < LIMBS);
        if let (1.., Some(limb)) = (carry, self.limbs.get_mut(self.length)) {
            (*limb, self.length) = (carry as u16, self.length + 1);
        }
    }

    /// Multiplies by `base`, which is 2 or 5, to a power. A power below zero changes nothing.
    #[inline(never)]
    pub(super) fn multiply_by_power(&mut self, base: u16, mut power: i32) {
        while power > 0 {
            let mut factor = 1;
            while power > 0 && factor <= u16::MAX / 5 {
                (factor, power) = (factor * base, power - 1);
            }
            self.multiply_add(factor, 0);
        }
    }

    /// Subtracts `other`, up to 10,000 `times`. If the result would be negative, it says `false`,
    /// and the number is of no further use.
    #[inline(never)]
    pub(super) fn subtract(&mut self, other: &Self, times: u16) -> bool {
        let (mut carry, mut length) = (0, 0);
        for index in 0..self.length.max(other.length) {
            let Some(limb) = self.limbs.get_mut(index) else { break };
            carry += i32::from(*limb) - other.limb(index) * i32::from(times);
            (*limb, carry) = (carry as u16, carry >> 16);
            if *limb != 0 {
                length = index + 1;
            }
        }
        self.length = length;
        carry == 0
    }

    #[inline(never)]
    pub(super) fn is_below(&self, other: &Self) -> bool {
        let mut index = self.length.max(other.length);
        while index > 0 && self.limb(index) == other.limb(index) {
            index -= 1;
        }
        self.limb(index) < other.limb(index)
    }

    /// Takes the next digit, in `base`, of the fraction `self / divisor`.
    #[inline(never)]
    pub(super) fn take_digit(&mut self, base: u16, divisor: &Self) -> u8 {
        self.multiply_add(base, 0);
        let mut digit = 0;
        while !self.is_below(divisor) {
            self.subtract(divisor, 1);
            digit += 1;
        }
        digit
    }

    /// How a sum of three numbers, each times a small factor, compares with zero.
    #[inline(never)]
    pub(super) fn sign_of_sum([a, b, c]: [&Self; 3], factors: [i8; 3]) -> Ordering {
        let [times_a, times_b, times_c] = factors;
        let mut sum = 0;
        for index in (0..a.length.max(b.length).max(c.length)).rev() {
            sum = (sum << 16)
                + a.limb(index) * i32::from(times_a)
                + b.limb(index) * i32::from(times_b)
                + c.limb(index) * i32::from(times_c);
            // The lower limbs can no longer change the sign.
            if !(-0x400..0x400).contains(&sum) {
                break;
            }
        }
        sum.cmp(&0)
    }
}
