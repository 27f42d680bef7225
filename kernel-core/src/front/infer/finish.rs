//! The end of inference: defaults for what nothing decided, and types without variables.

use super::*;
use crate::front::types::{VarKind, map_args};
use crate::ir::{Sign, Type};

impl Checker<'_> {
    /// Gives each variable in `ty` the value that `choose` has for its kind.
    fn settle(&mut self, ty: Ty, choose: impl Fn(VarKind) -> Option<Ty>) {
        let table = &mut self.solver.table;
        table.resolve(ty).for_each_var(|var, index, kind| {
            if let Some(value) = choose(kind).filter(|_| table.shallow(var) == var) {
                table.bind(index, value);
            }
        });
    }

    /// A variable that met code which cannot be typed has no default: that code may have decided it.
    fn settle_tainted(&mut self, done: &mut usize) {
        self.solver.solve();
        while let Some(&(ty, error)) = self.solver.table.tainted.get(*done) {
            *done += 1;
            let number = || {
                let message = format!(
                    "this number's type may depend on code that the kernel compiler cannot type: {}",
                    error.0.message
                );
                DeferredError::device(message, "give it a type, as in `200u8` or `let n: u8`")
                    .consequence()
            };
            let mut types = vec![self.solver.table.resolve(ty)];
            types[0].rewrite(Ty::has_closure, &mut |part| {
                let signature = self
                    .solver
                    .callable(part)
                    .filter(|_| matches!(part.head(), Head::Closure(..)));
                types.extend(
                    signature
                        .iter()
                        .flat_map(|signature| signature.params.iter().chain([&signature.result])),
                );
                part
            });
            for ty in types {
                self.settle(ty, |kind| {
                    Some(
                        if kind == VarKind::Any {
                            error
                        } else {
                            number()
                        }
                        .into(),
                    )
                });
            }
            self.solver.solve();
        }
    }

    /// Every type that may hold a variable.
    fn open_types(&self) -> Vec<Ty> {
        let written = self
            .exprs
            .values()
            .map(|expr| expr.ty)
            .chain(self.pats.values().map(|pat| pat.ty));
        let stalled: Vec<_> = self.solver.all_stalled().collect();
        written
            .chain(
                stalled
                    .iter()
                    .flat_map(|predicate| predicate.inputs())
                    .copied(),
            )
            .filter(|ty| ty.has_var())
            .collect()
    }

    fn apply_defaults(&mut self) {
        let mut tainted = 0;
        self.settle_tainted(&mut tainted);
        for ty in self.open_types() {
            self.settle(ty, |kind| match kind {
                VarKind::Any => None,
                VarKind::Int => Some(Ty::int(Sign::Signed, Type::I32)),
                VarKind::Float => Some(Head::Float(Type::F64).into()),
            });
        }
        let diverged = if self.program.edition(self.owner) >= crate::Edition::E2024 {
            Head::Never.into()
        } else {
            Ty::unit()
        };
        self.solver.solve();
        for (operand, target, is_deferred) in std::mem::take(&mut self.casts) {
            if is_deferred {
                self.coerce_for_cast(operand, target);
                self.solver.solve();
            }
            let [source, target] =
                [self.ty(operand), target].map(|ty| self.solver.table.resolve(ty));
            if source.has_var() || target.has_var() {
                let [source, target] = match (source.pointee(), target.pointee()) {
                    (Some(source), Some(target)) if self.try_unsize(source, target) => continue,
                    (Some(source), Some(target)) => [source, target],
                    _ => [source, target],
                };
                self.solver.table.unify(source, target);
                self.solver.solve();
            }
        }
        self.solver.solve();
        for ty in std::mem::take(&mut self.diverging) {
            if self.known(ty).is_open() {
                self.solver.table.unify(ty, diverged);
            }
        }
        self.settle_tainted(&mut tainted);
    }

    pub(super) fn finish(
        mut self,
        params: Vec<PatId>,
        root: ExprId,
        mut hidden: Vec<(DefId, Ty)>,
    ) -> TypedBody {
        self.apply_defaults();
        let (table, unknown) = (&self.solver.table, Ty::from(self.undecided()));
        let done = |ty: Ty| {
            table.resolve(ty).rewrite(Ty::has_var, &mut |part| {
                if part.args().is_empty() {
                    unknown
                } else {
                    part
                }
            })
        };
        for expr in self.exprs.values_mut() {
            expr.ty = done(expr.ty);
            match &mut expr.kind {
                ExprKind::Const(_, args) => *args = map_args(args, done),
                ExprKind::Call(function, _) => *function = done(*function),
                ExprKind::OffsetOf(steps) => {
                    steps.iter_mut().for_each(|step| step.0 = done(step.0))
                }
                _ => {}
            }
        }
        self.pats.values_mut().for_each(|pat| pat.ty = done(pat.ty));
        self.closures
            .iter_mut()
            .for_each(|closure| closure.signature = closure.signature.map(done));
        hidden.iter_mut().for_each(|entry| entry.1 = done(entry.1));
        let locals: Vec<_> = self
            .locals
            .iter()
            .map(|ty| ty.map_or(unknown, done))
            .collect();
        for index in std::mem::take(&mut self.finished_closures) {
            self.find_captures(index, &locals);
        }
        let Checker {
            exprs,
            pats,
            closures,
            errors,
            ..
        } = self;
        TypedBody {
            exprs,
            pats,
            locals,
            params,
            root,
            closures,
            hidden,
            errors,
        }
    }
}
