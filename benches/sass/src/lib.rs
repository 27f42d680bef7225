//! Runs sm_90 machine code (SASS) from nvdisasm's text, to count the instructions that it executes.
//!
//! NVIDIA does not specify SASS, so the meanings here are inferred from what ptxas emits. Trust a
//! count only if the launch also left the right results in memory. Executing an opcode, modifier
//! or operand that is not known is an error.
//!
//! Text flows through `listing` (split into instructions and data), `variables` (put the data in memory),
//! `decode` (give each instruction a meaning) and `schedule` (run the warps, and count).

#![forbid(unsafe_code)]

mod decode;
mod listing;
mod memory;
mod registers;
mod schedule;
mod variables;

use anyhow::Result;
use kernel_sim::Shape;

pub use listing::{Instruction, Listing};
pub use memory::Memory;

/// The GPU whose machine code this runs: 90 for `sm_90`.
pub const ARCH: u32 = 90;

/// Runs a launch of the kernel that `listing` starts with, and counts its warp-level instructions.
///
/// An instruction counts once for all the lanes of a warp that execute it together, even if its
/// predicate is false in all of them. `params` is laid out as for [`kernel_sim::Gpu::launch`].
pub fn run(listing: &Listing, shape: Shape, params: &[u8], global: &mut Memory) -> Result<u64> {
    let mut constants = memory::constant_bank(shape, params);
    variables::map(listing, &mut constants, global)?;
    let program = decode::program(listing, &constants);
    let blocks = registers::indices(shape.grid);
    blocks
        .map(|block| schedule::run_block(&program, shape, block, &constants, global))
        .sum()
}
