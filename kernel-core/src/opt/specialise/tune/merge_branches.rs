//! Merges consecutive branches into one branch on both conditions, as LLVM's "fold branch to common
//! destination" does.
//!
//! A GPU's assembler can predicate the code under a single condition, and then start its loads
//! early. The few instructions between the two branches are executed speculatively.
//!
//! ```text
//! if a { b = x < n; if b { X } }               =>    b = x < n; if a & b { X }
//! if a { break }; b = x < n; if b { break }    =>    b = x < n; if a | b { break }
//! ```

use crate::analysis::{exits, is_speculatable};
use crate::ir::*;
use crate::opt::edit::{Builder, branch};

/// The most instructions between two branches that are merged.
const MAX_SPECULATED: usize = 4;

pub fn run(function: &mut Function) {
    let mut body = std::mem::take(&mut function.body);
    visit(function, &mut body);
    function.body = body;
}

fn visit(function: &mut Function, region: &mut Region) {
    for mut inst in std::mem::take(region) {
        inst.op.for_each_region_mut(|inner| visit(function, inner));
        let mut before = Builder::new(function, region, inst.site);
        let merged = merge_nested(&mut before, &inst).or_else(|| merge_exits(&mut before, &inst));
        region.push(merged.unwrap_or(inst));
    }
}

/// A condition, and the value that it must have for an arm to run.
type Test = (Operand, bool);

/// The test and the arm of an `If` that has only one arm.
fn one_armed(inst: &Inst) -> Option<(Test, &Region)> {
    match &inst.op {
        Op::If {
            condition,
            then,
            otherwise,
        } if then.is_empty() != otherwise.is_empty() => {
            let arm = if then.is_empty() { otherwise } else { then };
            Some(((*condition, otherwise.is_empty()), arm))
        }
        _ => None,
    }
}

fn is_cheap(function: &Function, inst: &Inst) -> bool {
    match inst.op {
        Op::Compare(_, a, _) => function.type_of(a) != Type::Ptr,
        Op::Binary(..) => is_speculatable(&inst.op),
        _ => false,
    }
}

/// Merges `inst` with a branch that ends its arm.
fn merge_nested(before: &mut Builder, inst: &Inst) -> Option<Inst> {
    let (outer, arm) = one_armed(inst)?;
    let (last, between) = arm.split_last()?;
    let (inner, arm) = one_armed(last)?;
    let is_cheap = |inst| is_cheap(before.function, inst);
    (between.len() <= MAX_SPECULATED && between.iter().all(is_cheap)).then_some(())?;
    before.out.extend_from_slice(between);
    Some(merged(before, BinaryOp::And, [outer, inner], arm))
}

/// Merges `inst` with a branch shortly before it, if both only make the same jump.
fn merge_exits(before: &mut Builder, inst: &Inst) -> Option<Inst> {
    let (second, arm) = one_armed(inst)?;
    let earlier = before.out.iter().rev().take(MAX_SPECULATED);
    let between = earlier.take_while(|inst| is_cheap(before.function, inst));
    let position = before.out.len().checked_sub(between.count() + 1)?;
    let (first, first_arm) = one_armed(&before.out[position])?;
    matches!((&first_arm[..], &arm[..]), ([a], [b]) if a.op == b.op && exits(arm)).then_some(())?;
    before.out.remove(position);
    Some(merged(before, BinaryOp::Or, [first, second], arm))
}

/// A branch that runs `arm` if the two tests, combined by `op`, pass.
fn merged(before: &mut Builder, op: BinaryOp, tests: [Test; 2], arm: &Region) -> Inst {
    let [a, b] = tests.map(|(condition, truth)| match truth {
        true => condition,
        false => before.binary(BinaryOp::Xor, condition, Operand::bool(true)),
    });
    let condition = before.binary(op, a, b);
    branch(condition, true, arm.clone(), Region::new(), before.site)
}
