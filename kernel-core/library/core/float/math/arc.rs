//! The inverses of sine, cosine and tangent.

use super::fit::{self, HALF_PI};
use super::format::negate_if;
use super::{Float, Wide};
use crate::intrinsics::{mul_add as fma, sqrt};

/// `quadrants π/2 + head + tail`. The leading parts, which may cancel, are added exactly.
fn plus_quadrants(quadrants: Float, head: Float, tail: Float) -> Float {
    let sum = Wide::fast_two_sum(quadrants * HALF_PI.high, head);
    sum.high + (sum.low + fma(quadrants, HALF_PI.low, tail))
}

/// Returns, as a head and a tail, `asin(a)` if `a <= 1/2`, and otherwise `acos(a) = 2 asin(√((1 - a) / 2))`.
fn arc(a: Float) -> (Float, Float) {
    let (s, z): (Float, Float) = if a > 0.5 {
        let z = fma(a, -0.5, 0.5);
        (2.0 * sqrt(z), z)
    } else {
        (a, a * a)
    };
    (s, s * z * fit::asin_tail(z))
}

pub fn asin(x: Float) -> Float {
    let (head, tail) = arc(x.abs());
    (if x.abs() > 0.5 {
        plus_quadrants(1.0, -head, -tail)
    } else {
        head + tail
    })
    .copysign(x)
}

pub fn acos(x: Float) -> Float {
    let (head, tail) = arc(x.abs());
    let far = x.abs() > 0.5;
    let quadrants: Float = if !far {
        1.0
    } else if x < 0.0 {
        2.0
    } else {
        0.0
    };
    let subtract = far == (x < 0.0);
    plus_quadrants(
        quadrants,
        negate_if(subtract, head),
        negate_if(subtract, tail),
    )
}

/// `quadrants π/2 + atan(t)`, for `|t| <= 1`.
fn atan_plus_quadrants(quadrants: Float, t: Float) -> Float {
    let z = t * t;
    fma(
        quadrants,
        HALF_PI.high,
        t + fma(t * z, fit::atan_tail(z), quadrants * HALF_PI.low),
    )
}

pub fn atan(x: Float) -> Float {
    let a = x.abs();
    let (quadrants, t): (Float, Float) = if a > 1.0 { (1.0, -1.0 / a) } else { (0.0, a) };
    atan_plus_quadrants(quadrants, t).copysign(x)
}

pub fn atan2(y: Float, x: Float) -> Float {
    let (across, up) = (x.abs(), y.abs());
    let (steep, behind) = (up > across, x.is_sign_negative());
    let (short, long) = if steep { (across, up) } else { (up, across) };
    // Two zeros and two infinities have no quotient, but they have an angle.
    let slope: Float = if short != long {
        short / long
    } else if long == 0.0 {
        0.0
    } else {
        1.0
    };
    let quadrants: Float = if steep {
        1.0
    } else if behind {
        2.0
    } else {
        0.0
    };
    atan_plus_quadrants(quadrants, negate_if(steep != behind, slope)).copysign(y)
}
