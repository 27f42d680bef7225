//! Operators between vectors, and between a vector and a number.

use core::iter::{Product, Sum};
use core::ops::{
    Add, AddAssign, BitAnd, BitAndAssign, BitOr, BitOrAssign, BitXor, BitXorAssign, Div, DivAssign,
    Mul, MulAssign, Neg, Not, Rem, RemAssign, Shl, ShlAssign, Shr, ShrAssign, Sub, SubAssign,
};

use super::lanes::generate;
use super::{Simd, SimdElement, SimdInteger};
use crate::half::{bf16, f16};

macro_rules! operators {
    ($($Bound:ident: $Op:ident $op:ident $Assign:ident $assign:ident $element:ident $($by_zero:literal)?;)*) => {$(
        impl<T: $Bound, const N: usize> $Op for Simd<T, N> {
            type Output = Self;
            #[track_caller]
            fn $op(self, other: Self) -> Self {
                $(if T::__IS_INTEGER && other.simd_eq(Self::default()).any() {
                    panic!($by_zero);
                })?
                generate(|at| T::$element(at.of(&self), at.of(&other)))
            }
        }

        impl<T: $Bound, const N: usize> $Op<T> for Simd<T, N> {
            type Output = Self;
            #[track_caller]
            fn $op(self, other: T) -> Self {
                $(if T::__IS_INTEGER && other == T::__from_u64(0) {
                    panic!($by_zero);
                })?
                generate(|at| T::$element(at.of(&self), other))
            }
        }

        impl<T: $Bound, const N: usize> $Op<&Simd<T, N>> for Simd<T, N> {
            type Output = Self;
            #[track_caller]
            fn $op(self, other: &Self) -> Self {
                <Self as $Op>::$op(self, *other)
            }
        }

        impl<T: $Bound, R, const N: usize> $Op<R> for &Simd<T, N>
        where
            Simd<T, N>: $Op<R, Output = Simd<T, N>>,
        {
            type Output = Simd<T, N>;
            #[track_caller]
            fn $op(self, other: R) -> Simd<T, N> {
                <Simd<T, N> as $Op<R>>::$op(*self, other)
            }
        }

        impl<T: $Bound, R, const N: usize> $Assign<R> for Simd<T, N>
        where
            Self: $Op<R, Output = Self>,
        {
            #[track_caller]
            fn $assign(&mut self, other: R) {
                *self = <Self as $Op<R>>::$op(*self, other);
            }
        }
    )*};
}

operators! {
    SimdElement: Add add AddAssign add_assign __add;
    SimdElement: Sub sub SubAssign sub_assign __sub;
    SimdElement: Mul mul MulAssign mul_assign __mul;
    SimdElement: Div div DivAssign div_assign __div "attempt to divide by zero";
    SimdElement: Rem rem RemAssign rem_assign __rem "attempt to calculate the remainder with a divisor of zero";
    SimdInteger: BitAnd bitand BitAndAssign bitand_assign __and;
    SimdInteger: BitOr bitor BitOrAssign bitor_assign __or;
    SimdInteger: BitXor bitxor BitXorAssign bitxor_assign __xor;
    SimdInteger: Shl shl ShlAssign shl_assign __shl;
    SimdInteger: Shr shr ShrAssign shr_assign __shr;
}

/// With a number on the left, each type needs impls of its own.
macro_rules! scalar_on_left {
    ($($T:ty),*) => {$(
        scalar_on_left!($T: Add add, Sub sub, Mul mul, Div div, Rem rem);
    )*};
    ($T:ty: $($Op:ident $op:ident),*) => {$(
        impl<const N: usize> $Op<Simd<$T, N>> for $T {
            type Output = Simd<$T, N>;
            #[track_caller]
            fn $op(self, other: Simd<$T, N>) -> Simd<$T, N> {
                <Simd<$T, N> as $Op>::$op(Simd::splat(self), other)
            }
        }
    )*};
}

scalar_on_left!(
    i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize, f16, bf16, f32, f64
);

impl<T: SimdElement, const N: usize> Neg for Simd<T, N> {
    type Output = Self;
    fn neg(self) -> Self {
        generate(|at| T::__neg(at.of(&self)))
    }
}

impl<T: SimdInteger, const N: usize> Not for Simd<T, N> {
    type Output = Self;
    fn not(self) -> Self {
        generate(|at| T::__not(at.of(&self)))
    }
}

macro_rules! iterator_folds {
    ($($Total:ident $total:ident $start:literal $sign:tt;)*) => {$(
        impl<T: SimdElement, const N: usize> $Total for Simd<T, N> {
            fn $total<I: Iterator<Item = Self>>(vectors: I) -> Self {
                vectors.fold(Self::splat(T::__from_u64($start)), |a: Self, b: Self| a $sign b)
            }
        }

        impl<'a, T: SimdElement, const N: usize> $Total<&'a Simd<T, N>> for Simd<T, N> {
            fn $total<I: Iterator<Item = &'a Self>>(vectors: I) -> Self {
                vectors.copied().$total()
            }
        }
    )*};
}

iterator_folds! {
    Sum sum 0 +;
    Product product 1 *;
}
