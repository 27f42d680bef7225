//! What another crate must know of an exported kernel to compile an instance: its options, and the
//! outline of its signature. It holds no type of the kernel's, as those would not resolve there.

use kernel_core::ParamKind;
use proc_macro2::{Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::parse::{Parse, ParseStream};
use syn::{Error, LitStr};

use super::{Kernel, Options};

/// How many generic arguments the runtime's trait `Compiled` has room for.
const MAX_GENERIC_PARAMS: usize = 12;

pub struct Description {
    outline: String,
    options: String,
    /// The default options of the kernel's own crate.
    defaults: Vec<String>,
}

impl Description {
    pub fn new(
        kernel: &Kernel,
        options: TokenStream,
        defaults: &[String],
    ) -> syn::Result<Description> {
        let signature = &kernel.signature;
        let generics = kernel.unbounded_params();
        if !(1..=MAX_GENERIC_PARAMS).contains(&generics.len()) {
            let message = format!(
                "an exported kernel has from 1 to {MAX_GENERIC_PARAMS} type and const parameters\n\
                 help: a `pub` kernel that is not generic needs no `export`"
            );
            return Err(Error::new(signature.ident.span(), message));
        }
        let (name, types) = (
            &signature.ident,
            kernel.params.iter().map(|param| spelling(param.kind)),
        );
        Ok(Description {
            outline: quote!(fn #name<#(#generics),*>(#(_: #types),*) {}).to_string(),
            options: without_instances(options).to_string(),
            defaults: defaults.to_vec(),
        })
    }

    /// The kernel, with all its tokens at `span`, and its options.
    pub fn read(&self, span: Span, errors: &mut Vec<Error>) -> syn::Result<(Kernel, Options)> {
        let tokens = |text| LitStr::new(text, span).parse::<TokenStream>();
        let kernel = Kernel::parse(tokens(&self.outline)?, errors)?;
        Ok((
            kernel,
            Options::parse(&self.defaults, tokens(&self.options)?, errors),
        ))
    }
}

fn spelling(kind: ParamKind) -> TokenStream {
    match kind {
        ParamKind::Value => quote!(_),
        ParamKind::Slice => quote!(&[_]),
        ParamKind::Element => quote!(&mut _),
        ParamKind::OptionalElement => quote!(Option<&mut _>),
        ParamKind::Chunk => quote!(Chunk<_>),
        ParamKind::Strided => quote!(Strided<_>),
        ParamKind::Slots => quote!(&[Slot<_>]),
        ParamKind::SliceMut => quote!(&mut [_]),
        ParamKind::ConstPointer => quote!(*const _),
        ParamKind::MutPointer => quote!(*mut _),
    }
}

/// Drops `instances(..)` and its comma.
fn without_instances(options: TokenStream) -> TokenStream {
    let mut tokens = Vec::from_iter(options);
    let starts_list = |pair: &[TokenTree]| matches!(pair, [TokenTree::Ident(name), TokenTree::Group(_)] if name == "instances");
    if let Some(start) = tokens.windows(2).position(starts_list) {
        tokens.drain(start..tokens.len().min(start + 3));
    }
    tokens.into_iter().collect()
}

impl ToTokens for Description {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let Description {
            outline,
            options,
            defaults,
        } = self;
        tokens.extend(quote!(#outline #options #(#defaults)*));
    }
}

impl Parse for Description {
    fn parse(input: ParseStream<'_>) -> syn::Result<Description> {
        let text = || input.parse().map(|text: LitStr| text.value());
        let (outline, options, mut defaults) = (text()?, text()?, Vec::new());
        while !input.is_empty() {
            defaults.push(text()?);
        }
        Ok(Description {
            outline,
            options,
            defaults,
        })
    }
}
