//! Calls, and their arguments.

use super::*;
use crate::front::types::{Mutability, Predicate, Signature, TraitRef, intern_args};

/// What is called once the callee has been dereferenced far enough.
enum Callable {
    Direct(Signature),
    /// Through this method of an `Fn` trait, with the callee passed this way.
    Trait(Ty, Option<Mutability>, Signature),
}

impl Checker<'_> {
    /// What the inputs would be if the `result` were what the context wants.
    pub(super) fn input_hints(&mut self, inputs: &[Ty], result: Ty, expect: Expect) -> Vec<Ty> {
        let hint = self
            .hint(expect)
            .filter(|hint| result.has_var() && hint.error().is_none());
        self.solver.probe(|solver| {
            if let Some(hint) = hint {
                solver.table.unify(result, hint);
            }
            inputs
                .iter()
                .map(|&input| solver.table.resolve(input))
                .collect()
        })
    }

    pub(super) fn argument(&mut self, arg: hir::ExprId, formal: Ty, hint: Ty) -> ExprId {
        let arg = self.expr(arg, Expect::Type(hint));
        // Only a pointer changes by coercion, and a wrong hint must bind nothing.
        let (own, hint) = (self.known(self.ty(arg)), self.known(hint));
        let takes_hint = match own.pointee().and(hint.pointee()) {
            Some(pointee) => !self.is_unsized(pointee) || self.known(formal).is_open(),
            None => {
                hint.head() == Head::FnPtr
                    || self.wraps_pointer(hint)
                        && self.known(formal).is_open()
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
        expect: Expect,
        pos: Pos,
    ) -> Vec<ExprId> {
        if args.len() != formals.len() {
            let count = || {
                DeferredError::invalid(format!(
                    "expected {} arguments, found {}",
                    formals.len(),
                    args.len()
                ))
            };
            self.errors
                .push((result.error().unwrap_or_else(count), pos));
            return self.all_plain(args);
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

    fn callable(&mut self, ty: Ty, count: usize) -> Option<Callable> {
        if let Some(signature) = self.solver.callable(ty) {
            return Some(Callable::Direct(signature));
        }
        // A reference is callable itself, but going through it keeps the reference usable.
        if ty.pointee().is_some() {
            return None;
        }
        let methods = [
            ("ops::Fn::call", Some(Mutability::Shared)),
            ("ops::FnMut::call_mut", Some(Mutability::Mut)),
            ("ops::FnOnce::call_once", None),
        ];
        let params = intern_args(&(0..count).map(|_| self.fresh()).collect::<Vec<_>>());
        let args = intern_args(&[ty, Ty::new(Head::Tuple, params)]);
        methods.into_iter().find_map(|(method, borrow)| {
            let method = self.program.core(method);
            let bound: TraitRef = self.program.trait_ref_of(method, args);
            self.solver.allows(Predicate::Trait(bound)).then(|| {
                let result = self.output(self.program.core("ops::FnOnce::Output"), bound);
                Callable::Trait(
                    Ty::new(Head::FnItem(method), args),
                    borrow,
                    Signature { params, result },
                )
            })
        })
    }

    pub(super) fn call(
        &mut self,
        callee: hir::ExprId,
        args: &[hir::ExprId],
        expect: Expect,
        pos: Pos,
    ) -> ExprId {
        let callee = self.plain(callee);
        let found = self.autoderef(
            callee,
            |this, ty| this.callable(ty, args.len()),
            |ty| format!("`{ty}` cannot be called"),
        );
        let (callee, callable) = match found {
            Ok(found) => found,
            Err(error) => {
                let operands = [vec![callee], self.all_plain(args)].concat();
                return self.error(error, operands, pos);
            }
        };
        let (Callable::Direct(signature) | Callable::Trait(_, _, signature)) = callable;
        let args = self.arguments(args, signature.params, signature.result, expect, pos);
        let construct = |variant, args: Vec<_>| ExprKind::Construct {
            variant,
            fields: args.into_iter().enumerate().collect(),
            base: None,
        };
        let kind = match (callable, &self.exprs[callee].kind, self.ty(callee).head()) {
            (Callable::Trait(method, borrow, _), ..) => {
                let callee = borrow.map_or(callee, |mutability| self.borrowed(mutability, callee));
                ExprKind::Call(
                    method,
                    vec![callee, self.add(construct(0, args), method.args()[1], pos)],
                )
            }
            (_, ExprKind::Item, Head::FnItem(def)) => match self.program.def(def).as_variant() {
                Some(variant) => construct(variant.index, args),
                None => ExprKind::Call(self.ty(callee), args),
            },
            _ => ExprKind::CallValue(callee, args),
        };
        self.add(kind, signature.result, pos)
    }
}
