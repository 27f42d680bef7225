//! Blocks, branches and loops.

use super::*;
use crate::Edition;

impl Checker<'_> {
    /// Checks code that may not run, and says whether it diverges if it does.
    pub(super) fn maybe<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> (T, bool) {
        let before = std::mem::take(&mut self.diverges);
        let result = check(self);
        (result, std::mem::replace(&mut self.diverges, before))
    }

    /// What a branch is told. A bare variable would tie each branch to the first one's type.
    fn branch_expectation(&mut self, expect: Expect) -> Expect {
        match expect {
            Expect::Unsized(_) => expect,
            _ => self.hint(expect).map_or(Expect::Nothing, Expect::Type),
        }
    }

    pub(super) fn block(
        &mut self,
        label: Option<LabelId>,
        statements: &[hir::Statement],
        tail: Option<hir::ExprId>,
        edition: Edition,
        expect: Expect,
        pos: Pos,
    ) -> (ExprKind, Ty) {
        if let Some(label) = label {
            let merge = self.start_merge(expect);
            self.targets.push((label, merge));
        }
        let statements: Vec<_> = statements
            .iter()
            .map(|statement| self.statement(statement))
            .collect();
        // A last statement that cannot be typed may be a call that never returns.
        let unknown_end = match statements.last() {
            Some(Statement::Expr(last)) => Some(self.ty(*last)).filter(|ty| ty.is_unknown()),
            _ => None,
        };
        let tail = match (tail, unknown_end.and_then(Ty::error)) {
            (Some(tail), _) => Some(self.expr(tail, expect)),
            _ if self.diverges => None,
            (None, Some(error)) => Some(self.error(error.consequence(), Vec::new(), pos)),
            (None, None) => Some(self.unit(pos)),
        };
        let mut merge = match label.and_then(|_| self.targets.pop()) {
            Some((_, merge)) => merge,
            None => self.start_merge(expect),
        };
        self.diverges &= merge.is_empty();
        tail.into_iter()
            .for_each(|tail| self.merge(&mut merge, tail));
        (
            ExprKind::Block {
                label,
                statements,
                tail,
                edition,
            },
            self.end_merge(merge),
        )
    }

    fn statement(&mut self, statement: &hir::Statement) -> Statement {
        match statement {
            hir::Statement::Semi(expr) => Statement::Expr(self.plain(*expr)),
            hir::Statement::Expr(expr) => Statement::Expr(self.coerced(*expr, Ty::unit())),
            hir::Statement::Let {
                pat,
                ty,
                value,
                otherwise,
            } => {
                let declared = ty.as_ref().map(|ty| self.written_type(ty));
                let value = value.map(|value| match declared {
                    Some(ty) => self.coerced(value, ty),
                    None => self.hinted(value, None),
                });
                let ty = declared
                    .or(value.map(|value| self.ty(value)))
                    .unwrap_or_else(|| self.fresh());
                let pat = self.pat(*pat, ty, None);
                let otherwise = otherwise.map(|block| self.maybe(|this| this.plain(block)).0);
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
        expect: Expect,
    ) -> (ExprKind, Ty) {
        let condition = self.coerced(condition, Head::Bool.into());
        let Some(otherwise) = otherwise else {
            let (then, _) = self.maybe(|this| this.coerced(then, Ty::unit()));
            return (ExprKind::If(condition, then, None, edition), Ty::unit());
        };
        let (expect, mut merge) = (self.branch_expectation(expect), self.start_merge(expect));
        let [then, otherwise] = [then, otherwise].map(|branch| {
            let checked = self.maybe(|this| this.expr(branch, expect));
            self.merge(&mut merge, checked.0);
            checked
        });
        self.diverges |= then.1 && otherwise.1;
        (
            ExprKind::If(condition, then.0, Some(otherwise.0), edition),
            self.end_merge(merge),
        )
    }

    pub(super) fn match_expr(
        &mut self,
        value: hir::ExprId,
        arms: &[hir::Arm],
        expect: Expect,
    ) -> (ExprKind, Ty) {
        let value = self.hinted(value, None);
        // Every pattern may say something of the type that the first arm's body needs.
        let pats: Vec<_> = arms
            .iter()
            .map(|arm| self.pat(arm.pat, self.ty(value), None))
            .collect();
        let (expect, mut merge) = (self.branch_expectation(expect), self.start_merge(expect));
        let mut all_diverge = true;
        let arms = arms.iter().zip(pats).map(|(arm, pat)| {
            let guard = arm
                .guard
                .map(|guard| self.maybe(|this| this.coerced(guard, Head::Bool.into())).0);
            let (body, diverges) = self.maybe(|this| this.expr(arm.body, expect));
            self.merge(&mut merge, body);
            all_diverge &= diverges;
            Arm { pat, guard, body }
        });
        let arms = arms.collect();
        self.diverges |= all_diverge;
        (ExprKind::Match(value, arms), self.end_merge(merge))
    }

    pub(super) fn loop_expr(
        &mut self,
        label: LabelId,
        body: hir::ExprId,
        expect: Expect,
    ) -> (ExprKind, Ty) {
        let merge = self.start_merge(expect);
        self.targets.push((label, merge));
        let (body, _) = self.maybe(|this| this.coerced(body, Ty::unit()));
        let ty = self
            .targets
            .pop()
            .map_or(Ty::unit(), |(_, merge)| self.end_merge(merge));
        (ExprKind::Loop(label, body), ty)
    }

    pub(super) fn break_expr(
        &mut self,
        label: LabelId,
        value: Option<hir::ExprId>,
        pos: Pos,
    ) -> ExprKind {
        let Some(at) = self.targets.iter().rposition(|target| target.0 == label) else {
            return ExprKind::Error(
                DeferredError::invalid("`break` cannot leave a closure"),
                Vec::new(),
            );
        };
        let value = match value {
            Some(value) => self.expr(value, self.targets[at].1.expectation()),
            None => self.unit(pos),
        };
        let (_, mut merge) = self.targets.remove(at);
        self.merge(&mut merge, value);
        self.targets.insert(at, (label, merge));
        ExprKind::Break(label, value)
    }
}
