//! Desugars `while`, `for`, `?` and ranges as `rustc_ast_lowering::expr` does, and also std's
//! `try!`.

use super::*;

impl LoweringContext<'_> {
    /// `loop { if condition { body } else { break } }`
    pub(super) fn while_loop(&mut self, expr: &syn::ExprWhile) -> ExprId {
        let pos = self.pos(expr.while_token.span);
        self.scoped(|this| {
            let label = this.locals.push_target(expr.label.as_ref(), true);
            let (condition, body) = (this.expr(&expr.cond), this.block(&expr.body, None));
            let leave = this.add(ExprKind::Break(label, None), pos);
            let step = this.add(ExprKind::If(condition, body, Some(leave), STD_EDITION), pos);
            this.add(ExprKind::Loop(label, step), pos)
        })
    }

    /// `match into_iter(e) { mut i => loop { match next(&mut i) { None => break, Some(pat) => body } } };`
    pub(super) fn for_loop(&mut self, expr: &syn::ExprForLoop) -> ExprId {
        let source = self.expr(&expr.expr);
        let pos = self.tree.exprs[source].pos;
        let start = self.call_core("iter::IntoIterator::into_iter", vec![source], pos);
        let (pat, iterator) = self.temporary(pos);
        let body = self.scoped(|this| {
            let label = this.locals.push_target(expr.label.as_ref(), true);
            let [borrowed, again] = [(); 2].map(|()| {
                let iterator = this.local(iterator, pos);
                let borrow = ExprKind::Borrow(Pointer::Reference, Mutability::Mut, iterator);
                this.add(borrow, pos)
            });
            let next = this.call_core("iter::Iterator::next", vec![borrowed], pos);
            let next = this.call_core("iter::Iterator::__in_loop", vec![again, next], pos);
            let leave = this.add(ExprKind::Break(label, None), pos);
            let (item, body) = (this.pat(&expr.pat), this.block(&expr.body, None));
            let arms = vec![
                this.variant_arm("option::Option::None", None, leave),
                this.variant_arm("option::Option::Some", Some(item), body),
            ];
            let step = this.add(ExprKind::Match(next, arms), pos);
            this.add(ExprKind::Loop(label, step), pos)
        });
        let whole = self.add(ExprKind::Match(start, vec![Arm::new(pat, body)]), pos);
        self.sequence(vec![Statement::Expr(whole)], self.pos(expr.for_token.span))
    }

    /// `match branch(e) { Continue(v) => v, Break(r) => return from_residual(r) }`
    pub(super) fn question_mark(&mut self, expr: &syn::ExprTry) -> ExprId {
        let operand = self.expr(&expr.expr);
        let pos = self.tree.exprs[operand].pos;
        let branch = self.call_core("ops::Try::branch", vec![operand], pos);
        let variants = ["ops::ControlFlow::Continue", "ops::ControlFlow::Break"];
        self.unwrap_or_return(branch, variants, &["ops::FromResidual::from_residual"], pos)
    }

    /// `try!(e)` is `match e { Ok(v) => v, Err(e) => return Err(From::from(e)) }`.
    pub(super) fn try_macro(&mut self, operand: ExprId, pos: Pos) -> ExprId {
        let variants = ["result::Result::Ok", "result::Result::Err"];
        let conversions = ["convert::From::from", "result::Result::Err"];
        self.unwrap_or_return(operand, variants, &conversions, pos)
    }

    /// `match operand { Success(v) => v, Failure(e) => return e }`, where `e` passes through each
    /// of `conversions`.
    fn unwrap_or_return(
        &mut self,
        operand: ExprId,
        [success, failure]: [&'static str; 2],
        conversions: &[&'static str],
        pos: Pos,
    ) -> ExprId {
        let [(value_pat, value), (error_pat, error)] = [(); 2].map(|()| self.temporary(pos));
        let [value, mut error] = [value, error].map(|local| self.local(local, pos));
        for conversion in conversions {
            error = self.call_core(conversion, vec![error], pos);
        }
        let leave = self.add(ExprKind::Return(Some(error)), pos);
        let arms = vec![
            self.variant_arm(success, Some(value_pat), value),
            self.variant_arm(failure, Some(error_pat), leave),
        ];
        self.add(ExprKind::Match(operand, arms), pos)
    }

    pub(super) fn range(&mut self, expr: &syn::ExprRange) -> ExprId {
        let [start, end] =
            [&expr.start, &expr.end].map(|bound| bound.as_ref().map(|e| self.expr(e)));
        let (is_inclusive, span) = match expr.limits {
            syn::RangeLimits::HalfOpen(dots) => (false, dots.spans[0]),
            syn::RangeLimits::Closed(dots) => (true, dots.spans[0]),
        };
        let pos = start.map_or_else(|| self.pos(span), |start| self.tree.exprs[start].pos);
        let path = match (start, end, is_inclusive) {
            (Some(start), Some(end), true) => {
                return self.call_core("ops::RangeInclusive::new", vec![start, end], pos);
            }
            (Some(_), Some(_), false) => "ops::Range",
            (Some(_), None, _) => "ops::RangeFrom",
            (None, Some(_), false) => "ops::RangeTo",
            (None, Some(_), true) => "ops::RangeToInclusive",
            (None, None, _) => "ops::RangeFull",
        };
        let fields = [("start", start), ("end", end)].into_iter();
        let fields = fields.filter_map(|(name, bound)| Some((Name::new(name), bound?)));
        self.core_struct(path, fields.collect(), pos)
    }
}
