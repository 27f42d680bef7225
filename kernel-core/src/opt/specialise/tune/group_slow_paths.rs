//! Puts the slow paths of neighbouring maths calls behind one branch.
//!
//! A function such as `exp` computes its usual result, and then branches to a slow path for rare
//! arguments. On a GPU that branch takes three instructions beside its test, even if no thread
//! follows it, and the assembler cannot interleave the code on either side. So independent calls,
//! such as those of an unrolled loop, share one:
//!
//! ```text
//! y = if a { p } else { slow(..) }          q = ..
//! use(y)                                    (y, z) = if a & b { (p, q) } else {
//! q = ..                              =>        (if a { p } else { slow(..) },
//! z = if b { q } else { slow(..) }               if b { q } else { slow(..) }) }
//! use(z)                                    use(y); use(z)
//! ```
//!
//! Only pure code moves, and only above loads, stores and other pure code. The IR has no branch
//! weights, so a slow path is recognised by its shape. A wrong guess costs one more branch.

use rustc_hash::FxHashSet;

use crate::analysis::as_conditional_exit;
use crate::ir::*;
use crate::opt::edit::{self, Builder, Copier};

/// The most branches in a group. Each keeps a few more registers live.
const MAX_GROUP: usize = 4;
/// The most instructions of a usual arm, which become unconditional.
const MAX_SPECULATED: usize = 6;
/// How many instructions are searched for the members of a group.
const WINDOW: usize = 200;

pub fn run(kernel: &mut Kernel) {
    edit::with_function(kernel, kernel.entry, |module, function, _| {
        edit::with_body(function, |function, body| visit(module, function, body))
    });
}

fn visit(module: &Module, function: &mut Function, region: &mut Region) {
    for inst in region.iter_mut() {
        (inst.op).for_each_region_mut(|inner| visit(module, function, inner));
    }
    let mut start = 0;
    while start < region.len() {
        let window = &region[start..region.len().min(start + WINDOW)];
        let members = find_group(module, function, window);
        let [_, .., last] = members[..] else {
            start += 1;
            continue;
        };
        let (early, late) = regroup(module, function, &window[..=last], &members);
        let next = start + early.len();
        region.splice(start..=start + last, early.into_iter().chain(late));
        start = next;
    }
}

/// A block of pure library code that gives a float, by a short arm or else by a longer one.
struct Choice<'a> {
    condition: Operand,
    /// The value of the condition that takes the short arm.
    truth: bool,
    usual_code: &'a [Inst],
    usual_result: Operand,
}

fn as_choice<'a>(module: &Module, function: &Function, inst: &'a Inst) -> Option<Choice<'a>> {
    let (Op::Block { label, body }, [result]) = (&inst.op, &inst.results[..]) else {
        return None;
    };
    let is_plain = |inst: &Inst| {
        inst.op.is_pure() && module.locations[module.sites[inst.site].location].in_library
    };
    let arm = |region: &'a [Inst]| match region.split_last()? {
        (
            Inst {
                op: Op::Break { label: to, args },
                ..
            },
            code,
        ) if to == label => code.iter().all(is_plain).then_some((code, args[0])),
        _ => None,
    };
    let (first, rest) = body.split_first()?;
    let exit = as_conditional_exit(&first.op)?;
    let ((usual_code, usual_result), (slow_code, _)) = (arm(exit.arm)?, arm(rest)?);
    let is_lopsided = usual_code.len() <= MAX_SPECULATED && 2 * usual_code.len() < slow_code.len();
    (function.values[*result].is_float() && is_lopsided).then_some(Choice {
        condition: exit.condition,
        truth: exit.truth,
        usual_code,
        usual_result,
    })
}

/// The operands of an instruction, including those in its regions.
fn operands(inst: &Inst) -> Vec<Operand> {
    let mut found = Vec::new();
    walk(std::slice::from_ref(inst), &mut |inst| {
        inst.op.for_each_operand(|&operand| found.push(operand))
    });
    found
}

/// The positions of the choices that can all be made at the start of `code`, if it starts with one.
fn find_group(module: &Module, function: &Function, code: &[Inst]) -> Vec<usize> {
    // The values that cannot be computed before the group.
    let (mut members, mut late) = (Vec::new(), FxHashSet::default());
    for (at, inst) in code.iter().enumerate() {
        let is_choice = as_choice(module, function, inst).is_some();
        let is_straight =
            inst.op.is_pure() || matches!(inst.op, Op::Load { .. } | Op::Store { .. });
        if !is_choice && (at == 0 || !is_straight) || members.len() == MAX_GROUP {
            break;
        }
        let is_ready = !operands(inst).iter().any(|operand| late.contains(operand));
        if is_choice && is_ready {
            members.push(at);
        }
        if !(is_ready && inst.op.is_pure()) {
            late.extend(edit::operands(&inst.results));
        }
    }
    members
}

/// Splits `code` into what the members need followed by their shared branch, and all the rest.
fn regroup(
    module: &Module,
    function: &mut Function,
    code: &[Inst],
    members: &[usize],
) -> (Region, Region) {
    let (mut early, mut late, mut needed) = (Region::new(), Region::new(), FxHashSet::default());
    for (at, inst) in code.iter().enumerate().rev() {
        if members.contains(&at) {
            needed.extend(operands(inst));
        } else if inst
            .results
            .iter()
            .any(|&result| needed.contains(&result.into()))
        {
            needed.extend(operands(inst));
            early.push(inst.clone());
        } else {
            late.push(inst.clone());
        }
    }
    early.reverse();
    late.reverse();

    let (label, site) = (function.new_label(), code[0].site);
    let (mut all_usual, mut usual_results, mut slow) =
        (Operand::bool(true), Vec::new(), Region::new());
    let results = Vec::from_iter(members.iter().map(|&at| code[at].results[0]));
    for &at in members {
        let choice = as_choice(module, function, &code[at]).expect("it is a member");
        let mut copier = Copier::default();
        early.extend(copier.copy(function, choice.usual_code));
        usual_results.push(copier.operand(choice.usual_result));
        let mut out = Builder::new(function, &mut early, site);
        let is_usual = out.equal(choice.condition, Operand::bool(choice.truth));
        all_usual = out.binary(BinaryOp::And, all_usual, is_usual);
        slow.extend(Copier::default().copy(function, &code[at..=at]));
    }
    let slow_results = slow.iter().map(|inst| inst.results[0].into()).collect();
    let usual = vec![edit::break_to(label, usual_results, site)];
    let mut body = vec![edit::branch(all_usual, true, usual, Region::new(), site)];
    body.extend(slow);
    body.push(edit::break_to(label, slow_results, site));
    early.push(edit::block(label, body, results, site));
    (early, late)
}
