//! Value ranges of integers of up to 64 bits, as wrapped intervals like LLVM's `ConstantRange`.

use crate::ir::{Operand, Sign, Type};

/// The whole numbers from `low` to `high`. A value lies in it if its bits are the low bits of one
/// of them, so one interval serves signed, unsigned and wrapped arithmetic.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Interval {
    pub low: i128,
    pub high: i128,
}

/// The range of an address in an allocation.
pub const NON_NULL: Interval = Interval {
    low: 1,
    high: u64::MAX as i128,
};

/// Whether values of the type have ranges.
pub fn is_bounded(ty: Type) -> bool {
    !matches!(ty, Type::I128 | Type::F32 | Type::F64)
}

impl Interval {
    pub fn new(low: i128, high: i128) -> Interval {
        Interval { low, high }
    }

    pub fn exactly(number: i128) -> Interval {
        Interval::new(number, number)
    }

    /// Every number of a type.
    pub fn full(ty: Type, sign: Sign) -> Interval {
        let count = 1 << ty.bits();
        match sign {
            Sign::Unsigned => Interval::new(0, count - 1),
            Sign::Signed => Interval::new(-count / 2, count / 2 - 1),
        }
    }

    /// The range of a value in this interval when it is read with `sign`.
    pub fn read_as(self, ty: Type, sign: Sign) -> Interval {
        let full = Interval::full(ty, sign);
        let wraps = (self.low - full.low) >> ty.bits() << ty.bits();
        let moved = Interval::new(self.low - wraps, self.high - wraps);
        if moved.high <= full.high { moved } else { full }
    }

    /// This interval moved near zero, unless it says nothing about a value of the type.
    pub fn wrapped(self, ty: Type) -> Option<Interval> {
        let width = self.high.checked_sub(self.low)?;
        let low = ty.sign_extend(self.low as u128);
        (width < (1 << ty.bits()) - 1).then(|| Interval::new(low, low + width))
    }

    pub fn as_constant(self, ty: Type) -> Option<Operand> {
        (self.low == self.high).then(|| Operand::constant(ty, self.low as u128))
    }

    pub fn is_within(self, other: Interval) -> bool {
        other.low <= self.low && self.high <= other.high
    }

    pub fn width(self) -> i128 {
        self.high - self.low
    }

    pub fn hull(self, other: Interval) -> Interval {
        Interval::new(self.low.min(other.low), self.high.max(other.high))
    }

    pub fn intersect(self, other: Interval) -> Option<Interval> {
        let common = Interval::new(self.low.max(other.low), self.high.min(other.high));
        (common.low <= common.high).then_some(common)
    }

    pub fn plus(self, other: Interval) -> Interval {
        Interval::new(self.low + other.low, self.high + other.high)
    }

    pub fn negated(self) -> Interval {
        Interval::new(-self.high, -self.low)
    }

    pub fn times(self, other: Interval) -> Option<Interval> {
        // The usual case, which is worth its test in an unoptimised build.
        if self.low >= 0 && other.low >= 0 {
            let high = self.high.checked_mul(other.high)?;
            return Some(Interval::new(self.low.checked_mul(other.low)?, high));
        }
        let row = |factor: i128| {
            let (a, b) = (
                factor.checked_mul(other.low)?,
                factor.checked_mul(other.high)?,
            );
            Some(Interval::new(a.min(b), a.max(b)))
        };
        Some(row(self.low)?.hull(row(self.high)?))
    }

    /// The smaller of the signed and unsigned hulls of two ranges. `None` is the full range.
    pub fn union(a: Option<Interval>, b: Option<Interval>, ty: Type) -> Option<Interval> {
        let (a, b) = (a?, b?);
        let [unsigned, signed] = [Sign::Unsigned, Sign::Signed]
            .map(|sign| a.read_as(ty, sign).hull(b.read_as(ty, sign)));
        (if unsigned.width() <= signed.width() {
            unsigned
        } else {
            signed
        })
        .wrapped(ty)
    }
}
