//! The hyperbolic functions and their inverses.

use super::exp::{half_exp, normal_exp2};
use super::fit::{self, LOG2_E};
use super::format::{TINY, WHOLE, choose};
use super::log::ln_of_wide;
use super::{FRACTION_BITS, Float, Wide};
use crate::intrinsics::mul_add as fma;

pub fn sinh(x: Float) -> Float {
    let a = x.abs();
    let magnitude: Float = if a < 1.5 {
        fma(a * (a * a), fit::sinh_tail(a * a), a)
    } else {
        let half = half_exp(a);
        half - 0.25 / half
    };
    magnitude.copysign(x)
}

pub fn cosh(x: Float) -> Float {
    let half = half_exp(x.abs());
    half + 0.25 / half
}

pub fn tanh(x: Float) -> Float {
    let a = x.abs();
    // With `e = exp(-2a)`, the result is `(1 - e) / (1 + e)`. From 20 on, that rounds to one.
    let far = || -> Float {
        let e = normal_exp2(a.min(20.0), -2.0 * LOG2_E.high);
        // The polynomial for `f64` would be slower than a division.
        let slope: Float = if FRACTION_BITS > 23 {
            -2.0 / (1.0 + e)
        } else {
            fit::tanh_far(e)
        };
        fma(e, slope, 1.0)
    };
    let near = || fma(a * (a * a), fit::tanh_tail(a * a), a);
    choose(a >= 0.625, far, near).copysign(x)
}

/// `ln(a + √(a² + offset))`. For a large `a`, whose square may overflow, that is `ln(2a)`.
fn area(a: Float, offset: Float) -> Float {
    let root = Wide::two_product(a, a).plus(Wide::exactly(offset)).sqrt();
    let (sum, doublings): (Wide, Float) = if a > WHOLE {
        (Wide::exactly(a), 1.0)
    } else {
        (root.plus(Wide::exactly(a)), 0.0)
    };
    ln_of_wide(sum, doublings)
}

pub fn asinh(x: Float) -> Float {
    let area = area(x.abs(), 1.0).copysign(x);
    if x.abs() < TINY { x } else { area }
}

pub fn acosh(x: Float) -> Float {
    if x > 1.0 {
        area(x, -1.0)
    } else if x == 1.0 {
        0.0
    } else {
        Float::NAN
    }
}

pub fn atanh(x: Float) -> Float {
    let a = x.abs();
    let ratio = Wide::fast_two_sum(1.0, a).divided_by(Wide::fast_two_sum(1.0, -a));
    let area = (ln_of_wide(ratio, 0.0) * 0.5).copysign(x);
    if a < TINY { x } else { area }
}
