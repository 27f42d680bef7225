//! `Wrapping` and `Saturating`.

use super::Integer;
use crate::fmt::{self, Debug, Formatter};
use crate::ops::{
    Add, AddAssign, BitAnd, BitAndAssign, BitOr, BitOrAssign, BitXor, BitXorAssign, Div, DivAssign,
    Mul, MulAssign, Neg, Not, Rem, RemAssign, Shl, ShlAssign, Shr, ShrAssign, Sub, SubAssign,
};

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[shown_as_field]
#[repr(transparent)]
pub struct Wrapping<T>(pub T);

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[shown_as_field]
#[repr(transparent)]
pub struct Saturating<T>(pub T);

impl<T: Debug> Debug for Wrapping<T> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl<T: Debug> Debug for Saturating<T> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// `$W<T> op $Rhs` by value and by reference. `$($field)*` takes the number out of a `$Rhs`.
macro_rules! operator {
    ($W:ident $Op:ident $op:ident $Assign:ident $assign:ident $apply:ident $Rhs:ty, $($field:tt)*) => {
        impl<T: Integer> $Op<$Rhs> for $W<T> {
            type Output = $W<T>;
            fn $op(self, rhs: $Rhs) -> $W<T> { $W(T::$apply(self.0, rhs $($field)*)) }
        }
        impl<T: Integer> $Op<&$Rhs> for $W<T> {
            type Output = $W<T>;
            fn $op(self, rhs: &$Rhs) -> $W<T> { $W(T::$apply(self.0, (*rhs) $($field)*)) }
        }
        impl<T: Integer> $Op<$Rhs> for &$W<T> {
            type Output = $W<T>;
            fn $op(self, rhs: $Rhs) -> $W<T> { $W(T::$apply(self.0, rhs $($field)*)) }
        }
        impl<T: Integer> $Op<&$Rhs> for &$W<T> {
            type Output = $W<T>;
            fn $op(self, rhs: &$Rhs) -> $W<T> { $W(T::$apply(self.0, (*rhs) $($field)*)) }
        }
        assignment!($W $Assign $assign $apply $Rhs, $($field)*);
    };
}

macro_rules! assignment {
    ($W:ident $Assign:ident $assign:ident $apply:ident $Rhs:ty, $($field:tt)*) => {
        impl<T: Integer> $Assign<$Rhs> for $W<T> {
            fn $assign(&mut self, rhs: $Rhs) { self.0 = T::$apply(self.0, rhs $($field)*); }
        }
        impl<T: Integer> $Assign<&$Rhs> for $W<T> {
            fn $assign(&mut self, rhs: &$Rhs) { self.0 = T::$apply(self.0, (*rhs) $($field)*); }
        }
    };
}

macro_rules! operators {
    ($Op:ident $op:ident $Assign:ident $assign:ident $wrapping:ident $saturating:ident) => {
        operator!(Wrapping $Op $op $Assign $assign $wrapping Wrapping<T>, .0);
        assignment!(Wrapping $Assign $assign $wrapping T,);
        operator!(Saturating $Op $op $Assign $assign $saturating Saturating<T>, .0);
        assignment!(Saturating $Assign $assign $saturating T,);
    };
}

#[wanted_by(Add, AddAssign)]
operators!(Add add AddAssign add_assign wrapped_sum saturated_sum);
#[wanted_by(Sub, SubAssign)]
operators!(Sub sub SubAssign sub_assign wrapped_difference saturated_difference);
#[wanted_by(Mul, MulAssign)]
operators!(Mul mul MulAssign mul_assign wrapped_product saturated_product);
#[wanted_by(Div, DivAssign)]
operators!(Div div DivAssign div_assign wrapped_quotient saturated_quotient);
#[wanted_by(Rem, RemAssign)]
operators!(Rem rem RemAssign rem_assign wrapped_remainder remainder);
#[wanted_by(BitAnd, BitAndAssign)]
operators!(BitAnd bitand BitAndAssign bitand_assign and and);
#[wanted_by(BitOr, BitOrAssign)]
operators!(BitOr bitor BitOrAssign bitor_assign or or);
#[wanted_by(BitXor, BitXorAssign)]
operators!(BitXor bitxor BitXorAssign bitxor_assign xor xor);

#[wanted_by(Shl, ShlAssign)]
operator!(Wrapping Shl shl ShlAssign shl_assign shifted_left usize,);
#[wanted_by(Shr, ShrAssign)]
operator!(Wrapping Shr shr ShrAssign shr_assign shifted_right usize,);

macro_rules! unary {
    (|$a:ident| $($W:ident $Op:ident $op:ident = $value:expr;)*) => {$(
        impl<T: Integer> $Op for $W<T> {
            type Output = $W<T>;
            fn $op(self) -> $W<T> { let $a = self.0; $W($value) }
        }
        impl<T: Integer> $Op for &$W<T> {
            type Output = $W<T>;
            fn $op(self) -> $W<T> { let $a = self.0; $W($value) }
        }
    )*};
}

#[wanted_by(Not, Neg)]
unary! {
    |a|
    Wrapping Not not = T::inverted(a);
    Wrapping Neg neg = T::wrapped_difference(T::ZERO, a);
    Saturating Not not = T::inverted(a);
    Saturating Neg neg = T::saturated_difference(T::ZERO, a);
}

#[each(T in [i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize])]
impl Wrapping<T> {
    pub fn reverse_bits(self) -> Self {
        Wrapping(self.0.reverse_bits())
    }
}

#[each(T in [i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize])]
impl Saturating<T> {
    pub const BITS: u32 = T::BITS;
    pub const MIN: Self = Saturating(T::MIN);
    pub const MAX: Self = Saturating(T::MAX);

    pub fn count_ones(self) -> u32 {
        self.0.count_ones()
    }
    pub fn count_zeros(self) -> u32 {
        self.0.count_zeros()
    }
    pub fn leading_zeros(self) -> u32 {
        self.0.leading_zeros()
    }
    pub fn trailing_zeros(self) -> u32 {
        self.0.trailing_zeros()
    }
    pub fn rotate_left(self, by: u32) -> Self {
        Saturating(self.0.rotate_left(by))
    }
    pub fn rotate_right(self, by: u32) -> Self {
        Saturating(self.0.rotate_right(by))
    }
    pub fn swap_bytes(self) -> Self {
        Saturating(self.0.swap_bytes())
    }
    pub fn reverse_bits(self) -> Self {
        Saturating(self.0.reverse_bits())
    }
    pub fn from_be(value: Self) -> Self {
        value.swap_bytes()
    }
    pub fn from_le(value: Self) -> Self {
        value
    }
    pub fn to_be(self) -> Self {
        self.swap_bytes()
    }
    pub fn to_le(self) -> Self {
        self
    }
    pub fn pow(self, exponent: u32) -> Self {
        Saturating(self.0.saturating_pow(exponent))
    }
}

#[each(T in [i8, i16, i32, i64, i128, isize])]
impl Saturating<T> {
    pub fn abs(self) -> Self {
        Saturating(self.0.saturating_abs())
    }
    pub fn signum(self) -> Self {
        Saturating(self.0.signum())
    }
    pub fn is_positive(self) -> bool {
        self.0 > 0
    }
    pub fn is_negative(self) -> bool {
        self.0 < 0
    }
}

#[each(T in [u8, u16, u32, u64, u128, usize])]
impl Saturating<T> {
    pub fn is_power_of_two(self) -> bool {
        self.0.is_power_of_two()
    }
}
