//! Structs, enums and unions, and what is derived for them.

use quote::ToTokens;

use super::collect::Context;
use super::*;
use crate::front::syntax::derive::{self, Shape, Subject};
use crate::front::syntax::hygiene::{DefinitionSite, name_of};
use crate::front::syntax::items::{Item, RawVisibility};
use crate::front::syntax::tokens::{any_ident, as_name, split_commas, ungrouped};

/// A variant and those of its fields that `cfg` keeps. A struct or union has one, with no syntax.
type Kept<'a> = (Option<&'a syn::Variant>, Form, Vec<&'a syn::Field>);

/// A type's derives, each of which is expanded when an impl of its trait is first sought for the type.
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
            Collector::resume(self, derives.context.clone()).derive(adt, &derives.input, of);
        }
    }
}

fn kept_variants<'a>(input: &'a syn::DeriveInput, cfg: &Cfg) -> Vec<Kept<'a>> {
    let kept = |fields: &'a syn::Fields| {
        let form = match fields {
            syn::Fields::Named(_) => Form::Named,
            syn::Fields::Unnamed(_) => Form::Tuple,
            syn::Fields::Unit => Form::Unit,
        };
        (
            form,
            fields
                .iter()
                .filter(|field| cfg.keeps(&field.attrs))
                .collect(),
        )
    };
    match &input.data {
        syn::Data::Struct(data) => {
            let (form, fields) = kept(&data.fields);
            vec![(None, form, fields)]
        }
        syn::Data::Union(data) => {
            let fields = data
                .fields
                .named
                .iter()
                .filter(|field| cfg.keeps(&field.attrs));
            vec![(None, Form::Named, fields.collect())]
        }
        syn::Data::Enum(data) => {
            let variants = data
                .variants
                .iter()
                .filter(|variant| cfg.keeps(&variant.attrs));
            let describe = |variant: &'a syn::Variant| {
                let (form, fields) = kept(&variant.fields);
                (Some(variant), form, fields)
            };
            variants.map(describe).collect()
        }
    }
}

impl Collector<'_> {
    pub(super) fn adt(&mut self, item: &Item) {
        let input: syn::DeriveInput = match syn::parse2(item.tokens()) {
            Ok(input) => input,
            Err(error) => return self.define_fault(item, Namespace::Type, error.into()),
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
        let mut def = self.def(item, DefKind::Adt(adt));
        // A derive that adds a destructor changes what every use of the type does.
        let derives = item
            .attrs
            .all("derive")
            .flat_map(|list| ungrouped(list.clone()));
        let dropping = derives
            .filter_map(|token| as_name(Some(&token)))
            .find(|name| name.as_str().contains("Drop"));
        def.rewritten_by = def.rewritten_by.or(dropping);
        let id = self.define(def, Namespace::Type);
        let adt = self.map.def(id);
        for (index, (syntax, form, fields)) in variants.into_iter().enumerate() {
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
                form,
                fields,
                discriminant,
            });
            let mut def = adt.child(id, adt.scope.clone(), adt.pos, variant);
            def.name = syntax.map_or(adt.name, |variant| name_of(&variant.ident));
            let variant = self.map.add(def);
            if kind == AdtKind::Struct && form != Form::Named {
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
        }
    }

    /// The derive that `path` names, if it is one that we know.
    fn known_derive(&self, path: &syn::Path) -> Option<Name> {
        let name = match self
            .map
            .resolve_path(&self.context.scope, path, Namespace::Macro)
        {
            Some(Res::Foreign(Foreign::Std, name)) => name,
            Some(Res::Foreign(Foreign::Crate(path, _), name))
                if resolve::crate_of(path) == "bytemuck_derive" =>
            {
                name
            }
            Some(_) => return None,
            None => name_of(&path.segments.last()?.ident),
        };
        derive::is_known(name.as_str()).then_some(name)
    }

    fn derive(&mut self, adt: DefId, input: &syn::DeriveInput, of: Name) {
        let (def, cfg) = (self.map.def(adt), self.map.cfg(adt));
        let known =
            |path: syn::Path| Some((self.known_derive(&path)?, path.segments[0].ident.span()));
        let (mut derives, mut copies) = (Vec::new(), false);
        for list in def.attrs.all("derive") {
            let paths = split_commas(list.clone()).into_iter();
            let listed: Vec<_> = paths
                .filter_map(|path| known(syn::parse2(path).ok()?))
                .collect();
            let has = |derives: &[(Name, _)], name| derives.iter().any(|derive| derive.0 == name);
            derives.extend(&listed);
            // `Clone` knows nothing of a `Copy` in a later attribute.
            copies |= has(&listed, "Clone") && has(&derives, "Copy");
        }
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
            def.attrs.all("repr").any(|hints| {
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
        let unread = self.map.unread_bodies.borrow().len();
        let provides = |name: Name| {
            name == of || name == "Clone" && of == "TrivialClone" && subject.clones_by_copy
        };
        for (_, span) in derives.into_iter().filter(|derive| provides(derive.0)) {
            let crates = [CrateId::CORE.0, CrateId::RUNTIME.0];
            let tokens = derive::expand(of.as_str(), &subject, crates, span);
            self.collect(tokens, DefinitionSite::default());
        }
        // Derived code defines nothing.
        self.map.unread_bodies.borrow_mut().truncate(unread);
    }
}
