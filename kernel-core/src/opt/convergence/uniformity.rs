//! Finds the branches that the threads of a warp or block may take differently, and what follows.

use rustc_hash::{FxHashMap, FxHashSet};

use super::is_wait;
use crate::analysis::{CallGraph, Flow, contains, dependent_branches};
use crate::ir::*;

/// What may differ among the threads of one scope, in a kernel's entry.
pub struct Uniformity<'a> {
    pub flow: Flow<'a>,
    scope: Scope,
    /// For each node, whether a thread there can still come to a wait.
    reaches_wait: Vec<bool>,
    /// The `If` nodes whose condition is not known to be uniform.
    divergent: Vec<usize>,
}

impl<'a> Uniformity<'a> {
    pub fn new(kernel: &'a Kernel, scope: Scope, block: Option<[u32; 3]>) -> Uniformity<'a> {
        let (module, graph) = (&kernel.module, CallGraph::new(kernel));
        let flow = Flow::new(&module.functions[kernel.entry]);
        let reaches_wait = flow.reaching(|op| is_wait(op, scope));
        let indices = Indices::new(flow.function, scope, block);
        let fences = graph.reaching(module, |op| *op == Op::Fence);
        let mut fenced = Fenced {
            functions: &fences,
            results: FxHashSet::default(),
        };
        if fences[index(kernel.entry)] {
            fenced.scan(&flow.function.body, false);
        }
        let is_source = |op: &Op| match *op {
            Op::Query(query) => indices.varies(query),
            Op::Fence => true,
            Op::Ballot(_) | Op::Shuffle { .. } => scope == Scope::Block,
            _ => op.reads_atomically() || op.inline_ptx().is_some(),
        };
        let has_source = graph.reaching(module, is_source);
        let varies = |inst: &Inst, any_operand: bool| match inst.op {
            _ if inst
                .results
                .iter()
                .any(|result| fenced.results.contains(result)) =>
            {
                true
            }
            Op::AssumeUniform(within, _) => {
                within == Scope::Warp && scope == Scope::Block && any_operand
            }
            Op::Call { callee, .. } => any_operand || has_source[index(callee)],
            ref op if is_source(op) => true,
            Op::Ballot(_)
            | Op::Shuffle {
                kind: ShuffleKind::Index,
                lane: Operand::Const(_, ..32),
                ..
            } => false,
            // Each way of a matrix operation tests for itself that the whole warp took it.
            Op::Gpu { .. } => false,
            ref op => any_operand && !indices.hides_position(op),
        };
        let divergent = dependent_branches(&flow, &reaches_wait, varies);
        Uniformity {
            flow,
            scope,
            reaches_wait,
            divergent,
        }
    }

    pub fn is_wait(&self, node: usize) -> bool {
        is_wait(self.flow.op(node), self.scope)
    }

    /// The waits that only one side of a branch comes to, while the other may come to another.
    pub fn waits_under(&self, branch: usize) -> impl Iterator<Item = usize> {
        let region = self.flow.divergent_region(branch, &self.reaches_wait);
        region.into_iter().filter(|&node| self.is_wait(node))
    }

    /// The branches after which threads may come to different waits.
    pub fn conflicts(&self) -> impl Iterator<Item = usize> {
        let divergent = self.divergent.iter().copied();
        divergent.filter(|&branch| self.waits_under(branch).next().is_some())
    }

    /// Whether some threads may return while others go on to a wait. A panic does not count, as
    /// it fails the launch.
    pub fn may_lose_threads(&self) -> bool {
        let flow = &self.flow;
        let returns = flow.reaching(|op| matches!(op, Op::Return(_)));
        let ends_after =
            |node| (flow.successors(node)).any(|next| returns[next] && !self.reaches_wait[next]);
        let mut branches = (self.divergent.iter()).filter(|&&branch| self.reaches_wait[branch]);
        branches.any(|&branch| {
            let mut region = flow
                .divergent_region(branch, &self.reaches_wait)
                .into_iter();
            ends_after(branch) || region.any(|node| ends_after(node) || self.is_wait(node))
        })
    }
}

/// Finds what is read after a fence, with no barrier since. Threads that take turns with a lock
/// read different values from one address, and that is no race.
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

/// Tracks the numbers that are a uniform multiple of `width` plus a position below `width`, so
/// that `thread_idx().x / 32` and `index() < 64` are known to be uniform in a warp.
struct Indices {
    scope: Scope,
    block: Option<[u32; 3]>,
    width: u128,
    positions: FxHashSet<Operand>,
    /// For each uniform multiple of a power of two, that power's exponent.
    low_zeros: FxHashMap<Operand, u32>,
}

impl Indices {
    fn new(function: &Function, scope: Scope, block: Option<[u32; 3]>) -> Indices {
        let width = match scope {
            Scope::Warp => WARP_SIZE,
            Scope::Block => block.map_or(1, |[x, ..]| x),
        };
        let mut indices = Indices {
            scope,
            block,
            width: width.into(),
            positions: FxHashSet::default(),
            low_zeros: FxHashMap::default(),
        };
        walk(&function.body, &mut |inst| {
            if let [result] = inst.results[..] {
                indices.note(&inst.op, result.into(), function.values[result]);
            }
        });
        indices
    }

    /// Whether the scope's threads are neighbours along x, from a multiple of `width`.
    fn is_row(&self) -> bool {
        self.block.is_some_and(|[x, y, z]| match self.scope {
            Scope::Warp => x.is_multiple_of(WARP_SIZE),
            Scope::Block => y * z == 1,
        })
    }

    fn varies(&self, query: Query) -> bool {
        match query {
            Query::ThreadIdx(Axis::X) | Query::GlobalIdx(Axis::X) | Query::Index | Query::Lane => {
                true
            }
            Query::ThreadIdx(_) | Query::GlobalIdx(_) => !self.is_row(),
            _ => false,
        }
    }

    /// Whether the operand is a multiple of `width`, and uniform.
    fn is_multiple(&self, operand: Operand) -> bool {
        match operand {
            Operand::Const(_, bits) => bits.is_multiple_of(self.width),
            _ => (self.low_zeros.get(&operand)).is_some_and(|&zeros| 1 << zeros >= self.width),
        }
    }

    fn note(&mut self, op: &Op, result: Operand, ty: Type) {
        // Only a power of two still divides a sum that has wrapped.
        let wraps_well = self.width.is_power_of_two() && ty.size() >= 4;
        let has = |operand| self.positions.contains(&operand);
        let is_position = match *op {
            Op::Query(Query::Lane) => self.scope == Scope::Warp,
            Op::Query(Query::ThreadIdx(Axis::X) | Query::GlobalIdx(Axis::X) | Query::Index) => {
                self.is_row()
            }
            Op::Cast(Cast::Truncate | Cast::Extend(_), from) => wraps_well && has(from),
            Op::Binary(BinaryOp::Add, a, b) => {
                wraps_well && (has(a) && self.is_multiple(b) || has(b) && self.is_multiple(a))
            }
            _ => false,
        };
        self.positions.extend(is_position.then_some(result));
        let zeros = |operand| match operand {
            Operand::Const(_, bits) => Some(bits.trailing_zeros()),
            _ => self.low_zeros.get(&operand).copied(),
        };
        let zeros = match *op {
            Op::Query(query) if !self.varies(query) => Some(0),
            Op::Cast(Cast::Truncate | Cast::Extend(_), from) => zeros(from),
            Op::Binary(BinaryOp::Add, a, b) => zeros(a).min(zeros(b)),
            Op::Binary(BinaryOp::Mul, a, b) => zeros(a).zip(zeros(b)).map(|(a, b)| a + b),
            Op::Binary(BinaryOp::Shl, a, Operand::Const(_, shift @ ..32)) => {
                zeros(a).map(|a| a + shift as u32)
            }
            _ => None,
        };
        let zeros = zeros.filter(|_| wraps_well);
        (self.low_zeros).extend(zeros.map(|zeros| (result, zeros.min(32))));
    }

    /// Whether the operation gives the same for every position.
    fn hides_position(&self, op: &Op) -> bool {
        let divides =
            |number, by: u128| self.positions.contains(&number) && by.is_multiple_of(self.width);
        match *op {
            Op::Binary(BinaryOp::Div(Sign::Unsigned), a, Operand::Const(_, by))
            | Op::Compare(Comparison::Less(Sign::Unsigned), a, Operand::Const(_, by))
            | Op::Compare(Comparison::LessEqual(Sign::Unsigned), Operand::Const(_, by), a) => {
                divides(a, by)
            }
            Op::Compare(Comparison::LessEqual(Sign::Unsigned), a, Operand::Const(_, last))
            | Op::Compare(Comparison::Less(Sign::Unsigned), Operand::Const(_, last), a) => {
                divides(a, last.wrapping_add(1))
            }
            Op::Binary(BinaryOp::Shr(_), a, Operand::Const(_, shift @ ..32)) => {
                divides(a, 1 << shift)
            }
            Op::Binary(BinaryOp::And, a, Operand::Const(_, mask)) => {
                divides(a, mask & mask.wrapping_neg())
            }
            _ => false,
        }
    }
}
