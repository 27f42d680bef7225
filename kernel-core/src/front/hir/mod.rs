//! Function bodies with macros expanded, `cfg` applied, local names resolved and sugar removed.

mod arch;
mod assign;
mod block;
mod expr;
mod format;
mod locals;
mod macros;
mod pat;
mod sugar;
mod tree;

use quote::{ToTokens, quote, quote_spanned};
use rustc_hash::FxHashMap;
use syn::parse::{ParseStream, Parser};

use self::locals::Locals;
pub use self::tree::*;
use super::intern::DeferredError;
use super::names::{Budget, DefId, DefKind, DefMap, Scope};
use super::syntax::attrs::Cfg;
use super::syntax::built_in_overlays::built_in_overlay;
use super::syntax::files::Pos;
use crate::Edition;

/// The edition of the code that sugar and std's macros stand for.
const STD_EDITION: Edition = Edition::E2024;

/// Lowers the code of a function or constant. Items inside it join `map`, so call this once.
pub fn lower(map: &DefMap, owner: DefId) -> Result<Body, DeferredError> {
    let def = map.def(owner);
    let mut lowerer = Lowerer {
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
            params = kept_params(signature, lowerer.cfg)
                .map(|param| lowerer.param(param))
                .collect();
            lowerer.block(&block, None)
        }
        DefKind::Const(item) | DefKind::Static(item) => {
            lowerer.expr(item.get()?.value.as_ref().ok_or_else(no_code)?)
        }
        DefKind::AnonConst(value) => lowerer.expr(value),
        _ => return Err(no_code()),
    };
    Ok(Body {
        tree: lowerer.tree,
        params,
        root,
    })
}

/// A function's braces, past the inner attributes, which are the item's.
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

struct Lowerer<'a> {
    map: &'a DefMap,
    owner: DefId,
    cfg: &'a Cfg,
    scope: Scope,
    budget: Budget,
    locals: Locals,
    /// How many expressions enclose the current one.
    depth: usize,
    tree: Tree,
    /// What each `format_args!` was made from, for an outer one to merge.
    format_args: FxHashMap<ExprId, format::Formatted>,
}

impl Lowerer<'_> {
    fn pos(&self, span: proc_macro2::Span) -> Pos {
        self.map.files.pos(span)
    }

    /// The edition of the expression that starts with the token `first` and ends in `rest`.
    fn edition(&self, first: proc_macro2::Span, rest: &impl ToTokens) -> Edition {
        let files = &self.map.files;
        let may_differ = self.budget.is_in_expansion() && !files.is_from_expansion(first);
        let last = may_differ.then(|| rest.to_token_stream().into_iter().last());
        files.edition(
            last.flatten()
                .map_or(first, |last| files.leading(first, last.span())),
        )
    }

    fn add(&mut self, kind: ExprKind, pos: Pos) -> ExprId {
        self.tree.exprs.alloc(Expr { kind, pos })
    }

    fn add_pat(&mut self, kind: PatKind, pos: Pos) -> PatId {
        self.tree.pats.alloc(Pat { kind, pos })
    }

    fn error(&mut self, error: DeferredError, pos: Pos) -> ExprId {
        self.add(ExprKind::Error(error, Vec::new()), pos)
    }

    fn written<T: Clone>(&self, syntax: &T) -> Box<Ast<T>> {
        Box::new(Ast {
            syntax: syntax.clone(),
            scope: self.scope.clone(),
        })
    }

    fn path(&self, qself: &Option<syn::QSelf>, path: &syn::Path) -> PathRef {
        let syntax = syn::TypePath {
            qself: qself.clone(),
            path: path.clone(),
        };
        PathRef::Ast(Box::new(Ast {
            syntax,
            scope: self.scope.clone(),
        }))
    }

    fn path_pos(&self, qself: &Option<syn::QSelf>, path: &syn::Path) -> Pos {
        self.pos(match (qself, &path.leading_colon) {
            (Some(qself), _) => qself.lt_token.span,
            (None, Some(colons)) => colons.spans[0],
            (None, None) => path.segments[0].ident.span(),
        })
    }
}
