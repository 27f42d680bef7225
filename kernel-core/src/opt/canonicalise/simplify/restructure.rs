//! Rearranges simplified regions so that fewer jumps and blocks are needed.
//!
//! ```text
//! block 'b {
//!   if %c { break 'b }        =>      if %c {} else { store %p, 1 }
//!   store %p, 1
//! }
//! ```

use crate::analysis::{as_conditional_exit, contains, exits, jumps_to};
use crate::ir::*;

/// The most breaks that become nested branches.
const MAX_NESTED_BREAKS: usize = 12;

/// Tries to remove all of a block's `breaks` from its body, so that the block can be removed. If
/// that works, it returns the block's results.
pub fn dissolve_block(
    body: &mut Region,
    label: Label,
    breaks: usize,
    has_no_results: bool,
) -> Option<Vec<Operand>> {
    if breaks == 1 {
        bring_jump_last(body, label);
        if let Some(Inst {
            op: Op::Break { args, .. },
            ..
        }) = body.pop_if(|last| jumps_to(&last.op, label))
        {
            return Some(args);
        }
    }
    if has_no_results && breaks <= MAX_NESTED_BREAKS && tail_breaks(body, label) == breaks {
        remove_tail_breaks(body, label);
        return Some(Vec::new());
    }
    None
}

/// Turns `if c { A; jump } B`, where `B` exits some other way, into `if !c { B } A; jump`.
pub fn bring_jump_last(body: &mut Region, label: Label) {
    let holds_jump = |inst: &Inst| contains(std::slice::from_ref(inst), &|op| jumps_to(op, label));
    while exits(body)
        && let Some(position) = body.iter().rposition(holds_jump)
        && as_conditional_exit(&body[position].op).is_some()
    {
        let rest = body.split_off(position + 1);
        let (arm, empty) = exit_arms(&mut body[position]);
        *empty = rest;
        let arm = std::mem::take(arm);
        body.extend(arm);
    }
}

/// The arm of a conditional exit, and its empty other arm.
fn exit_arms(exit: &mut Inst) -> (&mut Region, &mut Region) {
    let Op::If {
        then, otherwise, ..
    } = &mut exit.op
    else {
        unreachable!("a conditional exit is an `If`")
    };
    if otherwise.is_empty() {
        (then, otherwise)
    } else {
        (otherwise, then)
    }
}

/// How many breaks could run off the end of the region instead, given more `else` arms.
fn tail_breaks(region: &[Inst], label: Label) -> usize {
    let in_exits = region
        .iter()
        .filter_map(|inst| as_conditional_exit(&inst.op))
        .map(|exit| tail_breaks(exit.arm, label));
    let at_end = match region.last().map(|last| &last.op) {
        Some(
            op @ Op::If {
                then, otherwise, ..
            },
        ) if as_conditional_exit(op).is_none() => {
            tail_breaks(then, label) + tail_breaks(otherwise, label)
        }
        Some(op) => jumps_to(op, label).into(),
        None => 0,
    };
    at_end + in_exits.sum::<usize>()
}

fn remove_tail_breaks(region: &mut Region, label: Label) {
    let leaves = |inst: &Inst| {
        as_conditional_exit(&inst.op).is_some_and(|exit| tail_breaks(exit.arm, label) > 0)
    };
    if let Some(position) = region.iter().position(leaves) {
        let rest = region.split_off(position + 1);
        *exit_arms(&mut region[position]).1 = rest;
    }
    match region.last_mut().map(|last| &mut last.op) {
        Some(Op::If {
            then, otherwise, ..
        }) => {
            remove_tail_breaks(then, label);
            remove_tail_breaks(otherwise, label);
        }
        Some(op) if jumps_to(op, label) => drop(region.pop()),
        _ => {}
    }
}
