//! Sparse multivariate polynomials with integer coefficients.
//!
//! Their degree, number of terms and coefficients are limited. An operation that would pass a limit
//! returns `None`, and the caller then treats the value as unknown. Adding a constant is not
//! checked, since callers add only ends of ranges, which are far from overflowing an `i128`.

const MAX_TERMS: usize = 24;
/// A monomial packs this many atoms into a `u128`.
const MAX_DEGREE: usize = 4;
/// This leaves room for twice the range of any 64-bit type.
const MAX_COEFFICIENT: u128 = 1 << 66;

/// A symbol or a variable. Every symbol is ordered before every variable, and within each kind
/// older atoms come first. Zero is not an atom.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Atom(u32);

/// An atom's kind, with its position in the solver's list of that kind.
pub enum AtomKind {
    /// The host knows its value before the launch.
    Symbol(usize),
    /// It may differ between threads or between iterations of a loop.
    Variable(usize),
}

const FIRST_VARIABLE: u32 = 1 << 31;

impl Atom {
    pub fn symbol(position: usize) -> Atom {
        Atom(position as u32 + 1)
    }

    pub fn variable(position: usize) -> Atom {
        Atom(position as u32 + FIRST_VARIABLE)
    }

    pub fn kind(self) -> AtomKind {
        match self.0.checked_sub(FIRST_VARIABLE) {
            Some(position) => AtomKind::Variable(position as usize),
            None => AtomKind::Symbol(self.0 as usize - 1),
        }
    }
}

/// A product of atoms, sorted with the newest in the highest 32 bits and padded with zeros.
/// Comparing two as numbers thus orders them lexicographically by their newest atoms.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Monomial(u128);

impl Iterator for Monomial {
    type Item = Atom;

    fn next(&mut self) -> Option<Atom> {
        let atom = self.newest_atom();
        *self = self.without_newest_atom();
        atom
    }
}

impl Monomial {
    pub const ONE: Monomial = Monomial(0);

    fn of(atoms: &[Atom]) -> Monomial {
        let placed = atoms.iter().zip([96, 64, 32, 0]);
        Monomial(placed.map(|(atom, at)| u128::from(atom.0) << at).sum())
    }

    fn newest_atom(self) -> Option<Atom> {
        let atom = (self.0 >> 96) as u32;
        if atom == 0 { None } else { Some(Atom(atom)) }
    }

    fn without_newest_atom(self) -> Monomial {
        Monomial(self.0 << 32)
    }

    fn times(self, other: Monomial) -> Option<Monomial> {
        if self.0 == 0 || other.0 == 0 {
            return Some(Monomial(self.0 | other.0));
        }
        let mut atoms: Vec<_> = self.chain(other).collect();
        atoms.sort_unstable_by(|a, b| b.cmp(a));
        (atoms.len() <= MAX_DEGREE).then(|| Monomial::of(&atoms))
    }

    fn divided_by(self, divisor: Monomial) -> Option<Monomial> {
        if divisor.0 == 0 {
            return Some(self);
        }
        let mut atoms: Vec<_> = self.collect();
        for atom in divisor {
            atoms.remove(atoms.iter().position(|&other| other == atom)?);
        }
        Some(Monomial::of(&atoms))
    }

    fn has_variable(self) -> bool {
        (self.0 >> 96) as u32 >= FIRST_VARIABLE
    }
}

/// Monomials with their non-zero coefficients, in increasing order. So the constant comes first,
/// and the terms that have the newest atom come last.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Poly(Vec<(Monomial, i128)>);

impl From<Atom> for Poly {
    fn from(atom: Atom) -> Poly {
        Poly(vec![(Monomial(u128::from(atom.0) << 96), 1)])
    }
}

impl Poly {
    pub fn constant(value: i128) -> Poly {
        Poly::default().plus_constant(value)
    }

    pub fn terms(&self) -> &[(Monomial, i128)] {
        &self.0
    }

    pub fn constant_term(&self) -> i128 {
        match self.0[..] {
            [(Monomial::ONE, value), ..] => value,
            _ => 0,
        }
    }

    pub fn non_constant_terms(&self) -> &[(Monomial, i128)] {
        &self.0[usize::from(self.constant_term() != 0)..]
    }

    pub fn as_constant(&self) -> Option<i128> {
        self.non_constant_terms()
            .is_empty()
            .then(|| self.constant_term())
    }

    /// The newest variable, if there is any, with its position in the solver's list.
    pub fn newest_variable(&self) -> Option<(Atom, usize)> {
        let atom = self.0.last()?.0.newest_atom()?;
        match atom.kind() {
            AtomKind::Variable(position) => Some((atom, position)),
            AtomKind::Symbol(_) => None,
        }
    }

    /// Whether it has no variables, so that the host can evaluate it.
    pub fn is_symbolic(&self) -> bool {
        self.newest_variable().is_none()
    }

    pub fn atoms(&self) -> impl Iterator<Item = Atom> {
        self.0.iter().flat_map(|&(monomial, _)| monomial)
    }

    pub fn plus_constant(mut self, value: i128) -> Poly {
        match self.0.first_mut() {
            _ if value == 0 => {}
            Some((Monomial::ONE, old)) if *old == -value => drop(self.0.remove(0)),
            Some((Monomial::ONE, old)) => *old += value,
            _ => self.0.insert(0, (Monomial::ONE, value)),
        }
        self
    }

    pub fn negated(mut self) -> Poly {
        self.0.iter_mut().for_each(|term| term.1 = -term.1);
        self
    }

    /// The inequality `self >= low`, as the polynomial `self - low`.
    pub fn at_least(&self, low: i128) -> Poly {
        self.clone().plus_constant(-low)
    }

    /// The inequality `self <= high`, as the polynomial `high - self`.
    pub fn at_most(&self, high: i128) -> Poly {
        self.clone().negated().plus_constant(high)
    }

    /// The inequality that holds exactly when `self >= 0` fails.
    pub fn opposite(&self) -> Poly {
        self.at_most(-1)
    }

    pub fn plus(&self, other: &Poly) -> Option<Poly> {
        self.clone().plus_multiple(other, Monomial::ONE, 1)
    }

    pub fn minus(&self, other: &Poly) -> Option<Poly> {
        self.clone().plus_multiple(other, Monomial::ONE, -1)
    }

    pub fn scaled(&self, factor: i128) -> Option<Poly> {
        Poly::default().plus_multiple(self, Monomial::ONE, factor)
    }

    pub fn times(&self, other: &Poly) -> Option<Poly> {
        Poly::default().plus_product(self, other)
    }

    /// `self + a * b`.
    pub fn plus_product(mut self, a: &Poly, b: &Poly) -> Option<Poly> {
        for &(monomial, factor) in &a.0 {
            self = self.plus_multiple(b, monomial, factor)?;
        }
        Some(self)
    }

    /// `self + other * by * factor`.
    fn plus_multiple(mut self, other: &Poly, by: Monomial, factor: i128) -> Option<Poly> {
        for &(monomial, coefficient) in &other.0 {
            let (monomial, mut sum) = (monomial.times(by)?, coefficient.checked_mul(factor)?);
            let mut at = self.0.len();
            while at > 0 && self.0[at - 1].0.0 >= monomial.0 {
                at -= 1;
            }
            if at < self.0.len() && self.0[at].0.0 == monomial.0 {
                sum = sum.checked_add(self.0.remove(at).1)?;
            }
            if sum.unsigned_abs() > MAX_COEFFICIENT {
                return None;
            }
            if sum != 0 {
                self.0.insert(at, (monomial, sum));
            }
        }
        (self.0.len() <= MAX_TERMS).then_some(self)
    }

    /// The quotient, if the divisor is a single term that divides every term exactly.
    pub fn divided_by(&self, divisor: &Poly) -> Option<Poly> {
        let [(by, factor)] = divisor.0[..] else {
            return None;
        };
        let mut terms = Vec::with_capacity(self.0.len());
        for &(monomial, coefficient) in &self.0 {
            if coefficient % factor != 0 {
                return None;
            }
            terms.push((monomial.divided_by(by)?, coefficient / factor));
        }
        // Dividing by a common factor keeps the order.
        Some(Poly(terms))
    }

    /// Returns `coefficient` and `rest` such that `self` is `coefficient * atom + rest`, and `rest`
    /// is free of `atom`. The coefficient has `atom` too if `self` is not linear in it. No atom of
    /// `self` may be newer than `atom`.
    pub fn split(&self, atom: Atom) -> (Poly, Poly) {
        let mut at = self.0.len();
        while at > 0 && self.0[at - 1].0.newest_atom() == Some(atom) {
            at -= 1;
        }
        let mut factor = self.0[at..].to_vec();
        for term in &mut factor {
            term.0 = term.0.without_newest_atom();
        }
        (Poly(factor), Poly(self.0[..at].to_vec()))
    }

    /// The terms that have a variable, and the others.
    pub fn split_symbolic(&self) -> (Poly, Poly) {
        let (symbolic, variable_part) = self
            .0
            .split_at(self.0.partition_point(|term| !term.0.has_variable()));
        (Poly(variable_part.to_vec()), Poly(symbolic.to_vec()))
    }

    /// Replaces `atom` by `value`. No atom of `self` or of `value` may be newer than `atom`.
    pub fn substituted(&self, atom: Atom, value: &Poly) -> Option<Poly> {
        let (factor, rest) = self.split(atom);
        if factor.0.is_empty() {
            return Some(rest);
        }
        rest.plus_product(&factor.substituted(atom, value)?, value)
    }

    /// The greatest common divisor of the coefficients, or 0 for the zero polynomial.
    pub fn content(&self) -> i128 {
        self.0.iter().fold(0, |mut a, &(_, mut b)| {
            while b != 0 {
                (a, b) = (b, a % b);
            }
            a.abs()
        })
    }
}
