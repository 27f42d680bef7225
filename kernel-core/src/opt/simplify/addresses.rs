//! What the making of an address or an index shows: the memory that it is in, and its alignment.

use super::Simplifier;
use crate::ir::*;

/// How many definitions one question about alignment may look at.
const MAX_STEPS: u32 = 48;

impl Simplifier<'_> {
    /// Whether a pointer is into `space`, if its origin says.
    pub(super) fn is_in_space(&self, address: Operand, space: Space) -> Option<bool> {
        let home = match self.facts.origin(address) {
            Operand::Slot(_) => None,
            Operand::Global(id) => match self.module.globals[id] {
                Global::Constant(_) => Some(Space::Global),
                _ => Some(Space::Shared),
            },
            origin => match self.facts.kernel_param(origin)? {
                KernelParam::Buffer { .. } => Some(Space::Global),
                _ => None,
            },
        };
        Some(home == Some(space))
    }

    /// Whether the operation takes only low bits that are sure to be zero.
    pub(super) fn takes_only_zeros(&self, op: &Op) -> bool {
        let (number, mask) = match *op {
            Op::Binary(BinaryOp::And, number, Operand::Const(_, mask)) => (number, mask),
            Op::Binary(BinaryOp::Rem(_), number, Operand::Const(_, by)) if by.is_power_of_two() => {
                (number, by - 1)
            }
            _ => return false,
        };
        let zeros = self.low_zeros(number, &mut { MAX_STEPS });
        mask.checked_shr(zeros).unwrap_or(0) == 0
    }

    fn low_zeros(&self, number: Operand, steps: &mut u32) -> u32 {
        let op = match number {
            Operand::Const(_, bits) => return bits.trailing_zeros(),
            Operand::Global(id) if !matches!(self.module.globals[id], Global::Constant(_)) => {
                return SHARED_ALIGN.ilog2();
            }
            _ => self.facts.definition(number).filter(|_| *steps > 0),
        };
        *steps = steps.saturating_sub(1);
        let mut of = |operand| self.low_zeros(operand, steps);
        match op {
            Some(&Op::Binary(BinaryOp::Mul, a, b)) => of(a) + of(b),
            Some(&Op::Binary(BinaryOp::And, a, b)) => of(a).max(of(b)),
            Some(&Op::Binary(BinaryOp::Shl, a, Operand::Const(ty, by)))
                if by < ty.bits().into() =>
            {
                of(a) + by as u32
            }
            Some(
                &Op::Binary(BinaryOp::Add | BinaryOp::Sub | BinaryOp::Or | BinaryOp::Xor, a, b)
                | &Op::Select(_, a, b),
            ) => match of(b) {
                0 => 0,
                zeros => zeros.min(of(a)),
            },
            Some(&Op::Cast(Cast::Extend(_) | Cast::Truncate | Cast::Bits, a)) => of(a),
            Some(&Op::Offset {
                base,
                index,
                stride,
                ..
            }) => of(base).min(of(index) + stride.trailing_zeros()),
            _ => 0,
        }
    }
}
