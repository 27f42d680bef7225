//! The layout of floats. [`crate::float::decimal`] finds their digits.

use super::integer::Magnitude;
use super::{Formatter, Result};
use crate::float::decimal::{self, Expansion, Format};

#[derive(Clone, Copy)]
pub(super) enum Notation {
    /// With at least this many digits after the point, unless there is a precision.
    Positional(usize),
    /// With this letter before the exponent.
    Scientific(u8),
}

/// The most digits that std computes. It pads longer output with zeros.
const MOST_DIGITS: usize = 828;

pub(super) trait Float: Copy {
    fn write(self, f: &mut Formatter<'_>, notation: Notation) -> Result;
    fn write_debug(self, f: &mut Formatter<'_>) -> Result;
}

#[each(T in [f32, f64])]
impl Float for T {
    fn write(self, f: &mut Formatter<'_>, notation: Notation) -> Result {
        let sign = if self.is_nan() {
            ""
        } else {
            f.sign(self.is_sign_positive())
        };
        if !self.is_finite() {
            return f.pad_parts(sign, &[(if self.is_nan() { b"NaN" } else { b"inf" }, 0)]);
        }
        let format = Format::new(T::MANTISSA_DIGITS, T::MIN_EXP);
        finite(f, sign, format, self.abs().to_bits() as u64, notation)
    }

    fn write_debug(self, f: &mut Formatter<'_>) -> Result {
        let is_moderate = self == 0.0 || self.abs() >= 1e-4 && self.abs() < 1e16;
        let is_positional = is_moderate || f.precision().is_some();
        self.write(
            f,
            if is_positional {
                Notation::Positional(1)
            } else {
                Notation::Scientific(b'e')
            },
        )
    }
}

#[inline(never)]
fn finite(
    f: &mut Formatter<'_>,
    sign: &str,
    format: Format,
    bits: u64,
    notation: Notation,
) -> Result {
    let mut buffer: [u8; MOST_DIGITS + 1] = crate::intrinsics::uninit();
    // The number is 0.digits × 10^top. Zero has no digits.
    let (digits, top): (&[u8], isize) = match f.precision() {
        _ if bits == 0 => (&[], 0),
        Some(precision) => rounded(&mut buffer, format, bits, notation, precision),
        None => {
            let (significand, power) = decimal::shortest(format, bits);
            let digits: &[u8] = buffer.get_unchecked(significand.digits::<10>(&mut buffer, 0)..);
            (digits, power as isize + digits.len() as isize)
        }
    };
    match notation {
        Notation::Positional(least) => {
            positional(f, sign, digits, top, f.precision().unwrap_or(least))
        }
        Notation::Scientific(e) => scientific(f, sign, digits, top, e),
    }
}

/// The digits of a positive float, up to where `precision` ends them.
fn rounded(
    buffer: &mut [u8],
    format: Format,
    bits: u64,
    notation: Notation,
    precision: usize,
) -> (&[u8], isize) {
    let (m, e) = format.unpack(bits);
    let number = Expansion::new(m, e);
    let top = number.top() as isize;
    let wanted = |top: isize| match notation {
        Notation::Positional(_) => top + precision as isize,
        Notation::Scientific(_) => precision as isize + 1,
    };
    // This is std's bound on the digits of the expansion. std counts in halves or quarters of an ULP.
    let scale = (e - 1 - (m == format.leading_bit()) as i32) as isize;
    let most = 21 + scale.abs() * (if scale < 0 { 12 } else { 5 }) / 16;
    let buffer: &mut [u8] = buffer.get_unchecked_mut(..most as usize + 1);
    for (place, digit) in buffer.iter_mut().enumerate() {
        *digit = b'0' + number.digit(top as i32 - place as i32);
    }
    if wanted(top) >= 0 {
        decimal::round(buffer, wanted(top) as usize + 1);
    }
    let start = (*buffer.get_unchecked(0) == b'0') as usize;
    let top = top + 1 - start as isize;
    match wanted(top).min(most) {
        ..=0 => (&[], 0),
        len => (buffer.get_unchecked(start..start + len as usize), top),
    }
}

/// `places` is the least number of digits after the point.
fn positional(
    f: &mut Formatter<'_>,
    sign: &str,
    digits: &[u8],
    top: isize,
    places: usize,
) -> Result {
    let (whole, fraction) = digits.split_at_unchecked((top.max(0) as usize).min(digits.len()));
    let gap = (-top).max(0) as usize;
    let has_point = places > 0 || !fraction.is_empty();
    let point: &[u8] = b"0.".get_unchecked((top > 0) as usize..1 + has_point as usize);
    let parts = [
        (whole, top.max(0) as usize - whole.len()),
        (point, gap),
        (fraction, places.saturating_sub(gap + fraction.len())),
    ];
    f.pad_parts(sign, &parts)
}

fn scientific(f: &mut Formatter<'_>, sign: &str, digits: &[u8], top: isize, e: u8) -> Result {
    let places = f.precision().unwrap_or(0);
    // std counts the digits in a `u16`.
    assert!(places < 0xffff, "assertion failed: ndigits > 0");
    let [first, fraction @ ..] = digits else {
        let zero: &[u8] = &[b'0', e, b'0'];
        return match places {
            0 => f.pad_parts(sign, &[(zero, 0)]),
            _ => f.pad_parts(sign, &[(b"0.", places), (zero.get_unchecked(1..), 0)]),
        };
    };
    let mut exponent = [0u8; 3];
    let start = ((top - 1).unsigned_abs() as u64).digits::<10>(&mut exponent, 0);
    let parts: [(&[u8], usize); 5] = [
        (&[*first], 0),
        (
            b".".get_unchecked(..(places > 0 || !fraction.is_empty()) as usize),
            0,
        ),
        (fraction, places.saturating_sub(fraction.len())),
        (&[e, b'-'][..1 + (top < 1) as usize], 0),
        (exponent.get_unchecked(start..), 0),
    ];
    f.pad_parts(sign, &parts)
}
