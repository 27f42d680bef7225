//! The function under the attribute. Its body is left as tokens, so it may be incomplete, as in an editor.

use kernel_core::ParamKind;
use proc_macro2::{Delimiter, Group, Ident, Spacing, TokenStream, TokenTree};
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::parse::{ParseStream, Parser};
use syn::{Attribute, Error, FnArg, GenericParam, ReturnType, Signature, Type, Visibility};

use super::Param;
use crate::build::Build;

pub struct Kernel {
    /// The whole item.
    pub tokens: TokenStream,
    pub visibility: Visibility,
    pub signature: Signature,
    pub params: Vec<Param>,
    pub body: TokenStream,
}

impl Kernel {
    /// Fails only if there is no signature to make a stub from; other errors go to `errors`.
    pub fn parse(tokens: TokenStream, errors: &mut Vec<Error>) -> syn::Result<Kernel> {
        let parts = |input: ParseStream<'_>| {
            input.call(Attribute::parse_outer)?;
            let visibility: Visibility = input.parse()?;
            let start = input.span();
            let signature: Signature = input
                .parse()
                .map_err(|_| Error::new(start, "`#[kernel]` goes on a function"))?;
            Ok((visibility, signature, input.parse()?))
        };
        let (visibility, signature, body) =
            parts
                .parse2(with_raw_names(tokens.clone()))
                .or_else(|error| {
                    // In an editor a parameter may be incomplete, and completion still needs the stub.
                    let mut shortened = without_one_parameter(&tokens).into_iter();
                    let found = shortened.find_map(|tokens| parts.parse2(tokens).ok());
                    found
                        .inspect(|_| {
                            errors.push(Error::new(
                                error.span(),
                                "one of this kernel's parameters is incomplete",
                            ))
                        })
                        .ok_or(error)
                })?;
        if let Some(keyword) = signature.asyncness {
            errors.push(Error::new_spanned(keyword, "a kernel cannot be `async`"));
        }
        if let ReturnType::Type(_, ty) = &signature.output
            && !matches!(super::param::ungrouped(ty), Type::Tuple(tuple) if tuple.elems.is_empty())
        {
            let message = "a kernel cannot return a value\nhelp: write it through a parameter, such as `out: &mut T`";
            errors.push(Error::new_spanned(ty, message));
        }
        let params = signature
            .inputs
            .iter()
            .enumerate()
            .map(|(position, input)| match input {
                FnArg::Typed(typed) => Ok(Param::new(position, typed, errors)),
                FnArg::Receiver(_) => Err(not_free(&signature)),
            });
        let params = params.collect::<syn::Result<_>>()?;
        Ok(Kernel {
            tokens,
            visibility,
            signature,
            params,
            body,
        })
    }

    /// Refuses a function in an impl or a trait, where the stub cannot be declared.
    pub fn require_free(&self, build: &Build) -> syn::Result<()> {
        // Where a macro makes it, one of the two may be in the macro's rules.
        let tokens = [self.signature.ident.span(), self.signature.fn_token.span];
        match tokens
            .into_iter()
            .any(|token| build.is_among_members(token))
        {
            true => Err(not_free(&self.signature)),
            false => Ok(()),
        }
    }

    /// Its type and const parameters.
    pub fn generic_params(&self) -> impl Iterator<Item = &GenericParam> {
        let params = self.signature.generics.params.iter();
        params.filter(|param| !matches!(param, GenericParam::Lifetime(_)))
    }

    /// The declarations of those parameters, without bounds or defaults.
    pub fn unbounded_params(&self) -> Vec<TokenStream> {
        let declare = |param: &GenericParam| match param {
            GenericParam::Const(syn::ConstParam { ident, ty, .. }) => code!(const #ident: #ty),
            _ => param_name(param).to_token_stream(),
        };
        self.generic_params().map(declare).collect()
    }

    /// Its name, without `r#`.
    pub fn name(&self) -> String {
        self.signature.ident.unraw().to_string()
    }

    /// Whether `launch` is an `unsafe fn`.
    pub fn is_unsafe_to_launch(&self) -> bool {
        let unchecked = |param: &Param| {
            matches!(
                param.kind,
                ParamKind::SliceMut | ParamKind::ConstPointer | ParamKind::MutPointer
            )
        };
        self.signature.unsafety.is_some() || self.params.iter().any(unchecked)
    }
}

pub fn param_name(param: &GenericParam) -> &Ident {
    match param {
        GenericParam::Type(param) => &param.ident,
        GenericParam::Const(param) => &param.ident,
        GenericParam::Lifetime(param) => &param.lifetime.ident,
    }
}

fn not_free(signature: &Signature) -> Error {
    let message = format!(
        "`{}` cannot be a kernel, as it is in an impl or a trait\n\
         help: put `#[kernel]` on a free function that calls it",
        signature.ident.unraw()
    );
    Error::new(signature.ident.span(), message)
}

/// Makes raw the names of a function and its parameters that are keywords only after Rust 2015.
fn with_raw_names(tokens: TokenStream) -> TokenStream {
    let mut tokens = Vec::from_iter(tokens);
    for at in 0..tokens.len() {
        let is_named = matches!(&tokens[..at], [.., TokenTree::Ident(word)] if word == "fn")
            || matches!(tokens.get(at + 1), Some(TokenTree::Punct(colon)) if colon.as_char() == ':' && colon.spacing() == Spacing::Alone);
        match &mut tokens[at] {
            TokenTree::Ident(word)
                if is_named
                    && ["async", "await", "dyn", "try"]
                        .iter()
                        .any(|keyword| word == keyword) =>
            {
                *word = Ident::new_raw(&word.to_string(), word.span());
            }
            TokenTree::Group(list) if list.delimiter() == Delimiter::Parenthesis => {
                let span = list.span();
                *list = Group::new(Delimiter::Parenthesis, with_raw_names(list.stream()));
                list.set_span(span);
            }
            _ => {}
        }
    }
    TokenStream::from_iter(tokens)
}

/// Every version of the item that omits one comma-separated entry in its parentheses.
fn without_one_parameter(item: &TokenStream) -> Vec<TokenStream> {
    let (item, mut versions) = (Vec::from_iter(item.clone()), Vec::new());
    for (at, token) in item.iter().enumerate() {
        let list = match token {
            TokenTree::Group(list) if list.delimiter() == Delimiter::Parenthesis => {
                Vec::from_iter(list.stream())
            }
            _ => continue,
        };
        let is_comma =
            |token: &_| matches!(token, TokenTree::Punct(punct) if punct.as_char() == ',');
        let runs: Vec<_> = list.split_inclusive(is_comma).collect();
        for skipped in 0..runs.len() {
            let kept = [&runs[..skipped], &runs[skipped + 1..]].concat().concat();
            let mut version = item.clone();
            version[at] = Group::new(Delimiter::Parenthesis, TokenStream::from_iter(kept)).into();
            versions.push(TokenStream::from_iter(version));
        }
    }
    versions
}
