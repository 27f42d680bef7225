//! Embeds the GPU code.

use std::ffi::CString;

use kernel_core::{Compiled, GuardStep, Ptx};
use proc_macro2::TokenStream;

use super::Stub;
use super::image::{number, option};

impl Stub<'_> {
    /// An array of the runtime's type `Version`.
    pub(super) fn versions(&self, compiled: &Compiled) -> TokenStream {
        let special = compiled.versions.iter().map(|version| {
            self.version(
                &version.ptx,
                version.arch,
                &version.guard,
                version.coarsening,
                version.may_panic,
            )
        });
        let properties = compiled.properties;
        let general = self.version(
            &compiled.ptx,
            properties.min_arch,
            &[],
            1,
            properties.may_panic,
        );
        code!([#(#special,)* #general])
    }

    fn version(
        &self,
        ptx: &Ptx,
        arch: u32,
        guard: &[GuardStep],
        threads_each: u32,
        may_panic: bool,
    ) -> TokenStream {
        let (runtime, entry, threads_each) = (&self.runtime, &ptx.entry, number(threads_each));
        let text = CString::new(ptx.text.replace('\0', " ")).unwrap_or_default();
        let stack = option(ptx.stack.map(|stack| {
            let [fixed, least, most] = [stack.fixed, stack.least, stack.most].map(number);
            code!(#runtime::__private::Stack { fixed: #fixed, least: #least, most: #most })
        }));
        let moved_shared_bytes = number(ptx.moved_shared_bytes);
        // The runtime's steps are spelled as the compiler's are.
        let steps: String = guard
            .iter()
            .map(|step| format!("Step::{step:?},"))
            .collect();
        let steps: TokenStream = steps.parse().expect("a step prints as Rust");
        let guard = match guard {
            [] => code!(&[]),
            _ => code!({ use #runtime::__private::Step; &[#steps] }),
        };
        let spread = ptx.spread.map(|spread| {
            let variant = quote::format_ident!("{spread:?}");
            code!(.spread(#runtime::__private::Spread::#variant))
        });
        code!(#runtime::Version::new(#text, #entry, #arch, #guard, #threads_each, #stack, #may_panic).moved_shared_bytes(#moved_shared_bytes) #spread)
    }
}
