//! Attributes, and the `cfg` predicates in them.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use proc_macro2::{Delimiter, Group, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote_spanned};
use syn::parse::Parser;
use syn::punctuated::Punctuated;

use super::hygiene::{name_of, unmarked};
use super::tokens::{
    any_ident, as_group, as_name, is_punct, split_commas, string_value, ungrouped,
};
use crate::front::intern::Name;

/// Whether rustc itself handles the attribute `name`, which then cannot rewrite an item.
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

/// Whether the attributes whose paths start with `name` are for a tool, and so are no macros.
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
    /// What is in its brackets, or after its `=`.
    pub args: TokenStream,
    /// Its whole path, if that may name a macro.
    pub macro_path: Option<TokenStream>,
}

impl Attr {
    /// Whether this may be a procedural macro, other than our own.
    pub fn is_foreign(&self) -> bool {
        self.macro_path.is_some() && !matches!(self.name.as_str(), "kernel" | "overlay")
    }
}

/// An attribute as a procedural macro sees it.
pub struct WrittenAttr {
    /// What is in its brackets.
    content: TokenStream,
    pub span: Span,
    /// `None` for documentation and for a tool's.
    pub attr: Option<Attr>,
}

impl WrittenAttr {
    /// Whether it is the built-in attribute `name`.
    pub fn is(&self, name: &str) -> bool {
        (self.attr.as_ref()).is_some_and(|attr| attr.name == name && attr.macro_path.is_none())
    }
}

impl ToTokens for WrittenAttr {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let content = &self.content;
        tokens.extend(quote_spanned!(self.span=> #[#content]));
    }
}

/// The attributes of one thing, with `cfg_attr` applied and documentation left out.
#[derive(Clone, Debug, Default)]
pub struct Attrs(pub Vec<Attr>);

impl Attrs {
    pub fn all<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a TokenStream> {
        self.0
            .iter()
            .filter(move |attr| attr.name == name)
            .map(|attr| &attr.args)
    }

    pub fn get(&self, name: &str) -> Option<TokenStream> {
        self.all(name).next().cloned()
    }

    /// Whether one of them may be a macro, other than a derive.
    pub fn may_have_macro(&self) -> bool {
        self.0.iter().any(|attr| attr.macro_path.is_some())
    }

    pub fn has(&self, name: &str) -> bool {
        self.all(name).next().is_some()
    }
}

/// A crate's configuration.
pub struct Cfg {
    set: BTreeSet<(String, Option<String>)>,
    /// Each option that was asked about, as source text, and whether it held.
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

    /// Reads attributes from the contents of their brackets; `None` if a `cfg` removes their owner.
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

    /// The attributes in these brackets, with `cfg_attr` applied. Their owner must be one that `cfg` keeps.
    pub fn written_attrs(&self, brackets: &[Group]) -> Vec<WrittenAttr> {
        let mut attrs = Vec::new();
        for group in brackets {
            let is_conditional = as_name(group.stream().into_iter().next().as_ref())
                .is_some_and(|name| name == "cfg_attr");
            self.read(group.stream(), &mut |content, attr| {
                let first = content
                    .clone()
                    .into_iter()
                    .next()
                    .filter(|_| is_conditional);
                let span = first.map_or(group.span(), |first| first.span());
                attrs.push(WrittenAttr {
                    content,
                    span,
                    attr,
                });
            });
        }
        attrs
    }

    /// A type as a derive sees it: with `cfg` and `cfg_attr` applied to its parameters, variants and fields.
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
            let applied = self.written_attrs(&Vec::from_iter(brackets));
            if let Ok(parsed) = syn::Attribute::parse_outer.parse2(quote::quote!(#(#applied)*)) {
                *attrs = parsed;
            }
            Some(pair)
        };
        *list = std::mem::take(list)
            .into_pairs()
            .filter_map(configure)
            .collect();
    }

    /// Visits what an attribute's brackets hold, or for `cfg_attr` each one that applies. `None` at a
    /// `cfg` that does not hold.
    fn read(
        &self,
        content: TokenStream,
        visit: &mut dyn FnMut(TokenStream, Option<Attr>),
    ) -> Option<()> {
        let attr = parse(content.clone());
        match &attr {
            Some(attr) if attr.name == "cfg" && !self.holds(attr.args.clone()) => return None,
            // Outside a test build rustc removes the item, which may use macros that only tests have.
            Some(Attr {
                name,
                macro_path: None,
                ..
            }) if matches!(name.as_str(), "test" | "bench") && !self.holds(quote::quote!(test)) => {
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

/// The attribute whose brackets hold `content`, unless it is documentation or a tool's.
fn parse(content: TokenStream) -> Option<Attr> {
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
