//! The binary float formats. Every one of their values is also an `f64`.

use super::exact::Exact;
use super::low_bits;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Half,
    Brain,
    Single,
    Double,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rounding {
    NearestEven,
    TowardZero,
    Down,
    Up,
}

impl Rounding {
    pub fn to_integral(self, value: f64) -> f64 {
        match self {
            Rounding::NearestEven => value.round_ties_even(),
            Rounding::TowardZero => value.trunc(),
            Rounding::Down => value.floor(),
            Rounding::Up => value.ceil(),
        }
    }
}

impl Format {
    pub fn bits(self) -> u32 {
        match self {
            Format::Half | Format::Brain => 16,
            Format::Single => 32,
            Format::Double => 64,
        }
    }

    pub(super) fn fraction_bits(self) -> u32 {
        match self {
            Format::Half => 10,
            Format::Brain => 7,
            Format::Single => 23,
            Format::Double => 52,
        }
    }

    /// The power of two that the smallest subnormal stands for.
    pub(super) fn least_exponent(self) -> i32 {
        match self {
            Format::Half => -24,
            Format::Brain => -133,
            Format::Single => -149,
            Format::Double => -1074,
        }
    }

    pub fn sign_bit(self) -> u64 {
        1 << (self.bits() - 1)
    }

    pub fn infinity(self) -> u64 {
        (self.sign_bit() - 1) & !low_bits(self.fraction_bits())
    }

    /// The NaN that arithmetic gives.
    pub fn nan(self) -> u64 {
        if self == Format::Double {
            0xfff8 << 48
        } else {
            self.sign_bit() - 1
        }
    }

    pub fn is_subnormal(self, bits: u64) -> bool {
        bits & self.infinity() == 0 && bits & low_bits(self.fraction_bits()) != 0
    }

    /// Turns a subnormal into the zero of its sign.
    pub fn flush(self, bits: u64) -> u64 {
        if self.is_subnormal(bits) {
            bits & self.sign_bit()
        } else {
            bits
        }
    }

    #[inline]
    pub fn value(self, bits: u64) -> f64 {
        match self {
            Format::Double => f64::from_bits(bits),
            Format::Single => f32::from_bits(bits as u32).into(),
            Format::Brain => f32::from_bits((bits as u32) << 16).into(),
            Format::Half => {
                let (exponent, fraction) = (bits >> 10 & 31, bits & 1023);
                let magnitude = match exponent {
                    0 => fraction as f64,
                    31 if fraction == 0 => f64::INFINITY,
                    31 => f64::NAN,
                    _ => ((1024 + fraction) << (exponent - 1)) as f64,
                } / f64::from(1 << 24);
                if bits & 0x8000 == 0 {
                    magnitude
                } else {
                    -magnitude
                }
            }
        }
    }

    #[inline]
    pub fn round(self, value: f64, rounding: Rounding) -> u64 {
        match (self, rounding) {
            _ if value.is_nan() => self.nan(),
            (Format::Double, _) => value.to_bits(),
            (Format::Single, Rounding::NearestEven) => (value as f32).to_bits().into(),
            _ if value.is_finite() => Exact::of(value).round(self, rounding),
            _ if value < 0.0 => self.sign_bit() | self.infinity(),
            _ => self.infinity(),
        }
    }
}
