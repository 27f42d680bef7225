//! What `instances!` becomes, in two steps.
//!
//! It makes a function whose body holds the kernel's path, for the compiler to find in the source. The
//! attribute on that function replaces it with a call of the kernel's own macro, which adds the kernel's
//! description and calls back to have the instance compiled.

use kernel_core::KernelItem;
use proc_macro2::{Delimiter, Group, Ident, TokenStream, TokenTree};
use quote::{ToTokens, format_ident};
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::{
    AngleBracketedGenericArguments, Attribute, Error, Path, PathArguments, Signature, Token,
    Visibility,
};

use crate::error::compile_error;
use crate::expand::{self, Root};
use crate::kernel::{Description, Instance};
use crate::name_counter::NameCounter;
use crate::stub::Stub;

/// One entry of `instances!`: the attribute's options in parentheses, then the function.
struct Site {
    is_named: bool,
    /// `$crate` of `kernel-rt`, which the calling crate need not depend on.
    runtime: TokenStream,
    attributes: Vec<Attribute>,
    visibility: Visibility,
    name: Ident,
    body: Group,
    /// The kernel's path, without its generic arguments.
    kernel: Path,
    arguments: AngleBracketedGenericArguments,
}

impl Parse for Site {
    fn parse(input: ParseStream<'_>) -> syn::Result<Site> {
        let options;
        syn::parenthesized!(options in input);
        options.parse::<Token![@]>()?;
        let (is_named, runtime) = (options.parse::<Ident>()? == "named", options.parse()?);
        let (attributes, visibility) = (input.call(Attribute::parse_outer)?, input.parse()?);
        let (signature, body) = (input.parse::<Signature>()?, input.parse::<Group>()?);
        // It starts `let _: kernel<..>;`.
        let is_end =
            |token: &TokenTree| matches!(token, TokenTree::Punct(end) if end.as_char() == ';');
        let path = body
            .stream()
            .into_iter()
            .skip(3)
            .take_while(|token| !is_end(token));
        let mut kernel: Path = syn::parse2(path.collect())?;
        let last = kernel.segments.last_mut().expect("a path has a segment");
        let PathArguments::AngleBracketed(arguments) = std::mem::take(&mut last.arguments) else {
            let message = format!(
                "an instance needs generic arguments\nhelp: write them as in `{}<f32>`",
                last.ident
            );
            return Err(Error::new_spanned(kernel, message));
        };
        Ok(Site {
            is_named,
            runtime,
            attributes,
            visibility,
            name: signature.ident,
            body,
            kernel,
            arguments,
        })
    }
}

impl Site {
    /// A type of the calling crate, which lets it implement the runtime's trait whatever the arguments are.
    fn marker(&self) -> Ident {
        format_ident!("__instance_{}", self.name.unraw())
    }

    /// How many sites with this name and text have come before. The first step must count them,
    /// because rustc expands that step in source order, and the second in an unspecified order.
    fn next_ordinal(&self) -> usize {
        static SITES: NameCounter = NameCounter::new();
        // The compiler also ignores these characters when it compares bodies.
        let is_ignored = |c: char| c.is_whitespace() || "$,;()[]{}".contains(c);
        let body = self.body.to_string().replace(is_ignored, "");
        SITES.count(&format!("{} {body}", self.name.unraw())) - 1
    }
}

/// Whether `instances!` wrote these options.
pub fn is_site(options: &TokenStream) -> bool {
    matches!(options.clone().into_iter().next(), Some(TokenTree::Punct(first)) if first.as_char() == '@')
}

/// The first step, which calls the kernel's own macro.
pub fn request_description(
    options: TokenStream,
    function: TokenStream,
) -> syn::Result<TokenStream> {
    let tokens = code!((#options) #function);
    let site: Site = syn::parse2(tokens.clone())?;
    let Site {
        runtime,
        attributes,
        visibility,
        name,
        kernel,
        ..
    } = &site;
    let ordinal = site.next_ordinal();
    let alias = site.is_named.then(|| {
        let marker = site.marker();
        code! {
            #[doc(hidden)]
            #[allow(dead_code, non_camel_case_types)]
            #visibility enum #marker {}

            #(#attributes)*
            #[allow(dead_code, non_camel_case_types)]
            #visibility type #name = <#kernel as #runtime::__private::Exported>::At<#marker>;
        }
    });
    // The inner import hides the outer macro only if the kernel has one. rustc can tell which only
    // if the call has a block to itself.
    Ok(code! {
        #alias
        #[allow(unused_imports)]
        const _: () = {
            use #runtime::__not_exported as __kernel;
            const _: () = {
                use #kernel as __kernel;
                const _: () = { __kernel! { [#runtime::__private::compile_instance] #ordinal #tokens } };
            };
        };
    })
}

/// The second step. Its input is the description in braces, the ordinal and the site.
pub fn compile(input: ParseStream<'_>) -> syn::Result<TokenStream> {
    let description = input.parse::<Group>()?.stream();
    let (ordinal, site) = (
        input.parse::<syn::LitInt>()?.base10_parse()?,
        input.parse::<Site>()?,
    );
    let last = &site
        .kernel
        .segments
        .last()
        .expect("a path has a segment")
        .ident;
    if description.is_empty() {
        let message = format!(
            "`{last}` is not an exported kernel\nhelp: give it `#[kernel(export)]`, or list its instances where it is defined"
        );
        return Err(Error::new(last.span(), message));
    }
    let mut errors = Vec::new();
    let build = expand::current_build(&mut errors);
    let (kernel, mut options) =
        syn::parse2::<Description>(description)?.read(last.span(), &mut errors)?;
    options.instances = Some(vec![site.arguments.clone()]);
    let instances = Instance::list(&kernel, &options, &mut errors);
    if !errors.is_empty() {
        return Ok(errors.into_iter().map(compile_error).collect());
    }

    let (name, body) = (&site.name, Group::new(Delimiter::Brace, site.body.stream()));
    let kind = if site.is_named {
        code!(named)
    } else {
        code!(instance)
    };
    let root = Root {
        item: KernelItem {
            name: name.unraw().to_string(),
            position: crate::build::position(name.span()),
            body: Some(body.to_string()),
        },
        tokens: code!(#[kernel(@#kind)] fn #name() #body),
        ordinal: Some(ordinal),
    };
    let (outcomes, mut tokens) = expand::compile_all(build, &kernel, &options, &instances, &root);
    let stub = Stub {
        kernel: &kernel,
        options: &options,
        runtime: site.runtime.clone(),
        path: code!(__kernel),
        site: Some(if site.is_named {
            site.marker().to_token_stream()
        } else {
            code!(())
        }),
    };
    tokens.extend(stub.emit_instances(instances.iter().zip(&outcomes)));
    Ok(tokens)
}
