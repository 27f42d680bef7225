//! Formats a `Duration`, in the largest unit that it reaches.

use super::integer::Magnitude;
use super::{Alignment, Formatter, Result};

#[inline(never)]
pub(crate) fn write(f: &mut Formatter<'_>, seconds: u64, nanos: u32) -> Result {
    // The count of nanoseconds ends at `END`, with zeros on both sides.
    const END: usize = 30;
    let mut digits = [b'0'; END + 9];
    (nanos as u64).digits::<10>(&mut digits[..END], 0);
    seconds.digits::<10>(&mut digits[..END - 9], 0);
    let (unit, point): (&str, usize) = match (seconds, nanos) {
        (1.., _) => ("s", END - 9),
        (0, 1_000_000..) => ("ms", END - 6),
        (0, 1_000..) => ("µs", END - 3),
        (0, _) => ("ns", END),
    };
    let is_significant = |digit: &u8| *digit != b'0';
    let last = digits[point..].iter().rposition(is_significant);
    let places = f
        .precision()
        .unwrap_or(last.map_or(0, |last: usize| last + 1));
    crate::float::decimal::round(&mut digits, point + places);
    let first = digits[..point]
        .iter()
        .position(is_significant)
        .unwrap_or(point - 1);
    let sign = f.sign(true);
    let len = sign.len() + point - first + (places > 0) as usize + places + unit.chars().count();
    let after = f.pad_before(len, Alignment::Left)?;
    f.write_str(sign)?;
    f.write_ascii(&digits[first..point])?;
    if places > 0 {
        f.write_str(".")?;
        f.write_ascii(&digits[point..point + places.min(9)])?;
        f.repeat('0', places.saturating_sub(9))?;
    }
    f.write_str(unit)?;
    f.repeat(f.fill(), after)
}
