//! Autoderef: dereferencing a value repeatedly, through references and `Deref` impls.
//!
//! This mirrors `rustc_hir_analysis::autoderef`. The types on the way are called steps. Those of
//! `&&Wrapper<u8>` might be that type, `&Wrapper<u8>`, `Wrapper<u8>` and `u8`. A raw pointer is
//! never dereferenced implicitly.

use super::*;
use crate::front::limits::AUTODEREF_STEPS;
use crate::front::types::{Mutability, Predicate, TraitRef, intern_args};

impl FnCtxt<'_> {
    /// Returns the step that follows `steps`, if the last of them can be dereferenced.
    pub(super) fn autoderef_step(&mut self, steps: &[Ty]) -> Option<Ty> {
        let ty = self.resolve_head(*steps.last()?);
        let next = match ty.head() {
            Head::Ref(_) => Some(self.resolve_head(ty.args()[0])),
            Head::Adt(_) | Head::Dyn | Head::Param(_) | Head::Projection(_) | Head::Opaque(_) => {
                let host_only = self.program.host_only(ty).map(Ty::from);
                host_only.or_else(|| self.try_projection("ops::Deref::Target", &[ty]))
            }
            _ => None,
        }?;
        if steps.len() > AUTODEREF_STEPS {
            let message =
                format!("this value can be dereferenced more than {AUTODEREF_STEPS} times");
            return Some(DeferredError::limit(message).into());
        }
        Some(next)
    }

    /// Wraps `expr`, whose type is `steps[0]`, in one explicit dereference for each further step.
    pub(super) fn apply_autoderefs(&mut self, expr: ExprId, steps: &[Ty]) -> ExprId {
        steps.windows(2).fold(expr, |expr, pair| {
            let kind = match self.shallow_resolve(pair[0]).pointee() {
                Some(_) => ExprKind::Deref(expr),
                None => ExprKind::OverloadedDeref(expr),
            };
            self.adjust(expr, kind, pair[1])
        })
    }

    /// Dereferences `base` until `accept` takes its type. `missing` words the error if it never
    /// does.
    pub(super) fn autoderef<T>(
        &mut self,
        base: ExprId,
        mut accept: impl FnMut(&mut Self, Ty) -> Option<T>,
        missing: impl FnOnce(String) -> String,
    ) -> Result<(ExprId, T), DeferredError> {
        let mut steps = vec![self.ty(base)];
        loop {
            let ty = self.structurally_resolve(steps[steps.len() - 1])?;
            if let Some(found) = accept(self, ty) {
                return Ok((self.apply_autoderefs(base, &steps), found));
            }
            let Some(next) = self.autoderef_step(&steps) else {
                let shown = self.program.show(self.resolve(steps[0]));
                return Err(DeferredError::missing_impl(missing(shown)));
            };
            steps.push(next);
        }
    }

    pub(super) fn autoref(&mut self, mutability: Mutability, place: ExprId) -> ExprId {
        let ty = self.ty(place).reference(mutability);
        self.adjust(place, ExprKind::Borrow(mutability, place), ty)
    }

    /// Normalises the associated type at `path` in `core`, if `args` may implement its trait.
    pub(super) fn try_projection(&mut self, path: &'static str, args: &[Ty]) -> Option<Ty> {
        let assoc = self.program.core(path);
        let bound = self.program.trait_ref_of(assoc, intern_args(args));
        match self.solver.may_hold(Predicate::Trait(bound)) {
            Ok(may_hold) => may_hold.then(|| self.projection(assoc, bound)),
            Err(overflow) => Some(overflow.into()),
        }
    }

    /// Registers `bound` as an obligation, and normalises its associated type `assoc`.
    pub(super) fn projection(&mut self, assoc: DefId, bound: TraitRef) -> Ty {
        self.solver.register(Predicate::Trait(bound));
        let ty = Ty::new(Head::Projection(assoc), bound.args);
        let ty = self.solver.normalize(ty);
        self.resolve_head(ty)
    }
}
