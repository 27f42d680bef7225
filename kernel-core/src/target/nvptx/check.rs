//! Keeps out what would end the process inside LLVM, or fail when the driver loads the kernel.

use crate::Diagnostic;
use crate::target::internal_error;
use crate::target::llvm::Builder;

/// The families of intrinsics that NVPTX selects or expands without a library.
const INTRINSICS: &str = "nvvm abs assume bitreverse bswap canonicalize ceil copysign ctlz ctpop \
    cttz experimental fabs floor fma fmuladd fptosi fptoui fshl fshr is lifetime maximum \
    maximumnum maxnum memcpy memmove memset minimum minimumnum minnum ptrmask rint sadd scmp smax \
    smin smul sqrt sshl ssub trunc uadd ucmp umax umin umul ushl usub vector";

/// Checks what the optimised module calls.
pub fn module(b: &Builder) -> Result<(), Diagnostic> {
    for function in b.module.get_functions() {
        let name = function.get_name().to_string_lossy();
        let family = name
            .strip_prefix("llvm.")
            .and_then(|rest| rest.split('.').next());
        let is_known = INTRINSICS.split(' ').any(|known| Some(known) == family);
        if function.count_basic_blocks() == 0 && !is_known {
            return Err(internal_error(format!("a GPU has no `{name}`")));
        }
    }
    Ok(())
}

/// Checks that the PTX needs nothing from outside.
pub fn ptx(text: &str) -> Result<(), Diagnostic> {
    match text.lines().find(|line| line.starts_with(".extern .func")) {
        Some(line) => Err(internal_error(format!("nothing defines `{line}`"))),
        None => Ok(()),
    }
}
