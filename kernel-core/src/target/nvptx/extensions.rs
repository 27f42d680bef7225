//! Moves each extension of a 32-bit index next to the addresses that use it.
//!
//! A GPU extends an index, scales it and adds a base in one instruction. LLVM selects instructions
//! one block at a time, so if a check separates the extension from its address, that takes three.

use inkwell::llvm_sys::core as llvm;
use inkwell::values::AsValueRef;

use crate::target::llvm::instructions::{definition, instructions, operand};
use crate::target::llvm::{Builder, Opcode};

/// Runs last, as the optimiser would merge the copies again.
pub fn copy_to_addresses(b: &Builder) {
    for address in b.module.get_functions().flat_map(instructions) {
        if address.get_opcode() != Opcode::GetElementPtr {
            continue;
        }
        for position in 1..address.get_num_operands() {
            if let Some(extension) = definition(operand(address, position))
                && matches!(extension.get_opcode(), Opcode::SExt | Opcode::ZExt)
                && extension.get_parent() != address.get_parent()
            {
                let copy = extension.explicit_clone();
                b.cursor.position_before(&address);
                b.cursor.insert_instruction(&copy, None);
                // SAFETY: `position` is an operand of `address`, and `copy` has that operand's type.
                unsafe {
                    llvm::LLVMSetOperand(address.as_value_ref(), position, copy.as_value_ref())
                };
            }
        }
    }
}
