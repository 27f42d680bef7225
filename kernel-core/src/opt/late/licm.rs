//! Moves work that is the same in every turn out of loops.

use rustc_hash::FxHashSet;

use crate::analysis::{as_conditional_exit, contains, is_removable, is_speculatable, size};
use crate::ir::*;
use crate::opt::edit::{Copier, each_loop};

/// The most instructions at the start of a loop that are copied before it.
const MAX_PEELED: usize = 80;

/// Calls `change` on each loop, inner ones first, and puts the code that it gives before the loop.
fn before_each_loop(region: &mut Region, change: &mut impl FnMut(&mut Op) -> Region) -> bool {
    let mut changed = false;
    each_loop(region, &mut |before, inst| {
        let hoisted = change(&mut inst.op);
        changed |= !hoisted.is_empty();
        before.extend(hoisted);
    });
    changed
}

/// The values that may differ between turns of a loop, so far.
struct Varying(FxHashSet<Value>);

impl Varying {
    fn is_used_by(&self, op: &Op) -> bool {
        let mut used = false;
        op.for_each_operand(|operand| {
            used |= matches!(operand, Operand::Value(value) if self.0.contains(value))
        });
        used
    }

    fn take_invariants(&mut self, region: &mut Region, hoisted: &mut Region) {
        let is_cold = matches!(
            region.last(),
            Some(Inst {
                op: Op::Panic { .. },
                ..
            })
        );
        for mut inst in std::mem::take(region) {
            if !is_cold && is_speculatable(&inst.op) && !self.is_used_by(&inst.op) {
                hoisted.push(inst);
                continue;
            }
            self.0.extend(&inst.results);
            if let Op::Loop { params, .. } = &inst.op {
                self.0.extend(params);
            }
            inst.op
                .for_each_region_mut(|inner| self.take_invariants(inner, hoisted));
            region.push(inst);
        }
    }
}

/// Hoists arithmetic, and says whether there was any.
pub fn invariants(function: &mut Function) -> bool {
    before_each_loop(&mut function.body, &mut |op| {
        let mut hoisted = Region::new();
        if let Op::Loop { params, body, .. } = op {
            Varying(params.iter().copied().collect()).take_invariants(body, &mut hoisted);
        }
        hoisted
    })
}

/// Checks, loads and divisions may only run if the loop gets to them. So this copies the start of
/// the first turn, up to the last invariant one, before the loop. That start has no effect, and
/// `simplify` then finds those in the loop redundant.
pub fn checks_and_loads(function: &mut Function) -> bool {
    let mut code = std::mem::take(&mut function.body);
    let changed = before_each_loop(&mut code, &mut |op| {
        let Op::Loop {
            label,
            params,
            init,
            body,
        } = op
        else {
            return Region::new();
        };
        let mut varying = Varying(params.iter().copied().collect());
        let (mut end, mut total) = (0, 0);
        for (position, inst) in body.iter().enumerate() {
            total += size(std::slice::from_ref(inst));
            if total > MAX_PEELED || !is_repeatable(&inst.op, *label) {
                break;
            }
            if varying.is_used_by(&inst.op) {
                varying.0.extend(&inst.results);
            } else {
                end = position + 1;
            }
        }
        Copier::replacing(params, init).copy(function, &body[..end])
    });
    function.body = code;
    changed
}

/// Whether a thread that gets past the operation can run it again without anyone noticing.
fn is_repeatable(op: &Op, own_loop: Label) -> bool {
    let stays_single = |op: &Op| {
        op.is_convergent() || matches!(op, Op::Continue { label, .. } if *label == own_loop)
    };
    is_removable(op)
        || as_conditional_exit(op).is_some_and(|guard| !contains(guard.arm, &stays_single))
}
