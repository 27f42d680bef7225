//! Guesses whether a gang beats the same threads run one by one. Costs are in quarters of a cycle.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Declined, Origin, Plan, is_fatal};
use crate::ir::*;
use crate::target::cpu::host::Masks;
use crate::target::cpu::launch::Layout;
use crate::target::lower::operands;

/// Rounds that a loop is taken to run.
const ROUNDS: f64 = 16.0;
/// The work of a loop that lanes leave at different times, over that of one that they do not.
const IDLE_LANES: f64 = 1.75;
/// The share of threads that take one side of a branch, and of gangs that take a slow path.
const USUALLY: f64 = 0.6;
const SELDOM: f64 = 0.02;
const GATHER: f64 = 12.0;
/// How much more it costs where lanes may be far apart, and so compete for sets of the cache.
const FAR_APART: f64 = 1.25;
const SCATTER: f64 = 10.0;
/// Taking a lane out of vectors and putting its result back.
const LANE_BY_LANE: f64 = 10.0;
/// What a thread waits in each round of a search, where a gang overlaps the loads of its lanes.
const DEPENDENT_LOAD: f64 = 48.0;
const CALL: f64 = 20.0;
const SWITCH_COROUTINE: f64 = 60.0;
/// LLVM takes about 6 ms over an access that is written out for each lane, and so seconds over more.
const MANY_SCATTERED: usize = 256;

#[derive(Clone, Copy, Default)]
pub struct Cost {
    thread: f64,
    gang: f64,
    /// How many accesses in the code are made lane by lane.
    scattered: usize,
}

impl Cost {
    fn plus(self, other: Cost, [thread, gang]: [f64; 2]) -> Cost {
        Cost {
            thread: self.thread + thread * other.thread,
            gang: self.gang + gang * other.gang,
            scattered: self.scattered + other.scattered,
        }
    }
}

pub fn of(plan: &Plan) -> Cost {
    region(plan, &plan.function.body)
}

/// Declines a gang that would gain too little.
pub fn check(plan: &Plan, layout: &Layout) -> Result<(), Declined> {
    let cost = of(plan);
    let share = cost.gang / ((cost.thread + 2.0) * f64::from(plan.width));
    // Threads that cooperate expect to move in step, and use the cache badly one at a time.
    let margin = if layout.cooperates { 2.0 } else { 0.9 };
    if share >= margin {
        return Err(Declined::Slower);
    }
    match cost.scattered > MANY_SCATTERED && !layout.cooperates && share > 0.25 {
        true => Err(Declined::ManyScattered),
        false => Ok(()),
    }
}

fn stride(plan: &Plan, operand: Operand) -> Option<i64> {
    match operand {
        Operand::Value(value) => plan.likely_stride(value),
        _ => Some(0),
    }
}

/// Wide integers under a branch are how maths routines handle extreme arguments.
fn is_slow_path(plan: &Plan, arm: &[Inst]) -> bool {
    let mut results = arm.iter().flat_map(|inst| &inst.results);
    is_fatal(arm) || results.any(|&value| plan.function.values[value] == Type::I128)
}

/// Whether what a loop loads in one round says where it loads in the next.
fn is_search(own: Label, params: &[Value], body: &[Inst]) -> bool {
    let (mut loaded, mut targets) = (FxHashSet::default(), FxHashMap::default());
    targets.insert(own, params);
    let mut found = false;
    // The first pass follows loaded numbers to the parameters, and the second from there to an address.
    for is_second in [false, true] {
        walk(body, &mut |inst| {
            let is_loaded =
                |arg: &Operand| matches!(arg, Operand::Value(value) if loaded.contains(value));
            let reached: Vec<Value> = match &inst.op {
                Op::Block { label, .. } => {
                    targets.insert(*label, &inst.results);
                    return;
                }
                Op::Break { label, args } | Op::Continue { label, args } => {
                    let pairs = targets
                        .get(label)
                        .into_iter()
                        .flat_map(|values| values.iter().zip(args));
                    pairs
                        .filter(|(_, arg)| is_loaded(arg))
                        .map(|(&value, _)| value)
                        .collect()
                }
                Op::Load { address, .. } if is_second => return found |= is_loaded(address),
                Op::Load { .. } => inst.results.clone(),
                op if operands(op).iter().any(is_loaded) => inst.results.clone(),
                _ => return,
            };
            loaded.extend(reached);
        });
        loaded.retain(|value| params.contains(value));
    }
    found
}

fn region(plan: &Plan, insts: &[Inst]) -> Cost {
    insts
        .iter()
        .fold(Cost::default(), |total, inst| match &inst.op {
            Op::Block { body, .. } => total.plus(region(plan, body), [1.0; 2]),
            Op::Loop {
                label,
                params,
                body,
                ..
            } => {
                let idle = if plan.shapes.has_divergent_exit(*label) {
                    IDLE_LANES
                } else {
                    1.0
                };
                let mut round = region(plan, body);
                if is_search(*label, params, body) {
                    round.thread += DEPENDENT_LOAD;
                }
                total.plus(round, [ROUNDS, ROUNDS * idle])
            }
            Op::If {
                condition,
                then,
                otherwise,
            } => {
                let agrees =
                    stride(plan, *condition).is_some() || is_fatal(then) || is_fatal(otherwise);
                // Where threads disagree, a gang keeps masks and a thread mispredicts.
                let branch = if agrees { [1.0; 2] } else { [2.0, 5.0] };
                let total = total.plus(
                    Cost {
                        thread: 1.0,
                        gang: 2.0,
                        scattered: 0,
                    },
                    branch,
                );
                [then, otherwise].into_iter().fold(total, |total, arm| {
                    let shares = match is_slow_path(plan, arm) {
                        true => [SELDOM; 2],
                        false => [USUALLY, if agrees { USUALLY } else { 1.0 }],
                    };
                    total.plus(region(plan, arm), shares)
                })
            }
            Op::Call { callee, args } if let Some(callee) = plan.callee(*callee, args) => {
                let call = Cost {
                    thread: CALL,
                    gang: 4.0 * CALL,
                    scattered: 0,
                };
                total.plus(call, [1.0; 2]).plus(callee.cost, [1.0; 2])
            }
            op => {
                let thread = for_thread(op);
                let gang = for_gang(plan, inst, thread);
                let is_access = matches!(op, Op::Load { .. } | Op::Store { .. });
                let scattered = usize::from(is_access && gang > thread * f64::from(plan.width));
                let cost = Cost {
                    thread,
                    gang,
                    scattered,
                };
                total.plus(cost, [1.0; 2])
            }
        })
}

fn is_division(op: &Op) -> bool {
    match op {
        Op::Binary(_, _, Operand::Const(_, divisor)) if divisor.is_power_of_two() => false,
        _ => matches!(op, Op::Binary(BinaryOp::Div(_) | BinaryOp::Rem(_), ..)),
    }
}

fn for_thread(op: &Op) -> f64 {
    match op {
        Op::Float(FloatOp::Div, ..) | Op::Unary(UnaryOp::Sqrt(_), _) => 14.0,
        Op::Binary(_, _, Operand::Const(..)) if is_division(op) => 6.0,
        _ if is_division(op) => 28.0,
        Op::Float(..) | Op::MulAdd(..) | Op::Load { .. } | Op::Unary(..) => 2.0,
        Op::Store { .. } | Op::Cast(Cast::IntToFloat(_) | Cast::FloatToInt(_), _) => 4.0,
        Op::Call { .. } | Op::Copy { .. } | Op::Atomic { .. } | Op::CompareExchange { .. } => 40.0,
        _ if op.is_convergent() => SWITCH_COROUTINE,
        _ => 1.0,
    }
}

fn for_gang(plan: &Plan, inst: &Inst, thread: f64) -> f64 {
    let (op, width) = (&inst.op, f64::from(plan.width));
    if op.is_pure() && plan.likely_stride(inst.results[0]).is_some() {
        return 2.0 * thread;
    }
    let args = operands(op)
        .into_iter()
        .map(|arg| plan.function.type_of(arg));
    let results = inst
        .results
        .iter()
        .map(|&value| plan.function.values[value]);
    let data = args.skip(usize::from(!op.is_pure())).chain(results);
    let size = data.map(Type::size).max().unwrap_or(1);
    let registers = (width * size as f64 / f64::from(plan.vectors.bytes)).max(1.0);
    let by_lane = (thread + LANE_BY_LANE) * width;
    match *op {
        Op::Load { address, .. } | Op::Store { address, .. } => {
            let scattered = if inst.results.is_empty() {
                SCATTER
            } else {
                GATHER
            };
            match stride(plan, address).map(i64::unsigned_abs) {
                Some(step) if step == 0 || step == size => thread * registers,
                Some(step) if step <= 4 * size => 0.4 * scattered * width,
                None if matches!(plan.origins.of(address), Origin::ReadOnly | Origin::Unknown) => {
                    FAR_APART * scattered * width
                }
                _ => 0.7 * scattered * width,
            }
        }
        Op::Atomic { address, .. } if plan.origins.of(address) == Origin::Shared => {
            LANE_BY_LANE * width
        }
        Op::Call { .. } | Op::Copy { .. } | Op::Atomic { .. } | Op::CompareExchange { .. } => {
            by_lane
        }
        _ if op.is_convergent() => thread,
        _ if size == 16 => 0.5 * by_lane,
        _ if size == 8 && is_division(op) => by_lane,
        Op::Overflows(OverflowOp::Mul, ..)
        | Op::Cast(Cast::IntToFloat(_) | Cast::FloatToInt(_), _)
            if size == 8 && has_long_integers(plan, inst) =>
        {
            0.5 * by_lane
        }
        Op::Binary(BinaryOp::Mul, _, Operand::Const(_, ..0x100)) => 4.0 * registers,
        Op::Binary(BinaryOp::Mul, ..) if size == 8 => 8.0 * registers,
        // Their masks must be widened and narrowed too.
        Op::Select(..) | Op::Compare(..) if size == 8 && plan.vectors.masks != Masks::InBits => {
            4.0 * registers
        }
        _ => thread.max(1.5) * registers,
    }
}

/// Whether it reads a varying `I64` or makes one.
fn has_long_integers(plan: &Plan, inst: &Inst) -> bool {
    let mut all = operands(&inst.op)
        .into_iter()
        .chain([inst.results[0].into()]);
    all.any(|operand| {
        plan.function.type_of(operand) == Type::I64 && stride(plan, operand).is_none()
    })
}
