//! The stub's methods, `launch` and `image`.

use kernel_core::ParamKind;
use proc_macro2::{Ident, Span, TokenStream};

use super::Stub;
use crate::kernel::Param;

impl Stub<'_> {
    pub(super) fn methods(&self) -> TokenStream {
        let (kernel, runtime) = (self.kernel, &self.runtime);
        let key = self.instance_key(&self.generic_names());
        let mut generics = self.caller_generics();
        if !self.generic_names().is_empty() {
            generics
                .make_where_clause()
                .predicates
                .push(syn::parse_quote!(Self: #runtime::Instance<#key>));
        }
        let where_clause = &generics.where_clause;
        let names = self.param_names();
        let types = kernel.params.iter().map(|param| self.host_type(param));
        let arguments = kernel
            .params
            .iter()
            .zip(&names)
            .map(|(param, name)| self.checked_argument(param, name));
        let accesses =
            (kernel.params.iter().zip(&names)).filter_map(|(param, name)| access(param, name));
        let doc = format!(
            "Runs `{}` on the threads of `shape`. It may return before they end.",
            kernel.name()
        );
        let (safety_doc, unsafety) = match kernel.is_unsafe_to_launch() {
            true => (code!(#[doc = #SAFETY_DOC]), code!(unsafe)),
            false => Default::default(),
        };
        code! {
            #[doc = #doc]
            #safety_doc
            pub #unsafety fn launch #generics (
                device: &#runtime::Device,
                shape: impl #runtime::Shape,
                #(#names: #types),*
            ) -> ::core::result::Result<(), #runtime::Error> #where_clause {
                let __launch = #runtime::__private::Launch::new(device, shape, <Self as #runtime::Instance<#key>>::compiled_image())?;
                let arguments = (#(#arguments,)*);
                unsafe { __launch.run((&raw const arguments).cast(), &[#(#accesses),*]) }
            }

            /// The compiled kernel.
            pub fn image #generics () -> &'static #runtime::Image #where_clause {
                <Self as #runtime::Instance<#key>>::compiled_image()
            }
        }
    }

    /// The names of the parameters of `launch`. Editors and rustdoc show them, so they are the
    /// kernel's own unless those clash.
    fn param_names(&self) -> Vec<Ident> {
        let mut taken = vec![
            "device".to_owned(),
            "shape".to_owned(),
            "__launch".to_owned(),
        ];
        let names = self.kernel.params.iter().map(|param| {
            let mut name = param.name.clone();
            while taken.contains(&name) || syn::parse_str::<Ident>(&name).is_err() || name == "gen"
            {
                name.push('_');
            }
            taken.push(name.clone());
            Ident::new(&name, Span::mixed_site())
        });
        names.collect()
    }

    fn host_type(&self, Param { kind, ty, .. }: &Param) -> TokenStream {
        let runtime = &self.runtime;
        match kind {
            ParamKind::Value => code!(#ty),
            ParamKind::Slice | ParamKind::ConstPointer => code!(&#runtime::DeviceSlice<#ty>),
            _ => code!(&mut #runtime::DeviceSlice<#ty>),
        }
    }

    fn checked_argument(&self, param: &Param, name: &Ident) -> TokenStream {
        let (runtime, label) = (&self.runtime, &param.name);
        let rule = match param.kind {
            ParamKind::Value => return code!(#name),
            ParamKind::Element => code!(OneEach),
            ParamKind::OptionalElement => code!(AtMostOneEach),
            ParamKind::Chunk => code!(EqualRuns),
            _ => code!(Any),
        };
        code!(__launch.bind(#name, #runtime::__private::LengthRule::#rule, #label)?)
    }
}

/// What the launch does with a buffer, by which it is ordered with other streams.
fn access(param: &Param, name: &Ident) -> Option<TokenStream> {
    match param.kind {
        ParamKind::Value => None,
        ParamKind::Slice | ParamKind::ConstPointer => Some(code!(#name.reading())),
        _ => Some(code!(#name.writing())),
    }
}

const SAFETY_DOC: &str = "\n# Safety\n\nThe kernel's own conditions must hold. Its threads must stay inside their buffers, \
                          and must not touch an element that another writes through a `&mut [T]` or a pointer.";
