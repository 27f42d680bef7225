//! Sine, cosine and tangent.
//!
//! An angle is a number of quarter turns plus an `r` of at most an eighth, which is left for polynomials.

use super::super::huge_angle;
use super::fit::{self, QUARTER_TURN, QUARTER_TURN_REST, QUARTERS_PER_RADIAN};
use super::format::{ROUNDER, negate_if, normalise, power_of_two};
use super::{Bits, FRACTION_BITS, Float, MODERATE_ANGLE, Wide};
use crate::intrinsics::mul_add as fma;

/// The quarter turns, right in their two low bits, and `r`, for an angle that is not negative.
fn reduce(a: Float) -> (u32, Wide) {
    if a >= MODERATE_ANGLE {
        return reduce_huge(a);
    }
    let rounded = fma(a, QUARTERS_PER_RADIAN, ROUNDER);
    let n = rounded - ROUNDER;
    let exact = fma(n, -QUARTER_TURN.high, a);
    let high = fma(n, -QUARTER_TURN_REST, fma(n, -QUARTER_TURN.low, exact));
    // Only the tangent reads the low part.
    let rest = Wide::product(n, -QUARTER_TURN.low);
    let sum = Wide::sum(exact, rest.high);
    let low = (sum.high - high) + fma(n, -QUARTER_TURN_REST, sum.low + rest.low);
    (rounded.to_bits() as u32, Wide { high, low })
}

fn reduce_huge(a: Float) -> (u32, Wide) {
    const FRACTION: Bits = (1 << FRACTION_BITS) - 1;
    let (m, k) = normalise(a, 1.0);
    let significand = (m.to_bits() & FRACTION | FRACTION.wrapping_add(1)) as u64;
    let angle = huge_angle::reduce(significand, k.wrapping_sub(FRACTION_BITS as i32));
    let rounded = angle.digits as Float;
    let lost = angle.digits.wrapping_sub(rounded as i64) as Float;
    let unit = if a < Float::INFINITY {
        power_of_two(angle.exponent.wrapping_add(60))
    } else {
        Float::NAN
    };
    (
        angle.quarters,
        Wide {
            high: rounded * power_of_two(-60) * unit,
            low: lost * power_of_two(-60) * unit,
        },
    )
}

/// The sine of `quarters` quarter turns plus `r`.
fn turned_sine(quarters: u32, r: Float) -> Float {
    let z = r * r;
    let sine = fma(r * z, fit::sin_tail(z), r);
    let cosine = fma(z, fma(z, fit::cos_tail(z), -0.5), 1.0);
    negate_if(
        quarters & 2 != 0,
        if quarters & 1 == 0 { sine } else { cosine },
    )
}

pub fn sin_cos(x: Float) -> (Float, Float) {
    let (quarters, r) = reduce(x.abs());
    (
        negate_if(x.is_sign_negative(), turned_sine(quarters, r.high)),
        turned_sine(quarters.wrapping_add(1), r.high),
    )
}

pub fn sin(x: Float) -> Float {
    sin_cos(x).0
}

pub fn cos(x: Float) -> Float {
    sin_cos(x).1
}

pub fn tan(x: Float) -> Float {
    let (quarters, Wide { high: r, low }) = reduce(x.abs());
    let square = Wide::product(r, r);
    let z = square.high;
    let head = Wide::ordered_sum(1.0, -0.5 * z);
    let tail = fma(
        z * z,
        fit::cos_tail(z),
        head.low - fma(r, low, 0.5 * square.low),
    );
    let cosine = Wide::ordered_sum(head.high, tail);
    let sine = Wide::ordered_sum(r, fma(r * z, fit::sin_tail(z), low * head.high));
    let odd = quarters & 1 == 1;
    let (above, below) = if odd { (cosine, sine) } else { (sine, cosine) };
    negate_if(odd != x.is_sign_negative(), above.over(below).round())
}
