//! Calls, and their arguments.
//!
//! This mirrors `rustc_hir_typeck::callee`, and `check_argument_types` in `fn_ctxt::checks`.

use super::*;
use crate::front::types::{Mutability, Predicate, collect_args, intern_args};

/// How the callee is called, after autoderef.
enum Callable {
    Direct(Signature),
    /// Through this method of an `Fn` trait, with the callee borrowed like this or passed by value.
    Trait(Ty, Option<Mutability>, Signature),
}

impl FnCtxt<'_> {
    /// Checks an argument, and coerces it first to `hint` and then to its `formal` type.
    pub(super) fn argument(&mut self, arg: hir::ExprId, formal: Ty, hint: Ty) -> ExprId {
        let arg = self.check_expr(arg, Expectation::HasType(hint));
        // Coercion changes only pointers, and a wrong hint must not bind any variable.
        let (own, hint) = (self.resolve_head(self.ty(arg)), self.resolve_head(hint));
        let takes_hint = match own.pointee().and(hint.pointee()) {
            Some(pointee) => !self.is_unsized(pointee) || self.resolve_head(formal).is_ty_var(),
            None => {
                hint.head() == Head::FnPtr
                    || self.wraps_pointer(hint)
                        && self.resolve_head(formal).is_ty_var()
                        && !self.is_unsized(hint)
            }
        };
        if takes_hint {
            self.try_coerce(arg, hint);
        }
        self.coerce(arg, formal);
        arg
    }

    pub(super) fn arguments(
        &mut self,
        args: &[hir::ExprId],
        formals: &[Ty],
        result: Ty,
        expect: Expectation,
        pos: Pos,
    ) -> Vec<ExprId> {
        if args.len() != formals.len() {
            let (expected, found) = (formals.len(), args.len());
            let count =
                DeferredError::invalid(format!("expected {expected} arguments, found {found}"));
            self.errors.push((result.error().unwrap_or(count), pos));
            return self.infer_exprs(args);
        }
        let hints = self.input_hints(formals, result, expect);
        let mut checked = vec![None; args.len()];
        // Closures come last, so that the other arguments can decide their parameters.
        for closures in [false, true] {
            for (at, &arg) in args.iter().enumerate() {
                if matches!(self.syntax.tree.exprs[arg].kind, hir::ExprKind::Closure(_)) == closures
                {
                    checked[at] = Some(self.argument(arg, formals[at], hints[at]));
                }
            }
        }
        checked.into_iter().flatten().collect()
    }

    /// How a value of type `ty` can be called with `count` arguments, without dereferencing it.
    fn as_callable(&mut self, ty: Ty, count: usize) -> Option<Callable> {
        if let Some(signature) = self.solver.fn_signature(ty) {
            return Some(Callable::Direct(signature));
        }
        // A reference implements the `Fn` traits too, but is dereferenced instead so that it is not
        // moved.
        if ty.pointee().is_some() {
            return None;
        }
        let methods = [
            ("ops::Fn::call", Some(Mutability::Shared)),
            ("ops::FnMut::call_mut", Some(Mutability::Mut)),
            ("ops::FnOnce::call_once", None),
        ];
        let params = collect_args((0..count).map(|_| self.fresh()));
        let args = intern_args(&[ty, Ty::new(Head::Tuple, params)]);
        methods.into_iter().find_map(|(method, borrow)| {
            let method = self.program.core(method);
            let bound = self.program.trait_ref_of(method, args);
            (self.solver.may_hold(Predicate::Trait(bound)) != Ok(false)).then(|| {
                let result = self.projection(self.program.core("ops::FnOnce::Output"), bound);
                let method = Ty::new(Head::FnItem(method), args);
                Callable::Trait(method, borrow, Signature { params, result })
            })
        })
    }

    pub(super) fn call(
        &mut self,
        callee: hir::ExprId,
        args: &[hir::ExprId],
        expect: Expectation,
        pos: Pos,
    ) -> ExprId {
        let callee = self.infer_expr(callee);
        let found = self.autoderef(
            callee,
            |this, ty| this.as_callable(ty, args.len()),
            |ty| format!("`{ty}` cannot be called"),
        );
        let (callee, callable) = match found {
            Ok(found) => found,
            Err(error) => {
                let operands = [vec![callee], self.infer_exprs(args)].concat();
                return self.error(error, operands, pos);
            }
        };
        let (Callable::Direct(signature) | Callable::Trait(_, _, signature)) = callable;
        let args = self.arguments(args, signature.params, signature.result, expect, pos);

        let kind = match (callable, &self.exprs[callee].kind, self.ty(callee).head()) {
            (Callable::Trait(method, borrow, _), ..) => {
                let callee = borrow.map_or(callee, |mutability| self.autoref(mutability, callee));
                let tuple = self.add(ExprKind::positional(0, args), method.args()[1], pos);
                ExprKind::Call(method, vec![callee, tuple])
            }
            (_, ExprKind::FnItem, Head::FnItem(def)) => match self.program.def(def).as_variant() {
                Some(variant) => ExprKind::positional(variant.index, args),
                None => ExprKind::Call(self.ty(callee), args),
            },
            _ => ExprKind::CallValue(callee, args),
        };
        self.add(kind, signature.result, pos)
    }
}
