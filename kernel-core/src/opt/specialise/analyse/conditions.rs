//! What follows from a condition, and what it takes for one to hold.

use super::{Analyst, is_followed};
use crate::analysis::Interval;
use crate::ir::Sign::{Signed, Unsigned};
use crate::ir::*;
use crate::opt::specialise::solver::{Basis, Outcome, Poly, Risk};

/// The most tests that one condition is taken apart into.
const MAX_PARTS: u32 = 32;

/// A condition and the truth that it should have, one level down.
enum Claim {
    Known(bool),
    Both([(Operand, bool); 2]),
    Either([(Operand, bool); 2]),
    /// `a + gap <= b`.
    Order {
        sign: Sign,
        a: Operand,
        gap: i128,
        b: Operand,
    },
    Same(Operand, Operand),
    Differ(Operand, Operand),
    Fits(OverflowOp, Sign, Operand, Operand),
    /// A value that no test gave.
    Plain(Value, bool),
}

impl Analyst<'_> {
    /// Follows an instruction that gives a `Bool`.
    pub(super) fn test(&mut self, result: Value, op: &Op) {
        match *op {
            Op::Compare(_, a, _) | Op::Overflows(_, _, a, _)
                if !is_followed(self.function.type_of(a)) =>
            {
                return;
            }
            Op::Compare(test, a, b) => match self.by_distance(test, a, b) {
                Some(truth) => _ = self.findings.truths.insert(result, truth),
                None => self.note_fit(result, &[a, b], Signed),
            },
            Op::Overflows(op, sign, a, b) => {
                let outcome = self.fitting(op, sign, a, b, Risk::Roomy);
                if self.solver.rely_on(outcome) {
                    self.findings.truths.insert(result, false);
                }
            }
            Op::Binary(..) | Op::Select(..) => {}
            _ => return,
        }
        self.tests.insert(result, op.clone());
    }

    /// Decides a test of whether a sum wrapped, such as `i <= i + step`.
    fn by_distance(&mut self, test: Comparison, a: Operand, b: Operand) -> Option<bool> {
        let (sign, gap) = match test {
            Comparison::Less(sign) => (sign, 1),
            Comparison::LessEqual(sign) => (sign, 0),
            _ => return None,
        };
        let whole = Interval::full(self.function.type_of(a), sign);
        let (a, b) = (self.form(a), self.form(b));
        let distance = self.solver.range(&b.minus(&a)?)?;
        let truth = distance.low >= gap;
        let is_decided = truth || distance.high < gap;
        (is_decided && self.is_within(&a, whole) && self.is_within(&b, whole)).then_some(truth)
    }

    pub(super) fn truth(&self, condition: Operand) -> Option<bool> {
        match condition {
            Operand::Const(_, bits) => Some(bits != 0),
            Operand::Value(value) => self.findings.truths.get(&value).copied(),
            _ => None,
        }
    }

    fn claim(&self, condition: Operand, truth: bool) -> Option<Claim> {
        if let Some(known) = self.truth(condition) {
            return Some(Claim::Known(known == truth));
        }
        let Operand::Value(value) = condition else {
            return None;
        };
        let junction = |is_and: bool, parts: [(Operand, bool); 2]| {
            let parts = parts.map(|(part, wanted)| (part, wanted == truth));
            if is_and == truth {
                Claim::Both(parts)
            } else {
                Claim::Either(parts)
            }
        };
        let order = |sign, a, gap, b| match truth {
            true => Claim::Order { sign, a, gap, b },
            false => Claim::Order {
                sign,
                a: b,
                gap: 1 - gap,
                b: a,
            },
        };
        let Some(op) = self.tests.get(&value) else {
            return Some(Claim::Plain(value, truth));
        };
        Some(match *op {
            Op::Binary(BinaryOp::And, a, b) => junction(true, [(a, true), (b, true)]),
            Op::Binary(BinaryOp::Or, a, b) => junction(false, [(a, true), (b, true)]),
            Op::Binary(BinaryOp::Xor, a, Operand::Const(_, 1)) => {
                Claim::Both([(a, !truth), (Operand::bool(true), true)])
            }
            Op::Select(a, b, Operand::Const(_, bits)) => {
                junction(bits == 0, [(a, bits == 0), (b, true)])
            }
            Op::Select(a, Operand::Const(_, bits), b) => {
                junction(bits == 0, [(a, bits != 0), (b, true)])
            }
            Op::Compare(Comparison::Less(sign), a, b) => order(sign, a, 1, b),
            Op::Compare(Comparison::LessEqual(sign), a, b) => order(sign, a, 0, b),
            Op::Compare(test, a, b) if (test == Comparison::Equal) == truth => Claim::Same(a, b),
            Op::Compare(_, a, b) => Claim::Differ(a, b),
            Op::Overflows(op, sign, a, b) if !truth => Claim::Fits(op, sign, a, b),
            _ => return None,
        })
    }

    /// Notes, for the current path, that a condition has this truth.
    pub(super) fn assume(&mut self, condition: Operand, truth: bool, basis: Basis) {
        let mut pending = vec![(condition, truth)];
        for _ in 0..MAX_PARTS {
            let Some((condition, truth)) = pending.pop() else {
                break;
            };
            match self.claim(condition, truth) {
                Some(Claim::Both([a, b])) => pending.extend([b, a]),
                Some(claim) => _ = self.assume_simple(claim, basis),
                None => {}
            }
        }
    }

    fn assume_simple(&mut self, claim: Claim, basis: Basis) -> Option<()> {
        match claim {
            Claim::Known(_) | Claim::Both(_) | Claim::Either(_) => {}
            Claim::Order { sign, a, gap, b } => {
                let b = self.exact(b, sign);
                let a = match sign {
                    Unsigned => self.unsigned_below(a, &b, basis),
                    Signed => self.exact(a, sign),
                };
                self.solver.assume(b.minus(&a)?.plus_constant(-gap), basis);
            }
            Claim::Same(a, b) => {
                let difference = self.difference(a, b)?;
                self.solver.assume(difference.clone().negated(), basis);
                self.solver.assume(difference, basis);
            }
            Claim::Differ(a, b) => {
                let difference = self.difference(a, b)?;
                let side = [difference.clone(), difference.negated()]
                    .into_iter()
                    .find(|side| self.solver.solve(side, Risk::None) == Outcome::Always)?;
                self.solver.assume(side.plus_constant(-1), basis);
            }
            Claim::Fits(op, sign, a, b) => {
                let (result, range) = (
                    self.unwrapped(op, sign, a, b)?,
                    Interval::full(self.function.type_of(a), sign),
                );
                let lower = if range.low == 0 { basis } else { Basis::Loose };
                self.solver
                    .assume(result.clone().plus_constant(-range.low), lower);
                self.solver
                    .assume(result.negated().plus_constant(range.high), Basis::Loose);
            }
            Claim::Plain(value, truth) => match self.forms.get(&value).cloned() {
                Some(byte) if truth => self.solver.assume(byte.plus_constant(-1), basis),
                Some(byte) => self.solver.assume(byte.negated(), basis),
                None => {
                    let facts = self.implications.get(&value)?[usize::from(truth)].clone();
                    facts
                        .into_iter()
                        .for_each(|fact| self.solver.reassume(fact));
                }
            },
        }
        Some(())
    }

    /// An operand that, without a sign, is known to be at most `limit`. If the limit has no top bit,
    /// neither has the operand, which is how one comparison tests both ends.
    fn unsigned_below(&mut self, operand: Operand, limit: &Poly, basis: Basis) -> Poly {
        let signed = Interval::full(self.function.type_of(operand), Signed);
        if matches!(operand, Operand::Value(value) if self.forms.contains_key(&value)) {
            let form = self.form(operand);
            if self.is_within(limit, Interval::new(0, signed.high)) && self.is_within(&form, signed)
            {
                if self.solver.range(&form).is_none_or(|range| range.low < 0) {
                    self.solver.assume(form.clone(), basis);
                }
                return form;
            }
        }
        self.exact(operand, Unsigned)
    }

    /// A polynomial that is zero exactly if two operands are equal.
    fn difference(&mut self, a: Operand, b: Operand) -> Option<Poly> {
        let most = Interval::full(self.function.type_of(a), Unsigned).high;
        let difference = self.form(a).minus(&self.form(b))?;
        self.is_within(&difference, Interval::new(-most, most))
            .then_some(difference)
    }

    /// The result of an operation as if it could not wrap.
    fn unwrapped(&mut self, op: OverflowOp, sign: Sign, a: Operand, b: Operand) -> Option<Poly> {
        let (a, b) = (self.exact(a, sign), self.exact(b, sign));
        match op {
            OverflowOp::Add => a.plus(&b),
            OverflowOp::Sub => a.minus(&b),
            OverflowOp::Mul => a.times(&b),
        }
    }

    fn fitting(
        &mut self,
        op: OverflowOp,
        sign: Sign,
        a: Operand,
        b: Operand,
        risk: Risk,
    ) -> Outcome {
        let range = Interval::full(self.function.type_of(a), sign);
        match self.unwrapped(op, sign, a, b) {
            Some(result) => self.solver.solve_within(&result, range, risk),
            None => Outcome::Unknown,
        }
    }

    /// When a condition has this truth in every thread that gets here.
    pub(super) fn require(&mut self, condition: Operand, truth: bool) -> Outcome {
        self.require_parts(condition, truth, &mut { MAX_PARTS })
            .unwrap_or(Outcome::Unknown)
    }

    fn require_parts(
        &mut self,
        condition: Operand,
        truth: bool,
        parts_left: &mut u32,
    ) -> Option<Outcome> {
        *parts_left = parts_left.checked_sub(1)?;
        let claim = self.claim(condition, truth)?;
        let mut part = |(part, truth)| {
            self.require_parts(part, truth, parts_left)
                .unwrap_or(Outcome::Unknown)
        };
        Some(match claim {
            Claim::Known(holds) => holds.then_some(Outcome::Always)?,
            Claim::Both([a, b]) => part(a).and(part(b)),
            Claim::Either([a, b]) => {
                let (a, b) = (part(a), part(b));
                self.solver.either(a, b)
            }
            Claim::Order { sign, a, gap, b } => {
                let range = Interval::full(self.function.type_of(a), sign);
                let (a, b) = (self.expected(a, sign), self.expected(b, sign));
                // With `low <= a <= b <= high`, both forms are the numbers themselves.
                let goals = [
                    b.minus(&a)?.plus_constant(-gap),
                    a.plus_constant(-range.low),
                    b.negated().plus_constant(range.high),
                ];
                let mut outcome = Outcome::Always;
                for goal in goals {
                    outcome = outcome.and(self.solver.solve(&goal, Risk::Tight));
                    (outcome != Outcome::Unknown).then_some(())?;
                }
                outcome
            }
            Claim::Same(a, b) => {
                let difference = self.form(a).minus(&self.form(b))?;
                let outcome =
                    self.solver
                        .solve_within(&difference, Interval::new(0, 0), Risk::Tight);
                // Bounds can make a residue zero only by making the whole number zero, and a guard
                // that asked for that would turn every real launch away.
                let is_residue = self.residues.contains(&a) || self.residues.contains(&b);
                (!is_residue || outcome == Outcome::Always).then_some(outcome)?
            }
            Claim::Differ(a, b) => {
                let difference = self.difference(a, b)?;
                let [above, below] = [difference.clone(), difference.negated()]
                    .map(|side| self.solver.solve(&side.plus_constant(-1), Risk::Tight));
                self.solver.either(above, below)
            }
            Claim::Fits(op, sign, a, b) => self.fitting(op, sign, a, b, Risk::Tight),
            Claim::Plain(value, truth) => {
                let byte = self.forms.get(&value)?.clone();
                self.solver.solve_within(
                    &byte,
                    Interval::new(truth.into(), truth.into()),
                    Risk::Tight,
                )
            }
        })
    }

    /// The form that is most likely to be the operand read with `sign`.
    fn expected(&mut self, operand: Operand, sign: Sign) -> Poly {
        match operand {
            Operand::Value(value) => {
                let known = self
                    .readings
                    .get(&(value, sign))
                    .or(self.forms.get(&value))
                    .cloned();
                known.unwrap_or_else(|| self.reading(operand, sign))
            }
            _ => self.exact(operand, sign),
        }
    }
}
