//! Blocks, branches, loops and jumps.

use std::rc::Rc;

use super::emit::{Lowered, Poison, Value, leaf_types};
use super::function::Builder;
use crate::Edition;
use crate::front::hir::{LabelId, LogicalOp};
use crate::front::infer::{Arm, ExprId, ExprKind, PatId, Statement};
use crate::front::intern::DeferredError;
use crate::front::layout::Layout;
use crate::front::types::{Head, Ty};
use crate::ir::{Label, Op, Operand};

/// Somewhere to jump with no value, and how many scopes are open there.
#[derive(Clone, Copy)]
pub(super) struct Exit {
    pub label: Label,
    pub depth: usize,
}

/// Somewhere to jump with a value.
#[derive(Clone)]
pub(super) struct Join {
    /// `None` for the function's caller.
    pub label: Option<Label>,
    pub depth: usize,
    pub layout: Rc<Layout>,
    /// Where a large value goes.
    pub address: Option<Operand>,
    /// Whether the value's type cannot be on a device, so that only its effects are kept.
    pub is_discarded: bool,
}

impl Builder<'_, '_> {
    /// A block that `fill` may leave early.
    pub(super) fn with_exit(&mut self, fill: impl FnOnce(&mut Self, Exit)) {
        let depth = self.scopes.len();
        self.block(&[], |this, label| fill(this, Exit { label, depth }));
    }

    pub(super) fn jump(&mut self, exit: Exit) {
        self.unwind_to(exit.depth);
        self.leave(exit.label, Vec::new());
    }

    /// The value of type `ty` that `fill` delivers on each of its paths.
    fn with_join(&mut self, ty: Ty, fill: impl FnOnce(&mut Self, &Join)) -> Lowered<Value> {
        let own = self.program.layout(ty);
        let layout = own.clone().unwrap_or_else(|_| Rc::new(Layout::empty()));
        let address = layout
            .leaves
            .is_none()
            .then(|| self.slot(layout.size, layout.align));
        let (depth, is_discarded) = (self.scopes.len(), own.is_err());
        let leaves = self.block(&leaf_types(&layout), |this, label| {
            fill(
                this,
                &Join {
                    label: Some(label),
                    depth,
                    layout: layout.clone(),
                    address,
                    is_discarded,
                },
            );
        });
        self.check(own)?;
        Ok(address.map_or(Value::Leaves(leaves), Value::Memory))
    }

    fn deliver(&mut self, join: &Join, value: Lowered<Value>) {
        let value = if join.is_discarded {
            Value::unit()
        } else {
            self.recover(value, &join.layout)
        };
        let mut args = value.operands().to_vec();
        if let (Some(to), Some(from)) = (join.address, args.pop_if(|_| join.address.is_some())) {
            self.copy_value(to, from, &join.layout, join.layout.align);
        }
        self.unwind_to(join.depth);
        match join.label {
            Some(label) => self.leave(label, args),
            None => self.perform(Op::Return(args)),
        }
    }

    /// Evaluates a branch, whose temporaries end with it.
    fn deliver_branch(&mut self, join: &Join, expr: ExprId) {
        let value = self.terminating(|this| this.value(expr));
        self.deliver(join, value);
    }

    pub(super) fn return_expr(&mut self, expr: ExprId) {
        let value = self.value(expr);
        self.return_value(value);
    }

    pub(super) fn return_value(&mut self, value: Lowered<Value>) {
        match self.result.clone() {
            Some(join) => self.deliver(&join, value),
            None => _ = self.fail(DeferredError::invalid("`return` is outside a function")),
        }
    }

    /// `break` with a value, or `continue` with none.
    pub(super) fn jump_to_label(&mut self, label: LabelId, value: Option<ExprId>) -> Lowered<()> {
        let target = self
            .targets
            .iter()
            .rfind(|target| target.0 == label)
            .cloned();
        match (target, value) {
            (Some((_, join, _)), Some(value)) => {
                let value = self.value(value);
                self.deliver(&join, value);
            }
            (Some((_, _, Some(again))), None) => {
                self.unwind_to(again.depth);
                self.perform(Op::Continue {
                    label: again.label,
                    args: Vec::new(),
                });
            }
            _ => return Err(self.fail(DeferredError::invalid("this jump has nowhere to go"))),
        }
        Ok(())
    }

    pub(super) fn loop_expr(&mut self, label: LabelId, body: ExprId, ty: Ty) -> Lowered<Value> {
        self.with_join(ty, |this, join| {
            this.repeat(|this, again| {
                this.targets.push((
                    label,
                    join.clone(),
                    Some(Exit {
                        label: again,
                        depth: join.depth,
                    }),
                ));
                this.effect(body);
                this.targets.pop();
            });
        })
    }

    pub(super) fn block_expr(
        &mut self,
        label: Option<LabelId>,
        statements: &[Statement],
        tail: Option<ExprId>,
        edition: Edition,
        ty: Ty,
    ) -> Lowered<Value> {
        let Some(label) = label else {
            return self.block_contents(statements, tail, edition, ty);
        };
        self.with_join(ty, |this, join| {
            this.targets.push((label, join.clone(), None));
            let value = this.block_contents(statements, tail, edition, ty);
            this.targets.pop();
            this.deliver(join, value);
        })
    }

    fn block_contents(
        &mut self,
        statements: &[Statement],
        tail: Option<ExprId>,
        edition: Edition,
        ty: Ty,
    ) -> Lowered<Value> {
        self.scoped(|this| {
            for statement in statements {
                match *statement {
                    Statement::Expr(expr) => this.effect(expr),
                    Statement::Let {
                        pat,
                        value,
                        otherwise,
                    } => _ = this.let_statement(pat, value, otherwise),
                }
            }
            match tail {
                // Since 2024, the temporaries of a block's value end before its variables.
                Some(tail) if edition >= Edition::E2024 => {
                    this.terminating(|this| this.value(tail))
                }
                Some(tail) => this.value(tail),
                None => this.diverge(ty),
            }
        })
    }

    /// A stand-in for the value of code that control never gets past.
    pub(super) fn diverge(&mut self, ty: Ty) -> Lowered<Value> {
        self.perform(Op::Unreachable);
        let layout = self.program.layout(ty).map_err(|_| Poison)?;
        Ok(self.unwritten(&layout))
    }

    /// Evaluates `expr` and drops its value.
    fn effect(&mut self, expr: ExprId) {
        self.terminating(|this| {
            let (value, ty) = (this.value(expr), this.ty(expr));
            if let (Ok(value), Ok(true)) = (
                value,
                this.program.layout(ty).map(|layout| layout.needs_drop),
            ) {
                let _ = this.spill(value, ty).map(|place| this.drop_place(&place));
            }
        });
    }

    fn let_statement(
        &mut self,
        pat: PatId,
        value: Option<ExprId>,
        otherwise: Option<ExprId>,
    ) -> Lowered<()> {
        let scope = self.scopes.len() - 1;
        let Some(value) = value else {
            return self.declare(pat, scope);
        };
        self.extend_let(pat, value, scope);
        let Some(otherwise) = otherwise else {
            return self.terminating(|this| this.bind_expr(pat, value, scope, None));
        };
        let earlier = self.scopes[scope].len();
        self.with_exit(|this, matched| {
            this.with_exit(|this, refuted| {
                this.terminating(|this| this.bind_or_jump(pat, value, scope, refuted));
                this.jump(matched);
            });
            // Even the temporaries that the `let` extends end before its `else`.
            let added = this.scopes[scope].split_off(earlier);
            added.iter().rev().for_each(|place| this.drop_place(place));
            this.effect(otherwise);
            this.perform(Op::Unreachable);
            this.scopes[scope].extend(added);
        });
        Ok(())
    }

    fn bind_or_jump(&mut self, pat: PatId, value: ExprId, scope: usize, refuted: Exit) {
        if let Err(poison) = self.bind_expr(pat, value, scope, Some(refuted)) {
            self.jump_unless(Err(poison), refuted);
        }
    }

    fn truth(&mut self, value: Lowered<Value>) -> Operand {
        match self.program.layout(Head::Bool.into()) {
            Ok(layout) => self.recover(value, &layout).scalar(),
            Err(_) => Operand::bool(false),
        }
    }

    pub(super) fn jump_unless(&mut self, holds: Lowered<Value>, exit: Exit) {
        let holds = self.truth(holds);
        self.unless(holds, |this| this.jump(exit));
    }

    /// Goes on if `expr` holds, with its `let`s bound in the innermost scope, and otherwise jumps.
    pub(super) fn condition(&mut self, expr: ExprId, otherwise: Exit) {
        let node = &self.body.exprs[expr];
        match node.kind {
            ExprKind::Logical(LogicalOp::And, left, right) => [left, right]
                .into_iter()
                .for_each(|e| self.condition(e, otherwise)),
            ExprKind::Let(pat, value) => {
                self.bind_or_jump(pat, value, self.scopes.len() - 1, otherwise)
            }
            _ => {
                let holds = self.terminating(|this| this.value(expr));
                self.pos = node.pos;
                self.jump_unless(holds, otherwise);
            }
        }
    }

    fn has_let(&self, condition: ExprId) -> bool {
        match self.body.exprs[condition].kind {
            ExprKind::Logical(LogicalOp::And, left, right) => {
                self.has_let(right) || self.has_let(left)
            }
            ref kind => matches!(kind, ExprKind::Let(..)),
        }
    }

    pub(super) fn if_expr(
        &mut self,
        condition: ExprId,
        then: ExprId,
        otherwise: Option<ExprId>,
        edition: Edition,
        ty: Ty,
    ) -> Lowered<Value> {
        self.with_join(ty, |this, join| {
            let rest = |this: &mut Self| {
                otherwise
                    .into_iter()
                    .for_each(|branch| this.deliver_branch(join, branch))
            };
            if !this.has_let(condition) {
                let holds = this.terminating(|this| this.value(condition));
                let holds = this.truth(holds);
                this.pos = this.body.exprs[condition].pos;
                // What `cfg!` or feature detection rules out is often large, and calls much more.
                return match holds {
                    Operand::Const(_, 0) => rest(this),
                    Operand::Const(..) => this.deliver_branch(join, then),
                    _ => this.if_else(holds, |this| this.deliver_branch(join, then), rest),
                };
            }
            this.with_exit(|this, refuted| {
                let attempt = |this: &mut Self| {
                    this.condition(condition, refuted);
                    this.deliver_branch(join, then);
                };
                // Since 2024, the temporaries of an `if let` end before its `else`.
                if edition >= Edition::E2024 {
                    this.terminating(attempt)
                } else {
                    this.scoped(attempt)
                }
            });
            rest(this);
        })
    }

    pub(super) fn logical(&mut self, op: LogicalOp, left: ExprId, right: ExprId) -> Lowered<Value> {
        let left = self.terminating(|this| this.value(left));
        let left = self.truth(left);
        self.with_join(Head::Bool.into(), |this, join| {
            let goes_on = |this: &mut Self| this.deliver_branch(join, right);
            if op == LogicalOp::And {
                this.when(left, goes_on)
            } else {
                this.unless(left, goes_on)
            }
            this.deliver(join, Ok(Operand::bool(op == LogicalOp::Or).into()));
        })
    }

    pub(super) fn match_expr(&mut self, value: ExprId, arms: &[Arm], ty: Ty) -> Lowered<Value> {
        let pats: Vec<_> = arms.iter().map(|arm| arm.pat).collect();
        let subject = self.subject(value, &pats)?;
        self.with_join(ty, |this, join| {
            for (at, arm) in arms.iter().enumerate() {
                this.with_exit(|this, next| {
                    this.terminating(|this| {
                        // rustc has checked that the last arm takes all that is left.
                        let refuted =
                            Some(next).filter(|_| at + 1 < arms.len() || arm.guard.is_some());
                        let scope = this.scopes.len() - 1;
                        if let Err(poison) = this.bind(arm.pat, &subject, arm.guard, scope, refuted)
                        {
                            this.jump_unless(Err(poison), next);
                        }
                        this.deliver_branch(join, arm.body);
                    });
                });
            }
            this.perform(Op::Unreachable);
        })
    }
}
