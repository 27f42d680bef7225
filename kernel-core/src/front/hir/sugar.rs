//! Constructs that stand for simpler ones.

use super::*;
use crate::front::intern::Name;

impl Lowerer<'_> {
    /// A variable that no name reaches: its pattern, and a use of it.
    pub(super) fn temporary(&mut self, pos: Pos) -> (PatId, LocalId) {
        let local = self.tree.locals.alloc(Local);
        let binding = PatKind::Binding {
            local,
            by_ref: None,
            is_mut: false,
            inner: None,
        };
        (self.add_pat(binding, pos), local)
    }

    pub(super) fn sequence(&mut self, statements: Vec<Statement>, pos: Pos) -> ExprId {
        self.add(
            ExprKind::Block {
                label: None,
                statements,
                tail: None,
                edition: STD_EDITION,
            },
            pos,
        )
    }

    pub(super) fn call_core(
        &mut self,
        function: &'static str,
        args: Vec<ExprId>,
        pos: Pos,
    ) -> ExprId {
        let callee = self.add(ExprKind::Path(PathRef::Core(function)), pos);
        self.add(ExprKind::Call(callee, args), pos)
    }

    fn variant_arm(&mut self, variant: &'static str, payload: Option<PatId>, body: ExprId) -> Arm {
        let list = PatList {
            items: payload.into_iter().collect(),
            rest: None,
        };
        let pat = self.add_pat(
            PatKind::TupleStruct(PathRef::Core(variant), list),
            self.tree.exprs[body].pos,
        );
        Arm {
            pat,
            guard: None,
            body,
        }
    }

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
                let iterator = this.add(ExprKind::Local(iterator), pos);
                this.add(
                    ExprKind::Borrow(Pointer::Reference, Mutability::Mut, iterator),
                    pos,
                )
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
        let whole = self.add(
            ExprKind::Match(
                start,
                vec![Arm {
                    pat,
                    guard: None,
                    body,
                }],
            ),
            pos,
        );
        self.sequence(vec![Statement::Expr(whole)], self.pos(expr.for_token.span))
    }

    /// `match branch(e) { Continue(v) => v, Break(r) => return from_residual(r) }`
    pub(super) fn question_mark(&mut self, expr: &syn::ExprTry) -> ExprId {
        let operand = self.expr(&expr.expr);
        let pos = self.tree.exprs[operand].pos;
        let branch = self.call_core("ops::Try::branch", vec![operand], pos);
        let [(value_pat, value), (residual_pat, residual)] = [(); 2].map(|()| self.temporary(pos));
        let [value, residual] =
            [value, residual].map(|local| self.add(ExprKind::Local(local), pos));
        let converted = self.call_core("ops::FromResidual::from_residual", vec![residual], pos);
        let leave = self.add(ExprKind::Return(Some(converted)), pos);
        let arms = vec![
            self.variant_arm("ops::ControlFlow::Continue", Some(value_pat), value),
            self.variant_arm("ops::ControlFlow::Break", Some(residual_pat), leave),
        ];
        self.add(ExprKind::Match(branch, arms), pos)
    }

    /// `try!(e)` is `match e { Ok(v) => v, Err(e) => return Err(From::from(e)) }`.
    pub(super) fn try_macro(&mut self, operand: ExprId, pos: Pos) -> ExprId {
        let [(value_pat, value), (error_pat, error)] = [(); 2].map(|()| self.temporary(pos));
        let [value, error] = [value, error].map(|local| self.add(ExprKind::Local(local), pos));
        let converted = self.call_core("convert::From::from", vec![error], pos);
        let failure = self.call_core("result::Result::Err", vec![converted], pos);
        let leave = self.add(ExprKind::Return(Some(failure)), pos);
        let arms = vec![
            self.variant_arm("result::Result::Ok", Some(value_pat), value),
            self.variant_arm("result::Result::Err", Some(error_pat), leave),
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
        let fields = fields
            .filter_map(|(name, bound)| Some((Name::new(name), bound?)))
            .collect();
        self.add(
            ExprKind::Struct {
                path: PathRef::Core(path),
                fields,
                base: None,
            },
            pos,
        )
    }
}
