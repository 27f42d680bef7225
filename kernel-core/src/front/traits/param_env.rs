//! The param env: the where-clauses that a generic body may assume.
//!
//! This mirrors rustc's `param_env` query, and the assembly of candidates from where-clauses, from
//! the bounds of aliases, and from trait object types.

use std::rc::Rc;

use super::Solver;
use crate::front::names::DefId;
use crate::front::program::Program;
use crate::front::types::{Args, Head, Predicate, Ty};

impl Program {
    /// The predicates of `owner` and all that they imply. They are normalised by assuming their
    /// own unnormalised forms, and one that stays ambiguous is kept as it is written.
    pub(super) fn param_env(&self, owner: DefId) -> Rc<[Predicate]> {
        self.tables().traits.param_envs.get(owner, Rc::default, || {
            let written = self.elaborate(self.predicates(owner).iter().copied());
            let mut solver = Solver::new(self, Some(owner), written[..].into());
            let normalize = |clause: &Predicate| clause.map(|ty| solver.normalize(ty));
            let normal = Vec::from_iter(written.iter().map(normalize));
            solver.fulfill();
            let resolve = |(normal, written): (Predicate, Predicate)| {
                let mut is_ambiguous = false;
                let normal = normal.map(|ty| {
                    let ty = solver.table.resolve(ty);
                    is_ambiguous |= ty.has_var();
                    ty
                });
                if is_ambiguous { written } else { normal }
            };
            normal.into_iter().zip(written).map(resolve).collect()
        })
    }
}

impl Solver<'_> {
    /// The predicates that may be assumed of `ty`: those of the param env whose `Self` could be
    /// `ty`, and the bounds that `ty` itself carries if it is an alias or a trait object.
    pub fn where_clauses_on(&mut self, ty: Ty) -> Vec<Predicate> {
        let mut clauses = self.param_env.to_vec();
        if ty.head() == Head::Dyn {
            let ty = self.table.resolve(ty);
            clauses.extend_from_slice(&self.program.existential_bounds(ty, ty));
        }
        let mut alias = ty;
        // An outer alias can bound an inner one, as in `impl Iterator<Item: Copy>`.
        while let (Head::Projection(def) | Head::Opaque(def), args) = alias.parts() {
            let implied = self.program.item_bounds(def);
            let implied = implied.iter().map(|bound| bound.subst(args));
            clauses.extend(self.program.elaborate(implied));
            match (alias.head(), args.first()) {
                (Head::Projection(_), Some(&outer)) => alias = outer,
                _ => break,
            }
        }
        if !matches!(ty.head(), Head::Var(..)) {
            clauses.retain(|clause| clause.inputs().first().map(|ty| ty.head()) == Some(ty.head()));
        }
        clauses
    }

    /// Unifies `args` with the arguments of a where-clause, whose `Self` needs no normalising.
    pub(super) fn match_where_clause(&mut self, clause: Args, args: Args) -> bool {
        let rest: Vec<_> = clause[1..].iter().map(|&ty| self.normalize(ty)).collect();
        self.table.unify_all(&[&clause[..1], &rest].concat(), args)
    }
}
