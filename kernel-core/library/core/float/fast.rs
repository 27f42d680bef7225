//! What `fast_math` and `kernel_rt::fast` compute: a GPU's approximations, and elsewhere the ordinary functions.

pub mod single {
    use crate::f32::consts::{LN_2, LOG2_E, LOG10_2};
    use crate::float::math::single as exact;
    pub use crate::intrinsics::{approximate_div as div, approximate_sqrt as sqrt};
    use crate::intrinsics::{
        estimate_cos, estimate_exp2, estimate_log2, estimate_recip, estimate_rsqrt, estimate_sin,
        has_approximate_math,
    };

    pub fn exp(x: f32) -> f32 {
        if has_approximate_math() {
            estimate_exp2(x * LOG2_E)
        } else {
            exact::exp::exp(x)
        }
    }
    pub fn exp2(x: f32) -> f32 {
        if has_approximate_math() {
            estimate_exp2(x)
        } else {
            exact::exp::exp2(x)
        }
    }
    pub fn ln(x: f32) -> f32 {
        if has_approximate_math() {
            estimate_log2(x) * LN_2
        } else {
            exact::log::ln(x)
        }
    }
    pub fn log2(x: f32) -> f32 {
        if has_approximate_math() {
            estimate_log2(x)
        } else {
            exact::log::log2(x)
        }
    }
    pub fn log10(x: f32) -> f32 {
        if has_approximate_math() {
            estimate_log2(x) * LOG10_2
        } else {
            exact::log::log10(x)
        }
    }
    pub fn sin(x: f32) -> f32 {
        if has_approximate_math() {
            estimate_sin(x)
        } else {
            exact::trig::sin(x)
        }
    }
    pub fn cos(x: f32) -> f32 {
        if has_approximate_math() {
            estimate_cos(x)
        } else {
            exact::trig::cos(x)
        }
    }
    pub fn sin_cos(x: f32) -> (f32, f32) {
        if has_approximate_math() {
            (estimate_sin(x), estimate_cos(x))
        } else {
            exact::trig::sin_cos(x)
        }
    }
    pub fn tan(x: f32) -> f32 {
        if has_approximate_math() {
            div(estimate_sin(x), estimate_cos(x))
        } else {
            exact::trig::tan(x)
        }
    }
    pub fn tanh(x: f32) -> f32 {
        if !has_approximate_math() {
            return exact::hyperbolic::tanh(x);
        }
        let inverse = estimate_recip(estimate_exp2(x * (2.0 * LOG2_E)) + 1.0);
        let far = inverse.mul_add(-2.0, 1.0);
        // Near zero that difference cancels, and `x` is the better answer.
        if x.abs() < 1.0 / 128.0 { x } else { far }
    }
    pub fn powf(x: f32, exponent: f32) -> f32 {
        if has_approximate_math() && x > 0.0 && x.is_finite() && exponent.is_finite() {
            estimate_exp2(exponent * estimate_log2(x))
        } else {
            exact::power::powf(x, exponent)
        }
    }
    pub fn rsqrt(x: f32) -> f32 {
        if has_approximate_math() {
            estimate_rsqrt(x)
        } else {
            exact::power::rsqrt(x)
        }
    }
}

/// Only division and roots have approximations.
pub mod double {
    use crate::float::math::double as exact;
    pub use crate::float::math::double::exp::{exp, exp2};
    pub use crate::float::math::double::hyperbolic::tanh;
    pub use crate::float::math::double::log::{ln, log2, log10};
    pub use crate::float::math::double::power::powf;
    pub use crate::float::math::double::trig::{cos, sin, sin_cos, tan};
    pub use crate::intrinsics::{approximate_div as div, approximate_sqrt as sqrt};
    use crate::intrinsics::{estimate_rsqrt, has_approximate_math};

    pub fn rsqrt(x: f64) -> f64 {
        if has_approximate_math() {
            estimate_rsqrt(x)
        } else {
            exact::power::rsqrt(x)
        }
    }
}
