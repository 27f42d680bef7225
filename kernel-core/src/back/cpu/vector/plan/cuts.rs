//! Divisions of the thread's index that gangs are kept from straddling.
//!
//! If no gang crosses a multiple of `n`, then `index() / n` is the same in all of its lanes and
//! `index() % n` counts up with them.

use rustc_hash::FxHashMap;

use super::Shape;
use crate::abi::Schedule;
use crate::back::cpu::launch::Layout;
use crate::ir::*;

const MAX_CUTS: usize = 3;

/// Gangs end where `query` reaches a multiple of `divisor`.
#[derive(Clone, Copy, PartialEq)]
pub struct Cut {
    pub query: Query,
    /// A constant, or a parameter of the kernel.
    pub divisor: Operand,
}

/// The cuts, and the shapes that they give to values.
pub fn find(
    function: &Function,
    layout: &Layout,
    width: u32,
) -> (Vec<Cut>, FxHashMap<Value, Shape>) {
    let (mut cuts, mut shapes, mut indices) =
        (Vec::new(), FxHashMap::default(), FxHashMap::default());
    if layout.schedule != Schedule::Threads {
        return (cuts, shapes);
    }
    walk(&function.body, &mut |inst| match inst.op {
        Op::Query(query @ (Query::Index | Query::GlobalIdx(Axis::X))) => {
            indices.insert(Operand::Value(inst.results[0]), query);
        }
        Op::Binary(op, left, right) => {
            let Some((&query, (divisor, stride))) = indices.get(&left).zip(division(op, right))
            else {
                return;
            };
            let is_worthwhile = match divisor {
                Operand::Const(_, divisor) => divisor >= u128::from(width / 2),
                Operand::Value(value) => function.params.contains(&value),
                _ => false,
            };
            let cut = Cut { query, divisor };
            if is_worthwhile && !cuts.contains(&cut) && cuts.len() < MAX_CUTS {
                cuts.push(cut);
            }
            if cuts.contains(&cut) {
                shapes.insert(inst.results[0], Shape::linear(stride));
            }
        }
        _ => {}
    });
    (cuts, shapes)
}

/// The divisor that an operation amounts to, and the stride of its result between multiples.
fn division(op: BinaryOp, right: Operand) -> Option<(Operand, i64)> {
    match (op, right) {
        (BinaryOp::Div(Sign::Unsigned), _) => Some((right, 0)),
        (BinaryOp::Rem(Sign::Unsigned), _) => Some((right, 1)),
        (BinaryOp::Shr(Sign::Unsigned), Operand::Const(_, by @ ..64)) => {
            Some((Operand::usize(1 << by), 0))
        }
        (BinaryOp::And, Operand::Const(_, mask)) => {
            let divisor = (mask as u64).wrapping_add(1);
            divisor
                .is_power_of_two()
                .then_some((Operand::usize(divisor), 1))
        }
        _ => None,
    }
}
