//! Takes the variables out of a goal, newest first.

use super::poly::Monomial;
use super::{Atom, Basis, Case, Fact, Poly, Solver, Symbol, tried};
use crate::analysis::Interval;

/// The most polynomials that are tried for one goal, and for one kernel.
const GOAL_EFFORT: u32 = 240;
const KERNEL_EFFORT: u32 = 30_000;
/// A condition is roomy if it holds while each of its products is up to this.
const ORDINARY_SIZE: i128 = 1 << 20;
/// And if its own limit is of the order of what 32 bits hold.
const LEAST_ROOM: i128 = 1 << 30;

/// Which conditions a goal may leave to the guard.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Risk {
    None,
    /// Those that only an extraordinary size fails.
    Roomy,
    /// Any: the goal is expected to hold, as a check is.
    Tight,
}

/// When a goal holds. Read as a number, it is a lower bound of the goal.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Outcome {
    Always,
    Unknown,
    /// If this uniform polynomial is not negative.
    If(Poly),
    Any(Vec<Outcome>),
    All(Vec<Outcome>),
}

#[derive(Clone, Copy, PartialEq)]
enum Aim {
    Prove(Risk),
    Bound,
}

#[derive(Default)]
pub struct Effort {
    goal: u32,
    kernel: u32,
}

impl Outcome {
    pub fn and(self, other: Outcome) -> Outcome {
        match (self, other) {
            (Outcome::Unknown, _) | (_, Outcome::Unknown) => Outcome::Unknown,
            (Outcome::Always, only) | (only, Outcome::Always) => only,
            (a, b) if a == b => a,
            (a, b) => Outcome::All(vec![a, b]),
        }
    }

    pub fn alternatives(&self) -> &[Outcome] {
        match self {
            Outcome::Any(alternatives) => alternatives,
            _ => std::slice::from_ref(self),
        }
    }
}

impl Solver {
    /// When `goal` is not negative on the current path.
    pub fn solve(&mut self, goal: &Poly, risk: Risk) -> Outcome {
        self.effort.goal = 0;
        self.reduce(goal, Aim::Prove(risk))
    }

    /// When `poly` is within `range`.
    pub fn solve_within(&mut self, poly: &Poly, range: Interval, risk: Risk) -> Outcome {
        if self.range(poly).is_some_and(|own| own.is_within(range)) {
            return Outcome::Always;
        }
        match self.solve(&poly.clone().plus_constant(-range.low), risk) {
            Outcome::Unknown => Outcome::Unknown,
            above => above.and(self.solve(&poly.clone().negated().plus_constant(range.high), risk)),
        }
    }

    /// A uniform polynomial that `poly` does not exceed on the current path.
    pub fn upper_bound(&mut self, poly: &Poly) -> Option<Poly> {
        self.effort.goal = 0;
        let bound = self.reduce(&poly.clone().negated(), Aim::Bound);
        Some(self.value_of(bound)?.negated())
    }

    fn value_of(&mut self, bound: Outcome) -> Option<Poly> {
        let (make, parts): (fn(Poly, Poly) -> Symbol, _) = match bound {
            Outcome::Always | Outcome::Unknown => return None,
            Outcome::If(poly) => return Some(poly),
            Outcome::Any(parts) => (Symbol::Greatest, parts),
            Outcome::All(parts) => (Symbol::Least, parts),
        };
        let mut parts = parts.into_iter();
        let first = self.value_of(parts.next()?)?;
        parts.try_fold(first, |so_far, part| {
            let part = self.value_of(part)?;
            self.derive(make, so_far, part)
        })
    }

    /// Either of two outcomes, without alternatives that another always beats.
    pub fn either(&self, a: Outcome, b: Outcome) -> Outcome {
        let (a, b) = match (a, b) {
            (Outcome::Always, _) | (_, Outcome::Always) => return Outcome::Always,
            (Outcome::Unknown, only) | (only, Outcome::Unknown) => return only,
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
            _ => Outcome::Any(kept),
        }
    }

    pub(super) fn implies(&self, a: &Outcome, b: &Outcome) -> bool {
        match (a, b) {
            (Outcome::If(a), Outcome::If(b)) => self.exceeds(b, a),
            _ => a == b,
        }
    }

    fn reduce(&mut self, goal: &Poly, aim: Aim) -> Outcome {
        if aim != Aim::Bound {
            match self.range(goal) {
                Some(range) if range.low >= 0 => return Outcome::Always,
                Some(range) if range.high < 0 => return Outcome::Unknown,
                _ => {}
            }
        }
        self.effort.goal += 1;
        self.effort.kernel += 1;
        if self.effort.goal > GOAL_EFFORT || self.effort.kernel > KERNEL_EFFORT {
            return Outcome::Unknown;
        }
        let Some((atom, position)) = goal.newest_variable() else {
            return self.judge(goal, aim);
        };
        let (factor, _) = goal.split(atom);
        let bounded = match self.range(&factor) {
            Some(range) if range.low >= 0 => self.by_bounds(goal, &factor, 1, aim),
            Some(range) if range.high <= 0 => self.by_bounds(goal, &factor, -1, aim),
            _ if factor.is_uniform() && self.is_known(&factor) => {
                self.by_bounds(goal, &factor, 1, aim)
            }
            _ if factor.is_uniform() && self.is_known(&factor.clone().negated()) => {
                self.by_bounds(goal, &factor, -1, aim)
            }
            _ => match self.by_bounds(goal, &factor, 1, aim) {
                Outcome::Unknown => Outcome::Unknown,
                rising => rising.and(self.by_bounds(goal, &factor, -1, aim)),
            },
        };
        if bounded == Outcome::Always || self.variables[position].cases.is_empty() {
            return bounded;
        }
        let mut in_every_case = Outcome::Always;
        for case in self.variables[position].cases.clone() {
            in_every_case = in_every_case.and(self.in_case(goal, atom, case, aim));
            if in_every_case == Outcome::Unknown {
                break;
            }
        }
        self.either(bounded, in_every_case)
    }

    /// Tries each bound of the newest variable, where its `factor` has this `sign`.
    fn by_bounds(&mut self, goal: &Poly, factor: &Poly, sign: i128, aim: Aim) -> Outcome {
        let (atom, position) = goal.newest_variable().expect("the caller found one");
        let range = self.variables[position].range;
        let mut outcome = Outcome::Unknown;
        for at in tried(&self.variables[position].facts)
            .map(Some)
            .chain([None])
        {
            let end_of_range;
            let fact = match at {
                Some(at) => &self.variables[position].facts[at],
                None => {
                    let poly = match sign {
                        1 => Poly::from(atom).plus_constant(-range.low),
                        _ => Poly::from(atom).negated().plus_constant(range.high),
                    };
                    end_of_range = Fact {
                        poly,
                        basis: Basis::Loose,
                    };
                    &end_of_range
                }
            };
            let aim = match (aim, fact.basis) {
                (Aim::Bound, Basis::Loose) => continue,
                (Aim::Prove(Risk::Tight), Basis::Loose) => Aim::Prove(Risk::Roomy),
                _ => aim,
            };
            // One roomy condition is as good as another.
            let aim = match aim {
                Aim::Prove(Risk::Roomy) if outcome != Outcome::Unknown => Aim::Prove(Risk::None),
                _ => aim,
            };
            if let Some(rest) = self.cancel(goal, factor, sign, &fact.poly, aim) {
                let found = self.reduce(&rest, aim);
                outcome = self.either(outcome, found);
                // More alternatives must leave effort for the other parts of the goal.
                if outcome == Outcome::Always
                    || outcome != Outcome::Unknown && self.effort.goal > GOAL_EFFORT / 3
                {
                    break;
                }
            }
        }
        outcome
    }

    /// Subtracts from the goal the multiple of a fact that takes the newest variable out of it.
    fn cancel(
        &self,
        goal: &Poly,
        factor: &Poly,
        sign: i128,
        fact: &Poly,
        aim: Aim,
    ) -> Option<Poly> {
        let (atom, _) = goal.newest_variable()?;
        let (own, _) = fact.split(atom);
        let Some(own) = own.as_constant() else {
            let multiple = factor.over(&own)?;
            return match self.range(&multiple)?.low >= 0 {
                true => goal.clone().plus_product(&multiple.negated(), fact),
                false => None,
            };
        };
        if own.signum() != sign {
            return None;
        }
        match factor.over(&Poly::constant(-own)) {
            Some(multiple) => goal.clone().plus_product(&multiple, fact),
            None if aim == Aim::Bound => None,
            // A whole number is not negative if `k` times it is above `-k`.
            None => (goal.scaled(own.abs())?.plus_constant(own.abs() - 1))
                .plus_product(&factor.scaled(-sign)?, fact),
        }
    }

    /// The goal holds in a case if it follows from it, or if that case cannot arise.
    fn in_case(&mut self, goal: &Poly, atom: Atom, case: Case, aim: Aim) -> Outcome {
        let mark = self.mark();
        case.facts
            .iter()
            .for_each(|fact| self.reassume(fact.clone()));
        // A number that wrapped passes no check of a real launch, so that case must be ruled out.
        let has_wrapped =
            aim == Aim::Prove(Risk::Tight) && case.value.constant_term() >= LEAST_ROOM;
        let mut outcome = match goal.substituted(atom, &case.value).filter(|_| !has_wrapped) {
            Some(goal) => self.reduce(&goal, aim),
            None => Outcome::Unknown,
        };
        for fact in case
            .facts
            .into_iter()
            .filter(|fact| fact.basis == Basis::Branch)
        {
            let aim = match (aim, &outcome) {
                (Aim::Bound, _) | (_, Outcome::Always) => break,
                // That it never arises is no more than a hope.
                (Aim::Prove(Risk::Tight), Outcome::Unknown) | (Aim::Prove(Risk::Roomy), _) => {
                    Aim::Prove(Risk::None)
                }
                _ => aim,
            };
            let impossible = self.reduce(&fact.poly.complement(), aim);
            outcome = self.either(outcome, impossible);
        }
        self.restore(mark);
        outcome
    }

    /// Whether a fact or the guard already says that a uniform polynomial is not negative.
    fn is_known(&self, goal: &Poly) -> bool {
        let mut known = (self.uniform.iter().map(|fact| &fact.poly)).chain(self.guard.certain());
        // A fact in other symbols cannot help, and most are.
        let shares = |fact: &Poly| {
            fact.terms()
                .last()
                .is_some_and(|last| goal.terms().iter().any(|term| term.0 == last.0))
        };
        known.any(|fact| shares(fact) && self.exceeds(goal, fact))
    }

    /// Decides a goal that has no variable.
    fn judge(&self, goal: &Poly, aim: Aim) -> Outcome {
        if aim != Aim::Bound && self.is_known(goal) {
            return Outcome::Always;
        }
        let is_allowed = match aim {
            Aim::Prove(Risk::None) => false,
            Aim::Prove(Risk::Roomy) => self.is_roomy(goal),
            // What holds only if sizes are zero would keep every real launch out.
            Aim::Prove(Risk::Tight) => goal.terms().iter().any(|term| term.1 > 0),
            Aim::Bound => true,
        };
        match is_allowed && !self.is_wild(goal) {
            true => Outcome::If(goal.clone()),
            false => Outcome::Unknown,
        }
    }

    fn is_roomy(&self, goal: &Poly) -> bool {
        let may_fall = |&&(monomial, coefficient): &&(Monomial, i128)| {
            let mut ranges = monomial.filter_map(|atom| self.range(&atom.into()));
            coefficient < 0 || ranges.any(|range| range.low < 0)
        };
        let slope: i128 = goal
            .shape()
            .iter()
            .filter(may_fall)
            .map(|term| term.1.abs())
            .sum();
        goal.constant_term() >= (slope * ORDINARY_SIZE).max(LEAST_ROOM)
    }
}
