//! Computes before a branch the address that several of its sides, or of its neighbours, need.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::{constant_offset, is_speculatable};
use crate::ir::*;

/// Says whether anything moved. The copies that are left are then redundant.
pub fn run(function: &mut Function) -> bool {
    let mut census = Census::default();
    let mut first_copies = FxHashMap::default();
    walk(&function.body, &mut |inst| {
        let is_index = matches!(inst.op, Op::Binary(..) | Op::Cast(Cast::Extend(_), _));
        let is_address =
            matches!(inst.op, Op::Offset { .. }) && constant_offset(&inst.op).is_none();
        if (is_index || is_address) && is_speculatable(&inst.op) {
            let (mut op, result) = (inst.op.clone(), inst.results[0]);
            op.for_each_operand_mut(|operand| {
                if let Operand::Value(value) = operand {
                    *value = census.classes.get(value).copied().unwrap_or(*value);
                }
            });
            let class = *first_copies
                .entry((op, function.values[result]))
                .or_insert(result);
            census.classes.insert(result, class);
            *census.copies.entry(class).or_default() += 1;
        }
    });
    // Only what a repeated address needs is worth a register.
    let mut order = Vec::new();
    walk(&function.body, &mut |inst| order.push(inst));
    for inst in order.into_iter().rev() {
        let Some(&class) = inst
            .results
            .first()
            .and_then(|result| census.classes.get(result))
        else {
            continue;
        };
        if census.copies[&class] > 1
            && (matches!(inst.op, Op::Offset { .. }) || census.wanted.contains(&class))
        {
            census.wanted.insert(class);
            inst.op.for_each_operand(|operand| {
                if let Operand::Value(value) = operand {
                    census.wanted.extend(census.classes.get(value));
                }
            });
        }
    }
    !census.wanted.is_empty() && census.visit(&mut function.body)
}

#[derive(Default)]
struct Census {
    /// For each candidate, the first value that is computed alike.
    classes: FxHashMap<Value, Value>,
    /// The size of each class.
    copies: FxHashMap<Value, usize>,
    wanted: FxHashSet<Value>,
}

impl Census {
    fn wanted_class(&self, inst: &Inst) -> Option<Value> {
        let class = *self.classes.get(inst.results.first()?)?;
        self.wanted.contains(&class).then_some(class)
    }

    fn visit(&self, region: &mut Region) -> bool {
        let mut changed = false;
        for mut inst in std::mem::take(region) {
            let is_loop = matches!(inst.op, Op::Loop { .. });
            inst.op.for_each_region_mut(|inner| {
                changed |= self.visit(inner);
                changed |= !is_loop && self.lift(inner, region);
            });
            region.push(inst);
        }
        changed
    }

    /// Moves to `before` what is also computed outside `region`, and needs nothing from inside.
    fn lift(&self, region: &mut Region, before: &mut Region) -> bool {
        let mut inside = FxHashMap::<Value, usize>::default();
        walk(region, &mut |inst| {
            if let Some(class) = self.wanted_class(inst) {
                *inside.entry(class).or_default() += 1;
            }
        });
        let (mut local, length) = (FxHashSet::default(), before.len());
        before.extend(region.extract_if(.., |inst| {
            let mut moves = self
                .wanted_class(inst)
                .is_some_and(|class| inside[&class] < self.copies[&class]);
            inst.op
                .for_each_operand(|operand| moves &= !local.contains(operand));
            local.extend(
                inst.results
                    .iter()
                    .filter(|_| !moves)
                    .map(|&result| Operand::from(result)),
            );
            moves
        }));
        before.len() > length
    }
}
