//! `#[derive(TypeInfo)]`.

use proc_macro2::TokenStream;
use syn::{Data, DeriveInput, Field};

pub fn derive(mut item: DeriveInput, runtime: &TokenStream) -> TokenStream {
    let fields: Vec<&Field> = match &item.data {
        Data::Struct(data) => data.fields.iter().collect(),
        Data::Enum(data) => data
            .variants
            .iter()
            .flat_map(|variant| &variant.fields)
            .collect(),
        Data::Union(data) => data.fields.named.iter().collect(),
    };
    let types: Vec<_> = fields.iter().map(|field| &field.ty).collect();
    let info = code!(#runtime::TypeInfo);
    // Bounds on the fields, not the parameters: `PhantomData<T>` and `*const T` ask nothing of `T`.
    if item.generics.type_params().next().is_some() {
        let bounds = types
            .iter()
            .map(|ty| -> syn::WherePredicate { syn::parse_quote!(#ty: #info) });
        item.generics.make_where_clause().predicates.extend(bounds);
    }
    let name = &item.ident;
    let (parameters, arguments, where_clause) = item.generics.split_for_impl();
    code! {
        #[automatically_derived]
        unsafe impl #parameters #info for #name #arguments #where_clause {
            const __IS_BITS: ::core::primitive::bool = true #(&& <#types as #info>::__IS_BITS)*;
            const __IS_SIZED: ::core::primitive::bool = true #(&& <#types as #info>::__IS_SIZED)*;
        }
    }
}
