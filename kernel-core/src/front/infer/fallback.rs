//! Fallback: defaults for the inference variables that nothing has decided.
//!
//! This mirrors `rustc_hir_typeck::fallback`. An integer variable becomes `i32`, a float variable
//! `f64`, and a variable that only `!` was coerced to becomes `!` or, before Rust 2024, `()`.
//!
//! Unlike in rustc, a tainted variable becomes an error instead. In `let n = 200; f(n);`, where
//! `f` is unavailable, the call may make `n` a `u8`, so the default could silently differ from
//! rustc's answer.

use super::*;
use crate::front::types::VarKind;
use crate::ir::{Sign, Type};

impl FnCtxt<'_> {
    /// Binds each unbound variable in `ty` to the value that `choose` returns for its kind.
    fn bind_vars(&mut self, ty: Ty, choose: impl Fn(VarKind) -> Option<Ty>) {
        let table = &mut self.solver.table;
        table.resolve(ty).for_each_var(|var, index, kind| {
            if let Some(value) = choose(kind).filter(|_| table.shallow_resolve(var) == var) {
                table.bind(index, value);
            }
        });
    }

    /// Binds each tainted variable to an error. `done` counts the tainted types that have been
    /// handled.
    fn bind_tainted_vars(&mut self, done: &mut usize) {
        self.solver.fulfill();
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
            let mut types = vec![self.resolve(ty)];
            types[0].rewrite(Ty::has_closure, &mut |part| {
                if let Head::Closure(..) = part.head()
                    && let Some(signature) = self.solver.fn_signature(part)
                {
                    types.extend(signature.params.iter().chain([&signature.result]));
                }
                part
            });
            for ty in types {
                self.bind_vars(ty, |kind| match kind {
                    VarKind::Any => Some(error.into()),
                    _ => Some(number().into()),
                });
            }
            self.solver.fulfill();
        }
    }

    /// The types of the body and of the stalled obligations that contain variables.
    fn open_types(&self) -> Vec<Ty> {
        let mut types = Vec::from_iter(self.exprs.values().map(|expr| expr.ty));
        types.extend(self.pats.values().map(|pat| pat.ty));
        self.solver
            .all_stalled()
            .for_each(|predicate| types.extend(predicate.inputs()));
        types.retain(|ty| ty.has_var());
        types
    }

    pub(super) fn apply_fallback(&mut self) {
        let mut tainted = 0;
        self.bind_tainted_vars(&mut tainted);
        for ty in self.open_types() {
            self.bind_vars(ty, |kind| match kind {
                VarKind::Any => None,
                VarKind::Int => Some(Ty::int(Sign::Signed, Type::I32)),
                VarKind::Float => Some(Head::Float(Type::F64).into()),
            });
        }
        let diverged = match self.program.edition(self.owner) >= crate::Edition::E2024 {
            true => Head::Never.into(),
            false => Ty::unit(),
        };
        self.solver.fulfill();
        self.check_deferred_casts();
        self.solver.fulfill();
        for ty in std::mem::take(&mut self.diverging) {
            if self.resolve_head(ty).is_ty_var() {
                self.unify(ty, diverged);
            }
        }
        self.bind_tainted_vars(&mut tainted);
    }
}
