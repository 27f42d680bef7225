//! Lowers blocks, branches, loops and jumps to the IR's structured control flow.
//!
//! This mirrors `block` and `expr::into` in `rustc_mir_build::builder`. Where rustc creates a basic
//! block to jump to, this opens a labelled `Block` to break out of. So a `match` is a sequence of
//! blocks, each of which is left early if its arm does not apply:
//!
//! ```text
//! block join {
//!     block next { if !test(first) { break next }  break join (value of the first arm) }
//!     break join (value of the last arm)
//! }
//! ```
//!
//! Every jump first emits the drops of the scopes that it leaves.

use std::rc::Rc;

use crate::Edition;
use crate::front::error::DeferredError;
use crate::front::hir::{LabelId, LogicalOp};
use crate::front::infer::{Arm, ExprId, ExprKind, PatId, Statement};
use crate::front::layout::Layout;
use crate::front::lower::{Builder, ErrorEmitted, Lowered, Value, scalar_types};
use crate::front::types::{Head, Ty};
use crate::ir::{Label, Op, Operand};

/// The target of a jump that carries no value, and the number of scopes that are open there.
#[derive(Clone, Copy)]
pub struct Exit {
    pub label: Label,
    pub depth: usize,
    /// Whether the label is a loop's, so that a jump starts its next iteration.
    pub is_loop: bool,
}

/// The target of a jump that carries a value: the join point of some branches, or the caller.
#[derive(Clone)]
pub struct Join {
    /// The block to break out of, or `None` to return from the function.
    pub label: Option<Label>,
    pub depth: usize,
    pub layout: Rc<Layout>,
    /// Where the value is written, if it is too large for scalars.
    pub address: Option<Operand>,
    /// Whether the value's type cannot be on a device, so that only its effects are kept.
    pub is_discarded: bool,
}

impl Builder<'_, '_> {
    /// Emits a block that `fill` may leave early.
    pub fn with_exit(&mut self, fill: impl FnOnce(&mut Self, Exit)) {
        let depth = self.scopes.len();
        self.block(&[], |this, label| {
            fill(
                this,
                Exit {
                    label,
                    depth,
                    is_loop: false,
                },
            )
        });
    }

    pub fn jump(&mut self, exit: Exit) {
        self.drop_scopes_to(exit.depth);
        match exit.is_loop {
            true => self.emit_continue(exit.label, Vec::new()),
            false => self.emit_break(exit.label, Vec::new()),
        }
    }

    /// Allocates a stack slot for a result that is too large for scalars.
    pub fn result_address(&mut self, layout: &Layout) -> Option<Operand> {
        (layout.scalars.is_none()).then(|| self.stack_slot(layout.size, layout.align))
    }

    /// Emits a block in which every path of `fill` jumps to its end with a value of type `ty`.
    fn with_join(&mut self, ty: Ty, fill: impl FnOnce(&mut Self, &Join)) -> Lowered<Value> {
        let own = self.program.layout(ty);
        let layout = own.clone().unwrap_or_else(|_| Rc::new(Layout::empty()));
        let address = self.result_address(&layout);
        let (depth, is_discarded) = (self.scopes.len(), own.is_err());
        let scalars = self.block(&scalar_types(&layout), |this, label| {
            let join = Join {
                label: Some(label),
                depth,
                layout: layout.clone(),
                address,
                is_discarded,
            };
            fill(this, &join);
        });
        self.or_fail(own)?;
        Ok(address.map_or(Value::Scalars(scalars), Value::Memory))
    }

    fn jump_with(&mut self, join: &Join, value: Lowered<Value>) {
        let value = if join.is_discarded {
            Value::unit()
        } else {
            self.recover(value, &join.layout)
        };
        let mut args = value.operands().to_vec();
        if let (Some(to), Some(from)) = (join.address, args.pop_if(|_| join.address.is_some())) {
            self.copy_value(to, from, &join.layout, join.layout.align);
        }
        self.leave(join, args);
    }

    /// Jumps to `join` with a value that is in the scalars `args`, or already at the join's address.
    pub fn leave(&mut self, join: &Join, args: Vec<Operand>) {
        self.drop_scopes_to(join.depth);
        match join.label {
            Some(label) => self.emit_break(label, args),
            None => self.perform(Op::Return(args)),
        }
    }

    /// Evaluates a branch in a temporary scope of its own, and jumps to `join` with its value.
    fn branch_to(&mut self, join: &Join, expr: ExprId) {
        let value = self.in_temporary_scope(|this| this.value(expr));
        self.jump_with(join, value);
    }

    pub fn return_expr(&mut self, expr: ExprId) {
        let value = self.value(expr);
        self.return_value(value);
    }

    pub fn return_value(&mut self, value: Lowered<Value>) {
        match self.result.clone() {
            Some(join) => self.jump_with(&join, value),
            None => _ = self.fail(DeferredError::invalid("`return` is outside a function")),
        }
    }

    /// Lowers a `break`, which has a value, or a `continue`, which has none.
    pub fn jump_to_label(&mut self, label: LabelId, value: Option<ExprId>) -> Lowered<()> {
        let target = self.targets.iter().rfind(|target| target.0 == label);
        match (target.cloned(), value) {
            (Some((_, join, _)), Some(value)) => {
                let value = self.value(value);
                self.jump_with(&join, value);
            }
            (Some((_, _, Some(again))), None) => self.jump(again),
            _ => return self.invalid("this jump has nowhere to go"),
        }
        Ok(())
    }

    pub fn loop_expr(&mut self, label: LabelId, body: ExprId, ty: Ty) -> Lowered<Value> {
        self.with_join(ty, |this, join| {
            this.infinite_loop(|this, again| {
                let again = Exit {
                    label: again,
                    depth: join.depth,
                    is_loop: true,
                };
                this.targets.push((label, join.clone(), Some(again)));
                this.statement_expr(body);
                this.targets.pop();
            });
        })
    }

    pub fn block_expr(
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
            this.jump_with(join, value);
        })
    }

    fn block_contents(
        &mut self,
        statements: &[Statement],
        tail: Option<ExprId>,
        edition: Edition,
        ty: Ty,
    ) -> Lowered<Value> {
        self.in_scope(|this| {
            for (done, statement) in statements.iter().enumerate() {
                if this.should_share_drops() {
                    return this.with_join(ty, |this, join| {
                        this.with_trampolines(0, &mut |this| {
                            let value = this.block_contents(&statements[done..], tail, edition, ty);
                            this.jump_with(join, value);
                        })
                    });
                }
                match *statement {
                    Statement::Expr(expr) => this.statement_expr(expr),
                    Statement::Let {
                        pat,
                        value,
                        otherwise,
                    } => _ = this.let_statement(pat, value, otherwise),
                }
            }
            match tail {
                // Since Rust 2024, the temporaries of a tail expression are dropped before the
                // block's variables.
                Some(tail) if edition >= Edition::E2024 => {
                    this.in_temporary_scope(|this| this.value(tail))
                }
                Some(tail) => this.value(tail),
                None => this.diverge(ty),
            }
        })
    }

    /// Marks this point unreachable, and returns a placeholder of type `ty`.
    pub fn diverge(&mut self, ty: Ty) -> Lowered<Value> {
        self.perform(Op::Unreachable);
        let layout = self.program.layout(ty).map_err(|_| ErrorEmitted)?;
        Ok(self.undefined_value(&layout))
    }

    /// Evaluates `expr` and drops its value.
    fn statement_expr(&mut self, expr: ExprId) {
        self.in_temporary_scope(|this| {
            let (value, ty) = (this.value(expr), this.ty(expr));
            let layout = this.program.layout(ty);
            if let Ok(value) = value
                && layout.is_ok_and(|layout| layout.needs_drop)
            {
                let _ = this
                    .materialize(value, ty)
                    .map(|place| this.drop_place(&place));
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
            return self.in_temporary_scope(|this| this.bind_expr(pat, value, scope, None));
        };
        let earlier = self.scopes[scope].len();
        self.with_exit(|this, matched| {
            this.with_exit(|this, refuted| {
                this.in_temporary_scope(|this| this.bind_or_jump(pat, value, scope, refuted));
                this.jump(matched);
            });
            // Even the temporaries that the `let` extends are dropped before its `else`.
            let added = this.scopes[scope].split_off(earlier);
            added.iter().rev().for_each(|place| this.drop_place(place));
            this.statement_expr(otherwise);
            this.perform(Op::Unreachable);
            this.scopes[scope].extend(added);
        });
        Ok(())
    }

    /// Matches `value` against `pat`, and jumps to `refuted` if it does not match.
    fn bind_or_jump(&mut self, pat: PatId, value: ExprId, scope: usize, refuted: Exit) {
        if let Err(emitted) = self.bind_expr(pat, value, scope, Some(refuted)) {
            self.jump_unless(Err(emitted), refuted);
        }
    }

    fn as_condition(&mut self, value: Lowered<Value>) -> Operand {
        match self.program.layout(Head::Bool.into()) {
            Ok(layout) => self.recover(value, &layout).scalar(),
            Err(_) => Operand::bool(false),
        }
    }

    pub fn jump_unless(&mut self, holds: Lowered<Value>, exit: Exit) {
        let holds = self.as_condition(holds);
        self.unless(holds, |this| this.jump(exit));
    }

    /// Lowers a condition that may be a `let` chain. It falls through if `expr` holds, with the
    /// variables bound in the innermost scope, and jumps to `otherwise` if not.
    pub fn condition(&mut self, expr: ExprId, otherwise: Exit) {
        let node = &self.body.exprs[expr];
        match node.kind {
            ExprKind::Logical(LogicalOp::And, left, right) => [left, right]
                .into_iter()
                .for_each(|e| self.condition(e, otherwise)),
            ExprKind::Let(pat, value) => {
                self.bind_or_jump(pat, value, self.scopes.len() - 1, otherwise)
            }
            _ => {
                let holds = self.in_temporary_scope(|this| this.value(expr));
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

    pub fn if_expr(
        &mut self,
        condition: ExprId,
        then: ExprId,
        otherwise: Option<ExprId>,
        edition: Edition,
        ty: Ty,
    ) -> Lowered<Value> {
        self.with_join(ty, |this, join| {
            let rest = |this: &mut Self| {
                if let Some(branch) = otherwise {
                    this.branch_to(join, branch)
                }
            };
            if !this.has_let(condition) {
                let holds = this.in_temporary_scope(|this| this.value(condition));
                let holds = this.as_condition(holds);
                this.pos = this.body.exprs[condition].pos;
                // A branch that `cfg!` or feature detection rules out is not lowered at all. It is
                // often large, and calls much more.
                return match holds {
                    Operand::Const(_, 0) => rest(this),
                    Operand::Const(..) => this.branch_to(join, then),
                    _ => this.if_else(holds, |this| this.branch_to(join, then), rest),
                };
            }
            this.with_exit(|this, refuted| {
                let attempt = |this: &mut Self| {
                    this.condition(condition, refuted);
                    this.branch_to(join, then);
                };
                // Since Rust 2024, the temporaries of an `if let` are dropped before its `else`.
                if edition >= Edition::E2024 {
                    this.in_temporary_scope(attempt)
                } else {
                    this.in_scope(attempt)
                }
            });
            rest(this);
        })
    }

    pub fn logical(&mut self, op: LogicalOp, left: ExprId, right: ExprId) -> Lowered<Value> {
        let left = self.in_temporary_scope(|this| this.value(left));
        let left = self.as_condition(left);
        self.with_join(Head::Bool.into(), |this, join| {
            let goes_on = |this: &mut Self| this.branch_to(join, right);
            if op == LogicalOp::And {
                this.when(left, goes_on)
            } else {
                this.unless(left, goes_on)
            }
            this.jump_with(join, Ok(Operand::bool(op == LogicalOp::Or).into()));
        })
    }

    pub fn match_expr(&mut self, value: ExprId, arms: &[Arm], ty: Ty) -> Lowered<Value> {
        let pats: Vec<_> = arms.iter().map(|arm| arm.pat).collect();
        let scrutinee = self.scrutinee(value, &pats)?;
        self.with_join(ty, |this, join| {
            for (at, arm) in arms.iter().enumerate() {
                this.with_exit(|this, next| {
                    this.in_temporary_scope(|this| {
                        // rustc has checked that the match is exhaustive, so the last arm needs no
                        // test.
                        let refuted =
                            Some(next).filter(|_| at + 1 < arms.len() || arm.guard.is_some());
                        let scope = this.scopes.len() - 1;
                        if let Err(emitted) =
                            this.bind(arm.pat, &scrutinee, arm.guard, scope, refuted)
                        {
                            this.jump_unless(Err(emitted), next);
                        }
                        this.branch_to(join, arm.body);
                    });
                });
            }
            this.perform(Op::Unreachable);
        })
    }
}
