//! Generates the impls for Rust's built-in derives, and for the marker derives that kernels use.
//!
//! This mirrors `rustc_builtin_macros::deriving`, but produces tokens instead of AST. The generated
//! code calls the fields' methods in the same order as rustc's, because those calls may have
//! effects.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote_spanned};

use super::attrs::Attrs;
use super::hygiene::{crate_root, name_of};
use super::tokens::any_ident;

/// A struct's fields, or one variant of an enum.
pub struct VariantInfo<'a> {
    /// `None` for a struct.
    pub variant: Option<&'a Ident>,
    pub is_default: bool,
    pub fields: Vec<(syn::Member, &'a syn::Type)>,
}

/// The type that an impl is derived for.
pub struct TypeDef<'a> {
    pub name: &'a Ident,
    pub generics: &'a syn::Generics,
    pub variants: Vec<VariantInfo<'a>>,
    /// Whether `Clone` is a plain copy. It is for a union, and when `Copy` is derived for a type
    /// with no type parameters.
    pub clones_by_copy: bool,
    /// Whether its fields may be misaligned.
    pub is_packed: bool,
    /// Whether a `repr` lets its discriminants exceed an `i64`.
    pub has_wide_repr: bool,
}

/// Whether Rust or the runtime provides the derive `name`.
pub fn is_known(name: &str) -> bool {
    trait_module(name).is_some() || matches!(name, "TypeInfo" | "Pod" | "Zeroable")
}

fn trait_module(name: &str) -> Option<&'static str> {
    Some(match name {
        "Clone" | "TrivialClone" => "clone",
        "Copy" => "marker",
        "PartialEq" | "Eq" | "PartialOrd" | "Ord" => "cmp",
        "Default" => "default",
        "Debug" => "fmt",
        "Hash" => "hash",
        _ => return None,
    })
}

/// Generates the impl for `#[derive(name)]`. `crates` are the indices of `core` and of the runtime.
pub fn expand(name: &str, type_def: &TypeDef, crates: [u32; 2], span: Span) -> TokenStream {
    let [core, runtime] = crates.map(|index| crate_root(index, span));
    let ident = Ident::new(name, span);
    let path = match trait_module(name).map(|module| Ident::new(module, span)) {
        Some(module) => quote_spanned!(span=> #core::#module::#ident),
        None if name == "TypeInfo" => quote_spanned!(span=> #runtime::prelude::#ident),
        None => quote_spanned!(span=> #runtime::bytemuck::#ident),
    };
    let deriver = Deriver {
        type_def,
        core: core.clone(),
        span,
    };
    let method = deriver.method(name);
    let is_enum = type_def.variants.iter().any(|info| info.variant.is_some());
    let bounded = if name == "Default" && is_enum {
        Vec::new()
    } else {
        deriver.bounded_types()
    };
    let (parameters, arguments, clause) = type_def.generics.split_for_impl();
    let predicates = clause.into_iter().flat_map(|clause| &clause.predicates);
    let type_def = type_def.name;
    quote_spanned! {span=>
        #[automatically_derived(#core)]
        impl #parameters #path for #type_def #arguments where #(#predicates,)* #(#bounded: #path,)* {
            #method
        }
    }
}

/// Whether [`expand`] made the impl that has these attributes. Anyone may write
/// `automatically_derived`, but rustc lets no one give it an argument.
pub fn is_built_in(attrs: &Attrs) -> bool {
    attrs.has_with_arguments("automatically_derived")
}

/// Whether rustc's derived `PartialEq` compares a field of this type before the others. That
/// depends on how the type is written, so aliases do not count.
fn looks_scalar(ty: &syn::Type) -> bool {
    const NAMES: &str = "bool char f32 f64 i8 i16 i32 i64 i128 u8 u16 u32 u64 u128";
    match ty {
        syn::Type::Group(group) => looks_scalar(&group.elem),
        syn::Type::Reference(reference) => looks_scalar(&reference.elem),
        syn::Type::Path(path) => path
            .path
            .get_ident()
            .is_some_and(|ident| NAMES.split(' ').any(|name| name_of(ident) == name)),
        _ => false,
    }
}

struct Deriver<'a> {
    type_def: &'a TypeDef<'a>,
    core: Ident,
    span: Span,
}

impl Deriver<'_> {
    /// The types that the impl must bound: the type parameters, and field types that project from
    /// one, such as `T::Item`.
    fn bounded_types(&self) -> Vec<TokenStream> {
        let parameters = Vec::from_iter(self.type_def.generics.type_params().map(|p| &p.ident));
        let is_parameter = |ident: &Ident| parameters.iter().any(|p| name_of(p) == name_of(ident));
        let fields = self.type_def.variants.iter().flat_map(|info| &info.fields);
        let projections = fields.map(|(_, ty)| ty.to_token_stream()).filter(|ty| {
            any_ident(ty.clone(), &mut |ident, next| {
                is_parameter(ident) && super::tokens::is_punct(next, ':')
            })
        });
        let parameters = parameters.iter().map(|p| p.to_token_stream());
        parameters.chain(projections).collect()
    }

    fn binding(&self, side: &str, index: usize) -> Ident {
        format_ident!("__{side}{index}", span = self.span)
    }

    /// A reference to the field that `pattern` bound, or to a copy if it is packed.
    fn field(&self, side: &str, index: usize) -> TokenStream {
        let (core, binding) = (&self.core, self.binding(side, index));
        if self.type_def.is_packed {
            quote_spanned!(self.span=> &#core::intrinsics::read_unaligned(#binding))
        } else {
            binding.into_token_stream()
        }
    }

    /// `Self::Variant { field: value(index), .. }`, as an expression or a pattern.
    fn build(&self, info: &VariantInfo, value: impl Fn(usize) -> TokenStream) -> TokenStream {
        let variant = info.variant.into_iter();
        let members = info.fields.iter().map(|(member, _)| member);
        let values = (0..info.fields.len()).map(value);
        quote_spanned!(self.span=> Self #(::#variant)* { #(#members: #values),* })
    }

    fn pattern(&self, info: &VariantInfo, side: &str) -> TokenStream {
        self.build(info, |index| self.binding(side, index).into_token_stream())
    }

    /// Generates a comparison. If `self` and `other` are the same variant, it runs `step` on each
    /// pair of fields. It then evaluates `end`, with the discriminants in `__a` and `__b`.
    fn pairwise(
        &self,
        step: impl Fn(TokenStream, TokenStream) -> TokenStream,
        goes_first: impl Fn(&syn::Type) -> bool,
        end: TokenStream,
    ) -> TokenStream {
        let core = &self.core;
        let width = match self.type_def.has_wide_repr {
            true => Ident::new("i128", self.span),
            false => Ident::new("i64", self.span),
        };
        let with_fields = self
            .type_def
            .variants
            .iter()
            .filter(|info| !info.fields.is_empty());
        let arms = with_fields.map(|info| {
            let (a, b) = (self.pattern(info, "a"), self.pattern(info, "b"));
            let mut order: Vec<_> = (0..info.fields.len()).collect();
            order.sort_by_key(|&i| !goes_first(info.fields[i].1));
            let steps = (order.into_iter()).map(|i| step(self.field("a", i), self.field("b", i)));
            quote_spanned!(self.span=> (#a, #b) => { #(#steps)* })
        });
        quote_spanned! {self.span=>
            match (self, __other) { #(#arms)* _ => {} }
            let __a = #core::intrinsics::discriminant::<Self>(self) as #width;
            let __b = #core::intrinsics::discriminant::<Self>(__other) as #width;
            #end
        }
    }

    /// Writes the variant whose fields `pattern` bound to the formatter `__f`.
    fn debug(&self, info: &VariantInfo) -> TokenStream {
        let (core, span) = (&self.core, self.span);
        let name = name_of(info.variant.unwrap_or(self.type_def.name)).as_str();
        let start = match info.fields.first() {
            None => return quote_spanned!(span=> #core::fmt::Formatter::write_str(__f, #name)),
            Some((syn::Member::Named(_), _)) => quote_spanned!(span=> debug_struct),
            Some(_) => quote_spanned!(span=> debug_tuple),
        };
        let fields = info.fields.iter().enumerate().map(|(index, (member, _))| {
            let label = match member {
                syn::Member::Named(field) => Some(name_of(field).as_str()),
                syn::Member::Unnamed(_) => None,
            };
            let (label, value) = (label.into_iter(), self.field("a", index));
            quote_spanned!(span=> __builder.field(#(#label,)* #value);)
        });
        quote_spanned! {span=> {
            let __builder = &mut #core::fmt::Formatter::#start(__f, #name);
            #(#fields)*
            __builder.finish()
        }}
    }

    /// The method of the derived impl, if its trait has one.
    fn method(&self, name: &str) -> TokenStream {
        let (core, span, variants) = (&self.core, self.span, &self.type_def.variants);
        let ordering = quote_spanned!(span=> #core::cmp::Ordering);
        let option = quote_spanned!(span=> #core::option::Option);
        let by_variant = quote_spanned!(span=> #core::cmp::Ord::cmp(&__a, &__b));
        let method = match name {
            "Clone" if self.type_def.clones_by_copy => {
                quote_spanned!(span=> clone(&self) -> Self { *self })
            }
            "Clone" => {
                let arms = variants.iter().map(|info| {
                    let pattern = self.pattern(info, "a");
                    let value = self.build(info, |index| {
                        let field = self.field("a", index);
                        quote_spanned!(span=> #core::clone::Clone::clone(#field))
                    });
                    quote_spanned!(span=> #pattern => #value,)
                });
                quote_spanned!(span=> clone(&self) -> Self { match self { #(#arms)* } })
            }
            "Default" => {
                let chosen = variants
                    .iter()
                    .find(|info| info.variant.is_none() || info.is_default);
                let default = |_| quote_spanned!(span=> #core::default::Default::default());
                let body = chosen.map(|info| self.build(info, default));
                quote_spanned!(span=> default() -> Self { #body })
            }
            "Debug" => {
                let arms = variants.iter().map(|info| {
                    let (pattern, written) = (self.pattern(info, "a"), self.debug(info));
                    quote_spanned!(span=> #pattern => #written,)
                });
                let fmt = quote_spanned!(span=> #core::fmt);
                quote_spanned!(span=> fmt(&self, __f: &mut #fmt::Formatter<'_>) -> #fmt::Result {
                    match self { #(#arms)* }
                })
            }
            "PartialEq" => {
                let step = |a, b| quote_spanned!(span=> if !(*#a == *#b) { return false; });
                let body = self.pairwise(step, looks_scalar, quote_spanned!(span=> __a == __b));
                quote_spanned!(span=> eq(&self, __other: &Self) -> bool { #body })
            }
            "PartialOrd" => {
                let step = |a, b| {
                    quote_spanned!(span=> match #core::cmp::PartialOrd::partial_cmp(#a, #b) {
                        #option::Some(#ordering::Equal) => {}
                        __unequal => return __unequal,
                    })
                };
                let end = quote_spanned!(span=> #option::Some(#by_variant));
                let body = self.pairwise(step, |_| false, end);
                quote_spanned!(span=> partial_cmp(&self, __other: &Self) -> #option<#ordering> { #body })
            }
            "Ord" => {
                let step = |a, b| {
                    quote_spanned!(span=> match #core::cmp::Ord::cmp(#a, #b) {
                        #ordering::Equal => {}
                        __unequal => return __unequal,
                    })
                };
                let body = self.pairwise(step, |_| false, by_variant);
                quote_spanned!(span=> cmp(&self, __other: &Self) -> #ordering { #body })
            }
            "Hash" => {
                let hash = |value| quote_spanned!(span=> #core::hash::Hash::hash(#value, __state););
                let variant = quote_spanned!(span=> &#core::mem::discriminant(self));
                let variant = (variants.len() > 1).then(|| hash(variant));
                let arms = variants.iter().map(|info| {
                    let pattern = self.pattern(info, "a");
                    let fields = (0..info.fields.len()).map(|index| hash(self.field("a", index)));
                    quote_spanned!(span=> #pattern => { #(#fields)* })
                });
                quote_spanned!(span=> hash<__H: #core::hash::Hasher>(&self, __state: &mut __H) {
                    #variant match self { #(#arms)* }
                })
            }
            _ => return TokenStream::new(),
        };
        quote_spanned!(span=> #[inline] fn #method)
    }
}
