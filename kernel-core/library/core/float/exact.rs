//! The methods whose results are defined to the bit.

use crate::cmp::Ordering;
use crate::intrinsics::{self, transmute};
use crate::num::FpCategory;

#[each((T, Bits, Signed, Bytes) in [(f32, u32, i32, [u8; 4]), (f64, u64, i64, [u8; 8])])]
impl T {
    pub fn to_bits(self) -> Bits {
        transmute::<T, Bits>(self)
    }
    pub fn from_bits(bits: Bits) -> T {
        transmute::<Bits, T>(bits)
    }
    pub fn to_ne_bytes(self) -> Bytes {
        self.to_bits().to_ne_bytes()
    }
    pub fn to_le_bytes(self) -> Bytes {
        self.to_bits().to_le_bytes()
    }
    pub fn to_be_bytes(self) -> Bytes {
        self.to_bits().to_be_bytes()
    }
    pub fn from_ne_bytes(bytes: Bytes) -> T {
        Self::from_bits(Bits::from_ne_bytes(bytes))
    }
    pub fn from_le_bytes(bytes: Bytes) -> T {
        Self::from_bits(Bits::from_le_bytes(bytes))
    }
    pub fn from_be_bytes(bytes: Bytes) -> T {
        Self::from_bits(Bits::from_be_bytes(bytes))
    }
    pub unsafe fn to_int_unchecked<Int>(self) -> Int
    where
        Self: FloatToInt<Int>,
    {
        <Self as FloatToInt<Int>>::__truncate(self)
    }

    pub fn is_nan(self) -> bool {
        self != self
    }
    pub fn is_infinite(self) -> bool {
        self.abs() == Self::INFINITY
    }
    pub fn is_finite(self) -> bool {
        self.abs() < Self::INFINITY
    }
    pub fn is_normal(self) -> bool {
        self.is_finite() & (self.abs() >= Self::MIN_POSITIVE)
    }
    pub fn is_subnormal(self) -> bool {
        (self != 0.0) & (self.abs() < Self::MIN_POSITIVE)
    }
    pub fn is_sign_negative(self) -> bool {
        (self.to_bits() as Signed) < 0
    }
    pub fn is_sign_positive(self) -> bool {
        !self.is_sign_negative()
    }

    pub fn classify(self) -> FpCategory {
        if self.is_nan() {
            FpCategory::Nan
        } else if self.is_infinite() {
            FpCategory::Infinite
        } else if self == 0.0 {
            FpCategory::Zero
        } else if self.is_subnormal() {
            FpCategory::Subnormal
        } else {
            FpCategory::Normal
        }
    }

    pub fn abs(self) -> T {
        intrinsics::abs(self)
    }
    pub fn copysign(self, sign: T) -> T {
        intrinsics::copysign(self, sign)
    }
    pub fn signum(self) -> T {
        if self.is_nan() {
            Self::NAN
        } else {
            intrinsics::copysign::<T>(1.0, self)
        }
    }
    pub fn floor(self) -> T {
        intrinsics::floor(self)
    }
    pub fn ceil(self) -> T {
        intrinsics::ceil(self)
    }
    pub fn trunc(self) -> T {
        intrinsics::trunc(self)
    }
    pub fn round_ties_even(self) -> T {
        intrinsics::round_ties_even(self)
    }

    /// Adds the largest float below one half and truncates, so that only a fraction of at least one half
    /// is carried away from zero.
    #[exact_floats]
    pub fn round(self) -> T {
        intrinsics::trunc(self + intrinsics::copysign::<T>(0.5 - Self::EPSILON * 0.25, self))
    }

    #[exact_floats]
    pub fn fract(self) -> T {
        self - self.trunc()
    }

    pub fn sqrt(self) -> T {
        intrinsics::sqrt(self)
    }
    pub fn recip(self) -> T {
        1.0 / self
    }
    pub fn mul_add(self, a: T, b: T) -> T {
        intrinsics::mul_add(self, a, b)
    }
    pub fn min(self, other: T) -> T {
        intrinsics::min(self, other)
    }
    pub fn max(self, other: T) -> T {
        intrinsics::max(self, other)
    }
    pub fn abs_sub(self, other: T) -> T {
        if self <= other { 0.0 } else { self - other }
    }

    pub fn clamp(self, min: T, max: T) -> T {
        assert!(
            min <= max,
            "min > max, or either was NaN. min = {:?}, max = {:?}",
            min,
            max
        );
        let raised = if self < min { min } else { self };
        if raised > max { max } else { raised }
    }

    #[exact_floats]
    pub fn div_euclid(self, rhs: T) -> T {
        let quotient = intrinsics::trunc(self / rhs);
        let step: T = if rhs > 0.0 { -1.0 } else { 1.0 };
        if self % rhs < 0.0 {
            quotient + step
        } else {
            quotient
        }
    }

    #[exact_floats]
    pub fn rem_euclid(self, rhs: T) -> T {
        let remainder = self % rhs;
        if remainder < 0.0 {
            remainder + rhs.abs()
        } else {
            remainder
        }
    }

    #[exact_floats]
    pub fn midpoint(self, other: T) -> T {
        let sum = self + other;
        if sum.is_finite() {
            sum * 0.5
        } else {
            self * 0.5 + other * 0.5
        }
    }

    pub fn next_up(self) -> T {
        if self.is_nan() || self == Self::INFINITY {
            self
        } else if self == 0.0 {
            Self::from_bits(1)
        } else if self > 0.0 {
            Self::from_bits(self.to_bits().wrapping_add(1))
        } else {
            Self::from_bits(self.to_bits().wrapping_sub(1))
        }
    }

    pub fn next_down(self) -> T {
        -(-self).next_up()
    }

    pub fn total_cmp(&self, other: &T) -> Ordering {
        Ord::cmp(&self.total_rank(), &other.total_rank())
    }

    /// An integer key with the float's total order, from negative NaNs to positive ones.
    fn total_rank(self) -> Signed {
        let bits = self.to_bits() as Signed;
        if bits < 0 { bits ^ Signed::MAX } else { bits }
    }
}

impl f32 {
    pub fn to_degrees(self) -> f32 {
        self * 57.29578
    }
    pub fn to_radians(self) -> f32 {
        self * 0.017453292
    }
}

impl f64 {
    pub fn to_degrees(self) -> f64 {
        self * 57.29577951308232
    }
    pub fn to_radians(self) -> f64 {
        self * 0.017453292519943295
    }
}

/// The conversions of `to_int_unchecked`.
pub trait FloatToInt<Int> {
    fn __truncate(value: Self) -> Int;
}

#[each(T in [f32, f64])]
#[each(Int in [i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize])]
impl FloatToInt<Int> for T {
    fn __truncate(value: T) -> Int {
        value as Int
    }
}
