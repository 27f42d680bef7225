//! Exponentials, and the error function.
//!
//! Argument reduction writes `x = n ln 2 + r`, with an integer `n` and a small `r`. A polynomial gives
//! `exp(r)`, and `n` is added to its exponent.

use super::fit::{self, LN_2, LOG2_E};
use super::format::{ROUNDER, limit};
use super::{BIAS, ERF_LIMIT, EXP_LIMIT, FRACTION_BITS, Float, Wide};
use crate::intrinsics::mul_add as fma;

/// Rounds as `ROUNDER` does, and leaves the sum of two biased exponents in the low bits.
const SHIFTER: Float = ROUNDER + (2 * BIAS) as Float;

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

pub fn exp(x: Float) -> Float {
    let shifted = fma(x, LOG2_E.high, ROUNDER);
    let n = shifted - ROUNDER;
    let near = near_zero(fma(n, -LN_2.low, fma(n, -LN_2.high, x)));
    // While the result is a normal number, `n` is added to its exponent.
    if x.abs() < (BIAS - 2) as Float * LN_2.high {
        return Float::from_bits(
            near.to_bits()
                .wrapping_add(shifted.to_bits() << FRACTION_BITS),
        );
    }
    let bound = if x < 0.0 { 0.0 } else { Float::INFINITY };
    let scaled = scale(near, n + SHIFTER);
    if x.abs() > EXP_LIMIT { bound } else { scaled }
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

pub fn exp2(x: Float) -> Float {
    const LIMIT: Float = 1.5 * EXP_LIMIT;
    let x = limit(x, -LIMIT, LIMIT);
    let shifted = x + SHIFTER;
    let r = x - (shifted - SHIFTER);
    scale(fma(fit::exp2_tail(r), r, 1.0), shifted)
}

pub fn exp_m1(x: Float) -> Float {
    let (shifted, n, r_high) = reduce(limit(x, -40.0, EXP_LIMIT));
    let r_low = n * -LN_2.low;
    let r = r_high + r_low;
    let tail = fma(r * r, fit::exp_m1_tail(r), r_low);
    // exp(x) - 1 = 2^n (1 - 2^-n + r + tail), and the first sum is exact where it cancels.
    let offset: Float = 1.0 - scale(1.0, SHIFTER - n);
    let head = Wide::two_sum(offset, r_high);
    if x == 0.0 {
        x
    } else {
        scale(head.high + (head.low + tail), shifted)
    }
}

pub fn erf(x: Float) -> Float {
    let a = x.abs();
    if a >= 1.0 {
        let complement = exp(fit::erf_far(a.min(ERF_LIMIT) - 1.0));
        (1.0 as Float - complement).copysign(x)
    } else {
        fma(x, fit::erf_near(x * x), x)
    }
}
