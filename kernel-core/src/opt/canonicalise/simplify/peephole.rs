//! Peephole rewrites of integer arithmetic, comparisons, selects and offsets, like LLVM's
//! `InstCombine`. Floating-point arithmetic is left exactly as written.
//!
//! ```text
//! %b = sub %a, 1
//! %c = add %b, 3                  =>    %c = add %a, 2
//! %less = lt.u %c, %n                   %m = min.u %c, %n
//! %m = select %less, %c, %n
//! ```

use super::Simplifier;
use super::constraints::inverse;
use crate::analysis::{Interval, constant_offset, is_bounded};
use crate::eval::scalar;
use crate::ir::Operand::{Const, Undef};
use crate::ir::Sign::{Signed, Unsigned};
use crate::ir::*;
use crate::opt::edit::byte_offset;
use Rewrite::{Becomes, Is};

/// The outcome of a rewrite.
pub enum Rewrite {
    /// The result is an existing operand.
    Is(Operand),
    /// A simpler operation computes it, and may be rewritten in turn.
    Becomes(Op),
}

fn not(condition: Operand) -> Rewrite {
    Becomes(Op::Binary(BinaryOp::Xor, condition, Operand::bool(true)))
}

impl Simplifier<'_> {
    /// A simpler form of a pure operation whose result has type `ty`.
    pub(super) fn rewrite(&mut self, op: &Op, ty: Type) -> Option<Rewrite> {
        if let Some(rewrite) = fold_undef(op, ty) {
            return Some(rewrite);
        }
        match *op {
            Op::Binary(BinaryOp::And, a, Const(_, mask))
                if self.table.known_bits(a).are_zero(mask) =>
            {
                Some(Is(Const(ty, 0)))
            }
            Op::Binary(BinaryOp::Rem(_), a, Const(_, by))
                if by.is_power_of_two() && self.table.known_bits(a).are_zero(by - 1) =>
            {
                Some(Is(Const(ty, 0)))
            }
            Op::Binary(op, a, b) => self.binary(op, a, b, ty),
            Op::Overflows(op, sign, a, b) => self.overflows(op, sign, a, b),
            Op::Compare(comparison, a, b) => self.compare(comparison, a, b),
            Op::Cast(cast, a) => self.cast(cast, a, ty),
            Op::Select(condition, a, b) => self.select(condition, a, b, ty),
            Op::Offset {
                base, stride: 0, ..
            } => Some(Is(base)),
            Op::Offset {
                stride, in_bounds, ..
            } => self.offset(constant_offset(op)?, stride, in_bounds),
            _ => None,
        }
    }

    /// Whether the operands of a commutative operation should swap: constants go last, and values
    /// in order of rank.
    fn is_reversed(&self, a: Operand, b: Operand) -> bool {
        match (a, b) {
            (_, Const(..)) => false,
            (Const(..), _) => true,
            _ => self.table.rank(a) > self.table.rank(b),
        }
    }

    fn as_binary(&self, operand: Operand, wanted: BinaryOp) -> Option<(Operand, Operand)> {
        match *self.table.definition(operand)? {
            Op::Binary(op, a, b) if op == wanted => Some((a, b)),
            _ => None,
        }
    }

    fn binary(&mut self, op: BinaryOp, a: Operand, b: Operand, ty: Type) -> Option<Rewrite> {
        use BinaryOp::*;
        if matches!(op, Add | Mul | And | Or | Xor | Min(_) | Max(_)) && self.is_reversed(a, b) {
            return Some(Becomes(Op::Binary(op, b, a)));
        }
        if let Const(_, bits) = b
            && let Some(rewrite) = self.binary_with_constant(op, a, bits, ty)
        {
            return Some(rewrite);
        }
        let table = &self.table;
        let at_most = |sign, a, gap, b| is_bounded(ty) && table.proves(sign, a, gap, b);
        let is_non_negative = |operand| is_bounded(ty) && table.range(operand, Signed).low >= 0;
        Some(match op {
            Sub | Xor if a == b => Is(Const(ty, 0)),
            And | Or | Min(_) | Max(_) if a == b => Is(a),
            Add => Is(self.as_binary(b, Sub).filter(|&(_, y)| y == a)?.0),
            Sub => return self.difference(a, b, ty),
            Div(Signed) if is_non_negative(a) && is_non_negative(b) => {
                Becomes(Op::Binary(Div(Unsigned), a, b))
            }
            Rem(Signed) if is_non_negative(a) && is_non_negative(b) => {
                Becomes(Op::Binary(Rem(Unsigned), a, b))
            }
            Rem(Unsigned) if at_most(Unsigned, a, 1, b) => Is(a),
            Min(sign) if at_most(sign, a, 0, b) => Is(a),
            Min(sign) if at_most(sign, b, 0, a) => Is(b),
            Max(sign) if at_most(sign, a, 0, b) => Is(b),
            Max(sign) if at_most(sign, b, 0, a) => Is(a),
            _ => return None,
        })
    }

    fn binary_with_constant(
        &self,
        op: BinaryOp,
        a: Operand,
        bits: u128,
        ty: Type,
    ) -> Option<Rewrite> {
        use BinaryOp::*;
        let ones = ty.truncate(u128::MAX);
        Some(match (op, bits) {
            (Add | Sub | Or | Xor | Shl | Shr(_), 0) | (Mul | Div(_), 1) => Is(a),
            (Mul | And, 0) | (Rem(_), 1) => Is(Const(ty, 0)),
            (And, _) if bits == ones => Is(a),
            (Or, _) if bits == ones => Is(Const(ty, ones)),
            (Sub, _) => Becomes(Op::Binary(
                Add,
                a,
                Operand::constant(ty, bits.wrapping_neg()),
            )),
            (And, _)
                if is_bounded(ty)
                    && (bits + 1).is_power_of_two()
                    && self.table.range(a, Unsigned).high <= bits as i128 =>
            {
                Is(a)
            }
            _ => match (op, self.table.definition(a)?) {
                (Xor, &Op::Compare(comparison, x, y)) => Becomes(inverse(comparison, x, y)?),
                (Add | Mul | And | Or | Xor, &Op::Binary(inner, x, Const(_, first)))
                    if inner == op =>
                {
                    Becomes(Op::Binary(
                        op,
                        x,
                        Const(ty, scalar::binary(op, ty, first, bits)?),
                    ))
                }
                (Div(sign), &Op::Binary(Mul, x, factor))
                    if factor == Const(ty, bits)
                        && bits != 0
                        && self.fits(OverflowOp::Mul, sign, x, factor) =>
                {
                    Is(x)
                }
                _ => return None,
            },
        })
    }

    fn difference(&mut self, a: Operand, b: Operand, ty: Type) -> Option<Rewrite> {
        let sum = |operand| self.as_binary(operand, BinaryOp::Add);
        let address = |operand| match *self.table.definition(operand)? {
            Op::Cast(Cast::Bits, pointer) if self.table.type_of(pointer) == Type::Ptr => {
                Some(pointer)
            }
            _ => None,
        };
        match (sum(a), sum(b)) {
            (Some((x, y)), _) if x == b => return Some(Is(y)),
            (Some((x, y)), _) if y == b => return Some(Is(x)),
            (Some((x, y)), Some((z, w))) if x == z => {
                return Some(Becomes(Op::Binary(BinaryOp::Sub, y, w)));
            }
            _ => {}
        }
        if let Some((x, y)) = self.as_binary(b, BinaryOp::Sub)
            && x == a
        {
            return Some(Is(y));
        }
        let (end, start) = (address(a)?, address(b)?);
        let [(x, far), (y, near)] = [end, start].map(|at| self.table.split_address(at));
        if x == y {
            return Some(Is(Const(ty, far.wrapping_sub(near).into())));
        }
        let &Op::Offset {
            base,
            index,
            stride,
            ..
        } = self.table.definition(end)?
        else {
            return None;
        };
        (base == start).then(|| Becomes(Op::Binary(BinaryOp::Mul, index, Operand::usize(stride))))
    }

    /// Whether the value ranges show that `a op b` cannot overflow.
    fn fits(&self, op: OverflowOp, sign: Sign, a: Operand, b: Operand) -> bool {
        let ty = self.table.type_of(a);
        is_bounded(ty)
            && self
                .table
                .exact_interval(op, sign, a, b)
                .is_some_and(|exact| exact.is_within(Interval::full(ty, sign)))
    }

    fn overflows(&self, op: OverflowOp, sign: Sign, a: Operand, b: Operand) -> Option<Rewrite> {
        Some(match (op, sign) {
            (OverflowOp::Sub, Unsigned) => Becomes(Op::Compare(Comparison::Less(Unsigned), a, b)),
            (OverflowOp::Add | OverflowOp::Mul, _) if self.is_reversed(a, b) => {
                Becomes(Op::Overflows(op, sign, b, a))
            }
            _ if matches!(b, Const(_, 0)) || self.fits(op, sign, a, b) => Is(Operand::bool(false)),
            _ => return None,
        })
    }

    fn compare(&self, comparison: Comparison, a: Operand, b: Operand) -> Option<Rewrite> {
        let equality = matches!(comparison, Comparison::Equal | Comparison::NotEqual);
        if equality && self.is_reversed(a, b) {
            return Some(Becomes(Op::Compare(comparison, b, a)));
        }
        if let Some(truth) = self.table.decide(comparison, a, b) {
            return Some(Is(Operand::bool(truth)));
        }
        let ty = self.table.type_of(a);
        if let (Some(&Op::Select(condition, x, y)), Const(..)) = (self.table.definition(a), b)
            && let [Some(x), Some(y)] = [x, y].map(|arm| self.table.decide(comparison, arm, b))
        {
            return Some(Becomes(Op::Select(
                condition,
                Operand::bool(x),
                Operand::bool(y),
            )));
        }
        if ty == Type::Ptr && equality {
            let ((x, near), (y, far)) = (self.table.split_address(a), self.table.split_address(b));
            let truth = scalar::compare(comparison, ty, near.into(), far.into());
            return (x == y).then_some(Is(Operand::bool(truth)));
        }
        Some(match (self.table.definition(a), b) {
            (_, Const(Type::Bool, bits)) if equality => {
                if (bits != 0) == (comparison == Comparison::Equal) {
                    Is(a)
                } else {
                    not(a)
                }
            }
            (Some(&Op::Cast(cast @ Cast::Extend(_), x)), _) if equality => {
                let narrow = self.table.type_of(x);
                let y = match (b, self.table.definition(b)) {
                    (Const(_, bits), _)
                        if scalar::cast(cast, narrow, ty, narrow.truncate(bits)) == bits =>
                    {
                        Operand::constant(narrow, bits)
                    }
                    (_, Some(&Op::Cast(other, y)))
                        if other == cast && self.table.type_of(y) == narrow =>
                    {
                        y
                    }
                    _ => return None,
                };
                Becomes(Op::Compare(comparison, x, y))
            }
            _ => return None,
        })
    }

    fn select(&self, condition: Operand, a: Operand, b: Operand, ty: Type) -> Option<Rewrite> {
        Some(match (condition, a, b) {
            (Const(_, truth), ..) => Is(if truth != 0 { a } else { b }),
            _ if a == b => Is(a),
            (_, Const(Type::Bool, 1), _) => Becomes(Op::Binary(BinaryOp::Or, condition, b)),
            (_, _, Const(Type::Bool, 0)) => Becomes(Op::Binary(BinaryOp::And, condition, a)),
            (_, Const(Type::Bool, 0), Const(Type::Bool, 1)) => not(condition),
            (_, Const(_, 1), Const(_, 0)) if ty.is_integer() => {
                Becomes(Op::Cast(Cast::Extend(Unsigned), condition))
            }
            _ => match *self.table.definition(condition)? {
                Op::Binary(BinaryOp::Xor, inner, Const(_, 1)) => Becomes(Op::Select(inner, b, a)),
                Op::Compare(Comparison::Less(sign) | Comparison::LessEqual(sign), x, y)
                    if ty.is_integer() =>
                {
                    match (a, b) {
                        _ if (a, b) == (x, y) => Becomes(Op::Binary(BinaryOp::Min(sign), x, y)),
                        _ if (a, b) == (y, x) => Becomes(Op::Binary(BinaryOp::Max(sign), x, y)),
                        _ => return None,
                    }
                }
                _ => return None,
            },
        })
    }

    /// A canonical constant offset counts bytes, from a base that is not itself a constant offset.
    fn offset(
        &self,
        (base, bytes): (Operand, u64),
        stride: u64,
        in_bounds: bool,
    ) -> Option<Rewrite> {
        let inner = self.table.definition(base);
        Some(match inner.and_then(constant_offset) {
            _ if bytes == 0 => Is(base),
            Some((root, first)) => {
                let is_inner_in_bounds =
                    matches!(inner, Some(&Op::Offset { in_bounds, .. }) if in_bounds);
                let bytes = first.wrapping_add(bytes);
                Becomes(byte_offset(root, bytes, in_bounds && is_inner_in_bounds))
            }
            None if stride != 1 => Becomes(byte_offset(base, bytes, in_bounds)),
            None => return None,
        })
    }
}

/// An undefined operand stays undefined through a copy of its bits, and is zero to anything else.
fn fold_undef(op: &Op, ty: Type) -> Option<Rewrite> {
    match *op {
        Op::Cast(Cast::Bits | Cast::Truncate, Undef(_)) => return Some(Is(Undef(ty))),
        Op::Select(_, other, Undef(_)) | Op::Select(_, Undef(_), other) => return Some(Is(other)),
        _ => {}
    }
    let mut any = false;
    op.for_each_operand(|operand| any |= matches!(operand, Undef(_)));
    any.then(|| {
        let mut op = op.clone();
        op.for_each_operand_mut(|operand| {
            if let Undef(ty) = *operand {
                *operand = Const(ty, 0);
            }
        });
        Becomes(op)
    })
}
