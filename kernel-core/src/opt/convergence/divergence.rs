//! Finds the branches at which the threads of a warp or block may diverge, and the sync points that
//! they may then reach separately.
//!
//! This is a client of the uniformity analysis that needs "may diverge". Its sources are the thread's
//! index and whatever may observe another thread. A plain load from a uniform address is uniform,
//! because a write that raced with it would be a bug in the kernel.

use rustc_hash::FxHashSet;

use super::is_sync_point;
use super::thread_ids::ThreadIds;
use crate::analysis::{CallGraph, FlowGraph, contains};
use crate::ir::*;

/// The divergent branches of a kernel's entry, for the threads of one scope.
pub struct Divergence<'a> {
    pub flow: FlowGraph<'a>,
    scope: Scope,
    /// For each node, whether a thread there can still reach a sync point.
    reaches_sync_point: Vec<bool>,
    /// The `If` nodes whose condition is not known to be uniform.
    divergent: Vec<usize>,
}

impl<'a> Divergence<'a> {
    pub fn new(kernel: &'a Kernel, scope: Scope, block: Option<[u32; 3]>) -> Divergence<'a> {
        let (module, graph) = (&kernel.module, CallGraph::new(kernel));
        let flow = FlowGraph::new(&module.functions[kernel.entry]);
        let reaches_sync_point = flow.reaching(|op| is_sync_point(op, scope));
        let ids = ThreadIds::new(flow.function, scope, block);
        let fences = graph.reaching(module, |op| *op == Op::Fence);
        let mut fenced = Fenced {
            functions: &fences,
            results: FxHashSet::default(),
        };
        if fences[index(kernel.entry)] {
            fenced.scan(&flow.function.body, false);
        }
        let is_source = |op: &Op| match *op {
            Op::Query(query) => ids.varies(query),
            Op::Fence => true,
            Op::Ballot(_) | Op::Shuffle { .. } => scope == Scope::Block,
            _ => op.reads_atomically() || op.inline_ptx().is_some(),
        };
        let has_source = graph.reaching(module, is_source);
        let varies = |inst: &Inst, any_operand: bool| match inst.op {
            _ if fenced.results.contains(&inst.results[0]) => true,
            Op::AssumeUniform(within, _) => {
                within == Scope::Warp && scope == Scope::Block && any_operand
            }
            Op::Call { callee, .. } => any_operand || has_source[index(callee)],
            ref op if is_source(op) => true,
            Op::Ballot(_) => false,
            Op::Shuffle {
                kind: ShuffleKind::Index,
                lane: Operand::Const(_, lane),
                ..
            } if lane < WARP_SIZE.into() => false,
            // Each implementation of a matrix operation checks for itself that the whole warp is there.
            Op::Gpu { .. } => false,
            ref op => any_operand && !ids.discards_position(op),
        };
        let divergent = flow.divergent_branches(&flow.uniformity(&reaches_sync_point, varies));
        Divergence {
            flow,
            scope,
            reaches_sync_point,
            divergent,
        }
    }

    pub fn is_sync_point(&self, node: usize) -> bool {
        is_sync_point(self.flow.op(node), self.scope)
    }

    /// The sync points that threads may reach before they reconverge after `branch`.
    pub fn divergent_sync_points(&self, branch: usize) -> impl Iterator<Item = usize> {
        let region = self.flow.divergent_region(branch, &self.reaches_sync_point);
        region.into_iter().filter(|&node| self.is_sync_point(node))
    }

    /// The branches after which threads may reach different sync points.
    pub fn hazards(&self) -> impl Iterator<Item = usize> {
        let divergent = self.divergent.iter().copied();
        divergent.filter(|&branch| self.divergent_sync_points(branch).next().is_some())
    }

    /// Whether some threads may return while others go on to a sync point. A panic does not count, as
    /// it fails the launch.
    pub fn may_lose_threads(&self) -> bool {
        let flow = &self.flow;
        let returns = flow.reaching(|op| matches!(op, Op::Return(_)));
        let ends_after = |node| {
            (flow.successors(node)).any(|next| returns[next] && !self.reaches_sync_point[next])
        };
        let mut branches =
            (self.divergent.iter()).filter(|&&branch| self.reaches_sync_point[branch]);
        branches.any(|&branch| {
            let mut region = flow
                .divergent_region(branch, &self.reaches_sync_point)
                .into_iter();
            ends_after(branch) || region.any(|node| ends_after(node) || self.is_sync_point(node))
        })
    }
}

/// Finds the values that are read after a fence, with no barrier in between. These are divergent:
/// threads that hold a lock one after another read different values from one address without a race.
struct Fenced<'a> {
    /// By index, whether a function has a fence.
    functions: &'a [bool],
    results: FxHashSet<Value>,
}

impl Fenced<'_> {
    fn scan(&mut self, region: &[Inst], mut is_fenced: bool) {
        for inst in region {
            let has_fence = contains(std::slice::from_ref(inst), &|op| match *op {
                Op::Call { callee, .. } => self.functions[index(callee)],
                _ => *op == Op::Fence,
            });
            match inst.op {
                Op::Barrier(Scope::Block) => is_fenced = false,
                Op::Load { .. } | Op::Call { .. } if is_fenced => {
                    self.results.extend(&inst.results)
                }
                Op::Loop { .. } => is_fenced |= has_fence,
                _ => {}
            }
            (inst.op).for_each_region(|inner| self.scan(inner, is_fenced));
            is_fenced |= has_fence;
        }
    }
}
