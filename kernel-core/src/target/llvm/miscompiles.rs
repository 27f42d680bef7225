//! Keeps from LLVM the patterns that it is known to miscompile. `docs/backends.md` lists them.
//!
//! Each is avoided whatever LLVM's version, as a distribution may have any mixture of fixes.

use std::ffi::c_uint;

use inkwell::llvm_sys::LLVMOpcode;
use inkwell::llvm_sys::prelude::LLVMValueRef;
use inkwell::values::{AsValueRef, BasicValue, CallSiteValue, InstructionValue};

use super::{Builder, FunctionValue, Odds, Opcode, Place, Val};
use crate::ir::Type;

type Inst<'c> = InstructionValue<'c>;

/// How many operations back `is_recurrence` looks.
const MAX_DEPTH: u32 = 8;
const MASK_PIN_NAME: &str = "pin_masks";

/// LLVM issue 215453. InstCombine merges `select(mask, masked.load(p, mask), x)` into one load, but
/// puts that where the select was, which may be after a store to `p`. It does not look through `freeze`.
pub fn freeze_masked_loads(b: &Builder) {
    for inst in b.module.get_functions().flat_map(instructions) {
        let call = CallSiteValue::try_from(inst).ok();
        let callee = call.and_then(|call| call.get_called_fn_value());
        let name = callee.as_ref().map(|callee| callee.get_name().to_bytes());
        if name.is_some_and(|name| name.starts_with(b"llvm.masked.load.")) {
            b.intercept(inst, |loaded| b.freeze(loaded));
        }
    }
}

/// Avoids the faults of the loop vectoriser. It must come right before it, as InstCombine would undo it.
pub fn before_vectorising(b: &Builder) {
    let all: Vec<_> = b.module.get_functions().flat_map(instructions).collect();
    all.iter().copied().for_each(let_counter_wrap);
    hide_narrow_recurrences(b, &all);
}

/// LLVM issue 224024. The vectoriser turns a counter's `i -= step` into `i += -step`, and gives that
/// and `lane * -step` the first one's promise not to wrap.
fn let_counter_wrap(inst: Inst) {
    let steps = |counter, step| {
        let is_fed_back = |phi: Inst| {
            (0..phi.get_num_operands())
                .any(|at| operand(phi, at).as_value_ref() == inst.as_value_ref())
        };
        defined_by(operand(inst, counter), Opcode::Phi).is_some_and(is_fed_back)
            && !is_constant(operand(inst, step))
    };
    let opcode = inst.get_opcode();
    if matches!(opcode, Opcode::Add | Opcode::Sub) && (steps(0, 1) || steps(1, 0)) {
        raw!(core::LLVMSetNSW(inst.as_value_ref(), 0));
        if opcode == Opcode::Sub {
            raw!(core::LLVMSetNUW(inst.as_value_ref(), 0));
        }
    }
}

/// LLVM issue 215690. The loop vectoriser takes `key[i % 4]` for consecutive elements, under a
/// run-time check that the 2-bit recurrence `i % 4` does not wrap. It drops that check if it also
/// checks a wider recurrence. Behind `freeze`, a recurrence of under 32 bits is just a number.
fn hide_narrow_recurrences<'c>(b: &Builder<'c>, all: &[Inst<'c>]) {
    let narrows = |&inst: &Inst<'c>| {
        let keeps_few_bits = match inst.get_opcode() {
            _ if !inst.get_type().is_int_type() => false,
            Opcode::And => b
                .known(operand(inst, 1))
                .is_some_and(|mask| mask.count_ones() < 32),
            Opcode::ZExt | Opcode::SExt => (2..32).contains(&b.width(operand(inst, 0))),
            Opcode::AShr => defined_by(operand(inst, 0), Opcode::Shl).is_some(),
            _ => false,
        };
        keeps_few_bits && is_recurrence(operand(inst, 0), inst, MAX_DEPTH) == Some(true)
    };
    // All are found first, as a `freeze` would end the search of those that follow it.
    let found: Vec<_> = all.iter().copied().filter(narrows).collect();
    for inst in found {
        b.intercept(inst, |narrow| b.freeze(narrow));
    }
}

/// Whether `value` may be arithmetic on a loop's counter. `None` if it is certainly not, as it
/// depends on memory that is read afresh in the block of `user`.
fn is_recurrence(value: Val, user: Inst, depth: u32) -> Option<bool> {
    use Opcode::*;
    let Some(inst) = definition(value) else {
        return Some(false);
    };
    match inst.get_opcode() {
        Phi | GetElementPtr => Some(true),
        Load if inst.get_parent() == user.get_parent() => None,
        Add | Sub | Mul | UDiv | Shl | LShr | AShr | And | Or | Xor | Trunc | ZExt | SExt
        | PtrToInt => {
            let Some(depth) = depth.checked_sub(1) else {
                return Some(true);
            };
            let mut operands = (0..inst.get_num_operands()).map(|at| operand(inst, at));
            operands.try_fold(false, |found, value| {
                Some(found | is_recurrence(value, user, depth)?)
            })
        }
        _ => Some(false),
    }
}

/// Avoids the faults of the code generators. It must follow the optimiser, which would undo it.
pub fn before_codegen(b: &Builder) {
    let triple = b.module.get_triple();
    let is_x86 = triple.as_str().to_bytes().starts_with(b"x86_64");
    let is_gpu = triple.as_str().to_bytes().starts_with(b"nvptx");
    for function in b.module.get_functions() {
        let features = function.get_string_attribute(Place::Function, "target-features");
        let has_avx512 = features.is_some_and(|list| {
            list.get_string_value()
                .to_string_lossy()
                .contains("+avx512")
        });
        let all = instructions(function);
        let makes_short_lanes = (all.iter()).any(|&inst| {
            inst.get_opcode() == Opcode::Trunc && lane_bits(b, inst).is_some_and(|bits| bits <= 16)
        });
        for inst in all {
            match inst.get_opcode() {
                Opcode::Select => freeze_choice_of_loads(b, inst),
                Opcode::Shl if is_gpu => allow_shift_into_sign(b, inst),
                Opcode::LShr | Opcode::AShr if is_x86 && makes_short_lanes => {
                    fence_shifted_product(b, inst)
                }
                Opcode::Or if has_avx512 => fence_bit_select(b, inst),
                _ => {}
            }
        }
        if has_avx512 {
            pin_mask_registers(b, function);
        }
    }
}

/// LLVM issue 208611. A choice between two loads becomes a load from a chosen address, which may be
/// anywhere if the condition is poison, even though the result is then not used.
fn freeze_choice_of_loads<'c>(b: &Builder<'c>, select: Inst<'c>) {
    let is_loaded = |at| {
        let arm = operand(select, at);
        let cast = [
            Opcode::BitCast,
            Opcode::ZExt,
            Opcode::SExt,
            Opcode::Trunc,
            Opcode::Freeze,
        ]
        .into_iter()
        .find_map(|cast| defined_by(arm, cast));
        defined_by(cast.map_or(arm, |cast| operand(cast, 0)), Opcode::Load).is_some()
    };
    let condition = operand(select, 0);
    if condition.is_int_value() && is_loaded(1) && is_loaded(2) {
        b.cursor.position_before(&select);
        select.set_operand(0, b.freeze(condition));
    }
}

/// LLVM pull request 200924. NVPTX turns `sext(shl nsw x, 31)` into a widening product by 2³¹, which
/// it reads as negative.
fn allow_shift_into_sign<'c>(b: &Builder<'c>, shift: Inst<'c>) {
    let amount = operand(shift, 1);
    if amount.is_vector_value() || b.known(amount) == Some(u64::from(b.width(amount) - 1)) {
        raw!(core::LLVMSetNSW(shift.as_value_ref(), 0));
    }
}

/// LLVM issue 218844. x86 computes `(a as i64 * b as i64 >> 20) as i16` from the high half of a
/// 16-bit product, and shifts zeros in where the sign belongs.
fn fence_shifted_product<'c>(b: &Builder<'c>, shift: Inst<'c>) {
    let shifted = operand(shift, 0);
    let product = defined_by(shifted, Opcode::Freeze).map_or(shifted, |freeze| operand(freeze, 0));
    if lane_bits(b, shift).is_some_and(|bits| bits > 32 && bits % 32 == 0)
        && defined_by(product, Opcode::Mul).is_some()
    {
        b.cursor.position_before(&shift);
        shift.set_operand(0, b.fence_value(shifted));
    }
}

/// LLVM issue 157929. AVX-512 merges `a & M | b & !M` and a choice of lanes into one masked
/// `vpternlog`, whose truth table is wrong for some orders of the operands.
fn fence_bit_select<'c>(b: &Builder<'c>, or: Inst<'c>) {
    let is_masked = |at| {
        defined_by(operand(or, at), Opcode::And).is_some_and(|and| is_constant(operand(and, 1)))
    };
    if lane_bits(b, or).is_some_and(|bits| bits % 32 == 0) && is_masked(0) && is_masked(1) {
        b.intercept(or, |merged| b.fence_value(merged));
    }
}

/// LLVM issues 198197 and 191304. After register allocation, AVX-512's `vpmovq2m` and `kmov` are
/// merged into `vmovmskpd`, even if the mask is still needed or the source has no short encoding.
/// That is not tried if another block reads the mask's register, so a block that never runs reads all eight.
fn pin_mask_registers<'c>(b: &Builder<'c>, function: FunctionValue<'c>) {
    let Some(body) = function.get_first_basic_block() else {
        return;
    };
    if body.get_name().to_bytes() == MASK_PIN_NAME.as_bytes() {
        return;
    }
    let entry = b.context.prepend_basic_block(body, MASK_PIN_NAME);
    b.cursor.position_at_end(entry);
    // Only in the entry block are they part of the frame.
    let locals: Vec<_> = body
        .get_instructions()
        .filter(|inst| is_known(inst) && inst.get_opcode() == Opcode::Alloca)
        .collect();
    for local in locals {
        local.remove_from_basic_block();
        b.cursor.insert_instruction(&local, None);
    }
    let opaque_zero = b.inline_assembly(
        ("", "=r,0".to_owned()),
        false,
        &[],
        &[b.i32(0)],
        &[b.int_ty(32)],
    )[0];
    let never = b.block();
    b.branch(b.is_zero(opaque_zero), Odds::Likely, body, never);
    b.cursor.position_at_end(never);
    let registers: Vec<_> = (0..8).map(|number| format!("{{k{number}}}")).collect();
    b.inline_assembly(
        ("", registers.join(",")),
        true,
        &[],
        &[b.undef(b.int_ty(16)); 8],
        &[],
    );
    b.unreachable();
}

/// inkwell cannot name the opcodes that LLVM has added since 22, such as its two kinds of branch.
fn is_known(inst: &Inst) -> bool {
    unsafe extern "C" {
        fn LLVMGetInstructionOpcode(inst: LLVMValueRef) -> c_uint;
    }
    // SAFETY: it is a live instruction, and a C enumeration is an unsigned number.
    unsafe { LLVMGetInstructionOpcode(inst.as_value_ref()) <= LLVMOpcode::LLVMFreeze as c_uint }
}

fn definition(value: Val<'_>) -> Option<Inst<'_>> {
    value.as_instruction_value().filter(is_known)
}

fn instructions(function: FunctionValue<'_>) -> Vec<Inst<'_>> {
    (function.get_basic_block_iter())
        .flat_map(|block| block.get_instructions())
        .filter(is_known)
        .collect()
}

fn operand(inst: Inst<'_>, at: u32) -> Val<'_> {
    let operand = inst.get_operand(at).and_then(|operand| operand.value());
    operand.expect("the instruction has that operand")
}

fn is_constant(value: Val) -> bool {
    raw!(core::LLVMIsConstant(value.as_value_ref())) != 0
}

fn defined_by(value: Val<'_>, opcode: Opcode) -> Option<Inst<'_>> {
    definition(value).filter(|inst| inst.get_opcode() == opcode)
}

/// The width of the lanes of an integer instruction's result, if that is a vector.
fn lane_bits<'c>(b: &Builder<'c>, inst: Inst<'c>) -> Option<u32> {
    (inst.get_type().is_vector_type()).then(|| b.width(b.wrap(inst.as_value_ref())))
}

impl<'c> Builder<'c> {
    /// Makes the users of an instruction take what `change` builds from its result.
    fn intercept(&self, inst: Inst<'c>, change: impl FnOnce(Val<'c>) -> Val<'c>) {
        let result = self.wrap(inst.as_value_ref());
        let next = inst
            .get_next_instruction()
            .expect("it does not end its block");
        self.cursor.position_before(&next);
        // A stand-in takes over the uses first, so that `change` keeps its own.
        let stand_in = self.freeze(self.undef(result.get_type())).as_value_ref();
        raw!(core::LLVMReplaceAllUsesWith(
            result.as_value_ref(),
            stand_in
        ));
        raw!(core::LLVMReplaceAllUsesWith(
            stand_in,
            change(result).as_value_ref()
        ));
        raw!(core::LLVMInstructionEraseFromParent(stand_in));
    }

    /// The same vector of integers, in a form that instruction selection cannot see through.
    /// The intrinsic becomes no instruction, but takes only floats.
    fn fence_value(&self, vector: Val<'c>) -> Val<'c> {
        let (ty, bits) = (vector.get_type(), self.width(vector));
        let floats = self.vector_ty(
            self.ty(Type::F32),
            ty.into_vector_type().get_size() * bits / 32,
        );
        let fenced = self.apply("llvm.arithmetic.fence", &[self.reinterpret(vector, floats)]);
        self.reinterpret(fenced, ty)
    }
}
