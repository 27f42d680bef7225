//! The inverses of sine, cosine and tangent.

use super::fit::{self, QUARTER_TURN};
use super::format::negate_if;
use super::{Float, Wide};
use crate::intrinsics::{mul_add as fma, sqrt};

/// `quarters` quarter turns plus `head + tail`. The leading parts, which may cancel, are added exactly.
fn turned(quarters: Float, head: Float, tail: Float) -> Float {
    let sum = Wide::ordered_sum(quarters * QUARTER_TURN.high, head);
    sum.high + (sum.low + fma(quarters, QUARTER_TURN.low, tail))
}

/// In two parts: `asin(a)` up to a half, and beyond that `acos(a) = 2 asin(√((1 - a) / 2))`.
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
        turned(1.0, -head, -tail)
    } else {
        head + tail
    })
    .copysign(x)
}

pub fn acos(x: Float) -> Float {
    let (head, tail) = arc(x.abs());
    let far = x.abs() > 0.5;
    let quarters: Float = if !far {
        1.0
    } else if x < 0.0 {
        2.0
    } else {
        0.0
    };
    let subtract = far == (x < 0.0);
    turned(
        quarters,
        negate_if(subtract, head),
        negate_if(subtract, tail),
    )
}

/// `quarters` quarter turns plus `atan(t)`, for `t` within ±1.
fn turned_atan(quarters: Float, t: Float) -> Float {
    let z = t * t;
    fma(
        quarters,
        QUARTER_TURN.high,
        t + fma(t * z, fit::atan_tail(z), quarters * QUARTER_TURN.low),
    )
}

pub fn atan(x: Float) -> Float {
    let a = x.abs();
    let (quarters, t): (Float, Float) = if a > 1.0 { (1.0, -1.0 / a) } else { (0.0, a) };
    turned_atan(quarters, t).copysign(x)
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
    let quarters: Float = if steep {
        1.0
    } else if behind {
        2.0
    } else {
        0.0
    };
    turned_atan(quarters, negate_if(steep != behind, slope)).copysign(y)
}
