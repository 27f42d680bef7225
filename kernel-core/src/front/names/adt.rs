//! Defines structs, enums and unions with their variants and constructors, as
//! `rustc_resolve::build_reduced_graph` does.

use quote::ToTokens;

use super::derives::Derives;
use super::invocations::InvocationKind;
use super::*;
use crate::front::syntax::hygiene::name_of;
use crate::front::syntax::items::{Item, RawVisibility};
use crate::front::syntax::tokens::ungrouped;

/// A variant and those of its fields that `cfg` keeps. A struct or union has one variant, which has
/// no `syn::Variant`.
pub(super) type Kept<'a> = (Option<&'a syn::Variant>, VariantShape, Vec<&'a syn::Field>);

pub(super) fn kept_variants<'a>(input: &'a syn::DeriveInput, cfg: &Cfg) -> Vec<Kept<'a>> {
    let kept = |variant, fields: &'a syn::Fields| {
        let shape = match fields {
            syn::Fields::Named(_) => VariantShape::Named,
            syn::Fields::Unnamed(_) => VariantShape::Tuple,
            syn::Fields::Unit => VariantShape::Unit,
        };
        (variant, shape, kept_fields(fields, cfg))
    };
    match &input.data {
        syn::Data::Struct(data) => vec![kept(None, &data.fields)],
        syn::Data::Union(data) => vec![(
            None,
            VariantShape::Named,
            kept_fields(&data.fields.named, cfg),
        )],
        syn::Data::Enum(data) => (data.variants.iter())
            .filter(|variant| cfg.keeps(&variant.attrs))
            .map(|variant| kept(Some(variant), &variant.fields))
            .collect(),
    }
}

fn kept_fields<'a>(
    all: impl IntoIterator<Item = &'a syn::Field>,
    cfg: &Cfg,
) -> Vec<&'a syn::Field> {
    Vec::from_iter(all.into_iter().filter(|field| cfg.keeps(&field.attrs)))
}

impl DefCollector<'_> {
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
        let variants = kept_variants(&input, self.cfg());
        let generics = Box::new(input.generics.clone());
        let adt = Adt {
            kind,
            generics,
            variant_count: variants.len() as u32,
            derives: OnceCell::new(),
        };
        let id = self.define(self.def(item, DefKind::Adt(adt)), Namespace::Type);
        let adt = self.map.def(id);
        for (index, (syntax, shape, fields)) in variants.into_iter().enumerate() {
            let field = |(index, field): (usize, &syn::Field)| Field {
                name: (field.ident.as_ref()).map_or_else(|| Name::new(&index.to_string()), name_of),
                visibility: match kind {
                    AdtKind::Enum => Visibility::Public,
                    _ => self
                        .visibility(RawVisibility::read(&ungrouped(field.vis.to_token_stream())).0),
                },
                ty: field.ty.clone(),
            };
            let fields: Vec<_> = fields.into_iter().enumerate().map(field).collect();
            // A constructor is only as visible as its fields, and `non_exhaustive` keeps it inside
            // the crate.
            let in_crate = || self.visibility(RawVisibility::BelowRoot(0));
            let visibility = (fields.iter().map(|field| field.visibility))
                .chain(adt.attrs.has("non_exhaustive").then(in_crate))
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
                let binding = (Res::Def(variant), visibility);
                self.module().bind(adt.name, Namespace::Value, binding);
            }
        }
        if let Some(data) = adt.as_adt().filter(|_| item.attrs.has("derive")) {
            let derives = Derives {
                input,
                context: self.context.clone(),
                done: RefCell::default(),
            };
            data.derives.get_or_init(|| Box::new(derives));
            if !self.krate().is_library() {
                self.queue_invocation(InvocationKind::Derive(item.clone()));
            }
        }
    }
}
