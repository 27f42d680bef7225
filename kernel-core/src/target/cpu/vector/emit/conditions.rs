//! Tests on lines, answered for the whole gang with scalar instructions.

use super::values::{Lanes, Line};
use super::{Gang, low_lanes};
use crate::ir::*;
use crate::target::llvm::{Odds, Val};

impl<'c> Gang<'_, 'c> {
    /// The lanes in which a `Bool` is true. Those that are not running may be among them.
    pub(super) fn bits(&self, condition: Operand) -> Val<'c> {
        let b = self.b;
        let op = match self.lanes(condition) {
            Lanes::Linear(line) => return b.resize(line.base, Sign::Signed, self.mask.get_type()),
            Lanes::Mask(bits) => return bits,
            Lanes::Vector { .. } | Lanes::Either { .. } => {
                return self.gather_bits(self.vector(condition));
            }
            Lanes::Deferred { op, .. } => op,
        };
        let slowly = || self.gather_bits(self.compute_vector(op, Type::Bool));
        match *op {
            Op::Binary(op @ (BinaryOp::And | BinaryOp::Or | BinaryOp::Xor), x, y) => {
                self.arithmetic.binary(op, self.bits(x), self.bits(y))
            }
            Op::Select(test, yes, no) => {
                let test = self.bits(test);
                b.or(
                    b.and(test, self.bits(yes)),
                    b.and(b.not(test), self.bits(no)),
                )
            }
            Op::Compare(comparison, x, y) => match self.line(x).zip(self.line(y)) {
                Some((x, y)) if matches!((x.stride, y.stride), (0 | 1, 0) | (0, 1)) => {
                    let holds = self.both(x.holds, y.holds);
                    b.choose(
                        holds,
                        Odds::Likely,
                        || self.compare_lines(comparison, x, y),
                        slowly,
                    )
                }
                _ => slowly(),
            },
            Op::Overflows(..) => {
                let none = || self.mask.get_type().const_zero();
                b.choose(self.surely(condition, false), Odds::Likely, none, slowly)
            }
            _ => slowly(),
        }
    }

    /// Compares lines of which at most one counts up, by one.
    fn compare_lines(&self, comparison: Comparison, x: Line<'c>, y: Line<'c>) -> Val<'c> {
        let (b, width) = (self.b, self.plan.width);
        if x.stride == y.stride {
            let truth = self.arithmetic.compare(comparison, x.base, y.base);
            return b.resize(truth, Sign::Signed, self.mask.get_type());
        }
        let (counter, limit) = if x.stride == 1 { (x, y) } else { (y, x) };
        let [counter, limit] = [counter.base, limit.base].map(|base| match comparison {
            Comparison::Less(Sign::Signed) | Comparison::LessEqual(Sign::Signed) => {
                b.xor(base, b.int_like(base, 1 << (b.width(base) - 1)))
            }
            _ if base.is_pointer_value() => b.reinterpret(base, b.ty(Type::I64)),
            _ => base,
        });
        let lanes_to = |end| low_lanes(b, end, width);
        let from = |start| {
            let start = b.umin(b.uresize(start, b.int_ty(64)), b.i64(width.into()));
            move |bits| b.uresize(b.shl(b.uresize(bits, b.int_ty(64)), start), b.int_ty(width))
        };
        let equal = || from(b.sub(limit, counter))(b.int_like(self.mask, 1));
        let less = || {
            let before_wrapping = lanes_to(b.apply("llvm.usub.sat", &[limit, counter]));
            let after = b.shl(
                from(b.not(counter))(lanes_to(limit)),
                b.int_like(self.mask, 1),
            );
            let wraps = b.ult(b.not(counter), b.int_like(counter, width.into()));
            b.or(
                before_wrapping,
                b.select(wraps, after, b.int_like(after, 0)),
            )
        };
        match (comparison, x.stride) {
            (Comparison::Equal, _) => equal(),
            (Comparison::NotEqual, _) => b.not(equal()),
            (Comparison::Less(_), 1) => less(),
            (Comparison::Less(_), _) => b.not(b.or(less(), equal())),
            (_, 1) => b.or(less(), equal()),
            _ => b.not(less()),
        }
    }

    /// A cheap scalar test that passes only if a `Bool` is `truth` in every running lane.
    pub(super) fn surely(&self, condition: Operand, truth: bool) -> Val<'c> {
        let b = self.b;
        let op = match self.lanes(condition) {
            Lanes::Linear(line) => return b.eq(line.base, b.bool(truth)),
            Lanes::Mask(_) | Lanes::Vector { .. } | Lanes::Either { .. } => return b.bool(false),
            Lanes::Deferred { op, .. } => op,
        };
        let on_lines = |x, y, test: &dyn Fn(Line<'c>, Line<'c>) -> Val<'c>| match self
            .line(x)
            .zip(self.line(y))
        {
            Some((x, y)) => self.both(self.both(x.holds, y.holds), test(x, y)),
            None => b.bool(false),
        };
        match *op {
            Op::Binary(op @ (BinaryOp::And | BinaryOp::Or), x, y) => {
                let (x, y) = (self.surely(x, truth), self.surely(y, truth));
                if (op == BinaryOp::And) == truth {
                    self.both(x, y)
                } else {
                    b.or(x, y)
                }
            }
            Op::Binary(BinaryOp::Xor, x, Operand::Const(_, flip)) => {
                self.surely(x, truth != (flip == 1))
            }
            Op::Select(test, yes, no) => {
                let side =
                    |side, value| self.both(self.surely(test, side), self.surely(value, truth));
                b.or(side(true, yes), side(false, no))
            }
            Op::Compare(comparison, x, y) => on_lines(x, y, &|x, y| match (comparison, truth) {
                (Comparison::Less(_) | Comparison::LessEqual(_), true) => {
                    self.is_ordered(comparison, x, y)
                }
                (Comparison::Less(sign), false) => {
                    self.is_ordered(Comparison::LessEqual(sign), y, x)
                }
                (Comparison::LessEqual(sign), false) => {
                    self.is_ordered(Comparison::Less(sign), y, x)
                }
                (Comparison::Equal, false) | (Comparison::NotEqual, true) => {
                    let less = Comparison::Less(Sign::Unsigned);
                    b.or(self.is_ordered(less, x, y), self.is_ordered(less, y, x))
                }
                (Comparison::Equal | Comparison::NotEqual, _) if x.stride == y.stride => {
                    b.eq(x.base, y.base)
                }
                _ => b.bool(false),
            }),
            // Between its ends, a sum of lines or a multiple of one takes only values between.
            Op::Overflows(op, sign, x, y) if !truth => on_lines(x, y, &|x, y| {
                if op == OverflowOp::Mul && x.stride != 0 && y.stride != 0 {
                    return b.bool(false);
                }
                let first = self.arithmetic.overflows(op, sign, x.base, y.base);
                let last =
                    self.arithmetic
                        .overflows(op, sign, self.last_point(x), self.last_point(y));
                let straight = self.both(self.does_not_wrap(x, sign), self.does_not_wrap(y, sign));
                self.both(straight, b.not(b.or(first, last)))
            }),
            _ => b.bool(false),
        }
    }

    /// Whether every point of `low` is below, or not above, that of `high`.
    pub(super) fn is_ordered(
        &self,
        comparison: Comparison,
        low: Line<'c>,
        high: Line<'c>,
    ) -> Val<'c> {
        let (Comparison::Less(sign) | Comparison::LessEqual(sign)) = comparison else {
            unreachable!("{comparison:?} is no order")
        };
        // The usual bounds check takes one comparison, with a limit that seldom changes.
        if let (Sign::Unsigned, 1.., 0, Some(span)) =
            (sign, low.stride, high.stride, self.span(low))
            && low.base.is_int_value()
        {
            let room = span - u64::from(comparison == Comparison::LessEqual(sign));
            let limit = self.b.apply(
                "llvm.usub.sat",
                &[high.base, self.b.int_like(high.base, room.into())],
            );
            return self.b.ult(low.base, limit);
        }
        let (x, y) = match low.stride > high.stride {
            true => (self.last_point(low), self.last_point(high)),
            false => (low.base, high.base),
        };
        let straight = self.both(
            self.does_not_wrap(low, sign),
            self.does_not_wrap(high, sign),
        );
        self.both(straight, self.arithmetic.compare(comparison, x, y))
    }

    pub(super) fn does_not_wrap(&self, line: Line<'c>, sign: Sign) -> Val<'c> {
        if line.stride == 0 || self.span(line).is_none() {
            return self.b.bool(line.stride == 0);
        }
        let (first, last) = (line.base, self.last_point(line));
        let (low, high) = if line.stride > 0 {
            (first, last)
        } else {
            (last, first)
        };
        self.arithmetic.compare(Comparison::Less(sign), low, high)
    }
}
