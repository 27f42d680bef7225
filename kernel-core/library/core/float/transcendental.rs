//! The methods whose results are approximate. `math` has the algorithms.

use super::math;
use super::modules::f32::consts::{LN_2, LOG2_E, LOG10_2};
use crate::intrinsics::{
    estimate_cos, estimate_exp2, estimate_log2, estimate_sin, fast_math, has_approximate_math,
};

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

#[wanted_by(f32)]
methods!(f32 single);
#[wanted_by(f64)]
methods!(f64 double);

impl f64 {
    pub fn exp(self) -> f64 {
        math::double::exp::exp(self)
    }
    pub fn exp2(self) -> f64 {
        math::double::exp::exp2(self)
    }
    pub fn ln(self) -> f64 {
        math::double::log::ln(self)
    }
    pub fn log2(self) -> f64 {
        math::double::log::log2(self)
    }
    pub fn log10(self) -> f64 {
        math::double::log::log10(self)
    }
    pub fn sin(self) -> f64 {
        math::double::trig::sin(self)
    }
    pub fn cos(self) -> f64 {
        math::double::trig::cos(self)
    }
    pub fn sin_cos(self) -> (f64, f64) {
        math::double::trig::sin_cos(self)
    }
    pub fn tan(self) -> f64 {
        math::double::trig::tan(self)
    }
    pub fn powf(self, exponent: f64) -> f64 {
        math::double::power::powf(self, exponent)
    }
}

/// The functions that `fast_math` hands to a GPU's approximate instructions.
impl f32 {
    pub fn exp(self) -> f32 {
        if fast_math() && has_approximate_math() {
            estimate_exp2(self * LOG2_E)
        } else {
            math::single::exp::exp(self)
        }
    }
    pub fn exp2(self) -> f32 {
        if fast_math() && has_approximate_math() {
            estimate_exp2(self)
        } else {
            math::single::exp::exp2(self)
        }
    }
    pub fn ln(self) -> f32 {
        if fast_math() && has_approximate_math() {
            estimate_log2(self) * LN_2
        } else {
            math::single::log::ln(self)
        }
    }
    pub fn log2(self) -> f32 {
        if fast_math() && has_approximate_math() {
            estimate_log2(self)
        } else {
            math::single::log::log2(self)
        }
    }
    pub fn log10(self) -> f32 {
        if fast_math() && has_approximate_math() {
            estimate_log2(self) * LOG10_2
        } else {
            math::single::log::log10(self)
        }
    }
    pub fn sin(self) -> f32 {
        if fast_math() && has_approximate_math() {
            estimate_sin(self)
        } else {
            math::single::trig::sin(self)
        }
    }
    pub fn cos(self) -> f32 {
        if fast_math() && has_approximate_math() {
            estimate_cos(self)
        } else {
            math::single::trig::cos(self)
        }
    }
    pub fn sin_cos(self) -> (f32, f32) {
        if fast_math() && has_approximate_math() {
            (estimate_sin(self), estimate_cos(self))
        } else {
            math::single::trig::sin_cos(self)
        }
    }
    pub fn tan(self) -> f32 {
        if fast_math() && has_approximate_math() {
            estimate_sin(self) / estimate_cos(self)
        } else {
            math::single::trig::tan(self)
        }
    }
    pub fn powf(self, exponent: f32) -> f32 {
        if fast_math()
            && has_approximate_math()
            && self > 0.0
            && self.is_finite()
            && exponent.is_finite()
        {
            estimate_exp2(exponent * estimate_log2(self))
        } else {
            math::single::power::powf(self, exponent)
        }
    }
}
