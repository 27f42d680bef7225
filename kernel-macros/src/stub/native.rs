//! Embeds the CPU code, which rustc assembles with the rest of the crate.

use kernel_core::Native;
use proc_macro2::TokenStream;

use super::Stub;
use super::expr::struct_expr;

impl Stub<'_> {
    /// An expression of the runtime's type `Native`.
    pub(super) fn native(&self, native: &Native) -> TokenStream {
        let (runtime, assembly) = (&self.runtime, &native.assembly);
        let private = code!(#runtime::__private);
        let variants = native.variants.iter().map(|variant| {
            let (symbol, features) = (&variant.symbol, &variant.features);
            code! {
                #private::Variant {
                    entry: {
                        unsafe extern "C" {
                            #[link_name = #symbol]
                            fn entry(params: *const ::core::primitive::u8, work: *const #private::abi::NativeWork);
                        }
                        entry
                    },
                    features: &[#(#features),*],
                    is_supported: || true #(&& #private::has_feature!(#features))*,
                }
            }
        });
        let description = struct_expr!(runtime, code!(#private::Native), {
            variants: Vec::from_iter(variants),
            schedule: native.schedule,
            workspace: native.workspace,
            stack_bytes: native.stack_bytes,
        });
        code!({
            mod __kernel_native {
                #private::native_code!(#assembly);
            }
            #description
        })
    }
}
