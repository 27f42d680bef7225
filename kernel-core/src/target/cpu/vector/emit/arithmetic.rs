//! Pure operations whose result is varying.
//!
//! Most become the same operation on vectors. This file chooses which to compute lazily, and
//! handles those that vector instruction sets lack, such as integer division and 128-bit
//! arithmetic.
use super::Emitter;
use super::values::{Affine, Repr};
use crate::ir::*;
use crate::target::llvm::{Likelihood, Opcode, Val};
use crate::target::lower::operands;

/// The most operations that each use of a lazy value may repeat.
const MAX_LAZY_SIZE: u32 = 16;
/// The same limit for 128-bit integers, which are scalarised.
const MAX_WIDE_SIZE: u32 = 100;

impl<'a, 'c> Emitter<'a, 'c> {
    /// Represents the result of a pure operation that the plan calls varying. In a speculative copy
    /// it may still turn out to be affine.
    pub(super) fn varying(&mut self, op: &'a Op, result: Value) -> Repr<'a, 'c> {
        let (ty, uniform) = (self.type_of(result.into()), |arg| self.uniform(arg));
        // Floats stay in vectors, so that the speculative copy and the fallback fuse the same
        // products and give the same bits.
        if !ty.is_float()
            && let Some(args) = Option::<Vec<_>>::from_iter(operands(op).into_iter().map(uniform))
        {
            return Repr::Affine(self.proved(self.compute(op, &args, ty), 0));
        }
        let speculated = self.speculate_affine(op, ty).filter(|_| ty != Type::Bool);
        if let Some(affine) =
            speculated.and_then(|speculated| self.assume_affine(speculated, result))
        {
            return Repr::Affine(affine);
        }
        let mut size = 1;
        op.for_each_operand(|&arg| match self.repr(arg) {
            Repr::Lazy { size: more, .. } => size += more,
            Repr::Mask(_) => size += 1,
            Repr::Affine(_) | Repr::Vector { .. } | Repr::Speculated { .. } => {}
        });
        let is_better_lazy = match *op {
            // If an address is computed next to its gather, LLVM folds it into that instruction.
            Op::Offset { .. } => true,
            _ if ty == Type::I128 => true,
            // A bounds check can compare the narrow operand instead.
            Op::Cast(Cast::Extend(Sign::Unsigned), narrow)
                if self.type_of(narrow) != Type::Bool =>
            {
                true
            }
            // Scalarised code takes a word apart more cheaply than vector code followed by
            // extraction.
            Op::Cast(Cast::Truncate, word)
            | Op::Binary(BinaryOp::Shr(_), word, Operand::Const(..))
                if ty != Type::Bool && self.type_of(word) == Type::I32 =>
            {
                true
            }
            Op::Binary(..) | Op::Select(..) if ty == Type::Bool => size > 1,
            Op::Compare(_, x, y) | Op::Overflows(_, _, x, y) => {
                self.affine(x).and(self.affine(y)).is_some()
            }
            _ => speculated.is_some(),
        };
        let limit = match ty {
            Type::I128 => MAX_WIDE_SIZE,
            _ => MAX_LAZY_SIZE,
        };
        match is_better_lazy && size <= limit {
            true => Repr::Lazy {
                op,
                speculated,
                size,
            },
            false => Repr::Vector {
                vector: self.compute_vector(op, ty),
                speculated,
            },
        }
    }

    /// Emits a pure operation on vectors.
    pub(super) fn compute_vector(&self, op: &Op, ty: Type) -> Val<'c> {
        let (b, args) = (self.b, operands(op));
        let plainly = || {
            let vectors = Vec::from_iter(args.iter().map(|&arg| self.vector(arg)));
            self.compute(op, &vectors, ty)
        };
        let scalarised =
            || self.scalarise(&args, &[ty], |_, args| vec![self.compute(op, &args, ty)])[0];
        let is_wide = ty == Type::I128 || args.iter().any(|&arg| self.type_of(arg) == Type::I128);
        match *op {
            _ if is_wide => scalarised(),
            Op::Offset { base, index, .. } if let Some(base) = self.uniform(base) => {
                self.compute(op, &[base, self.vector(index)], ty)
            }
            Op::Select(test, yes, no) if let Some(test) = self.uniform(test) => {
                b.select(test, self.vector(yes), self.vector(no))
            }
            Op::Binary(op @ (BinaryOp::Div(sign) | BinaryOp::Rem(sign)), x, y) => {
                let slowly = || match y {
                    Operand::Const(_, divisor) if ty.sign_extend(divisor) > 0 => plainly(),
                    _ if ty == Type::I64 => scalarised(),
                    _ => self.divide(op, self.vector(x), self.vector(y)),
                };
                let Some(divisor) = self.uniform(y).filter(|_| sign == Sign::Unsigned) else {
                    return slowly();
                };
                let by_any = || match self.affine(x) {
                    Some(affine) if ty == Type::I64 => {
                        self.divide_affine(op, affine, divisor, slowly)
                    }
                    _ => slowly(),
                };
                let below = b.sub(divisor, b.int_like(divisor, 1));
                let by_power_of_two = || {
                    let (op, by) = match op {
                        BinaryOp::Rem(_) => (BinaryOp::And, below),
                        _ => (BinaryOp::Shr(sign), b.apply("llvm.ctpop", &[below])),
                    };
                    (self.arithmetic).binary(op, self.vector(x), b.splat(by, self.plan.width))
                };
                let is_power = b.is_zero(b.and(divisor, below));
                b.choose(is_power, Likelihood::Unknown, by_power_of_two, by_any)
            }
            Op::Overflows(OverflowOp::Mul, _, x, _) if self.type_of(x) == Type::I64 => scalarised(),
            // Vector instructions convert only 32-bit integers quickly.
            Op::Cast(Cast::IntToFloat(_), x)
                if self.type_of(x) == Type::I64
                    && let Some(affine) = self.affine(x) =>
            {
                let narrow = Affine {
                    base: b.uresize(affine.base, b.ty(Type::I32)),
                    ..affine
                };
                let convert = || b.cast(Opcode::SIToFP, self.expand(narrow), self.vector_ty(ty));
                let is_small = |point| b.ult(point, b.i64(1 << 31));
                let ends_fit = b.and(is_small(affine.base), is_small(self.at_last_lane(affine)));
                let fits = self.both(b.bool(self.span(narrow).is_some()), ends_fit);
                b.choose(
                    self.both(affine.holds, fits),
                    Likelihood::Likely,
                    convert,
                    scalarised,
                )
            }
            Op::Compare(Comparison::Less(Sign::Unsigned), x, y)
                if let Some(narrow) = self.narrowed(x)
                    && let Some(limit) = self.uniform(y) =>
            {
                let ty = self.type_of(narrow);
                let below = b.ult(
                    self.vector(narrow),
                    b.splat(b.uresize(limit, b.ty(ty)), self.plan.width),
                );
                let is_beyond = b.ult(b.int_like(limit, ty.truncate(u128::MAX)), limit);
                b.or(below, b.splat(is_beyond, self.plan.width))
            }
            _ => plainly(),
        }
    }

    /// The operand of a lazy zero extension.
    pub(super) fn narrowed(&self, operand: Operand) -> Option<Operand> {
        match self.repr(operand) {
            Repr::Lazy {
                op: &Op::Cast(Cast::Extend(Sign::Unsigned), narrow),
                ..
            } => Some(narrow),
            _ => None,
        }
    }

    /// Divides an affine value by a uniform one. If its span is at most the divisor, it crosses at
    /// most one multiple of that, so one scalar division is enough.
    fn divide_affine(
        &self,
        op: BinaryOp,
        affine: Affine<'c>,
        divisor: Val<'c>,
        otherwise: impl FnOnce() -> Val<'c>,
    ) -> Val<'c> {
        let (b, width) = (self.b, self.plan.width);
        let Some(span) = self.span(affine).filter(|_| affine.stride > 0) else {
            return otherwise();
        };
        let is_monotonic = self.both(affine.holds, self.does_not_wrap(affine, Sign::Unsigned));
        let divide = || {
            let unreduced = self.expand(self.proved(b.urem(affine.base, divisor), affine.stride));
            let divisors = b.splat(divisor, width);
            let has_passed = b.ule(divisors, unreduced);
            match op {
                BinaryOp::Rem(_) => b.select(has_passed, b.sub(unreduced, divisors), unreduced),
                _ => b.add(
                    b.splat(b.udiv(affine.base, divisor), width),
                    b.uresize(has_passed, unreduced.get_type()),
                ),
            }
        };
        let holds = self.both(is_monotonic, b.ule(b.i64(span), divisor));
        b.choose(holds, Likelihood::Likely, divide, otherwise)
    }

    /// Divides integers of at most 32 bits as `f64`s, which is exact and has vector instructions.
    fn divide(&self, op: BinaryOp, x: Val<'c>, y: Val<'c>) -> Val<'c> {
        let b = self.b;
        let (to_float, to_int) = match op {
            BinaryOp::Div(Sign::Signed) | BinaryOp::Rem(Sign::Signed) => {
                (Opcode::SIToFP, Opcode::FPToSI)
            }
            _ => (Opcode::UIToFP, Opcode::FPToUI),
        };
        let float = |vector| b.cast(to_float, vector, self.vector_ty(Type::F64));
        let ratio = b.binary(Opcode::FDiv, float(x), float(y));
        let quotient = b.freeze(b.cast(to_int, ratio, x.get_type()));
        match op {
            BinaryOp::Div(_) => quotient,
            _ => b.sub(x, b.mul(quotient, y)),
        }
    }
}
