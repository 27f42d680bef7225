//! Joins finished kernels into one module.

use inkwell::memory_buffer::MemoryBuffer;

use super::{Gpu, PACKED_POINTERS_VERSION, assemble, inline, target};
use crate::target::internal_error;
use crate::target::llvm::Context;
use crate::{Diagnostic, Ptx};

/// A kernel that has been compiled by itself.
pub(crate) struct Part<'a> {
    pub alone: &'a Ptx,
    /// Its optimised LLVM IR.
    pub llvm: &'a str,
    /// What its entry is to be called.
    pub name: &'a str,
}

impl Gpu {
    /// The parts were all compiled for `arch`. LLVM renames their private symbols apart.
    pub(crate) fn link(&self, arch: u32, parts: &[Part]) -> Result<String, Diagnostic> {
        let versions = parts
            .iter()
            .filter_map(|part| inline::version(&part.alone.text));
        let version = versions.max().unwrap_or(0);
        let codegen = target(arch, version >= PACKED_POINTERS_VERSION)?;
        let context = Context::create();
        let b = codegen.builder(&context);
        for part in parts {
            let text = format!("{}\0", part.llvm);
            let text = MemoryBuffer::create_from_memory_range_copy(text.as_bytes(), "part");
            let module = context
                .create_module_from_ir(text)
                .map_err(internal_error)?;
            let entry = module.get_function(&part.alone.entry);
            let entry = entry.ok_or_else(|| internal_error("a kernel has lost its entry"))?;
            entry.as_global_value().set_name(part.name);
            b.module.link_in_module(module).map_err(internal_error)?;
        }
        Ok(inline::with_version(assemble(&b, &codegen)?, version))
    }
}
