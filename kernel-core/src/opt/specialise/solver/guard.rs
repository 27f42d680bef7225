//! Collects the preconditions that proofs rely on, and compiles them to the [`GuardStep`]s that the
//! host runs.
//!
//! The guard is a conjunction of *clauses*, each of which is usually a disjunction of symbolic
//! inequalities. A clause that another implies is dropped. The host's language has no Boolean
//! operations, so `a >= 0 || b >= 0` is written as `max(a, b) >= 0`, and `&&` as `min`. Both
//! sides are always computed, so an overflow in either fails the guard.

use rustc_hash::FxHashMap;

use super::Precondition::{All, Always, Any, Never, NonNegative};
use super::polynomial::AtomKind;
use super::{Atom, FactKind, Poly, Precondition, Solver, Symbol};
use crate::{GuardStep, MAX_GUARD_STEPS};

/// A larger constant term is lowered to this. That makes the condition stronger, so it is sound,
/// and it lets the host add the other terms without overflowing an `i64`.
const MAX_CONSTANT: i128 = 1 << 62;

/// The conditions that must all hold for a launch to run the guarded version.
#[derive(Default)]
pub struct Guard {
    /// The inequalities that give symbols their ranges. They are kept apart because the
    /// solver, which assumes those ranges, would find them redundant.
    input_ranges: Vec<Poly>,
    clauses: Vec<Precondition>,
    max_clauses: usize,
}

impl Guard {
    /// The inequalities that hold in every launch that passes the guard.
    pub(super) fn known_inequalities(&self) -> impl Iterator<Item = &Poly> {
        let single = self.clauses.iter().filter_map(|clause| match clause {
            NonNegative(poly) => Some(poly),
            _ => None,
        });
        self.input_ranges.iter().chain(single)
    }
}

impl Solver {
    /// A solver whose guard may have up to `max_clauses` clauses besides the inputs' ranges.
    pub fn new(max_clauses: usize) -> Solver {
        let mut solver = Solver::default();
        solver.guard.max_clauses = max_clauses;
        solver
    }

    /// Makes the guard test `poly >= 0` for a polynomial in inputs, even if their ranges imply it.
    pub fn require_input_range(&mut self, poly: Poly) {
        if !self.guard.input_ranges.contains(&poly) {
            self.guard.input_ranges.push(poly);
        }
    }

    /// Makes the guard test a precondition, and returns whether its goal may be relied on. It may
    /// not if there is no precondition, or if the guard is full.
    ///
    /// If the guard fills up midway through a conjunction, the earlier parts stay in it. That is
    /// needlessly strict but sound, since a further clause can only reject more launches.
    pub fn add_to_guard(&mut self, precondition: Precondition) -> bool {
        match precondition {
            Always => true,
            Never => false,
            All(parts) => parts.into_iter().all(|part| self.add_to_guard(part)),
            NonNegative(poly) if self.narrow_range(&poly) => true,
            clause => {
                let mut clauses = std::mem::take(&mut self.guard.clauses);
                let has_room = clauses.len() < self.guard.max_clauses;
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

    /// If `poly >= 0` bounds one symbol by a constant, makes that the end of the symbol's range, so
    /// that interval arithmetic can use it. Returns whether it did.
    fn narrow_range(&mut self, poly: &Poly) -> bool {
        let &[(monomial, sign @ (1 | -1))] = poly.non_constant_terms() else {
            return false;
        };
        let [AtomKind::Symbol(position)] = Vec::from_iter(monomial.map(Atom::kind))[..] else {
            return false;
        };
        let mut range = self.symbols[position].range;
        match sign {
            1 => range.low = range.low.max(-poly.constant_term()),
            _ => range.high = range.high.min(poly.constant_term()),
        }
        if range.low > range.high {
            return false;
        }
        if range != self.symbols[position].range {
            self.symbols[position].range = range;
            let tested = &mut self.guard.input_ranges;
            tested.retain(|old| old.non_constant_terms() != poly.non_constant_terms());
            tested.push(poly.clone());
        }
        true
    }

    /// Like [`Solver::add_to_guard`], but a launch also passes if a symbolic branch condition keeps
    /// all its threads off the current path. So a buffer that an argument switches off may be
    /// empty.
    ///
    /// Such a condition may mention arbitrary data. As a mere alternative it is no less true, and
    /// at worst it overflows on the host, which sends the launch to a slower version.
    pub fn add_to_guard_if_reached(&mut self, mut precondition: Precondition) -> bool {
        if precondition != Never {
            for fact in &self.symbolic_facts {
                if fact.kind == FactKind::Branch {
                    let unreached = NonNegative(fact.poly.opposite());
                    precondition = self.or(precondition, unreached);
                }
            }
        }
        self.add_to_guard(precondition)
    }

    /// Whether clause `a` is known to imply clause `b`.
    fn subsumes(&self, a: &Precondition, b: &Precondition) -> bool {
        (a.alternatives().iter()).all(|a| b.alternatives().iter().any(|b| self.implies(a, b)))
    }

    /// Compiles the guard. Returns `None` if it is too long, or has a constant that does not fit.
    pub fn guard_steps(&self) -> Option<Vec<GuardStep>> {
        // Dropping alternatives makes a clause shorter and only stronger. The first ones come from
        // the innermost conditions, and are the likeliest to hold. Those that
        // `add_to_guard_if_reached` adds come last, so they are the first to be dropped.
        [4, 3, 2, 1].into_iter().find_map(|alternatives| {
            let mut writer = Writer {
                solver: self,
                alternatives,
                steps: Vec::new(),
                positions: FxHashMap::default(),
                symbols: FxHashMap::default(),
            };
            let input_ranges = self.guard.input_ranges.iter().cloned().map(NonNegative);
            for clause in input_ranges.chain(self.guard.clauses.iter().cloned()) {
                let value = writer.precondition(&clause)?;
                writer.step(GuardStep::Require(value))?;
            }
            Some(writer.steps)
        })
    }
}

/// Emits steps, each only once. Its methods return the position of the step that has the result.
struct Writer<'a> {
    solver: &'a Solver,
    /// The most alternatives of a disjunction that are written.
    alternatives: usize,
    steps: Vec<GuardStep>,
    positions: FxHashMap<GuardStep, u8>,
    /// The step for each symbol so far. Symbols may nest deeply and share parts, so without this
    /// the work could grow exponentially.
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

    /// Folds `next` into a result: `op(so_far, next)`, or just `next` at the start.
    fn combine(&mut self, op: Binary, so_far: Option<u8>, next: u8) -> Option<u8> {
        so_far.map_or(Some(next), |so_far| self.step(op(so_far, next)))
    }

    fn precondition(&mut self, precondition: &Precondition) -> Option<u8> {
        let (op, parts): (Binary, _) = match precondition {
            Always | Never => unreachable!("no clause has a part that is decided"),
            NonNegative(poly) => {
                let excess = (poly.constant_term() - MAX_CONSTANT).max(0);
                return self.poly(&poly.clone().plus_constant(-excess));
            }
            Any(parts) => (GuardStep::Max, &parts[..parts.len().min(self.alternatives)]),
            All(parts) => (GuardStep::Min, &parts[..]),
        };
        let mut value = None;
        for part in parts {
            let part = self.precondition(part)?;
            value = Some(self.combine(op, value, part)?);
        }
        value
    }

    fn poly(&mut self, poly: &Poly) -> Option<u8> {
        let mut terms = poly.terms().to_vec();
        // Put positive terms first, so that the sum needs no negation, and constants last.
        terms.reverse();
        terms.sort_by_key(|&(_, coefficient)| coefficient < 0);
        let mut sum = match terms.first() {
            Some(&(_, ..0)) => Some(self.constant(0)?),
            _ => None,
        };
        for (monomial, coefficient) in terms {
            let mut product = None;
            for atom in monomial {
                let AtomKind::Symbol(position) = atom.kind() else {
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
            Symbol::Min(a, b) => (GuardStep::Min, a, b),
            Symbol::Max(a, b) => (GuardStep::Max, a, b),
        };
        let step = op(self.poly(a)?, self.poly(b)?);
        let step = self.step(step)?;
        self.symbols.insert(position, step);
        Some(step)
    }
}
