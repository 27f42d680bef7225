//! The derives that are built into Rust, and the marker derives that kernels use.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote_spanned};

use super::attrs::Attrs;
use super::hygiene::{crate_root, name_of};
use super::tokens::any_ident;

/// A struct's fields, or one variant of an enum.
pub struct Shape<'a> {
    /// `None` for a struct.
    pub variant: Option<&'a Ident>,
    pub is_default: bool,
    pub fields: Vec<(syn::Member, &'a syn::Type)>,
}

/// The type that an impl is derived for.
pub struct Subject<'a> {
    pub name: &'a Ident,
    pub generics: &'a syn::Generics,
    pub shapes: Vec<Shape<'a>>,
    /// Whether `Clone` copies: always for a union, and when `Copy` is derived with no type parameters.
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

/// The impl that `#[derive(name)]` makes. `crates` are the indices of `core` and the runtime.
pub fn expand(name: &str, subject: &Subject, crates: [u32; 2], span: Span) -> TokenStream {
    let [core, runtime] = crates.map(|index| crate_root(index, span));
    let ident = Ident::new(name, span);
    let path = match trait_module(name).map(|module| Ident::new(module, span)) {
        Some(module) => quote_spanned!(span=> #core::#module::#ident),
        None if name == "TypeInfo" => quote_spanned!(span=> #runtime::prelude::#ident),
        None => quote_spanned!(span=> #runtime::bytemuck::#ident),
    };
    let deriver = Deriver {
        subject,
        core: core.clone(),
        span,
    };
    let members = deriver.members(name);
    let is_enum = subject.shapes.iter().any(|shape| shape.variant.is_some());
    let bounded = if name == "Default" && is_enum {
        Vec::new()
    } else {
        deriver.bounded_types()
    };
    let (parameters, arguments, clause) = subject.generics.split_for_impl();
    let predicates = clause.into_iter().flat_map(|clause| &clause.predicates);
    let subject = subject.name;
    quote_spanned! {span=>
        #[automatically_derived(#core)]
        impl #parameters #path for #subject #arguments where #(#predicates,)* #(#bounded: #path,)* {
            #members
        }
    }
}

/// Whether [`expand`] made the impl with these attributes. Anyone may write `automatically_derived`,
/// but rustc lets no one give it an argument.
pub fn is_built_in(attrs: &Attrs) -> bool {
    (attrs.all("automatically_derived")).any(|args| !args.is_empty())
}

/// Whether rustc's `PartialEq` compares a field of this type ahead of the others. It goes by spelling.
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
    subject: &'a Subject<'a>,
    core: Ident,
    span: Span,
}

impl Deriver<'_> {
    /// The type parameters, and the fields whose type is a path from one.
    fn bounded_types(&self) -> Vec<TokenStream> {
        let parameters: Vec<_> = self
            .subject
            .generics
            .type_params()
            .map(|p| &p.ident)
            .collect();
        let is_parameter = |ident: &Ident| parameters.iter().any(|p| name_of(p) == name_of(ident));
        let fields = self.subject.shapes.iter().flat_map(|shape| &shape.fields);
        let projections = fields.map(|(_, ty)| ty.to_token_stream()).filter(|ty| {
            any_ident(ty.clone(), &mut |ident, next| {
                is_parameter(ident) && super::tokens::is_punct(next, ':')
            })
        });
        parameters
            .iter()
            .map(|p| p.to_token_stream())
            .chain(projections)
            .collect()
    }

    fn binding(&self, side: &str, index: usize) -> Ident {
        format_ident!("__{side}{index}", span = self.span)
    }

    /// A reference to the field that `pattern` bound, or to a copy if it is packed.
    fn field(&self, side: &str, index: usize) -> TokenStream {
        let (core, binding) = (&self.core, self.binding(side, index));
        if self.subject.is_packed {
            quote_spanned!(self.span=> &#core::intrinsics::read_unaligned(#binding))
        } else {
            binding.into_token_stream()
        }
    }

    /// `Self::Variant { field: value(index), .. }`, as an expression or a pattern.
    fn build(&self, shape: &Shape, value: impl Fn(usize) -> TokenStream) -> TokenStream {
        let variant = shape.variant.into_iter();
        let members = shape.fields.iter().map(|(member, _)| member);
        let values = (0..shape.fields.len()).map(value);
        quote_spanned!(self.span=> Self #(::#variant)* { #(#members: #values),* })
    }

    fn pattern(&self, shape: &Shape, side: &str) -> TokenStream {
        self.build(shape, |index| self.binding(side, index).into_token_stream())
    }

    /// Runs `step` on each pair of fields if `self` and `other` have one variant, then gives `end`
    /// of the two discriminants.
    fn pairwise(
        &self,
        step: impl Fn(TokenStream, TokenStream) -> TokenStream,
        goes_first: impl Fn(&syn::Type) -> bool,
        end: TokenStream,
    ) -> TokenStream {
        let core = &self.core;
        let width = Ident::new(
            if self.subject.has_wide_repr {
                "i128"
            } else {
                "i64"
            },
            self.span,
        );
        let arms = self
            .subject
            .shapes
            .iter()
            .filter(|shape| !shape.fields.is_empty())
            .map(|shape| {
                let (a, b) = (self.pattern(shape, "a"), self.pattern(shape, "b"));
                let mut order: Vec<_> = (0..shape.fields.len()).collect();
                order.sort_by_key(|&i| !goes_first(shape.fields[i].1));
                let steps = order
                    .into_iter()
                    .map(|i| step(self.field("a", i), self.field("b", i)));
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
    fn debug(&self, shape: &Shape) -> TokenStream {
        let (core, span) = (&self.core, self.span);
        let name = name_of(shape.variant.unwrap_or(self.subject.name)).as_str();
        let start = match shape.fields.first() {
            None => return quote_spanned!(span=> #core::fmt::Formatter::write_str(__f, #name)),
            Some((syn::Member::Named(_), _)) => quote_spanned!(span=> debug_struct),
            Some(_) => quote_spanned!(span=> debug_tuple),
        };
        let fields = shape.fields.iter().enumerate().map(|(index, (member, _))| {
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

    fn members(&self, name: &str) -> TokenStream {
        let (core, span, shapes) = (&self.core, self.span, &self.subject.shapes);
        let ordering = quote_spanned!(span=> #core::cmp::Ordering);
        let option = quote_spanned!(span=> #core::option::Option);
        let by_variant = quote_spanned!(span=> #core::cmp::Ord::cmp(&__a, &__b));
        let (signature, body) = match name {
            "Clone" if self.subject.clones_by_copy => (
                quote_spanned!(span=> clone(&self) -> Self),
                quote_spanned!(span=> *self),
            ),
            "Clone" => {
                let arms = shapes.iter().map(|shape| {
                    let pattern = self.pattern(shape, "a");
                    let value = self.build(shape, |index| {
                        let field = self.field("a", index);
                        quote_spanned!(span=> #core::clone::Clone::clone(#field))
                    });
                    quote_spanned!(span=> #pattern => #value,)
                });
                let body = quote_spanned!(span=> match self { #(#arms)* });
                (quote_spanned!(span=> clone(&self) -> Self), body)
            }
            "Default" => {
                let chosen = shapes
                    .iter()
                    .find(|shape| shape.variant.is_none() || shape.is_default);
                let default = |_| quote_spanned!(span=> #core::default::Default::default());
                let body = chosen.map(|shape| self.build(shape, default));
                (
                    quote_spanned!(span=> default() -> Self),
                    body.unwrap_or_default(),
                )
            }
            "Debug" => {
                let arms = shapes.iter().map(|shape| {
                    let (pattern, written) = (self.pattern(shape, "a"), self.debug(shape));
                    quote_spanned!(span=> #pattern => #written,)
                });
                (
                    quote_spanned!(span=> fmt(&self, __f: &mut #core::fmt::Formatter<'_>) -> #core::fmt::Result),
                    quote_spanned!(span=> match self { #(#arms)* }),
                )
            }
            "PartialEq" => {
                let step = |a, b| quote_spanned!(span=> if !(*#a == *#b) { return false; });
                let body = self.pairwise(step, looks_scalar, quote_spanned!(span=> __a == __b));
                (
                    quote_spanned!(span=> eq(&self, __other: &Self) -> bool),
                    body,
                )
            }
            "PartialOrd" => {
                let step = |a, b| {
                    quote_spanned!(span=> match #core::cmp::PartialOrd::partial_cmp(#a, #b) {
                        #option::Some(#ordering::Equal) => {}
                        __unequal => return __unequal,
                    })
                };
                let body = self.pairwise(
                    step,
                    |_| false,
                    quote_spanned!(span=> #option::Some(#by_variant)),
                );
                (
                    quote_spanned!(span=> partial_cmp(&self, __other: &Self) -> #option<#ordering>),
                    body,
                )
            }
            "Ord" => {
                let step = |a, b| {
                    quote_spanned!(span=> match #core::cmp::Ord::cmp(#a, #b) {
                        #ordering::Equal => {}
                        __unequal => return __unequal,
                    })
                };
                let body = self.pairwise(step, |_| false, by_variant);
                (
                    quote_spanned!(span=> cmp(&self, __other: &Self) -> #ordering),
                    body,
                )
            }
            "Hash" => {
                let hash = |value| quote_spanned!(span=> #core::hash::Hash::hash(#value, __state););
                let variant = quote_spanned!(span=> &#core::mem::discriminant(self));
                let variant = (shapes.len() > 1).then(|| hash(variant));
                let arms = shapes.iter().map(|shape| {
                    let pattern = self.pattern(shape, "a");
                    let fields = (0..shape.fields.len()).map(|index| hash(self.field("a", index)));
                    quote_spanned!(span=> #pattern => { #(#fields)* })
                });
                (
                    quote_spanned!(span=> hash<__H: #core::hash::Hasher>(&self, __state: &mut __H)),
                    quote_spanned!(span=> #variant match self { #(#arms)* }),
                )
            }
            _ => return TokenStream::new(),
        };
        quote_spanned!(span=> #[inline] fn #signature { #body })
    }
}
