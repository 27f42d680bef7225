//! Exchanges a kernel's x and y axes, so that the lanes of a gang are consecutive along y.
//!
//! Some kernels use x to pick one of a few large pieces of data, such as a head of an attention layer,
//! and y for the many threads that share a piece. Lanes along x would then be few, and read far apart.
//! Lanes along y read the same memory.
//!
//! ```text
//! %head = global_idx.x          %head = global_idx.y              ; uniform
//! %token = global_idx.y   =>    %token = global_idx.x             ; affine
//! %i = index                    %i = .. + %token * global_dim.y + %head
//! ```
//!
//! `gang_loop` runs the result with the launch's axes exchanged too.

use super::Context;
use crate::abi::Schedule;
use crate::analysis::contains;
use crate::ir::*;
use crate::opt::edit;

/// The entry with its axes exchanged, if that is possible and may pay for a second copy of its code.
pub(super) fn entry(context: Context) -> Option<Function> {
    let entry = context.summary.entry();
    // A callee would see the exchanged axes, and so would a kernel that can observe its blocks.
    let can = context.layout.schedule == Schedule::Threads && context.summary.functions.len() == 1;
    let may_pay = contains(&entry.body, &|op| {
        *op == Op::Query(Query::GlobalIdx(Axis::Y))
    }) && contains(&entry.body, &|op| matches!(op, Op::Loop { .. }));
    let mut function = (can && may_pay).then(|| entry.clone())?;
    let exchanged = |axis| match axis {
        Axis::X => Axis::Y,
        Axis::Y => Axis::X,
        Axis::Z => Axis::Z,
    };
    edit::rewrite(&mut function, |code, mut inst| {
        match &mut inst.op {
            Op::Query(Query::GlobalIdx(axis) | Query::GlobalDim(axis)) => *axis = exchanged(*axis),
            Op::Query(Query::Index) => {
                let mut ask = |query: fn(Axis) -> Query| {
                    Axis::ALL.map(|axis| code.emit(Op::Query(query(exchanged(axis)))))
                };
                let ([x, y, z], [width, height, _]) =
                    (ask(Query::GlobalIdx), ask(Query::GlobalDim));
                let above = code.binary(BinaryOp::Mul, z, height);
                let row = code.binary(BinaryOp::Add, above, y);
                inst.op = Op::Binary(BinaryOp::Add, code.binary(BinaryOp::Mul, row, width), x);
            }
            _ => {}
        }
        code.push(inst);
    });
    Some(function)
}
