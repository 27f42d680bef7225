//! The methods that only unsigned integers have, or that differ for them.

use super::arithmetic::{checked, strict_difference, strict_sum};
use crate::intrinsics;

#[each((T, Signed) in [(u8, i8), (u16, i16), (u32, i32), (u64, i64), (u128, i128), (usize, isize)])]
impl T {
    pub fn cast_signed(self) -> Signed {
        self as Signed
    }
    pub fn abs_diff(self, other: T) -> T {
        intrinsics::max(self, other).wrapping_sub(intrinsics::min(self, other))
    }
    pub fn midpoint(self, other: T) -> T {
        (self & other).wrapping_add((self ^ other) >> 1u32)
    }
    pub fn div_euclid(self, rhs: T) -> T {
        self / rhs
    }
    pub fn rem_euclid(self, rhs: T) -> T {
        self % rhs
    }
    pub fn div_ceil(self, rhs: T) -> T {
        (self / rhs).wrapping_add((self % rhs != 0) as T)
    }
    pub fn is_multiple_of(self, rhs: T) -> bool {
        if rhs == 0 { self == 0 } else { self % rhs == 0 }
    }

    pub fn next_multiple_of(self, rhs: T) -> T {
        let over = self % rhs;
        if over == 0 {
            self
        } else {
            self + rhs.wrapping_sub(over)
        }
    }

    pub fn checked_next_multiple_of(self, rhs: T) -> Option<T> {
        let over = self.checked_rem(rhs)?;
        if over == 0 {
            Some(self)
        } else {
            self.checked_add(rhs.wrapping_sub(over))
        }
    }

    pub fn is_power_of_two(self) -> bool {
        self.count_ones() == 1
    }
    pub fn next_power_of_two(self) -> T {
        self.below_next_power_of_two() + 1
    }
    pub fn checked_next_power_of_two(self) -> Option<T> {
        self.below_next_power_of_two().checked_add(1)
    }

    fn below_next_power_of_two(self) -> T {
        Self::MAX.unbounded_shr(self.saturating_sub(1).leading_zeros())
    }

    /// Finds the root a bit at a time, from the top.
    pub fn isqrt(self) -> T {
        let mut root: T = 0;
        let mut bit: T = (1 as T).wrapping_shl((self | 1).ilog2() / 2);
        while bit != 0 {
            let guess = root | bit;
            if guess.wrapping_mul(guess) <= self {
                root = guess;
            }
            bit >>= 1u32;
        }
        root
    }

    pub fn wrapping_add_signed(self, rhs: Signed) -> T {
        self.wrapping_add(rhs as T)
    }
    pub fn wrapping_sub_signed(self, rhs: Signed) -> T {
        self.wrapping_sub(rhs as T)
    }

    pub fn overflowing_add_signed(self, rhs: Signed) -> (T, bool) {
        let (sum, carry) = self.overflowing_add(rhs as T);
        (sum, carry != (rhs < 0))
    }
    pub fn overflowing_sub_signed(self, rhs: Signed) -> (T, bool) {
        let (difference, borrow) = self.overflowing_sub(rhs as T);
        (difference, borrow != (rhs < 0))
    }

    pub fn checked_add_signed(self, rhs: Signed) -> Option<T> {
        checked(self.overflowing_add_signed(rhs))
    }
    pub fn checked_sub_signed(self, rhs: Signed) -> Option<T> {
        checked(self.overflowing_sub_signed(rhs))
    }
    pub fn strict_add_signed(self, rhs: Signed) -> T {
        strict_sum(self.overflowing_add_signed(rhs))
    }
    pub fn strict_sub_signed(self, rhs: Signed) -> T {
        strict_difference(self.overflowing_sub_signed(rhs))
    }
    pub fn saturating_add_signed(self, rhs: Signed) -> T {
        self.checked_add_signed(rhs)
            .unwrap_or(if rhs < 0 { 0 } else { Self::MAX })
    }
    pub fn saturating_sub_signed(self, rhs: Signed) -> T {
        self.checked_sub_signed(rhs)
            .unwrap_or(if rhs < 0 { Self::MAX } else { 0 })
    }

    pub fn checked_signed_diff(self, rhs: T) -> Option<Signed> {
        let difference = self.wrapping_sub(rhs) as Signed;
        if (self < rhs) == (difference < 0) {
            Some(difference)
        } else {
            None
        }
    }

    pub fn carrying_add(self, rhs: T, carry: bool) -> (T, bool) {
        let (partial, first) = self.overflowing_add(rhs);
        let (sum, second) = partial.overflowing_add(carry as T);
        (sum, first | second)
    }

    pub fn borrowing_sub(self, rhs: T, borrow: bool) -> (T, bool) {
        let (partial, first) = self.overflowing_sub(rhs);
        let (difference, second) = partial.overflowing_sub(borrow as T);
        (difference, first | second)
    }

    pub fn carrying_mul(self, rhs: T, carry: T) -> (T, T) {
        self.carrying_mul_add(rhs, carry, 0)
    }
}

#[each((T, Wide) in [(u8, u16), (u16, u32), (u32, u64), (u64, u128), (usize, u128)])]
impl T {
    pub fn carrying_mul_add(self, rhs: T, carry: T, add: T) -> (T, T) {
        let whole = (self as Wide)
            .wrapping_mul(rhs as Wide)
            .wrapping_add(carry as Wide)
            .wrapping_add(add as Wide);
        (whole as T, whole.wrapping_shr(Self::BITS) as T)
    }
}

impl u128 {
    /// Long multiplication in 64-bit digits.
    pub fn carrying_mul_add(self, rhs: u128, carry: u128, add: u128) -> (u128, u128) {
        let (a0, a1) = digits(self);
        let (b0, b1) = digits(rhs);
        let (carry0, carry1) = digits(carry);
        let (add0, add1) = digits(add);
        let (d0, up) = a0.carrying_mul_add(b0, carry0, add0);
        let (row1, row2) = a1.carrying_mul_add(b0, up, carry1);
        let (d1, up) = a0.carrying_mul_add(b1, row1, add1);
        let (d2, d3) = a1.carrying_mul_add(b1, up, row2);
        (
            d0 as u128 | (d1 as u128) << 64u32,
            d2 as u128 | (d3 as u128) << 64u32,
        )
    }
}

fn digits(value: u128) -> (u64, u64) {
    (value as u64, (value >> 64u32) as u64)
}
