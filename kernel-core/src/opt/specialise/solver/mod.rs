//! Decides inequalities between polynomials, or finds what the host must test for them to hold.
//!
//! Everything here is about whole numbers, without wrapping. A fact or goal is a polynomial that is
//! not negative. Each variable is bounded only by facts in older atoms, so replacing the newest by a
//! bound, again and again, leaves a polynomial in symbols, which the host can evaluate.

mod eliminate;
mod guard;
mod poly;

use rustc_hash::FxHashMap;

pub use eliminate::{Outcome, Risk};
use guard::Guard;
use poly::Kind;
pub use poly::{Atom, Poly};

use crate::GuardStep;
use crate::analysis::Interval;

/// A range beyond this is of no use, and one within it can be negated or added to another.
const MAX_BOUND: i128 = 1 << 125;
/// How many of a variable's facts are tried: the nearest, and the oldest, which define it.
const NEAREST_FACTS: usize = 256;
const OLDEST_FACTS: usize = 8;

/// The positions of those, nearest first.
fn tried(facts: &[Fact]) -> impl Iterator<Item = usize> + use<> {
    let nearest = facts.len().saturating_sub(NEAREST_FACTS);
    (0..nearest.min(OLDEST_FACTS))
        .chain(nearest..facts.len())
        .rev()
}

/// A number that the host can work out before a launch.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Symbol {
    /// Read by a step that has no operands.
    Input(GuardStep),
    /// Rounded down; 0 unless the divisor is positive.
    Quotient(Poly, Poly),
    Least(Poly, Poly),
    Greatest(Poly, Poly),
}

struct SymbolInfo {
    symbol: Symbol,
    range: Interval,
    /// Whether it may well be huge, as a seed is, so that no guard should need it to be small.
    is_wild: bool,
}

/// Why a fact holds, which decides what it is good for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Basis {
    /// The program branched on it, so other launches may never get here.
    Branch,
    /// It follows from a definition or a check.
    Implied,
    /// It is true, but real values stay far from it, so no check is judged by it.
    Loose,
}

#[derive(Clone, Debug)]
pub struct Fact {
    pub poly: Poly,
    pub basis: Basis,
}

/// One of the values that a variable may have been given, and what held then.
#[derive(Clone)]
pub struct Case {
    pub value: Poly,
    pub facts: Vec<Fact>,
}

struct Variable {
    range: Interval,
    /// Those in which it is the newest atom: its definition's, then the current path's.
    facts: Vec<Fact>,
    /// If there are any, one of them holds.
    cases: Vec<Case>,
}

#[derive(Default)]
pub struct Solver {
    symbols: Vec<SymbolInfo>,
    symbol_atoms: FxHashMap<Symbol, Atom>,
    variables: Vec<Variable>,
    /// The facts of the current path, in order.
    path: Vec<Fact>,
    /// Those that have no variable.
    uniform: Vec<Fact>,
    guard: Guard,
    effort: eliminate::Effort,
}

impl Solver {
    /// The symbol that `step` reads, which is always within `range`.
    pub fn input(&mut self, step: GuardStep, range: Interval, is_wild: bool) -> Poly {
        self.symbol(Symbol::Input(step), range, is_wild)
    }

    /// The same for one that the guard must hold within `range`.
    pub fn bounded_input(&mut self, step: GuardStep, range: Interval) -> Poly {
        let poly = self.input(step, range, false);
        if matches!(step, GuardStep::Signed { .. }) {
            self.limit(poly.clone().plus_constant(-range.low));
        }
        self.limit(poly.clone().negated().plus_constant(range.high));
        poly
    }

    fn symbol(&mut self, symbol: Symbol, range: Interval, is_wild: bool) -> Poly {
        if let Some(&atom) = self.symbol_atoms.get(&symbol) {
            return atom.into();
        }
        let atom = Atom::symbol(self.symbols.len());
        self.symbol_atoms.insert(symbol.clone(), atom);
        self.symbols.push(SymbolInfo {
            symbol,
            range,
            is_wild,
        });
        atom.into()
    }

    /// A symbol for a function of two uniform polynomials.
    pub fn derive(&mut self, make: fn(Poly, Poly) -> Symbol, a: Poly, b: Poly) -> Option<Poly> {
        let (x, y) = (self.range(&a)?, self.range(&b)?);
        let is_wild = self.is_wild(&a) || self.is_wild(&b);
        let symbol = make(a, b);
        let range = match symbol {
            Symbol::Quotient(..) if y.low > 0 && y.low == y.high => {
                Interval::new(x.low.div_euclid(y.low), x.high.div_euclid(y.low))
            }
            Symbol::Quotient(..) => Interval::new(x.low.min(0), x.high.max(0)),
            Symbol::Least(..) => Interval::new(x.low.min(y.low), x.high.min(y.high)),
            _ => Interval::new(x.low.max(y.low), x.high.max(y.high)),
        };
        Some(match range.low == range.high {
            true => Poly::constant(range.low),
            false => self.symbol(symbol, range, is_wild),
        })
    }

    pub fn is_wild(&self, poly: &Poly) -> bool {
        poly.atoms()
            .any(|atom| matches!(atom.kind(), Kind::Symbol(at) if self.symbols[at].is_wild))
    }

    /// A variable of which only the range is known.
    pub fn variable(&mut self, range: Interval) -> Poly {
        self.choice(range, Vec::new())
    }

    /// A variable that is one of `cases`.
    pub fn choice(&mut self, range: Interval, cases: Vec<Case>) -> Poly {
        self.variables.push(Variable {
            range,
            facts: Vec::new(),
            cases,
        });
        Atom::variable(self.variables.len() - 1).into()
    }

    /// The atom that the next variable will be.
    pub fn next_variable(&self) -> Atom {
        Atom::variable(self.variables.len())
    }

    /// Notes `least <= most` of the newest variable, for as long as it exists.
    pub fn define(&mut self, least: &Poly, most: &Poly, basis: Basis) {
        if let Some(poly) = most.minus(least) {
            let newest = self
                .variables
                .last_mut()
                .expect("a variable is being defined");
            newest.facts.push(Fact { poly, basis });
        }
    }

    /// Notes a fact of the current path.
    pub fn assume(&mut self, poly: Poly, basis: Basis) {
        if poly.as_constant().is_some() {
            return;
        }
        if basis == Basis::Branch {
            for consequence in self.consequences(&poly) {
                self.reassume(Fact {
                    poly: consequence,
                    basis: Basis::Implied,
                });
            }
        }
        // From `16 t <= n` follows `t <= n / 16`, rounded down.
        let (varying, uniform) = poly.split_uniform();
        let step = Poly::constant(varying.content());
        if varying.content() > 1
            && basis != Basis::Loose
            && uniform.over(&step).is_none()
            && let Some(quotient) = self.derive(Symbol::Quotient, uniform, step.clone())
            && let Some(poly) = varying
                .over(&step)
                .and_then(|varying| varying.plus(&quotient))
        {
            self.reassume(Fact { poly, basis });
        }
        self.reassume(Fact { poly, basis });
    }

    /// What a fact says of older variables, with the opposite bounds of its newest: from `a < b`
    /// and `b <= n` follows `a < n`.
    fn consequences(&self, poly: &Poly) -> Vec<Poly> {
        let Some((atom, position)) = poly.newest_variable() else {
            return Vec::new();
        };
        let facts = &self.variables[position].facts;
        let known = tried(facts)
            .map(|at| &facts[at])
            .filter(|fact| fact.basis != Basis::Loose);
        let sums = known.filter_map(|fact| fact.poly.plus(poly));
        sums.filter(|sum| {
            sum.newest_variable()
                .is_some_and(|(newest, _)| newest < atom)
        })
        .take(2)
        .collect()
    }

    /// Notes a fact that has been through [`Solver::assume`].
    pub fn reassume(&mut self, fact: Fact) {
        self.facts_like(&fact.poly).push(fact.clone());
        self.path.push(fact);
    }

    fn facts_like(&mut self, poly: &Poly) -> &mut Vec<Fact> {
        match poly.newest_variable() {
            Some((_, position)) => &mut self.variables[position].facts,
            None => &mut self.uniform,
        }
    }

    pub fn mark(&self) -> usize {
        self.path.len()
    }

    pub fn since(&self, mark: usize) -> &[Fact] {
        &self.path[mark..]
    }

    /// Forgets the facts of the path since `mark`, and gives them.
    pub fn restore(&mut self, mark: usize) -> Vec<Fact> {
        let facts = self.path.split_off(mark);
        for fact in &facts {
            self.facts_like(&fact.poly).pop();
        }
        facts
    }

    /// Bounds from the atoms' ranges alone; `None` if they are astronomical.
    pub fn range(&self, poly: &Poly) -> Option<Interval> {
        let mut sum = Interval::new(0, 0);
        for &(monomial, coefficient) in poly.terms() {
            let mut term = Interval::new(coefficient, coefficient);
            for atom in monomial {
                term = term.times(match atom.kind() {
                    Kind::Symbol(position) => self.symbols[position].range,
                    Kind::Variable(position) => self.variables[position].range,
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

    /// Whether ranges alone show that `a >= b`.
    fn exceeds(&self, a: &Poly, b: &Poly) -> bool {
        let difference = a.minus(b).and_then(|difference| self.range(&difference));
        difference.is_some_and(|range| range.low >= 0)
    }
}
