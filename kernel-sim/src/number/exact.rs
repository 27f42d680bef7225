//! Correctly rounded arithmetic, done on integers because the host only rounds to nearest.
//!
//! Operands are `f64`s and results are the bits of a [`Format`]. Where an operand is infinite or
//! NaN nothing is rounded, so the host's answer serves.

use super::{Format, Rounding};

/// `mantissa * 2^exponent`. An inexact mantissa has extra bits, of which the lowest is a sticky bit.
#[derive(Clone, Copy)]
pub(super) struct Exact {
    negative: bool,
    mantissa: u128,
    exponent: i32,
}

impl Exact {
    pub(super) fn of(value: f64) -> Exact {
        let bits = value.to_bits();
        let (field, fraction) = ((bits >> 52 & 0x7ff) as i32, bits & ((1 << 52) - 1));
        Exact {
            negative: value.is_sign_negative(),
            mantissa: u128::from(fraction) | u128::from(field != 0) << 52,
            exponent: field.max(1) - 1075,
        }
    }

    /// The same nonzero number with its top bit at 125, which leaves room for a carry.
    fn normalised(self) -> Exact {
        self.with_top_bit(125)
    }

    fn with_top_bit(self, top: u32) -> Exact {
        let shift = top - self.mantissa.ilog2();
        Exact {
            mantissa: self.mantissa << shift,
            exponent: self.exponent - shift as i32,
            ..self
        }
    }

    fn times(self, other: Exact) -> Exact {
        Exact {
            negative: self.negative != other.negative,
            mantissa: self.mantissa * other.mantissa,
            exponent: self.exponent + other.exponent,
        }
    }

    fn plus(self, other: Exact, rounding: Rounding) -> Exact {
        let mut sum = match (self.mantissa, other.mantissa) {
            (0, _) => other,
            (_, 0) => self,
            _ => {
                let (a, b) = (self.normalised(), other.normalised());
                let a_is_larger = (a.exponent, a.mantissa) > (b.exponent, b.mantissa);
                let (large, small) = if a_is_larger { (a, b) } else { (b, a) };
                let aligned = shift_sticky(small.mantissa, large.exponent - small.exponent);
                let mantissa = if a.negative == b.negative {
                    large.mantissa + aligned
                } else {
                    large.mantissa - aligned
                };
                Exact { mantissa, ..large }
            }
        };
        if sum.mantissa == 0 && self.negative != other.negative {
            sum.negative = rounding == Rounding::Down;
        }
        sum
    }

    pub(super) fn round(self, format: Format, rounding: Rounding) -> u64 {
        let sign = if self.negative { format.sign_bit() } else { 0 };
        if self.mantissa == 0 {
            return sign;
        }
        let Exact {
            mantissa,
            exponent,
            negative,
        } = self.with_top_bit(126);
        let fraction_bits = format.fraction_bits();
        let last_place = (exponent + 126 - fraction_bits as i32).max(format.least_exponent());
        let with_two_extra = shift_sticky(mantissa, last_place - exponent - 2);
        let (kept, extra) = (with_two_extra >> 2, with_two_extra & 3);
        let outward = rounding
            == if negative {
                Rounding::Down
            } else {
                Rounding::Up
            };
        let nearest = rounding == Rounding::NearestEven;
        let increment = if nearest {
            extra + (kept & 1) > 2
        } else {
            outward && extra != 0
        };
        // The leading bit of a normal `kept` adds the one that the exponent field lacks.
        let field = ((last_place - format.least_exponent()) as u128) << fraction_bits;
        let highest = format.infinity() - u64::from(!nearest && !outward);
        sign | (field + kept + u128::from(increment)).min(highest.into()) as u64
    }
}

/// Shifts right, and sets the lowest bit if a set bit was lost.
fn shift_sticky(value: u128, by: i32) -> u128 {
    let by = by.min(127);
    value >> by | u128::from(value >> by << by != value)
}

pub fn add(format: Format, rounding: Rounding, a: f64, b: f64) -> u64 {
    fma(format, rounding, a, 1.0, b)
}

pub fn multiply(format: Format, rounding: Rounding, a: f64, b: f64) -> u64 {
    if !a.is_finite() || !b.is_finite() {
        return format.round(a * b, rounding);
    }
    Exact::of(a).times(Exact::of(b)).round(format, rounding)
}

pub fn fma(format: Format, rounding: Rounding, a: f64, b: f64, c: f64) -> u64 {
    if !a.is_finite() || !b.is_finite() || !c.is_finite() {
        return format.round(a.mul_add(b, c), rounding);
    }
    Exact::of(a)
        .times(Exact::of(b))
        .plus(Exact::of(c), rounding)
        .round(format, rounding)
}

pub fn divide(format: Format, rounding: Rounding, a: f64, b: f64) -> u64 {
    if !a.is_finite() || !b.is_finite() || a == 0.0 || b == 0.0 {
        return format.round(a / b, rounding);
    }
    let (a, b) = (Exact::of(a).normalised(), Exact::of(b));
    let quotient = Exact {
        negative: a.negative != b.negative,
        mantissa: (a.mantissa / b.mantissa) | u128::from(a.mantissa % b.mantissa != 0),
        exponent: a.exponent - b.exponent,
    };
    quotient.round(format, rounding)
}

pub fn square_root(format: Format, rounding: Rounding, a: f64) -> u64 {
    if !a.is_finite() || a <= 0.0 {
        return format.round(a.sqrt(), rounding);
    }
    let a = Exact::of(a).normalised();
    let square = a.mantissa << (a.exponent & 1);
    let root = square.isqrt();
    let mantissa = root | u128::from(root * root != square);
    Exact {
        negative: false,
        mantissa,
        exponent: a.exponent >> 1,
    }
    .round(format, rounding)
}

pub fn from_integer(format: Format, rounding: Rounding, value: i128) -> u64 {
    Exact {
        negative: value < 0,
        mantissa: value.unsigned_abs(),
        exponent: 0,
    }
    .round(format, rounding)
}
