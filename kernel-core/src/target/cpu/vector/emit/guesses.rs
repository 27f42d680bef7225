//! Lines that a value lies on in most gangs, such as a clamped or wrapped index away from the
//! edges. A scalar test says whether this gang is one of them.

use super::Gang;
use super::values::Line;
use crate::ir::*;
use crate::target::cpu::vector::plan::carried_stride;
use crate::target::llvm::Val;
use crate::target::lower::operands;

impl<'c> Gang<'_, 'c> {
    pub(super) fn guess(&self, op: &Op, ty: Type) -> Option<Line<'c>> {
        let b = self.b;
        if let Op::Select(condition, yes, no) = *op
            && self.uniform(condition).is_none()
        {
            return self.guess_choice(condition, self.line(yes)?, self.line(no)?);
        }
        if let Op::Cast(Cast::Extend(_), truth) = *op
            && self.type_of(truth) == Type::Bool
        {
            let [yes, no] = [true, false].map(|side| self.surely(truth, side));
            let line = Line {
                base: self.compute(op, &[yes], ty),
                stride: 0,
                holds: b.or(yes, no),
            };
            return (b.known(line.holds) != Some(0)).then_some(line);
        }
        let lines = operands(op).into_iter().map(|arg| self.line(arg));
        let lines: Vec<_> = lines.collect::<Option<_>>()?;
        let strides: Vec<_> = lines.iter().map(|line| line.stride).collect();
        let bases: Vec<_> = lines.iter().map(|line| line.base).collect();
        let carried = carried_stride(op, &strides, ty, self.plan.width, &self.plan.origins);
        let line = match (op, carried) {
            _ if ty.is_float() || matches!(ty, Type::Bool | Type::I128) => return None,
            (&Op::Binary(op @ (BinaryOp::Div(_) | BinaryOp::Rem(_)), ..), _) => {
                self.guess_division(op, lines[0], lines[1])?
            }
            (_, Some(stride)) => self.exact(self.compute(op, &bases, ty), stride),
            (&Op::Cast(Cast::Extend(sign), _), _) => Line {
                base: self.compute(op, &bases, ty),
                stride: strides[0],
                holds: self.does_not_wrap(lines[0], sign),
            },
            (&Op::Binary(op, _, right), _) => self.guess_binary(op, lines[0], lines[1], right)?,
            _ => return None,
        };
        let holds = lines
            .iter()
            .fold(line.holds, |all, line| self.both(all, line.holds));
        (b.known(holds) != Some(0)).then_some(Line { holds, ..line })
    }

    fn guess_binary(
        &self,
        op: BinaryOp,
        x: Line<'c>,
        y: Line<'c>,
        right: Operand,
    ) -> Option<Line<'c>> {
        let by_power = |op, divisor| {
            self.guess_division(op, x, self.exact(self.b.int_like(x.base, divisor), 0))
        };
        match (op, right) {
            (BinaryOp::Min(sign) | BinaryOp::Max(sign), _) => {
                let (line, limit) = if x.stride == 0 { (y, x) } else { (x, y) };
                let (low, high) = if op == BinaryOp::Min(sign) {
                    (line, limit)
                } else {
                    (limit, line)
                };
                let holds = self.is_ordered(Comparison::LessEqual(sign), low, high);
                Some(Line { holds, ..line })
            }
            (BinaryOp::Shr(sign), Operand::Const(ty, by)) if by + 1 < ty.bits().into() => {
                by_power(BinaryOp::Div(sign), 1 << by)
            }
            (BinaryOp::And, Operand::Const(_, mask)) if (mask + 1).is_power_of_two() => {
                by_power(BinaryOp::Rem(Sign::Unsigned), mask + 1)
            }
            _ => None,
        }
    }

    /// The guess is that no multiple of the divisor falls within the gang.
    fn guess_division(&self, op: BinaryOp, x: Line<'c>, divisor: Line<'c>) -> Option<Line<'c>> {
        let (b, span) = (self.b, self.span(x)?);
        let is_dense = b
            .known(divisor.base)
            .is_some_and(|divisor| divisor < 2 * span);
        if divisor.stride != 0 || x.stride < 0 || is_dense {
            return None;
        }
        let (BinaryOp::Div(sign) | BinaryOp::Rem(sign)) = op else {
            return None;
        };
        let less = |x, y| self.arithmetic.compare(Comparison::Less(sign), x, y);
        let number = |number: u64| b.int_like(x.base, number.into());
        // Lane 0 may not be running, so nothing is known of the bases.
        let is_large = less(number(span), divisor.base);
        let divisor = b.select(is_large, divisor.base, number(1));
        let remainder = b.urem(x.base, divisor);
        let fits = b.ult(remainder, b.sub(divisor, number(span)));
        let is_plain = b.and(b.not(less(x.base, number(0))), self.does_not_wrap(x, sign));
        let holds = b.and(b.and(is_large, fits), is_plain);
        Some(match op {
            BinaryOp::Div(_) => Line {
                base: b.udiv(x.base, divisor),
                stride: 0,
                holds,
            },
            _ => Line {
                base: remainder,
                stride: x.stride,
                holds,
            },
        })
    }

    /// The guess is that all lanes choose alike, and choose a line over a constant.
    fn guess_choice(&self, condition: Operand, yes: Line<'c>, no: Line<'c>) -> Option<Line<'c>> {
        let b = self.b;
        let chosen = |line: Line<'c>, truth| Line {
            holds: self.both(self.surely(condition, truth), line.holds),
            ..line
        };
        let line = match (chosen(yes, true), chosen(no, false)) {
            _ if !yes.base.is_int_value() && !yes.base.is_pointer_value() => return None,
            (yes, no) if yes.stride == no.stride => Line {
                base: b.select(yes.holds, yes.base, no.base),
                stride: yes.stride,
                holds: b.or(yes.holds, no.holds),
            },
            (yes, no) => {
                if yes.stride == 0 {
                    no
                } else {
                    yes
                }
            }
        };
        (b.known(line.holds) != Some(0)).then_some(line)
    }

    /// The distance from a line's first point to its last, unless that is too far to reason about.
    pub(super) fn span(&self, line: Line<'c>) -> Option<u64> {
        let bits = if line.base.is_int_value() {
            self.b.width(line.base).min(64)
        } else {
            64
        };
        let span = line
            .stride
            .unsigned_abs()
            .checked_mul((self.plan.width - 1).into())?;
        (span < 1 << (bits - 1)).then_some(span)
    }

    /// `and`, which folds when either side is constant.
    pub(super) fn both(&self, first: Val<'c>, second: Val<'c>) -> Val<'c> {
        match (self.b.known(first), self.b.known(second)) {
            (Some(0), _) | (_, Some(1)) => first,
            (_, Some(0)) | (Some(1), _) => second,
            _ => self.b.and(first, second),
        }
    }
}
