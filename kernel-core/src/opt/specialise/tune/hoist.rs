//! Hoists an address out of a branch if another branch computes it too: code hoisting by global
//! value numbering, like LLVM's `GVNHoist`, but also where not every path needs the address.
//!
//! Value numbering sorts the integer and address arithmetic into classes of equal expressions. A
//! class is *wanted* if it has several members and is an address, or an operand of a wanted class.
//! Then, from the innermost region outward, a wanted instruction moves out of its region if its
//! class has a member elsewhere. Common subexpression elimination later removes the duplicates.
//!
//! ```text
//! if a { p = x + 4 * i; load p }              p = x + 4 * i
//! if b { q = x + 4 * i; store q }     =>      if a { load p }
//!                                             if b { store p }
//! ```

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::{constant_offset, is_speculatable};
use crate::ir::*;

/// Returns whether anything moved.
pub fn run(function: &mut Function) -> bool {
    let mut classes = Classes::default();
    let (mut leaders, mut candidates) = (FxHashMap::default(), Vec::new());
    walk(&function.body, &mut |inst| {
        let is_candidate = match inst.op {
            Op::Binary(..) | Op::Cast(Cast::Extend(_), _) => is_speculatable(&inst.op),
            // An access adds a constant for free.
            Op::Offset { .. } => constant_offset(&inst.op).is_none(),
            _ => false,
        };
        if is_candidate {
            let (mut op, result) = (inst.op.clone(), inst.results[0]);
            op.for_each_operand_mut(|operand| *operand = classes.leader(*operand));
            let key = (op, function.values[result]);
            let leader = *leaders.entry(key).or_insert(result.into());
            classes.leaders.insert(result.into(), leader);
            *classes.sizes.entry(leader).or_default() += 1;
            candidates.push((inst, leader));
        }
    });
    // Hoisting lengthens a live range, which pays only for what a repeated address needs.
    for (inst, leader) in candidates.into_iter().rev() {
        let is_address = matches!(inst.op, Op::Offset { .. });
        if classes.sizes[&leader] > 1 && (is_address || classes.wanted.contains(&leader)) {
            classes.wanted.insert(leader);
            inst.op
                .for_each_operand(|operand| classes.wanted.extend(classes.leaders.get(operand)));
        }
    }
    !classes.wanted.is_empty() && classes.visit(&mut function.body)
}

/// Classes of equal expressions. Each is named by its first member, the *leader*.
#[derive(Default)]
struct Classes {
    leaders: FxHashMap<Operand, Operand>,
    sizes: FxHashMap<Operand, usize>,
    wanted: FxHashSet<Operand>,
}

impl Classes {
    fn leader(&self, operand: Operand) -> Operand {
        self.leaders.get(&operand).copied().unwrap_or(operand)
    }

    fn wanted_class(&self, inst: &Inst) -> Option<Operand> {
        let leader = self.leader((*inst.results.first()?).into());
        self.wanted.contains(&leader).then_some(leader)
    }

    fn visit(&self, region: &mut Region) -> bool {
        let mut changed = false;
        for mut inst in std::mem::take(region) {
            let is_loop = matches!(inst.op, Op::Loop { .. });
            inst.op.for_each_region_mut(|inner| {
                changed |= self.visit(inner);
                changed |= !is_loop && self.hoist(inner, region);
            });
            region.push(inst);
        }
        changed
    }

    /// Moves to `before` each wanted instruction that is also computed outside `region`, unless it
    /// depends on one that stays.
    fn hoist(&self, region: &mut Region, before: &mut Region) -> bool {
        let mut inside = FxHashMap::<Operand, usize>::default();
        walk(region, &mut |inst| {
            if let Some(class) = self.wanted_class(inst) {
                *inside.entry(class).or_default() += 1;
            }
        });
        let (mut staying, length) = (FxHashSet::default(), before.len());
        before.extend(region.extract_if(.., |inst| {
            let class = self.wanted_class(inst);
            let mut moves = class.is_some_and(|class| inside[&class] < self.sizes[&class]);
            inst.op
                .for_each_operand(|operand| moves &= !staying.contains(operand));
            if !moves {
                staying.extend(inst.results.iter().map(|&result| Operand::from(result)));
            }
            moves
        }));
        before.len() > length
    }
}
