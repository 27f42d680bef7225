//! Patterns, which mirrors `rustc_hir_typeck::pat`.
//!
//! Default binding modes are made explicit: matching `Some(x)` against a `&Option<T>` gives the
//! THIR of `&Some(ref x)`.

use super::*;
use crate::front::hir::{Literal, PatKind as Syntax, PatList};
use crate::front::names::Namespace;
use crate::front::types::Mutability;

/// The default binding mode: by this kind of reference, or by value if `None`.
type BindingMode = Option<Mutability>;

impl FnCtxt<'_> {
    fn add_pat(&mut self, kind: PatKind, ty: Ty, pos: Pos) -> PatId {
        self.pats.alloc(Pat { kind, ty, pos })
    }

    fn reference_depth(&mut self, ty: Ty) -> usize {
        match self.resolve_head(ty).parts() {
            (Head::Ref(_), &[inner]) => 1 + self.reference_depth(inner),
            _ => 0,
        }
    }

    /// Peels references off `ty` until `keep` are left, with a `Deref` pattern for each, and lets
    /// `check` build the pattern inside.
    fn peeled(
        &mut self,
        ty: Ty,
        mode: BindingMode,
        keep: usize,
        pos: Pos,
        check: impl FnOnce(&mut Self, Ty, BindingMode) -> PatKind,
    ) -> PatId {
        let ty = self.resolve_head(ty);
        let kind = match ty.parts() {
            (Head::Ref(mutability), &[inner]) if self.reference_depth(ty) > keep => {
                let mode = Some(mode.map_or(mutability, |outer| outer.min(mutability)));
                PatKind::Deref(self.peeled(inner, mode, keep, pos, check))
            }
            _ => check(self, ty, mode),
        };
        self.add_pat(kind, ty, pos)
    }

    pub(super) fn check_pat(&mut self, id: hir::PatId, ty: Ty, mode: BindingMode) -> PatId {
        let hir::Pat { kind, pos } = &self.syntax.tree.pats[id];
        let pos = *pos;
        let kind = match kind {
            Syntax::Wild => PatKind::Fields {
                variant: None,
                fields: Vec::new(),
            },
            Syntax::Error(error) => self.error_pat(*error, ty, Vec::new()),
            Syntax::Binding {
                local,
                by_ref,
                is_mut,
                inner,
            } => {
                let by_ref = by_ref.or(mode.filter(|_| !is_mut));
                let own = by_ref.map_or(ty, |mutability| ty.reference(mutability));
                let declared = *self.locals.entry(*local).or_insert(own);
                self.demand_eq(own, declared, pos);
                PatKind::Binding {
                    local: *local,
                    by_ref,
                    inner: inner.map(|inner| self.check_pat(inner, ty, mode)),
                }
            }
            Syntax::Or(cases) => PatKind::Or(
                cases
                    .iter()
                    .map(|&case| self.check_pat(case, ty, mode))
                    .collect(),
            ),
            Syntax::Ref(mutability, inner) => {
                let pointee = self.fresh();
                self.demand_eq(pointee.reference(*mutability), ty, pos);
                PatKind::Deref(self.check_pat(*inner, pointee, None))
            }
            Syntax::Literal(literal) => {
                let value = self.infer_expr(*literal);
                return self.constant_pat(value, ty, pos);
            }
            Syntax::Path(path) => {
                let value = self.path_expr(path, pos);
                return self.constant_pat(value, ty, pos);
            }
            _ => {
                return self.peeled(ty, mode, 0, pos, |this, ty, mode| {
                    this.structure_pat(kind, ty, mode, pos)
                });
            }
        };
        self.add_pat(kind, ty, pos)
    }

    fn error_pat(&mut self, error: DeferredError, ty: Ty, inner: Vec<hir::PatId>) -> PatKind {
        self.solver.table.taint(ty, error.consequence());
        let error_type = error.consequence().into();
        let inner = inner
            .into_iter()
            .map(|pat| self.check_pat(pat, error_type, None));
        PatKind::Error(error, inner.collect())
    }

    fn constant_pat(&mut self, value: ExprId, ty: Ty, pos: Pos) -> PatId {
        let keep = self.reference_depth(self.ty(value));
        self.peeled(ty, None, keep, pos, |this, ty, _| {
            // A byte string matches slices as well as arrays.
            if matches!(this.exprs[value].kind, ExprKind::Literal(Literal::Bytes(_))) {
                this.coerce(value, ty);
            }
            this.demand_eq(this.ty(value), ty, pos);
            match this.exprs[value].kind {
                ExprKind::Error(error, _) => PatKind::Error(error, Vec::new()),
                ExprKind::Aggregate { variant, .. } => {
                    this.fields_pat(this.ty(value), variant, Vec::new())
                }
                _ => PatKind::Constant(value),
            }
        })
    }

    fn fields_pat(&self, ty: Ty, variant: usize, fields: Vec<(usize, PatId)>) -> PatKind {
        let is_enum = matches!(ty.head(), Head::Adt(adt) if self.program.def(adt).is_enum());
        PatKind::Fields {
            variant: is_enum.then_some(variant),
            fields,
        }
    }

    /// Pairs the patterns of `list` with the fields that have these `types`.
    fn positional(
        &mut self,
        list: &PatList,
        types: &[Ty],
        mode: BindingMode,
    ) -> Result<Vec<(usize, PatId)>, DeferredError> {
        let skipped = types.len().checked_sub(list.items.len());
        let Some(skipped) = skipped.filter(|&n| n == 0 || list.rest.is_some()) else {
            return Err(DeferredError::invalid(
                "this pattern has the wrong number of fields",
            ));
        };
        let field = |(at, &pat): (usize, &hir::PatId)| {
            let is_after_rest = list.rest.is_some_and(|rest| at >= rest);
            let index = if is_after_rest { at + skipped } else { at };
            (index, self.check_pat(pat, types[index], mode))
        };
        Ok(list.items.iter().enumerate().map(field).collect())
    }

    fn structure_pat(&mut self, syntax: &Syntax, ty: Ty, mode: BindingMode, pos: Pos) -> PatKind {
        self.try_structure_pat(syntax, ty, mode, pos)
            .unwrap_or_else(|error| {
                let inner = match syntax {
                    Syntax::Tuple(list) | Syntax::TupleStruct(_, list) => list.items.clone(),
                    Syntax::Struct(_, fields) => fields.iter().map(|field| field.1).collect(),
                    Syntax::Slice {
                        before,
                        middle,
                        after,
                    } => before.iter().chain(middle).chain(after).copied().collect(),
                    _ => Vec::new(),
                };
                self.error_pat(error, ty, inner)
            })
    }

    fn try_structure_pat(
        &mut self,
        syntax: &Syntax,
        ty: Ty,
        mode: BindingMode,
        pos: Pos,
    ) -> Result<PatKind, DeferredError> {
        // An error type may stand for a reference, which would change the binding mode.
        if let Head::Error(error) = ty.head() {
            return Err(error);
        }
        Ok(match syntax {
            Syntax::Range {
                start,
                end,
                is_inclusive,
            } => {
                let [start, end] =
                    [start, end].map(|bound| bound.map(|bound| self.check_coercible(bound, ty)));
                PatKind::Range {
                    start,
                    end,
                    is_inclusive: *is_inclusive,
                }
            }
            Syntax::Tuple(list) => {
                if list.rest.is_none() {
                    let tuple = Ty::tuple(list.items.iter().map(|_| self.fresh()));
                    self.demand_eq(tuple, ty, pos);
                }
                let types = self.structurally_resolve(ty)?.args();
                PatKind::Fields {
                    variant: None,
                    fields: self.positional(list, types, mode)?,
                }
            }
            Syntax::TupleStruct(path, list) => {
                let (def, args) = self.resolve_path(path, Namespace::Value)?;
                let Some(variant) = self.program.def(def).as_variant() else {
                    return Err(DeferredError::invalid("expected a constructor"));
                };
                let signature = self.program.signature(def);
                let signature = signature.map(|part| self.solver.normalize(part.subst(args)));
                self.demand_eq(signature.result, ty, pos);
                let fields = self.positional(list, signature.params, mode)?;
                self.fields_pat(signature.result, variant.index, fields)
            }
            Syntax::Struct(path, written) => {
                let (own, variant, declared) =
                    self.struct_fields(path, written.iter().map(|field| field.0))?;
                self.demand_eq(own, ty, pos);
                let fields = declared
                    .into_iter()
                    .zip(written)
                    .map(|((index, ty), field)| (index, self.check_pat(field.1, ty, mode)));
                let fields = fields.collect();
                self.fields_pat(own, variant, fields)
            }
            Syntax::Slice {
                before,
                middle,
                after,
            } => self.slice_pat([before, after], *middle, ty, mode, pos)?,
            _ => {
                return Err(DeferredError::invalid(
                    "the kernel compiler does not know this kind of pattern",
                ));
            }
        })
    }

    fn slice_pat(
        &mut self,
        ends: [&Vec<hir::PatId>; 2],
        middle: Option<hir::PatId>,
        ty: Ty,
        mode: BindingMode,
        pos: Pos,
    ) -> Result<PatKind, DeferredError> {
        let fixed = (ends[0].len() + ends[1].len()) as u64;
        if middle.is_none() && ty.head() != Head::Slice {
            self.demand_eq(self.fresh().array(fixed), ty, pos);
        }
        let ty = self.resolve(ty);
        let length = (ty.array_length()).and_then(|length| length.checked_sub(fixed));
        let rest = match (self.structurally_resolve(ty)?.head(), length) {
            (Head::Slice, _) => ty,
            (Head::Array, Some(length)) => ty.args()[0].array(length),
            _ => {
                return Err(ty.error().unwrap_or(DeferredError::invalid(
                    "expected a slice, or an array of known length",
                )));
            }
        };
        let [before, after] = ends.map(|pats| {
            pats.iter()
                .map(|&pat| self.check_pat(pat, ty.args()[0], mode))
                .collect()
        });
        Ok(PatKind::Slice {
            before,
            middle: middle.map(|pat| self.check_pat(pat, rest, mode)),
            after,
        })
    }
}
