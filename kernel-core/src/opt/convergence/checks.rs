//! Inserts checks that panic if the threads of a warp or block reach different sync points.
//!
//! Before a checked sync point, each thread hashes the sync point's number and the iteration counts
//! of the loops around it into a tag, and compares that with the tag of one chosen thread. A warp
//! exchanges the tag by a ballot and a shuffle, and a block through shared memory and a barrier. Those
//! operations pair up with each other wherever they are in the code, so a check cannot deadlock.

use rustc_hash::{FxHashMap, FxHashSet};

use super::divergence::Divergence;
use super::is_sync_point;
use crate::ir::*;
use crate::opt::edit::{self, Builder};

/// Odd, and with no pattern in its bits, so that tags seldom collide.
const TAG_MULTIPLIER: u128 = 0x9e37_79b1;

/// The sync points that need a check, numbered in the order of the code, each with the loops whose
/// iteration counts go into its tag.
pub type Checks = FxHashMap<usize, Vec<Label>>;

/// Chooses the first sync points that a thread can reach after each hazard.
pub fn plan(divergence: &Divergence) -> Checks {
    let (flow, mut checks) = (&divergence.flow, Checks::default());
    let mut pending = Vec::from_iter(divergence.hazards().flat_map(|at| flow.successors(at)));
    if pending.is_empty() {
        return checks;
    }
    let sync_points =
        Vec::from_iter((0..flow.nodes.len()).filter(|&node| divergence.is_sync_point(node)));
    let loops = flow
        .loops()
        .map(|(label, extent)| (label, extent, flow.reaching_latch(label)));
    let (loops, mut seen) = (Vec::from_iter(loops), FxHashSet::default());
    while let Some(node) = pending.pop() {
        if !seen.insert(node) {
            continue;
        }
        if let Ok(number) = sync_points.binary_search(&node) {
            // Threads from different iterations may rightly meet at a sync point on the way out of a loop.
            let around = loops.iter().filter(|(_, extent, _)| extent.contains(&node));
            let (repeated, left): (Vec<_>, Vec<_>) =
                around.partition(|(.., latch)| latch.contains(&node));
            checks.insert(number, repeated.iter().map(|(label, ..)| *label).collect());
            // Threads that pass the check stay converged until the next hazard, unless they are in
            // different iterations.
            if left.is_empty() {
                continue;
            }
        }
        pending.extend(flow.successors(node));
    }
    checks
}

pub fn insert(module: &mut Module, function: &mut Function, scope: Scope, checks: &Checks) {
    let template = match scope {
        Scope::Warp => {
            "only some lanes of a warp are at this operation; the others wait at another \
             warp operation or barrier, or in another iteration of a loop"
        }
        Scope::Block => {
            "only some threads of a block are at this barrier; the others wait at another, \
             or in another iteration of a loop"
        }
    };
    let mut inserter = Inserter {
        message: module.messages.alloc(Message {
            template: template.to_owned(),
            args: Vec::new(),
        }),
        scope,
        shared_tag: module.globals.alloc(Global::Shared { size: 4 }),
        module,
        checks,
        sync_points: 0,
        iterations: FxHashMap::default(),
    };
    let mut body = std::mem::take(&mut function.body);
    inserter.region(function, &mut body);
    function.body = body;
}

struct Inserter<'a> {
    module: &'a Module,
    checks: &'a Checks,
    message: MessageId,
    scope: Scope,
    /// Where a block's threads exchange a tag.
    shared_tag: GlobalId,
    /// How many sync points have been visited.
    sync_points: usize,
    /// Each loop's counter. Those that no check reads are dead code.
    iterations: FxHashMap<Label, Operand>,
}

impl Inserter<'_> {
    fn region(&mut self, function: &mut Function, region: &mut Region) {
        for mut inst in std::mem::take(region) {
            if is_sync_point(&inst.op, self.scope) {
                self.check(&mut Builder::new(function, region, inst.site));
                self.sync_points += 1;
            }
            if let Op::Loop { label, .. } = inst.op {
                (self.iterations).insert(label, edit::count_iterations(function, &mut inst));
            }
            (inst.op).for_each_region_mut(|inner| self.region(function, inner));
            region.push(inst);
        }
    }

    fn check(&self, code: &mut Builder) {
        let Some(loops) = self.checks.get(&self.sync_points) else {
            return;
        };
        let word = |bits| Operand::Const(Type::I32, bits);
        let (mut tag, number) = (word(0), word(self.sync_points as u128));
        for part in loops
            .iter()
            .map(|label| self.iterations[label])
            .chain([number])
        {
            let scale = Op::Binary(BinaryOp::Mul, tag, word(TAG_MULTIPLIER));
            tag = code.value(Type::I32, scale);
            tag = code.value(Type::I32, Op::Binary(BinaryOp::Add, tag, part));
        }
        let chosen = match self.scope {
            Scope::Warp => of_first_lane(code, tag),
            Scope::Block => of_last_writer(code, tag, Operand::Global(self.shared_tag)),
        };
        let agrees = code.value(Type::Bool, Op::Compare(Comparison::Equal, tag, chosen));
        let site = self.module.user_sites(code.site).next();
        let location = site.unwrap_or(self.module.sites[code.site]).location;
        (code.out).push(edit::panic_if(
            agrees,
            false,
            self.message,
            location,
            code.site,
        ));
    }
}

fn of_first_lane(code: &mut Builder, value: Operand) -> Operand {
    let running = code.value(Type::I32, Op::Ballot(Operand::bool(true)));
    let lane = code.value(Type::I32, Op::Unary(UnaryOp::TrailingZeros, running));
    let kind = ShuffleKind::Index;
    code.value(Type::I32, Op::Shuffle { kind, value, lane })
}

/// The checked barrier follows this, and so orders this read before the next check's writes.
fn of_last_writer(code: &mut Builder, value: Operand, address: Operand) -> Operand {
    let (align, access) = (4, Access::Atomic);
    let write = Op::Store {
        address,
        value,
        align,
        access,
    };
    (code.out).extend([write, Op::Barrier(Scope::Block)].map(|op| edit::statement(op, code.site)));
    let access = Access::Racy;
    code.value(
        Type::I32,
        Op::Load {
            address,
            align,
            access,
        },
    )
}
