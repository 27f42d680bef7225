//! Reports block barriers that only some threads of a block reach, because of their indices.
//!
//! ```text
//! %t = thread_idx.x
//! %low = lt.u %t, 16
//! if %low { barrier.block }     ; error: the other threads run on without it
//! barrier.block
//! ```
//!
//! This is a client of the uniformity analysis that needs "must diverge", because an error must be
//! certain. So a value counts as divergent only if it is computed from the thread's index, and
//! everything else, such as loaded data, counts as uniform. `opt::convergence` makes the opposite
//! assumption, and checks at run time what is missed here.
//!
//! It runs before inlining, so it analyses a function once for each combination of facts about its
//! arguments.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::Diagnostic;
use crate::analysis::uniformity::{Branch, Client, Lattice, Point, Uniformity};
use crate::analysis::{
    CallGraph, as_conditional_exit, contains, describe_condition, exits, frames_along, is_library,
    jumps_out,
};
use crate::ir::*;

/// Stands in for the width of a block that the launch chooses.
const MIN_LIKELY_BLOCK: u32 = 4;

pub fn check(kernel: &Kernel, graph: &CallGraph, block: Option<[u32; 3]>) -> Vec<Diagnostic> {
    let has_barrier = graph.reaching(&kernel.module, |op| *op == Op::Barrier(Scope::Block));
    if !has_barrier[index(kernel.entry)] {
        return Vec::new();
    }
    let mut checker = Checker {
        kernel,
        block,
        has_barrier,
        summaries: FxHashMap::default(),
        calls: Vec::new(),
        return_ends_thread: true,
        reported: FxHashSet::default(),
        errors: Vec::new(),
    };
    checker.function(kernel.entry, &[], true);
    checker.errors
}

/// The index that makes a value divergent, or `None` for a uniform value.
type Source = Option<Query>;

impl Lattice for Source {
    const UNIFORM: Source = None;

    fn join(self, other: Source) -> Source {
        self.or(other)
    }
}

struct Checker<'a> {
    kernel: &'a Kernel,
    block: Option<[u32; 3]>,
    /// By index, whether a function can reach a barrier.
    has_barrier: Vec<bool>,
    /// The results of a function, given its arguments and whether returning from it ends the thread.
    summaries: FxHashMap<(FuncId, Vec<Source>, bool), Vec<Source>>,
    /// The calls that lead to the current function.
    calls: Vec<SiteId>,
    return_ends_thread: bool,
    reported: FxHashSet<SiteId>,
    errors: Vec<Diagnostic>,
}

impl Client for Checker<'_> {
    type Fact = Source;
    const NEEDS_CERTAINTY: bool = true;

    fn constant(&self, _: Operand) -> Source {
        None
    }

    fn transfer(&mut self, at: &Point<Source>, args: &[Source], results: &mut [Source]) {
        let Point { inst, rest, .. } = at;
        if let Some(branch) = at.divergence.filter(|_| self.reaches_barrier(&inst.op)) {
            self.report(inst, branch);
        }
        let found = match inst.op {
            Op::Call { callee, .. } => {
                let is_tail = matches!(rest, [last] if matches!(last.op, Op::Return(_)));
                let ends_thread = results.is_empty()
                    && (self.calls.is_empty() || self.return_ends_thread && is_tail);
                self.calls.push(inst.site);
                let returned = self.function(callee, args, ends_thread);
                self.calls.pop();
                returned
            }
            ref op if op.is_pure() => vec![self.source_of(op, args)],
            _ => return,
        };
        for (result, source) in results.iter_mut().zip(found) {
            *result = result.join(source);
        }
    }

    /// A thread that has ended counts as having arrived. So a branch is harmless if the threads on
    /// one of its sides end before any barrier.
    fn ignores(&self, inst: &Inst, rest: &[Inst]) -> bool {
        let mut is_harmless = as_conditional_exit(&inst.op).is_some_and(|exit| {
            contains(exit.arm, &|op| self.reaches_barrier(op)) && self.ends_before_barriers(rest)
        });
        (inst.op).for_each_region(|arm| is_harmless |= self.ends_before_barriers(arm));
        is_harmless
    }

    fn return_ends_thread(&self) -> bool {
        self.return_ends_thread
    }
}

impl Checker<'_> {
    /// Checks a function, and describes its results.
    fn function(&mut self, id: FuncId, args: &[Source], return_ends_thread: bool) -> Vec<Source> {
        let function = &self.kernel.module.functions[id];
        let key = (id, args.to_vec(), return_ends_thread);
        if let Some(results) = self.summaries.get(&key) {
            return results.clone();
        }
        // A recursive call finds this, and so has uniform results.
        self.summaries.insert(key.clone(), Vec::new());
        let callers = std::mem::replace(&mut self.return_ends_thread, return_ends_thread);
        let params = function.params.iter().copied().zip(args.iter().copied());
        let results = Uniformity::new(function, params, self).results();
        self.return_ends_thread = callers;
        self.summaries.insert(key, results.clone());
        results
    }

    /// Describes the result of a pure operation.
    fn source_of(&self, op: &Op, args: &[Source]) -> Source {
        let divisor = match *op {
            Op::Query(query @ (Query::ThreadIdx(axis) | Query::GlobalIdx(axis))) => {
                let varies = self.block.is_none_or(|block| block[axis as usize] > 1);
                return varies.then_some(query);
            }
            Op::Query(query @ (Query::Index | Query::Lane)) => return Some(query),
            // The indices may cancel, as in `global_idx().x - thread_idx().x`.
            Op::Binary(BinaryOp::Sub, ..) if !args.contains(&None) => return None,
            Op::Binary(BinaryOp::Div(_), _, Operand::Const(_, divisor)) => Some(divisor),
            Op::Binary(BinaryOp::Div(_), ..) => None,
            Op::Binary(BinaryOp::Shr(_), _, Operand::Const(_, shift)) => Some(1 << (shift % 128)),
            Op::Binary(BinaryOp::And, _, Operand::Const(_, mask)) => {
                Some(mask & mask.wrapping_neg())
            }
            _ => return args.iter().find_map(|&source| source),
        };
        // A global index divided by a multiple of the block's width is uniform, and an unknown
        // divisor may be such a multiple.
        let cancels = |axis: Axis| {
            let width = self
                .block
                .map_or(MIN_LIKELY_BLOCK, |block| block[axis as usize]);
            divisor.is_none_or(|divisor| divisor.is_multiple_of(width.into()))
        };
        match args[0]? {
            Query::Index if cancels(Axis::X) => None,
            Query::GlobalIdx(axis) if cancels(axis) => None,
            source => Some(source),
        }
    }

    fn reaches_barrier(&self, op: &Op) -> bool {
        match *op {
            Op::Call { callee, .. } => self.has_barrier[index(callee)],
            _ => matches!(op, Op::Barrier(Scope::Block)),
        }
    }

    /// Whether every thread that enters the region ends in it, without meeting a barrier.
    fn ends_before_barriers(&self, region: &[Inst]) -> bool {
        let goes_on = |op: &Op| match op {
            Op::Return(_) => !self.return_ends_thread,
            op => self.reaches_barrier(op),
        };
        exits(region) && !contains(region, &goes_on) && !jumps_out(region)
    }

    fn report(&mut self, barrier: &Inst, branch: Branch<Source>) {
        let (module, site) = (&self.kernel.module, barrier.site);
        if !self.reported.insert(site) {
            return;
        }
        let source = match branch.condition {
            Some(Query::ThreadIdx(along)) => format!("thread_idx().{}", along.letter()),
            Some(Query::GlobalIdx(along)) => format!("global_idx().{}", along.letter()),
            Some(Query::Lane) => "warp::lane()".to_owned(),
            _ => "index()".to_owned(),
        };
        // A condition inside the device library is reported at the user's call.
        let sites = std::iter::once(branch.site).chain(self.calls.iter().rev().copied());
        let condition = describe_condition(module, sites);
        let call = match barrier.op {
            Op::Call { callee, .. } if is_library(module, &module.functions[callee]) => "this call",
            _ => "`sync_threads()`",
        };
        self.errors.push(Diagnostic {
            help: Some(format!("move {call} out of the branch or loop, or let the other threads return")),
            frames: frames_along(self.kernel, &[&self.calls[..], &[site]].concat()),
            ..Diagnostic::new(format!("only some threads of a block reach this barrier, because {condition} depends on `{source}`"))
        });
    }
}
