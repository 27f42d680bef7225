//! Coercions, and the type that several branches share.

use super::*;
use crate::front::types::{FnHeader, Mutability};

/// The branches of an `if`, a `match`, an array or a loop, as they are met.
pub(super) struct Merge {
    ty: Option<Ty>,
    branches: Vec<ExprId>,
    /// Whether `ty` is only the context's hint so far.
    is_hint: bool,
}

impl Merge {
    pub fn expectation(&self) -> Expect {
        self.ty
            .filter(|_| self.is_hint || !self.branches.is_empty())
            .map_or(Expect::Nothing, Expect::Type)
    }

    pub fn is_empty(&self) -> bool {
        self.branches.is_empty()
    }
}

impl Checker<'_> {
    /// Checks an expression that must coerce to `target`.
    pub(super) fn coerced(&mut self, expr: hir::ExprId, target: Ty) -> ExprId {
        let expr = self.expr(expr, Expect::Type(target));
        self.coerce(expr, target);
        expr
    }

    pub(super) fn coerce(&mut self, expr: ExprId, target: Ty) {
        if !self.try_coerce(expr, target) {
            self.mismatch(self.ty(expr), target, self.exprs[expr].pos);
        }
    }

    /// Puts what `build` makes of an expression in its place.
    fn wrap(&mut self, expr: ExprId, build: impl FnOnce(&mut Self, ExprId) -> (ExprKind, Ty)) {
        let kind = std::mem::replace(&mut self.exprs[expr].kind, ExprKind::Item);
        let inner = self.around(expr, kind, self.ty(expr));
        (self.exprs[expr].kind, self.exprs[expr].ty) = build(self, inner);
    }

    pub(super) fn try_coerce(&mut self, expr: ExprId, target: Ty) -> bool {
        let (source, target) = (self.known(self.ty(expr)), self.known(target));
        match (source.head(), target.head()) {
            (Head::Never, Head::Never) => true,
            (Head::Never, _) => {
                self.diverging.push(target);
                self.wrap(expr, |_, inner| (ExprKind::Diverge(inner), target));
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
                self.wrap(expr, |_, inner| (ExprKind::Unsize(inner), target));
                true
            }
            _ => self.solver.table.unify(source, target),
        }
    }

    /// The function pointer type that a function, closure or such a pointer coerces to by itself.
    pub(super) fn fn_pointer(&mut self, ty: Ty) -> Option<Ty> {
        let ty = self.solver.table.resolve(ty);
        Some(
            self.solver
                .callable(ty)?
                .pointer(self.program.fn_header(ty)),
        )
    }

    fn reify(&mut self, expr: ExprId, source: Ty, target: Ty) -> bool {
        if self.solver.table.unify(source, target) {
            return true;
        }
        let Some(own) = self.fn_pointer(source) else {
            return false;
        };
        let [from, to] =
            [own, target].map(|ty| self.program.fn_header(self.solver.table.resolve(ty)));
        let fits = from.is_unsafe <= to.is_unsafe
            && self
                .solver
                .table
                .unify_all(&own.args()[..2], &target.args()[..2]);
        if fits {
            self.wrap(expr, |_, inner| (ExprKind::Reify(inner), target));
        }
        fits
    }

    /// The function pointer type that two different functions or closures share.
    fn common_fn_pointer(&mut self, a: Ty, b: Ty) -> Option<Ty> {
        let (a, b) = (self.fn_pointer(a)?, self.fn_pointer(b)?);
        let header = FnHeader {
            is_unsafe: [a, b]
                .iter()
                .any(|&ty| self.program.fn_header(ty).is_unsafe),
            ..self.program.fn_header(a)
        };
        Some(self.solver.callable(a)?.pointer(header))
    }

    fn coerce_pointer(
        &mut self,
        expr: ExprId,
        source: Ty,
        target: Ty,
        mutability: Mutability,
    ) -> bool {
        let (from, to) = (self.known(source.args()[0]), self.known(target.args()[0]));
        let unsizes = self.try_unsize(from, to);
        let mut steps = vec![from];
        while !unsizes && !self.solver.table.unify(steps[steps.len() - 1], to) {
            match self
                .next_step(&steps)
                .filter(|_| matches!(target.head(), Head::Ref(_)))
            {
                Some(next) => steps.push(next),
                None => return false,
            }
        }
        // Borrowing `&mut` again leaves the original usable, which a closure's captures show.
        let is_plain =
            source.head() == target.head() && source.head() != Head::Ref(Mutability::Mut);
        if is_plain && steps.len() == 1 && !unsizes {
            return true;
        }
        self.wrap(expr, |this, inner| {
            let first = this.around(inner, ExprKind::Deref(inner), from);
            let borrow = ExprKind::Borrow(mutability, this.apply_steps(first, &steps));
            match unsizes {
                true => (
                    ExprKind::Unsize(this.around(inner, borrow, Ty::new(target.head(), &[from]))),
                    target,
                ),
                false => (borrow, target),
            }
        });
        true
    }

    /// The type that the context has settled on, if it has.
    pub(super) fn hint(&mut self, expect: Expect) -> Option<Ty> {
        let Expect::Type(ty) = expect else {
            return None;
        };
        Some(self.known(ty)).filter(|ty| !ty.is_open())
    }

    pub(super) fn start_merge(&mut self, expect: Expect) -> Merge {
        let ty = self.hint(expect).filter(|ty| !ty.is_unknown());
        Merge {
            ty,
            branches: Vec::new(),
            is_hint: true,
        }
    }

    pub(super) fn merge(&mut self, merge: &mut Merge, branch: ExprId) {
        let own = self.known(self.ty(branch));
        merge.branches.push(branch);
        if matches!(own.head(), Head::Never | Head::Unknown(_)) {
            return;
        }
        let mut shared = merge.ty.filter(|&ty| self.try_coerce(branch, ty));
        if let (None, Some(earlier), false) = (shared, merge.ty, merge.is_hint) {
            // This branch's type may be the more general one, or a function pointer may be.
            shared = self.common_fn_pointer(earlier, own);
            let count = merge.branches.len() - usize::from(shared.is_none());
            let general = shared.unwrap_or(own);
            if !merge.branches[..count]
                .iter()
                .all(|&other| self.try_coerce(other, general))
            {
                return self.mismatch(own, earlier, self.exprs[branch].pos);
            }
        }
        (merge.ty, merge.is_hint) = (Some(shared.unwrap_or(own)), false);
    }

    /// The shared type: `!` if no branch gives a value.
    pub(super) fn end_merge(&mut self, merge: Merge) -> Ty {
        let types: Vec<_> = merge
            .branches
            .iter()
            .map(|&branch| self.solver.table.shallow(self.ty(branch)))
            .collect();
        let unknown = types.iter().copied().find(|ty| ty.is_unknown());
        let ty = merge
            .ty
            .filter(|_| !merge.is_hint)
            .or(unknown)
            .unwrap_or(Head::Never.into());
        for (branch, own) in merge.branches.into_iter().zip(types) {
            if matches!(own.head(), Head::Never | Head::Unknown(_)) {
                self.coerce(branch, ty);
            }
        }
        ty
    }
}
