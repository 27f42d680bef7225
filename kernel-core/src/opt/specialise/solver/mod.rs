//! The guard solver: proves that a polynomial is non-negative, or finds a condition on the launch
//! that would make it so.
//!
//! # The problem
//!
//! All arithmetic here is on mathematical integers; the range analysis, which is the solver's
//! client, deals with wrapping. A [`Poly`] has two kinds of unknown, together called *atoms*:
//!
//! - A *symbol* is a number that the host knows before the launch, such as a length, a scalar
//!   argument or the number of threads. A polynomial that has only symbols is *symbolic*.
//! - A *variable* differs between threads or iterations, as a thread's index, a loop counter or a
//!   loaded value does.
//!
//! An inequality is written as a polynomial `p`, which stands for `p >= 0`. For example, the
//! polynomial `n - i - 1` says that `i < n`. A *fact* is an inequality that is known to hold, and a
//! *goal* is one to be proved.
//!
//! Given a goal, [`Solver::solve`] returns a [`Precondition`]: a formula over symbols alone that
//! implies the goal for all values of the variables that the facts allow. If the client wants to
//! use the goal, it passes the precondition to [`Solver::add_to_guard`]. The guard is the
//! conjunction of all those preconditions, and the host evaluates it before each launch.
//!
//! # The algorithm
//!
//! It is variable elimination by bound substitution, as in Blume and Eigenmann's symbolic range
//! propagation, on which their range test is built. Variables are ordered by when they were
//! created, and each fact is filed under the newest variable in it. A fact therefore bounds that
//! variable in terms of older ones. To solve a goal:
//!
//! 1. If interval arithmetic on the atoms' constant ranges decides the goal, stop.
//! 2. If the goal is symbolic, it is its own precondition.
//! 3. Otherwise write it as `coefficient * v + rest`, where `v` is its newest variable. If the
//!    coefficient is non-negative, the goal is least where `v` is least, so replace `v` by a lower
//!    bound. If it is non-positive, use an upper bound. If its sign is unknown, both results must
//!    hold. Solve this *subgoal* in the same way. The coefficient may itself contain `v`, in which
//!    case the substitution only lowers the degree of `v`, and is repeated.
//! 4. A variable may have several bounds. Any one of them is enough, so their preconditions are
//!    joined by "or". If the variable has [`Case`]s, as the result of a select does, the solver
//!    also tries to prove the goal in each of them, and joins those by "and". Several such
//!    variables would multiply their cases, so one that is unrelated to the goal's other variables
//!    is replaced by a single bound for all its cases.
//!
//! Step 3 is a Fourier-Motzkin elimination, with a coefficient that may be a polynomial.
//! Unlike that method, the solver combines a fact with the goal, and hardly ever with other facts.
//! It is cheap but incomplete, and it gives up after a fixed number of subgoals.
//!
//! # Why it is sound
//!
//! A substitution subtracts a non-negative multiple of a fact from the goal. A fact is
//! non-negative, so the new goal is at most the old one. If the new goal holds, then so does the
//! old one. The goal `g` may first be scaled to `k * g + k - 1`, which has the same truth over the
//! integers. If the coefficient's sign is unknown, both substitutions are required, and at each
//! point one of them has a non-negative multiple. Cases are exhaustive, so it is enough to prove or
//! refute each. Skipping a fact or giving up can only lose a proof.
//!
//! The client supplies two sorts of fact. It *defines* a variable by facts that hold wherever the
//! variable is in scope. It *assumes* the conditions on its path through the kernel, and retracts
//! them when it leaves a branch. So all the facts that are used for a goal hold whenever a thread
//! reaches that goal's instruction.
//!
//! The solver also relies on the constant ranges of symbols, and on the clauses that are already in
//! the guard. That is not circular: each of those either holds in every launch or is tested by the
//! guard, and the guarded version runs only if every test passes. The host computes with checked
//! arithmetic, and an overflow fails the guard.
//!
//! Soundness does not depend on [`Allow`], [`FactKind`], [`Role`] or `is_arbitrary_data`. They serve
//! another aim. A failed condition sends the launch to a slower version, so they keep out of the
//! guard the preconditions that ordinary launches would fail.
//!
//! # An example
//!
//! ```text
//! for row in 0..rows { sum += matrix[row * pitch + index()] }
//!
//! symbols     len, rows, pitch, threads, all non-negative
//! variable x  (index())  with facts  x >= 0    and  threads - 1 - x >= 0
//! variable r  (row)      with facts  r >= 0    and  rows - 1 - r >= 0
//!
//! goal        len - 1 - r * pitch - x                    the bounds check
//!             r is newest, and its coefficient -pitch is non-positive: substitute r = rows - 1
//!             len - 1 - (rows - 1) * pitch - x
//!             the coefficient of x is -1: substitute x = threads - 1
//!             len - (rows - 1) * pitch - threads         symbolic
//! ```
//!
//! So the guard tests `len >= (rows - 1) * pitch + threads`, and the bounds check is removed.
//! [`Solver::add_to_guard_if_reached`] adds the alternative `rows <= 0`, since such a launch never
//! reaches the check.
//!
//! This file holds the atoms and the facts. `derived` adds facts that follow from others,
//! `eliminate` has the search, `guard` collects the preconditions and compiles them for the host,
//! and `polynomial` has the arithmetic.

mod derived;
mod eliminate;
mod guard;
mod polynomial;

use rustc_hash::FxHashMap;

pub use eliminate::{Allow, Precondition};
use guard::Guard;
use polynomial::AtomKind;
pub use polynomial::{Atom, Poly};

use crate::GuardStep;
use crate::analysis::Interval;

/// Ranges are kept within this, so that negating one or adding two cannot overflow an `i128`.
const MAX_BOUND: i128 = 1 << 125;
/// How many of a variable's facts are tried. The newest come from the innermost conditions, and the
/// oldest from its definition.
const NEWEST_FACTS: usize = 256;
const OLDEST_FACTS: usize = 8;
/// How many facts each is compared with, to see whether it adds anything.
const RECENT_FACTS: usize = 4;

/// The positions of the facts to try, newest first. A fact is left out if a recent one is the same
/// but for a stricter constant, as in a run of accesses to `x[i]`, `x[i + 1]` and so on.
fn facts_to_try(facts: &[Fact]) -> Vec<usize> {
    let newest = facts.len().saturating_sub(NEWEST_FACTS);
    let all = (0..newest.min(OLDEST_FACTS)).chain(newest..facts.len());
    let mut kept = Vec::<usize>::new();
    for at in all.rev() {
        let Fact { poly, kind } = &facts[at];
        let implies = |&other: &usize| {
            let other = &facts[other];
            other.kind == *kind
                && other.poly.constant_term() <= poly.constant_term()
                && other.poly.non_constant_terms() == poly.non_constant_terms()
        };
        if !kept.iter().rev().take(RECENT_FACTS).any(implies) {
            kept.push(at);
        }
    }
    kept
}

/// The range of a quotient that is rounded down, given the range of its dividend.
pub fn quotient_range(dividend: Interval, divisor: &Poly) -> Interval {
    let Interval { low, high } = dividend;
    match divisor.as_constant() {
        Some(by @ 1..) => Interval::new(low.div_euclid(by), high.div_euclid(by)),
        _ => Interval::new(low.min(0), high.max(0)),
    }
}

/// A number that the host can compute before a launch.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Symbol {
    /// An argument or a size of the launch, which this instruction of the guard reads.
    Input(GuardStep),
    /// The quotient rounded down, or 0 unless the divisor is positive.
    Quotient(Poly, Poly),
    Min(Poly, Poly),
    Max(Poly, Poly),
}

struct SymbolInfo {
    symbol: Symbol,
    range: Interval,
    /// Whether ordinary launches may give it any value, as they do a random seed or a hash key.
    /// [`Solver::solve`] returns no precondition that mentions such a symbol.
    is_arbitrary_data: bool,
}

/// Where a fact comes from. All kinds are equally true; the kind only guides the search.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FactKind {
    /// It is the condition of an ordinary branch. If the guard can refute it, the code under the
    /// branch never runs, which is one way to prove a goal there.
    Branch,
    /// It is a definition, an invariant, or a consequence of other facts.
    Plain,
    /// It is a check that remains, and has passed. Substituting it into another check makes the
    /// guard compare two lengths, which a correct launch need not satisfy.
    Check,
    /// It is a check that was removed, so it follows from the guard and the other facts.
    Redundant,
    /// It is a bound that real values stay far from, such as `i <= i32::MAX`. Substituting it into
    /// a bounds check would make the guard demand a huge buffer.
    Loose,
}

/// The knowledge that `poly >= 0`.
#[derive(Clone, Debug)]
pub struct Fact {
    pub poly: Poly,
    pub kind: FactKind,
}

/// One of the values that a variable can have, with the facts that hold when it does. It is an arm
/// of a select or merge, an operand of `min` or `max`, or the wrapped or unwrapped reading of a
/// signed number as unsigned.
#[derive(Clone)]
pub struct Case {
    pub value: Poly,
    pub facts: Vec<Fact>,
}

/// How a variable gets its values.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// It takes every value between its bounds, whatever values the other such variables have.
    Independent,
    /// It is computed from other variables.
    Derived,
    /// It is loaded from memory, or computed in a way that the facts do not describe.
    Data,
}

struct Variable {
    range: Interval,
    role: Role,
    /// The facts in which it is the newest atom: first its definition's, then the current path's.
    facts: Vec<Fact>,
    /// How many of `facts` are its definition's.
    defining_facts: usize,
    /// Unless this is empty, one of the cases applies.
    cases: Vec<Case>,
}

/// The atoms, the facts on the current path through the kernel, and the guard so far.
#[derive(Default)]
pub struct Solver {
    symbols: Vec<SymbolInfo>,
    symbol_atoms: FxHashMap<Symbol, Atom>,
    variables: Vec<Variable>,
    /// The facts of the current path, as a stack. Each is also filed under its newest variable, or
    /// in `symbolic_facts` if it has none.
    path: Vec<Fact>,
    symbolic_facts: Vec<Fact>,
    guard: Guard,
    subgoals: eliminate::SubgoalCounts,
    /// The kinds of fact that the current search does not substitute.
    ignored: &'static [FactKind],
}

impl Solver {
    /// The symbol that `step` reads. The caller knows that it is within `range` in every launch.
    pub fn input(&mut self, step: GuardStep, range: Interval, is_arbitrary_data: bool) -> Poly {
        self.symbol(Symbol::Input(step), range, is_arbitrary_data)
    }

    /// The symbol that `step` reads, which the guard will require to be within `range`.
    ///
    /// Only a signed input has its lower end tested. For any other, the caller must know that it
    /// holds: it is zero, or it is one for a number of threads, as an empty launch runs no code.
    pub fn bounded_input(&mut self, step: GuardStep, range: Interval) -> Poly {
        let poly = self.input(step, range, false);
        if matches!(step, GuardStep::Signed { .. }) {
            self.require_input_range(poly.at_least(range.low));
        }
        self.require_input_range(poly.at_most(range.high));
        poly
    }

    /// Finds or creates a symbol. One that exists keeps its first range, which is sound because the
    /// reason for that range, a test in the guard or the caller's knowledge, still stands.
    fn symbol(&mut self, symbol: Symbol, range: Interval, is_arbitrary_data: bool) -> Poly {
        if let Some(&atom) = self.symbol_atoms.get(&symbol) {
            return atom.into();
        }
        let atom = Atom::symbol(self.symbols.len());
        self.symbol_atoms.insert(symbol.clone(), atom);
        self.symbols.push(SymbolInfo {
            symbol,
            range,
            is_arbitrary_data,
        });
        atom.into()
    }

    /// The quotient, minimum or maximum of two symbolic polynomials, as a new symbol or a constant.
    pub fn derived_symbol(
        &mut self,
        make: fn(Poly, Poly) -> Symbol,
        a: Poly,
        b: Poly,
    ) -> Option<Poly> {
        let (x, y) = (self.range(&a)?, self.range(&b)?);
        let is_arbitrary_data = self.has_arbitrary_data(&a) || self.has_arbitrary_data(&b);
        let symbol = make(a, b);
        if let Symbol::Min(a, b) | Symbol::Max(a, b) = &symbol
            && let Some(mut order) = [[a, b], [b, a]]
                .into_iter()
                .find(|[least, most]| self.is_at_least(most, least))
        {
            order.rotate_left(matches!(symbol, Symbol::Max(..)).into());
            return Some(order[0].clone());
        }
        let range = match symbol {
            Symbol::Quotient(_, ref divisor) => quotient_range(x, divisor),
            Symbol::Min(..) => Interval::new(x.low.min(y.low), x.high.min(y.high)),
            _ => Interval::new(x.low.max(y.low), x.high.max(y.high)),
        };
        Some(match range.low == range.high {
            true => Poly::constant(range.low),
            false => self.symbol(symbol, range, is_arbitrary_data),
        })
    }

    /// Whether the polynomial has a symbol that may have any value in an ordinary launch.
    pub fn has_arbitrary_data(&self, poly: &Poly) -> bool {
        poly.atoms()
            .any(|atom| matches!(atom.kind(), AtomKind::Symbol(at) if self.symbols[at].is_arbitrary_data))
    }

    /// A new variable of which only the range is known.
    pub fn variable(&mut self, range: Interval) -> Poly {
        self.variable_with_cases(range, Vec::new())
    }

    /// A new variable in `0..=high`. The search treats the ends of a range as [`FactKind::Loose`].
    /// Zero is a bound that real values reach, so it is also recorded as a fact.
    pub fn natural(&mut self, high: i128) -> Poly {
        let variable = self.variable(Interval::new(0, high));
        self.define(&Poly::default(), &variable, FactKind::Plain);
        variable
    }

    /// A new variable that has the value of one of `cases`.
    pub fn variable_with_cases(&mut self, range: Interval, cases: Vec<Case>) -> Poly {
        self.variables.push(Variable {
            range,
            role: Role::Derived,
            facts: Vec::new(),
            defining_facts: 0,
            cases,
        });
        Atom::variable(self.variables.len() - 1).into()
    }

    /// Gives a role to `variable`, unless it is a constant.
    pub fn set_role(&mut self, variable: &Poly, role: Role) {
        if let Some((_, position)) = variable.newest_variable() {
            self.variables[position].role = role;
        }
    }

    fn role(&self, atom: Atom) -> Option<Role> {
        match atom.kind() {
            AtomKind::Variable(position) => Some(self.variables[position].role),
            AtomKind::Symbol(_) => None,
        }
    }

    /// Whether the polynomial has a variable that is [`Role::Data`].
    pub fn has_data(&self, poly: &Poly) -> bool {
        poly.atoms().any(|atom| self.role(atom) == Some(Role::Data))
    }

    /// Whether the polynomial is linear in each of its variables, and all are independent. It is
    /// then least where each variable is at one of its bounds, and some thread gets there.
    pub fn is_least_at_a_corner(&self, poly: &Poly) -> bool {
        poly.terms().iter().all(|&(monomial, _)| {
            let mut previous = None;
            monomial.into_iter().all(|atom| {
                let is_repeated = previous.replace(atom) == Some(atom);
                (self.role(atom)).is_none_or(|role| role == Role::Independent && !is_repeated)
            })
        })
    }

    /// The atom that the next variable will be.
    pub fn next_variable(&self) -> Atom {
        Atom::variable(self.variables.len())
    }

    /// Records `least <= most` as part of the newest variable's definition. Unlike a fact of the
    /// path, it is never retracted.
    ///
    /// It may still rest on the current path. Off that path, a goal can mention the variable only
    /// through the [`Case`] of a merge, and that case is the one in which the path was taken.
    pub fn define(&mut self, least: &Poly, most: &Poly, kind: FactKind) {
        if let Some(poly) = most.minus(least) {
            let newest = self
                .variables
                .last_mut()
                .expect("a variable is being defined");
            // This keeps the path's facts last, where `restore` pops them.
            (newest.facts).insert(newest.defining_facts, Fact { poly, kind });
            newest.defining_facts += 1;
        }
    }

    /// Adds a fact to the current path as it is, without deriving others from it.
    pub fn push_fact(&mut self, fact: Fact) {
        self.facts_filed_with(&fact.poly).push(fact.clone());
        self.path.push(fact);
    }

    fn facts_filed_with(&mut self, poly: &Poly) -> &mut Vec<Fact> {
        match poly.newest_variable() {
            Some((_, position)) => &mut self.variables[position].facts,
            None => &mut self.symbolic_facts,
        }
    }

    /// The current point of the path, for [`Solver::since`] and [`Solver::restore`].
    pub fn mark(&self) -> usize {
        self.path.len()
    }

    /// The facts that the path has gained since `mark`.
    pub fn since(&self, mark: usize) -> &[Fact] {
        &self.path[mark..]
    }

    /// Retracts the facts that the path has gained since `mark`, and returns them.
    pub fn restore(&mut self, mark: usize) -> Vec<Fact> {
        let facts = self.path.split_off(mark);
        for fact in &facts {
            self.facts_filed_with(&fact.poly).pop();
        }
        facts
    }

    /// Bounds a polynomial by interval arithmetic on its atoms' ranges, without using any fact.
    /// Returns `None` if the bounds exceed [`MAX_BOUND`].
    pub fn range(&self, poly: &Poly) -> Option<Interval> {
        let mut sum = Interval::new(0, 0);
        for &(monomial, coefficient) in poly.terms() {
            let mut term = Interval::new(coefficient, coefficient);
            for atom in monomial {
                term = term.times(match atom.kind() {
                    AtomKind::Symbol(position) => self.symbols[position].range,
                    AtomKind::Variable(position) => self.variables[position].range,
                })?;
            }
            sum = Interval::new(
                sum.low.checked_add(term.low)?,
                sum.high.checked_add(term.high)?,
            );
        }
        sum.is_within(Interval::new(-MAX_BOUND, MAX_BOUND))
            .then_some(sum)
    }

    /// Whether interval arithmetic alone shows that `a >= b`.
    fn is_at_least(&self, a: &Poly, b: &Poly) -> bool {
        if a.non_constant_terms() == b.non_constant_terms() {
            return a.constant_term() >= b.constant_term();
        }
        let difference = a.minus(b).and_then(|difference| self.range(&difference));
        difference.is_some_and(|range| range.low >= 0)
    }
}
