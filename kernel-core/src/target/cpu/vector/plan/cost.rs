//! The cost model, which estimates whether a gang is faster than the same threads in the scalar
//! tier.
//!
//! It adds up two costs over the function, in quarters of a cycle: that of one thread, and that of
//! one gang. Loops and branches are weighted by fixed estimates of how often they run. A gang loses
//! mainly by gathers and scatters, by scalarised operations, and by running both arms of a
//! divergent branch.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{NotVectorised, Plan, Storage, always_panics, exit_condition, interleaved};
use crate::ir::*;
use crate::target::cpu::isa::Masks;
use crate::target::cpu::layout::Layout;
use crate::target::lower::operands;

/// The iterations that a loop is assumed to run.
const TRIP_COUNT: f64 = 16.0;
/// How much longer a gang runs a loop whose lanes leave at different times.
const IDLE_LANES: f64 = 1.75;
/// The share of threads that take one arm of a branch, and the share that take a slow path.
const USUALLY: f64 = 0.6;
const SELDOM: f64 = 0.02;
/// The cost for each lane of a gather.
const GATHER: f64 = 12.0;
/// How much more a gather or scatter costs if its lanes may be far apart, and so compete for sets
/// of the cache.
const FAR_APART: f64 = 1.25;
const SCATTER: f64 = 10.0;
/// The cost of extracting a lane from vectors and inserting its result.
const SCALARISE: f64 = 10.0;
/// The latency that a thread pays in each iteration of a search. A gang overlaps the loads of its
/// lanes.
const DEPENDENT_LOAD: f64 = 48.0;
/// The cost of passing values to a sub-gang and back, and of mispredicting the end of its loop.
const SUB_GANG: f64 = 60.0;
/// What a thread pays in each iteration of a probe. It mispredicts the exit, which it learns only
/// after a cache miss, whereas a gang overlaps the misses of its lanes.
const PROBE: f64 = 96.0;
const CALL: f64 = 20.0;
const SWITCH_COROUTINE: f64 = 60.0;
/// LLVM takes about 6 ms to compile an access that is expanded for each lane, so more than this
/// many take seconds.
const MANY_SCATTERED: usize = 256;

#[derive(Clone, Copy, Default)]
pub struct Cost {
    thread: f64,
    pub gang: f64,
    /// How many accesses in the code are made lane by lane.
    pub scattered: usize,
}

/// What the scalar tier's loop costs for each thread.
const LOOP_OVERHEAD: f64 = 2.0;

/// The weights, for a thread and for a gang, of code that both run once.
const ONCE: [f64; 2] = [1.0; 2];

impl Cost {
    fn new(thread: f64, gang: f64) -> Cost {
        Cost {
            thread,
            gang,
            scattered: 0,
        }
    }

    /// Adds `other`, weighted by how often a thread and a gang run it.
    fn plus(self, other: Cost, [thread, gang]: [f64; 2]) -> Cost {
        Cost {
            thread: self.thread + thread * other.thread,
            gang: self.gang + gang * other.gang,
            scattered: self.scattered + other.scattered,
        }
    }
}

/// The cost of the plan's function, with that of the clones that it calls.
pub fn of(plan: &Plan) -> Cost {
    of_region(plan, &plan.function.body)
}

/// The cost of a block for a gang of `width` lanes that runs it in the sub-gangs of `narrow`.
pub fn in_sub_gangs(narrow: &Plan, block: &Inst, width: u32) -> Cost {
    let cost = of_region(narrow, std::slice::from_ref(block));
    let each = if narrow.width == 1 {
        cost.thread
    } else {
        cost.gang
    };
    Cost {
        gang: (each + SUB_GANG) * f64::from(width / narrow.width),
        ..cost
    }
}

/// The time of a gang of an entry, relative to that of the same threads in the scalar tier.
fn ratio(plan: &Plan) -> f64 {
    plan.cost.gang / ((plan.cost.thread + LOOP_OVERHEAD) * f64::from(plan.width))
}

/// Whether lanes along y are cheaper than lanes along x. Launches with few rows still use the latter,
/// so those must not be much slower than the scalar tier.
pub fn prefers(along_y: &Plan, along_x: &Plan) -> bool {
    ratio(along_y) < ratio(along_x) && ratio(along_x) < 2.0
}

/// Fails if vectorising would gain too little.
pub fn check(plan: &Plan, layout: &Layout) -> Result<(), NotVectorised> {
    let (cost, ratio) = (plan.cost, ratio(plan));
    // A kernel whose threads cooperate is written for them to advance together, and uses the cache
    // badly if they run one at a time.
    let max_ratio = if layout.cooperates { 2.0 } else { 0.9 };
    if ratio >= max_ratio {
        return Err(NotVectorised::Unprofitable);
    }
    match cost.scattered > MANY_SCATTERED && !layout.cooperates && ratio > 0.25 {
        true => Err(NotVectorised::ManyScattered),
        false => Ok(()),
    }
}

fn stride(plan: &Plan, operand: Operand) -> Option<i64> {
    match operand {
        Operand::Value(value) => plan.likely_stride(value),
        _ => Some(0),
    }
}

/// Whether an arm seldom runs. Maths routines use 128-bit integers for their extreme arguments.
fn is_slow_path(plan: &Plan, arm: &[Inst]) -> bool {
    let mut results = arm.iter().flat_map(|inst| &inst.results);
    always_panics(arm) || results.any(|&value| plan.function.values[value] == Type::I128)
}

/// Whether what a loop loads in one iteration decides where it loads in the next, as in a binary
/// search.
fn is_search(own: Label, params: &[Value], body: &[Inst]) -> bool {
    let (mut loaded, mut targets) = (FxHashSet::default(), FxHashMap::default());
    targets.insert(own, params);
    let mut found = false;
    // The first walk follows loaded values to the parameters, and the second follows those to an
    // address.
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
                    let values = targets.get(label).copied().unwrap_or_default();
                    let pairs = values.iter().zip(args).filter(|(_, arg)| is_loaded(arg));
                    pairs.map(|(&value, _)| value).collect()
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

/// Whether a loop jumps around a large table until it finds something, as a lookup in a hash table
/// does. Its place then wraps around, unlike that of a scan, whose memory is prefetched.
fn is_probe(plan: &Plan, body: &[Inst]) -> bool {
    let (mut loaded, mut is_decided, mut wraps) = (FxHashSet::default(), false, false);
    for inst in body {
        let is_loaded = operands(&inst.op).iter().any(|arg| loaded.contains(arg));
        match inst.op {
            Op::Load { address, .. }
                if stride(plan, address).is_none()
                    && matches!(
                        plan.storage.of(address),
                        Storage::ReadOnly | Storage::Unknown
                    ) =>
            {
                loaded.insert(Operand::Value(inst.results[0]));
            }
            Op::Continue { ref args, .. } => {
                wraps = args.iter().any(|arg| {
                    matches!(arg, Operand::Value(next) if matches!(plan.definitions.pure.get(next), Some(Op::Binary(BinaryOp::And | BinaryOp::Rem(_), ..))))
                });
            }
            ref op if op.is_pure() && is_loaded => _ = loaded.insert(inst.results[0].into()),
            ref op => is_decided |= is_loaded && exit_condition(op).is_some(),
        }
    }
    is_decided && wraps
}

pub fn of_region(plan: &Plan, insts: &[Inst]) -> Cost {
    let members = interleaved::members(plan, insts);
    let add_next = |total: Cost, (at, inst): (usize, &Inst)| match members.get(&at) {
        // Its leader makes the access, which leaves only permutations.
        Some(member) if !member.is_leader => {
            let thread = for_thread(&inst.op);
            total.plus(
                Cost::new(thread, 0.5 * thread * f64::from(plan.width)),
                ONCE,
            )
        }
        _ => add(plan, total, inst),
    };
    insts.iter().enumerate().fold(Cost::default(), add_next)
}

/// Adds the cost of one instruction to `total`.
fn add(plan: &Plan, total: Cost, inst: &Inst) -> Cost {
    match &inst.op {
        Op::Block { label, .. } if let Some(sub_gangs) = plan.sub_gangs.get(label) => {
            total.plus(sub_gangs.cost, ONCE)
        }
        Op::Block { body, .. } => total.plus(of_region(plan, body), ONCE),
        Op::Loop {
            label,
            params,
            body,
            ..
        } => {
            let mut exits = body.iter().filter_map(|inst| exit_condition(&inst.op));
            let is_left_together = exits
                .next()
                .is_some_and(|test| plan.is_likely_uniform(test))
                && exits.next().is_none();
            let diverges = plan.shapes.has_divergent_exit(*label) && !is_left_together;
            let idle = if diverges { IDLE_LANES } else { 1.0 };
            let mut iteration = of_region(plan, body);
            if is_search(*label, params, body) {
                iteration.thread += DEPENDENT_LOAD;
            }
            if is_probe(plan, body) {
                iteration.thread += PROBE;
            }
            let trips = if plan.remainders.contains(label) {
                1.0
            } else {
                TRIP_COUNT
            };
            total.plus(iteration, [trips, trips * idle])
        }
        Op::If {
            condition,
            then,
            otherwise,
        } => {
            let agrees = stride(plan, *condition).is_some()
                || always_panics(then)
                || always_panics(otherwise);
            // Where threads disagree, a gang must keep masks and a single thread mispredicts.
            let weights = if agrees { ONCE } else { [2.0, 5.0] };
            let total = total.plus(Cost::new(1.0, 2.0), weights);
            [then, otherwise].into_iter().fold(total, |total, arm| {
                let weights = match is_slow_path(plan, arm) {
                    true => [SELDOM; 2],
                    false => [USUALLY, if agrees { USUALLY } else { 1.0 }],
                };
                total.plus(of_region(plan, arm), weights)
            })
        }
        Op::Call { callee, args } if let Some(callee) = plan.callee(*callee, args) => {
            (total.plus(Cost::new(CALL, 4.0 * CALL), ONCE)).plus(callee.cost, ONCE)
        }
        op => {
            let thread = for_thread(op);
            let mut cost = Cost::new(thread, for_gang(plan, inst, thread));
            let is_access = matches!(op, Op::Load { .. } | Op::Store { .. });
            cost.scattered = usize::from(is_access && cost.gang > thread * f64::from(plan.width));
            total.plus(cost, ONCE)
        }
    }
}

fn is_division(op: &Op) -> bool {
    match op {
        Op::Binary(_, _, Operand::Const(_, divisor)) if divisor.is_power_of_two() => false,
        _ => matches!(op, Op::Binary(BinaryOp::Div(_) | BinaryOp::Rem(_), ..)),
    }
}

fn for_thread(op: &Op) -> f64 {
    match op {
        // These need no instruction of their own.
        Op::Cast(Cast::Bits, _)
        | Op::Offset {
            index: Operand::Const(..),
            ..
        } => 0.0,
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

/// The cost of an instruction for a gang, given its cost for one `thread`.
fn for_gang(plan: &Plan, inst: &Inst, thread: f64) -> f64 {
    let (op, width) = (&inst.op, f64::from(plan.width));
    if thread == 0.0 || op.is_pure() && plan.likely_stride(inst.results[0]).is_some() {
        return 2.0 * thread;
    }
    // The first operand of an access is its address, which is not data.
    let args = operands(op).into_iter().skip(usize::from(!op.is_pure()));
    let data = args.chain(inst.results.iter().map(|&value| value.into()));
    let sizes = data.map(|operand| plan.function.type_of(operand).size());
    let size = sizes.max().unwrap_or(1);
    let registers = (width * size as f64 / f64::from(plan.vectors.bytes)).max(1.0);
    let by_lane = (thread + SCALARISE) * width;
    match *op {
        Op::Load { address, .. } | Op::Store { address, .. } => {
            let is_store = inst.results.is_empty();
            let scattered = if is_store { SCATTER } else { GATHER };
            match stride(plan, address).map(i64::unsigned_abs) {
                Some(step) if step == 0 || step == size => thread * registers,
                Some(step) if step <= 4 * size => 0.4 * scattered * width,
                None if matches!(
                    plan.storage.of(address),
                    Storage::ReadOnly | Storage::Unknown
                ) =>
                {
                    FAR_APART * scattered * width
                }
                _ => 0.7 * scattered * width,
            }
        }
        Op::Atomic { address, .. } if plan.storage.of(address) == Storage::Shared => {
            SCALARISE * width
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
