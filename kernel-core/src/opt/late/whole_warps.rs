//! Removes redundant tests of whether a warp is whole.
//!
//! Each matrix instruction is preceded by such a test. Once one has passed, the warp stays whole
//! until a branch that its lanes may take differently. Folding the later tests leaves a run of matrix
//! instructions free of branches, so that the assembler can interleave them.
//!
//! ```text
//! %a = gpu whole_warp; if %a {} else { panic }      %a = gpu whole_warp; if %a {} else { panic }
//! if %uniform { return }                        =>  if %uniform { return }
//! %b = gpu whole_warp; if %b {} else { panic }
//! ```

use crate::analysis::uniformity::{Uniformity, is_thread_id};
use crate::analysis::{as_conditional_exit, contains};
use crate::ir::*;

/// Returns whether anything changed. After inlining, only the entry has such tests.
pub fn merge(function: &mut Function) -> bool {
    if !contains(&function.body, &is_whole_warp_test) {
        return false;
    }
    // Lanes that leave a loop in different iterations may still arrive at a test together, so no
    // value that control flow chooses can be trusted.
    let mut merged = Vec::new();
    walk_merges(function, |value, _| merged.push(value));
    let diverges = |inst: &Inst, any| any || !inst.op.is_pure() || is_thread_id(&inst.op);
    let uniformity = Uniformity::from_sources(function, &merged, diverges, |_| true);
    merge_in(&mut function.body, &uniformity)
}

fn is_whole_warp_test(op: &Op) -> bool {
    matches!(op, Op::Gpu { op, .. } if *op == GpuOp::WholeWarp)
}

fn merge_in(region: &mut Region, uniformity: &Uniformity) -> bool {
    let (mut is_whole, mut changed) = (false, false);
    // The results of the tests since lanes could last diverge. Only a whole warp passes a check of one.
    let mut answers: Vec<Operand> = Vec::new();
    for inst in region {
        (inst.op).for_each_region_mut(|inner| changed |= merge_in(inner, uniformity));
        match as_conditional_exit(&inst.op) {
            Some(exit) if !exit.truth && answers.contains(&exit.condition) => is_whole = true,
            Some(exit) if uniformity.is_uniform(exit.condition) => {}
            _ if is_whole_warp_test(&inst.op) => {
                answers.push(inst.results[0].into());
                if is_whole {
                    let yes = Operand::bool(true);
                    (inst.op, changed) = (Op::Binary(BinaryOp::Or, yes, yes), true);
                }
            }
            _ if matches!(inst.op, Op::If { .. } | Op::Block { .. } | Op::Call { .. }) => {
                is_whole = false;
                answers.clear();
            }
            _ => {}
        }
    }
    changed
}
