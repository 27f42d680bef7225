//! Software prefetching, for access patterns that suit a GPU but that a CPU's prefetchers cannot
//! follow.
//!
//! It considers accesses to global memory whose lanes are close together, and asks `address_steps`
//! how far such an address moves in each iteration or from one block to the next.
//!
//! | the access is in | what is prefetched |
//! | --- | --- |
//! | a strip of an interchanged loop | the memory of the next strip |
//! | any other loop with a long step | the memory just after this gang's, for the gangs that follow |
//! | a loop with a barrier | the memory of the next iteration |
//! | no loop, and blocks are tiles | the memory of the next block |
//! | no loop, otherwise | the memory some gangs ahead |
//!
//! The IR has no prefetch instruction. So the pass inserts an `Offset` that computes the address,
//! and lists its result for the emitter.

use rustc_hash::{FxHashMap, FxHashSet};

use super::address_steps::{Along, Definitions, NO_STEP, StepBuilder};
use super::interchange::STRIP_LENGTH;
use super::{Plan, Shape, Storage, accessed_address};
use crate::abi::Schedule;
use crate::analysis::contains;
use crate::ir::*;
use crate::target::cpu::layout::Layout;

/// The longest step, in bytes, that hardware prefetchers follow.
const MAX_FOLLOWED_STEP: u64 = 1024;
/// How many bytes beyond its own access a gang prefetches for the gangs that follow.
const NEIGHBOUR: u64 = 256;
/// How many bytes ahead a gang prefetches outside loops. Hardware prefetchers follow these accesses too,
/// but fall behind where a stencil reads several rows at once.
const STREAM_LOOKAHEAD: u64 = 3072;
/// There is no such prefetch once a function has this many of any kind.
const MAX_STREAMS: usize = 24;
/// The largest stride between lanes for which all their cache lines are worth prefetching.
const MAX_LANE_BYTES: i64 = 16;

/// The cache that a prefetch fills.
#[derive(Clone, Copy)]
pub enum Cache {
    L1,
    /// Addresses that are a long step apart map to one set of the L1 cache, and would evict each
    /// other there.
    L2,
}

#[derive(Default)]
pub struct Prefetches {
    /// Addresses that are computed only to be prefetched.
    pub addresses: FxHashMap<Value, Cache>,
    /// Whether some access is closer to that of the block above than to that of the block on the
    /// left, so that blocks are best visited in strips.
    pub prefers_strips: bool,
}

/// Adds the prefetches to the plan's function.
pub fn insert(plan: &mut Plan, layout: &Layout) -> Prefetches {
    let definitions = &plan.definitions.clone();
    let mut body = std::mem::take(&mut plan.function.body);
    let mut pass = Pass {
        plan,
        definitions,
        layout,
        found: Prefetches::default(),
    };
    pass.region(&mut body, None);
    let found = pass.found;
    plan.function.body = body;
    found
}

/// The loops in which an access moves by a long step, to memory that no other row of threads reads.
pub fn loops_with_long_steps(plan: &mut Plan, layout: &Layout) -> FxHashSet<Label> {
    let (definitions, body) = (plan.definitions.clone(), plan.function.body.clone());
    let mut pass = Pass {
        plan,
        definitions: &definitions,
        layout,
        found: Prefetches::default(),
    };
    let mut loops = FxHashSet::default();
    walk(&body, &mut |inst| {
        if let Op::Loop { label, body, .. } = &inst.op
            && !definitions.steps_by_block(*label)
            && body.iter().any(|inst| pass.has_long_step(inst, *label))
        {
            loops.insert(*label);
        }
    });
    loops
}

struct Pass<'p> {
    plan: &'p mut Plan,
    definitions: &'p Definitions,
    layout: &'p Layout,
    found: Prefetches,
}

#[derive(Clone, Copy)]
struct Loop {
    label: Label,
    /// Whether the whole block runs an iteration before the next one begins.
    has_barrier: bool,
    /// Whether an iteration has scalarised work, which takes so long that out-of-order execution
    /// never reaches the next one.
    is_slow: bool,
}

/// The size of a step in bytes, or the maximum if it is not a constant.
fn distance(step: Option<Operand>) -> u64 {
    match step {
        Some(Operand::Const(_, bytes)) => (bytes as i64).unsigned_abs(),
        _ => u64::MAX,
    }
}

impl Pass<'_> {
    fn region(&mut self, region: &mut Region, innermost: Option<Loop>) {
        let mut seen = FxHashSet::default();
        for mut inst in std::mem::take(region) {
            let mut inside = innermost;
            if let Op::Loop { label, body, .. } = &inst.op {
                inside = Some(Loop {
                    label: *label,
                    has_barrier: contains(body, &|op| *op == Op::Barrier(Scope::Block)),
                    is_slow: contains(body, &|op| {
                        matches!(op, Op::Atomic { .. } | Op::Call { .. })
                    }),
                });
            } else if let Some(address) = accessed_address(&inst.op)
                && self.is_streamed(address)
                && seen.insert(address)
            {
                self.note_direction(address, inst.site);
                let code = self.prefetch(address, inst.site, innermost);
                region.extend(code.unwrap_or_default());
            }
            inst.op
                .for_each_region_mut(|nested| self.region(nested, inside));
            region.push(inst);
        }
    }

    /// Whether the address is in global memory, with its lanes close together.
    fn is_streamed(&self, address: Value) -> bool {
        let is_global = matches!(
            self.plan.storage.of(address.into()),
            Storage::ReadOnly | Storage::Unknown
        );
        is_global && matches!(self.plan.likely_stride(address), Some(1..=MAX_LANE_BYTES))
    }

    fn step_builder(&mut self, along: Along, site: SiteId) -> StepBuilder<'_> {
        StepBuilder {
            definitions: self.definitions,
            shapes: &self.plan.shapes,
            block: self.layout.block,
            along,
            function: &mut self.plan.function,
            site,
            code: Region::new(),
        }
    }

    /// The step of an address from one block to the next along an axis.
    fn block_step(&mut self, address: Value, axis: Axis, site: SiteId) -> Option<Operand> {
        (self.step_builder(Along::Block(axis), site)).of(address.into())
    }

    fn note_direction(&mut self, address: Value, site: SiteId) {
        if self.layout.schedule == Schedule::Blocks {
            let [across, down] =
                [Axis::X, Axis::Y].map(|axis| distance(self.block_step(address, axis, site)));
            self.found.prefers_strips |= down > 0 && down < across;
        }
    }

    /// Whether the next row of threads uses the same memory, which is then mostly in a cache.
    fn is_reused(&mut self, address: Value, site: SiteId) -> bool {
        let is_row = |op: &Op| {
            matches!(
                op,
                Op::Query(Query::GlobalIdx(Axis::Y) | Query::BlockIdx(Axis::Y))
            )
        };
        self.definitions.pure.values().any(is_row)
            && self.block_step(address, Axis::Y, site) == Some(NO_STEP)
    }

    fn has_long_step(&mut self, inst: &Inst, label: Label) -> bool {
        accessed_address(&inst.op).is_some_and(|address| {
            let step = (self.step_builder(Along::Iteration(label), inst.site)).of(address.into());
            self.is_streamed(address)
                && step.is_some()
                && distance(step) > MAX_FOLLOWED_STEP
                && !self.is_reused(address, inst.site)
        })
    }

    /// The code that computes the addresses to prefetch for one access.
    fn prefetch(
        &mut self,
        address: Value,
        site: SiteId,
        innermost: Option<Loop>,
    ) -> Option<Region> {
        let has_rows = self.layout.block.is_none_or(|[_, y, z]| y * z > 1);
        // A gang runs all iterations of such a loop before the next gang starts.
        let private_loop = innermost.filter(|innermost| !innermost.has_barrier);
        let along = match innermost {
            _ if private_loop.is_some() && self.is_reused(address, site) => return None,
            Some(Loop { label, .. }) => Along::Iteration(label),
            None if self.layout.schedule == Schedule::Blocks && has_rows => Along::Block(Axis::X),
            None if self.found.addresses.len() >= MAX_STREAMS => return None,
            None => {
                let ahead = [(Operand::usize(STREAM_LOOKAHEAD), Cache::L1)];
                return Some(self.mark(address, site, Region::new(), ahead));
            }
        };
        let is_strip =
            (self.plan.strips.iter()).any(|strip| along == Along::Iteration(strip.label));
        let mut builder = self.step_builder(along, site);
        let step = builder.of(address.into()).filter(|&step| step != NO_STEP)?;
        let wanted = match private_loop {
            Some(_) if distance(Some(step)) <= MAX_FOLLOWED_STEP => return None,
            Some(_) if is_strip => {
                let length = Operand::usize(STRIP_LENGTH.into());
                [
                    Some((builder.binary(BinaryOp::Mul, step, length), Cache::L1)),
                    None,
                ]
            }
            // Memory delivers consecutive cache lines faster than scattered ones.
            Some(Loop { is_slow, .. }) => [
                Some((Operand::usize(NEIGHBOUR), Cache::L2)),
                is_slow.then_some((step, Cache::L1)),
            ],
            None => [Some((step, Cache::L2)), None],
        };
        let code = builder.code;
        Some(self.mark(address, site, code, wanted.into_iter().flatten()))
    }

    /// Appends to `code` a prefetch at each of these distances from an address.
    fn mark(
        &mut self,
        address: Value,
        site: SiteId,
        mut code: Region,
        wanted: impl IntoIterator<Item = (Operand, Cache)>,
    ) -> Region {
        for (index, cache) in wanted {
            let op = Op::Offset {
                base: address.into(),
                index,
                stride: 1,
                in_bounds: false,
            };
            let marker = self.plan.function.values.alloc(Type::Ptr);
            self.plan.shapes.set(marker, Shape::Varying);
            self.found.addresses.insert(marker, cache);
            let results = vec![marker];
            code.push(Inst { op, results, site });
        }
        code
    }
}
