//! What the `fast_math` option gives, for one call.
//!
//! On `cuda` and `sim` these functions use the GPU's approximate instructions, so their last bits differ between devices.
//! On `cpu`, and on the host, they are the ordinary functions. For `f64`, only [`div`], [`recip`], [`sqrt`] and
//! [`rsqrt`] are approximate. The language reference gives the errors.
//!
//! ```
//! use kernel_rt::fast;
//!
//! fn logistic(x: f32) -> f32 {
//!     fast::recip(1.0 + fast::exp(-x))
//! }
//! # assert_eq!(logistic(0.0), 0.5);
//! ```

use self::sealed::Functions;
use super::primitives::fast::{double, single};

/// `f32` or `f64`.
pub trait Float: Functions {}

impl Float for f32 {}
impl Float for f64 {}

macro_rules! functions {
    ($($name:ident($($argument:ident),*) -> $Output:ty;)*) => {
        mod sealed {
            pub trait Functions: Copy + From<f32> {
                $(fn $name($($argument: Self),*) -> $Output;)*
            }
        }

        impl Functions for f32 {
            $(fn $name($($argument: f32),*) -> $Output { single::$name($($argument),*) })*
        }

        impl Functions for f64 {
            $(fn $name($($argument: f64),*) -> $Output { double::$name($($argument),*) })*
        }
    };
}

functions! {
    exp(x) -> Self;
    exp2(x) -> Self;
    ln(x) -> Self;
    log2(x) -> Self;
    log10(x) -> Self;
    sin(x) -> Self;
    cos(x) -> Self;
    sin_cos(x) -> (Self, Self);
    tan(x) -> Self;
    tanh(x) -> Self;
    powf(x, exponent) -> Self;
    div(x, divisor) -> Self;
    sqrt(x) -> Self;
    rsqrt(x) -> Self;
}

/// `e` to the power `x`.
pub fn exp<T: Float>(x: T) -> T {
    T::exp(x)
}

/// Two to the power `x`.
pub fn exp2<T: Float>(x: T) -> T {
    T::exp2(x)
}

/// The natural logarithm.
pub fn ln<T: Float>(x: T) -> T {
    T::ln(x)
}

/// The logarithm to base 2.
pub fn log2<T: Float>(x: T) -> T {
    T::log2(x)
}

/// The logarithm to base 10.
pub fn log10<T: Float>(x: T) -> T {
    T::log10(x)
}

/// The sine of an angle in radians. Large angles lose accuracy.
pub fn sin<T: Float>(x: T) -> T {
    T::sin(x)
}

/// The cosine of an angle in radians. Large angles lose accuracy.
pub fn cos<T: Float>(x: T) -> T {
    T::cos(x)
}

/// [`sin`] and [`cos`].
pub fn sin_cos<T: Float>(x: T) -> (T, T) {
    T::sin_cos(x)
}

/// The quotient of [`sin`] and [`cos`].
pub fn tan<T: Float>(x: T) -> T {
    T::tan(x)
}

/// The hyperbolic tangent.
pub fn tanh<T: Float>(x: T) -> T {
    T::tanh(x)
}

/// `x` to the power `exponent`. It is approximate only if `x` is positive and both are finite.
pub fn powf<T: Float>(x: T, exponent: T) -> T {
    T::powf(x, exponent)
}

/// `x / divisor`.
pub fn div<T: Float>(x: T, divisor: T) -> T {
    T::div(x, divisor)
}

/// `1 / x`.
pub fn recip<T: Float>(x: T) -> T {
    T::div(T::from(1.0), x)
}

/// The square root.
pub fn sqrt<T: Float>(x: T) -> T {
    T::sqrt(x)
}

/// The reciprocal of the square root.
pub fn rsqrt<T: Float>(x: T) -> T {
    T::rsqrt(x)
}
