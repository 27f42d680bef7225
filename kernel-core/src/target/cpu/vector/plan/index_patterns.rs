//! Recognises varying indices whose lanes follow a pattern, so that a load needs no gather.

use super::{Plan, index_splitting};
use crate::ir::*;
use crate::target::lower::operands;

/// The most operations that are followed back from an index.
const MAX_DEPTH: u32 = 4;

impl Plan {
    /// How many consecutive lanes are likely to share each value of an index that rises by one.
    pub fn likely_run(&self, index: Operand) -> Option<u32> {
        self.run_within(index, MAX_DEPTH)
    }

    fn run_within(&self, index: Operand, depth: u32) -> Option<u32> {
        let Operand::Value(index) = index else {
            return None;
        };
        match *self.definitions.pure.get(&index)? {
            Op::Cast(Cast::Extend(_) | Cast::Truncate, index) => {
                self.run_within(index, depth.checked_sub(1)?)
            }
            Op::Binary(BinaryOp::Add, index, other) | Op::Binary(BinaryOp::Add, other, index)
                if self.shapes.is_uniform(other) =>
            {
                self.run_within(index, depth.checked_sub(1)?)
            }
            Op::Binary(op, Operand::Value(dividend), right)
                if self.likely_stride(dividend) == Some(1) =>
            {
                let (Operand::Const(_, run), false) = index_splitting::division(op, right)? else {
                    return None;
                };
                (run.is_power_of_two() && run <= self.width.into()).then_some(run as u32)
            }
            _ => None,
        }
    }

    /// Whether a value is computed from `lane()` and constants alone.
    pub fn depends_only_on_lane(&self, operand: Operand) -> bool {
        self.only_lane_within(operand, MAX_DEPTH)
    }

    fn only_lane_within(&self, operand: Operand, depth: u32) -> bool {
        let Operand::Value(value) = operand else {
            return matches!(operand, Operand::Const(..));
        };
        match self.definitions.pure.get(&value) {
            Some(&Op::Query(query)) => query == Query::Lane,
            Some(op) if depth > 0 => {
                (operands(op).into_iter()).all(|arg| self.only_lane_within(arg, depth - 1))
            }
            _ => false,
        }
    }
}
