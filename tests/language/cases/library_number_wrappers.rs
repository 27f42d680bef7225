//! `Wrapping`, `Saturating` and `NonZero` operate by value and by reference.

use core::num::{NonZero, NonZeroU8, NonZeroU32, Saturating, Wrapping};

pub fn case(x: u64) -> u64 {
    let mut w = Wrapping(x as u32) * Wrapping(2_654_435_761) + &Wrapping(7);
    w ^= w >> (x as usize % 50);
    w -= 9;
    w = -(!w << 3) / Wrapping(3);
    let total: Wrapping<u8> = x.to_le_bytes().map(Wrapping).iter().sum();
    let mut s = Saturating(x as i16) * Saturating(3) - Saturating((x >> 16) as i16);
    s += 1000;
    s = (-s).abs().pow(1 + (x & 1) as u32);
    let divisor = NonZeroU32::new(x as u32 >> 20).unwrap_or(NonZeroU32::MIN);
    let quotient = (x >> 32) as u32 / divisor + x as u32 % (divisor | 4).isqrt() / 2_000_000_000;
    let byte = NonZeroU8::try_from(x as u8).map_or(0, |n| n.saturating_add(9).get());
    let signed = NonZero::new(x as i8).map_or(1, |n| n.unsigned_abs().ilog2());
    let narrow = u64::from(total.0) << 8 | u64::from(byte) | u64::from(signed) << 16;
    u64::from(w.0) << 32
        ^ (s.0 as u64) << 20
        ^ u64::from(quotient)
        ^ narrow
        ^ size_of::<Option<NonZeroU32>>() as u64
}
