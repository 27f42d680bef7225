//! Asks only once whether a warp is whole, for as long as no lane can leave or go its own way.
//! A run of matrix instructions is then free of branches, and ptxas can interleave it.

use rustc_hash::FxHashSet;

use crate::analysis::{as_conditional_exit, contains};
use crate::ir::*;

/// Says whether anything changed. After inlining, only the entry has such questions.
pub fn merge(function: &mut Function) -> bool {
    if !contains(&function.body, &is_question) {
        return false;
    }
    let mut alike = Alike(function.params.iter().copied().collect());
    walk(&function.body, &mut |inst| alike.note(inst));
    merge_in(&mut function.body, &alike)
}

fn is_question(op: &Op) -> bool {
    matches!(op, Op::Gpu { op, .. } if *op == GpuOp::WholeWarp)
}

/// The values that are made of parameters and facts about the block alone.
struct Alike(FxHashSet<Value>);

impl Alike {
    fn has(&self, operand: Operand) -> bool {
        match operand {
            Operand::Value(value) => self.0.contains(&value),
            Operand::Slot(_) | Operand::Undef(_) => false,
            _ => true,
        }
    }

    fn note(&mut self, inst: &Inst) {
        use Query::{GlobalIdx, Index, Lane, ThreadIdx};
        let mut is_alike = inst.op.is_pure()
            && !matches!(
                inst.op,
                Op::Query(ThreadIdx(_) | GlobalIdx(_) | Index | Lane)
            );
        inst.op.for_each_operand(|&one| is_alike &= self.has(one));
        if is_alike {
            self.0.extend(&inst.results);
        }
    }
}

fn merge_in(region: &mut Region, alike: &Alike) -> bool {
    let (mut is_whole, mut changed) = (false, false);
    // The answers since lanes could last part. A guard on one of them lets only a whole warp by.
    let mut answers: Vec<Operand> = Vec::new();
    for inst in region {
        (inst.op).for_each_region_mut(|inner| changed |= merge_in(inner, alike));
        match as_conditional_exit(&inst.op) {
            Some(guard) if !guard.truth && answers.contains(&guard.condition) => is_whole = true,
            Some(guard) if alike.has(guard.condition) => {}
            _ if is_question(&inst.op) => {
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
