//! Conditional compilation: `cfg` and `cfg_attr`. This mirrors `rustc_expand::config`.
//!
//! rustc strips the AST in one pass. Here each part of the front end tests the attributes of what
//! it is about to use.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use proc_macro2::{Delimiter, Group, TokenStream};
use quote::ToTokens;
use syn::parse::Parser;
use syn::punctuated::Punctuated;

use super::attrs::{Attr, Attrs, RawAttr, parse};
use super::hygiene::{name_of, unmarked};
use super::tokens::{any_ident, as_group, as_name, split_commas, string_value, ungrouped};

/// The `cfg` options of a crate.
pub struct Cfg {
    set: BTreeSet<(String, Option<String>)>,
    /// Each option that was tested, as source text, with its value. The stub has rustc confirm
    /// these.
    pub asked: RefCell<BTreeMap<String, bool>>,
}

impl Cfg {
    pub fn new(set: BTreeSet<(String, Option<String>)>) -> Cfg {
        Cfg {
            set,
            asked: RefCell::default(),
        }
    }

    /// Whether a predicate holds.
    pub fn holds(&self, predicate: TokenStream) -> bool {
        let tokens = ungrouped(predicate);
        let Some(name) = as_name(tokens.first()) else {
            return false;
        };
        if let Some(group) = as_group(tokens.get(1), Delimiter::Parenthesis) {
            let mut parts = split_commas(group.stream())
                .into_iter()
                .map(|part| self.holds(part));
            return match name.as_str() {
                "all" => parts.all(|holds| holds),
                "any" => parts.any(|holds| holds),
                "not" => parts.next() == Some(false),
                _ => false,
            };
        }
        if name == "true" || name == "false" {
            return name == "true";
        }
        let value = tokens
            .get(2)
            .and_then(|token| string_value(token.to_token_stream()));
        let option = unmarked(&tokens[0].to_string());
        let text = value
            .as_ref()
            .map_or(option.clone(), |value| format!("{option} = {value:?}"));
        let holds = self.set.contains(&(name.to_string(), value));
        self.asked.borrow_mut().insert(text, holds);
        holds
    }

    /// Parses attributes from the contents of their square brackets. Returns `None` if a `cfg`
    /// removes the item that has them.
    pub fn attrs(&self, contents: impl IntoIterator<Item = TokenStream>) -> Option<Attrs> {
        let mut attrs = Attrs::default();
        let mut keep = |_, attr: Option<Attr>| attrs.0.extend(attr.filter(|a| a.name != "cfg"));
        (contents.into_iter()).try_for_each(|content| self.read(content, &mut keep))?;
        Some(attrs)
    }

    /// [`Cfg::attrs`] for parsed attributes.
    pub fn parsed_attrs(&self, attrs: &[syn::Attribute]) -> Option<Attrs> {
        self.attrs(attrs.iter().map(|attr| attr.meta.to_token_stream()))
    }

    pub fn keeps(&self, attrs: &[syn::Attribute]) -> bool {
        attrs.is_empty() || self.parsed_attrs(attrs).is_some()
    }

    /// The attributes in these brackets, with `cfg_attr` applied. The item that has them must be
    /// one that `cfg` keeps.
    pub fn raw_attrs(&self, brackets: &[Group]) -> Vec<RawAttr> {
        let mut attrs = Vec::new();
        for group in brackets {
            let first_token = |tokens: TokenStream| tokens.into_iter().next();
            let is_conditional = as_name(first_token(group.stream()).as_ref())
                .is_some_and(|name| name == "cfg_attr");
            self.read(group.stream(), &mut |content, attr| {
                let first = first_token(content.clone()).filter(|_| is_conditional);
                let span = first.map_or(group.span(), |first| first.span());
                attrs.push(RawAttr {
                    content,
                    span,
                    attr,
                });
            });
        }
        attrs
    }

    /// The input that a derive receives for a type: `cfg` and `cfg_attr` are applied to its
    /// parameters, variants and fields.
    pub fn derive_input(&self, item: TokenStream) -> TokenStream {
        let has_cfg = any_ident(item.clone(), &mut |word, _| {
            matches!(name_of(word).as_str(), "cfg" | "cfg_attr")
        });
        let Some(Ok(mut input)) = has_cfg.then(|| syn::parse2::<syn::DeriveInput>(item.clone()))
        else {
            return item;
        };
        let fields = |fields: &mut syn::Fields| match fields {
            syn::Fields::Named(list) => self.configure(&mut list.named, |field| &mut field.attrs),
            syn::Fields::Unnamed(list) => self.configure(&mut list.unnamed, |f| &mut f.attrs),
            syn::Fields::Unit => {}
        };
        self.configure(&mut input.generics.params, |param| match param {
            syn::GenericParam::Lifetime(param) => &mut param.attrs,
            syn::GenericParam::Type(param) => &mut param.attrs,
            syn::GenericParam::Const(param) => &mut param.attrs,
        });
        match &mut input.data {
            syn::Data::Struct(data) => fields(&mut data.fields),
            syn::Data::Union(data) => self.configure(&mut data.fields.named, |f| &mut f.attrs),
            syn::Data::Enum(data) => {
                self.configure(&mut data.variants, |variant| &mut variant.attrs);
                (data.variants.iter_mut()).for_each(|variant| fields(&mut variant.fields));
            }
        }
        input.into_token_stream()
    }

    fn configure<T, P>(
        &self,
        list: &mut Punctuated<T, P>,
        attrs_of: fn(&mut T) -> &mut Vec<syn::Attribute>,
    ) {
        let configure = |mut pair: syn::punctuated::Pair<T, P>| {
            let attrs = attrs_of(pair.value_mut());
            self.keeps(attrs).then_some(())?;
            let tokens = attrs.iter().flat_map(ToTokens::to_token_stream);
            let brackets = tokens.filter_map(|t| as_group(Some(&t), Delimiter::Bracket).cloned());
            let applied = self.raw_attrs(&Vec::from_iter(brackets));
            if let Ok(parsed) = syn::Attribute::parse_outer.parse2(quote::quote!(#(#applied)*)) {
                *attrs = parsed;
            }
            Some(pair)
        };
        let pairs = std::mem::take(list).into_pairs();
        *list = pairs.filter_map(configure).collect();
    }

    /// Visits an attribute or, for a `cfg_attr` that holds, each attribute inside it. Returns
    /// `None` at a `cfg` that does not hold.
    fn read(
        &self,
        content: TokenStream,
        visit: &mut dyn FnMut(TokenStream, Option<Attr>),
    ) -> Option<()> {
        let attr = parse(content.clone());
        match &attr {
            Some(attr) if attr.name == "cfg" && !self.holds(attr.args.clone()) => return None,
            // Outside a test build rustc removes such an item, which may use macros that only tests
            // have.
            Some(attr)
                if (attr.is("test") || attr.is("bench")) && !self.holds(quote::quote!(test)) =>
            {
                return None;
            }
            Some(attr) if attr.name == "cfg_attr" => {
                let mut parts = split_commas(attr.args.clone()).into_iter();
                if parts.next().is_some_and(|predicate| self.holds(predicate)) {
                    return parts.try_for_each(|part| self.read(part, visit));
                }
            }
            _ => visit(content, attr),
        }
        Some(())
    }
}
