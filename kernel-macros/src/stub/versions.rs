//! Embeds the GPU code.

use std::ffi::CString;

use kernel_core::abi::MAX_GUARD_STEPS;
use kernel_core::{Compiled, GuardStep, Packing, Param, ParamKind, Ptx};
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

    /// The offset and name of each part of the parameter block, for describing a guard.
    pub(super) fn part_names(&self, compiled: &Compiled) -> Vec<TokenStream> {
        let mut names = Vec::new();
        for (param, placement) in self.kernel.params.iter().zip(&compiled.params) {
            let name = &param.name;
            match *placement {
                Param::Value {
                    offset,
                    ref packing,
                } => name_parts(name.clone(), offset, packing, &mut names),
                Param::Buffer { offset, .. } => {
                    let len = match param.kind {
                        ParamKind::Strided => format!("{name}.buffer_len"),
                        _ => format!("{name}.len()"),
                    };
                    names.extend([(offset, format!("{name}.address()")), (offset + 8, len)]);
                }
            }
        }
        names.sort();
        Vec::from_iter(names.into_iter().map(|(offset, name)| {
            let offset = number(offset);
            code!((#offset, #name))
        }))
    }
}

/// Names a value, or each of its fields if the compiler laid them out.
fn name_parts(name: String, offset: u64, packing: &Packing, names: &mut Vec<(u64, String)>) {
    let Packing::Fields(fields) = packing else {
        return names.push((offset, name));
    };
    for (field, distance, packing) in fields {
        name_parts(format!("{name}.{field}"), offset + distance, packing, names);
    }
}
