//! Peephole rewrites of casts, including those that undo SROA's packing of values into a wider one.
//!
//! ```text
//! %wide: i64 = extend.u %y
//! %high = shl %wide, 32
//! %both = or %low, %high          ; %low is `extend.u %x`
//! %moved = shr.u %both, 32
//! %z: i32 = truncate %moved       ; is %y
//! ```

use super::Simplifier;
use super::peephole::Rewrite::{self, Becomes, Is};
use crate::analysis::{Interval, is_bounded};
use crate::ir::Operand::Const;
use crate::ir::Sign::{Signed, Unsigned};
use crate::ir::*;

/// How many operations deep a field is looked for.
const FIELD_DEPTH: u32 = 10;

impl Simplifier<'_> {
    pub(super) fn cast(&self, cast: Cast, a: Operand, ty: Type) -> Option<Rewrite> {
        let table = &self.table;
        let from = table.type_of(a);
        if cast == Cast::Truncate
            && let Some(field) = self.field(a, 0, ty, FIELD_DEPTH)
        {
            return Some(Is(field));
        }
        if cast == Cast::Extend(Signed) && table.range(a, Signed).low >= 0 {
            return Some(Becomes(Op::Cast(Cast::Extend(Unsigned), a)));
        }
        let &Op::Cast(inner, x) = table.definition(a)? else {
            return None;
        };
        let first = table.type_of(x);
        let survives =
            |sign| is_bounded(first) && table.range(x, sign).is_within(Interval::full(from, sign));
        Some(match (cast, inner) {
            (Cast::Bits, Cast::Bits) | (Cast::Truncate, Cast::Extend(_)) if first == ty => Is(x),
            (Cast::Truncate, Cast::Extend(_)) if first.bits() < ty.bits() => {
                Becomes(Op::Cast(inner, x))
            }
            (Cast::Truncate, Cast::Extend(_) | Cast::Truncate) => Becomes(Op::Cast(cast, x)),
            (Cast::Extend(outer), Cast::Extend(sign)) if outer == sign || sign == Unsigned => {
                Becomes(Op::Cast(inner, x))
            }
            (Cast::Extend(sign), Cast::Truncate) if first == ty && survives(sign) => Is(x),
            _ => return None,
        })
    }

    /// The existing operand of type `ty` that fills `whole` from bit `at`.
    fn field(&self, whole: Operand, at: u32, ty: Type, depth: u32) -> Option<Operand> {
        let wide = self.table.type_of(whole);
        if at + ty.bits() > wide.bits() {
            return None;
        }
        match whole {
            _ if wide == ty => return Some(whole),
            Const(_, bits) => return Some(Operand::constant(ty, bits >> at)),
            _ => {}
        }
        let depth = depth.checked_sub(1)?;
        match *self.table.definition(whole)? {
            Op::Cast(Cast::Extend(_) | Cast::Truncate, x) => self.field(x, at, ty, depth),
            Op::Binary(BinaryOp::Shl, x, Const(_, by)) if by <= at.into() => {
                self.field(x, at - by as u32, ty, depth)
            }
            Op::Binary(BinaryOp::Shr(_), x, Const(_, by)) if by < wide.bits().into() => {
                self.field(x, at + by as u32, ty, depth)
            }
            Op::Binary(BinaryOp::Or, x, y) => {
                let mask = ty.truncate(u128::MAX) << at;
                let other = [(x, y), (y, x)]
                    .into_iter()
                    .find(|&(zero, _)| self.possible_ones(zero, depth) & mask == 0)?
                    .1;
                self.field(other, at, ty, depth)
            }
            _ => None,
        }
    }

    /// The bits that may be set in an integer that was packed by zero extensions, shifts and `or`.
    fn possible_ones(&self, operand: Operand, depth: u32) -> u128 {
        let ty = self.table.type_of(operand);
        let of = |operand| self.possible_ones(operand, depth - 1);
        ty.truncate(match self.table.definition(operand).filter(|_| depth > 0) {
            _ if let Const(_, bits) = operand => bits,
            Some(&Op::Cast(Cast::Extend(Unsigned), x)) => of(x),
            Some(&Op::Binary(BinaryOp::Shl, x, Const(_, by))) if by < ty.bits().into() => {
                of(x) << by
            }
            Some(&Op::Binary(BinaryOp::Or, x, y)) => of(x) | of(y),
            _ => u128::MAX,
        })
    }
}
