//! Attributes, as in `rustc_ast::attr`, and the list of built-in ones from
//! `rustc_feature::builtin_attrs`.
//!
//! An attribute's arguments stay as tokens, and whoever needs them parses them.

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::{ToTokens, quote_spanned};

use super::tokens::{as_name, is_punct, ungrouped};
use crate::front::intern::Name;

/// Whether the attribute `name` is built into rustc, so that it cannot rewrite an item.
pub fn is_built_in(name: &str) -> bool {
    matches!(
        name,
        "allow"
            | "automatically_derived"
            | "bench"
            | "cfg"
            | "cfg_attr"
            | "cold"
            | "collapse_debuginfo"
            | "debugger_visualizer"
            | "default"
            | "deny"
            | "deprecated"
            | "derive"
            | "doc"
            | "expect"
            | "export_name"
            | "forbid"
            | "global_allocator"
            | "ignore"
            | "inline"
            | "instruction_set"
            | "link"
            | "link_name"
            | "link_ordinal"
            | "link_section"
            | "macro_export"
            | "macro_use"
            | "must_use"
            | "no_implicit_prelude"
            | "no_mangle"
            | "non_exhaustive"
            | "panic_handler"
            | "path"
            | "repr"
            | "should_panic"
            | "target_feature"
            | "test"
            | "track_caller"
            | "unsafe"
            | "used"
            | "warn"
    )
}

/// Whether `name` is a tool's namespace, as in `#[rustfmt::skip]`. Tool attributes are never
/// macros.
pub fn is_tool(name: &str) -> bool {
    matches!(
        name,
        "clippy" | "diagnostic" | "miri" | "rust_analyzer" | "rustfmt"
    )
}

/// One attribute.
#[derive(Clone, Debug)]
pub struct Attr {
    /// The last segment of its path.
    pub name: Name,
    /// The contents of its brackets, or what follows its `=`.
    pub args: TokenStream,
    /// Its whole path, if that may name a macro.
    pub macro_path: Option<TokenStream>,
}

impl Attr {
    /// Whether this is the built-in attribute `name`.
    pub fn is(&self, name: &str) -> bool {
        self.name == name && self.macro_path.is_none()
    }

    /// Whether this may be a procedural macro other than `kernel` and `overlay`.
    pub fn may_be_other_macro(&self) -> bool {
        self.macro_path.is_some() && !matches!(self.name.as_str(), "kernel" | "overlay")
    }
}

/// An attribute as a procedural macro sees it.
pub struct RawAttr {
    /// The contents of its square brackets.
    pub(super) content: TokenStream,
    pub span: Span,
    /// `None` for documentation and for a tool attribute.
    pub attr: Option<Attr>,
}

impl RawAttr {
    /// Whether it is the built-in attribute `name`.
    pub fn is(&self, name: &str) -> bool {
        self.attr.as_ref().is_some_and(|attr| attr.is(name))
    }
}

impl ToTokens for RawAttr {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let content = &self.content;
        tokens.extend(quote_spanned!(self.span=> #[#content]));
    }
}

/// The attributes of an item or field, with `cfg_attr` applied and documentation left out.
#[derive(Clone, Debug, Default)]
pub struct Attrs(pub Vec<Attr>);

impl Attrs {
    pub fn all<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a TokenStream> {
        let named = self.0.iter().filter(move |attr| attr.name == name);
        named.map(|attr| &attr.args)
    }

    pub fn get(&self, name: &str) -> Option<TokenStream> {
        self.all(name).next().cloned()
    }

    /// Whether one of them may be a macro, other than a derive.
    pub fn may_have_macro(&self) -> bool {
        self.0.iter().any(|attr| attr.macro_path.is_some())
    }

    /// Whether the attribute `name` is present and has arguments.
    pub fn has_with_arguments(&self, name: &str) -> bool {
        self.all(name).any(|args| !args.is_empty())
    }

    pub fn has(&self, name: &str) -> bool {
        self.all(name).next().is_some()
    }
}

/// Parses the contents of an attribute's square brackets. Documentation and tool attributes give
/// `None`.
pub(super) fn parse(content: TokenStream) -> Option<Attr> {
    if matches!(content.clone().into_iter().next(), Some(TokenTree::Ident(i)) if i == "doc") {
        return None;
    }
    let tokens = ungrouped(content);
    let ends_path = |t: &TokenTree| matches!(t, TokenTree::Group(_)) || is_punct(Some(t), '=');
    let (path, rest) = tokens.split_at(tokens.iter().position(ends_path).unwrap_or(tokens.len()));
    if as_name(path.first()).is_some_and(|first| is_tool(first.as_str())) {
        return None;
    }
    let name = as_name(path.last())?;
    let first = path.iter().find_map(|token| as_name(Some(token)))?;
    let is_stds = path.len() == 1 || matches!(first.as_str(), "core" | "std");
    let may_be_macro = !(is_stds && is_built_in(name.as_str()));
    Some(Attr {
        name,
        args: match rest {
            [TokenTree::Group(group)] => group.stream(),
            _ => rest.iter().skip(1).cloned().collect(),
        },
        macro_path: may_be_macro.then(|| path.iter().cloned().collect()),
    })
}
