//! The arithmetic behind atomics and warp reductions. These traits seal the public ones, and their
//! functions take no `self`, so that they never compete with a user's methods.

use std::ops::Add;

pub trait Number {
    const __IS_FLOAT: bool;

    /// Integers wrap.
    fn __sum(a: Self, b: Self) -> Self;
    /// Floats skip a NaN.
    fn __min(a: Self, b: Self) -> Self;
    fn __max(a: Self, b: Self) -> Self;
}

pub trait Integer {
    fn __and(a: Self, b: Self) -> Self;
    fn __or(a: Self, b: Self) -> Self;
    fn __xor(a: Self, b: Self) -> Self;
}

macro_rules! numbers {
    ($sum:ident, $is_float:literal: $($ty:ty),*) => {$(
        impl Number for $ty {
            const __IS_FLOAT: bool = $is_float;

            fn __sum(a: $ty, b: $ty) -> $ty {
                a.$sum(b)
            }

            fn __min(a: $ty, b: $ty) -> $ty {
                a.min(b)
            }

            fn __max(a: $ty, b: $ty) -> $ty {
                a.max(b)
            }
        }
    )*};
}

macro_rules! integers {
    ($($ty:ty),*) => {$(
        numbers!(wrapping_add, false: $ty);

        impl Integer for $ty {
            fn __and(a: $ty, b: $ty) -> $ty {
                a & b
            }

            fn __or(a: $ty, b: $ty) -> $ty {
                a | b
            }

            fn __xor(a: $ty, b: $ty) -> $ty {
                a ^ b
            }
        }
    )*};
}

numbers!(add, true: f32, f64);
integers!(
    u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize
);
