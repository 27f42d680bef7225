//! Finds each place outside a closure that its body uses, and how it uses it.
//!
//! This mirrors `rustc_hir_typeck::expr_use_visitor`, but walks THIR, where adjustments are
//! explicit. `upvar` turns the uses into captures.

use super::*;
use crate::front::types::{Mutability, Predicate, TraitRef};

/// A use of a place, which is a path of projections from a variable.
#[derive(Clone)]
pub(super) struct PlaceUse {
    pub local: LocalId,
    pub path: Vec<PlaceElem>,
    /// The type before each projection, and then the type of the place itself.
    pub types: Vec<Ty>,
    pub how: UseKind,
    /// See [`Capture::is_imprecise`].
    pub is_imprecise: bool,
}

impl PlaceUse {
    /// A use of the whole variable `local`, of type `ty`.
    pub fn whole(local: LocalId, ty: Ty, how: UseKind) -> PlaceUse {
        PlaceUse {
            local,
            path: Vec::new(),
            types: vec![ty],
            how,
            is_imprecise: false,
        }
    }

    pub fn ty(&self) -> Ty {
        self.types[self.path.len()]
    }

    fn project(mut self, step: PlaceElem, ty: Ty) -> PlaceUse {
        self.path.push(step);
        self.types.push(ty);
        self
    }
}

struct ExprUseVisitor<'c, 'a> {
    fcx: &'c mut FnCtxt<'a>,
    /// Variables with lower ids are declared outside the closure.
    first_local: u32,
    usages: Vec<PlaceUse>,
}

impl FnCtxt<'_> {
    pub(super) fn is_copy(&mut self, ty: Ty) -> bool {
        if ty.is_primitive() {
            return true;
        }
        let bound = TraitRef::new(self.program.core("marker::Copy"), &[ty]);
        let answer = self.solver.may_hold(Predicate::Trait(bound));
        answer.unwrap_or_else(|overflow| {
            let pos = self.program.def(self.owner).pos;
            self.errors.push((overflow, pos));
            false
        })
    }

    /// The uses that the closure `index` makes of the variables outside it, in source order.
    pub(super) fn upvar_uses(&mut self, index: usize) -> Vec<PlaceUse> {
        let (body, first_local) = (self.closures[index].body, self.closures[index].first_local);
        let mut visitor = ExprUseVisitor {
            fcx: self,
            first_local,
            usages: Vec::new(),
        };
        visitor.consume(body);
        visitor.usages
    }
}

fn borrowing(mutability: Mutability) -> UseKind {
    match mutability {
        Mutability::Mut => UseKind::MutBorrow,
        Mutability::Shared => UseKind::Borrow,
    }
}

impl ExprUseVisitor<'_, '_> {
    /// How taking a value of type `ty` uses its place: a copy needs only a shared borrow.
    fn consume_kind(&mut self, ty: Ty) -> UseKind {
        match self.fcx.is_copy(ty) {
            true => UseKind::Borrow,
            false => UseKind::ByValue,
        }
    }

    fn record(&mut self, usage: PlaceUse) {
        if usage.local.into_raw().into_u32() < self.first_local {
            self.usages.push(usage);
        }
    }

    /// Returns the use of `expr` if that is a path from a variable. Otherwise records what it uses.
    fn place(&mut self, expr: ExprId, how: UseKind) -> Option<PlaceUse> {
        let Expr { kind, ty, .. } = &self.fcx.exprs[expr];
        let (ty, by_reference) = (*ty, how.min(UseKind::MutBorrow));
        let (base, step) = match *kind {
            ExprKind::Local(local) => return Some(PlaceUse::whole(local, ty, how)),
            ExprKind::Field(base, index) => (base, PlaceElem::Field(index)),
            ExprKind::Deref(base) => (base, PlaceElem::Deref),
            ExprKind::Static(_) => return None,
            ExprKind::OverloadedDeref(base) => {
                self.use_place(base, by_reference);
                return None;
            }
            ExprKind::Index(base, index) | ExprKind::OverloadedIndex(base, index, _) => {
                self.use_place(base, by_reference);
                self.consume(index);
                return None;
            }
            _ => {
                self.consume(expr);
                return None;
            }
        };
        let only_reads =
            step == PlaceElem::Deref && self.fcx.ty(base).head() != Head::Ref(Mutability::Mut);
        let how = if only_reads { UseKind::Borrow } else { how };
        Some(self.place(base, how)?.project(step, ty))
    }

    fn use_place(&mut self, expr: ExprId, how: UseKind) {
        if let Some(usage) = self.place(expr, how) {
            self.record(usage);
        }
    }

    /// The strongest use that `pat` makes of its place, or `None` if it does not read it at all.
    fn pat_use(&mut self, pat: PatId) -> Option<UseKind> {
        let mut uses = Vec::new();
        any_pat(&self.fcx.pats, pat, &mut |pat| {
            uses.extend(match &pat.kind {
                PatKind::Binding { by_ref, .. } => Some((by_ref.map(borrowing), pat.ty)),
                PatKind::Fields { variant: None, .. } | PatKind::Deref(_) | PatKind::Or(_) => None,
                _ => Some((Some(UseKind::Borrow), pat.ty)),
            });
            false
        });
        uses.into_iter()
            .map(|(how, ty)| how.unwrap_or_else(|| self.consume_kind(ty)))
            .max()
    }

    /// Records the uses that matching `pats` makes of `value`.
    fn matched(&mut self, value: ExprId, pats: &[PatId]) {
        let how = pats.iter().filter_map(|&pat| self.pat_use(pat)).max();
        if let Some(usage) = self.place(value, how.unwrap_or(UseKind::Borrow)) {
            pats.iter().for_each(|&pat| self.matched_place(&usage, pat));
        }
    }

    /// A pattern uses only the parts of a tuple, struct or reference that it names.
    fn matched_place(&mut self, usage: &PlaceUse, pat: PatId) {
        let kind = &self.fcx.pats[pat].kind;
        let Some(parts) = kind.projections() else {
            let is_struct = |&case: &PatId| {
                matches!(
                    self.fcx.pats[case].kind,
                    PatKind::Fields { variant: None, .. }
                )
            };
            let mut usage = usage.clone();
            usage.is_imprecise = matches!(kind, PatKind::Or(cases) if cases.iter().any(is_struct));
            usage.how = self.pat_use(pat).unwrap_or(UseKind::Borrow);
            return self.record(usage);
        };
        for (step, inner) in parts {
            let part = usage.clone().project(step, self.fcx.pats[inner].ty);
            self.matched_place(&part, inner);
        }
    }

    /// The type that `step` leads to from `ty`.
    fn projected_type(&mut self, ty: Ty, step: PlaceElem) -> Ty {
        let (program, solver) = (self.fcx.program, &mut self.fcx.solver);
        match (step, ty.head()) {
            (PlaceElem::Field(index), Head::Adt(adt)) => {
                let normal =
                    solver.normalize(program.struct_field_types(adt)[index].subst(ty.args()));
                solver.fulfill();
                solver.table.resolve(normal)
            }
            (PlaceElem::Field(index), _) => ty.args().get(index).copied().unwrap_or(ty),
            (PlaceElem::Deref, _) => ty.pointee().unwrap_or(ty),
        }
    }

    /// Records the uses of `..base`, which takes only the fields that are not `written`.
    fn remaining_fields(&mut self, base: ExprId, written: &[usize]) {
        let ty = self.fcx.ty(base);
        let (Some(usage), Head::Adt(adt)) = (self.place(base, UseKind::Borrow), ty.head()) else {
            return;
        };
        let count = self.fcx.program.variant(adt, 0).1.fields.len();
        for index in (0..count).filter(|index| !written.contains(index)) {
            let step = PlaceElem::Field(index);
            let mut field = usage.clone().project(step, self.projected_type(ty, step));
            field.how = self.consume_kind(field.ty());
            self.record(field);
        }
    }

    /// Creating an inner closure uses the places that it captures.
    fn inner_closure(&mut self, index: usize) {
        for capture in self.fcx.closures[index].captures.clone() {
            let how = match capture.mode {
                UseKind::ByValue => self.consume_kind(capture.ty),
                mode => mode,
            };
            let mut usage = PlaceUse::whole(capture.local, self.fcx.locals[capture.local], how);
            usage.is_imprecise = capture.is_imprecise;
            for step in capture.path {
                let next = self.projected_type(usage.ty(), step);
                usage = usage.project(step, next);
            }
            self.record(usage);
        }
    }

    /// Records the uses in an expression whose value is moved or copied.
    fn consume(&mut self, expr: ExprId) {
        use ExprKind::*;
        let ty = self.fcx.ty(expr);
        if self.fcx.exprs[expr].kind.is_place() {
            let how = self.consume_kind(ty);
            return self.use_place(expr, how);
        }
        let operands = match &self.fcx.exprs[expr].kind {
            Error(_, operands) | Call(_, operands) | Message(_, _, operands) => operands.clone(),
            Repeat(e)
            | Unsize(e)
            | Reify(e)
            | NeverToAny(e)
            | Cast(e)
            | Unary(_, e)
            | Loop(_, e)
            | Break(_, e)
            | Return(e) => vec![*e],
            Binary(_, a, b) | Logical(_, a, b) => vec![*a, *b],
            If(condition, then, otherwise, _) => {
                [*condition, *then].into_iter().chain(*otherwise).collect()
            }
            Aggregate { fields, base, .. } => {
                let (base, (written, values)): (_, (Vec<_>, Vec<_>)) =
                    (*base, fields.iter().copied().unzip());
                values.into_iter().for_each(|value| self.consume(value));
                return base
                    .into_iter()
                    .for_each(|base| self.remaining_fields(base, &written));
            }
            &Borrow(mutability, place) => return self.use_place(place, borrowing(mutability)),
            &Closure(index) => return self.inner_closure(index as usize),
            &Let(pat, value) => return self.matched(value, &[pat]),
            &Assign(place, value) | &AssignOp(_, place, value) => {
                self.use_place(place, UseKind::MutBorrow);
                vec![value]
            }
            CallValue(callee, args) => {
                let (callee, args) = (*callee, args.clone());
                let how = match self.fcx.ty(callee).head() {
                    Head::Closure(_, index) => self.fcx.closures[index as usize].kind,
                    _ => UseKind::Borrow,
                };
                self.use_place(callee, how);
                args
            }
            Match(value, arms) => {
                let pats: Vec<_> = arms.iter().map(|arm| arm.pat).collect();
                let rest = arms
                    .iter()
                    .flat_map(|arm| arm.guard.into_iter().chain([arm.body]))
                    .collect();
                self.matched(*value, &pats);
                rest
            }
            Block {
                statements, tail, ..
            } => {
                let tail = *tail;
                for statement in statements.clone() {
                    match statement {
                        Statement::Expr(expr) => self.consume(expr),
                        Statement::Let {
                            pat,
                            value,
                            otherwise,
                        } => {
                            value.iter().for_each(|&value| self.matched(value, &[pat]));
                            otherwise.iter().for_each(|&block| self.consume(block));
                        }
                    }
                }
                tail.into_iter().collect()
            }
            _ => Vec::new(),
        };
        operands
            .into_iter()
            .for_each(|operand| self.consume(operand));
    }
}
