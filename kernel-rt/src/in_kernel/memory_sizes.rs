//! The sizes of a launch's output and scratch memory; see the compiler's `abi` module.
// The device library links to this file, so that kernels stay within what the host allocates.

pub(crate) const OUTPUT_BYTES: usize = 1 << 20;
pub(crate) const SCRATCH_BYTES: usize = 8 << 20;

/// Each memory starts with this much more, which counts what was asked for.
pub(crate) const HEADER_BYTES: usize = 16;
