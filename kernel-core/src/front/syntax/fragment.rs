//! The value of a metavariable such as `$e:expr`, as one token that other macros cannot look into.
//!
//! rustc wraps such a fragment in invisible delimiters that record its kind (`MetaVarKind` in
//! `rustc_ast::token`). The invisible groups of `proc_macro2` record nothing, so the kind goes in a
//! tag token inside the group.

use proc_macro2::{Delimiter, Span, TokenTree};

use super::hygiene::{SyntaxContext, marked, split};
use super::tokens::{as_group, regroup};
use crate::Edition;

/// A fragment specifier: what follows the colon in `$name:kind`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FragmentKind {
    Block,
    Expr,
    Expr2021,
    Ident,
    Item,
    Lifetime,
    Literal,
    Meta,
    Pat,
    PatParam,
    Path,
    Stmt,
    Tt,
    Ty,
    Vis,
}

const KINDS: [(&str, FragmentKind); 15] = [
    ("block", FragmentKind::Block),
    ("expr", FragmentKind::Expr),
    ("expr_2021", FragmentKind::Expr2021),
    ("ident", FragmentKind::Ident),
    ("item", FragmentKind::Item),
    ("lifetime", FragmentKind::Lifetime),
    ("literal", FragmentKind::Literal),
    ("meta", FragmentKind::Meta),
    ("pat", FragmentKind::Pat),
    ("pat_param", FragmentKind::PatParam),
    ("path", FragmentKind::Path),
    ("stmt", FragmentKind::Stmt),
    ("tt", FragmentKind::Tt),
    ("ty", FragmentKind::Ty),
    ("vis", FragmentKind::Vis),
];

impl FragmentKind {
    /// The kind that `specifier` names in `edition`.
    pub fn named(specifier: &str, edition: Edition) -> Option<FragmentKind> {
        let specifier = match specifier {
            "expr" if edition < Edition::E2024 => "expr_2021",
            "pat" if edition < Edition::E2021 => "pat_param",
            specifier => specifier,
        };
        Some(KINDS.iter().find(|kind| kind.0 == specifier)?.1)
    }
}

/// A matched fragment. As a token it is an invisible group whose first token is a tag: an
/// identifier with an empty name, and the kind in place of its syntax context.
pub struct Fragment {
    pub kind: FragmentKind,
    pub tokens: Vec<TokenTree>,
}

impl Fragment {
    /// The kind of the fragment that `token` is, if it is one.
    pub fn kind_of(token: &TokenTree) -> Option<FragmentKind> {
        let group = as_group(Some(token), Delimiter::None)?;
        let TokenTree::Ident(tag) = group.stream().into_iter().next()? else {
            return None;
        };
        let (name, SyntaxContext(index)) = split(&tag);
        (name == "").then(|| KINDS[index as usize].1)
    }

    pub fn read(token: &TokenTree) -> Option<Fragment> {
        let kind = Fragment::kind_of(token)?;
        let group = as_group(Some(token), Delimiter::None)?;
        let tokens = group.stream().into_iter().skip(1).collect();
        Some(Fragment { kind, tokens })
    }

    /// Wraps `tokens` as a fragment of this kind, unless they already are one.
    pub fn token(kind: FragmentKind, tokens: Vec<TokenTree>) -> TokenTree {
        if let [only] = &tokens[..]
            && Fragment::kind_of(only) == Some(kind)
        {
            return only.clone();
        }
        let span = tokens.first().map_or_else(Span::call_site, TokenTree::span);
        let tag = TokenTree::from(marked("", SyntaxContext(kind as u32), span));
        let inside = [tag].into_iter().chain(tokens).collect();
        regroup(Delimiter::None, inside, span)
    }
}
