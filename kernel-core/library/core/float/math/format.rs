//! Helpers that work on a float's bits.

use super::{BIAS, Bits, FRACTION_BITS, Float, Signed};

/// Every float of at least this magnitude is an integer.
pub const WHOLE: Float = 1.0 / Float::EPSILON;

/// Adding this to a small number rounds it to an integer, which the low bits of the sum then hold.
pub const ROUNDER: Float = 1.5 * WHOLE;

/// Below this, `1 + x²` rounds to one.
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

/// Like `clamp`, without its check of the bounds. A NaN passes through.
pub fn limit(x: Float, low: Float, high: Float) -> Float {
    let raised = if x < low { low } else { x };
    if raised > high { high } else { raised }
}

pub fn negate_if(negate: bool, x: Float) -> Float {
    if negate { -x } else { x }
}
