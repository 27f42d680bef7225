//! The dispatch on the kind of expression, with literals, aggregates and borrows.
//!
//! This mirrors `rustc_hir_typeck::expr`.

use super::*;
use crate::front::hir::{ExprKind as Syntax, Literal, PathRef, Pointer};
use crate::front::intern::Name;
use crate::front::types::{Mutability, VarKind};
use crate::ir::{Sign, Type};

impl FnCtxt<'_> {
    pub(super) fn check_expr(&mut self, id: hir::ExprId, expect: Expectation) -> ExprId {
        let diverged = std::mem::take(&mut self.diverges);
        let expr = self.expr_kind(id, expect);
        self.diverges |= diverged || self.shallow_resolve(self.ty(expr)).head() == Head::Never;
        expr
    }

    /// Checks an expression with no expectation.
    pub(super) fn infer_expr(&mut self, id: hir::ExprId) -> ExprId {
        self.check_expr(id, Expectation::None)
    }

    pub(super) fn infer_exprs(&mut self, ids: &[hir::ExprId]) -> Vec<ExprId> {
        ids.iter().map(|&id| self.infer_expr(id)).collect()
    }

    pub(super) fn unit(&mut self, pos: Pos) -> ExprId {
        self.add(ExprKind::positional(0, Vec::new()), Ty::unit(), pos)
    }

    fn expr_kind(&mut self, id: hir::ExprId, expect: Expectation) -> ExprId {
        let hir::Expr { kind, pos } = &self.syntax.tree.exprs[id];
        let pos = *pos;
        let (kind, ty) = match kind {
            Syntax::Error(error, mentioned) => {
                for &local in mentioned {
                    let ty = self.local_type(local);
                    self.solver.table.taint(ty, error.consequence());
                }
                return self.error(*error, Vec::new(), pos);
            }
            Syntax::Format(error, args) => (
                ExprKind::Error(*error, self.infer_exprs(args)),
                error.consequence().into(),
            ),
            Syntax::Literal(literal, suffix) => {
                let ty = self.literal_type(literal, *suffix, expect);
                (ExprKind::Literal(literal.clone()), ty)
            }
            Syntax::Local(local) => (ExprKind::Local(*local), self.local_type(*local)),
            Syntax::Path(path) => return self.path_expr(path, pos),
            Syntax::Tuple(items) => self.tuple(items, expect),
            Syntax::Array(items) => self.array(items, expect),
            Syntax::Repeat(item, length) => {
                let length = self.lowering(&length.scope, |lowerer| {
                    lowerer.constant(&length.syntax, Ty::usize())
                });
                let length = self.solver.normalize(length);
                let hint = self.element_hint(expect);
                let item = self.check_with_hint(*item, hint);
                let ty = Ty::new(Head::Array, &[self.ty(item), length]);
                (ExprKind::Repeat(item), ty)
            }
            Syntax::Struct { path, fields, base } => {
                return self.struct_literal(path, fields, *base, expect, pos);
            }
            Syntax::Call(callee, args) => return self.call(*callee, args, expect, pos),
            Syntax::Method {
                method,
                name_pos,
                args,
            } => return self.method_call(method, args, expect, *name_pos),
            Syntax::Field { base, name, scope } => return self.field(*base, *name, scope, pos),
            Syntax::Index {
                base,
                index,
                bracket,
            } => return self.index(*base, *index, pos, *bracket),
            Syntax::Deref(operand) => return self.deref(*operand, pos),
            Syntax::Borrow(pointer, mutability, operand) => {
                self.borrow(*pointer, *mutability, *operand, expect)
            }
            Syntax::Unary(op, operand) => return self.unary(*op, *operand, expect, pos),
            Syntax::Binary(op, left, right) => return self.binary(*op, *left, *right, pos),
            Syntax::Logical(op, left, right) => {
                let left = self.check_coercible(*left, Head::Bool.into());
                let right = self.check_optional_condition(*right);
                (ExprKind::Logical(*op, left, right), Head::Bool.into())
            }
            Syntax::Assign(None, place, value) => {
                let place = self.infer_expr(*place);
                let value = self.check_coercible(*value, self.ty(place));
                (ExprKind::Assign(place, value), Ty::unit())
            }
            Syntax::Assign(Some(op), place, value) => {
                (self.assign_op(*op, *place, *value), Ty::unit())
            }
            Syntax::Cast(operand, ty) => return self.cast(*operand, ty, pos),
            Syntax::Block {
                label,
                statements,
                tail,
                edition,
            } => self.block(*label, statements, *tail, *edition, expect, pos),
            Syntax::ConstBlock(block) => {
                let block = self.check_expr(*block, expect);
                (ExprKind::ConstBlock(block), self.ty(block))
            }
            Syntax::If(condition, then, otherwise, edition) => {
                self.if_expr(*condition, *then, *otherwise, *edition, expect)
            }
            Syntax::Let(pat, value) => {
                let value = self.infer_expr(*value);
                let pat = self.check_pat(*pat, self.ty(value), None);
                (ExprKind::Let(pat, value), Head::Bool.into())
            }
            Syntax::Match(value, arms) => self.match_expr(*value, arms, expect),
            Syntax::Loop(label, body) => self.loop_expr(*label, *body, expect),
            Syntax::Break(label, value) => {
                (self.break_expr(*label, *value, pos), Head::Never.into())
            }
            Syntax::Continue(label) => (ExprKind::Continue(*label), Head::Never.into()),
            Syntax::Return(value) => {
                let value = match value {
                    Some(value) => self.check_expr(*value, Expectation::HasType(self.return_type)),
                    None => self.unit(pos),
                };
                self.coerce(value, self.return_type);
                (ExprKind::Return(value), Head::Never.into())
            }
            Syntax::Closure(closure) => self.closure(closure, expect, pos),
            Syntax::Message(to, parts, args) => {
                let ty = match to {
                    hir::Destination::Panic | hir::Destination::Payload => Head::Never.into(),
                    hir::Destination::Print(_) => Ty::unit(),
                };
                let args = self.infer_exprs(args);
                (ExprKind::Message(*to, parts.clone(), args), ty)
            }
            Syntax::OffsetOf(ty, names) => (self.offset_of(ty, names), Ty::usize()),
        };
        self.add(kind, ty, pos)
    }

    fn literal_type(&mut self, literal: &Literal, suffix: Option<Name>, expect: Expectation) -> Ty {
        if let Some(suffix) = suffix {
            let unknown = || {
                DeferredError::host_only(format!("the type `{suffix}` has no device version"))
                    .into()
            };
            return Ty::primitive(suffix.as_str()).unwrap_or_else(unknown);
        }
        let byte = Ty::int(Sign::Unsigned, Type::I8);
        let wanted = match expect {
            Expectation::HasType(ty) | Expectation::CastableTo(ty) => self.shallow_resolve(ty),
            _ => Ty::unit(),
        };
        match (literal, wanted.head()) {
            (Literal::Int(_), Head::Int(_)) | (Literal::Float(_), Head::Float(_)) => wanted,
            (Literal::Int(_), Head::Char) => byte,
            (Literal::Int(_), Head::Ptr(_)) => Ty::usize(),
            (Literal::Int(_), _) => self.solver.table.var(VarKind::Int),
            (Literal::Float(_), _) => self.solver.table.var(VarKind::Float),
            (Literal::Bool(_), _) => Head::Bool.into(),
            (Literal::Char(_), _) => Head::Char.into(),
            (Literal::Str(_), _) => Ty::from(Head::Str).reference(Mutability::Shared),
            (Literal::Bytes(bytes), _) => {
                byte.array(bytes.len() as u64).reference(Mutability::Shared)
            }
        }
    }

    /// Checks an expression, and coerces it to `hint` if it can be.
    pub(super) fn check_with_hint(&mut self, id: hir::ExprId, hint: Option<Ty>) -> ExprId {
        let expr = self.check_expr(id, hint.map_or(Expectation::None, Expectation::HasType));
        let is_never = self.shallow_resolve(self.ty(expr)).head() == Head::Never;
        let target = hint
            .filter(|&hint| !self.is_unsized(hint))
            .or_else(|| is_never.then(|| self.fresh()));
        if let Some(target) = target {
            self.try_coerce(expr, target);
        }
        expr
    }

    fn tuple(&mut self, items: &[hir::ExprId], expect: Expectation) -> (ExprKind, Ty) {
        let hints = self.hint(expect).filter(|ty| ty.head() == Head::Tuple);
        let hints = hints.map_or(&[][..], Ty::args);
        let check = |(at, &item): (usize, _)| self.check_with_hint(item, hints.get(at).copied());
        let items = Vec::from_iter(items.iter().enumerate().map(check));
        let ty = Ty::tuple(items.iter().map(|&item| self.ty(item)));
        (ExprKind::positional(0, items), ty)
    }

    fn element_hint(&mut self, expect: Expectation) -> Option<Ty> {
        let (Expectation::HasType(ty) | Expectation::Unsized(ty)) = expect else {
            return None;
        };
        let ty = self.resolve_head(ty);
        matches!(ty.head(), Head::Array | Head::Slice).then(|| ty.args()[0])
    }

    fn array(&mut self, items: &[hir::ExprId], expect: Expectation) -> (ExprKind, Ty) {
        let hint = self.element_hint(expect);
        let mut many = self.start_coerce_many(hint.map_or(Expectation::None, Expectation::HasType));
        let mut fields = Vec::new();
        for &item in items {
            let item = self.check_expr(item, hint.map_or(many.expectation(), Expectation::HasType));
            self.coerce_branch(&mut many, item);
            fields.push(item);
        }
        let element = if items.is_empty() {
            hint.unwrap_or_else(|| self.fresh())
        } else {
            self.finish_coerce_many(many)
        };
        let ty = element.array(items.len() as u64);
        (ExprKind::positional(0, fields), ty)
    }

    fn struct_literal(
        &mut self,
        path: &PathRef,
        written: &[(Name, hir::ExprId)],
        base: Option<hir::ExprId>,
        expect: Expectation,
        pos: Pos,
    ) -> ExprId {
        let names = written.iter().map(|field| field.0);
        let (ty, variant, declared) = match self.struct_fields(path, names) {
            Ok(found) => found,
            Err(error) => {
                let operands = written.iter().map(|field| field.1).chain(base);
                let operands = operands.map(|id| self.infer_expr(id)).collect();
                return self.error(error, operands, pos);
            }
        };
        let types: Vec<_> = declared.iter().map(|field| field.1).collect();
        let hints = self.input_hints(&types, ty, expect);
        let values =
            (0..written.len()).map(|at| self.argument(written[at].1, types[at], hints[at]));
        let fields = declared.iter().map(|field| field.0).zip(values).collect();
        let base = base.map(|base| self.check_coercible(base, ty));
        let kind = ExprKind::Aggregate {
            variant,
            fields,
            base,
        };
        self.add(kind, ty, pos)
    }

    fn borrow(
        &mut self,
        pointer: Pointer,
        mutability: Mutability,
        operand: hir::ExprId,
        expect: Expectation,
    ) -> (ExprKind, Ty) {
        let pointee = self.hint(expect).and_then(Ty::pointee);
        let expect = match pointee.map(|ty| self.resolve_head(ty)) {
            Some(pointee) if self.is_unsized(pointee) => Expectation::Unsized(pointee),
            Some(pointee) => Expectation::HasType(pointee),
            None => Expectation::None,
        };
        let operand = self.check_expr(operand, expect);
        let head = match pointer {
            Pointer::Raw => Head::Ptr(mutability),
            _ => Head::Ref(mutability),
        };
        let ty = Ty::new(head, &[self.ty(operand)]);
        (ExprKind::Borrow(mutability, operand), ty)
    }
}
