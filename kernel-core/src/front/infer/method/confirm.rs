//! Confirmation: committing to the item that probing picked.
//!
//! This mirrors `rustc_hir_typeck::method::confirm`, and is phase 4 of the [parent module](super).

use super::probe::Autoref;
use super::*;

impl FnCtxt<'_> {
    /// Unifies the picked candidate for good, and returns all of its generic arguments: those of its
    /// impl or trait, and then its own, which `segment` may spell out.
    pub(super) fn confirm(
        &mut self,
        probe: &Probe,
        pick: Pick,
        segment: &syn::PathSegment,
        scope: &Scope,
    ) -> Result<Args, DeferredError> {
        let (def, ty) = (
            pick.candidate.def,
            probe.adjustments[pick.adjustment_index].ty,
        );
        let item = self.program.def(def);
        if matches!(item.kind, DefKind::HostOnlyAssocItem) {
            let name = match probe.mode {
                Mode::MethodCall => item.name.to_string(),
                Mode::Path => format!("{}::{}", self.program.show(ty), item.name),
            };
            let message = format!("std's `{name}` has no device version");
            return Err(DeferredError::host_only(message));
        }
        let outer = probe.unify_candidate(&mut self.solver, pick.candidate, ty);
        let outer = outer.ok_or_else(|| self.cannot_infer())?;
        Ok(self.instantiate_item(def, outer, Some((segment, scope))))
    }

    /// Wraps `receiver` in the explicit dereferences, borrow and coercion of `adjustment`.
    pub(super) fn adjust_receiver(
        &mut self,
        receiver: ExprId,
        steps: &[Ty],
        adjustment: Adjustment,
    ) -> ExprId {
        let place = self.apply_autoderefs(receiver, &steps[..=adjustment.autoderefs]);
        let receiver = match adjustment.autoref {
            Autoref::Ref(mutability) | Autoref::UnsizedRef(mutability) => {
                self.autoref(mutability, place)
            }
            Autoref::None | Autoref::ToConstPtr => place,
        };
        // This unsizes an array, converts a pointer, or reborrows a `&mut`. It rewrites the
        // expression in place, so `receiver` then names the result.
        self.coerce(receiver, adjustment.ty);
        receiver
    }
}
