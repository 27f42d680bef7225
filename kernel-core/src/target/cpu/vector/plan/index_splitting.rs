//! Index-set splitting: ends gangs at the multiples of a number by which the kernel divides its
//! index.
//!
//! A kernel often recovers coordinates from a flat index. If no gang crosses a multiple of `%n`,
//! the quotient is uniform and the remainder is affine. `gang_loop` then computes both outside the
//! gang.
//!
//! ```text
//! %i = index
//! %row = div.u %i, %n          ; uniform instead of varying
//! %column = rem.u %i, %n       ; affine instead of varying
//! ```

use rustc_hash::{FxHashMap, FxHashSet};

use super::Shape;
use crate::abi::Schedule;
use crate::ir::*;
use crate::target::cpu::layout::Layout;
use crate::target::lower::operands;

const MAX_SPLITS: usize = 3;

/// Gangs end where `query` reaches a multiple of `divisor`.
#[derive(Clone, Copy, PartialEq)]
pub struct IndexSplit {
    pub query: Query,
    /// A constant, or a parameter of the kernel.
    pub divisor: Operand,
}

impl IndexSplit {
    /// Whether the divisor is a constant of at most `limit`.
    pub fn is_at_most(self, limit: u32) -> bool {
        matches!(self.divisor, Operand::Const(_, divisor) if divisor <= limit.into())
    }
}

/// A value that is the quotient or the remainder of a split.
#[derive(Clone, Copy)]
pub struct Division {
    /// The split's position in the plan.
    pub split: usize,
    pub is_remainder: bool,
}

impl Division {
    pub fn shape(self) -> Shape {
        Shape::affine(self.is_remainder.into())
    }
}

/// Chooses the splits, and finds the values that each determines.
pub fn find(
    function: &Function,
    layout: &Layout,
    width: u32,
) -> (Vec<IndexSplit>, FxHashMap<Value, Division>) {
    let (mut splits, mut divisions, mut indices) =
        (Vec::new(), FxHashMap::default(), FxHashMap::default());
    if layout.schedule != Schedule::Threads {
        return (splits, divisions);
    }
    let deciding_values = deciding_values(function);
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
            let split = IndexSplit { query, divisor };
            let has_room = !splits.contains(&split) && splits.len() < MAX_SPLITS;
            if is_worthwhile && has_room && deciding_values.contains(&inst.results[0].into()) {
                splits.push(split);
            }
            if let Some(split) = splits.iter().position(|&other| other == split) {
                divisions.insert(
                    inst.results[0],
                    Division {
                        split,
                        is_remainder,
                    },
                );
            }
        }
        _ => {}
    });
    (splits, divisions)
}

/// The integers that may decide an address or a branch. Any other is just as cheap in a vector, and
/// is not worth the partial and unaligned gangs that a split causes.
fn deciding_values(function: &Function) -> FxHashSet<Operand> {
    let (mut deciding_values, mut pure) = (FxHashSet::default(), Vec::new());
    walk(&function.body, &mut |inst| match inst.op {
        Op::Store { address, .. } => _ = deciding_values.insert(address),
        ref op if op.is_pure() => pure.push(inst),
        ref op => deciding_values.extend(operands(op)),
    });
    for inst in pure.into_iter().rev() {
        let result = inst.results[0];
        if deciding_values.contains(&result.into()) && !function.values[result].is_float() {
            deciding_values.extend(operands(&inst.op));
        }
    }
    deciding_values
}

/// The divisor of an operation that amounts to a division, and whether it gives the remainder.
pub(super) fn division(op: BinaryOp, right: Operand) -> Option<(Operand, bool)> {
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
