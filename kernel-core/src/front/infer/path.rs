//! Paths in expressions and patterns.
//!
//! This mirrors `instantiate_value_path` and the resolution of type-relative paths in
//! `rustc_hir_typeck::fn_ctxt`. A path such as `Type::name` goes on to `method`.

use super::*;
use crate::front::hir::PathRef;
use crate::front::intern::Name;
use crate::front::names::{Namespace, VariantShape};
use crate::front::syntax::hygiene::name_of;
use crate::front::types::{Args, Omitted, Prefix, map_args};

/// A struct's or enum's type, the index of a variant, and the index and type of some fields.
pub(super) type Fields = (Ty, usize, Vec<(usize, Ty)>);

impl FnCtxt<'_> {
    /// The type that the first `count` segments name.
    fn prefix_type(
        &mut self,
        path: &Ast<syn::TypePath>,
        count: usize,
    ) -> Result<Ty, DeferredError> {
        let ty = self.lowering(&path.scope, |lowerer| {
            lowerer.path_type(&path.syntax, count, Omitted::Inferred)
        })?;
        let ty = self.solver.normalize(ty);
        let ty = self.resolve_head(ty);
        match ty.head() {
            Head::Error(error) => Err(error),
            _ => Ok(ty),
        }
    }

    /// Returns the generic arguments for a use of `def`, and registers its predicates. They are
    /// `outer`, then any that are `written`, and then new variables.
    pub(super) fn instantiate_item(
        &mut self,
        def: DefId,
        outer: &[Ty],
        written: Option<(&syn::PathSegment, &Scope)>,
    ) -> Args {
        let args = match written {
            Some((segment, scope)) => self.lowering(scope, |l| {
                l.args(def, outer, &segment.arguments, Omitted::Inferred)
            }),
            None => self.solver.fresh_args(def, outer),
        };
        let args = map_args(args, |ty| self.solver.normalize(ty));
        self.solver.register_predicates(def, args);
        args
    }

    /// The only variant of the struct `ty`, with its generic arguments.
    fn sole_variant(&self, ty: Ty) -> Result<(DefId, Args), DeferredError> {
        match ty.head() {
            Head::Adt(adt) if !self.program.def(adt).is_enum() => {
                Ok((self.program.variant(adt, 0).0, ty.args()))
            }
            _ => Err(DeferredError::invalid(format!(
                "`{}` is not a struct",
                self.program.show(ty)
            ))),
        }
    }

    /// Resolves `path` to a definition and its generic arguments. In `Namespace::Type`, which
    /// struct expressions and patterns use, the definition is a variant.
    pub(super) fn resolve_path(
        &mut self,
        path: &PathRef,
        namespace: Namespace,
    ) -> Result<(DefId, Args), DeferredError> {
        let program = self.program;
        let written = match path {
            PathRef::Ast(written) => written,
            PathRef::Core(path) => {
                let def = program.core(path);
                let def = (program.def(def).as_adt()).map_or(def, |_| program.variant(def, 0).0);
                return Ok((def, self.instantiate_item(def, &[], None)));
            }
        };
        let (path, scope) = (&written.syntax.path, &written.scope);
        let count = path.segments.len();
        let last = &path.segments[count - 1];
        let name = name_of(&last.ident);
        if namespace == Namespace::Value
            && !program.overlay_functions().is_empty()
            && let Some(def) = program.unavailable_declaration(written)
        {
            return Ok((def, self.instantiate_item(def, &[], Some((last, scope)))));
        }
        let trait_member = |this: &mut Self, implementor: Ty| {
            let bound = this.lowering(scope, |l| {
                l.trait_ref(path, count - 1, implementor, Omitted::Inferred)
            })?;
            let member = program.assoc_item(bound.def, name, Namespace::Value);
            let member =
                member.filter(|&def| !matches!(program.def(def).kind, DefKind::HostOnlyAssocItem));
            let member = member.ok_or_else(|| {
                DeferredError::host_only(format!("`{name}` has no device version"))
            })?;
            let args = this.instantiate_item(member, bound.args, Some((last, scope)));
            Ok((member, args))
        };
        match &written.syntax.qself {
            Some(qself)
                if qself.position == count - 1
                    && qself.position > 0
                    && namespace == Namespace::Value =>
            {
                let implementor = self.lowering(scope, |lowerer| lowerer.ty(&qself.ty));
                return trait_member(self, implementor);
            }
            Some(_) => {}
            None => match self.lowering(scope, |lowerer| lowerer.prefix(path, count, namespace))? {
                (Prefix::Def(def), used) if used == count && !is_type(program, def) => {
                    // The generic arguments may be written on the enum or on the variant.
                    let on_enum = count.checked_sub(2).map(|at| &path.segments[at]);
                    let segment = on_enum.filter(|s| !s.arguments.is_none()).unwrap_or(last);
                    return Ok((def, self.instantiate_item(def, &[], Some((segment, scope)))));
                }
                // Before Rust 2021, `Trait::name` may also be an item of `dyn Trait`.
                (Prefix::Def(def), used)
                    if used == count - 1
                        && program.def(def).is_trait()
                        && (program.assoc_item(def, name, namespace).is_some()
                            || program.files.edition(last.ident.span())
                                >= crate::Edition::E2021) =>
                {
                    return trait_member(self, self.fresh());
                }
                (_, used) if used == count => {
                    let ty = self.prefix_type(written, count)?;
                    return self.sole_variant(ty);
                }
                _ => {}
            },
        }
        let ty = self.prefix_type(written, count - 1)?;
        if let Head::Adt(adt) = ty.head()
            && program.def(adt).is_enum()
            && let Some(variant) = program
                .variants(adt)
                .find(|&variant| program.def(variant).name == name)
        {
            return Ok((variant, ty.args()));
        }
        match namespace {
            Namespace::Value => self.associated_item(ty, last, scope),
            _ => self
                .prefix_type(written, count)
                .and_then(|ty| self.sole_variant(ty)),
        }
    }

    pub(super) fn path_expr(&mut self, path: &PathRef, pos: Pos) -> ExprId {
        match self.const_param(path).map_or_else(|| self.value(path), Ok) {
            Ok((kind, ty)) => {
                let ty = self.solver.normalize(ty);
                self.add(kind, ty, pos)
            }
            Err(error) => self.error(error, Vec::new(), pos),
        }
    }

    fn const_param(&self, path: &PathRef) -> Option<(ExprKind, Ty)> {
        let PathRef::Ast(written) = path else {
            return None;
        };
        let syn::TypePath { qself, path } = &written.syntax;
        let name = name_of(path.get_ident().filter(|_| qself.is_none())?);
        let index = self.lowering(&written.scope, |lowerer| lowerer.const_param(name))?;
        let param = self.program.generics(self.owner).params[index as usize];
        let ty = self.program.const_param_type(&param);
        Some((ExprKind::ConstParam(Head::Param(index).into()), ty))
    }

    fn value(&mut self, path: &PathRef) -> Result<(ExprKind, Ty), DeferredError> {
        let (def, args) = self.resolve_path(path, Namespace::Value)?;
        let item = self.program.def(def);
        let kind = match &item.kind {
            DefKind::Variant(variant) if variant.shape == VariantShape::Unit => {
                ExprKind::positional(variant.index, Vec::new())
            }
            DefKind::Variant(_) | DefKind::Fn { .. } => {
                return Ok((ExprKind::FnItem, Ty::new(Head::FnItem(def), args)));
            }
            DefKind::Const(_) => ExprKind::Const(def, args),
            DefKind::Static(syntax) if syntax.get()?.is_mutable => {
                let message = format!(
                    "`{}` is a mutable static, which lives in the host's memory",
                    item.name
                );
                let help = "pass a buffer to the kernel instead";
                return Err(DeferredError::device(message, help));
            }
            DefKind::Static(_) => ExprKind::Static(def),
            _ => {
                let message = format!("`{}` is not a value", item.name);
                return Err(DeferredError::invalid(message));
            }
        };
        Ok((kind, self.program.type_of(def).subst(args)))
    }

    /// The variant that `path` names, with the fields called `names`.
    pub(super) fn struct_fields(
        &mut self,
        path: &PathRef,
        names: impl Iterator<Item = Name>,
    ) -> Result<Fields, DeferredError> {
        let (def, args) = self.resolve_path(path, Namespace::Type)?;
        let Some(variant) = self.program.def(def).as_variant() else {
            return Err(DeferredError::invalid("expected a struct"));
        };
        let types = self.program.field_types(def);
        let field = |name: Name| {
            let index = variant.fields.iter().position(|field| field.name == name);
            let index = index
                .ok_or_else(|| DeferredError::invalid(format!("there is no field `{name}`")))?;
            Ok((index, self.solver.normalize(types[index].subst(args))))
        };
        let ty = self.program.type_of(def).subst(args);
        let fields = names.map(field).collect::<Result<_, DeferredError>>()?;
        Ok((ty, variant.index, fields))
    }
}

fn is_type(program: &Program, def: DefId) -> bool {
    matches!(program.def(def).kind, DefKind::Adt(_) | DefKind::Alias(_))
}
