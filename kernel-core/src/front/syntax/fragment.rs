//! What a metavariable such as `$e:expr` has matched, as one token that other macros cannot look into.

use proc_macro2::{Delimiter, Span, TokenTree};

use super::hygiene::{Mark, marked, split};
use super::tokens::{as_group, regroup};
use crate::Edition;

/// What follows the colon in `$name:kind`.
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
        KINDS
            .iter()
            .find(|kind| kind.0 == specifier)
            .map(|kind| kind.1)
    }
}

/// An opaque fragment. As a token it is an invisible group, which starts with an identifier that has
/// no name and the kind as its mark.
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
        let (name, Mark(index)) = split(&tag);
        (name == "").then(|| KINDS[index as usize].1)
    }

    pub fn read(token: &TokenTree) -> Option<Fragment> {
        let (kind, group) = (
            Fragment::kind_of(token)?,
            as_group(Some(token), Delimiter::None)?,
        );
        let tokens = group.stream().into_iter().skip(1).collect();
        Some(Fragment { kind, tokens })
    }

    /// The token for a fragment of this kind.
    pub fn token(kind: FragmentKind, tokens: Vec<TokenTree>) -> TokenTree {
        if let [only] = &tokens[..]
            && Fragment::kind_of(only) == Some(kind)
        {
            return only.clone();
        }
        let span = tokens.first().map_or_else(Span::call_site, TokenTree::span);
        let tag = TokenTree::from(marked("", Mark(kind as u32), span));
        regroup(
            Delimiter::None,
            [tag].into_iter().chain(tokens).collect(),
            span,
        )
    }
}
