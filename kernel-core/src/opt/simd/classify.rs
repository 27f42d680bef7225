//! The restrictions and the inlining hints that an explicit-SIMD kernel has on every target.

use crate::abi::Spread;
use crate::analysis::{CallChains, CallGraph, is_library, walk_kernel};
use crate::ir::*;
use crate::opt::Settings;
use crate::{Diagnostic, Frame, Properties};

const MARK: Op = Op::Simd(SimdOp::Mark, Vec::new());

/// Whether an operation still has a meaning when its thread is a whole warp.
fn suits_a_warp(op: &Op) -> bool {
    match op {
        Op::Query(query) => *query != Query::Lane,
        Op::Load { .. }
        | Op::Store { .. }
        | Op::Copy { .. }
        | Op::Atomic { .. }
        | Op::CompareExchange { .. }
        | Op::Fence
        | Op::Gpu {
            op: GpuOp::InSpace(_),
            ..
        }
        | Op::Barrier(Scope::Block)
        | Op::Simd(..)
        | Op::Call { .. }
        | Op::Block { .. }
        | Op::If { .. } => true,
        _ => op.is_pure() || op.is_terminator(),
    }
}

/// The calls that lead to the nearest operation that passes the test.
fn chain_to(kernel: &Kernel, test: impl Fn(&Op) -> bool) -> Option<Vec<Frame>> {
    let mut found = None;
    walk_kernel(kernel, |id, inst| {
        found = found.or_else(|| test(&inst.op).then_some((id, inst.site)));
    });
    let (function, site) = found?;
    Some(CallChains::new(kernel).frames(function, site))
}

/// Refuses operations that have no meaning for a warp, and blocks that would have too many lanes.
pub fn check(
    kernel: &Kernel,
    properties: Properties,
    settings: &Settings,
) -> Result<(), Vec<Diagnostic>> {
    let cause = || chain_to(kernel, |op| *op == MARK).unwrap_or_default();
    if let Some(frames) = chain_to(kernel, |op| !suits_a_warp(op)) {
        let place = cause().pop();
        let place = place.map_or(String::new(), |frame| format!(" at {}", frame.position));
        return Err(vec![Diagnostic {
            help: Some(
                "use `Simd`'s own reductions and permutations, or a separate kernel".to_owned(),
            ),
            frames,
            ..Diagnostic::new(format!(
                "an explicit-SIMD kernel cannot use warp operations or inline PTX: \
                 it uses `Simd`{place}, so each of its threads is a whole warp"
            ))
        }]);
    }
    let threads = settings.block.map_or(0, |block| block.iter().product());
    if super::spread(properties, settings) == Some(Spread::Blocks)
        && threads > Spread::MAX_BLOCK_THREADS
    {
        return Err(vec![Diagnostic {
            help: Some("use a smaller `block`".to_owned()),
            frames: cause(),
            ..Diagnostic::new(format!(
                "a block has {threads} threads, and the limit is {} for an explicit-SIMD kernel \
                 with barriers or shared memory, as each of its threads is a whole warp",
                Spread::MAX_BLOCK_THREADS
            ))
        }]);
    }
    Ok(())
}

/// Raises the inlining hint of each function that uses vectors.
/// A vector crosses a call in memory, which costs far more than a scalar does.
pub fn favour_inlining(kernel: &mut Kernel, graph: &CallGraph) {
    let uses_vectors = graph.reaching(&kernel.module, |op| matches!(op, Op::Simd(..)));
    for id in graph.bottom_up().filter(|&id| uses_vectors[index(id)]) {
        let in_library = is_library(&kernel.module, &kernel.module.functions[id]);
        let hint = &mut kernel.module.functions[id].inline;
        *hint = match *hint {
            _ if in_library => InlineHint::Always,
            InlineHint::None => InlineHint::Hint,
            other => other,
        };
    }
}
