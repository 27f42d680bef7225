//! Chooses the code that gets a second, hopeful copy: one for full gangs whose lanes do all that
//! is expected of them. A gang that finds otherwise starts again in the careful copy.

use rustc_hash::FxHashSet;

use super::{Cut, Plan, is_fatal};
use crate::ir::*;

/// A kernel of at most this many instructions always gains enough.
const SMALL_KERNEL: usize = 150;
/// One up to this size must have a test on lines among every [`MAX_SIZE_PER_TEST`] instructions.
pub const LARGE_KERNEL: usize = 500;
const MAX_SIZE_PER_TEST: usize = 20;
const LARGE_LOOP: usize = 200;

pub enum Hopeful {
    Nothing,
    Kernel,
    /// Each round of these loops, which most gangs leave all at once.
    Rounds(FxHashSet<Label>),
}

pub fn choose(plan: &Plan, uses_barrier: bool) -> Hopeful {
    let (mut size, mut tests, mut loops) = (0, 0, FxHashSet::default());
    let mut has_edges = false;
    walk(&plan.function.body, &mut |inst| {
        size += 1;
        match &inst.op {
            Op::If {
                condition,
                then,
                otherwise,
            } if is_expected_uniform(plan, *condition) => {
                tests += 1;
                has_edges |= !is_fatal(then) && !is_fatal(otherwise);
            }
            Op::Loop { label, body, .. } if is_left_together(plan, *label, body) => {
                _ = loops.insert(*label)
            }
            _ => {}
        }
    });
    let pays = size <= SMALL_KERNEL || size <= LARGE_KERNEL && size <= tests * MAX_SIZE_PER_TEST;
    let is_short =
        |cut: &Cut| matches!(cut.divisor, Operand::Const(_, run) if run <= (2 * plan.width).into());
    let is_all_edges = has_edges && plan.cuts.iter().any(is_short);
    match loops.is_empty() {
        false => Hopeful::Rounds(loops),
        true if pays && !is_all_edges && !plan.whole_gangs && !uses_barrier => Hopeful::Kernel,
        true => Hopeful::Nothing,
    }
}

/// Whether a condition may differ between lanes, but seldom does.
pub fn is_expected_uniform(plan: &Plan, condition: Operand) -> bool {
    matches!(condition, Operand::Value(value) if !plan.shapes.is_uniform(value.into()) && plan.likely_stride(value) == Some(0))
}

/// Whether running it twice differs from running it once.
pub fn has_effect(inst: &Inst) -> bool {
    let mut found = false;
    walk(std::slice::from_ref(inst), &mut |inner| {
        use Op::*;
        found |= !inner.op.is_pure()
            && !inner.op.is_terminator()
            && !matches!(inner.op, Load { .. } | Block { .. } | If { .. });
    });
    found
}

fn is_left_together(plan: &Plan, label: Label, body: &[Inst]) -> bool {
    let (mut size, mut is_simple) = (0, true);
    walk(body, &mut |inst| {
        size += 1;
        is_simple &= !matches!(inst.op, Op::Loop { .. }) && !inst.op.is_convergent();
    });
    let is_exit = |inst: &Inst| match &inst.op {
        Op::If {
            condition,
            then,
            otherwise,
        } => {
            let leaves = |arm: &Region| !falls_through(arm) && !is_fatal(arm);
            is_expected_uniform(plan, *condition) && (leaves(then) || leaves(otherwise))
        }
        _ => false,
    };
    let first = body.iter().find(|inst| is_exit(inst) || has_effect(inst));
    is_simple
        && size <= LARGE_LOOP
        && !plan.shapes.is_divergent_join(label)
        && first.is_some_and(is_exit)
}
