//! Coercions, and the type that several branches share.

use super::*;
use crate::front::types::Mutability;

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
            _ => self.solver.table.unify(source, target),
        }
    }

    fn coerce_pointer(
        &mut self,
        expr: ExprId,
        source: Ty,
        target: Ty,
        mutability: Mutability,
    ) -> bool {
        let (from, to) = (self.known(source.args()[0]), self.known(target.args()[0]));
        let unsizes = from.head() == Head::Array && to.head() == Head::Slice;
        let mut steps = vec![from];
        if unsizes && !self.solver.table.unify(from.args()[0], to.args()[0]) {
            return false;
        }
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
        let shared = merge.ty.filter(|&ty| self.try_coerce(branch, ty));
        if let (None, Some(earlier), false) = (shared, merge.ty, merge.is_hint) {
            // This branch's type may be the more general one.
            let pos = self.exprs[branch].pos;
            if [own, earlier]
                .iter()
                .all(|ty| matches!(ty.head(), Head::FnItem(_) | Head::Closure(..)))
            {
                let unknown: Ty = Fault::function_pointer().into();
                self.wrap(branch, |_, inner| {
                    (
                        ExprKind::Fault(Fault::function_pointer(), vec![inner]),
                        unknown,
                    )
                });
                merge.ty = Some(unknown);
                return;
            }
            let others = &merge.branches[..merge.branches.len() - 1];
            if !others.iter().all(|&other| self.try_coerce(other, own)) {
                return self.mismatch(own, earlier, pos);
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
