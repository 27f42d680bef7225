//! `#[overlay(original)]`: the compiler reads it from the source, and rustc checks the signature.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote_spanned};
use syn::spanned::Spanned;
use syn::{Error, ExprPath, FnArg, ItemFn};

use crate::kernel::mentions;

pub fn expand(original: TokenStream, item: TokenStream) -> syn::Result<TokenStream> {
    let usage = |error: Error| {
        Error::new(
            error.span(),
            "expected the path of the function to replace, as in `#[overlay(f32::sin)]`",
        )
    };
    let original: ExprPath = syn::parse2(original).map_err(usage)?;
    let function: ItemFn = syn::parse2(item)
        .map_err(|error| Error::new(error.span(), "an overlay must be a free function"))?;
    let signature = &function.sig;
    let types = signature.inputs.iter().map(|input| match input {
        FnArg::Typed(typed) => Ok(&typed.ty),
        FnArg::Receiver(receiver) => Err(Error::new_spanned(
            receiver,
            "an overlay takes `self` as an ordinary parameter",
        )),
    });
    let (types, result) = (types.collect::<syn::Result<Vec<_>>>()?, &signature.output);
    let (generics, clause, safety) = (
        &signature.generics,
        &signature.generics.where_clause,
        signature.unsafety,
    );
    // A pointer type cannot say `impl Trait`; the compiler compares those signatures itself.
    let has_impl = mentions(signature.to_token_stream(), &[format_ident!("impl")]);
    let check = (!has_impl).then(
        || quote_spanned!(original.span()=> let _: #safety fn(#(#types),*) #result = #original;),
    );
    let mut function = function.clone();
    function.attrs.push(syn::parse_quote!(#[allow(dead_code)]));
    Ok(code! {
        #function
        #[allow(dead_code, clippy::all)]
        const _: () = {
            fn __has_the_signature_of_its_original #generics () #clause { #check }
        };
    })
}
