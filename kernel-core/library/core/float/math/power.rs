//! Powers and roots.

use super::exp::{NORMAL_DOUBLINGS, exp_of_wide, normal_exp_of_wide};
use super::fit::{self, LN_2, RSQRT_BASE, RSQRT_SUM, THIRD};
use super::format::{
    WHOLE, from_high_word, high_word, is_positive_normal, negate_if, power_of_two,
};
use super::log::wide_ln;
use super::{BIAS, FRACTION_BITS, Float, Wide};
use crate::intrinsics::{mul_add as fma, sqrt};

/// `a^y` for `a >= 0` and a nonzero `y`, given `wide_ln(a)`. The exponent is a `Wide` so that it can hold any `i32` exactly.
fn positive_power(a: Float, ln: Wide, y: Wide) -> Float {
    let ordinary = (a > 0.0) & (a < Float::INFINITY);
    let ln = Wide {
        high: if ordinary {
            ln.high
        } else {
            (a - 1.0) * Float::INFINITY
        },
        low: ln.low,
    };
    if a == 1.0 {
        1.0
    } else {
        exp_of_wide(ln.times(y))
    }
}

pub fn powf(x: Float, y: Float) -> Float {
    let ln = wide_ln(x.abs());
    let product = ln.scaled(y);
    if is_positive_normal(x) & (product.high.abs() < NORMAL_DOUBLINGS * LN_2.high) {
        return normal_exp_of_wide(product);
    }
    let whole = y.trunc() == y;
    let odd = whole & ((y * 0.5).trunc() != y * 0.5);
    let power = negate_if(
        odd & x.is_sign_negative(),
        positive_power(x.abs(), ln, Wide::exactly(y)),
    );
    let undefined = (x < 0.0) & (x > Float::NEG_INFINITY) & !whole;
    if y == 0.0 {
        1.0
    } else if undefined {
        Float::NAN
    } else {
        power
    }
}

pub fn powi(x: Float, n: i32) -> Float {
    // The exponent is nearly always a literal. These few products are within two ULP.
    match n {
        -1 => 1.0 / x,
        0 => 1.0,
        1 => x,
        2 => x * x,
        3 => x * x * x,
        4 => (x * x) * (x * x),
        _ => general_powi(x, n),
    }
}

fn general_powi(x: Float, n: i32) -> Float {
    /// Between this and its reciprocal, the low part of a `Wide` is not subnormal.
    const SAFE: Float = Float::MIN_POSITIVE * WHOLE * WHOLE;
    if n.unsigned_abs() <= 64 {
        let power = wide_power(x, n.unsigned_abs());
        if (power.high.abs() > SAFE) & (power.high.abs() < 1.0 / SAFE) {
            return (if n < 0 {
                Wide::exactly(1.0).divided_by(power)
            } else {
                power
            })
            .round();
        }
    }
    let exponent = Wide::fast_two_sum((n & !0xff) as Float, (n & 0xff) as Float);
    negate_if(
        (n & 1 == 1) & x.is_sign_negative(),
        positive_power(x.abs(), wide_ln(x.abs()), exponent),
    )
}

/// `x^n` for a positive `n`, by left-to-right binary exponentiation.
fn wide_power(x: Float, n: u32) -> Wide {
    let mut power = Wide::exactly(x);
    let mut bit = 0x4000_0000u32.wrapping_shr(n.leading_zeros());
    while bit != 0 {
        power = power.times(power);
        if n & bit != 0 {
            power = power.scaled(x);
        }
        bit >>= 1u32;
    }
    power
}

pub fn cbrt(x: Float) -> Float {
    /// Lifts a small argument, so that the error of its root's cube is a normal number.
    const LIFT: Float = WHOLE * WHOLE * WHOLE;
    /// The high word of a float is nearly linear in its logarithm, so this less a third of it is nearly `1 / cbrt`.
    const BASE: u32 = high_word(1.0) + high_word(1.0) / 3;
    let is_small = x.abs() < Float::MIN_POSITIVE * WHOLE;
    let lifted = if is_small { x * LIFT } else { x };
    let a = lifted.abs();
    // Refining the inverse root needs no division.
    let y = from_high_word(BASE.wrapping_sub(high_word(a) / 3));
    let mut y = y * fit::inverse_cbrt((a * y) * (y * y));
    if FRACTION_BITS > 23 {
        y = fma(y * THIRD.high, fma(-a * y, y * y, 1.0), y);
    }
    let guess = lifted * (y * y);
    let square = Wide::two_product(guess, guess);
    let error = fma(-square.low, guess, fma(-square.high, guess, lifted));
    let root = fma(error, y * y * THIRD.high, guess);
    let root = if is_small { root * (1.0 / WHOLE) } else { root };
    // Zeros and infinities are their own roots.
    if x + x == x { x } else { root }
}

pub fn hypot(x: Float, y: Float) -> Float {
    // Arguments beyond `FAR`, or below its reciprocal, are scaled by `STEP` so that their squares are normal.
    const FAR: Float = power_of_two(BIAS / 3);
    const STEP: Float = power_of_two(BIAS * 3 / 4);
    let (x, y) = (x.abs(), y.abs());
    let (long, short) = if x > y { (x, y) } else { (y, x) };
    let (scale, back): (Float, Float) = if long > FAR {
        (1.0 / STEP, STEP)
    } else if long < 1.0 / FAR {
        (STEP, 1.0 / STEP)
    } else {
        (1.0, 1.0)
    };
    let (long, short) = (long * scale, short * scale);
    if x.max(y) == Float::INFINITY {
        Float::INFINITY
    } else {
        sqrt(fma(long, long, short * short)) * back
    }
}

pub fn rsqrt(x: Float) -> Float {
    let usual = normal_rsqrt(x);
    if is_positive_normal(x) {
        return usual;
    }
    let subnormal = normal_rsqrt(x * (WHOLE * WHOLE)) * WHOLE;
    let positive = if x == Float::INFINITY { 0.0 } else { subnormal };
    let other = if x == 0.0 {
        Float::INFINITY.copysign(x)
    } else {
        Float::NAN
    };
    if x > 0.0 { positive } else { other }
}

/// Halving the high word gives a first guess, as in `cbrt`. One step of Newton's method brings that to nine
/// bits, and each further step triples them.
fn normal_rsqrt(x: Float) -> Float {
    let improve = |y: Float| -> Float {
        let error = fma(-x * y, y, 1.0);
        fma(y * error, fma(error, 0.375, 0.5), y)
    };
    let y = from_high_word(RSQRT_BASE.wrapping_sub(high_word(x) >> 1u32));
    let y = improve(y * fma(-x * y, y, RSQRT_SUM));
    if FRACTION_BITS > 23 { improve(y) } else { y }
}
