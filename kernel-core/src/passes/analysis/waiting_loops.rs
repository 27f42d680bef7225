//! Finds the loops that may go on until another thread does something.
//!
//! Such a loop has a way to learn what other threads do, and whether it ends depends on what it
//! reads. A back end must let those threads run meanwhile, and end the loop if one has panicked.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{CallGraph, Flow, contains, dependent_branches};
use crate::ir::*;

/// How a loop learns what other threads do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Waiting {
    /// Through barriers or warp operations alone.
    Together,
    /// Through atomics or fences, as a spin lock does.
    Spinning,
}

/// The waiting loops of each function that has any.
pub type WaitingLoops = FxHashMap<FuncId, FxHashMap<Label, Waiting>>;

pub fn waiting_loops(kernel: &Kernel, graph: &CallGraph) -> WaitingLoops {
    let functions = &kernel.module.functions;
    let observes = graph.spread_up(|id| observes_atomics(&functions[id], &functions[id].body));
    let of = |id| (id, find(&functions[id], &observes));
    (graph.bottom_up().map(of))
        .filter(|(_, loops)| !loops.is_empty())
        .collect()
}

/// Whether any of a function's loops spins.
pub fn spins(loops: &WaitingLoops, function: FuncId) -> bool {
    (loops.get(&function)).is_some_and(|loops| loops.values().any(|&how| how == Waiting::Spinning))
}

/// Whether a region of the function has a fence, or an atomic operation whose result is used.
pub fn observes_atomics(function: &Function, region: &[Inst]) -> bool {
    let (mut observes, mut results) = (false, FxHashSet::<Operand>::default());
    walk(region, &mut |inst| match inst.op {
        Op::Fence => observes = true,
        ref op if op.reads_atomically() => {
            results.extend(inst.results.first().map(|&one| Operand::from(one)))
        }
        _ => {}
    });
    if !results.is_empty() {
        walk(&function.body, &mut |inst| {
            (inst.op).for_each_operand(|operand| observes |= results.contains(operand))
        });
    }
    observes
}

fn find(function: &Function, observes: &[bool]) -> FxHashMap<Label, Waiting> {
    let (mut loops, mut sources) = (FxHashMap::default(), FxHashSet::<Value>::default());
    walk(&function.body, &mut |inst| {
        let Op::Loop { label, body, .. } = &inst.op else {
            return;
        };
        let calls_observer =
            |op: &Op| matches!(*op, Op::Call { callee, .. } if observes[index(callee)]);
        if observes_atomics(function, body) || contains(body, &calls_observer) {
            loops.insert(*label, Waiting::Spinning);
        } else if contains(body, &Op::cooperates) {
            loops.insert(*label, Waiting::Together);
        } else {
            return;
        }
        walk(body, &mut |inner| {
            if !inner.op.is_pure() && !matches!(inner.op, Op::Block { .. }) {
                sources.extend(&inner.results);
            }
        });
    });
    if loops.is_empty() {
        return loops;
    }

    // A check that panics is no way out that a loop waits for, unless the loop has no other.
    let flow = Flow::new(function);
    let returns = flow.reaching(|op| matches!(op, Op::Return(_)));
    let is_source = |inst: &Inst| inst.results.iter().any(|result| sources.contains(result));
    let mut decides_exit = FxHashSet::default();
    for branch in dependent_branches(&flow, &returns, |inst, any| any || is_source(inst)) {
        let region = flow.divergent_region(branch, &returns);
        for &label in loops.keys() {
            let extent = flow.extent(label);
            let leaves = |&node: &usize| match flow.op(node) {
                Op::Break { label, .. } | Op::Continue { label, .. } => {
                    flow.extent(*label).start < extent.start
                }
                op => matches!(op, Op::Return(_)),
            };
            if extent.contains(&branch) && region.iter().any(leaves) {
                decides_exit.insert(label);
            }
        }
    }
    loops.retain(|label, _| decides_exit.contains(label) || !returns[flow.extent(*label).start]);
    loops
}
