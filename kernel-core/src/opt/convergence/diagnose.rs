//! Refuses a kernel in which a condition on the thread's index sends a warp's lanes to different waits.
//!
//! An error must be sure, so this evaluates the conditions for each lane of the first block. One
//! that also depends on a parameter or on loaded data is left for the check at run time.

use rustc_hash::FxHashMap;

use super::is_warp_operation;
use super::uniformity::Uniformity;
use crate::Diagnostic;
use crate::analysis::{CallGraph, Flow, constant_fold, frames_along, user_position};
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
    let waits = graph.reaching(&kernel.module, Op::cooperates);
    with_function(&mut kernel, entry, |module, function, params| {
        let choose = |callee, _: &[Operand]| waits[index(callee)].then_some(Reason::Cooperates);
        Expander::new(module, &mut Remarks::new(entry), &choose).expand(function);
        canonicalise(function, &mut Context::new(module, settings, params));
    });
    let uniformity = Uniformity::new(&kernel, Scope::Warp, settings.block);
    let conflicts = Vec::from_iter(uniformity.conflicts());
    // Blocks that the launch chooses are taken to have rows of a warp or more, as nearly all do.
    let threads = settings.block.map_or(WARP_SIZE, |[x, y, z]| x * y * z);
    for first in (0..threads.min(MAX_WARPS * WARP_SIZE)).step_by(WARP_SIZE as usize) {
        let threads = first..threads.min(first + WARP_SIZE);
        let warp = Warp::new(&uniformity, Vec::from_iter(threads), settings.block);
        if let Some((branch, wait)) =
            (conflicts.iter()).find_map(|&at| Some((at, warp.wait_of_some(at)?)))
        {
            return Err(vec![report(&kernel, &uniformity.flow, branch, wait)]);
        }
    }
    Ok(())
}

/// A number that follows from the thread's index alone.
#[derive(Clone)]
struct Known {
    /// For each lane.
    bits: Vec<u128>,
    /// Whether it holds only in the first iteration of a loop.
    is_initial: bool,
}

struct Warp<'a> {
    uniformity: &'a Uniformity<'a>,
    /// The flattened index in the block of each lane.
    threads: Vec<u32>,
    values: FxHashMap<Value, Known>,
}

impl<'a> Warp<'a> {
    fn new(uniformity: &'a Uniformity<'a>, threads: Vec<u32>, block: Option<[u32; 3]>) -> Warp<'a> {
        let mut warp = Warp {
            uniformity,
            threads,
            values: FxHashMap::default(),
        };
        walk(
            &uniformity.flow.function.body,
            &mut |inst| match (&inst.op, &inst.results[..]) {
                (Op::Loop { params, init, .. }, _) => {
                    for (&param, &init) in params.iter().zip(init) {
                        let bits = warp.for_lanes(|lane| warp.bits(init, lane));
                        let is_initial = true;
                        (warp.values).extend(bits.map(|bits| (param, Known { bits, is_initial })));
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

    fn known(&self, operand: Operand) -> Option<&Known> {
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

    fn evaluate(&self, op: &Op, result: Value, block: Option<[u32; 3]>) -> Option<Known> {
        let function = self.uniformity.flow.function;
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
        Some(Known { bits, is_initial })
    }

    /// The lanes that take the first arm of an `If`, and whether only in a first iteration.
    fn takers(&self, node: usize) -> Option<(Mask, bool)> {
        let Op::If { condition, .. } = self.uniformity.flow.op(node) else {
            return None;
        };
        let Known { bits, is_initial } = self.known(*condition)?;
        let mask = bits
            .iter()
            .rev()
            .fold(0, |mask, &bit| mask << 1 | bit as Mask);
        Some((mask, *is_initial))
    }

    /// The lanes that can come to each node, when `lanes` set out from `start`.
    fn follow(&self, start: usize, lanes: Mask, stops_at_waits: bool) -> Vec<Mask> {
        let flow = &self.uniformity.flow;
        let (mut reached, mut pending) = (vec![0; flow.nodes.len()], vec![(start, lanes)]);
        while let Some((node, lanes)) = pending.pop() {
            let new = lanes & !reached[node];
            reached[node] |= new;
            if new == 0 || stops_at_waits && self.uniformity.is_wait(node) {
                continue;
            }
            let sides = match self.takers(node) {
                Some((takers, false)) => [new & takers, new & !takers],
                _ => [new; 2],
            };
            let next = flow.nodes[node].successors.into_iter().zip(sides);
            pending.extend(next.filter_map(|(next, lanes)| Some((next?, lanes))));
        }
        reached
    }

    /// A wait that the lanes on one side of the branch come to next, while those on the other side
    /// cannot, and do not simply end.
    fn wait_of_some(&self, branch: usize) -> Option<usize> {
        let uniformity = self.uniformity;
        let (takers, _) = self.takers(branch)?;
        let present = self.follow(
            0,
            Mask::MAX >> (WARP_SIZE as usize - self.threads.len()),
            false,
        )[branch];
        let [yes, no] = uniformity.flow.nodes[branch].successors;
        let sides = [(yes?, present & takers), (no?, present & !takers)];
        let [yes, no] = sides.map(|(start, lanes)| self.follow(start, lanes, true));
        let waits =
            |side: &[Mask]| (0..side.len()).any(|node| side[node] != 0 && uniformity.is_wait(node));
        let one_sided =
            (uniformity.waits_under(branch)).filter(|&node| (yes[node] == 0) != (no[node] == 0));
        one_sided.min().filter(|_| waits(&yes) && waits(&no))
    }
}

/// What a thread of the first block is told, if the source shows it.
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

fn report(kernel: &Kernel, flow: &Flow, branch: usize, wait: usize) -> Diagnostic {
    let [branch, wait] = [branch, wait].map(|node| flow.nodes[node].inst);
    let condition = user_position(&kernel.module, branch.site)
        .map_or("a condition".to_owned(), |at| {
            format!("the condition at {at}")
        });
    let what = match is_warp_operation(&wait.op) {
        true => "warp operation",
        false => "barrier",
    };
    Diagnostic {
        help: Some("move it out of the branch or loop and use its result in only some lanes, or let the other lanes return".to_owned()),
        frames: frames_along(kernel, &[wait.site]),
        ..Diagnostic::new(format!(
            "only some lanes of a warp reach this {what}, because {condition} depends on the thread's index, \
             and the other lanes go on to wait elsewhere"
        ))
    }
}
