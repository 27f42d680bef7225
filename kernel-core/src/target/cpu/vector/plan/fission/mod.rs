//! Implements barriers by loop fission, as MCUDA and POCL do, so that a block needs no coroutines.
//!
//! The code between two barriers is a *barrier region*. Each region gets its own loop over the
//! gangs of the block, so every gang finishes one region before any starts the next. The control
//! flow that surrounds barriers is the *outer code*. It stays outside those loops, and runs once
//! for the block.
//!
//! ```text
//! %t = thread_idx.x                   for gang { %t = ..; %x = load ..; spill %x }
//! %x = load in[%t]                    loop {
//! loop {                                for gang { %t = ..; reload %x; store tile[%t], %x }
//!   store tile[%t], %x          =>      for gang { %t = ..; use(tile[%t + 1]) }
//!   barrier.block                     }
//!   use(tile[%t + 1])
//!   barrier.block
//! }
//! ```
//!
//! A value that is live from one region into another gets there in one of three ways:
//!
//! - If it is uniform in the whole block, the outer code keeps it in one scalar.
//! - If it is cheap arithmetic on the thread's index, like `%t`, it is *rematerialised*.
//! - Otherwise, like `%x`, it is *spilled* to a *spill slot*, which has an element for each gang.
//!
//! Fission fails if a branch of the outer code is not uniform in the whole block, or if the spill
//! slots are too large. `gang_loop` then runs each gang as a coroutine.
//!
//! After `interchange`, all this applies to a *group* of blocks, or of threads, as if it were one block.
//!
//! In the rewritten function, a region is a `Block` whose label is a key of [`Fission::regions`].

mod regions;

use rustc_hash::{FxHashMap, FxHashSet};

use super::interchange::GROUP_THREADS;
use super::{Plan, Storage};
use crate::abi::{MAX_BLOCK_THREADS, Schedule};
use crate::analysis::contains;
use crate::analysis::uniformity::{Client, Point, Uniformity, is_thread_id};
use crate::ir::*;
use crate::target::cpu::layout::{Layout, min_threads_per_gang};

/// The most stack that a block's spill slots and stack slots may take.
const MAX_SPILL_BYTES: u64 = 512 << 10;

/// The most shared memory of all the blocks of a group.
const MAX_GROUP_SHARED_BYTES: u64 = 16 << 10;

/// What each gang does before and after the code of a barrier region.
#[derive(Default)]
pub struct BarrierRegion {
    /// The values that it loads from their spill slots beforehand.
    pub reloaded: Vec<Value>,
    /// The values whose spill slots it writes afterwards, and what it writes.
    pub spilled: Vec<(Value, Operand)>,
    /// The values that are uniform in the block, and that the outer code or a later region reads.
    /// A `Bool` is true if it is in any gang.
    pub exported: Vec<Value>,
    /// Whether some threads may return in the region while others go on.
    pub may_lose_threads: bool,
    /// Whether some threads may have returned before the region.
    pub may_lack_threads: bool,
}

/// The barrier regions of a function.
pub struct Fission {
    pub regions: FxHashMap<Label, BarrierRegion>,
    /// The most gangs in a block or group.
    pub gangs: u32,
    /// The most blocks in a group, each with its own shared memory.
    pub blocks: u32,
    /// Values that share the spill slot of the loop parameter that they become.
    coalesced: FxHashMap<Value, Value>,
}

impl Fission {
    /// The value that owns the spill slot in which `value` is kept.
    pub fn spill_owner(&self, value: Value) -> Value {
        self.coalesced.get(&value).copied().unwrap_or(value)
    }
}

/// Rewrites the plan's function as outer code and barrier regions, if fission is possible.
pub fn run(plan: &mut Plan, layout: &Layout) -> Option<Fission> {
    let outer = outer_labels(&plan.function.body);
    let uniformity = block_uniformity(plan, layout);
    let found = regions::Splitter::run(plan, &outer, &uniformity)?;
    let spilled: FxHashSet<Value> = (found.regions.values())
        .flat_map(|region| region.spilled.iter().map(|&(value, _)| value))
        .collect();
    let size = |&value: &Value| plan.function.values[value].size();
    let spilled_bytes: u64 = spilled.iter().map(size).sum();
    let gang_bytes = (spilled_bytes + plan.storage.slot_bytes) * u64::from(plan.width);
    let (gangs, blocks) = capacity(plan, layout);
    if gang_bytes * u64::from(gangs) > MAX_SPILL_BYTES {
        return None;
    }
    plan.function.body = found.outer_code;
    plan.function.label_count = found.label_count;
    Some(Fission {
        regions: found.regions,
        gangs,
        blocks,
        coalesced: found.coalesced,
    })
}

/// The most gangs and blocks that run together.
fn capacity(plan: &Plan, layout: &Layout) -> (u32, u32) {
    let in_block = match layout.block {
        Some([x, y, z]) => x.div_ceil(plan.width) * y * z,
        None => MAX_BLOCK_THREADS / min_threads_per_gang(plan.width),
    };
    let in_group = GROUP_THREADS / plan.width;
    let blocks = match layout.static_shared_bytes {
        _ if layout.uses_dynamic_shared => 1,
        bytes => (MAX_GROUP_SHARED_BYTES / bytes.max(1)).clamp(1, in_group.into()) as u32,
    };
    match layout.schedule {
        _ if plan.strips.is_empty() => (in_block, 1),
        Schedule::Threads => (in_group, 1),
        Schedule::Blocks if layout.block.is_none() => (in_block, blocks),
        Schedule::Blocks => {
            let blocks = blocks.min(in_group.div_ceil(in_block));
            (in_block * blocks, blocks)
        }
    }
}

/// Finds the values that are uniform in the whole block or group, and not only in a gang.
fn block_uniformity(plan: &Plan, layout: &Layout) -> Uniformity {
    // Each gang stops a strip where it must.
    let mut stopped = Vec::new();
    walk(&plan.function.body, &mut |inst| {
        if matches!(inst.op, Op::Block { label, .. } if plan.strips.iter().any(|strip| strip.end == label))
        {
            stopped.extend(inst.results.iter().map(|&value| (value, true)));
        }
    });
    Uniformity::new(&plan.function, stopped, &mut BlockAnalysis { plan, layout })
}

struct BlockAnalysis<'p> {
    plan: &'p Plan,
    layout: &'p Layout,
}

impl Client for BlockAnalysis<'_> {
    type Fact = bool;

    fn constant(&self, operand: Operand) -> bool {
        match operand {
            Operand::Global(id) => {
                !self.plan.strips.is_empty() && self.layout.shared.contains_key(&id)
            }
            _ => matches!(operand, Operand::StackSlot(_)),
        }
    }

    fn transfer(&mut self, at: &Point<bool>, args: &[bool], results: &mut [bool]) {
        let (plan, any_operand) = (self.plan, args.contains(&true));
        results.fill(match at.inst.op {
            _ if (plan.strips.iter()).any(|strip| at.inst.results == [strip.is_whole]) => false,
            // Gangs run one after another, so a load is uniform only if no gang can write there.
            Op::Load { address, .. } => {
                any_operand || plan.storage.of(address) != Storage::ReadOnly
            }
            Op::Query(Query::BlockIdx(_)) => !plan.strips.is_empty(),
            ref op => any_operand || !op.is_pure() || is_thread_id(op),
        });
    }

    fn ignores(&self, _: &Inst, _: &[Inst]) -> bool {
        false
    }
}

/// Whether an instruction belongs to the outer code, because it holds a barrier or a jump to one of
/// the `outer` labels.
fn is_outer(inst: &Inst, outer: &FxHashSet<Label>) -> bool {
    contains(std::slice::from_ref(inst), &|op| match op {
        Op::Break { label, .. } | Op::Continue { label, .. } => outer.contains(label),
        op => *op == Op::Barrier(Scope::Block),
    })
}

/// The labels of the outer code.
fn outer_labels(body: &[Inst]) -> FxHashSet<Label> {
    let mut outer = FxHashSet::default();
    // The walk visits a label before those inside it, and only a jump to an enclosing label
    // matters.
    walk(body, &mut |inst| {
        if let Op::Block { label, .. } | Op::Loop { label, .. } = inst.op
            && is_outer(inst, &outer)
        {
            outer.insert(label);
        }
    });
    outer
}
