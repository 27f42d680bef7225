//! Inspects and rewrites the instructions of a module that LLVM has optimised.

use std::ffi::c_uint;

use inkwell::llvm_sys::LLVMOpcode;
use inkwell::llvm_sys::core as llvm;
use inkwell::llvm_sys::prelude::LLVMValueRef;
use inkwell::values::{AsValueRef, BasicValue, CallSiteValue, InstructionValue};

use super::{Builder, FunctionValue, Opcode, Val};

pub type Inst<'c> = InstructionValue<'c>;

/// inkwell cannot name the opcodes that LLVM has added since 22, such as its two kinds of branch.
pub fn is_known(inst: &Inst) -> bool {
    unsafe extern "C" {
        fn LLVMGetInstructionOpcode(inst: LLVMValueRef) -> c_uint;
    }
    // SAFETY: it is a live instruction, and a C enumeration is an unsigned number.
    unsafe { LLVMGetInstructionOpcode(inst.as_value_ref()) <= LLVMOpcode::LLVMFreeze as c_uint }
}

pub fn definition(value: Val<'_>) -> Option<Inst<'_>> {
    value.as_instruction_value().filter(is_known)
}

pub fn instructions(function: FunctionValue<'_>) -> Vec<Inst<'_>> {
    (function.get_basic_block_iter())
        .flat_map(|block| block.get_instructions())
        .filter(is_known)
        .collect()
}

pub fn operand(inst: Inst<'_>, at: u32) -> Val<'_> {
    let operand = inst.get_operand(at).and_then(|operand| operand.value());
    operand.expect("the instruction has that operand")
}

/// The function that `inst` calls, if it is a direct call.
pub fn callee(inst: Inst<'_>) -> Option<FunctionValue<'_>> {
    CallSiteValue::try_from(inst).ok()?.get_called_fn_value()
}

/// Whether an instruction outside the block of `inst` uses its result.
pub fn is_used_in_another_block(inst: Inst) -> bool {
    // SAFETY: the instruction is live, so are its uses, and only instructions can use one.
    unsafe {
        let block = llvm::LLVMGetInstructionParent(inst.as_value_ref());
        let mut next = llvm::LLVMGetFirstUse(inst.as_value_ref());
        while !next.is_null() && llvm::LLVMGetInstructionParent(llvm::LLVMGetUser(next)) == block {
            next = llvm::LLVMGetNextUse(next);
        }
        !next.is_null()
    }
}

pub fn is_constant(value: Val) -> bool {
    // SAFETY: the query takes any live value.
    unsafe { llvm::LLVMIsConstant(value.as_value_ref()) != 0 }
}

pub fn defined_by(value: Val<'_>, opcode: Opcode) -> Option<Inst<'_>> {
    definition(value).filter(|inst| inst.get_opcode() == opcode)
}

/// The width of the lanes of an integer instruction's result, if that is a vector.
pub fn lane_bits<'c>(b: &Builder<'c>, inst: Inst<'c>) -> Option<u32> {
    (inst.get_type().is_vector_type()).then(|| b.width(b.wrap(inst.as_value_ref())))
}

/// Allows an addition, subtraction, product or left shift to overflow as a signed number.
pub fn clear_nsw(inst: Inst) {
    assert!(matches!(
        inst.get_opcode(),
        Opcode::Add | Opcode::Sub | Opcode::Mul | Opcode::Shl
    ));
    // SAFETY: those opcodes have this flag.
    unsafe { llvm::LLVMSetNSW(inst.as_value_ref(), 0) };
}

/// Allows an addition, subtraction, product or left shift to overflow as an unsigned number.
pub fn clear_nuw(inst: Inst) {
    assert!(matches!(
        inst.get_opcode(),
        Opcode::Add | Opcode::Sub | Opcode::Mul | Opcode::Shl
    ));
    // SAFETY: those opcodes have this flag.
    unsafe { llvm::LLVMSetNUW(inst.as_value_ref(), 0) };
}

impl<'c> Builder<'c> {
    /// Makes the users of an instruction take what `change` builds from its result.
    pub fn intercept(&self, inst: Inst<'c>, change: impl FnOnce(Val<'c>) -> Val<'c>) {
        let result = self.wrap(inst.as_value_ref());
        let next = inst
            .get_next_instruction()
            .expect("it does not end its block");
        self.cursor.position_before(&next);
        // A placeholder takes over the uses first, so that `change` keeps its own.
        let placeholder = self.freeze(self.undef(result.get_type())).as_value_ref();
        // SAFETY: all three values have one type, and the placeholder has no uses when it is erased.
        unsafe {
            llvm::LLVMReplaceAllUsesWith(result.as_value_ref(), placeholder);
            llvm::LLVMReplaceAllUsesWith(placeholder, change(result).as_value_ref());
            llvm::LLVMInstructionEraseFromParent(placeholder);
        }
    }
}
