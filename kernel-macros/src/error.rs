//! Turns errors into tokens.

use proc_macro2::{TokenStream, TokenTree};

/// Calls of `compile_error!` for `error`. `syn` puts `::core::` before each, with the user's span,
/// which does not resolve in Rust 2015, so that is removed.
pub fn compile_error(error: syn::Error) -> TokenStream {
    let is_path = |token: &TokenTree| matches!(token.to_string().as_str(), ":" | "core");
    let tokens = error.into_compile_error().into_iter();
    tokens.filter(|token| !is_path(token)).collect()
}
