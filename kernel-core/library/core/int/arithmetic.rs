//! The checked, wrapping, overflowing and other forms of `+`, `-`, `*`, `/` and `%`, where signed and
//! unsigned types can share them.

use crate::intrinsics::{self, add_overflows, mul_overflows, sub_overflows};

#[each(T in [i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize])]
impl T {
    pub fn wrapping_add(self, rhs: T) -> T {
        intrinsics::wrapping_add(self, rhs)
    }
    pub fn wrapping_sub(self, rhs: T) -> T {
        intrinsics::wrapping_sub(self, rhs)
    }
    pub fn wrapping_mul(self, rhs: T) -> T {
        intrinsics::wrapping_mul(self, rhs)
    }
    pub fn wrapping_neg(self) -> T {
        intrinsics::wrapping_sub(0, self)
    }
    pub fn wrapping_div(self, rhs: T) -> T {
        if self.division_overflows(rhs) {
            self
        } else {
            self / rhs
        }
    }
    pub fn wrapping_rem(self, rhs: T) -> T {
        if self.division_overflows(rhs) {
            0
        } else {
            self % rhs
        }
    }
    pub fn wrapping_div_euclid(self, rhs: T) -> T {
        if self.division_overflows(rhs) {
            self
        } else {
            self.div_euclid(rhs)
        }
    }
    pub fn wrapping_rem_euclid(self, rhs: T) -> T {
        if self.division_overflows(rhs) {
            0
        } else {
            self.rem_euclid(rhs)
        }
    }

    pub fn overflowing_add(self, rhs: T) -> (T, bool) {
        (self.wrapping_add(rhs), add_overflows(self, rhs))
    }
    pub fn overflowing_sub(self, rhs: T) -> (T, bool) {
        (self.wrapping_sub(rhs), sub_overflows(self, rhs))
    }
    pub fn overflowing_mul(self, rhs: T) -> (T, bool) {
        (self.wrapping_mul(rhs), mul_overflows(self, rhs))
    }
    pub fn overflowing_neg(self) -> (T, bool) {
        (self.wrapping_neg(), sub_overflows(0, self))
    }
    pub fn overflowing_div(self, rhs: T) -> (T, bool) {
        (self.wrapping_div(rhs), self.division_overflows(rhs))
    }
    pub fn overflowing_rem(self, rhs: T) -> (T, bool) {
        (self.wrapping_rem(rhs), self.division_overflows(rhs))
    }
    pub fn overflowing_div_euclid(self, rhs: T) -> (T, bool) {
        (self.wrapping_div_euclid(rhs), self.division_overflows(rhs))
    }
    pub fn overflowing_rem_euclid(self, rhs: T) -> (T, bool) {
        (self.wrapping_rem_euclid(rhs), self.division_overflows(rhs))
    }

    pub fn checked_add(self, rhs: T) -> Option<T> {
        checked(self.overflowing_add(rhs))
    }
    pub fn checked_sub(self, rhs: T) -> Option<T> {
        checked(self.overflowing_sub(rhs))
    }
    pub fn checked_mul(self, rhs: T) -> Option<T> {
        checked(self.overflowing_mul(rhs))
    }
    pub fn checked_neg(self) -> Option<T> {
        checked(self.overflowing_neg())
    }
    pub fn checked_div(self, rhs: T) -> Option<T> {
        if self.divides_by(rhs) {
            Some(intrinsics::unchecked_div(self, rhs))
        } else {
            None
        }
    }
    pub fn checked_rem(self, rhs: T) -> Option<T> {
        if self.divides_by(rhs) {
            Some(intrinsics::unchecked_rem(self, rhs))
        } else {
            None
        }
    }
    pub fn checked_div_euclid(self, rhs: T) -> Option<T> {
        if self.divides_by(rhs) {
            Some(self.div_euclid(rhs))
        } else {
            None
        }
    }
    pub fn checked_rem_euclid(self, rhs: T) -> Option<T> {
        if self.divides_by(rhs) {
            Some(self.rem_euclid(rhs))
        } else {
            None
        }
    }

    pub fn strict_add(self, rhs: T) -> T {
        strict_sum(self.overflowing_add(rhs))
    }
    pub fn strict_sub(self, rhs: T) -> T {
        strict_difference(self.overflowing_sub(rhs))
    }
    pub fn strict_mul(self, rhs: T) -> T {
        assert!(
            !mul_overflows(self, rhs),
            "attempt to multiply with overflow"
        );
        self.wrapping_mul(rhs)
    }
    pub fn strict_neg(self) -> T {
        assert!(!sub_overflows(0, self), "attempt to negate with overflow");
        self.wrapping_neg()
    }
    pub fn strict_div(self, rhs: T) -> T {
        self / rhs
    }
    pub fn strict_rem(self, rhs: T) -> T {
        self % rhs
    }
    pub fn strict_div_euclid(self, rhs: T) -> T {
        self.div_euclid(rhs)
    }
    pub fn strict_rem_euclid(self, rhs: T) -> T {
        self.rem_euclid(rhs)
    }

    pub unsafe fn unchecked_add(self, rhs: T) -> T {
        self.wrapping_add(rhs)
    }
    pub unsafe fn unchecked_sub(self, rhs: T) -> T {
        self.wrapping_sub(rhs)
    }
    pub unsafe fn unchecked_mul(self, rhs: T) -> T {
        self.wrapping_mul(rhs)
    }

    pub fn saturating_add(self, rhs: T) -> T {
        if !add_overflows(self, rhs) {
            self.wrapping_add(rhs)
        } else if rhs < 0 {
            Self::MIN
        } else {
            Self::MAX
        }
    }

    pub fn saturating_sub(self, rhs: T) -> T {
        if !sub_overflows(self, rhs) {
            self.wrapping_sub(rhs)
        } else if rhs < 0 {
            Self::MAX
        } else {
            Self::MIN
        }
    }

    pub fn saturating_mul(self, rhs: T) -> T {
        if !mul_overflows(self, rhs) {
            self.wrapping_mul(rhs)
        } else if (self ^ rhs) < 0 {
            Self::MIN
        } else {
            Self::MAX
        }
    }

    pub fn saturating_div(self, rhs: T) -> T {
        if self.division_overflows(rhs) {
            Self::MAX
        } else {
            self / rhs
        }
    }

    /// Whether this is `MIN / -1`.
    fn division_overflows(self, rhs: T) -> bool {
        (Self::MIN != 0) & (self == Self::MIN) & (rhs == !0)
    }

    fn divides_by(self, rhs: T) -> bool {
        (rhs != 0) & !self.division_overflows(rhs)
    }
}

pub(super) fn checked<T>((value, overflowed): (T, bool)) -> Option<T> {
    if overflowed { None } else { Some(value) }
}

pub(super) fn strict_sum<T>((value, overflowed): (T, bool)) -> T {
    assert!(!overflowed, "attempt to add with overflow");
    value
}

pub(super) fn strict_difference<T>((value, overflowed): (T, bool)) -> T {
    assert!(!overflowed, "attempt to subtract with overflow");
    value
}
