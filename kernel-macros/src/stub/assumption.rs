//! Has rustc confirm that a macro which the compiler cannot expand made nothing that the kernel would use.

use kernel_core::{MissingItem, NegativeAssumption};
use proc_macro2::{Ident, TokenStream};
use quote::format_ident;

/// An item that fails to compile unless the assumption holds.
pub fn confirmation(assumption: &NegativeAssumption) -> TokenStream {
    let parse = |text: &str| text.parse().unwrap_or_else(|_| code!(#text));
    let ident = |name: &str| format_ident!("r#{name}");
    let (owner, message) = (parse(&assumption.owner), &assumption.message);
    // Two globs that both have a name make it ambiguous.
    let rival = |name: &Ident, item: TokenStream| {
        code! {
            mod a_macro_that_the_kernel_compiler_cannot_expand { #item }
            use a_macro_that_the_kernel_compiler_cannot_expand::*;
            use #owner::*;
            use self::#name as _;
        }
    };
    let check = match &assumption.missing {
        // A type's own item comes before that of a trait.
        MissingItem::Impl(path) => {
            let path = parse(path);
            code! {
                struct Probe<T>(T);
                trait Lacking { const HAS: bool = false; }
                impl<T> Lacking for Probe<T> {}
                impl<T: ?::core::marker::Sized + #path> Probe<&T> { const HAS: bool = true; }
                const _: () = ::core::assert!(!<Probe<&#owner>>::HAS, "{}", #message);
            }
        }
        MissingItem::Member(name) => {
            let (name, message) = (ident(name), message.replace('{', "{{").replace('}', "}}"));
            code! {
                #[diagnostic::on_unimplemented(message = #message)]
                trait Absent {}
                struct Fallback;
                impl Absent for Fallback {}
                #[no_implicit_prelude]
                mod without_other_traits {
                    trait Lacking { const #name: super::Fallback = super::Fallback; }
                    impl<T: ?::core::marker::Sized> Lacking for T {}
                    fn probe() -> impl super::Absent { <#owner>::#name }
                }
            }
        }
        MissingItem::Constant(name) => {
            let name = ident(name);
            code! {
                use #owner::*;
                struct AVariableAsTheKernelCompilerCannotExpandAMacro;
                fn probe(#name: AVariableAsTheKernelCompilerCannotExpandAMacro) {}
            }
        }
        MissingItem::Type(name) => {
            let name = ident(name);
            rival(&name, code!(pub enum #name {}))
        }
        MissingItem::Value(name) => {
            let name = ident(name);
            rival(&name, code!(pub fn #name() {}))
        }
    };
    code! {
        const _: () = {
            #[allow(drop_bounds, elided_lifetimes_in_paths, nonstandard_style, unused)]
            #[deny(ambiguous_glob_imports)]
            mod absence { #check }
        };
    }
}
