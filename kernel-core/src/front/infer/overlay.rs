//! What an `#[overlay(original)]` function replaces.

use quote::ToTokens;

use super::*;
use crate::front::hir::PathRef;
use crate::front::names::{Namespace, Res, Unavailable};
use crate::front::syntax::items::Lazy;

impl Program {
    fn overlaid_path(&self, overlay: DefId) -> Result<Ast<syn::TypePath>, DeferredError> {
        let item = self.def(overlay);
        let path: syn::ExprPath = syn::parse2(item.attrs.get("overlay").unwrap_or_default())?;
        Ok(Ast {
            syntax: syn::TypePath {
                qself: path.qself,
                path: path.path,
            },
            scope: item.scope.clone(),
        })
    }

    fn foreign(&self, path: &Ast<syn::TypePath>) -> Option<Res> {
        let (path, scope) = (
            path.syntax.qself.is_none().then_some(&path.syntax.path)?,
            &path.scope,
        );
        let res = self.resolve_path(scope, path, Namespace::Value)?;
        matches!(res, Res::Unavailable(Unavailable::Crate(..), _)).then_some(res)
    }

    /// A declaration of the function of another crate that `path` names, if some overlay gives its
    /// signature. rustc checks that signature, through the `overlay` attribute.
    pub(super) fn stand_in(&self, path: &Ast<syn::TypePath>) -> Option<DefId> {
        let res @ Res::Unavailable(why, name) = self.foreign(path)? else {
            return None;
        };
        let declare = || {
            let overlays = self.overlay_functions();
            let replaces = |&def: &DefId| {
                self.overlaid_path(def)
                    .is_ok_and(|path| self.foreign(&path) == Some(res))
            };
            let overlay = overlays.into_iter().find(replaces)?;
            let item = self.def(overlay);
            let kind = DefKind::Fn {
                signature: Lazy::new(item.signature()?.to_token_stream()),
                body: None,
                start: item.signature()?.fn_token.span,
            };
            let mut def = item.child(overlay, item.scope.clone(), item.pos, kind);
            (def.name, def.parent) = (name, None);
            let id = self.add(def);
            self.caches
                .missing_bodies
                .borrow_mut()
                .insert(id, why.error(name));
            Some(id)
        };
        self.caches.stand_ins.get(why, || None, declare)
    }

    /// The function item type that `overlay` replaces, in terms of its own generic parameters.
    pub fn overlaid(&self, overlay: DefId) -> Result<Ty, DeferredError> {
        let (syntax, path) = (
            self.syntax(overlay)?,
            PathRef::Ast(Box::new(self.overlaid_path(overlay)?)),
        );
        let mut checker = Checker::new(self, overlay, &syntax);
        let original = checker.path_expr(&path, self.def(overlay).pos);
        if let ExprKind::Error(error, _) = checker.exprs[original].kind {
            return Err(error);
        }
        let (original, name) = (checker.ty(original), self.def(overlay).name);
        let signatures = [
            original,
            Ty::new(Head::FnItem(overlay), self.generics(overlay).identity()),
        ]
        .map(|ty| checker.solver.callable(ty));
        let [Some(theirs), Some(own)] = signatures else {
            return Err(DeferredError::device(
                format!("the overlay `{name}` does not name a function"),
                "give it a function's path",
            ));
        };
        let [theirs, own] =
            [theirs, own].map(|signature| [signature.params, &[signature.result]].concat());
        let agrees = checker.solver.table.unify_all(&theirs, &own);
        checker.solver.solve();
        let original = checker.solver.table.resolve(original);
        if agrees && !original.has_var() {
            return Ok(original);
        }
        let shown: Vec<_> = theirs
            .iter()
            .map(|&ty| self.show(checker.solver.table.resolve(ty)))
            .collect();
        let (params, result) = shown.split_at(shown.len() - 1);
        Err(DeferredError::device(
            format!(
                "the overlay `{name}` does not have the signature of its original, `fn({}) -> {}`",
                params.join(", "),
                result[0]
            ),
            "give it the same parameters and result; generic arguments that those do not decide go in the path",
        ))
    }
}
