//! Which values all threads of a block have in common.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::*;
use crate::target::cpu::vector::plan::{Origin, Plan};

pub struct Common {
    private: FxHashSet<Value>,
}

impl Common {
    /// The whole block is taken to follow the jumps to the `joint` labels together.
    pub fn find(plan: &Plan, joint: &FxHashSet<Label>) -> Common {
        let mut search = Search {
            plan,
            joint,
            found: Common {
                private: FxHashSet::default(),
            },
            targets: FxHashMap::default(),
        };
        loop {
            let known = search.found.private.len();
            search.region(&plan.function.body);
            if search.found.private.len() == known {
                return search.found;
            }
        }
    }

    pub fn has(&self, operand: Operand) -> bool {
        match operand {
            Operand::Value(value) => !self.private.contains(&value),
            Operand::Slot(_) => false,
            _ => true,
        }
    }
}

struct Search<'p> {
    plan: &'p Plan,
    joint: &'p FxHashSet<Label>,
    found: Common,
    targets: FxHashMap<Label, &'p [Value]>,
}

/// Whether a region has jumps to labels, and who takes them.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Jumps {
    None,
    Common,
    Private,
}

impl<'p> Search<'p> {
    fn region(&mut self, region: &'p [Inst]) -> Jumps {
        let jumps = region.iter().map(|inst| self.instruction(inst));
        jumps.fold(Jumps::None, Jumps::max)
    }

    fn instruction(&mut self, inst: &'p Inst) -> Jumps {
        match &inst.op {
            Op::Block { label, body } => self.labelled(*label, &inst.results, body),
            Op::Loop {
                label,
                params,
                init,
                body,
            } => {
                self.arrive(params, init);
                self.labelled(*label, params, body)
            }
            Op::If {
                condition,
                then,
                otherwise,
            } => match self.region(then).max(self.region(otherwise)) {
                Jumps::Common if !self.found.has(*condition) => Jumps::Private,
                jumps => jumps,
            },
            Op::Break { label, args } | Op::Continue { label, args } => {
                self.arrive(self.targets[label], args);
                Jumps::Common
            }
            op => {
                let mut is_common = match *op {
                    Op::Query(query) => is_the_blocks(query),
                    Op::Load { address, .. } => self.plan.origins.of(address) == Origin::ReadOnly,
                    _ => op.is_pure(),
                };
                op.for_each_operand(|&operand| is_common &= self.found.has(operand));
                if !is_common {
                    self.found.private.extend(&inst.results);
                }
                Jumps::None
            }
        }
    }

    fn labelled(&mut self, label: Label, values: &'p [Value], body: &'p [Inst]) -> Jumps {
        self.targets.insert(label, values);
        let jumps = self.region(body);
        let splits_up = jumps == Jumps::Private && !self.joint.contains(&label);
        let is_private = |value: &&Value| splits_up || !self.plan.shape(**value).is_uniform();
        self.found.private.extend(values.iter().filter(is_private));
        jumps
    }

    fn arrive(&mut self, values: &[Value], args: &[Operand]) {
        for (&value, &arg) in values.iter().zip(args) {
            if !self.found.has(arg) {
                self.found.private.insert(value);
            }
        }
    }
}

fn is_the_blocks(query: Query) -> bool {
    use Query::*;
    matches!(
        query,
        BlockIdx(_) | BlockDim(_) | GridDim(_) | GlobalDim(_) | ThreadCount | DynamicSharedBytes
    )
}
