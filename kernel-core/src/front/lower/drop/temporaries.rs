//! Temporaries, and the extension of their lifetimes.
//!
//! A temporary is normally dropped by the innermost temporary scope. If a `let` borrows it
//! directly, as in `let r = &make();` or `let (ref a, _) = make();`, it lives as long as the
//! variable does. This mirrors the syntactic rules of `rustc_hir_analysis::check::region`.

use crate::front::infer::{ExprId, ExprKind, PatId, PatKind};
use crate::front::lower::{Builder, Lowered, Place};
use crate::front::types::{Head, Mutability};

impl Builder<'_, '_> {
    /// Evaluates the value expression `expr` into a temporary, for a context that needs a place.
    pub fn temporary(&mut self, expr: ExprId, access: Mutability) -> Lowered<Place> {
        if self.body.exprs[expr].kind.is_const_operand()
            && access == Mutability::Shared
            && let Some(place) = self.promoted(expr)
        {
            return place;
        }
        let value = self.value(expr)?;
        let place = self.materialize(value, self.ty(expr))?;
        let extended = self.extended.get(&expr).copied();
        let place = self.schedule_drop(place, extended.unwrap_or(self.temporary_scope))?;
        self.set_initialized(&place, true);
        Ok(place)
    }

    /// Extends the temporaries that `let pat = value` borrows to the end of its block, `scope`.
    pub fn extend_let(&mut self, pat: PatId, value: ExprId, scope: usize) {
        if self.borrows_in_place(pat) {
            self.extend_place(value, scope)
        } else {
            self.extend_borrows(value, scope)
        }
    }

    /// Whether `pat` is an extending pattern: one with a `ref` binding that is not behind a `&`.
    fn borrows_in_place(&self, pat: PatId) -> bool {
        match &self.body.pats[pat].kind {
            PatKind::Binding {
                by_ref: Some(_), ..
            } => true,
            PatKind::Deref(_) => false,
            kind => (kind.children().iter()).any(|&child| self.borrows_in_place(child)),
        }
    }

    /// Extends the temporary that the place `expr` is a part of.
    fn extend_place(&mut self, expr: ExprId, scope: usize) {
        use ExprKind::{Deref, Field, Index, OverloadedDeref, OverloadedIndex};
        match self.body.exprs[expr].kind {
            Field(base, _)
            | Deref(base)
            | Index(base, _)
            | OverloadedDeref(base)
            | OverloadedIndex(base, ..) => self.extend_place(base, scope),
            _ => {
                self.extended.insert(expr, scope);
                self.extend_borrows(expr, scope);
            }
        }
    }

    /// Extends the operand of each borrow in the extending expression `expr`.
    fn extend_borrows(&mut self, expr: ExprId, scope: usize) {
        let operands = match &self.body.exprs[expr].kind {
            ExprKind::Borrow(_, place) => return self.extend_place(*place, scope),
            ExprKind::Aggregate { fields, .. } => fields.iter().map(|field| field.1).collect(),
            ExprKind::Cast(operand) | ExprKind::Unsize(operand) => vec![*operand],
            ExprKind::Block { tail, .. } => Vec::from_iter(*tail),
            ExprKind::If(_, then, otherwise, _) => [*then].into_iter().chain(*otherwise).collect(),
            ExprKind::Match(arguments, _)
                if let Head::Adt(adt) = self.body.exprs[expr].ty.head()
                    && self.program.def(adt).has_library_attr("format_template") =>
            {
                vec![*arguments]
            }
            ExprKind::Match(_, arms) => arms.iter().map(|arm| arm.body).collect(),
            _ => Vec::new(),
        };
        operands
            .into_iter()
            .for_each(|operand| self.extend_borrows(operand, scope));
    }
}
