//! Working on a float's bits.

use super::{BIAS, Bits, FRACTION_BITS, Float, Signed};

/// From here on every float is a whole number.
pub const WHOLE: Float = 1.0 / Float::EPSILON;

/// Adding this to a small number rounds it to a whole one, which the sum's low bits then hold.
pub const ROUNDER: Float = 1.5 * WHOLE;

/// Below this, a number's square vanishes beside one.
pub const TINY: Float = power_of_two(-(FRACTION_BITS as i32) / 2 - 2);

/// The exponent must be that of a normal number.
pub const fn power_of_two(exponent: i32) -> Float {
    Float::from_bits((exponent.wrapping_add(BIAS) as Bits) << FRACTION_BITS)
}

/// `m` and `k` such that `x = m 2^k` and `lowest <= m < 2 lowest`, for a positive, finite `x`.
pub fn normalise(x: Float, lowest: Float) -> (Float, i32) {
    let subnormal = x < Float::MIN_POSITIVE;
    let bits = (if subnormal { x * WHOLE } else { x }).to_bits();
    let exponent = bits.wrapping_sub(lowest.to_bits()) as Signed >> FRACTION_BITS;
    let scaled = Float::from_bits(bits.wrapping_sub((exponent as Bits) << FRACTION_BITS));
    (
        scaled,
        (exponent as i32).wrapping_sub(if subnormal { FRACTION_BITS as i32 } else { 0 }),
    )
}

/// Like `clamp`, a NaN passes through.
pub fn limit(x: Float, low: Float, high: Float) -> Float {
    let raised = if x < low { low } else { x };
    if raised > high { high } else { raised }
}

pub fn negate_if(negate: bool, x: Float) -> Float {
    if negate { -x } else { x }
}
