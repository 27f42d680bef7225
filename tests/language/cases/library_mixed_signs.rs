//! Arithmetic that mixes signed and unsigned operands, or carries between words.

pub fn case(x: u64) -> u64 {
    let (u, s) = (x as u8, (x >> 8) as i8);
    let (wide, other) = (
        u128::from(x) << 64 | u128::from(!x),
        u128::from(x).wrapping_neg(),
    );
    let (low, high) = wide.carrying_mul_add(other, wide, !0);
    let (sum, carry) = x.carrying_add(!x, x & 2 == 2);
    let (difference, borrow) = u.borrowing_sub(s as u8, x & 4 == 4);
    let values = [
        u.checked_add_signed(s).map_or(300, u64::from),
        u.saturating_sub_signed(s).into(),
        u.saturating_add_signed(s).into(),
        u.checked_signed_diff(s as u8).map_or(400, |d| d as u64),
        s.checked_add_unsigned(u).map_or(500, |d| d as u64),
        s.saturating_sub_unsigned(u) as u64,
        s.overflowing_add_unsigned(u).1.into(),
        s.saturating_abs() as u64,
        s.checked_abs().map_or(600, |d| d as u64),
        s.signum() as u64,
        s.saturating_neg() as u64,
        (low ^ low >> 64) as u64,
        (high ^ high >> 61) as u64,
        x.carrying_mul(x, 9).1,
        sum ^ u64::from(carry),
        u64::from(difference) << u32::from(borrow),
    ];
    values.iter().fold(0, |h, v| h.wrapping_mul(1_000_003) ^ v)
}
