//! Exponentials, and the error function.
//!
//! Argument reduction writes `x = n ln 2 + r`, with an integer `n` and a small `r`. A polynomial gives
//! `exp(r)`, and `n` is added to its exponent.

use super::fit::{self, EXP_SCALE, EXP_STEP, LN_2, LOG2_E};
use super::format::{ROUNDER, choose, from_high_word, high_word, limit};
use super::{BIAS, ERF_LIMIT, EXP_LIMIT, FRACTION_BITS, Float, Wide};
use crate::intrinsics::mul_add as fma;

/// Rounds as `ROUNDER` does, and leaves the sum of two biased exponents in the low bits.
const SHIFTER: Float = ROUNDER + (2 * BIAS) as Float;

/// One stays a normal number if it is doubled or halved this often, with a margin for rounding.
pub(super) const NORMAL_DOUBLINGS: Float = (BIAS - 2) as Float;

/// `x 2^n`, where `shifted` is `n + SHIFTER`. Multiplying by two halves of the power reaches subnormals
/// and infinity with only one rounding.
fn scale(x: Float, shifted: Float) -> Float {
    let both = shifted.to_bits();
    let half = both >> 1u32;
    x * Float::from_bits(half << FRACTION_BITS)
        * Float::from_bits(both.wrapping_sub(half) << FRACTION_BITS)
}

/// Returns `n + SHIFTER`, `n`, and `x - n LN_2.high`. The last is exact, and the caller subtracts the low part.
fn reduce(x: Float) -> (Float, Float, Float) {
    let shifted = fma(x, LOG2_E.high, SHIFTER);
    let n = shifted - SHIFTER;
    (shifted, n, fma(n, -LN_2.high, x))
}

fn near_zero(r: Float) -> Float {
    fma(fma(fit::exp_tail(r), r, 1.0), r, 1.0)
}

/// `near 2^n`, where `rounded` is `n + ROUNDER`. The result must be a normal number.
fn add_to_exponent(near: Float, rounded: Float) -> Float {
    Float::from_bits((near.to_bits()).wrapping_add(rounded.to_bits() << FRACTION_BITS))
}

/// Finishes an exponential of `x`, which is `near 2^n`. `doubling` is the increase of `x` that doubles it.
fn finish(x: Float, doubling: Float, near: Float, rounded: Float) -> Float {
    // A GPU's instruction has room only for the high word of a constant.
    if x.abs() < from_high_word(high_word(NORMAL_DOUBLINGS * doubling)) {
        return add_to_exponent(near, rounded);
    }
    let bound = if x < 0.0 { 0.0 } else { Float::INFINITY };
    let scaled = scale(near, rounded + (SHIFTER - ROUNDER));
    if x.abs() > EXP_LIMIT / LN_2.high * doubling {
        bound
    } else {
        scaled
    }
}

/// This works with `r EXP_SCALE`, which saves a step of the reduction: `n EXP_STEP` is exact, and comes
/// straight from the rounded sum.
pub fn exp(x: Float) -> Float {
    let rounded = fma(x, LOG2_E.high, ROUNDER);
    let r = fma(x, EXP_SCALE, fma(rounded, -EXP_STEP, ROUNDER * EXP_STEP));
    finish(x, LN_2.high, fma(fit::scaled_exp_tail(r), r, 1.0), rounded)
}

/// `exp(x) / 2` for a positive `x`. It is finite for some `x` at which `exp` overflows.
pub(super) fn half_exp(x: Float) -> Float {
    let (shifted, n, r) = reduce(if x > EXP_LIMIT { EXP_LIMIT } else { x });
    scale(near_zero(fma(n, -LN_2.low, r)), shifted - 1.0)
}

pub(super) fn exp_of_wide(x: Wide) -> Float {
    let (shifted, n, r) = reduce(limit(x.high, -EXP_LIMIT, EXP_LIMIT));
    let low: Float = if x.high.abs() < EXP_LIMIT { x.low } else { 0.0 };
    scale(near_zero(r + fma(n, -LN_2.low, low)), shifted)
}

/// `exp(x)`, where `x.high` is less than `NORMAL_DOUBLINGS ln 2` in magnitude.
pub(super) fn normal_exp_of_wide(x: Wide) -> Float {
    let rounded = fma(x.high, LOG2_E.high, ROUNDER);
    let n = rounded - ROUNDER;
    let r = fma(n, -LN_2.high, x.high) + fma(n, -LN_2.low, x.low);
    add_to_exponent(near_zero(r), rounded)
}

/// Returns `near` and `n + ROUNDER`, such that `2^(x factor) = near 2^n`.
fn exp2_parts(x: Float, factor: Float) -> (Float, Float) {
    let rounded = fma(x, factor, ROUNDER);
    let r = fma(x, factor, ROUNDER - rounded);
    (fma(fit::exp2_tail(r), r, 1.0), rounded)
}

/// `2^(x factor)`, which must be a normal number.
pub(super) fn normal_exp2(x: Float, factor: Float) -> Float {
    let (near, rounded) = exp2_parts(x, factor);
    add_to_exponent(near, rounded)
}

pub fn exp2(x: Float) -> Float {
    let (near, rounded) = exp2_parts(x, 1.0);
    finish(x, 1.0, near, rounded)
}

pub fn exp_m1(x: Float) -> Float {
    let (shifted, n, r_high) = reduce(limit(x, -40.0, EXP_LIMIT));
    let r_low = n * -LN_2.low;
    let r = r_high + r_low;
    let tail = fma(r * r, fit::exp_m1_tail(r), r_low);
    // exp(x) - 1 = 2^n (1 - 2^-n + r + tail), and the first sum is exact where it cancels.
    let offset: Float = 1.0 - scale(1.0, SHIFTER - n);
    let head = Wide::two_sum(offset, r_high);
    let result = scale(head.high + (head.low + tail), shifted);
    if x == 0.0 { x } else { result }
}

pub fn erf(x: Float) -> Float {
    let a = x.abs();
    let far = || -> Float {
        let complement = normal_exp2(fit::erf_far(a.min(ERF_LIMIT) - 1.0), 1.0);
        (1.0 as Float - complement).copysign(x)
    };
    choose(a >= 1.0, far, || fma(x, fit::erf_near(x * x), x))
}
