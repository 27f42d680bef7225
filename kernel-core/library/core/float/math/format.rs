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

/// The 32 bits that hold the sign, the exponent and the start of the fraction.
pub const fn high_word(x: Float) -> u32 {
    (x.to_bits() >> (Bits::BITS - 32)) as u32
}

pub fn from_high_word(word: u32) -> Float {
    Float::from_bits((word as Bits) << (Bits::BITS - 32))
}

pub fn is_positive_normal(x: Float) -> bool {
    const LOWEST: u32 = high_word(Float::MIN_POSITIVE);
    const COUNT: u32 = high_word(Float::INFINITY) - LOWEST;
    high_word(x).wrapping_sub(LOWEST) < COUNT
}

/// `m` and `k` such that `x = m 2^k` and `lowest <= m < 2 lowest`, for a positive, normal `x`.
pub fn split(x: Float, lowest: Float) -> (Float, i32) {
    let exponent = x.to_bits().wrapping_sub(lowest.to_bits()) as Signed >> FRACTION_BITS;
    let scaled = x
        .to_bits()
        .wrapping_sub((exponent as Bits) << FRACTION_BITS);
    (Float::from_bits(scaled), exponent as i32)
}

/// As `split`, but `x` may be subnormal.
pub fn normalise(x: Float, lowest: Float) -> (Float, i32) {
    let subnormal = x < Float::MIN_POSITIVE;
    let (m, k) = split(if subnormal { x * WHOLE } else { x }, lowest);
    let lift: i32 = if subnormal { FRACTION_BITS as i32 } else { 0 };
    (m, k.wrapping_sub(lift))
}

/// Chooses between two formulas, where neighbouring threads are likely to need both. Those for `f32` are so short
/// that it is cheaper to evaluate both than to branch.
pub fn choose(test: bool, yes: impl Fn() -> Float, no: impl Fn() -> Float) -> Float {
    if FRACTION_BITS > 23 {
        return if test { yes() } else { no() };
    }
    let (yes, no) = (yes(), no());
    if test { yes } else { no }
}

/// Like `clamp`, without its check of the bounds. A NaN passes through.
pub fn limit(x: Float, low: Float, high: Float) -> Float {
    let raised = if x < low { low } else { x };
    if raised > high { high } else { raised }
}

pub fn negate_if(negate: bool, x: Float) -> Float {
    if negate { -x } else { x }
}
