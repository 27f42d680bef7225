//! Coercions, and the common type of several branches.
//!
//! This mirrors `rustc_hir_typeck::coercion`. At a coercion site, such as an argument or a `let`
//! with a type, the heads of the source and target types choose one rule:
//!
//! | from | to | adjustment |
//! | --- | --- | --- |
//! | `!` | anything | `NeverToAny` |
//! | a pointer | a pointer that is no more mutable | unsizing if it applies, or else autoderef; then a reborrow |
//! | a function or closure | a function pointer | `Reify` |
//! | `Cell<&T>` and the like | the same wrapper | unsizing of the pointer inside |
//! | anything else | | none; the types are unified |
//!
//! rustc records adjustments in a side table. Here they are inserted into the tree at once: passing
//! `x: &mut [u8; 4]` as a `&[u8]` turns `x` into `Unsize(Borrow(Deref(x)))`.
//!
//! The branches of an `if` have no single target, so [`CoerceMany`] finds their least upper bound.
//! Each branch is coerced to the type so far. If that fails, the earlier branches are coerced to
//! the new one's type instead, or all of them to a function pointer, as in `if c { f } else { g }`.

use super::*;
use crate::front::types::Mutability;

/// The branches of an `if`, a `match`, an array or a loop that have been checked so far.
pub(super) struct CoerceMany {
    ty: Option<Ty>,
    branches: Vec<ExprId>,
    /// Whether `ty` is still only the expectation, and no branch has confirmed it.
    is_hint: bool,
}

impl CoerceMany {
    pub fn expectation(&self) -> Expectation {
        self.ty
            .filter(|_| self.is_hint || !self.branches.is_empty())
            .map_or(Expectation::None, Expectation::HasType)
    }

    pub fn is_empty(&self) -> bool {
        self.branches.is_empty()
    }
}

impl FnCtxt<'_> {
    /// Checks an expression that must coerce to `target`.
    pub(super) fn check_coercible(&mut self, expr: hir::ExprId, target: Ty) -> ExprId {
        let expr = self.check_expr(expr, Expectation::HasType(target));
        self.coerce(expr, target);
        expr
    }

    pub(super) fn coerce(&mut self, expr: ExprId, target: Ty) {
        if !self.try_coerce(expr, target) {
            self.mismatch(self.ty(expr), target, self.exprs[expr].pos);
        }
    }

    /// Replaces `expr` by what `build` makes of it. Its id stays the same, as its parent may hold
    /// that.
    fn adjust_in_place(
        &mut self,
        expr: ExprId,
        build: impl FnOnce(&mut Self, ExprId) -> (ExprKind, Ty),
    ) {
        let kind = std::mem::replace(&mut self.exprs[expr].kind, ExprKind::FnItem);
        let inner = self.adjust(expr, kind, self.ty(expr));
        (self.exprs[expr].kind, self.exprs[expr].ty) = build(self, inner);
    }

    pub(super) fn try_coerce(&mut self, expr: ExprId, target: Ty) -> bool {
        let (source, target) = (self.resolve_head(self.ty(expr)), self.resolve_head(target));
        match (source.head(), target.head()) {
            (Head::Never, Head::Never) => true,
            (Head::Never, _) => {
                self.diverging.push(target);
                self.adjust_in_place(expr, |_, inner| (ExprKind::NeverToAny(inner), target));
                true
            }
            (Head::Ref(from), Head::Ref(to) | Head::Ptr(to)) | (Head::Ptr(from), Head::Ptr(to))
                if from >= to =>
            {
                self.coerce_pointer(expr, source, target, to)
            }
            (Head::FnItem(_) | Head::Closure(..) | Head::FnPtr, Head::FnPtr) => {
                self.reify(expr, source, target)
            }
            (Head::Adt(_), Head::Adt(_)) if self.try_unsize_wrapped(source, target) => {
                self.adjust_in_place(expr, |_, inner| (ExprKind::Unsize(inner), target));
                true
            }
            _ => self.unify(source, target),
        }
    }

    /// The function pointer type with the signature of a function, closure or function pointer.
    pub(super) fn fn_pointer(&mut self, ty: Ty) -> Option<Ty> {
        let ty = self.resolve(ty);
        let signature = self.solver.fn_signature(ty)?;
        Some(signature.pointer(self.program.fn_header(ty)))
    }

    fn reify(&mut self, expr: ExprId, source: Ty, target: Ty) -> bool {
        if self.unify(source, target) {
            return true;
        }
        let Some(own) = self.fn_pointer(source) else {
            return false;
        };
        let [from, to] = [own, target].map(|ty| self.program.fn_header(self.resolve(ty)));
        let fits = from.is_unsafe <= to.is_unsafe
            && (self.solver.table).unify_all(&own.args()[..2], &target.args()[..2]);
        if fits {
            self.adjust_in_place(expr, |_, inner| (ExprKind::Reify(inner), target));
        }
        fits
    }

    /// The function pointer type that two different functions or closures share.
    fn common_fn_pointer(&mut self, a: Ty, b: Ty) -> Option<Ty> {
        let (a, b) = (self.fn_pointer(a)?, self.fn_pointer(b)?);
        let mut header = self.program.fn_header(a);
        header.is_unsafe |= self.program.fn_header(b).is_unsafe;
        Some(self.solver.fn_signature(a)?.pointer(header))
    }

    /// Coerces between references and raw pointers. Autoderef applies only to a reference target.
    fn coerce_pointer(
        &mut self,
        expr: ExprId,
        source: Ty,
        target: Ty,
        mutability: Mutability,
    ) -> bool {
        let (from, to) = (
            self.resolve_head(source.args()[0]),
            self.resolve_head(target.args()[0]),
        );
        let unsizes = self.try_unsize(from, to);
        let mut steps = vec![from];
        while !unsizes && !self.unify(steps[steps.len() - 1], to) {
            let next = self.autoderef_step(&steps);
            match next.filter(|_| matches!(target.head(), Head::Ref(_))) {
                // An error unifies with the target, although the real type may be further steps away.
                Some(next) if let Head::Error(error) = next.head() => {
                    self.adjust_in_place(expr, |_, inner| {
                        (ExprKind::Error(error, vec![inner]), target)
                    });
                    return true;
                }
                Some(next) => steps.push(next),
                None => return false,
            }
        }
        // A `&mut` is always reborrowed, so that it is not moved. That affects what a closure
        // captures.
        let is_plain =
            source.head() == target.head() && source.head() != Head::Ref(Mutability::Mut);
        if is_plain && steps.len() == 1 && !unsizes {
            return true;
        }
        self.adjust_in_place(expr, |this, inner| {
            let first = this.adjust(inner, ExprKind::Deref(inner), from);
            let borrow = ExprKind::Borrow(mutability, this.apply_autoderefs(first, &steps));
            if !unsizes {
                return (borrow, target);
            }
            let thin = this.adjust(inner, borrow, Ty::new(target.head(), &[from]));
            (ExprKind::Unsize(thin), target)
        });
        true
    }

    pub(super) fn start_coerce_many(&mut self, expect: Expectation) -> CoerceMany {
        let ty = self.hint(expect).filter(|ty| !ty.is_error());
        CoerceMany {
            ty,
            branches: Vec::new(),
            is_hint: true,
        }
    }

    /// Adds a branch that has been checked. One that diverges is coerced at the end.
    pub(super) fn coerce_branch(&mut self, many: &mut CoerceMany, branch: ExprId) {
        let own = self.resolve_head(self.ty(branch));
        many.branches.push(branch);
        if matches!(own.head(), Head::Never | Head::Error(_)) {
            return;
        }
        let mut shared = many.ty.filter(|&ty| self.try_coerce(branch, ty));
        if let (None, Some(earlier), false) = (shared, many.ty, many.is_hint) {
            // This branch's type may be the more general one, or a function pointer may be.
            shared = self.common_fn_pointer(earlier, own);
            let count = many.branches.len() - usize::from(shared.is_none());
            let general = shared.unwrap_or(own);
            if !many.branches[..count]
                .iter()
                .all(|&other| self.try_coerce(other, general))
            {
                return self.mismatch(own, earlier, self.exprs[branch].pos);
            }
        }
        (many.ty, many.is_hint) = (Some(shared.unwrap_or(own)), false);
    }

    /// Returns the common type, which is `!` if no branch gives a value.
    pub(super) fn finish_coerce_many(&mut self, many: CoerceMany) -> Ty {
        let branches = many.branches.iter();
        let types = Vec::from_iter(branches.map(|&branch| self.shallow_resolve(self.ty(branch))));
        let error = types.iter().copied().find(|ty| ty.is_error());
        let ty = many.ty.filter(|_| !many.is_hint).or(error);
        let ty = ty.unwrap_or(Head::Never.into());
        for (branch, own) in many.branches.into_iter().zip(types) {
            if matches!(own.head(), Head::Never | Head::Error(_)) {
                self.coerce(branch, ty);
            }
        }
        ty
    }
}
