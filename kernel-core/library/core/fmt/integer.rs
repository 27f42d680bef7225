//! The digits of integers.

use super::formatter::{ALTERNATE, ZERO_PAD};
use super::{Formatter, Result};

/// An unsigned integer. Only 128-bit types pay for 128-bit division.
pub(super) trait Magnitude: Copy {
    /// Puts its digits at the end of `buffer`, and returns their start. `ten` is the digit after 9.
    fn digits<const RADIX: u8>(self, buffer: &mut [u8], ten: u8) -> usize;
}

#[each(T in [u64, u128])]
impl Magnitude for T {
    fn digits<const RADIX: u8>(mut self, buffer: &mut [u8], ten: u8) -> usize {
        let mut start = buffer.len();
        loop {
            let rest = self / RADIX as T;
            let digit = (self - rest * RADIX as T) as u8;
            (self, start) = (rest, start - 1);
            *buffer.get_unchecked_mut(start) = if digit < 10 {
                b'0' + digit
            } else {
                ten + digit - 10
            };
            if self == 0 {
                return start;
            }
        }
    }
}

#[inline(never)]
pub(super) fn positional<M: Magnitude, const RADIX: u8>(
    f: &mut Formatter<'_>,
    is_nonnegative: bool,
    magnitude: M,
    prefix: &str,
    ten: u8,
) -> Result {
    let mut buffer: [u8; 128] = crate::intrinsics::uninit();
    let start = magnitude.digits::<RADIX>(&mut buffer, ten);
    f.pad_integral(
        is_nonnegative,
        prefix,
        str::from_utf8_unchecked(buffer.get_unchecked(start..)),
    )
}

pub(super) fn address(f: &mut Formatter<'_>, address: usize) -> Result {
    let outer = f.options;
    if f.alternate() {
        f.options.flags |= ZERO_PAD;
        f.options.width = outer.width.or(Some(18));
    }
    f.options.flags |= ALTERNATE;
    let result = positional::<u64, 16>(f, true, address as u64, "0x", b'a');
    f.options = outer;
    result
}

#[inline(never)]
pub(super) fn scientific<M: Magnitude>(
    f: &mut Formatter<'_>,
    is_nonnegative: bool,
    magnitude: M,
    e: u8,
) -> Result {
    // The digits end at `END`, with room before them for a carry and a point, and after them for the exponent.
    const END: usize = 41;
    let mut text = [b'0'; END + 3];
    let mut start = magnitude.digits::<10>(&mut text[..END], 0);
    let precision = f.precision();
    if let Some(precision) = precision {
        crate::float::decimal::round(&mut text[start - 1..END], precision + 2);
        start -= (text[start - 1] != b'0') as usize;
    }
    let exponent = END - start - 1;
    let significant = text[start + 1..END]
        .iter()
        .rposition(|digit: &u8| *digit != b'0');
    let wanted = precision.unwrap_or(significant.map_or(0, |last: usize| last + 1));
    let (fraction, zeros) = (wanted.min(exponent), wanted.saturating_sub(exponent));
    (text[start - 1], text[start]) = (text[start], b'.');
    let middle = start + (wanted > 0) as usize + fraction;
    let end = middle + if exponent < 10 { 2 } else { 3 };
    text[middle..end].fill(e);
    (exponent as u64).digits::<10>(&mut text[..end], 0);
    if zeros == 0 {
        return f.pad_integral(
            is_nonnegative,
            "",
            str::from_utf8_unchecked(&text[start - 1..end]),
        );
    }
    f.pad_parts(
        f.sign(is_nonnegative),
        &[(&text[start - 1..middle], zeros), (&text[middle..end], 0)],
    )
}
