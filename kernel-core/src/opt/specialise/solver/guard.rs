//! Collects the conditions that proofs have relied on, and writes them as the host's steps.

use rustc_hash::FxHashMap;

use super::poly::Kind;
use super::{Basis, Outcome, Poly, Solver, Symbol};
use crate::{GuardStep, MAX_GUARD_STEPS};

/// A condition's constant is lowered to this, which asks more and leaves room for the other terms.
const MAX_CONSTANT: i128 = 1 << 62;

/// Conditions that must all hold.
#[derive(Default)]
pub struct Guard {
    /// Those that the ranges of symbols rest on, and so cannot judge.
    limits: Vec<Poly>,
    clauses: Vec<Outcome>,
    most_clauses: usize,
}

impl Guard {
    /// What holds in every launch that passes.
    pub(super) fn certain(&self) -> impl Iterator<Item = &Poly> {
        let plain = self.clauses.iter().filter_map(|clause| match clause {
            Outcome::If(poly) => Some(poly),
            _ => None,
        });
        self.limits.iter().chain(plain)
    }
}

impl Solver {
    /// One whose proofs may leave so many conditions to the guard.
    pub fn new(most_clauses: usize) -> Solver {
        let mut solver = Solver::default();
        solver.guard.most_clauses = most_clauses;
        solver
    }

    /// Makes the guard test that a polynomial in inputs is not negative, whatever their ranges say.
    pub fn limit(&mut self, poly: Poly) {
        if !self.guard.limits.contains(&poly) {
            self.guard.limits.push(poly);
        }
    }

    /// Makes the guard test what `outcome` needs, if it can, and says whether the goal then holds.
    pub fn rely_on(&mut self, outcome: Outcome) -> bool {
        match outcome {
            Outcome::Always => true,
            Outcome::Unknown => false,
            Outcome::All(parts) => parts.into_iter().all(|part| self.rely_on(part)),
            clause => {
                let mut clauses = std::mem::take(&mut self.guard.clauses);
                let has_room = clauses.len() < self.guard.most_clauses;
                let is_known = clauses.iter().any(|old| self.subsumes(old, &clause));
                if has_room && !is_known {
                    clauses.retain(|old| !self.subsumes(&clause, old));
                    clauses.push(clause);
                }
                self.guard.clauses = clauses;
                has_room || is_known
            }
        }
    }

    /// The same, but a launch also passes if its threads cannot get here.
    pub fn rely_if_reached(&mut self, mut outcome: Outcome) -> bool {
        if outcome != Outcome::Unknown {
            for fact in self
                .uniform
                .iter()
                .filter(|fact| fact.basis == Basis::Branch)
            {
                outcome = self.either(outcome, Outcome::If(fact.poly.clone().complement()));
            }
        }
        self.rely_on(outcome)
    }

    fn subsumes(&self, a: &Outcome, b: &Outcome) -> bool {
        (a.alternatives().iter()).all(|a| b.alternatives().iter().any(|b| self.implies(a, b)))
    }

    /// The guard; `None` if it is too long, or has a constant that does not fit.
    pub fn steps(&self) -> Option<Vec<GuardStep>> {
        // The first alternatives come from the nearest conditions, and are the likeliest.
        [4, 3, 2, 1].into_iter().find_map(|alternatives| {
            let mut writer = Writer {
                solver: self,
                alternatives,
                steps: Vec::new(),
                positions: FxHashMap::default(),
                symbols: FxHashMap::default(),
            };
            let limits = self
                .guard
                .limits
                .iter()
                .map(|limit| Outcome::If(limit.clone()));
            for clause in limits.chain(self.guard.clauses.iter().cloned()) {
                let value = writer.outcome(&clause)?;
                writer.step(GuardStep::Require(value))?;
            }
            Some(writer.steps)
        })
    }
}

struct Writer<'a> {
    solver: &'a Solver,
    /// How many of each clause's are written.
    alternatives: usize,
    steps: Vec<GuardStep>,
    positions: FxHashMap<GuardStep, u8>,
    /// The step for each symbol so far. A symbol may name all the earlier ones.
    symbols: FxHashMap<usize, u8>,
}

type Binary = fn(u8, u8) -> GuardStep;

impl Writer<'_> {
    fn step(&mut self, step: GuardStep) -> Option<u8> {
        if !self.positions.contains_key(&step) && self.steps.len() < MAX_GUARD_STEPS {
            self.positions.insert(step, self.steps.len() as u8);
            self.steps.push(step);
        }
        self.positions.get(&step).copied()
    }

    fn constant(&mut self, value: i128) -> Option<u8> {
        self.step(GuardStep::Constant(value.try_into().ok()?))
    }

    fn combine(&mut self, op: Binary, so_far: Option<u8>, next: u8) -> Option<u8> {
        so_far.map_or(Some(next), |so_far| self.step(op(so_far, next)))
    }

    fn outcome(&mut self, outcome: &Outcome) -> Option<u8> {
        let (op, parts): (Binary, _) = match outcome {
            Outcome::Always | Outcome::Unknown => {
                unreachable!("no clause has a part that is decided")
            }
            Outcome::If(poly) => {
                let excess = (poly.constant_term() - MAX_CONSTANT).max(0);
                return self.poly(&poly.clone().plus_constant(-excess));
            }
            Outcome::Any(parts) => (GuardStep::Max, &parts[..parts.len().min(self.alternatives)]),
            Outcome::All(parts) => (GuardStep::Min, &parts[..]),
        };
        let mut value = None;
        for part in parts {
            let part = self.outcome(part)?;
            value = Some(self.combine(op, value, part)?);
        }
        value
    }

    fn poly(&mut self, poly: &Poly) -> Option<u8> {
        let mut terms = poly.terms().to_vec();
        // What is added comes first, and of each sort the constant comes last.
        terms.reverse();
        terms.sort_by_key(|&(_, coefficient)| coefficient < 0);
        let mut sum = None;
        for (monomial, coefficient) in terms {
            let mut product = None;
            for atom in monomial {
                let Kind::Symbol(position) = atom.kind() else {
                    unreachable!("a condition has no variable");
                };
                let value = self.symbol(position)?;
                product = Some(self.combine(GuardStep::Mul, product, value)?);
            }
            let (op, factor): (Binary, _) = match sum {
                Some(_) if coefficient < 0 => (GuardStep::Sub, -coefficient),
                _ => (GuardStep::Add, coefficient),
            };
            if factor != 1 || product.is_none() {
                let factor = self.constant(factor)?;
                product = Some(self.combine(GuardStep::Mul, product, factor)?);
            }
            sum = Some(self.combine(op, sum, product?)?);
        }
        sum.or_else(|| self.constant(0))
    }

    fn symbol(&mut self, position: usize) -> Option<u8> {
        if let Some(&known) = self.symbols.get(&position) {
            return Some(known);
        }
        let (op, a, b): (Binary, _, _) = match &self.solver.symbols[position].symbol {
            Symbol::Input(step) => return self.step(*step),
            Symbol::Quotient(a, b) => (GuardStep::Div, a, b),
            Symbol::Least(a, b) => (GuardStep::Min, a, b),
            Symbol::Greatest(a, b) => (GuardStep::Max, a, b),
        };
        let step = op(self.poly(a)?, self.poly(b)?);
        let step = self.step(step)?;
        self.symbols.insert(position, step);
        Some(step)
    }
}
