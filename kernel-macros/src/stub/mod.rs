//! The stub that the attribute adds beside a kernel: a type of the same name, with `launch` and `image`.
//!
//! `launch` checks its arguments and gathers them in a tuple. Each instance's image holds functions
//! that take the tuple's address and know its concrete type, so generic callers need no bounds for them.

mod assumption;
mod export;
mod expr;
mod generics;
mod image;
mod launch;
mod message;
mod native;
mod packing;
mod versions;

use kernel_core::Compiled;
use proc_macro2::TokenStream;

use crate::kernel::{Instance, Kernel, Options};

/// The result of compiling one instance.
pub enum Outcome {
    Compiled(Box<Compiled>),
    /// There is no code, for this reason.
    Refused(String),
}

pub struct Stub<'a> {
    pub kernel: &'a Kernel,
    pub options: &'a Options,
    /// The path of `kernel-rt`.
    pub runtime: TokenStream,
    /// The path of the kernel, which names both its function and its stub's type.
    pub path: TokenStream,
    /// For an exported kernel, the `Site` of these instances: `()`, or a named instance's marker type.
    pub site: Option<TokenStream>,
}

impl Stub<'_> {
    /// The whole stub. If there are no instances, as after an error in the signature or the options,
    /// it accepts any generic arguments, so that no further errors follow.
    pub fn emit<'a>(
        &self,
        instances: impl Iterator<Item = (&'a Instance, &'a Outcome)>,
    ) -> TokenStream {
        let (name, visibility, runtime) = (
            &self.kernel.signature.ident,
            &self.kernel.visibility,
            &self.runtime,
        );
        let mut instances = instances.peekable();
        let (helpers, others) = match (&self.site, instances.peek()) {
            (Some(_), _) => (self.generic_helpers(), self.exported_instances()),
            (None, Some(_)) => (self.generic_helpers(), TokenStream::new()),
            (None, None) => {
                let refusal = self.refusal("this kernel has no instances");
                let any = code! {
                    unsafe impl<Args> #runtime::Instance<Args> for #name {
                        fn compiled_image() -> &'static #runtime::Image { #refusal }
                    }
                };
                (TokenStream::new(), any)
            }
        };
        let doc = format!("Launches the kernel `{}`.", self.kernel.name());
        let (methods, instances, allow_lints) = (
            self.methods(),
            self.emit_instances(instances),
            allow_lints(),
        );
        code! {
            #[doc = #doc]
            #[allow(non_camel_case_types, dead_code)]
            #visibility enum #name {}

            #allow_lints
            impl #name { #methods #helpers }

            #allow_lints
            const _: () = { #others };

            #instances
        }
    }

    /// Only the images, for a kernel that has its type already.
    pub fn emit_instances<'a>(
        &self,
        instances: impl Iterator<Item = (&'a Instance, &'a Outcome)>,
    ) -> TokenStream {
        let impls = instances.map(|(instance, outcome)| self.instance(instance, outcome));
        let allow_lints = allow_lints();
        code!(#(#allow_lints const _: () = { #impls };)*)
    }

    fn instance(&self, instance: &Instance, outcome: &Outcome) -> TokenStream {
        let (name, runtime, arguments) = (&self.path, &self.runtime, &instance.arguments);
        let (key, parts) = (
            self.instance_key(arguments),
            self.instance_arguments(arguments),
        );
        let implemented = match &self.site {
            Some(site) => code!(#runtime::__private::Compiled<#site, #(#parts),*>),
            None => code!(#runtime::Instance<#key>),
        };
        let (confirmations, body) = match outcome {
            Outcome::Compiled(compiled) => (
                self.confirmations(instance, compiled),
                self.image(instance, compiled),
            ),
            Outcome::Refused(reason) => {
                let refusal = self.refusal(reason);
                // Keeps the function and its helpers from being reported as unused.
                (
                    TokenStream::new(),
                    code!(let _ = #name::<#(#arguments),*>; #refusal),
                )
            }
        };
        code! {
            #confirmations
            unsafe impl #implemented for #name {
                fn compiled_image() -> &'static #runtime::Image { #body }
            }
        }
    }

    /// A body that passes type checking, and that no build can generate code for.
    fn refusal(&self, reason: &str) -> TokenStream {
        let runtime = &self.runtime;
        code! {
            struct __KernelRefusal;
            impl #runtime::__private::Refused for __KernelRefusal {
                const REASON: &'static ::core::primitive::str = #reason;
            }
            #runtime::__private::refuse::<__KernelRefusal>()
        }
    }
}

/// Silences lints. A stub repeats the user's types and expressions, which were linted where they were written.
fn allow_lints() -> TokenStream {
    code! {
        #[allow(dead_code, deprecated, non_local_definitions, private_bounds, private_interfaces, unused_braces, unused_parens)]
        #[allow(clippy::all, clippy::pedantic, clippy::nursery)]
    }
}
