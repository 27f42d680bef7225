//! Evaluates conditions on affine values with scalar instructions, for the whole gang at once.
//!
//! An affine value that does not wrap is monotonic, so its first and last lanes bound all the
//! others. A bounds check of `base + lane` in a gang of 16 lanes thus needs one comparison:
//!
//! ```text
//! %fits = lt.u %i, %len       is true in all lanes if    base < saturating_sub(len, 15)
//!                             has the mask               low_lanes(len - base), unless it wraps
//! ```
//!
//! [`Emitter::all_lanes_are`] gives a test of the first kind, which is sufficient but not
//! necessary. [`Emitter::mask_of`] gives the exact mask.

use super::values::{Affine, Repr};
use super::{Emitter, low_lanes};
use crate::ir::*;
use crate::target::llvm::{Likelihood, Val};

impl<'c> Emitter<'_, 'c> {
    /// The mask of the lanes in which a `Bool` is true. It may include inactive lanes.
    pub(super) fn mask_of(&self, condition: Operand) -> Val<'c> {
        let b = self.b;
        let op = match self.repr(condition) {
            Repr::Affine(affine) => {
                return b.resize(affine.base, Sign::Signed, self.mask.get_type());
            }
            Repr::Mask(bits) => return bits,
            Repr::Vector { .. } | Repr::Speculated { .. } => {
                return self.vector_to_mask(self.vector(condition));
            }
            Repr::Lazy { op, .. } => op,
        };
        let slowly = || self.vector_to_mask(self.compute_vector(op, Type::Bool));
        match *op {
            Op::Binary(op @ (BinaryOp::And | BinaryOp::Or | BinaryOp::Xor), x, y) => {
                self.arithmetic.binary(op, self.mask_of(x), self.mask_of(y))
            }
            Op::Select(test, yes, no) => {
                let test = self.mask_of(test);
                b.or(
                    b.and(test, self.mask_of(yes)),
                    b.and(b.not(test), self.mask_of(no)),
                )
            }
            Op::Compare(comparison, x, y) => match self.affine(x).zip(self.affine(y)) {
                Some((x, y)) if matches!((x.stride, y.stride), (0 | 1, 0) | (0, 1)) => {
                    let holds = self.both(x.holds, y.holds);
                    let quickly = || self.compare_affine(comparison, x, y);
                    b.choose(holds, Likelihood::Likely, quickly, slowly)
                }
                _ => slowly(),
            },
            Op::Overflows(..) => {
                let none = || self.mask.get_type().const_zero();
                b.choose(
                    self.all_lanes_are(condition, false),
                    Likelihood::Likely,
                    none,
                    slowly,
                )
            }
            _ => slowly(),
        }
    }

    /// The mask of a comparison in which one side is uniform, and the other has a stride of zero or
    /// one.
    fn compare_affine(&self, comparison: Comparison, x: Affine<'c>, y: Affine<'c>) -> Val<'c> {
        let (b, width) = (self.b, self.plan.width);
        if x.stride == y.stride {
            let truth = self.arithmetic.compare(comparison, x.base, y.base);
            return b.resize(truth, Sign::Signed, self.mask.get_type());
        }
        let (counter, limit) = if x.stride == 1 { (x, y) } else { (y, x) };
        // Flipping the sign bits turns a signed comparison into an unsigned one.
        let [counter, limit] = [counter.base, limit.base].map(|base| match comparison {
            Comparison::Less(Sign::Signed) | Comparison::LessEqual(Sign::Signed) => {
                b.xor(base, b.int_like(base, 1 << (b.width(base) - 1)))
            }
            _ if base.is_pointer_value() => b.reinterpret(base, b.ty(Type::I64)),
            _ => base,
        });
        let lanes_below = |end| low_lanes(b, end, width);
        // Moves a mask up by `start` lanes, which may exceed the width.
        let shift_by = |start| {
            let start = b.umin(b.uresize(start, b.int_ty(64)), b.i64(width.into()));
            move |bits| b.uresize(b.shl(b.uresize(bits, b.int_ty(64)), start), b.int_ty(width))
        };
        let equal = || shift_by(b.sub(limit, counter))(b.int_like(self.mask, 1));
        // The counter is below the limit in a prefix of the lanes, and again once it has wrapped.
        // `!counter` is the number of the last lane before it wraps.
        let less = || {
            let before_wrapping = lanes_below(b.apply("llvm.usub.sat", &[limit, counter]));
            let after = b.shl(
                shift_by(b.not(counter))(lanes_below(limit)),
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

    /// A scalar test that passes only if a `Bool` equals `truth` in every active lane. It is the
    /// constant false if there is no cheap one.
    pub(super) fn all_lanes_are(&self, condition: Operand, truth: bool) -> Val<'c> {
        let b = self.b;
        let op = match self.repr(condition) {
            Repr::Affine(affine) => return b.eq(affine.base, b.bool(truth)),
            Repr::Mask(_) | Repr::Vector { .. } | Repr::Speculated { .. } => return b.bool(false),
            Repr::Lazy { op, .. } => op,
        };
        let if_affine = |x, y, test: &dyn Fn(Affine<'c>, Affine<'c>) -> Val<'c>| {
            let apply = |(x, y): (Affine<'c>, Affine<'c>)| {
                self.both(self.both(x.holds, y.holds), test(x, y))
            };
            self.affine(x)
                .zip(self.affine(y))
                .map_or(b.bool(false), apply)
        };
        match *op {
            Op::Binary(op @ (BinaryOp::And | BinaryOp::Or), x, y) => {
                let (x, y) = (self.all_lanes_are(x, truth), self.all_lanes_are(y, truth));
                if (op == BinaryOp::And) == truth {
                    self.both(x, y)
                } else {
                    b.or(x, y)
                }
            }
            Op::Binary(BinaryOp::Xor, x, Operand::Const(_, flip)) => {
                self.all_lanes_are(x, truth != (flip == 1))
            }
            Op::Select(test, yes, no) => {
                let side = |side, value| {
                    self.both(
                        self.all_lanes_are(test, side),
                        self.all_lanes_are(value, truth),
                    )
                };
                b.or(side(true, yes), side(false, no))
            }
            Op::Compare(comparison, x, y) => if_affine(x, y, &|x, y| match (comparison, truth) {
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
            // The exact result is affine too, so if it fits in the first and last lanes, it fits in
            // all.
            Op::Overflows(op, sign, x, y) if !truth => if_affine(x, y, &|x, y| {
                if op == OverflowOp::Mul && x.stride != 0 && y.stride != 0 {
                    return b.bool(false);
                }
                let first = self.arithmetic.overflows(op, sign, x.base, y.base);
                let last =
                    self.arithmetic
                        .overflows(op, sign, self.at_last_lane(x), self.at_last_lane(y));
                let is_monotonic =
                    self.both(self.does_not_wrap(x, sign), self.does_not_wrap(y, sign));
                self.both(is_monotonic, b.not(b.or(first, last)))
            }),
            _ => b.bool(false),
        }
    }

    /// A scalar test that passes only if `comparison` holds between `low` and `high` in every lane.
    pub(super) fn is_ordered(
        &self,
        comparison: Comparison,
        low: Affine<'c>,
        high: Affine<'c>,
    ) -> Val<'c> {
        let (Comparison::Less(sign) | Comparison::LessEqual(sign)) = comparison else {
            unreachable!("{comparison:?} is no order")
        };
        // The usual bounds check takes one comparison, with a limit that is usually loop-invariant.
        // `low + span < high` becomes `low < high - span`, which also proves that `low` does not
        // wrap. For `<=`, the limit is one greater.
        if let (Sign::Unsigned, 1.., 0, Some(span)) =
            (sign, low.stride, high.stride, self.span(low))
            && low.base.is_int_value()
        {
            let margin = span - u64::from(comparison == Comparison::LessEqual(sign));
            let margin = self.b.int_like(high.base, margin.into());
            let limit = self.b.apply("llvm.usub.sat", &[high.base, margin]);
            return self.b.ult(low.base, limit);
        }
        let (x, y) = match low.stride > high.stride {
            true => (self.at_last_lane(low), self.at_last_lane(high)),
            false => (low.base, high.base),
        };
        let is_monotonic = self.both(
            self.does_not_wrap(low, sign),
            self.does_not_wrap(high, sign),
        );
        self.both(is_monotonic, self.arithmetic.compare(comparison, x, y))
    }

    /// A scalar test that passes only if the value is monotonic across the lanes.
    pub(super) fn does_not_wrap(&self, affine: Affine<'c>, sign: Sign) -> Val<'c> {
        if affine.stride == 0 || self.span(affine).is_none() {
            return self.b.bool(affine.stride == 0);
        }
        let (low, high) = match affine.stride > 0 {
            true => (affine.base, self.at_last_lane(affine)),
            false => (self.at_last_lane(affine), affine.base),
        };
        self.arithmetic.compare(Comparison::Less(sign), low, high)
    }
}
