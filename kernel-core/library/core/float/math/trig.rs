//! Sine, cosine and tangent.
//!
//! Argument reduction writes an angle as `n π/2 + r`, with `|r| <= π/4`. The quadrant `n` selects a
//! polynomial in `r` and a sign.

use super::super::huge_angle;
use super::fit::{self, HALF_PI, HALF_PI_REST, TWO_OVER_PI};
use super::format::{ROUNDER, negate_if, normalise, power_of_two};
use super::{Bits, FRACTION_BITS, Float, MODERATE_ANGLE, Wide};
use crate::intrinsics::mul_add as fma;

/// Reduces an angle that is not negative to `n` and `r`. Only the low two bits of `n` are meaningful.
fn reduce(a: Float) -> (u32, Wide) {
    if a >= MODERATE_ANGLE {
        return reduce_huge(a);
    }
    let rounded = fma(a, TWO_OVER_PI, ROUNDER);
    let n = rounded - ROUNDER;
    let exact = fma(n, -HALF_PI.high, a);
    let high = fma(n, -HALF_PI_REST, fma(n, -HALF_PI.low, exact));
    // Only the tangent reads the low part.
    let rest = Wide::two_product(n, -HALF_PI.low);
    let sum = Wide::two_sum(exact, rest.high);
    let low = (sum.high - high) + fma(n, -HALF_PI_REST, sum.low + rest.low);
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
        angle.quadrants,
        Wide {
            high: rounded * power_of_two(-60) * unit,
            low: lost * power_of_two(-60) * unit,
        },
    )
}

/// The sine of `quadrants π/2 + r`.
fn sine_in_quadrant(quadrants: u32, r: Float) -> Float {
    let z = r * r;
    let sine = fma(r * z, fit::sin_tail(z), r);
    let cosine = fma(z, fma(z, fit::cos_tail(z), -0.5), 1.0);
    negate_if(
        quadrants & 2 != 0,
        if quadrants & 1 == 0 { sine } else { cosine },
    )
}

pub fn sin_cos(x: Float) -> (Float, Float) {
    let (quadrants, r) = reduce(x.abs());
    (
        negate_if(x.is_sign_negative(), sine_in_quadrant(quadrants, r.high)),
        sine_in_quadrant(quadrants.wrapping_add(1), r.high),
    )
}

pub fn sin(x: Float) -> Float {
    sin_cos(x).0
}

pub fn cos(x: Float) -> Float {
    sin_cos(x).1
}

pub fn tan(x: Float) -> Float {
    let (quadrants, Wide { high: r, low }) = reduce(x.abs());
    let square = Wide::two_product(r, r);
    let z = square.high;
    let head = Wide::fast_two_sum(1.0, -0.5 * z);
    let tail = fma(
        z * z,
        fit::cos_tail(z),
        head.low - fma(r, low, 0.5 * square.low),
    );
    let cosine = Wide::fast_two_sum(head.high, tail);
    let sine = Wide::fast_two_sum(r, fma(r * z, fit::sin_tail(z), low * head.high));
    let odd = quadrants & 1 == 1;
    let (above, below) = if odd { (cosine, sine) } else { (sine, cosine) };
    negate_if(odd != x.is_sign_negative(), above.divided_by(below).round())
}
