//! `NonZero`.

use super::{Integer, TryFromIntError};
use crate::cmp::Ordering;
use crate::fmt::{self, Debug, Formatter};
use crate::intrinsics::{unchecked_div, unchecked_rem};
use crate::ops::{BitOr, BitOrAssign, Div, DivAssign, Neg, Rem, RemAssign};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Hash)]
#[shown_as_field]
#[niche_zero]
#[repr(transparent)]
pub struct NonZero<T>(pub(crate) T);

impl<T: Integer> NonZero<T> {
    pub fn new(value: T) -> Option<Self> {
        if value == T::ZERO {
            None
        } else {
            Some(NonZero(value))
        }
    }
    pub unsafe fn new_unchecked(value: T) -> Self {
        NonZero(value)
    }
    pub fn get(self) -> T {
        self.0
    }
}

#[each(T in [i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize])]
impl NonZero<T> {
    pub const BITS: u32 = T::BITS;
    pub const MIN: Self = NonZero(if T::MIN == 0 { 1 } else { T::MIN });
    pub const MAX: Self = NonZero(T::MAX);

    pub fn count_ones(self) -> NonZero<u32> {
        NonZero(self.0.count_ones())
    }
    pub fn leading_zeros(self) -> u32 {
        self.0.leading_zeros()
    }
    pub fn trailing_zeros(self) -> u32 {
        self.0.trailing_zeros()
    }
    pub fn checked_mul(self, other: Self) -> Option<Self> {
        Some(NonZero(self.0.checked_mul(other.0)?))
    }
    pub fn saturating_mul(self, other: Self) -> Self {
        NonZero(self.0.saturating_mul(other.0))
    }
    pub fn checked_pow(self, exponent: u32) -> Option<Self> {
        Some(NonZero(self.0.checked_pow(exponent)?))
    }
    pub fn saturating_pow(self, exponent: u32) -> Self {
        NonZero(self.0.saturating_pow(exponent))
    }
}

#[each((T, Signed) in [(u8, i8), (u16, i16), (u32, i32), (u64, i64), (u128, i128), (usize, isize)])]
impl NonZero<T> {
    pub fn cast_signed(self) -> NonZero<Signed> {
        NonZero(self.0 as Signed)
    }
    pub fn checked_add(self, other: T) -> Option<Self> {
        Some(NonZero(self.0.checked_add(other)?))
    }
    pub fn saturating_add(self, other: T) -> Self {
        NonZero(self.0.saturating_add(other))
    }
    pub fn checked_next_power_of_two(self) -> Option<Self> {
        Some(NonZero(self.0.checked_next_power_of_two()?))
    }
    pub fn div_ceil(self, other: Self) -> Self {
        NonZero(self.0.div_ceil(other.0))
    }
    pub fn ilog2(self) -> u32 {
        self.0.ilog2()
    }
    pub fn ilog10(self) -> u32 {
        self.0.ilog10()
    }
    pub fn is_power_of_two(self) -> bool {
        self.0.is_power_of_two()
    }
    pub fn isqrt(self) -> Self {
        NonZero(self.0.isqrt())
    }
    pub fn midpoint(self, other: Self) -> Self {
        NonZero(self.0.midpoint(other.0))
    }
}

#[each((T, Unsigned) in [(i8, u8), (i16, u16), (i32, u32), (i64, u64), (i128, u128), (isize, usize)])]
impl NonZero<T> {
    pub fn cast_unsigned(self) -> NonZero<Unsigned> {
        NonZero(self.0 as Unsigned)
    }
    pub fn is_negative(self) -> bool {
        self.0 < 0
    }
    pub fn is_positive(self) -> bool {
        self.0 > 0
    }
    pub fn abs(self) -> Self {
        NonZero(self.0.abs())
    }
    pub fn checked_abs(self) -> Option<Self> {
        Some(NonZero(self.0.checked_abs()?))
    }
    pub fn overflowing_abs(self) -> (Self, bool) {
        (self.wrapping_abs(), self.0 == T::MIN)
    }
    pub fn saturating_abs(self) -> Self {
        NonZero(self.0.saturating_abs())
    }
    pub fn wrapping_abs(self) -> Self {
        NonZero(self.0.wrapping_abs())
    }
    pub fn unsigned_abs(self) -> NonZero<Unsigned> {
        NonZero(self.0.unsigned_abs())
    }
    pub fn checked_neg(self) -> Option<Self> {
        Some(NonZero(self.0.checked_neg()?))
    }
    pub fn overflowing_neg(self) -> (Self, bool) {
        (self.wrapping_neg(), self.0 == T::MIN)
    }
    pub fn saturating_neg(self) -> Self {
        NonZero(self.0.saturating_neg())
    }
    pub fn wrapping_neg(self) -> Self {
        NonZero(self.0.wrapping_neg())
    }
}

#[each(T in [i8, i16, i32, i64, i128, isize])]
impl Neg for NonZero<T> {
    type Output = Self;
    fn neg(self) -> Self {
        NonZero(-self.0)
    }
}

#[each(T in [i8, i16, i32, i64, i128, isize])]
impl Neg for &NonZero<T> {
    type Output = NonZero<T>;
    fn neg(self) -> NonZero<T> {
        -*self
    }
}

#[each(T in [i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize])]
impl From<NonZero<T>> for T {
    fn from(value: NonZero<T>) -> T {
        value.0
    }
}

#[each(T in [i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize])]
impl TryFrom<T> for NonZero<T> {
    type Error = TryFromIntError;
    fn try_from(value: T) -> Result<Self, TryFromIntError> {
        Self::new(value).ok_or(TryFromIntError(()))
    }
}

impl<T: Ord> Ord for NonZero<T> {
    fn cmp(&self, other: &Self) -> Ordering {
        <T as Ord>::cmp(&self.0, &other.0)
    }

    fn clamp(self, min: Self, max: Self) -> Self {
        NonZero(T::clamp(self.0, min.0, max.0))
    }
}

impl<T: Integer> BitOr for NonZero<T> {
    type Output = Self;
    fn bitor(self, rhs: Self) -> Self {
        NonZero(T::or(self.0, rhs.0))
    }
}
impl<T: Integer> BitOr<T> for NonZero<T> {
    type Output = Self;
    fn bitor(self, rhs: T) -> Self {
        NonZero(T::or(self.0, rhs))
    }
}
impl<T: Integer> BitOrAssign for NonZero<T> {
    fn bitor_assign(&mut self, rhs: Self) {
        self.0 = T::or(self.0, rhs.0);
    }
}
impl<T: Integer> BitOrAssign<T> for NonZero<T> {
    fn bitor_assign(&mut self, rhs: T) {
        self.0 = T::or(self.0, rhs);
    }
}

#[each(T in [i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize])]
impl BitOr<NonZero<T>> for T {
    type Output = NonZero<T>;
    fn bitor(self, rhs: NonZero<T>) -> NonZero<T> {
        NonZero(self | rhs.0)
    }
}

#[each(T in [u8, u16, u32, u64, u128, usize])]
impl Div<NonZero<T>> for T {
    type Output = T;
    fn div(self, rhs: NonZero<T>) -> T {
        unchecked_div(self, rhs.0)
    }
}

#[each(T in [u8, u16, u32, u64, u128, usize])]
impl Rem<NonZero<T>> for T {
    type Output = T;
    fn rem(self, rhs: NonZero<T>) -> T {
        unchecked_rem(self, rhs.0)
    }
}

#[each(T in [u8, u16, u32, u64, u128, usize])]
impl DivAssign<NonZero<T>> for T {
    fn div_assign(&mut self, rhs: NonZero<T>) {
        *self = unchecked_div(*self, rhs.0);
    }
}

#[each(T in [u8, u16, u32, u64, u128, usize])]
impl RemAssign<NonZero<T>> for T {
    fn rem_assign(&mut self, rhs: NonZero<T>) {
        *self = unchecked_rem(*self, rhs.0);
    }
}

impl<T: Debug> Debug for NonZero<T> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
