//! Hands the CPU's loops over elements to LLVM's vectoriser.
//!
//! Until now they and the moves of vectors have stayed whole. Cut into scalars, LLVM seldom finds
//! the vectors in them again.

use super::code;
use crate::analysis::size;
use crate::ir::*;

/// The most elements that one of LLVM's vectors gets.
const MAX_WIDTH: u32 = 32;
/// The most instructions of a loop over several of those that is written out, which frees it of memory.
const MAX_WHOLE_SIZE: usize = 200;

pub fn run(function: &mut Function) {
    let mut hints = Vec::new();
    walk(&function.body, &mut |inst| {
        hints.extend(hint(function, &inst.op))
    });
    function.unrolling.extend(hints);
    code::rewrite(function, &mut |code, inst| {
        if !matches!(inst.op, Op::Simd(SimdOp::Lanewise(_), _)) {
            code.push(code::in_memory(inst));
        }
    });
}

/// A loop that LLVM is told to vectorise may have its float sums reordered. So a closure must not
/// carry one from turn to turn, in a value or in memory: the only store is that of the element.
fn hint(function: &Function, op: &Op) -> Option<(Label, Unrolling)> {
    let Op::Loop {
        label,
        params,
        body,
        ..
    } = op
    else {
        return None;
    };
    let (mut turns, mut stores) = (None, 0);
    let mut is_simple = params
        .iter()
        .all(|&param| !function.values[param].is_float());
    walk(body, &mut |inst| match inst.op {
        Op::Simd(SimdOp::Lanewise(count), _) => turns = Some(count),
        Op::Store { .. } => stores += 1,
        Op::Loop { .. } | Op::Panic { .. } => is_simple = false,
        Op::Load { .. } | Op::Block { .. } | Op::If { .. } => {}
        ref op => is_simple &= op.is_pure() || op.is_terminator(),
    });
    let width = 1 << turns?.clamp(1, MAX_WIDTH).ilog2();
    let is_whole = size(body) * (turns? / width) as usize <= MAX_WHOLE_SIZE;
    (is_simple && stores <= 1).then_some((*label, Unrolling::Lanes { width, is_whole }))
}
