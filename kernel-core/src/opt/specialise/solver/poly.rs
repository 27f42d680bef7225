//! Polynomials with whole coefficients. An operation whose result would be too large gives `None`.

const MAX_TERMS: usize = 24;
const MAX_DEGREE: usize = 4;
/// Room for twice the range of any 64-bit type.
const MAX_COEFFICIENT: u128 = 1 << 66;

/// An unknown whole number. Every symbol comes before every variable, and each kind is ordered by age.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Atom(u32);

/// What an atom is, with its position among its kind.
pub enum Kind {
    /// The host knows it.
    Symbol(usize),
    /// It differs between threads or turns of a loop.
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

    pub fn kind(self) -> Kind {
        match self.0.checked_sub(FIRST_VARIABLE) {
            Some(position) => Kind::Variable(position as usize),
            None => Kind::Symbol(self.0 as usize - 1),
        }
    }
}

/// A product of atoms, the newest in the highest bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Monomial(u128);

impl Iterator for Monomial {
    type Item = Atom;

    fn next(&mut self) -> Option<Atom> {
        let atom = (self.0 >> 96) as u32;
        self.0 <<= 32;
        if atom == 0 { None } else { Some(Atom(atom)) }
    }
}

impl Monomial {
    pub const ONE: Monomial = Monomial(0);

    fn of(atoms: &[Atom]) -> Monomial {
        let placed = atoms.iter().zip([96, 64, 32, 0]);
        Monomial(placed.map(|(atom, at)| u128::from(atom.0) << at).sum())
    }

    fn times(self, other: Monomial) -> Option<Monomial> {
        if self.0 == 0 || other.0 == 0 {
            return Some(Monomial(self.0 | other.0));
        }
        let mut atoms: Vec<_> = self.chain(other).collect();
        atoms.sort_unstable_by(|a, b| b.cmp(a));
        (atoms.len() <= MAX_DEGREE).then(|| Monomial::of(&atoms))
    }

    fn over(self, divisor: Monomial) -> Option<Monomial> {
        if divisor.0 == 0 {
            return Some(self);
        }
        let mut atoms: Vec<_> = self.collect();
        for atom in divisor {
            atoms.remove(atoms.iter().position(|&other| other == atom)?);
        }
        Some(Monomial::of(&atoms))
    }

    pub fn has_variable(self) -> bool {
        (self.0 >> 96) as u32 >= FIRST_VARIABLE
    }
}

/// Terms in rising order, none of them zero.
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

    /// All terms but the constant.
    pub fn shape(&self) -> &[(Monomial, i128)] {
        &self.0[usize::from(self.constant_term() != 0)..]
    }

    pub fn as_constant(&self) -> Option<i128> {
        self.shape().is_empty().then(|| self.constant_term())
    }

    /// The newest variable, with its position.
    pub fn newest_variable(&self) -> Option<(Atom, usize)> {
        let atom = { self.0.last()?.0 }.next()?;
        match atom.kind() {
            Kind::Variable(position) => Some((atom, position)),
            Kind::Symbol(_) => None,
        }
    }

    pub fn is_uniform(&self) -> bool {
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

    /// Non-negative exactly where this is negative.
    pub fn complement(self) -> Poly {
        self.negated().plus_constant(-1)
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

    pub fn plus_product(mut self, a: &Poly, b: &Poly) -> Option<Poly> {
        for &(monomial, factor) in &a.0 {
            self = self.plus_multiple(b, monomial, factor)?;
        }
        Some(self)
    }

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

    /// The exact quotient by a single term.
    pub fn over(&self, divisor: &Poly) -> Option<Poly> {
        let [(by, factor)] = divisor.0[..] else {
            return None;
        };
        let mut terms = Vec::with_capacity(self.0.len());
        for &(monomial, coefficient) in &self.0 {
            if coefficient % factor != 0 {
                return None;
            }
            terms.push((monomial.over(by)?, coefficient / factor));
        }
        // Dividing by a common factor keeps the order.
        Some(Poly(terms))
    }

    /// `factor` and `rest` of `factor * atom + rest`, where no atom here is newer than `atom`.
    pub fn split(&self, atom: Atom) -> (Poly, Poly) {
        let mut at = self.0.len();
        while at > 0 && (self.0[at - 1].0.0 >> 96) as u32 == atom.0 {
            at -= 1;
        }
        let mut factor = self.0[at..].to_vec();
        for term in &mut factor {
            term.0.0 <<= 32;
        }
        (Poly(factor), Poly(self.0[..at].to_vec()))
    }

    /// The terms with a variable, and the others.
    pub fn split_uniform(&self) -> (Poly, Poly) {
        let (uniform, varying) = self
            .0
            .split_at(self.0.partition_point(|term| !term.0.has_variable()));
        (Poly(varying.to_vec()), Poly(uniform.to_vec()))
    }

    /// With `value` in place of `atom`, where no atom here or in `value` is newer.
    pub fn substituted(&self, atom: Atom, value: &Poly) -> Option<Poly> {
        let (factor, rest) = self.split(atom);
        if factor.0.is_empty() {
            return Some(rest);
        }
        rest.plus_product(&factor.substituted(atom, value)?, value)
    }

    /// The greatest common divisor of the coefficients; 0 if there is none.
    pub fn content(&self) -> i128 {
        self.0.iter().fold(0, |mut a, &(_, mut b)| {
            while b != 0 {
                (a, b) = (b, a % b);
            }
            a.abs()
        })
    }
}
