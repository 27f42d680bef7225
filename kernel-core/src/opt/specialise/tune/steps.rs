//! Moves each step of a loop's parameter to just before its `Continue`, so that it needs no copy.

use rustc_hash::FxHashSet;

use crate::ir::*;

pub fn run(function: &mut Function) {
    walk_mut(&mut function.body, &mut |inst| {
        let Op::Loop { params, body, .. } = &mut inst.op else {
            return;
        };
        let Some(last) = body.pop_if(|last| matches!(last.op, Op::Continue { .. })) else {
            return;
        };
        let mut used = FxHashSet::default();
        walk(body, &mut |inst| {
            inst.op
                .for_each_operand(|&operand| _ = used.insert(operand))
        });
        let is_step = |inst: &mut Inst| match inst.op {
            Op::Binary(BinaryOp::Add | BinaryOp::Sub, a, b)
            | Op::Offset {
                base: a, index: b, ..
            } => {
                params.iter().any(|&param| [a, b].contains(&param.into()))
                    && !used.contains(&inst.results[0].into())
            }
            _ => false,
        };
        let steps: Vec<_> = body.extract_if(.., is_step).collect();
        body.extend(steps);
        body.push(last);
    });
}
