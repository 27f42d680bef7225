//! Reduces an angle of any size exactly, in integers (the method of Payne and Hanek).

use super::pi_fit::{HALF_PI, TWO_OVER_PI};

/// The angle `quadrants π/2 + digits 2^exponent`, in radians.
pub struct Angle {
    pub quadrants: u32,
    pub digits: i64,
    pub exponent: i32,
}

/// The 64 bits of 2/π that start `offset` bits into the table.
fn window(offset: u32) -> u128 {
    // The bound is never reached. It lets the optimiser remove the bounds checks.
    let word = ((offset >> 6u32) as usize).min(18);
    let (first, second) = (TWO_OVER_PI[word], TWO_OVER_PI[word.wrapping_add(1)]);
    (first.wrapping_shl(offset) | (second >> 1u32).wrapping_shr(!offset)) as u128
}

/// Reduces `significand 2^exponent`, for an exponent of at least -62.
pub fn reduce(significand: u64, exponent: i32) -> Angle {
    // Earlier bits of 2/π only add multiples of 2π, and those after these 192 are too small to matter.
    let offset = exponent.wrapping_add(62) as u32;
    let significand = significand as u128;
    let upper = significand.wrapping_mul(window(offset)) << 64u32;
    let middle = significand.wrapping_mul(window(offset.wrapping_add(64)));
    let lower = significand.wrapping_mul(window(offset.wrapping_add(128))) >> 64u32;
    // The product has two bits of quadrant and 126 of fraction. Read as signed, the fraction is the
    // distance from the nearest multiple of π/2.
    let product = upper.wrapping_add(middle).wrapping_add(lower);
    let fraction = (product << 2u32) as i128;
    let negative = fraction < 0;
    let magnitude = fraction.unsigned_abs();
    // No float is closer to a multiple of π/2 than 2^-62 of a quadrant.
    let zeros = ((magnitude >> 64u32) as u64 | 1).leading_zeros();
    let leading = magnitude.wrapping_shl(zeros) >> 64u32;
    let digits = (leading.wrapping_mul(HALF_PI as u128) >> 65u32) as i64;
    Angle {
        quadrants: ((product >> 126u32) as u32).wrapping_add(negative as u32),
        digits: if negative {
            digits.wrapping_neg()
        } else {
            digits
        },
        exponent: (-62i32).wrapping_sub(zeros as i32),
    }
}
