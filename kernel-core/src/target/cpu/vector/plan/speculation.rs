//! Chooses the code that gets a speculative copy.
//!
//! A speculative copy assumes that all lanes are active, and that every likely stride is right. It
//! needs no masks for the edges of the data, no gathers for the other case, and no panics.
//! `emit/speculation` explains how it bails out when an assumption fails.
//!
//! The copy costs code size and compile time, so it is made either of a whole kernel that is small
//! or dense in such tests, or of the innermost loops that most gangs leave all at once. A
//! grid-stride loop is the usual example of those.

use rustc_hash::FxHashSet;

use super::{Plan, always_panics, exit_condition};
use crate::analysis::{contains, size};
use crate::ir::*;

/// A kernel of at most this many instructions always gains enough.
const SMALL_KERNEL: usize = 150;
/// A kernel up to this size gains enough if it has a likely uniform branch for every
/// [`MAX_SIZE_PER_TEST`] instructions.
pub const LARGE_KERNEL: usize = 500;
const MAX_SIZE_PER_TEST: usize = 20;
const LARGE_LOOP: usize = 200;

/// What has a speculative copy.
pub enum Speculation {
    None,
    Kernel,
    /// The bodies of these loops.
    Loops(FxHashSet<Label>),
}

/// Prefers copies of loops to one of the kernel. A kernel gets none if it has a barrier, since a gang
/// that bailed out could not run on its own, or if its gangs are whole and so start without a mask.
pub fn choose(plan: &Plan, uses_barrier: bool) -> Speculation {
    // `tests` counts the likely uniform branches. One that is not a check marks an edge of the data.
    let (mut tests, mut has_edges) = (0, false);
    walk(&plan.function.body, &mut |inst| match &inst.op {
        Op::If {
            condition,
            then,
            otherwise,
        } if plan.is_likely_uniform(*condition) => {
            tests += 1;
            has_edges |= !always_panics(then) && !always_panics(otherwise);
        }
        _ => {}
    });
    let size = size(&plan.function.body);
    let pays = size <= SMALL_KERNEL || size <= LARGE_KERNEL && size <= tests * MAX_SIZE_PER_TEST;
    // In rows of at most two gangs, every gang is at an edge and would bail out.
    let is_all_edges = has_edges
        && plan
            .splits
            .iter()
            .any(|split| split.is_at_most(2 * plan.width));
    match of_loops(plan) {
        Speculation::None if pays && !is_all_edges && !plan.has_whole_gangs && !uses_barrier => {
            Speculation::Kernel
        }
        loops => loops,
    }
}

/// Chooses only among loops. One that has been strip-mined needs no copy, because its strip is one.
pub fn of_loops(plan: &Plan) -> Speculation {
    let mut loops = FxHashSet::default();
    walk(&plan.function.body, &mut |inst| {
        if let Op::Loop { label, body, .. } = &inst.op
            && is_left_together(plan, *label, body)
            && plan.strips.iter().all(|strip| strip.remainder != *label)
        {
            loops.insert(*label);
        }
    });
    match loops.is_empty() {
        true => Speculation::None,
        false => Speculation::Loops(loops),
    }
}

/// Whether running the instruction twice may differ from running it once. Control flow has only the
/// effects of what it contains; a `Loop` is among the terminators.
pub fn has_effect(inst: &Inst) -> bool {
    contains(std::slice::from_ref(inst), &|op| {
        let is_harmless = matches!(op, Op::Load { .. } | Op::Block { .. } | Op::If { .. });
        !op.is_pure() && !op.is_terminator() && !is_harmless
    })
}

/// Whether a loop is small and innermost, and tests a likely uniform exit before its first effect.
pub(super) fn is_left_together(plan: &Plan, label: Label, body: &[Inst]) -> bool {
    let is_complex = |op: &Op| matches!(op, Op::Loop { .. }) || op.is_convergent();
    let is_exit =
        |inst: &Inst| exit_condition(&inst.op).is_some_and(|test| plan.is_likely_uniform(test));
    let first = body.iter().find(|inst| is_exit(inst) || has_effect(inst));
    first.is_some_and(is_exit)
        && !contains(body, &is_complex)
        && size(body) <= LARGE_LOOP
        && !plan.shapes.is_divergent_join(label)
}
