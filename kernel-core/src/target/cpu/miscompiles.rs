//! Hides from LLVM the patterns that its x86 code generator is known to miscompile.

use crate::ir::Type;
use crate::target::llvm::instructions::*;
use crate::target::llvm::{AttributeLoc, Builder, FunctionValue, Likelihood, Opcode, Val};

const MASK_PIN_NAME: &str = "pin_masks";

pub fn avoid_on_x86(b: &Builder) {
    for function in b.module.get_functions() {
        let features = function.get_string_attribute(AttributeLoc::Function, "target-features");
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
                Opcode::LShr | Opcode::AShr if makes_short_lanes => fence_shifted_product(b, inst),
                Opcode::Or if has_avx512 => fence_bit_select(b, inst),
                Opcode::ZExt if has_avx512 => fence_extended_mask(b, inst),
                _ => {}
            }
        }
        if has_avx512 {
            pin_mask_registers(b, function);
        }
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
        shift.set_operand(0, fence_value(b, shifted));
    }
}

/// LLVM issue 157929. AVX-512 merges `a & M | b & !M` and a choice of lanes into one masked
/// `vpternlog`, whose truth table is wrong for some orders of the operands.
fn fence_bit_select<'c>(b: &Builder<'c>, or: Inst<'c>) {
    let is_masked = |at| {
        defined_by(operand(or, at), Opcode::And).is_some_and(|and| is_constant(operand(and, 1)))
    };
    if lane_bits(b, or).is_some_and(|bits| bits % 32 == 0) && is_masked(0) && is_masked(1) {
        b.intercept(or, |merged| fence_value(b, merged));
    }
}

/// AVX-512's instruction selection may never end, if a mask that is computed in an integer is extended
/// to a vector of ones and zeros, and then added to another vector.
fn fence_extended_mask<'c>(b: &Builder<'c>, extension: Inst<'c>) {
    let is_mask = defined_by(operand(extension, 0), Opcode::BitCast)
        .is_some_and(|cast| operand(cast, 0).is_int_value());
    if is_mask && lane_bits(b, extension).is_some_and(|bits| bits % 32 == 0) {
        b.intercept(extension, |extended| fence_value(b, extended));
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
    // An `alloca` is part of the fixed frame only if it is in the entry block.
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
    b.branch(b.is_zero(opaque_zero), Likelihood::Likely, body, never);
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

/// The same vector of integers, in a form that instruction selection cannot see through.
/// The intrinsic becomes no instruction, but takes only floats.
fn fence_value<'c>(b: &Builder<'c>, vector: Val<'c>) -> Val<'c> {
    let (ty, bits) = (vector.get_type(), b.width(vector));
    let floats = b.vector_ty(
        b.ty(Type::F32),
        ty.into_vector_type().get_size() * bits / 32,
    );
    let fenced = b.apply("llvm.arithmetic.fence", &[b.reinterpret(vector, floats)]);
    b.reinterpret(fenced, ty)
}
