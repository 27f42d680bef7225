//! Operators and casts.

use super::*;
use crate::front::hir::{BinaryOp, UnaryOp};
use crate::front::types::{Mutability, Predicate, TraitRef, intern_args};

/// Whether `op` on these types is the processor's own.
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

impl Checker<'_> {
    /// The bound that an operator's `method` belongs to, and that method as a function type.
    fn operator_method(&mut self, method: &'static str, types: &[Ty]) -> (TraitRef, Ty) {
        let method = self.program.core(method);
        let bound = self.program.trait_ref_of(method, intern_args(types));
        self.solver.require(Predicate::Trait(bound));
        (bound, Ty::new(Head::FnItem(method), types))
    }

    fn result_of(&mut self, function: Ty) -> Ty {
        self.solver
            .callable(function)
            .map_or(Ty::unit(), |signature| signature.result)
    }

    pub(super) fn unary(
        &mut self,
        op: UnaryOp,
        operand: hir::ExprId,
        expect: Expect,
        pos: Pos,
    ) -> ExprId {
        let operand = self.expr(operand, expect);
        let ty = match self.decided(self.ty(operand)) {
            Ok(ty) if ty.head() == Head::Never => return operand,
            Ok(ty) if ty.is_primitive() => return self.add(ExprKind::Unary(op, operand), ty, pos),
            Ok(ty) => ty,
            Err(error) => return self.error(error, vec![operand], pos),
        };
        let method = if op == UnaryOp::Neg {
            "ops::Neg::neg"
        } else {
            "ops::Not::not"
        };
        let (_, function) = self.operator_method(method, &[ty]);
        let result = self.result_of(function);
        self.add(ExprKind::Call(function, vec![operand]), result, pos)
    }

    /// Checks the right operand of `op`. Gives it, the method, and the result if that is built in.
    fn right_operand(
        &mut self,
        op: BinaryOp,
        method: &'static str,
        left: ExprId,
        right: hir::ExprId,
    ) -> (ExprId, Option<Ty>, Option<Ty>) {
        let left_type = self.known(self.ty(left));
        // A primitive has several impls of each operator, so it says nothing of the other operand.
        let early = left_type.is_primitive().then(|| self.hinted(right, None));
        if let Some(right) = early {
            let right_type = self.known(self.ty(right));
            if is_built_in(op, left_type, right_type) {
                self.unite(op, left_type, right_type, right);
                return (right, None, Some(left_type));
            }
        }
        let right_type = early.map_or_else(|| self.fresh(), |right| self.ty(right));
        let (_, function) = self.operator_method(method, &[left_type, right_type]);
        let right = early.unwrap_or_else(|| self.coerced(right, right_type));
        let [left_type, right_type] = [left_type, right_type].map(|ty| self.known(ty));
        let [a, b] = [left_type, right_type].map(|ty| match ty.parts() {
            (Head::Ref(Mutability::Shared), &[inner]) => self.known(inner),
            _ => ty,
        });
        let result = is_built_in(op, a, b).then(|| self.unite(op, a, b, right));
        (
            right,
            Some(function).filter(|_| !is_built_in(op, left_type, right_type)),
            result.map(|()| a),
        )
    }

    fn unite(&mut self, op: BinaryOp, left: Ty, right: Ty, at: ExprId) {
        if !op.is_shift() && left.pointee().is_none() {
            self.equate(right, left, self.exprs[at].pos);
        }
    }

    pub(super) fn binary(
        &mut self,
        op: BinaryOp,
        left: hir::ExprId,
        right: hir::ExprId,
        pos: Pos,
    ) -> ExprId {
        let left = self.hinted(left, None);
        let (right, function, built_in) = self.right_operand(op, op.methods()[0], left, right);
        let result = match (op.is_comparison(), built_in, function) {
            (true, ..) => Head::Bool.into(),
            (_, Some(result), _) => result,
            (_, _, function) => function.map_or(Ty::unit(), |function| self.result_of(function)),
        };
        let kind = match function {
            None => ExprKind::Binary(op, left, right),
            Some(function) if op.is_comparison() => ExprKind::Call(
                function,
                [left, right]
                    .map(|side| self.borrowed(Mutability::Shared, side))
                    .into(),
            ),
            Some(function) => ExprKind::Call(function, vec![left, right]),
        };
        self.add(kind, result, pos)
    }

    pub(super) fn update(
        &mut self,
        op: BinaryOp,
        place: hir::ExprId,
        value: hir::ExprId,
    ) -> ExprKind {
        let place = self.plain(place);
        ExprKind::Update(
            op,
            place,
            self.right_operand(op, op.methods()[1], place, value).0,
        )
    }

    pub(super) fn cast(
        &mut self,
        operand: hir::ExprId,
        target: &Ast<syn::Type>,
        pos: Pos,
    ) -> ExprId {
        let target = self.written_type(target);

        let operand = self.expr(operand, Expect::Cast(target));
        // In `as _`, later code decides what the operand is coerced to.
        let is_deferred = self.known(target).is_open();
        if !is_deferred {
            self.coerce_for_cast(operand, target);
        }
        self.casts.push((operand, target, is_deferred));
        self.add(ExprKind::Cast(operand), target, pos)
    }

    /// Does the part of a cast that is a coercion.
    pub(super) fn coerce_for_cast(&mut self, operand: ExprId, target: Ty) {
        let (source, target) = (self.known(self.ty(operand)), self.known(target));
        let is_converted = target.is_primitive() || matches!(target.head(), Head::Ptr(_));
        match source.head() {
            Head::FnItem(_) if is_converted && let Some(pointer) = self.fn_pointer(source) => {
                self.coerce(operand, pointer)
            }
            Head::Ref(mutability) if is_converted && !self.try_coerce(operand, target) => {
                // Only a reference to an array casts to a pointer to something else: its element.
                let array = self.known(source.args()[0]);
                self.coerce(operand, Ty::new(Head::Ptr(mutability), &[array]));
                if let (Some(&element), Some(pointee)) = (array.args().first(), target.pointee()) {
                    self.equate(element, pointee, self.exprs[operand].pos);
                }
            }
            Head::Never => self.coerce(operand, target),
            _ if !is_converted => self.coerce(operand, target),
            _ => {}
        }
    }
}
