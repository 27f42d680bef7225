//! The arithmetic of one element. These traits seal the public ones, and their functions take no
//! `self`, so that they never compete with a user's methods. None of them panics.

use super::{SimdElement, SimdFloat, SimdInteger};
use crate::half::{bf16, f16};

pub trait Element: Copy {
    const __IS_INTEGER: bool;
    fn __add(a: Self, b: Self) -> Self;
    fn __sub(a: Self, b: Self) -> Self;
    fn __mul(a: Self, b: Self) -> Self;
    /// An integer divided by zero is zero.
    fn __div(a: Self, b: Self) -> Self;
    fn __rem(a: Self, b: Self) -> Self;
    fn __neg(a: Self) -> Self;
    fn __abs(a: Self) -> Self;
    fn __min(a: Self, b: Self) -> Self;
    fn __max(a: Self, b: Self) -> Self;

    /// `a as U`. It widens `a` exactly to one of the six types below, and converts from there.
    fn __cast<U: Element>(a: Self) -> U;
    fn __from_i64(a: i64) -> Self;
    fn __from_u64(a: u64) -> Self;
    fn __from_i128(a: i128) -> Self;
    fn __from_u128(a: u128) -> Self;
    fn __from_f32(a: f32) -> Self;
    fn __from_f64(a: f64) -> Self;
}

pub trait Integer: Copy {
    fn __and(a: Self, b: Self) -> Self;
    fn __or(a: Self, b: Self) -> Self;
    fn __xor(a: Self, b: Self) -> Self;
    fn __not(a: Self) -> Self;
    fn __shl(a: Self, b: Self) -> Self;
    fn __shr(a: Self, b: Self) -> Self;
    fn __saturating_add(a: Self, b: Self) -> Self;
    fn __saturating_sub(a: Self, b: Self) -> Self;
}

/// A float's functions are computed in `Real`, which is `f32` or `f64` and holds it exactly.
pub trait Float: Copy {
    type Real: Real;
}

macro_rules! conversions {
    ($Middle:ty, $finish:expr) => {
        fn __from_i64(a: i64) -> Self {
            $finish(a as $Middle)
        }
        fn __from_u64(a: u64) -> Self {
            $finish(a as $Middle)
        }
        fn __from_i128(a: i128) -> Self {
            $finish(a as $Middle)
        }
        fn __from_u128(a: u128) -> Self {
            $finish(a as $Middle)
        }
        fn __from_f32(a: f32) -> Self {
            $finish(a as $Middle)
        }
        fn __from_f64(a: f64) -> Self {
            $finish(a as $Middle)
        }
    };
}

macro_rules! integers {
    ($Wide:ty, $from_wide:ident: $($T:ty),*) => {$(
        impl Element for $T {
            const __IS_INTEGER: bool = true;
            fn __add(a: $T, b: $T) -> $T { a.wrapping_add(b) }
            fn __sub(a: $T, b: $T) -> $T { a.wrapping_sub(b) }
            fn __mul(a: $T, b: $T) -> $T { a.wrapping_mul(b) }
            fn __div(a: $T, b: $T) -> $T { if b == 0 { 0 } else { a.wrapping_div(b) } }
            fn __rem(a: $T, b: $T) -> $T { if b == 0 { 0 } else { a.wrapping_rem(b) } }
            fn __neg(a: $T) -> $T { a.wrapping_neg() }
            fn __abs(a: $T) -> $T { a.abs_diff(0) as $T }
            fn __min(a: $T, b: $T) -> $T { a.min(b) }
            fn __max(a: $T, b: $T) -> $T { a.max(b) }
            fn __cast<U: Element>(a: $T) -> U { U::$from_wide(a as $Wide) }
            conversions!($T, core::convert::identity);
        }

        impl Integer for $T {
            fn __and(a: $T, b: $T) -> $T { a & b }
            fn __or(a: $T, b: $T) -> $T { a | b }
            fn __xor(a: $T, b: $T) -> $T { a ^ b }
            fn __not(a: $T) -> $T { !a }
            fn __shl(a: $T, b: $T) -> $T { a.wrapping_shl(b as u32) }
            fn __shr(a: $T, b: $T) -> $T { a.wrapping_shr(b as u32) }
            fn __saturating_add(a: $T, b: $T) -> $T { a.saturating_add(b) }
            fn __saturating_sub(a: $T, b: $T) -> $T { a.saturating_sub(b) }
        }

        impl SimdElement for $T {}
        impl SimdInteger for $T {}
    )*};
}

integers!(i64, __from_i64: i8, i16, i32, i64, isize);
integers!(u64, __from_u64: u8, u16, u32, u64, usize);
integers!(i128, __from_i128: i128);
integers!(u128, __from_u128: u128);

macro_rules! floats {
    ($($T:ty: $Real:ty, $from_real:ident, $round:expr;)*) => {$(
        impl Element for $T {
            const __IS_INTEGER: bool = false;
            fn __add(a: $T, b: $T) -> $T { a + b }
            fn __sub(a: $T, b: $T) -> $T { a - b }
            fn __mul(a: $T, b: $T) -> $T { a * b }
            fn __div(a: $T, b: $T) -> $T { a / b }
            fn __rem(a: $T, b: $T) -> $T { a % b }
            fn __neg(a: $T) -> $T { -a }
            fn __abs(a: $T) -> $T { $round(<$Real>::from(a).abs()) }
            fn __min(a: $T, b: $T) -> $T { a.min(b) }
            fn __max(a: $T, b: $T) -> $T { a.max(b) }
            fn __cast<U: Element>(a: $T) -> U { U::$from_real(<$Real>::from(a)) }
            conversions!($Real, $round);
        }

        impl Float for $T {
            type Real = $Real;
        }

        impl SimdElement for $T {}
        impl SimdFloat for $T {}
    )*};
}

floats! {
    f16: f32, __from_f32, f16::from_f32;
    bf16: f32, __from_f32, bf16::from_f32;
    f32: f32, __from_f32, core::convert::identity;
    f64: f64, __from_f64, core::convert::identity;
}

/// Declares `Real` with these of std's methods, and implements it.
macro_rules! real {
    ($($name:ident($($more:ident),*) = $method:ident;)*) => {
        pub trait Real: Element {
            $(fn $name(a: Self $(, $more: Self)*) -> Self;)*
        }

        impl Real for f32 {
            $(fn $name(a: f32 $(, $more: f32)*) -> f32 { a.$method($($more),*) })*
        }

        impl Real for f64 {
            $(fn $name(a: f64 $(, $more: f64)*) -> f64 { a.$method($($more),*) })*
        }
    };
}

real! {
    __sqrt() = sqrt;
    __recip() = recip;
    __floor() = floor;
    __ceil() = ceil;
    __round() = round;
    __trunc() = trunc;
    __exp() = exp;
    __exp2() = exp2;
    __ln() = ln;
    __log2() = log2;
    __log10() = log10;
    __sin() = sin;
    __cos() = cos;
    __tanh() = tanh;
    __copysign(sign) = copysign;
    __mul_add(b, c) = mul_add;
}
