//! Lowers a body from `syn`'s AST to the HIR, with macros expanded, `cfg` applied, variables
//! resolved, and loops and `?` desugared.
//!
//! This mirrors `rustc_ast_lowering`. rustc expands macros and resolves names
//! (`rustc_resolve::late`) in earlier passes over the whole crate. Here one pass does all three,
//! for one body at a time. Types and paths to items stay as AST with their scope, and type checking
//! resolves them.
//!
//! `tree` defines the HIR. Lowering starts in `block`, and descends through `expr` and `pat`, while
//! `locals` tracks what is in scope. `desugar` and `assign` rewrite the constructs that the HIR
//! lacks. `macros` expands macro calls, and hands some of std's to `format`, `panic` and `arch`.
//! `build` has the constructors that they share.

mod arch;
mod assign;
mod block;
mod build;
mod desugar;
mod expr;
mod format;
mod locals;
mod macros;
mod panic;
mod pat;
mod tree;

use proc_macro2::Span;
use quote::{ToTokens, quote, quote_spanned};
use rustc_hash::FxHashMap;
use syn::parse::{ParseStream, Parser};

use self::locals::Locals;
pub use self::tree::*;
use super::error::DeferredError;
use super::intern::Name;
use super::names::{Budget, DefId, DefKind, DefMap, Scope};
use super::syntax::built_in_overlays::built_in_overlay;
use super::syntax::cfg::Cfg;
use super::syntax::files::Pos;
use crate::Edition;

/// The edition of desugared code and of the expansions of std's macros.
const STD_EDITION: Edition = Edition::E2024;

/// Lowers the body of a function or constant. This adds the items inside it to `map`, so call it
/// only once for each.
pub fn lower(map: &DefMap, owner: DefId) -> Result<Body, DeferredError> {
    let def = map.def(owner);
    let mut cx = LoweringContext {
        map,
        owner,
        cfg: map.cfg(owner),
        scope: def.scope.clone(),
        budget: Budget::default(),
        locals: Locals::default(),
        depth: 0,
        tree: Tree::default(),
        format_args: FxHashMap::default(),
    };
    let no_code = || DeferredError::host_only(format!("`{}` has no device version", def.name));
    let mut params = Vec::new();
    let root = match &def.kind {
        DefKind::Fn {
            signature, body, ..
        } => {
            let signature = signature.get()?;
            let body = body.as_ref().ok_or_else(no_code)?;
            let krate = map.def(map.krate(def.krate).root).name;
            let original = || quote!(#signature #body);
            let block = parse_body.parse2(
                match built_in_overlay(&map.files, krate, def.name, original) {
                    Some(statements) => quote_spanned!(body.span()=> { #statements }),
                    None => body.to_token_stream(),
                },
            )?;
            params.extend(kept_params(signature, cx.cfg).map(|param| cx.param(param)));
            cx.block(&block, None)
        }
        DefKind::Const(item) | DefKind::Static(item) => {
            cx.expr(item.get()?.value.as_ref().ok_or_else(no_code)?)
        }
        DefKind::AnonConst(value) => cx.expr(value),
        _ => return Err(no_code()),
    };
    Ok(Body {
        tree: cx.tree,
        params,
        root,
    })
}

/// Parses a function's block. Its inner attributes are skipped, as they belong to the item.
fn parse_body(input: ParseStream) -> syn::Result<syn::Block> {
    let inside;
    let brace_token = syn::braced!(inside in input);
    syn::Attribute::parse_inner(&inside)?;
    let stmts = syn::Block::parse_within(&inside)?;
    Ok(syn::Block { brace_token, stmts })
}

/// The parameters that `cfg` keeps.
pub fn kept_params<'a>(
    signature: &'a syn::Signature,
    cfg: &Cfg,
) -> impl Iterator<Item = &'a syn::FnArg> {
    signature.inputs.iter().filter(|param| match param {
        syn::FnArg::Receiver(_) => true,
        syn::FnArg::Typed(param) => cfg.keeps(&param.attrs),
    })
}

struct LoweringContext<'a> {
    map: &'a DefMap,
    owner: DefId,
    cfg: &'a Cfg,
    scope: Scope,
    budget: Budget,
    locals: Locals,
    /// How many expressions enclose the current one.
    depth: usize,
    tree: Tree,
    /// The parts of each `format_args!`, kept so that an enclosing one can inline it.
    format_args: FxHashMap<ExprId, format::FormatArgs>,
}

impl LoweringContext<'_> {
    fn pos(&self, span: Span) -> Pos {
        self.map.files.pos(span)
    }

    /// The edition of the expression that starts with the token `first` and ends in `rest`.
    fn edition(&self, first: Span, rest: &impl ToTokens) -> Edition {
        let files = &self.map.files;
        let may_differ = self.budget.is_in_expansion() && !files.is_from_expansion(first);
        let last = may_differ.then(|| rest.to_token_stream().into_iter().last());
        let leading = last.flatten().map(|last| files.leading(first, last.span()));
        files.edition(leading.unwrap_or(first))
    }

    fn ast<T>(&self, syntax: T) -> Box<Ast<T>> {
        let scope = self.scope.clone();
        Box::new(Ast { syntax, scope })
    }

    fn path(&self, qself: &Option<syn::QSelf>, path: &syn::Path) -> PathRef {
        let (qself, path) = (qself.clone(), path.clone());
        PathRef::Ast(self.ast(syn::TypePath { qself, path }))
    }

    fn path_pos(&self, qself: &Option<syn::QSelf>, path: &syn::Path) -> Pos {
        self.pos(match (qself, &path.leading_colon) {
            (Some(qself), _) => qself.lt_token.span,
            (None, Some(colons)) => colons.spans[0],
            (None, None) => path.segments[0].ident.span(),
        })
    }
}
