//! The device library's `#[each]` attribute, which repeats an impl or a function for several types.
//!
//! std uses `macro_rules!` for this, but expanding those would take time in every build. The copies
//! of an impl share its tokens, and differ only in what some type aliases stand for:
//!
//! ```text
//! #[each(T in [u8, u16])]
//! impl Add for T { .. }
//! ```

use proc_macro2::{Delimiter, Ident, TokenStream, TokenTree};

use super::*;
use crate::front::syntax::hygiene::DefinitionSite;
use crate::front::syntax::items::{Item, Lazy};
use crate::front::syntax::tokens::{as_group, as_name, regroup, split_commas};

impl DefCollector<'_> {
    /// Adds a copy of a function for each row of its `#[each]`. A row's first type also replaces
    /// the `T` in names such as `name_T`.
    pub(super) fn function_family(&mut self, item: &Item) {
        let (head, body) = (&item.head, &item.body);
        let function = quote::quote!(pub #(#head)* #body);
        for row in each_rows(item.attrs.get("each").unwrap_or_default()) {
            let suffix = format!("_{}", row[0].1);
            let replacement = |name: Name| match row.iter().find(|entry| entry.0 == name) {
                Some(entry) => Some(entry.1.clone()),
                None => name.as_str().split('_').any(|word| word == "T").then(|| {
                    let name = name.as_str().replace("_T", &suffix);
                    TokenTree::from(Ident::new(&name, item.span)).into()
                }),
            };
            let copy = substitute(function.clone(), &replacement);
            self.collect(copy, DefinitionSite::default());
        }
    }

    /// The aliases of each copy of an impl: one copy for each choice of a row from every `#[each]`.
    pub(super) fn impl_copies(&self, item: &Item) -> Vec<Aliases> {
        let mut copies = vec![Vec::new()];
        for each in item.attrs.all("each").filter(|_| self.krate().is_library()) {
            let alias = |(name, ty)| (name, Rc::new(Lazy::new(ty)));
            let aliases = |row: Vec<_>| Vec::from_iter(row.into_iter().map(alias));
            let rows = Vec::from_iter(each_rows(each.clone()).into_iter().map(aliases));
            let extend =
                |copy: &Aliases| Vec::from_iter(rows.iter().map(|row| [&copy[..], row].concat()));
            copies = copies.iter().flat_map(extend).collect();
        }
        copies
    }
}

/// Parses `T in [a, b]` or `(T, U) in [(a, b), (c, d)]` into rows of names and types.
fn each_rows(tokens: TokenStream) -> Vec<Vec<(Name, TokenStream)>> {
    let tokens: Vec<_> = tokens.into_iter().collect();
    let several = as_group(tokens.first(), Delimiter::Parenthesis);
    let names: Vec<_> = match several {
        Some(group) => Vec::from_iter(group.stream().into_iter().filter_map(|t| as_name(Some(&t)))),
        None => as_name(tokens.first()).into_iter().collect(),
    };
    let rows = as_group(tokens.last(), Delimiter::Bracket).map(|list| split_commas(list.stream()));
    let row = |row: TokenStream| {
        let types = match row.clone().into_iter().next() {
            Some(TokenTree::Group(group)) if several.is_some() => split_commas(group.stream()),
            _ => vec![row],
        };
        names.iter().copied().zip(types).collect()
    };
    rows.into_iter().flatten().map(row).collect()
}

/// Replaces each identifier in `tokens` for which `replacement` returns something.
fn substitute(
    tokens: TokenStream,
    replacement: &impl Fn(Name) -> Option<TokenStream>,
) -> TokenStream {
    let replace = |token| match token {
        TokenTree::Group(group) => {
            let inside = substitute(group.stream(), replacement);
            regroup(group.delimiter(), inside, group.span()).into()
        }
        token => (as_name(Some(&token)).and_then(replacement)).unwrap_or_else(|| token.into()),
    };
    tokens.into_iter().map(replace).collect()
}
