//! What each closure captures, and how: the places that it uses or, before 2021, whole variables.

use super::*;
use crate::front::types::{Mutability, Predicate, TraitRef, intern_args};

/// A use of a place. `types` has the type before each step, and then the place's own.
#[derive(Clone)]
struct Usage {
    local: LocalId,
    path: Vec<Step>,
    types: Vec<Ty>,
    how: Use,
    is_coarse: bool,
}

impl Usage {
    fn then(mut self, step: Step, ty: Ty) -> Usage {
        self.path.push(step);
        self.types.push(ty);
        self
    }

    fn truncate(&mut self, length: usize) {
        self.path.truncate(length);
        self.types.truncate(length + 1);
    }

    /// Stops before the first step, from a place of some type, that `stops` rejects.
    fn stop_at(&mut self, stops: impl Fn(Step, Ty) -> bool) {
        if let Some(at) = self
            .path
            .iter()
            .zip(&self.types)
            .position(|(&step, &ty)| stops(step, ty))
        {
            self.truncate(at);
        }
    }
}

struct Walker<'c, 'a> {
    checker: &'c mut Checker<'a>,
    locals: &'c [Ty],
    first_local: u32,
    usages: Vec<Usage>,
}

fn borrowing(mutability: Mutability) -> Use {
    if mutability == Mutability::Mut {
        Use::Change
    } else {
        Use::Read
    }
}

impl Checker<'_> {
    fn is_copy(&mut self, ty: Ty) -> bool {
        let bound = TraitRef {
            def: self.program.core("marker::Copy"),
            args: intern_args(&[ty]),
        };
        ty.is_primitive() || self.solver.allows(Predicate::Trait(bound))
    }

    pub(super) fn find_captures(&mut self, index: usize, locals: &[Ty]) {
        let Closure {
            body,
            is_move,
            first_local,
            ..
        } = self.closures[index];
        let mut walker = Walker {
            checker: self,
            locals,
            first_local,
            usages: Vec::new(),
        };
        walker.consume(body);
        let mut usages = walker.usages;
        // Each use of a part merges into one of these, and so decides its mode and its order.
        let whole = self.closures[index].whole_variables.iter();
        usages.extend(whole.map(|&local| Usage {
            local,
            path: Vec::new(),
            types: vec![locals[local.into_raw().into_u32() as usize]],
            how: Use::Read,
            is_coarse: false,
        }));
        self.closures[index].strongest = usages
            .iter()
            .map(|usage| usage.how)
            .max()
            .unwrap_or(Use::Read);
        let mut captures: Vec<Capture> = Vec::new();
        for usage in usages {
            let mut new = self.capture_for(usage, is_move);
            // A place and a part of it are one capture, where the first of them stood.
            let mut first = None;
            while let Some(at) = captures.iter().position(|old| {
                old.local == new.local
                    && (old.path.starts_with(&new.path) || new.path.starts_with(&old.path))
            }) {
                let old = captures.remove(at);
                let (mode, is_coarse) = (old.mode.max(new.mode), old.is_coarse && new.is_coarse);
                new = if old.path.len() == new.path.len() {
                    Capture { is_coarse, ..old }
                } else if old.path.len() < new.path.len() {
                    old
                } else {
                    new
                };
                new.mode = mode;
                first = first.or(Some(at));
            }
            let after_siblings = captures
                .iter()
                .rposition(|old| old.local == new.local)
                .map(|at| at + 1);
            captures.insert(first.or(after_siblings).unwrap_or(captures.len()), new);
        }
        // The parts of one variable are stored, and so dropped, in the order of their fields.
        for parts in captures.chunk_by_mut(|a, b| a.local == b.local) {
            parts.sort_by(|a, b| a.path.cmp(&b.path));
        }
        self.solver.closures[index].is_copy = captures
            .iter()
            .all(|capture| self.is_copy(capture.stored_type()));
        self.closures[index].captures = captures;
    }

    fn capture_for(&mut self, mut usage: Usage, is_move: bool) -> Capture {
        let program = self.program;
        let adt = |ty: Ty| {
            if let Head::Adt(def) = ty.head() {
                Some(def)
            } else {
                None
            }
        };
        let is_whole = |def| program.is_union(def) || program.repr(def).pack.is_some();
        usage.stop_at(|_, ty| matches!(ty.head(), Head::Ptr(_)) || adt(ty).is_some_and(is_whole));
        let mode = if is_move { Use::Move } else { usage.how };
        if mode == Use::Move {
            usage.stop_at(|step, _| step == Step::Deref);
            if !self.is_copy(usage.types[usage.path.len()]) {
                usage.stop_at(|_, ty| adt(ty).is_some_and(|def| program.has_destructor(def)));
            }
        } else if let Some(last) = usage.path.iter().rposition(|&step| step == Step::Deref)
            && usage.types[last].head() == Head::Ref(Mutability::Shared)
        {
            usage.truncate(last + 1);
        }
        Capture {
            local: usage.local,
            ty: usage.types[usage.path.len()],
            path: usage.path,
            mode,
            is_coarse: usage.is_coarse,
        }
    }
}

impl Walker<'_, '_> {
    fn taking(&mut self, ty: Ty) -> Use {
        if self.checker.is_copy(ty) {
            Use::Read
        } else {
            Use::Move
        }
    }

    fn record(&mut self, usage: Usage) {
        if usage.local.into_raw().into_u32() < self.first_local {
            self.usages.push(usage);
        }
    }

    /// The place that `expr` is, if it is a path from a variable. Otherwise walks what it uses.
    fn place(&mut self, expr: ExprId, how: Use) -> Option<Usage> {
        let Expr { kind, ty, .. } = &self.checker.exprs[expr];
        let (ty, by_reference) = (*ty, how.min(Use::Change));
        let (base, step) = match *kind {
            ExprKind::Local(local) => {
                return Some(Usage {
                    local,
                    path: Vec::new(),
                    types: vec![ty],
                    how,
                    is_coarse: false,
                });
            }
            ExprKind::Field(base, index) => (base, Step::Field(index)),
            ExprKind::Deref(base) => (base, Step::Deref),
            ExprKind::Static(_) => return None,
            ExprKind::UserDeref(base) => {
                self.use_place(base, by_reference);
                return None;
            }
            ExprKind::Index(base, index) | ExprKind::UserIndex(base, index, _) => {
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
            step == Step::Deref && self.checker.ty(base).head() != Head::Ref(Mutability::Mut);
        Some(
            self.place(base, if only_reads { Use::Read } else { how })?
                .then(step, ty),
        )
    }

    fn use_place(&mut self, expr: ExprId, how: Use) {
        if let Some(usage) = self.place(expr, how) {
            self.record(usage);
        }
    }

    /// The strongest use that `pat` or any part of it makes, if it looks at all.
    fn pat_use(&mut self, pat: PatId) -> Option<Use> {
        let mut leaves = Vec::new();
        any_pat(&self.checker.pats, pat, &mut |pat| {
            leaves.extend(match &pat.kind {
                PatKind::Binding { by_ref, .. } => Some((by_ref.map(borrowing), pat.ty)),
                PatKind::Fields { variant: None, .. } | PatKind::Deref(_) | PatKind::Or(_) => None,
                _ => Some((Some(Use::Read), pat.ty)),
            });
            false
        });
        leaves
            .into_iter()
            .map(|(how, ty)| how.unwrap_or_else(|| self.taking(ty)))
            .max()
    }

    /// The uses that matching `pats` makes of `value`.
    fn matched(&mut self, value: ExprId, pats: &[PatId]) {
        let how = pats.iter().filter_map(|&pat| self.pat_use(pat)).max();
        if let Some(usage) = self.place(value, how.unwrap_or(Use::Read)) {
            pats.iter().for_each(|&pat| self.matched_place(&usage, pat));
        }
    }

    /// A pattern uses only the parts of a tuple, struct or reference that it names.
    fn matched_place(&mut self, usage: &Usage, pat: PatId) {
        let steps = match &self.checker.pats[pat].kind {
            PatKind::Deref(inner) => vec![(Step::Deref, *inner)],
            PatKind::Fields {
                variant: None,
                fields,
            } => fields
                .iter()
                .map(|&(index, inner)| (Step::Field(index), inner))
                .collect(),
            kind => {
                let is_record = |&case: &PatId| {
                    matches!(
                        self.checker.pats[case].kind,
                        PatKind::Fields { variant: None, .. }
                    )
                };
                let is_coarse = matches!(kind, PatKind::Or(cases) if cases.iter().any(is_record));
                let how = self.pat_use(pat).unwrap_or(Use::Read);
                return self.record(Usage {
                    how,
                    is_coarse,
                    ..usage.clone()
                });
            }
        };
        for (step, inner) in steps {
            self.matched_place(
                &usage.clone().then(step, self.checker.pats[inner].ty),
                inner,
            );
        }
    }

    /// The type that `step` leads to from `ty`.
    fn after(&mut self, ty: Ty, step: Step) -> Ty {
        let (program, solver) = (self.checker.program, &mut self.checker.solver);
        match (step, ty.head()) {
            (Step::Field(index), Head::Adt(adt)) => {
                let normal = solver.normalize(
                    program.field_types(program.variant(adt, 0).0)[index].subst(ty.args()),
                );
                solver.solve();
                solver.table.resolve(normal)
            }
            (Step::Field(index), _) => ty.args().get(index).copied().unwrap_or(ty),
            (Step::Deref, _) => ty.pointee().unwrap_or(ty),
        }
    }

    /// `..base` takes only the fields that are not `written`.
    fn remaining_fields(&mut self, base: ExprId, written: &[usize]) {
        let ty = self.checker.ty(base);
        let (Some(usage), Head::Adt(adt)) = (self.place(base, Use::Read), ty.head()) else {
            return;
        };
        let count = self.checker.program.variant(adt, 0).1.fields.len();
        for step in (0..count)
            .filter(|index| !written.contains(index))
            .map(Step::Field)
        {
            let field = self.after(ty, step);
            let how = self.taking(field);
            self.record(Usage {
                how,
                ..usage.clone().then(step, field)
            });
        }
    }

    fn inner_closure(&mut self, index: usize) {
        for Capture {
            local,
            path,
            ty,
            mode,
            is_coarse,
        } in self.checker.closures[index].captures.clone()
        {
            let how = if mode == Use::Move {
                self.taking(ty)
            } else {
                mode
            };
            let types = vec![self.locals[local.into_raw().into_u32() as usize]];
            let usage = path.into_iter().fold(
                Usage {
                    local,
                    path: Vec::new(),
                    types,
                    how,
                    is_coarse,
                },
                |usage, step| {
                    let next = self.after(usage.types[usage.path.len()], step);
                    usage.then(step, next)
                },
            );
            self.record(usage);
        }
    }

    /// Walks an expression whose value is taken.
    fn consume(&mut self, expr: ExprId) {
        use ExprKind::*;
        let ty = self.checker.ty(expr);
        if self.checker.exprs[expr].kind.is_place() {
            let how = self.taking(ty);
            return self.use_place(expr, how);
        }
        let operands = match &self.checker.exprs[expr].kind {
            Error(_, operands) | Call(_, operands) | Message(_, _, operands) => operands.clone(),
            Repeat(e)
            | Unsize(e)
            | Reify(e)
            | Diverge(e)
            | Cast(e)
            | Unary(_, e)
            | Loop(_, e)
            | Break(_, e)
            | Return(e) => vec![*e],
            Binary(_, a, b) | Logical(_, a, b) => vec![*a, *b],
            If(condition, then, otherwise, _) => {
                [*condition, *then].into_iter().chain(*otherwise).collect()
            }
            Construct { fields, base, .. } => {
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
            &Assign(place, value) | &Update(_, place, value) => {
                self.use_place(place, Use::Change);
                vec![value]
            }
            CallValue(callee, args) => {
                let (callee, args) = (*callee, args.clone());
                let how = match self.checker.ty(callee).head() {
                    Head::Closure(_, index) => self.checker.closures[index as usize].strongest,
                    _ => Use::Read,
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
                            value
                                .into_iter()
                                .for_each(|value| self.matched(value, &[pat]));
                            otherwise
                                .into_iter()
                                .for_each(|otherwise| self.consume(otherwise));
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
