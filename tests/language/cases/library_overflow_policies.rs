//! Checked, wrapping, saturating and overflowing arithmetic agree with std at narrow, wide and signed types.

macro_rules! digest {
    ($x:ident: $($T:ty)*) => {{
        let mut h = 0u64;
        $(
            let (a, b) = ($x as i64 as $T, ($x.rotate_left(1) as i64 >> ($x % 64)) as $T);
            let (d, n) = (if b == 0 { !0 } else { b }, ($x % 11) as u32);
            let flagged = |(v, o): ($T, bool)| v ^ o as $T;
            for v in [
                a.saturating_add(b), a.saturating_sub(b), a.saturating_mul(b), a.saturating_div(d),
                a.saturating_pow(n), a.wrapping_pow(n), a.wrapping_div(d), a.wrapping_rem_euclid(d),
                flagged(a.overflowing_neg()), flagged(a.overflowing_div_euclid(d)), flagged(a.overflowing_rem(d)),
                flagged(a.overflowing_pow(n)), flagged(a.overflowing_shl(n * 13)), a.midpoint(b),
                a.checked_div(b).unwrap_or(3), a.checked_rem_euclid(b).unwrap_or(5), a.checked_neg().unwrap_or(7),
                a.unbounded_shl(n * 13), a.unbounded_shr(n * 13), a.abs_diff(b) as $T,
            ] {
                h = h.wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(9) ^ v as u64 ^ v.swap_bytes() as u64 >> 1;
            }
        )*
        h
    }};
}

pub fn case(x: u64) -> u64 {
    digest!(x: i8 u16 i32 u64 i128)
}
