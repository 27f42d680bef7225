//! Dereferences, fields and indexing.

use super::*;
use crate::front::intern::Name;
use crate::front::limits::AUTODEREF_STEPS;
use crate::front::types::{Mutability, Predicate, TraitRef, VarKind, intern_args};

impl Checker<'_> {
    /// The associated type `path` of `core` for `args`, if its trait may be implemented for them.
    pub(super) fn through_trait(&mut self, path: &'static str, args: &[Ty]) -> Option<Ty> {
        let assoc = self.program.core(path);
        let bound = self.program.trait_ref_of(assoc, intern_args(args));
        self.solver
            .allows(Predicate::Trait(bound))
            .then(|| self.output(assoc, bound))
    }

    /// Requires `bound`, and gives its associated type `assoc`.
    pub(super) fn output(&mut self, assoc: DefId, bound: TraitRef) -> Ty {
        self.solver.require(Predicate::Trait(bound));
        let ty = self
            .solver
            .normalize(Ty::new(Head::Assoc(assoc), bound.args));
        self.known(ty)
    }

    /// What the last of `steps` dereferences to by itself.
    pub(super) fn next_step(&mut self, steps: &[Ty]) -> Option<Ty> {
        let ty = self.known(*steps.last().filter(|_| steps.len() <= AUTODEREF_STEPS)?);
        match ty.head() {
            Head::Ref(_) => Some(self.known(ty.args()[0])),
            Head::Adt(_) | Head::Dyn | Head::Param(_) | Head::Assoc(_) | Head::Opaque(_) => {
                let host_only = self.program.host_only(ty).map(Ty::from);
                host_only.or_else(|| self.through_trait("ops::Deref::Target", &[ty]))
            }
            _ => None,
        }
    }

    /// Dereferences `expr`, of type `steps[0]`, to each of the other types in turn.
    pub(super) fn apply_steps(&mut self, expr: ExprId, steps: &[Ty]) -> ExprId {
        steps.windows(2).fold(expr, |expr, pair| {
            let is_built_in = self.solver.table.shallow(pair[0]).pointee().is_some();
            self.around(
                expr,
                if is_built_in {
                    ExprKind::Deref(expr)
                } else {
                    ExprKind::UserDeref(expr)
                },
                pair[1],
            )
        })
    }

    /// Dereferences `base` until `accept` takes its type.
    pub(super) fn autoderef<T>(
        &mut self,
        base: ExprId,
        mut accept: impl FnMut(&mut Self, Ty) -> Option<T>,
        missing: impl FnOnce(String) -> String,
    ) -> Result<(ExprId, T), DeferredError> {
        let mut steps = vec![self.ty(base)];
        loop {
            let ty = self.decided(steps[steps.len() - 1])?;
            if let Some(found) = accept(self, ty) {
                return Ok((self.apply_steps(base, &steps), found));
            }
            let Some(next) = self.next_step(&steps) else {
                return Err(DeferredError::unseen_impl(missing(
                    self.program.show(self.solver.table.resolve(steps[0])),
                )));
            };
            steps.push(next);
        }
    }

    pub(super) fn borrowed(&mut self, mutability: Mutability, place: ExprId) -> ExprId {
        self.around(
            place,
            ExprKind::Borrow(mutability, place),
            self.ty(place).reference(mutability),
        )
    }

    pub(super) fn deref(&mut self, operand: hir::ExprId, pos: Pos) -> ExprId {
        let operand = self.plain(operand);
        let found = self
            .decided(self.ty(operand))
            .and_then(|ty| match ty.pointee() {
                Some(pointee) => Ok((ExprKind::Deref(operand), pointee)),
                None => match self.next_step(&[ty]) {
                    Some(target) => Ok((ExprKind::UserDeref(operand), target)),
                    None => Err(DeferredError::unseen_impl(format!(
                        "`{}` cannot be dereferenced",
                        self.program.show(ty)
                    ))),
                },
            });
        match found {
            Ok((kind, ty)) => self.add(kind, ty, pos),
            Err(error) => self.error(error, vec![operand], pos),
        }
    }

    /// The index and type of the field `name` of `ty`, if `module` can see one.
    fn own_field(&mut self, ty: Ty, name: Name, module: DefId) -> Option<(usize, Ty)> {
        let program = self.program;
        match ty.head() {
            Head::Tuple => name
                .as_str()
                .parse()
                .ok()
                .and_then(|index: usize| Some((index, *ty.args().get(index)?))),
            Head::Adt(adt) if !program.def(adt).is_enum() => {
                let (id, variant) = program.variant(adt, 0);
                let is_wanted = |field: &crate::front::names::Field| {
                    field.name == name && program.is_visible(field.visibility, module)
                };
                let index = variant.fields.iter().position(is_wanted)?;
                Some((
                    index,
                    self.solver
                        .normalize(program.field_types(id).get(index)?.subst(ty.args())),
                ))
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
        let base = self.plain(base);
        let missing = |ty| format!("`{ty}` has no field `{name}` on a device");
        match self.autoderef(
            base,
            |this, ty| this.own_field(ty, name, scope.module),
            missing,
        ) {
            Ok((base, (index, ty))) => self.add(ExprKind::Field(base, index), ty, pos),
            Err(error) => self.error(error, vec![base], pos),
        }
    }

    pub(super) fn offset_of(&mut self, container: &Ast<syn::Type>, names: &[Name]) -> ExprKind {
        let (mut ty, mut steps) = (self.written_type(container), Vec::new());
        for &name in names {
            ty = self.known(ty);
            let Some((index, field)) = self.own_field(ty, name, container.scope.module) else {
                return ExprKind::Error(
                    ty.error().unwrap_or(DeferredError::invalid(format!(
                        "there is no field `{name}`"
                    ))),
                    Vec::new(),
                );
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
        let (base, index) = (self.plain(base), self.plain(index));
        let index_type = self.known(self.ty(index));
        let is_number =
            index_type == Ty::usize() || matches!(index_type.head(), Head::Var(_, VarKind::Int));
        let accept = |this: &mut Self, ty: Ty| {
            if is_number && matches!(ty.head(), Head::Array | Head::Slice) {
                this.coerce(index, Ty::usize());
                return Some((true, ty.args()[0]));
            }
            let key = this.fresh();
            let output = this.through_trait("ops::Index::Output", &[ty, key])?;
            this.coerce(index, key);
            Some((false, output))
        };
        match self.autoderef(base, accept, |ty| {
            format!("`{ty}` cannot be indexed like this on a device")
        }) {
            Ok((base, (true, ty))) => self.add(ExprKind::Index(base, index), ty, pos),
            Ok((base, (false, ty))) => self.add(ExprKind::UserIndex(base, index, bracket), ty, pos),
            Err(error) => self.error(error, vec![base, index], pos),
        }
    }
}
