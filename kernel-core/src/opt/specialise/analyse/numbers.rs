//! The forms of integer operations.

use super::{Analyst, Fit, narrow_range};
use crate::analysis::Interval;
use crate::ir::Sign::{Signed, Unsigned};
use crate::ir::*;
use crate::opt::specialise::solver::{Basis, Case, Outcome, Poly, Risk, Symbol};

/// A number that a mask or shift holds below this was made to index a table of that size.
const MAX_TABLE: i128 = 1 << 24;

impl Analyst<'_> {
    /// Whether `form` is within `range` here. The guard may gain a condition that sizes are not huge.
    pub(super) fn is_within(&mut self, form: &Poly, range: Interval) -> bool {
        let outcome = self.solver.solve_within(form, range, Risk::Roomy);
        self.solver.rely_on(outcome)
    }

    /// Whether an operand that is read without a sign is its form.
    fn is_natural(&mut self, form: &Poly, range: Interval) -> bool {
        // Nobody means `n - 1` to wrap where `n` is an argument.
        if form.is_uniform() && form.terms().iter().any(|term| term.1 > 0) {
            let outcome = self.solver.solve(form, Risk::Tight);
            if outcome != Outcome::Always && self.solver.rely_if_reached(outcome) {
                self.solver.assume(form.clone(), Basis::Implied);
            }
        }
        self.is_within(form, range)
    }

    /// The operand itself, read with `sign`.
    pub(super) fn exact(&mut self, operand: Operand, sign: Sign) -> Poly {
        let ty = self.function.type_of(operand);
        match (operand, sign) {
            (Operand::Const(_, bits), Unsigned) => return Poly::constant(bits as i128),
            (Operand::Value(value), _) if !self.forms.contains_key(&value) => {
                return self.reading(operand, sign);
            }
            _ => {}
        }
        let (form, range) = (self.form(operand), Interval::full(ty, sign));
        let is_exact = match sign {
            Signed => self.is_within(&form, range),
            Unsigned => self.is_natural(&form, range),
        };
        if is_exact {
            form
        } else {
            self.reading(operand, sign)
        }
    }

    /// A form of the operand that is within `range`, which is no wider than its type.
    pub(super) fn form_within(&mut self, operand: Operand, range: Interval) -> Option<Poly> {
        let form = self.form(operand);
        if self.is_within(&form, range) {
            return Some(form);
        }
        // A check may have bounded the number where its form says nothing.
        let Operand::Value(value) = operand else {
            return None;
        };
        [Unsigned, Signed].into_iter().find_map(|sign| {
            let reading = self
                .readings
                .get(&(value, sign))
                .filter(|&reading| *reading != form)?
                .clone();
            self.is_within(&reading, range).then_some(reading)
        })
    }

    /// Notes if an instruction's 64-bit operands fit 32 bits, with the sign `first` or else the other.
    pub(super) fn note_fit(&mut self, result: Value, operands: &[Operand], first: Sign) {
        let other = if first == Signed { Unsigned } else { Signed };
        self.note_first_fit(result, operands, &[Fit::As(first), Fit::As(other)]);
    }

    fn note_first_fit(&mut self, result: Value, operands: &[Operand], fits: &[Fit]) {
        if self.function.type_of(operands[0]) != Type::I64 {
            return;
        }
        let found = fits.iter().find(|&&fit| {
            let range = match fit {
                Fit::As(sign) => narrow_range(sign),
                Fit::Natural => Interval::new(0, narrow_range(Signed).high),
            };
            operands
                .iter()
                .all(|&operand| self.form_within(operand, range).is_some())
        });
        self.findings.fits.extend(found.map(|&fit| (result, fit)));
    }

    /// The form of an instruction's result, if anything is known of it.
    pub(super) fn number(&mut self, result: Value, op: &Op, ty: Type) -> Option<Poly> {
        match *op {
            Op::Query(query) => self.query(query),
            Op::Binary(op, a, b) => self.binary(result, op, a, b, ty),
            Op::Cast(Cast::Truncate, a) if self.function.type_of(a) != Type::I128 => {
                Some(self.form(a))
            }
            Op::Cast(Cast::Extend(Unsigned), a) if self.function.type_of(a) == Type::Bool => {
                self.select(a, Operand::constant(ty, 1), Operand::constant(ty, 0))
            }
            Op::Cast(Cast::Extend(sign), a) if self.function.type_of(a) != Type::Bool => {
                Some(self.exact(a, sign))
            }
            Op::Select(condition, a, b) => self.select(condition, a, b),
            Op::Unary(UnaryOp::CountOnes | UnaryOp::LeadingZeros | UnaryOp::TrailingZeros, _) => {
                Some(self.solver.variable(Interval::new(0, ty.bits().into())))
            }
            _ => None,
        }
    }

    fn binary(
        &mut self,
        result: Value,
        op: BinaryOp,
        a: Operand,
        b: Operand,
        ty: Type,
    ) -> Option<Poly> {
        let power = match b {
            Operand::Const(_, by) if by < ty.bits().into() => Some(Poly::constant(1 << by)),
            _ => None,
        };
        match op {
            BinaryOp::Add => self.form(a).plus(&self.form(b)),
            BinaryOp::Sub => self.form(a).minus(&self.form(b)),
            BinaryOp::Mul => self.form(a).times(&self.form(b)),
            BinaryOp::Shl => self.form(a).times(&power?),
            BinaryOp::Shr(sign) => {
                let (power, dividend) = (power?, self.exact(a, sign));
                if power.constant_term() < 1 << 32 {
                    self.note_first_fit(result, &[a], &[Fit::As(sign), Fit::As(Unsigned)]);
                }
                self.quotient(dividend, power)
            }
            BinaryOp::Div(sign) | BinaryOp::Rem(sign) => {
                let (dividend, divisor) = (self.exact(a, sign), self.exact(b, sign));
                self.note_first_fit(result, &[a, b], &[Fit::Natural, Fit::As(sign)]);
                let natural = Interval::new(0, Interval::full(ty, sign).high);
                if sign == Signed
                    && !(self.is_within(&dividend, natural) && self.is_within(&divisor, natural))
                {
                    return None;
                }
                match op {
                    BinaryOp::Div(_) => self.quotient(dividend, divisor),
                    _ => self.remainder(dividend, divisor),
                }
            }
            BinaryOp::Min(sign) | BinaryOp::Max(sign) => {
                let forms = [self.exact(a, sign), self.exact(b, sign)];
                self.note_fit(result, &[a, b], sign);
                self.extreme(matches!(op, BinaryOp::Min(_)), forms)
            }
            BinaryOp::And => self.masked([a, b], ty),
            BinaryOp::Or | BinaryOp::Xor => {
                let (a, b) = (self.form(a), self.form(b));
                let (x, y) = (self.solver.range(&a)?, self.solver.range(&b)?);
                let whole = Interval::full(ty, Unsigned);
                if !x.is_within(whole) || !y.is_within(whole) {
                    return None;
                }
                let ones = ((x.high | y.high) as u128 + 1).next_power_of_two() as i128 - 1;
                let mixed = self.solver.variable(Interval::new(0, ones));
                self.solver.define(&mixed, &a.plus(&b)?, Basis::Loose);
                Some(mixed)
            }
        }
    }

    /// Rounded down, by a divisor that is positive here.
    fn quotient(&mut self, dividend: Poly, divisor: Poly) -> Option<Poly> {
        if let Some(exact) = dividend.over(&divisor) {
            return Some(exact);
        }
        if dividend.is_uniform() && divisor.is_uniform() {
            return self.solver.derive(Symbol::Quotient, dividend, divisor);
        }
        let range = self.solver.range(&dividend)?;
        let range = match divisor.as_constant() {
            Some(by @ 1..) => Interval::new(range.low.div_euclid(by), range.high.div_euclid(by)),
            _ => Interval::new(range.low.min(0), range.high.max(0)),
        };
        let most = match divisor
            .is_uniform()
            .then(|| self.solver.upper_bound(&dividend))
            .flatten()
        {
            Some(most) => self.solver.derive(Symbol::Quotient, most, divisor.clone()),
            None => (range.high < MAX_TABLE && range.low == 0).then(|| Poly::constant(range.high)),
        };
        let quotient = self.solver.variable(range);
        let product = quotient.times(&divisor)?;
        if divisor.as_constant().is_some() {
            self.solver.define(
                &dividend,
                &product.plus(&divisor)?.plus_constant(-1),
                Basis::Implied,
            );
        } else {
            // Only a constant divisor, of a shift, can meet a negative dividend.
            self.solver
                .define(&Poly::default(), &quotient, Basis::Implied);
            self.solver.define(&quotient, &dividend, Basis::Loose);
        }
        self.solver.define(&product, &dividend, Basis::Implied);
        if let Some(most) = most {
            self.solver.define(&quotient, &most, Basis::Implied);
        }
        Some(quotient)
    }

    /// Of a dividend that is not negative, by a divisor that is positive here.
    fn remainder(&mut self, dividend: Poly, divisor: Poly) -> Option<Poly> {
        let mut itself = None;
        if dividend.is_uniform() && divisor.is_uniform() {
            let quotient = self.quotient(dividend.clone(), divisor.clone())?;
            itself = dividend.clone().plus_product(&quotient.negated(), &divisor);
        }
        let last = divisor.plus_constant(-1);
        let remainder = self
            .solver
            .variable(Interval::new(0, self.solver.range(&last)?.high.max(0)));
        self.solver
            .define(&Poly::default(), &remainder, Basis::Implied);
        self.solver.define(
            &remainder,
            itself.as_ref().unwrap_or(&dividend),
            Basis::Implied,
        );
        if let Some(itself) = itself {
            self.solver.define(&itself, &remainder, Basis::Implied);
        }
        self.solver.define(&remainder, &last, Basis::Implied);
        Some(remainder)
    }

    /// An `and` is at most each of its operands.
    fn masked(&mut self, operands: [Operand; 2], ty: Type) -> Option<Poly> {
        // Clearing low bits rounds down.
        if let Operand::Const(_, mask) = operands[1]
            && let step @ 2.. = -ty.sign_extend(mask)
            && step.count_ones() == 1
        {
            let whole = self.exact(operands[0], Unsigned);
            return self.quotient(whole, Poly::constant(step))?.scaled(step);
        }
        let limits = operands.map(|operand| self.exact(operand, Unsigned));
        let highs = limits.iter().filter_map(|limit| self.solver.range(limit));
        let high = highs.map(|range| range.high).min()?;
        let masked = self.solver.variable(Interval::new(0, high.max(0)));
        self.solver
            .define(&Poly::default(), &masked, Basis::Implied);
        for limit in limits {
            let is_loose = limit.as_constant().is_some_and(|mask| mask >= MAX_TABLE);
            self.solver.define(
                &masked,
                &limit,
                if is_loose {
                    Basis::Loose
                } else {
                    Basis::Implied
                },
            );
        }
        Some(masked)
    }

    fn extreme(&mut self, is_least: bool, [a, b]: [Poly; 2]) -> Option<Poly> {
        if a.is_uniform() && b.is_uniform() && !self.solver.is_wild(&a) && !self.solver.is_wild(&b)
        {
            return self.solver.derive(
                if is_least {
                    Symbol::Least
                } else {
                    Symbol::Greatest
                },
                a,
                b,
            );
        }
        let (x, y) = (self.solver.range(&a)?, self.solver.range(&b)?);
        let pick = if is_least { i128::min } else { i128::max };
        let cases = [&a, &b].map(|value| Case {
            value: value.clone(),
            facts: Vec::new(),
        });
        let extreme = self.solver.choice(
            Interval::new(pick(x.low, y.low), pick(x.high, y.high)),
            cases.into(),
        );
        // The later fact is tried first, and a uniform bound is the likelier to serve.
        for operand in if a.is_uniform() { [b, a] } else { [a, b] } {
            let (least, most) = if is_least {
                (&extreme, &operand)
            } else {
                (&operand, &extreme)
            };
            self.solver.define(least, most, Basis::Implied);
        }
        Some(extreme)
    }

    fn select(&mut self, condition: Operand, a: Operand, b: Operand) -> Option<Poly> {
        if let Some(truth) = self.truth(condition) {
            return Some(self.form(if truth { a } else { b }));
        }
        let cases = [(true, a), (false, b)].map(|(truth, arm)| {
            let mark = self.solver.mark();
            self.assume(condition, truth, Basis::Branch);
            Case {
                value: self.form(arm),
                facts: self.solver.restore(mark),
            }
        });
        self.one_of(cases.into())
    }

    pub(super) fn one_of(&mut self, cases: Vec<Case>) -> Option<Poly> {
        if cases
            .iter()
            .all(|case| case.value == cases[0].value && case.value.is_uniform())
        {
            return Some(cases.first()?.value.clone());
        }
        let mut range = Interval::new(i128::MAX, i128::MIN);
        for case in &cases {
            let own = self.solver.range(&case.value)?;
            range = Interval::new(range.low.min(own.low), range.high.max(own.high));
        }
        Some(self.solver.choice(range, cases))
    }
}
