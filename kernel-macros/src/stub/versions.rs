//! Embeds the GPU code.

use std::ffi::CString;

use kernel_core::abi::MAX_GUARD_STEPS;
use kernel_core::{Compiled, GuardStep, Ptx};
use proc_macro2::TokenStream;

use super::Stub;
use super::expr::struct_expr;

impl Stub<'_> {
    /// An array of the runtime's type `Version`, with the general version last.
    pub(super) fn versions(&self, compiled: &Compiled) -> TokenStream {
        let runtime = &self.runtime;
        let version =
            |ptx: &Ptx, arch: u32, guard: &[GuardStep], coarsening: u32, may_panic: bool| {
                assert!(guard.len() <= MAX_GUARD_STEPS);
                struct_expr!(runtime, code!(#runtime::Version), {
                    ptx: CString::new(ptx.text.replace('\0', " ")).unwrap_or_default(),
                    entry: ptx.entry,
                    arch: arch,
                    guard: guard.to_vec(),
                    coarsening: coarsening,
                    stack: ptx.stack,
                    moved_shared_bytes: ptx.moved_shared_bytes,
                    may_panic: may_panic,
                    spread: ptx.spread,
                })
            };
        let special = (compiled.versions.iter())
            .map(|it| version(&it.ptx, it.arch, &it.guard, it.coarsening, it.may_panic));
        let properties = compiled.properties;
        let general = version(
            &compiled.ptx,
            properties.min_arch,
            &[],
            1,
            properties.may_panic,
        );
        code!([#(#special,)* #general])
    }
}
