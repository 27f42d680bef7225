//! Keeps from LLVM the patterns that its NVPTX code generator is known to miscompile.

use crate::target::llvm::instructions::{clear_nsw, instructions, operand};
use crate::target::llvm::{Builder, Opcode};

/// LLVM pull request 200924. NVPTX turns `sext(shl nsw x, 31)` into a widening product by 2³¹, which
/// it reads as negative. So a shift into the sign bit loses its `nsw` flag.
pub fn avoid(b: &Builder) {
    let all = b.module.get_functions().flat_map(instructions);
    for shift in all.filter(|inst| inst.get_opcode() == Opcode::Shl) {
        let amount = operand(shift, 1);
        if amount.is_vector_value() || b.known(amount) == Some(u64::from(b.width(amount) - 1)) {
            clear_nsw(shift);
        }
    }
}
