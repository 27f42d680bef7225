//! Powers and roots.

use super::exp::exp_of_wide;
use super::fit::{self, THIRD};
use super::format::{WHOLE, negate_if, normalise, power_of_two};
use super::log::wide_ln;
use super::{BIAS, FRACTION_BITS, Float, Wide};
use crate::intrinsics::{mul_add as fma, sqrt};

/// `a^y` for `a >= 0` and a nonzero `y`. The exponent is a `Wide` so that it can hold any `i32` exactly.
fn positive_power(a: Float, y: Wide) -> Float {
    let ordinary = (a > 0.0) & (a < Float::INFINITY);
    let ln = wide_ln(a);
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
    let whole = y.trunc() == y;
    let odd = whole & ((y * 0.5).trunc() != y * 0.5);
    let power = negate_if(
        odd & x.is_sign_negative(),
        positive_power(x.abs(), Wide::exactly(y)),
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
        positive_power(x.abs(), exponent),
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
    /// An offset that makes every exponent positive, so that dividing it by three rounds down.
    const LIFT: i32 = 400;
    let (m, k) = normalise(x.abs(), 1.0);
    let lifted = k.wrapping_add(3 * LIFT) as u32;
    let m = m * power_of_two((lifted % 3) as i32);
    // Newton's method on the inverse root needs no division.
    let improve = |y: Float| -> Float { fma(y * THIRD.high, fma(-m * y, y * y, 1.0), y) };
    let inverse = improve(improve(fit::inverse_cbrt_guess(m)));
    let inverse = if FRACTION_BITS > 23 {
        improve(inverse)
    } else {
        inverse
    };
    let guess = m * inverse * inverse;
    let cube = Wide::two_product(guess, guess).scaled(guess);
    let root = fma(
        (m - cube.high) - cube.low,
        inverse * inverse * THIRD.high,
        guess,
    );
    let scaled = root * power_of_two(((lifted / 3) as i32).wrapping_sub(LIFT));
    if (x != 0.0) & x.is_finite() {
        scaled.copysign(x)
    } else {
        x
    }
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
    1.0 / sqrt(x)
}
