//! Reduces an angle of any size exactly, in integers (the method of Payne and Hanek).

use super::turn_fit::{QUARTER_TURN, QUARTERS_PER_RADIAN};

/// `quarters` quarter turns plus `digits 2^exponent` radians.
pub struct Angle {
    pub quarters: u32,
    pub digits: i64,
    pub exponent: i32,
}

/// The 64 bits of 2/π that start `offset` bits into the table.
fn window(offset: u32) -> u128 {
    // The bound is never reached; it shows that neither index can fail.
    let word = ((offset >> 6u32) as usize).min(18);
    let (first, second) = (
        QUARTERS_PER_RADIAN[word],
        QUARTERS_PER_RADIAN[word.wrapping_add(1)],
    );
    (first.wrapping_shl(offset) | (second >> 1u32).wrapping_shr(!offset)) as u128
}

/// Reduces `significand 2^exponent`, for an exponent of at least -62.
pub fn reduce(significand: u64, exponent: i32) -> Angle {
    // Earlier bits of 2/π only add whole turns, and those after these 192 are too small to matter.
    let offset = exponent.wrapping_add(62) as u32;
    let significand = significand as u128;
    let upper = significand.wrapping_mul(window(offset)) << 64u32;
    let middle = significand.wrapping_mul(window(offset.wrapping_add(64)));
    let lower = significand.wrapping_mul(window(offset.wrapping_add(128))) >> 64u32;
    // Two bits of quarter turns, and 126 of fraction. Read as signed, it is the way from the nearest quarter.
    let turns = upper.wrapping_add(middle).wrapping_add(lower);
    let fraction = (turns << 2u32) as i128;
    let negative = fraction < 0;
    let magnitude = fraction.unsigned_abs();
    // No float comes closer to a quarter turn than 2^-62 of one.
    let zeros = ((magnitude >> 64u32) as u64 | 1).leading_zeros();
    let leading = magnitude.wrapping_shl(zeros) >> 64u32;
    let digits = (leading.wrapping_mul(QUARTER_TURN as u128) >> 65u32) as i64;
    Angle {
        quarters: ((turns >> 126u32) as u32).wrapping_add(negative as u32),
        digits: if negative {
            digits.wrapping_neg()
        } else {
            digits
        },
        exponent: (-62i32).wrapping_sub(zeros as i32),
    }
}
