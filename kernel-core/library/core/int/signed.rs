//! The methods that only signed integers have, or that differ for them.

use super::arithmetic::{checked, strict_difference, strict_sum};
use crate::intrinsics;

#[each((T, Unsigned) in [(i8, u8), (i16, u16), (i32, u32), (i64, u64), (i128, u128), (isize, usize)])]
impl T {
    pub fn cast_unsigned(self) -> Unsigned {
        self as Unsigned
    }
    pub fn is_negative(self) -> bool {
        self < 0
    }
    pub fn is_positive(self) -> bool {
        self > 0
    }
    pub fn signum(self) -> T {
        ((self > 0) as T).wrapping_sub((self < 0) as T)
    }

    pub fn abs(self) -> T {
        if self < 0 { -self } else { self }
    }
    pub fn wrapping_abs(self) -> T {
        if self < 0 { self.wrapping_neg() } else { self }
    }
    pub fn unsigned_abs(self) -> Unsigned {
        self.wrapping_abs() as Unsigned
    }
    pub fn overflowing_abs(self) -> (T, bool) {
        (self.wrapping_abs(), self == Self::MIN)
    }
    pub fn checked_abs(self) -> Option<T> {
        checked(self.overflowing_abs())
    }
    pub fn strict_abs(self) -> T {
        if self < 0 { self.strict_neg() } else { self }
    }
    pub fn saturating_abs(self) -> T {
        if self == Self::MIN {
            Self::MAX
        } else {
            self.wrapping_abs()
        }
    }
    pub fn saturating_neg(self) -> T {
        if self == Self::MIN {
            Self::MAX
        } else {
            self.wrapping_neg()
        }
    }
    pub unsafe fn unchecked_neg(self) -> T {
        self.wrapping_neg()
    }

    pub fn abs_diff(self, other: T) -> Unsigned {
        intrinsics::max(self, other).wrapping_sub(intrinsics::min(self, other)) as Unsigned
    }

    /// Rounds towards zero.
    pub fn midpoint(self, other: T) -> T {
        let floor = (self & other).wrapping_add((self ^ other) >> 1u32);
        floor.wrapping_add((floor < 0) as T & (self ^ other))
    }

    pub fn div_euclid(self, rhs: T) -> T {
        let quotient = self / rhs;
        if self % rhs < 0 {
            quotient.wrapping_sub(rhs.signum())
        } else {
            quotient
        }
    }

    pub fn rem_euclid(self, rhs: T) -> T {
        let remainder = self % rhs;
        if remainder < 0 {
            remainder.wrapping_add(rhs.wrapping_abs())
        } else {
            remainder
        }
    }

    pub fn checked_isqrt(self) -> Option<T> {
        if self < 0 {
            None
        } else {
            Some((self as Unsigned).isqrt() as T)
        }
    }

    pub fn isqrt(self) -> T {
        assert!(
            self >= 0,
            "argument of integer square root cannot be negative"
        );
        (self as Unsigned).isqrt() as T
    }

    pub fn wrapping_add_unsigned(self, rhs: Unsigned) -> T {
        self.wrapping_add(rhs as T)
    }
    pub fn wrapping_sub_unsigned(self, rhs: Unsigned) -> T {
        self.wrapping_sub(rhs as T)
    }

    pub fn overflowing_add_unsigned(self, rhs: Unsigned) -> (T, bool) {
        let sum = self.wrapping_add(rhs as T);
        (sum, sum < self)
    }
    pub fn overflowing_sub_unsigned(self, rhs: Unsigned) -> (T, bool) {
        let difference = self.wrapping_sub(rhs as T);
        (difference, difference > self)
    }

    pub fn checked_add_unsigned(self, rhs: Unsigned) -> Option<T> {
        checked(self.overflowing_add_unsigned(rhs))
    }
    pub fn checked_sub_unsigned(self, rhs: Unsigned) -> Option<T> {
        checked(self.overflowing_sub_unsigned(rhs))
    }
    pub fn strict_add_unsigned(self, rhs: Unsigned) -> T {
        strict_sum(self.overflowing_add_unsigned(rhs))
    }
    pub fn strict_sub_unsigned(self, rhs: Unsigned) -> T {
        strict_difference(self.overflowing_sub_unsigned(rhs))
    }
    pub fn saturating_add_unsigned(self, rhs: Unsigned) -> T {
        self.checked_add_unsigned(rhs).unwrap_or(Self::MAX)
    }
    pub fn saturating_sub_unsigned(self, rhs: Unsigned) -> T {
        self.checked_sub_unsigned(rhs).unwrap_or(Self::MIN)
    }
}
