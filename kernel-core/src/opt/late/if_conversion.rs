//! If-conversion: speculates both sides of a branch that only chooses between cheap values, and
//! replaces the branch by selects.
//!
//! In canonical code such a branch is a conditional exit, followed by a jump to the same label.
//!
//! ```text
//! %y: i64 = block 'b {
//!   if %c { break 'b(%a) }              %sum = add %a, 1
//!   %sum = add %a, 1             =>     %y = select %c, %a, %sum
//!   break 'b(%sum)
//! }
//! ```

use crate::analysis::{as_conditional_exit, is_speculatable};
use crate::ir::*;
use crate::opt::edit::{self, Builder};

/// The most instructions of both sides, with the selects, that run in place of the branch.
const MAX_SPECULATED: usize = 10;

/// Returns whether anything changed.
pub fn run(function: &mut Function) -> bool {
    edit::with_body(function, convert_in)
}

fn convert_in(function: &mut Function, region: &mut Region) -> bool {
    let mut changed = false;
    for inst in region.iter_mut() {
        inst.op
            .for_each_region_mut(|inner| changed |= convert_in(function, inner));
    }
    while merge_last_jumps(function, region).is_some() {
        changed = true;
    }
    changed
}

fn is_cheap(function: &Function, inst: &Inst) -> bool {
    // An `Offset` that runs early may be out of bounds, and then nothing may look at its value.
    let reads_address = matches!(inst.op, Op::Compare(_, a, _) | Op::Cast(_, a) if function.type_of(a) == Type::Ptr);
    let slow = matches!(
        inst.op,
        Op::Binary(BinaryOp::Div(_) | BinaryOp::Rem(_), ..)
            | Op::Float(FloatOp::Div, ..)
            | Op::Unary(UnaryOp::Sqrt(_), _)
    );
    is_speculatable(&inst.op) && !slow && !reads_address
}

/// The label of a jump, which is `None` for a return, and its arguments.
fn as_jump(inst: &Inst) -> Option<(Option<Label>, &[Operand])> {
    match &inst.op {
        Op::Break { label, args } | Op::Continue { label, args } => Some((Some(*label), args)),
        Op::Return(args) => Some((None, args)),
        _ => None,
    }
}

/// Turns a final `if c { A; jump(a) } B; jump(b)` into `A; B; jump(select c, a, b)`.
fn merge_last_jumps(function: &mut Function, region: &mut Region) -> Option<()> {
    let (last, before) = region.split_last()?;
    let (target, later_args) = as_jump(last)?;
    let cheap = before
        .iter()
        .rev()
        .take(MAX_SPECULATED)
        .take_while(|inst| is_cheap(function, inst))
        .count();
    let position = before.len().checked_sub(cheap + 1)?;
    let exit = as_conditional_exit(&before[position].op)?;
    let (jump, arm) = exit.arm.split_last()?;
    let (_, earlier_args) = as_jump(jump).filter(|&(other, _)| other == target)?;
    let pairs: Vec<(Operand, Operand)> = earlier_args
        .iter()
        .copied()
        .zip(later_args.iter().copied())
        .collect();
    if cheap + arm.len() + pairs.iter().filter(|(a, b)| a != b).count() > MAX_SPECULATED
        || !arm.iter().all(|inst| is_cheap(function, inst))
    {
        return None;
    }
    let (condition, truth) = (exit.condition, exit.truth);
    let (arm, site) = (arm.to_vec(), before[position].site);
    let mut last = region.pop()?;
    region.splice(position..=position, arm);
    let mut builder = Builder::new(function, region, site);
    let mut pairs = pairs.into_iter();
    last.op.for_each_operand_mut(|arg| {
        if let Some((a, b)) = pairs.next().filter(|(a, b)| a != b) {
            let (a, b) = if truth { (a, b) } else { (b, a) };
            *arg = builder.emit(Op::Select(condition, a, b));
        }
    });
    region.push(edit::statement(last.op, last.site));
    Some(())
}
