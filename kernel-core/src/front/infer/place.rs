//! Place expressions: dereferences, fields and indexing.
//!
//! This mirrors `rustc_hir_typeck::place_op`, and the checking of fields in
//! `rustc_hir_typeck::expr`.

use super::*;
use crate::front::intern::Name;
use crate::front::types::VarKind;

impl FnCtxt<'_> {
    pub(super) fn deref(&mut self, operand: hir::ExprId, pos: Pos) -> ExprId {
        let operand = self.infer_expr(operand);
        let ty = match self.structurally_resolve(self.ty(operand)) {
            Ok(ty) => ty,
            Err(error) => return self.error(error, vec![operand], pos),
        };
        if let Some(pointee) = ty.pointee() {
            return self.add(ExprKind::Deref(operand), pointee, pos);
        }
        if let Some(target) = self.autoderef_step(&[ty]) {
            return self.add(ExprKind::OverloadedDeref(operand), target, pos);
        }
        let message = format!("`{}` cannot be dereferenced", self.program.show(ty));
        self.error(DeferredError::missing_impl(message), vec![operand], pos)
    }

    /// The index and type of the field `name` of `ty` itself, if it is visible in `module`.
    fn own_field(&mut self, ty: Ty, name: Name, module: DefId) -> Option<(usize, Ty)> {
        let program = self.program;
        match ty.head() {
            Head::Tuple => {
                let index: usize = name.as_str().parse().ok()?;
                Some((index, *ty.args().get(index)?))
            }
            Head::Adt(adt) if !program.def(adt).is_enum() => {
                let (id, variant) = program.variant(adt, 0);
                let is_wanted = |field: &crate::front::names::Field| {
                    field.name == name && program.is_visible(field.visibility, module)
                };
                let index = variant.fields.iter().position(is_wanted)?;
                let declared = program.field_types(id).get(index)?.subst(ty.args());
                Some((index, self.solver.normalize(declared)))
            }
            _ => None,
        }
    }

    pub(super) fn field(
        &mut self,
        base: hir::ExprId,
        name: Name,
        scope: &Scope,
        pos: Pos,
    ) -> ExprId {
        let base = self.infer_expr(base);
        let missing = |ty| format!("`{ty}` has no field `{name}` on a device");
        let accept = |this: &mut Self, ty| this.own_field(ty, name, scope.module);
        match self.autoderef(base, accept, missing) {
            Ok((base, (index, ty))) => self.add(ExprKind::Field(base, index), ty, pos),
            Err(error) => self.error(error, vec![base], pos),
        }
    }

    pub(super) fn offset_of(&mut self, container: &Ast<syn::Type>, names: &[Name]) -> ExprKind {
        let (mut ty, mut steps) = (self.written_type(container), Vec::new());
        for &name in names {
            ty = self.resolve_head(ty);
            let Some((index, field)) = self.own_field(ty, name, container.scope.module) else {
                let missing = DeferredError::invalid(format!("there is no field `{name}`"));
                return ExprKind::Error(ty.error().unwrap_or(missing), Vec::new());
            };
            steps.push((std::mem::replace(&mut ty, field), index));
        }
        ExprKind::OffsetOf(steps)
    }

    pub(super) fn index(
        &mut self,
        base: hir::ExprId,
        index: hir::ExprId,
        pos: Pos,
        bracket: Pos,
    ) -> ExprId {
        let (base, index) = (self.infer_expr(base), self.infer_expr(index));
        let index_type = self.resolve_head(self.ty(index));
        let is_number =
            index_type == Ty::usize() || matches!(index_type.head(), Head::Var(_, VarKind::Int));
        let accept = |this: &mut Self, ty: Ty| {
            if is_number && matches!(ty.head(), Head::Array | Head::Slice) {
                this.coerce(index, Ty::usize());
                return Some((true, ty.args()[0]));
            }
            let key = this.fresh();
            let output = this.try_projection("ops::Index::Output", &[ty, key])?;
            this.coerce(index, key);
            Some((false, output))
        };
        match self.autoderef(base, accept, |ty| {
            format!("`{ty}` cannot be indexed like this on a device")
        }) {
            Ok((base, (true, ty))) => self.add(ExprKind::Index(base, index), ty, pos),
            Ok((base, (false, ty))) => {
                self.add(ExprKind::OverloadedIndex(base, index, bracket), ty, pos)
            }
            Err(error) => self.error(error, vec![base, index], pos),
        }
    }
}
