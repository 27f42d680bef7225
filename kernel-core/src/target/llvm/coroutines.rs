//! Splits coroutines into the functions that start and resume them.
//!
//! Where a value is live across a suspension, LLVM's `coro-split` recomputes it afterwards if it is
//! the result of arithmetic, and likewise its operands, however far back that leads. A sum that
//! grows between n barriers would be recomputed from its first term after each one, in n²
//! instructions. `coro-split` saves the result of a `freeze` instead, so one cuts each long chain.

use inkwell::attributes::Attribute;

use super::instructions::{
    Inst, callee, definition, instructions, is_used_in_another_block, operand,
};
use super::{AttributeLoc, Builder, Codegen, FunctionValue, Opcode};
use crate::Diagnostic;

/// The most instructions that are repeated to recompute one value.
const MAX_RECOMPUTED: usize = 8;

/// Each function starts as a copy of the whole coroutine, with constant branches around the parts
/// that it never runs. The later passes remove those parts.
const PASSES: &str =
    "cgscc(coro-split),coro-cleanup,function(instsimplify,simplifycfg,early-cse),globaldce";

impl Codegen {
    /// Splits the module's coroutines, and returns whether it has any.
    pub fn split_coroutines(&self, b: &Builder) -> Result<bool, Diagnostic> {
        let is_coroutine = |&function: &_| has_attribute(function, "presplitcoroutine");
        let coroutines = Vec::from_iter(b.module.get_functions().filter(is_coroutine));
        if coroutines.is_empty() {
            return Ok(false);
        }
        for inst in coroutines.into_iter().flat_map(instructions) {
            if is_used_in_another_block(inst) && is_costly_to_recompute(inst) {
                b.intercept(inst, |value| b.freeze(value));
            }
        }
        self.optimise(b, PASSES).map(|()| true)
    }
}

fn has_attribute(function: FunctionValue, name: &str) -> bool {
    let kind = Attribute::get_named_enum_kind_id(name);
    (function.get_enum_attribute(AttributeLoc::Function, kind)).is_some()
}

fn is_costly_to_recompute(value: Inst) -> bool {
    let (mut pending, mut count) = (vec![value], 0);
    while let Some(inst) = pending.pop().filter(|_| count <= MAX_RECOMPUTED) {
        if may_be_recomputed(inst) {
            count += 1;
            let operands = (0..inst.get_num_operands()).map(|at| operand(inst, at));
            pending.extend(operands.filter_map(definition));
        }
    }
    count > MAX_RECOMPUTED
}

/// `coro-split` repeats only some of the instructions that have no effect, and which depends on
/// LLVM's version. This assumes that it repeats them all.
fn may_be_recomputed(inst: Inst) -> bool {
    use Opcode::*;
    match inst.get_opcode() {
        Phi | Freeze | Alloca | Load | AtomicRMW | AtomicCmpXchg => false,
        Call => callee(inst).is_some_and(|callee| has_attribute(callee, "speculatable")),
        _ => true,
    }
}
