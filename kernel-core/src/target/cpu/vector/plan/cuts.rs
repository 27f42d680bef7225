//! Divisions of the thread's index that gangs are kept from straddling.
//!
//! If no gang crosses a multiple of `n`, then `index() / n` is the same in all of its lanes and
//! `index() % n` counts up with them.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Shape;
use crate::abi::Schedule;
use crate::ir::*;
use crate::target::cpu::launch::Layout;
use crate::target::lower::operands;

const MAX_CUTS: usize = 3;

/// Gangs end where `query` reaches a multiple of `divisor`.
#[derive(Clone, Copy, PartialEq)]
pub struct Cut {
    pub query: Query,
    /// A constant, or a parameter of the kernel.
    pub divisor: Operand,
}

/// A value that is the quotient or the remainder of one of the cuts.
#[derive(Clone, Copy)]
pub struct Division {
    pub cut: usize,
    pub is_remainder: bool,
}

impl Division {
    pub fn shape(self) -> Shape {
        Shape::linear(self.is_remainder.into())
    }
}

/// The cuts, and the values that follow from them.
pub fn find(
    function: &Function,
    layout: &Layout,
    width: u32,
) -> (Vec<Cut>, FxHashMap<Value, Division>) {
    let (mut cuts, mut divisions, mut indices) =
        (Vec::new(), FxHashMap::default(), FxHashMap::default());
    if layout.schedule != Schedule::Threads {
        return (cuts, divisions);
    }
    let steering = steering(function);
    walk(&function.body, &mut |inst| match inst.op {
        Op::Query(query @ (Query::Index | Query::GlobalIdx(Axis::X))) => {
            indices.insert(Operand::Value(inst.results[0]), query);
        }
        Op::Binary(op, left, right) => {
            let Some((&query, (divisor, is_remainder))) =
                indices.get(&left).zip(division(op, right))
            else {
                return;
            };
            let is_worthwhile = match divisor {
                Operand::Const(_, divisor) => divisor >= u128::from(width / 2),
                Operand::Value(value) => function.params.contains(&value),
                _ => false,
            };
            let cut = Cut { query, divisor };
            let has_room = !cuts.contains(&cut) && cuts.len() < MAX_CUTS;
            if is_worthwhile && has_room && steering.contains(&inst.results[0].into()) {
                cuts.push(cut);
            }
            if let Some(cut) = cuts.iter().position(|&other| other == cut) {
                divisions.insert(inst.results[0], Division { cut, is_remainder });
            }
        }
        _ => {}
    });
    (cuts, divisions)
}

/// The integers that may decide an address or a jump. Any other is as cheap in a vector, and not
/// worth the ragged, unaligned gangs that a cut leaves.
fn steering(function: &Function) -> FxHashSet<Operand> {
    let (mut steering, mut pure) = (FxHashSet::default(), Vec::new());
    walk(&function.body, &mut |inst| match inst.op {
        Op::Store { address, .. } => _ = steering.insert(address),
        ref op if op.is_pure() => pure.push(inst),
        ref op => steering.extend(operands(op)),
    });
    for inst in pure.into_iter().rev() {
        let result = inst.results[0];
        if steering.contains(&result.into()) && !function.values[result].is_float() {
            steering.extend(operands(&inst.op));
        }
    }
    steering
}

/// The divisor that an operation amounts to, and whether it gives the remainder.
fn division(op: BinaryOp, right: Operand) -> Option<(Operand, bool)> {
    match (op, right) {
        (BinaryOp::Div(Sign::Unsigned), _) => Some((right, false)),
        (BinaryOp::Rem(Sign::Unsigned), _) => Some((right, true)),
        (BinaryOp::Shr(Sign::Unsigned), Operand::Const(_, by @ ..64)) => {
            Some((Operand::usize(1 << by), false))
        }
        (BinaryOp::And, Operand::Const(_, mask)) => {
            let divisor = (mask as u64).wrapping_add(1);
            divisor
                .is_power_of_two()
                .then_some((Operand::usize(divisor), true))
        }
        _ => None,
    }
}
