//! The kernel attribute and its companions. Use them through `kernel-rt`.

/// Like `quote!`, but the code's variables can neither see nor hide the user's names.
macro_rules! code {
    ($($tokens:tt)*) => {
        quote::quote_spanned!(proc_macro2::Span::mixed_site()=> $($tokens)*)
    };
}

mod build;
mod error;
mod expand;
mod instances;
mod kernel;
mod name_counter;
mod overlay;
mod stub;
mod type_info;

use proc_macro::TokenStream;

use crate::error::compile_error;

/// Compiles a function for GPUs and for the CPU, and adds a type of the same name whose `launch` runs
/// it and whose `image` holds the code. The function stays a Rust function.
///
/// | option | meaning |
/// | --- | --- |
/// | `always_inline` | Inline every callee, except `#[inline(never)]` functions and recursion. |
/// | `always_inline = "force"` | Inline those too; recursion is an error. |
/// | `always_inline = false` | Let the cost model decide. The default. |
/// | `instances(<f32>, <f64, 4>)` | The generic arguments to compile. |
/// | `export` | Let other crates compile more of them, with `instances!`. |
/// | `block = 256`, `block = (16, 16)` | Fix the block size. |
/// | `arch = "sm_80"` | The lowest GPU. |
/// | `arch = ["sm_75", "sm_90"]` | A version for each GPU; a launch takes the best. |
/// | `fma` | Allow fused multiply-add. |
/// | `fast_math` | Allow that, and approximate division, roots and transcendentals. |
/// | `unsafe(overlays = module)` | Use the module's `#[overlay]` functions in place of their originals. |
/// | `min_blocks = N`, `max_registers = N` | Launch bounds. |
///
/// `[package.metadata.kernel]` in `Cargo.toml` sets defaults for a crate.
#[proc_macro_attribute]
pub fn kernel(options: TokenStream, item: TokenStream) -> TokenStream {
    let options = options.into();
    if instances::is_site(&options) {
        let call = instances::request_description(options, item.into());
        return call.unwrap_or_else(compile_error).into();
    }
    let stub = expand::kernel(options, item.clone().into());
    [item, stub.into()].into_iter().collect()
}

/// Compiles one entry of `instances!`.
#[doc(hidden)]
#[proc_macro]
pub fn compile_instance(input: TokenStream) -> TokenStream {
    let instance = syn::parse::Parser::parse(instances::compile, input);
    instance.unwrap_or_else(compile_error).into()
}

/// Marks a function as the replacement for another, in kernels that name its module with
/// `unsafe(overlays = module)`. It must have the original's signature.
#[proc_macro_attribute]
pub fn overlay(original: TokenStream, item: TokenStream) -> TokenStream {
    let with_error = |error: syn::Error| {
        [item.clone(), compile_error(error).into()]
            .into_iter()
            .collect()
    };
    overlay::expand(original.into(), item.clone().into()).map_or_else(with_error, Into::into)
}

/// Implements `TypeInfo` for a type whose fields all have it.
#[proc_macro_derive(TypeInfo)]
pub fn derive_type_info(item: TokenStream) -> TokenStream {
    let derived = syn::parse(item).map(|item| type_info::derive(item, &build::runtime_path()));
    derived.unwrap_or_else(compile_error).into()
}

/// At a crate's root, lets kernels in other crates read it even if cargo did not build it.
///
/// It puts the crate's source in the metadata that rustc writes, and adds nothing to a program.
#[proc_macro]
pub fn device_library(input: TokenStream) -> TokenStream {
    let library = syn::parse::<syn::parse::Nothing>(input).and_then(|_| expand::device_library());
    library.unwrap_or_else(compile_error).into()
}
