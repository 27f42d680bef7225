//! `f16` and `bf16`.

use core::cmp::Ordering;
use core::fmt::{self, Debug, Display, Formatter};
use core::iter::{Product, Sum};
use core::num::{FpCategory, ParseFloatError};
use core::ops::{
    Add, AddAssign, Div, DivAssign, Mul, MulAssign, Neg, Rem, RemAssign, Sub, SubAssign,
};
use core::str::FromStr;

use super::convert;

const SIGN: u16 = 0x8000;

#[derive(Clone, Copy, Default)]
#[repr(transparent)]
pub struct f16(u16);

#[derive(Clone, Copy, Default)]
#[repr(transparent)]
pub struct bf16(u16);

impl f16 {
    pub const DIGITS: u32 = 3;
    pub const MANTISSA_DIGITS: u32 = 11;
    pub const MIN_EXP: i32 = -13;
    pub const MAX_EXP: i32 = 16;
    pub const MIN_10_EXP: i32 = -4;
    pub const MAX_10_EXP: i32 = 4;

    pub fn from_f32(value: f32) -> f16 {
        f16(convert::f32_to_f16(value))
    }

    /// `half` uses the host's instructions: x86 rounds through `f32`, and AArch64 rounds once.
    pub fn from_f64(value: f64) -> f16 {
        f16::from_f32(if cfg!(target_arch = "aarch64") {
            convert::to_odd(value)
        } else {
            value as f32
        })
    }
}

impl bf16 {
    pub const DIGITS: u32 = 2;
    pub const MANTISSA_DIGITS: u32 = 8;
    pub const MIN_EXP: i32 = -125;
    pub const MAX_EXP: i32 = 128;
    pub const MIN_10_EXP: i32 = -37;
    pub const MAX_10_EXP: i32 = 38;

    pub fn from_f32(value: f32) -> bf16 {
        bf16(convert::f32_to_bf16(value))
    }
    pub fn from_f64(value: f64) -> bf16 {
        bf16::from_f64_const(value)
    }
}

/// `to_f32` without the cost of making a NaN quiet, for uses that do not show its bits.
trait Widen {
    fn widen(self) -> f32;
}

impl Widen for f16 {
    fn widen(self) -> f32 {
        convert::f16_to_f32(self.0)
    }
}

impl Widen for bf16 {
    fn widen(self) -> f32 {
        convert::bf16_to_f32(self.0)
    }
}

macro_rules! rounded_constants {
    ($($NAME:ident)*) => {
        #[each(T in [f16, bf16])]
        impl T {
            $(pub const $NAME: T = T::from_f32(core::f32::consts::$NAME);)*
        }
    };
}

#[wanted_by(f16, bf16)]
rounded_constants! {
    E PI FRAC_1_PI FRAC_1_SQRT_2 FRAC_2_PI FRAC_2_SQRT_PI FRAC_PI_2 FRAC_PI_3 FRAC_PI_4 FRAC_PI_6 FRAC_PI_8
    LN_10 LN_2 LOG10_E LOG10_2 LOG2_E LOG2_10 SQRT_2
}

#[each(T in [f16, bf16])]
impl T {
    pub const RADIX: u32 = 2;
    pub const ZERO: T = T::from_bits(0);
    pub const NEG_ZERO: T = T::from_bits(SIGN);
    pub const ONE: T = T::from_f32(1.0);
    pub const NEG_ONE: T = T::from_f32(-1.0);
    pub const NAN: T = T::from_f32(f32::NAN);
    pub const INFINITY: T = T::from_f32(f32::INFINITY);
    pub const NEG_INFINITY: T = T::from_f32(f32::NEG_INFINITY);
    pub const MAX: T = T::from_bits(T::INFINITY.0 - 1);
    pub const MIN: T = T::from_bits(T::MAX.0 | SIGN);
    pub const MIN_POSITIVE: T = T::from_bits(1 << (T::MANTISSA_DIGITS - 1));
    pub const MIN_POSITIVE_SUBNORMAL: T = T::from_bits(1);
    pub const MAX_SUBNORMAL: T = T::from_bits(T::MIN_POSITIVE.0 - 1);
    pub const EPSILON: T = T::from_f32(1.0 / T::MIN_POSITIVE.0 as f32);

    pub fn from_bits(bits: u16) -> T {
        Self(bits)
    }
    pub fn to_bits(self) -> u16 {
        self.0
    }
    pub fn from_f32_const(value: f32) -> T {
        T::from_f32(value)
    }
    pub fn from_f64_const(value: f64) -> T {
        T::from_f32(convert::to_odd(convert::upper_word(value)))
    }
    pub fn to_f32(self) -> f32 {
        convert::quiet(self.widen())
    }
    pub fn to_f32_const(self) -> f32 {
        self.to_f32()
    }
    pub fn to_f64(self) -> f64 {
        convert::quiet_f64(self.widen())
    }
    pub fn to_f64_const(self) -> f64 {
        self.to_f64()
    }
    pub fn to_le_bytes(self) -> [u8; 2] {
        self.0.to_le_bytes()
    }
    pub fn to_be_bytes(self) -> [u8; 2] {
        self.0.to_be_bytes()
    }
    pub fn to_ne_bytes(self) -> [u8; 2] {
        self.0.to_ne_bytes()
    }
    pub fn from_le_bytes(bytes: [u8; 2]) -> T {
        Self(u16::from_le_bytes(bytes))
    }
    pub fn from_be_bytes(bytes: [u8; 2]) -> T {
        Self(u16::from_be_bytes(bytes))
    }
    pub fn from_ne_bytes(bytes: [u8; 2]) -> T {
        Self(u16::from_ne_bytes(bytes))
    }
    pub fn is_nan(self) -> bool {
        self.0 & !SIGN > T::INFINITY.0
    }
    pub fn is_infinite(self) -> bool {
        self.0 & !SIGN == T::INFINITY.0
    }
    pub fn is_finite(self) -> bool {
        self.0 & !SIGN < T::INFINITY.0
    }
    pub fn is_normal(self) -> bool {
        self.is_finite() & (self.0 & T::INFINITY.0 != 0)
    }
    pub fn is_sign_negative(self) -> bool {
        self.0 & SIGN != 0
    }
    pub fn is_sign_positive(self) -> bool {
        self.0 & SIGN == 0
    }

    pub fn classify(self) -> FpCategory {
        match self.widen().classify() {
            FpCategory::Normal if !self.is_normal() => FpCategory::Subnormal,
            category => category,
        }
    }

    pub fn copysign(self, sign: T) -> T {
        Self(self.0 & !SIGN | sign.0 & SIGN)
    }
    pub fn signum(self) -> T {
        if self.is_nan() {
            self
        } else {
            T::ONE.copysign(self)
        }
    }
    pub fn max(self, other: T) -> T {
        if self < other || self.is_nan() {
            other
        } else {
            self
        }
    }
    pub fn min(self, other: T) -> T {
        if self > other || self.is_nan() {
            other
        } else {
            self
        }
    }

    pub fn clamp(self, min: T, max: T) -> T {
        assert!(min <= max, "assertion failed: min <= max");
        if self < min {
            min
        } else if self > max {
            max
        } else {
            self
        }
    }

    pub fn total_cmp(&self, other: &T) -> Ordering {
        convert::bf16_to_f32(self.0).total_cmp(&convert::bf16_to_f32(other.0))
    }
}

#[each(T in [f16, bf16])]
impl PartialEq for T {
    fn eq(&self, other: &T) -> bool {
        self.widen() == other.widen()
    }
}

#[each(T in [f16, bf16])]
impl PartialOrd for T {
    fn partial_cmp(&self, other: &T) -> Option<Ordering> {
        self.widen().partial_cmp(&other.widen())
    }
}

#[each(T in [f16, bf16])]
impl From<T> for f32 {
    fn from(value: T) -> f32 {
        value.to_f32()
    }
}

#[each(T in [f16, bf16])]
impl From<T> for f64 {
    fn from(value: T) -> f64 {
        value.to_f64()
    }
}

#[each(T in [f16, bf16])]
#[each(Byte in [i8, u8])]
impl From<Byte> for T {
    fn from(value: Byte) -> T {
        T::from_f32(value as f32)
    }
}

#[each(T in [f16, bf16])]
impl Neg for T {
    type Output = T;
    fn neg(self) -> T {
        T::from_bits(self.0 ^ SIGN)
    }
}

#[each(T in [f16, bf16])]
impl Neg for &T {
    type Output = T;
    fn neg(self) -> T {
        T::from_bits(self.0 ^ SIGN)
    }
}

macro_rules! operators {
    ($Op:ident $op:ident $Assign:ident $assign:ident $sign:tt) => {
        #[each((L, R, T) in [
            (f16, f16, f16), (f16, &f16, f16), (&f16, f16, f16), (&f16, &f16, f16),
            (bf16, bf16, bf16), (bf16, &bf16, bf16), (&bf16, bf16, bf16), (&bf16, &bf16, bf16)
        ])]
        impl $Op<R> for L {
            type Output = T;
            fn $op(self, rhs: R) -> T { T::from_f32(self.widen() $sign rhs.widen()) }
        }
        #[each((T, R) in [(f16, f16), (f16, &f16), (bf16, bf16), (bf16, &bf16)])]
        impl $Assign<R> for T {
            fn $assign(&mut self, rhs: R) { *self = *self $sign rhs; }
        }
    };
}

#[wanted_by(Add, AddAssign)]
operators!(Add add AddAssign add_assign +);
#[wanted_by(Sub, SubAssign)]
operators!(Sub sub SubAssign sub_assign -);
#[wanted_by(Mul, MulAssign)]
operators!(Mul mul MulAssign mul_assign *);
#[wanted_by(Div, DivAssign)]
operators!(Div div DivAssign div_assign /);
#[wanted_by(Rem, RemAssign)]
operators!(Rem rem RemAssign rem_assign %);

#[each((T, Term) in [(f16, f16), (f16, &f16), (bf16, bf16), (bf16, &bf16)])]
impl Sum<Term> for T {
    fn sum<I: Iterator<Item = Term>>(iter: I) -> T {
        T::from_f32(iter.fold(-0.0f32, |sum: f32, term: Term| sum + term.widen()))
    }
}

#[each((T, Factor) in [(f16, f16), (f16, &f16), (bf16, bf16), (bf16, &bf16)])]
impl Product<Factor> for T {
    fn product<I: Iterator<Item = Factor>>(iter: I) -> T {
        T::from_f32(iter.fold(1.0f32, |product: f32, factor: Factor| {
            product * factor.widen()
        }))
    }
}

#[each(T in [f16, bf16])]
impl Debug for T {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        Debug::fmt(&self.widen(), f)
    }
}

#[each(T in [f16, bf16])]
impl Display for T {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        Display::fmt(&self.widen(), f)
    }
}

/// These ignore the formatter's options, as the crate's do. Those for integers show the bits.
macro_rules! plain_formats {
    ($($Trait:ident $template:literal $value:ident)*) => {$(
        #[each(T in [f16, bf16])]
        impl fmt::$Trait for T {
            fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
                write!(f, $template, self.$value())
            }
        }
    )*};
}

#[wanted_by(LowerExp, UpperExp, Binary, Octal, LowerHex, UpperHex)]
plain_formats! {
    LowerExp "{:e}" widen
    UpperExp "{:E}" widen
    Binary "{:b}" to_bits
    Octal "{:o}" to_bits
    LowerHex "{:x}" to_bits
    UpperHex "{:X}" to_bits
}

#[each(T in [f16, bf16])]
impl FromStr for T {
    type Err = ParseFloatError;

    fn from_str(text: &str) -> Result<T, ParseFloatError> {
        text.parse().map(T::from_f32)
    }
}
