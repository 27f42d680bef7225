//! Finds the loops that may keep running until another thread does something.
//!
//! Such a loop can observe other threads, and its exit depends on what it observes. A back end must
//! let those threads run meanwhile, and must end the loop if one of them has panicked.
//!
//! Dependence is computed by the uniformity analysis, with the loop's observations as its sources:
//! an exit depends on them exactly if it would be divergent when they were.

use std::cell::LazyCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{CallGraph, FlowGraph, MemorySet, Provenance, as_conditional_exit, contains, jumps_to};
use crate::ir::*;

/// How a loop observes other threads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Waiting {
    /// Through barriers or warp operations alone.
    Synchronising,
    /// Through atomics or fences, as a spin lock does.
    Spinning,
}

/// The waiting loops of each function that has any.
pub type WaitingLoops = FxHashMap<FuncId, FxHashMap<Label, Waiting>>;

/// Finds the waiting loops of every function that the entry reaches.
pub fn waiting_loops(kernel: &Kernel, graph: &CallGraph) -> WaitingLoops {
    let functions = &kernel.module.functions;
    let observes = graph.spread_up(|id| observes_atomics(&functions[id], &functions[id].body));
    let of = |id| (id, find(kernel, id, &observes));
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

/// `observes` says, by index, whether a function or one that it calls observes atomics.
fn find(kernel: &Kernel, id: FuncId, observes: &[bool]) -> FxHashMap<Label, Waiting> {
    let function = &kernel.module.functions[id];
    let params = if id == kernel.entry {
        &kernel.params[..]
    } else {
        &[]
    };
    let provenance = LazyCell::new(|| Provenance::new(&kernel.module, function, params));
    let may_observe = |op: &Op| match *op {
        Op::Load { address, .. } => !provenance.memory(address).is_within(MemorySet::READ_ONLY),
        Op::Block { .. } => false,
        _ => !op.is_pure(),
    };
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
            loops.insert(*label, Waiting::Synchronising);
        } else {
            return;
        }
        walk(body, &mut |inner| {
            if may_observe(&inner.op) {
                sources.extend(&inner.results);
            }
        });
    });
    if loops.is_empty() {
        return loops;
    }

    let flow = FlowGraph::new(function);
    let returns = flow.reaching(|op| matches!(op, Op::Return(_)));
    let is_source = |inst: &Inst| inst.results.iter().any(|result| sources.contains(result));
    let observed = flow.uniformity(&returns, |inst, any| any || is_source(inst));

    // A loop does not usually wait for one of its checks to panic. It may if the check polls a
    // flag, or if the loop has no other exit.
    let polls = |inst: &Inst| {
        matches!(inst.op, Op::Load { .. }) && inst.op.reads_atomically() && is_source(inst)
    };
    let polled = flow.uniformity(&returns, |inst, any| any || polls(inst));
    let mut polling_checks = flow.divergent_branches(&polled);
    polling_checks.retain(|&branch| flow.successors(branch).any(|next| !returns[next]));
    loops.retain(|&label, _| {
        let extent = flow.extent(label);
        observed.has_divergent_exit(label)
            || polling_checks.iter().any(|check| extent.contains(check))
            || !returns[extent.start]
    });
    loops
}

/// Whether a loop only retries a compare-and-swap that expects the value last read from its address.
/// The swap then fails only if another thread has written there, so the loop ends if it runs alone.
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
    // If `inst` exits when a swap succeeds, this finds that swap's address and expected value.
    let swap_of = |inst: &Inst| {
        let exit = as_conditional_exit(&inst.op).filter(|exit| exit.truth)?;
        let Op::Compare(Comparison::Equal, a, b) = definition(exit.condition)?.op else {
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
