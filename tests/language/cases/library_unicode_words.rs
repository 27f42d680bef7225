//! Characters have Unicode's classes, and text splits at separators.

use core::num::{NonZeroI64, NonZeroU8, NonZeroU16};

const LINES: [&str; 4] = ["", "a,b,,Ünï", "  12\u{2003}ß ,", "x"];

fn digest<'a>(pieces: impl Iterator<Item = &'a str>) -> u64 {
    pieces.fold(1, |h, piece| h.wrapping_mul(17) ^ piece.len() as u64)
}

pub fn case(x: u64) -> u64 {
    let c = char::from_u32(x as u32 % (0x100 << (x % 10))).unwrap_or('?');
    let classes = [
        c.is_alphabetic(),
        c.is_alphanumeric(),
        c.is_numeric(),
        c.is_lowercase(),
        c.is_uppercase(),
    ];
    let line = LINES[x as usize % 4];
    let code = NonZeroU16::new(c as u16).unwrap_or(NonZeroU16::MAX);
    let values = [
        digest(line.split(',')),
        digest(line.split("")),
        digest(line.split(char::is_uppercase)),
        digest(line.split_whitespace()),
        NonZeroI64::from(code).get() as u64,
        NonZeroU8::try_from(code).is_ok().into(),
    ];
    let start = classes
        .iter()
        .fold(0, |h, &class| h << 1 | u64::from(class));
    values
        .iter()
        .fold(start, |h, v| h.wrapping_mul(1_000_003) ^ v)
}
