//! One instance's image, and what rustc must confirm of it.

use kernel_core::{Compiled, Param, ParamKind, abi};
use proc_macro2::{Literal, TokenStream};
use syn::Index;

use super::expr::{ToExpr, struct_expr};
use super::{Stub, message};
use crate::kernel::Instance;

impl Stub<'_> {
    /// The body of `compiled_image`.
    pub(super) fn image(&self, instance: &Instance, compiled: &Compiled) -> TokenStream {
        let (runtime, generic_args) = (&self.runtime, &instance.arguments);
        let (versions, version_count) = (self.versions(compiled), compiled.versions.len() + 1);
        let buffer_offsets = compiled.params.iter().filter_map(|param| match *param {
            Param::Buffer { offset, .. } => Some(offset),
            Param::Value { .. } => None,
        });
        let locations = compiled.locations.iter().map(|(index, position)| {
            let (file, line, column) = (&position.file, position.line, position.column);
            code!((#index, #file, #line, #column))
        });
        let backtraces = compiled.backtraces.iter().map(|(message, frames)| {
            let frames = frames
                .iter()
                .map(|frame| format!("{} at {}", frame.function, frame.position));
            code!((#message, &[#(#frames),*]))
        });
        let (pack, reference) = (self.pack(&compiled.params), self.reference_call(instance));
        let path = &self.path;
        let arguments =
            code!(let arguments = unsafe { #path::__arguments::<#(#generic_args),*>(&address) };);
        let messages = compiled.messages.iter().map(|(_, message)| message);
        let is_mut_slice = |param: &crate::kernel::Param| param.kind == ParamKind::SliceMut;
        let image = struct_expr!(runtime, code!(#runtime::__private::Code), {
            name: self.kernel.name(),
            versions: code!(&__KERNEL_VERSIONS),
            native: compiled.native.as_ref().map(|native| self.native(native)),
            properties: compiled.properties,
            has_mut_slice: self.kernel.params.iter().any(is_mut_slice),
            block: compiled.block,
            max_block_threads: compiled.ptx.max_block_threads,
            panic_record_bytes: abi::panic_record_bytes(messages),
            buffer_uses: compiled.buffer_uses,
            buffer_offsets: Vec::from_iter(buffer_offsets),
            param_offsets: compiled.param_offsets,
            param_names: self.part_names(compiled),
            param_bytes: compiled.param_bytes,
            ignores_shape: compiled.ptx.ignores_shape
                && compiled.versions.iter().all(|version| version.ptx.ignores_shape),
            locations: Vec::from_iter(locations),
            backtraces: Vec::from_iter(backtraces),
            output_offset: compiled.output_offset,
            scratch_offset: compiled.scratch_offset,
            describe: message::describe(runtime, &compiled.messages),
            pack: code!(|address, block| { #arguments #pack }),
            reference: code!(|address, thread| { #arguments unsafe { #reference } }),
        });
        code! {
            static __KERNEL_VERSIONS: [#runtime::Version; #version_count] = #versions;
            static __KERNEL_IMAGE: #runtime::Image = #runtime::Image::new(#image);
            &__KERNEL_IMAGE
        }
    }

    /// Calls the function with one thread's view of the arguments. Those views borrow `thread`, so
    /// rustc refuses a kernel that could keep one.
    fn reference_call(&self, instance: &Instance) -> TokenStream {
        let (name, generic_args) = (&self.path, &instance.arguments);
        let arguments = self
            .kernel
            .params
            .iter()
            .enumerate()
            .map(|(position, param)| {
                let position = Index::from(position);
                let view = match param.kind {
                    ParamKind::Value => return code!(arguments.#position),
                    ParamKind::Slice => code!(slice),
                    ParamKind::Element => code!(element),
                    ParamKind::OptionalElement => code!(optional_element),
                    ParamKind::Chunk => code!(chunk),
                    ParamKind::Strided => code!(strided),
                    ParamKind::Slots => code!(slots),
                    ParamKind::SliceMut => code!(slice_mut),
                    ParamKind::ConstPointer => code!(const_pointer),
                    ParamKind::MutPointer => code!(mut_pointer),
                };
                code!(thread.#view(&arguments.#position))
            });
        code!(#name::<#(#generic_args),*>(#(#arguments),*))
    }

    /// Has rustc check the `cfg`s, the negative assumptions, the block size and the choice of
    /// function, all of which the kernel compiler worked out for itself.
    pub(super) fn confirmations(&self, instance: &Instance, compiled: &Compiled) -> TokenStream {
        let cfgs = compiled.cfgs.iter().map(|(predicate, holds)| {
            let message = format!("rustc and the kernel compiler disagree on `cfg({predicate})`");
            let predicate = predicate.parse().unwrap_or_else(|_| code!(#predicate));
            code! {
                #[allow(unexpected_cfgs)]
                const _: () = ::core::assert!(::core::cfg!(#predicate) == #holds, "{}", #message);
            }
        });
        let block = compiled.block.map(|size| {
            let size = size.to_expr(&self.runtime);
            let (path, generic_args) = (&self.path, &instance.arguments);
            code! {
                const _: () = ::core::assert!(
                    ::core::matches!(#path::__block::<#(#generic_args),*>(), #size),
                    "rustc and the kernel compiler disagree on the value of `block`"
                );
            }
        });
        let origin = compiled.origin.as_ref().map(|origin| {
            let module = Literal::byte_string(origin.module.as_bytes());
            let line = origin.line.into_iter();
            code! {
                const _: () = ::core::assert!(
                    ::core::matches!(::core::module_path!().as_bytes(), #module) #(&& ::core::line!() == #line)*,
                    "the kernel compiler cannot tell this kernel from another that is alike; give each its own name"
                );
            }
        });
        let assumptions = compiled
            .assumptions
            .iter()
            .map(super::assumption::confirmation);
        code!(#(#cfgs)* #(#assumptions)* #block #origin)
    }
}
