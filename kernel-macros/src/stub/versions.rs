//! Embeds the GPU code.

use std::collections::BTreeMap;
use std::ffi::CString;

use kernel_core::abi::MAX_GUARD_STEPS;
use kernel_core::{Compiled, GuardStep, Param, Ptx};
use proc_macro2::TokenStream;

use super::Stub;
use super::expr::{number, struct_expr};

impl Stub<'_> {
    /// An array of the runtime's type `Version`, with the general version last.
    pub(super) fn versions(&self, compiled: &Compiled) -> TokenStream {
        let runtime = &self.runtime;
        let version = |name: &str,
                       ptx: &Ptx,
                       arch: u32,
                       guard: &[GuardStep],
                       coarsening: u32,
                       may_panic: bool| {
            assert!(guard.len() <= MAX_GUARD_STEPS);
            struct_expr!(runtime, code!(#runtime::Version), {
                ptx: CString::new(ptx.text.replace('\0', " ")).unwrap_or_default(),
                name: name.to_owned(),
                entry: ptx.entry,
                arch: arch,
                guard: guard.to_vec(),
                coarsening: coarsening,
                stack: ptx.stack,
                moved_shared_bytes: ptx.moved_shared_bytes,
                may_panic: may_panic,
                spread: ptx.spread,
                    passed_over: code!(&[]),
            })
        };
        let special = (compiled.versions.iter()).map(|it| {
            version(
                &it.name,
                &it.ptx,
                it.arch,
                &it.guard,
                it.coarsening,
                it.may_panic,
            )
        });
        let properties = compiled.properties;
        let general = version(
            "general",
            &compiled.ptx,
            properties.min_arch,
            &[],
            1,
            properties.may_panic,
        );
        code!([#(#special,)* #general])
    }

    /// The offset and name of each part of the parameter block that a guard reads.
    pub(super) fn part_names(&self, compiled: &Compiled) -> Vec<TokenStream> {
        let mut names = BTreeMap::new();
        for (param, placement) in self.kernel.params.iter().zip(&compiled.params) {
            let name = &param.name;
            match *placement {
                Param::Value {
                    offset, ref parts, ..
                } => names.extend(
                    parts
                        .iter()
                        .map(|(at, path)| (offset + at, format!("{name}{path}"))),
                ),
                Param::Buffer { offset, .. } => {
                    names.insert(offset, format!("{name}.address()"));
                    names.insert(offset + 8, format!("{name}.len()"));
                }
            }
        }
        let steps = compiled.versions.iter().flat_map(|version| &version.guard);
        let read = steps.filter_map(|step| match *step {
            GuardStep::Unsigned { offset, .. }
            | GuardStep::Signed { offset, .. }
            | GuardStep::RequireMultiple { offset, .. } => {
                names.range(..=u64::from(offset)).next_back()
            }
            _ => None,
        });
        Vec::from_iter(
            BTreeMap::from_iter(read)
                .into_iter()
                .map(|(&offset, name)| {
                    let offset = number(offset);
                    code!((#offset, #name))
                }),
        )
    }
}
