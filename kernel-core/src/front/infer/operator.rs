//! Unary, binary and compound assignment operators, which mirrors `rustc_hir_typeck::op`.
//!
//! An operator on primitives becomes a built-in operation. Any other becomes a call of its trait's
//! method.

use super::*;
use crate::front::hir::{BinaryOp, UnaryOp};
use crate::front::types::{Mutability, Predicate, intern_args};

/// Whether `op` on these types is a built-in operation, and not a call.
pub fn is_built_in(op: BinaryOp, left: Ty, right: Ty) -> bool {
    use BinaryOp::{BitAnd, BitOr, BitXor};
    let both = |test: fn(Ty) -> bool| test(left) && test(right);
    match op {
        _ if both(Ty::is_integer) => true,
        _ if op.is_shift() => false,
        BitAnd | BitOr | BitXor => both(|ty| ty.head() == Head::Bool),
        _ if op.is_comparison() => {
            both(Ty::is_primitive) || both(|ty| matches!(ty.head(), Head::Ptr(_)))
        }
        _ => both(Ty::is_float),
    }
}

impl FnCtxt<'_> {
    /// Registers the obligation for an operator's trait, and returns its `method` as a function item type.
    fn operator_method(&mut self, method: &'static str, types: &[Ty]) -> Ty {
        let method = self.program.core(method);
        let bound = self.program.trait_ref_of(method, intern_args(types));
        self.solver.register(Predicate::Trait(bound));
        Ty::new(Head::FnItem(method), types)
    }

    fn result_of(&mut self, function: Ty) -> Ty {
        self.solver
            .fn_signature(function)
            .map_or(Ty::unit(), |signature| signature.result)
    }

    pub(super) fn unary(
        &mut self,
        op: UnaryOp,
        operand: hir::ExprId,
        expect: Expectation,
        pos: Pos,
    ) -> ExprId {
        let operand = self.check_expr(operand, expect);
        let ty = match self.structurally_resolve(self.ty(operand)) {
            Ok(ty) if ty.head() == Head::Never => return operand,
            Ok(ty) if ty.is_primitive() => return self.add(ExprKind::Unary(op, operand), ty, pos),
            Ok(ty) => ty,
            Err(error) => return self.error(error, vec![operand], pos),
        };
        let method = match op {
            UnaryOp::Neg => "ops::Neg::neg",
            UnaryOp::Not => "ops::Not::not",
        };
        let function = self.operator_method(method, &[ty]);
        let result = self.result_of(function);
        self.add(ExprKind::Call(function, vec![operand]), result, pos)
    }

    /// Checks the right operand of `op`. Returns that operand, the method to call unless the
    /// operation is built in, and the result type if the operands are primitives or references to
    /// them.
    fn right_operand(
        &mut self,
        op: BinaryOp,
        method: &'static str,
        left: ExprId,
        right: hir::ExprId,
    ) -> (ExprId, Option<Ty>, Option<Ty>) {
        let left_type = self.resolve_head(self.ty(left));
        // A primitive has several impls of each operator, so the trait gives no hint for the right
        // operand.
        let early = left_type
            .is_primitive()
            .then(|| self.check_with_hint(right, None));
        if let Some(right) = early {
            let right_type = self.resolve_head(self.ty(right));
            if is_built_in(op, left_type, right_type) {
                self.unify_operands(op, left_type, right_type, right);
                return (right, None, Some(left_type));
            }
        }
        let right_type = early.map_or_else(|| self.fresh(), |right| self.ty(right));
        let function = self.operator_method(method, &[left_type, right_type]);
        let right = early.unwrap_or_else(|| self.check_coercible(right, right_type));
        let [left_type, right_type] = [left_type, right_type].map(|ty| self.resolve_head(ty));
        let [a, b] = [left_type, right_type].map(|ty| match ty.parts() {
            (Head::Ref(Mutability::Shared), &[inner]) => self.resolve_head(inner),
            _ => ty,
        });
        let result = is_built_in(op, a, b).then(|| self.unify_operands(op, a, b, right));
        let function = Some(function).filter(|_| !is_built_in(op, left_type, right_type));
        (right, function, result.map(|()| a))
    }

    /// Gives both operands of a built-in operation one type, so that `x + 1` decides the literal's.
    fn unify_operands(&mut self, op: BinaryOp, left: Ty, right: Ty, at: ExprId) {
        if !op.is_shift() && left.pointee().is_none() {
            self.demand_eq(right, left, self.exprs[at].pos);
        }
    }

    pub(super) fn binary(
        &mut self,
        op: BinaryOp,
        left: hir::ExprId,
        right: hir::ExprId,
        pos: Pos,
    ) -> ExprId {
        let left = self.check_with_hint(left, None);
        let (right, function, built_in) = self.right_operand(op, op.methods()[0], left, right);
        let result = match (op.is_comparison(), built_in, function) {
            (true, ..) => Head::Bool.into(),
            (_, Some(result), _) => result,
            (_, _, function) => function.map_or(Ty::unit(), |function| self.result_of(function)),
        };
        let kind = match function {
            None => ExprKind::Binary(op, left, right),
            Some(function) if op.is_comparison() => {
                let operands = [left, right].map(|side| self.autoref(Mutability::Shared, side));
                ExprKind::Call(function, operands.into())
            }
            Some(function) => ExprKind::Call(function, vec![left, right]),
        };
        self.add(kind, result, pos)
    }

    pub(super) fn assign_op(
        &mut self,
        op: BinaryOp,
        place: hir::ExprId,
        value: hir::ExprId,
    ) -> ExprKind {
        let place = self.infer_expr(place);
        let (value, ..) = self.right_operand(op, op.methods()[1], place, value);
        ExprKind::AssignOp(op, place, value)
    }
}
