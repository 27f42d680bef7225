//! Loop deletion: removes a counted loop that has no effects and no results.
//!
//! `map(f).skip(n)` leaves such a loop, since it calls `f` on the items that it skips. LLVM would delete it, but
//! the CPU's vectoriser would first have turned it into a masked loop, which LLVM cannot see the end of.
//!
//! ```text
//! loop (i = 0) {
//!     if !(i < n) { break 'done }    =>    break 'done
//!     continue (i + 1)
//! }
//! ```

use crate::analysis::{LoopInfo, Stride, as_conditional_exit, is_removable};
use crate::ir::*;

/// Returns whether anything changed.
pub fn run(region: &mut Region) -> bool {
    let mut changed = false;
    for inst in region.iter_mut() {
        inst.op.for_each_region_mut(|inner| changed |= run(inner));
    }
    let Some(after) = region.last().and_then(|last| code_after(&last.op)) else {
        return changed;
    };
    region.pop();
    region.extend(after);
    true
}

/// The code at the only exit, if this is a loop that is sure to get there and changes nothing on the way.
fn code_after(op: &Op) -> Option<Region> {
    let Op::Loop {
        label,
        params,
        init,
        body,
    } = op
    else {
        return None;
    };
    let mut effects = body.iter().filter(|inst| !is_removable(&inst.op));
    let exit = as_conditional_exit(&effects.next()?.op)?;
    if !matches!(effects.next()?.op, Op::Continue { label: to, .. } if to == *label) {
        return None;
    }
    // A counter that rises by one cannot pass a strict bound without meeting it.
    let test = LoopInfo::new(*label, params, init, body)
        .exit_tests()
        .pop()?;
    let rises_by_one = matches!(
        test.variable.stride,
        Stride {
            op: BinaryOp::Add,
            amount: Operand::Const(_, 1)
        }
    );
    let results = body.iter().flat_map(|inst| &inst.results);
    let own: Vec<Operand> = params
        .iter()
        .chain(results)
        .map(|&value| value.into())
        .collect();
    let mut has_results = false;
    walk(exit.arm, &mut |inst| {
        inst.op
            .for_each_operand(|operand| has_results |= own.contains(operand))
    });
    (rises_by_one && test.is_upper && !test.is_inclusive && !has_results).then(|| exit.arm.clone())
}
