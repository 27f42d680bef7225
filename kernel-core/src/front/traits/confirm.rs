//! Confirmation: committing to a selected candidate.
//!
//! This mirrors `rustc_trait_selection::traits::select::confirmation`. The candidate is unified
//! with the obligation, which may bind inference variables, and its own bounds become nested
//! obligations. Confirming `impl<T: Clone> Clone for Option<T>` for `Option<?X>: Clone` registers
//! `?X: Clone`.

use super::Solver;
use super::select::Candidate;
use crate::front::error::DeferredError;
use crate::front::names::DefId;
use crate::front::types::{Args, Head, Predicate, TraitRef, Ty};

impl Solver<'_> {
    /// Confirms `candidate` for `bound`. Returns the generic arguments of an impl, or `None` on
    /// failure.
    pub(super) fn confirm(&mut self, candidate: Candidate, bound: TraitRef) -> Option<Args> {
        let holds = match candidate {
            Candidate::Impl(def) => {
                let args = self.match_impl(def, bound)?;
                let is_stand_in = self.program.def(def).has_library_attr("stand_in");
                return (!is_stand_in || self.check_stand_in(bound)).then_some(args);
            }
            Candidate::WhereClause(clause) => self.match_where_clause(clause.args, bound.args),
            Candidate::FnTrait(signature) => self
                .table
                .unify(Ty::new(Head::Tuple, signature.params), bound.args[1]),
            Candidate::BuiltinCopy => {
                let (program, ty) = (self.program, bound.args[0]);
                let parts = match ty.head() {
                    Head::Tuple => ty.args().to_vec(),
                    // `TrivialClone` is asked only of concrete types, so the captures are known.
                    Head::Closure(..) if bound.def == program.core("clone::TrivialClone") => {
                        let captures = &program.layout(ty).ok()?.variants[0];
                        captures.iter().map(|capture| capture.1).collect()
                    }
                    _ => Vec::new(),
                };
                for part in parts {
                    self.register(Predicate::Trait(TraitRef::new(bound.def, &[part])));
                }
                true
            }
        };
        holds.then_some(&[])
    }

    /// Unifies an impl's header with `bound`, registers its bounds, and returns its generic
    /// arguments.
    pub(super) fn match_impl(&mut self, def: DefId, bound: TraitRef) -> Option<Args> {
        let args = self.fresh_args(def, &[]);
        let header = self.program.impl_trait(def)?;
        let header = header.map(|ty| self.normalize(ty.subst(args)));
        (self.table.unify_all(header.args, bound.args) && self.register_impl_bounds(def, args))
            .then_some(args)
    }

    /// Registers the bounds of an impl, and says whether its arguments meet their implicit `Sized`.
    pub fn register_impl_bounds(&mut self, def: DefId, args: Args) -> bool {
        self.register_predicates(def, args);
        self.uncertainty = self.depends_on_lifetimes(def, args).or(self.uncertainty);
        let generics = self.program.generics(def);
        let is_library = self.program.def(def).krate.is_library();
        (generics.params.iter().zip(args)).all(|(param, &arg)| match is_library {
            _ if param.may_be_unsized => true,
            true => !self.program.is_unsized(self.table.shallow_resolve(arg)),
            false => self.may_be_sized(arg),
        })
    }

    /// Says why the impl `def` may not apply although its header matches. Lifetimes are ignored
    /// here, but an impl for `fn(T)` or `fn(&'static u8)` does not cover the higher-ranked
    /// `fn(&u8)`.
    fn depends_on_lifetimes(&self, def: DefId, args: Args) -> Option<DeferredError> {
        let program = self.program;
        if program.def(def).krate.is_library() {
            return None;
        }
        let may_differ = |part: Ty| {
            part.is_binder() && program.may_bind_lifetimes(self.table.resolve(part.subst(args)))
        };
        let own = [program.type_of(def)];
        let header = program.impl_trait(def).map_or(&own[..], |bound| bound.args);
        let ty = header.iter().find(|ty| ty.any_part(may_differ))?;
        Some(self.lifetime_error(ty.subst(args)))
    }

    pub(super) fn lifetime_error(&self, ty: Ty) -> DeferredError {
        let ty = self.program.show(self.table.resolve(ty));
        DeferredError::device(
            format!(
                "which impl applies to `{ty}` depends on lifetimes, which the kernel compiler ignores"
            ),
            "name the trait, as in `Trait::method(value)`, or put the value in a struct of its own",
        )
    }
}
