//! Splits tokens into items without parsing them.
//!
//! This takes the place of `rustc_parse::parser::item`. rustc parses every item, but most of a
//! crate is never used by a kernel. So only an item's attributes, visibility, kind and name are
//! read here, and the rest is parsed on first use through [`Lazy`].

use std::cell::OnceCell;

use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream, TokenTree};
use syn::parse::Parse;

use super::attrs::{Attrs, RawAttr};
use super::cfg::Cfg;
use super::hygiene::name_of;
use super::tokens::{LazyTokens, any_ident, as_group, as_name, is_punct, regroup};
use crate::front::error::DeferredError;
use crate::front::intern::Name;

/// The kind of an item, which its keyword shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ItemKind {
    Adt,
    Alias,
    Const,
    ExternBlock,
    ExternCrate,
    Fn,
    Impl,
    MacroCall,
    MacroRules,
    Module,
    Static,
    Trait,
    Use,
}

impl ItemKind {
    pub fn has_assoc_items(self) -> bool {
        matches!(self, ItemKind::Impl | ItemKind::Trait)
    }

    /// Whether it ends only at a semicolon, and not at a closing brace.
    pub fn needs_semicolon(self) -> bool {
        matches!(
            self,
            ItemKind::Alias | ItemKind::Const | ItemKind::Static | ItemKind::Use
        )
    }
}

/// A visibility before resolution. Its path can only name an enclosing module, so a number of
/// levels identifies that.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RawVisibility {
    Public,
    /// Visible within the module this many levels above the item's own.
    Up(usize),
    /// Visible within the enclosing module this many levels below the crate's root.
    BelowRoot(usize),
}

impl RawVisibility {
    /// Parses the visibility at the start of `tokens`, and returns it with its number of tokens.
    pub fn read(tokens: &[TokenTree]) -> (RawVisibility, usize) {
        use RawVisibility::*;
        if !matches!(tokens.first(), Some(TokenTree::Ident(word)) if word == "pub") {
            return (Up(0), 0);
        }
        let Some(scope) = as_group(tokens.get(1), Delimiter::Parenthesis) else {
            return (Public, 1);
        };
        let mut found = BelowRoot(0);
        any_ident(scope.stream(), &mut |segment, _| {
            found = match (name_of(segment).as_str(), found) {
                ("in" | "crate", _) => BelowRoot(0),
                ("self", _) => Up(0),
                ("super", Up(levels)) => Up(levels + 1),
                ("super", _) => Up(1),
                (_, Up(levels)) => Up(levels.saturating_sub(1)),
                (_, BelowRoot(levels)) => BelowRoot(levels + 1),
                (_, Public) => Public,
            };
            false
        });
        (found, 2)
    }
}

/// An unparsed item that `cfg` keeps.
#[derive(Clone)]
pub struct Item {
    pub kind: ItemKind,
    pub attrs: Attrs,
    /// The square brackets of each outer attribute, with the span of its `#`. They are kept for
    /// procedural macros.
    pub raw_attrs: Vec<Group>,
    written_visibility: Vec<TokenTree>,
    pub visibility: RawVisibility,
    /// The identifier after the keyword.
    pub name: Option<Name>,
    /// The span of its name, or else of its first token.
    pub span: Span,
    /// Its tokens after the visibility, without the final braces or semicolon.
    pub head: Vec<TokenTree>,
    /// The final braces.
    pub body: Option<Group>,
    /// The contents of the final braces, if `body` was left empty so that they can be lexed later.
    pub unlexed: Option<LazyTokens>,
}

impl Item {
    /// The span of its first token after the attributes.
    pub fn start(&self) -> Span {
        let first = self.written_visibility.first().or(self.head.first());
        first.map_or(self.span, TokenTree::span)
    }

    /// The contents of its final braces.
    pub fn inside(&self) -> LazyTokens {
        self.unlexed
            .clone()
            .unwrap_or_else(|| self.lexed_inside().into())
    }

    /// The contents of its final braces, or nothing if they were left to be lexed later.
    pub fn lexed_inside(&self) -> TokenStream {
        self.body.as_ref().map(Group::stream).unwrap_or_default()
    }

    /// Its tokens after the visibility, with the final braces emptied.
    pub fn header(&self) -> TokenStream {
        let empty = |_| Group::new(Delimiter::Brace, TokenStream::new());
        self.with_end(self.body.as_ref().map(empty))
    }

    /// Its tokens after the visibility.
    pub fn tokens(&self) -> TokenStream {
        self.with_end(self.body.clone())
    }

    /// The item as a procedural macro sees it, with these attributes.
    pub fn with_attrs(&self, attrs: &[&RawAttr]) -> TokenStream {
        let (visibility, head) = (&self.written_visibility, &self.head);
        let end: TokenStream = match &self.body {
            Some(body) => regroup(Delimiter::Brace, self.inside().get(), body.span()).into(),
            None => quote::quote_spanned!(self.span=> ;),
        };
        quote::quote!(#(#attrs)* #(#visibility)* #(#head)* #end)
    }

    fn with_end(&self, body: Option<Group>) -> TokenStream {
        let semicolon = proc_macro2::Punct::new(';', proc_macro2::Spacing::Alone);
        let end = body.map_or(semicolon.into(), TokenTree::Group);
        self.head.iter().cloned().chain([end]).collect()
    }
}

/// Tokens that are parsed when first needed.
pub struct Lazy<T> {
    tokens: TokenStream,
    parsed: OnceCell<Result<T, DeferredError>>,
}

impl<T: Parse> Lazy<T> {
    pub fn new(tokens: TokenStream) -> Self {
        Lazy {
            tokens,
            parsed: OnceCell::new(),
        }
    }

    pub fn get(&self) -> Result<&T, DeferredError> {
        let parsed = self
            .parsed
            .get_or_init(|| Ok(syn::parse2(self.tokens.clone())?));
        parsed.as_ref().map_err(|error| *error)
    }
}

/// Splits `tokens` into their inner attributes and their items. Returns `None` if an inner `cfg`
/// removes them all.
pub fn split_items(tokens: TokenStream, cfg: &Cfg) -> Option<(Attrs, Vec<Item>)> {
    let tokens: Vec<_> = tokens.into_iter().collect();
    let mut rest = tokens.as_slice();
    let (mut inner, mut outer, mut items) = (Vec::new(), Vec::new(), Vec::new());
    while !rest.is_empty() {
        if is_punct(rest.first(), '#') {
            let is_inner = is_punct(rest.get(1), '!');
            let at = 1 + usize::from(is_inner);
            let mut content = as_group(rest.get(at), Delimiter::Bracket).cloned();
            (content.iter_mut()).for_each(|brackets| brackets.set_span(rest[0].span()));
            if is_inner { &mut inner } else { &mut outer }.extend(content);
            rest = rest.get(at + 1..).unwrap_or_default();
            continue;
        }
        let (visibility, length) = RawVisibility::read(rest);
        let written_visibility = rest[..length].to_vec();
        rest = &rest[length..];
        let (kind, name) = kind_and_name(rest);
        let end = item_end(rest, kind);
        let body = as_group(rest.get(end), Delimiter::Brace).cloned();
        let raw_attrs = std::mem::take(&mut outer);
        let code = (body.iter()).filter(|_| kind == ItemKind::Fn || kind.has_assoc_items());
        let contents = raw_attrs.iter().map(Group::stream);
        if let Some(attrs) = cfg.attrs(contents.chain(code.flat_map(inner_attributes)))
            && end > 0
        {
            let span = name.map_or(rest[0].span(), Ident::span);
            let head = rest[..end].to_vec();
            items.push(Item {
                kind,
                attrs,
                raw_attrs,
                written_visibility,
                visibility,
                name: name.map(name_of),
                span,
                head,
                body,
                unlexed: None,
            });
        }
        rest = rest.get(end + 1..).unwrap_or_default();
    }
    Some((cfg.attrs(inner.iter().map(Group::stream))?, items))
}

/// The items among `tokens` that `cfg` keeps.
pub fn kept_items(tokens: TokenStream, cfg: &Cfg) -> Vec<Item> {
    split_items(tokens, cfg).map_or(Vec::new(), |(_, items)| items)
}

/// The contents of each `#![..]` that `body` starts with.
fn inner_attributes(body: &Group) -> impl Iterator<Item = TokenStream> {
    let mut tokens = body.stream().into_iter();
    std::iter::from_fn(move || {
        let is_next =
            is_punct(tokens.next().as_ref(), '#') && is_punct(tokens.next().as_ref(), '!');
        let brackets = tokens.next().filter(|_| is_next);
        as_group(brackets.as_ref(), Delimiter::Bracket).map(Group::stream)
    })
}

fn kind_and_name(tokens: &[TokenTree]) -> (ItemKind, Option<&Ident>) {
    let word = |at: usize| as_name(tokens.get(at)).map_or("", Name::as_str);
    let is_literal = |at: usize| matches!(tokens.get(at), Some(TokenTree::Literal(_)));
    let (kind, name) = classify(&word, &is_literal);
    match name.and_then(|at| tokens.get(at)) {
        Some(TokenTree::Ident(ident)) => (kind, Some(ident)),
        _ => (kind, None),
    }
}

/// An item's kind, and the index of its name among its tokens. `word` returns the token at an index
/// if that is a word, and otherwise an empty string.
pub fn classify<'a>(
    word: &dyn Fn(usize) -> &'a str,
    is_literal: &dyn Fn(usize) -> bool,
) -> (ItemKind, Option<usize>) {
    let mut at = 0;
    loop {
        let kind = match (word(at), word(at + 1)) {
            ("macro_rules", _) => return (ItemKind::MacroRules, Some(at + 2)),
            ("extern", "crate") => return (ItemKind::ExternCrate, Some(at + 2)),
            ("static", "mut") => return (ItemKind::Static, Some(at + 2)),
            ("extern", _) => {
                at += 1 + usize::from(is_literal(at + 1));
                if word(at) == "fn" {
                    continue;
                }
                return (ItemKind::ExternBlock, None);
            }
            ("unsafe" | "async", _)
            | ("safe", "fn" | "static")
            | ("const", "fn" | "unsafe" | "extern" | "async") => {
                at += 1;
                continue;
            }
            ("impl", _) => return (ItemKind::Impl, None),
            ("use", _) => return (ItemKind::Use, None),
            (_, "") => return (ItemKind::MacroCall, None),
            ("struct" | "enum" | "union", _) => ItemKind::Adt,
            ("type", _) => ItemKind::Alias,
            ("const", _) => ItemKind::Const,
            ("fn", _) => ItemKind::Fn,
            ("mod", _) => ItemKind::Module,
            ("static", _) => ItemKind::Static,
            ("trait", _) => ItemKind::Trait,
            _ => return (ItemKind::MacroCall, None),
        };
        return (kind, Some(at + 1));
    }
}

/// The index of the semicolon or braces that end the item.
fn item_end(tokens: &[TokenTree], kind: ItemKind) -> usize {
    let ends = |at: &usize| {
        let next = tokens.get(at + 1);
        // Braces before `>` or `,` are a const argument.
        let is_body = as_group(tokens.get(*at), Delimiter::Brace).is_some()
            && !(kind.needs_semicolon() || is_punct(next, '>') || is_punct(next, ','));
        is_body || is_punct(tokens.get(*at), ';')
    };
    (0..tokens.len()).find(ends).unwrap_or(tokens.len())
}
