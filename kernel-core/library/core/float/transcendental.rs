//! The methods whose results are approximate. `math` has the algorithms.

use super::{fast, math};
use crate::intrinsics::fast_math;

macro_rules! methods {
    ($T:ident $format:ident) => {
        impl $T {
            pub fn exp_m1(self) -> $T {
                math::$format::exp::exp_m1(self)
            }
            pub fn ln_1p(self) -> $T {
                math::$format::log::ln_1p(self)
            }
            pub fn log(self, base: $T) -> $T {
                math::$format::log::log(self, base)
            }
            pub fn powi(self, exponent: i32) -> $T {
                math::$format::power::powi(self, exponent)
            }
            pub fn cbrt(self) -> $T {
                math::$format::power::cbrt(self)
            }
            pub fn hypot(self, other: $T) -> $T {
                math::$format::power::hypot(self, other)
            }
            pub fn asin(self) -> $T {
                math::$format::arc::asin(self)
            }
            pub fn acos(self) -> $T {
                math::$format::arc::acos(self)
            }
            pub fn atan(self) -> $T {
                math::$format::arc::atan(self)
            }
            pub fn atan2(self, other: $T) -> $T {
                math::$format::arc::atan2(self, other)
            }
            pub fn sinh(self) -> $T {
                math::$format::hyperbolic::sinh(self)
            }
            pub fn cosh(self) -> $T {
                math::$format::hyperbolic::cosh(self)
            }
            pub fn asinh(self) -> $T {
                math::$format::hyperbolic::asinh(self)
            }
            pub fn acosh(self) -> $T {
                math::$format::hyperbolic::acosh(self)
            }
            pub fn atanh(self) -> $T {
                math::$format::hyperbolic::atanh(self)
            }
        }
    };
}

#[wanted_by(f32)]
methods!(f32 single);
#[wanted_by(f64)]
methods!(f64 double);

/// Defines the methods that `fast_math` can change.
macro_rules! estimated {
    ($T:ident $format:ident) => {
        estimated! {
            $T $format;
            exp::exp() -> $T;
            exp::exp2() -> $T;
            log::ln() -> $T;
            log::log2() -> $T;
            log::log10() -> $T;
            trig::sin() -> $T;
            trig::cos() -> $T;
            trig::sin_cos() -> ($T, $T);
            trig::tan() -> $T;
            hyperbolic::tanh() -> $T;
            power::powf(exponent) -> $T;
        }
    };
    ($T:ident $format:ident; $($file:ident::$name:ident($($other:ident)?) -> $Output:ty;)*) => {
        impl $T {$(
            pub fn $name(self $(, $other: $T)?) -> $Output {
                if fast_math() {
                    fast::$format::$name(self $(, $other)?)
                } else {
                    math::$format::$file::$name(self $(, $other)?)
                }
            }
        )*}
    };
}

#[wanted_by(f32)]
estimated!(f32 single);
#[wanted_by(f64)]
estimated!(f64 double);
