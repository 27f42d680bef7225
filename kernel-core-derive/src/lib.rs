//! The derive with which kernel-core's cache stores its results. It works in no other crate.

use proc_macro::TokenStream;
use quote::{format_ident, quote};
use syn::parse::ParseStream;
use syn::{Data, DeriveInput};

/// Implements `crate::stored::Stored`. A value is its variant's number, then each of its fields.
#[proc_macro_derive(Stored)]
pub fn derive_stored(item: TokenStream) -> TokenStream {
    implement(&syn::parse_macro_input!(item as DeriveInput))
}

/// The same for types of other crates, given their declarations. Field types are ignored.
#[proc_macro]
pub fn impl_stored(items: TokenStream) -> TokenStream {
    let each = |input: ParseStream| {
        let mut implementations = TokenStream::new();
        while !input.is_empty() {
            implementations.extend(implement(&input.parse()?));
        }
        Ok(implementations)
    };
    syn::parse_macro_input!(items with each)
}

fn implement(item: &DeriveInput) -> TokenStream {
    let variants: Vec<_> = match &item.data {
        Data::Struct(data) => vec![(quote!(Self), &data.fields)],
        Data::Enum(data) => (data.variants.iter())
            .map(|syn::Variant { ident, fields, .. }| (quote!(Self::#ident), fields))
            .collect(),
        Data::Union(_) => return quote!(compile_error!("a union cannot be stored");).into(),
    };
    let stored = quote!(crate::stored::Stored);
    let (mut writes, mut reads) = (Vec::new(), Vec::new());
    for (number, (path, fields)) in (0u8..).zip(variants) {
        let members: Vec<_> = fields.members().collect();
        let names: Vec<_> = (0..fields.len()).map(|n| format_ident!("f{n}")).collect();
        writes.push(quote!(#path { #(#members: #names),* } => {
            out.push(#number);
            #(#stored::write(#names, out);)*
        }));
        reads.push(quote!(#number => Some(#path { #(#members: #stored::read(bytes)?),* }),));
    }
    let name = &item.ident;
    let implementation = quote! {
        #[automatically_derived]
        impl #stored for #name {
            fn write(&self, out: &mut Vec<u8>) {
                match self { #(#writes)* }
            }

            fn read(bytes: &mut &[u8]) -> Option<Self> {
                match <u8 as #stored>::read(bytes)? { #(#reads)* _ => None }
            }
        }
    };
    implementation.into()
}
