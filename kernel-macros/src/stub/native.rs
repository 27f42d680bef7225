//! Embeds the CPU code, which rustc assembles with the rest of the crate.

use kernel_core::Native;
use kernel_core::abi::Schedule;
use proc_macro2::TokenStream;

use super::Stub;
use super::image::number;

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
                            fn entry(params: *const ::core::primitive::u8, work: *const #private::Work);
                        }
                        entry
                    },
                    features: &[#(#features),*],
                    is_supported: || true #(&& #private::has_feature!(#features))*,
                }
            }
        });
        let schedule = match native.schedule {
            Schedule::Threads => code!(Threads),
            Schedule::Blocks => code!(Blocks),
        };
        let [per_block, per_thread, stack_bytes] = [
            native.workspace.per_block,
            native.workspace.per_thread,
            native.stack_bytes,
        ]
        .map(number);
        code!({
            mod __kernel_native {
                #private::native_code!(#assembly);
            }
            #private::Native {
                variants: &[#(#variants),*],
                schedule: #private::Schedule::#schedule,
                scratch_per_block: #per_block,
                scratch_per_thread: #per_thread,
                stack_bytes: #stack_bytes,
            }
        })
    }
}
