//! Loop-invariant code motion (LICM).
//!
//! [`hoist`] moves each invariant operation that is safe to speculate to just before its loop. A
//! check, load or division is not, because it may only run if the loop reaches it. For those,
//! [`peel`] copies the start of the first iteration before the loop, and value numbering then
//! removes the originals as redundant.
//!
//! ```text
//! loop 'next(%i = 0) {                  %at = offset %in, %k, 8       ; hoisted
//!   %end = le.u %n, %i                  %none = le.u %n, 0            ; peeled
//!   if %end { return }                  if %none { return }
//!   %at = offset %in, %k, 8      =>     %x: i64 = load %at
//!   %x: i64 = load %at                  loop 'next(%i = 0) {
//!   ..                                    %end = le.u %n, %i
//! }                                       if %end { return }
//!                                         ..
//!                                       }
//! ```

use rustc_hash::FxHashSet;

use crate::analysis::{as_conditional_exit, contains, is_removable, is_speculatable, size};
use crate::ir::*;
use crate::opt::edit::{Copier, each_loop, with_body};

/// The most instructions at the start of a loop that are copied before it.
const MAX_PEELED: usize = 80;

/// Calls `change` on each loop, inner ones first, and puts the code that it returns before the
/// loop.
fn before_each_loop(region: &mut Region, change: &mut impl FnMut(&mut Op) -> Region) -> bool {
    let mut changed = false;
    each_loop(region, &mut |before, inst| {
        let hoisted = change(&mut inst.op);
        changed |= !hoisted.is_empty();
        before.extend(hoisted);
    });
    changed
}

/// The values seen so far that may differ between the iterations of a loop.
struct LoopVariant(FxHashSet<Value>);

impl LoopVariant {
    fn is_used_by(&self, op: &Op) -> bool {
        let mut used = false;
        op.for_each_operand(|operand| {
            used |= matches!(operand, Operand::Value(value) if self.0.contains(value))
        });
        used
    }

    fn take_invariants(&mut self, region: &mut Region, hoisted: &mut Region) {
        // What only a panic needs is cheaper to leave on the path to the panic.
        let is_cold = matches!(&region[..], [.., last] if matches!(last.op, Op::Panic { .. }));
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

/// Hoists invariant arithmetic, and returns whether there was any.
pub fn hoist(function: &mut Function) -> bool {
    before_each_loop(&mut function.body, &mut |op| {
        let mut hoisted = Region::new();
        if let Op::Loop { params, body, .. } = op {
            LoopVariant(params.iter().copied().collect()).take_invariants(body, &mut hoisted);
        }
        hoisted
    })
}

/// Copies the start of each loop's first iteration before the loop, up to its last invariant
/// instruction. Only code without effects is copied. Returns whether there was any.
pub fn peel(function: &mut Function) -> bool {
    with_body(function, |function, code| {
        before_each_loop(code, &mut |op| peel_loop(function, op))
    })
}

fn peel_loop(function: &mut Function, op: &Op) -> Region {
    let Op::Loop {
        label,
        params,
        init,
        body,
    } = op
    else {
        return Region::new();
    };
    let mut variant = LoopVariant(params.iter().copied().collect());
    let (mut end, mut total) = (0, 0);
    for (position, inst) in body.iter().enumerate() {
        total += size(std::slice::from_ref(inst));
        if total > MAX_PEELED || !is_repeatable(&inst.op, *label) {
            break;
        }
        if variant.is_used_by(&inst.op) {
            variant.0.extend(&inst.results);
        } else {
            end = position + 1;
        }
    }
    Copier::replacing(params, init).copy(function, &body[..end])
}

/// Whether a thread that gets past the operation can run it again without anyone noticing.
fn is_repeatable(op: &Op, own_loop: Label) -> bool {
    let cannot_copy = |op: &Op| {
        op.is_convergent() || matches!(op, Op::Continue { label, .. } if *label == own_loop)
    };
    is_removable(op)
        || as_conditional_exit(op).is_some_and(|exit| !contains(exit.arm, &cannot_copy))
}
