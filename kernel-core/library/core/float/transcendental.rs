//! The methods whose results are close, not exact. `math` has the algorithms.

use super::math;

macro_rules! methods {
    ($T:ident $format:ident) => {
        impl $T {
            pub fn exp(self) -> $T {
                math::$format::exp::exp(self)
            }
            pub fn exp2(self) -> $T {
                math::$format::exp::exp2(self)
            }
            pub fn exp_m1(self) -> $T {
                math::$format::exp::exp_m1(self)
            }
            pub fn ln(self) -> $T {
                math::$format::log::ln(self)
            }
            pub fn ln_1p(self) -> $T {
                math::$format::log::ln_1p(self)
            }
            pub fn log(self, base: $T) -> $T {
                math::$format::log::log(self, base)
            }
            pub fn log2(self) -> $T {
                math::$format::log::log2(self)
            }
            pub fn log10(self) -> $T {
                math::$format::log::log10(self)
            }
            pub fn powf(self, exponent: $T) -> $T {
                math::$format::power::powf(self, exponent)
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
            pub fn sin(self) -> $T {
                math::$format::trig::sin(self)
            }
            pub fn cos(self) -> $T {
                math::$format::trig::cos(self)
            }
            pub fn sin_cos(self) -> ($T, $T) {
                math::$format::trig::sin_cos(self)
            }
            pub fn tan(self) -> $T {
                math::$format::trig::tan(self)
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
            pub fn tanh(self) -> $T {
                math::$format::hyperbolic::tanh(self)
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

methods!(f32 single);
methods!(f64 double);
