//! Integers from text.

use crate::num::{IntErrorKind, ParseIntError};
use crate::str::FromStr;

#[each(T in [i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize])]
impl T {
    pub fn from_str_radix(text: &str, radix: u32) -> Result<T, ParseIntError> {
        assert!(
            radix >= 2 && radix <= 36,
            "from_ascii_radix: radix must lie in the range `[2, 36]` - found {}",
            radix
        );
        let fail = |kind: IntErrorKind| -> Result<T, ParseIntError> { Err(ParseIntError { kind }) };
        let bytes = text.as_bytes();
        if bytes.is_empty() {
            return fail(IntErrorKind::Empty);
        }
        let negative = bytes[0] == b'-' && Self::MIN != 0;
        let signed = (negative || bytes[0] == b'+') && bytes.len() > 1;
        let mut value: T = 0;
        for i in signed as usize..bytes.len() {
            let Some(digit) = (bytes[i] as char).to_digit(radix) else {
                return fail(IntErrorKind::InvalidDigit);
            };
            let (scaled, too_long) = value.overflowing_mul(radix as T);
            let (next, too_far) = if negative {
                scaled.overflowing_sub(digit as T)
            } else {
                scaled.overflowing_add(digit as T)
            };
            if too_long || too_far {
                return fail(if negative {
                    IntErrorKind::NegOverflow
                } else {
                    IntErrorKind::PosOverflow
                });
            }
            value = next;
        }
        Ok(value)
    }
}

#[each(T in [i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize])]
impl FromStr for T {
    type Err = ParseIntError;
    fn from_str(text: &str) -> Result<T, ParseIntError> {
        Self::from_str_radix(text, 10)
    }
}
