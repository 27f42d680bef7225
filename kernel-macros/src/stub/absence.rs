//! Has rustc confirm that a macro which the compiler cannot expand made nothing that the kernel would use.
//!
//! Both checks rest on one rule: a type's own item comes before that of a trait.

use kernel_core::{Absence, Absent};
use proc_macro2::TokenStream;
use quote::format_ident;

/// An item that fails to compile unless the absence holds.
pub fn confirmation(absence: &Absence) -> TokenStream {
    let parse = |text: &str| text.parse().unwrap_or_else(|_| code!(#text));
    let (ty, message) = (parse(&absence.ty), &absence.message);
    let check = match &absence.absent {
        Absent::Impl(path) => {
            let path = parse(path);
            code! {
                struct Probe<T>(T);
                trait Lacking { const HAS: bool = false; }
                impl<T> Lacking for Probe<&T> where T: ?::core::marker::Sized {}
                impl<T: ?::core::marker::Sized + #path> Probe<&T> { const HAS: bool = true; }
                const _: () = ::core::assert!(!<Probe<&#ty>>::HAS, "{}", #message);
            }
        }
        Absent::Member(name) => {
            let (name, message) = (
                format_ident!("r#{name}"),
                message.replace('{', "{{").replace('}', "}}"),
            );
            code! {
                #[diagnostic::on_unimplemented(message = #message)]
                trait Absent {}
                struct Fallback;
                impl Absent for Fallback {}
                trait Lacking { const #name: Fallback = Fallback; }
                impl<T: ?::core::marker::Sized> Lacking for T {}
                fn probe() -> impl Absent { <#ty>::#name }
            }
        }
    };
    // In a module of its own, no other trait is in scope.
    code! {
        const _: () = {
            #[no_implicit_prelude]
            #[allow(drop_bounds, elided_lifetimes_in_paths, non_upper_case_globals, unused)]
            mod absence { #check }
        };
    }
}
