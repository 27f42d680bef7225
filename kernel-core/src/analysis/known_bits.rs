//! Known bits: how many low bits of an integer or address are zero, which is its alignment.
//!
//! This is the part of LLVM's `KnownBits` that alignment needs. What is known of the high bits is
//! kept as an [`Interval`](super::Interval) instead.
//!
//! ```text
//! %i = shl %n, 2                ; 2 trailing zeros
//! %j = add %i, 8                ; min(2, 3) = 2
//! %p = offset @shared, %j, 4    ; min(4, 2 + 2) = 4, so %p is aligned to 16
//! ```
//!
//! Each operation has one [`Transfer`] function. It is data, so that it can be read in either
//! direction: [`KnownBits::of_result`] goes from operands to result, and `opt::specialise` goes
//! from the alignment that an address needs to what its operands must have. Each client walks the
//! definitions itself, because each starts from other assumptions about the inputs.

use crate::ir::*;

/// The alignment of an address that is `offset` bytes past one with alignment `align`.
pub fn common_alignment(align: u64, offset: u64) -> u64 {
    1 << (align | offset).trailing_zeros()
}

/// A lower bound on a value's trailing zeros. If it reaches the type's width, the value is zero.
/// A greater `KnownBits` says more, so `min` is what holds of either of two values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct KnownBits {
    trailing_zeros: u32,
}

/// How the trailing zeros of a result follow from those of its operands.
#[derive(Clone, Copy)]
pub enum Transfer {
    /// Those of the operand, plus a constant.
    Shifted(Operand, u32),
    /// The fewer of those of the first operand, and those of the second plus a constant.
    Min(Operand, Operand, u32),
    /// The more of those of two operands.
    Max(Operand, Operand),
    /// The sum of those of two operands.
    Sum(Operand, Operand),
}

impl Transfer {
    /// The transfer function of an operation, unless nothing is known of its result.
    pub fn of(op: &Op) -> Option<Transfer> {
        use BinaryOp::*;
        Some(match *op {
            Op::Cast(Cast::Extend(_) | Cast::Truncate | Cast::Bits, a) => Transfer::Shifted(a, 0),
            Op::Binary(Mul, a, Operand::Const(_, by)) => Transfer::Shifted(a, by.trailing_zeros()),
            // A shift by the width or more gives an unspecified number.
            Op::Binary(Shl, a, Operand::Const(ty, by)) if by < ty.bits().into() => {
                Transfer::Shifted(a, by as u32)
            }
            Op::Binary(Mul, a, b) => Transfer::Sum(a, b),
            Op::Binary(And, a, b) => Transfer::Max(a, b),
            Op::Binary(Add | Sub | Or | Xor | Rem(_) | Min(_) | Max(_), a, b)
            | Op::Select(_, a, b) => Transfer::Min(a, b, 0),
            Op::Offset {
                base,
                index,
                stride,
                ..
            } => Transfer::Min(base, index, stride.trailing_zeros()),
            _ => return None,
        })
    }
}

impl KnownBits {
    /// What holds of every value.
    pub const UNKNOWN: KnownBits = KnownBits { trailing_zeros: 0 };

    /// What holds of every multiple of `factor`, and so of that constant itself.
    pub const fn multiple_of(factor: u128) -> KnownBits {
        KnownBits {
            trailing_zeros: factor.trailing_zeros(),
        }
    }

    /// The known bits of the result of `op`. `of` gives those of an operand, and is asked only
    /// about operands that matter.
    pub fn of_result(op: &Op, mut of: impl FnMut(Operand) -> KnownBits) -> KnownBits {
        match Transfer::of(op) {
            None => KnownBits::UNKNOWN,
            Some(Transfer::Shifted(a, by)) => of(a).shifted(by),
            Some(Transfer::Min(a, b, by)) => match of(b).shifted(by) {
                KnownBits::UNKNOWN => KnownBits::UNKNOWN,
                known => known.min(of(a)),
            },
            Some(Transfer::Max(a, b)) => of(a).max(of(b)),
            Some(Transfer::Sum(a, b)) => of(a).shifted(of(b).trailing_zeros),
        }
    }

    /// Whether each bit of `mask` is known to be zero.
    pub fn are_zero(self, mask: u128) -> bool {
        mask.unbounded_shr(self.trailing_zeros) == 0
    }

    fn shifted(self, by: u32) -> KnownBits {
        KnownBits {
            trailing_zeros: (self.trailing_zeros + by).min(u128::BITS),
        }
    }
}
