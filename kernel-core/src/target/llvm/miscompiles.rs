//! Keeps from LLVM the patterns that it is known to miscompile on every target. Each target's folder
//! has a file of this name for the bugs of its own code generator.
//!
//! Each pattern is avoided whatever LLVM's version, as a distribution may have any mixture of fixes.

use inkwell::values::AsValueRef;

use super::instructions::*;
use super::{Builder, Opcode, Val};

/// How many operations back `is_recurrence` looks.
const MAX_DEPTH: u32 = 8;

/// LLVM issue 215453. InstCombine merges `select(mask, masked.load(p, mask), x)` into one load, but
/// puts that where the select was, which may be after a store to `p`. It does not look through `freeze`.
pub fn freeze_masked_loads(b: &Builder) {
    for inst in b.module.get_functions().flat_map(instructions) {
        let callee = callee(inst);
        let name = callee.as_ref().map(|callee| callee.get_name().to_bytes());
        if name.is_some_and(|name| name.starts_with(b"llvm.masked.load.")) {
            b.intercept(inst, |loaded| b.freeze(loaded));
        }
    }
}

/// Avoids the bugs of the loop vectoriser. It must come right before it, as InstCombine would undo it.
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
        clear_nsw(inst);
        if opcode == Opcode::Sub {
            clear_nuw(inst);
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

/// Avoids the bugs of the code generators. It must follow the optimiser, which would undo it.
pub fn before_codegen(b: &Builder) {
    for inst in b.module.get_functions().flat_map(instructions) {
        if inst.get_opcode() == Opcode::Select {
            freeze_choice_of_loads(b, inst);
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
