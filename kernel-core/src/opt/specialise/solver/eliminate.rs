//! The solver's search, which eliminates a goal's variables from the newest to the oldest. The
//! comment on the `solver` module explains the algorithm, and numbers the steps that are cited
//! here.
//!
//! [`Solver::upper_bound`] reuses the search to compute a symbolic bound. In that mode,
//! [`Aim::Bound`], a result `NonNegative(p)` stands for the number `p`, and not for `p >= 0`.

use Precondition::{All, Always, Any, Never, NonNegative};

use super::polynomial::AtomKind;
use super::polynomial::Monomial;
use super::{Atom, Case, Fact, FactKind, Poly, Solver, Symbol, facts_to_try};
use crate::analysis::Interval;

/// The most subgoals that are tried for one goal, and for one kernel.
const MAX_SUBGOALS_PER_GOAL: u32 = 240;
const MAX_SUBGOALS_PER_KERNEL: u32 = 30_000;
/// Past this many, a goal that has a precondition gets no alternatives to it, so that subgoals
/// remain for its other parts.
const MAX_SUBGOALS_FOR_ALTERNATIVES: u32 = MAX_SUBGOALS_PER_GOAL / 3;
/// A typical value for a product of a launch's sizes. It serves only to judge whether a condition
/// counts as a size limit, and the guard does not test it.
const ORDINARY_SIZE: i128 = 1 << 20;
/// A constant this large is taken to come from the range of a 32-bit or 64-bit type.
const TYPE_BOUND_THRESHOLD: i128 = 1 << 30;

/// Which preconditions a proof may ask of the guard.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Allow {
    /// None. The goal must follow from the facts and from what the guard already tests.
    Nothing,
    /// Only those that it takes a huge size to fail, such as `rows * pitch <= i32::MAX`. This is
    /// for goals that merely make the code faster, and that a correct launch might not meet.
    SizeLimits,
    /// Also tight ones, such as `threads <= len`. This is for checks, which a correct launch
    /// passes.
    Anything,
}

/// A condition on symbols that is sufficient for a goal to hold.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Precondition {
    /// The goal is proved outright.
    Always,
    /// No launch is accepted: the goal is false, or the search gave up.
    Never,
    /// This symbolic polynomial is not negative.
    NonNegative(Poly),
    Any(Vec<Precondition>),
    All(Vec<Precondition>),
}

/// What the search is for.
#[derive(Clone, Copy, PartialEq)]
enum Aim {
    Prove(Allow),
    /// To find a symbolic lower bound of the goal. Substitution can only lower a goal, so the
    /// search is the same. Its result is read as a number, with `Any` as a maximum and `All` as a
    /// minimum.
    Bound,
}

/// How many subgoals the search has tried for the current goal, and for the whole kernel.
#[derive(Default)]
pub struct SubgoalCounts {
    goal: u32,
    kernel: u32,
}

impl Precondition {
    /// The conjunction of two preconditions.
    pub fn and(self, other: Precondition) -> Precondition {
        match (self, other) {
            (Never, _) | (_, Never) => Never,
            (Always, only) | (only, Always) => only,
            (a, b) if a == b => a,
            (a, b) => All(vec![a, b]),
        }
    }

    /// The parts of a disjunction, or else just this precondition.
    pub(super) fn alternatives(&self) -> &[Precondition] {
        match self {
            Any(alternatives) => alternatives,
            _ => std::slice::from_ref(self),
        }
    }
}

impl Solver {
    /// A precondition for `goal >= 0` to hold on the current path.
    pub fn solve(&mut self, goal: &Poly, allow: Allow) -> Precondition {
        self.subgoals.goal = 0;
        self.eliminate(goal, Aim::Prove(allow))
    }

    /// A precondition for a goal that a correct launch meets, and whether it rests on a
    /// [`FactKind::Check`]. Such a fact is used only if there is no other way.
    pub fn solve_check(&mut self, goal: &Poly) -> (Precondition, bool) {
        use FactKind::{Check, Redundant};
        let has_checks = self.path.iter().any(|fact| fact.kind == Check);
        let mut attempt = |ignored, allow| {
            self.ignored = ignored;
            let precondition = self.solve(goal, allow);
            self.ignored = &[];
            precondition
        };
        match attempt(&[Check, Redundant], Allow::Anything) {
            Always => (Always, false),
            Never => (attempt(&[], Allow::Anything), true),
            _ if has_checks && attempt(&[Redundant], Allow::Nothing) == Always => (Always, false),
            direct => (direct, false),
        }
    }

    /// Whether every launch of ordinary size meets the precondition, or else none does.
    pub fn only_limits_sizes(&self, precondition: &Precondition) -> bool {
        match precondition {
            Always | Never => true,
            NonNegative(poly) => self.is_size_limit(poly),
            Any(parts) => parts.iter().any(|part| self.only_limits_sizes(part)),
            All(parts) => parts.iter().all(|part| self.only_limits_sizes(part)),
        }
    }

    /// A precondition for `poly` to be within `range` on the current path.
    pub fn solve_within(&mut self, poly: &Poly, range: Interval, allow: Allow) -> Precondition {
        if self.range(poly).is_some_and(|own| own.is_within(range)) {
            return Always;
        }
        match self.solve(&poly.at_least(range.low), allow) {
            Never => Never,
            lower => lower.and(self.solve(&poly.at_most(range.high), allow)),
        }
    }

    /// A symbolic polynomial that `poly` does not exceed on the current path.
    pub fn upper_bound(&mut self, poly: &Poly) -> Option<Poly> {
        self.subgoals.goal = 0;
        let bound = self.eliminate(&poly.clone().negated(), Aim::Bound);
        Some(self.bound_as_poly(bound)?.negated())
    }

    /// Reads the result of [`Aim::Bound`] as a number.
    fn bound_as_poly(&mut self, bound: Precondition) -> Option<Poly> {
        let (make, parts): (fn(Poly, Poly) -> Symbol, _) = match bound {
            Always | Never => return None,
            NonNegative(poly) => return Some(poly),
            Any(parts) => (Symbol::Max, parts),
            All(parts) => (Symbol::Min, parts),
        };
        let mut parts = parts.into_iter();
        let first = self.bound_as_poly(parts.next()?)?;
        parts.try_fold(first, |so_far, part| {
            let part = self.bound_as_poly(part)?;
            self.derived_symbol(make, so_far, part)
        })
    }

    /// The disjunction of two preconditions, without any alternative that implies another.
    pub fn or(&self, a: Precondition, b: Precondition) -> Precondition {
        let (a, b) = match (a, b) {
            (Always, _) | (_, Always) => return Always,
            (Never, only) | (only, Never) => return only,
            both => both,
        };
        let mut kept = a.alternatives().to_vec();
        for new in b.alternatives() {
            if !kept.iter().any(|old| self.implies(new, old)) {
                kept.retain(|old| !self.implies(old, new));
                kept.push(new.clone());
            }
        }
        match kept.len() {
            1 => kept.remove(0),
            _ => Any(kept),
        }
    }

    /// Whether `a` is known to imply `b`.
    pub(super) fn implies(&self, a: &Precondition, b: &Precondition) -> bool {
        match (a, b) {
            (NonNegative(a), NonNegative(b)) => self.is_at_least(b, a),
            _ => a == b,
        }
    }

    /// Steps 1 to 4 of the algorithm.
    fn eliminate(&mut self, goal: &Poly, aim: Aim) -> Precondition {
        if aim != Aim::Bound {
            match self.range(goal) {
                Some(range) if range.low >= 0 => return Always,
                Some(range) if range.high < 0 => return Never,
                _ => {}
            }
        }
        self.subgoals.goal += 1;
        self.subgoals.kernel += 1;
        if self.subgoals.goal > MAX_SUBGOALS_PER_GOAL
            || self.subgoals.kernel > MAX_SUBGOALS_PER_KERNEL
        {
            return Never;
        }
        let Some((atom, position)) = goal.newest_variable() else {
            return self.solve_symbolic(goal, aim);
        };
        let (coefficient, _) = goal.split(atom);
        let sign = self.sign_of(&coefficient);
        if aim == Aim::Prove(Allow::Anything)
            && let Some(rest) = sign.and_then(|sign| self.bound_all_cases(goal, &coefficient, sign))
            && let found = self.eliminate(&rest, aim)
            && found != Never
        {
            return found;
        }
        let by_bounds = match sign {
            Some(sign) => self.substitute_bounds(goal, &coefficient, sign, aim),
            // Whichever sign the coefficient has at run time, one of these two proofs applies.
            None => match self.substitute_bounds(goal, &coefficient, 1, aim) {
                Never => Never,
                if_positive => if_positive.and(self.substitute_bounds(goal, &coefficient, -1, aim)),
            },
        };
        let is_enough = by_bounds == Always || aim == Aim::Bound && by_bounds != Never;
        if is_enough || self.variables[position].cases.is_empty() {
            return by_bounds;
        }
        let mut by_cases = Always;
        for case in self.variables[position].cases.clone() {
            by_cases = by_cases.and(self.solve_case(goal, atom, case, aim));
            if by_cases == Never {
                break;
            }
        }
        self.or(by_bounds, by_cases)
    }

    /// Replaces the goal's newest variable by one symbolic bound for all its cases. That loses
    /// little if the cases do not depend on the goal's other variables, nor on symbolic conditions.
    fn bound_all_cases(&mut self, goal: &Poly, coefficient: &Poly, sign: i128) -> Option<Poly> {
        let (atom, position) = goal.newest_variable()?;
        let is_other = |other: &Atom| *other != atom && self.role(*other).is_some();
        let others = goal.atoms().filter(is_other);
        let others = Vec::from_iter(others.flat_map(|other| self.with_case_variables(other)));
        let is_unrelated = |poly: &Poly| {
            let mut variables = poly.atoms().flat_map(|atom| self.with_case_variables(atom));
            !variables.any(|variable| others.contains(&variable))
        };
        let stands_alone = |case: &Case| {
            let branches = case
                .facts
                .iter()
                .filter(|fact| fact.kind == FactKind::Branch);
            let mut facts = branches.map(|fact| &fact.poly);
            is_unrelated(&case.value) && facts.all(|f| !f.is_symbolic() && is_unrelated(f))
        };
        let cases = &self.variables[position].cases;
        (!others.is_empty() && !cases.is_empty() && cases.iter().all(stands_alone)).then_some(())?;
        let signed = Poly::from(atom).scaled(sign)?;
        let least = self.eliminate(&signed, Aim::Bound);
        let fact = signed.minus(&self.bound_as_poly(least)?)?;
        self.substitute(goal, coefficient, sign, &fact, Aim::Bound)
    }

    /// The atom, and the variables that its cases mention. The lengths of two `Strided` parameters
    /// are related in this way, since both depend on `index()`.
    fn with_case_variables(&self, atom: Atom) -> impl Iterator<Item = Atom> {
        let cases = match atom.kind() {
            AtomKind::Variable(position) => &self.variables[position].cases[..],
            AtomKind::Symbol(_) => &[],
        };
        let facts = cases.iter().flat_map(|case| &case.facts);
        let polys = (cases.iter().map(|case| &case.value)).chain(facts.map(|fact| &fact.poly));
        let variables = (polys.flat_map(Poly::atoms)).filter(|&atom| self.role(atom).is_some());
        variables.chain([atom])
    }

    /// 1 if `poly` is known never to be negative, or -1 if it is known never to be positive.
    fn sign_of(&self, poly: &Poly) -> Option<i128> {
        match self.range(poly) {
            Some(range) if range.low >= 0 => Some(1),
            Some(range) if range.high <= 0 => Some(-1),
            _ if poly.is_symbolic() && self.is_known(poly) => Some(1),
            _ if poly.is_symbolic() && self.is_known(&poly.at_most(0)) => Some(-1),
            _ => None,
        }
    }

    /// Substitutes each bound of the goal's newest variable in turn, on the assumption that its
    /// coefficient has this `sign`. The last bound to be tried is the end of its constant range.
    fn substitute_bounds(
        &mut self,
        goal: &Poly,
        coefficient: &Poly,
        sign: i128,
        aim: Aim,
    ) -> Precondition {
        let (atom, position) = goal.newest_variable().expect("the caller found one");
        let range = self.variables[position].range;
        let facts = facts_to_try(&self.variables[position].facts);
        let mut found = Never;
        for at in facts.into_iter().map(Some).chain([None]) {
            let (fact, kind) = match at.map(|at| &self.variables[position].facts[at]) {
                Some(Fact { kind, .. }) if self.ignored.contains(kind) => continue,
                // It leads to nothing tight that the definitions do not, but to much that is absurd.
                Some(Fact {
                    poly,
                    kind: FactKind::Redundant,
                }) => (poly, FactKind::Loose),
                Some(Fact { poly, kind }) => (poly, *kind),
                None if sign > 0 => (&Poly::from(atom).at_least(range.low), FactKind::Loose),
                None => (&Poly::from(atom).at_most(range.high), FactKind::Loose),
            };
            let aim = match (aim, kind) {
                (Aim::Bound, FactKind::Loose) => continue,
                // There is a precondition already, and this bound could give only a size limit. One
                // is as good as another, so only an outright proof is of interest.
                (Aim::Prove(Allow::SizeLimits), _) | (_, FactKind::Loose) if found != Never => {
                    Aim::Prove(Allow::Nothing)
                }
                // A loose bound may lead only to a size limit.
                (Aim::Prove(Allow::Anything), FactKind::Loose) => Aim::Prove(Allow::SizeLimits),
                _ => aim,
            };
            if let Some(rest) = self.substitute(goal, coefficient, sign, fact, aim) {
                let alternative = self.eliminate(&rest, aim);
                found = self.or(found, alternative);
                let is_costly = self.subgoals.goal > MAX_SUBGOALS_FOR_ALTERNATIVES;
                if found == Always || (found != Never && is_costly) {
                    break;
                }
            }
        }
        found
    }

    /// Step 3: subtracts from the goal the non-negative multiple of `fact` that cancels its newest
    /// variable. Returns `None` if there is none, as when the fact bounds the wrong side.
    ///
    /// With `goal = c * v + r` and `fact = a * v + s`, where `c` and `a` have the same sign, the
    /// result is `goal - (c / a) * fact`.
    fn substitute(
        &self,
        goal: &Poly,
        coefficient: &Poly,
        sign: i128,
        fact: &Poly,
        aim: Aim,
    ) -> Option<Poly> {
        let (atom, _) = goal.newest_variable()?;
        let (fact_coefficient, _) = fact.split(atom);
        let Some(fact_coefficient) = fact_coefficient.as_constant() else {
            // A fact such as `q * n <= i` serves if the goal has a multiple of `q * n`.
            let multiple = coefficient.divided_by(&fact_coefficient)?;
            return match self.range(&multiple)?.low >= 0 {
                true => goal.clone().plus_product(&multiple.negated(), fact),
                false => None,
            };
        };
        if fact_coefficient.signum() != sign {
            return None;
        }
        let k = fact_coefficient.abs();
        match coefficient.divided_by(&Poly::constant(-fact_coefficient)) {
            Some(negated_multiple) => goal.clone().plus_product(&negated_multiple, fact),
            // Scaling the goal keeps its sign but not its value, so it is no way to find a bound.
            None if aim == Aim::Bound => None,
            // Scale the goal so that the multiple is whole. For an integer `g`, `g >= 0` is
            // equivalent to `k * g + k - 1 >= 0`.
            None => (goal.scaled(k)?.plus_constant(k - 1))
                .plus_product(&coefficient.scaled(-sign)?, fact),
        }
    }

    /// Proves the goal for one case of its newest variable, `atom`. It can do so by substituting
    /// the case's value, or by refuting one of the branch conditions that lead to the case.
    fn solve_case(&mut self, goal: &Poly, atom: Atom, case: Case, aim: Aim) -> Precondition {
        let mark = self.mark();
        for fact in &case.facts {
            self.push_fact(fact.clone());
        }
        // A huge value is a negative number that has wrapped. No real buffer is long enough for
        // such an index, so for a check or a bound the case must be refuted instead.
        let has_wrapped = matches!(aim, Aim::Prove(Allow::Anything) | Aim::Bound)
            && case.value.constant_term() >= TYPE_BOUND_THRESHOLD;
        let mut found = match goal.substituted(atom, &case.value) {
            Some(goal) if !has_wrapped => self.eliminate(&goal, aim),
            _ => Never,
        };
        for fact in case.facts {
            if fact.kind != FactKind::Branch {
                continue;
            }
            let aim = match (aim, &found) {
                (_, Always) => break,
                (Aim::Bound, _) if !has_wrapped => break,
                // As one alternative among others, refuting the case lets more launches pass.
                (Aim::Prove(Allow::Anything), found) if *found != Never => aim,
                // If refutation were the only proof, the guard would reject every launch that can
                // take the branch, although those may well be correct. So it must be outright.
                _ => Aim::Prove(Allow::Nothing),
            };
            let refutation = self.eliminate(&fact.poly.opposite(), aim);
            found = self.or(found, refutation);
        }
        self.restore(mark);
        found
    }

    /// Whether one symbolic fact, or one inequality of the guard, implies a symbolic goal.
    fn is_known(&self, goal: &Poly) -> bool {
        let facts = self.symbolic_facts.iter().map(|fact| &fact.poly);
        // For speed, consider only the facts whose last monomial occurs in the goal.
        let is_related = |fact: &Poly| {
            let last = fact.terms().last();
            last.is_some_and(|last| goal.terms().iter().any(|term| term.0 == last.0))
        };
        (facts.chain(self.guard.known_inequalities()))
            .any(|fact| is_related(fact) && self.is_at_least(goal, fact))
    }

    /// Step 2: a symbolic goal is its own precondition, if the aim allows one like it.
    fn solve_symbolic(&self, goal: &Poly, aim: Aim) -> Precondition {
        let is_allowed = match aim {
            Aim::Bound => true,
            _ if self.is_known(goal) => return Always,
            Aim::Prove(Allow::Nothing) => false,
            Aim::Prove(Allow::SizeLimits) => self.is_size_limit(goal),
            // Without a positive term it needs a size to be zero or an argument to be negative.
            // Both are taken to be rare.
            Aim::Prove(Allow::Anything) => goal.terms().iter().any(|term| term.1 > 0),
        };
        match is_allowed && !self.has_arbitrary_data(goal) {
            true => NonNegative(goal.clone()),
            false => Never,
        }
    }

    /// Whether a symbolic goal has a huge constant term, which outweighs all the terms that can be
    /// negative as long as sizes are ordinary.
    fn is_size_limit(&self, goal: &Poly) -> bool {
        let may_be_negative = |&&(monomial, coefficient): &&(Monomial, i128)| {
            let mut ranges = monomial.filter_map(|atom| self.range(&atom.into()));
            coefficient < 0 || ranges.any(|range| range.low < 0)
        };
        let negative = goal.non_constant_terms().iter().filter(may_be_negative);
        let weight: i128 = negative.map(|term| term.1.abs()).sum();
        goal.constant_term() >= (weight * ORDINARY_SIZE).max(TYPE_BOUND_THRESHOLD)
    }
}
