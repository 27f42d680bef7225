//! Runs a loop in *sub-gangs*, which are narrower than the gang around it.
//!
//! A kernel with warp operations has gangs of 32 lanes, even if it gives only a few lanes to each row
//! of its data. Its loop over a row then gathers from several rows at once, and runs until the longest
//! has ended. In a sub-gang of just one row's lanes, the same loop has plain vector accesses:
//!
//! ```text
//! %row = div.u %i, 8                                  in 32 lanes    in 8 lanes
//! %lane = rem.u %i, 8
//! %start = load starts[%row]                          varying        uniform
//! %sum = block { loop(%at = %start + %lane) {         varying        affine
//!   .. load values[%at] ..                            a gather       one load
//! } }
//! %total = shuffle.xor %sum, 4
//! ```
//!
//! So the function is analysed again for each number by which it divides, and for a single lane. A
//! `Block` that holds a loop then runs once for each sub-gang, if the cost model prefers that.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::cost::{self, Cost};
use super::index_splitting::division;
use super::shape_analysis::ShapeAnalysis;
use super::{Context, Plan, Role, Shape, StorageMap, interleaved, speculation};
use crate::analysis::uniformity::{Client, Lattice, Point, Uniformity};
use crate::analysis::{contains, jumps_out};
use crate::ir::*;

/// The narrowest sub-gang that uses vectors.
const MIN_VECTOR_WIDTH: u32 = 4;

/// How one `Block` runs in sub-gangs.
pub struct SubGangs {
    /// The plan for their width. Its body is only the `Block`s that use it.
    pub plan: Rc<Plan>,
    /// This one's position there.
    pub position: usize,
    /// The values that it reads from the code around it.
    pub inputs: Vec<Value>,
    pub(super) cost: Cost,
}

/// Chooses the `Block`s that run in sub-gangs.
pub(super) fn choose(context: Context, plan: &Plan) -> FxHashMap<Label, SubGangs> {
    let (mut candidates, mut chosen) = (Vec::new(), FxHashMap::default());
    find_candidates(plan, &plan.function.body, &mut candidates);
    if candidates.is_empty() {
        return chosen;
    }
    let mut plans = Vec::from_iter(widths(plan).map(|width| analyse(context, plan, width)));
    let mut blocks = vec![Vec::new(); plans.len()];
    for block in candidates {
        let costs = (plans.iter()).map(|narrow| cost::in_sub_gangs(narrow, block, plan.width));
        let best = (costs.enumerate()).min_by(|(_, a), (_, b)| a.gang.total_cmp(&b.gang));
        let (at, cost) = best.expect("a single lane is always tried");
        if cost.gang < cost::of_region(plan, std::slice::from_ref(block)).gang {
            blocks[at].push((block, cost));
        }
    }
    for (mut narrow, blocks) in plans.drain(..).zip(blocks) {
        narrow.function.body = blocks.iter().map(|&(block, _)| block.clone()).collect();
        narrow.speculation = speculation::of_loops(&narrow);
        narrow.groups = interleaved::find(&mut narrow);
        let narrow = Rc::new(narrow);
        for (position, (block, cost)) in blocks.into_iter().enumerate() {
            let Op::Block { label, .. } = block.op else {
                unreachable!("a candidate is a block")
            };
            let sub_gangs = SubGangs {
                plan: narrow.clone(),
                position,
                inputs: inputs(block),
                cost,
            };
            chosen.insert(label, sub_gangs);
        }
    }
    chosen
}

/// Finds the outermost `Block`s that can run in sub-gangs, and that have scattered accesses and a loop.
fn find_candidates<'p>(plan: &Plan, region: &'p [Inst], found: &mut Vec<&'p Inst>) {
    for inst in region {
        let code = std::slice::from_ref(inst);
        if !contains(code, &|op| matches!(op, Op::Loop { .. })) {
            continue;
        }
        if !matches!(inst.op, Op::Block { .. }) || !is_self_contained(plan, inst) {
            (inst.op).for_each_region(|inner| find_candidates(plan, inner, found));
        } else if cost::of_region(plan, code).scattered > 0 {
            found.push(inst);
        }
    }
}

/// Whether every lane that does not panic reaches the block's end, and nothing in it depends on the
/// gang's width, as warp operations, SIMD clones and the layout of stack slots do.
fn is_self_contained(plan: &Plan, block: &Inst) -> bool {
    let needs_gang = |op: &Op| {
        let mut needs = op.is_convergent() || matches!(op, Op::Call { .. } | Op::Return(_));
        op.for_each_operand(|&operand| {
            needs |= matches!(operand, Operand::StackSlot(_)) || plan.storage.of(operand).is_soa()
        });
        needs
    };
    let code = std::slice::from_ref(block);
    (block.results.iter()).all(|&result| plan.shape(result) == Shape::Varying)
        && falls_through(code)
        && !jumps_out(code)
        && !contains(code, &needs_gang)
}

/// The widths that are worth trying, which are one and each that the function divides an affine value by.
fn widths(plan: &Plan) -> impl Iterator<Item = u32> {
    let mut divisors = FxHashSet::default();
    walk(&plan.function.body, &mut |inst| {
        if let Op::Binary(op, Operand::Value(left), right) = inst.op
            && plan.shape(left).stride() == Some(1)
            && let Some((Operand::Const(_, divisor), _)) = division(op, right)
        {
            divisors.insert(divisor);
        }
    });
    let is_tried = move |&width: &u32| {
        width == 1 || width >= MIN_VECTOR_WIDTH && divisors.contains(&width.into())
    };
    (0..plan.width.ilog2())
        .map(|bits| 1 << bits)
        .filter(is_tried)
}

fn analyse(context: Context, plan: &Plan, width: u32) -> Plan {
    let function = plan.function.clone();
    let storage = StorageMap::new(context.summary, &function, Role::Entry);
    let mut client = SubGangAnalysis(ShapeAnalysis {
        function: &function,
        storage: &storage,
        divisions: &FxHashMap::default(),
        width,
        is_aligned: plan.has_whole_gangs,
        has_whole_blocks: plan.has_whole_gangs,
        has_divergent_sync: false,
    });
    let shapes = Uniformity::new(&function, [], &mut client);
    Plan::unrefined(function, width, plan.vectors, storage, shapes)
}

/// The shapes in a sub-gang, of values that the whole gang may have computed. Any active lane must be
/// able to stand for the others, so a lane that holds `Undef` does not count as agreeing with them.
struct SubGangAnalysis<'f>(ShapeAnalysis<'f>);

impl Client for SubGangAnalysis<'_> {
    type Fact = Shape;

    fn constant(&self, operand: Operand) -> Shape {
        match self.0.width {
            1 => Shape::UNIFORM,
            _ => self.0.constant(operand),
        }
    }

    fn transfer(&mut self, at: &Point<Shape>, args: &[Shape], results: &mut [Shape]) {
        match at.inst.op {
            _ if self.0.width == 1 => results.fill(Shape::UNIFORM),
            // A shuffle may read another sub-gang, and a write may come between two lanes' loads.
            Op::Shuffle { .. } => results.fill(Shape::Varying),
            Op::Load { access, .. } if access != Access::Plain => results.fill(Shape::Varying),
            _ => self.0.transfer(at, args, results),
        }
    }

    fn ignores(&self, inst: &Inst, rest: &[Inst]) -> bool {
        self.0.ignores(inst, rest)
    }
}

/// The values that an instruction reads, at any depth, but does not define.
fn inputs(block: &Inst) -> Vec<Value> {
    let (mut seen, mut inputs) = (FxHashSet::default(), Vec::new());
    walk(std::slice::from_ref(block), &mut |inst| {
        inst.op.for_each_operand(|&operand| match operand {
            Operand::Value(value) if seen.insert(value) => inputs.push(value),
            _ => {}
        });
        seen.extend(&inst.results);
        if let Op::Loop { params, .. } = &inst.op {
            seen.extend(params);
        }
    });
    inputs
}
