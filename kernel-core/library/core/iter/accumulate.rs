//! Sums and products, taken strictly in order.

use super::collect::until_error;
use crate::num::{Integer, Saturating, Wrapping};

pub trait Sum<A = Self>: Sized {
    fn sum<I: Iterator<Item = A>>(iter: I) -> Self;
}

pub trait Product<A = Self>: Sized {
    fn product<I: Iterator<Item = A>>(iter: I) -> Self;
}

macro_rules! accumulate {
    ($Trait:ident $method:ident $sign:tt $start:ident $integer_start:ident) => {
        #[each(T in [i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize, f32, f64])]
        impl $Trait<T> for T {
            fn $method<I: Iterator<Item = T>>(iter: I) -> T { iter.fold($start as T, |a: T, b: T| a $sign b) }
        }
        #[each(T in [i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize, f32, f64])]
        impl<'a> $Trait<&'a T> for T {
            fn $method<I: Iterator<Item = &'a T>>(iter: I) -> T { iter.fold($start as T, |a: T, b: &T| a $sign *b) }
        }
        accumulate!(@wrapper Wrapping $Trait $method $sign $integer_start);
        accumulate!(@wrapper Saturating $Trait $method $sign $integer_start);
        impl<T: $Trait<U>, U, E> $Trait<Result<U, E>> for Result<T, E> {
            fn $method<I: Iterator<Item = Result<U, E>>>(iter: I) -> Self {
                until_error::<I, E, T>(iter, T::$method)
            }
        }
        impl<T: $Trait<U>, U> $Trait<Option<U>> for Option<T> {
            fn $method<I: Iterator<Item = Option<U>>>(iter: I) -> Self {
                iter.map(|item: Option<U>| item.ok_or(())).$method::<Result<T, ()>>().ok()
            }
        }
    };
    (@wrapper $Wrapper:ident $Trait:ident $method:ident $sign:tt $start:ident) => {
        impl<T: Integer> $Trait<$Wrapper<T>> for $Wrapper<T> {
            fn $method<I: Iterator<Item = $Wrapper<T>>>(iter: I) -> Self {
                iter.fold($Wrapper(T::$start), |a: Self, b: Self| a $sign b)
            }
        }
        impl<'a, T: Integer> $Trait<&'a $Wrapper<T>> for $Wrapper<T> {
            fn $method<I: Iterator<Item = &'a $Wrapper<T>>>(iter: I) -> Self {
                iter.fold($Wrapper(T::$start), |a: Self, b: &Self| a $sign *b)
            }
        }
    };
}

/// Negative zero is the identity of float addition. As an integer it is plain zero.
const EMPTY_SUM: f32 = -0.0;
const EMPTY_PRODUCT: f32 = 1.0;

#[wanted_by(Sum)]
accumulate!(Sum sum + EMPTY_SUM ZERO);
#[wanted_by(Product)]
accumulate!(Product product * EMPTY_PRODUCT ONE);
