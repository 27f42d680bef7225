//! Derives the facts that the search could not find by itself, because it only ever combines a fact
//! with the goal.

use super::{Fact, FactKind, Poly, Solver, Symbol, facts_to_try};

impl Solver {
    /// Records `poly >= 0` for the current path, with the facts that follow from it most directly.
    pub fn assume(&mut self, poly: Poly, kind: FactKind) {
        if poly.as_constant().is_some() {
            return;
        }
        if kind == FactKind::Branch {
            let by_division = self.divided_by_symbols(&poly).map(|poly| Fact {
                poly,
                kind: FactKind::Plain,
            });
            for fact in self.consequences(&poly).into_iter().chain(by_division) {
                self.push_fact(fact);
            }
        }
        // The original is tried first, because it leads to a precondition without a division.
        if kind != FactKind::Loose
            && let Some(poly) = self.divided_by_constant(&poly)
        {
            self.push_fact(Fact { poly, kind });
        }
        self.push_fact(Fact { poly, kind });
    }

    /// Records `difference != 0` for the current path, as far as that lowers an upper bound.
    ///
    /// This is how an index wraps around: where `x + 1 != width`, `x + 1` stays below `width` if
    /// its greatest value is `width`. With `most` as the greatest difference, the fact is
    /// `difference <= most - 1 + min(1, |most|)`.
    pub fn assume_nonzero(&mut self, difference: Poly, kind: FactKind) -> Option<()> {
        let Some((atom, _)) = difference.newest_variable() else {
            let distance = self.absolute(difference)?;
            self.assume(distance.at_least(1), kind);
            return Some(());
        };
        let rising = match difference.split(atom).0.as_constant()? > 0 {
            true => difference,
            false => difference.negated(),
        };
        let most = self.upper_bound(&rising)?;
        let distance = self.absolute(most.clone())?;
        let is_apart = self.derived_symbol(Symbol::Min, distance, Poly::constant(1))?;
        let poly = most.plus(&is_apart)?.plus_constant(-1).minus(&rising)?;
        let kind = FactKind::Plain;
        self.push_fact(Fact { poly, kind });
        Some(())
    }

    /// The absolute value of a symbolic polynomial.
    pub fn absolute(&mut self, symbolic: Poly) -> Option<Poly> {
        self.derived_symbol(Symbol::Max, symbolic.clone(), symbolic.negated())
    }

    /// Tightens a fact over the integers: `16 * t <= n` implies `t <= floor(n / 16)`. If the
    /// constant divides the symbolic part, rounding gains nothing.
    fn divided_by_constant(&mut self, poly: &Poly) -> Option<Poly> {
        let (variable_part, symbolic) = poly.split_symbolic();
        let divisor = Poly::constant(variable_part.content());
        (divisor.constant_term() > 1 && symbolic.divided_by(&divisor).is_none()).then_some(())?;
        let quotient = self.derived_symbol(Symbol::Quotient, symbolic, divisor.clone())?;
        variable_part.divided_by(&divisor)?.plus(&quotient)
    }

    /// The same for a symbolic factor: `row * width <= n` implies `row <= floor(n / width)`.
    ///
    /// That holds only if `width` is positive. If it is zero, the quotient is zero, and the bound
    /// must be raised to the end of the variable's range.
    fn divided_by_symbols(&mut self, poly: &Poly) -> Option<Poly> {
        let (atom, position) = poly.newest_variable()?;
        let (coefficient, limit) = poly.split(atom);
        let (factor, high) = (coefficient.negated(), self.variables[position].range.high);
        let applies = factor.as_constant().is_none() && factor.is_symbolic() && limit.is_symbolic();
        (applies && self.range(&factor)?.low >= 0).then_some(())?;
        let quotient = self.derived_symbol(Symbol::Quotient, limit, factor.clone())?;
        let is_positive = self.derived_symbol(Symbol::Min, factor, Poly::constant(1))?;
        let most = quotient.plus(&is_positive.at_most(1).scaled(high)?)?;
        most.minus(&atom.into())
    }

    /// Up to two facts about older variables that follow from `poly` by transitivity: `a < b` and
    /// `b <= n` give `a < n`. The search would miss these, since `a < b` is filed under `b`, which
    /// a goal about `a` does not mention.
    fn consequences(&self, poly: &Poly) -> Vec<Fact> {
        let Some((atom, position)) = poly.newest_variable() else {
            return Vec::new();
        };
        let facts = &self.variables[position].facts;
        let sums = facts_to_try(facts).into_iter().filter_map(|at| {
            let kind = match facts[at].kind {
                FactKind::Loose => return None,
                FactKind::Branch => FactKind::Plain,
                kind => kind,
            };
            let poly = facts[at].poly.plus(poly)?;
            (poly.newest_variable()?.0 < atom).then_some(Fact { poly, kind })
        });
        sums.take(2).collect()
    }
}
