//! Decides when a type's built-in derives are expanded. `syntax::derive` generates their code.
//!
//! rustc expands them with all other macros, in `rustc_builtin_macros::derive`. They define only
//! impls, so here each waits until an impl of its trait is needed for the type.

use std::iter;

use proc_macro2::Span;

use super::adt::{Kept, kept_variants};
use super::attr_macros::AttrRes;
use super::collect::ItemContext;
use super::*;
use crate::front::syntax::derive::{self, TypeDef, VariantInfo};
use crate::front::syntax::hygiene::{DefinitionSite, name_of};
use crate::front::syntax::items::Item;
use crate::front::syntax::tokens::{any_ident, split_commas};

/// A built-in derive, with the index of the attribute that lists it.
type BuiltIn = (usize, Name, Span);

/// What is needed to expand a type's built-in derives later.
pub(super) struct Derives {
    pub input: syn::DeriveInput,
    pub context: ItemContext,
    pub done: RefCell<FxHashSet<Name>>,
}

impl DefMap {
    /// Expands the built-in derive of the trait `of` for `adt`, if it has one.
    pub(super) fn derive(&self, adt: DefId, of: Name) {
        if let Some(derives) = self.def(adt).as_adt().and_then(|adt| adt.derives.get())
            && derive::is_known(of.as_str())
            && derives.done.borrow_mut().insert(of)
        {
            let attrs = &self.def(adt).attrs;
            let built_in = self.built_in_derives(&derives.context.scope, attrs);
            let mut collector = DefCollector::resume(self, derives.context.clone());
            collector.derive(&derives.input, attrs, &built_in, of);
        }
    }

    fn built_in_derives(&self, scope: &Scope, attrs: &Attrs) -> Vec<BuiltIn> {
        let lists = attrs.all("derive").enumerate();
        let paths = lists.flat_map(|(at, list)| iter::repeat(at).zip(split_commas(list.clone())));
        let built_in = |(at, path)| {
            let path: syn::Path = syn::parse2(path).ok()?;
            match self.resolve_attribute(scope, &path) {
                AttrRes::BuiltIn(name) => Some((at, name, path.segments[0].ident.span())),
                _ => None,
            }
        };
        paths.filter_map(built_in).collect()
    }
}

impl DefCollector<'_> {
    /// Expands these derives at once, because an attribute macro is about to replace the type that
    /// they see.
    pub(super) fn derive_now(&mut self, item: &Item, derives: &[BuiltIn]) {
        let Some(Ok(input)) = (!derives.is_empty()).then(|| syn::parse2(item.tokens())) else {
            return;
        };
        let traits = derives.iter().map(|derive| derive.1);
        for of in traits
            .filter(|of| derive::is_known(of.as_str()))
            .chain([Name::new("TrivialClone")])
        {
            self.derive(&input, &item.attrs, derives, of);
        }
    }

    fn derive<'i>(
        &mut self,
        input: &'i syn::DeriveInput,
        attrs: &Attrs,
        derives: &[BuiltIn],
        of: Name,
    ) {
        let cfg = self.cfg();
        let list_of = |name| Some(derives.iter().find(|derive| derive.1 == name)?.0);
        // rustc's `Clone` derive does not see a `Copy` that a later attribute derives.
        let copies = list_of("Copy").is_some() && list_of("Copy") <= list_of("Clone");
        let info = |(variant, _, fields): Kept<'i>| {
            let attrs = variant.and_then(|variant| cfg.parsed_attrs(&variant.attrs));
            let fields = fields.into_iter().enumerate().map(|(index, field)| {
                let member = field.ident.clone().map_or(index.into(), syn::Member::Named);
                (member, &field.ty)
            });
            VariantInfo {
                variant: variant.map(|variant| &variant.ident),
                is_default: attrs.is_some_and(|attrs| attrs.has("default")),
                fields: fields.collect(),
            }
        };
        let has_repr = |names: &[&str]| {
            let hints = attrs.all("repr").cloned().collect();
            any_ident(hints, &mut |hint, _| {
                names.contains(&name_of(hint).as_str())
            })
        };
        let type_def = TypeDef {
            name: &input.ident,
            generics: &input.generics,
            variants: kept_variants(input, cfg).into_iter().map(info).collect(),
            is_packed: has_repr(&["packed"]),
            has_wide_repr: has_repr(&["u64", "usize", "i128", "u128"]),
            clones_by_copy: matches!(input.data, syn::Data::Union(_))
                || copies && input.generics.type_params().next().is_none(),
        };
        let bodies = &self.map.krate(self.krate()).impls.bodies;
        let queued = bodies.borrow().len();
        let provides = |name: Name| {
            name == of || name == "Clone" && of == "TrivialClone" && type_def.clones_by_copy
        };
        for &(.., span) in derives.iter().filter(|derive| provides(derive.1)) {
            let crates = [CrateId::CORE.0, CrateId::RUNTIME.0];
            let tokens = derive::expand(of.as_str(), &type_def, crates, span);
            self.collect(tokens, DefinitionSite::default());
        }
        // Derived methods contain no items, so their bodies need not be searched.
        bodies.borrow_mut().truncate(queued);
    }
}
