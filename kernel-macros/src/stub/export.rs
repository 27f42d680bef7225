//! The extra items of an exported kernel's stub, through which other crates add instances.

use std::sync::atomic::{AtomicU32, Ordering};

use proc_macro2::TokenStream;
use quote::format_ident;

use super::Stub;
use crate::kernel::Description;

impl Stub<'_> {
    /// Items for the stub's private block: `Instance` for whatever any crate compiles, and a type
    /// for named instances to launch through.
    pub(super) fn exported_instances(&self) -> TokenStream {
        let (name, runtime, names) = (&self.path, &self.runtime, self.generic_names());
        let (key, arguments) = (self.instance_key(&names), self.instance_arguments(&names));
        let params = self.kernel.unbounded_params();
        let impls = [
            (code!(), name.clone(), code!(())),
            (code!(__Site), code!(__NamedInstance<__Site>), code!(__Site)),
        ];
        let impls = impls.map(|(site_param, launcher, site)| {
            let compiled = code!(#runtime::__private::Compiled<#site, #(#arguments),*>);
            code! {
                #[diagnostic::do_not_recommend]
                unsafe impl<#(#params,)* #site_param> #runtime::Instance<#key> for #launcher where #name: #compiled {
                    fn compiled_image() -> &'static #runtime::Image {
                        <#name as #compiled>::compiled_image()
                    }
                }
            }
        });
        let methods = self.methods();
        code! {
            #(#impls)*

            pub struct __NamedInstance<Site>(::core::marker::PhantomData<Site>);

            impl<__Site> __NamedInstance<__Site> { #methods }

            impl #runtime::__private::Exported for #name {
                type At<Site> = __NamedInstance<Site>;
            }
        }
    }

    /// A macro that passes the kernel's description to a callback. It has the kernel's name, so any
    /// path to the kernel also finds it.
    pub fn describing_macro(&self, description: &Description) -> TokenStream {
        // Exported macros share the crate's root.
        static COUNT: AtomicU32 = AtomicU32::new(0);
        let unique = format_ident!(
            "__exported_kernel_{}",
            COUNT.fetch_add(1, Ordering::Relaxed)
        );
        let (name, visibility) = (&self.path, &self.kernel.visibility);
        code! {
            #[doc(hidden)]
            #[allow(non_local_definitions)]
            #[macro_export]
            macro_rules! #unique {
                ([$($callback:tt)*] $($site:tt)*) => { $($callback)*! { { #description } $($site)* } };
            }
            #[doc(hidden)]
            #[allow(unused_imports)]
            #visibility use #unique as #name;
        }
    }
}
