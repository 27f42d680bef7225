//! Guesses whether a gang beats the same threads run one by one. Costs are in quarters of a cycle.

use rustc_hash::FxHashSet;

use super::{Divergence, Origin, Plan, Shape, is_fatal};
use crate::back::lower::operands;
use crate::ir::*;

/// Rounds that a loop is taken to run.
const ROUNDS: f64 = 16.0;
/// The work of a loop that lanes leave at different times, over that of one that they do not.
const IDLE_LANES: f64 = 1.5;
const GATHER: f64 = 6.0;
const SCATTER: f64 = 8.0;
/// Taking a lane out of vectors and putting its result back.
const LANE_BY_LANE: f64 = 10.0;
const SWITCH_COROUTINE: f64 = 60.0;

#[derive(Clone, Copy, Default)]
struct Cost {
    thread: f64,
    gang: f64,
}

pub fn pays(plan: &Plan) -> bool {
    let mut model = Model {
        plan,
        likely_linear: FxHashSet::default(),
    };
    let cost = model.region(&plan.function.body);
    cost.gang < 0.9 * (cost.thread + 2.0) * f64::from(plan.width)
}

/// Whether each innermost loop is a short chain of float operations, which leaves registers free
/// and the processor waiting.
pub fn waits_on_latency(function: &Function, divergence: &Divergence) -> bool {
    let (mut any, mut all) = (false, true);
    walk(&function.body, &mut |inst| {
        let Op::Loop { params, body, .. } = &inst.op else {
            return;
        };
        let (mut size, mut is_innermost) = (0, true);
        let varies = |value: &&Value| divergence.shape(**value) == Shape::Varying;
        walk(body, &mut |inner| {
            size += inner.results.iter().filter(varies).count();
            is_innermost &= !matches!(inner.op, Op::Loop { .. });
        });
        let carried: Vec<_> = params
            .iter()
            .filter(varies)
            .map(|&value| function.values[value])
            .collect();
        if is_innermost {
            any |= carried.iter().any(|ty| ty.is_float());
            all &= size <= 16 && carried.iter().map(|ty| ty.size()).sum::<u64>() <= 8;
        }
    });
    any && all
}

struct Model<'p> {
    plan: &'p Plan,
    /// Varying values that the gang will expect to be linear.
    likely_linear: FxHashSet<Value>,
}

impl Model<'_> {
    fn region(&mut self, region: &[Inst]) -> Cost {
        let mut total = Cost::default();
        for inst in region {
            let cost = self.instruction(inst);
            total.thread += cost.thread;
            total.gang += cost.gang;
        }
        total
    }

    fn is_linear(&self, operand: Operand) -> bool {
        match operand {
            Operand::Value(value) => {
                self.plan.shape(value) != Shape::Varying || self.likely_linear.contains(&value)
            }
            _ => true,
        }
    }

    fn instruction(&mut self, inst: &Inst) -> Cost {
        match &inst.op {
            Op::Block { body, .. } => self.region(body),
            Op::Loop { label, body, .. } => {
                let (round, loses_lanes) =
                    (self.region(body), self.plan.divergence.loses_lanes(*label));
                let idle = if loses_lanes { IDLE_LANES } else { 1.0 };
                Cost {
                    thread: ROUNDS * round.thread,
                    gang: ROUNDS * idle * round.gang,
                }
            }
            Op::If {
                condition,
                then,
                otherwise,
            } => {
                let mut arm = |arm| {
                    if is_fatal(arm) {
                        Cost::default()
                    } else {
                        self.region(arm)
                    }
                };
                let (yes, no) = (arm(then), arm(otherwise));
                // Threads that disagree also defeat the branch predictor.
                let (branch, share) =
                    match self.is_linear(*condition) || is_fatal(then) || is_fatal(otherwise) {
                        true => (1.0, 0.6),
                        false => (4.0, 1.0),
                    };
                Cost {
                    thread: branch + 0.6 * (yes.thread + no.thread),
                    gang: 2.0 * branch + share * (yes.gang + no.gang),
                }
            }
            _ => self.simple(inst),
        }
    }

    fn simple(&mut self, inst: &Inst) -> Cost {
        let (plan, op, args) = (self.plan, &inst.op, operands(&inst.op));
        let width = f64::from(plan.width);
        let types = args.iter().map(|&arg| plan.function.type_of(arg));
        let results = inst
            .results
            .iter()
            .map(|&value| plan.function.values[value]);
        let data = types.skip(usize::from(!op.is_pure())).chain(results);
        let size = data.map(Type::size).max().unwrap_or(1);
        let registers = (width * size as f64 / f64::from(plan.vectors.bytes)).max(1.0);
        let thread = match op {
            Op::Float(FloatOp::Div, ..) | Op::Unary(UnaryOp::Sqrt(_), _) => 14.0,
            Op::Binary(BinaryOp::Div(_) | BinaryOp::Rem(_), _, Operand::Const(..)) => 6.0,
            Op::Binary(BinaryOp::Div(_) | BinaryOp::Rem(_), ..) => 28.0,
            Op::Float(..) | Op::MulAdd(..) | Op::Load { .. } | Op::Unary(..) => 2.0,
            Op::Store { .. } | Op::Cast(Cast::IntToFloat(_) | Cast::FloatToInt(_), _) => 4.0,
            Op::Call { .. } | Op::Copy { .. } | Op::Atomic { .. } | Op::CompareExchange { .. } => {
                40.0
            }
            _ if op.is_convergent() => SWITCH_COROUTINE,
            _ => 1.0,
        };
        let is_scalar = op.is_pure() && self.stays_scalar(inst, &args);
        let gang = match *op {
            _ if is_scalar => 2.0 * thread,
            Op::Load { address, .. } | Op::Store { address, .. } => {
                let scattered = if inst.results.is_empty() {
                    SCATTER
                } else {
                    GATHER
                };
                match self.step(address) {
                    Some(step) if step == 0 || step.unsigned_abs() == size => thread * registers,
                    Some(step) if step.unsigned_abs() <= 4 * size => 0.5 * scattered * width,
                    _ => scattered * width,
                }
            }
            Op::Call { .. } | Op::Copy { .. } | Op::CompareExchange { .. } => {
                (thread + LANE_BY_LANE) * width
            }
            Op::Atomic { address, .. } if plan.origins.of(address) == Origin::Shared => {
                LANE_BY_LANE * width
            }
            Op::Atomic { .. } => (thread + LANE_BY_LANE) * width,
            _ if op.is_convergent() => thread,
            _ if size == 16 => 2.0 * LANE_BY_LANE * width,
            Op::Binary(BinaryOp::Div(_) | BinaryOp::Rem(_), ..)
            | Op::Overflows(OverflowOp::Mul, ..)
                if size == 8 =>
            {
                (thread + LANE_BY_LANE) * width
            }
            Op::Binary(BinaryOp::Mul, ..) if size == 8 => 12.0 * registers,
            _ => thread.max(2.0) * registers,
        };
        Cost { thread, gang }
    }

    /// The distance between the lanes of an address, taking a likely line to be contiguous.
    fn step(&self, address: Operand) -> Option<i64> {
        match address {
            Operand::Value(value) if !self.likely_linear.contains(&value) => {
                self.plan.shape(value).stride()
            }
            _ => Some(0),
        }
    }

    fn stays_scalar(&mut self, inst: &Inst, args: &[Operand]) -> bool {
        let result = inst.results[0];
        let keeps_lines = match inst.op {
            Op::Binary(BinaryOp::Mul | BinaryOp::Shl, _, right) => {
                matches!(right, Operand::Const(..))
            }
            Op::Binary(BinaryOp::Xor | BinaryOp::Or, ..) => {
                self.plan.function.values[result] == Type::Bool
            }
            Op::Cast(cast, _) => matches!(cast, Cast::Extend(_) | Cast::Truncate),
            Op::Unary(..) | Op::Float(..) | Op::MulAdd(..) => false,
            _ => true,
        };
        let is_linear = self.plan.shape(result) != Shape::Varying;
        if !is_linear && keeps_lines && args.iter().all(|&arg| self.is_linear(arg)) {
            self.likely_linear.insert(result);
        }
        self.is_linear(result.into())
    }
}
