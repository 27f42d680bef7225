//! Makes up for walks through memory that suit a GPU, and that a CPU's prefetchers cannot follow.

use rustc_hash::{FxHashMap, FxHashSet};

use super::slopes::{Definitions, Motion, STILL, Slope};
use super::{Origin, Plan, Shape};
use crate::abi::Schedule;
use crate::ir::*;
use crate::target::cpu::launch::Layout;

/// The longest step, in bytes, that processors follow by themselves.
const MAX_FOLLOWED_STEP: u64 = 1024;
/// How far beyond a gang's own memory it fetches for the gangs that follow, in bytes.
const NEIGHBOUR: u64 = 256;
/// The widest spacing of lanes whose memory is worth prefetching whole.
const MAX_LANE_BYTES: i64 = 16;

/// Where a prefetch leaves its lines.
#[derive(Clone, Copy)]
pub enum Cache {
    First,
    /// Long strides fall into one set of the first cache, and many would evict each other there.
    Second,
}

#[derive(Default)]
pub struct Locality {
    /// Addresses that are computed only to be prefetched.
    pub prefetched: FxHashMap<Value, Cache>,
    /// Whether some access continues where the block above left off, rather than the one to the left.
    pub runs_down: bool,
}

/// Adds the prefetches to the plan's function.
pub fn improve(plan: &mut Plan, definitions: &Definitions, layout: &Layout) -> Locality {
    let mut body = std::mem::take(&mut plan.function.body);
    let mut pass = Pass {
        plan,
        definitions,
        layout,
        found: Locality::default(),
    };
    pass.region(&mut body, None);
    let found = pass.found;
    plan.function.body = body;
    found
}

struct Pass<'p> {
    plan: &'p mut Plan,
    definitions: &'p Definitions,
    layout: &'p Layout,
    found: Locality,
}

#[derive(Clone, Copy)]
struct Loop {
    label: Label,
    /// Whether the whole block runs a round before the next begins.
    has_barrier: bool,
    /// Whether a round works lane by lane, for so long that the processor never sees the next.
    is_slow: bool,
}

fn distance(slope: Option<Operand>) -> u64 {
    match slope {
        Some(Operand::Const(_, bytes)) => (bytes as i64).unsigned_abs(),
        _ => u64::MAX,
    }
}

impl Pass<'_> {
    fn region(&mut self, region: &mut Region, innermost: Option<Loop>) {
        let mut seen = FxHashSet::default();
        for mut inst in std::mem::take(region) {
            let mut inside = innermost;
            match inst.op {
                Op::Loop {
                    label, ref body, ..
                } => {
                    let (mut has_barrier, mut is_slow) = (false, false);
                    walk(body, &mut |inst| {
                        has_barrier |= inst.op == Op::Barrier(Scope::Block);
                        is_slow |= matches!(inst.op, Op::Atomic { .. } | Op::Call { .. });
                    });
                    inside = Some(Loop {
                        label,
                        has_barrier,
                        is_slow,
                    });
                }
                Op::Load {
                    address: Operand::Value(address),
                    ..
                }
                | Op::Store {
                    address: Operand::Value(address),
                    ..
                } if self.is_streamed(address) && seen.insert(address) => {
                    self.note_direction(address, inst.site);
                    region.extend(
                        self.prefetch(address, inst.site, innermost)
                            .into_iter()
                            .flatten(),
                    );
                }
                _ => {}
            }
            inst.op
                .for_each_region_mut(|nested| self.region(nested, inside));
            region.push(inst);
        }
    }

    fn is_streamed(&self, address: Value) -> bool {
        let is_global = matches!(
            self.plan.origins.of(address.into()),
            Origin::ReadOnly | Origin::Unknown
        );
        is_global && matches!(self.plan.likely_stride(address), Some(1..=MAX_LANE_BYTES))
    }

    fn slope(&mut self, motion: Motion, site: SiteId) -> Slope<'_> {
        Slope {
            definitions: self.definitions,
            shapes: &self.plan.shapes,
            block: self.layout.block,
            motion,
            function: &mut self.plan.function,
            site,
            code: Region::new(),
        }
    }

    fn note_direction(&mut self, address: Value, site: SiteId) {
        if self.layout.schedule == Schedule::Blocks {
            let [across, down] = [Axis::X, Axis::Y]
                .map(|axis| distance(self.slope(Motion::Block(axis), site).of(address.into())));
            self.found.runs_down |= down > 0 && down < across;
        }
    }

    /// Whether the next row of threads will want the same memory, which is then mostly in a cache.
    fn is_reused(&mut self, address: Value, site: SiteId) -> bool {
        let is_row = |op: &Op| {
            matches!(
                op,
                Op::Query(Query::GlobalIdx(Axis::Y) | Query::BlockIdx(Axis::Y))
            )
        };
        self.definitions.pure.values().any(is_row)
            && self.slope(Motion::Block(Axis::Y), site).of(address.into()) == Some(STILL)
    }

    fn prefetch(
        &mut self,
        address: Value,
        site: SiteId,
        innermost: Option<Loop>,
    ) -> Option<Region> {
        let has_rows = self.layout.block.is_none_or(|[_, y, z]| y * z > 1);
        let motion = match innermost {
            Some(Loop {
                has_barrier: false, ..
            }) if self.is_reused(address, site) => return None,
            Some(Loop { label, .. }) => Motion::Round(label),
            None if self.layout.schedule == Schedule::Blocks && has_rows => Motion::Block(Axis::X),
            None => return None,
        };
        let mut slope = self.slope(motion, site);
        let step = slope.of(address.into()).filter(|&step| step != STILL)?;
        let wanted = match innermost {
            Some(Loop {
                has_barrier: false, ..
            }) if distance(Some(step)) <= MAX_FOLLOWED_STEP => return None,
            // A gang runs all of its rounds alone. Memory comes sooner in runs than one line here and one there.
            Some(Loop {
                has_barrier: false,
                is_slow,
                ..
            }) => [
                Some((Operand::usize(NEIGHBOUR), Cache::Second)),
                is_slow.then_some((step, Cache::First)),
            ],
            _ => [Some((step, Cache::Second)), None],
        };
        let mut mark = |(index, cache)| {
            let offset = Op::Offset {
                base: address.into(),
                index,
                stride: 1,
                in_bounds: false,
            };
            (slope.push(offset, Type::Ptr), cache)
        };
        let markers: Vec<_> = wanted.into_iter().flatten().map(&mut mark).collect();
        let code = slope.code;
        for (marker, cache) in markers {
            self.plan.shapes.set(marker, Shape::Varying);
            self.found.prefetched.insert(marker, cache);
        }
        Some(code)
    }
}
