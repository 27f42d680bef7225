//! Works out which function an `#[overlay(original)]` function replaces. rustc has no counterpart.
//!
//! The original's path is checked like a path expression in the overlay's body, and the two
//! signatures are unified to infer its generic arguments. `lower::overlay` then redirects the
//! calls.
//!
//! An overlay may also replace a function of a crate that cannot be read. Its signature then serves
//! as that function's declaration, so that calls of it can be type-checked.

use quote::ToTokens;

use super::*;
use crate::front::hir::PathRef;
use crate::front::names::{Namespace, Res};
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

    /// What `path` resolves to, if that is in a crate that cannot be read.
    fn resolve_unavailable(&self, path: &Ast<syn::TypePath>) -> Option<Res> {
        let plain = path.syntax.qself.is_none().then_some(&path.syntax.path)?;
        let res = self.resolve_path(&path.scope, plain, Namespace::Value)?;
        matches!(res, Res::Unavailable(Unavailable::Crate(..), _)).then_some(res)
    }

    /// Declares the function of an unreadable crate that `path` names, if an overlay gives its
    /// signature. The `overlay` attribute has rustc check that signature.
    pub(super) fn unavailable_declaration(&self, path: &Ast<syn::TypePath>) -> Option<DefId> {
        let res @ Res::Unavailable(why, name) = self.resolve_unavailable(path)? else {
            return None;
        };
        let declare = || {
            let overlays = self.overlay_functions();
            let replaces = |&def: &DefId| {
                self.overlaid_path(def)
                    .is_ok_and(|path| self.resolve_unavailable(&path) == Some(res))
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
            let missing = &self.tables().infer.missing_bodies;
            missing.borrow_mut().insert(id, why.error(name));
            Some(id)
        };
        let table = &self.tables().infer.unavailable_declarations;
        table.get(why, || None, declare)
    }

    /// Why `def` has no body, if it is the declaration of a function of an unreadable crate.
    pub fn why_no_body(&self, def: DefId) -> Option<DeferredError> {
        let missing = &self.tables().infer.missing_bodies;
        missing.borrow().get(&def).copied()
    }

    /// The function item type that `overlay` replaces, in terms of its own generic parameters.
    pub fn overlaid(&self, overlay: DefId) -> Result<Ty, DeferredError> {
        let syntax = self.syntax(overlay)?;
        let path = PathRef::Ast(Box::new(self.overlaid_path(overlay)?));
        let mut fcx = FnCtxt::new(self, overlay, &syntax);
        let original = fcx.path_expr(&path, self.def(overlay).pos);
        if let ExprKind::Error(error, _) = fcx.exprs[original].kind {
            return Err(error);
        }
        let (original, name) = (fcx.ty(original), self.def(overlay).name);
        let own = Ty::new(Head::FnItem(overlay), self.generics(overlay).identity());
        let signatures = [original, own].map(|ty| fcx.solver.fn_signature(ty));
        let [Some(theirs), Some(own)] = signatures else {
            return Err(DeferredError::device(
                format!("the overlay `{name}` does not name a function"),
                "give it a function's path",
            ));
        };
        let [theirs, own] =
            [theirs, own].map(|signature| [signature.params, &[signature.result]].concat());
        let agrees = fcx.solver.table.unify_all(&theirs, &own);
        fcx.solver.fulfill();
        let original = fcx.solver.table.resolve(original);
        if agrees && !original.has_var() {
            return Ok(original);
        }
        let shown = Vec::from_iter(theirs.iter().map(|&ty| self.show(fcx.resolve(ty))));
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
