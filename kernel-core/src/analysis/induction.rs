//! Induction variable analysis: finds the loop parameters that change by the same amount in every
//! iteration, and the tests that end a loop when one of them reaches a bound.
//!
//! A loop's parameters are what other IRs call the phi nodes of its header, and each `Continue` is
//! a back edge. A parameter is a *basic induction variable* if every back edge passes it plus, or
//! minus, one loop-invariant *stride*. LLVM writes such a recurrence as `{start, +, stride}`.
//!
//! ```text
//! loop (i = 0, sum = 0.0) {        i is {0, +, step}; sum is not an induction variable
//!     if !(i < n) { break }        an exit test: i rises to the bound n
//!     continue (i + step, sum + load(x, i))
//! }
//! ```
//!
//! The analysis only matches this pattern. The arithmetic may wrap, so a client that needs a range
//! or a trip count must prove it for itself.

use rustc_hash::FxHashMap;

use super::{as_conditional_exit, contains};
use crate::ir::*;

/// How an iteration changes an induction variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stride {
    /// `Add` or `Sub`.
    pub op: BinaryOp,
    pub amount: Operand,
}

impl Stride {
    /// The stride, if `update` adds something to `param` or subtracts something from it. The caller
    /// must check that the amount is invariant.
    pub fn of_update(param: Value, update: &Op) -> Option<Stride> {
        match *update {
            Op::Binary(op @ (BinaryOp::Add | BinaryOp::Sub), from, amount)
            | Op::Binary(op @ BinaryOp::Add, amount, from)
                if from == param.into() =>
            {
                Some(Stride { op, amount })
            }
            _ => None,
        }
    }
}

/// A basic induction variable.
#[derive(Clone, Copy)]
pub struct InductionVariable {
    /// Its position among the loop's parameters.
    pub position: usize,
    pub start: Operand,
    pub stride: Stride,
}

/// A conditional exit that lets a loop go on only while an induction variable has not reached an
/// invariant bound.
pub struct ExitTest {
    /// Its position in the loop's body.
    pub at: usize,
    pub variable: InductionVariable,
    pub bound: Operand,
    pub sign: Sign,
    /// Whether the loop goes on when the variable equals the bound.
    pub is_inclusive: bool,
    /// Whether the variable must stay below the bound, rather than above it.
    pub is_upper: bool,
}

/// One loop, with the values that it defines and its back edges.
pub struct LoopInfo<'a> {
    label: Label,
    params: &'a [Value],
    init: &'a [Operand],
    pub body: &'a [Inst],
    /// The arguments of each `Continue`.
    pub back_edges: Vec<&'a [Operand]>,
    /// Every value that is defined inside, with its operation unless it is a loop's parameter.
    definitions: FxHashMap<Value, Option<&'a Op>>,
}

impl<'a> LoopInfo<'a> {
    /// Takes the fields of an `Op::Loop`.
    pub fn new(label: Label, params: &'a [Value], init: &'a [Operand], body: &'a [Inst]) -> Self {
        let mut definitions: FxHashMap<_, _> = params.iter().map(|&param| (param, None)).collect();
        let mut back_edges = Vec::new();
        walk(body, &mut |inst| {
            for &result in &inst.results {
                definitions.insert(result, Some(&inst.op));
            }
            match &inst.op {
                Op::Loop { params, .. } => definitions.extend(params.iter().map(|&p| (p, None))),
                Op::Continue { label: to, args } if *to == label => back_edges.push(&args[..]),
                _ => {}
            }
        });
        LoopInfo {
            label,
            params,
            init,
            body,
            back_edges,
            definitions,
        }
    }

    /// Whether the operand is defined outside the loop.
    pub fn is_invariant(&self, operand: Operand) -> bool {
        !matches!(operand, Operand::Value(value) if self.definitions.contains_key(&value))
    }

    /// The operation inside the loop that defines the operand.
    pub fn definition(&self, operand: Operand) -> Option<&'a Op> {
        let Operand::Value(value) = operand else {
            return None;
        };
        *self.definitions.get(&value)?
    }

    /// Describes the operand, if it is a basic induction variable of this loop.
    pub fn induction_variable(&self, operand: Operand) -> Option<InductionVariable> {
        let position = self.params.iter().position(|&p| operand == p.into())?;
        Some(InductionVariable {
            position,
            start: self.init[position],
            stride: self.common_stride(position, Self::stride_to)?,
        })
    }

    /// The stride of the parameter at `position`, provided that its update never overflows.
    ///
    /// Besides basic induction variables this accepts the counter of `step_by`, which jumps to the
    /// end of its range when adding the stride would overflow. A client must prove that this does
    /// not happen, or else use the answer only as a hint.
    pub fn likely_stride(&self, position: usize) -> Option<Stride> {
        self.common_stride(position, Self::saturating_stride_to)
    }

    /// The exit tests at the top level of the body, in order.
    pub fn exit_tests(&self) -> Vec<ExitTest> {
        (0..self.body.len())
            .filter_map(|at| self.exit_test(at))
            .collect()
    }

    fn exit_test(&self, at: usize) -> Option<ExitTest> {
        let exit = as_conditional_exit(&self.body[at].op)?;
        // The loop goes on while `low < high`, or `low <= high` if the test is inclusive.
        let (sign, is_inclusive, low, high) = match (self.definition(exit.condition)?, exit.truth) {
            (&Op::Compare(Comparison::Less(sign), a, b), false) => (sign, false, a, b),
            (&Op::Compare(Comparison::LessEqual(sign), a, b), false) => (sign, true, a, b),
            (&Op::Compare(Comparison::Less(sign), a, b), true) => (sign, true, b, a),
            (&Op::Compare(Comparison::LessEqual(sign), a, b), true) => (sign, false, b, a),
            _ => return None,
        };
        let is_upper = self.is_invariant(high);
        let (variable, bound) = if is_upper { (low, high) } else { (high, low) };
        let variable = self.induction_variable(variable)?;
        let is_back_edge =
            |op: &Op| matches!(*op, Op::Continue { label, .. } if label == self.label);
        (self.is_invariant(bound) && !contains(exit.arm, &is_back_edge)).then_some(ExitTest {
            at,
            variable,
            bound,
            sign,
            is_inclusive,
            is_upper,
        })
    }

    /// The stride that `stride_to` finds on every back edge, if they all agree.
    fn common_stride(
        &self,
        position: usize,
        stride_to: fn(&Self, Value, Operand) -> Option<Stride>,
    ) -> Option<Stride> {
        let param = self.params[position];
        let mut strides =
            (self.back_edges.iter()).map(|args| stride_to(self, param, args[position]));
        let first = strides.next()?;
        first.filter(|_| strides.all(|stride| stride == first))
    }

    fn stride_to(&self, param: Value, next: Operand) -> Option<Stride> {
        Stride::of_update(param, self.definition(next)?)
            .filter(|stride| self.is_invariant(stride.amount))
    }

    /// Like `stride_to`, but looks through a `Select` that replaces a sum which overflowed.
    fn saturating_stride_to(&self, param: Value, next: Operand) -> Option<Stride> {
        let &Op::Select(test, a, b) = self.definition(next)? else {
            return self.stride_to(param, next);
        };
        match *self.definition(test)? {
            Op::Overflows(..) => self.stride_to(param, b),
            Op::Compare(_, x, y) => [a, b]
                .into_iter()
                .filter(|sum| [x, y].contains(sum))
                .find_map(|sum| self.stride_to(param, sum)),
            _ => None,
        }
    }
}
