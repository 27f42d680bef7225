//! Value-range propagation: the range of an operation's result, from those of its operands and
//! from the limits of a launch.

use super::value_table::ValueTable;
use crate::abi::{MAX_BLOCK, MAX_GRID};
use crate::analysis::{Interval, NON_NULL, is_bounded};
use crate::ir::Sign::{Signed, Unsigned};
use crate::ir::*;

/// The runtime refuses a larger launch on every device.
const MAX_THREADS: i128 = i64::MAX as i128;

impl ValueTable<'_> {
    /// The wrapped range of a pure operation's result, or `None` if it may be anything.
    pub fn interval_of_result(&self, op: &Op, ty: Type) -> Option<Interval> {
        if !is_bounded(ty) {
            return None;
        }
        let exact = match *op {
            Op::Query(query) => self.query_interval(query)?,
            Op::Binary(op, a, b) => self.binary_interval(op, a, b, ty)?,
            Op::Unary(UnaryOp::CountOnes | UnaryOp::LeadingZeros | UnaryOp::TrailingZeros, _) => {
                Interval::new(0, ty.bits().into())
            }
            Op::Cast(Cast::Extend(sign), a) => self.range(a, sign),
            Op::Offset {
                in_bounds: true, ..
            } => NON_NULL,
            Op::Cast(Cast::Truncate, a) => self.interval(a)?,
            Op::Select(_, a, b) => Interval::union(self.interval(a), self.interval(b), ty)?,
            _ => return None,
        };
        exact.wrapped(ty)
    }

    fn query_interval(&self, query: Query) -> Option<Interval> {
        let block = |axis: Axis| match self.settings.block {
            Some(block) => Interval::exactly(block[axis as usize].max(1).into()),
            None => Interval::new(1, MAX_BLOCK[axis as usize].into()),
        };
        let threads = |axis: Axis| block(axis).high * i128::from(MAX_GRID[axis as usize]);
        // Without a fixed block, the runtime folds a grid that is too tall, so only the number of
        // threads along y is limited.
        let blocks = |axis: Axis| match (axis, self.settings.block) {
            (Axis::Y, None) => threads(axis),
            _ => MAX_GRID[axis as usize].into(),
        };
        let below = |count: i128| Interval::new(0, count - 1);
        Some(match query {
            Query::Target(query) => Interval::exactly(self.settings.target.answer(query).into()),
            Query::ThreadIdx(axis) => below(block(axis).high),
            Query::BlockDim(axis) => block(axis),
            Query::BlockIdx(axis) => below(blocks(axis)),
            Query::GridDim(axis) => Interval::new(1, blocks(axis)),
            Query::GlobalIdx(axis) => below(threads(axis)),
            Query::GlobalDim(axis) => Interval::new(1, threads(axis)),
            Query::Index => below(MAX_THREADS),
            Query::ThreadCount => Interval::new(1, MAX_THREADS),
            Query::Lane => below(WARP_SIZE.into()),
            Query::DynamicSharedBytes | Query::StackIsFull => return None,
        })
    }

    /// The range of the exact, unwrapped result of `a op b` on numbers read with `sign`.
    pub fn exact_interval(
        &self,
        op: OverflowOp,
        sign: Sign,
        a: Operand,
        b: Operand,
    ) -> Option<Interval> {
        arithmetic(op, self.range(a, sign), self.range(b, sign))
    }

    /// Whether an overflow check that has been passed shows that `a op b` fits.
    pub fn was_checked(&self, op: OverflowOp, sign: Sign, a: Operand, b: Operand) -> bool {
        self.truth_of(&Op::Overflows(op, sign, a, b)) == Some(false)
    }

    fn arithmetic_interval(
        &self,
        op: OverflowOp,
        a: Operand,
        b: Operand,
        ty: Type,
    ) -> Option<Interval> {
        let wrapping = || arithmetic(op, self.interval(a)?, self.interval(b)?)?.wrapped(ty);
        let clamped = |sign, least: i128| {
            let full = Interval::full(ty, sign);
            self.exact_interval(op, sign, a, b)?
                .intersect(Interval::new(least.max(full.low), full.high))
        };
        let checked = || match op {
            OverflowOp::Sub if self.proves(Unsigned, b, 1, a) => clamped(Unsigned, 1),
            OverflowOp::Sub if self.proves(Unsigned, b, 0, a) => clamped(Unsigned, 0),
            _ => [Unsigned, Signed]
                .into_iter()
                .find(|&sign| self.was_checked(op, sign, a, b))
                .and_then(|sign| clamped(sign, i128::MIN)),
        };
        match (wrapping(), checked()) {
            (Some(wide), Some(narrow)) if narrow.width() < wide.width() => Some(narrow),
            (wrapping, checked) => wrapping.or(checked),
        }
    }

    fn binary_interval(&self, op: BinaryOp, a: Operand, b: Operand, ty: Type) -> Option<Interval> {
        let ranges = |sign| (self.range(a, sign), self.range(b, sign));
        let shifts = || Some(self.range(b, Unsigned)).filter(|by| by.high < ty.bits().into());
        Some(match op {
            BinaryOp::Add => self.arithmetic_interval(OverflowOp::Add, a, b, ty)?,
            BinaryOp::Sub => self.arithmetic_interval(OverflowOp::Sub, a, b, ty)?,
            BinaryOp::Mul => self.arithmetic_interval(OverflowOp::Mul, a, b, ty)?,
            BinaryOp::Div(sign) => {
                let (a, b) = ranges(sign);
                let (least, most) = (b.low.max(1), b.high.max(1));
                (b.low >= 0).then(|| {
                    Interval::new(
                        (a.low / least).min(a.low / most),
                        (a.high / least).max(a.high / most),
                    )
                })?
            }
            BinaryOp::Rem(sign) => {
                let (a, b) = ranges(sign);
                let most = (b.low.abs().max(b.high.abs()) - 1).max(0);
                Interval::new(a.low.clamp(-most, 0), a.high.clamp(0, most))
            }
            BinaryOp::And => {
                let (a, b) = ranges(Unsigned);
                Interval::new(0, a.high.min(b.high))
            }
            BinaryOp::Or | BinaryOp::Xor => {
                let (a, b) = ranges(Unsigned);
                let ones = ((a.high | b.high) as u128 + 1).next_power_of_two() as i128 - 1;
                let least = if op == BinaryOp::Or {
                    a.low.max(b.low)
                } else {
                    0
                };
                Interval::new(least, ones.min(a.high + b.high))
            }
            BinaryOp::Shl => {
                let by = shifts()?;
                self.interval(a)?
                    .times(Interval::new(1 << by.low, 1 << by.high))?
            }
            BinaryOp::Shr(sign) => {
                let (a, by) = (self.range(a, sign), shifts()?);
                Interval::new(
                    (a.low >> by.low).min(a.low >> by.high),
                    (a.high >> by.low).max(a.high >> by.high),
                )
            }
            BinaryOp::Min(sign) => {
                let (a, b) = ranges(sign);
                Interval::new(a.low.min(b.low), a.high.min(b.high))
            }
            BinaryOp::Max(sign) => {
                let (a, b) = ranges(sign);
                Interval::new(a.low.max(b.low), a.high.max(b.high))
            }
        })
    }
}

fn arithmetic(op: OverflowOp, a: Interval, b: Interval) -> Option<Interval> {
    match op {
        OverflowOp::Add => Some(a.plus(b)),
        OverflowOp::Sub => Some(a.plus(b.negated())),
        OverflowOp::Mul => a.times(b),
    }
}
