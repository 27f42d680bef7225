//! On a target without hardware warps, marks the loops over a vector's elements for LLVM's loop
//! vectoriser, as `#pragma clang loop vectorize_width` would. The back end vectorises the simplest
//! of them itself, in `target/lower/element_loops`.
//!
//! Until this point the `Lanewise` marker keeps those loops from being unrolled, and `Move` keeps
//! vectors from SROA. Once they are cut into scalars, LLVM seldom finds the vectors again.

use super::in_memory;
use crate::analysis::size;
use crate::ir::*;
use crate::opt::edit;

/// The most elements that one of LLVM's vectors gets.
const MAX_WIDTH: u32 = 32;
/// The most instructions of a vectorised loop that is then fully unrolled, so that its vectors can
/// stay in registers.
const MAX_WHOLE_SIZE: usize = 200;

pub fn run(function: &mut Function) {
    let mut hints = Vec::new();
    walk(&function.body, &mut |inst| {
        hints.extend(hint(function, &inst.op))
    });
    function.loop_requests.extend(hints);
    edit::rewrite(function, |code, inst| {
        if !matches!(inst.op, Op::Simd(SimdOp::Lanewise(_), _)) {
            code.push(in_memory(inst));
        }
    });
}

/// A loop that LLVM is told to vectorise may have its float sums reordered. So a closure must not
/// carry a sum between iterations, in a value or in memory: the only store is that of the element.
fn hint(function: &Function, op: &Op) -> Option<(Label, LoopRequest)> {
    let Op::Loop {
        label,
        params,
        body,
        ..
    } = op
    else {
        return None;
    };
    let (mut iterations, mut stores) = (None, 0);
    let mut is_simple = params
        .iter()
        .all(|&param| !function.values[param].is_float());
    walk(body, &mut |inst| match inst.op {
        Op::Simd(SimdOp::Lanewise(count), _) => iterations = Some(count),
        Op::Store { .. } => stores += 1,
        Op::Loop { .. } | Op::Panic { .. } => is_simple = false,
        Op::Load { .. } | Op::Block { .. } | Op::If { .. } => {}
        ref op => is_simple &= op.is_pure() || op.is_terminator(),
    });
    let width = 1 << iterations?.clamp(1, MAX_WIDTH).ilog2();
    let is_whole = size(body) * (iterations? / width) as usize <= MAX_WHOLE_SIZE;
    (is_simple && stores <= 1).then_some((*label, LoopRequest::Vectorise { width, is_whole }))
}
