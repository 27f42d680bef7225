//! Speculates that a varying value is affine, and builds the scalar test that says whether it is in
//! this gang.
//!
//! `plan/likely_strides` predicts the same strides. For `%i` with the base `i` and a stride of one,
//! in a gang of 16 lanes:
//!
//! | operation | base | stride | holds if |
//! | --- | --- | --- | --- |
//! | `min.u %i, %last` | `i` | 1 | `i + 15 <= last` |
//! | `rem.u %i, %n` | `i % n` | 1 | `i % n + 15 < n` |
//! | `div.u %i, %n` | `i / n` | 0 | `i % n + 15 < n` |
//! | `extend.u %i` | `i`, extended | 1 | `i + 15` does not wrap |
//!
//! A result's test includes those of its operands. A load from such an address branches on the
//! test, between one vector load and a scalarised one. A speculative copy bails out instead.

use super::Emitter;
use super::values::Affine;
use crate::ir::*;
use crate::target::cpu::vector::plan::result_stride;
use crate::target::llvm::Val;
use crate::target::lower::operands;

impl<'c> Emitter<'_, 'c> {
    /// The affine form of a pure operation's result, unless it has none or its test could never
    /// pass.
    pub(super) fn speculate_affine(&self, op: &Op, ty: Type) -> Option<Affine<'c>> {
        let b = self.b;
        if let Op::Select(condition, yes, no) = *op
            && self.uniform(condition).is_none()
        {
            return self.speculate_select(condition, self.affine(yes)?, self.affine(no)?);
        }
        if let Op::Cast(Cast::Extend(_), truth) = *op
            && self.type_of(truth) == Type::Bool
        {
            let [yes, no] = [true, false].map(|side| self.all_lanes_are(truth, side));
            let affine = Affine {
                base: self.compute(op, &[yes], ty),
                stride: 0,
                holds: b.or(yes, no),
            };
            return (b.known(affine.holds) != Some(0)).then_some(affine);
        }
        let args = operands(op).into_iter().map(|arg| self.affine(arg));
        let args: Vec<_> = args.collect::<Option<_>>()?;
        let strides: Vec<_> = args.iter().map(|affine| affine.stride).collect();
        let bases: Vec<_> = args.iter().map(|affine| affine.base).collect();
        let exact_stride = result_stride(op, &strides, ty, self.plan.width, &self.plan.storage);
        let affine = match (op, exact_stride) {
            _ if ty.is_float() || matches!(ty, Type::Bool | Type::I128) => return None,
            (&Op::Binary(op @ (BinaryOp::Div(_) | BinaryOp::Rem(_)), ..), _) => {
                self.speculate_division(op, args[0], args[1])?
            }
            (_, Some(stride)) => self.proved(self.compute(op, &bases, ty), stride),
            (&Op::Cast(Cast::Extend(sign), _), _) => Affine {
                base: self.compute(op, &bases, ty),
                stride: strides[0],
                holds: self.does_not_wrap(args[0], sign),
            },
            (&Op::Binary(op, _, right), _) => self.speculate_binary(op, args[0], args[1], right)?,
            _ => return None,
        };
        // So far, `holds` has assumed that the operands are affine.
        let holds = args
            .iter()
            .fold(affine.holds, |all, affine| self.both(all, affine.holds));
        (b.known(holds) != Some(0)).then_some(Affine { holds, ..affine })
    }

    fn speculate_binary(
        &self,
        op: BinaryOp,
        x: Affine<'c>,
        y: Affine<'c>,
        right: Operand,
    ) -> Option<Affine<'c>> {
        let by_power = |op, divisor| {
            self.speculate_division(op, x, self.proved(self.b.int_like(x.base, divisor), 0))
        };
        match (op, right) {
            (BinaryOp::Min(sign) | BinaryOp::Max(sign), _) => {
                let (affine, limit) = if x.stride == 0 { (y, x) } else { (x, y) };
                let (low, high) = match op {
                    BinaryOp::Min(_) => (affine, limit),
                    _ => (limit, affine),
                };
                let holds = self.is_ordered(Comparison::LessEqual(sign), low, high);
                Some(Affine { holds, ..affine })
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

    /// Speculates that no multiple of the divisor lies within the gang.
    fn speculate_division(
        &self,
        op: BinaryOp,
        x: Affine<'c>,
        divisor: Affine<'c>,
    ) -> Option<Affine<'c>> {
        let (b, span) = (self.b, self.span(x)?);
        let is_too_small = b
            .known(divisor.base)
            .is_some_and(|divisor| divisor < 2 * span);
        if divisor.stride != 0 || x.stride < 0 || is_too_small {
            return None;
        }
        let (BinaryOp::Div(sign) | BinaryOp::Rem(sign)) = op else {
            return None;
        };
        let less = |x, y| self.arithmetic.compare(Comparison::Less(sign), x, y);
        let number = |number: u64| b.int_like(x.base, number.into());
        // Lane 0 may be inactive, so the bases may be any values, and the divisor may even be zero.
        let is_large = less(number(span), divisor.base);
        let divisor = b.select(is_large, divisor.base, number(1));
        let remainder = b.urem(x.base, divisor);
        let fits = b.ult(remainder, b.sub(divisor, number(span)));
        let is_like_unsigned = b.and(b.not(less(x.base, number(0))), self.does_not_wrap(x, sign));
        let holds = b.and(b.and(is_large, fits), is_like_unsigned);
        let affine = match op {
            BinaryOp::Div(_) => self.proved(b.udiv(x.base, divisor), 0),
            _ => self.proved(remainder, x.stride),
        };
        Some(Affine { holds, ..affine })
    }

    /// Speculates that all lanes of a `Select` choose the same side. If the strides differ, that is
    /// the side which is not uniform.
    fn speculate_select(
        &self,
        condition: Operand,
        yes: Affine<'c>,
        no: Affine<'c>,
    ) -> Option<Affine<'c>> {
        let b = self.b;
        let chosen = |affine: Affine<'c>, truth| Affine {
            holds: self.both(self.all_lanes_are(condition, truth), affine.holds),
            ..affine
        };
        let affine = match (chosen(yes, true), chosen(no, false)) {
            _ if !yes.base.is_int_value() && !yes.base.is_pointer_value() => return None,
            (yes, no) if yes.stride == no.stride => Affine {
                base: b.select(yes.holds, yes.base, no.base),
                stride: yes.stride,
                holds: b.or(yes.holds, no.holds),
            },
            (yes, no) if yes.stride == 0 => no,
            (yes, _) => yes,
        };
        (b.known(affine.holds) != Some(0)).then_some(affine)
    }

    /// The distance from the first lane to the last, unless it is too large for the tests on
    /// wrapping.
    pub(super) fn span(&self, affine: Affine<'c>) -> Option<u64> {
        let bits = match affine.base.is_int_value() {
            true => self.b.width(affine.base).min(64),
            false => 64,
        };
        let span = (affine.stride.unsigned_abs()).checked_mul((self.plan.width - 1).into())?;
        (span < 1 << (bits - 1)).then_some(span)
    }

    /// A logical and, which is folded if either side is a constant.
    pub(super) fn both(&self, first: Val<'c>, second: Val<'c>) -> Val<'c> {
        match (self.b.known(first), self.b.known(second)) {
            (Some(0), _) | (_, Some(1)) => first,
            (_, Some(0)) | (Some(1), _) => second,
            _ => self.b.and(first, second),
        }
    }
}
