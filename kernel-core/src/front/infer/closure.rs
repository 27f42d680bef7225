//! Checks closure expressions, and deduces their signatures. This mirrors
//! `rustc_hir_typeck::closure`.
//!
//! In `iter.map(|x| ..)`, the expected type is a variable `?F` with the stalled obligation
//! `?F: FnMut(Item) -> ?B`, from which `x` gets its type before the body is checked. Captures are
//! found later, by `upvar`.

use super::*;
use crate::front::traits::ClosureInfo;
use crate::front::types::{Args, Predicate, collect_args};

impl FnCtxt<'_> {
    /// The parameters and result that the bounds on the expected type ask for.
    fn expected_signature(&mut self, expect: Expectation) -> (Option<Args>, Option<Ty>) {
        let (Expectation::HasType(expected)
        | Expectation::CastableTo(expected)
        | Expectation::Unsized(expected)) = expect
        else {
            return (None, None);
        };
        let (program, expected) = (self.program, self.resolve_head(expected));
        let bounds = match expected.head() {
            Head::Var(var, _) => program.elaborate(self.solver.stalled_on(var)),
            Head::Dyn => program.existential_bounds(expected, expected).to_vec(),
            Head::FnPtr if let Some(signature) = self.solver.fn_signature(expected) => {
                return (Some(signature.params), Some(signature.result));
            }
            _ => Vec::new(),
        };
        let (mut params, mut result) = (None, None);
        for predicate in bounds {
            let &[subject, tuple] = predicate.inputs() else {
                continue;
            };
            if self.shallow_resolve(subject) != expected {
                continue;
            }
            match predicate {
                Predicate::Trait(bound) if program.is_fn_trait(bound.def) => {
                    let tuple = self.solver.normalize(tuple);
                    params = params.or((tuple.head() == Head::Tuple).then(|| tuple.args()));
                }
                Predicate::Projection(def, _, ty) if def == program.core("ops::FnOnce::Output") => {
                    result = result.or(Some(self.solver.normalize(ty)));
                }
                _ => {}
            }
        }
        (params, result)
    }

    /// The type of a parameter or of the result: as written, or else as expected, or else a
    /// variable.
    fn closure_part(&mut self, written: &hir::Annotation, expected: Option<Ty>) -> Ty {
        let written = written.as_ref().map(|ty| self.written_type(ty));
        if let (Some(written), Some(expected)) = (written, expected) {
            self.unify(written, expected);
        }
        written.or(expected).unwrap_or_else(|| self.fresh())
    }

    pub(super) fn closure(
        &mut self,
        syntax: &hir::Closure,
        expect: Expectation,
        pos: Pos,
    ) -> (ExprKind, Ty) {
        let (params, result) = self.expected_signature(expect);
        let expected = |at: usize| params.and_then(|params| params.get(at)).copied();
        let params = syntax.params.iter().enumerate();
        let params = collect_args(params.map(|(at, (_, ty))| self.closure_part(ty, expected(at))));
        let result = self.closure_part(&syntax.result, result);
        let signature = Signature { params, result };
        let index = self.closures.len();
        let params = syntax.params.iter().zip(params);
        let params = Vec::from_iter(params.map(|((pat, _), &ty)| self.check_pat(*pat, ty, None)));
        let (is_move, first_local, body) = (syntax.is_move, syntax.first_local, self.unit(pos));
        self.solver.closures.push(ClosureInfo {
            signature,
            is_copy: true,
        });
        self.closures.push(Closure {
            signature,
            params,
            body,
            is_move,
            first_local,
            whole_variables: syntax.whole_variables.clone(),
            captures: Vec::new(),
            kind: UseKind::Borrow,
        });

        let return_type = std::mem::replace(&mut self.return_type, result);
        let breakables = std::mem::take(&mut self.breakables);
        let (body, _) = self.conditionally(|this| this.check_coercible(syntax.body, result));
        self.closures[index].body = body;
        (self.return_type, self.breakables) = (return_type, breakables);
        self.finished_closures.push(index);
        let identity = self.program.generics(self.owner).identity();
        let ty = Ty::new(Head::Closure(self.owner, index as u32), identity);
        (ExprKind::Closure(index as u32), ty)
    }
}
