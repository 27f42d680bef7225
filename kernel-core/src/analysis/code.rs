//! Small queries about regions and operations.

use crate::ir::*;

/// The number of instructions, at any depth.
pub fn size(region: &[Inst]) -> usize {
    let mut count = 0;
    walk(region, &mut |_| count += 1);
    count
}

/// The most regions that are nested inside this one.
pub fn nesting_depth(region: &[Inst]) -> usize {
    let depth = |inst: &Inst| match &inst.op {
        Op::Block { body, .. } | Op::Loop { body, .. } => 1 + nesting_depth(body),
        Op::If {
            then, otherwise, ..
        } => 1 + nesting_depth(then).max(nesting_depth(otherwise)),
        _ => 0,
    };
    region.iter().map(depth).max().unwrap_or(0)
}

/// Whether any operation, at any depth, passes the test.
pub fn contains(region: &[Inst], test: &impl Fn(&Op) -> bool) -> bool {
    region.iter().any(|inst| {
        test(&inst.op)
            || match &inst.op {
                Op::Block { body, .. } | Op::Loop { body, .. } => contains(body, test),
                Op::If {
                    then, otherwise, ..
                } => contains(then, test) || contains(otherwise, test),
                _ => false,
            }
    })
}

/// Whether a load or store is inside a branch of the region, or inside a block that may skip it.
pub fn has_conditional_access(region: &[Inst]) -> bool {
    let is_access = |op: &Op| matches!(op, Op::Load { .. } | Op::Store { .. });
    let mut nested = (region.iter()).filter(|inst| !is_access(&inst.op));
    nested.any(|inst| contains(std::slice::from_ref(inst), &is_access))
}

/// Whether the operation is a `Break` or `Continue` to `target`.
pub fn jumps_to(op: &Op, target: Label) -> bool {
    matches!(op, Op::Break { label, .. } | Op::Continue { label, .. } if *label == target)
}

/// Whether the region has a `Break` or `Continue` to a label outside it.
pub fn jumps_out(region: &[Inst]) -> bool {
    let (mut own_labels, mut found) = (Vec::new(), false);
    walk(region, &mut |inst| match &inst.op {
        Op::Block { label, .. } | Op::Loop { label, .. } => own_labels.push(label),
        Op::Break { label, .. } | Op::Continue { label, .. } => {
            found |= !own_labels.contains(&label)
        }
        _ => {}
    });
    found
}

/// Whether the region ends in a terminator. In canonical code, all others fall through.
pub fn exits(region: &[Inst]) -> bool {
    matches!(region, [.., last] if last.op.is_terminator())
}

/// Whether control may fail to reach the instruction after this one.
pub fn may_leave(inst: &Inst) -> bool {
    let (mut own_labels, mut leaves) = (Vec::new(), false);
    walk(std::slice::from_ref(inst), &mut |inst| match inst.op {
        Op::Block { label, .. } => own_labels.push(label),
        Op::Break { label, .. } => leaves |= !own_labels.contains(&label),
        ref op => leaves |= op.is_terminator() || matches!(op, Op::Call { .. } | Op::Gpu { .. }),
    });
    leaves
}

/// A conditional exit: an `If` whose only arm ends in a terminator.
#[derive(Clone, Copy)]
pub struct ConditionalExit<'a> {
    pub condition: Operand,
    /// The value of the condition that takes the arm.
    pub truth: bool,
    pub arm: &'a Region,
}

/// The parts of `op`, if it is a conditional exit.
pub fn as_conditional_exit(op: &Op) -> Option<ConditionalExit<'_>> {
    let Op::If {
        condition,
        then,
        otherwise,
    } = op
    else {
        return None;
    };
    let truth = otherwise.is_empty();
    let arm = if truth { then } else { otherwise };
    ((truth || then.is_empty()) && exits(arm)).then_some(ConditionalExit {
        condition: *condition,
        truth,
        arm,
    })
}

/// Whether the operation is safe to run on a path that would not have reached it.
pub fn is_speculatable(op: &Op) -> bool {
    match *op {
        Op::Binary(BinaryOp::Div(_) | BinaryOp::Rem(_), _, divisor) => {
            matches!(divisor, Operand::Const(ty, bits) if bits != 0 && ty.sign_extend(bits) != -1)
        }
        _ => op.is_pure(),
    }
}

/// Whether the operation can be removed if nothing uses its result.
pub fn is_removable(op: &Op) -> bool {
    op.is_pure()
        || matches!(
            op,
            Op::Load {
                access: Access::Plain | Access::Racy,
                ..
            }
        )
}

/// Whether loads before and after the operation may differ. Its nested regions do not count.
pub fn may_clobber_memory(op: &Op) -> bool {
    op.is_convergent()
        || matches!(op, Op::Gpu { op, .. } if op.writes())
        || matches!(
            op,
            Op::Store { .. }
                | Op::Copy { .. }
                | Op::Atomic { .. }
                | Op::CompareExchange { .. }
                | Op::Load {
                    access: Access::Atomic,
                    ..
                }
                | Op::Fence
                | Op::Call { .. }
                | Op::Unsupported(_)
        )
}

/// The base and distance in bytes of an `Offset` by a constant.
pub fn constant_offset(op: &Op) -> Option<(Operand, u64)> {
    match *op {
        Op::Offset {
            base,
            index: Operand::Const(_, index),
            stride,
            ..
        } => Some((base, (index as u64).wrapping_mul(stride))),
        _ => None,
    }
}
