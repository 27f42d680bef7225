//! Writeback, which replaces every inference variable in a checked body by its final value.
//!
//! This mirrors `rustc_hir_typeck::writeback`. Capture analysis runs after it here, and before it
//! in rustc.

use super::*;
use crate::front::types::map_args;

impl FnCtxt<'_> {
    /// Finishes the body. A variable that is still unbound after fallback becomes an error type.
    pub(super) fn writeback(
        mut self,
        params: Vec<PatId>,
        root: ExprId,
        mut hidden_types: Vec<(DefId, Ty)>,
    ) -> Thir {
        self.apply_fallback();
        let (table, error) = (&self.solver.table, Ty::from(self.cannot_infer()));
        let done = |ty: Ty| {
            let unbound = &mut |part: Ty| if part.args().is_empty() { error } else { part };
            table.resolve(ty).rewrite(Ty::has_var, unbound)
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
        for closure in &mut self.closures {
            closure.signature = closure.signature.map(done);
        }
        hidden_types
            .iter_mut()
            .for_each(|entry| entry.1 = done(entry.1));
        for (local, _) in self.syntax.tree.locals.iter() {
            let ty = self.locals.get(local).map_or(error, |&ty| done(ty));
            self.locals.insert(local, ty);
        }
        for index in std::mem::take(&mut self.finished_closures) {
            self.analyze_closure(index);
        }
        Thir {
            exprs: self.exprs,
            pats: self.pats,
            locals: self.locals,
            local_names: (self.syntax.tree.locals.iter())
                .filter_map(|(id, local)| Some((id, local.name?)))
                .collect(),
            has_unsafe_block: self.syntax.tree.has_unsafe_block,
            params,
            root,
            closures: self.closures,
            hidden_types,
            errors: self.errors,
        }
    }
}
