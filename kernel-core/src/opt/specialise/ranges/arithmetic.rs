//! Gives the result of each integer operation a polynomial.
//!
//! Sums and products map directly. Any other result gets a new variable, which is defined by
//! inequalities: `q = a / 4` has `4 * q <= a <= 4 * q + 3`, and `m = min(a, b)` has `m <= a` and
//! `m <= b`. If the operands of a quotient, minimum or maximum are symbolic, the result is a new
//! symbol instead, which the host computes.

use super::{Analysis, Certainty, Fit, narrow_range};
use crate::analysis::Interval;
use crate::ir::Sign::{Signed, Unsigned};
use crate::ir::*;
use crate::opt::specialise::solver::FactKind::{Branch, Loose, Plain};
use crate::opt::specialise::solver::{
    Allow, Case, Poly, Precondition, Role, Symbol, quotient_range,
};

/// If a mask or a shift keeps a number below this, it is probably meant to index a table of that
/// size, so the bound is not a loose one.
const MAX_TABLE: i128 = 1 << 24;
/// The furthest that a stencil is taken to reach.
const MAX_STEP: i128 = 16;

impl Analysis<'_> {
    /// Whether `poly` is within `range` on the current path. This may add size limits to the guard.
    pub(super) fn is_within(&mut self, poly: &Poly, range: Interval) -> bool {
        let precondition = self.solver.solve_within(poly, range, Allow::SizeLimits);
        self.solver.add_to_guard(precondition)
    }

    /// Like `is_within`, for an unsigned range. It may also make the guard test that a symbolic
    /// polynomial is not negative.
    fn is_unsigned_within(&mut self, poly: &Poly, range: Interval) -> bool {
        // If `n` is an argument, `n - 1` is hardly ever meant to wrap.
        if poly.is_symbolic()
            && poly.terms().iter().any(|term| term.1 > 0)
            && self.solver.solve(poly, Allow::Nothing) != Precondition::Always
            && self.guard_check(|this| this.solve_check(poly, Certainty::Likely))
        {
            self.solver.assume(poly.clone(), Plain);
        }
        self.is_within(poly, range)
    }

    /// A polynomial that is exactly the operand, read with `sign`.
    pub(super) fn exact(&mut self, operand: Operand, sign: Sign) -> Poly {
        let ty = self.function.type_of(operand);
        match (operand, sign) {
            (Operand::Const(_, bits), Unsigned) => return Poly::constant(bits as i128),
            (Operand::Value(value), _) if !self.polys.contains_key(&value) => {
                return self.opaque(operand, sign);
            }
            _ => {}
        }
        let (poly, range) = (self.poly(operand), Interval::full(ty, sign));
        let is_exact = match sign {
            Signed => self.is_within(&poly, range),
            Unsigned => self.is_unsigned_within(&poly, range),
        };
        if is_exact {
            poly
        } else {
            self.opaque(operand, sign)
        }
    }

    /// A polynomial for the operand that is within `range`, which must be no wider than the
    /// operand's type.
    pub(super) fn poly_within(&mut self, operand: Operand, range: Interval) -> Option<Poly> {
        let poly = self.poly(operand);
        if self.is_within(&poly, range) {
            return Some(poly);
        }
        // A check may have bounded the operand's opaque variable, which says nothing about its
        // polynomial.
        let Operand::Value(value) = operand else {
            return None;
        };
        [Unsigned, Signed].into_iter().find_map(|sign| {
            let opaque = self
                .opaque
                .get(&(value, sign))
                .filter(|&opaque| *opaque != poly)?
                .clone();
            self.is_within(&opaque, range).then_some(opaque)
        })
    }

    /// Records whether an instruction's 64-bit operands fit 32 bits. It tries the sign `first`
    /// before the other.
    pub(super) fn note_fit(&mut self, result: Value, operands: &[Operand], first: Sign) {
        let other = if first == Signed { Unsigned } else { Signed };
        self.note_first_fit(result, operands, &[Fit::As(first), Fit::As(other)]);
    }

    /// Records the first of `fits` that holds for all the operands.
    fn note_first_fit(&mut self, result: Value, operands: &[Operand], fits: &[Fit]) {
        if self.function.type_of(operands[0]) != Type::I64 {
            return;
        }
        let found = fits.iter().find(|&&fit| {
            let range = match fit {
                Fit::As(sign) => narrow_range(sign),
                Fit::Both | Fit::Saturated => Interval::new(0, narrow_range(Signed).high),
            };
            let mut may_saturate = fit == Fit::Saturated;
            operands.iter().all(|&operand| {
                self.conversions.contains(&operand) && std::mem::take(&mut may_saturate)
                    || self.poly_within(operand, range).is_some()
            })
        });
        self.proved.fits.extend(found.map(|&fit| (result, fit)));
    }

    /// The polynomial of an instruction's result, if anything is known about it.
    pub(super) fn integer(&mut self, result: Value, op: &Op, ty: Type) -> Option<Poly> {
        match *op {
            Op::Query(query) => self.query(query),
            Op::Binary(op, a, b) => self.binary(result, op, a, b, ty),
            Op::Cast(Cast::Truncate, a) if self.function.type_of(a) != Type::I128 => {
                Some(self.poly(a))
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
            BinaryOp::Add => self.poly(a).plus(&self.poly(b)),
            BinaryOp::Sub => self.poly(a).minus(&self.poly(b)),
            BinaryOp::Mul => self.poly(a).times(&self.poly(b)),
            BinaryOp::Shl => self.poly(a).times(&power?),
            BinaryOp::Shr(sign) => {
                let (power, dividend) = (power?, self.exact(a, sign));
                if power.constant_term() < 1 << 32 {
                    self.note_first_fit(result, &[a], &[Fit::As(sign), Fit::As(Unsigned)]);
                }
                self.quotient(dividend, power)
            }
            BinaryOp::Div(sign) | BinaryOp::Rem(sign) => {
                let (dividend, divisor) = (self.exact(a, sign), self.exact(b, sign));
                self.note_first_fit(result, &[a, b], &[Fit::Both, Fit::As(sign)]);
                if matches!(op, BinaryOp::Rem(_)) {
                    self.note_wrap_around(result, &dividend, &divisor, sign);
                }
                let non_negative = Interval::new(0, Interval::full(ty, sign).high);
                if sign == Signed
                    && !(self.is_within(&dividend, non_negative)
                        && self.is_within(&divisor, non_negative))
                {
                    let is_remainder = matches!(op, BinaryOp::Rem(_));
                    return is_remainder.then(|| self.signed_remainder(&divisor))?;
                }
                match op {
                    BinaryOp::Div(_) => self.quotient(dividend, divisor),
                    _ => self.remainder(dividend, divisor),
                }
            }
            BinaryOp::Min(sign) | BinaryOp::Max(sign) => {
                let polys = [self.exact(a, sign), self.exact(b, sign)];
                match op {
                    BinaryOp::Min(Unsigned)
                        if [a, b].iter().any(|it| self.conversions.contains(it)) =>
                    {
                        self.note_first_fit(result, &[a, b], &[Fit::Saturated])
                    }
                    _ => self.note_fit(result, &[a, b], sign),
                }
                self.min_or_max(matches!(op, BinaryOp::Min(_)), polys)
            }
            BinaryOp::And => self.masked([a, b], ty),
            // The result has no bit above the highest of either operand, and is at most their sum.
            BinaryOp::Or | BinaryOp::Xor => {
                let (a, b) = (self.poly(a), self.poly(b));
                let (x, y) = (self.solver.range(&a)?, self.solver.range(&b)?);
                let whole = Interval::full(ty, Unsigned);
                if !x.is_within(whole) || !y.is_within(whole) {
                    return None;
                }
                let ones = ((x.high | y.high) as u128 + 1).next_power_of_two() as i128 - 1;
                let mixed = self.solver.variable(Interval::new(0, ones));
                self.solver.define(&mixed, &a.plus(&b)?, Loose);
                Some(mixed)
            }
        }
    }

    /// The quotient, rounded down. The divisor is positive, or the division would be undefined.
    fn quotient(&mut self, dividend: Poly, divisor: Poly) -> Option<Poly> {
        if let Some(exact) = dividend.divided_by(&divisor) {
            return Some(exact);
        }
        if dividend.is_symbolic() && divisor.is_symbolic() {
            return self
                .solver
                .derived_symbol(Symbol::Quotient, dividend, divisor);
        }
        let range = quotient_range(self.solver.range(&dividend)?, &divisor);
        // A direct upper bound saves the solver from having to eliminate the dividend's variables.
        let most = if divisor.is_symbolic()
            && let Some(most) = self.solver.upper_bound(&dividend)
        {
            (self.solver).derived_symbol(Symbol::Quotient, most, divisor.clone())
        } else {
            (range.high < MAX_TABLE && range.low == 0).then(|| Poly::constant(range.high))
        };
        let solver = &mut self.solver;
        let quotient = solver.variable(range);
        let product = quotient.times(&divisor)?;
        if let Some(divisor) = divisor.as_constant() {
            let last = product.clone().plus_constant(divisor - 1);
            solver.define(&dividend, &last, Plain);
        } else {
            // The dividend can be negative only in a right shift, whose divisor is a constant.
            solver.define(&Poly::default(), &quotient, Plain);
            solver.define(&quotient, &dividend, Loose);
        }
        solver.define(&product, &dividend, Plain);
        if let Some(most) = most {
            solver.define(&quotient, &most, Plain);
        }
        Some(quotient)
    }

    /// The remainder of a non-negative dividend. The divisor is positive, or the division would be
    /// undefined.
    fn remainder(&mut self, dividend: Poly, divisor: Poly) -> Option<Poly> {
        let is_symbolic = dividend.is_symbolic() && divisor.is_symbolic();
        let mut exact = None;
        if is_symbolic || divisor.as_constant().is_some() {
            let quotient = self.quotient(dividend.clone(), divisor.clone());
            exact = quotient.and_then(|it| dividend.clone().plus_product(&it.negated(), &divisor));
        }
        let (solver, last) = (&mut self.solver, divisor.plus_constant(-1));
        let remainder = solver.natural(solver.range(&last)?.high.max(0));
        if let Some(exact) = exact {
            // For a variable, this serves to cancel the dividend in `i - i % 4`.
            let kind = if is_symbolic { Plain } else { Loose };
            solver.define(&remainder, &exact, kind);
            solver.define(&exact, &remainder, kind);
        }
        if !is_symbolic {
            solver.define(&remainder, &dividend, Plain);
        }
        solver.define(&remainder, &last, Plain);
        solver.set_role(&remainder, Role::Data);
        Some(remainder)
    }

    /// The remainder of a dividend that may be negative, if the divisor is positive.
    fn signed_remainder(&mut self, divisor: &Poly) -> Option<Poly> {
        let last = divisor.clone().plus_constant(-1);
        let high = self.solver.range(&last)?.high;
        (high >= 0 && self.is_within(divisor, Interval::new(0, high + 1))).then_some(())?;
        let remainder = self.solver.variable(Interval::new(-high, high));
        self.solver.define(&remainder, &last, Plain);
        self.solver.define(&last.negated(), &remainder, Plain);
        self.solver.set_role(&remainder, Role::Data);
        Some(remainder)
    }

    /// Recognises the remainder of a periodic boundary, such as `(x + width - 1) % width`, where `x`
    /// is a thread's position. If the launch is no wider than `width`, a subtraction or two can
    /// replace the division.
    fn note_wrap_around(
        &mut self,
        result: Value,
        dividend: &Poly,
        divisor: &Poly,
        sign: Sign,
    ) -> Option<()> {
        (divisor.is_symbolic() && divisor.as_constant().is_none()).then_some(())?;
        let positions = Axis::ALL.map(|axis| self.query(Query::GlobalIdx(axis)));
        let shifts = positions
            .iter()
            .filter_map(|it| dividend.minus(it.as_ref().filter(|it| !it.is_symbolic())?));
        let (periods, step) = Vec::from_iter(shifts).iter().find_map(|shift| {
            (0..=1).find_map(|periods| {
                let step = self
                    .solver
                    .range(&shift.minus(&divisor.scaled(periods)?)?)?;
                step.is_within(Interval::new(-MAX_STEP, MAX_STEP))
                    .then_some((periods, step))
            })
        })?;
        // Without a shift the divisor is probably smaller than the launch. A signed position is the
        // exception, as the centre of a stencil whose offsets are signed.
        (periods > 0 || step != Interval::exactly(0) || sign == Signed).then_some(())?;
        let subtractions = periods + i128::from(step.high > 0);
        let below = divisor
            .scaled(subtractions + 1)?
            .minus(dividend)?
            .at_least(1);
        let mut goals = vec![below];
        if sign == Signed {
            goals.extend([divisor.plus(dividend)?.at_least(1), divisor.at_least(1)]);
        }
        let holds = self.guard_check(|this| this.require_all(goals, Certainty::Doubtful));
        holds.then(|| _ = self.proved.wrap_arounds.insert(result, subtractions as u32))
    }

    /// A bitwise `And`, which is at most each of its operands.
    fn masked(&mut self, operands: [Operand; 2], ty: Type) -> Option<Poly> {
        // Clearing the low bits rounds down to a multiple of a power of two.
        if let Operand::Const(_, mask) = operands[1]
            && let power @ 2.. = -ty.sign_extend(mask)
            && power.count_ones() == 1
        {
            let whole = self.exact(operands[0], Unsigned);
            return self.quotient(whole, Poly::constant(power))?.scaled(power);
        }
        let limits = operands.map(|operand| self.exact(operand, Unsigned));
        let ranges = limits.iter().filter_map(|limit| self.solver.range(limit));
        let high = ranges.map(|range| range.high).min()?;
        let masked = self.solver.natural(high.max(0));
        for limit in limits {
            let is_loose = limit.as_constant().is_some_and(|mask| mask >= MAX_TABLE);
            let kind = if is_loose { Loose } else { Plain };
            self.solver.define(&masked, &limit, kind);
        }
        self.solver.set_role(&masked, Role::Data);
        Some(masked)
    }

    pub(super) fn min_or_max(&mut self, is_min: bool, [a, b]: [Poly; 2]) -> Option<Poly> {
        let solver = &mut self.solver;
        if a.is_symbolic()
            && b.is_symbolic()
            && !solver.has_arbitrary_data(&a)
            && !solver.has_arbitrary_data(&b)
        {
            return solver.derived_symbol(if is_min { Symbol::Min } else { Symbol::Max }, a, b);
        }
        let (x, y) = (solver.range(&a)?, solver.range(&b)?);
        let pick = if is_min { i128::min } else { i128::max };
        let range = Interval::new(pick(x.low, y.low), pick(x.high, y.high));
        let cases = [&a, &b].map(|value| Case {
            value: value.clone(),
            facts: Vec::new(),
        });
        let result = solver.variable_with_cases(range, cases.into());
        // The solver tries the newest fact first, and a symbolic bound is the likelier to help.
        for operand in if a.is_symbolic() { [b, a] } else { [a, b] } {
            match is_min {
                true => solver.define(&result, &operand, Plain),
                false => solver.define(&operand, &result, Plain),
            }
        }
        Some(result)
    }

    fn select(&mut self, condition: Operand, a: Operand, b: Operand) -> Option<Poly> {
        if let Some(truth) = self.truth(condition) {
            return Some(self.poly(if truth { a } else { b }));
        }
        let cases = [(true, a), (false, b)].map(|(truth, arm)| {
            let mark = self.solver.mark();
            self.assume(condition, truth, Branch);
            Case {
                value: self.poly(arm),
                facts: self.solver.restore(mark),
            }
        });
        self.merge(cases.into())
    }

    /// The polynomial of a value that is one of `cases`, as the result of a select or a block is.
    pub(super) fn merge(&mut self, cases: Vec<Case>) -> Option<Poly> {
        if cases
            .iter()
            .all(|case| case.value == cases[0].value && case.value.is_symbolic())
        {
            return Some(cases.first()?.value.clone());
        }
        let mut range = Interval::new(i128::MAX, i128::MIN);
        for case in &cases {
            range = range.hull(self.solver.range(&case.value)?);
        }
        Some(self.solver.variable_with_cases(range, cases))
    }
}
