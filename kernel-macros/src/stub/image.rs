//! One instance's image, and what rustc must confirm of it.

use kernel_core::{BufferUse, Compiled, Param, ParamKind, Properties, abi};
use proc_macro2::{Literal, TokenStream};
use syn::Index;

use super::{Stub, message};
use crate::kernel::Instance;

/// An integer that takes its type from where it stands.
pub(super) fn number(value: impl Into<u64>) -> Literal {
    Literal::u64_unsuffixed(value.into())
}

pub(super) fn option(value: Option<TokenStream>) -> TokenStream {
    match value {
        Some(value) => code!(::core::option::Option::Some(#value)),
        None => code!(::core::option::Option::None),
    }
}

impl Stub<'_> {
    /// The body of `compiled_image`.
    pub(super) fn image(&self, instance: &Instance, compiled: &Compiled) -> TokenStream {
        let (runtime, name, generic_args) =
            (&self.runtime, self.kernel.name(), &instance.arguments);
        let (versions, version_count) = (self.versions(compiled), compiled.versions.len() + 1);
        let native = option(compiled.native.as_ref().map(|native| self.native(native)));
        let Properties {
            min_arch,
            shared_bytes,
            uses_dynamic_shared,
            uses_barrier,
            uses_warp,
            may_spin,
            explicit_simd,
            may_panic,
            ..
        } = compiled.properties;
        let (shared_bytes, param_bytes) =
            (number(shared_bytes as u64), number(compiled.param_bytes));
        let block = option(compiled.block.map(block_size));
        let max_block_threads = option(
            (compiled.ptx.max_block_threads)
                .map(number)
                .map(|threads| code!(#threads)),
        );
        let messages = compiled.messages.iter().map(|(_, message)| message);
        let panic_record_bytes = number(abi::panic_record_bytes(messages));
        let buffer_uses = compiled.buffer_uses.iter().map(|usage| match usage {
            BufferUse::Keeps => code!(Keeps),
            BufferUse::MayWriteFirst => code!(MayWriteFirst),
            BufferUse::WritesFirst => code!(WritesFirst),
            BufferUse::Replaces => code!(Replaces),
        });
        let buffer_offsets = compiled.params.iter().filter_map(|param| match *param {
            Param::Buffer { offset, .. } => Some(number(offset)),
            Param::Value { .. } => None,
        });
        let param_offsets = compiled.param_offsets.iter().copied().map(number);
        let locations = compiled.locations.iter().map(|(index, position)| {
            let (file, line, column) = (&position.file, position.line, position.column);
            code!((#index, #file, #line, #column))
        });
        let [output_offset, scratch_offset] = [compiled.output_offset, compiled.scratch_offset]
            .map(|offset| option(offset.map(number).map(|offset| code!(#offset))));
        let backtraces = compiled.backtraces.iter().map(|(message, frames)| {
            let frames = frames
                .iter()
                .map(|frame| format!("{} at {}", frame.function, frame.position));
            code!((#message, &[#(#frames),*]))
        });
        let describe = message::describe(runtime, &compiled.messages);
        let (pack, reference) = (self.pack(&compiled.params), self.reference_call(instance));
        let path = &self.path;
        let arguments =
            code!(let arguments = unsafe { #path::__arguments::<#(#generic_args),*>(&address) };);
        code! {
            static __KERNEL_VERSIONS: [#runtime::Version; #version_count] = #versions;
            static __KERNEL_IMAGE: #runtime::Image = #runtime::Image::new(#runtime::__private::Code {
                name: #name,
                versions: &__KERNEL_VERSIONS,
                native: #native,
                min_arch: #min_arch,
                shared_bytes: #shared_bytes,
                uses_dynamic_shared: #uses_dynamic_shared,
                uses_barrier: #uses_barrier,
                uses_warp: #uses_warp,
                may_spin: #may_spin,
                explicit_simd: #explicit_simd,
                may_panic: #may_panic,
                block: #block,
                max_block_threads: #max_block_threads,
                panic_record_bytes: #panic_record_bytes,
                buffer_uses: &[#(#runtime::__private::BufferUse::#buffer_uses),*],
                buffer_offsets: &[#(#buffer_offsets),*],
                param_offsets: &[#(#param_offsets),*],
                param_bytes: #param_bytes,
                locations: &[#(#locations),*],
                backtraces: &[#(#backtraces),*],
                output_offset: #output_offset,
                scratch_offset: #scratch_offset,
                describe: #describe,
                pack: |address, block| { #arguments #pack },
                reference: |address, thread| { #arguments unsafe { #reference } },
            });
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

    /// Has rustc check the `cfg`s, the negative assumptions, the block size and the choice of function that the compiler worked out for itself.
    pub(super) fn confirmations(&self, instance: &Instance, compiled: &Compiled) -> TokenStream {
        let cfgs = compiled.cfgs.iter().map(|(predicate, holds)| {
            let message = format!("rustc and the kernel compiler disagree on `cfg({predicate})`");
            let predicate = predicate.parse().unwrap_or_else(|_| code!(#predicate));
            code! {
                #[allow(unexpected_cfgs)]
                const _: () = ::core::assert!(::core::cfg!(#predicate) == #holds, "{}", #message);
            }
        });
        let block = compiled.block.map(block_size).map(|size| {
            let (path, generic_args) = (&self.path, &instance.arguments);
            code! {
                const _: () = ::core::assert!(
                    ::core::matches!(#path::__block::<#(#generic_args),*>(), #size),
                    "rustc and the kernel compiler disagree on the value of `block`"
                );
            }
        });
        let origin = compiled.origin.as_ref().map(|origin| {
 let (module, line) = (Literal::byte_string(origin.module.as_bytes()), origin.line.into_iter());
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

fn block_size(size: [u32; 3]) -> TokenStream {
    let size = size.map(number);
    code!([#(#size),*])
}
