//! Joins tests that follow one another, so that ptxas can predicate what they guard and start its
//! loads early.

use crate::analysis::{exits, is_speculatable};
use crate::ir::*;
use crate::opt::edit::{Builder, branch};

/// The most instructions between two tests, which then run whatever the first says.
const MAX_SPECULATED: usize = 4;

pub fn run(function: &mut Function) {
    let mut body = std::mem::take(&mut function.body);
    visit(function, &mut body);
    function.body = body;
}

/// An `If` with one arm: its condition, the truth that takes the arm, and the arm.
fn one_armed(inst: &Inst) -> Option<(Operand, bool, &Region)> {
    match &inst.op {
        Op::If {
            condition,
            then,
            otherwise,
        } if then.is_empty() != otherwise.is_empty() => Some((
            *condition,
            otherwise.is_empty(),
            if then.is_empty() { otherwise } else { then },
        )),
        _ => None,
    }
}

fn is_cheap(function: &Function, inst: &Inst) -> bool {
    let is_test_of_numbers =
        matches!(inst.op, Op::Compare(_, a, _) if function.type_of(a) != Type::Ptr);
    is_speculatable(&inst.op) && (is_test_of_numbers || matches!(inst.op, Op::Binary(..)))
}

fn visit(function: &mut Function, region: &mut Region) {
    for mut inst in std::mem::take(region) {
        inst.op.for_each_region_mut(|inner| visit(function, inner));
        let joined =
            join_nested(function, region, &inst).or_else(|| join_exits(function, region, &inst));
        region.push(joined.unwrap_or(inst));
    }
}

/// `if a { if b { X } }` becomes `if a & b { X }`.
fn join_nested(function: &mut Function, out: &mut Region, inst: &Inst) -> Option<Inst> {
    let (outer, outer_truth, arm) = one_armed(inst)?;
    let (last, between) = arm.split_last()?;
    let (inner, inner_truth, arm) = one_armed(last)?;
    if between.len() > MAX_SPECULATED || !between.iter().all(|inst| is_cheap(function, inst)) {
        return None;
    }
    out.extend_from_slice(between);
    let mut builder = Builder {
        function,
        out,
        site: inst.site,
    };
    let both = combine(
        &mut builder,
        BinaryOp::And,
        [(outer, outer_truth), (inner, inner_truth)],
    );
    Some(branch(both, true, arm.clone(), Region::new(), inst.site))
}

/// `if a { J } if b { J }` becomes `if a | b { J }`, where `J` is a jump.
fn join_exits(function: &mut Function, out: &mut Region, inst: &Inst) -> Option<Inst> {
    let (second, second_truth, arm) = one_armed(inst)?;
    let between = out
        .iter()
        .rev()
        .take(MAX_SPECULATED)
        .take_while(|inst| is_cheap(function, inst));
    let position = out.len().checked_sub(between.count() + 1)?;
    let (first, first_truth, earlier_arm) = one_armed(&out[position])?;
    if !matches!((&earlier_arm[..], &arm[..]), ([a], [b]) if a.op == b.op && exits(arm)) {
        return None;
    }
    out.remove(position);
    let mut builder = Builder {
        function,
        out,
        site: inst.site,
    };
    let either = combine(
        &mut builder,
        BinaryOp::Or,
        [(first, first_truth), (second, second_truth)],
    );
    Some(branch(either, true, arm.clone(), Region::new(), inst.site))
}

fn combine(builder: &mut Builder, op: BinaryOp, tests: [(Operand, bool); 2]) -> Operand {
    let [a, b] = tests.map(|(condition, truth)| match truth {
        true => condition,
        false => builder.value(
            Type::Bool,
            Op::Binary(BinaryOp::Xor, condition, Operand::bool(true)),
        ),
    });
    builder.value(Type::Bool, Op::Binary(op, a, b))
}
