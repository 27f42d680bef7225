//! Expressions: the dispatch, literals and aggregates.

use super::*;
use crate::front::hir::{ExprKind as Syntax, Literal, PathRef, Pointer};
use crate::front::intern::Name;
use crate::front::types::{Mutability, VarKind};
use crate::ir::{Sign, Type};

impl Checker<'_> {
    pub(super) fn expr(&mut self, id: hir::ExprId, expect: Expect) -> ExprId {
        let diverged = std::mem::take(&mut self.diverges);
        let expr = self.expr_kind(id, expect);
        self.diverges |= diverged || self.solver.table.shallow(self.ty(expr)).head() == Head::Never;
        expr
    }

    pub(super) fn plain(&mut self, id: hir::ExprId) -> ExprId {
        self.expr(id, Expect::Nothing)
    }

    pub(super) fn all_plain(&mut self, ids: &[hir::ExprId]) -> Vec<ExprId> {
        ids.iter().map(|&id| self.plain(id)).collect()
    }

    pub(super) fn unit(&mut self, pos: Pos) -> ExprId {
        self.add(
            ExprKind::Construct {
                variant: 0,
                fields: Vec::new(),
                base: None,
            },
            Ty::unit(),
            pos,
        )
    }

    fn expr_kind(&mut self, id: hir::ExprId, expect: Expect) -> ExprId {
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
                ExprKind::Error(*error, self.all_plain(args)),
                error.consequence().into(),
            ),
            Syntax::Literal(literal, suffix) => (
                ExprKind::Literal(literal.clone()),
                self.literal_type(literal, *suffix, expect),
            ),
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
                let item = self.hinted(*item, hint);
                (
                    ExprKind::Repeat(item),
                    Ty::new(Head::Array, &[self.ty(item), length]),
                )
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
                let left = self.coerced(*left, Head::Bool.into());
                let right = self.maybe(|this| this.coerced(*right, Head::Bool.into())).0;
                (ExprKind::Logical(*op, left, right), Head::Bool.into())
            }
            Syntax::Assign(None, place, value) => {
                let place = self.plain(*place);
                (
                    ExprKind::Assign(place, self.coerced(*value, self.ty(place))),
                    Ty::unit(),
                )
            }
            Syntax::Assign(Some(op), place, value) => {
                (self.update(*op, *place, *value), Ty::unit())
            }
            Syntax::Cast(operand, ty) => return self.cast(*operand, ty, pos),
            Syntax::Block {
                label,
                statements,
                tail,
                edition,
            } => self.block(*label, statements, *tail, *edition, expect, pos),
            Syntax::ConstBlock(block) => {
                let block = self.expr(*block, expect);
                (ExprKind::ConstBlock(block), self.ty(block))
            }
            Syntax::If(condition, then, otherwise, edition) => {
                self.if_expr(*condition, *then, *otherwise, *edition, expect)
            }
            Syntax::Let(pat, value) => {
                let value = self.plain(*value);
                (
                    ExprKind::Let(self.pat(*pat, self.ty(value), None), value),
                    Head::Bool.into(),
                )
            }
            Syntax::Match(value, arms) => self.match_expr(*value, arms, expect),
            Syntax::Loop(label, body) => self.loop_expr(*label, *body, expect),
            Syntax::Break(label, value) => {
                (self.break_expr(*label, *value, pos), Head::Never.into())
            }
            Syntax::Continue(label) => (ExprKind::Continue(*label), Head::Never.into()),
            Syntax::Return(value) => {
                let value = match value {
                    Some(value) => self.expr(*value, Expect::Type(self.result)),
                    None => self.unit(pos),
                };
                self.coerce(value, self.result);
                (ExprKind::Return(value), Head::Never.into())
            }
            Syntax::Closure(closure) => self.closure(closure, expect, pos),
            Syntax::Message(to, parts, args) => {
                let ty = match to {
                    hir::Destination::Panic | hir::Destination::Payload => Head::Never.into(),
                    hir::Destination::Print(_) => Ty::unit(),
                };
                (
                    ExprKind::Message(*to, parts.clone(), self.all_plain(args)),
                    ty,
                )
            }
            Syntax::OffsetOf(ty, names) => (self.offset_of(ty, names), Ty::usize()),
        };
        self.add(kind, ty, pos)
    }

    fn literal_type(&mut self, literal: &Literal, suffix: Option<Name>, expect: Expect) -> Ty {
        if let Some(suffix) = suffix {
            let unknown = || {
                DeferredError::host_only(format!("the type `{suffix}` has no device version"))
                    .into()
            };
            return Ty::primitive(suffix.as_str()).unwrap_or_else(unknown);
        }
        let byte = Ty::int(Sign::Unsigned, Type::I8);
        let wanted = match expect {
            Expect::Type(ty) | Expect::Cast(ty) => self.solver.table.shallow(ty),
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
    pub(super) fn hinted(&mut self, id: hir::ExprId, hint: Option<Ty>) -> ExprId {
        let expr = self.expr(id, hint.map_or(Expect::Nothing, Expect::Type));
        let is_never = self.solver.table.shallow(self.ty(expr)).head() == Head::Never;
        let target = hint
            .filter(|&hint| !self.is_unsized(hint))
            .or_else(|| is_never.then(|| self.fresh()));
        if let Some(target) = target {
            self.try_coerce(expr, target);
        }
        expr
    }

    fn tuple(&mut self, items: &[hir::ExprId], expect: Expect) -> (ExprKind, Ty) {
        let hints = self
            .hint(expect)
            .filter(|ty| ty.head() == Head::Tuple)
            .map_or(&[][..], Ty::args);
        let items: Vec<_> = items
            .iter()
            .enumerate()
            .map(|(at, &item)| self.hinted(item, hints.get(at).copied()))
            .collect();
        let ty = Ty::new(
            Head::Tuple,
            &items.iter().map(|&item| self.ty(item)).collect::<Vec<_>>(),
        );
        (
            ExprKind::Construct {
                variant: 0,
                fields: items.into_iter().enumerate().collect(),
                base: None,
            },
            ty,
        )
    }

    fn element_hint(&mut self, expect: Expect) -> Option<Ty> {
        let (Expect::Type(ty) | Expect::Unsized(ty)) = expect else {
            return None;
        };
        let ty = self.known(ty);
        matches!(ty.head(), Head::Array | Head::Slice).then(|| ty.args()[0])
    }

    fn array(&mut self, items: &[hir::ExprId], expect: Expect) -> (ExprKind, Ty) {
        let hint = self.element_hint(expect);
        let mut merge = self.start_merge(hint.map_or(Expect::Nothing, Expect::Type));
        let mut fields = Vec::new();
        for (index, &item) in items.iter().enumerate() {
            fields.push((
                index,
                self.expr(item, hint.map_or(merge.expectation(), Expect::Type)),
            ));
            self.merge(&mut merge, fields[index].1);
        }
        let element = if items.is_empty() {
            hint.unwrap_or_else(|| self.fresh())
        } else {
            self.end_merge(merge)
        };
        (
            ExprKind::Construct {
                variant: 0,
                fields,
                base: None,
            },
            element.array(items.len() as u64),
        )
    }

    fn struct_literal(
        &mut self,
        path: &PathRef,
        written: &[(Name, hir::ExprId)],
        base: Option<hir::ExprId>,
        expect: Expect,
        pos: Pos,
    ) -> ExprId {
        let names = written.iter().map(|field| field.0);
        let (ty, variant, declared) = match self.struct_fields(path, names) {
            Ok(found) => found,
            Err(error) => {
                let operands = written
                    .iter()
                    .map(|field| field.1)
                    .chain(base)
                    .map(|id| self.plain(id))
                    .collect();
                return self.error(error, operands, pos);
            }
        };
        let types: Vec<_> = declared.iter().map(|field| field.1).collect();
        let values: Vec<_> = written.iter().map(|field| field.1).collect();
        let hints = self.input_hints(&types, ty, expect);
        let values = values
            .into_iter()
            .enumerate()
            .map(|(at, value)| self.argument(value, types[at], hints[at]));
        let fields = declared.iter().map(|field| field.0).zip(values).collect();
        let base = base.map(|base| self.coerced(base, ty));
        self.add(
            ExprKind::Construct {
                variant,
                fields,
                base,
            },
            ty,
            pos,
        )
    }

    fn borrow(
        &mut self,
        pointer: Pointer,
        mutability: Mutability,
        operand: hir::ExprId,
        expect: Expect,
    ) -> (ExprKind, Ty) {
        let expect = match self
            .hint(expect)
            .and_then(Ty::pointee)
            .map(|ty| self.known(ty))
        {
            Some(pointee) if self.is_unsized(pointee) => Expect::Unsized(pointee),
            Some(pointee) => Expect::Type(pointee),
            None => Expect::Nothing,
        };
        let operand = self.expr(operand, expect);
        let head = if pointer == Pointer::Raw {
            Head::Ptr(mutability)
        } else {
            Head::Ref(mutability)
        };
        (
            ExprKind::Borrow(mutability, operand),
            Ty::new(head, &[self.ty(operand)]),
        )
    }
}
