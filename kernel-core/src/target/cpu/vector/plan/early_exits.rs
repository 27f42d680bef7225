//! Rewrites nested branches as early exits, so that less code runs under a divergent branch.
//!
//! Lanes that have returned need not reconverge with the others, and they count as having arrived
//! at every barrier. So a jump that leads straight to the end of the kernel becomes a `Return`. An
//! `If` with an arm that jumps away becomes a conditional exit, followed by its other arm.
//!
//! ```text
//! block 'end {
//!   if %inside { A; barrier.block; B }          if %inside {} else { return }
//!   else { break 'end }                    =>   A; barrier.block; B
//! }                                             return
//! return
//! ```

use super::always_panics;
use crate::analysis::contains;
use crate::ir::*;

pub fn flatten(function: &mut Function) {
    let body = std::mem::take(&mut function.body);
    flatten_region(body, false, &mut Vec::new(), &mut function.body);
}

fn has_sync(region: &[Inst]) -> bool {
    contains(region, &Op::is_convergent)
}

/// Appends the rewritten region to `out`. An instruction or region is in *tail position* if the
/// thread ends right after it. `in_tail` says whether this region is, and `tail_blocks` collects the
/// labels of the blocks that are.
fn flatten_region(region: Region, in_tail: bool, tail_blocks: &mut Vec<Label>, out: &mut Region) {
    let mut insts = region.into_iter().peekable();
    while let Some(mut inst) = insts.next() {
        let is_return = |op: &Op| match op {
            Op::Break { label, .. } => tail_blocks.contains(label),
            _ => matches!(op, Op::Return(_)),
        };
        let is_tail = insts.peek().map_or(in_tail, |next| is_return(&next.op));
        if is_return(&inst.op) {
            inst.op = Op::Return(Vec::new());
        }
        let is_loop = matches!(inst.op, Op::Loop { .. });
        if let (true, Op::Block { label, .. }) = (is_tail, &inst.op) {
            tail_blocks.push(*label);
        }
        inst.op.for_each_region_mut(|region| {
            let nested = std::mem::take(region);
            flatten_region(nested, is_tail && !is_loop, tail_blocks, region);
        });
        let site = inst.site;
        let end_with_return = |arm: &mut Region| {
            if falls_through(arm) {
                let (op, results) = (Op::Return(Vec::new()), Vec::new());
                arm.push(Inst { op, results, site });
            }
        };
        let rest = match &mut inst.op {
            Op::Block { body, .. } if is_tail => {
                end_with_return(body);
                out.append(body);
                return;
            }
            Op::If {
                then, otherwise, ..
            } => {
                if is_tail && (has_sync(then) || has_sync(otherwise)) {
                    end_with_return(then);
                    end_with_return(otherwise);
                }
                main_arm(then, otherwise).map(std::mem::take)
            }
            _ => None,
        };
        out.push(inst);
        if let Some(mut rest) = rest {
            let goes_on = falls_through(&rest);
            out.append(&mut rest);
            if !goes_on {
                return;
            }
        }
    }
}

/// The arm that can be moved after the `If`, because the other one jumps away. If both do, this
/// prefers the likelier main path: one that does not panic, then one with a barrier or warp
/// operation, then one that continues a loop, and then the longer.
fn main_arm<'r>(then: &'r mut Region, otherwise: &'r mut Region) -> Option<&'r mut Region> {
    let rank = |arm: &Region| {
        let repeats = matches!(&arm[..], [.., last] if matches!(last.op, Op::Continue { .. }));
        (!always_panics(arm), has_sync(arm), repeats, arm.len())
    };
    match (falls_through(then), falls_through(otherwise)) {
        (true, true) => None,
        (true, false) => Some(then),
        (false, false) if rank(then) > rank(otherwise) => Some(then),
        (false, _) => Some(otherwise),
    }
}
