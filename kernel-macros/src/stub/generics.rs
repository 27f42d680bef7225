//! Carries a kernel's generic parameters into its stub.

use kernel_core::ParamKind;
use proc_macro2::{Ident, Span, TokenStream};
use quote::ToTokens;
use syn::{GenericParam, Generics, Type};

use super::Stub;
use crate::kernel::{mentions, param_name, ungrouped, wrapped};

impl Stub<'_> {
    /// The names of the type and const parameters.
    pub(super) fn generic_names(&self) -> Vec<&Ident> {
        self.kernel.generic_params().map(param_name).collect()
    }

    /// The tuple that names an instance in `Instance<..>`.
    pub(super) fn instance_key(&self, arguments: &[impl ToTokens]) -> TokenStream {
        let parts = self.instance_arguments(arguments);
        code!((#(#parts,)*))
    }

    /// The arguments as types.
    pub(super) fn instance_arguments(&self, arguments: &[impl ToTokens]) -> Vec<TokenStream> {
        let runtime = &self.runtime;
        let parts =
            self.kernel
                .generic_params()
                .zip(arguments)
                .map(|(param, argument)| match param {
                    GenericParam::Const(param) => {
                        let marker = const_marker(&param.ty);
                        code!(#runtime::instance::#marker<#argument>)
                    }
                    _ => argument.to_token_stream(),
                });
        parts.collect()
    }

    /// The generics of `launch`. rustc checks the kernel's bounds for each instance, so they are
    /// left out, unless a parameter's type may need them to be well formed, as `T::Item` does.
    pub(super) fn caller_generics(&self) -> Generics {
        let mut generics = self.kernel.signature.generics.clone();
        let may_have_bounds = |param: &&GenericParam| !matches!(param, GenericParam::Const(_));
        let names = generics
            .params
            .iter()
            .filter(may_have_bounds)
            .map(param_name);
        let names = Vec::from_iter(names.cloned());
        if (self.kernel.params.iter()).all(|param| needs_no_bounds(&param.ty, &names)) {
            generics.params = self.kernel.generic_params().cloned().collect();
            generics
                .type_params_mut()
                .for_each(|param| param.bounds.clear());
            generics.where_clause = None;
        }
        generics
    }

    /// Associated functions through which an instance, in any crate, names types and constants that depend on its arguments.
    pub(super) fn generic_helpers(&self) -> TokenStream {
        let (runtime, generics) = (&self.runtime, &self.kernel.signature.generics);
        let where_clause = &generics.where_clause;
        let types = self
            .kernel
            .params
            .iter()
            .map(|param| match (param.kind, &param.ty) {
                (ParamKind::Value, ty) => ty.to_token_stream(),
                (_, element) => code!(#runtime::__private::BufferArg<#element>),
            });
        let block = self.options.block.as_ref().map(|sizes| {
            let missing = (sizes.len()..3).map(|_| code!(1));
            code! {
                #[doc(hidden)]
                pub const fn __block #generics () -> [::core::primitive::usize; 3] #where_clause {
                    [#((#sizes) as ::core::primitive::usize,)* #(#missing,)*]
                }
            }
        });
        code! {
            #block
            #[doc(hidden)]
            pub unsafe fn __arguments #generics (address: &*const ()) -> &(#(#types,)*) #where_clause {
                unsafe { &*address.cast() }
            }
        }
    }
}

/// The type in `kernel_rt::instance` that stands for a const argument of type `ty`.
fn const_marker(ty: &Type) -> Ident {
    const OTHERS: [&str; 13] = [
        "Isize", "Bool", "Char", "U8", "U16", "U32", "U64", "U128", "I8", "I16", "I32", "I64",
        "I128",
    ];
    let spelled = ty.to_token_stream().to_string();
    let last = spelled.rsplit([' ', ':']).next().unwrap_or_default();
    let suffix = OTHERS
        .into_iter()
        .find(|name| name.eq_ignore_ascii_case(last));
    Ident::new(
        &format!("Const{}", suffix.unwrap_or_default()),
        Span::mixed_site(),
    )
}

/// Whether `ty` is well formed whatever the generic parameters `names` are.
fn needs_no_bounds(ty: &Type, names: &[Ident]) -> bool {
    match ungrouped(ty) {
        Type::Path(path) if path.qself.is_none() && path.path.get_ident().is_some() => true,
        Type::Array(array) => needs_no_bounds(&array.elem, names),
        Type::Tuple(tuple) => tuple
            .elems
            .iter()
            .all(|field| needs_no_bounds(field, names)),
        _ => match wrapped(ty, "Option") {
            Some((inner, _)) => needs_no_bounds(inner, names),
            None => !mentions(ty.to_token_stream(), names),
        },
    }
}
