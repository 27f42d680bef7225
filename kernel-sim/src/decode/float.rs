//! Float arithmetic.
//!
//! Where the manual leaves a result open, it is one that careless code would not expect: a NaN that
//! has lost its sign and payload, or the farther of the two floats around an exact value.

use super::instruction::{Decoded, Decoder};
use crate::number::{self, Format, Rounding, Type};

/// What happens to operands on the way in and to a result on the way out.
#[derive(Clone, Copy)]
pub struct FloatMode {
    pub format: Format,
    pub flushes: bool,
    /// Clamps to 0..=1, and turns NaN into 0.
    pub saturates: bool,
    /// Turns negative results into 0.
    pub rectifies: bool,
}

impl FloatMode {
    pub fn plain(format: Format) -> FloatMode {
        FloatMode {
            format,
            flushes: false,
            saturates: false,
            rectifies: false,
        }
    }

    #[inline]
    pub fn flush(self, bits: u64) -> u64 {
        if self.flushes {
            self.format.flush(bits)
        } else {
            bits
        }
    }

    #[inline]
    pub fn read(self, bits: u64) -> f64 {
        self.format.value(self.flush(bits))
    }

    #[inline]
    pub fn finish(self, bits: u64) -> u64 {
        let bits = self.flush(bits);
        if !self.saturates && !self.rectifies {
            return bits;
        }
        match self.format.value(bits) {
            value if value <= 0.0 || value.is_nan() && self.saturates => 0,
            value if value > 1.0 && self.saturates => self.format.round(1.0, Rounding::NearestEven),
            _ => bits,
        }
    }
}

/// The common case, rounding to nearest with nothing else asked, runs on the host's own floats.
macro_rules! on_host {
    ($decoder:ident, $ty:ident, $float:ident, $count:ident) => {{
        let read = |bits: u64| $float::from_bits(bits as _);
        let nan = $ty.format().map_or(0, Format::nan);
        let write = move |value: $float| {
            if value.is_nan() {
                nan
            } else {
                u64::from(value.to_bits())
            }
        };
        let types = &[$ty; 3][..$count];
        match $decoder.opcode {
            "add" => $decoder.map($ty, types, move |[a, b, ..]| write(read(a) + read(b))),
            "sub" => $decoder.map($ty, types, move |[a, b, ..]| write(read(a) - read(b))),
            "mul" => $decoder.map($ty, types, move |[a, b, ..]| write(read(a) * read(b))),
            "div" => $decoder.map($ty, types, move |[a, b, ..]| write(read(a) / read(b))),
            "rcp" => $decoder.map($ty, types, move |[a, ..]| write(read(a).recip())),
            "sqrt" => $decoder.map($ty, types, move |[a, ..]| write(read(a).sqrt())),
            _ => $decoder.map($ty, types, move |[a, b, c, _]| {
                write(read(a).mul_add(read(b), read(c)))
            }),
        }
    }};
}

impl Decoder<'_, '_, '_, '_> {
    fn float_type(&mut self) -> Decoded<(Type, FloatMode)> {
        let ty = self.ty()?;
        let format = ty.format().ok_or("expected a float type")?;
        Ok((
            ty,
            FloatMode {
                flushes: self.flag("ftz"),
                ..FloatMode::plain(format)
            },
        ))
    }

    pub fn float_arithmetic(&mut self) -> Decoded {
        let (ty, mode) = self.float_type()?;
        let mode = FloatMode {
            saturates: self.flag("sat"),
            rectifies: self.flag("relu"),
            ..mode
        };
        let is_inverse = matches!(self.opcode, "div" | "rcp" | "sqrt");
        let approximation = if is_inverse {
            self.one_of(&["approx", "full"])
        } else {
            None
        };
        let is_implied = approximation.is_some() || matches!(self.opcode, "add" | "sub" | "mul");
        let rounding = self
            .rounding("")
            .or(is_implied.then_some(Rounding::NearestEven));
        let rounding = rounding.ok_or("expected a rounding mode")?;

        type Operation = fn(Format, Rounding, [f64; 3]) -> u64;
        let (count, operation): (usize, Operation) = match self.opcode {
            "add" => (2, |f, r, [a, b, _]| number::add(f, r, a, b)),
            "sub" => (2, |f, r, [a, b, _]| number::add(f, r, a, -b)),
            "mul" => (2, |f, r, [a, b, _]| number::multiply(f, r, a, b)),
            "div" if approximation == Some("approx") => (2, approximate_quotient),
            "div" => (2, |f, r, [a, b, _]| number::divide(f, r, a, b)),
            "rcp" => (1, |f, r, [a, ..]| number::divide(f, r, 1.0, a)),
            "sqrt" => (1, |f, r, [a, ..]| number::square_root(f, r, a)),
            _ => (3, |f, r, [a, b, c]| number::fma(f, r, a, b, c)),
        };
        // With a second type, all operands but the last have that narrower one.
        if let Some(narrow) = self.take(|word| Type::named(word)?.format()) {
            let mut types = vec![Type::float(narrow); count - 1];
            types.push(ty);
            let read = move |i, bits| {
                if i + 1 < count {
                    narrow.value(bits)
                } else {
                    mode.read(bits)
                }
            };
            return self.map(ty, &types, move |values| {
                mode.finish(operation(
                    mode.format,
                    rounding,
                    [0, 1, 2].map(|i| read(i, values[i])),
                ))
            });
        }
        let is_adjusted =
            mode.flushes || mode.saturates || mode.rectifies || approximation.is_some();
        let is_plain = rounding == Rounding::NearestEven && !is_adjusted && !ty.packed;
        match mode.format {
            Format::Single if is_plain => on_host!(self, ty, f32, count),
            Format::Double if is_plain => on_host!(self, ty, f64, count),
            Format::Double if approximation.is_some() && self.opcode == "rcp" => {
                self.map_elements(ty, 1, move |[a, ..]| {
                    high_word_estimate(mode, f64::recip, a)
                })
            }
            format if approximation.is_some() => {
                self.map_elements(ty, count, move |[a, b, c, _]| {
                    let operands = [a, b, c].map(|bits| mode.read(bits));
                    mode.finish(approximate(format, |rounding| {
                        operation(format, rounding, operands)
                    }))
                })
            }
            format => self.map_elements(ty, count, move |[a, b, c, _]| {
                mode.finish(operation(
                    format,
                    rounding,
                    [a, b, c].map(|bits| mode.read(bits)),
                ))
            }),
        }
    }

    pub fn float_approximation(&mut self) -> Decoded {
        let (ty, mode) = self.float_type()?;
        self.required(&[("approx", ())])?;
        let function: fn(f64) -> f64 = match self.opcode {
            "rsqrt" => |a| a.sqrt().recip(),
            "sin" => f64::sin,
            "cos" => f64::cos,
            "lg2" => f64::log2,
            "ex2" => f64::exp2,
            _ => f64::tanh,
        };
        if mode.format == Format::Double && mode.flushes {
            return self.map_elements(ty, 1, move |[a, ..]| high_word_estimate(mode, function, a));
        }
        self.map_elements(ty, 1, move |[a, ..]| {
            let exact = function(mode.read(a));
            mode.finish(approximate(mode.format, |rounding| {
                mode.format.round(exact, rounding)
            }))
        })
    }

    pub fn float_sign(&mut self) -> Decoded {
        let (ty, mode) = self.float_type()?;
        let sign = mode.format.sign_bit();
        match self.opcode {
            "abs" => self.map_elements(ty, 1, move |[a, ..]| match mode.read(a).is_nan() {
                true if mode.format == Format::Double => a,
                true => mode.format.nan(),
                false => mode.flush(a) & !sign,
            }),
            "neg" => self.map_elements(ty, 1, move |[a, ..]| match mode.read(a).is_nan() {
                true => mode.format.nan(),
                false => mode.flush(a) ^ sign,
            }),
            _ => self.map_elements(ty, 2, move |[from, to, ..]| from & sign | to & !sign),
        }
    }

    pub fn float_extreme(&mut self) -> Decoded {
        let (ty, mode) = self.float_type()?;
        let (is_min, keeps_nan) = (self.opcode == "min", self.flag("NaN"));
        let sign = mode.format.sign_bit();
        let xor_sign = if self.flag("xorsign") { sign } else { 0 };
        let kept = if self.flag("abs") { !sign } else { u64::MAX };
        let has_three = self.operands.len() == 4;
        self.map_elements(ty, 2 + usize::from(has_three), move |[a, b, c, _]| {
            let pick = |a, b| extreme(mode, is_min, keeps_nan, a & kept, b & kept);
            let result = if has_three {
                pick(pick(a, b), c)
            } else {
                pick(a, b)
            };
            if mode.read(result).is_nan() {
                result
            } else {
                result | (a ^ b) & xor_sign
            }
        })
    }
}

/// The smaller or the larger operand, where -0 is below +0.
pub fn extreme(mode: FloatMode, is_min: bool, keeps_nan: bool, a: u64, b: u64) -> u64 {
    let (x, y) = (mode.read(a), mode.read(b));
    mode.flush(match (x.is_nan(), y.is_nan()) {
        (false, false) if x.total_cmp(&y).is_lt() == is_min => a,
        (false, false) => b,
        (true, false) if !keeps_nan => b,
        (false, true) if !keeps_nan => a,
        _ => mode.format.nan(),
    })
}

/// The worse of the two roundings of a result, which is within every bound that the manual gives.
/// Results that round to zero, one or infinity stay, as the manual and users rely on those limits.
fn approximate(format: Format, round: impl Fn(Rounding) -> u64) -> u64 {
    let nearest = round(Rounding::NearestEven);
    let magnitude = format.value(nearest).abs();
    if magnitude == 0.0 || magnitude == 1.0 || !magnitude.is_finite() {
        return nearest;
    }
    let around = [Rounding::Down, Rounding::Up].map(round);
    let farther = |&bits: &u64| bits != nearest && format.value(bits).is_finite();
    around.into_iter().find(farther).unwrap_or(nearest)
}

/// `rcp.approx.ftz.f64` and `rsqrt.approx.ftz.f64` read and write only the high 32 bits of a number. This gives
/// the worse of the two such numbers around the result.
fn high_word_estimate(mode: FloatMode, function: fn(f64) -> f64, a: u64) -> u64 {
    const LOW: u64 = u32::MAX as u64;
    let exact = function(mode.read(a & !LOW));
    if exact.is_nan() || mode.read(a).is_nan() {
        return mode.format.nan() & !LOW;
    }
    let bits = exact.to_bits();
    let is_nearer_below = (1..=LOW / 2).contains(&(bits & LOW));
    mode.finish((bits & !LOW) + (u64::from(is_nearer_below) << 32))
}

/// `div.approx` multiplies by a reciprocal, which is zero once the divisor passes 2^126.
fn approximate_quotient(format: Format, rounding: Rounding, [a, b, _]: [f64; 3]) -> u64 {
    let is_huge = b.abs() > (1u128 << 126) as f64;
    number::divide(
        format,
        rounding,
        a,
        if is_huge {
            f64::INFINITY.copysign(b)
        } else {
            b
        },
    )
}
