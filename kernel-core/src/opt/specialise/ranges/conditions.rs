//! Translates conditions into inequalities.
//!
//! A condition that is known on the current path is *assumed*, and gives the solver facts. The
//! condition of a check is *required*, and gives the solver goals. Both first take the condition
//! apart into [`Predicate`]s.

use super::{Analysis, Certainty, is_tracked};
use crate::analysis::Interval;
use crate::ir::Sign::{Signed, Unsigned};
use crate::ir::*;
use crate::opt::specialise::solver::Precondition::{Always, Never};
use crate::opt::specialise::solver::{Allow, FactKind, Poly, Precondition};

/// The most predicates that one condition is taken apart into.
const MAX_PARTS: u32 = 32;

/// What it means for a `Bool` to have a given truth, in terms of the operands of the instruction
/// that defines it.
enum Predicate {
    Known(bool),
    And([(Operand, bool); 2]),
    Or([(Operand, bool); 2]),
    /// `Order(sign, a, gap, b)` means `a + gap <= b`.
    Order(Sign, Operand, i128, Operand),
    Equal(Operand, Operand),
    NotEqual(Operand, Operand),
    NoOverflow(OverflowOp, Sign, Operand, Operand),
    /// A `Bool` that has no such instruction, such as an argument or a block's result.
    Is(Value, bool),
}

impl Analysis<'_> {
    /// Visits an instruction that defines a `Bool`.
    pub(super) fn test(&mut self, result: Value, op: &Op) {
        match *op {
            Op::Compare(_, a, _) | Op::Overflows(_, _, a, _)
                if !is_tracked(self.function.type_of(a)) =>
            {
                return;
            }
            Op::Compare(test, a, b) => match self.decide_by_difference(test, a, b) {
                Some(truth) => _ = self.proved.constants.insert(result, truth),
                None => self.unfitted = Some((result, [a, b])),
            },
            Op::Overflows(op, sign, a, b) => {
                let range = Interval::full(self.function.type_of(a), sign);
                if (self.unwrapped(op, sign, a, b)).is_some_and(|it| self.is_within(&it, range)) {
                    self.proved.constants.insert(result, false);
                }
            }
            Op::Binary(..) | Op::Select(..) => {}
            _ => return,
        }
        self.tests.insert(result, op.clone());
    }

    /// Records whether the operands of the latest comparison fit 32 bits, if that was put off.
    pub(super) fn fit_comparison(&mut self) {
        if let Some((result, operands)) = self.unfitted.take() {
            self.note_fit(result, &operands, Signed);
        }
    }

    /// Decides a comparison from the constant range of its operands' difference. This catches tests
    /// for wrapping, such as `i <= i + stride`.
    fn decide_by_difference(&mut self, test: Comparison, a: Operand, b: Operand) -> Option<bool> {
        let (sign, gap) = match test {
            Comparison::Less(sign) => (sign, 1),
            Comparison::LessEqual(sign) => (sign, 0),
            _ => return None,
        };
        let whole = Interval::full(self.function.type_of(a), sign);
        let (a, b) = (self.poly(a), self.poly(b));
        let difference = self.solver.range(&b.minus(&a)?)?;
        let truth = difference.low >= gap;
        let is_decided = truth || difference.high < gap;
        (is_decided && self.is_within(&a, whole) && self.is_within(&b, whole)).then_some(truth)
    }

    /// The value of a condition, if it is known to be constant.
    pub(super) fn truth(&self, condition: Operand) -> Option<bool> {
        match condition {
            Operand::Const(_, bits) => Some(bits != 0),
            Operand::Value(value) => self.proved.constants.get(&value).copied(),
            _ => None,
        }
    }

    fn predicate(&self, condition: Operand, truth: bool) -> Option<Predicate> {
        if let Some(known) = self.truth(condition) {
            return Some(Predicate::Known(known == truth));
        }
        let Operand::Value(value) = condition else {
            return None;
        };
        let junction = |is_and: bool, parts: [(Operand, bool); 2]| {
            let parts = parts.map(|(part, wanted)| (part, wanted == truth));
            if is_and == truth {
                Predicate::And(parts)
            } else {
                Predicate::Or(parts)
            }
        };
        let order = |sign, a, gap, b| match truth {
            true => Predicate::Order(sign, a, gap, b),
            false => Predicate::Order(sign, b, 1 - gap, a),
        };
        let Some(op) = self.tests.get(&value) else {
            return Some(Predicate::Is(value, truth));
        };
        Some(match *op {
            Op::Binary(BinaryOp::And, a, b) => junction(true, [(a, true), (b, true)]),
            Op::Binary(BinaryOp::Or, a, b) => junction(false, [(a, true), (b, true)]),
            Op::Binary(BinaryOp::Xor, a, Operand::Const(_, 1)) => {
                Predicate::And([(a, !truth), (Operand::bool(true), true)])
            }
            Op::Select(a, b, Operand::Const(_, bits)) => {
                junction(bits == 0, [(a, bits == 0), (b, true)])
            }
            Op::Select(a, Operand::Const(_, bits), b) => {
                junction(bits == 0, [(a, bits != 0), (b, true)])
            }
            Op::Compare(Comparison::Less(sign), a, b) => order(sign, a, 1, b),
            Op::Compare(Comparison::LessEqual(sign), a, b) => order(sign, a, 0, b),
            Op::Compare(test, a, b) if (test == Comparison::Equal) == truth => {
                Predicate::Equal(a, b)
            }
            Op::Compare(_, a, b) => Predicate::NotEqual(a, b),
            Op::Overflows(op, sign, a, b) if !truth => Predicate::NoOverflow(op, sign, a, b),
            _ => return None,
        })
    }

    /// Gives the solver the facts that follow from a condition having this truth. Returns whether
    /// they say all that the condition does, which is not so for a disjunction.
    pub(super) fn assume(&mut self, condition: Operand, truth: bool, kind: FactKind) -> bool {
        let (mut pending, mut is_understood) = (vec![(condition, truth)], true);
        for _ in 0..MAX_PARTS {
            let Some((condition, truth)) = pending.pop() else {
                return is_understood;
            };
            match self.predicate(condition, truth) {
                Some(Predicate::And([a, b])) => pending.extend([b, a]),
                Some(predicate) => is_understood &= self.assume_simple(predicate, kind).is_some(),
                None => is_understood = false,
            }
        }
        false
    }

    fn assume_simple(&mut self, predicate: Predicate, kind: FactKind) -> Option<()> {
        match predicate {
            Predicate::Known(_) | Predicate::And(_) => {}
            Predicate::Or(_) => return None,
            Predicate::Order(sign, a, gap, b) => {
                let b = self.exact(b, sign);
                let a = match sign {
                    Unsigned => self.unsigned_below(a, &b, kind),
                    Signed => self.exact(a, sign),
                };
                self.solver.assume(b.minus(&a)?.at_least(gap), kind);
            }
            Predicate::Equal(a, b) => {
                let difference = self.difference(a, b)?;
                self.solver.assume(difference.at_most(0), kind);
                self.solver.assume(difference, kind);
            }
            Predicate::NotEqual(a, b) => {
                let difference = self.difference(a, b)?;
                let side = [difference.clone(), difference.clone().negated()]
                    .into_iter()
                    .find(|side| self.solver.solve(side, Allow::Nothing) == Always);
                match side {
                    Some(side) => self.solver.assume(side.at_least(1), kind),
                    None => self.solver.assume_nonzero(difference, kind)?,
                }
            }
            Predicate::NoOverflow(op, sign, a, b) => {
                let result = self.unwrapped(op, sign, a, b)?;
                let range = Interval::full(self.function.type_of(a), sign);
                // Real values come close to zero, but not to the other ends of a type's range.
                let lower = if range.low == 0 {
                    kind
                } else {
                    FactKind::Loose
                };
                self.solver.assume(result.at_least(range.low), lower);
                self.solver
                    .assume(result.at_most(range.high), FactKind::Loose);
            }
            Predicate::Is(value, truth) => match self.polys.get(&value).cloned() {
                Some(byte) if truth => self.solver.assume(byte.at_least(1), kind),
                Some(byte) => self.solver.assume(byte.at_most(0), kind),
                None => {
                    for fact in &self.implications.get(&value)?[usize::from(truth)] {
                        self.solver.push_fact(fact.clone());
                    }
                    // They are only the facts that all its paths share.
                    return None;
                }
            },
        }
        Some(())
    }

    /// The exact value of an operand that is known to be at most `limit` when read as unsigned. If
    /// the limit's sign bit is clear then so is the operand's, so the comparison also shows that a
    /// signed polynomial is not negative.
    fn unsigned_below(&mut self, operand: Operand, limit: &Poly, kind: FactKind) -> Poly {
        let signed = Interval::full(self.function.type_of(operand), Signed);
        if matches!(operand, Operand::Value(value) if self.polys.contains_key(&value)) {
            let poly = self.poly(operand);
            if self.is_within(limit, Interval::new(0, signed.high)) && self.is_within(&poly, signed)
            {
                if self.solver.range(&poly).is_none_or(|range| range.low < 0) {
                    self.solver.assume(poly.clone(), kind);
                }
                return poly;
            }
        }
        self.exact(operand, Unsigned)
    }

    /// A polynomial that is zero if and only if the two operands are equal.
    fn difference(&mut self, a: Operand, b: Operand) -> Option<Poly> {
        let most = Interval::full(self.function.type_of(a), Unsigned).high;
        let difference = self.poly(a).minus(&self.poly(b))?;
        self.is_within(&difference, Interval::new(-most, most))
            .then_some(difference)
    }

    /// The mathematical result of an operation, which may be outside its type.
    fn unwrapped(&mut self, op: OverflowOp, sign: Sign, a: Operand, b: Operand) -> Option<Poly> {
        let (a, b) = (self.exact(a, sign), self.exact(b, sign));
        match op {
            OverflowOp::Add => a.plus(&b),
            OverflowOp::Sub => a.minus(&b),
            OverflowOp::Mul => a.times(&b),
        }
    }

    /// [`Analysis::solve_check`] for both ends of a range.
    fn require_within(&mut self, poly: &Poly, range: Interval, most: Certainty) -> Precondition {
        self.require_all([poly.at_least(range.low), poly.at_most(range.high)], most)
    }

    pub(super) fn require_all(
        &mut self,
        goals: impl IntoIterator<Item = Poly>,
        most: Certainty,
    ) -> Precondition {
        goals.into_iter().fold(Always, |all, goal| match all {
            Never => Never,
            all => all.and(self.solve_check(&goal, most)),
        })
    }

    /// A precondition for a condition to have this truth in every thread that gets here.
    pub(super) fn require(&mut self, condition: Operand, truth: bool) -> Precondition {
        self.require_parts(condition, truth, Certainty::Exact, &mut { MAX_PARTS })
            .unwrap_or(Never)
    }

    /// `None` means the same as `Never`. The result is no more certain than `most`.
    fn require_parts(
        &mut self,
        condition: Operand,
        truth: bool,
        most: Certainty,
        parts_left: &mut u32,
    ) -> Option<Precondition> {
        *parts_left = parts_left.checked_sub(1)?;
        let predicate = self.predicate(condition, truth)?;
        // Different threads may satisfy different sides of a disjunction.
        let for_one_side = most.min(Certainty::Likely);
        let mut part = |(part, truth), most| {
            (self.require_parts(part, truth, most, parts_left)).unwrap_or(Never)
        };
        Some(match predicate {
            Predicate::Known(holds) => holds.then_some(Always)?,
            Predicate::And([a, b]) => part(a, most).and(part(b, most)),
            Predicate::Or([a, b]) => {
                let (a, b) = (part(a, for_one_side), part(b, for_one_side));
                self.solver.or(a, b)
            }
            Predicate::Order(sign, a, gap, b) => {
                let range = Interval::full(self.function.type_of(a), sign);
                let (a, b) = (self.likely_exact(a, sign), self.likely_exact(b, sign));
                // Proving `low <= a <= b <= high` also proves that both polynomials are exact.
                let goals = [
                    b.minus(&a)?.at_least(gap),
                    a.at_least(range.low),
                    b.at_most(range.high),
                ];
                self.require_all(goals, most)
            }
            Predicate::Equal(a, b) => {
                let difference = self.poly(a).minus(&self.poly(b))?;
                let zero = Interval::exactly(0);
                let precondition = self.require_within(&difference, zero, most);
                // Inequalities can make a remainder zero only by making its dividend zero, and a
                // guard that asked for that would reject every real launch.
                let is_remainder = self.remainders.contains(&a) || self.remainders.contains(&b);
                (!is_remainder || precondition == Always).then_some(precondition)?
            }
            Predicate::NotEqual(a, b) => {
                let difference = self.difference(a, b)?;
                if difference.is_symbolic() {
                    // A divisor is nearly always positive, which is more useful to know.
                    if let Operand::Const(_, 0) = b
                        && self.solver.range(&difference)?.low < 0
                        && let positive = self.solve_check(&difference.at_least(1), for_one_side)
                        && positive != Never
                    {
                        return Some(positive);
                    }
                    let distance = self.solver.absolute(difference)?;
                    return Some(self.solve_check(&distance.at_least(1), most));
                }
                let [above, below] = [difference.clone(), difference.negated()]
                    .map(|side| self.solve_check(&side.at_least(1), for_one_side));
                self.solver.or(above, below)
            }
            Predicate::NoOverflow(op, sign, a, b) => {
                let range = Interval::full(self.function.type_of(a), sign);
                let result = self.unwrapped(op, sign, a, b)?;
                self.require_within(&result, range, most)
            }
            Predicate::Is(value, truth) => {
                let (byte, wanted) = (
                    self.polys.get(&value)?.clone(),
                    Interval::exactly(truth.into()),
                );
                self.require_within(&byte, wanted, most)
            }
        })
    }

    /// The polynomial that is likeliest to be exactly the operand, read with `sign`. The caller
    /// must prove that it is.
    fn likely_exact(&mut self, operand: Operand, sign: Sign) -> Poly {
        match operand {
            Operand::Value(value) => {
                let known = self.opaque.get(&(value, sign)).or(self.polys.get(&value));
                known.cloned().unwrap_or_else(|| self.opaque(operand, sign))
            }
            _ => self.exact(operand, sign),
        }
    }
}
