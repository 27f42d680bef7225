//! Unrolls a loop in which each lane walks a row of its own, so that `interleaved` can group its loads.
//!
//! One iteration of such a loop gathers an element from each row. Four iterations load 16 consecutive
//! bytes from each, which is several times cheaper. The original loop runs the last few iterations.
//!
//! ```text
//! while k < n { B(k); k += 1 }    =>    while k + 3 < n { B(k); B(k + 1); B(k + 2); B(k + 3); k += 4 }
//!                                       while k < n { B(k); k += 1 }
//! ```

use rustc_hash::FxHashSet;

use super::Plan;
use crate::analysis::{ExitTest, LoopInfo, Stride, is_removable};
use crate::ir::*;
use crate::opt::edit::{self, Builder, Copier};

const FACTOR: u64 = 4;
/// The most instructions in a loop that is unrolled.
const MAX_SIZE: usize = 40;

/// Returns the plan's function with its loops unrolled, if any should be, and the labels of the loops
/// that then run only the last iterations.
pub fn run(plan: &Plan) -> Option<(Function, FxHashSet<Label>)> {
    let (mut function, mut remainders) = (plan.function.clone(), FxHashSet::default());
    edit::rewrite(&mut function, |code, mut inst| {
        if let Op::Loop {
            label,
            params,
            init,
            body,
        } = &mut inst.op
            && let Some(test) = exit_of_walk(plan, &LoopInfo::new(*label, params, init, body))
        {
            *init = add_unrolled(code, params, init, body, &test);
            remainders.insert(*label);
        }
        code.push(inst);
    });
    (!remainders.is_empty()).then_some((function, remainders))
}

/// The exit test of a loop that counts up by one in all lanes at once, has no other branch or any
/// effect, and loads consecutive elements of rows that are apart.
fn exit_of_walk(plan: &Plan, info: &LoopInfo) -> Option<ExitTest> {
    let (last, body) = info
        .body
        .split_last()
        .filter(|(_, body)| body.len() < MAX_SIZE)?;
    let test = info.exit_tests().pop()?;
    let by_one = Stride {
        op: BinaryOp::Add,
        amount: Operand::usize(1),
    };
    let is_counter = |operand| {
        (info.induction_variable(operand)).is_some_and(|it| it.position == test.variable.position)
    };
    let walks_row = |inst: &Inst| match inst.op {
        Op::Load {
            address: address @ Operand::Value(value),
            ..
        } if let Some(&Op::Offset {
            base,
            index,
            stride: size @ (4 | 8),
            ..
        }) = info.definition(address) =>
        {
            info.is_invariant(base)
                && is_counter(index)
                && plan.function.values[inst.results[0]].size() == size
                && !plan.storage.of(address).is_soa()
                && plan
                    .likely_stride(value)
                    .is_none_or(|stride| stride.unsigned_abs() > size)
        }
        _ => false,
    };
    let is_simple = |(at, inst): (usize, &Inst)| at == test.at || is_removable(&inst.op);
    let is_wanted = test.variable.stride == by_one
        && (test.sign, test.is_upper, test.is_inclusive) == (Sign::Unsigned, true, false)
        && plan.shapes.is_uniform(test.bound)
        && plan.shapes.is_uniform(test.variable.start)
        && matches!((&last.op, &info.back_edges[..]), (Op::Continue { args, .. }, [own]) if std::ptr::eq(&args[..], *own))
        && body.iter().enumerate().all(is_simple)
        && body.iter().any(walks_row);
    is_wanted.then_some(test)
}

/// Writes the unrolled loop, and returns its parameters when it ends.
fn add_unrolled(
    code: &mut Builder,
    params: &[Value],
    init: &[Operand],
    body: &[Inst],
    test: &ExitTest,
) -> Vec<Operand> {
    let [done, label] = [(); 2].map(|()| code.function.new_label());
    let [own, finals] = [(); 2].map(|()| edit::fresh_values(code.function, params));
    let margin = Operand::usize(FACTOR - 1);
    let bound = code.binary(BinaryOp::Max(Sign::Unsigned), test.bound, margin);
    let bound = code.binary(BinaryOp::Sub, bound, margin);
    let unrolled = code.region(|code| {
        let (mut args, position) = (edit::operands(&own), test.variable.position);
        let first = args[position];
        let has_room = code.less(Sign::Unsigned, first, bound);
        let leave = vec![edit::break_to(done, args.clone(), code.site)];
        code.push(edit::branch(
            has_room,
            false,
            leave,
            Region::new(),
            code.site,
        ));
        for count in 1..=FACTOR {
            let mut copy = Copier::replacing(params, &args).copy(code.function, body);
            copy.remove(test.at);
            let Some(Op::Continue { args: next, .. }) = copy.pop().map(|last| last.op) else {
                unreachable!("the loop ends with its back edge")
            };
            code.out.extend(copy);
            args = next;
            args[position] = code.binary(BinaryOp::Add, first, Operand::usize(count));
        }
        code.statement(Op::Continue { label, args });
    });
    let unrolled = Op::Loop {
        label,
        params: own,
        init: init.to_vec(),
        body: unrolled,
    };
    let (results, unrolled) = (
        edit::operands(&finals),
        edit::statement(unrolled, code.site),
    );
    code.push(edit::block(done, vec![unrolled], finals, code.site));
    results
}
