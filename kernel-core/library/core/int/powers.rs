//! Powers and logarithms.

use super::arithmetic::checked;
use crate::intrinsics;

#[each(T in [i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize])]
impl T {
    pub fn overflowing_pow(self, exponent: u32) -> (T, bool) {
        // A small exponent is nearly always a literal, so handling it here leaves no loop to unroll.
        if exponent == 2 {
            return self.overflowing_mul(self);
        }
        let (mut square, mut left) = (self, exponent);
        let mut result: T = 1;
        let mut overflowed = false;
        loop {
            if left & 1 == 1 {
                overflowed |= intrinsics::mul_overflows(result, square);
                result = result.wrapping_mul(square);
            }
            left >>= 1u32;
            if left == 0 {
                return (result, overflowed);
            }
            overflowed |= intrinsics::mul_overflows(square, square);
            square = square.wrapping_mul(square);
        }
    }

    pub fn pow(self, exponent: u32) -> T {
        if intrinsics::overflow_checks() {
            self.strict_pow(exponent)
        } else {
            self.wrapping_pow(exponent)
        }
    }
    pub fn wrapping_pow(self, exponent: u32) -> T {
        self.overflowing_pow(exponent).0
    }
    pub fn checked_pow(self, exponent: u32) -> Option<T> {
        checked(self.overflowing_pow(exponent))
    }

    pub fn strict_pow(self, exponent: u32) -> T {
        let (power, overflowed) = self.overflowing_pow(exponent);
        assert!(!overflowed, "attempt to multiply with overflow");
        power
    }

    pub fn saturating_pow(self, exponent: u32) -> T {
        let (power, overflowed) = self.overflowing_pow(exponent);
        if !overflowed {
            power
        } else if self < 0 && exponent & 1 == 1 {
            Self::MIN
        } else {
            Self::MAX
        }
    }

    pub fn checked_ilog(self, base: T) -> Option<u32> {
        if self <= 0 || base < 2 {
            return None;
        }
        let (mut rest, mut log) = (self, 0u32);
        while rest >= base {
            rest = intrinsics::unchecked_div(rest, base);
            log = log.wrapping_add(1);
        }
        Some(log)
    }

    pub fn checked_ilog2(self) -> Option<u32> {
        if self > 0 {
            Some(
                Self::BITS
                    .wrapping_sub(1)
                    .wrapping_sub(self.leading_zeros()),
            )
        } else {
            None
        }
    }
    pub fn checked_ilog10(self) -> Option<u32> {
        self.checked_ilog(10)
    }

    pub fn ilog(self, base: T) -> u32 {
        assert!(base >= 2, "base of integer logarithm must be at least 2");
        logarithm(self.checked_ilog(base))
    }

    pub fn ilog2(self) -> u32 {
        logarithm(self.checked_ilog2())
    }
    pub fn ilog10(self) -> u32 {
        logarithm(self.checked_ilog10())
    }
}

fn logarithm(checked: Option<u32>) -> u32 {
    match checked {
        Some(log) => log,
        None => panic!("argument of integer logarithm must be positive"),
    }
}
