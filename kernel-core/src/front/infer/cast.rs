//! `as` casts, which mirrors `rustc_hir_typeck::cast`.
//!
//! A cast is first tried as a coercion. Apart from that it decides no type until fallback has run,
//! so in `let n = 1; n as u8` the variable is an `i32`. Whether a cast is valid is left to rustc.

use super::*;

/// A cast that is looked at again after fallback.
pub(super) struct DeferredCast {
    operand: ExprId,
    target: Ty,
    /// Whether its coercion has to wait too, because the target was `_`.
    is_uncoerced: bool,
}

impl FnCtxt<'_> {
    pub(super) fn cast(
        &mut self,
        operand: hir::ExprId,
        target: &Ast<syn::Type>,
        pos: Pos,
    ) -> ExprId {
        let target = self.written_type(target);

        let operand = self.check_expr(operand, Expectation::CastableTo(target));
        // In `as _`, later code decides what the operand is coerced to.
        let is_uncoerced = self.resolve_head(target).is_ty_var();
        if !is_uncoerced {
            self.coerce_for_cast(operand, target);
        }
        self.casts.push(DeferredCast {
            operand,
            target,
            is_uncoerced,
        });
        self.add(ExprKind::Cast(operand), target, pos)
    }

    /// Does the part of a cast that is a coercion.
    fn coerce_for_cast(&mut self, operand: ExprId, target: Ty) {
        let (source, target) = (
            self.resolve_head(self.ty(operand)),
            self.resolve_head(target),
        );
        let is_converted = target.is_primitive() || matches!(target.head(), Head::Ptr(_));
        match source.head() {
            Head::FnItem(_) if is_converted && let Some(pointer) = self.fn_pointer(source) => {
                self.coerce(operand, pointer)
            }
            Head::Ref(mutability) if is_converted && !self.try_coerce(operand, target) => {
                // Only a reference to an array casts to a pointer to something else: its element.
                let array = self.resolve_head(source.args()[0]);
                self.coerce(operand, Ty::new(Head::Ptr(mutability), &[array]));
                if let (Some(&element), Some(pointee)) = (array.args().first(), target.pointee()) {
                    self.demand_eq(element, pointee, self.exprs[operand].pos);
                }
            }
            Head::Never => self.coerce(operand, target),
            _ if !is_converted => self.coerce(operand, target),
            _ => {}
        }
    }

    /// Lets each cast decide the variables that are still unbound on either side.
    pub(super) fn check_deferred_casts(&mut self) {
        for cast in std::mem::take(&mut self.casts) {
            let (operand, target) = (cast.operand, cast.target);
            if cast.is_uncoerced {
                self.coerce_for_cast(operand, target);
                self.solver.fulfill();
            }
            let [source, target] = [self.ty(operand), target].map(|ty| self.resolve(ty));
            if source.has_var() || target.has_var() {
                let [source, target] = match (source.pointee(), target.pointee()) {
                    (Some(source), Some(target)) if self.try_unsize(source, target) => continue,
                    (Some(source), Some(target)) => [source, target],
                    _ => [source, target],
                };
                self.unify(source, target);
                self.solver.fulfill();
            }
        }
    }
}
