//! Expectations: type hints that flow from a context down into an expression.
//!
//! This mirrors `rustc_hir_typeck::expectation`. A hint lets a literal or a closure get its type
//! early, and lets each branch or element be coerced by itself. It is never binding, as the context
//! checks the result anyway.

use super::*;

/// What the context expects of an expression's type.
#[derive(Clone, Copy)]
pub(super) enum Expectation {
    None,
    HasType(Ty),
    /// It will be cast to this type.
    CastableTo(Ty),
    /// It will be borrowed, and the reference will be unsized to point to this type.
    Unsized(Ty),
}

impl FnCtxt<'_> {
    /// The expected type, unless there is none or it is still a bare variable.
    pub(super) fn hint(&mut self, expect: Expectation) -> Option<Ty> {
        let Expectation::HasType(ty) = expect else {
            return None;
        };
        Some(self.resolve_head(ty)).filter(|ty| !ty.is_ty_var())
    }

    /// The types that a function's `inputs` would have if its `result` were the expected type.
    pub(super) fn input_hints(
        &mut self,
        inputs: &[Ty],
        result: Ty,
        expect: Expectation,
    ) -> Vec<Ty> {
        let hint = self
            .hint(expect)
            .filter(|hint| result.has_var() && hint.error().is_none());
        self.solver.probe(|solver| {
            if let Some(hint) = hint {
                solver.table.unify(result, hint);
            }
            Vec::from_iter(inputs.iter().map(|&input| solver.table.resolve(input)))
        })
    }

    /// The expectation for each branch. A bare variable is dropped, because it would force every
    /// branch to have the first one's type.
    pub(super) fn branch_expectation(&mut self, expect: Expectation) -> Expectation {
        match expect {
            Expectation::Unsized(_) => expect,
            _ => self
                .hint(expect)
                .map_or(Expectation::None, Expectation::HasType),
        }
    }
}
