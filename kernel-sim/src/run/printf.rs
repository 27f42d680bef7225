//! `vprintf`, the one function that the driver supplies.

use super::execute::Executor;
use super::machine::Outcome;
use crate::number::{Kind, Type};

/// The most that a width or a precision can ask for.
const MAX_PADDING: usize = 4096;

/// A conversion such as `%-8.3lld`.
struct Conversion<'a> {
    flags: &'a [u8],
    width: usize,
    precision: Option<usize>,
    bits: u32,
    letter: u8,
}

impl Executor<'_, '_> {
    /// Returns the number of arguments that the format used.
    pub fn printf(&mut self, lane: usize, format: u64, mut arguments: u64) -> Outcome<u64> {
        let format = self.c_string(lane, format, usize::MAX)?;
        let (mut rest, mut count) = (&format[..], 0);
        while let Some((&byte, after)) = rest.split_first() {
            rest = after;
            let parsed = if byte == b'%' {
                Conversion::parse(after)
            } else {
                None
            };
            let Some((conversion, after)) = parsed else {
                self.machine.printed.push(byte);
                rest = rest
                    .strip_prefix(b"%")
                    .filter(|_| byte == b'%')
                    .unwrap_or(rest);
                continue;
            };
            rest = after;
            let size = u64::from(conversion.bits.max(32) / 8);
            arguments = arguments.wrapping_add(arguments.wrapping_neg() % size);
            let value = self.read_generic(lane, arguments, size as usize)?;
            (arguments, count) = (arguments + size, count + 1);
            let (prefix, body) = match conversion.letter {
                b's' => (
                    "",
                    self.c_string(lane, value, conversion.precision.unwrap_or(usize::MAX))?,
                ),
                b'c' => ("", vec![value as u8]),
                _ => conversion.number(value),
            };
            conversion.pad(prefix, &body, self.machine.printed);
        }
        Ok(count)
    }

    fn c_string(&mut self, lane: usize, address: u64, limit: usize) -> Outcome<Vec<u8>> {
        let mut text = Vec::new();
        while text.len() < limit {
            match self.read_generic(lane, address.wrapping_add(text.len() as u64), 1)? {
                0 => break,
                byte => text.push(byte as u8),
            }
        }
        Ok(text)
    }
}

impl<'a> Conversion<'a> {
    /// Parses what follows a `%`, and returns the rest of the format too.
    fn parse(mut text: &'a [u8]) -> Option<(Conversion<'a>, &'a [u8])> {
        let mut span = |set: &[u8]| {
            let taken;
            (taken, text) =
                text.split_at(text.iter().take_while(|byte| set.contains(byte)).count());
            taken
        };
        let number = |digits: &[u8]| {
            digits.iter().fold(0, |n, digit| {
                (n * 10 + usize::from(digit - b'0')).min(MAX_PADDING)
            })
        };
        let (flags, width) = (span(b"-+ #0"), number(span(b"0123456789")));
        let precision = (!span(b".").is_empty()).then(|| number(span(b"0123456789")));
        let length = span(b"hlz");
        let (&letter, rest) = text.split_first()?;
        let bits = match (letter, length) {
            (b's' | b'p' | b'f' | b'F' | b'e' | b'E' | b'g' | b'G', _) => 64,
            _ if !b"diuoxXc".contains(&letter) => return None,
            (_, b"") => 32,
            (_, b"h") => 16,
            (_, b"hh") => 8,
            _ => 64,
        };
        Some((
            Conversion {
                flags,
                width,
                precision,
                bits,
                letter,
            },
            rest,
        ))
    }

    fn sign(&self, is_negative: bool) -> &'static str {
        match (
            is_negative,
            self.flags.contains(&b'+'),
            self.flags.contains(&b' '),
        ) {
            (true, ..) => "-",
            (_, true, _) => "+",
            (.., true) => " ",
            _ => "",
        }
    }

    /// The sign or radix mark, and the digits.
    fn number(&self, value: u64) -> (&'static str, Vec<u8>) {
        let (unsigned, digits) = (
            Type::new(Kind::Unsigned, self.bits).extend(value),
            self.precision.unwrap_or(1),
        );
        let mark = |mark| {
            if self.flags.contains(&b'#') && unsigned != 0 {
                mark
            } else {
                ""
            }
        };
        let (prefix, mut body) = match self.letter {
            b'd' | b'i' => {
                let signed = Type::new(Kind::Signed, self.bits).integer(value);
                (
                    self.sign(signed < 0),
                    format!("{:0digits$}", signed.unsigned_abs()),
                )
            }
            b'u' => ("", format!("{unsigned:0digits$}")),
            b'o' => (mark("0"), format!("{unsigned:0digits$o}")),
            b'x' => (mark("0x"), format!("{unsigned:0digits$x}")),
            b'X' => (mark("0X"), format!("{unsigned:0digits$x}")),
            b'p' => ("0x", format!("{unsigned:x}")),
            _ => {
                let float = f64::from_bits(value);
                (self.sign(float.is_sign_negative()), self.float(float.abs()))
            }
        };
        if self.letter.is_ascii_uppercase() {
            body.make_ascii_uppercase();
        }
        (prefix, body.into_bytes())
    }

    fn float(&self, value: f64) -> String {
        if !value.is_finite() {
            return value.to_string().to_lowercase();
        }
        let scientific = |precision: usize| {
            let text = format!("{value:.precision$e}");
            let (digits, exponent) = text.split_once('e').unwrap_or((&text, "0"));
            (digits.to_owned(), exponent.parse::<i32>().unwrap_or(0))
        };
        let trimmed = |digits: String| match digits.contains('.') {
            true => digits
                .trim_end_matches('0')
                .trim_end_matches('.')
                .to_owned(),
            false => digits,
        };
        let precision = self.precision.unwrap_or(6);
        match self.letter.to_ascii_lowercase() {
            b'f' => format!("{value:.precision$}"),
            b'e' => {
                let (digits, exponent) = scientific(precision);
                format!("{digits}e{exponent:+03}")
            }
            _ => {
                let after_point = precision.saturating_sub(1);
                match scientific(after_point) {
                    (_, exponent) if (-4..=after_point as i32).contains(&exponent) => trimmed(
                        format!("{value:.*}", (after_point as i32 - exponent) as usize),
                    ),
                    (digits, exponent) => format!("{}e{exponent:+03}", trimmed(digits)),
                }
            }
        }
    }

    fn pad(&self, prefix: &str, body: &[u8], out: &mut Vec<u8>) {
        let padding = |byte| vec![byte; self.width.saturating_sub(prefix.len() + body.len())];
        let prefix = prefix.as_bytes();
        out.extend(if self.flags.contains(&b'-') {
            [prefix, body, &padding(b' ')].concat()
        } else if self.flags.contains(&b'0') {
            [prefix, &padding(b'0'), body].concat()
        } else {
            [&padding(b' '), prefix, body].concat()
        });
    }
}
