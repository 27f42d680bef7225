//! Logarithms.
//!
//! Argument reduction writes `x = (1 + f) 2^k`, with `1 + f` between √½ and √2. A polynomial in the
//! small `f` then gives `ln(1 + f)`.

use super::fit::{self, LN_2, LOG2_E, LOG10_2, LOG10_E, THIRD};
use super::format::normalise;
use super::{Float, Wide};
use crate::intrinsics::mul_add as fma;

/// Reduces `x` to `f` and `k`.
fn reduce(x: Float) -> (Float, Float) {
    let (m, k) = normalise(x, 0.70710678);
    (m - 1.0, k as Float)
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
    let (f, k) = reduce(x);
    or_special(x, fma(k, LN_2.high, fma(f * fit::ln_tail(f), f, f)))
}

/// `ln(x) + doublings ln 2`. `x.high` must be positive and finite, and `x.low` much smaller.
pub(super) fn ln_of_wide(x: Wide, doublings: Float) -> Float {
    let (f, k) = reduce(x.high);
    let k = k + doublings;
    let small = fma(f * fit::ln_tail(f), f, fma(k, LN_2.low, x.low / x.high));
    or_special(x.high, fma(k, LN_2.high, f + small))
}

pub fn ln_1p(x: Float) -> Float {
    if x == 0.0 {
        x
    } else {
        ln_of_wide(Wide::two_sum(1.0, x), 0.0)
    }
}

pub fn log2(x: Float) -> Float {
    let (f, k) = reduce(x);
    let small = f * fma(f * fit::ln_tail(f), LOG2_E.high, LOG2_E.low);
    or_special(x, k + fma(f, LOG2_E.high, small))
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
    let s = Wide::exactly(f).divided_by(Wide::fast_two_sum(2.0, f));
    let square = s.times(s);
    let z = square.round();
    let factor = Wide::fast_two_sum(THIRD.high, fma(z, fit::atanh_tail(z), THIRD.low));
    let half = s.plus(square.times(s).times(factor));
    LN_2.scaled(k).plus(Wide {
        high: half.high + half.high,
        low: half.low + half.low,
    })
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
