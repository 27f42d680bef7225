//! Built-in operations that have no exact instruction on every device. The front end calls these in their place.
//!
//! rustc compiles this file too, for its tests.

const TWO_TO_64: f64 = 18446744073709551616.0;

pub fn str_eq(a: &str, b: &str) -> bool {
    a.as_bytes() == b.as_bytes()
}

pub fn rem_f32(a: f32, b: f32) -> f32 {
    let (x, y) = (a.abs(), b.abs());
    let quotient = x / y;
    if x < y {
        a
    } else if quotient < 8388608.0 {
        // The rounded quotient is right or one too high, and either way the fused remainder is exact.
        let left = (-quotient.trunc()).mul_add(y, x);
        (if left < 0.0 { left + y } else { left }).copysign(a)
    } else {
        (long_remainder(x as f64, y as f64) as f32).copysign(a)
    }
}

pub fn rem_f64(a: f64, b: f64) -> f64 {
    let (x, y) = (a.abs(), b.abs());
    let quotient = x / y;
    if x < y {
        a
    } else if quotient < 4503599627370496.0 {
        let left = (-quotient.trunc()).mul_add(y, x);
        (if left < 0.0 { left + y } else { left }).copysign(a)
    } else {
        long_remainder(x, y).copysign(a)
    }
}

/// The significand as a whole number, and the biased exponent, which is 1 for a subnormal.
fn unpack(x: f64) -> (u64, u64) {
    let bits = x.to_bits();
    let exponent = (bits >> 52u32).max(1);
    (
        bits.wrapping_sub(exponent.wrapping_sub(1) << 52u32),
        exponent,
    )
}

/// `x % y` for `x >= y >= 0`, by long division of the significands, eleven bits a step.
fn long_remainder(x: f64, y: f64) -> f64 {
    if !(x < f64::INFINITY && y > 0.0) {
        return f64::NAN;
    }
    let (mut left, mut exponent) = unpack(x);
    let (divisor, last_exponent) = unpack(y);
    loop {
        let shift = exponent.wrapping_sub(last_exponent).min(11);
        left = crate::intrinsics::unchecked_rem(left.wrapping_shl(shift as u32), divisor);
        exponent = exponent.wrapping_sub(shift);
        if exponent == last_exponent {
            return left as f64 * f64::EPSILON * f64::from_bits(exponent << 52u32);
        }
    }
}

/// One step of long division in 32-bit digits: `(high, digit) / divisor` and its remainder.
/// The divisor has its top bit set, and is greater than `high`.
fn divide_digit(high: u64, digit: u64, divisor: u64) -> (u64, u64) {
    let dividend = (high as u128) << 32u32 | digit as u128;
    // An estimate from the leading digits is at most two too high.
    let mut quotient = crate::intrinsics::unchecked_div(high, divisor >> 32u32).min(0xffff_ffff);
    let mut product = (quotient as u128).wrapping_mul(divisor as u128);
    while product > dividend {
        quotient = quotient.wrapping_sub(1);
        product = product.wrapping_sub(divisor as u128);
    }
    (quotient, dividend.wrapping_sub(product) as u64)
}

/// A quotient that is known to fit in 64 bits.
fn divide_narrow(dividend: u128, divisor: u64) -> u64 {
    let shift = divisor.leading_zeros();
    let (dividend, divisor) = (dividend.wrapping_shl(shift), divisor.wrapping_shl(shift));
    let (upper, left) = divide_digit(
        (dividend >> 64u32) as u64,
        dividend as u64 >> 32u32,
        divisor,
    );
    let (lower, _) = divide_digit(left, dividend as u32 as u64, divisor);
    upper << 32u32 | lower
}

pub fn div_u128(a: u128, b: u128) -> u128 {
    let (a_high, b_high) = ((a >> 64u32) as u64, (b >> 64u32) as u64);
    if b_high == 0 {
        let upper = crate::intrinsics::unchecked_div(a_high, b as u64);
        let left = a.wrapping_sub((upper.wrapping_mul(b as u64) as u128) << 64u32);
        return (upper as u128) << 64u32 | divide_narrow(left, b as u64) as u128;
    }
    // Dividing by the top 64 bits alone gives the quotient or one more; start from one less and correct.
    let dropped = 64u32.wrapping_sub(b_high.leading_zeros());
    let estimate = divide_narrow(a.wrapping_shr(dropped), b.wrapping_shr(dropped) as u64);
    let quotient = estimate.saturating_sub(1) as u128;
    quotient.wrapping_add((a.wrapping_sub(quotient.wrapping_mul(b)) >= b) as u128)
}

pub fn rem_u128(a: u128, b: u128) -> u128 {
    a.wrapping_sub(div_u128(a, b).wrapping_mul(b))
}

pub fn div_i128(a: i128, b: i128) -> i128 {
    let quotient = div_u128(a.unsigned_abs(), b.unsigned_abs()) as i128;
    if (a ^ b) < 0 {
        quotient.wrapping_neg()
    } else {
        quotient
    }
}

pub fn rem_i128(a: i128, b: i128) -> i128 {
    a.wrapping_sub(div_i128(a, b).wrapping_mul(b))
}

/// The top 64 bits, and how many bits were dropped. The lowest is a sticky bit for rounding.
fn narrow(value: u128) -> (u64, u32) {
    let dropped = 64u32.wrapping_sub(((value >> 64u32) as u64).leading_zeros());
    let top = value.wrapping_shr(dropped);
    (
        top as u64 | (top.wrapping_shl(dropped) != value) as u64,
        dropped,
    )
}

pub fn u128_to_f32(value: u128) -> f32 {
    let (top, dropped) = narrow(value);
    top as f32 * f32::from_bits(dropped.wrapping_add(127) << 23u32)
}

pub fn u128_to_f64(value: u128) -> f64 {
    let (top, dropped) = narrow(value);
    top as f64 * f64::from_bits((dropped.wrapping_add(1023) as u64) << 52u32)
}

pub fn i128_to_f32(value: i128) -> f32 {
    let magnitude = u128_to_f32(value.unsigned_abs());
    if value < 0 { -magnitude } else { magnitude }
}

pub fn i128_to_f64(value: i128) -> f64 {
    let magnitude = u128_to_f64(value.unsigned_abs());
    if value < 0 { -magnitude } else { magnitude }
}

pub fn f64_to_u128(value: f64) -> u128 {
    if value >= TWO_TO_64 * TWO_TO_64 {
        return u128::MAX;
    }
    let high = (value * (1.0 / TWO_TO_64)) as u64;
    let low = (value - high as f64 * TWO_TO_64) as u64;
    (high as u128) << 64u32 | low as u128
}

pub fn f64_to_i128(value: f64) -> i128 {
    let magnitude = f64_to_u128(value.abs());
    if value < 0.0 {
        (magnitude.min(i128::MIN as u128) as i128).wrapping_neg()
    } else {
        magnitude.min(i128::MAX as u128) as i128
    }
}

pub fn f32_to_u128(value: f32) -> u128 {
    f64_to_u128(value as f64)
}

pub fn f32_to_i128(value: f32) -> i128 {
    f64_to_i128(value as f64)
}
