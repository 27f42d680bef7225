//! Constraint elimination: learns inequalities from the conditions that have been passed, and uses
//! them to decide later tests. This is what removes most bounds checks.
//!
//! A condition narrows the value ranges of its operands, and records a difference constraint
//! `a + gap <= b`. A proof is a bounded depth-first search, as in the ABCD algorithm. It replaces
//! `a` by an upper bound or `b` by a lower bound, taken from those constraints or from the
//! operand's definition, until the ranges alone decide it.
//!
//! ```text
//! %m = min.u %n, %len
//! %end = le.u %m, %i
//! if %end { return }               ; learns %i + 1 <= %m
//! %inside = lt.u %i, %len          ; true, since %i + 1 <= %m and %m <= %len
//! ```

use super::value_table::ValueTable;
use crate::analysis::{Interval, is_bounded};
use crate::ir::Sign::{Signed, Unsigned};
use crate::ir::*;

/// The most steps of one proof.
const PROOF_STEPS: u32 = 24;
/// How many of a value's upper bounds a proof tries, newest first.
const UPPER_BOUNDS_TRIED: usize = 4;
/// How many levels of `and`, `or` and negation a condition is taken apart through.
const CONDITION_DEPTH: u32 = 6;

/// The test that gives the opposite answer, where there is one.
pub fn inverse(comparison: Comparison, a: Operand, b: Operand) -> Option<Op> {
    Some(match comparison {
        Comparison::Equal => Op::Compare(Comparison::NotEqual, a, b),
        Comparison::NotEqual => Op::Compare(Comparison::Equal, a, b),
        Comparison::Less(sign) => Op::Compare(Comparison::LessEqual(sign), b, a),
        Comparison::LessEqual(sign) => Op::Compare(Comparison::Less(sign), b, a),
        _ => return None,
    })
}

impl ValueTable<'_> {
    /// Learns that a `Bool` is `truth`.
    pub fn assume(&mut self, condition: Operand, truth: bool) {
        self.assume_to_depth(condition, truth, CONDITION_DEPTH);
    }

    fn assume_to_depth(&mut self, condition: Operand, truth: bool, depth: u32) {
        self.constrain(condition, Unsigned, Interval::exactly(truth.into()));
        match (self.definition(condition).filter(|_| depth > 0), truth) {
            (Some(&Op::Binary(BinaryOp::And, a, b)), true)
            | (Some(&Op::Binary(BinaryOp::Or, a, b)), false) => {
                self.assume_to_depth(a, truth, depth - 1);
                self.assume_to_depth(b, truth, depth - 1);
            }
            (Some(&Op::Binary(BinaryOp::Xor, a, Operand::Const(_, 1))), _) => {
                self.assume_to_depth(a, !truth, depth - 1)
            }
            (Some(&Op::Compare(comparison, a, b)), true) => {
                self.assume_comparison(comparison, a, b)
            }
            (Some(&Op::Compare(comparison, a, b)), false) => {
                if let Some(Op::Compare(comparison, a, b)) = inverse(comparison, a, b) {
                    self.assume_comparison(comparison, a, b);
                }
            }
            (Some(&Op::Overflows(op, sign, a, b)), false) => self.assume_fits(op, sign, a, b),
            _ => {}
        }
    }

    /// Constrains a wrapping result that was computed before its overflow check.
    fn assume_fits(&mut self, op: OverflowOp, sign: Sign, a: Operand, b: Operand) {
        let wrapping = match op {
            OverflowOp::Add => BinaryOp::Add,
            OverflowOp::Sub => BinaryOp::Sub,
            OverflowOp::Mul => BinaryOp::Mul,
        };
        let ty = self.type_of(a);
        if is_bounded(ty)
            && let Some(result) = self.find(&Op::Binary(wrapping, a, b), ty)
            && let Some(exact) = self.exact_interval(op, sign, a, b)
        {
            self.constrain(result.into(), sign, exact);
        }
    }

    fn assume_comparison(&mut self, comparison: Comparison, a: Operand, b: Operand) {
        if !is_bounded(self.type_of(a)) {
            return;
        }
        match comparison {
            Comparison::Less(sign) => self.assume_at_most(sign, a, 1, b),
            Comparison::LessEqual(sign) => self.assume_at_most(sign, a, 0, b),
            Comparison::Equal => {
                self.assume_at_most(Unsigned, a, 0, b);
                self.assume_at_most(Unsigned, b, 0, a);
            }
            Comparison::NotEqual => {
                for (sign, a, b) in [
                    (Unsigned, a, b),
                    (Unsigned, b, a),
                    (Signed, a, b),
                    (Signed, b, a),
                ] {
                    if self.proves(sign, a, 0, b) {
                        return self.assume_at_most(sign, a, 1, b);
                    }
                }
            }
            _ => {}
        }
    }

    /// Learns that `a + gap <= b`.
    pub fn assume_at_most(&mut self, sign: Sign, a: Operand, gap: i128, b: Operand) {
        let (of_a, of_b) = (self.range(a, sign), self.range(b, sign));
        self.constrain(a, sign, Interval::new(of_a.low, of_b.high - gap));
        self.constrain(b, sign, Interval::new(of_a.low + gap, of_b.high));
        if let (Operand::Value(value), Operand::Value(_)) = (a, b) {
            self.add_upper_bound(value, sign, gap, b);
            if sign == Signed && of_a.low >= 0 {
                self.add_upper_bound(value, Unsigned, gap, b);
            }
        }
    }

    /// What a test of two integers or pointers must give here, if that can be shown.
    pub fn decide(&self, comparison: Comparison, a: Operand, b: Operand) -> Option<bool> {
        let opposite = inverse(comparison, a, b)?;
        let less_by = |sign, gap| match self.proves(sign, a, gap, b) {
            true => Some(true),
            false => self.proves(sign, b, 1 - gap, a).then_some(false),
        };
        let proved = match comparison {
            _ if a == b => Some(matches!(
                comparison,
                Comparison::Equal | Comparison::LessEqual(_)
            )),
            _ if !is_bounded(self.type_of(a)) => None,
            Comparison::Less(sign) => less_by(sign, 1),
            Comparison::LessEqual(sign) => less_by(sign, 0),
            _ => self
                .differ(a, b)
                .then_some(comparison == Comparison::NotEqual),
        };
        proved.or_else(|| self.truth_of(&opposite).map(|truth| !truth))
    }

    fn differ(&self, a: Operand, b: Operand) -> bool {
        self.range(a, Signed)
            .intersect(self.range(b, Signed))
            .is_none()
            || self.proves(Unsigned, a, 1, b)
            || self.proves(Unsigned, b, 1, a)
    }

    /// Whether `a + gap <= b` can be shown, in exact arithmetic on numbers read with `sign`.
    pub fn proves(&self, sign: Sign, a: Operand, gap: i128, b: Operand) -> bool {
        let mut steps = PROOF_STEPS;
        self.search(sign, a, gap, b, &mut steps)
    }

    fn search(&self, sign: Sign, a: Operand, gap: i128, b: Operand, steps: &mut u32) -> bool {
        if a == b {
            return gap <= 0;
        }
        let (of_a, of_b) = (self.range(a, sign), self.range(b, sign));
        if of_a.high + gap <= of_b.low {
            return true;
        }
        // Against a constant, the ranges already hold all that is known.
        let is_constant = |operand| matches!(operand, Operand::Const(..));
        if of_a.low + gap > of_b.high || *steps == 0 || is_constant(a) || is_constant(b) {
            return false;
        }
        *steps -= 1;
        let upper_bounds = self
            .upper_bounds(a)
            .iter()
            .rev()
            .filter(|upper| upper.sign == sign)
            .take(UPPER_BOUNDS_TRIED);
        if upper_bounds
            .clone()
            .any(|upper| upper.bound == b && upper.gap >= gap)
        {
            return true;
        }
        let above = self
            .implied_upper_bounds(sign, a, steps)
            .into_iter()
            .flatten();
        let below = self.implied_lower_bounds(sign, b).into_iter().flatten();
        above
            .chain(upper_bounds.map(|upper| (upper.bound, upper.gap)))
            .any(|(bound, gained)| self.search(sign, bound, gap - gained, b, steps))
            || below
                .into_iter()
                .any(|(bound, gained)| self.search(sign, a, gap - gained, bound, steps))
    }

    /// Pairs `(bound, gap)` with `a + gap <= bound`, from the definition of `a`.
    fn implied_upper_bounds(
        &self,
        sign: Sign,
        a: Operand,
        steps: &mut u32,
    ) -> [Option<(Operand, i128)>; 2] {
        let Some(definition) = self.definition(a) else {
            return [None; 2];
        };
        let count = |query| {
            self.find(&Op::Query(query), Type::I64)
                .map(|count| (count.into(), 1))
        };
        match (definition, sign) {
            (&Op::Binary(BinaryOp::Add, x, y), _) => {
                [(x, y), (y, x)].map(|(x, y)| self.addend(sign, x, y).map(|by| (x, -by.high)))
            }
            (&Op::Binary(BinaryOp::Sub, x, y), Unsigned) if self.search(sign, y, 0, x, steps) => {
                [Some((x, self.range(y, sign).low)), None]
            }
            (&Op::Binary(BinaryOp::Min(of), x, y), _) if of == sign => [Some((x, 0)), Some((y, 0))],
            (&Op::Binary(BinaryOp::And, x, y), Unsigned) => [Some((x, 0)), Some((y, 0))],
            (&Op::Binary(BinaryOp::Rem(Unsigned), x, y), Unsigned) => [Some((y, 1)), Some((x, 0))],
            (&Op::Binary(BinaryOp::Div(Unsigned), x, _), Unsigned) => [Some((x, 0)), None],
            (&Op::Binary(BinaryOp::Shr(Unsigned), x, Operand::Const(ty, by)), Unsigned)
                if by < ty.bits().into() =>
            {
                [Some((x, 0)), None]
            }
            (&Op::Cast(Cast::Extend(of), x), _) if of == sign => [Some((x, 0)), None],
            (&Op::Cast(Cast::Truncate, x), Unsigned) if is_bounded(self.type_of(x)) => {
                [Some((x, 0)), None]
            }
            (Op::Query(Query::Index), _) => [count(Query::ThreadCount), None],
            (&Op::Query(Query::ThreadIdx(axis)), _) => [count(Query::BlockDim(axis)), None],
            (&Op::Query(Query::BlockIdx(axis)), _) => [count(Query::GridDim(axis)), None],
            (&Op::Query(Query::GlobalIdx(axis)), _) => [count(Query::GlobalDim(axis)), None],
            _ => [None; 2],
        }
    }

    /// Pairs `(bound, gap)` with `bound + gap <= b`, from the definition of `b`.
    fn implied_lower_bounds(&self, sign: Sign, b: Operand) -> [Option<(Operand, i128)>; 2] {
        match self.definition(b) {
            Some(&Op::Binary(BinaryOp::Add, x, y)) => {
                [(x, y), (y, x)].map(|(x, y)| self.addend(sign, x, y).map(|by| (x, by.low)))
            }
            Some(&Op::Cast(Cast::Extend(of), x)) if of == sign => [Some((x, 0)), None],
            Some(&Op::Binary(BinaryOp::Max(of), x, y)) if of == sign => {
                [Some((x, 0)), Some((y, 0))]
            }
            _ => [None; 2],
        }
    }

    /// The range of `(x + y) - x` for a variable `x`, if the sum is known not to wrap.
    fn addend(&self, sign: Sign, x: Operand, y: Operand) -> Option<Interval> {
        let Operand::Value(_) = x else { return None };
        let (of_x, full) = (self.range(x, sign), Interval::full(self.type_of(x), sign));
        let checked = || {
            self.was_checked(OverflowOp::Add, sign, x, y)
                || self.was_checked(OverflowOp::Add, sign, y, x)
        };
        let readings = [self.range(y, Signed), self.range(y, Unsigned)];
        let fitting = readings
            .into_iter()
            .find(|&by| of_x.plus(by).is_within(full));
        fitting.or_else(|| checked().then(|| self.range(y, sign)))
    }
}
