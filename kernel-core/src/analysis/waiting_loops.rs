//! Finds the loops that may go on until another thread does something.
//!
//! Such a loop has a way to learn what other threads do, and whether it ends depends on what it
//! reads. A back end must let those threads run meanwhile, and end the loop if one has panicked.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{CallGraph, Flow, as_conditional_exit, contains, dependent_branches, jumps_to};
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
        let observes = observes_atomics(function, body) || contains(body, &calls_observer);
        if observes && !is_lock_free(&inst.op) {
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
    // Most checks that panic are no way out that a loop waits for. One that polls a flag may be,
    // and so may any in a loop that has no other way out.
    let polls = |inst: &Inst| {
        matches!(
            inst.op,
            Op::Load {
                access: Access::Atomic,
                ..
            }
        ) && is_source(inst)
    };
    for branch in dependent_branches(&flow, &returns, |inst, any| any || polls(inst)) {
        if flow.successors(branch).any(|next| !returns[next]) {
            decides_exit.extend(
                loops
                    .keys()
                    .filter(|&&label| flow.extent(label).contains(&branch)),
            );
        }
    }
    loops.retain(|label, _| decides_exit.contains(label) || !returns[flow.extent(*label).start]);
    loops
}

/// Whether a loop repeats only if a compare-and-swap fails that expected the value last read from
/// its address. Another thread has then written there, so the loop ends if left to run alone.
fn is_lock_free(own_loop: &Op) -> bool {
    let Op::Loop {
        label,
        params,
        body,
        ..
    } = own_loop
    else {
        return false;
    };
    let definition = |operand| {
        body.iter()
            .find(|inst| inst.results.iter().any(|&one| operand == one.into()))
    };
    let without_cast = |operand| match definition(operand).map(|inst| &inst.op) {
        Some(&Op::Cast(Cast::Bits, from)) => from,
        _ => operand,
    };
    let repeats = |region: &[Inst]| contains(region, &|op| jumps_to(op, *label));
    // The address and expected value of the swap on whose success a guard leaves.
    let swap_of = |inst: &Inst| {
        let guard = as_conditional_exit(&inst.op).filter(|guard| guard.truth)?;
        let Op::Compare(Comparison::Equal, a, b) = definition(guard.condition)?.op else {
            return None;
        };
        [(a, b), (b, a)]
            .into_iter()
            .find_map(|(old, other)| match definition(old)?.op {
                Op::CompareExchange {
                    address, expected, ..
                } if expected == other => Some((address, expected)),
                _ => None,
            })
    };
    let Some((
        Inst {
            op: Op::Continue { args, .. },
            ..
        },
        rest,
    )) = body.split_last()
    else {
        return false;
    };
    let is_lock_free = |(address, expected)| {
        let is_read = |operand| match definition(without_cast(operand)).map(|inst| &inst.op) {
            Some(
                &(Op::CompareExchange { address: from, .. }
                | Op::Load {
                    address: from,
                    access: Access::Atomic,
                    ..
                }),
            ) => from == address,
            _ => false,
        };
        let is_invariant =
            definition(address).is_none() && !params.iter().any(|&param| address == param.into());
        let carried =
            (params.iter().zip(args)).find(|&(&param, _)| without_cast(expected) == param.into());
        is_read(expected) || is_invariant && carried.is_some_and(|(_, &next)| is_read(next))
    };
    // A second write could be what makes the swap fail.
    let mut writes = 0;
    walk(body, &mut |inst| {
        writes += match inst.op {
            Op::Store { access, .. } => usize::from(access != Access::Plain),
            Op::Atomic { .. } | Op::CompareExchange { .. } | Op::Call { .. } => 1,
            _ => 0,
        }
    });
    writes == 1 && !repeats(rest) && rest.iter().filter_map(swap_of).any(is_lock_free)
}
