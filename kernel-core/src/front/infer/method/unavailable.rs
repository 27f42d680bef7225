//! Checks that no item which the front end cannot see would have been picked first.
//!
//! This is phase 5 of the [parent module](super). rustc sees every item, so it has no counterpart.

use super::probe::{Candidate, CandidateKind};
use super::*;
use crate::front::assumptions::TypeAssumption;

impl FnCtxt<'_> {
    /// Fails if an unavailable item could take precedence over `pick`, whose generic arguments are `args`.
    pub(super) fn rule_out_unavailable_items(
        &mut self,
        probe: &Probe,
        pick: Pick,
        args: Args,
        scope: &Scope,
    ) -> Result<(), DeferredError> {
        // Any item would win under an earlier adjustment. Under the picked adjustment, an inherent
        // item would still win over an extension candidate.
        let is_extension = pick.candidate.kind == CandidateKind::Extension;
        let at_risk = &probe.adjustments[..pick.adjustment + usize::from(is_extension)];
        // A receiver `&T` suits both a `&self` method of `T` and a `self` method of `&T`.
        let self_types = at_risk.iter().flat_map(|&Adjustment { ty, .. }| {
            let referent = ty.referent().filter(|_| probe.mode == Mode::MethodCall);
            referent.into_iter().chain([ty])
        });
        let (self_types, def) = (Vec::from_iter(self_types), pick.candidate.def);
        for &ty in &self_types {
            self.assume_no_macro_adds_item(ty, def, probe);
        }
        self.refuse_if_std_gained((def, args), &self_types, scope)?;
        let earlier = &probe.adjustments[..pick.adjustment];
        self.refuse_if_unreadable_trait_wins(self.program.def(def).name, earlier, scope)
    }

    /// If a macro that cannot be expanded may have written impls for `ty`, assumes that they offer
    /// no item named like `picked`. The kernel's stub has rustc confirm each such assumption.
    fn assume_no_macro_adds_item(&mut self, ty: Ty, picked: DefId, probe: &Probe) {
        let program = self.program;
        if program.unexpanded_macro_of(ty).is_none() {
            return;
        }
        let ty = self.resolve(ty);
        // The stub could not confirm the absence of a name that the type is known to have.
        let is_member_of_ty = |candidate: &Candidate| {
            let parent = program.def(candidate.def).parent;
            candidate.kind == CandidateKind::InherentImpl
                && parent.is_some_and(|parent| program.type_of(parent).head() == ty.head())
        };
        if !probe.inherent.iter().any(is_member_of_ty) {
            program.assume(ty, TypeAssumption::NoAssocItem(program.def(picked).name));
        }
        let others = probe.extension.iter().filter(|other| other.def != picked);
        for of in others.filter_map(|other| program.trait_of_item(other.def)) {
            let is_concrete = !ty.has_var() && !ty.has_param();
            if program.generics(of).params.len() == 1
                && !(is_concrete && program.implements(ty, of))
            {
                program.assume(ty, TypeAssumption::NoImpl(of));
            }
        }
    }
}
