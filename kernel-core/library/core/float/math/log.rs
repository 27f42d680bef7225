//! Logarithms.
//!
//! Argument reduction writes `x = (1 + f) 2^k`, with `1 + f` between √½ and √2. A polynomial in the
//! small `f` then gives `ln(1 + f)`.

use super::fit::{self, LN_2, LOG2_E, LOG10_2, LOG10_E, THIRD};
use super::format::{is_positive_normal, normalise, split};
use super::{Float, Wide};
use crate::intrinsics::mul_add as fma;

const LOWEST: Float = 0.70710678;

/// Reduces `x` to `f` and `k`.
fn reduce(x: Float) -> (Float, Float) {
    let (m, k) = normalise(x, LOWEST);
    (m - 1.0, k as Float)
}

/// Applies a formula in `f` and `k`. Subnormal and special arguments are rare, so they take a branch.
fn logarithm(x: Float, formula: impl Fn(Float, Float) -> Float) -> Float {
    let (m, k) = split(x, LOWEST);
    let log = formula(m - 1.0, k as Float);
    if is_positive_normal(x) {
        return log;
    }
    let (f, k) = reduce(x);
    or_special(x, formula(f, k))
}

/// Returns `log` if `x` is positive and finite, and otherwise the special value that all logarithms share.
fn or_special(x: Float, log: Float) -> Float {
    let unbounded = if x == 0.0 {
        Float::NEG_INFINITY
    } else if x > 0.0 {
        x
    } else {
        Float::NAN
    };
    if (x > 0.0) & (x < Float::INFINITY) {
        log
    } else {
        unbounded
    }
}

pub fn ln(x: Float) -> Float {
    logarithm(x, |f: Float, k: Float| {
        fma(k, LN_2.high, fma(f * fit::ln_tail(f), f, f))
    })
}

/// `ln(x) + doublings ln 2`. `x.high` must be positive and finite, and `x.low` much smaller.
pub(super) fn ln_of_wide(x: Wide, doublings: Float) -> Float {
    let (f, k) = reduce(x.high);
    let k = k + doublings;
    let small = fma(f * fit::ln_tail(f), f, fma(k, LN_2.low, x.low / x.high));
    or_special(x.high, fma(k, LN_2.high, f + small))
}

pub fn ln_1p(x: Float) -> Float {
    let log = ln_of_wide(Wide::two_sum(1.0, x), 0.0);
    if x == 0.0 { x } else { log }
}

pub fn log2(x: Float) -> Float {
    logarithm(x, |f: Float, k: Float| {
        let small = f * fma(f * fit::ln_tail(f), LOG2_E.high, LOG2_E.low);
        k + fma(f, LOG2_E.high, small)
    })
}

/// The sum is taken in double-word precision, so that powers of ten give exact integers.
pub fn log10(x: Float) -> Float {
    let (f, k) = reduce(x);
    let head = LOG10_2.scaled(k).plus(LOG10_E.scaled(f));
    or_special(
        x,
        head.high + fma(f * f * fit::ln_tail(f), LOG10_E.high, head.low),
    )
}

/// `ln(x)` to about ten more bits, for a positive, finite `x`: `ln(1 + f) = 2 atanh(f / (2 + f))`.
pub(super) fn wide_ln(x: Float) -> Wide {
    let (f, k) = reduce(x);
    let inverse: Float = 1.0 / (2.0 + f);
    let s = f * inverse;
    let s_low = fma(-s, f, fma(s, -2.0, f)) * inverse;
    let square = Wide::two_product(s, s);
    let (z, cube) = (square.high, square.scaled(s));
    // `atanh(s + s_low) = s + s³ / 3 + s⁵ p(s²) + s_low (1 + s²)`, of which two terms need both words.
    let atanh = fma(cube.high, THIRD.high, s);
    let low = fma(cube.low, THIRD.high, fma(s_low, z, s_low));
    let low = low + fma(cube.high, THIRD.high, s - atanh);
    let low = fma(cube.high, fma(z, fit::atanh_tail(z), THIRD.low), low);
    let high = fma(k, LN_2.high, atanh + atanh);
    let lost = fma(atanh, 2.0, fma(k, LN_2.high, -high));
    Wide::fast_two_sum(high, fma(k, LN_2.low, fma(low, 2.0, lost)))
}

pub fn log(x: Float, base: Float) -> Float {
    let (above, below) = (wide_ln(x), wide_ln(base));
    let rough = or_special(x, above.high) / or_special(base, below.high);
    if rough.is_normal() {
        above.divided_by(below).round()
    } else {
        rough
    }
}
