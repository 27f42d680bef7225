//! `bool`, `char` and floats from text.

use super::{FromStr, ParseBoolError};
use crate::char::{CharErrorKind, ParseCharError};
use crate::num::{FloatErrorKind, ParseFloatError};

impl FromStr for bool {
    type Err = ParseBoolError;

    fn from_str(text: &str) -> Result<bool, ParseBoolError> {
        match text {
            "true" => Ok(true),
            "false" => Ok(false),
            _ => Err(ParseBoolError),
        }
    }
}

impl FromStr for char {
    type Err = ParseCharError;

    fn from_str(text: &str) -> Result<char, ParseCharError> {
        let kind = match text.chars().next() {
            Some(c) if c.len_utf8() == text.len() => return Ok(c),
            Some(_) => CharErrorKind::TooManyChars,
            None => CharErrorKind::EmptyString,
        };
        Err(ParseCharError { kind })
    }
}

#[each(T in [f32, f64])]
impl FromStr for T {
    type Err = ParseFloatError;

    fn from_str(text: &str) -> Result<T, ParseFloatError> {
        use crate::float::decimal::{Format, Numeral};

        let (is_negative, unsigned): (bool, &[u8]) = match text.as_bytes() {
            [] => {
                return Err(ParseFloatError {
                    kind: FloatErrorKind::Empty,
                });
            }
            [sign @ (b'+' | b'-'), rest @ ..] => (*sign == b'-', rest),
            all => (false, all),
        };
        let magnitude = if let Some(numeral) = Numeral::scan(unsigned) {
            let format = Format::new(T::MANTISSA_DIGITS, T::MIN_EXP);
            numeral.nearest(format, (numeral.estimate() as T).to_bits() as u64)
        } else if unsigned.eq_ignore_ascii_case(b"inf")
            || unsigned.eq_ignore_ascii_case(b"infinity")
        {
            T::INFINITY.to_bits() as u64
        } else if unsigned.eq_ignore_ascii_case(b"nan") {
            T::NAN.to_bits() as u64
        } else {
            return Err(ParseFloatError {
                kind: FloatErrorKind::Invalid,
            });
        };
        let sign = (is_negative as u64) << const { 8 * size_of::<T>() - 1 };
        Ok(T::from_bits((sign | magnitude) as _))
    }
}
