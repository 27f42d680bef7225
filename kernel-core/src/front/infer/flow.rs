//! Blocks, branches and loops, and whether they diverge.
//!
//! This mirrors `rustc_hir_typeck::_match`, and the checking of blocks in `fn_ctxt::checks`.

use super::*;
use crate::Edition;

impl FnCtxt<'_> {
    /// Checks code that may not run, and also returns whether it diverges when it does run.
    pub(super) fn conditionally<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> (T, bool) {
        let before = std::mem::take(&mut self.diverges);
        let result = check(self);
        (result, std::mem::replace(&mut self.diverges, before))
    }

    /// Checks a `bool` expression that may not be evaluated.
    pub(super) fn check_optional_condition(&mut self, expr: hir::ExprId) -> ExprId {
        let check = |this: &mut Self| this.check_coercible(expr, Head::Bool.into());
        self.conditionally(check).0
    }

    pub(super) fn block(
        &mut self,
        label: Option<LabelId>,
        statements: &[hir::Statement],
        tail: Option<hir::ExprId>,
        edition: Edition,
        expect: Expectation,
        pos: Pos,
    ) -> (ExprKind, Ty) {
        if let Some(label) = label {
            let many = self.start_coerce_many(expect);
            self.breakables.push((label, many));
        }
        let statements = Vec::from_iter(statements.iter().map(|s| self.statement(s)));
        // A last statement that cannot be typed may be a call that never returns.
        let untyped_end = match statements.last() {
            Some(Statement::Expr(last)) => Some(self.ty(*last)).filter(|ty| ty.is_error()),
            _ => None,
        };
        let tail = match (tail, untyped_end.and_then(Ty::error)) {
            (Some(tail), _) => Some(self.check_expr(tail, expect)),
            _ if self.diverges => None,
            (None, Some(error)) => Some(self.error(error.consequence(), Vec::new(), pos)),
            (None, None) => Some(self.unit(pos)),
        };
        let mut many = match label.and_then(|_| self.breakables.pop()) {
            Some((_, many)) => many,
            None => self.start_coerce_many(expect),
        };
        self.diverges &= many.is_empty();
        if let Some(tail) = tail {
            self.coerce_branch(&mut many, tail);
        }
        let block = ExprKind::Block {
            label,
            statements,
            tail,
            edition,
        };
        (block, self.finish_coerce_many(many))
    }

    fn statement(&mut self, statement: &hir::Statement) -> Statement {
        match statement {
            hir::Statement::Semi(expr) => Statement::Expr(self.infer_expr(*expr)),
            hir::Statement::Expr(expr) => Statement::Expr(self.check_coercible(*expr, Ty::unit())),
            hir::Statement::Let {
                pat,
                ty,
                value,
                otherwise,
            } => {
                let declared = ty.as_ref().map(|ty| self.written_type(ty));
                let value = value.map(|value| match declared {
                    Some(ty) => self.check_coercible(value, ty),
                    None => self.check_with_hint(value, None),
                });
                let ty = declared
                    .or(value.map(|value| self.ty(value)))
                    .unwrap_or_else(|| self.fresh());
                let pat = self.check_pat(*pat, ty, None);
                let otherwise =
                    otherwise.map(|block| self.conditionally(|this| this.infer_expr(block)).0);
                Statement::Let {
                    pat,
                    value,
                    otherwise,
                }
            }
        }
    }

    pub(super) fn if_expr(
        &mut self,
        condition: hir::ExprId,
        then: hir::ExprId,
        otherwise: Option<hir::ExprId>,
        edition: Edition,
        expect: Expectation,
    ) -> (ExprKind, Ty) {
        let condition = self.check_coercible(condition, Head::Bool.into());
        let Some(otherwise) = otherwise else {
            let (then, _) = self.conditionally(|this| this.check_coercible(then, Ty::unit()));
            return (ExprKind::If(condition, then, None, edition), Ty::unit());
        };
        let (expect, mut many) = (
            self.branch_expectation(expect),
            self.start_coerce_many(expect),
        );
        let [then, otherwise] = [then, otherwise].map(|branch| {
            let checked = self.conditionally(|this| this.check_expr(branch, expect));
            self.coerce_branch(&mut many, checked.0);
            checked
        });
        self.diverges |= then.1 && otherwise.1;
        let kind = ExprKind::If(condition, then.0, Some(otherwise.0), edition);
        (kind, self.finish_coerce_many(many))
    }

    pub(super) fn match_expr(
        &mut self,
        value: hir::ExprId,
        arms: &[hir::Arm],
        expect: Expectation,
    ) -> (ExprKind, Ty) {
        let value = self.check_with_hint(value, None);
        // All patterns are checked first, since a later one may decide a type that an earlier body
        // needs.
        let ty = self.ty(value);
        let pats = Vec::from_iter(arms.iter().map(|arm| self.check_pat(arm.pat, ty, None)));
        let (expect, mut many) = (
            self.branch_expectation(expect),
            self.start_coerce_many(expect),
        );
        let mut all_diverge = true;
        let arms = arms.iter().zip(pats).map(|(arm, pat)| {
            let guard = arm.guard.map(|guard| self.check_optional_condition(guard));
            let (body, diverges) = self.conditionally(|this| this.check_expr(arm.body, expect));
            self.coerce_branch(&mut many, body);
            all_diverge &= diverges;
            Arm { pat, guard, body }
        });
        let arms = arms.collect();
        self.diverges |= all_diverge;
        (ExprKind::Match(value, arms), self.finish_coerce_many(many))
    }

    pub(super) fn loop_expr(
        &mut self,
        label: LabelId,
        body: hir::ExprId,
        expect: Expectation,
    ) -> (ExprKind, Ty) {
        let many = self.start_coerce_many(expect);
        self.breakables.push((label, many));
        let (body, _) = self.conditionally(|this| this.check_coercible(body, Ty::unit()));
        let (_, many) = self.breakables.pop().expect("it was pushed above");
        (ExprKind::Loop(label, body), self.finish_coerce_many(many))
    }

    pub(super) fn break_expr(
        &mut self,
        label: LabelId,
        value: Option<hir::ExprId>,
        pos: Pos,
    ) -> ExprKind {
        let Some(at) = self.breakables.iter().rposition(|target| target.0 == label) else {
            let error = DeferredError::invalid("`break` cannot leave a closure");
            return ExprKind::Error(error, Vec::new());
        };
        let value = match value {
            Some(value) => self.check_expr(value, self.breakables[at].1.expectation()),
            None => self.unit(pos),
        };
        let (_, mut many) = self.breakables.remove(at);
        self.coerce_branch(&mut many, value);
        self.breakables.insert(at, (label, many));
        ExprKind::Break(label, value)
    }
}
