//! Integer roots, logarithms, multiples and powers of two.

pub fn case(x: u64) -> u64 {
    let small = x as u8;
    let values = [
        x.isqrt(),
        small.isqrt().into(),
        (u128::from(x) * u128::from(x | 5)).isqrt() as u64,
        (x as i32).checked_isqrt().map_or(1, |r| r as u64),
        (x as i64).checked_ilog2().map_or(99, u64::from),
        x.checked_ilog10().map_or(98, u64::from),
        x.checked_ilog(x % 7).map_or(97, u64::from),
        (small | 1).ilog10().into(),
        x.checked_next_power_of_two().unwrap_or(3),
        (x >> 2).next_power_of_two(),
        x.div_ceil(7),
        (x >> 1).next_multiple_of(12),
        small
            .checked_next_multiple_of((x >> 8) as u8)
            .map_or(300, u64::from),
        x.is_multiple_of(x % 4).into(),
        x.is_power_of_two().into(),
        (x as i16).rotate_left(x as u32 >> 3) as u64,
        (x as i8).rotate_right(x as u32 >> 5) as u64,
        (x as i32).leading_ones().into(),
        (x as u16).trailing_ones().into(),
        (x as u32).to_be().into(),
    ];
    values.iter().fold(0, |h, v| h.wrapping_mul(1_000_003) ^ v)
}
