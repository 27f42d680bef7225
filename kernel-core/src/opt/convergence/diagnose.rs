//! Reports a condition on the thread's index that is certain to send a warp's lanes to different
//! sync points.
//!
//! An error must be certain, so this evaluates each hazard's condition for every lane of the first
//! warps of the first block, by constant propagation. It then follows the lanes through the
//! control-flow graph. A condition that also depends on a parameter or on loaded data cannot be
//! evaluated, and is left to the run-time checks.

use rustc_hash::FxHashMap;

use super::divergence::Divergence;
use super::is_warp_operation;
use crate::Diagnostic;
use crate::analysis::{CallGraph, FlowGraph, constant_fold, describe_condition, frames_along};
use crate::ir::*;
use crate::opt::Settings;
use crate::opt::canonicalise::{Context, canonicalise};
use crate::opt::edit::with_function;
use crate::opt::inline::{Expander, Reason};
use crate::opt::remarks::Remarks;

/// Later warps are left for the check at run time.
const MAX_WARPS: u32 = 8;

/// A bit for each lane.
type Mask = u32;

pub fn run(mut kernel: Kernel, settings: &Settings) -> Result<(), Vec<Diagnostic>> {
    let (entry, graph) = (kernel.entry, CallGraph::new(&kernel));
    // Inline only what reaches a sync point, which is the same in every inlining mode.
    let cooperates = graph.reaching(&kernel.module, Op::cooperates);
    with_function(&mut kernel, entry, |module, function, params| {
        let choose =
            |callee, _: &[Operand]| cooperates[index(callee)].then_some(Reason::Cooperates);
        Expander::new(module, &mut Remarks::new(entry), &choose).expand(function);
        canonicalise(function, &mut Context::new(module, settings, params));
    });
    let divergence = Divergence::new(&kernel, Scope::Warp, settings.block);
    let hazards = Vec::from_iter(divergence.hazards());
    // If the launch chooses the block, assume that its rows hold at least a warp, as nearly all do.
    let threads = settings.block.map_or(WARP_SIZE, |[x, y, z]| x * y * z);
    for first in (0..threads.min(MAX_WARPS * WARP_SIZE)).step_by(WARP_SIZE as usize) {
        let threads = first..threads.min(first + WARP_SIZE);
        let warp = Warp::new(&divergence, Vec::from_iter(threads), settings.block);
        if let Some((branch, sync_point)) =
            (hazards.iter()).find_map(|&at| Some((at, warp.partial_sync_point(at)?)))
        {
            return Err(vec![report(&kernel, &divergence.flow, branch, sync_point)]);
        }
    }
    Ok(())
}

/// The values in each lane of a number that depends only on the thread's index.
struct LaneValues {
    bits: Vec<u128>,
    /// Whether it holds only in the first iteration of a loop.
    is_initial: bool,
}

struct Warp<'a> {
    divergence: &'a Divergence<'a>,
    /// The flattened index in the block of each lane.
    threads: Vec<u32>,
    values: FxHashMap<Value, LaneValues>,
}

impl<'a> Warp<'a> {
    fn new(divergence: &'a Divergence<'a>, threads: Vec<u32>, block: Option<[u32; 3]>) -> Warp<'a> {
        let mut warp = Warp {
            divergence,
            threads,
            values: FxHashMap::default(),
        };
        walk(
            &divergence.flow.function.body,
            &mut |inst| match (&inst.op, &inst.results[..]) {
                (Op::Loop { params, init, .. }, _) => {
                    for (&param, &init) in params.iter().zip(init) {
                        let bits = warp.for_lanes(|lane| warp.bits(init, lane));
                        let is_initial = true;
                        (warp.values)
                            .extend(bits.map(|bits| (param, LaneValues { bits, is_initial })));
                    }
                }
                (op, &[result]) if op.is_pure() => {
                    let known = warp.evaluate(op, result, block);
                    warp.values.extend(known.map(|known| (result, known)));
                }
                _ => {}
            },
        );
        warp
    }

    fn known(&self, operand: Operand) -> Option<&LaneValues> {
        match operand {
            Operand::Value(value) => self.values.get(&value),
            _ => None,
        }
    }

    fn bits(&self, operand: Operand, lane: usize) -> Option<u128> {
        match operand {
            Operand::Const(_, bits) => Some(bits),
            _ => Some(self.known(operand)?.bits[lane]),
        }
    }

    fn for_lanes(&self, each: impl Fn(usize) -> Option<u128>) -> Option<Vec<u128>> {
        (0..self.threads.len()).map(each).collect()
    }

    fn evaluate(&self, op: &Op, result: Value, block: Option<[u32; 3]>) -> Option<LaneValues> {
        let function = self.divergence.flow.function;
        let bits = self.for_lanes(|lane| match *op {
            Op::Query(query) => answer(query, self.threads[lane], block).map(u128::from),
            _ => constant_fold(function, op, function.values[result], |one| {
                self.bits(one, lane)
            }),
        })?;
        let mut is_initial = false;
        op.for_each_operand(|&one| {
            is_initial |= self.known(one).is_some_and(|known| known.is_initial)
        });
        Some(LaneValues { bits, is_initial })
    }

    /// The lanes that take the first arm of an `If`, and whether that is known only for the first
    /// iteration of a loop.
    fn taken_mask(&self, node: usize) -> Option<(Mask, bool)> {
        let Op::If { condition, .. } = self.divergence.flow.op(node) else {
            return None;
        };
        let LaneValues { bits, is_initial } = self.known(*condition)?;
        let mask = bits
            .iter()
            .rev()
            .fold(0, |mask, &bit| mask << 1 | bit as Mask);
        Some((mask, *is_initial))
    }

    /// The lanes that can come to each node, when `lanes` set out from `start`.
    fn follow(&self, start: usize, lanes: Mask, stops_at_sync_points: bool) -> Vec<Mask> {
        let flow = &self.divergence.flow;
        let (mut reached, mut pending) = (vec![0; flow.nodes.len()], vec![(start, lanes)]);
        while let Some((node, lanes)) = pending.pop() {
            let new = lanes & !reached[node];
            reached[node] |= new;
            if new == 0 || stops_at_sync_points && self.divergence.is_sync_point(node) {
                continue;
            }
            let sides = match self.taken_mask(node) {
                Some((taken_mask, false)) => [new & taken_mask, new & !taken_mask],
                _ => [new; 2],
            };
            let next = flow.nodes[node].successors.into_iter().zip(sides);
            pending.extend(next.filter_map(|(next, lanes)| Some((next?, lanes))));
        }
        reached
    }

    /// A sync point that the lanes on one side of the branch reach next, while those on the other
    /// side go on to a different one.
    fn partial_sync_point(&self, branch: usize) -> Option<usize> {
        let divergence = self.divergence;
        let (taken_mask, _) = self.taken_mask(branch)?;
        let all_lanes = Mask::MAX >> (WARP_SIZE as usize - self.threads.len());
        let present = self.follow(0, all_lanes, false)[branch];
        let [yes, no] = divergence.flow.nodes[branch].successors;
        let sides = [(yes?, present & taken_mask), (no?, present & !taken_mask)];
        let [yes, no] = sides.map(|(start, lanes)| self.follow(start, lanes, true));
        let reaches_any = |side: &[Mask]| {
            (0..side.len()).any(|node| side[node] != 0 && divergence.is_sync_point(node))
        };
        let one_sided = (divergence.divergent_sync_points(branch))
            .filter(|&node| (yes[node] == 0) != (no[node] == 0));
        one_sided
            .min()
            .filter(|_| reaches_any(&yes) && reaches_any(&no))
    }
}

/// The result of a query in a thread of the first block, if it is known at compile time.
fn answer(query: Query, thread: u32, block: Option<[u32; 3]>) -> Option<u32> {
    match (query, block) {
        (Query::Lane, _) => Some(thread % WARP_SIZE),
        (Query::ThreadIdx(Axis::X) | Query::GlobalIdx(Axis::X), None)
        | (Query::Index, None | Some([_, 1, 1])) => Some(thread),
        (Query::ThreadIdx(axis) | Query::GlobalIdx(axis), Some([x, y, _])) => {
            Some([thread % x, thread / x % y, thread / x / y][axis as usize])
        }
        _ => None,
    }
}

fn report(kernel: &Kernel, flow: &FlowGraph, branch: usize, sync_point: usize) -> Diagnostic {
    let [branch, sync_point] = [branch, sync_point].map(|node| flow.nodes[node].inst);
    let condition = describe_condition(&kernel.module, [branch.site]);
    let what = match is_warp_operation(&sync_point.op) {
        true => "warp operation",
        false => "barrier",
    };
    Diagnostic {
        help: Some("move it out of the branch or loop and use its result in only some lanes, or let the other lanes return".to_owned()),
        frames: frames_along(kernel, &[sync_point.site]),
        ..Diagnostic::new(format!(
            "only some lanes of a warp reach this {what}, because {condition} depends on the thread's index, \
             and the other lanes go on to wait elsewhere"
        ))
    }
}
