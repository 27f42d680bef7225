//! Splits tokens into items without parsing them, as most of a crate is never looked at.

use std::cell::OnceCell;

use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream, TokenTree};
use syn::parse::Parse;

use super::attrs::{Attrs, Cfg, WrittenAttr};
use super::hygiene::name_of;
use super::tokens::{LazyTokens, any_ident, as_group, as_name, is_punct, regroup};
use crate::front::intern::{DeferredError, Name};

/// The keyword that an item has.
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
    pub fn has_members(self) -> bool {
        matches!(self, ItemKind::Impl | ItemKind::Trait)
    }

    /// Whether braces do not end it.
    pub fn needs_semicolon(self) -> bool {
        matches!(
            self,
            ItemKind::Alias | ItemKind::Const | ItemKind::Static | ItemKind::Use
        )
    }
}

/// A visibility. Its path can only name a module around the item, so a count of levels says which.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RawVisibility {
    Public,
    /// Within the module this far above the item's own.
    Up(usize),
    /// Within the module this far below the crate's root.
    BelowRoot(usize),
}

impl RawVisibility {
    /// Reads a visibility, and says how many tokens it has.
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

/// An item that `cfg` keeps.
#[derive(Clone)]
pub struct Item {
    pub kind: ItemKind,
    pub attrs: Attrs,
    /// For a procedural macro: the brackets of each outer attribute, with the span of its `#`.
    pub written_attrs: Vec<Group>,
    written_visibility: Vec<TokenTree>,
    pub visibility: RawVisibility,
    /// The identifier after the keyword.
    pub name: Option<Ident>,
    /// Its name, or else its first token.
    pub span: Span,
    /// Its tokens after the visibility, without the final braces or semicolon.
    pub head: Vec<TokenTree>,
    /// The final braces.
    pub body: Option<Group>,
    /// What is in those braces, if they were left empty to be lexed later.
    pub unlexed: Option<LazyTokens>,
}

impl Item {
    /// Its first token after the attributes.
    pub fn start(&self) -> Span {
        let first = self.written_visibility.first().or(self.head.first());
        first.map_or(self.span, TokenTree::span)
    }

    /// What is in its final braces.
    pub fn inside(&self) -> LazyTokens {
        let lexed = || {
            self.body
                .as_ref()
                .map(Group::stream)
                .unwrap_or_default()
                .into()
        };
        self.unlexed.clone().unwrap_or_else(lexed)
    }

    /// The item with its braces emptied.
    pub fn outline(&self) -> TokenStream {
        self.with_end(
            self.body
                .as_ref()
                .map(|_| Group::new(Delimiter::Brace, TokenStream::new())),
        )
    }

    /// The whole item.
    pub fn tokens(&self) -> TokenStream {
        self.with_end(self.body.clone())
    }

    /// The item as a procedural macro sees it, with these attributes.
    pub fn with_attrs(&self, attrs: &[&WrittenAttr]) -> TokenStream {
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

/// The items among `tokens`, and the inner attributes: `None` if those remove the whole.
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
        let written_attrs = std::mem::take(&mut outer);
        let code = (body.iter()).filter(|_| kind == ItemKind::Fn || kind.has_members());
        let contents = written_attrs.iter().map(Group::stream);
        if let Some(attrs) = cfg.attrs(contents.chain(code.flat_map(inner_attributes)))
            && end > 0
        {
            let span = name.as_ref().map_or(rest[0].span(), Ident::span);
            let head = rest[..end].to_vec();
            items.push(Item {
                kind,
                attrs,
                written_attrs,
                written_visibility,
                visibility,
                name,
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

/// The contents of each `#![..]` that `body` starts with.
fn inner_attributes(body: &Group) -> impl Iterator<Item = TokenStream> {
    let mut tokens = body.stream().into_iter();
    std::iter::from_fn(move || {
        let is_next =
            is_punct(tokens.next().as_ref(), '#') && is_punct(tokens.next().as_ref(), '!');
        as_group(
            tokens.next().as_ref().filter(|_| is_next),
            Delimiter::Bracket,
        )
        .map(Group::stream)
    })
}

fn kind_and_name(tokens: &[TokenTree]) -> (ItemKind, Option<Ident>) {
    let word = |at: usize| as_name(tokens.get(at)).map_or("", Name::as_str);
    let is_literal = |at: usize| matches!(tokens.get(at), Some(TokenTree::Literal(_)));
    let (kind, name) = classify(&word, &is_literal);
    match name.and_then(|at| tokens.get(at)) {
        Some(TokenTree::Ident(ident)) => (kind, Some(ident.clone())),
        _ => (kind, None),
    }
}

/// An item's kind, and the index of its name. `word` gives each token that is one, and else nothing.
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
