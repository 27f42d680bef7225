//! Finds the kernel that a call of `instances!` names.
//!
//! That macro generates a function whose body starts with `let _: path::to::kernel<Arguments>;`,
//! under `#[kernel(@instance ..)]` or `#[kernel(@named ..)]`. This function is called the site.
//! rustc never sees it. The front end finds it as it finds any kernel, and resolves the path in its
//! scope.

use proc_macro2::{TokenStream, TokenTree};
use syn::Token;
use syn::parse::{ParseStream, Parser};

use super::error::DeferredError;
use super::names::{CrateId, DefId, DefKind, Namespace, Res};
use super::program::Program;
use super::syntax::tokens::{as_name, is_punct, ungrouped};
use super::types::{Args, Head};

impl Program {
    fn kernel_options(&self, def: DefId) -> Vec<TokenTree> {
        ungrouped(self.def(def).attrs.get("kernel").unwrap_or_default())
    }

    /// Whether `instances!` generated the function `def`.
    pub(super) fn is_site(&self, def: DefId) -> bool {
        is_punct(self.kernel_options(def).first(), '@')
    }

    /// Returns the kernel and generic arguments that `site` names, or `None` if it is no site.
    pub(super) fn instance_at(&self, site: DefId) -> Result<Option<(DefId, Args)>, DeferredError> {
        let body = match &self.def(site).kind {
            DefKind::Fn {
                body: Some(body), ..
            } if self.is_site(site) => body,
            _ => return Ok(None),
        };
        let path = declared_path.parse2(body.stream())?;
        let def = match self.resolve_path(&self.def(site).scope, &path, Namespace::Value) {
            Some(Res::Def(def)) if self.def(def).attrs.has("kernel") => def,
            Some(Res::Unavailable(why, name)) => return Err(why.error(name)),
            _ => {
                return Err(DeferredError::device(
                    "the kernel compiler cannot find this kernel in the source of its crate",
                    "write it as a function under `#[kernel(export)]`, or make it with `macro_rules!`",
                ));
            }
        };
        let last = &path.segments[path.segments.len() - 1];
        let args = self.written_args(def, site, &last.arguments)?;
        let is_local = |def: DefId| self.def(def).krate == CrateId::LOCAL;
        let has_own_type =
            (args.iter()).any(|ty| matches!(ty.head(), Head::Adt(adt) if is_local(adt)));
        let is_named =
            as_name(self.kernel_options(site).get(1)).is_some_and(|kind| kind == "named");
        if !is_named && !has_own_type && !is_local(def) {
            let name = self.def(def).name;
            return Err(DeferredError::device(
                format!(
                    "an instance of another crate's `{name}` needs a name, as none of its arguments is a type of this crate"
                ),
                format!("write `instances!(type my_{name} = {name}<..>)`, and launch `my_{name}`"),
            ));
        }
        Ok(Some((def, args)))
    }
}

fn declared_path(body: ParseStream<'_>) -> syn::Result<syn::Path> {
    let _: (Token![let], Token![_], Token![:]) = (body.parse()?, body.parse()?, body.parse()?);
    let (path, _) = (body.parse()?, body.parse::<TokenStream>()?);
    Ok(path)
}
