//! Splits a kernel at its barriers, so that a block needs no coroutines.
//!
//! The control flow around barriers becomes a skeleton, which runs once for the block. The rest
//! falls into phases, each of which runs for every gang in turn. In the skeleton a phase is a
//! `Block` whose label is in [`Phases`].

mod split;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Origin, Plan};
use crate::abi::MAX_BLOCK_THREADS;
use crate::analysis::uniformity::{Uniformity, is_thread_id};
use crate::ir::*;
use crate::target::cpu::coroutine::MIN_GANG;
use crate::target::cpu::launch::Layout;

/// The most stack that a block's gangs may keep from one phase to the next.
const MAX_KEPT_BYTES: u64 = 512 << 10;

/// What a gang does around the code of a phase.
#[derive(Default)]
pub struct Phase {
    /// Values from earlier phases, which each gang takes from their homes.
    pub restored: Vec<Value>,
    /// Values that each gang leaves in their homes, and what it gives them.
    pub saved: Vec<(Value, Operand)>,
    /// Values that all gangs agree on, and the skeleton goes on with.
    pub published: Vec<Value>,
    /// Whether some threads may end in it, and others go on.
    pub thins: bool,
    /// Whether some threads may have ended before it.
    pub is_thinned: bool,
}

pub struct Phases {
    pub by_label: FxHashMap<Label, Phase>,
    /// The most gangs in a block.
    pub gangs: u32,
    /// Values that are kept in the home of the loop parameter that they become.
    lodgers: FxHashMap<Value, Value>,
}

impl Phases {
    /// The value that names the memory where `value` is kept between phases.
    pub fn home(&self, value: Value) -> Value {
        self.lodgers.get(&value).copied().unwrap_or(value)
    }
}

/// Makes the plan's function a skeleton, unless threads could reach a barrier by different ways.
pub fn split(plan: &mut Plan, layout: &Layout) -> Option<Phases> {
    let joint = joint_labels(&plan.function.body);
    if joint
        .iter()
        .any(|&label| plan.shapes.is_divergent_join(label))
    {
        return None;
    }
    let common = block_uniformity(plan);
    let found = split::Splitter::run(plan, &joint, &common)?;
    let gangs = match layout.block {
        Some([x, y, z]) => x.div_ceil(plan.width) * y * z,
        None => MAX_BLOCK_THREADS / MIN_GANG,
    };
    let saved: FxHashSet<Value> = (found.phases.values())
        .flat_map(|phase| phase.saved.iter().map(|&(value, _)| value))
        .collect();
    let saved_bytes: u64 = saved
        .iter()
        .map(|&value| plan.function.values[value].size())
        .sum();
    if (saved_bytes + plan.origins.slot_bytes) * u64::from(plan.width * gangs) > MAX_KEPT_BYTES {
        return None;
    }
    plan.function.body = found.skeleton;
    plan.function.label_count = found.label_count;
    Some(Phases {
        by_label: found.phases,
        gangs,
        lodgers: found.lodgers,
    })
}

/// Finds the values that are uniform in the whole block. Gangs run one after another, so a load is
/// uniform only if no gang can write to its address.
fn block_uniformity(plan: &Plan) -> Uniformity {
    let diverges = |inst: &Inst, any_operand| match inst.op {
        Op::Load { address, .. } => any_operand || plan.origins.of(address) != Origin::ReadOnly,
        ref op => any_operand || !op.is_pure() || is_thread_id(op),
    };
    Uniformity::from_sources(&plan.function, &[], diverges, |_| false)
}

/// Whether an instruction holds a barrier, or a jump to one of the `joint` labels.
fn is_joint(inst: &Inst, joint: &FxHashSet<Label>) -> bool {
    let mut found = false;
    walk(std::slice::from_ref(inst), &mut |inner| {
        found |= match &inner.op {
            Op::Break { label, .. } | Op::Continue { label, .. } => joint.contains(label),
            op => *op == Op::Barrier(Scope::Block),
        }
    });
    found
}

/// The labels of the skeleton.
fn joint_labels(body: &[Inst]) -> FxHashSet<Label> {
    let mut joint = FxHashSet::default();
    // Outer labels come first, and only they can make an inner one joint.
    walk(body, &mut |inst| {
        if let Op::Block { label, .. } | Op::Loop { label, .. } = inst.op
            && is_joint(inst, &joint)
        {
            joint.insert(label);
        }
    });
    joint
}
