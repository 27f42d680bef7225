//! Closures' signatures.

use super::*;
use crate::front::traits::ClosureFacts;
use crate::front::types::{Args, Predicate, Signature, intern_args};

impl Checker<'_> {
    /// The parameters and result that the bounds on the expected type ask for.
    fn expected_signature(&mut self, expect: Expect) -> (Option<Args>, Option<Ty>) {
        let (Expect::Type(expected) | Expect::Cast(expected) | Expect::Unsized(expected)) = expect
        else {
            return (None, None);
        };
        let (program, expected) = (self.program, self.known(expected));
        let bounds = match expected.head() {
            Head::Var(var, _) => program.elaborate(self.solver.stalled_on(var)),
            Head::Dyn => program.existential_bounds(expected, expected).to_vec(),
            Head::FnPtr if let Some(signature) = self.solver.callable(expected) => {
                return (Some(signature.params), Some(signature.result));
            }
            _ => Vec::new(),
        };
        let (mut params, mut result) = (None, None);
        for predicate in bounds {
            let &[subject, tuple] = predicate.inputs() else {
                continue;
            };
            if self.solver.table.shallow(subject) != expected {
                continue;
            }
            match predicate {
                Predicate::Trait(bound) if program.is_call_trait(bound.def) => {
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

    /// The written type if there is one, which must be the expected one if there is that too.
    fn closure_part(&mut self, written: &hir::Annotation, expected: Option<Ty>) -> Ty {
        let written = written.as_ref().map(|ty| self.written_type(ty));
        if let (Some(written), Some(expected)) = (written, expected) {
            self.solver.table.unify(written, expected);
        }
        written.or(expected).unwrap_or_else(|| self.fresh())
    }

    pub(super) fn closure(
        &mut self,
        syntax: &hir::Closure,
        expect: Expect,
        pos: Pos,
    ) -> (ExprKind, Ty) {
        let (params, result) = self.expected_signature(expect);
        let expected = |at: usize| params.and_then(|params| params.get(at)).copied();
        let params = syntax
            .params
            .iter()
            .enumerate()
            .map(|(at, (_, ty))| self.closure_part(ty, expected(at)));
        let params = intern_args(&params.collect::<Vec<_>>());
        let signature = Signature {
            params,
            result: self.closure_part(&syntax.result, result),
        };
        let index = self.closures.len();
        let params = syntax
            .params
            .iter()
            .zip(params)
            .map(|((pat, _), &ty)| self.pat(*pat, ty, None))
            .collect();
        let (is_move, first_local, body) = (syntax.is_move, syntax.first_local, self.unit(pos));
        self.solver.closures.push(ClosureFacts {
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
            strongest: Use::Read,
        });

        let outer = (
            std::mem::replace(&mut self.result, signature.result),
            std::mem::take(&mut self.targets),
        );
        self.closures[index].body = self
            .maybe(|this| this.coerced(syntax.body, signature.result))
            .0;
        (self.result, self.targets) = outer;
        self.finished_closures.push(index);
        let identity = self.program.generics(self.owner).identity();
        (
            ExprKind::Closure(index as u32),
            Ty::new(Head::Closure(self.owner, index as u32), identity),
        )
    }
}
