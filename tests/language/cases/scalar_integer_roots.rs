//! Logarithms, roots, midpoints and multiples of integers.

pub fn case(x: u64) -> u64 {
    let (a, b) = (x as u32, (x >> 32) as i32);
    let parts = [
        x.isqrt(),
        b.checked_isqrt().map_or(7, |r| r as u64),
        (x | 1).ilog10() as u64,
        a.checked_ilog(7).unwrap_or(99) as u64,
        a.midpoint(b as u32) as u64,
        b.midpoint(-3) as u64,
        b.abs_diff(a as i32) as u64,
        (a >> 4).next_multiple_of(12) as u64,
        a.checked_next_power_of_two().unwrap_or(3) as u64,
        a.div_ceil(1000) as u64,
        x.is_multiple_of(3) as u64,
        a.saturating_add_signed(b) as u64,
        b.wrapping_sub_unsigned(a) as u64,
        a.unbounded_shl(a % 70) as u64,
        a.cast_signed().unsigned_abs() as u64,
        (a as u8).saturating_pow(3) as u64,
    ];
    parts
        .iter()
        .fold(0, |h, p| h.wrapping_mul(1099511628211) ^ p)
}
