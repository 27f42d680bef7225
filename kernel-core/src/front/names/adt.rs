//! Structs, enums and unions, and what is derived for them.

use proc_macro2::Span;
use quote::ToTokens;

use super::attributes::Target;
use super::collect::Context;
use super::pending::Work;
use super::*;
use crate::front::syntax::derive::{self, Shape, Subject};
use crate::front::syntax::hygiene::{DefinitionSite, name_of};
use crate::front::syntax::items::{Item, RawVisibility};
use crate::front::syntax::tokens::{any_ident, split_commas, ungrouped};

/// A variant and those of its fields that `cfg` keeps. A struct or union has one, with no syntax.
type Kept<'a> = (Option<&'a syn::Variant>, VariantShape, Vec<&'a syn::Field>);

/// A built-in derive, with the index of the attribute that lists it.
type BuiltIn = (usize, Name, Span);

/// A type's built-in derives, each of which is expanded when an impl of its trait is first sought for the type.
pub(super) struct Derives {
    input: syn::DeriveInput,
    context: Context,
    done: RefCell<FxHashSet<Name>>,
}

impl DefMap {
    /// Expands the derive of the trait `of` for `adt`, if it has one.
    pub(super) fn derive(&self, adt: DefId, of: Name) {
        let derives = self.derives.borrow().get(&adt).cloned();
        if let Some(derives) = derives
            && derive::is_known(of.as_str())
            && derives.done.borrow_mut().insert(of)
        {
            let attrs = &self.def(adt).attrs;
            let built_in = self.built_in_derives(&derives.context.scope, attrs);
            let mut collector = Collector::resume(self, derives.context.clone());
            collector.derive(&derives.input, attrs, &built_in, of);
        }
    }

    fn built_in_derives(&self, scope: &Scope, attrs: &Attrs) -> Vec<BuiltIn> {
        let lists = attrs.all("derive").enumerate();
        let paths = lists.flat_map(|(at, list)| {
            split_commas(list.clone())
                .into_iter()
                .map(move |path| (at, path))
        });
        let built_in = |(at, path)| {
            let path: syn::Path = syn::parse2(path).ok()?;
            match self.attribute_target(scope, &path) {
                Target::BuiltIn(name) => Some((at, name, path.segments[0].ident.span())),
                _ => None,
            }
        };
        paths.filter_map(built_in).collect()
    }
}

fn kept_variants<'a>(input: &'a syn::DeriveInput, cfg: &Cfg) -> Vec<Kept<'a>> {
    let kept = |fields: &'a syn::Fields| {
        let shape = match fields {
            syn::Fields::Named(_) => VariantShape::Named,
            syn::Fields::Unnamed(_) => VariantShape::Tuple,
            syn::Fields::Unit => VariantShape::Unit,
        };
        (
            shape,
            fields
                .iter()
                .filter(|field| cfg.keeps(&field.attrs))
                .collect(),
        )
    };
    match &input.data {
        syn::Data::Struct(data) => {
            let (shape, fields) = kept(&data.fields);
            vec![(None, shape, fields)]
        }
        syn::Data::Union(data) => {
            let fields = data
                .fields
                .named
                .iter()
                .filter(|field| cfg.keeps(&field.attrs));
            vec![(None, VariantShape::Named, fields.collect())]
        }
        syn::Data::Enum(data) => {
            let variants = data
                .variants
                .iter()
                .filter(|variant| cfg.keeps(&variant.attrs));
            let describe = |variant: &'a syn::Variant| {
                let (shape, fields) = kept(&variant.fields);
                (Some(variant), shape, fields)
            };
            variants.map(describe).collect()
        }
    }
}

impl Collector<'_> {
    pub(super) fn adt(&mut self, item: &Item) {
        let input: syn::DeriveInput = match syn::parse2(item.tokens()) {
            Ok(input) => input,
            Err(error) => return self.define_error(item, Namespace::Type, error.into()),
        };
        let kind = match input.data {
            syn::Data::Struct(_) => AdtKind::Struct,
            syn::Data::Enum(_) => AdtKind::Enum,
            syn::Data::Union(_) => AdtKind::Union,
        };
        let variants = kept_variants(&input, self.map.cfg(self.context.scope.module));
        let generics = Box::new(input.generics.clone());
        let adt = Adt {
            kind,
            generics,
            variant_count: variants.len() as u32,
        };
        let id = self.define(self.def(item, DefKind::Adt(adt)), Namespace::Type);
        let adt = self.map.def(id);
        for (index, (syntax, shape, fields)) in variants.into_iter().enumerate() {
            let field = |(index, field): (usize, &syn::Field)| Field {
                name: field
                    .ident
                    .as_ref()
                    .map_or_else(|| Name::new(&index.to_string()), name_of),
                visibility: match kind {
                    AdtKind::Enum => Visibility::Public,
                    _ => self
                        .visibility(RawVisibility::read(&ungrouped(field.vis.to_token_stream())).0),
                },
                ty: field.ty.clone(),
            };
            let fields: Vec<_> = fields.into_iter().enumerate().map(field).collect();
            let constructor_visibility = (fields.iter().map(|field| field.visibility))
                .chain(
                    (adt.attrs.has("non_exhaustive"))
                        .then(|| self.visibility(RawVisibility::BelowRoot(0))),
                )
                .fold(adt.visibility, |a, b| self.map.narrower(a, b));
            let discriminant = syntax.and_then(|variant| variant.discriminant.as_ref());
            let discriminant = discriminant.map(|(_, value)| Box::new(value.clone()));
            let variant = DefKind::Variant(Variant {
                index,
                shape,
                fields,
                discriminant,
            });
            let mut def = adt.child(id, adt.scope.clone(), adt.pos, variant);
            def.name = syntax.map_or(adt.name, |variant| name_of(&variant.ident));
            let variant = self.map.add(def);
            if kind == AdtKind::Struct && shape != VariantShape::Named {
                self.bind(
                    adt.name,
                    Namespace::Value,
                    Res::Def(variant),
                    constructor_visibility,
                );
            }
        }
        if item.attrs.has("derive") {
            let derives = Derives {
                input,
                context: self.context.clone(),
                done: RefCell::default(),
            };
            self.map.derives.borrow_mut().insert(id, Rc::new(derives));
            if !self.krate().is_library() {
                self.postpone(Work::Derives(item.clone()));
            }
        }
    }

    /// Expands these derives for a type as it is now, before an attribute macro replaces it.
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

    fn derive(&mut self, input: &syn::DeriveInput, attrs: &Attrs, derives: &[BuiltIn], of: Name) {
        let cfg = self.map.cfg(self.context.scope.module);
        let list_of = |name| {
            derives
                .iter()
                .find(|derive| derive.1 == name)
                .map(|derive| derive.0)
        };
        // `Clone` knows nothing of a `Copy` in a later attribute.
        let copies = list_of("Copy").is_some() && list_of("Copy") <= list_of("Clone");
        let shapes = kept_variants(input, cfg)
            .into_iter()
            .map(|(variant, _, fields)| {
                let attrs = variant.and_then(|variant| cfg.parsed_attrs(&variant.attrs));
                let fields = fields.into_iter().enumerate().map(|(index, field)| {
                    (
                        field.ident.clone().map_or(index.into(), syn::Member::Named),
                        &field.ty,
                    )
                });
                Shape {
                    variant: variant.map(|variant| &variant.ident),
                    is_default: attrs.is_some_and(|attrs| attrs.has("default")),
                    fields: fields.collect(),
                }
            });
        let has_repr = |names: &[&str]| {
            attrs.all("repr").any(|hints| {
                any_ident(hints.clone(), &mut |hint, _| {
                    names.contains(&name_of(hint).as_str())
                })
            })
        };
        let subject = Subject {
            name: &input.ident,
            generics: &input.generics,
            shapes: shapes.collect(),
            is_packed: has_repr(&["packed"]),
            has_wide_repr: has_repr(&["u64", "usize", "i128", "u128"]),
            clones_by_copy: matches!(input.data, syn::Data::Union(_))
                || copies && input.generics.type_params().next().is_none(),
        };
        let bodies = &self.map.krate(self.krate()).impls.bodies;
        let unread = bodies.borrow().len();
        let provides = |name: Name| {
            name == of || name == "Clone" && of == "TrivialClone" && subject.clones_by_copy
        };
        for &(.., span) in derives.iter().filter(|derive| provides(derive.1)) {
            let crates = [CrateId::CORE.0, CrateId::RUNTIME.0];
            let tokens = derive::expand(of.as_str(), &subject, crates, span);
            self.collect(tokens, DefinitionSite::default());
        }
        // Derived code defines nothing.
        bodies.borrow_mut().truncate(unread);
    }
}
