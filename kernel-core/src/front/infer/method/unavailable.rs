//! Checks that rustc would not pick an unavailable item, one that it sees and the front end does
//! not.
//!
//! This is phase 5 of the [parent module](super). rustc sees every item, so it has no counterpart.

use super::probe::{Autoref, Candidate, CandidateKind};
use super::*;
use crate::front::assumptions::TypeAssumption;

impl FnCtxt<'_> {
    /// Fails if an unavailable item could take precedence over `pick`.
    pub(super) fn rule_out_unavailable_items(
        &mut self,
        probe: &Probe,
        pick: Pick,
        generic_args: Args,
        scope: &Scope,
    ) -> Result<(), DeferredError> {
        let (all, index) = (&probe.adjustments[..], pick.adjustment_index);
        let (def, name) = (
            pick.candidate.def,
            self.program.def(pick.candidate.def).name,
        );
        // The adjustments under which an unavailable trait's item would win, and those under which
        // an inherent one would. Either wins under an earlier adjustment. Under the picked one, a
        // trait's item loses or is an ambiguity, but an inherent item beats an extension candidate.
        let (for_traits, for_inherent) = match pick.candidate.kind {
            // An uncertain pick may not match at all, and then rustc searches on to the end.
            _ if pick.candidate.uncertainty.is_some() => {
                self.assume_no_further_step(all);
                (all, all)
            }
            CandidateKind::Extension => (&all[..index], &all[..=index]),
            _ => (&all[..index], &all[..index]),
        };
        // A receiver `&T` suits both a `&self` method of `T` and a `self` method of `&T`.
        let self_types =
            Vec::from_iter(for_inherent.iter().flat_map(|&Adjustment { ty, .. }| {
                let referent = ty.referent().filter(|_| probe.mode == Mode::MethodCall);
                referent.into_iter().chain([ty])
            }));
        for &ty in &self_types {
            self.assume_no_inherent_item(probe, ty, name);
        }
        for adjustment in for_traits {
            for &candidate in &probe.extension {
                self.assume_no_match(probe, candidate, adjustment.ty);
            }
        }
        self.refuse_if_std_gained((def, generic_args), &self_types, scope)?;
        self.refuse_if_unreadable_trait_wins(name, for_traits, scope)
    }

    /// Assumes that no unexpanded macro gave `ty` an inherent item called `name`.
    fn assume_no_inherent_item(&mut self, probe: &Probe, ty: Ty, name: Name) {
        let program = self.program;
        if program.unexpanded_macro_of(ty).is_none() {
            return;
        }
        // If the type is known to have such an item, rustc would reject a second one.
        let ty = self.resolve(ty);
        let is_known = probe.inherent.iter().any(|candidate| {
            let parent = program.def(candidate.def).parent;
            candidate.kind == CandidateKind::InherentImpl
                && parent.is_some_and(|impl_def| self.impl_covers(impl_def, ty))
        });
        if !is_known {
            program.assume(ty, TypeAssumption::NoAssocItem(name));
        }
    }

    /// Assumes that no unexpanded macro wrote an impl by which the extension `candidate` matches
    /// the adjusted type `ty`. The picked item is no exception, as it may have several impls.
    fn assume_no_match(&mut self, probe: &Probe, candidate: Candidate, ty: Ty) {
        let (program, ty) = (self.program, self.resolve(ty));
        if let Some(trait_def) = program.trait_of_item(candidate.def)
            && program.unexpanded_macro_for_impl(trait_def, ty).is_some()
            && let Some(self_ty) = probe.self_type(&mut self.solver, candidate, ty)
        {
            self.assume_no_impl(trait_def, self_ty);
        }
    }

    /// Assumes that no unexpanded macro implemented `Deref` for the last autoderef step. That adds
    /// adjustments only at the end, so it cannot affect a certain pick.
    fn assume_no_further_step(&mut self, adjustments: &[Adjustment]) {
        let by_value = |adjustment: &&Adjustment| matches!(adjustment.autoref, Autoref::None);
        // A path has one adjustment, and is never dereferenced.
        if let Some(last) = adjustments.iter().rfind(by_value)
            && adjustments.len() > 1
            && self.program.unexpanded_macro_of(last.ty).is_some()
        {
            self.assume_no_impl(self.program.core("ops::Deref"), self.resolve(last.ty));
        }
    }

    /// Assumes that `ty` does not implement a trait, unless it is known to.
    ///
    /// The stub can ask rustc only about a concrete type, and a trait whose sole parameter is
    /// `Self`. A generic type that the macro can name is refused when the stub is made. Any other
    /// impl is assumed absent without confirmation, as `docs/reference/building.md` says.
    fn assume_no_impl(&self, trait_def: DefId, ty: Ty) {
        let program = self.program;
        let is_needed = || match ty.has_var() || ty.has_param() {
            true => program.unexpanded_macro_of(ty).is_some(),
            false => program.implements(ty, trait_def) != Ok(true),
        };
        if program.generics(trait_def).params.len() == 1 && is_needed() {
            program.assume(ty, TypeAssumption::NoImpl(trait_def));
        }
    }

    /// Whether the `Self` type of an inherent impl unifies with `ty`. Its bounds are ignored.
    pub(super) fn impl_covers(&mut self, impl_def: DefId, ty: Ty) -> bool {
        let self_ty = self.program.type_of(impl_def);
        self.solver.probe(|solver| {
            let args = solver.fresh_args(impl_def, &[]);
            solver.table.unify(self_ty.subst(args), ty)
        })
    }
}
